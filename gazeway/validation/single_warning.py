"""A monitor that sounds once, at a given time."""

from typing import NamedTuple

import numpy as np

from gazeway.core.records import Array
from gazeway.core.time import STEP
from gazeway.data.alerts import NO_ALERT, Alert

WARNING_LENGTH = 1.0  # s


class SingleWarning(NamedTuple):
    alert: Alert
    time: float  # s

    def reset(self, mask: Array) -> None:
        pass

    def act(self, samples: Array, objects: Array) -> Array:
        since = samples["time"][:, -1] - self.time + STEP / 2
        return np.where((since >= 0) & (since < WARNING_LENGTH), self.alert, NO_ALERT)
