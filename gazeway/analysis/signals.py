"""The check of signals that users pass as plain arrays."""

import numpy as np
from numpy.typing import ArrayLike

from gazeway.core.errors import UserError
from gazeway.core.records import Array

_LONGEST_STEP = 1.5  # s; no tracker is slower than 1 Hz
_OPENING_SAMPLES = 100
_FEWEST_STEPS = 6  # to judge the unit of time by


def signals(time: ArrayLike, **channels: ArrayLike) -> list[Array]:
    """`time` and the `channels` of one recording as arrays of floats, checked to belong together."""
    arrays = []
    for name, values in {"time": time, **channels}.items():
        try:
            arrays.append(np.array(values, float))
        except (TypeError, ValueError) as error:
            raise UserError(f"{name} must hold numbers, with NaN where it is missing: {error}.") from error
        if arrays[-1].ndim != 1 or arrays[-1].shape != arrays[0].shape:
            raise UserError(f"{name} has shape {arrays[-1].shape}. Give one value for each sample's time.")
    seconds = arrays[0]
    wrong = ~np.isfinite(seconds)
    wrong[1:] |= seconds[1:] < seconds[:-1]
    if wrong.any():
        raise UserError(f"time is missing or runs backwards at sample {wrong.argmax()}. Give one trial, in order.")
    steps = np.sort(np.diff(seconds[:_OPENING_SAMPLES]))
    if len(steps) >= _FEWEST_STEPS and (step := steps[len(steps) // 2]) > _LONGEST_STEP:  # the median skips pauses
        raise UserError(f"time steps by {step:g} from sample to sample. Give it in seconds.")
    return arrays
