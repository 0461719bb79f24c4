"""The two monitors that ignore the driver."""

import numpy as np

from gazeway.core.records import Array
from gazeway.data.alerts import NO_ALERT, REMINDER
from gazeway.estimators.monitors.protocol import BaseMonitor


class NoMonitor(BaseMonitor):
    """Never alerts."""

    name = "none"

    def reset(self, mask: Array) -> None:
        self.estimate = np.zeros(len(mask))

    def act(self, samples: Array, objects: Array) -> Array:
        return np.full(len(samples), NO_ALERT)


class AlwaysMonitor(BaseMonitor):
    """Holds a reminder, which sounds anew every 5 s."""

    name = "always"

    def act(self, samples: Array, objects: Array) -> Array:
        return np.full(len(samples), REMINDER)
