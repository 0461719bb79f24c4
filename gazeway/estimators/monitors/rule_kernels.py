"""The published monitoring rules as kernels. Each keeps a `level` that reaches 1 at the rule's limit.

`scale` stretches the limits, and 1 gives the published ones. Looks away are timed as glances, and lost gaze counts
as one. Without a speed a rule is active.
"""

import math
from typing import Annotated

import numpy as np

from gazeway.analysis.metrics.road_centre import RADIUS, RoadCentre, update_road_centre
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.core.time import STEP_RATE
from gazeway.data.areas import EYES_CLOSED, INSTRUMENTS, TASK, UNKNOWN, is_mirror, is_road
from gazeway.data.glances import MIN_DURATION, LookAway, update_look_away
from gazeway.data.sensors import Detection, Sample
from gazeway.estimators.features import ROUNDING, elapsed

KMH = 1 / 3.6  # m/s
LEVEL = 0  # the column of the one feature

# Repeated looks away, in euro-ncap and r171.
CUMULATIVE_WINDOW = 30  # s
CUMULATIVE_LIMIT = 10.0  # s away within it
CLEARED = 2.0  # s on the road after which earlier looks away are forgotten

ATTEND_BUFFER = 2.0  # s
ATTEND_LATENCY = 0.1  # s back on the road before the buffer refills
ATTEND_GRACE = 1.0  # s on mirrors and instruments before it drains
ATTEND_SPEED = 50 * KMH

EURO_NCAP_SPEED = 20 * KMH
EURO_NCAP_GLANCE = 3.0  # s
MICROSLEEP = 1.0  # s of closed eyes
SLEEP = 3.0  # s of closed eyes
EURO_NCAP_STOP = 7.0  # s after the first warning: 3 s to count as unresponsive, and an assumed 4 of the 5 s allowed

ADDW_PITCH = -30  # degrees
ADDW_LOW_SPEED = 20 * KMH
ADDW_HIGH_SPEED = 50 * KMH
ADDW_LOW_SPEED_GLANCE = 6.0  # s
ADDW_HIGH_SPEED_GLANCE = 3.5  # s
ADDW_BRIEF_EXIT = 0.5  # s; assumed

R171_SPEED = 10 * KMH
R171_GLANCE = 5.0  # s
R171_RELAPSE_GLANCE = 1.0  # s
R171_RELAPSE_WITHIN = 2.0  # s of answering a request
R171_REENGAGED = 0.2  # s on the road
R171_STOP = 13.0  # s after the eyes-on request

ROAD_CENTRE_WINDOW = 60  # s
ROAD_CENTRE_WARM_UP = 59.0  # s
ROAD_CENTRE_OUTSIDE = 0.08  # the share of gaze outside the centre at which the rule alerts
_LEAST_OUTSIDE = 1e-3  # keeps the level finite


class Timer(LookAway):
    time: float  # s
    started: bool
    level: float
    grace: float  # s of this glance spent on mirrors and instruments


class SlidingSum(Record):
    """A sum over a window, of which that of road-centre is the longest."""

    step: int
    total: float
    recent: Annotated[Array, (np.float64, ROAD_CENTRE_WINDOW * STEP_RATE)]  # by step


class WindowedTimer(Timer):
    window: SlidingSum  # s away
    closed: float  # s for which the eyes have been closed
    alerting: float  # s since the level reached 1
    relapse_until: float  # s; a look away that begins before then follows an answered request


class RoadCentreTimer(Timer):
    age: float  # s
    centre: RoadCentre
    tracked: SlidingSum  # s
    outside: SlidingSum  # s


@kernel
def read_level(state: Timer, out: Array, scale: float) -> None:
    out[LEVEL] = state.level


@kernel
def attend(state: Timer, samples: Row[Sample], objects: Row[Detection], scale: float) -> None:
    """`away` is what has drained from the 2 s buffer. It warns above 50 km/h, unless the driver brakes or indicates."""
    buffer = ATTEND_BUFFER * scale
    for index in range(len(samples)):
        area = samples[index].area
        duration = elapsed(state, samples[index])
        if is_road(area):
            state.back += duration
            state.grace = 0.0
            state.away = max(state.away - _beyond(state.back, ATTEND_LATENCY, duration), 0.0)
            continue
        state.back = 0.0
        if is_mirror(area) or area == INSTRUMENTS:
            state.grace += duration
            duration = _beyond(state.grace, ATTEND_GRACE, duration)
        state.away = min(state.away + duration, buffer)
    last = samples[len(samples) - 1]
    is_inhibited = last.speed <= ATTEND_SPEED + ROUNDING or last.brake > 0 or abs(last.indicator) > 0
    state.level = 0.0 if is_inhibited else _level(state.away, buffer)


@kernel
def euro_ncap(state: WindowedTimer, samples: Row[Sample], objects: Row[Detection], scale: float) -> None:
    """From 20 km/h: one glance away of 3 s, 10 s away within 30 s, or eyes closed for 1 s."""
    if _is_inactive(state, samples[len(samples) - 1].speed < EURO_NCAP_SPEED - ROUNDING, EURO_NCAP_STOP, samples):
        return
    added = 0.0
    for index in range(len(samples)):
        area = samples[index].area
        duration = elapsed(state, samples[index])
        added += update_look_away(state, not is_road(area), area == UNKNOWN, duration, MIN_DURATION)
        state.closed = state.closed + duration if area == EYES_CLOSED else 0.0
        _forget_looks_away(state, scale)
    _slide(state.window, samples[0], CUMULATIVE_WINDOW, added)
    glance = max(_level(state.away, EURO_NCAP_GLANCE * scale), _level(state.closed, MICROSLEEP * scale))
    state.level = max(glance, _level(state.window.total, CUMULATIVE_LIMIT * scale))


@kernel
def addw(state: Timer, samples: Row[Sample], objects: Row[Detection], scale: float) -> None:
    """Gaze over 30 degrees down. Without angles the task's area stands for that; without a speed, a fast one does."""
    for index in range(len(samples)):
        sample = samples[index]
        has_angle = not math.isnan(sample.gaze_pitch)
        is_down = sample.gaze_pitch < ADDW_PITCH if has_angle else sample.area in (TASK, EYES_CLOSED)
        is_lost = not has_angle and sample.area == UNKNOWN
        update_look_away(state, is_down, is_lost, elapsed(state, sample), ADDW_BRIEF_EXIT)
    speed = samples[len(samples) - 1].speed
    if speed < ADDW_LOW_SPEED - ROUNDING:
        state.away = 0.0
    limit = ADDW_LOW_SPEED_GLANCE if speed < ADDW_HIGH_SPEED - ROUNDING else ADDW_HIGH_SPEED_GLANCE
    state.level = _level(state.away, limit * scale)


@kernel
def r171(state: WindowedTimer, samples: Row[Sample], objects: Row[Detection], scale: float) -> None:
    """Above 10 km/h: 5 s away, 1 s away within 2 s of answering a request, or 10 s away within 30 s."""
    if _is_inactive(state, samples[len(samples) - 1].speed <= R171_SPEED + ROUNDING, R171_STOP, samples):
        return
    added = 0.0
    is_requesting = state.level >= 1
    for index in range(len(samples)):
        area = samples[index].area
        duration = elapsed(state, samples[index])
        added += update_look_away(state, not is_road(area), area == UNKNOWN, duration, R171_REENGAGED)
        _forget_looks_away(state, scale)
        if is_requesting and state.away == 0:
            is_requesting = False
            state.relapse_until = state.time + R171_RELAPSE_WITHIN
    _slide(state.window, samples[0], CUMULATIVE_WINDOW, added)
    is_relapse = state.relapse_until > 0 and state.time - state.away < state.relapse_until
    glance = _level(state.away, (R171_RELAPSE_GLANCE if is_relapse else R171_GLANCE) * scale)
    state.level = max(glance, _level(state.window.total, CUMULATIVE_LIMIT * scale), 1.0 * is_requesting)


@kernel
def _is_inactive(state: WindowedTimer, too_slow: bool, stop_after: float, samples: Row[Sample]) -> bool:
    """Below its speed a rule forgets and is silent, unless it is the rule's own stop that slowed the car."""
    step = samples[len(samples) - 1].time - state.time
    state.alerting = state.alerting + step if state.level >= 1 else 0.0
    if not too_slow or state.alerting > stop_after:
        return False
    elapsed(state, samples[len(samples) - 1])
    state.level = 0.0
    state.away = 0.0
    state.closed = 0.0
    state.relapse_until = 0.0
    _clear(state.window)
    return True


@kernel
def _forget_looks_away(state: WindowedTimer, scale: float) -> None:
    """A glance at the road clears the last 30 s if it lasts, or if it answers their warning."""
    answers = state.back > 0 and _level(state.window.total, CUMULATIVE_LIMIT * scale) >= 1
    if answers or state.back >= CLEARED - ROUNDING:
        _clear(state.window)


@kernel
def _clear(window: SlidingSum) -> None:
    if window.total > ROUNDING:
        window.total = 0.0
        window.recent[:] = 0.0


@kernel
def road_centre(state: RoadCentreTimer, samples: Row[Sample], objects: Row[Detection], scale: float) -> None:
    """The level is 1 when only 8% of the last 60 s of gaze lay over 8 degrees from the mode of gaze so far."""
    tracked = 0.0
    outside = 0.0
    for index in range(len(samples)):
        duration = elapsed(state, samples[index])
        distance = update_road_centre(state.centre, samples[index])
        state.age += duration
        tracked += duration * math.isfinite(distance)
        outside += duration * (distance > RADIUS)
    _slide(state.tracked, samples[0], ROAD_CENTRE_WINDOW, tracked)
    _slide(state.outside, samples[0], ROAD_CENTRE_WINDOW, outside)
    known = state.age >= ROAD_CENTRE_WARM_UP - ROUNDING and state.tracked.total > ROUNDING
    if known:
        state.level = ROAD_CENTRE_OUTSIDE / scale / max(state.outside.total / state.tracked.total, _LEAST_OUTSIDE)
    else:
        state.level = math.nan


@kernel
def _slide(window: SlidingSum, sample: Sample, seconds: int, amount: float) -> None:
    """Move a window of `seconds` on to the sample's step, and add `amount` there."""
    step = math.floor((sample.time + ROUNDING) * STEP_RATE)
    steps = seconds * STEP_RATE
    recent = window.recent
    for passed in range(max(window.step, step - steps) + 1, step + 1):
        window.total -= recent[passed % steps]
        recent[passed % steps] = 0.0
    window.step = step
    recent[step % steps] += amount
    window.total += amount


@kernel
def _beyond(total: float, allowance: float, duration: float) -> float:
    """How much of the latest `duration` of a `total` lies past the `allowance`."""
    return min(max(total - allowance, 0.0), duration)


@kernel
def _level(away: float, limit: float) -> float:
    return (away + ROUNDING) / limit if away > ROUNDING else 0.0
