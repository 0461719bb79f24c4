"""The default method's features: what the driver can have seen, how much it matters, and how the car is moving."""

import math
from typing import Annotated

import numpy as np

from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.data.areas import FRONT, GAZE_AREAS, LEFT_MIRROR, REAR_MIRROR, RIGHT_MIRROR, UNKNOWN, is_road
from gazeway.data.sensors import Detection, Sample
from gazeway.estimators.awareness.phases import IDLE, PREPARING, Takeover, follow_objects, follow_sample
from gazeway.estimators.awareness.surroundings import LEFT, NOBODY, area_of, closing_speed, gap_to, nearest, or_zero
from gazeway.estimators.features import Features

MEMORY = 3.0  # s, the time constant with which a look fades
HABIT = 20.0  # s, the same for a driver's way of looking
LONGEST_UNSEEN = 15.0  # s
FAR = 150.0  # m; a missing object counts as this far away
HORIZON = 1.5  # s over which a gap is projected
TRACKS = 16  # objects remembered
AREA_COUNT = len(GAZE_AREAS)

ROLES = ("lead", "follower", "side_lead")  # the last two are in the target lane
GROUPS = {
    "gaze": (
        *("road_recent", "side_mirror_recent", "rear_mirror_recent", "road_habit", "mirror_habit"),
        *("since_road", "since_side_mirror"),
    ),
    "seen": (*(f"{role}_{each}" for role in ROLES for each in ("unseen", "looked", "surprise")), "unseen_share"),
    "traffic": tuple(f"{role}_{each}" for role in ROLES for each in ("nearness", "closing", "urgency", "projected")),
    "driving": (
        *("since_request", "response_time", "speed", "acceleration", "brake", "signalled"),
        *("sideways_offset", "sideways_speed", "sideways_acceleration", "peak_lateral_acceleration", "peak_urgency"),
    ),
}
MEASURES = tuple(name for group in GROUPS.values() for name in group)
COUNT = len(MEASURES)
SEEN, TRAFFIC, DRIVING = (MEASURES.index(GROUPS[group][0]) for group in ("seen", "traffic", "driving"))


class Watch(Record):
    takeover: Takeover
    has_objects: bool
    sideways_speed: float  # m/s, left positive
    recent: Annotated[Array, (np.float64, AREA_COUNT)]  # s on each area, fading over MEMORY
    habit: Annotated[Array, (np.float64, AREA_COUNT)]  # the same over HABIT
    last_look: Annotated[Array, (np.float64, AREA_COUNT)]  # s, when the gaze was last in each area
    step_time: Annotated[Array, (np.float64, AREA_COUNT)]  # s on each area in this step
    identity: Annotated[Array, (np.int64, TRACKS)]
    last_detected: Annotated[Array, (np.float64, TRACKS)]  # s
    last_seen: Annotated[Array, (np.float64, TRACKS)]  # s
    looked: Annotated[Array, (np.float64, TRACKS)]  # s, fading over MEMORY
    seen_x: Annotated[Array, (np.float64, TRACKS)]  # m ahead, when last seen
    measures: Annotated[Array, (np.float64, COUNT)]


@kernel
def update_watch(state: Watch, samples: Row[Sample], objects: Row[Detection], running: bool) -> None:
    """Unless `running`, the measures stand still from the end of phase 2 until the takeover is over."""
    takeover = state.takeover
    step_time = state.step_time
    last_look = state.last_look
    step_time[:] = 0.0
    step = 0.0
    offset = takeover.offset if takeover.started else math.nan
    for index in range(len(samples)):
        sample = samples[index]
        duration = follow_sample(takeover, sample)
        step += duration
        if UNKNOWN < sample.area < AREA_COUNT:
            step_time[sample.area] += duration
            last_look[sample.area] = sample.time
    last = samples[len(samples) - 1]
    follow_objects(takeover, objects, last)
    if step > 0 and abs(takeover.offset - offset) < 1.5:  # more is a change of the lane that it is measured from
        state.sideways_speed += -math.expm1(-step / 0.15) * ((takeover.offset - offset) / step - state.sideways_speed)

    fading = math.exp(-step / MEMORY)
    habit_fading = math.exp(-step / HABIT)
    recent = state.recent
    habit = state.habit
    for area in range(AREA_COUNT):
        recent[area] = recent[area] * fading + step_time[area]
        habit[area] = habit[area] * habit_fading + step_time[area]
    unseen_share = _remember_objects(state, objects, last, fading)
    if running or takeover.phase <= PREPARING:
        _measure_gaze(state, last.time)
        _measure_objects(state, objects, last, unseen_share)
        _measure_driving(state, last)


@kernel
def read_watch(state: Watch, out: Array, running: bool) -> None:
    measures = state.measures
    for column in range(COUNT):
        out[column] = measures[column]
    out[COUNT] = state.takeover.phase


@kernel
def _remember_objects(state: Watch, objects: Row[Detection], sample: Sample, fading: float) -> float:
    """Note which objects the gaze met. Returns how stale they are on the whole, 0 to 1, weighted by nearness."""
    looked = state.looked
    last_seen = state.last_seen
    seen_x = state.seen_x
    last_detected = state.last_detected
    for track in range(TRACKS):
        looked[track] *= fading
    stale = weights = 0.0
    for slot in range(len(objects)):
        detection = objects[slot]
        if detection.detected:
            state.has_objects = True
            track = _track_of(state, detection)
            last_detected[track] = sample.time
            time = _time_on(state, area_of(detection, sample))
            if time > 0:
                looked[track] += time
                last_seen[track] = sample.time
                seen_x[track] = detection.x
            weight = 1 / (10 + gap_to(detection))
            stale += weight * (1 - MEMORY / (MEMORY + sample.time - last_seen[track]))
            weights += weight
    return stale / weights if weights else 0.0


@kernel
def _time_on(state: Watch, area: int) -> float:
    """s in this step in which the driver can have seen an area. The three ahead are seen together, in part."""
    step_time = state.step_time
    if not UNKNOWN < area < AREA_COUNT:
        return 0.0
    return step_time[area] + 0.5 * step_time[FRONT] if is_road(area) and area != FRONT else step_time[area]


@kernel
def _track_of(state: Watch, detection: Detection) -> int:
    """The track of an object. A new one takes over the track that has gone undetected for longest."""
    identity = state.identity
    last_detected = state.last_detected
    last_seen = state.last_seen
    looked = state.looked
    for track in range(TRACKS):
        if identity[track] == detection.object:
            return track
    oldest = 0
    for track in range(TRACKS):
        if last_detected[track] < last_detected[oldest]:
            oldest = track
    identity[oldest] = detection.object
    last_seen[oldest] = -math.inf
    looked[oldest] = 0.0
    return oldest


@kernel
def _measure_gaze(state: Watch, now: float) -> None:
    out = state.measures
    recent = state.recent
    habit = state.habit
    last_look = state.last_look
    side_mirror = LEFT_MIRROR if state.takeover.side == LEFT else RIGHT_MIRROR
    out[0] = recent[0] + recent[1] + recent[2]
    out[1] = recent[side_mirror]
    out[2] = recent[REAR_MIRROR]
    out[3] = habit[0] + habit[1] + habit[2]
    out[4] = habit[REAR_MIRROR] + habit[LEFT_MIRROR] + habit[RIGHT_MIRROR]
    out[5] = _staleness(now - max(last_look[0], last_look[1], last_look[2]))
    out[6] = _staleness(now - last_look[side_mirror])


@kernel
def _measure_objects(state: Watch, objects: Row[Detection], sample: Sample, unseen_share: float) -> None:
    out = state.measures
    out[SEEN:DRIVING] = 0.0 if state.has_objects else math.nan
    if not state.has_objects:
        return
    out[TRAFFIC - 1] = unseen_share
    for role in range(3):
        slot = nearest(objects, sample, state.takeover.side if role else 0, role != 1)
        if slot == NOBODY:
            continue
        detection = objects[slot]
        track = _track_of(state, detection)
        gap = gap_to(detection)
        closing = closing_speed(detection, sample)
        unseen = sample.time - state.last_seen[track]
        seen = SEEN + 3 * role
        traffic = TRAFFIC + 4 * role
        out[seen] = _staleness(unseen)
        out[seen + 1] = state.looked[track]
        # How much nearer it is than when last seen, as a share of that distance; 1 if it was never seen.
        was = abs(state.seen_x[track])
        out[seen + 2] = max(1 - abs(detection.x) / was, 0.0) if unseen < LONGEST_UNSEEN and was else 1.0
        out[traffic] = _nearness(gap)
        out[traffic + 1] = closing
        out[traffic + 2] = _urgency(gap, closing)
        # The same after the horizon, if the car goes on speeding up or braking as it does now.
        gain = or_zero(sample.acceleration) * HORIZON * (1 if detection.x > 0 else -1)
        out[traffic + 3] = _urgency(gap - (closing + gain / 2) * HORIZON, closing + gain)


@kernel
def _measure_driving(state: Watch, sample: Sample) -> None:
    out = state.measures
    takeover = state.takeover
    active = takeover.phase != IDLE
    side = takeover.side
    out[DRIVING] = active * (sample.time - takeover.began)
    out[DRIVING + 1] = active * takeover.response
    out[DRIVING + 2] = sample.speed
    out[DRIVING + 3] = sample.acceleration
    out[DRIVING + 4] = sample.brake
    out[DRIVING + 5] = abs(sample.indicator)
    out[DRIVING + 6] = side * sample.lane_offset
    out[DRIVING + 7] = math.nan if math.isnan(sample.lane_offset) else side * state.sideways_speed
    out[DRIVING + 8] = side * sample.lateral_acceleration
    out[DRIVING + 9] = math.nan if math.isnan(sample.lateral_acceleration) else active * takeover.peak_lateral
    out[DRIVING + 10] = _urgency(takeover.min_ttc, 1.0) if active and takeover.min_ttc < math.inf else 0.0


@kernel
def _staleness(seconds: float) -> float:
    return math.log1p(min(seconds, LONGEST_UNSEEN))


@kernel
def _nearness(gap: float) -> float:
    return math.log((FAR + 5) / (min(gap, FAR) + 5))


@kernel
def _urgency(gap: float, closing: float) -> float:
    """The inverse of the time to collision, 1/s, up to 1.5."""
    return math.nan if math.isnan(closing) else min(max(closing, 0.0) / max(gap, 0.1), 1.5)


def watch_features(running: bool) -> Features:
    initial = Watch.zeros(1)
    initial["identity"] = NOBODY
    initial["last_look"] = initial["last_detected"] = -math.inf
    return Features([*MEASURES, "phase"], initial, update_watch, read_watch, running)
