"""Perception: looking turns what is there into beliefs. An object ahead is seen to close in as its image grows."""

import math

from gazeway.agents.belief import discover, extrapolate, knows, learn_position, learn_speed
from gazeway.agents.gaze import look_at_road
from gazeway.agents.load import cue_strength
from gazeway.agents.situation import Situation
from gazeway.agents.vision import peripheral_acuity, viewpoint
from gazeway.core.kernel import kernel
from gazeway.core.maths import clip
from gazeway.core.random import noise, uniform
from gazeway.core.records import Array
from gazeway.core.time import STEP
from gazeway.data.areas import FRONT, LEFT_MIRROR, RIGHT_MIRROR, is_road
from gazeway.data.objects import ObjectKind
from gazeway.sim.cars import EGO, NOBODY, Car
from gazeway.sim.events import Event, log

GLIMPSE = 0.2  # of full sight; with less, only its expansion gives the object ahead away
EYE_TO_BUMPER = 5.0  # m added to a gap, so that an object alongside has a finite angular size
NEAREST_GAP = 0.5  # m
EVIDENCE_CEILING = 1.5  # thresholds
CREEPING = 3.0  # m/s added to the speed, so that a cue has a reach at a standstill too


@kernel
def expansion(gap: float, closing_speed: float, width: float) -> float:
    """The rate of optical expansion, rad/s, of an object `gap` metres ahead."""
    return width * closing_speed / (gap**2 + width**2 / 4)


@kernel
def looming(gap: float, closing_speed: float) -> float:
    """The relative rate of optical expansion (inverse tau), 1/s, for small angles."""
    return closing_speed / max(gap, NEAREST_GAP)


@kernel
def nearness(gap: float, speed: float, reach: float) -> float:
    """1 up to `reach` seconds ahead, and ever less beyond."""
    return min(reach * (speed + CREEPING) / max(gap, NEAREST_GAP), 1.0)


@kernel
def perceive(situation: Situation) -> None:
    """dx̂/dt = v̂ + w (x - x̂) / τ_position and dv̂/dt = â + w (v - v̂) / τ_speed, for w how well the object is seen."""
    driver = situation.driver
    params = situation.params
    cars = situation.cars
    ego = cars[EGO]
    weights = situation.sight[viewpoint(driver, situation.clock.time)]
    acuity = peripheral_acuity(driver, params)
    watched = _nearest_in_path(situation)
    watched_rate = _notice_closing(situation, watched, weights)
    _note_mirrors(situation)
    position_rate = STEP / params.position_learning
    speed_rate = STEP / params.speed_learning
    unseeing = driver.eyes.unseeing
    looms = watched if driver.perception.noticed else NOBODY  # which even a look that fails does not miss
    ahead_weight = 0.0 if unseeing else weights[FRONT] * acuity
    tangent = math.radians(params.periphery)
    for slot in range(1, len(cars)):
        belief = situation.beliefs[slot]
        car = cars[slot]
        weight = weights[car.area]
        weight = 0.0 if car.hidden | (unseeing & (slot != looms)) else weight if weight == 1 else weight * acuity
        if car.s > ego.s and not car.hidden:  # far ahead, the next lane is near the line of sight
            central = (tangent * car.gap) ** 2
            weight = max(weight, ahead_weight * central / (central + (car.y - ego.y) ** 2 + 1e-9))
        if knows(belief, car):
            extrapolate(belief, params)
            if weight > 0:
                learn_position(belief, car, min(weight * position_rate, 1.0))
                # Close by, passing motion is plain to see, and so is its absence.
                evident = max(abs(car.speed - ego.speed), abs(car.speed - belief.speed))
                passing_rate = STEP * evident / (car.gap + EYE_TO_BUMPER)
                rate = watched_rate if slot == watched else speed_rate + passing_rate
                learn_speed(belief, car, min(weight * rate, 1.0), params)
                if rate == 0:  # a lead that is not seen to close in keeps its speed, and that too is knowledge
                    belief.speed_sd *= 1 - min(weight * speed_rate, 1.0)
        elif weight > 0 and _catches_the_eye(situation, car, weight, slot == watched):
            discover(belief, car, _first_impression(situation, car), params)
            if car.lane == ego.lane and car.s > ego.s:
                _size_up(situation, car)
            if car.kind == ObjectKind.CYCLIST:
                log(situation.clock, Event.CYCLIST_DETECTED)


@kernel
def _first_impression(situation: Situation, car: Car) -> float:
    """Its speed. The other lanes are taken to go as fast as the driver would like to, but close by the truth shows."""
    ego = situation.cars[EGO]
    flow_speed = ego.speed if car.lane == ego.lane else max(ego.speed, situation.automation.set_speed)
    return car.speed + (flow_speed - car.speed) * min(car.gap / situation.params.plain_within, 1.0)


@kernel
def _size_up(situation: Situation, car: Car) -> None:
    """Something new in the lane ahead, and not far off, holds eyes that are on the road for a moment."""
    time = situation.clock.time
    is_near = car.gap < situation.params.sizing_up_within * situation.cars[EGO].speed
    if is_near and is_road(situation.driver.eyes.area):
        look_at_road(situation.driver.gaze, time, situation.params.threat_look, time)


@kernel
def _note_mirrors(situation: Situation) -> None:
    driver = situation.driver
    if driver.eyes.area == LEFT_MIRROR:
        driver.perception.left_seen_at = situation.clock.time
    elif driver.eyes.area == RIGHT_MIRROR:
        driver.perception.right_seen_at = situation.clock.time


@kernel
def _catches_the_eye(situation: Situation, car: Car, weight: float, is_watched: bool) -> bool:
    """At the rate w · conspicuity · angular width, or at once when its expansion has been noticed."""
    perception = situation.driver.perception
    if is_watched and (perception.noticed or weight < GLIMPSE):
        return perception.noticed
    rate = weight * situation.params.conspicuity * car.width / (car.gap + EYE_TO_BUMPER)
    return uniform(perception.stream) < rate * STEP


@kernel
def _nearest_in_path(situation: Situation) -> int:
    """The object whose image would expand on the retina, whether or not the driver knows of it."""
    cars = situation.cars
    ego = cars[EGO]
    nearest = NOBODY
    rank = len(situation.order) - 1
    while situation.order[rank] != EGO:  # from the front, so that the last one found is the nearest
        slot = situation.order[rank]
        car = cars[slot]
        in_path = abs(car.y - ego.y) < (ego.width + car.width) / 2 + situation.params.side_margin
        nearest = slot if in_path & (not car.hidden) & (car.gap > 0) else nearest
        rank -= 1
    return nearest


@kernel
def _notice_closing(situation: Situation, slot: int, weights: Array) -> float:
    """dD/dt = (w (|dθ/dt| + cue) - leak) / threshold + noise. Returns the gain per step with which its speed is learnt.

    The gain is 0 until D reaches 1. For a small, far image the threshold and the leak are shares of its size θ.
    """
    driver = situation.driver
    params = situation.params
    perception = driver.perception
    if slot == NOBODY:
        perception.watched = NOBODY
        perception.noticed = False
        perception.looming = 0.0
        return 0.0
    ego = situation.cars[EGO]
    car = situation.cars[slot]
    if car.identity != perception.watched:
        perception.watched = car.identity
        perception.expansion = 0.0
    closing = ego.speed - car.speed
    rate = abs(expansion(car.gap, closing, car.width))
    size = car.width / car.gap
    threshold = min(params.expansion_threshold, params.distance_threshold * size)
    leak = min(params.expansion_leak, params.distance_leak * size)
    cue = 0.0
    if car.braking or situation.clock.time < driver.braking.primed_until:
        cue = params.cue_expansion * nearness(car.gap, ego.speed, params.cue_reach) * cue_strength(driver, params)
    drift = (weights[car.area] * (rate + cue) - leak) / threshold
    jitter = params.evidence_noise * math.sqrt(STEP) * noise(perception.stream)
    perception.expansion = clip(perception.expansion + drift * STEP + jitter, 0.0, EVIDENCE_CEILING)
    perception.noticed = perception.expansion >= 1
    perception.looming = looming(car.gap, closing) * perception.noticed
    return STEP * (1 / params.speed_learning + rate / params.plain_expansion) * perception.noticed
