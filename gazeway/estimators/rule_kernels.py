"""The published monitoring rules as kernels. Each keeps a `level` that reaches 1 at the rule's limit.

`scale` stretches the limits, and 1 gives the published ones. Lost gaze counts as a look away.
"""

import math
from typing import Annotated, Any

import numpy as np

from gazeway.analysis.road_centre import RADIUS, RoadCentre, update_road_centre
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.data.areas import EYES_CLOSED, INSTRUMENTS, TASK, UNKNOWN, is_mirror, is_road
from gazeway.data.sensors import STEP_RATE, Detection, Sample
from gazeway.estimators.features import ROUNDING, elapsed

KMH = 1 / 3.6  # m/s
BRIEF_EXIT = 0.5  # s; assumed


class Timer(Record):
    time: float  # s
    started: bool
    level: float
    away: float  # s that count towards the limit
    back: float  # s since the gaze returned
    grace: float  # s of this glance spent on mirrors and instruments


class Window(Record):
    """A sum over the last 60 s or less."""

    step: int
    total: float
    recent: Annotated[Array, (np.float64, 60 * STEP_RATE)]  # by step


class Windowed(Timer):
    window: Window  # s away


class Centre(Timer):
    age: float  # s
    centre: RoadCentre
    tracked: Window  # s
    outside: Window  # s


@kernel
def read_level(state: Timer, out: Array, scale: float) -> None:
    out[0] = state.level


@kernel
def attend(state: Timer, samples: Row[Sample], objects: Row[Detection], scale: float) -> None:
    """`away` is what has drained from the 2 s buffer."""
    buffer = 2.0 * scale
    for index in range(len(samples)):
        area, duration = samples[index].area, elapsed(state, samples[index])
        if is_road(area):
            state.back, state.grace = state.back + duration, 0.0
            state.away = max(state.away - _beyond(state.back, 0.1, duration), 0.0)
            continue
        state.back = 0.0
        if is_mirror(area) or area == INSTRUMENTS:
            state.grace += duration
            duration = _beyond(state.grace, 1.0, duration)
        state.away = min(state.away + duration, buffer)
    state.level = _level(state.away, buffer)


@kernel
def euro_ncap(state: Windowed, samples: Row[Sample], objects: Row[Detection], scale: float) -> None:
    """One glance away of 3 s, or 10 s away within 30 s. A look at the road answers a warning, and clears the 30 s."""
    window, added = state.window, 0.0
    for index in range(len(samples)):
        duration = elapsed(state, samples[index])
        if is_road(samples[index].area):
            state.away, state.back = 0.0, state.back + duration
            if window.total > ROUNDING and (state.back >= 2.0 - ROUNDING or _level(window.total, 10.0 * scale) >= 1):
                window.total = 0.0
                window.recent[:] = 0.0
        else:
            state.away, state.back, added = state.away + duration, 0.0, added + duration
    _slide(window, samples[0], 30, added)
    state.level = max(_level(state.away, 3.0 * scale), _level(window.total, 10.0 * scale))


@kernel
def addw(state: Timer, samples: Row[Sample], objects: Row[Detection], scale: float) -> None:
    """Gaze over 30 degrees down. Without angles the task's area stands for that; without a speed, a fast one does."""
    for index in range(len(samples)):
        sample = samples[index]
        by_area = sample.area in (TASK, EYES_CLOSED, UNKNOWN)
        _time_away(state, sample, by_area if math.isnan(sample.gaze_pitch) else sample.gaze_pitch < -30, BRIEF_EXIT)
    speed = samples[len(samples) - 1].speed
    limit = math.inf if speed < 20 * KMH else 6.0 if speed < 50 * KMH else 3.5
    state.level = _level(state.away, limit * scale)


@kernel
def r171(state: Timer, samples: Row[Sample], objects: Row[Detection], scale: float) -> None:
    for index in range(len(samples)):
        _time_away(state, samples[index], not is_road(samples[index].area), 0.2)
    state.level = _level(state.away, 5.0 * scale)


@kernel
def road_centre(state: Centre, samples: Row[Sample], objects: Row[Detection], scale: float) -> None:
    """The level is 1 when only 8% of the last 60 s of gaze lay over 8 degrees from the mode of gaze so far."""
    tracked = outside = 0.0
    for index in range(len(samples)):
        duration, distance = elapsed(state, samples[index]), update_road_centre(state.centre, samples[index])
        state.age += duration
        tracked += duration * math.isfinite(distance)
        outside += duration * (distance > RADIUS)
    _slide(state.tracked, samples[0], 60, tracked)
    _slide(state.outside, samples[0], 60, outside)
    known = state.age >= 59.0 - ROUNDING and state.tracked.total > ROUNDING
    state.level = 0.08 / scale / max(state.outside.total / state.tracked.total, 1e-3) if known else math.nan


@kernel
def _slide(window: Window, sample: Sample, seconds: int, amount: float) -> None:
    """Move a window of `seconds` on to the sample's step, and add `amount` there."""
    step, steps, recent = math.floor((sample.time + ROUNDING) * STEP_RATE), seconds * STEP_RATE, window.recent
    for passed in range(max(window.step, step - steps) + 1, step + 1):
        window.total -= recent[passed % steps]
        recent[passed % steps] = 0.0
    window.step = step
    recent[step % steps] += amount
    window.total += amount


@kernel
def _time_away(state: Any, sample: Sample, away: bool, reset_after: float) -> None:
    duration = elapsed(state, sample)
    if away:
        state.away, state.back = state.away + duration, 0.0
    else:
        state.back += duration
        if state.back >= reset_after - ROUNDING:
            state.away = 0.0


@kernel
def _beyond(total: float, allowance: float, duration: float) -> float:
    """How much of the latest `duration` of a `total` lies past the `allowance`."""
    return min(max(total - allowance, 0.0), duration)


@kernel
def _level(away: float, limit: float) -> float:
    return (away + ROUNDING) / limit if away > ROUNDING else 0.0
