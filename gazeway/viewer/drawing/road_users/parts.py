"""What the figures of all road users share: their lights, and the planes that solids are made of."""

from typing import Any, NamedTuple

import numpy as np

from gazeway.core.records import Array
from gazeway.viewer.drawing.shapes import Part, oval, strokes, transformed
from gazeway.viewer.drawing.style import BLACK

GLASS = "#1E2833"
TYRE = "#121417"
TAIL_LIGHT = "#7A2420"
BRAKE_LIGHT = "#FF3B24"
HEAD_LIGHT = "#FFF8DC"
INDICATOR = "#FFB81F"
GLOW = 0.35  # the opacity of the halo round a lamp
FLASH_RATE = 1.5  # Hz
FLASH_DUTY = 0.6  # of each period, an indicator is lit
LEFT, RIGHT = 1, -1


class Look(NamedTuple):
    """All that a figure depends on, besides its kind and size."""

    paint: str
    braking: bool = False
    flashing: tuple[int, ...] = ()  # the sides whose indicators are lit
    flank: int = 0  # the side that shows in perspective: LEFT, RIGHT, or 0 for neither
    from_the_front: bool = False  # as in a mirror
    crossing: int = 0  # the side that someone on foot walks to, or 0
    stride: bool = False  # which of two poses a walker is in


def flashing_sides(indicator: float, time: float, hazard_lights: bool = False) -> tuple[int, ...]:
    """The sides whose indicators are lit at `time`."""
    if time * FLASH_RATE % 1 >= FLASH_DUTY:
        return ()
    if hazard_lights:
        return LEFT, RIGHT
    return (LEFT if indicator > 0 else RIGHT,) if indicator else ()


def limb(points: Any, width: float, colour: str) -> list[Part]:
    """A thick line through `points`."""
    return [(piece, colour) for piece in strokes(points, width)]


def facing(depth: float, corners: Any) -> Array:
    """An outline of (left, up) that faces the camera, as (depth, left, up)."""
    return np.insert(np.asarray(corners, float), 0, depth, axis=1)


def lengthwise(left: Any, corners: Any) -> Array:
    """An outline of (depth, up) along the road, as (depth, left, up)."""
    return np.insert(np.asarray(corners, float), 1, left, axis=1)


def level(up: float, corners: Any) -> Array:
    """An outline of (depth, left) that lies level, as (depth, left, up)."""
    return np.insert(np.asarray(corners, float), 2, up, axis=1)


def upright(parts: list[Part], shadow_radius: float) -> list[Part]:
    """A flat figure of (left, up), stood on the road over its shadow."""
    shadow = (level(0, oval(0, 0, 0.8, shadow_radius)), BLACK, 0.3)
    return [shadow, *transformed(parts, lambda corners: facing(0, corners))]
