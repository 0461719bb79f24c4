"""The default method's features: what the driver can have seen, how much it matters, and how the car is moving."""

import math
from enum import IntEnum
from typing import Annotated

import numpy as np

from gazeway.core.enums import names_of
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.data.areas import AREAS, FRONT, FRONT_LEFT, FRONT_RIGHT, LEFT_MIRROR, REAR_MIRROR, RIGHT_MIRROR
from gazeway.data.sensors import Detection, Sample
from gazeway.estimators.awareness.phases import Phase, TakeoverPhases, follow_objects, follow_sample, is_past_phase_2
from gazeway.estimators.awareness.surroundings import (
    LEFT,
    NOBODY,
    OWN_LANE,
    area_of,
    closing_speed,
    gap_to,
    nearest,
    or_zero,
)
from gazeway.estimators.features import Features

MEMORY = 3.0  # s, the time constant with which a look fades
LONG_MEMORY = 20.0  # s, the same for a driver's usual way of looking
LONGEST_UNSEEN = 15.0  # s
PERIPHERAL_SHARE = 0.5  # of a look straight ahead, that counts as one at the lanes to either side
FAR = 150.0  # m; a missing object counts as this far away
NEARNESS_OFFSET = 5.0  # m added to a gap, so that its logarithm is finite
WEIGHT_OFFSET = 10.0  # m added to a gap, whose inverse weighs the object in `unseen_share`
SMALLEST_GAP = 0.1  # m
HIGHEST_URGENCY = 1.5  # 1/s
HORIZON = 1.5  # s over which a gap is projected
SIDEWAYS_SMOOTHING = 0.15  # s, the time constant of the lateral speed
LANE_JUMP = 1.5  # m; a larger step of the offset is a change of the lane that it is measured from
TRACKS = 16  # objects remembered
AREA_COUNT = len(AREAS)


# Saved models hold these names, and this order of columns. "Side" is the side of the target lane.
class GazeFeature(IntEnum):
    ROAD_RECENT = 0  # s, fading over MEMORY
    SIDE_MIRROR_RECENT = 1
    REAR_MIRROR_RECENT = 2
    ROAD_HABIT = 3  # s, fading over LONG_MEMORY
    MIRROR_HABIT = 4
    SINCE_ROAD = 5  # log(1 + s)
    SINCE_SIDE_MIRROR = 6


class NearbyObject(IntEnum):
    """The objects that have measures of their own."""

    LEAD = 0
    FOLLOWER = 1  # in the target lane
    SIDE_LEAD = 2  # in the target lane


class Seen(IntEnum):
    UNSEEN = 0  # log(1 + s since the gaze met it)
    LOOKED = 1  # s, fading over MEMORY
    SURPRISE = 2  # how much nearer it is than when last seen, as a share of that distance; 1 if it was never seen


class TrafficFeature(IntEnum):
    NEARNESS = 0
    CLOSING = 1  # m/s
    URGENCY = 2  # 1/s, the inverse of the time to collision
    PROJECTED = 3  # the urgency after HORIZON, if the car goes on speeding up or braking as it does now


class DrivingFeature(IntEnum):
    SINCE_REQUEST = 0  # s
    RESPONSE_TIME = 1  # s
    SPEED = 2
    ACCELERATION = 3
    BRAKE = 4
    SIGNALLED = 5
    SIDEWAYS_OFFSET = 6  # towards the target lane, as are the next two
    SIDEWAYS_SPEED = 7
    SIDEWAYS_ACCELERATION = 8
    PEAK_LATERAL_ACCELERATION = 9
    PEAK_URGENCY = 10


def _for_each_role(measures: type[IntEnum]) -> tuple[str, ...]:
    return tuple(f"{role}_{measure}" for role in names_of(NearbyObject) for measure in names_of(measures))


GROUPS = {
    "gaze": names_of(GazeFeature),
    "seen": (*_for_each_role(Seen), "unseen_share"),
    "traffic": _for_each_role(TrafficFeature),
    "driving": names_of(DrivingFeature),
}
MEASURES = tuple(name for group in GROUPS.values() for name in group)
ROLE_COUNT = len(NearbyObject)


class AwarenessState(Record):
    takeover: TakeoverPhases
    has_objects: bool
    sideways_speed: float  # m/s, left positive

    # By area.
    recent_time: Annotated[Array, (np.float64, AREA_COUNT)]  # s of gaze, fading over MEMORY
    usual_time: Annotated[Array, (np.float64, AREA_COUNT)]  # s of gaze, fading over LONG_MEMORY
    step_time: Annotated[Array, (np.float64, AREA_COUNT)]  # s of gaze in this step
    last_look: Annotated[Array, (np.float64, AREA_COUNT)]  # s, when the gaze was last there

    # By track: one remembered object.
    identity: Annotated[Array, (np.int64, TRACKS)]
    last_detected: Annotated[Array, (np.float64, TRACKS)]  # s
    last_seen: Annotated[Array, (np.float64, TRACKS)]  # s
    looked: Annotated[Array, (np.float64, TRACKS)]  # s, fading over MEMORY
    seen_x: Annotated[Array, (np.float64, TRACKS)]  # m ahead, when last seen

    # The measures.
    gaze: Annotated[Array, (np.float64, len(GazeFeature))]
    seen: Annotated[Array, (np.float64, (ROLE_COUNT, len(Seen)))]
    unseen_share: float
    traffic: Annotated[Array, (np.float64, (ROLE_COUNT, len(TrafficFeature)))]
    driving: Annotated[Array, (np.float64, len(DrivingFeature))]


def default_features(running: bool) -> Features:
    """`MEASURES` and the phase. Unless `running`, the measures stand still from the end of phase 2 on."""
    initial = AwarenessState.zeros(1)
    initial["identity"] = NOBODY
    initial["last_look"] = -math.inf
    initial["last_detected"] = -math.inf
    return Features([*MEASURES, "phase"], initial, update_awareness, read_awareness, running)


@kernel
def update_awareness(state: AwarenessState, samples: Row[Sample], objects: Row[Detection], running: bool) -> None:
    takeover = state.takeover
    offset_before = takeover.offset if takeover.started else math.nan
    step = _follow_samples(state, samples)
    last = samples[len(samples) - 1]
    follow_objects(takeover, objects, last)
    moved = takeover.offset - offset_before
    if step > 0 and abs(moved) < LANE_JUMP:
        state.sideways_speed += -math.expm1(-step / SIDEWAYS_SMOOTHING) * (moved / step - state.sideways_speed)

    fading = math.exp(-step / MEMORY)
    long_fading = math.exp(-step / LONG_MEMORY)
    for area in range(AREA_COUNT):
        state.recent_time[area] = state.recent_time[area] * fading + state.step_time[area]
        state.usual_time[area] = state.usual_time[area] * long_fading + state.step_time[area]
    unseen_share = _remember_objects(state, objects, last, fading)
    if running or not is_past_phase_2(takeover.phase):
        _measure_gaze(state, last.time)
        _measure_objects(state, objects, last, unseen_share)
        _measure_driving(state, last)


@kernel
def read_awareness(state: AwarenessState, out: Array, running: bool) -> None:
    column = _append(out, 0, state.gaze)
    for role in range(ROLE_COUNT):
        column = _append(out, column, state.seen[role])
    out[column] = state.unseen_share
    column += 1
    for role in range(ROLE_COUNT):
        column = _append(out, column, state.traffic[role])
    column = _append(out, column, state.driving)
    out[column] = state.takeover.phase


@kernel
def _append(out: Array, column: int, values: Array) -> int:
    """Write `values` from `column` on. Returns the next free column."""
    for index in range(len(values)):
        out[column + index] = values[index]
    return column + len(values)


@kernel
def _follow_samples(state: AwarenessState, samples: Row[Sample]) -> float:
    """Move through the phases, and time the gaze in each area. Returns the length of the step, in s."""
    state.step_time[:] = 0.0
    step = 0.0
    for index in range(len(samples)):
        sample = samples[index]
        duration = follow_sample(state.takeover, sample)
        step += duration
        if 0 <= sample.area < AREA_COUNT:  # the area is known
            state.step_time[sample.area] += duration
            state.last_look[sample.area] = sample.time
    return step


@kernel
def _remember_objects(state: AwarenessState, objects: Row[Detection], sample: Sample, fading: float) -> float:
    """Note which objects the gaze met. Returns how stale they are on the whole, 0 to 1, weighted by nearness."""
    for track in range(TRACKS):
        state.looked[track] *= fading
    staleness = 0.0
    weights = 0.0
    for slot in range(len(objects)):
        detection = objects[slot]
        if detection.detected:
            state.has_objects = True
            track = _track_of(state, detection)
            state.last_detected[track] = sample.time
            time = _time_on(state, area_of(detection, sample))
            if time > 0:
                state.looked[track] += time
                state.last_seen[track] = sample.time
                state.seen_x[track] = detection.x
            weight = 1 / (WEIGHT_OFFSET + gap_to(detection))
            staleness += weight * (1 - MEMORY / (MEMORY + sample.time - state.last_seen[track]))
            weights += weight
    return staleness / weights if weights else 0.0


@kernel
def _time_on(state: AwarenessState, area: int) -> float:
    """s in this step in which the driver can have seen an area. The three ahead are seen together, in part."""
    if not 0 <= area < AREA_COUNT:
        return 0.0
    if (area == FRONT_LEFT) | (area == FRONT_RIGHT):
        return state.step_time[area] + PERIPHERAL_SHARE * state.step_time[FRONT]
    return state.step_time[area]


@kernel
def _track_of(state: AwarenessState, detection: Detection) -> int:
    """The track of an object. A new one takes over the track that has gone undetected for longest."""
    for track in range(TRACKS):
        if state.identity[track] == detection.object:
            return track
    oldest = 0
    for track in range(TRACKS):
        if state.last_detected[track] < state.last_detected[oldest]:
            oldest = track
    state.identity[oldest] = detection.object
    state.last_seen[oldest] = -math.inf
    state.looked[oldest] = 0.0
    return oldest


@kernel
def _measure_gaze(state: AwarenessState, now: float) -> None:
    gaze = state.gaze
    recent = state.recent_time
    usual = state.usual_time
    last_look = state.last_look
    side_mirror = LEFT_MIRROR if state.takeover.side == LEFT else RIGHT_MIRROR
    gaze[GazeFeature.ROAD_RECENT] = recent[FRONT] + recent[FRONT_LEFT] + recent[FRONT_RIGHT]
    gaze[GazeFeature.SIDE_MIRROR_RECENT] = recent[side_mirror]
    gaze[GazeFeature.REAR_MIRROR_RECENT] = recent[REAR_MIRROR]
    gaze[GazeFeature.ROAD_HABIT] = usual[FRONT] + usual[FRONT_LEFT] + usual[FRONT_RIGHT]
    gaze[GazeFeature.MIRROR_HABIT] = usual[REAR_MIRROR] + usual[LEFT_MIRROR] + usual[RIGHT_MIRROR]
    gaze[GazeFeature.SINCE_ROAD] = _log_time(now - max(last_look[FRONT], last_look[FRONT_LEFT], last_look[FRONT_RIGHT]))
    gaze[GazeFeature.SINCE_SIDE_MIRROR] = _log_time(now - last_look[side_mirror])


@kernel
def _measure_objects(state: AwarenessState, objects: Row[Detection], sample: Sample, unseen_share: float) -> None:
    """A role that nobody fills has measures of 0. Without an object list they are unknown."""
    absent = 0.0 if state.has_objects else math.nan
    state.unseen_share = unseen_share if state.has_objects else math.nan
    for role in range(ROLE_COUNT):
        lane = OWN_LANE if role == NearbyObject.LEAD else state.takeover.side
        slot = nearest(objects, sample, lane, role != NearbyObject.FOLLOWER)
        if slot == NOBODY:
            state.seen[role][:] = absent
            state.traffic[role][:] = absent
        else:
            _measure_seen(state, objects[slot], sample, state.seen[role])
            _measure_traffic(objects[slot], sample, state.traffic[role])


@kernel
def _measure_seen(state: AwarenessState, detection: Detection, sample: Sample, seen: Array) -> None:
    track = _track_of(state, detection)
    unseen = sample.time - state.last_seen[track]
    distance_then = abs(state.seen_x[track])
    is_remembered = unseen < LONGEST_UNSEEN and distance_then != 0
    seen[Seen.UNSEEN] = _log_time(unseen)
    seen[Seen.LOOKED] = state.looked[track]
    seen[Seen.SURPRISE] = max(1 - abs(detection.x) / distance_then, 0.0) if is_remembered else 1.0


@kernel
def _measure_traffic(detection: Detection, sample: Sample, traffic: Array) -> None:
    gap = gap_to(detection)
    closing = closing_speed(detection, sample)
    added_closing = or_zero(sample.acceleration) * HORIZON * (1 if detection.x > 0 else -1)
    projected_gap = gap - (closing + added_closing / 2) * HORIZON
    traffic[TrafficFeature.NEARNESS] = math.log((FAR + NEARNESS_OFFSET) / (min(gap, FAR) + NEARNESS_OFFSET))
    traffic[TrafficFeature.CLOSING] = closing
    traffic[TrafficFeature.URGENCY] = _urgency(gap, closing)
    traffic[TrafficFeature.PROJECTED] = _urgency(projected_gap, closing + added_closing)


@kernel
def _measure_driving(state: AwarenessState, sample: Sample) -> None:
    driving = state.driving
    takeover = state.takeover
    active = takeover.phase != Phase.IDLE
    side = takeover.side
    has_lateral = not math.isnan(sample.lateral_acceleration)
    driving[DrivingFeature.SINCE_REQUEST] = active * (sample.time - takeover.began)
    driving[DrivingFeature.RESPONSE_TIME] = active * takeover.response
    driving[DrivingFeature.SPEED] = sample.speed
    driving[DrivingFeature.ACCELERATION] = sample.acceleration
    driving[DrivingFeature.BRAKE] = sample.brake
    driving[DrivingFeature.SIGNALLED] = abs(sample.indicator)
    driving[DrivingFeature.SIDEWAYS_OFFSET] = side * sample.lane_offset
    driving[DrivingFeature.SIDEWAYS_SPEED] = math.nan if math.isnan(sample.lane_offset) else side * state.sideways_speed
    driving[DrivingFeature.SIDEWAYS_ACCELERATION] = side * sample.lateral_acceleration
    driving[DrivingFeature.PEAK_LATERAL_ACCELERATION] = active * takeover.peak_lateral if has_lateral else math.nan
    driving[DrivingFeature.PEAK_URGENCY] = (
        _urgency(takeover.min_ttc, 1.0) if active and takeover.min_ttc < math.inf else 0.0
    )


@kernel
def _log_time(seconds: float) -> float:
    return math.log1p(min(seconds, LONGEST_UNSEEN))


@kernel
def _urgency(gap: float, closing: float) -> float:
    """The inverse of the time to collision, 1/s."""
    return math.nan if math.isnan(closing) else min(max(closing, 0.0) / max(gap, SMALLEST_GAP), HIGHEST_URGENCY)
