"""Braking: beliefs call for an acceleration, and each press of the brake waits for evidence that it is needed."""

import math

from gazeway.agents.conflict import SIDEWAYS, wanted_speed
from gazeway.agents.load import cue_strength
from gazeway.agents.perception import nearness
from gazeway.agents.situation import Situation
from gazeway.agents.state import Foot
from gazeway.agents.takeover import is_reorienting
from gazeway.core.kernel import kernel
from gazeway.core.maths import clip
from gazeway.core.random import noise
from gazeway.core.time import STEP
from gazeway.data.areas import is_road
from gazeway.data.sensors import AutomationMode
from gazeway.sim.cars import EGO, NOBODY
from gazeway.sim.chassis import DRAG, FULL_BRAKE
from gazeway.sim.idm import free_road
from gazeway.sim.traffic import STANDING

LEAST_DELIBERATION = 0.2  # of `surprise_time`
COASTING_IN = 2.0  # the driver lifts off where this many times the drag would match the lead's speed
CREEPING_UP = 3.0  # m/s


@kernel
def braking_response(required: float, comfortable: float, overbraking: float) -> float:
    """m/s² = required² / comfortable, as in the IDM: less than is required while that is mild, and more when it is not.

    Either way the required deceleration moves towards the comfortable one. It is exceeded by `overbraking` at most.
    """
    return required * min(required / comfortable, overbraking)


@kernel
def gap_keeping(gap: float, wanted_gap: float, acceleration: float, most_braking: float) -> float:
    """m/s² = a (1 - (wanted gap / gap)²), with a limit: a gap that is merely short is no reason to brake hard."""
    return max(acceleration * (1 - (wanted_gap / max(gap, 0.1)) ** 2), -most_braking)


@kernel
def _left_to_driver(situation: Situation) -> float:
    """The required deceleration, less what the automation is expected to see to.

    The limit on that keeps a slow conflict from being left until contact.
    """
    required = situation.driver.conflict.required_deceleration
    if not _relies_on_automation(situation):
        return required
    limit = _closing_speed(situation) / (2 * situation.params.trust_limit)
    return max(required - min(situation.driver.traits.trust, limit), 0.0)


@kernel
def _relies_on_automation(situation: Situation) -> bool:
    return situation.automation.mode == AutomationMode.AUTOMATED and not situation.automation.requesting


@kernel
def _closing_speed(situation: Situation) -> float:
    lead = situation.driver.conflict.lead
    return 0.0 if lead == NOBODY else max(situation.cars[EGO].speed - situation.beliefs[lead].speed, 0.0)


@kernel
def _routine_acceleration(situation: Situation) -> float:
    """Keep the wanted speed and the time gap, and slow with a lead that brakes."""
    driver = situation.driver
    params = situation.params
    conflict = driver.conflict
    speed = situation.cars[EGO].speed
    kept_speed = wanted_speed(situation) * (1 + driver.limbs.speed_excess)
    routine = max(params.acceleration * free_road(speed, kept_speed), -DRAG)
    if routine > params.blind_acceleration and not is_road(driver.eyes.area):
        routine = params.blind_acceleration
    if conflict.lead == NOBODY:
        return routine

    lead = situation.beliefs[conflict.lead]
    closing = _closing_speed(situation)
    opening = max(lead.speed - speed, 0.0)
    standing_gap = params.merging_gap if driver.lane_change.forced else params.standing_gap
    steady_gap = standing_gap + max(driver.traits.headway * speed - params.opening_time * opening, 0.0)
    wanted_gap = steady_gap + closing**2 / (2 * COASTING_IN * DRAG)
    lead_braking = clip(-lead.acceleration, 0.0, driver.traits.comfortable_braking)
    most_braking = params.falling_back + lead_braking * (driver.limbs.foot == Foot.ON_BRAKE)
    routine = min(routine, gap_keeping(conflict.gap, wanted_gap, params.acceleration, most_braking))
    if lead_braking > params.evident_braking and closing > 0:  # the nearer the lead, the more it is matched
        routine = min(routine, -params.lead_matching * lead_braking * min(steady_gap / max(conflict.gap, 0.1), 1.0))
    if driver.lane_change.forced:  # nobody speeds up towards what they are waiting to go round
        routine = min(routine, params.acceleration * max(free_road(speed, CREEPING_UP), 0.0))
    return routine


@kernel
def desired_acceleration(situation: Situation) -> float:
    """Routine driving gives way as a conflict asks for braking."""
    driver = situation.driver
    params = situation.params
    routine = 0.0 if _relies_on_automation(situation) else _routine_acceleration(situation)
    required = _left_to_driver(situation)
    comfortable = driver.traits.comfortable_braking
    if required > comfortable and is_reorienting(driver, params, situation.clock.time):
        response = braking_response(required, comfortable, math.inf)
        response += params.takeover_overreaction * (response - required)
    else:
        response = braking_response(required, comfortable, params.overbraking)
    hardest = clip(params.braking_reserve * required, driver.traits.max_braking, FULL_BRAKE + DRAG)
    return max(min(routine, routine * (1 - min(required / comfortable, 1.0)) - response), -hardest)


@kernel
def weigh_braking(situation: Situation) -> None:
    """Set the foot's target. Easing off needs no evidence, and each harder press does:

    dA/dt = (missing braking + alarm - tolerance) / gain + cues - leak - decay A + noise. The tolerance and the decay
    fall away while the driver is ready to brake: on the pedal, at a crawl, after a takeover, or behind a blockage.
    The threshold stands for surprise, and collapses the longer the driver has followed the conflict: sooner
    for a light touch than for a hard press.
    """
    driver = situation.driver
    params = situation.params
    braking = driver.braking
    braking.desired = desired_acceleration(situation)
    needed = -braking.desired
    deliberation = params.surprise_time * clip(needed / params.light_touch, LEAST_DELIBERATION, 1.0)
    surprise = math.exp(-((driver.conflict.followed_for / deliberation) ** 2))
    threshold = driver.traits.looming_threshold * surprise
    is_braking = braking.deceleration > 0
    ego = situation.cars[EGO]
    present = max(braking.deceleration, DRAG)
    expects_trouble = driver.lane_change.forced or is_reorienting(driver, params, situation.clock.time)
    is_ready = driver.limbs.foot != Foot.ON_THROTTLE or ego.speed < params.crawling_speed or expects_trouble
    alarm = params.alarm_gain * max(driver.conflict.required_deceleration - params.emergency, 0.0)
    if situation.automation.mode == AutomationMode.AUTOMATED:
        is_ready = False
        alarm = 0.0
        present = max(present, -ego.acceleration)

    if needed > present:
        drift = (needed - present + alarm) / params.brake_gain + _cues(situation) - params.looming_leak
        if not is_ready:
            drift -= surprise * driver.traits.tolerance / params.brake_gain + params.looming_decay * braking.evidence
        jitter = threshold * params.evidence_noise * math.sqrt(STEP) * noise(braking.stream)
        braking.evidence = max(braking.evidence + drift * STEP + jitter, 0.0)
        if braking.evidence >= threshold:
            braking.evidence = params.looming_reset * threshold
            braking.deceleration = needed
    elif is_braking:
        braking.deceleration += (needed - braking.deceleration) * (STEP / params.brake_release)
        is_held = ego.speed < STANDING and needed > 0
        braking.deceleration = max(braking.deceleration, params.falling_back) if is_held else braking.deceleration
        braking.deceleration *= braking.deceleration > DRAG
    else:
        braking.evidence *= 1 - min(params.looming_decay * STEP, 1.0)
    driver.limbs.target_acceleration = (
        -braking.deceleration if braking.deceleration > 0 else max(braking.desired, -DRAG)
    )


@kernel
def _cues(situation: Situation) -> float:
    """Brake lights, a cut-in and an urgent alert, in 1/s. Load weakens cues but not looming (Engström et al. 2017)."""
    driver = situation.driver
    params = situation.params
    if driver.conflict.lead == NOBODY:
        return 0.0
    lead = situation.cars[driver.conflict.lead]
    speed = situation.cars[EGO].speed
    sees_lights = lead.braking and driver.perception.noticed
    lights = sees_lights * params.light_cue * nearness(lead.gap, speed, params.light_reach)
    is_primed = situation.clock.time < driver.braking.primed_until
    alert = is_primed * params.obstacle_cue * nearness(lead.gap, speed, params.cue_reach)
    belief = situation.beliefs[driver.conflict.lead]
    offset = belief.y - driver.steering.lane * situation.road.lane_width
    cuts_in = abs(belief.lateral_speed) >= SIDEWAYS and offset * belief.lateral_speed < 0
    intrusion = cuts_in * params.cut_in_cue * nearness(lead.gap, speed, params.light_reach)
    return (lights + alert + intrusion) * cue_strength(driver, params)
