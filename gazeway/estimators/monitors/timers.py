"""The simplest rivals of a driver monitor: a blind timer, and one that times looks away.

Both alert urgently, since a budget counts an urgent alert like any other, and it prevents more than a reminder.
"""

from gazeway.core.kernel import kernel
from gazeway.core.records import Row
from gazeway.core.time import STEP
from gazeway.data.alerts import NO_ALERT, URGENT
from gazeway.data.areas import is_road
from gazeway.data.sensors import Detection, Sample
from gazeway.estimators.features import elapsed
from gazeway.estimators.monitors.compiled import CompiledMonitor, Decision

PERIOD = 180.0  # s
LONGEST_GLANCE = 3.0  # s
_LAST_DIGITS = 1e6  # a reading times this has a fraction that is as good as a random draw


class TimerState(Decision):
    time: float  # s
    started: bool
    counted: float  # s


@kernel
def blind_timer(state: TimerState, samples: Row[Sample], objects: Row[Detection], scale: float) -> None:
    """Each trial begins at a random place in the period, as if the drive had been going on."""
    period = PERIOD * scale
    if not state.started:
        last = samples[len(samples) - 1]
        state.counted = period * ((_LAST_DIGITS * last.steering + _LAST_DIGITS**2 * last.lane_offset) % 1)
        state.started = True
    state.counted += STEP
    state.level = state.counted / PERIOD
    state.action = URGENT.value if state.counted >= period else NO_ALERT.value
    state.counted %= period


@kernel
def eyes_off_timer(state: TimerState, samples: Row[Sample], objects: Row[Detection], scale: float) -> None:
    for index in range(len(samples)):
        duration = elapsed(state, samples[index])
        state.counted = 0.0 if is_road(samples[index].area) else state.counted + duration
    state.level = state.counted / LONGEST_GLANCE
    state.action = URGENT.value if state.level >= scale else NO_ALERT.value


class BlindTimer(CompiledMonitor):
    """Alerts every 3 minutes, whatever happens."""

    name = "timer"
    state = TimerState
    update = blind_timer


class EyesOffTimer(CompiledMonitor):
    """Alerts from 3 s into a look away from the road."""

    name = "eyes-off"
    state = TimerState
    update = eyes_off_timer
