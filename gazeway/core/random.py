"""Counter-based random streams (SplitMix64): a draw depends only on the stream's key and its place in the stream."""

import math
from typing import Annotated

import numpy as np

from gazeway.core.kernel import kernel, rare_kernel
from gazeway.core.records import Record

_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_LOW_16 = np.uint64(0xFFFF)
_EVEN_BYTES = np.uint64(0x00FF00FF00FF00FF)


class Stream(Record):
    counter: Annotated[np.uint64, np.uint64]


@kernel
def _mix(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def _next_bits(stream: Stream) -> np.uint64:
    stream.counter += _STRIDE
    return _mix(stream.counter)


@rare_kernel
def open_stream(stream: Stream, seed: int, driver: int, trial: int, purpose: int) -> None:
    """Key `stream` by four whole numbers, none negative."""
    stream.counter = np.uint64(0)
    for part in (np.uint64(seed), np.uint64(driver), np.uint64(trial), np.uint64(purpose)):
        stream.counter = _next_bits(stream) ^ part
    stream.counter = _next_bits(stream)


@kernel
def uniform(stream: Stream) -> float:
    """Uniform on [0, 1)."""
    return float(np.int64(_next_bits(stream) >> np.uint64(11))) * 2.0**-53


@kernel
def between(stream: Stream, low: float, high: float) -> float:
    return low + (high - low) * uniform(stream)


@kernel
def exponential(stream: Stream, mean: float) -> float:
    return -mean * math.log(1.0 - uniform(stream))


@rare_kernel
def normal(stream: Stream) -> float:
    """Standard normal, by the Box-Muller transform."""
    return math.sqrt(exponential(stream, 2.0)) * math.cos(2 * math.pi * uniform(stream))


@kernel
def noise(stream: Stream) -> float:
    """Bell-shaped, with mean 0 and SD 1, within 3.5: the sum of four uniforms, at a tenth of the cost of `normal`."""
    bits = _next_bits(stream)
    total = (bits & _LOW_16) + (bits >> np.uint64(16) & _LOW_16) + (bits >> np.uint64(32) & _LOW_16)
    return (float(np.int64(total + (bits >> np.uint64(48)))) - 2 * 65535) * (math.sqrt(3) / 65536)


@kernel
def noise_pair(stream: Stream) -> tuple[float, float]:
    """Two independent draws like those of `noise` for the cost of one, in steps of 0.007."""
    bits = _next_bits(stream)
    sums = (bits & _EVEN_BYTES) + (bits >> np.uint64(8) & _EVEN_BYTES)
    sums += sums >> np.uint64(32)  # each of the two low words now holds the sum of four bytes
    first = float(np.int64(sums & _LOW_16))
    second = float(np.int64(sums >> np.uint64(16) & _LOW_16))
    return (first - 2 * 255) * (math.sqrt(3) / 256), (second - 2 * 255) * (math.sqrt(3) / 256)
