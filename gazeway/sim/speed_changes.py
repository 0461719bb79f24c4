"""A change of speed that follows a shape and takes a given time."""

from gazeway.core.kernel import kernel
from gazeway.core.time import STEP
from gazeway.sim.cars import Car, Control
from gazeway.sim.sideways import advanced, covered

REACHED = 1e-6  # m/s from the desired speed


@kernel
def begin_changing_speed(car: Car, speed: float, duration: float, shape: int) -> None:
    car.control = Control.CHANGING
    car.speed_from = car.speed
    car.desired_speed = speed
    car.speed_progress = 0.0 if duration > 0 else 1.0
    car.speed_rate = 1 / max(duration, STEP)
    car.speed_shape = shape


@kernel
def continue_changing_speed(car: Car) -> float:
    """The acceleration that keeps the car to its shape through the next step."""
    car.speed_progress = advanced(car.speed_progress, car.speed_rate)
    speed = car.speed_from + (car.desired_speed - car.speed_from) * covered(car.speed_shape, car.speed_progress)
    return (speed - car.speed) / STEP


@kernel
def is_changing_speed(car: Car, ahead: float) -> bool:
    """Whether a change that the scenario began is still under way `ahead` seconds from now."""
    if car.control == Control.CHANGING:
        return car.speed_progress + car.speed_rate * ahead < 1
    return car.control == Control.STEADY and abs(car.desired_speed - car.speed) > car.max_acceleration * ahead + REACHED
