"""How the other vehicles choose their acceleration and their lane."""

from typing import Annotated

import numpy as np

from gazeway.core.kernel import kernel
from gazeway.core.maths import clip
from gazeway.core.random import Stream
from gazeway.core.records import Array, Record, Row
from gazeway.core.time import STEP
from gazeway.sim.cars import (
    EGO,
    NOBODY,
    TOP_SPEED,
    Car,
    Control,
    begin_lane_change,
    continue_lane_change,
    gap_between,
    is_present,
    overlaps_sideways,
)
from gazeway.sim.idm import free_road, interaction_term
from gazeway.sim.road import MAX_LANES, Road

SAFE_BRAKING = 4.0  # m/s² that a lane change may force on anybody (Kesting, Treiber and Helbing 2007)
CHANGE_THRESHOLD = 0.2  # m/s² that a lane change must gain
CHANGE_DURATION = 4.0  # s
CHANGE_PERIOD = 20  # steps between one vehicle's looks for a better lane
BRAKE_LIGHTS_FROM = 1.0  # m/s²


class Flow(Record):
    """The background traffic of one trial."""

    stream: Stream
    speed: float  # m/s, the mean desired speed
    spread: float  # desired speeds lie within this share of the mean
    reach: float  # m ahead of and behind the ego that it fills
    open_lanes: int  # a bit for each lane that it may use
    first_slot: int
    identities: int  # how many have been handed out
    collisions: int
    last_in_lane: Annotated[Array, (np.int32, MAX_LANES + 2)]


@kernel
def is_open(flow: Flow, lane: int) -> bool:
    return lane >= 0 and flow.open_lanes >> lane & 1 == 1


@kernel
def slowing(behind: Car, ahead: Car) -> float:
    """The m/s² that `ahead` takes off the acceleration of `behind`."""
    pressure = interaction_term(
        behind.speed, gap_between(behind, ahead), ahead.speed, behind.headway, behind.max_acceleration
    )
    return behind.max_acceleration * pressure


@kernel
def accelerate_others(flow: Flow, cars: Row[Car], order: Array, road: Road, profiles: Array, step: int) -> None:
    """Set each vehicle's acceleration for the next step, from the front back, so that its leaders are known."""
    for lane in range(MAX_LANES + 2):
        flow.last_in_lane[lane] = NOBODY
    for rank in range(len(order) - 1, -1, -1):
        slot = order[rank]
        car = cars[slot]
        if not is_present(car):
            continue
        if slot != EGO and (car.change_progress < 1 or car.lateral_speed != 0):
            continue_lane_change(car, road)
        held_back = 0.0
        touching = False
        for lane in range(car.low_lane + 1, car.high_lane + 2):
            leader = flow.last_in_lane[lane]
            flow.last_in_lane[lane] = slot
            if leader != NOBODY and slot != EGO:
                ahead = cars[leader]
                held_back = max(held_back, slowing(car, ahead))
                touching |= gap_between(car, ahead) < 0 and leader != EGO and overlaps_sideways(car, ahead, 0.0)
        if slot != EGO:
            flow.collisions += touching and not car.touching
            car.touching = touching
            car.acceleration = _acceleration(car, cars[EGO], held_back, profiles, slot, step)
            car.braking = car.has_brake_lights and car.acceleration < -BRAKE_LIGHTS_FROM and car.speed > 0


@kernel
def profile_speed(profiles: Array, slot: int, step: int) -> float:
    """The recorded speed at the end of `step`; past the recording's end, its last."""
    return profiles[slot, min(step + 1, profiles.shape[1] - 1)]


@kernel
def _acceleration(car: Car, ego: Car, held_back: float, profiles: Array, slot: int, step: int) -> float:
    if car.control == Control.STEADY:
        return clip((car.desired_speed - car.speed) / STEP, -car.max_acceleration, car.max_acceleration)
    if car.control == Control.PROFILE:
        return (profile_speed(profiles, slot, step) - car.speed) / STEP
    if car.control == Control.COUPLED:  # a spring and a damper hold it `headway` seconds ahead of the ego
        shortfall = max(car.headway * ego.speed, 8.0) - gap_between(ego, car)
        target_acceleration = clip(ego.acceleration + 0.2 * shortfall + 0.9 * (ego.speed - car.speed), -0.9, 2.5)
        return max(min(target_acceleration, 2.5 - held_back, (TOP_SPEED - car.speed) / STEP), -car.max_braking)
    return max(car.max_acceleration * free_road(car.speed, car.desired_speed) - held_back, -car.max_braking)


@kernel
def neighbours(cars: Row[Car], slot: int, lane: int) -> tuple[int, int]:
    """The slots of the nearest objects behind and ahead of `slot` in `lane`."""
    behind = NOBODY
    ahead = NOBODY
    behind_x = -1e4
    ahead_x = 1e4
    for index in range(len(cars)):
        other = cars[index]
        x = other.s - cars[slot].s
        if index != slot and other.low_lane <= lane <= other.high_lane:
            if 0 <= x < ahead_x:
                ahead = index
                ahead_x = x
            elif behind_x < x < 0:
                behind = index
                behind_x = x
    return behind, ahead


@kernel
def costs_in_lane(cars: Row[Car], slot: int, lane: int) -> tuple[float, float]:
    """The m/s² that being in `lane` costs the car itself, and the one behind it."""
    behind, ahead = neighbours(cars, slot, lane)
    own = 0.0 if ahead == NOBODY else slowing(cars[slot], cars[ahead])
    imposed = 0.0 if behind == NOBODY else slowing(cars[behind], cars[slot])
    return own, imposed


@kernel
def change_lanes(flow: Flow, cars: Row[Car], road: Road, step: int) -> None:
    """MOBIL: change where it is safe, and own gain + politeness * the followers' gain passes a threshold."""
    for slot in range(1 + step % CHANGE_PERIOD, len(cars), CHANGE_PERIOD):
        car = cars[slot]
        lane = car.lane + (1 if step // CHANGE_PERIOD % 2 else -1)  # it looks to each side in turn
        if car.control != Control.TRAFFIC or car.change_progress < 1 or car.speed < 3 or not is_open(flow, lane):
            continue
        own_here, imposed_here = costs_in_lane(cars, slot, car.lane)
        if own_here + car.politeness * imposed_here > CHANGE_THRESHOLD:
            own, imposed = costs_in_lane(cars, slot, lane)
            gain = own_here - own + car.politeness * (imposed_here - imposed)
            if gain > CHANGE_THRESHOLD and max(own, imposed) < SAFE_BRAKING:
                begin_lane_change(car, road, lane, CHANGE_DURATION)
