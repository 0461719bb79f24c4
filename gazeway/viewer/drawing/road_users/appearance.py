"""How each kind of road user is drawn. A new kind needs an entry in APPEARANCES."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from gazeway.core import palette
from gazeway.data.objects import KINDS, ObjectKind
from gazeway.viewer.drawing import style
from gazeway.viewer.drawing.road_users import closures, obstacles, people, vehicles
from gazeway.viewer.drawing.road_users.parts import LEFT, RIGHT, Look, flashing_sides
from gazeway.viewer.drawing.shapes import Figure, Part, figure
from gazeway.viewer.playback.threats import LEAST_LATERAL_SPEED
from gazeway.viewer.playback.traffic import RoadUser

PAINTS = ("#D5DAE0", "#9AA5B1", "#B9B2A6", "#8494A6", "#EEF0F2")
CADENCE = 2.0  # Hz, of someone walking


class Appearance(NamedTuple):
    from_above: Callable[[Look], list[Part]]  # corners of (ahead, right) from its centre
    in_perspective: Callable[[Look], list[Part]]  # corners of (depth from its near end, left, up)
    height: float  # m
    paints: tuple[str, ...] = PAINTS  # its identity picks one
    is_hazard: bool = False  # it is named from above even while it is no threat
    is_crashed: bool = False  # it stands askew, with its hazard lights on
    side_on: bool = False  # the figure from above is a picture of it from the side, which must keep its proportions
    has_cones: bool = False  # the figure stands at its beginning, and cones mark its length


APPEARANCES: dict[int, Appearance] = {
    ObjectKind.CAR: Appearance(vehicles.car_from_above, vehicles.car_in_perspective, height=1.5),
    ObjectKind.TRUCK: Appearance(vehicles.truck_from_above, vehicles.truck_in_perspective, height=3.7),
    ObjectKind.OBSTACLE: Appearance(
        vehicles.car_from_above,
        vehicles.crashed_car_in_perspective,
        height=1.9,
        paints=(style.CAUTION,),
        is_hazard=True,
        is_crashed=True,
    ),
    ObjectKind.DEER: Appearance(
        obstacles.deer_from_above,
        obstacles.deer_in_perspective,
        height=1.9,
        paints=(obstacles.FUR,),
        is_hazard=True,
        side_on=True,
    ),
    ObjectKind.CYCLIST: Appearance(
        people.cyclist_from_above, people.cyclist_in_perspective, height=1.9, paints=(palette.GREEN,)
    ),
    ObjectKind.MOTORCYCLE: Appearance(
        people.motorcycle_from_above, people.motorcycle_in_perspective, height=1.8, paints=(palette.PURPLE,)
    ),
    ObjectKind.PEDESTRIAN: Appearance(
        people.pedestrian_from_above,
        people.pedestrian_in_perspective,
        height=1.8,
        paints=(palette.PURPLE,),
        is_hazard=True,
        side_on=True,
    ),
    ObjectKind.BARRIER: Appearance(
        closures.board_from_above, closures.board_in_perspective, height=2.0, is_hazard=True, has_cones=True
    ),
    ObjectKind.DEBRIS: Appearance(
        obstacles.debris_from_above,
        obstacles.debris_in_perspective,
        height=0.5,
        paints=(obstacles.CARDBOARD,),
        is_hazard=True,
    ),
}


def look_of(road_user: RoadUser, time: float, flank: int = 0, from_the_front: bool = False) -> Look:
    """A road user's paint and lights at `time`, seen from the given side and end."""
    appearance = APPEARANCES[road_user.kind]
    paint = appearance.paints[road_user.object % len(appearance.paints)]
    braking = bool(road_user.braking) and not appearance.is_crashed
    flashing = flashing_sides(road_user.indicator, time, hazard_lights=appearance.is_crashed)
    if not appearance.side_on or abs(road_user.lateral_speed) < LEAST_LATERAL_SPEED:
        return Look(paint, braking, flashing, flank, from_the_front)
    crossing = LEFT if road_user.lateral_speed > 0 else RIGHT
    return Look(paint, crossing=crossing, stride=time * CADENCE % 1 < 0.5)


@lru_cache(1024)
def from_above(kind: int, look: Look, length: float, width: float) -> Figure:
    """A flat figure about its centre that faces along x, with y to its right."""
    appearance = APPEARANCES[kind]
    shape = figure(appearance.from_above(look))
    if appearance.side_on:
        return shape
    return shape._replace(polygons=shape.polygons * _stretch(kind, length, width))


@lru_cache(1024)
def in_perspective(kind: int, look: Look, length: float, width: float) -> Figure:
    """A solid with corners of (depth from its near end, left, up)."""
    shape = figure(APPEARANCES[kind].in_perspective(look))
    return shape._replace(polygons=shape.polygons * (*_stretch(kind, length, width), 1))


def _stretch(kind: int, length: float, width: float) -> tuple[float, float]:
    """Along and across the road, from the usual size of a kind to a road user's own."""
    usual = KINDS[ObjectKind(kind)]
    return 1.0 if APPEARANCES[kind].has_cones else length / usual.length, width / usual.width
