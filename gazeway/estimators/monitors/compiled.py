"""Monitors that are one kernel: each step it takes in a driver's sensors, and leaves a `Decision`."""

import copy
from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np

from gazeway.core.kernel import entry
from gazeway.core.records import Array, Record
from gazeway.estimators.monitors.policy import AlertPolicy
from gazeway.estimators.monitors.protocol import BaseMonitor, check_batch


class Decision(Record):
    """The start of such a monitor's state."""

    action: int
    level: float  # of danger, as odds: it reaches 1 at the monitor's usual limit
    fallback: bool


@cache
def _loop_of(update: Callable[..., None]) -> Callable[..., tuple[Array, Array, Array]]:
    def loop(states: Array, samples: Array, objects: Array, settings: Any) -> tuple[Array, Array, Array]:
        actions = np.empty(len(states), np.int64)
        risks = np.empty(len(states))
        fallback = np.empty(len(states), np.bool_)
        for driver in range(len(states)):
            state = states[driver]
            update(state, samples[driver], objects[driver], settings)
            actions[driver] = state.action
            risks[driver] = 1.0 if state.fallback else 1 - 1 / (1 + state.level)
            fallback[driver] = state.fallback
        return actions, risks, fallback

    loop.__module__ = update.__module__  # so that an edit there renews the cache
    loop.__qualname__ = f"loop_of_{update.__name__}"
    return entry(loop)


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
            self.states = self.state.zeros(len(mask))
            self._settings = self.settings()
            self.estimate = np.zeros(len(mask))
            self.fallback = np.zeros(len(mask), bool)
        elif mask.any():
            self.states[mask] = self.state.zeros(1)
            self.estimate = self.estimate * ~mask
            self.fallback = self.fallback & ~mask

    def act(self, samples: Array, objects: Array) -> Array:
        check_batch(len(self.estimate), samples, objects)
        sensors = np.ascontiguousarray(samples), np.ascontiguousarray(objects)
        actions, self.estimate, self.fallback = _loop_of(type(self).update)(self.states, *sensors, self._settings)
        return actions

    def __setstate__(self, stored: dict[str, Any]) -> None:
        self.__dict__.update(stored)
        if "states" in stored:  # Numba is slow to recognise an unpickled record type
            self.states = self.states.view(self.state.dtype)
            self._settings = self.settings()
