"""The default's features: signs of distraction, each as a fading mean over several spans of the driver's past.

The features are logarithms, so the difference between a short span and the longest is a change from the driver's own
habit. Lost gaze adds to no mean, which then holds its value.
"""

import math
from typing import Annotated

import numpy as np

from gazeway.analysis.adaptive_movements import Adaptive, update_adaptive
from gazeway.analysis.clock import Clock, tick
from gazeway.analysis.eye_movement import identification
from gazeway.analysis.glance_tallies import Glance, update_glance
from gazeway.analysis.steering import Wheel, update_steering
from gazeway.analysis.tallies import SLOWEST_EYE_STEP, blink_visible
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.data.areas import FRONT, TASK, UNKNOWN, is_mirror, is_road
from gazeway.data.sensors import AUTOMATED, Detection, Sample
from gazeway.estimators.features import Features

# Each sign, with a small value in its own unit that is added before the logarithm.
SIGNS = {
    "eyes_off_road": 0.02,  # share of the time
    "task_share": 0.02,
    "mirror_share": 0.02,
    "road_side_share": 0.02,
    "yaw_spread": 0.3,  # degrees from the recent mean of gaze at the road
    "pitch_spread": 0.3,
    "saccade_rate": 0.3,  # 1/s
    "saccade_size": 0.3,  # degrees, of those within the road scene
    "blink_rate": 0.1,  # 1/s
    "steering_error": 0.02,  # degrees
    "steering_spread": 0.05,  # degrees from its recent mean
    "lane_spread": 0.02,  # m from its recent mean
}
(
    AWAY,
    ON_TASK,
    MIRROR,
    ROAD_SIDE,
    YAW_SPREAD,
    PITCH_SPREAD,
    SACCADES,
    SACCADE_SIZE,
    BLINKS,
    STEERING_ERROR,
    STEERING_SPREAD,
    LANE_SPREAD,
) = range(len(SIGNS))
SIGN_COUNT = len(SIGNS)
FLOORS = tuple(SIGNS.values())
SPANS = (2.0, 6.0, 18.0, 54.0, 400.0)  # s, the time constants
CENTRE_SPAN = 15.0  # s, of the recent means that spreads are taken from
FORGOTTEN = 10.0  # s after which a glance at the task no longer counts as recent
PRESENT = ("glance_away", "task_recency", "hands_on", "automated")
NAMES = (*(f"{sign}_{span:g}s" for span in SPANS for sign in SIGNS), *PRESENT)


class Centre(Record):
    value: float
    weight: float  # s


class Signs(Record):
    """The sums of values and of their weights: of this step, and fading over each span."""

    new_totals: Annotated[Array, (np.float64, SIGN_COUNT)]
    new_weights: Annotated[Array, (np.float64, SIGN_COUNT)]
    totals: Annotated[Array, (np.float64, (len(SPANS), SIGN_COUNT))]
    weights: Annotated[Array, (np.float64, (len(SPANS), SIGN_COUNT))]
    yaw: Centre
    pitch: Centre
    steering: Centre
    lane: Centre
    task_recency: float  # s, counting down from FORGOTTEN
    hands_on: float
    automation: float
    clock: Clock
    glance: Glance
    wheel: Wheel
    eye: Adaptive
    started: bool
    blinking: bool


def sign_features() -> Features:
    return Features(NAMES, Signs.zeros(1), update_signs, read_signs, identification())


@kernel
def update_signs(signs: Signs, samples: Row[Sample], objects: Row[Detection], how: Array) -> None:
    if not signs.started:
        signs.started, signs.clock.time = True, samples[0].time
    began = signs.clock.time
    for index in range(len(samples)):
        sample = samples[index]
        tick(signs.clock, sample.time)
        _watch_glances(signs, sample)
        _watch_eyes(signs, sample, how)
        _watch_driving(signs, sample)
    for span in range(len(SPANS)):
        fading = 1 / (1 + (signs.clock.time - began) / SPANS[span])
        for sign in range(SIGN_COUNT):
            # A sign that is no longer seen stops fading just short of zero, and so keeps its last mean.
            kept = fading if signs.weights[span, sign] > 1e-9 else 1.0
            signs.totals[span, sign] = kept * signs.totals[span, sign] + signs.new_totals[sign]
            signs.weights[span, sign] = kept * signs.weights[span, sign] + signs.new_weights[sign]
    for sign in range(SIGN_COUNT):
        signs.new_totals[sign] = signs.new_weights[sign] = 0.0


@kernel
def read_signs(signs: Signs, out: Array, how: Array) -> None:
    for span in range(len(SPANS)):
        for sign in range(SIGN_COUNT):
            total, weight = signs.totals[span, sign], signs.weights[span, sign]
            out[span * SIGN_COUNT + sign] = math.log(FLOORS[sign] + total / weight) if weight > 0 else math.nan
    areas_known = signs.weights[0, AWAY] > 0
    out[-4] = min(signs.glance.away, 3.0) if areas_known else math.nan
    out[-3] = signs.task_recency if areas_known else math.nan
    out[-2] = signs.hands_on
    out[-1] = 1.0 * (signs.automation == AUTOMATED) if math.isfinite(signs.automation) else math.nan


@kernel
def _note(signs: Signs, sign: int, total: float, weight: float) -> None:
    signs.new_totals[sign] += total
    signs.new_weights[sign] += weight


@kernel
def _note_spread(signs: Signs, sign: int, centre: Centre, value: float) -> None:
    step = signs.clock.step
    if math.isfinite(value) and step > 0:
        centre.weight = min(centre.weight + step, CENTRE_SPAN)
        centre.value += (value - centre.value) * step / centre.weight
        _note(signs, sign, step * abs(value - centre.value), step)


@kernel
def _watch_glances(signs: Signs, sample: Sample) -> None:
    step, area = signs.clock.step, sample.area
    if update_glance(signs.glance, sample, signs.clock):
        _note(signs, AWAY, step * (not is_road(area)), step)
        _note(signs, ON_TASK, step * (area == TASK), step)
        _note(signs, MIRROR, step * is_mirror(area), step)
        _note(signs, ROAD_SIDE, step * (is_road(area) and area != FRONT), step)
        signs.task_recency = FORGOTTEN if area == TASK else max(0.0, signs.task_recency - step)


@kernel
def _watch_eyes(signs: Signs, sample: Sample, how: Array) -> None:
    on_road = is_road(sample.area) or sample.area == UNKNOWN
    if on_road:
        _note_spread(signs, YAW_SPREAD, signs.yaw, sample.gaze_yaw)
        _note_spread(signs, PITCH_SPREAD, signs.pitch, sample.gaze_pitch)
    if signs.clock.interval > SLOWEST_EYE_STEP:
        return
    was_in_saccade = signs.eye.in_saccade
    update_adaptive(signs.eye, sample, how[0].weights)
    if math.isfinite(sample.gaze_yaw):
        onset = signs.eye.in_saccade and not was_in_saccade
        _note(signs, SACCADES, onset, signs.clock.step)
        if onset and on_road:
            _note(
                signs, SACCADE_SIZE, min(signs.eye.frames[(signs.eye.taken - 2) % 8].speed * signs.eye.step, 10.0), 1.0
            )
    if blink_visible(sample):
        _note(signs, BLINKS, sample.blink > 0 and not signs.blinking, signs.clock.step)
        signs.blinking = sample.blink > 0


@kernel
def _watch_driving(signs: Signs, sample: Sample) -> None:
    signs.hands_on, signs.automation = sample.hands_on, sample.automation
    if sample.automation == AUTOMATED:  # the car's own steering says nothing of the driver
        return
    _note_spread(signs, STEERING_SPREAD, signs.steering, sample.steering)
    _note_spread(signs, LANE_SPREAD, signs.lane, sample.lane_offset)
    error = update_steering(signs.wheel, sample)
    if math.isfinite(error):
        _note(signs, STEERING_ERROR, abs(error), 1.0)
