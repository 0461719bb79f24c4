"""The other road users at any moment, interpolated between the recorded steps."""

import math
from typing import NamedTuple

import numpy as np

from gazeway.core.time import STEP
from gazeway.data.objects import KINDS, OBJECT_SIZES, ObjectKind
from gazeway.viewer.playback.channels import HOLD_INTERVALS, TIME_TOLERANCE, Columns

OWN_LENGTH, OWN_WIDTH = OBJECT_SIZES[ObjectKind.CAR]  # m, of the driver's car
_NO_IDENTITY = -1  # such an object cannot be followed from step to step
_LEAST_SPEED_TO_TURN = 5.0  # m/s; any slower, a sideways motion would turn a vehicle too far


class RoadUser(NamedTuple):
    """Another road user. The fields are the columns of `traffic`, but `y` is from the rightmost lane's centre."""

    object: int
    kind: int
    braking: int
    indicator: int
    in_sight: int  # 0 while it is too far off to be seen, as beyond a crest
    x: float
    y: float
    speed: float
    believed_x: float
    believed_y: float
    believed_speed: float
    uncertainty: float
    length: float
    width: float
    lateral_speed: float  # m/s, left positive

    @property
    def heading(self) -> float:
        """Degrees from the road's direction, left positive. What moves sideways on foot does not turn."""
        if self.lateral_speed == 0 or not self.speed > 0 or not self.is_vehicle:
            return 0.0
        return math.degrees(math.atan(self.lateral_speed / max(self.speed, _LEAST_SPEED_TO_TURN)))

    @property
    def is_vehicle(self) -> bool:
        """Whether it is of a kind that moves with the traffic."""
        return KINDS[ObjectKind(self.kind)].is_vehicle

    @property
    def is_ahead(self) -> bool:
        """Whether all of it is ahead of the centre of the driver's car."""
        return self.x > self.length / 2

    @property
    def known(self) -> bool:
        """Whether the driver has any belief about it."""
        return not math.isnan(self.believed_x)

    def gap_at(self, x: float) -> float:
        """Metres between its bumper and that of the driver's car, if its centre is `x` m ahead; 0 when alongside."""
        return max(abs(x) - (self.length + OWN_LENGTH) / 2, 0.0)

    def nearest_part(self, x: float) -> float:
        """Metres ahead to its part that is nearest to the centre of the driver's car, if its centre is at `x`."""
        return x - min(max(x, -self.length / 2), self.length / 2)


_UNRECORDED_CODES = {"object": _NO_IDENTITY, "kind": ObjectKind.CAR, "braking": 0, "indicator": 0, "in_sight": 1}
_CODES = tuple(_UNRECORDED_CODES)
_MEASURES = RoadUser._fields[len(_CODES) :]
ROAD_USER_COLUMNS = (*_CODES, *_MEASURES)
BELIEF_COLUMNS = ("believed_x", "believed_y", "believed_speed", "uncertainty")
_Y = _MEASURES.index("y")
_SIZE = slice(_MEASURES.index("length"), _MEASURES.index("width") + 1)
_LATERAL_SPEED = _MEASURES.index("lateral_speed")
_USUAL_SIZES = np.array(OBJECT_SIZES, np.float32)


class Traffic:
    """A `traffic` or `objects` table, indexed by step."""

    def __init__(self, table: Columns) -> None:
        time = table["time"]
        self._codes = np.zeros((len(time), len(_CODES)), np.int64)
        for index, name in enumerate(_CODES):
            self._codes[:, index] = np.nan_to_num(table.get(name, _UNRECORDED_CODES[name]))
        self._measures = np.empty((len(time), len(_MEASURES)), np.float32)
        for index, name in enumerate(_MEASURES):
            self._measures[:, index] = table.get(name, np.nan)
        sizes = self._measures[:, _SIZE]
        np.copyto(sizes, _USUAL_SIZES[self._codes[:, _CODES.index("kind")]], where=~(sizes > 0))
        first_rows = np.flatnonzero(np.diff(time, prepend=-np.inf))
        self._times = time[first_rows]
        self._first_rows = np.append(first_rows, len(time))
        interval = float(np.median(np.diff(self._times))) if len(first_rows) > 1 else STEP
        self._hold_time = HOLD_INTERVALS * interval

    def at(self, time: float) -> list[RoadUser]:
        """The road users at `time`; none in a hole of the recording."""
        times = self._times
        step = int(times.searchsorted(time + TIME_TOLERANCE)) - 1
        if step < 0 or time - times[step] > self._hold_time:
            return []
        interval = float(times[step + 1] - times[step]) if step + 1 < len(times) else math.inf
        share = (time - times.item(step)) / interval
        next_step = self._rows(step + 1) if interval <= self._hold_time else []
        next_measures = {codes[0]: measures for codes, measures in next_step if codes[0] != _NO_IDENTITY}
        road_users = []
        for codes, measures in self._rows(step):
            later = next_measures.get(codes[0])
            if math.isnan(measures[_LATERAL_SPEED]):
                measures[_LATERAL_SPEED] = (later[_Y] - measures[_Y]) / interval if later else 0.0
            if later:
                measures = _interpolate(measures, later, share)
            road_users.append(RoadUser._make(codes + measures))
        return road_users

    def _rows(self, step: int) -> list[tuple[list[int], list[float]]]:
        rows = slice(self._first_rows[step], self._first_rows[step + 1])
        return list(zip(self._codes[rows].tolist(), self._measures[rows].tolist(), strict=True))


def _interpolate(earlier: list[float], later: list[float], share: float) -> list[float]:
    """A value that goes missing, such as a forgotten belief, holds until then."""
    return [old if math.isnan(new) else old + share * (new - old) for old, new in zip(earlier, later, strict=True)]
