"""The road as it lies around the ego: where each object appears, what hides it, and what closes in."""

import math

from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.core.time import STEP
from gazeway.data.objects import blocks_view, object_area
from gazeway.sim.cars import EGO, NOBODY, Car, overlaps_sideways

SIGHT = 300.0  # m
TTC_HORIZON = 100.0  # s
PATH_MARGIN = 0.3  # m beside the car that still counts as its path


class Scene(Record):
    lead: int  # the slot of the nearest object ahead in the ego's path
    sensed_lead: int  # the same, among those that the automation detects
    ttc: float  # s until the first collision, ahead or behind, if all speeds held; infinite if none
    crowded: bool  # something is near enough to touch within the next step


@kernel
def survey(scene: Scene, cars: Row[Car], order: Array) -> None:
    ego = cars[EGO]
    scene.lead = scene.sensed_lead = NOBODY
    scene.ttc = math.inf
    scene.crowded = False
    own_rank = 0
    while order[own_rank] != EGO:
        own_rank += 1
    for rank in range(len(order) - 1, -1, -1):  # from the front, so that the last lead found is the nearest
        if rank == own_rank:
            continue
        car = cars[order[rank]]
        x = car.s - ego.s
        car.gap = max(abs(x) - (car.length + ego.length) / 2, 0.0)
        car.area = object_area(x, car.lane - ego.lane)
        car.hidden = abs(x) > SIGHT or _is_occluded(cars, order, rank, own_rank)
        if not overlaps_sideways(car, ego, 1.2):
            continue
        closing = ego.speed - car.speed if x > 0 else car.speed - ego.speed
        scene.crowded |= car.gap < abs(closing) * STEP + 0.5
        if closing * TTC_HORIZON > car.gap and abs(x) < SIGHT and overlaps_sideways(car, ego, 0.0):
            scene.ttc = min(scene.ttc, car.gap / closing)
        if 0 < x < SIGHT and overlaps_sideways(car, ego, PATH_MARGIN):
            scene.lead = order[rank]
            if not (car.hidden or car.missed):
                scene.sensed_lead = order[rank]


@kernel
def _is_occluded(cars: Row[Car], order: Array, rank: int, own_rank: int) -> bool:
    """Whether the line of sight to an object's centre passes through a nearer vehicle that is no smaller."""
    ego = cars[EGO]
    car = cars[order[rank]]
    x, y = car.s - ego.s, car.y - ego.y
    blocked = False
    for between in range(min(rank, own_rank) + 1, max(rank, own_rank)):
        other = cars[order[between]]
        covers = abs(y * (other.s - ego.s) - (other.y - ego.y) * x) < abs(x) * other.width / 2
        blocked |= covers & (other.width >= car.width) & blocks_view(other.kind)
    return blocked
