"""The default's features: signs of distraction, each as a fading mean over several spans of the driver's past.

The features are logarithms, so the difference between a short span and the longest is a change from the driver's own
habit. Lost gaze adds to no mean, which then holds its value.
"""

import math
from typing import Annotated

import numpy as np

from gazeway.analysis.metrics.accumulators import blink_visible
from gazeway.analysis.metrics.glance_accumulators import Glance, update_glance
from gazeway.analysis.metrics.road_centre import RADIUS
from gazeway.analysis.metrics.steering import INTERVAL, Wheel, update_steering
from gazeway.analysis.movements.adaptive import Adaptive, update_adaptive
from gazeway.analysis.movements.gaze_trace import length
from gazeway.analysis.movements.identification import identification
from gazeway.analysis.sample_clock import SampleClock, tick
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.data.areas import FRONT, TASK, UNKNOWN, is_mirror, is_road
from gazeway.data.sensors import AutomationMode, Detection, Sample
from gazeway.estimators.features import Features

# Each sign, with a small value in its own unit that is added before the logarithm.
FEATURES = {
    "eyes_off_road": 0.03,  # share of the time
    "task_share": 0.03,
    "mirror_share": 0.01,
    "off_centre_share": 0.03,  # of gaze beyond 8 degrees from the centre of recent fixations ahead
    "yaw_spread": 1.0,  # squared degrees between a fixation ahead and that centre
    "pitch_spread": 0.5,
    "fixation_rate": 0.3,  # 1/s, while looking ahead
    "blink_rate": 0.05,  # 1/s
    "steering_error": 0.05,  # degrees
    "reversal_rate": 0.08,  # 1/s, of the wheel's direction
    "lane_spread": 0.02,  # m from the recent mean
    "lane_speed": 0.01,  # m/s
}
(
    AWAY,
    ON_TASK,
    MIRROR,
    OFF_CENTRE,
    YAW_SPREAD,
    PITCH_SPREAD,
    FIXATIONS,
    BLINKS,
    STEERING_ERROR,
    REVERSALS,
    LANE_SPREAD,
    LANE_SPEED,
) = range(len(FEATURES))
FEATURE_COUNT = len(FEATURES)
FLOORS = tuple(FEATURES.values())
USUAL = 6  # times its floor, about what a sign of driving is
SPANS = (3.0, 8.0, 20.0, 60.0, 400.0)  # s, the time constants
CENTRE_FIXATIONS = 20  # that the centre is a mean of; few enough to follow a tracker's drifting bias
WIDEST = 5.0  # degrees; a fixation further from the centre is a look at something, and counts as this far
AHEAD = 12.0  # degrees either way that count as ahead when the area is unknown
SLOWEST_STEP = 0.06  # s; a slower recording misses too many fixations and blinks to compare with a faster one
USUAL_FIXATION = 0.4  # s; in such a recording, a new fixation is assumed this often
LANE_SPAN = 15.0  # s, of the recent mean in the lane
RECOVERY = 3.0  # s after a look away in which steering shows the look, and not the driver's load
REVERSAL = 0.1  # degrees in 0.2 s; a slower turn of the wheel has no direction
FORGOTTEN = 10.0  # s after which a glance at the task no longer counts as recent
PRESENT = ("glance_away", "task_recency", "hands_on", "automated")
NAMES = (*(f"{sign}_{span:g}s" for span in SPANS for sign in FEATURES), *PRESENT)


class FixationCentre(Record):
    value: float
    weight: float


class DistractionState(Record):
    """The sums of values and of their weights: of this step, and fading over each span."""

    new_totals: Annotated[Array, (np.float64, FEATURE_COUNT)]
    new_weights: Annotated[Array, (np.float64, FEATURE_COUNT)]
    totals: Annotated[Array, (np.float64, (len(SPANS), FEATURE_COUNT))]
    weights: Annotated[Array, (np.float64, (len(SPANS), FEATURE_COUNT))]
    yaw: FixationCentre
    pitch: FixationCentre
    lane: FixationCentre
    task_recency: float  # s, counting down from FORGOTTEN
    recovering: float  # s, counting down from RECOVERY
    turning: float  # degrees, the wheel's last clear turn
    lane_offset: float  # m, at the last sample
    landed: int  # samples since the last saccade
    hands_on: float
    automation: float
    clock: SampleClock
    glance: Glance
    wheel: Wheel
    eye: Adaptive
    started: bool
    blinking: bool


def default_features() -> Features:
    return Features(NAMES, DistractionState.zeros(1), update_features, read_features, identification())


@kernel
def update_features(signs: DistractionState, samples: Row[Sample], objects: Row[Detection], how: Array) -> None:
    if not signs.started:
        signs.started = True
        signs.clock.time = samples[0].time
        signs.lane_offset = math.nan
    began = signs.clock.time
    for index in range(len(samples)):
        sample = samples[index]
        tick(signs.clock, sample.time)
        _watch_glances(signs, sample)
        _watch_eyes(signs, sample, how)
        _watch_driving(signs, sample)
    for span in range(len(SPANS)):
        fading = 1 / (1 + (signs.clock.time - began) / SPANS[span])
        for sign in range(FEATURE_COUNT):
            # A sign that is no longer seen stops fading just short of zero, and so keeps its last mean.
            kept = fading if signs.weights[span, sign] > 1e-9 else 1.0
            signs.totals[span, sign] = kept * signs.totals[span, sign] + signs.new_totals[sign]
            signs.weights[span, sign] = kept * signs.weights[span, sign] + signs.new_weights[sign]
    for sign in range(FEATURE_COUNT):
        signs.new_totals[sign] = signs.new_weights[sign] = 0.0


@kernel
def read_features(signs: DistractionState, out: Array, how: Array) -> None:
    for span in range(len(SPANS)):
        for sign in range(FEATURE_COUNT):
            total = signs.totals[span, sign]
            weight = signs.weights[span, sign]
            mean = total / weight if weight > 0 else _stand_in(signs, sign)
            out[span * FEATURE_COUNT + sign] = math.log(FLOORS[sign] + mean)
    areas_known = signs.weights[0, AWAY] > 0
    out[-4] = min(signs.glance.away, 3.0) if areas_known else math.nan
    out[-3] = signs.task_recency if areas_known else math.nan
    out[-2] = signs.hands_on
    out[-1] = 1.0 * (signs.automation == AutomationMode.AUTOMATED) if math.isfinite(signs.automation) else math.nan


@kernel
def _stand_in(signs: DistractionState, sign: int) -> float:
    """A sign not yet seen is NaN. But while the car steers, its channel is not absent, and it takes a usual value."""
    present = math.isfinite(signs.lane_offset) if sign >= LANE_SPREAD else signs.wheel.known > 3
    return (
        USUAL * FLOORS[sign]
        if sign >= STEERING_ERROR and present and signs.automation == AutomationMode.AUTOMATED
        else math.nan
    )


@kernel
def _note(signs: DistractionState, sign: int, value: float, weight: float) -> None:
    if not math.isnan(value * weight):
        signs.new_totals[sign] += value * weight
        signs.new_weights[sign] += weight


@kernel
def _deviation(centre: FixationCentre, value: float, weight: float, memory: float) -> float:
    """How far `value` lies from a running mean, which then takes it in."""
    deviation = value - centre.value if centre.weight > 0 else math.nan
    centre.weight = min(centre.weight + weight, memory)
    centre.value += (value - centre.value) * weight / centre.weight
    return abs(deviation)


@kernel
def _watch_glances(signs: DistractionState, sample: Sample) -> None:
    step = signs.clock.step
    area = sample.area
    signs.recovering = max(0.0, signs.recovering - step)
    if update_glance(signs.glance, sample, signs.clock):
        _note(signs, AWAY, not is_road(area), step)
        _note(signs, ON_TASK, area == TASK, step)
        _note(signs, MIRROR, is_mirror(area), step)
        signs.task_recency = FORGOTTEN if area == TASK else max(0.0, signs.task_recency - step)
        if not is_road(area):
            signs.recovering = RECOVERY


@kernel
def _watch_eyes(signs: DistractionState, sample: Sample, how: Array) -> None:
    step = signs.clock.step
    yaw = sample.gaze_yaw
    pitch = sample.gaze_pitch
    ahead = sample.area == FRONT or (sample.area == UNKNOWN and max(abs(yaw), abs(pitch)) < AHEAD)
    ahead = ahead and math.isfinite(yaw + pitch)
    if signs.clock.interval > SLOWEST_STEP:
        signs.landed = 1 if signs.landed * signs.clock.interval >= USUAL_FIXATION else signs.landed + 1
    else:
        update_adaptive(signs.eye, sample, how[0].weights)
        signs.landed = 0 if signs.eye.in_saccade else signs.landed + 1
        if ahead and step > 0:
            _note(signs, FIXATIONS, (signs.landed == 1) / step, step)
        if blink_visible(sample) and step > 0:
            _note(signs, BLINKS, (sample.blink > 0 and not signs.blinking) / step, step)
            signs.blinking = sample.blink > 0
    if ahead and signs.landed == 1:
        _note(signs, YAW_SPREAD, _spread(signs.yaw, yaw), 1.0)
        _note(signs, PITCH_SPREAD, _spread(signs.pitch, pitch), 1.0)
    distance = length(yaw - signs.yaw.value, pitch - signs.pitch.value)
    if math.isfinite(distance):
        _note(signs, OFF_CENTRE, distance > RADIUS, step)


@kernel
def _spread(centre: FixationCentre, angle: float) -> float:
    deviation = _deviation(centre, angle, 1.0, CENTRE_FIXATIONS)
    return WIDEST**2 if deviation > WIDEST else deviation**2


@kernel
def _watch_driving(signs: DistractionState, sample: Sample) -> None:
    step = signs.clock.step
    steady = (
        signs.recovering == 0 and sample.automation != AutomationMode.AUTOMATED
    )  # the car's own steering is not the driver's
    error = update_steering(signs.wheel, sample)
    if math.isfinite(error):
        turn = signs.wheel.first - signs.wheel.second
        reverses = False
        if abs(turn) > REVERSAL:
            reverses = turn * signs.turning < 0
            signs.turning = turn
        if steady:
            _note(signs, STEERING_ERROR, min(abs(error), 2.0), 1.0)
            _note(signs, REVERSALS, reverses / INTERVAL, 1.0)
    if math.isfinite(sample.lane_offset) and step > 0:
        deviation = _deviation(signs.lane, sample.lane_offset, step, LANE_SPAN)
        moved = sample.lane_offset - signs.lane_offset
        if steady and abs(moved) < 1:  # a jump is a change of lane
            _note(signs, LANE_SPREAD, deviation, step)
            _note(signs, LANE_SPEED, abs(moved) / step, step)
    signs.lane_offset = sample.lane_offset
    signs.hands_on = sample.hands_on
    signs.automation = sample.automation
