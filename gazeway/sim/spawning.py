"""Background traffic fills a stretch around the ego: a vehicle that leaves one end comes back new at the other."""

from gazeway.core.kernel import kernel, rare_kernel
from gazeway.core.random import between, uniform
from gazeway.core.records import Row
from gazeway.data.objects import KINDS, ObjectKind
from gazeway.sim.cars import EGO, TOP_SPEED, Car, Control, is_present, put, remove
from gazeway.sim.merging import costs_in_lane
from gazeway.sim.road import Road
from gazeway.sim.traffic import Flow, is_open

TRUCK_SHARE = 0.1
ENTRY_BRAKING = 1.5  # m/s²: a new vehicle forces no more than this on anybody, so that it never causes a crash
ENTRY_TIME = 12.0  # s from the ego at which traffic enters, at least, when their speeds differ much
ENTRY_ZONE = 0.85  # of the reach, beyond which it enters
FIRST_TRIES = 30
RETRY_PERIOD = 4  # steps between the tries of a vehicle that found no room

# Each driver's values lie evenly between these ends. They are assumed.
MAX_ACCELERATIONS = (1.0, 2.5)  # m/s²
MAX_BRAKINGS = (6.0, 8.5)  # m/s²
HEADWAYS = (1.1, 1.9)  # s
REACTION_TIMES = (0.7, 1.5)  # s
POLITENESS = (0.0, 0.5)
YIELDS_AFTER = (-5.0, 15.0)  # s, so that a quarter yield at once

_CAR = KINDS[ObjectKind.CAR][:2]
_TRUCK = KINDS[ObjectKind.TRUCK][:2]


@kernel
def give_identity(flow: Flow, car: Car) -> None:
    flow.identities += 1
    car.identity = flow.identities


@kernel
def renew_traffic(flow: Flow, cars: Row[Car], road: Road, step: int) -> None:
    starting = step == 0
    ego = cars[EGO]
    reach_behind = max(flow.reach, ENTRY_TIME * (flow.speed - ego.speed))
    reach_ahead = max(flow.reach, ENTRY_TIME * (ego.speed - flow.speed))
    for slot in range(flow.first_slot, len(cars)):
        car = cars[slot]
        if -reach_behind <= car.s - ego.s <= reach_ahead:
            continue
        if not (starting or is_present(car)) and (step + slot) % RETRY_PERIOD:
            continue
        for _ in range(FIRST_TRIES if starting else 1):
            speed = min(flow.speed * (1 + between(flow.stream, -flow.spread, flow.spread)), TOP_SPEED)
            place = between(flow.stream, -1.0 if starting else ENTRY_ZONE, 1.0)
            place = -place if speed > ego.speed else place
            _try_to_enter(flow, cars, slot, road, ego.s + place * (reach_ahead if place > 0 else reach_behind), speed)
            if is_present(car):
                break


@rare_kernel
def _try_to_enter(flow: Flow, cars: Row[Car], slot: int, road: Road, s: float, speed: float) -> None:
    car = cars[slot]
    stream = flow.stream
    lane = int(uniform(stream) * road.lanes)
    while not is_open(flow, lane):
        lane = int(uniform(stream) * road.lanes)
    kind = ObjectKind.TRUCK if uniform(stream) < TRUCK_SHARE else ObjectKind.CAR
    length, width = _TRUCK if kind == ObjectKind.TRUCK else _CAR
    put(car, road, kind, length, width, s, lane * road.lane_width, speed)
    car.control = Control.TRAFFIC
    car.max_acceleration = between(stream, *MAX_ACCELERATIONS)
    car.headway = between(stream, *HEADWAYS)
    own, imposed = costs_in_lane(cars, slot, lane)
    if max(own, imposed) > ENTRY_BRAKING:
        remove(car)
        return
    car.max_braking = between(stream, *MAX_BRAKINGS)
    car.reaction_time = between(stream, *REACTION_TIMES)
    car.politeness = between(stream, *POLITENESS)
    car.yields_after = between(stream, *YIELDS_AFTER)
    give_identity(flow, car)


@kernel
def set_flow_speed(flow: Flow, cars: Row[Car], speed: float) -> None:
    for slot in range(flow.first_slot, len(cars)):
        cars[slot].desired_speed = min(cars[slot].desired_speed * speed / flow.speed, TOP_SPEED)
    flow.speed = speed
