"""Running totals of eye movements and driving. The totals of a window are those at its end less its start's.

Each kernel takes a state that starts as zeros, so the live loop and a recording run the same code.
"""

import math
from enum import IntEnum
from typing import Annotated

import numpy as np

from gazeway.analysis.metrics.steering import ENTROPY_BINS, Wheel, entropy_bin, update_steering
from gazeway.analysis.movements.gaze_trace import TINY, Movement, MovementKind, drift_speed, duration, length
from gazeway.analysis.movements.identification import Eye, Identification, last_movement, update_eye
from gazeway.analysis.sample_clock import SampleClock, tick
from gazeway.core.enums import names_of
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record
from gazeway.data.areas import UNKNOWN
from gazeway.data.sensors import Sample

SLOWEST_EYE_STEP = 0.11  # s; eye movements and blinks are not counted in slower recordings


class LiangMeasure(IntEnum):
    """The 13 measures of Liang, Reyes and Lee (2007)."""

    FIXATION_DURATION = 0
    FIXATION_YAW = 1
    FIXATION_PITCH = 2
    FIXATION_SD = 3
    PURSUIT_DURATION = 4
    PURSUIT_DISTANCE = 5
    PURSUIT_DIRECTION = 6
    PURSUIT_SPEED = 7
    PURSUIT_SHARE = 8
    BLINK_RATE = 9
    STEERING_SD = 10
    STEERING_ERROR = 11
    LANE_SD = 12


MEASURES = names_of(LiangMeasure)


class Moments(Record):
    weight: float
    total: float
    squares: float


@kernel
def add(moments: Moments, value: float, weight: float) -> None:
    if math.isfinite(value):
        moments.weight += weight
        moments.total += weight * value
        moments.squares += weight * value * value


class Totals(Record):
    """What the 13 measures of Liang, Reyes and Lee (2007) are computed from, and the steering entropy."""

    fixation_time: float  # s
    fixation_yaw: Moments  # degrees; each fixation counts once
    fixation_pitch: Moments
    pursuits: float
    pursuit_time: float  # s
    pursuit_distance: float  # degrees
    pursuit_speed: float  # degrees/s
    pursuit_left: float  # of unit vectors along the pursuits
    pursuit_up: float
    blinks: float
    blink_observed_time: float  # s in which a blink would have been seen
    steering: Moments  # degrees
    steering_error: Moments  # degrees, unsigned
    lane_offset: Moments  # m
    error_bins: Annotated[Array, (np.float64, ENTROPY_BINS)]


class Accumulator(Record):
    totals: Totals
    alpha: float  # degrees, the scale of `error_bins`, which stay empty until it is set
    clock: SampleClock
    wheel: Wheel
    eye: Eye
    blinking: bool


@kernel
def update_accumulator(accumulator: Accumulator, sample: Sample, identifier: Identification) -> None:
    tick(accumulator.clock, sample.time)
    totals = accumulator.totals
    step = accumulator.clock.step
    if accumulator.clock.interval <= SLOWEST_EYE_STEP:
        if update_eye(accumulator.eye, sample, identifier):
            _add_movement(totals, last_movement(accumulator.eye, identifier))
        if blink_visible(sample):
            totals.blinks += sample.blink > 0 and not accumulator.blinking
            totals.blink_observed_time += step
            accumulator.blinking = sample.blink > 0
    add(totals.steering, sample.steering, step)
    add(totals.lane_offset, sample.lane_offset, step)
    error = update_steering(accumulator.wheel, sample)
    add(totals.steering_error, abs(error), 1.0)
    if accumulator.alpha > 0 and math.isfinite(error):
        totals.error_bins[entropy_bin(error, accumulator.alpha)] += 1


@kernel
def blink_visible(sample: Sample) -> bool:
    """A tracker that has lost the eyes cannot tell that they did not blink."""
    return sample.blink > 0 or (sample.blink == 0 and (math.isfinite(sample.gaze_yaw) or sample.area != UNKNOWN))


@kernel
def _add_movement(totals: Totals, movement: Movement) -> None:
    path = movement.path
    if movement.kind == MovementKind.FIXATION:
        totals.fixation_time += duration(path)
        add(totals.fixation_yaw, path.yaw, 1.0)
        add(totals.fixation_pitch, path.pitch, 1.0)
    else:
        totals.pursuits += 1
        totals.pursuit_time += duration(path)
        totals.pursuit_distance += drift_speed(path) * duration(path)
        totals.pursuit_speed += drift_speed(path)
        slope = max(length(path.time_yaw, path.time_pitch), TINY)
        totals.pursuit_left += path.time_yaw / slope
        totals.pursuit_up += path.time_pitch / slope


@kernel
def write_measures(now: Totals, then: Totals, out: Array) -> None:
    """The MEASURES of the window between two totals; NaN for one that nothing in it gives."""
    fixation_time = now.fixation_time - then.fixation_time
    pursuit_time = now.pursuit_time - then.pursuit_time
    pursuits = now.pursuits - then.pursuits
    left = now.pursuit_left - then.pursuit_left
    up = now.pursuit_up - then.pursuit_up
    yaw_sd = _sd(now.fixation_yaw, then.fixation_yaw)
    pitch_sd = _sd(now.fixation_pitch, then.fixation_pitch)
    blinks = now.blinks - then.blinks
    out[LiangMeasure.FIXATION_DURATION] = _ratio(fixation_time, now.fixation_yaw.weight - then.fixation_yaw.weight)
    out[LiangMeasure.FIXATION_YAW] = _mean(now.fixation_yaw, then.fixation_yaw)
    out[LiangMeasure.FIXATION_PITCH] = _mean(now.fixation_pitch, then.fixation_pitch)
    out[LiangMeasure.FIXATION_SD] = length(yaw_sd, pitch_sd)
    out[LiangMeasure.PURSUIT_DURATION] = _ratio(pursuit_time, pursuits)
    out[LiangMeasure.PURSUIT_DISTANCE] = _ratio(now.pursuit_distance - then.pursuit_distance, pursuits)
    out[LiangMeasure.PURSUIT_DIRECTION] = math.degrees(math.atan2(up, left)) if pursuits > 0 else math.nan
    out[LiangMeasure.PURSUIT_SPEED] = _ratio(now.pursuit_speed - then.pursuit_speed, pursuits)
    out[LiangMeasure.PURSUIT_SHARE] = _ratio(pursuit_time, pursuit_time + fixation_time)
    out[LiangMeasure.BLINK_RATE] = 60 * _ratio(blinks, now.blink_observed_time - then.blink_observed_time)
    out[LiangMeasure.STEERING_SD] = _sd(now.steering, then.steering)
    out[LiangMeasure.STEERING_ERROR] = _mean(now.steering_error, then.steering_error)
    out[LiangMeasure.LANE_SD] = _sd(now.lane_offset, then.lane_offset)


@kernel
def _ratio(above: float, below: float) -> float:
    return above / below if below > 0 else math.nan


@kernel
def _mean(now: Moments, then: Moments) -> float:
    return _ratio(now.total - then.total, now.weight - then.weight)


@kernel
def _sd(now: Moments, then: Moments) -> float:
    variance = _ratio(now.squares - then.squares, now.weight - then.weight) - _mean(now, then) ** 2
    return 0.0 if variance < 0 else math.sqrt(variance)
