"""What the default monitor measures for itself: the traffic, the car, and whether gaze can be trusted."""

import math

from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.core.time import STEP
from gazeway.data.areas import EYES_CLOSED, is_road
from gazeway.data.sensors import AutomationMode, Detection, Sample
from gazeway.estimators.features import Features, elapsed

IN_PATH = 2.2  # m between centres, sideways
SIDE_LANE = 5.5  # m: the far edge of the lane being entered
HABIT_TIME = 8.0  # s over which the share of time off the road is averaged
UNCOVERING = 0.9  # m to the side, from which a lead shows the lane beyond it
UNCOVERED_TIME = 4.0  # s over which that stops being news
SEEING_TIME = 0.7  # s on the road in which a driver takes it in

CAR = ("speed", "automated", "takeover_request", "pedal", "indicating")
AHEAD = ("lead_nearness", "lead_looming", "lead_braking", "lead_swerving", "lead_offset", "uncovered")
BESIDE = ("side_nearness", "side_looming", "side_offset")
EYES = ("away", "share_away")
MEASURES = (*CAR, *AHEAD, *BESIDE, *EYES, "unseen", "rear_looming", "stale")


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
    lead: int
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
    state.share_away += (away - state.share_away) * min(duration / HABIT_TIME, 1.0)
    state.stale += duration
    if sample.area == EYES_CLOSED:
        state.stale = 0.0
    elif not math.isnan(sample.gaze_yaw) and (sample.gaze_yaw != state.yaw or sample.gaze_pitch != state.pitch):
        state.stale = 0.0
        state.yaw = sample.gaze_yaw
        state.pitch = sample.gaze_pitch


@kernel
def _nearness(gap: float, speed: float) -> float:
    return 1 / (1 + gap / max(speed, 1.0))


@kernel
def _looming(gap: float, closing_speed: float) -> float:
    return min(max(closing_speed, 0.0) / max(gap, 1.0), 1.0)


@kernel
def _look_ahead(state: Context, objects: Row[Detection]) -> None:
    nearest = -1
    gap = math.inf
    for slot in range(len(objects)):
        found = objects[slot]
        if found.detected and found.x > 0 and abs(found.y) < IN_PATH and found.gap < gap:
            nearest = slot
            gap = found.gap
    if nearest < 0:
        state.lead_nearness = state.lead_looming = state.lead_braking = state.lead_swerving = state.lead_offset = 0.0
        state.lead = -1
        return
    lead = objects[nearest]
    state.lead_nearness = _nearness(gap, state.speed)
    state.lead_looming = _looming(gap, state.speed - lead.speed)
    state.lead_braking = max(state.lead_speed - lead.speed, 0.0) / STEP if lead.object == state.lead else 0.0
    entering = abs(lead.y) > 1 and lead.y * lead.lateral_speed < 0
    returning = entering or (lead.object == state.lead and state.lead_swerving < 0 and lead.lateral_speed != 0)
    state.lead_swerving = -abs(lead.lateral_speed) if returning else abs(lead.lateral_speed)
    state.lead_offset = abs(lead.y)
    state.lead = lead.object
    state.lead_speed = lead.speed


@kernel
def _remember_swerve(state: Context) -> None:
    if state.lead_swerving > 0 and state.lead_offset < UNCOVERING:
        state.uncovered = state.unseen = 1.0
    else:
        state.uncovered *= 1 - STEP / UNCOVERED_TIME
        state.unseen *= 1 - STEP / (UNCOVERED_TIME if state.away > 0 else SEEING_TIME)


@kernel
def _look_behind(state: Context, objects: Row[Detection], side: float) -> None:
    state.side_nearness = state.side_looming = state.rear_looming = 0.0
    for slot in range(len(objects)):
        found = objects[slot]
        if found.detected and (found.x < 0 or found.gap == 0):
            looming = _looming(found.gap, found.speed - state.speed)
            if abs(found.y) < IN_PATH:
                state.rear_looming = max(state.rear_looming, looming)
            if found.lane * side > 0 and abs(found.y) < SIDE_LANE:
                state.side_nearness = max(state.side_nearness, _nearness(found.gap, state.speed))
                state.side_looming = max(state.side_looming, looming)


@kernel
def read_context(state: Context, out: Array, settings: float) -> None:
    out[0] = state.speed
    out[1] = state.automated
    out[2] = state.takeover_request
    out[3] = state.pedal
    out[4] = state.indicating
    out[5] = state.lead_nearness
    out[6] = state.lead_looming
    out[7] = state.lead_braking
    out[8] = state.lead_swerving
    out[9] = state.lead_offset
    out[10] = state.uncovered
    out[11] = state.side_nearness
    out[12] = state.side_looming
    out[13] = state.side_offset
    out[14] = state.away
    out[15] = state.share_away
    out[16] = state.unseen
    out[17] = state.rear_looming
    out[18] = state.stale


CONTEXT = Features(MEASURES, Context.zeros(1), update_context, read_context)
