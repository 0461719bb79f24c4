"""The monitors that ignore both the driver and the road."""

import numpy as np

from gazeway.core.records import Array
from gazeway.data.alerts import NO_ALERT, REMINDER, Alert
from gazeway.estimators.monitors.protocol import BaseMonitor


class NoMonitor(BaseMonitor):
    """Never alerts."""

    name = "none"

    def reset(self, mask: Array) -> None:
        self.estimate = np.zeros(len(mask))

    def act(self, samples: Array, objects: Array) -> Array:
        return np.full(len(samples), NO_ALERT)


class AlwaysMonitor(BaseMonitor):
    """Holds one action, which sounds anew every 5 s."""

    def __init__(self, action: Alert = REMINDER) -> None:
        self.action = action
        self.name = "always" if action == REMINDER else f"always-{action.name.lower().replace('_', '-')}"

    def act(self, samples: Array, objects: Array) -> Array:
        return np.full(len(samples), self.action.value)


HELD_ACTIONS = {AlwaysMonitor(action).name: action for action in Alert if action != NO_ALERT}
