"""Small functions that many kernels share."""

import math

from gazeway.core.kernel import kernel
from gazeway.core.random import Stream, noise


@kernel
def clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@kernel
def varied(stream: Stream, median: float, spread: float) -> float:
    """A skewed, near log-normal draw, as human delays are; `spread` is the SD of its logarithm."""
    return median * math.exp(spread * noise(stream))


@kernel
def wander(stream: Stream, value: float, sd: float, share: float) -> float:
    """One step of an Ornstein-Uhlenbeck process about 0; `share` is the step's length over its time constant."""
    return value * (1 - share) + sd * math.sqrt(2 * share) * noise(stream)
