"""Belief: each object's last seen position and speed, extrapolated with growing uncertainty."""

from gazeway.agents.parameters import Parameters
from gazeway.agents.state import Belief
from gazeway.core.kernel import kernel
from gazeway.core.time import STEP
from gazeway.sim.cars import Car

FORGOTTEN = -1
FIRST_POSITION_SD = 1.0  # m


@kernel
def knows(belief: Belief, car: Car) -> bool:
    return belief.identity == car.identity


@kernel
def believed_gap(belief: Belief, car: Car, ego: Car) -> float:
    """Metres between bumpers, ahead or behind; negative when alongside."""
    return abs(belief.s - ego.s) - (car.length + ego.length) / 2


@kernel
def discover(belief: Belief, car: Car, expected_speed: float, params: Parameters) -> None:
    """A first sight gives the position. Whatever the object is, its speed has yet to be learnt."""
    belief.identity = car.identity
    belief.s = car.s
    belief.y = car.y
    belief.speed = expected_speed
    belief.acceleration = belief.lateral_speed = 0.0
    belief.position_sd = FIRST_POSITION_SD
    belief.speed_sd = params.first_speed_sd


@kernel
def extrapolate(belief: Belief, params: Parameters) -> None:
    """One step of dx/dt = v, dv/dt = a, da/dt = -a / τ. An object that has grown too uncertain is forgotten."""
    fading = 1 - STEP / params.acceleration_memory
    belief.speed = max(belief.speed + belief.acceleration * STEP, 0.0)
    belief.s += belief.speed * STEP
    belief.y += belief.lateral_speed * STEP
    belief.acceleration *= fading
    belief.lateral_speed *= fading
    belief.speed_sd += params.speed_drift * STEP
    belief.position_sd += belief.speed_sd * STEP
    if belief.position_sd > params.forgetting:
        belief.identity = FORGOTTEN


@kernel
def learn_position(belief: Belief, car: Car, gain: float) -> None:
    """Move the belief a share `gain` of the way to the truth."""
    belief.s += gain * (car.s - belief.s)
    belief.y += gain * (car.y - belief.y)
    belief.lateral_speed += gain * (car.lateral_speed - belief.lateral_speed)
    belief.position_sd *= 1 - gain


@kernel
def learn_speed(belief: Belief, car: Car, gain: float, params: Parameters) -> None:
    acceleration = car.acceleration if car.speed > 0 else 0.0
    belief.speed += gain * (car.speed - belief.speed)
    belief.acceleration += min(params.acceleration_learning * gain, 1.0) * (acceleration - belief.acceleration)
    belief.speed_sd *= 1 - gain
