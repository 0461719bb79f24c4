"""Fixations, saccades and smooth pursuit in a recording. The kernels that it runs also serve the live loop."""

import json
from enum import IntEnum
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gazeway.analysis.movements.adaptive import (
    BLOCK,
    KEPT_BLOCKS,
    PURSUIT_FEATURES,
    SACCADE_FEATURES,
    Adaptive,
    AdaptiveWeights,
    update_adaptive,
)
from gazeway.analysis.movements.gaze_trace import MOVEMENTS, Movement, MovementKind
from gazeway.analysis.movements.growing_segments import Growing, Limits, update_growing
from gazeway.analysis.signals import signals
from gazeway.core.enums import names_of
from gazeway.core.errors import check_choice
from gazeway.core.kernel import entry, kernel
from gazeway.core.records import Array, Record
from gazeway.data.sensors import Sample


class Method(IntEnum):
    ADAPTIVE = 0
    LIANG = 1


METHODS = names_of(Method)
PARAMETER_FILE = "eye_movement_parameters.json"


class Identification(Record):
    """A choice of method, with the parameters of each."""

    weights: AdaptiveWeights
    limits: Limits
    method: Method


class Eye(Record):
    """The state of one eye's identification, by either method. It starts as zeros."""

    adaptive: Adaptive
    growing: Growing


@kernel
def update_eye(eye: Eye, sample: Sample, identifier: Identification) -> bool:
    """Take one sample. True if a fixation or pursuit has ended, which `last_movement` then gives."""
    if identifier.method == Method.LIANG:
        return update_growing(eye.growing, sample, identifier.limits)
    return update_adaptive(eye.adaptive, sample, identifier.weights)


@kernel
def last_movement(eye: Eye, identifier: Identification) -> Movement:
    return eye.growing.movement if identifier.method == Method.LIANG else eye.adaptive.movement


@cache
def fitted_parameters() -> dict[str, Any]:
    """What scripts/fit_eye_movements.py fitted."""
    return json.loads(files("gazeway.analysis.movements").joinpath(PARAMETER_FILE).read_text(encoding="utf-8"))


def identification(method: str = "adaptive", parameters: dict[str, Any] | None = None) -> Array:
    """An array of one `Identification`, with the fitted parameters unless others are given."""
    check_choice("eye-movement method", method, METHODS)
    parameters = parameters or fitted_parameters()
    saccade = [parameters["saccade"][feature] for feature in SACCADE_FEATURES]
    pursuit = [parameters["pursuit"][feature] for feature in PURSUIT_FEATURES]
    limits = tuple(parameters["liang"][name] for name in Limits.dtype.names or ())
    return np.array([((saccade, pursuit), limits, METHODS.index(method))], Identification.dtype)


def eye_movements(time: ArrayLike, yaw: ArrayLike, pitch: ArrayLike, method: str = "adaptive") -> Array:
    """Label each sample of one recording "fixation", "saccade", "pursuit" or "missing".

    Parameters
    ----------
    time
        Seconds, in order. The steps may be uneven.
    yaw, pitch
        Degrees; NaN where gaze is lost.
    method
        "adaptive", or "liang" for the growing segments of Liang, Reyes and Lee (2007).

    Returns
    -------
    ndarray of str
        A label for each sample.
    """
    return np.array(MOVEMENTS).take(movement_codes(time, yaw, pitch, _fitted_identification(method)))


def movement_codes(time: ArrayLike, yaw: ArrayLike, pitch: ArrayLike, identifier: Array) -> Array:
    """`eye_movements` as codes of MOVEMENTS."""
    time, yaw, pitch = signals(time, yaw=yaw, pitch=pitch)
    return _label(time, yaw, pitch, identifier, Eye.zeros(1), Sample.zeros(1))


_fitted_identification = cache(identification)


@entry
def _label(time: Array, yaw: Array, pitch: Array, identifiers: Array, eyes: Array, samples: Array) -> Array:
    """Gaze that no fixation or pursuit covers is a saccade. Lost samples follow the last, to bring out the rest."""
    identifier = identifiers[0]
    eye = eyes[0]
    sample = samples[0]
    codes = np.where(np.isfinite(yaw + pitch), np.int8(MovementKind.SACCADE.value), np.int8(MovementKind.MISSING.value))
    next_sample = 0
    for index in range(len(time) + 2 * KEPT_BLOCKS):
        if index < len(time):
            sample.time = time[index]
            sample.gaze_yaw = yaw[index]
            sample.gaze_pitch = pitch[index]
        else:
            sample.time = sample.time + 2 * BLOCK
            sample.gaze_yaw = np.nan
        if update_eye(eye, sample, identifier):
            movement = last_movement(eye, identifier)
            while next_sample < len(time) and time[next_sample] < movement.path.end:
                if time[next_sample] >= movement.path.start and codes[next_sample] != MovementKind.MISSING:
                    codes[next_sample] = movement.kind
                next_sample += 1
    return codes
