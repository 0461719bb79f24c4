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
from gazeway.data.areas import GAZE_AREAS, is_road
from gazeway.data.sensors import Detection, Sample
from gazeway.engine.state import Episode
from gazeway.sim.cars import EGO, TOP_SPEED, Car
from gazeway.sim.road import Road, lane_at


class Role(IntEnum):
    MONITOR = 0
    GAZE = 1
    DRIVER = 2


ROLES = names_of(Role)
_PLACES = [f"{lane}_{end}" for lane in ("right", "own", "left") for end in ("behind", "ahead")]
_EYE = ("gaze_yaw", "gaze_pitch", "gaze_confidence", "head_yaw", "head_pitch", "blink", "on_road")
_CAR = ("speed", "automation", "takeover_request")
_MOTION = ("acceleration", "steering", "lane_offset", "lane")
_NEIGHBOUR = 5  # values


def _neighbours(last: str) -> list[str]:
    return [f"{place}_{name}" for place in _PLACES for name in ("present", "x", "y", "relative_speed", last)]


OBSERVATION_NAMES = {
    "monitor": (
        *_neighbours("lateral_speed"),
        *_CAR,
        *_MOTION,
        *("throttle", "brake", "indicator", "hands_on", "alert"),
        *(f"share_{area}" for area in ("unknown", *GAZE_AREAS)),
        *(f"{name}_{tick}" for tick in range(SAMPLES_PER_STEP) for name in _EYE),
    ),
    "gaze": (
        *_neighbours("uncertainty"),
        *_CAR,
        *("time_away", "urgency", "phone"),
        *(f"looking_{area}" for area in GAZE_AREAS),
    ),
    "driver": (*_neighbours("lateral_speed"), *_CAR, *_MOTION, "heading", "curvature", "set_speed"),
}
_CAR_AT = len(_PLACES) * _NEIGHBOUR
_MOTION_AT = _CAR_AT + len(_CAR)
_REST_AT = _MOTION_AT + len(_MOTION)
_SHARES_AT = OBSERVATION_NAMES["monitor"].index("share_front")
_EYES_AT = OBSERVATION_NAMES["monitor"].index("gaze_yaw_0")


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
    at = (2 * (lane + 1) + int(x > 0)) * _NEIGHBOUR
    distance = squash(x, 50.0)
    if out[at] == 0 or abs(distance) < abs(out[at + 1]):
        out[at] = 1.0
        out[at + 1] = distance
        out[at + 2] = squash(y, 4.0)
        out[at + 3] = squash(relative_speed, 10.0)
        out[at + 4] = last


@kernel
def _car(out: Array, sample: Sample) -> None:
    out[_CAR_AT] = sample.speed * (1 / TOP_SPEED)
    out[_CAR_AT + 1] = sample.automation / 2
    out[_CAR_AT + 2] = sample.takeover_request


@kernel
def _motion(out: Array, sample: Sample, road: Road) -> None:
    out[_MOTION_AT] = squash(sample.acceleration, 3.0)
    out[_MOTION_AT + 1] = squash(sample.steering, 20.0)
    out[_MOTION_AT + 2] = squash(sample.lane_offset, 1.0)
    out[_MOTION_AT + 3] = (2 * sample.lane + 1 - road.lanes) / (road.lanes + 1)


@kernel
def observe_as_monitor(out: Array, samples: Row[Sample], detections: Row[Detection], road: Road) -> None:
    """Only the sensor records come in, so nothing hidden can go out."""
    last = samples[SAMPLES_PER_STEP - 1]
    for index in range(len(detections)):
        found = detections[index]
        if found.detected:
            _offer(out, found.lane, found.x, found.y, found.speed - last.speed, squash(found.lateral_speed, 1.0))
    _car(out, last)
    _motion(out, last, road)
    out[_REST_AT] = last.throttle
    out[_REST_AT + 1] = last.brake
    out[_REST_AT + 2] = last.indicator
    out[_REST_AT + 3] = last.hands_on
    out[_REST_AT + 4] = last.alert / 4
    for tick in range(SAMPLES_PER_STEP):
        sample = samples[tick]
        at = _EYES_AT + tick * len(_EYE)
        out[_SHARES_AT + sample.area] = min(out[_SHARES_AT + sample.area] + 1 / SAMPLES_PER_STEP, 1.0)
        out[at] = _angle(sample.gaze_yaw, 120.0)
        out[at + 1] = _angle(sample.gaze_pitch, 60.0)
        out[at + 3] = _angle(sample.head_yaw, 120.0)
        out[at + 4] = _angle(sample.head_pitch, 60.0)
        out[at + 2] = sample.gaze_confidence
        out[at + 5] = sample.blink
        out[at + 6] = is_road(sample.area)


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
            doubt = squash(belief.position_sd, 5.0)
            _offer(out, lane, belief.s - ego.s, belief.y - ego.y, belief.speed - ego.speed, doubt)
    _car(out, last)
    out[_MOTION_AT] = squash(last.time - max(episode.outcome.road_seen_at, 0.0), 2.0)
    out[_MOTION_AT + 1] = squash(driver.braking.urgency, 0.3)
    out[_MOTION_AT + 2] = driver.side_task == SideTask.PHONE
    out[_MOTION_AT + 3 + driver.eyes.area] = 1.0


@kernel
def observe_as_driver(out: Array, episode: Episode, cars: Row[Car], last: Sample, road: Road) -> None:
    ego = cars[EGO]
    for slot in range(1, len(cars)):
        car = cars[slot]
        if not car.hidden:
            sideways = squash(car.lateral_speed, 1.0)
            _offer(out, car.lane - ego.lane, car.s - ego.s, car.y - ego.y, car.speed - ego.speed, sideways)
    _car(out, last)
    _motion(out, last, road)
    out[_REST_AT] = squash(episode.chassis.heading, 0.05)
    out[_REST_AT + 1] = squash(episode.chassis.road_curvature, 0.001)
    out[_REST_AT + 2] = episode.automation.set_speed / TOP_SPEED
