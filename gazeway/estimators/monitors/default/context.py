"""What the default monitor measures for itself: the traffic, the car, and whether gaze can be trusted."""

import math
from enum import IntEnum

from gazeway.core.enums import names_of
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.core.time import STEP
from gazeway.data.areas import EYES_CLOSED, is_road
from gazeway.data.sensors import AutomationMode, Detection, Sample
from gazeway.estimators.features import Features, elapsed

IN_PATH = 2.2  # m between centres, sideways
SIDE_LANE = 5.5  # m: the far edge of the lane being entered
SHARE_MEMORY = 8.0  # s over which the share of time off the road is averaged
UNCOVERING = 0.9  # m to the side, from which a lead shows the lane beyond it
UNCOVERED_TIME = 4.0  # s over which that stops being news
SEEING_TIME = 0.7  # s on the road in which a driver takes it in
SLOWEST = 1.0  # m/s, in a time headway
SMALLEST_GAP = 1.0  # m, in an inverse time to collision
HIGHEST_LOOMING = 1.0  # 1/s
ENTERING = 1.0  # m to the side, beyond which a lead that moves inwards is cutting in
NOBODY = -1


class ContextMeasure(IntEnum):
    """The columns, which `Context` explains. The trained networks name their inputs by these."""

    SPEED = 0
    AUTOMATED = 1
    TAKEOVER_REQUEST = 2
    PEDAL = 3
    INDICATING = 4
    LEAD_NEARNESS = 5
    LEAD_LOOMING = 6
    LEAD_BRAKING = 7
    LEAD_SWERVING = 8
    LEAD_OFFSET = 9
    UNCOVERED = 10
    SIDE_NEARNESS = 11
    SIDE_LOOMING = 12
    SIDE_OFFSET = 13
    AWAY = 14
    SHARE_AWAY = 15
    UNSEEN = 16
    REAR_LOOMING = 17
    STALE = 18


class Context(Record):
    time: float  # s
    speed: float  # m/s
    automated: float
    takeover_request: float
    pedal: float  # 1 while the driver brakes
    indicating: float
    lead_nearness: float  # 1 / (1 + time headway)
    lead_looming: float  # 1/s, the inverse time to collision
    lead_braking: float  # m/s²
    lead_swerving: float  # m/s out of the car's path: it may be about to uncover something
    lead_offset: float  # m
    uncovered: float  # 1 as the lead uncovers the lane beyond it, and fading
    unseen: float  # the same, but fading faster while the driver looks at the road
    side_nearness: float  # of the vehicles behind and alongside, on the side indicated
    side_looming: float
    side_offset: float  # m by which the car has moved that way
    rear_looming: float
    away: float  # s since the last look at the road
    share_away: float
    stale: float  # s since the tracker last gave a new reading
    yaw: float  # that reading
    pitch: float
    lead: int  # its identity
    lead_speed: float
    started: bool


@kernel
def update_context(state: Context, samples: Row[Sample], objects: Row[Detection], settings: float) -> None:
    for index in range(len(samples)):
        _follow_gaze(state, samples[index])
    last = samples[len(samples) - 1]
    state.speed = last.speed
    state.automated = last.automation == AutomationMode.AUTOMATED
    state.takeover_request = last.takeover_request
    state.pedal = last.brake > 0
    state.indicating = abs(last.indicator)
    state.side_offset = last.indicator * last.lane_offset
    _look_ahead(state, objects)
    _remember_swerve(state)
    _look_behind(state, objects, last.indicator)


@kernel
def _follow_gaze(state: Context, sample: Sample) -> None:
    """No eye holds perfectly still for long, so a reading that does is frozen."""
    duration = elapsed(state, sample)
    away = not is_road(sample.area)
    state.away = (state.away + duration) * away
    state.share_away += (away - state.share_away) * min(duration / SHARE_MEMORY, 1.0)
    state.stale += duration
    if sample.area == EYES_CLOSED:
        state.stale = 0.0
    elif not math.isnan(sample.gaze_yaw) and (sample.gaze_yaw != state.yaw or sample.gaze_pitch != state.pitch):
        state.stale = 0.0
        state.yaw = sample.gaze_yaw
        state.pitch = sample.gaze_pitch


@kernel
def _nearness(gap: float, speed: float) -> float:
    return 1 / (1 + gap / max(speed, SLOWEST))


@kernel
def _looming(gap: float, closing_speed: float) -> float:
    return min(max(closing_speed, 0.0) / max(gap, SMALLEST_GAP), HIGHEST_LOOMING)


@kernel
def _look_ahead(state: Context, objects: Row[Detection]) -> None:
    nearest = NOBODY
    gap = math.inf
    for slot in range(len(objects)):
        detection = objects[slot]
        if detection.detected and detection.x > 0 and abs(detection.y) < IN_PATH and detection.gap < gap:
            nearest = slot
            gap = detection.gap
    if nearest == NOBODY:
        state.lead_nearness = 0.0
        state.lead_looming = 0.0
        state.lead_braking = 0.0
        state.lead_swerving = 0.0
        state.lead_offset = 0.0
        state.lead = NOBODY
        return
    lead = objects[nearest]
    state.lead_nearness = _nearness(gap, state.speed)
    state.lead_looming = _looming(gap, state.speed - lead.speed)
    state.lead_braking = max(state.lead_speed - lead.speed, 0.0) / STEP if lead.object == state.lead else 0.0
    entering = abs(lead.y) > ENTERING and lead.y * lead.lateral_speed < 0
    returning = entering or (lead.object == state.lead and state.lead_swerving < 0 and lead.lateral_speed != 0)
    state.lead_swerving = -abs(lead.lateral_speed) if returning else abs(lead.lateral_speed)
    state.lead_offset = abs(lead.y)
    state.lead = lead.object
    state.lead_speed = lead.speed


@kernel
def _remember_swerve(state: Context) -> None:
    if state.lead_swerving > 0 and state.lead_offset < UNCOVERING:
        state.uncovered = 1.0
        state.unseen = 1.0
    else:
        state.uncovered *= 1 - STEP / UNCOVERED_TIME
        state.unseen *= 1 - STEP / (UNCOVERED_TIME if state.away > 0 else SEEING_TIME)


@kernel
def _look_behind(state: Context, objects: Row[Detection], side: float) -> None:
    state.side_nearness = 0.0
    state.side_looming = 0.0
    state.rear_looming = 0.0
    for slot in range(len(objects)):
        detection = objects[slot]
        if detection.detected and (detection.x < 0 or detection.gap == 0):
            looming = _looming(detection.gap, detection.speed - state.speed)
            if abs(detection.y) < IN_PATH:
                state.rear_looming = max(state.rear_looming, looming)
            if detection.lane * side > 0 and abs(detection.y) < SIDE_LANE:
                state.side_nearness = max(state.side_nearness, _nearness(detection.gap, state.speed))
                state.side_looming = max(state.side_looming, looming)


@kernel
def read_context(state: Context, out: Array, settings: float) -> None:
    out[ContextMeasure.SPEED] = state.speed
    out[ContextMeasure.AUTOMATED] = state.automated
    out[ContextMeasure.TAKEOVER_REQUEST] = state.takeover_request
    out[ContextMeasure.PEDAL] = state.pedal
    out[ContextMeasure.INDICATING] = state.indicating
    out[ContextMeasure.LEAD_NEARNESS] = state.lead_nearness
    out[ContextMeasure.LEAD_LOOMING] = state.lead_looming
    out[ContextMeasure.LEAD_BRAKING] = state.lead_braking
    out[ContextMeasure.LEAD_SWERVING] = state.lead_swerving
    out[ContextMeasure.LEAD_OFFSET] = state.lead_offset
    out[ContextMeasure.UNCOVERED] = state.uncovered
    out[ContextMeasure.SIDE_NEARNESS] = state.side_nearness
    out[ContextMeasure.SIDE_LOOMING] = state.side_looming
    out[ContextMeasure.SIDE_OFFSET] = state.side_offset
    out[ContextMeasure.AWAY] = state.away
    out[ContextMeasure.SHARE_AWAY] = state.share_away
    out[ContextMeasure.UNSEEN] = state.unseen
    out[ContextMeasure.REAR_LOOMING] = state.rear_looming
    out[ContextMeasure.STALE] = state.stale


CONTEXT = Features(names_of(ContextMeasure), Context.zeros(1), update_context, read_context)
