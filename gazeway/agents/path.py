"""What lies in the path that the driver means to take."""

import math

from gazeway.agents.belief import believed_gap, knows
from gazeway.agents.state import Belief, Driver
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Row
from gazeway.sim.cars import EGO, NOBODY, Car
from gazeway.sim.road import Road
from gazeway.sim.scene import PATH_MARGIN

ANTICIPATION = 0.7  # s of another's sideways motion that the driver reckons with


@kernel
def _in_path(driver: Driver, road: Road, ego: Car, car: Car, gap: float, y: float, speed: float) -> bool:
    """It is in the lane steered for, or in the way for longer than steering takes to clear it."""
    reach = (ego.width + car.width) / 2 + PATH_MARGIN
    overlap = reach - abs(y - ego.y)
    time_to_clear = driver.steering.preview * overlap / reach
    in_the_way = (overlap > 0) & (gap < 2 + (ego.speed - speed) * time_to_clear)
    return (abs(y - driver.steering.lane * road.lane_width) < reach) | in_the_way


@kernel
def believed_lead(driver: Driver, beliefs: Row[Belief], cars: Row[Car], road: Road) -> int:
    ego = cars[EGO]
    lead = NOBODY
    nearest = math.inf
    for slot in range(1, len(cars)):
        belief = beliefs[slot]
        car = cars[slot]
        y = belief.y + ANTICIPATION * belief.lateral_speed
        in_path = _in_path(driver, road, ego, car, believed_gap(belief, car, ego), y, belief.speed)
        nearer = knows(belief, car) & (belief.s > ego.s) & (belief.s < nearest) & in_path
        lead = slot if nearer else lead
        nearest = belief.s if nearer else nearest
    return lead


@kernel
def visible_threat(driver: Driver, cars: Row[Car], order: Array, road: Road) -> int:
    """The object whose image would expand on the retina, whether or not the driver knows of it."""
    ego = cars[EGO]
    threat = NOBODY
    rank = len(order) - 1
    while order[rank] != EGO:  # from the front, so that the last one found is the nearest
        car = cars[order[rank]]
        in_path = _in_path(driver, road, ego, car, car.gap, car.y + ANTICIPATION * car.lateral_speed, car.speed)
        threat = order[rank] if (not car.hidden) & (car.gap > 0) & in_path else threat
        rank -= 1
    return threat
