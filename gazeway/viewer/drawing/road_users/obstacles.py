"""What does not belong on the road."""

import numpy as np

from gazeway.core import palette
from gazeway.viewer.drawing.road_users.parts import TYRE, Look, facing, lengthwise, level, limb, upright
from gazeway.viewer.drawing.shapes import Part, box, oval, transformed
from gazeway.viewer.drawing.style import BLACK, WHITE, mix

FUR = "#C8955C"
CARDBOARD = "#D8B47C"


def deer_from_above(look: Look) -> list[Part]:
    """Side on and larger than life, or it could not be recognised."""
    return transformed(_deer(look.paint), lambda corners: corners * (1.5, -1.5) + (0, 1.4))


def deer_in_perspective(look: Look) -> list[Part]:
    return upright(_deer(look.paint), shadow_radius=0.7)


def _deer(fur: str) -> list[Part]:
    """Side on, with y up."""
    far_legs = [[(-0.36, 0.85), (-0.34, 0.42), (-0.4, 0)], [(0.25, 0.85), (0.22, 0.42), (0.2, 0)]]
    near_legs = [[(-0.48, 0.9), (-0.56, 0.45), (-0.55, 0)], [(0.36, 0.85), (0.4, 0.42), (0.42, 0)]]
    antlers = [[(0.56, 1.5), (0.47, 1.72), (0.52, 1.95)], [(0.47, 1.72), (0.3, 1.85)], [(0.53, 1.6), (0.68, 1.8)]]
    tail = (oval(-0.63, 1.03, 0.09, 0.11), WHITE)
    body = (box(-0.07, 0.92, 1.15, 0.46, 0.22), fur)
    neck = ([(0.18, 1.05), (0.48, 1.5), (0.66, 1.4), (0.5, 0.88)], fur)
    head = ([(0.36, 1.6), (0.48, 1.36), (0.86, 1.3), (0.88, 1.38), (0.64, 1.54)], fur)
    return [
        *(part for leg in far_legs for part in limb(leg, 0.09, mix(fur, BLACK, 0.3))),
        *(part for leg in near_legs for part in limb(leg, 0.1, fur)),
        *(part for antler in antlers for part in limb(antler, 0.05, palette.MIST)),
        *(tail, body, neck, head),
    ]


def debris_from_above(look: Look) -> list[Part]:
    """A lost crate, larger than life."""
    crate = np.array([(-0.75, -0.45), (0.5, -0.7), (0.75, 0.45), (-0.5, 0.7)])
    lid = limb([crate[:2].mean(axis=0), crate[2:].mean(axis=0)], 0.2, mix(look.paint, BLACK, 0.35))
    return [(crate * 1.2, BLACK, 0.4), (crate, look.paint), *lid]


def debris_in_perspective(look: Look) -> list[Part]:
    shadow = (level(0, box(0.4, 0, 1.1, 0.95)), BLACK, 0.45)
    top = (level(0.5, box(0.4, 0, 0.8, 0.8)), mix(look.paint, WHITE, 0.3))
    flank = (
        [(lengthwise(0.4 * look.flank, box(0.4, 0.25, 0.8, 0.5)), mix(look.paint, BLACK, 0.3))] if look.flank else []
    )
    front = (facing(0, box(0, 0.25, 0.8, 0.5)), look.paint)
    straps = [(facing(0, box(left, 0.25, 0.06, 0.5)), TYRE, 0.6) for left in (-0.2, 0.2)]
    return [shadow, top, *flank, front, *straps]
