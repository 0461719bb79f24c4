"""Monitors that are one kernel: each step it takes in a driver's sensors, and leaves a `Decision`."""

import copy
from collections.abc import Callable
from enum import IntEnum
from typing import Any, ClassVar, Self

import numpy as np

from gazeway.core.enums import names_of
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record
from gazeway.estimators.features import Features, FeatureStream
from gazeway.estimators.monitors.policy import AlertPolicy
from gazeway.estimators.monitors.protocol import BaseMonitor, check_batch


class Decision(Record):
    """The start of such a monitor's state."""

    action: int
    level: float  # of danger, as odds: it reaches 1 at the monitor's usual limit
    fallback: bool


class DecisionColumn(IntEnum):
    ACTION = 0
    LEVEL = 1
    FALLBACK = 2


@kernel
def read_decision(state: Decision, out: Array, settings: Any) -> None:
    out[DecisionColumn.ACTION] = state.action
    out[DecisionColumn.LEVEL] = state.level
    out[DecisionColumn.FALLBACK] = state.fallback


class CompiledMonitor(BaseMonitor):
    """A subclass names its `state`, a `Decision`, and the kernel `update(state, samples, objects, settings)`.

    The settings are the odds of the threshold, by which the kernel multiplies its limits: 1 at the usual 0.5.
    """

    state: ClassVar[type[Decision]]
    update: ClassVar[Callable[..., None]]
    estimate: Array
    fallback: Array

    def __init__(self, threshold: float = 0.5) -> None:
        self.threshold = AlertPolicy(threshold).threshold
        self.estimate = np.zeros(0)
        self.fallback = np.zeros(0, bool)

    def settings(self) -> Any:
        return self.threshold / (1 - self.threshold)

    def at_threshold(self, threshold: float) -> Self:
        other = copy.copy(self)
        CompiledMonitor.__init__(other, threshold)
        return other

    def reset(self, mask: Array) -> None:
        mask = np.asarray(mask, bool)
        if len(mask) != len(self.estimate):
            features = Features(
                names_of(DecisionColumn), self.state.zeros(1), type(self).update, read_decision, self.settings()
            )
            self._stream = FeatureStream(features, len(mask))
            self._everyone = np.ones(len(mask), bool)
            self.estimate = np.zeros(len(mask))
            self.fallback = np.zeros(len(mask), bool)
        elif mask.any():
            self._stream.reset(mask)
            self.estimate = self.estimate * ~mask
            self.fallback = self.fallback & ~mask

    def act(self, samples: Array, objects: Array) -> Array:
        check_batch(len(self.estimate), samples, objects)
        rows = self._stream.step(samples, objects, self._everyone)
        self.estimate = 1 - 1 / (1 + rows[:, DecisionColumn.LEVEL.value])
        self.fallback = rows[:, DecisionColumn.FALLBACK.value] > 0
        return rows[:, DecisionColumn.ACTION.value].astype(int)
