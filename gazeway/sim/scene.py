"""The road as it lies around the ego: where each object appears, what hides it, and what closes in."""

import math

from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.core.time import STEP
from gazeway.data.objects import can_hide, nearest_x, object_area
from gazeway.sim.cars import EGO, NOBODY, Car

SIGHT = 300.0  # m
TTC_HORIZON = 100.0  # s
PATH_MARGIN = 0.3  # m beside the car that still counts as its path
MIRROR_REACH = 0.15  # m by which a side mirror stands out, so that it sees past a queue behind
REACH_SIDEWAYS = 1.2  # m that a gap beside the car can close within a step
CONTACT = 1e-9  # m added to a gap, so that it can divide
REACH_ALONG = 0.5  # m that a change of speed can add


class Scene(Record):
    lead: int  # the slot of the nearest object ahead in the ego's path
    ttc: float  # s until the first collision, ahead or behind, if all speeds held; infinite if none
    crowded: bool  # something is near enough to touch within the next step


@kernel
def survey(scene: Scene, cars: Row[Car], order: Array) -> None:
    ego = cars[EGO]
    lead = NOBODY
    lead_x = SIGHT
    inverse_ttc = 0.0
    crowded = False
    for slot in range(1, len(cars)):
        car = cars[slot]
        x = nearest_x(car.s - ego.s, car.length)
        gap = max(abs(car.s - ego.s) - (car.length + ego.length) / 2, 0.0)
        clearance = abs(car.y - ego.y) - (car.width + ego.width) / 2
        closing = (ego.speed - car.speed) * math.copysign(1.0, x)
        car.nearest_x = x
        car.gap = gap
        car.area = object_area(x, car.lane - ego.lane)
        car.hidden = gap > min(car.visible_within, SIGHT)
        crowded |= (clearance < REACH_SIDEWAYS) & (gap < abs(closing) * STEP + REACH_ALONG)
        inverse_ttc = max(inverse_ttc, closing / (gap + CONTACT) * ((clearance < 0) & (abs(x) < SIGHT)))
        x_in_path = x if (x > 0) & (clearance < PATH_MARGIN) else SIGHT
        lead = slot if x_in_path < lead_x else lead
        lead_x = min(lead_x, x_in_path)
    scene.lead = lead
    scene.ttc = 1 / inverse_ttc if inverse_ttc * TTC_HORIZON > 1 else math.inf
    scene.crowded = crowded
    _hide_occluded(cars, order)


@kernel
def _hide_occluded(cars: Row[Car], order: Array) -> None:
    own_rank = 0
    for rank in range(len(order)):
        own_rank += rank * (order[rank] == EGO)
    for outwards, count in ((1, len(order) - 1 - own_rank), (-1, own_rank)):
        for place in range(2, count + 1):
            if _is_occluded(cars, order, own_rank, outwards, place):
                cars[order[own_rank + outwards * place]].hidden = True


@kernel
def _is_occluded(cars: Row[Car], order: Array, own_rank: int, outwards: int, place: int) -> bool:
    """Whether a nearer object covers the one that is `place` places ahead (`outwards` is 1) or behind (-1)."""
    ego = cars[EGO]
    car = cars[order[own_rank + outwards * place]]
    is_in_side_mirror = (car.nearest_x < 0) & (car.lane != ego.lane)
    eye_y = ego.y + math.copysign(ego.width / 2 + MIRROR_REACH, car.y - ego.y) * is_in_side_mirror
    if _covers(cars[car.hidden_by], car, ego.s, eye_y):  # as it mostly still does
        return True
    for nearer in range(1, place):
        slot = order[own_rank + outwards * nearer]
        if _covers(cars[slot], car, ego.s, eye_y):
            car.hidden_by = slot
            return True
    return False


@kernel
def _covers(other: Car, car: Car, eye_s: float, eye_y: float) -> bool:
    """Whether the line of sight to the car's centre passes through `other`, which is nearer and looks no smaller."""
    x = car.nearest_x
    other_x = other.s - eye_s
    half_shadow = abs(x) / 2 * other.width  # times the other's distance, as are the lengths that it is compared to
    is_in_line = abs((car.y - eye_y) * other_x - (other.y - eye_y) * x) < half_shadow
    looks_as_wide = (other_x * x > 0) & (abs(other_x) < abs(x)) & (car.width / 2 * abs(other_x) <= half_shadow)
    return is_in_line & looks_as_wide & can_hide(other.kind, car.kind)
