"""The time that each sample stands for, when steps are uneven or samples are missing."""

from gazeway.core.kernel import kernel
from gazeway.core.records import Record


class SampleClock(Record):
    time: float  # s, of the last sample
    interval: float  # s, before that sample
    step: float  # s that the sample stands for
    gap: bool  # whether samples are missing before it


@kernel
def tick(clock: SampleClock, time: float) -> None:
    """A sample stands for the time since the last, unless that is a gap: over 0.25 s and thrice the one before."""
    interval = time - clock.time
    clock.gap = interval > max(0.25, 3 * clock.interval)
    clock.step = clock.interval if clock.gap else max(interval, 0.0)
    clock.time = time
    if interval > 0:
        clock.interval = min(interval, 1.0) if clock.interval == 0 else min(interval, 3 * clock.interval)
