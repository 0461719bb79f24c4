"""Warnings of the traffic: a forward collision warning, one that adapts to the gaze and brakes, and a blind spot's.

The figures are assumed, except where they are Euro NCAP's.
"""

from gazeway.core.kernel import kernel
from gazeway.core.records import Row
from gazeway.core.time import STEP
from gazeway.data.alerts import EMERGENCY_BRAKING, LANE_CHANGE_WARNING, NO_ALERT, URGENT
from gazeway.data.areas import is_road
from gazeway.data.sensors import Detection, Sample
from gazeway.estimators.features import elapsed
from gazeway.estimators.monitors.compiled import CompiledMonitor, Decision
from gazeway.estimators.monitors.protocol import BaseMonitor
from gazeway.estimators.monitors.threats import (
    Lead,
    follow_lead,
    is_side_taken,
    nearest_in_path,
    needed_braking,
    time_to_collision,
)

WARNING_TTC = 2.6  # s
LATEST_WARNING = 0.01  # s; keeps the level finite

BRAKING_FROM = 6.0  # m/s² that are needed to avoid the lead
BRAKING_UNTIL = 2.0  # m/s²
BRAKING_TTC = 2.5  # s; with more time left, the driver may yet steer round
BRAKE_DELAY = 0.2  # s

EARLIER = 0.4  # s, while the driver is distracted; Euro NCAP asks for at least 0.2
DISTRACTED_AFTER = 0.5  # s of looking away; Euro NCAP allows up to 1
DISTRACTED_FOR = 1.0  # s after looking back, the least that Euro NCAP allows

SIDE_GAP = 3.0  # m
SIDE_TTC = 3.5  # s


class WarningState(Decision):
    lead: Lead
    time: float  # s
    started: bool
    away: float  # s
    distracted_for: float  # s more


@kernel
def _warn(state: WarningState, last: Sample, objects: Row[Detection], scale: float, earlier: float) -> float:
    """Warn unless the driver already brakes, and return the time to collision."""
    follow_lead(state.lead, objects, nearest_in_path(objects, 0.0))
    ttc = time_to_collision(state.lead, last.speed)
    state.level = 0.0 if last.brake > 0 else WARNING_TTC / max(ttc - earlier, LATEST_WARNING)
    state.action = URGENT.value if state.level >= scale else NO_ALERT.value
    return ttc


@kernel
def collision_warning(state: WarningState, samples: Row[Sample], objects: Row[Detection], scale: float) -> None:
    _warn(state, samples[len(samples) - 1], objects, scale, 0.0)


@kernel
def adaptive_warning(state: WarningState, samples: Row[Sample], objects: Row[Detection], scale: float) -> None:
    """The threshold moves the warning, and never the braking."""
    for index in range(len(samples)):
        duration = elapsed(state, samples[index])
        state.away = 0.0 if is_road(samples[index].area) else state.away + duration
    state.distracted_for = DISTRACTED_FOR + STEP if state.away >= DISTRACTED_AFTER else state.distracted_for - STEP
    earlier = EARLIER * (state.distracted_for > 0)
    last = samples[len(samples) - 1]
    was_braking = state.action == EMERGENCY_BRAKING
    ttc = _warn(state, last, objects, scale, earlier)
    lead = state.lead
    needed = needed_braking(lead.gap, last.speed, lead.speed, lead.braking, BRAKE_DELAY + earlier)
    is_closing = lead.present and last.speed > lead.speed
    begins = needed >= BRAKING_FROM and ttc < BRAKING_TTC + earlier
    if is_closing and (begins or (was_braking and needed >= BRAKING_UNTIL)):
        state.action = EMERGENCY_BRAKING.value


@kernel
def blind_spot_warning(state: Decision, samples: Row[Sample], objects: Row[Detection], scale: float) -> None:
    last = samples[len(samples) - 1]
    is_taken = abs(last.indicator) > 0 and is_side_taken(objects, last.indicator, last.speed, SIDE_GAP, SIDE_TTC)
    state.level = 1.0 * is_taken
    state.action = LANE_CHANGE_WARNING.value if is_taken else NO_ALERT.value


class CollisionWarning(CompiledMonitor):
    """Alerts urgently 2.6 s before a collision with the lead. It ignores the gaze."""

    name = "fcw"
    state = WarningState
    update = collision_warning


class AdaptiveCollisionWarning(CompiledMonitor):
    """A collision warning and emergency braking that come earlier while the driver looks away."""

    name = "adaptive-fcw"
    state = WarningState
    update = adaptive_warning


class BlindSpotWarning(CompiledMonitor):
    """Holds back a lane change while a vehicle is beside the car, or closing in that lane. It has no threshold."""

    name = "blind-spot"
    state = Decision
    update = blind_spot_warning
    at_threshold = BaseMonitor.at_threshold  # type: ignore[assignment]
