"""Monitors: an estimator and an alert policy, running in a batch of cars."""

from dataclasses import replace
from typing import TYPE_CHECKING, Protocol, runtime_checkable

import numpy as np

from gazeway.core.errors import UserError
from gazeway.core.records import Array
from gazeway.data.alerts import REMINDER, URGENT
from gazeway.estimators.features import FeatureStream
from gazeway.estimators.monitors.policy import AlertPolicy

if TYPE_CHECKING:
    from gazeway.estimators.base import Estimator


@runtime_checkable
class Monitoring(Protocol):
    """All that a monitor of your own needs. It may also have `estimate` and `at_threshold`, as `Monitor` has."""

    def reset(self, mask: Array) -> None:
        """Forget the drivers where `mask`, a bool[batch], is true. The first call gives the size of the batch."""

    def act(self, samples: Array, objects: Array) -> Array:
        """From a step's `Sample[batch, 6]` and `Detection[batch, slots]`, a code of ALERTS for each driver."""


class NoMonitor:
    """Never alerts."""

    def reset(self, mask: Array) -> None:
        self.estimate = np.zeros(len(mask))

    def act(self, samples: Array, objects: Array) -> Array:
        return np.zeros(len(samples), int)


class RunningEstimate:
    """An estimator's `risk` for a batch of drivers, renewed every `every` steps of each driver's own trial."""

    def __init__(self, estimator: "Estimator", every: int | None = None) -> None:
        self.estimator = estimator
        self.every = every or estimator.predict_every
        self.risk = np.zeros(0)

    def reset(self, mask: Array) -> None:
        if len(mask) != len(self.risk):
            self._stream = FeatureStream(self.estimator.features(), len(mask))
            self._steps = np.zeros(len(mask), int)
            self.risk = np.zeros(len(mask))
        elif mask.any():
            self._stream.reset(mask)
            self._steps[mask] = 0
            self.risk = np.where(mask, 0.0, self.risk)

    def update(self, samples: Array, objects: Array) -> Array:
        """Take in a step, and return the risks. The array is never changed afterwards."""
        if not len(samples) == len(objects) == len(self.risk):
            raise UserError(f"The monitor was reset for {len(self.risk)} drivers, not {len(samples)}. Reset it first.")
        due = self._steps % self.every == 0
        self._steps += 1
        rows = self._stream.step(samples, objects, due)
        if len(rows):
            self.risk = self.risk.copy()
            self.risk[due] = self.estimator.risk(rows)
        return self.risk


class Monitor:
    """A fitted estimator or a rule, with its own alert policy or another."""

    def __init__(self, estimator: "Estimator", policy: AlertPolicy | None = None, every: int | None = None) -> None:
        self.estimator = estimator
        self.policy = policy or estimator.policy()
        self._running = RunningEstimate(estimator, every)
        self._schedule = self.policy.schedule()
        self._streak = np.zeros(0, int)  # steps in a row at the threshold

    @property
    def estimate(self) -> Array:
        """Each driver's latest risk, 0 to 1."""
        return self._running.risk

    def reset(self, mask: Array) -> None:
        mask = np.asarray(mask, bool)
        self._running.reset(mask)
        self._streak = np.where(mask, 0, self._streak if len(mask) == len(self._streak) else 0)

    def act(self, samples: Array, objects: Array) -> Array:
        risk = self._running.update(samples, objects)
        self._streak = (risk >= self.policy.threshold) * (self._streak + 1)
        actions = self._schedule.take(self._streak, mode="clip")
        actions[(actions == REMINDER) & (risk >= self.policy.urgent_risk)] = URGENT
        return actions

    def at_threshold(self, threshold: float) -> "Monitor":
        """A new monitor that alerts at another risk."""
        policy = replace(self.policy, threshold=threshold)
        return Monitor(self.estimator.at_threshold(threshold), policy, self._running.every)
