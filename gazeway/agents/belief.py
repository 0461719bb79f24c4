"""Belief: each object's last seen position and speed, extrapolated with growing uncertainty."""

import math

from gazeway.agents.parameters import Parameters
from gazeway.agents.state import Belief, Driver
from gazeway.agents.vision import peripheral_acuity
from gazeway.core.kernel import kernel
from gazeway.core.random import uniform
from gazeway.core.records import Array, Row
from gazeway.core.time import STEP
from gazeway.data.objects import ObjectKind
from gazeway.sim.cars import EGO, Car
from gazeway.sim.events import Clock, Event, log

FORGOTTEN = -1
GLIMPSE = 0.2  # of full sight
FIRST_SPEED_SD = 4.0  # m/s


@kernel
def knows(belief: Belief, car: Car) -> bool:
    return belief.identity == car.identity


@kernel
def believed_gap(belief: Belief, car: Car, ego: Car) -> float:
    """Metres between bumpers, ahead or behind; negative when alongside."""
    return abs(belief.s - ego.s) - (car.length + ego.length) / 2


@kernel
def update_beliefs(
    driver: Driver, params: Parameters, beliefs: Row[Belief], cars: Row[Car], weights: Array, clock: Clock
) -> None:
    """`weights` says how well each area is seen now."""
    acuity = peripheral_acuity(driver, params)
    position_rate = STEP / params.position_learning
    speed_rate = STEP / params.speed_learning
    for slot in range(1, len(cars)):
        belief = beliefs[slot]
        car = cars[slot]
        weight = 0.0 if car.hidden else weights[car.area]
        weight = weight if weight == 1 else weight * acuity
        if knows(belief, car):
            _extrapolate(belief, params)
            # The motion of what lies in the path shows only once its optical expansion has been noticed.
            motion_shows = driver.braking.noticed or car.identity != driver.braking.threat
            _learn(belief, car, min(weight * position_rate, 1.0), min(weight * speed_rate, 1.0) * motion_shows)
        elif weight < GLIMPSE and car.identity == driver.braking.threat:
            continue  # from the corner of the eye, only its expansion can give it away
        elif weight > 0 and uniform(driver.stream) * (car.gap + 5) < weight * params.conspicuity * car.width * STEP:
            discover(belief, car, cars[EGO])
            if car.kind == ObjectKind.CYCLIST:
                log(clock, Event.CYCLIST_DETECTED)


@kernel
def discover(belief: Belief, car: Car, ego: Car) -> None:
    """A first sight gives the position. A vehicle is taken to go with the flow until its speed has been learnt."""
    belief.identity = car.identity
    belief.s = car.s
    belief.y = car.y
    belief.speed = car.speed if car.kind >= ObjectKind.OBSTACLE else ego.speed
    belief.acceleration = belief.lateral_speed = 0.0
    belief.position_sd = 1.0
    belief.speed_sd = FIRST_SPEED_SD


@kernel
def _extrapolate(belief: Belief, params: Parameters) -> None:
    belief.speed = max(belief.speed + belief.acceleration * STEP, 0.0)
    belief.acceleration *= 0.9  # nobody expects a change of speed to last
    belief.s += belief.speed * STEP
    belief.speed_sd += params.speed_drift * STEP
    belief.position_sd += belief.speed_sd * STEP
    if belief.position_sd > params.forgetting:
        belief.identity = FORGOTTEN


@kernel
def _learn(belief: Belief, car: Car, position_gain: float, speed_gain: float) -> None:
    belief.s += position_gain * (car.s - belief.s)
    belief.y += position_gain * (car.y - belief.y)
    belief.lateral_speed += position_gain * (car.lateral_speed - belief.lateral_speed)
    belief.position_sd *= 1 - position_gain
    belief.speed += speed_gain * (car.speed - belief.speed)
    belief.acceleration += min(3 * speed_gain, 1.0) * (car.acceleration - belief.acceleration)
    belief.speed_sd *= 1 - speed_gain


@kernel
def awareness(beliefs: Row[Belief], cars: Row[Car]) -> float:
    """How well the beliefs match the objects that matter now, from 0 to 1; 1 on an empty road.

    Objects in the own and the next lanes matter by exp(-gap / 30 m), with the gap taken 3 s on if it is closing, and
    half as much beside the path. A match is exp(-error / 10 m), for the error of the position predicted 2 s on.
    """
    ego = cars[EGO]
    matched = total = 0.05
    for slot in range(1, len(cars)):
        belief = beliefs[slot]
        car = cars[slot]
        closing = ego.speed - car.speed if car.s > ego.s else car.speed - ego.speed
        coming_gap = max(car.gap - 3 * max(closing, 0.0), 0.0)
        if abs(car.lane - ego.lane) <= 1 and coming_gap < 150:
            matters = math.exp(-coming_gap / 30) * (1.0 if car.lane == ego.lane and car.s > ego.s else 0.5)
            total += matters
            if knows(belief, car):
                error = abs(belief.s - car.s + 2 * (belief.speed - car.speed)) + 3 * abs(belief.y - car.y)
                matched += matters * math.exp(-error / 10)
    return matched / total
