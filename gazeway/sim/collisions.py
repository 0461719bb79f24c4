"""Collisions of the ego. At top speed two objects close by 1.2 m a tick, less than a car's length, so none tunnels."""

import math

from gazeway.core.kernel import kernel
from gazeway.core.maths import clip
from gazeway.core.records import Row
from gazeway.sim.cars import EGO, NOBODY, Car
from gazeway.sim.road import Road, touches_barrier

ROADSIDE = -2


@kernel
def touched(cars: Row[Car], heading: float, road: Road, crowded: bool) -> int:
    """The slot of whatever the ego touches, or ROADSIDE, or NOBODY."""
    ego = cars[EGO]
    if touches_barrier(road, ego.y, ego.width):
        return ROADSIDE
    if crowded:
        for slot in range(1, len(cars)):
            car = cars[slot]
            x = car.s - ego.s
            body_y = ego.y + heading * clip(x, -ego.length / 2, ego.length / 2)
            if abs(x) < (car.length + ego.length) / 2 and abs(car.y - body_y) < (car.width + ego.width) / 2:
                return slot
    return NOBODY


@kernel
def impact_speed(cars: Row[Car], slot: int) -> float:
    """m/s between the ego and what it has `touched`."""
    ego = cars[EGO]
    if slot == ROADSIDE:
        return abs(ego.lateral_speed)
    return math.sqrt((cars[slot].speed - ego.speed) ** 2 + (cars[slot].lateral_speed - ego.lateral_speed) ** 2)


@kernel
def is_from_behind(cars: Row[Car], slot: int) -> bool:
    ego = cars[EGO]
    return slot != ROADSIDE and cars[slot].s < ego.s - ego.length / 2 and cars[slot].speed > ego.speed
