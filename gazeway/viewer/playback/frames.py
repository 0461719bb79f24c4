"""One trial as the painter reads it: a playback of recorded channels, and the frame at any moment."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gazeway.core.records import Array
from gazeway.data.areas import FRONT, FRONT_RIGHT, UNKNOWN
from gazeway.data.objects import OBJECT_SIZES

Columns = Mapping[str, Array]  # a table sorted by its column `time`; areas and kinds are codes

TRAIL = 0.8  # s of gaze that stay visible
_NAMELESS = -1  # an object with no identity, which cannot be followed from step to step
_EARLY = 1e-6  # s by which a rounded time may fall short of a row's


class Roadway(NamedTuple):
    lanes: int = 3
    lane_width: float = 3.6
    side: str = "right"


class RoadUser(NamedTuple):
    """Another road user. `x` is m ahead of the driver's car, and `y` m left of the rightmost lane's centre."""

    object: int
    kind: int
    braking: int
    indicator: int
    x: float
    y: float
    speed: float
    believed_x: float
    believed_y: float
    believed_speed: float
    uncertainty: float
    heading: float = 0.0  # degrees

    @property
    def length(self) -> float:
        return OBJECT_SIZES[self.kind][0]

    @property
    def width(self) -> float:
        return OBJECT_SIZES[self.kind][1]

    @property
    def known(self) -> bool:
        """Whether the driver has any belief about it."""
        return not math.isnan(self.believed_x)


class Frame(NamedTuple):
    """One moment. Most fields are the columns of the same names; what was not recorded keeps its default."""

    time: float
    road_users: list[RoadUser]
    trail: Array  # [n, (yaw, pitch)] of the gaze, oldest first

    area: int = UNKNOWN
    away: float = math.nan  # s since the eyes left the road
    crashed: bool = False
    gaze_yaw: float = math.nan
    gaze_pitch: float = math.nan
    speed: float = math.nan
    acceleration: float = 0.0
    steering: float = 0.0
    brake: float = 0.0
    indicator: float = 0.0
    hands_on: float = 0.0
    automation: float = 0.0
    takeover_request: float = 0.0
    alert: float = 0.0
    distance: float = 0.0
    lateral_position: float = 0.0
    heading: float = 0.0
    curvature: float = 0.0
    side_task: float = 0.0
    distracted: float = math.nan
    awareness: float = math.nan
    estimate: float = math.nan
    looked_back_at: float = math.nan  # while the eyes are on the road: since when


CHANNELS = tuple(Frame._fields[Frame._fields.index("gaze_yaw") :])
ROAD_USER_COLUMNS = RoadUser._fields[:-1]
_SMOOTH = {"distance", "lateral_position", "heading", "steering", "speed"}


class Channel:
    """A value over time. Each row holds until the next, or for `lasts` seconds where the recording has a hole."""

    def __init__(self, time: Array, values: Array, lasts: float | None = None) -> None:
        self.time = time
        self.values = values
        self.lasts = lasts or 1.5 * max(1.0, (time.item(-1) - time.item(0)) / max(len(time) - 1, 1))

    def at(self, time: float, smooth: bool = False) -> float:
        row = int(self.time.searchsorted(time + _EARLY)) - 1
        if row < 0 or time - (then := self.time.item(row)) > self.lasts:
            return math.nan
        value = self.values.item(row)
        if smooth and row + 1 < len(self.time) and math.isfinite(following := self.values.item(row + 1)):
            value += (following - value) * (time - then) / (self.time.item(row + 1) - then)
        return value

    def over(self, times: Array) -> Array:
        rows = self.time.searchsorted(times + _EARLY) - 1
        return np.where((rows >= 0) & (times - self.time[rows] <= self.lasts), self.values[rows], np.nan)

    def rows(self, start: float, end: float) -> slice:
        return slice(self.time.searchsorted(start), self.time.searchsorted(end + _EARLY))


@dataclass(eq=False)
class Playback:
    """`channels` are named as the fields of `Frame`, with `area`, `road_seen_at` and `measured_area`."""

    channels: dict[str, Channel]
    start: float
    end: float
    traffic: Columns | None = None  # None if it was not recorded
    road: Roadway = field(default_factory=Roadway)
    events: list[tuple[float, str]] = field(default_factory=list)
    crash_time: float = math.inf
    impact_speed: float = math.nan
    title: str = ""
    subtitle: str = ""
    monitor: str = ""  # the name of what gave the estimate or the alerts
    watching: bool = False  # the estimate was made afterwards, so it could not alert
    pointer: bool = False  # a person drove, and a pointer stood for their gaze

    @property
    def has_beliefs(self) -> bool:
        return self.traffic is not None and "believed_x" in self.traffic

    def frame(self, time: float) -> Frame:
        time = min(max(time, self.start), self.end)
        values = {name: channel.at(time, name in _SMOOTH) for name, channel in self._shown.items()}
        known = {name: value for name, value in values.items() if math.isfinite(value)}
        area = int(known.pop("area", UNKNOWN))
        away = 0.0 if FRONT <= area <= FRONT_RIGHT else time - known.get("road_seen_at", math.nan)
        known.pop("road_seen_at", None)

        crashed = time + _EARLY >= self.crash_time
        return Frame(time, self._road_users(time), self._trail(time), area, away, crashed, **known)

    @cached_property
    def _shown(self) -> dict[str, Channel]:
        return {name: self.channels[name] for name in (*CHANNELS, "area", "road_seen_at") if name in self.channels}

    def _trail(self, time: float) -> Array:
        yaw, pitch = self.channels.get("gaze_yaw"), self.channels.get("gaze_pitch")
        if yaw is None or pitch is None:
            return np.zeros((0, 2))
        rows = yaw.rows(time - TRAIL, time)
        directions = np.array([yaw.values[rows], pitch.values[rows]], float).T
        return directions[np.isfinite(directions).all(axis=1)]

    @cached_property
    def _steps(self) -> tuple[Array, Array, Array, float]:
        """The traffic as rows of ROAD_USER_COLUMNS, its steps' times and first rows, and how long a step lasts."""
        traffic = self.traffic or {"time": np.zeros(0)}
        time = traffic["time"]
        rows = np.empty((len(ROAD_USER_COLUMNS), len(time)), np.float32)
        for index, name in enumerate(ROAD_USER_COLUMNS):
            rows[index] = traffic.get(name, _NAMELESS if name == "object" else np.nan)
        rows[:4] = np.nan_to_num(rows[:4])  # the whole numbers
        firsts = np.flatnonzero(np.diff(time, prepend=-np.inf))
        lasts = 1.5 * float(np.median(np.diff(time[firsts]))) if len(firsts) > 1 else 0.15
        return rows.T, time[firsts], np.append(firsts, len(time)), lasts

    def _road_users(self, time: float) -> list[RoadUser]:
        rows, times, firsts, lasts = self._steps
        step = int(times.searchsorted(time + _EARLY)) - 1
        if step < 0 or time - times[step] > lasts:
            return []
        now = rows[firsts[step] : firsts[step + 1]].tolist()
        coming = {}
        if step + 1 < len(times) and (interval := float(times[step + 1] - times[step])) <= lasts:
            coming = {row[0]: row for row in rows[firsts[step + 1] : firsts[step + 2]].tolist()}
        road_users = []
        for row in now:
            motion = row[4:]
            heading = 0.0
            if row[0] != _NAMELESS and (later := coming.get(row[0])):
                share = (time - times.item(step)) / interval
                motion = [
                    old + share * (new - old) if new == new else old for old, new in zip(motion, later[4:], strict=True)
                ]
                heading = math.degrees(math.atan((later[5] - row[5]) / interval / row[6])) if row[6] > 5 else 0.0
            road_users.append(RoadUser._make([*map(int, row[:4]), *motion, heading]))
        return road_users


def whole_of(playbacks: Sequence[Playback]) -> tuple[float, float]:
    """From the first start to the last end."""
    return min(playback.start for playback in playbacks), max(playback.end for playback in playbacks)
