"""Another road user's sideways motion, to the next lane or within its own."""

import math
from enum import IntEnum

from gazeway.core.enums import names_of
from gazeway.core.kernel import kernel
from gazeway.core.time import STEP
from gazeway.sim.cars import Car, claim_lanes
from gazeway.sim.road import Road

CHANGE_DURATION = 4.0  # s


class Shape(IntEnum):
    CUBIC = 0
    LINEAR = 1
    SINUSOIDAL = 2


SHAPES = names_of(Shape)


@kernel
def covered(shape: int, u: float) -> float:
    """The share of the distance covered after the share `u` of the time."""
    if shape == Shape.CUBIC:
        return u * u * (3 - 2 * u)
    if shape == Shape.SINUSOIDAL:
        return (1 - math.cos(math.pi * u)) / 2
    if shape == Shape.LINEAR:
        return u
    raise NotImplementedError("A Shape has no branch in sim/sideways.py.")


@kernel
def duration_at(shape: int, distance: float, peak_speed: float) -> float:
    """The seconds that a motion takes. Every shape is fastest half way."""
    peak_over_mean = (covered(shape, 0.501) - covered(shape, 0.499)) / 0.002
    return max(peak_over_mean * abs(distance) / peak_speed, STEP)


@kernel
def begin_moving_sideways(car: Car, road: Road, y: float, duration: float, shape: int) -> None:
    car.change_from = car.y
    car.change_to = y
    car.change_progress = 0.0
    car.change_rate = 1 / duration
    car.change_shape = shape
    claim_lanes(car, road, y)


@kernel
def continue_moving_sideways(car: Car, road: Road) -> None:
    """Set the lateral speed that keeps the car on its path through the next step."""
    if car.change_progress == 1:
        car.lateral_speed = 0.0
    else:
        progress = car.change_progress + car.change_rate * STEP
        car.change_progress = 1.0 if progress > 1 - 1e-4 else progress  # a sum of steps may fall just short
        y = car.change_from + (car.change_to - car.change_from) * covered(car.change_shape, car.change_progress)
        car.lateral_speed = (y - car.y) / STEP
        if car.change_progress == 1:
            car.indicator = 0
    claim_lanes(car, road, car.change_to)
