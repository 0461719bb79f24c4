"""What a car can sense. Monitors read these records live, and recordings are converted to them."""

from enum import IntEnum

from gazeway.core.enums import names_of
from gazeway.core.records import Float32, Int8, Int32, Record
from gazeway.data.alerts import LANE_CHANGE_WARNING, MINIMAL_RISK_STOP, NO_ALERT, REMINDER, URGENT


class AutomationMode(IntEnum):
    MANUAL = 0
    CRUISE = 1
    AUTOMATED = 2


AUTOMATION_MODES = names_of(AutomationMode)
# A monitor needs this module alone: the records that it reads, and the codes that it answers with.
__all__ = [
    "AUTOMATION_MODES",
    "LANE_CHANGE_WARNING",
    "MINIMAL_RISK_STOP",
    "NO_ALERT",
    "REMINDER",
    "URGENT",
    "AutomationMode",
    "Detection",
    "Sample",
]


class Sample(Record):
    """One reading of the eye tracker and the controls. A channel that is lost or absent is NaN."""

    time: float  # s
    gaze_yaw: Float32  # degrees, left positive
    gaze_pitch: Float32  # degrees, up positive
    gaze_confidence: Float32  # 0 (lost) to 1
    head_yaw: Float32  # degrees
    head_pitch: Float32  # degrees
    blink: Float32  # 1 during a blink, when gaze is NaN and the area is the last one seen
    steering: Float32  # degrees of the wheel, left positive
    lane_offset: Float32  # m from the centre of the current lane, left positive
    lane: Float32  # counted from the right, from 0
    speed: Float32  # m/s
    acceleration: Float32  # m/s²
    lateral_acceleration: Float32  # m/s², left positive
    throttle: Float32  # the driver's own pedal, 0 to 1
    brake: Float32  # the driver's own pedal, 0 to 1
    indicator: Float32  # 1 left, -1 right
    hands_on: Float32  # 0 or 1
    automation: Float32  # a code of AUTOMATION_MODES
    takeover_request: Float32  # 1 from the automation's request until the driver has taken over
    alert: Float32  # a code of ALERTS: the monitor's action in this step
    area: Int8  # a gaze area code, or UNKNOWN


class Detection(Record):
    """One slot of the car's object list, refreshed every step. The other fields count only while `detected`."""

    x: Float32  # m ahead along the road, centre to centre
    y: Float32  # m to the left, centre to centre
    gap: Float32  # m between bumpers, ahead or behind; 0 when alongside
    speed: Float32  # m/s along the road
    lateral_speed: Float32  # m/s, left positive
    object: Int32  # an identity, unique within the trial
    lane: Int8  # lanes to the left of the car's own; negative to the right
    kind: Int8  # a code of OBJECT_KINDS
    area: Int8  # the area that it appears in for the driver
    detected: bool
