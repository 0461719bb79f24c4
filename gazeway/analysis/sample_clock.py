"""The time that each sample stands for, when steps are uneven or samples are missing."""

import numpy as np

from gazeway.core.kernel import entry, kernel
from gazeway.core.records import Array, Record

SHORTEST_GAP = 0.25  # s
GAP_STEPS = 3  # an interval is a gap only if it is also this many times the one before
LONGEST_FIRST_INTERVAL = 1.0  # s; no recording is slower
_OPENING_SAMPLES = 200  # that tell a recording's usual step


class SampleClock(Record):
    time: float  # s, of the last sample
    interval: float  # s, before that sample
    step: float  # s that the sample stands for
    gap: bool  # whether samples are missing before it


@kernel
def tick(clock: SampleClock, time: float) -> None:
    """A sample stands for the time since the last, unless that is a gap."""
    interval = time - clock.time
    clock.gap = interval > max(SHORTEST_GAP, GAP_STEPS * clock.interval)
    clock.step = clock.interval if clock.gap else max(interval, 0.0)
    clock.time = time
    if interval > 0:
        clock.interval = min(interval, LONGEST_FIRST_INTERVAL if clock.interval == 0 else GAP_STEPS * clock.interval)


def usual_step(time: Array) -> float:
    """The usual time from one sample of a recording to the next, in s."""
    return float(np.median(np.diff(time[:_OPENING_SAMPLES]))) if len(time) > 1 else 0.0


def running_clock(time: Array) -> Array:
    """An array of one `SampleClock` that already runs at the recording's pace, one step before its first sample."""
    step = usual_step(time)
    return np.array([(time[0] - step, step, step, False)], SampleClock.dtype)


def sample_ends(time: Array) -> Array:
    """When each sample of a recording stops counting: at the next, or after one step at a gap or the end."""
    return _sample_ends(np.array(time, float), running_clock(time))


@entry
def _sample_ends(time: Array, clocks: Array) -> Array:
    clock = clocks[0]
    ends = np.empty(len(time))
    tick(clock, time[0])
    for index in range(1, len(time)):
        tick(clock, time[index])
        ends[index - 1] = time[index - 1] + clock.step
    ends[-1] = time[-1] + clock.interval
    return ends
