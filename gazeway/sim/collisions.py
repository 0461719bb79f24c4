"""Collisions of the ego. At top speed two objects close by 1.2 m a tick, less than a car's length, so none tunnels."""

import math

from gazeway.core.kernel import kernel
from gazeway.core.maths import clip
from gazeway.core.records import Row
from gazeway.sim.cars import EGO, Car
from gazeway.sim.road import Road, touches_barrier

NO_IMPACT = -1.0


@kernel
def impact_speed(cars: Row[Car], heading: float, road: Road, crowded: bool) -> float:
    """The speed in m/s relative to whatever the ego touches, or NO_IMPACT."""
    ego = cars[EGO]
    if touches_barrier(road, ego.y, ego.width):
        return abs(ego.lateral_speed)
    if crowded:
        for slot in range(1, len(cars)):
            car = cars[slot]
            x = car.s - ego.s
            body_y = ego.y + heading * clip(x, -ego.length / 2, ego.length / 2)
            if abs(x) < (car.length + ego.length) / 2 and abs(car.y - body_y) < (car.width + ego.width) / 2:
                return math.sqrt((car.speed - ego.speed) ** 2 + (car.lateral_speed - ego.lateral_speed) ** 2)
    return NO_IMPACT
