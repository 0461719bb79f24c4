"""Everything on the road. Slot 0 is the driver's own car, the ego; the scenario's actors and the traffic follow."""

from enum import IntEnum
from typing import Annotated

import numpy as np

from gazeway.core.enums import names_of
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Float32, Int8, Int32, Record, Row
from gazeway.sim.road import Road, lane_at

EGO = 0
NOBODY = -1
ABSENT = 1e9  # m: an empty slot is parked here, beyond every range, so that loops need not test for it
TOP_SPEED = 70.0  # m/s
USUAL_HEADWAY = 1.5  # s
USUAL_ACCELERATION = 1.5  # m/s²
USUAL_MAX_BRAKING = 9.0  # m/s²
USUAL_REACTION_TIME = 1.0  # s


class Control(IntEnum):
    STEADY = 0
    TRAFFIC = 1
    FOLLOW = 2
    COUPLED = 3
    PROFILE = 4
    CHANGING = 5  # its speed follows a shape


CONTROLS = names_of(Control)


class Car(Record):
    s: float  # m along the road, of its centre
    y: float  # m
    speed: float  # m/s along the road
    lateral_speed: float  # m/s
    acceleration: float  # m/s²
    length: float  # m
    width: float  # m
    desired_speed: float  # m/s
    headway: float  # s
    max_acceleration: float  # m/s²; under steady control, the rate at which it changes speed
    max_braking: float  # m/s²
    held_back: float  # m/s² that the vehicles ahead take off its acceleration
    gap: float  # m between its bumper and the ego's; 0 when alongside
    nearest_x: float  # m ahead of the ego, of its centre or of a long object's nearest part
    change_from: Float32  # m, the y at which its sideways motion began
    change_to: Float32  # m
    change_progress: Float32  # 0 to 1; 1 when it is not moving sideways
    change_rate: Float32  # 1/s, or 1/m if `change_by_distance`
    speed_from: Float32  # m/s, at which a shaped change of speed began
    speed_progress: Float32  # 0 to 1
    speed_rate: Float32  # 1/s
    visible_within: Float32  # m between bumpers
    politeness: Float32
    reaction_time: Float32  # s before it brakes harder than routinely
    alarmed_for: Float32  # s for which it has needed to
    yields_after: Float32  # s for which another must have indicated before this one lets it in
    indicating_for: Float32  # s
    dropped_until: Float32  # s; the sensors have lost it for a moment
    identity: Int32
    hidden_by: Annotated[int, np.uint16]  # the slot of what hid it last
    lane: Int8
    target_lane: Int8
    low_lane: Int8  # the span of lanes that it occupies or is entering
    high_lane: Int8
    kind: Int8
    change_shape: Int8
    speed_shape: Int8
    indicator: Int8  # 1 left, -1 right
    control: Int8
    area: Int8  # where it appears for the driver
    change_by_distance: bool
    change_along_path: bool  # while it moves sideways, `speed` is along its path
    hidden: bool  # behind another object, or out of sight
    missed: bool  # the automation's sensors do not see it
    has_brake_lights: bool
    braking: bool
    touching: bool


@kernel
def is_present(car: Car) -> bool:
    return car.s < ABSENT / 2


@kernel
def remove(car: Car) -> None:
    car.s = car.nearest_x = car.gap = ABSENT
    car.speed = car.acceleration = car.lateral_speed = car.desired_speed = 0.0
    car.change_progress = 1.0
    car.control = Control.STEADY
    car.identity = car.indicator = 0
    car.hidden = True


@kernel
def put(car: Car, road: Road, kind: int, length: float, width: float, s: float, y: float, speed: float) -> None:
    """Make `car` an object that holds its speed and its place in the lane."""
    car.kind = kind
    car.length, car.width = length, width
    car.s, car.y = s, y
    car.speed = car.desired_speed = speed
    car.acceleration = car.lateral_speed = 0.0
    claim_lanes(car, road, y)
    car.target_lane = car.lane
    car.change_progress = 1.0
    car.indicator = 0
    car.control = Control.STEADY
    car.headway = USUAL_HEADWAY
    car.max_acceleration = USUAL_ACCELERATION
    car.max_braking = USUAL_MAX_BRAKING
    car.reaction_time = USUAL_REACTION_TIME
    car.politeness = car.yields_after = 0.0
    car.alarmed_for = car.indicating_for = car.dropped_until = 0.0
    car.visible_within = ABSENT
    car.hidden_by = EGO
    car.has_brake_lights = True
    car.gap = car.nearest_x = ABSENT  # until the next survey
    car.hidden = True
    car.missed = car.braking = car.touching = False


@kernel
def gap_between(behind: Car, ahead: Car) -> float:
    """Metres between bumpers; negative when they overlap along the road."""
    return ahead.s - behind.s - (ahead.length + behind.length) / 2


@kernel
def overlaps_sideways(one: Car, other: Car, margin: float) -> bool:
    return abs(one.y - other.y) < (one.width + other.width) / 2 + margin


@kernel
def claim_lanes(car: Car, road: Road, heading_for: float) -> None:
    """Mark the lanes that the car's body covers on its way to the lateral position `heading_for`."""
    car.lane = lane_at(road, car.y)
    car.low_lane = lane_at(road, min(car.y, heading_for) - car.width / 2)
    car.high_lane = lane_at(road, max(car.y, heading_for) + car.width / 2)


@kernel
def occupies(car: Car, lane: int) -> bool:
    return (car.low_lane <= lane) & (lane <= car.high_lane)


@kernel
def move_others(cars: Row[Car], order: Array, seconds: float) -> None:
    """Each holds its acceleration through a step, so its motion does not depend on how that is divided."""
    for rank in range(len(order)):  # a plain loop over the slots compiles to scatter instructions, which are slower
        car = cars[order[rank]]
        moves_for = seconds * (order[rank] != EGO)
        speed = max(car.speed + car.acceleration * moves_for, 0.0)
        car.s += (car.speed + speed) / 2 * moves_for
        car.y += car.lateral_speed * moves_for
        car.speed = speed


@kernel
def sort_along_road(cars: Row[Car], order: Array) -> None:
    """Keep `order` listing the slots from back to front. It seldom changes, so insertion sort takes one pass."""
    for rank in range(1, len(order)):
        slot = order[rank]
        while rank > 0 and cars[order[rank - 1]].s > cars[slot].s:
            order[rank] = order[rank - 1]
            rank -= 1
        order[rank] = slot
