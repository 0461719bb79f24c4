"""A monitor modelled on openpilot's (commaai/openpilot at 28ed3f6d). It reads the head's pose, and not the gaze.

openpilot also detects a phone, which these sensors do not.
"""

import math

from gazeway.core.kernel import kernel
from gazeway.core.records import Row
from gazeway.core.time import STEP
from gazeway.data.alerts import MINIMAL_RISK_STOP, NO_ALERT, REMINDER, URGENT
from gazeway.data.areas import EYES_CLOSED
from gazeway.data.sensors import AutomationMode, Detection, Sample
from gazeway.estimators.features import ROUNDING
from gazeway.estimators.monitors.compiled import CompiledMonitor, Decision

LEAST_SPEED = 2.8  # m/s
PITCH_LIMIT = math.degrees(0.32)
YAW_LIMIT = math.degrees(0.45)  # the middle of openpilot's 0.40 to 0.50 rad
LEARNING_SPEED = 13.0  # m/s above which the head's usual pose is learnt
LEARNING_TIME = 60.0  # s of that before the pose is measured from it
FILTER_TIME = 0.25  # s
DRAINS_ABOVE = 0.63
RECOVERS_BELOW = 0.37
SLOWEST_RECOVERY = 1.25  # times the rate of draining, at full awareness
FASTEST_RECOVERY = 5.0  # at none
ALERT_TIMES = (5.0, 8.0, 13.0)  # s of draining
ALERT_TIMES_WITHOUT_FACE = (5.0, 15.0, 25.0)
BRAKES_AFTER = 5.0  # s of the last alert


class OpenpilotState(Decision):
    drained: float  # 1 less openpilot's awareness
    distraction: float  # filtered, 0 to 1
    learnt: float  # s
    usual_pitch: float  # degrees
    usual_yaw: float
    last_alert: float  # s for which it has sounded


@kernel
def openpilot(state: OpenpilotState, samples: Row[Sample], objects: Row[Detection], scale: float) -> None:
    """Awareness a drains from 1 to 0 in 13 s, and recovers at (3.75 (1 - a) + 1.25) times that rate."""
    last = samples[len(samples) - 1]
    has_face = not math.isnan(last.head_pitch) or last.area == EYES_CLOSED
    state.distraction += (_is_distracted(state, last) - state.distraction) * STEP / (FILTER_TIME + STEP)
    first, second, third = ALERT_TIMES if has_face else ALERT_TIMES_WITHOUT_FACE
    rate = STEP / (third * scale)
    if last.automation != AutomationMode.AUTOMATED:
        state.drained = 0.0
    elif state.drained >= 1 - ROUNDING * rate:
        state.drained = 1.0  # only a takeover clears the last alert
    elif last.speed <= LEAST_SPEED:
        state.drained = 0.0
    elif state.distraction > DRAINS_ABOVE or not has_face:
        state.drained += rate
    elif state.distraction < RECOVERS_BELOW:
        recovery = SLOWEST_RECOVERY + (FASTEST_RECOVERY - SLOWEST_RECOVERY) * state.drained
        state.drained = max(state.drained - recovery * rate, 0.0)

    seconds = state.drained * third + ROUNDING
    state.level = scale * state.drained * third / first
    state.last_alert = state.last_alert + STEP if seconds >= third else 0.0
    if state.last_alert > BRAKES_AFTER:
        state.action = MINIMAL_RISK_STOP.value
    else:
        state.action = URGENT.value if seconds >= second else REMINDER.value if seconds >= first else NO_ALERT.value


@kernel
def _is_distracted(state: OpenpilotState, sample: Sample) -> bool:
    is_learnt = state.learnt >= LEARNING_TIME
    pitch = sample.head_pitch - state.usual_pitch * is_learnt
    yaw = sample.head_yaw - state.usual_yaw * is_learnt
    is_distracted = pitch < -PITCH_LIMIT or abs(yaw) > YAW_LIMIT or sample.area == EYES_CLOSED
    if sample.speed > LEARNING_SPEED and not is_distracted and not math.isnan(pitch + yaw):
        state.learnt += STEP
        state.usual_pitch += (sample.head_pitch - state.usual_pitch) * STEP / state.learnt
        state.usual_yaw += (sample.head_yaw - state.usual_yaw) * STEP / state.learnt
    return is_distracted


class Openpilot(CompiledMonitor):
    """Under automation, alerts after 5, 8 and 13 s with the head turned away, and brakes 5 s later."""

    name = "openpilot"
    state = OpenpilotState
    update = openpilot
