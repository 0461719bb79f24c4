"""One trial as the painter reads it: a playback of recorded channels, and the frame at any moment."""

import math
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gazeway.agents.state import SideTask
from gazeway.core.records import Array
from gazeway.data.alerts import Alert
from gazeway.data.areas import ROAD, UNKNOWN
from gazeway.data.sensors import AutomationMode
from gazeway.viewer.playback.channels import TIME_TOLERANCE, Columns, TimeSeries
from gazeway.viewer.playback.road import STRAIGHT, Curvature, Roadway
from gazeway.viewer.playback.traffic import RoadUser, Traffic

GAZE_TRAIL_TIME = 0.8  # s of past gaze that stay visible
KM_H = 3.6  # in 1 m/s
_ALERT_OF_CODE = {alert.value: alert for alert in Alert}


class Viewpoint(Enum):
    """Whose knowledge a playback holds: all that was recorded, or what one role of an environment knows."""

    ALL = auto()
    MONITOR = auto()
    GAZE = auto()
    DRIVER = auto()


class Frame(NamedTuple):
    """One moment. What was not recorded keeps its default."""

    time: float
    road_users: list[RoadUser]
    gaze_trail: Array  # [n, (yaw, pitch)], oldest first
    area: int = UNKNOWN
    alert: Alert = Alert.NOTHING
    time_off_road: float = math.nan  # s since the eyes left the road
    crashed: bool = False
    passive: bool = False  # the car holds its lane and speed, and nobody intervenes
    bend_ahead: Array = STRAIGHT  # see Curvature.displacement
    bend_behind: Array = STRAIGHT

    # From here on, each field is the channel of the same name.
    gaze_yaw: float = math.nan
    gaze_pitch: float = math.nan
    speed: float = math.nan
    acceleration: float = 0.0
    steering: float = 0.0
    brake: float = 0.0
    indicator: float = 0.0
    hands_on: float = 0.0
    hands_on_wheel: float = math.nan
    holds_phone: float = math.nan
    automation: float = 0.0
    takeover_request: float = 0.0
    distance: float = 0.0
    lateral_position: float = 0.0
    heading: float = 0.0
    curvature: float = 0.0
    side_task: float = 0.0
    distracted: float = math.nan
    awareness: float = math.nan
    estimate: float = math.nan
    looked_back_at: float = math.nan  # while the eyes are on the road: since when
    drifting_from: float = math.nan  # while the automation drifts: the centre of the lane that it should hold

    @property
    def phone_in_hand(self) -> bool:
        """Where that was not recorded, whoever has a task on the phone holds it."""
        return self.side_task == SideTask.PHONE if math.isnan(self.holds_phone) else self.holds_phone > 0

    @property
    def steering_hands(self) -> int:
        """The hands on the wheel: never the one that holds the phone."""
        hands = 2 * (self.hands_on > 0) if math.isnan(self.hands_on_wheel) else int(self.hands_on_wheel)
        return min(hands, 1 if self.phone_in_hand else 2)


FRAME_CHANNELS = ("area", "alert", "road_seen_at", *Frame._fields[Frame._fields.index("gaze_yaw") :])
_INTERPOLATED = {"distance", "lateral_position", "heading", "steering", "speed"}


@dataclass(eq=False)
class Playback:
    """A trial from `start` to `end` seconds. Its `channels` are those of FRAME_CHANNELS and of the timeline."""

    channels: dict[str, TimeSeries]
    start: float
    end: float
    traffic: Columns | None = None  # None if it was not recorded
    road: Roadway = field(default_factory=Roadway)
    curvature: Curvature | None = None  # None if it was not recorded
    events: list[tuple[float, str]] = field(default_factory=list)
    crash_time: float = math.inf
    impact_speed: float = math.nan
    title: str = ""
    subtitle: str = ""
    monitor: str = ""  # the name of what gave the estimate or the alerts
    watching: bool = False  # the estimate was made afterwards, so it could not alert
    pointer: bool = False  # a person drove, and a pointer stood for their gaze
    passive: bool = False  # as in Frame
    viewpoint: Viewpoint = Viewpoint.ALL

    @property
    def has_beliefs(self) -> bool:
        return self.traffic is not None and "believed_x" in self.traffic

    def frame(self, time: float) -> Frame:
        """The frame at `time`, or at the nearer end of the trial if `time` lies outside it."""
        time = min(max(time, self.start), self.end)
        values = {name: channel.at(time, name in _INTERPOLATED) for name, channel in self._frame_channels.items()}
        recorded = {name: value for name, value in values.items() if math.isfinite(value)}
        area = int(recorded.pop("area", UNKNOWN))
        alert = _ALERT_OF_CODE.get(int(recorded.pop("alert", 0)), Alert.REMINDER)  # a recording may have its own codes
        road_seen_at = recorded.pop("road_seen_at", math.nan)
        time_off_road = 0.0 if area in ROAD else time - road_seen_at
        distance = recorded.get("distance", 0.0)
        return Frame(
            time,
            self._traffic_by_step.at(time),
            self._gaze_trail(time),
            area,
            alert,
            time_off_road,
            crashed=time + TIME_TOLERANCE >= self.crash_time,
            passive=self.passive and recorded.get("automation") == AutomationMode.AUTOMATED,
            bend_ahead=self.curvature.displacement(distance, 1) if self.curvature else STRAIGHT,
            bend_behind=self.curvature.displacement(distance, -1) if self.curvature else STRAIGHT,
            **recorded,
        )

    @cached_property
    def _frame_channels(self) -> dict[str, TimeSeries]:
        return {name: self.channels[name] for name in FRAME_CHANNELS if name in self.channels}

    @cached_property
    def _traffic_by_step(self) -> Traffic:
        return Traffic(self.traffic or {"time": np.zeros(0)})

    def _gaze_trail(self, time: float) -> Array:
        yaw = self.channels.get("gaze_yaw")
        pitch = self.channels.get("gaze_pitch")
        if yaw is None or pitch is None:
            return np.zeros((0, 2))
        rows = yaw.rows(time - GAZE_TRAIL_TIME, time)
        directions = np.array([yaw.values[rows], pitch.values[rows]], float).T
        return directions[np.isfinite(directions).all(axis=1)]
