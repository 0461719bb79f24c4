"""Fixations, saccades and smooth pursuit in a recording. The kernels that it runs also serve the live loop."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gazeway.analysis.movements.adaptive import (
    BLOCK,
    KEPT_BLOCKS,
    PURSUIT_CUES,
    SACCADE_CUES,
    Adaptive,
    AdaptiveWeights,
    update_adaptive,
)
from gazeway.analysis.movements.gaze_trace import MISSING, MOVEMENTS, SACCADE, Movement
from gazeway.analysis.movements.growing_segments import Growing, Limits, update_growing
from gazeway.analysis.signals import signals
from gazeway.core.errors import check_choice
from gazeway.core.kernel import entry, kernel
from gazeway.core.records import Array, Record
from gazeway.data.sensors import Sample

METHODS = ("adaptive", "liang")
LIANG = METHODS.index("liang")
PARAMETER_FILE = "eye_movement_parameters.json"


class Identification(Record):
    """A choice of method, with the parameters of each."""

    weights: AdaptiveWeights
    limits: Limits
    method: int  # a code of METHODS


class Eye(Record):
    """The state of one eye's identification, by either method. It starts as zeros."""

    adaptive: Adaptive
    growing: Growing


@kernel
def update_eye(eye: Eye, sample: Sample, how: Identification) -> bool:
    """Take one sample. True if a fixation or pursuit has ended, which `last_movement` then gives."""
    if how.method == LIANG:
        return update_growing(eye.growing, sample, how.limits)
    return update_adaptive(eye.adaptive, sample, how.weights)


@kernel
def last_movement(eye: Eye, how: Identification) -> Movement:
    return eye.growing.movement if how.method == LIANG else eye.adaptive.movement


@cache
def fitted_parameters() -> dict[str, Any]:
    """What scripts/fit_eye_movements.py fitted."""
    return json.loads(files("gazeway.analysis.movements").joinpath(PARAMETER_FILE).read_text(encoding="utf-8"))


def identification(method: str = "adaptive", parameters: dict[str, Any] | None = None) -> Array:
    """An array of one `Identification`, with the fitted parameters unless others are given."""
    check_choice("eye-movement method", method, METHODS)
    parameters = parameters or fitted_parameters()
    saccade = [parameters["saccade"][cue] for cue in SACCADE_CUES]
    pursuit = [parameters["pursuit"][cue] for cue in PURSUIT_CUES]
    limits = tuple(parameters["liang"][name] for name in Limits.dtype.names or ())
    return np.array([((saccade, pursuit), limits, METHODS.index(method))], Identification.dtype)


def eye_movements(time: ArrayLike, yaw: ArrayLike, pitch: ArrayLike, method: str = "adaptive") -> Array:
    """Label each sample of one recording "fixation", "saccade", "pursuit" or "missing".

    `time` is in seconds and may step unevenly; `yaw` and `pitch` are in degrees, NaN where gaze is lost.
    `method` is "adaptive" or "liang", the growing segments of Liang, Reyes and Lee (2007).
    """
    return np.array(MOVEMENTS).take(movement_codes(time, yaw, pitch, _fitted_identification(method)))


def movement_codes(time: ArrayLike, yaw: ArrayLike, pitch: ArrayLike, how: Array) -> Array:
    """`eye_movements` as codes of MOVEMENTS."""
    time, yaw, pitch = signals(time, yaw=yaw, pitch=pitch)
    return _label(time, yaw, pitch, how, Eye.zeros(1), Sample.zeros(1))


_fitted_identification = cache(identification)


@entry
def _label(time: Array, yaw: Array, pitch: Array, hows: Array, eyes: Array, samples: Array) -> Array:
    """Gaze that no fixation or pursuit covers is a saccade. Lost samples follow the last, to bring out the rest."""
    how = hows[0]
    eye = eyes[0]
    sample = samples[0]
    codes = np.where(np.isfinite(yaw + pitch), np.int8(SACCADE), np.int8(MISSING))
    next_sample = 0
    for index in range(len(time) + 2 * KEPT_BLOCKS):
        if index < len(time):
            sample.time = time[index]
            sample.gaze_yaw = yaw[index]
            sample.gaze_pitch = pitch[index]
        else:
            sample.time = sample.time + 2 * BLOCK
            sample.gaze_yaw = np.nan
        if update_eye(eye, sample, how):
            movement = last_movement(eye, how)
            while next_sample < len(time) and time[next_sample] < movement.path.end:
                if time[next_sample] >= movement.path.start and codes[next_sample] != MISSING:
                    codes[next_sample] = movement.kind
                next_sample += 1
    return codes
