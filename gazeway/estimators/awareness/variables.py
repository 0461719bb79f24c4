"""The 34 variables of the published method, reconstructed: where the driver looked in phases 1 and 2, and at what."""

import math
from typing import Annotated

import numpy as np

from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.data import areas
from gazeway.data.sensors import Detection, Sample
from gazeway.estimators.awareness.phases import IDLE, PREPARING, Takeover, follow_objects, follow_sample
from gazeway.estimators.awareness.surroundings import LEFT, NOBODY, RIGHT, area_of, nearest, slot_of
from gazeway.estimators.features import Features

# For each place, its area when the driver moves right and when they move left. "Side" is the target lane's.
_PLACES = {
    "front": (areas.FRONT, areas.FRONT),
    "rear_mirror": (areas.REAR_MIRROR, areas.REAR_MIRROR),
    "side_mirror": (areas.RIGHT_MIRROR, areas.LEFT_MIRROR),
    "side_front": (areas.FRONT_RIGHT, areas.FRONT_LEFT),
    "side_window": (areas.RIGHT_WINDOW, areas.LEFT_WINDOW),
    "far_front": (areas.FRONT_LEFT, areas.FRONT_RIGHT),
    "far_mirror": (areas.LEFT_MIRROR, areas.RIGHT_MIRROR),
    "far_window": (areas.LEFT_WINDOW, areas.RIGHT_WINDOW),
    "inside": (areas.INSTRUMENTS, areas.INSTRUMENTS),  # and every area after it
}
_AREA_OF_PLACE = np.array(list(_PLACES.values()))
PLACES = len(_PLACES)
RIGHT_FOLLOWER, LEFT_FOLLOWER, OBSTACLE = range(3)
TIME, LOOKS, FIRST, LAST = range(4)

VARIABLES = (
    *(f"{place}_time_{phase}" for phase in (1, 2) for place in _PLACES),
    *(
        f"{target}_{measure}_{phase}"
        for phase in (1, 2)
        for target in ("follower", "obstacle")
        for measure in ("time", "looks", "first_look", "since_look")
    ),
)
COUNT = len(VARIABLES)


class Glances(Record):
    takeover: Takeover
    count: int  # the takeover that the totals belong to
    has_objects: bool
    length: Annotated[Array, (np.float64, 2)]  # s, of each phase
    area_time: Annotated[Array, (np.float64, (2, PLACES))]  # s, by phase and area
    identity: Annotated[Array, (np.int64, 3)]  # of each target
    area: Annotated[Array, (np.int64, 3)]  # that it is in
    looking: Annotated[Array, (np.int8, 3)]
    looks: Annotated[Array, (np.float64, (2, 3, 4))]  # by phase and target: TIME, LOOKS, FIRST, LAST


@kernel
def update_variables(state: Glances, samples: Row[Sample], objects: Row[Detection], settings: float) -> None:
    takeover = state.takeover
    for index in range(len(samples)):
        duration = follow_sample(takeover, samples[index])
        if state.count != takeover.count:
            _clear(state)
        if IDLE < takeover.phase <= PREPARING:
            _add_look(state, takeover.phase - 1, samples[index].area, duration)
    last = samples[len(samples) - 1]
    follow_objects(takeover, objects, last)
    if IDLE < takeover.phase <= PREPARING:
        _place_targets(state, objects, last)


@kernel
def read_variables(state: Glances, out: Array, settings: float) -> None:
    """A target that was never looked at has the whole phase as its first look, and the whole takeover since."""
    left = int(state.takeover.side == LEFT)
    area_time = state.area_time
    looks = state.looks
    length = state.length
    column = 2 * PLACES
    for phase in range(2):
        for place in range(PLACES):
            out[phase * PLACES + place] = area_time[phase, _AREA_OF_PLACE[place, left]]
        for target in (LEFT_FOLLOWER if left else RIGHT_FOLLOWER, OBSTACLE):
            out[column] = looks[phase, target, TIME]
            out[column + 1] = looks[phase, target, LOOKS]
            out[column + 2] = looks[phase, target, FIRST] if looks[phase, target, TIME] else length[phase]
            latest = max(looks[0, target, LAST], looks[phase, target, LAST])
            out[column + 3] = length[0] + phase * length[1] - latest
            column += 4
    if not state.has_objects:
        out[2 * PLACES : COUNT] = math.nan
    out[COUNT] = state.takeover.phase


@kernel
def _clear(state: Glances) -> None:
    state.count = state.takeover.count
    state.length[:] = 0.0
    state.area_time[:] = 0.0
    state.looks[:] = 0.0
    state.looking[:] = False
    state.identity[:] = NOBODY
    state.area[:] = areas.UNKNOWN


@kernel
def _add_look(state: Glances, phase: int, area: int, duration: float) -> None:
    """The driver is taken to look at an object while the gaze is in the area that holds it."""
    area_time = state.area_time
    looks = state.looks
    length = state.length
    looking = state.looking
    if area != areas.UNKNOWN:
        area_time[phase, min(area, areas.INSTRUMENTS.value)] += duration
    for target in range(3):
        meets = area != areas.UNKNOWN and area == state.area[target]
        if meets:
            if not looks[phase, target, TIME]:
                looks[phase, target, FIRST] = length[phase]
            looks[phase, target, LOOKS] += not (looking[target] and looks[phase, target, TIME] > 0)
            looks[phase, target, TIME] += duration
            looks[phase, target, LAST] = length[0] + length[1] + duration
        looking[target] = meets
    length[phase] += duration


@kernel
def _place_targets(state: Glances, objects: Row[Detection], sample: Sample) -> None:
    """A follower is the nearest vehicle behind in its lane when first detected, and stays so after it has passed."""
    identity = state.identity
    area = state.area
    identity[OBSTACLE] = state.takeover.obstacle
    for target, lane in ((RIGHT_FOLLOWER, RIGHT), (LEFT_FOLLOWER, LEFT)):
        slot = nearest(objects, sample, lane, False)
        if identity[target] == NOBODY and slot != NOBODY:
            identity[target] = objects[slot].object
    for target in range(3):
        slot = slot_of(objects, identity[target])
        area[target] = areas.UNKNOWN if slot == NOBODY else area_of(objects[slot], sample)
        state.has_objects |= slot != NOBODY


PUBLISHED = Features([*VARIABLES, "phase"], Glances.zeros(1), update_variables, read_variables)
