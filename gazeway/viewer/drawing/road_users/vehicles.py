"""Cars and trucks."""

import numpy as np

from gazeway.core import palette
from gazeway.data.objects import OBJECT_SIZES, ObjectKind
from gazeway.viewer.drawing.road_users.parts import (
    BRAKE_LIGHT,
    GLASS,
    GLOW,
    HEAD_LIGHT,
    INDICATOR,
    LEFT,
    RIGHT,
    TAIL_LIGHT,
    TYRE,
    Look,
    facing,
    lengthwise,
    level,
)
from gazeway.viewer.drawing.shapes import Part, box, oval
from gazeway.viewer.drawing.style import BLACK, WHITE, mix

_CAR = OBJECT_SIZES[ObjectKind.CAR]
_TRUCK = OBJECT_SIZES[ObjectKind.TRUCK]
_OVERHANG = 0.85  # m from a bumper to an axle
_SMOKE = ((0.1, 2.0, 0.5), (0.35, 2.6, 0.7), (0.8, 3.4, 0.9), (1.5, 4.3, 1.1))  # each puff's left, up and radius


def car_from_above(look: Look) -> list[Part]:
    body = (box(0, 0, *_CAR, 0.6), look.paint)
    windows = (box(-0.25, 0, 2.7, 1.48, 0.5), GLASS)
    roof = (box(-0.42, 0, 1.45, 1.36, 0.2), mix(look.paint, WHITE, 0.12))
    return [_shadow_from_above(*_CAR), body, windows, roof, *_lamps_from_above(look, *_CAR)]


def truck_from_above(look: Look) -> list[Part]:
    cab = (box(5, 0, 2, 2.3, 0.45), mix(look.paint, BLACK, 0.25))
    windscreen = (box(5.55, 0, 0.4, 1.9, 0.15), GLASS)
    cargo = (box(-1.1, 0, 9.8, 2.5, 0.15), look.paint)
    return [_shadow_from_above(*_TRUCK), cab, windscreen, cargo, *_lamps_from_above(look, *_TRUCK)]


def _shadow_from_above(length: float, width: float) -> Part:
    return box(0.05, 0.14, length + 0.3, width + 0.25, 0.7), BLACK, 0.3


def _lamps_from_above(look: Look, length: float, width: float) -> list[Part]:
    rear = -length / 2
    parts: list[Part] = []
    for y in (-0.3 * width, 0.3 * width):
        if look.braking:
            parts += [
                (oval(rear - 0.15, y, 0.85, 0.65), BRAKE_LIGHT, GLOW),
                (box(rear + 0.12, y, 0.4, 0.5), BRAKE_LIGHT),
            ]
        else:
            parts += [(box(rear + 0.12, y, 0.22, 0.5), TAIL_LIGHT)]
    for side in look.flashing:
        for x in (rear + 0.3, -rear - 0.3):
            y = -side * width / 2
            parts += [(oval(x, y, 0.7), INDICATOR, GLOW), (oval(x, y, 0.33), INDICATOR)]
    return parts


def car_in_perspective(look: Look) -> list[Part]:
    paint = look.paint
    bonnet = (level(0.95, box(1.8, 0, 3.6, 1.72)), mix(paint, WHITE, 0.2))
    flank: list[Part] = []
    if look.flank:
        shade = mix(paint, BLACK, 0.28)
        leaning_in = look.flank * np.array([0.82, 0.66, 0.66, 0.82])
        cabin = (lengthwise(leaning_in, [(0.45, 0.94), (1.05, 1.47), (2.75, 1.47), (3.55, 0.94)]), shade)
        windows = (lengthwise(leaning_in, [(0.85, 0.98), (1.25, 1.4), (2.7, 1.4), (3.3, 0.98)]), GLASS)
        doors = (lengthwise(look.flank * 0.88, [(0, 0.26), (0, 0.95), (3.6, 0.95), (4.6, 0.8), (4.6, 0.26)]), shade)
        flank = [cabin, windows, doors]
    pillars = ([(0.45, -0.82, 0.94), (1.05, -0.66, 1.47), (1.05, 0.66, 1.47), (0.45, 0.82, 0.94)], paint)
    window = ([(0.5, -0.72, 1.0), (1.0, -0.59, 1.4), (1.0, 0.59, 1.4), (0.5, 0.72, 1.0)], GLASS)
    boot = (facing(0, box(0, 0.6, 1.8, 0.7, 0.12)), paint)
    bumper = (facing(0, box(0, 0.33, 1.74, 0.2, 0.08)), mix(paint, BLACK, 0.65))
    plate = (facing(0, box(0, 0.58, 0.5, 0.13)), mix(paint, BLACK, 0.35))
    return _on_wheels([bonnet, *flank, pillars, window, boot, bumper, plate], look, *_CAR)


def crashed_car_in_perspective(look: Look) -> list[Part]:
    smoke = [(facing(2, oval(left, up, radius)[::2]), palette.INK, 0.2) for left, up, radius in _SMOKE]
    return [*car_in_perspective(look), *smoke]


def truck_in_perspective(look: Look) -> list[Part]:
    paint = look.paint
    flank = [(lengthwise(look.flank * 1.25, box(6, 2.15, 12, 3.1)), mix(paint, BLACK, 0.28))] if look.flank else []
    end = (facing(0, box(0, 2.15, 2.5, 3.1, 0.08)), paint)
    bumper = (facing(0, box(0, 0.7, 2.5, 0.5)), mix(paint, BLACK, 0.7))
    windscreen = (facing(0, box(0, 2.4, 2.2, 0.9, 0.1)), GLASS)
    door_seam = (facing(0, box(0, 2.3, 0.05, 2.6)), palette.GREY)
    return _on_wheels([*flank, end, bumper, windscreen if look.from_the_front else door_seam], look, *_TRUCK)


def _on_wheels(body: list[Part], look: Look, length: float, width: float) -> list[Part]:
    """A body with its shadow, wheels and lamps."""
    shadow = (level(0, box(length / 2, 0, length + 0.6, width + 0.25)), BLACK, 0.45)
    track = width / 2 - 0.17
    treads = [
        (facing(depth, box(left, 0.25, 0.27, 0.5)), TYRE)
        for depth in (length - _OVERHANG, 0.5)
        for left in (-track, track)
    ]
    wheels = [
        (lengthwise(look.flank * width / 2, oval(depth, 0.34, radius)[::2]), colour)
        for depth in (_OVERHANG, length - _OVERHANG)
        for radius, colour in ((0.34, TYRE), (0.18, palette.GREY))
        if look.flank
    ]
    return [shadow, *treads, *body, *wheels, *_lamps_in_perspective(look, width)]


def _lamps_in_perspective(look: Look, width: float) -> list[Part]:
    parts: list[Part] = []
    for side in (LEFT, RIGHT):
        left = side * (width / 2 - 0.27)
        if look.braking and not look.from_the_front:
            parts += [(facing(0, box(left, 0.78, 0.42, 0.2, 0.05)), BRAKE_LIGHT)]
            parts += [(facing(0, oval(left, 0.78, 0.42, 0.28)[::2]), BRAKE_LIGHT, GLOW)]
        else:
            parts += [(facing(0, box(left, 0.78, 0.42, 0.14, 0.05)), HEAD_LIGHT if look.from_the_front else TAIL_LIGHT)]
        if side in look.flashing:
            parts += [(facing(0, oval(side * width / 2, 0.76, 0.34)[::2]), INDICATOR, GLOW)]
            parts += [(facing(0, oval(side * width / 2, 0.76, 0.15)[::2]), INDICATOR)]
    return parts
