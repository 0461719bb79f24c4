"""Steering error and steering entropy (Nakayama et al. 1999)."""

import math

import numpy as np
from numpy.typing import ArrayLike

from gazeway.analysis.signals import signals
from gazeway.core.errors import UserError
from gazeway.core.kernel import entry, kernel
from gazeway.core.records import Array, Record
from gazeway.data.sensors import Sample

INTERVAL = 0.2  # s, as Liang, Reyes and Lee (2007) sample the wheel
LONGEST_STEP = 0.26  # s; a slower recording has no steering error
BIN_EDGES = (0.5, 1.0, 2.5, 5.0)  # times alpha, on either side of 0
ENTROPY_BINS = 2 * len(BIN_EDGES) + 1
ALPHA_PERCENTILE = 90
ROUNDING = 1e-6  # s


class Wheel(Record):
    """The wheel's angle at the last three instants, latest first. It starts as zeros."""

    first: float  # degrees
    second: float
    third: float
    known: int  # how many of the three there are
    due: float  # s, the next instant
    time: float  # of the last sample with an angle
    angle: float


@kernel
def update_steering(wheel: Wheel, sample: Sample) -> float:
    """Take one sample. Five times a second, return the angle less its Taylor prediction, in degrees; else NaN."""
    if not math.isfinite(sample.steering):
        return math.nan
    error = math.nan
    step = sample.time - wheel.time
    if wheel.known == 0 or step > LONGEST_STEP:
        wheel.first = sample.steering
        wheel.known = 1
        wheel.due = sample.time + INTERVAL
    while sample.time >= wheel.due - ROUNDING:
        angle = wheel.angle + (sample.steering - wheel.angle) * (wheel.due - wheel.time) / step
        if wheel.known >= 3:
            change = wheel.first - wheel.second
            earlier_change = wheel.second - wheel.third
            error = angle - (wheel.first + change + (change - earlier_change) / 2)
        wheel.third = wheel.second
        wheel.second = wheel.first
        wheel.first = angle
        wheel.known += 1
        wheel.due += INTERVAL
    wheel.time = sample.time
    wheel.angle = sample.steering
    return error


@kernel
def entropy_bin(error: float, alpha: float) -> int:
    """Which of the ENTROPY_BINS holds `error`."""
    beyond = 0
    for edge in BIN_EDGES:
        beyond += abs(error) > edge * alpha
    middle = len(BIN_EDGES)
    return middle + beyond if error > 0 else middle - beyond


def steering_errors(time: ArrayLike, steering: ArrayLike) -> Array:
    """How far the wheel's angle misses a second-order Taylor prediction, which starts afresh after a gap.

    Parameters
    ----------
    time
        Seconds, of one recording, in order.
    steering
        The wheel's angle in degrees; NaN where it is missing.

    Returns
    -------
    ndarray
        The errors in degrees, five a second.
    """
    time, steering = signals(time, steering=steering)
    errors = _errors(time, steering, Wheel.zeros(1), Sample.zeros(1))
    return errors[~np.isnan(errors)]


def error_scale(baseline: Array) -> float:
    """Alpha: the size that nine in ten errors of a baseline drive stay under. NaN if the wheel hardly moved."""
    alpha = float(np.percentile(np.abs(baseline), ALPHA_PERCENTILE)) if len(baseline) else 0.0
    return alpha if alpha > 0 else math.nan


def steering_entropy(errors: ArrayLike, baseline: ArrayLike) -> float:
    """The entropy of steering errors in nine bins.

    Parameters
    ----------
    errors
        From `steering_errors`.
    baseline
        The same driver's errors in a baseline drive, which scale the bins.

    Returns
    -------
    float
        From 0 to 1.
    """
    errors = np.asarray(errors, float)
    alpha = error_scale(np.asarray(baseline, float))
    if math.isnan(alpha):
        raise UserError("The baseline has no steering errors to scale by. Give those of a drive steered by hand.")
    counts = np.bincount([entropy_bin(error, alpha) for error in errors[~np.isnan(errors)]], minlength=ENTROPY_BINS)
    return float(entropy(counts) / math.log2(ENTROPY_BINS))


def entropy(counts: Array) -> Array:
    """Shannon's entropy in bits along the last axis; NaN where nothing was counted."""
    with np.errstate(invalid="ignore"):
        shares = counts / counts.sum(axis=-1, keepdims=True)
    return -(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1) + 0.0


@entry
def _errors(time: Array, steering: Array, wheels: Array, samples: Array) -> Array:
    errors = np.empty(len(time))
    sample = samples[0]
    for index in range(len(time)):
        sample.time = time[index]
        sample.steering = steering[index]
        errors[index] = update_steering(wheels[0], sample)
    return errors
