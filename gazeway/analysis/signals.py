"""The check of signals that users pass as plain arrays."""

import numpy as np
from numpy.typing import ArrayLike

from gazeway.core.errors import UserError
from gazeway.core.records import Array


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
    wrong = ~np.isfinite(arrays[0])
    wrong[1:] |= arrays[0][1:] < arrays[0][:-1]
    if wrong.any():
        raise UserError(f"time is missing or runs backwards at sample {wrong.argmax()}. Give one trial, in order.")
    # No tracker is slower than 1 Hz, and the median passes over pauses.
    steps = np.sort(arrays[0][1:100] - arrays[0][:-1][:99])
    if len(steps) > 5 and (step := steps[len(steps) // 2]) > 1.5:
        raise UserError(f"time steps by {step:g} from sample to sample. Give it in seconds.")
    return arrays
