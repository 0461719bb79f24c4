"""What road users look like: flat from above, and as simple solids from the driver's seat. Lengths are in metres."""

from functools import cache
from typing import Any

import numpy as np

from gazeway.core import palette
from gazeway.core.records import Array
from gazeway.data.objects import ObjectKind
from gazeway.viewer.drawing.shapes import Figure, Part, box, figure, oval, strokes
from gazeway.viewer.drawing.style import BLACK, CAUTION, WHITE, mix
from gazeway.viewer.playback.frames import RoadUser

GLASS, TYRE, FUR = "#1E2833", "#121417", "#C8955C"
TAIL_LIGHT, BRAKE_LIGHT, HEAD_LIGHT, FLASHER = "#7A2420", "#FF3B24", "#FFF8DC", "#FFB81F"
PAINTS = ("#D5DAE0", "#9AA5B1", "#B9B2A6", "#8494A6", "#EEF0F2")
FLASH_RATE = 1.5  # Hz

Lights = tuple[bool, tuple[int, ...]]  # braking, and the sides that flash now


def paint_of(road_user: RoadUser) -> str:
    return CAUTION if road_user.kind == ObjectKind.OBSTACLE else PAINTS[road_user.object % len(PAINTS)]


def lights(kind: int, braking: bool, indicator: float, time: float) -> Lights:
    sides = (1, -1) if kind == ObjectKind.OBSTACLE else (int(np.sign(indicator)),) if indicator else ()
    return braking and kind != ObjectKind.OBSTACLE, sides if time * FLASH_RATE % 1 < 0.6 else ()


def _limb(points: Any, width: float, colour: str) -> list[Part]:
    return [(piece, colour) for piece in strokes(points, width)]


@cache
def from_above(kind: int, paint: str, lit: Lights) -> Figure:
    """Facing along x, with y to its right. A deer and a cyclist are larger than life, or they would be specks."""
    if kind == ObjectKind.DEER:
        return figure((np.array(corners) * (1.5, -1.5) + (0, 1.4), *look) for corners, *look in _deer())
    if kind == ObjectKind.CYCLIST:
        rider = [(oval(0, 0, 0.45, 0.6), palette.GREEN), (oval(0.25, 0, 0.28), WHITE)]
        return figure([(box(0, 0, 2.8, 0.22, 0.1), palette.MIST), (box(0.8, 0, 0.18, 1.1), palette.MIST), *rider])
    end, side = (6.0, 1.25) if kind == ObjectKind.TRUCK else (2.3, 0.9)
    parts: list[Part] = [(box(0.05, 0.14, 2 * end + 0.3, 2 * side + 0.25, 0.7), BLACK, 0.3)]
    if kind == ObjectKind.TRUCK:
        parts += [(box(5, 0, 2, 2.3, 0.45), mix(paint, BLACK, 0.25)), (box(5.55, 0, 0.4, 1.9, 0.15), GLASS)]
        parts += [(box(-1.1, 0, 9.8, 2.5, 0.15), paint)]
    else:
        parts += [(box(0, 0, 4.6, 1.8, 0.6), paint), (box(-0.25, 0, 2.7, 1.48, 0.5), GLASS)]
        parts += [(box(-0.42, 0, 1.45, 1.36, 0.2), mix(paint, WHITE, 0.12))]
    braking, flashing = lit
    for y in (-0.6 * side, 0.6 * side):
        if braking:
            parts += [(oval(-end - 0.15, y, 0.85, 0.65), BRAKE_LIGHT, 0.35)]
        parts += [(box(0.12 - end, y, 0.4 if braking else 0.22, 0.5), BRAKE_LIGHT if braking else TAIL_LIGHT)]
    for x, y in ((x, -sign * side) for sign in flashing for x in (0.3 - end, end - 0.3)):
        parts += [(oval(x, y, 0.7), FLASHER, 0.35), (oval(x, y, 0.33), FLASHER)]
    return figure(parts)


def _deer() -> list[Part]:
    """Side on, with y up."""
    dark = mix(FUR, BLACK, 0.3)
    legs = [[(-0.36, 0.85), (-0.34, 0.42), (-0.4, 0)], [(0.25, 0.85), (0.22, 0.42), (0.2, 0)]]
    near_legs = [[(-0.48, 0.9), (-0.56, 0.45), (-0.55, 0)], [(0.36, 0.85), (0.4, 0.42), (0.42, 0)]]
    antlers = [[(0.56, 1.5), (0.47, 1.72), (0.52, 1.95)], [(0.47, 1.72), (0.3, 1.85)], [(0.53, 1.6), (0.68, 1.8)]]
    return [
        *(part for leg in legs for part in _limb(leg, 0.09, dark)),
        *(part for leg in near_legs for part in _limb(leg, 0.1, FUR)),
        *(part for antler in antlers for part in _limb(antler, 0.05, palette.MIST)),
        (oval(-0.63, 1.03, 0.09, 0.11), WHITE),
        (box(-0.07, 0.92, 1.15, 0.46, 0.22), FUR),
        ([(0.18, 1.05), (0.48, 1.5), (0.66, 1.4), (0.5, 0.88)], FUR),
        ([(0.36, 1.6), (0.48, 1.36), (0.86, 1.3), (0.88, 1.38), (0.64, 1.54)], FUR),
    ]


def _cyclist() -> list[Part]:
    """From behind."""
    return [
        (box(0, 0.35, 0.09, 0.7, 0.04), TYRE),
        *_limb([(-0.12, 1), (-0.17, 0.3)], 0.14, GLASS),
        *_limb([(0.12, 1), (0.18, 0.55)], 0.14, GLASS),
        *_limb([(-0.32, 1.05), (-0.2, 1.45), (0.2, 1.45), (0.32, 1.05)], 0.1, palette.GREEN),
        (box(0, 1.22, 0.42, 0.58, 0.12), palette.GREEN),
        (oval(0, 1.64, 0.13), WHITE),
    ]


def _facing(depth: float, corners: Any) -> Array:
    """An outline of (left, up) that faces the camera, as (depth, left, up)."""
    return np.insert(np.asarray(corners, float), 0, depth, axis=1)


def _flank(left: Any, corners: Any) -> Array:
    """An outline of (depth, up) along the road."""
    return np.insert(np.asarray(corners, float), 1, left, axis=1)


def _flat(up: float, corners: Any) -> Array:
    """An outline of (depth, left) that lies level."""
    return np.insert(np.asarray(corners, float), 2, up, axis=1)


@cache
def solid(kind: int, paint: str, lit: Lights, flank: int, oncoming: bool) -> Figure:
    """Corners of (depth from its near end, left, up). `flank` is the side that shows: 1 left, -1 right or 0."""
    if kind in (ObjectKind.DEER, ObjectKind.CYCLIST):
        upright = [
            (_facing(0, corners), *look) for corners, *look in (_deer() if kind == ObjectKind.DEER else _cyclist())
        ]
        return figure([(_flat(0, oval(0, 0, 0.8, 0.7 if kind == ObjectKind.DEER else 0.3)), BLACK, 0.3), *upright])  # type: ignore[list-item]
    length, side = (12.0, 1.25) if kind == ObjectKind.TRUCK else (4.6, 0.9)
    parts: list[Part] = [(_flat(0, box(length / 2, 0, length + 0.6, 2 * side + 0.25)), BLACK, 0.45)]
    for depth in (length - 0.85, 0.5):
        parts += [(_facing(depth, box(y, 0.25, 0.27, 0.5)), TYRE) for y in (0.17 - side, side - 0.17)]
    parts += _truck(paint, flank, oncoming) if kind == ObjectKind.TRUCK else _saloon(paint, flank)
    for depth in (0.85, length - 0.85) if flank else ():
        parts += [(_flank(flank * side, oval(depth, 0.34, 0.34)[::2]), TYRE)]
        parts += [(_flank(flank * side, oval(depth, 0.34, 0.18)[::2]), palette.GREY)]
    braking = lit[0] and not oncoming
    flashing = lit[1]
    colour = HEAD_LIGHT if oncoming else BRAKE_LIGHT if braking else TAIL_LIGHT
    for sign in (1, -1):
        y = sign * (side - 0.27)
        parts += [(_facing(0, box(y, 0.78, 0.42, 0.2 if braking else 0.14, 0.05)), colour)]
        if braking:
            parts += [(_facing(0, oval(y, 0.78, 0.42, 0.28)[::2]), colour, 0.35)]
        if sign in flashing:
            parts += [(_facing(0, oval(sign * side, 0.76, size)[::2]), FLASHER, glow) for size, glow in _FLASH]
    if kind == ObjectKind.OBSTACLE:
        parts += [(_facing(2, oval(y, up, size)[::2]), palette.INK, 0.2) for y, up, size in _SMOKE]
    return figure(parts)


_FLASH = ((0.34, 0.35), (0.15, 1.0))
_SMOKE = ((0.1, 2.0, 0.5), (0.35, 2.6, 0.7), (0.8, 3.4, 0.9), (1.5, 4.3, 1.1))


def _saloon(paint: str, flank: int) -> list[Part]:
    shade = mix(paint, BLACK, 0.28)
    inward = flank * np.array([0.82, 0.66, 0.66, 0.82])
    parts: list[Part] = [(_flat(0.95, box(1.8, 0, 3.6, 1.72)), mix(paint, WHITE, 0.2))]
    if flank:
        parts += [(_flank(inward, [(0.45, 0.94), (1.05, 1.47), (2.75, 1.47), (3.55, 0.94)]), shade)]
        parts += [(_flank(inward, [(0.85, 0.98), (1.25, 1.4), (2.7, 1.4), (3.3, 0.98)]), GLASS)]
        parts += [(_flank(flank * 0.88, [(0, 0.26), (0, 0.95), (3.6, 0.95), (4.6, 0.8), (4.6, 0.26)]), shade)]
    return [
        *parts,
        ([(0.45, -0.82, 0.94), (1.05, -0.66, 1.47), (1.05, 0.66, 1.47), (0.45, 0.82, 0.94)], paint),
        ([(0.5, -0.72, 1.0), (1.0, -0.59, 1.4), (1.0, 0.59, 1.4), (0.5, 0.72, 1.0)], GLASS),
        (_facing(0, box(0, 0.6, 1.8, 0.7, 0.12)), paint),
        (_facing(0, box(0, 0.33, 1.74, 0.2, 0.08)), mix(paint, BLACK, 0.65)),
        (_facing(0, box(0, 0.58, 0.5, 0.13)), mix(paint, BLACK, 0.35)),
    ]


def _truck(paint: str, flank: int, oncoming: bool) -> list[Part]:
    parts: list[Part] = [(_flank(flank * 1.25, box(6, 2.15, 12, 3.1)), mix(paint, BLACK, 0.28))] if flank else []
    return [
        *parts,
        (_facing(0, box(0, 2.15, 2.5, 3.1, 0.08)), paint),
        (_facing(0, box(0, 0.7, 2.5, 0.5)), mix(paint, BLACK, 0.7)),
        (_facing(0, box(0, 2.4, 2.2, 0.9, 0.1)), GLASS)
        if oncoming
        else (_facing(0, box(0, 2.3, 0.05, 2.6)), palette.GREY),
    ]
