"""The default monitor's inputs for a batch of drivers: the context, and the three estimators' risks."""

from collections.abc import Collection
from functools import cache
from pathlib import Path

import numpy as np

from gazeway.core.records import Array
from gazeway.estimators.base import Estimator
from gazeway.estimators.factory import ESTIMATORS, load_estimator
from gazeway.estimators.features import FeatureStream
from gazeway.estimators.monitors.default.context import CONTEXT
from gazeway.estimators.monitors.monitor import RunningEstimate

FOLDER = Path(__file__).parent
NAMES = (*CONTEXT.names, *ESTIMATORS)
COLUMN = {name: column for column, name in enumerate(NAMES)}


@cache
def bundled_estimators() -> tuple[Estimator, ...]:
    return tuple(load_estimator(FOLDER / f"{name}.json") for name in ESTIMATORS)


class Inputs:
    """A row of `NAMES` for each driver. An estimator that is not `wanted` is not run, and reads as 0."""

    def __init__(self, size: int, wanted: Collection[str] = ESTIMATORS) -> None:
        self._context = FeatureStream(CONTEXT, size)
        self._everyone = np.ones(size, bool)
        self._running = {each.name: RunningEstimate(each) for each in bundled_estimators() if each.name in wanted}
        self.reset(self._everyone)

    def reset(self, mask: Array) -> None:
        self._context.reset(mask)
        for running in self._running.values():
            running.reset(mask)

    def update(self, samples: Array, objects: Array) -> Array:
        rows = np.zeros((len(samples), len(NAMES)))
        rows[:, : len(CONTEXT.names)] = self._context.step(samples, objects, self._everyone)
        for name, running in self._running.items():
            rows[:, COLUMN[name]] = running.update(samples, objects)
        return rows
