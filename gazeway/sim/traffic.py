"""How the other vehicles choose their acceleration. The figures are assumed."""

from typing import Annotated

import numpy as np

from gazeway.core.kernel import kernel, rare_kernel
from gazeway.core.maths import clip
from gazeway.core.random import Stream
from gazeway.core.records import Array, Record, Row
from gazeway.core.time import STEP
from gazeway.sim.cars import ABSENT, EGO, NOBODY, TOP_SPEED, Car, Control, gap_between, is_present, overlaps_sideways
from gazeway.sim.idm import STANDING_GAP, free_road, interaction_term
from gazeway.sim.road import MAX_LANES, Road, Winding, arc_ratio
from gazeway.sim.sideways import continue_moving_sideways
from gazeway.sim.speed_changes import continue_changing_speed

BRAKE_LIGHTS_FROM = 1.0  # m/s²
ROUTINE_BRAKING = 1.5  # m/s²; harder braking waits for the follower's reaction time
STANDING = 0.5  # m/s
PULL_OUT_ROOM = 10.0  # m that traffic leaves before a blockage, to steer round it

# A coupled lead is held ahead of the ego by a spring and a damper.
COUPLING_STIFFNESS = 0.2  # 1/s²
COUPLING_DAMPING = 0.9  # 1/s
COUPLED_LEAST_GAP = 8.0  # m
COUPLED_BRAKING = 0.9  # m/s², too gentle for its brake lights
COUPLED_ACCELERATION = 2.5  # m/s²


class Flow(Record):
    """The background traffic of one trial."""

    stream: Stream
    speed: float  # m/s, the mean desired speed
    spread: float  # desired speeds lie within this share of the mean
    reach: float  # m ahead of and behind the ego that it fills, at least
    open_lanes: int  # a bit for each lane that it may use
    first_slot: int
    identities: int  # how many have been handed out
    collisions: int
    has_blockage: bool  # something other than traffic stands on the road
    has_waiting: bool  # somebody indicates, and has no gap yet
    last_in_lane: Annotated[Array, (np.int32, MAX_LANES + 2)]


@kernel
def is_open(flow: Flow, lane: int) -> bool:
    return lane >= 0 and flow.open_lanes >> lane & 1 == 1


@kernel
def is_blockage(car: Car) -> bool:
    return (car.speed < STANDING) & (car.control != Control.TRAFFIC)


@kernel
def interaction(car: Car, gap: float, lead_speed: float) -> float:
    """The m/s² that a lead takes off the car's acceleration."""
    return car.max_acceleration * interaction_term(car.speed, gap, lead_speed, car.headway, car.max_acceleration)


@kernel
def accelerate_others(flow: Flow, cars: Row[Car], order: Array, road: Road, profiles: Array, step: int) -> None:
    """Set each vehicle's acceleration for the next step."""
    _continue_manoeuvres(flow, cars, road)
    _follow_leaders(flow, cars, order)
    for slot in range(1, len(cars)):
        accelerate(cars[slot], _acceleration(cars[slot], cars[EGO], profiles, slot, step))


@kernel
def _continue_manoeuvres(flow: Flow, cars: Row[Car], road: Road) -> None:
    flow.has_blockage = flow.has_waiting = False
    for slot in range(len(cars)):
        car = cars[slot]
        if is_blockage(car) and is_present(car):
            flow.has_blockage = True
        if car.indicator:
            flow.has_waiting |= car.change_progress == 1
            car.indicating_for += STEP
        else:
            car.indicating_for = 0.0
        if slot != EGO and (car.change_progress < 1 or car.lateral_speed != 0):
            continue_moving_sideways(car, road)


@kernel
def _follow_leaders(flow: Flow, cars: Row[Car], order: Array) -> None:
    """Set `held_back`, from the front back, so that the last car seen in a lane is the leader."""
    for lane in range(MAX_LANES + 2):
        flow.last_in_lane[lane] = NOBODY
    for rank in range(len(order) - 1, -1, -1):
        slot = order[rank]
        car = cars[slot]
        if not is_present(car):
            continue
        held_back = 0.0
        touching = False
        for lane in range(car.low_lane + 1, car.high_lane + 2):
            leader = flow.last_in_lane[lane]
            flow.last_in_lane[lane] = slot
            ahead = cars[leader]
            gap = gap_between(car, ahead) + ABSENT * (leader == NOBODY)
            touching |= gap < 0 and slot != EGO and leader != EGO and overlaps_sideways(car, ahead, 0.0)
            if flow.has_blockage and is_blockage(ahead) and car.control == Control.TRAFFIC and car.change_progress == 1:
                gap = max(gap - PULL_OUT_ROOM, min(gap, STANDING_GAP))
            held_back = max(held_back, interaction(car, gap, ahead.speed))
        car.held_back = held_back
        flow.collisions += touching and not car.touching
        car.touching = touching


@rare_kernel
def allow_for_bends(cars: Row[Car], road: Road, winding: Winding) -> None:
    """In the next step, a car on the inside of a bend gets further along the road than one on the outside."""
    for slot in range(len(cars)):
        car = cars[slot]
        if car.speed > 0:
            car.s += car.speed * STEP * (1 / arc_ratio(road, winding, car.s, car.y) - 1)


@kernel
def accelerate(car: Car, acceleration: float) -> None:
    car.acceleration = acceleration if car.speed > 0 else max(acceleration, 0.0)
    car.braking = car.has_brake_lights and car.acceleration < -BRAKE_LIGHTS_FROM


@kernel
def profile_speed(profiles: Array, slot: int, step: int) -> float:
    """The recorded speed at the end of `step`; past the recording's end, its last."""
    return profiles[slot, min(step + 1, profiles.shape[1] - 1)]


@kernel
def _acceleration(car: Car, ego: Car, profiles: Array, slot: int, step: int) -> float:
    if car.control == Control.TRAFFIC or car.control == Control.FOLLOW:
        return _after_reacting(car, car.max_acceleration * free_road(car.speed, car.desired_speed) - car.held_back)
    if car.control == Control.STEADY:
        return clip((car.desired_speed - car.speed) / STEP, -car.max_acceleration, car.max_acceleration)
    if car.control == Control.CHANGING:
        return continue_changing_speed(car)
    if car.control == Control.PROFILE:
        return (profile_speed(profiles, slot, step) - car.speed) / STEP
    if car.control == Control.COUPLED:
        shortfall = max(car.headway * ego.speed, COUPLED_LEAST_GAP) - gap_between(ego, car)
        pull = COUPLING_STIFFNESS * shortfall + COUPLING_DAMPING * (ego.speed - car.speed)
        target = max(ego.acceleration + pull, -COUPLED_BRAKING)
        return max(min(target, COUPLED_ACCELERATION - car.held_back, (TOP_SPEED - car.speed) / STEP), -car.max_braking)
    raise NotImplementedError("A Control has no branch in sim/traffic.py.")


@kernel
def _after_reacting(car: Car, demand: float) -> float:
    """A follower brakes harder than routinely only once the need has lasted for its reaction time."""
    has_reacted = car.alarmed_for >= car.reaction_time
    if demand < -ROUTINE_BRAKING:
        car.alarmed_for += STEP
    elif car.alarmed_for > 0 and demand > 0:  # until then the foot stays on the brake
        car.alarmed_for = 0.0
    return max(demand, -car.max_braking if has_reacted else -min(ROUTINE_BRAKING, car.max_braking))
