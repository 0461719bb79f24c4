"""Another road user's sideways motion, to the next lane or within its own."""

import math
from enum import IntEnum

from gazeway.core.enums import names_of
from gazeway.core.kernel import kernel, rare_kernel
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
def advanced(progress: float, rate: float) -> float:
    """The share of a motion's time that has passed after another step."""
    progress += rate * STEP
    return 1.0 if progress > 1 - 1e-4 else progress  # a sum of steps may fall just short


@kernel
def duration_at(shape: int, distance: float, peak_speed: float) -> float:
    """The seconds that a motion takes. Every shape is fastest half way."""
    peak_over_mean = (covered(shape, 0.501) - covered(shape, 0.499)) / 0.002
    return max(peak_over_mean * abs(distance) / peak_speed, STEP)


@kernel
def duration_at_acceleration(shape: int, distance: float, peak_acceleration: float) -> float:
    """The same for a curved shape, which accelerates hardest at its start: y = a t² / 2 there."""
    start = 1e-4
    return max(math.sqrt(2 * covered(shape, start) / start**2 * abs(distance) / peak_acceleration), STEP)


@kernel
def progress_rate(car: Car) -> float:
    """The share of its sideways motion that a second takes."""
    return car.change_rate * car.speed if car.change_by_distance else car.change_rate


@kernel
def begin_moving_sideways(car: Car, road: Road, y: float, duration: float, shape: int) -> None:
    car.change_from = car.y
    car.change_to = y
    car.change_progress = 0.0
    car.change_rate = 1 / duration
    car.change_shape = shape
    car.change_by_distance = car.change_along_path = False
    claim_lanes(car, road, y)


@rare_kernel
def continue_moving_sideways(car: Car, road: Road) -> None:
    """Set the lateral speed that keeps the car on its path through the next step."""
    if car.change_progress == 1:
        car.lateral_speed = 0.0
    else:
        car.change_progress = advanced(car.change_progress, progress_rate(car))
        y = car.change_from + (car.change_to - car.change_from) * covered(car.change_shape, car.change_progress)
        car.lateral_speed = (y - car.y) / STEP
        if car.change_along_path:
            car.s -= (car.speed - math.sqrt(max(car.speed**2 - car.lateral_speed**2, 0.0))) * STEP
        if car.change_progress == 1:
            car.indicator = 0
    claim_lanes(car, road, car.change_to)
