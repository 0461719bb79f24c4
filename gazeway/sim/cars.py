"""Everything on the road. Slot 0 is the driver's own car, the ego; the scenario's actors and the traffic follow."""

from enum import IntEnum

import numpy as np

from gazeway.core.enums import names_of
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Int8, Int32, Record, Row
from gazeway.core.time import STEP, TICK
from gazeway.data.objects import OBJECT_SIZES
from gazeway.sim.road import Road, lane_at

EGO = 0
NOBODY = -1
ABSENT = 1e9  # m: an empty slot is parked here, beyond every range, so that loops need not test for it
TOP_SPEED = 70.0  # m/s
USUAL_HEADWAY = 1.5  # s
USUAL_ACCELERATION = 1.5  # m/s²
USUAL_MAX_BRAKING = 9.0  # m/s²


class Control(IntEnum):
    STEADY = 0
    TRAFFIC = 1
    FOLLOW = 2
    COUPLED = 3
    PROFILE = 4


CONTROLS = names_of(Control)
_SIZES = np.array(OBJECT_SIZES)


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
    max_acceleration: (
        float  # m/s²: the acceleration that it likes, or under steady control the rate at which it changes speed
    )
    max_braking: float  # m/s²
    politeness: float
    change_from: float  # m, the y at which its lane change began
    change_progress: float  # 0 to 1; 1 when it is not changing lane
    change_rate: float  # 1/s
    gap: float  # m between its bumper and the ego's; 0 when alongside
    identity: Int32
    lane: Int8
    target_lane: Int8
    low_lane: Int8  # the span of lanes that it occupies or is entering
    high_lane: Int8
    kind: Int8
    control: Int8
    area: Int8  # where it appears for the driver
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
    car.s = ABSENT
    car.speed = car.acceleration = car.lateral_speed = car.desired_speed = 0.0
    car.change_progress = 1.0
    car.control = Control.STEADY
    car.identity = 0
    car.hidden = True


@kernel
def put(car: Car, road: Road, kind: int, s: float, lane: int, speed: float) -> None:
    """Make `car` an ordinary object of its kind that holds its speed in the centre of `lane`."""
    car.kind = kind
    car.length, car.width = _SIZES[kind, 0], _SIZES[kind, 1]
    car.s = s
    car.y = lane * road.lane_width
    car.speed = car.desired_speed = speed
    car.acceleration = car.lateral_speed = car.politeness = 0.0
    car.lane = car.target_lane = car.low_lane = car.high_lane = lane
    car.change_progress = 1.0
    car.control = Control.STEADY
    car.headway = USUAL_HEADWAY
    car.max_acceleration = USUAL_ACCELERATION
    car.max_braking = USUAL_MAX_BRAKING
    car.has_brake_lights = True
    car.gap, car.hidden = ABSENT, True  # until the next survey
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
def begin_lane_change(car: Car, road: Road, lane: int, duration: float) -> None:
    car.target_lane = lane
    car.change_from = car.y
    car.change_progress = 0.0
    car.change_rate = 1 / duration
    claim_lanes(car, road, lane * road.lane_width)


@kernel
def continue_lane_change(car: Car, road: Road) -> None:
    """Set the lateral speed that keeps the car on the path y = 3u² - 2u³ through the next step."""
    target = car.target_lane * road.lane_width
    if car.change_progress == 1:
        car.y = target
        car.lateral_speed = 0.0
        claim_lanes(car, road, target)
        return
    u = car.change_progress = min(car.change_progress + car.change_rate * STEP, 1.0)
    car.lateral_speed = (car.change_from + (target - car.change_from) * u * u * (3 - 2 * u) - car.y) / STEP
    claim_lanes(car, road, target)


@kernel
def move_others(cars: Row[Car], order: Array) -> None:
    for rank in range(len(order)):  # a plain loop over the slots compiles to scatter instructions, which are slower
        if order[rank] != EGO:
            car = cars[order[rank]]
            car.speed = max(car.speed + car.acceleration * TICK, 0.0)
            car.s += car.speed * TICK
            car.y += car.lateral_speed * TICK


@kernel
def sort_along_road(cars: Row[Car], order: Array) -> None:
    """Keep `order` listing the slots from back to front. It seldom changes, so insertion sort takes one pass."""
    for rank in range(1, len(order)):
        slot = order[rank]
        while rank > 0 and cars[order[rank - 1]].s > cars[slot].s:
            order[rank] = order[rank - 1]
            rank -= 1
        order[rank] = slot
