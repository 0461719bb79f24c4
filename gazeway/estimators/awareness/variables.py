"""The 34 variables of the published method, reconstructed: where the driver looked in phases 1 and 2, and at what."""

import math
from enum import IntEnum
from typing import Annotated

import numpy as np

from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.data.areas import MIRRORS, ROAD, UNKNOWN, WINDOWS, Area
from gazeway.data.sensors import Detection, Sample
from gazeway.estimators.awareness.phases import Phase, TakeoverPhases, follow_objects, follow_sample, is_phase_1_or_2
from gazeway.estimators.awareness.surroundings import LEFT, NOBODY, RIGHT, area_of, nearest, slot_of
from gazeway.estimators.features import Features

# Areas of interest relative to the target lane, which is on the "side": the area for a move right, and for a move left.
_AREAS_OF_INTEREST = {
    "front": (Area.FRONT, Area.FRONT),
    "rear_mirror": (Area.REAR_MIRROR, Area.REAR_MIRROR),
    "side_mirror": (Area.RIGHT_MIRROR, Area.LEFT_MIRROR),
    "side_front": (Area.FRONT_RIGHT, Area.FRONT_LEFT),
    "side_window": (Area.RIGHT_WINDOW, Area.LEFT_WINDOW),
    "far_front": (Area.FRONT_LEFT, Area.FRONT_RIGHT),
    "far_mirror": (Area.LEFT_MIRROR, Area.RIGHT_MIRROR),
    "far_window": (Area.LEFT_WINDOW, Area.RIGHT_WINDOW),
    "inside": (Area.INSTRUMENTS, Area.INSTRUMENTS),
}
_MOVING_RIGHT, _MOVING_LEFT = np.array(list(_AREAS_OF_INTEREST.values())).T.copy()
# Every look that is not out of the car is timed together with the instruments.
_TIMED_AS = np.array([area if area in (*ROAD, *MIRRORS, *WINDOWS) else Area.INSTRUMENTS for area in Area])


class Target(IntEnum):
    """The objects whose looks are counted. Only the follower in the target lane is reported."""

    RIGHT_FOLLOWER = 0
    LEFT_FOLLOWER = 1
    OBSTACLE = 2


class Looks(IntEnum):
    """What is kept of the looks at one target in one phase."""

    TIME = 0  # s in all
    COUNT = 1
    FIRST = 2  # s from the start of the phase to that of the first look
    LAST = 3  # s from the request to the end of the last look


TARGET_COUNT = len(Target)
PHASE_1, PHASE_2 = TIMED_PHASES = (0, 1)  # indices of the arrays by phase
AREA_VARIABLES = tuple(f"{area}_time_{phase}" for phase in (1, 2) for area in _AREAS_OF_INTEREST)
TARGET_MEASURES = ("time", "looks", "first_look", "since_look")
TARGET_VARIABLES = tuple(
    f"{target}_{measure}_{phase}"
    for phase in (1, 2)
    for target in ("follower", "obstacle")
    for measure in TARGET_MEASURES
)
VARIABLES = (*AREA_VARIABLES, *TARGET_VARIABLES)


class TakeoverGlances(Record):
    takeover: TakeoverPhases
    number: int  # of the takeover that the totals belong to
    has_objects: bool
    phase_length: Annotated[Array, (np.float64, len(TIMED_PHASES))]  # s
    area_time: Annotated[Array, (np.float64, (len(TIMED_PHASES), len(Area)))]  # s
    looks: Annotated[Array, (np.float64, (len(TIMED_PHASES), TARGET_COUNT, len(Looks)))]
    target_identity: Annotated[Array, (np.int64, TARGET_COUNT)]
    target_area: Annotated[Array, (np.int64, TARGET_COUNT)]
    looking: Annotated[Array, (np.int8, TARGET_COUNT)]  # whether the last sample was on it


@kernel
def update_variables(state: TakeoverGlances, samples: Row[Sample], objects: Row[Detection], settings: float) -> None:
    takeover = state.takeover
    for index in range(len(samples)):
        duration = follow_sample(takeover, samples[index])
        if state.number != takeover.count:
            _clear(state)
        if is_phase_1_or_2(takeover.phase):
            _add_look(state, PHASE_1 if takeover.phase == Phase.REQUESTED else PHASE_2, samples[index].area, duration)
    last = samples[len(samples) - 1]
    follow_objects(takeover, objects, last)
    if is_phase_1_or_2(takeover.phase):
        _locate_targets(state, objects, last)


@kernel
def read_variables(state: TakeoverGlances, out: Array, settings: float) -> None:
    """`VARIABLES` in their order, then the phase."""
    moves_left = state.takeover.side == LEFT
    column = 0
    for phase in TIMED_PHASES:
        for index in range(len(_MOVING_LEFT)):
            out[column] = state.area_time[phase, _MOVING_LEFT[index] if moves_left else _MOVING_RIGHT[index]]
            column += 1
    for phase in TIMED_PHASES:
        for target in (Target.LEFT_FOLLOWER if moves_left else Target.RIGHT_FOLLOWER, Target.OBSTACLE):
            for value in _target_measures(state, phase, target):
                out[column] = value if state.has_objects else math.nan
                column += 1
    out[column] = state.takeover.phase


@kernel
def _target_measures(state: TakeoverGlances, phase: int, target: int) -> tuple[float, float, float, float]:
    """`TARGET_MEASURES`. A target never looked at has the whole phase as its first look, and the takeover as since."""
    looks = state.looks[phase, target]
    length = state.phase_length
    first_look = looks[Looks.FIRST] if looks[Looks.TIME] else length[phase]
    phase_end = length[PHASE_1] if phase == PHASE_1 else length[PHASE_1] + length[PHASE_2]
    last_look = max(state.looks[PHASE_1, target, Looks.LAST], looks[Looks.LAST])
    return looks[Looks.TIME], looks[Looks.COUNT], first_look, phase_end - last_look


@kernel
def _clear(state: TakeoverGlances) -> None:
    state.number = state.takeover.count
    state.phase_length[:] = 0.0
    state.area_time[:] = 0.0
    state.looks[:] = 0.0
    state.looking[:] = False
    state.target_identity[:] = NOBODY
    state.target_area[:] = UNKNOWN


@kernel
def _add_look(state: TakeoverGlances, phase: int, area: int, duration: float) -> None:
    """The driver is taken to look at an object while the gaze is in the area that holds it."""
    length = state.phase_length
    is_known = 0 <= area < len(_TIMED_AS)
    if is_known:
        state.area_time[phase, _TIMED_AS[area]] += duration
    for target in range(TARGET_COUNT):
        looks = state.looks[phase, target]
        is_on_target = is_known and area == state.target_area[target]
        if is_on_target:
            is_first = not looks[Looks.TIME]
            if is_first:
                looks[Looks.FIRST] = length[phase]
            if is_first or not state.looking[target]:
                looks[Looks.COUNT] += 1
            looks[Looks.TIME] += duration
            looks[Looks.LAST] = length[PHASE_1] + length[PHASE_2] + duration
        state.looking[target] = is_on_target
    length[phase] += duration


@kernel
def _locate_targets(state: TakeoverGlances, objects: Row[Detection], sample: Sample) -> None:
    """A follower is the nearest vehicle behind in its lane when first detected, and stays so after it has passed."""
    identity = state.target_identity
    identity[Target.OBSTACLE] = state.takeover.obstacle
    for follower, lane in ((Target.RIGHT_FOLLOWER, RIGHT), (Target.LEFT_FOLLOWER, LEFT)):
        slot = nearest(objects, sample, lane, ahead=False)
        if identity[follower] == NOBODY and slot != NOBODY:
            identity[follower] = objects[slot].object
    for target in range(TARGET_COUNT):
        slot = slot_of(objects, identity[target])
        state.target_area[target] = UNKNOWN if slot == NOBODY else area_of(objects[slot], sample)
        state.has_objects |= slot != NOBODY


PUBLISHED = Features([*VARIABLES, "phase"], TakeoverGlances.zeros(1), update_variables, read_variables)
