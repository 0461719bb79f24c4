"""The road as it lies around the ego: where each object appears, what hides it, and what closes in."""

import math

from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.core.time import STEP
from gazeway.data.objects import blocks_view, is_tall, nearest_x, object_area
from gazeway.sim.cars import EGO, NOBODY, Car, overlaps_sideways

SIGHT = 300.0  # m
TTC_HORIZON = 100.0  # s
PATH_MARGIN = 0.3  # m beside the car that still counts as its path
MIRROR_REACH = 0.15  # m by which a side mirror stands out, so that it sees past a queue behind
REACH_SIDEWAYS = 1.2  # m that a gap beside the car can close within a step
REACH_ALONG = 0.5  # m that a change of speed can add


class Scene(Record):
    lead: int  # the slot of the nearest object ahead in the ego's path
    ttc: float  # s until the first collision, ahead or behind, if all speeds held; infinite if none
    crowded: bool  # something is near enough to touch within the next step


@kernel
def survey(scene: Scene, cars: Row[Car], order: Array) -> None:
    ego = cars[EGO]
    scene.lead = NOBODY
    scene.ttc = math.inf
    scene.crowded = False
    own_rank = 0
    while order[own_rank] != EGO:
        own_rank += 1
    for rank in range(len(order) - 1, -1, -1):  # from the front, so that the last lead found is the nearest
        if rank == own_rank:
            continue
        car = cars[order[rank]]
        x = car.nearest_x = nearest_x(car.s - ego.s, car.length)
        car.gap = max(abs(car.s - ego.s) - (car.length + ego.length) / 2, 0.0)
        car.area = object_area(x, car.lane - ego.lane)
        car.hidden = car.gap > min(car.visible_within, SIGHT) or _is_occluded(cars, order, rank, own_rank)
        if not overlaps_sideways(car, ego, REACH_SIDEWAYS):
            continue
        closing = ego.speed - car.speed if x > 0 else car.speed - ego.speed
        scene.crowded |= car.gap < abs(closing) * STEP + REACH_ALONG
        if closing * TTC_HORIZON > car.gap and abs(x) < SIGHT and overlaps_sideways(car, ego, 0.0):
            scene.ttc = min(scene.ttc, car.gap / closing)
        if 0 < x < SIGHT and overlaps_sideways(car, ego, PATH_MARGIN):
            scene.lead = order[rank]


@kernel
def _is_occluded(cars: Row[Car], order: Array, rank: int, own_rank: int) -> bool:
    """Whether the line of sight to an object's centre passes through a nearer one that looks no smaller."""
    ego = cars[EGO]
    car = cars[order[rank]]
    x = car.nearest_x
    is_in_side_mirror = x < 0 and car.lane != ego.lane
    eye_y = ego.y + math.copysign(ego.width / 2 + MIRROR_REACH, car.y - ego.y) * is_in_side_mirror
    y = car.y - eye_y
    for between in range(min(rank, own_rank) + 1, max(rank, own_rank)):
        other = cars[order[between]]
        other_x = other.s - ego.s
        half_shadow = abs(x) * other.width / 2  # times the other's distance, as are the lengths that it is compared to
        if abs(y * other_x - (other.y - eye_y) * x) < half_shadow:
            covers = abs(other_x) < abs(x) and abs(other_x) * car.width / 2 <= half_shadow
            if covers and blocks_view(other.kind) and (is_tall(other.kind) or not is_tall(car.kind)):
                return True
    return False
