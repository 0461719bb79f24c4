"""The default monitor's step: weigh each danger, and choose an alert or an intervention."""

import math
from enum import IntEnum
from typing import Annotated

import numpy as np

from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.core.time import STEP
from gazeway.data.alerts import EMERGENCY_BRAKING, LANE_CHANGE_WARNING, MINIMAL_RISK_STOP, NO_ALERT, REMINDER, URGENT
from gazeway.data.sensors import AutomationMode, Detection, Sample
from gazeway.estimators.base import LOST_LIMIT
from gazeway.estimators.monitors.compiled import Decision
from gazeway.estimators.monitors.default.attention import Attention, follow_gaze
from gazeway.estimators.monitors.default.dangers import (
    DANGERS,
    STANDOFF,
    Danger,
    Dangers,
    see_dangers,
    sense_dangers,
    unseen_share,
)
from gazeway.estimators.monitors.threats import is_side_taken

# The range of the inputs, within which the weights were fitted.
WEAKEST = 0.1  # a weaker danger is none
STRONGEST = 3.0
LONGEST_LOOK = 8.0  # s
FIRM_BRAKING = 3.0  # m/s²

# The alerts' times, in s. All are assumed.
LONGEST_AWAY = 5.0  # by hand or with cruise control, whatever the traffic
LONGEST_AWAY_AUTOMATED = 10.0
UNRESPONSIVE = 18.0  # of a look away, after which the car stops
HEEDED_WITHIN = 2.5  # a reminder turns urgent if the eyes are still away by then
ALERT_LENGTH = 3.5
QUIET = 5.0  # from one alert's start to the next
ALERT_MEMORY = 120.0  # over which each alert stops raising the limit for the next
FALLBACK_REMINDERS = 30.0  # between them

MOVING_ACROSS = 0.15  # m/s
RELEASE = 0.6  # the share of the need at which braking began, below which it ends


class OddsInput(IntEnum):
    """Of each danger's log odds."""

    CONSTANT = 0
    LOG_STRENGTH = 1
    AUTOMATED = 2
    BRAKING = 3  # the car already does, 0 to 1
    UNSEEN = 4  # the share of the danger that the driver has not seen
    LOOK_AWAY = 5  # log(1 + its seconds)
    SHARE_AWAY = 6


INPUTS = len(OddsInput)
GAZE_INPUTS = (OddsInput.UNSEEN, OddsInput.LOOK_AWAY, OddsInput.SHARE_AWAY)


class Tuning(Record):
    """What scripts/build_default_monitor.py fits, and what the variant and the threshold set."""

    weights: Annotated[Array, (np.float64, (DANGERS, INPUTS))]
    weights_without_gaze: Annotated[Array, (np.float64, (DANGERS, INPUTS))]
    braking_from: float  # m/s² needed, from which it brakes for a driver who has seen the danger
    braking_from_unseen: float  # and for one who has not
    emergency_from: float  # m/s² needed, from which that braking is full
    side_gap: float  # m to a vehicle in the next lane, within which it holds a lane change back
    side_ttc: float  # s, the same
    checked_for: float  # s after a look to that side in which it trusts a driver who is not moving across
    reads_gaze: bool
    reads_traffic: bool
    scale: float  # the odds of the threshold


class DefaultState(Decision):
    attention: Attention
    dangers: Dangers
    inputs: Annotated[Array, (np.float64, (DANGERS, INPUTS))]  # zeros for a danger that is absent
    alert: int
    quiet_for: float  # s until another alert may begin
    recent_alerts: float
    braking: int  # the action with which it brakes


@kernel
def default_policy(state: DefaultState, samples: Row[Sample], objects: Row[Detection], tunings: Row[Tuning]) -> None:
    tuning = tunings[0]
    attention = state.attention
    last = samples[len(samples) - 1]
    for index in range(len(samples)):
        follow_gaze(attention, samples[index])
    state.fallback = tuning.reads_gaze and attention.stale >= LOST_LIMIT
    has_gaze = tuning.reads_gaze and not state.fallback
    away = attention.away * has_gaze
    sense_dangers(state.dangers, last, objects)
    see_dangers(state.dangers, has_gaze and away == 0)

    odds = _weigh(state, last, tuning, has_gaze)
    longest_away = LONGEST_AWAY_AUTOMATED if last.automation == AutomationMode.AUTOMATED else LONGEST_AWAY
    state.level = max(odds, away / longest_away)
    patience = max(tuning.scale, 1.0)
    limit = tuning.scale * (1 + state.recent_alerts**2)
    wanted = NO_ALERT.value
    if odds >= limit:
        wanted = URGENT.value
    elif away >= longest_away * patience or (state.fallback and _fallback_reminder_is_due(attention)):
        wanted = REMINDER.value
    state.action = _sound(state, wanted, away)
    if away >= UNRESPONSIVE * patience:
        state.action = MINIMAL_RISK_STOP.value
    if tuning.reads_traffic:
        _intervene(state, last, objects, tuning, has_gaze)


@kernel
def _weigh(state: DefaultState, last: Sample, tuning: Tuning, has_gaze: bool) -> float:
    """The odds that an alert now prevents a crash, Σ exp(weights · inputs), over those at which one is worth giving."""
    dangers = state.dangers
    weights = tuning.weights if has_gaze else tuning.weights_without_gaze
    odds = 0.0
    for danger in range(DANGERS):
        inputs = state.inputs[danger]
        strength = dangers.strengths[danger]
        if not strength > WEAKEST or not (tuning.reads_traffic or danger == Danger.HIDDEN):
            inputs[OddsInput.CONSTANT] = 0.0
            continue
        inputs[OddsInput.CONSTANT] = 1.0
        inputs[OddsInput.LOG_STRENGTH] = math.log(min(strength, STRONGEST))
        inputs[OddsInput.AUTOMATED] = last.automation == AutomationMode.AUTOMATED
        inputs[OddsInput.BRAKING] = min(-last.acceleration / FIRM_BRAKING, 1.0) if last.acceleration < 0 else 0.0
        inputs[OddsInput.UNSEEN] = unseen_share(dangers, danger) * (danger != Danger.HIDDEN)
        inputs[OddsInput.LOOK_AWAY] = math.log1p(min(state.attention.away, LONGEST_LOOK))
        inputs[OddsInput.SHARE_AWAY] = state.attention.share_away
        log_odds = 0.0
        for column in range(INPUTS):
            log_odds += weights[danger, column] * inputs[column]
        if danger != Danger.HIDDEN or (has_gaze and state.attention.away > 0):  # else there is nothing new to look at
            odds += math.exp(log_odds)
    return odds


@kernel
def _sound(state: DefaultState, wanted: int, away: float) -> int:
    """An alert lasts a while, and a quiet follows, which only a rise from a reminder may break."""
    state.quiet_for -= STEP
    state.recent_alerts *= 1 - STEP / ALERT_MEMORY
    if wanted != NO_ALERT and (state.quiet_for <= 0 or (wanted == URGENT and state.alert == REMINDER)):
        state.alert = wanted
        state.quiet_for = QUIET
        state.recent_alerts += 1
    sounded = QUIET - state.quiet_for
    if state.quiet_for <= 0 or sounded >= ALERT_LENGTH:
        return NO_ALERT.value
    if HEEDED_WITHIN <= sounded < away:
        state.alert = URGENT.value
    return state.alert


@kernel
def _intervene(state: DefaultState, last: Sample, objects: Row[Detection], tuning: Tuning, has_gaze: bool) -> None:
    """Brake early and gently, which spares a follower, and fully only if that will not do. Hold unsafe lane changes."""
    needed = state.dangers.needed
    unseen = unseen_share(state.dangers, Danger.CLOSING.value)
    begins_at = tuning.braking_from + unseen * (tuning.braking_from_unseen - tuning.braking_from)
    is_braking = state.braking != NO_ALERT
    is_short = needed >= begins_at and needed > -last.acceleration
    is_at_lead = state.dangers.lead.present and state.dangers.lead.gap < STANDOFF
    goes_on = needed >= RELEASE * tuning.braking_from_unseen or (is_at_lead and has_gaze and state.attention.away > 0)
    if not (is_short or (is_braking and goes_on)):
        state.braking = NO_ALERT.value
    elif needed >= tuning.emergency_from * (RELEASE if state.braking == EMERGENCY_BRAKING else 1.0):
        state.braking = EMERGENCY_BRAKING.value
    else:
        state.braking = MINIMAL_RISK_STOP.value

    side = last.indicator
    checked_at = state.attention.left_checked_at if side > 0 else state.attention.right_checked_at
    has_checked = has_gaze and checked_at > max(last.time - tuning.checked_for, 0.0)
    is_unaware = abs(side) > 0 and (not has_checked or side * state.dangers.lateral_speed > MOVING_ACROSS)
    if is_unaware and is_side_taken(objects, side, last.speed, tuning.side_gap, tuning.side_ttc):
        state.action = LANE_CHANGE_WARNING.value
    elif state.braking != NO_ALERT:
        state.action = state.braking


@kernel
def _fallback_reminder_is_due(attention: Attention) -> bool:
    """In the first step of each period, with half a step to spare for rounding."""
    return (attention.stale - LOST_LIMIT) % FALLBACK_REMINDERS < 1.5 * STEP
