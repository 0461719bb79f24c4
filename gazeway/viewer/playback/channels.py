"""A recorded value over time."""

import math
from collections.abc import Mapping

import numpy as np

from gazeway.core.records import Array

Columns = Mapping[str, Array]  # a table sorted by its column `time`; areas and kinds are codes

TIME_TOLERANCE = 1e-6  # s by which a rounded time may fall short of a row's
HOLD_INTERVALS = 1.5  # sampling intervals without a row, after which a recording has a hole
_LEAST_INTERVAL = 1.0  # s; a fast channel is held through short dropouts


class TimeSeries:
    """A value over time. Each row holds until the next, or for `hold_time` seconds where the recording has a hole."""

    def __init__(self, time: Array, values: Array, hold_time: float | None = None) -> None:
        self.time = time
        self.values = values
        mean_interval = (time.item(-1) - time.item(0)) / max(len(time) - 1, 1)
        self.hold_time = hold_time or HOLD_INTERVALS * max(mean_interval, _LEAST_INTERVAL)

    def at(self, time: float, interpolate: bool = False) -> float:
        """The value at one time; NaN before the first row and in a hole."""
        row = int(self.time.searchsorted(time + TIME_TOLERANCE)) - 1
        if row < 0 or time - (row_time := self.time.item(row)) > self.hold_time:
            return math.nan
        value = self.values.item(row)
        if interpolate and row + 1 < len(self.time) and math.isfinite(following := self.values.item(row + 1)):
            value += (following - value) * (time - row_time) / (self.time.item(row + 1) - row_time)
        return value

    def over(self, times: Array) -> Array:
        """The values at many times, without interpolation."""
        rows = self.time.searchsorted(times + TIME_TOLERANCE) - 1
        return np.where((rows >= 0) & (times - self.time[rows] <= self.hold_time), self.values[rows], np.nan)

    def rows(self, start: float, end: float) -> slice:
        """The rows from `start` to `end`, both included."""
        return slice(self.time.searchsorted(start), self.time.searchsorted(end + TIME_TOLERANCE))
