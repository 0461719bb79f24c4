"""The driver's own car: a bicycle model with steady-state understeer. The figures are assumed, for a saloon."""

import math

from gazeway.core.kernel import kernel
from gazeway.core.maths import clip, varied
from gazeway.core.random import Stream
from gazeway.core.records import Record
from gazeway.core.settings import assumed
from gazeway.core.time import TICK
from gazeway.sim.cars import TOP_SPEED, Car

WHEELBASE = 2.8  # m
UNDERSTEER = 0.003  # rad per m/s² of lateral acceleration
MAX_WHEEL = 500.0  # degrees
GRIP = 8.0  # m/s² sideways
FULL_THROTTLE = 3.5  # m/s²
FULL_BRAKE = 9.5  # m/s²
DRAG = 0.5  # m/s² when coasting
RESPONSE_TIME = 0.12  # s, the lag of engine and brakes
CAMBER_TIME = 4.0  # s over which the push of camber and wind changes
BEND_PREVIEW = 4.0  # s
CAMBER_SPEED = 20.0  # m/s from which that push is whole
LEAST_TURNING_SPEED = 0.1  # m/s
MAX_HEADING = 0.8  # rad; the series for sine and cosine below hold to 2% up to here


class CarModel(Record):
    """A scenario's `[car]` table. A spread is the SD of a logarithm."""

    steering_ratio: float = assumed(15.0, "degrees of the steering wheel for each of the road wheels", 5, 30)
    steering_ratio_spread: float = assumed(0.0, "between drivers' cars", high=0.3)
    camber: float = assumed(0.03, "m/s², the SD of the sideways push of camber and wind", high=1)
    camber_spread: float = assumed(0.0, "between trials", high=1)


class Chassis(Record):
    stream: Stream
    steering_ratio: float
    camber: float  # m/s², the SD of `drift`
    heading: float  # rad from the road's direction, left positive
    speed: float  # m/s along the heading
    wheel: float  # degrees, left positive
    lateral_acceleration: float  # m/s²
    road_curvature: float  # 1/m
    coming_curvature: float  # 1/m, the greater in size of that here and that `BEND_PREVIEW` seconds on
    drift: float  # m/s² sideways, from camber and wind


@kernel
def start_chassis(chassis: Chassis, model: CarModel, owner: Stream) -> None:
    """`owner` gives the same draws in all trials of one driver."""
    chassis.steering_ratio = varied(owner, model.steering_ratio, model.steering_ratio_spread)
    chassis.camber = varied(chassis.stream, model.camber, model.camber_spread)


@kernel
def wheel_per_curvature(speed: float, steering_ratio: float) -> float:
    """Degrees of the steering wheel for each 1/m of the path: δ / κ = L + K v², times the ratio."""
    return math.degrees(WHEELBASE + UNDERSTEER * speed**2) * steering_ratio


@kernel
def wheel_for(curvature: float, speed: float, steering_ratio: float) -> float:
    """The steering-wheel angle, in degrees, that holds a path of this curvature."""
    return clip(curvature * wheel_per_curvature(speed, steering_ratio), -MAX_WHEEL, MAX_WHEEL)


@kernel
def move_ego(ego: Car, chassis: Chassis, demand: float) -> None:
    """One tick towards the demanded acceleration: dψ/dt = v (δ / (L + K v²) - κ_road), dy/dt = v sin ψ."""
    speed = chassis.speed
    heading = chassis.heading
    steered = chassis.wheel * (speed**2 / wheel_per_curvature(speed, chassis.steering_ratio))
    chassis.lateral_acceleration = clip(steered + chassis.drift * min(speed * (1 / CAMBER_SPEED), 1.0), -GRIP, GRIP)
    turn = chassis.lateral_acceleration * (TICK / max(speed, LEAST_TURNING_SPEED))
    chassis.heading = clip(heading - chassis.road_curvature * speed * TICK + turn, -MAX_HEADING, MAX_HEADING)

    ego.acceleration += (demand - ego.acceleration) * (TICK / RESPONSE_TIME)
    chassis.speed = clip(speed + ego.acceleration * TICK, 0.0, TOP_SPEED)
    if chassis.speed == 0:
        ego.acceleration = max(ego.acceleration, 0.0)
    cosine = 1 - 0.5 * heading**2
    sine = heading * (1 - heading**2 * (1 / 6))
    ego.speed = chassis.speed * cosine
    ego.lateral_speed = speed * sine
    ego.s += (speed + chassis.speed) * (cosine * TICK / 2)
    ego.y += ego.lateral_speed * TICK
