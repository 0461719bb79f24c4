"""People outside a car. From above they are larger than life, or they would be specks."""

from gazeway.core import palette
from gazeway.viewer.drawing.road_users.parts import (
    BRAKE_LIGHT,
    GLASS,
    GLOW,
    HEAD_LIGHT,
    INDICATOR,
    TAIL_LIGHT,
    TYRE,
    Look,
    limb,
    upright,
)
from gazeway.viewer.drawing.shapes import Part, box, oval, transformed
from gazeway.viewer.drawing.style import BLACK, WHITE, mix

SKIN = "#D9B294"
TROUSERS = "#7F93AD"
LEATHERS = "#2A3340"


def cyclist_from_above(look: Look) -> list[Part]:
    bicycle = (box(0, 0, 2.8, 0.22, 0.1), palette.MIST)
    handlebar = (box(0.8, 0, 0.18, 1.1), palette.MIST)
    shoulders = (oval(0, 0, 0.45, 0.6), look.paint)
    helmet = (oval(0.25, 0, 0.28), WHITE)
    return [bicycle, handlebar, shoulders, helmet]


def cyclist_in_perspective(look: Look) -> list[Part]:
    wheel = (box(0, 0.35, 0.09, 0.7, 0.04), TYRE)
    legs = limb([(-0.12, 1), (-0.17, 0.3)], 0.14, GLASS) + limb([(0.12, 1), (0.18, 0.55)], 0.14, GLASS)
    arms = limb([(-0.32, 1.05), (-0.2, 1.45), (0.2, 1.45), (0.32, 1.05)], 0.1, look.paint)
    torso = (box(0, 1.22, 0.42, 0.58, 0.12), look.paint)
    helmet = (oval(0, 1.64, 0.13), WHITE)
    return upright([wheel, *legs, *arms, torso, helmet], shadow_radius=0.3)


def motorcycle_from_above(look: Look) -> list[Part]:
    tyres = (box(0, 0, 2.9, 0.28, 0.14), TYRE)
    fairing = (box(0, 0, 2.3, 0.6, 0.3), palette.MIST)
    handlebar = (box(0.7, 0, 0.2, 1.15), palette.MIST)
    shoulders = (oval(-0.15, 0, 0.5, 0.56), look.paint)
    helmet = (oval(0.1, 0, 0.3), WHITE)
    parts: list[Part] = [tyres, fairing, handlebar, shoulders, helmet]
    if look.braking:
        parts += [(oval(-1.45, 0, 0.85, 0.65), BRAKE_LIGHT, GLOW), (box(-1.3, 0, 0.4, 0.45), BRAKE_LIGHT)]
    for side in look.flashing:
        parts += [(oval(-1.1, -0.5 * side, 0.6), INDICATOR, GLOW), (oval(-1.1, -0.5 * side, 0.3), INDICATOR)]
    return parts


def motorcycle_in_perspective(look: Look) -> list[Part]:
    tyre = (box(0, 0.32, 0.2, 0.64, 0.09), TYRE)
    legs = [
        part
        for side in (-1, 1)
        for part in limb([(0.14 * side, 1), (0.3 * side, 0.75), (0.26 * side, 0.32)], 0.17, LEATHERS)
    ]
    arms = limb([(-0.38, 1.05), (-0.22, 1.38), (0.22, 1.38), (0.38, 1.05)], 0.13, mix(look.paint, BLACK, 0.25))
    torso = (box(0, 1.18, 0.48, 0.56, 0.14), look.paint)
    helmet = (oval(0, 1.58, 0.15), WHITE)
    fairing = (box(0, 0.76, 0.38, 0.34, 0.1), palette.MIST)
    parts: list[Part] = [tyre, *legs, *arms, torso, helmet, fairing]
    if look.from_the_front:
        parts += [(oval(0, 0.8, 0.12), HEAD_LIGHT)]
    elif look.braking:
        parts += [(oval(0, 0.8, 0.36, 0.26), BRAKE_LIGHT, GLOW), (box(0, 0.8, 0.26, 0.16, 0.05), BRAKE_LIGHT)]
    else:
        parts += [(box(0, 0.8, 0.24, 0.12, 0.05), TAIL_LIGHT)]
    for side in look.flashing:
        parts += [(oval(0.3 * side, 0.76, 0.26), INDICATOR, GLOW), (oval(0.3 * side, 0.76, 0.1), INDICATOR)]
    return upright(parts, shadow_radius=0.4)


def pedestrian_from_above(look: Look) -> list[Part]:
    """Side on, or nobody could be recognised."""
    return transformed(_pedestrian(look), lambda corners: corners * (1.9, -1.7) + (0, 1.5))


def pedestrian_in_perspective(look: Look) -> list[Part]:
    return upright(_pedestrian(look), shadow_radius=0.3)


def _pedestrian(look: Look) -> list[Part]:
    """Standing, or in profile while crossing, with y up."""
    step = (0.34 if look.stride else 0.14) if look.crossing else 0.12
    shoulder = 0.0 if look.crossing else 0.2
    lean = 0.05 * look.crossing
    parts: list[Part] = []
    for side in (-1, 1):
        parts += limb([(0.05 * side, 0.95), (0.6 * step * side + lean, 0.48), (step * side, 0)], 0.16, TROUSERS)
        parts += limb(
            [(shoulder * side + lean, 1.42), ((shoulder + 0.8 * step) * side + lean, 0.88)],
            0.11,
            mix(look.paint, BLACK, 0.2),
        )
    torso = (box(lean, 1.18, 0.3 if look.crossing else 0.44, 0.62, 0.12), look.paint)
    head = (oval(2 * lean, 1.63, 0.12, 0.13), SKIN)
    return [*parts, torso, head]
