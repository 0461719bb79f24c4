"""People outside a car. From above they are larger than life, or they would be specks."""

from gazeway.core import palette
from gazeway.viewer.drawing.road_users.parts import GLASS, TYRE, Look, limb, upright
from gazeway.viewer.drawing.shapes import Part, box, oval
from gazeway.viewer.drawing.style import WHITE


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
