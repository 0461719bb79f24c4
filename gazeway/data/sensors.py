"""What a car can sense. Monitors read these records live, and recordings are converted to them."""

from enum import IntEnum
from typing import Any, NamedTuple

from gazeway.core.enums import names_of
from gazeway.core.records import Float32, Int8, Int32, Record
from gazeway.data.alerts import (
    ALERTS,
    EMERGENCY_BRAKING,
    LANE_CHANGE_WARNING,
    MINIMAL_RISK_STOP,
    NO_ALERT,
    REMINDER,
    URGENT,
)


class AutomationMode(IntEnum):
    MANUAL = 0
    CRUISE = 1
    AUTOMATED = 2


AUTOMATION_MODES = names_of(AutomationMode)
# A monitor needs this module alone: the records that it reads, and the codes that it answers with.
__all__ = [
    "AUTOMATION_MODES",
    "CHANNELS",
    "EMERGENCY_BRAKING",
    "LANE_CHANGE_WARNING",
    "MINIMAL_RISK_STOP",
    "NO_ALERT",
    "REMINDER",
    "URGENT",
    "AutomationMode",
    "Detection",
    "Sample",
]


class Channel(NamedTuple):
    """What tables, importers and dataset cards need to know of a field of `Sample`."""

    meaning: str
    unit: str | None  # s, degrees, m, m/s, m/s² or share; a code or a flag has none
    whole: bool  # a simulation stores it as an integer
    may_be_missing: bool  # in a simulation; in a recording any channel may be


def _measured(unit: str, meaning: str, may_be_missing: bool = False) -> Any:
    return Channel(meaning, unit, whole=False, may_be_missing=may_be_missing)


def _coded(meaning: str, whole: bool = True, may_be_missing: bool = False) -> Any:
    return Channel(meaning, None, whole, may_be_missing)


class Sample(Record):
    """One reading of the eye tracker and the controls. A channel that is lost or absent is NaN, and an area UNKNOWN."""

    time: float = _measured("s", "s since the trial began")
    gaze_yaw: Float32 = _measured(
        "degrees", "degrees, left positive; missing while gaze is lost and in blinks", may_be_missing=True
    )
    gaze_pitch: Float32 = _measured("degrees", "degrees, up positive", may_be_missing=True)
    gaze_confidence: Float32 = _measured("share", "0 (lost) to 1")
    head_yaw: Float32 = _measured("degrees", "degrees, left positive", may_be_missing=True)
    head_pitch: Float32 = _measured("degrees", "degrees, up positive", may_be_missing=True)
    area: Int8 = _coded("the gaze area as measured; missing if unknown", whole=False, may_be_missing=True)
    blink: Float32 = _coded("1 during a blink")
    steering: Float32 = _measured("degrees", "degrees of the steering wheel, left positive")
    lane_offset: Float32 = _measured("m", "m from the centre of the current lane, left positive")
    lane: Float32 = _coded("the current lane, counted from the right, from 0")
    speed: Float32 = _measured("m/s", "m/s")
    acceleration: Float32 = _measured("m/s²", "m/s²")
    lateral_acceleration: Float32 = _measured("m/s²", "m/s², left positive")
    throttle: Float32 = _measured("share", "the driver's accelerator pedal, 0 to 1")
    brake: Float32 = _measured("share", "the driver's brake pedal, 0 to 1")
    indicator: Float32 = _coded("1 left, -1 right, 0 off")
    hands_on: Float32 = _coded("1 with hands on the wheel")
    automation: Float32 = _coded("0 manual, 1 cruise control, 2 automated")
    takeover_request: Float32 = _coded("1 from the automation's request until the driver has taken over")
    alert: Float32 = _coded(", ".join(f"{code} {name.replace('_', ' ')}" for code, name in enumerate(ALERTS)))


CHANNELS: dict[str, Channel] = {name: getattr(Sample, name) for name in Sample.__annotations__}


class Detection(Record):
    """One slot of the car's object list, refreshed every step. The other fields count only while `detected`."""

    x: Float32  # m ahead along the road, centre to centre
    y: Float32  # m to the left, centre to centre
    gap: Float32  # m between bumpers, ahead or behind; 0 when alongside
    speed: Float32  # m/s along the road
    lateral_speed: Float32  # m/s, left positive
    length: Float32  # m
    width: Float32  # m
    object: Int32  # an identity, unique within the trial
    lane: Int8  # lanes to the left of the car's own; negative to the right
    kind: Int8  # a code of OBJECT_KINDS
    area: Int8  # the area that it appears in for the driver
    detected: bool
