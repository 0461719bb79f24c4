"""Monitors: an estimator and an alert policy, running in a batch of cars."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from gazeway.core.errors import check_count
from gazeway.core.records import Array
from gazeway.data.alerts import REMINDER, URGENT
from gazeway.estimators.features import FeatureStream
from gazeway.estimators.monitors.policy import AlertPolicy
from gazeway.estimators.monitors.protocol import BaseMonitor, check_batch

if TYPE_CHECKING:
    from gazeway.estimators.base import Estimator


class RunningEstimate:
    """An estimator's `risk` for a batch of drivers, renewed every `every` steps of each driver's own trial."""

    def __init__(self, estimator: "Estimator", every: int | None = None) -> None:
        if every is not None:
            check_count("every", every)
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
        check_batch(len(self.risk), samples, objects)
        due = self._steps % self.every == 0
        self._steps += 1
        rows = self._stream.step(samples, objects, due)
        if len(rows):
            self.risk = self.risk.copy()
            self.risk[due] = self.estimator.risk(rows)
        return self.risk


class Monitor(BaseMonitor):
    """A trained estimator or a rule, running in the car under an alert policy.

    Parameters
    ----------
    estimator : Estimator
        Gives each driver's risk.
    policy : AlertPolicy, optional
        Turns the risk into alerts. By default it is the estimator's own.
    every : int, optional
        The steps from one prediction to the next, by default the estimator's `predict_every`. The features follow
        every step all the same.

    Examples
    --------
    >>> from gazeway.estimators import make_estimator
    >>> monitor = Monitor(make_estimator("attend"), AlertPolicy(hold=1.0))
    """

    estimator: "Estimator"
    estimate: Array

    def __init__(self, estimator: "Estimator", policy: AlertPolicy | None = None, every: int | None = None) -> None:
        estimator.check_fitted()
        self.estimator = estimator
        self.name = estimator.method if estimator.name == "rule" else estimator.name
        self.policy = policy or estimator.policy()
        self.estimate = np.zeros(0)
        self._running = RunningEstimate(estimator, every)
        self._schedule = self.policy.schedule()
        self._streak = np.zeros(0, int)  # steps in a row at the threshold

    def reset(self, mask: Array) -> None:
        mask = np.asarray(mask, bool)
        self._running.reset(mask)
        self.estimate = self._running.risk
        self._streak = np.where(mask, 0, self._streak if len(mask) == len(self._streak) else 0)

    def act(self, samples: Array, objects: Array) -> Array:
        self.estimate = self._running.update(samples, objects)
        self._streak = (self.estimate >= self.policy.threshold) * (self._streak + 1)
        actions = self._schedule.take(self._streak, mode="clip")
        actions[(actions == REMINDER) & (self.estimate >= self.policy.urgent_risk)] = URGENT
        return actions

    def at_threshold(self, threshold: float) -> "Monitor":
        """A new monitor that alerts at another risk."""
        policy = replace(self.policy, threshold=threshold)
        return Monitor(self.estimator.at_threshold(threshold), policy, self._running.every)
