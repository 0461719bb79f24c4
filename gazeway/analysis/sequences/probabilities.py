"""The check of probabilities that users give."""

import numpy as np
from numpy.typing import ArrayLike

from gazeway.core.errors import UserError
from gazeway.core.records import Array

_ROUNDING = 1e-3  # by which a row's sum may miss 1


def probabilities(what: str, values: ArrayLike, shape: tuple[int | None, ...]) -> Array:
    """`values` as a read-only array whose rows sum to exactly 1."""
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise UserError(f"The {what} must hold numbers, in rows of equal length.") from None
    if array.ndim != len(shape) or any(
        size not in (None, found) for size, found in zip(shape, array.shape, strict=True)
    ):
        raise UserError(f"The {what} has the shape {array.shape}, but needs {shape}.")
    sums = array.sum(axis=-1, keepdims=True)
    if not (np.all(array >= 0) and np.allclose(sums, 1, atol=_ROUNDING)):
        raise UserError(f"The {what} must hold probabilities: none negative, and each row summing to 1.")
    array /= sums
    array.flags.writeable = False
    return array
