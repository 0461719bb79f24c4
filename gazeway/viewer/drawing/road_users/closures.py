"""A closed lane: a striped board where it begins, and a row of cones along either edge."""

from functools import lru_cache

import numpy as np

from gazeway.viewer.drawing.road_users.parts import GLOW, INDICATOR, TYRE, Look, facing
from gazeway.viewer.drawing.shapes import Figure, Part, box, figure, oval
from gazeway.viewer.drawing.style import CAUTION, DANGER, WHITE

CONE_SPACING = 6.0  # m
BOARD_WIDTH = 2.6  # m
_STRIPES = 7
_CONE = np.array([(-0.2, 0), (0.2, 0), (0.04, 0.75), (-0.04, 0.75)])
_CONE_BAND = np.array([(-0.135, 0.3), (0.135, 0.3), (0.09, 0.5), (-0.09, 0.5)])


def _stripes() -> list[tuple[float, str]]:
    """The middle and the colour of each stripe across the board."""
    middles = (np.arange(_STRIPES) - (_STRIPES - 1) / 2) * BOARD_WIDTH / _STRIPES
    return [(middle, WHITE if number % 2 else DANGER) for number, middle in enumerate(middles.tolist())]


def board_from_above(look: Look) -> list[Part]:
    return [(box(0.5, right, 1.0, BOARD_WIDTH / _STRIPES), colour) for right, colour in _stripes()]


def board_in_perspective(look: Look) -> list[Part]:
    posts = (-0.4 * BOARD_WIDTH, 0.4 * BOARD_WIDTH)
    parts: list[Part] = [(facing(0, box(left, 0.9, 0.1, 1.8)), TYRE) for left in posts]
    for up in (0.6, 1.35):
        parts += [(facing(0, box(left, up, BOARD_WIDTH / _STRIPES, 0.5)), colour) for left, colour in _stripes()]
    for left in posts:
        parts += [(facing(0, oval(left, 1.85, 0.3)), INDICATOR, GLOW), (facing(0, oval(left, 1.85, 0.14)), INDICATOR)]
    return parts


def cones_between(start: float, end: float, nearest: float, furthest: float) -> tuple[float, int]:
    """The first place and the number of those cones of a closure from `start` to `end` that lie in a range."""
    first = start + CONE_SPACING * max(np.ceil((nearest - start) / CONE_SPACING), 0)
    return float(first), max(int((min(end, furthest) - first) // CONE_SPACING) + 1, 0)


@lru_cache(256)
def cones_from_above(count: int, width: float) -> Figure:
    """So many pairs, from x = 0 on."""
    return figure(
        (oval(number * CONE_SPACING, right, 0.42, 0.36)[::4], CAUTION)
        for number in range(count)
        for right in (-width / 2, width / 2)
    )


@lru_cache(256)
def cones_in_perspective(count: int, width: float) -> Figure:
    """So many pairs, from depth 0 on, the far ones first."""
    return figure(
        (facing(number * CONE_SPACING, outline + np.array([left, 0])), colour)
        for number in reversed(range(count))
        for left in (-width / 2, width / 2)
        for outline, colour in ((_CONE, CAUTION), (_CONE_BAND, WHITE))
    )
