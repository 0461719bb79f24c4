"""Braking by two noisy accumulators: one notices optical expansion, the next brakes on unexpected looming."""

import math

from gazeway.agents.belief import discover, knows
from gazeway.agents.gaze import look_at_road
from gazeway.agents.parameters import Parameters
from gazeway.agents.population import delay
from gazeway.agents.state import Belief, Driver
from gazeway.core.kernel import kernel
from gazeway.core.maths import clip
from gazeway.core.random import noise
from gazeway.core.time import STEP
from gazeway.data.objects import ObjectKind
from gazeway.sim.cars import Car
from gazeway.sim.events import Clock, Event, log

ALARMING = 0.15  # 1/s of inverse tau from which a noticed threat draws and holds the eyes
EASING = 4.0  # m/s³ at which braking that is no longer needed is let go
STOPPING_MARGIN = 1.0  # m
FAR_CUE = 4.0  # s ahead within which a cue is noticed in full
RELIANCE = 2.0  # m/s² of trust at which an obstacle's urge to act has fallen by 1/e


@kernel
def expansion(gap: float, closing_speed: float, width: float) -> float:
    """The rate of optical expansion, rad/s, of an object `gap` metres ahead."""
    return width * closing_speed / (gap**2 + width**2 / 4)


@kernel
def looming(gap: float, closing_speed: float) -> float:
    """The relative rate of optical expansion (inverse tau), 1/s, for small angles."""
    return closing_speed / max(gap, 0.5)


@kernel
def expected_looming(gap: float, net_deceleration: float) -> float:
    """The inverse tau that slowing by `net_deceleration` m/s² more than the lead would just absorb: v² = 2 d g."""
    return math.sqrt(2 * max(net_deceleration, 0.0) * max(gap - STOPPING_MARGIN, 0.0)) / max(gap, 0.5)


@kernel
def _nearness(threat: Car, ego: Car, reach: float) -> float:
    """1 up to `reach` seconds ahead, and ever less beyond."""
    return min(reach * (ego.speed + 3) / threat.gap, 1.0)


@kernel
def _is_flagged(driver: Driver, threat: Car, time: float) -> bool:
    """It lies in the road, or an urgent alert points to it."""
    return threat.kind >= ObjectKind.OBSTACLE or time < driver.braking.primed_until


@kernel
def _cue_gain(driver: Driver, params: Parameters) -> float:
    """Load weakens cues, and spares looming (Engström et al. 2017)."""
    return 1 / (1 + params.load_cue * driver.strain)


@kernel
def notice(
    driver: Driver, params: Parameters, belief: Belief, threat: Car, ego: Car, weight: float, clock: Clock
) -> None:
    """dD/dt = weight (|dθ/dt| + cue) - leak + noise. While D is above its threshold, the threat's motion is seen."""
    braking = driver.braking
    if threat.identity != braking.threat:
        braking.threat = threat.identity
        braking.detection = 0.0
        braking.noticed = False
    closing = ego.speed - threat.speed
    threshold = params.expansion_threshold
    cued = threat.braking or _is_flagged(driver, threat, clock.time)
    cue = cued * params.cue_expansion * _nearness(threat, ego, FAR_CUE) * _cue_gain(driver, params)
    drift = weight * (abs(expansion(threat.gap, closing, threat.width)) + cue) - params.expansion_leak
    jitter = threshold * params.evidence_noise * math.sqrt(STEP) * noise(driver.stream)
    braking.detection = clip(braking.detection + drift * STEP + jitter, 0.0, 1.5 * threshold)
    braking.noticed = braking.detection >= threshold
    if braking.noticed and not knows(belief, threat):
        discover(belief, threat, ego)
    was_alarming = braking.urgency > ALARMING
    braking.urgency = looming(threat.gap, closing) * braking.noticed
    if braking.urgency > ALARMING:
        look_at_road(driver.gaze, clock.time + delay(driver, params, params.look_delay), 1.0, clock.time)
        if not was_alarming:
            log(clock, Event.THREAT_NOTICED)


@kernel
def weigh_braking(
    driver: Driver,
    params: Parameters,
    belief: Belief,
    threat: Car,
    ego: Car,
    weight: float,
    trusted: float,
    time: float,
) -> bool:
    """dA/dt = weight (e + cues) - leak - decay A + noise, for e the unexpected inverse tau. True when it fires.

    The driver expects what their own braking, or the `trusted` m/s² of the automation's, will absorb.
    """
    braking = driver.braking
    threshold = driver.traits.looming_threshold
    slowing = max(max(braking.deceleration, -ego.acceleration), trusted)
    expected = expected_looming(threat.gap, params.tolerance + slowing + min(belief.acceleration, 0.0))
    error = braking.urgency - expected
    lights = threat.braking * params.light_cue * _nearness(threat, ego, params.light_reach)
    flag = _is_flagged(driver, threat, time) * params.obstacle_cue * _nearness(threat, ego, FAR_CUE)
    cues = (lights + flag * math.exp(-trusted / RELIANCE)) * _cue_gain(driver, params)
    drift = weight * (error + cues) - params.looming_leak - params.looming_decay * braking.evidence
    jitter = threshold * params.evidence_noise * math.sqrt(STEP) * noise(driver.stream)
    braking.evidence = max(braking.evidence + drift * STEP + jitter, 0.0)
    if braking.urgency < 0.5 * expected or braking.urgency <= 0:
        ease_off(driver)
    if braking.evidence < threshold:
        return False
    braking.evidence = params.looming_reset * threshold
    braking.deceleration = min(slowing + params.brake_gain * max(error + lights, 0.0), driver.traits.max_braking)
    return True


@kernel
def ease_off(driver: Driver) -> None:
    driver.braking.deceleration = max(driver.braking.deceleration - EASING * STEP, 0.0)
