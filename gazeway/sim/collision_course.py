"""Whether the ego would hit an object if it held its speed and its place in the lane."""

from gazeway.core.kernel import kernel
from gazeway.core.maths import clip
from gazeway.core.time import STEP
from gazeway.sim.cars import Car, Control, is_present
from gazeway.sim.sideways import covered, progress_rate

LONGEST_FORECAST = 60.0  # s


@kernel
def collides_within(ego: Car, car: Car, seconds: float) -> bool:
    """The object is taken to finish the changes of speed and lane that it has begun."""
    seconds = min(seconds, LONGEST_FORECAST)
    half_length = (ego.length + car.length) / 2
    half_width = (ego.width + car.width) / 2
    last_y = car.change_to if car.change_progress < 1 else car.y
    if not is_present(car) or abs(clip(ego.y, min(car.y, last_y), max(car.y, last_y)) - ego.y) >= half_width:
        return False
    x = car.s - ego.s
    last_speed = _speed_after(car, seconds)
    if abs(x) - half_length > seconds * max(abs(car.speed - ego.speed), abs(last_speed - ego.speed)):
        return False
    for step in range(round(seconds / STEP)):
        x += (_speed_after(car, (step + 0.5) * STEP) - ego.speed) * STEP
        if abs(x) < half_length and abs(_y_after(car, (step + 1) * STEP) - ego.y) < half_width:
            return True
    return False


@kernel
def _speed_after(car: Car, seconds: float) -> float:
    if car.control == Control.CHANGING:
        share = covered(car.speed_shape, min(car.speed_progress + car.speed_rate * seconds, 1.0))
        return car.speed_from + (car.desired_speed - car.speed_from) * share
    if car.control == Control.STEADY:
        most = car.max_acceleration * seconds
        return car.speed + clip(car.desired_speed - car.speed, -most, most)
    return max(car.speed + car.acceleration * seconds, 0.0)


@kernel
def _y_after(car: Car, seconds: float) -> float:
    if car.change_progress == 1:
        return car.y
    share = covered(car.change_shape, min(car.change_progress + progress_rate(car) * seconds, 1.0))
    return car.change_from + (car.change_to - car.change_from) * share
