"""Background traffic fills a stretch around the ego: a vehicle that leaves one end comes back new at the other."""

from gazeway.core.kernel import kernel
from gazeway.core.random import between, uniform
from gazeway.core.records import Row
from gazeway.data.objects import ObjectKind
from gazeway.sim.cars import EGO, TOP_SPEED, Car, Control, is_present, put, remove
from gazeway.sim.road import Road
from gazeway.sim.traffic import Flow, costs_in_lane, is_open

TRUCK_SHARE = 0.1
ENTRY_BRAKING = 1.5  # m/s²: a new vehicle forces no more than this on anybody, so that it never causes a crash
FIRST_TRIES = 30


@kernel
def give_identity(flow: Flow, car: Car) -> None:
    flow.identities += 1
    car.identity = flow.identities


@kernel
def renew_traffic(flow: Flow, cars: Row[Car], road: Road, starting: bool) -> None:
    ego = cars[EGO]
    for slot in range(flow.first_slot, len(cars)):
        car = cars[slot]
        if abs(car.s - ego.s) <= flow.reach:
            continue
        for _ in range(FIRST_TRIES if starting else 1):
            speed = min(flow.speed * (1 + between(flow.stream, -flow.spread, flow.spread)), TOP_SPEED)
            place = between(flow.stream, -1.0, 1.0) if starting else between(flow.stream, 0.85, 1.0)
            x = flow.reach * (-place if speed > ego.speed else place)
            _try_to_enter(flow, cars, slot, road, ego.s + x, speed)
            if is_present(car):
                break


@kernel
def _try_to_enter(flow: Flow, cars: Row[Car], slot: int, road: Road, s: float, speed: float) -> None:
    car = cars[slot]
    lane = int(uniform(flow.stream) * road.lanes)
    while not is_open(flow, lane):
        lane = int(uniform(flow.stream) * road.lanes)
    put(car, road, ObjectKind.TRUCK if uniform(flow.stream) < TRUCK_SHARE else ObjectKind.CAR, s, lane, speed)
    car.control = Control.TRAFFIC
    car.max_acceleration = between(flow.stream, 1.0, 2.5)
    car.politeness = between(flow.stream, 0.0, 0.5)
    give_identity(flow, car)
    own, imposed = costs_in_lane(cars, slot, lane)
    if max(own, imposed) > ENTRY_BRAKING:
        remove(car)


@kernel
def set_flow_speed(flow: Flow, cars: Row[Car], speed: float) -> None:
    for slot in range(flow.first_slot, len(cars)):
        cars[slot].desired_speed = min(cars[slot].desired_speed * speed / flow.speed, TOP_SPEED)
    flow.speed = speed
