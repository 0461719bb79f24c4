"""What each role sees: a flat vector of named values from -1 to 1. docs/environments.md gives the scales."""

import math
from enum import IntEnum

from gazeway.agents.belief import knows
from gazeway.agents.state import Belief, SideTask
from gazeway.core.enums import names_of
from gazeway.core.kernel import kernel
from gazeway.core.maths import clip
from gazeway.core.records import Array, Row
from gazeway.core.time import SAMPLES_PER_STEP
from gazeway.data.alerts import EMERGENCY_BRAKING
from gazeway.data.areas import GAZE_AREAS, is_road
from gazeway.data.objects import nearest_x
from gazeway.data.sensors import CHANNELS, Detection, Sample
from gazeway.engine.state import Episode
from gazeway.sim.cars import EGO, TOP_SPEED, Car
from gazeway.sim.road import Road, lane_at


class Role(IntEnum):
    MONITOR = 0
    GAZE = 1
    DRIVER = 2


ROLES = names_of(Role)
USUAL_ACTIONS = EMERGENCY_BRAKING.value  # of a monitor in a car without that equipment


# An observation is a row of blocks. Each of these enums names the values of one.
class Neighbour(IntEnum):
    PRESENT = 0
    X = 1
    Y = 2
    RELATIVE_SPEED = 3
    LATERAL_SPEED = 4  # in the gaze role, the uncertainty


class StatusColumn(IntEnum):
    SPEED = 0
    AUTOMATION = 1
    TAKEOVER_REQUEST = 2


class MotionColumn(IntEnum):
    ACCELERATION = 0
    STEERING = 1
    LANE_OFFSET = 2
    LANE = 3


class ControlColumn(IntEnum):
    THROTTLE = 0
    BRAKE = 1
    INDICATOR = 2
    HANDS_ON = 3
    ALERT = 4


class EyeColumn(IntEnum):
    GAZE_YAW = 0
    GAZE_PITCH = 1
    GAZE_CONFIDENCE = 2
    HEAD_YAW = 3
    HEAD_PITCH = 4
    BLINK = 5
    ON_ROAD = 6


class MindColumn(IntEnum):
    TIME_AWAY = 0
    URGENCY = 1
    PHONE = 2


class CourseColumn(IntEnum):
    HEADING = 0
    CURVATURE = 1
    SET_SPEED = 2


_PLACES = [f"{lane}_{end}" for lane in ("right", "own", "left") for end in ("behind", "ahead")]
_NEIGHBOURS = [f"{place}_{name}" for place in _PLACES for name in names_of(Neighbour)]
OBSERVATION_NAMES = {
    "monitor": (
        *_NEIGHBOURS,
        *names_of(StatusColumn),
        *names_of(MotionColumn),
        *names_of(ControlColumn),
        *(f"share_{area}" for area in ("unknown", *GAZE_AREAS)),
        *(f"{name}_{tick}" for tick in range(SAMPLES_PER_STEP) for name in names_of(EyeColumn)),
    ),
    "gaze": (
        *(name.replace("lateral_speed", "uncertainty") for name in _NEIGHBOURS),
        *names_of(StatusColumn),
        *names_of(MindColumn),
        *(f"looking_{area}" for area in GAZE_AREAS),
    ),
    "driver": (*_NEIGHBOURS, *names_of(StatusColumn), *names_of(MotionColumn), *names_of(CourseColumn)),
}
NOT_OBSERVED = ("time", "area", "lateral_acceleration")  # the channels with no value of their own in an observation
if _missed := set(CHANNELS) - {*OBSERVATION_NAMES["monitor"], *names_of(EyeColumn), *NOT_OBSERVED}:
    raise NotImplementedError(f"Observe the sensor channels {sorted(_missed)}, or list them in NOT_OBSERVED.")

_NEIGHBOUR_SIZE = len(Neighbour)
_EYE_SIZE = len(EyeColumn)
_STATUS_AT = len(_NEIGHBOURS)
_MOTION_AT = _STATUS_AT + len(StatusColumn)
_MIND_AT = _STATUS_AT + len(StatusColumn)
_CONTROLS_AT = _MOTION_AT + len(MotionColumn)
_COURSE_AT = _MOTION_AT + len(MotionColumn)
_SHARES_AT = OBSERVATION_NAMES["monitor"].index("share_front")
_EYES_AT = OBSERVATION_NAMES["monitor"].index("gaze_yaw_0")
_LOOKING_AT = OBSERVATION_NAMES["gaze"].index("looking_front")


@kernel
def squash(value: float, scale: float) -> float:
    """value / (|value| + scale): nearly linear up to `scale`, and it never saturates."""
    return value / (abs(value) + scale)


@kernel
def _angle(degrees: float, limit: float) -> float:
    return 0.0 if math.isnan(degrees) else clip(degrees * (1 / limit), -1.0, 1.0)


@kernel
def _offer(out: Array, lane: int, x: float, y: float, relative_speed: float, last: float) -> None:
    """Keep an object if it is the nearest so far, ahead or behind, in the own lane or one beside it."""
    if abs(lane) > 1:
        return
    at = (2 * (lane + 1) + int(x > 0)) * _NEIGHBOUR_SIZE
    distance = squash(x, 50.0)
    if out[at + Neighbour.PRESENT] == 0 or abs(distance) < abs(out[at + Neighbour.X]):
        out[at + Neighbour.PRESENT] = 1.0
        out[at + Neighbour.X] = distance
        out[at + Neighbour.Y] = squash(y, 4.0)
        out[at + Neighbour.RELATIVE_SPEED] = squash(relative_speed, 10.0)
        out[at + Neighbour.LATERAL_SPEED] = last


@kernel
def _status(out: Array, sample: Sample) -> None:
    out[_STATUS_AT + StatusColumn.SPEED] = sample.speed * (1 / TOP_SPEED)
    out[_STATUS_AT + StatusColumn.AUTOMATION] = sample.automation / 2
    out[_STATUS_AT + StatusColumn.TAKEOVER_REQUEST] = sample.takeover_request


@kernel
def _motion(out: Array, sample: Sample, road: Road) -> None:
    out[_MOTION_AT + MotionColumn.ACCELERATION] = squash(sample.acceleration, 3.0)
    out[_MOTION_AT + MotionColumn.STEERING] = squash(sample.steering, 20.0)
    out[_MOTION_AT + MotionColumn.LANE_OFFSET] = squash(sample.lane_offset, 1.0)
    out[_MOTION_AT + MotionColumn.LANE] = (2 * sample.lane + 1 - road.lanes) / (road.lanes + 1)


@kernel
def _share_of(samples: Row[Sample], area: int) -> float:
    count = 0
    for tick in range(SAMPLES_PER_STEP):
        count += samples[tick].area == area
    return count * (1 / SAMPLES_PER_STEP)


@kernel
def observe_as_monitor(out: Array, samples: Row[Sample], detections: Row[Detection], road: Road) -> None:
    """Only the sensor records come in, so nothing hidden can go out."""
    last = samples[SAMPLES_PER_STEP - 1]
    for index in range(len(detections)):
        found = detections[index]
        if not found.detected:
            break
        x = nearest_x(found.x, found.length)
        _offer(out, found.lane, x, found.y, found.speed - last.speed, squash(found.lateral_speed, 1.0))
    _status(out, last)
    _motion(out, last, road)
    out[_CONTROLS_AT + ControlColumn.THROTTLE] = last.throttle
    out[_CONTROLS_AT + ControlColumn.BRAKE] = last.brake
    out[_CONTROLS_AT + ControlColumn.INDICATOR] = last.indicator
    out[_CONTROLS_AT + ControlColumn.HANDS_ON] = last.hands_on
    out[_CONTROLS_AT + ControlColumn.ALERT] = (last.alert if last.alert < USUAL_ACTIONS else -1.0) / (USUAL_ACTIONS - 1)
    for tick in range(SAMPLES_PER_STEP):
        sample = samples[tick]
        at = _EYES_AT + tick * _EYE_SIZE
        out[_SHARES_AT + sample.area] = _share_of(samples, sample.area)
        out[at + EyeColumn.GAZE_YAW] = _angle(sample.gaze_yaw, 120.0)
        out[at + EyeColumn.GAZE_PITCH] = _angle(sample.gaze_pitch, 60.0)
        out[at + EyeColumn.HEAD_YAW] = _angle(sample.head_yaw, 120.0)
        out[at + EyeColumn.HEAD_PITCH] = _angle(sample.head_pitch, 60.0)
        out[at + EyeColumn.GAZE_CONFIDENCE] = sample.gaze_confidence
        out[at + EyeColumn.BLINK] = sample.blink
        out[at + EyeColumn.ON_ROAD] = is_road(sample.area)


@kernel
def observe_as_gaze(
    out: Array, episode: Episode, cars: Row[Car], beliefs: Row[Belief], last: Sample, road: Road
) -> None:
    ego = cars[EGO]
    driver = episode.driver
    for slot in range(1, len(cars)):
        belief = beliefs[slot]
        if knows(belief, cars[slot]):
            lane = lane_at(road, belief.y) - ego.lane
            uncertainty = squash(belief.position_sd, 5.0)
            x = nearest_x(belief.s - ego.s, cars[slot].length)
            _offer(out, lane, x, belief.y - ego.y, belief.speed - ego.speed, uncertainty)
    _status(out, last)
    out[_MIND_AT + MindColumn.TIME_AWAY] = squash(last.time - max(episode.outcome.road_seen_at, 0.0), 2.0)
    out[_MIND_AT + MindColumn.URGENCY] = squash(driver.perception.looming, 0.3)
    out[_MIND_AT + MindColumn.PHONE] = driver.side_task == SideTask.PHONE
    out[_LOOKING_AT + driver.eyes.area] = 1.0


@kernel
def observe_as_driver(out: Array, episode: Episode, cars: Row[Car], last: Sample, road: Road) -> None:
    ego = cars[EGO]
    for slot in range(1, len(cars)):
        car = cars[slot]
        if not car.hidden:
            sideways = squash(car.lateral_speed, 1.0)
            _offer(out, car.lane - ego.lane, car.nearest_x, car.y - ego.y, car.speed - ego.speed, sideways)
    _status(out, last)
    _motion(out, last, road)
    out[_COURSE_AT + CourseColumn.HEADING] = squash(episode.chassis.heading, 0.05)
    out[_COURSE_AT + CourseColumn.CURVATURE] = squash(episode.chassis.road_curvature, 0.001)
    out[_COURSE_AT + CourseColumn.SET_SPEED] = episode.automation.set_speed / TOP_SPEED
