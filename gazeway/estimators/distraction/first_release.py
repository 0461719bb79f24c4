"""The features of the default method in the first release. Its saved models read them, so they must not change.

Measures of gaze and driving are each a fading mean over several spans of the driver's past, as a logarithm.
Lost gaze adds to no mean, which then holds its value.
"""

import math
from enum import IntEnum
from typing import Annotated

import numpy as np

from gazeway.analysis.metrics.accumulators import blink_visible
from gazeway.analysis.metrics.road_centre import RADIUS
from gazeway.analysis.metrics.steering import INTERVAL, Wheel, update_steering
from gazeway.analysis.movements.adaptive import Adaptive, update_adaptive
from gazeway.analysis.movements.gaze_trace import length
from gazeway.analysis.movements.identification import identification
from gazeway.analysis.sample_clock import SampleClock, tick
from gazeway.core.enums import names_of
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.data.areas import FRONT, TASK, UNKNOWN, is_mirror, is_road
from gazeway.data.glances import BRIDGE, Glance, end_glance, update_glance
from gazeway.data.sensors import AutomationMode, Detection, Sample
from gazeway.estimators.features import Features


class FirstMeasure(IntEnum):
    """Saved models hold these names, and this order."""

    EYES_OFF_ROAD = 0  # share of the time
    TASK_SHARE = 1
    MIRROR_SHARE = 2
    OFF_CENTRE_SHARE = 3  # of gaze beyond 8 degrees from the centre of recent fixations ahead
    YAW_SPREAD = 4  # squared degrees between a fixation ahead and that centre
    PITCH_SPREAD = 5
    FIXATION_RATE = 6  # 1/s, while looking ahead
    BLINK_RATE = 7  # 1/s
    STEERING_ERROR = 8  # degrees
    REVERSAL_RATE = 9  # 1/s, of the wheel's direction
    LANE_SPREAD = 10  # m from the recent mean
    LANE_SPEED = 11  # m/s


class Present(IntEnum):
    """The features of the present moment, which follow the means."""

    GLANCE_AWAY = 0  # s
    TASK_RECENCY = 1  # s, counting down from FORGOTTEN
    HANDS_ON = 2
    AUTOMATED = 3


# A small value in each measure's own unit, added before the logarithm.
_FLOOR_OF = {
    FirstMeasure.EYES_OFF_ROAD: 0.03,
    FirstMeasure.TASK_SHARE: 0.03,
    FirstMeasure.MIRROR_SHARE: 0.01,
    FirstMeasure.OFF_CENTRE_SHARE: 0.03,
    FirstMeasure.YAW_SPREAD: 1.0,
    FirstMeasure.PITCH_SPREAD: 0.5,
    FirstMeasure.FIXATION_RATE: 0.3,
    FirstMeasure.BLINK_RATE: 0.05,
    FirstMeasure.STEERING_ERROR: 0.05,
    FirstMeasure.REVERSAL_RATE: 0.08,
    FirstMeasure.LANE_SPREAD: 0.02,
    FirstMeasure.LANE_SPEED: 0.01,
}
FLOORS = tuple(_FLOOR_OF[measure] for measure in FirstMeasure)
MEASURE_COUNT = len(FirstMeasure)
USUAL = 6  # times its floor, about what a measure of steering or lane keeping is
SPANS = (3.0, 8.0, 20.0, 60.0, 400.0)  # s, the time constants
LEAST_WEIGHT = 1e-9  # at which a measure that is no longer seen stops fading, and so keeps its last mean
CENTRE_FIXATIONS = 20  # that the centre is a mean of; few enough to follow a tracker's drifting bias
WIDEST = 5.0  # degrees; a fixation further from the centre is a look at something, and counts as this far
AHEAD = 12.0  # degrees either way that count as ahead when the area is unknown
SLOWEST_STEP = 0.06  # s; a slower recording misses too many fixations and blinks to compare with a faster one
USUAL_FIXATION = 0.4  # s; in such a recording, a new fixation is assumed this often
LONGEST_GLANCE = 3.0  # s; a longer one counts as this long
FORGOTTEN = 10.0  # s after which a glance at the task no longer counts as recent
RECOVERY = 3.0  # s after a look away in which steering shows the look, and not the driver's load
PREDICTING_ANGLES = 3  # earlier angles of the wheel, from which its error is reckoned
LARGEST_STEERING_ERROR = 2.0  # degrees
REVERSAL = 0.1  # degrees in 0.2 s; a slower turn of the wheel has no direction
LANE_SPAN = 15.0  # s, of the recent mean in the lane
LANE_JUMP = 1.0  # m; a larger step of the offset is a change of lane
FIRST_RELEASE_ABSENCE_COST = 3  # by which `default_probability` chooses among its models
FIRST_RELEASE_NAMES = (
    *(f"{measure}_{span:g}s" for span in SPANS for measure in names_of(FirstMeasure)),
    *names_of(Present),
)


class RunningMean(Record):
    value: float
    weight: float


class DistractionState(Record):
    """The sums of values and of their weights: of this step, and fading over each span."""

    new_totals: Annotated[Array, (np.float64, MEASURE_COUNT)]
    new_weights: Annotated[Array, (np.float64, MEASURE_COUNT)]
    totals: Annotated[Array, (np.float64, (len(SPANS), MEASURE_COUNT))]
    weights: Annotated[Array, (np.float64, (len(SPANS), MEASURE_COUNT))]
    yaw: RunningMean
    pitch: RunningMean
    lane: RunningMean
    task_recency: float  # s, counting down from FORGOTTEN
    recovering: float  # s, counting down from RECOVERY
    turning: float  # degrees, the wheel's last clear turn
    lane_offset: float  # m, at the last sample
    fixation_samples: int  # samples since the last saccade
    hands_on: float
    automation: float
    clock: SampleClock
    glance: Glance
    away: float  # s since the eyes left the road, over however many areas
    wheel: Wheel
    eye: Adaptive
    started: bool
    blinking: bool


def first_release_features() -> Features:
    return Features(FIRST_RELEASE_NAMES, DistractionState.zeros(1), update_features, read_features, identification())


@kernel
def update_features(state: DistractionState, samples: Row[Sample], objects: Row[Detection], identifier: Array) -> None:
    if not state.started:
        state.started = True
        state.clock.time = samples[0].time
        state.lane_offset = math.nan
    began = state.clock.time
    for index in range(len(samples)):
        sample = samples[index]
        tick(state.clock, sample.time)
        _follow_glances(state, sample)
        _follow_eyes(state, sample, identifier)
        _follow_driving(state, sample)
    for span in range(len(SPANS)):
        fading = 1 / (1 + (state.clock.time - began) / SPANS[span])
        for measure in range(MEASURE_COUNT):
            kept = fading if state.weights[span, measure] > LEAST_WEIGHT else 1.0
            state.totals[span, measure] = kept * state.totals[span, measure] + state.new_totals[measure]
            state.weights[span, measure] = kept * state.weights[span, measure] + state.new_weights[measure]
    for measure in range(MEASURE_COUNT):
        state.new_totals[measure] = 0.0
        state.new_weights[measure] = 0.0


@kernel
def read_features(state: DistractionState, out: Array, identifier: Array) -> None:
    for span in range(len(SPANS)):
        for measure in range(MEASURE_COUNT):
            total = state.totals[span, measure]
            weight = state.weights[span, measure]
            mean = total / weight if weight > 0 else _unseen_value(state, measure)
            out[span * MEASURE_COUNT + measure] = math.log(FLOORS[measure] + mean)
    present = out[len(SPANS) * MEASURE_COUNT :]
    areas_known = state.weights[0, FirstMeasure.EYES_OFF_ROAD] > 0
    is_automated = state.automation == AutomationMode.AUTOMATED
    present[Present.GLANCE_AWAY] = min(state.away, LONGEST_GLANCE) if areas_known else math.nan
    present[Present.TASK_RECENCY] = state.task_recency if areas_known else math.nan
    present[Present.HANDS_ON] = state.hands_on
    present[Present.AUTOMATED] = 1.0 * is_automated if math.isfinite(state.automation) else math.nan


@kernel
def _unseen_value(state: DistractionState, measure: int) -> float:
    """A measure not yet seen is NaN. But while the car steers, its channel is not absent, and it has a usual value."""
    is_steering = (measure == FirstMeasure.STEERING_ERROR) | (measure == FirstMeasure.REVERSAL_RATE)
    is_lane_keeping = (measure == FirstMeasure.LANE_SPREAD) | (measure == FirstMeasure.LANE_SPEED)
    has_wheel = state.wheel.known > PREDICTING_ANGLES
    has_channel = (is_steering and has_wheel) or (is_lane_keeping and math.isfinite(state.lane_offset))
    return USUAL * FLOORS[measure] if has_channel and state.automation == AutomationMode.AUTOMATED else math.nan


@kernel
def _accumulate(state: DistractionState, measure: int, value: float, weight: float) -> None:
    """Add a value to this step's sums, unless it is missing."""
    if not math.isnan(value * weight):
        state.new_totals[measure] += value * weight
        state.new_weights[measure] += weight


@kernel
def _deviation(centre: RunningMean, value: float, weight: float, memory: float) -> float:
    """How far `value` lies from a running mean, which then takes it in."""
    deviation = value - centre.value if centre.weight > 0 else math.nan
    centre.weight = min(centre.weight + weight, memory)
    centre.value += (value - centre.value) * weight / centre.weight
    return abs(deviation)


@kernel
def _follow_glances(state: DistractionState, sample: Sample) -> None:
    step = state.clock.step
    area = sample.area
    state.recovering = max(0.0, state.recovering - step)
    if state.clock.gap:
        end_glance(state.glance)
        state.away = 0.0
    update_glance(state.glance, area, step, BRIDGE, 0.0)  # saved models were trained with no least length
    if not state.glance.known:
        state.away = 0.0
    if area != UNKNOWN:
        state.away = 0.0 if is_road(area) else state.away + step
        _accumulate(state, FirstMeasure.EYES_OFF_ROAD, not is_road(area), step)
        _accumulate(state, FirstMeasure.TASK_SHARE, area == TASK, step)
        _accumulate(state, FirstMeasure.MIRROR_SHARE, is_mirror(area), step)
        state.task_recency = FORGOTTEN if area == TASK else max(0.0, state.task_recency - step)
        if not is_road(area):
            state.recovering = RECOVERY


@kernel
def _follow_eyes(state: DistractionState, sample: Sample, identifier: Array) -> None:
    step = state.clock.step
    yaw = sample.gaze_yaw
    pitch = sample.gaze_pitch
    ahead = sample.area == FRONT or (sample.area == UNKNOWN and max(abs(yaw), abs(pitch)) < AHEAD)
    ahead = ahead and math.isfinite(yaw + pitch)
    if state.clock.interval > SLOWEST_STEP:
        state.fixation_samples = (
            1 if state.fixation_samples * state.clock.interval >= USUAL_FIXATION else state.fixation_samples + 1
        )
    else:
        update_adaptive(state.eye, sample, identifier[0].weights)
        state.fixation_samples = 0 if state.eye.in_saccade else state.fixation_samples + 1
        if ahead and step > 0:
            _accumulate(state, FirstMeasure.FIXATION_RATE, (state.fixation_samples == 1) / step, step)
        if blink_visible(sample) and step > 0:
            _accumulate(state, FirstMeasure.BLINK_RATE, (sample.blink > 0 and not state.blinking) / step, step)
            state.blinking = sample.blink > 0
    if ahead and state.fixation_samples == 1:
        _accumulate(state, FirstMeasure.YAW_SPREAD, _spread(state.yaw, yaw), 1.0)
        _accumulate(state, FirstMeasure.PITCH_SPREAD, _spread(state.pitch, pitch), 1.0)
    distance = length(yaw - state.yaw.value, pitch - state.pitch.value)
    if math.isfinite(distance):
        _accumulate(state, FirstMeasure.OFF_CENTRE_SHARE, distance > RADIUS, step)


@kernel
def _spread(centre: RunningMean, angle: float) -> float:
    deviation = _deviation(centre, angle, 1.0, CENTRE_FIXATIONS)
    return WIDEST**2 if deviation > WIDEST else deviation**2


@kernel
def _follow_driving(state: DistractionState, sample: Sample) -> None:
    step = state.clock.step
    # Neither the car's own steering nor a correction after a look away shows the driver's load.
    steady = state.recovering == 0 and sample.automation != AutomationMode.AUTOMATED
    error = update_steering(state.wheel, sample)
    if math.isfinite(error):
        turn = state.wheel.first - state.wheel.second
        reverses = False
        if abs(turn) > REVERSAL:
            reverses = turn * state.turning < 0
            state.turning = turn
        if steady:
            _accumulate(state, FirstMeasure.STEERING_ERROR, min(abs(error), LARGEST_STEERING_ERROR), 1.0)
            _accumulate(state, FirstMeasure.REVERSAL_RATE, reverses / INTERVAL, 1.0)
    if math.isfinite(sample.lane_offset) and step > 0:
        deviation = _deviation(state.lane, sample.lane_offset, step, LANE_SPAN)
        moved = sample.lane_offset - state.lane_offset
        if steady and abs(moved) < LANE_JUMP:
            _accumulate(state, FirstMeasure.LANE_SPREAD, deviation, step)
            _accumulate(state, FirstMeasure.LANE_SPEED, abs(moved) / step, step)
    state.lane_offset = sample.lane_offset
    state.hands_on = sample.hands_on
    state.automation = sample.automation
