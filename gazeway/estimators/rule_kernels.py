"""The published monitoring rules as kernels. Each keeps a `level` that reaches 1 at the rule's limit.

`scale` stretches the limits, and 1 gives the published ones. Lost gaze counts as a look away.
"""

import math
from typing import Annotated, Any

import numpy as np

from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.data.areas import EYES_CLOSED, INSTRUMENTS, TASK, UNKNOWN, is_mirror, is_road
from gazeway.data.sensors import STEP_RATE, Detection, Sample
from gazeway.estimators.features import ROUNDING, elapsed

KMH = 1 / 3.6  # m/s
NCAP_STEPS = 30 * STEP_RATE
BRIEF_EXIT = 0.5  # s; assumed
CENTRE_STEPS = 60 * STEP_RATE
CELL = 2.0  # degrees
CELLS = 41  # in each direction, around straight ahead
RADIUS = 4  # cells
ELSEWHERE = CELLS**2 + 1  # a step's code for gaze beyond the cells; 0 is no gaze, and the cells count from 1


class Timer(Record):
    time: float  # s
    started: bool
    level: float
    away: float  # s that count towards the limit
    back: float  # s since the gaze returned
    grace: float  # s of this glance spent on mirrors and instruments


class Windowed(Timer):
    step: int
    total: float  # s away within the window
    recent: Annotated[Array, (np.float64, NCAP_STEPS)]  # s away in each of its steps


class Centre(Record):
    started: bool
    first: int  # step
    step: int
    recent: Annotated[Array, (np.int16, CENTRE_STEPS)]  # the code of each step in the window
    counts: Annotated[Array, (np.int16, ELSEWHERE + 1)]  # steps with each code; that of 0 is not read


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
    step = _step_of(samples[0])
    for passed in range(max(state.step, step - NCAP_STEPS) + 1, step + 1):
        state.total -= state.recent[passed % NCAP_STEPS]
        state.recent[passed % NCAP_STEPS] = 0.0
    state.step = step
    for index in range(len(samples)):
        duration = elapsed(state, samples[index])
        if is_road(samples[index].area):
            state.away, state.back = 0.0, state.back + duration
            if state.total > ROUNDING and (state.back >= 2.0 - ROUNDING or _level(state.total, 10.0 * scale) >= 1):
                state.total = 0.0
                state.recent[:] = 0.0
        else:
            state.away, state.back = state.away + duration, 0.0
            state.total += duration
            state.recent[step % NCAP_STEPS] += duration
    state.level = max(_level(state.away, 3.0 * scale), _level(state.total, 10.0 * scale))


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
    """Keep a histogram of one gaze direction from each step of the last 60 s."""
    step = _step_of(samples[0])
    if not state.started:
        state.started, state.first, state.step = True, step, step
    for passed in range(max(state.step, step - CENTRE_STEPS) + 1, step + 1):
        _set_code(state, passed, 0)
    state.step = step
    last = samples[len(samples) - 1]
    if math.isfinite(last.gaze_yaw + last.gaze_pitch):
        column, row = round(last.gaze_yaw / CELL) + CELLS // 2, round(last.gaze_pitch / CELL) + CELLS // 2
        _set_code(state, step, 1 + row * CELLS + column if 0 <= row < CELLS and 0 <= column < CELLS else ELSEWHERE)


@kernel
def read_road_centre(state: Centre, out: Array, scale: float) -> None:
    """The level is 1 when 8% of the gaze is left outside 8 degrees of its mode."""
    mode, total = 1, 0
    for code in range(1, ELSEWHERE):
        total += state.counts[code]
        if state.counts[code] > state.counts[mode]:
            mode = code
    total += state.counts[ELSEWHERE]
    row, column = divmod(mode - 1, CELLS)
    near = 0
    for up in range(max(-RADIUS, -row), min(RADIUS + 1, CELLS - row)):
        for left in range(max(-RADIUS, -column), min(RADIUS + 1, CELLS - column)):
            if up**2 + left**2 <= RADIUS**2:
                near += state.counts[mode + up * CELLS + left]
    full = state.step - state.first >= CENTRE_STEPS - STEP_RATE
    out[0] = 0.08 / scale / max(1 - near / total, 1e-3) if full and total else math.nan


@kernel
def _set_code(state: Centre, step: int, code: int) -> None:
    recent, counts = state.recent, state.counts
    counts[recent[step % CENTRE_STEPS]] -= 1
    counts[code] += 1
    recent[step % CENTRE_STEPS] = code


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


@kernel
def _step_of(sample: Sample) -> int:
    return math.floor((sample.time + ROUNDING) * STEP_RATE)
