"""How traffic changes lane: by choice (MOBIL), to get round a blockage, and letting others in."""

import math

from gazeway.core.kernel import kernel, rare_kernel
from gazeway.core.records import Row
from gazeway.sim.cars import EGO, NOBODY, Car, Control, gap_between, is_present, occupies
from gazeway.sim.idm import STANDING_GAP
from gazeway.sim.road import Road, lane_offset
from gazeway.sim.sideways import CHANGE_DURATION, Shape, begin_moving_sideways
from gazeway.sim.traffic import PULL_OUT_ROOM, Flow, accelerate, interaction, is_blockage, is_open

SAFE_BRAKING = 4.0  # m/s² that a lane change may force on anybody (Kesting, Treiber and Helbing 2007)
CHANGE_THRESHOLD = 0.2  # m/s² that a lane change must gain
CHANGE_PERIOD = 20  # steps between one vehicle's looks for a better lane
MERGE_PERIOD = 5  # steps between its looks for a gap that it needs
CRAWL = 3.0  # m/s; a slower vehicle needs room ahead to pull out
MERGE_FROM = 300.0  # m before a blockage at which traffic leaves that lane
WORTH_MERGING = 30.0  # m by which the other lane must be clear for longer
YIELD_BRAKING = 2.5  # m/s²; whoever would need more drives on
YIELD_EASING = 1.0  # m/s² beyond that need, which opens the gap
YIELD_ROOM = 6.0  # m left for the other to move into
JUST_ARRIVED = 0.5  # m short of the lane's centre, where an indicator is still on from the last change
FAR = 1e6  # m, beyond any object that is present


@kernel
def neighbours(cars: Row[Car], slot: int, lane: int) -> tuple[int, int]:
    """The slots of the nearest objects behind and ahead of `slot` in `lane`."""
    behind = NOBODY
    ahead = NOBODY
    nearest_behind = FAR
    nearest_ahead = FAR
    for index in range(len(cars)):
        other = cars[index]
        x = other.s - cars[slot].s
        in_lane = (index != slot) & occupies(other, lane)
        distance_ahead = x if in_lane & (x >= 0) else FAR  # selects, as branches here would often be mispredicted
        distance_behind = -x if in_lane & (x < 0) else FAR
        ahead = index if distance_ahead < nearest_ahead else ahead
        behind = index if distance_behind < nearest_behind else behind
        nearest_ahead = min(nearest_ahead, distance_ahead)
        nearest_behind = min(nearest_behind, distance_behind)
    return behind, ahead


@kernel
def imposed_braking(behind: Car, ahead: Car) -> float:
    """The m/s² that `ahead` would cost `behind`, which does not count on its staying the faster."""
    return interaction(behind, gap_between(behind, ahead), min(ahead.speed, behind.speed))


@kernel
def costs_in_lane(cars: Row[Car], slot: int, lane: int) -> tuple[float, float]:
    """The m/s² that being in `lane` costs the car itself, and the one behind it."""
    behind, ahead = neighbours(cars, slot, lane)
    own = 0.0 if ahead == NOBODY else imposed_braking(cars[slot], cars[ahead])
    imposed = 0.0 if behind == NOBODY else imposed_braking(cars[behind], cars[slot])
    return own, imposed


@kernel
def change_lanes(flow: Flow, cars: Row[Car], road: Road, step: int) -> None:
    """MOBIL: change where it is safe, and own gain + politeness * the followers' gain passes a threshold.

    A vehicle whose lane is blocked needs no gain: it indicates, and takes the first safe gap.
    """
    period = MERGE_PERIOD if flow.has_blockage or flow.has_waiting else CHANGE_PERIOD
    for slot in range(1 + step % period, len(cars), period):
        car = cars[slot]
        if car.control != Control.TRAFFIC or car.change_progress < 1:
            continue
        side = 1 if step // CHANGE_PERIOD % 2 else -1  # it looks to each side in turn
        must_merge = False
        car.indicator = 0
        if flow.has_blockage:
            side, must_merge = _way_round(flow, cars, slot, road, side)
        lane = car.lane + side
        if must_merge:
            car.indicator = side
        elif (slot - 1 - step) % CHANGE_PERIOD or side == 0 or car.speed < CRAWL or not is_open(flow, lane):
            continue
        if _finds_gap(cars, slot, lane, must_merge):
            car.indicator = side
            car.target_lane = lane
            begin_moving_sideways(car, road, lane * road.lane_width, CHANGE_DURATION, Shape.CUBIC)


@rare_kernel
def _finds_gap(cars: Row[Car], slot: int, lane: int, must_merge: bool) -> bool:
    car = cars[slot]
    own_here, imposed_here = costs_in_lane(cars, slot, car.lane)
    most_gain = own_here + car.politeness * imposed_here
    if car.speed < CRAWL and (own_here > interaction(car, PULL_OUT_ROOM / 2, 0.0) or _waits_its_turn(cars, slot, lane)):
        return False
    if most_gain <= CHANGE_THRESHOLD and not must_merge:
        return False
    own, imposed = costs_in_lane(cars, slot, lane)
    gains = most_gain - own - car.politeness * imposed > CHANGE_THRESHOLD
    return (gains or must_merge) and max(own, imposed) < SAFE_BRAKING


@rare_kernel
def _waits_its_turn(cars: Row[Car], slot: int, lane: int) -> bool:
    """Nobody pulls out of a queue to pass the driver just ahead, who is indicating to do the same."""
    car = cars[slot]
    return neighbours(cars, slot, car.lane)[1] == EGO and cars[EGO].indicator == lane - car.lane


@rare_kernel
def _way_round(flow: Flow, cars: Row[Car], slot: int, road: Road, side: int) -> tuple[int, bool]:
    """The side to which a blockage sends the car, and true; otherwise `side`, or 0 if a blockage lies there."""
    car = cars[slot]
    clear_here = _clear_for(cars, slot, car.lane)
    for way in (road.passing_side, -road.passing_side):
        clear_there = _clear_for(cars, slot, car.lane + way)
        if clear_here < MERGE_FROM and is_open(flow, car.lane + way) and clear_there > clear_here + WORTH_MERGING:
            return way, True
        if way == side and clear_there < MERGE_FROM:
            side = 0
    return side, False


@kernel
def _clear_for(cars: Row[Car], slot: int, lane: int) -> float:
    """Metres to the nearest blockage in `lane` that is not yet passed; negative beside it."""
    car = cars[slot]
    clear = math.inf
    for index in range(len(cars)):
        other = cars[index]
        if is_blockage(other) and occupies(other, lane) and gap_between(other, car) < 0:
            clear = min(clear, gap_between(car, other))
    return clear


@kernel
def give_way(flow: Flow, cars: Row[Car], road: Road) -> None:
    """Traffic drops back for one who indicates, if it can do so gently. The longer the wait, the more of it does."""
    if not flow.has_waiting:
        return
    for slot in range(len(cars)):
        waiting = cars[slot]
        lane = waiting.lane + waiting.indicator
        if waiting.indicator == 0 or not is_present(waiting) or (slot != EGO and waiting.change_progress < 1):
            continue
        is_short_of_centre = lane_offset(road, waiting.y) * waiting.indicator < -JUST_ARRIVED
        if not (is_short_of_centre and waiting.lateral_speed * waiting.indicator > 0):
            for index in range(1, len(cars)):
                car = cars[index]
                if car.control == Control.TRAFFIC and car.lane == lane and car.yields_after < waiting.indicating_for:
                    _drop_back(car, waiting)


@rare_kernel
def _drop_back(car: Car, waiting: Car) -> None:
    gap = gap_between(car, waiting) - YIELD_ROOM
    needed = max(car.speed - waiting.speed, 0.0) ** 2 / (2 * max(gap, STANDING_GAP / 2))
    if gap > 0 and needed < YIELD_BRAKING:
        following = car.max_acceleration - interaction(car, gap, waiting.speed)
        accelerate(car, min(car.acceleration, max(following, -needed - YIELD_EASING, -car.max_braking)))
