"""Gaze areas and object areas. Tables hold their names; kernels hold their codes."""

from enum import IntEnum

from gazeway.core.enums import names_of
from gazeway.core.kernel import kernel


class Area(IntEnum):
    FRONT = 0
    FRONT_LEFT = 1
    FRONT_RIGHT = 2
    REAR_MIRROR = 3
    LEFT_MIRROR = 4
    RIGHT_MIRROR = 5
    LEFT_WINDOW = 6
    RIGHT_WINDOW = 7
    INSTRUMENTS = 8
    TASK = 9
    OTHER = 10
    EYES_CLOSED = 11
    LEFT_BLIND_SPOT = 12
    RIGHT_BLIND_SPOT = 13


FRONT = Area.FRONT
FRONT_LEFT = Area.FRONT_LEFT
FRONT_RIGHT = Area.FRONT_RIGHT
REAR_MIRROR = Area.REAR_MIRROR
LEFT_MIRROR = Area.LEFT_MIRROR
RIGHT_MIRROR = Area.RIGHT_MIRROR
LEFT_WINDOW = Area.LEFT_WINDOW
RIGHT_WINDOW = Area.RIGHT_WINDOW
INSTRUMENTS = Area.INSTRUMENTS
TASK = Area.TASK
OTHER = Area.OTHER
EYES_CLOSED = Area.EYES_CLOSED
LEFT_BLIND_SPOT = Area.LEFT_BLIND_SPOT
RIGHT_BLIND_SPOT = Area.RIGHT_BLIND_SPOT
UNKNOWN = -1  # no area is known; it is missing in tables, as pandas codes it

AREAS = names_of(Area)
GAZE_AREAS = tuple(name for name in AREAS if not name.endswith("blind_spot"))  # a blind spot holds only objects
ROAD = (FRONT, FRONT_LEFT, FRONT_RIGHT)
MIRRORS = (REAR_MIRROR, LEFT_MIRROR, RIGHT_MIRROR)
WINDOWS = (LEFT_WINDOW, RIGHT_WINDOW)
ROAD_AREAS = tuple(AREAS[area] for area in ROAD)


@kernel
def is_road(area: int) -> bool:
    return (area == FRONT) | (area == FRONT_LEFT) | (area == FRONT_RIGHT)


@kernel
def is_mirror(area: int) -> bool:
    return (area == REAR_MIRROR) | (area == LEFT_MIRROR) | (area == RIGHT_MIRROR)
