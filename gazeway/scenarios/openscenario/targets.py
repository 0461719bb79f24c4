"""What speed and distance actions aim for. The same rules hold at the start and in the course of a trial."""

import cmath
import math
from typing import Protocol

from gazeway.scenarios.openscenario.entities import Entity
from gazeway.scenarios.openscenario.formulas import Formula, Number, choose, clipped, compare
from gazeway.scenarios.openscenario.nodes import Node
from gazeway.scenarios.openscenario.positions import View
from gazeway.sim.cars import TOP_SPEED

SHAPES = ("step", "linear", "cubic", "sinusoidal")
DIMENSIONS = ("time", "distance", "rate")
_SYSTEMS = ("entity", "road", "lane")
_ALONG = {"trailingReferencedEntity": -1, "leadingReferencedEntity": 1, "any": 0}
_ACROSS = {"rightToReferencedEntity": -1, "leftToReferencedEntity": 1, "any": 0}


class MovingView(View, Protocol):
    def speed(self, entity: Entity, user: Node) -> Number: ...


def is_sudden(dynamics: Node) -> bool:
    """Whether a <TransitionDynamics> takes no time."""
    dimension = dynamics.word("dynamicsDimension", DIMENSIONS)
    if dynamics.word("followingMode", ("position", "follow"), "position") == "follow":
        dynamics.note("is followed exactly, with no limit on jerk.")
    amount = dynamics.number("value", low=-math.inf if dimension == "rate" else 0)
    return dynamics.word("dynamicsShape", SHAPES) == "step" or (amount == 0 and dimension != "rate")


def extent(entity: Entity, heading: float) -> tuple[complex, complex]:
    """The centre of its box from its reference point, and half the size of the upright box around it, as s + it."""
    cos, sin = abs(math.cos(heading)), abs(math.sin(heading))
    half = complex(entity.length * cos + entity.width * sin, entity.length * sin + entity.width * cos) / 2
    return entity.centre * cmath.exp(1j * heading), half


def speed_target(action: Node, entity: Entity, view: MovingView) -> Number:
    target = action.child("SpeedActionTarget").child("AbsoluteTargetSpeed", "RelativeTargetSpeed")
    speed: Number = target.number("value")
    if target.tag == "RelativeTargetSpeed":
        reference = view.speed(view.entities.one(target), target)
        is_factor = target.word("speedTargetValueType", ("delta", "factor")) == "factor"
        target.flag("continuous")
        speed = reference * speed if is_factor else reference + speed
    return possible_speed(speed, entity, target)


def possible_speed(speed: Number, entity: Entity, node: Node) -> Number:
    if isinstance(speed, Formula):
        if speed.constant < 0 or min(speed.terms.values()) < 0:
            node.note("stops at a standstill. Nothing reverses.")
    elif speed < -1e-9:
        raise node.refusal(f"gives a speed of {speed:g} m/s. Reversing and oncoming traffic cannot be represented.")
    elif speed > entity.max_speed + 1e-9:
        if entity.max_speed == TOP_SPEED:
            raise node.refusal(f"gives a speed of {speed:g} m/s, and the most is {TOP_SPEED:g}.")
        node.note("is held to the vehicle's maxSpeed.")
    return clipped(speed, 0, entity.max_speed)


def longitudinal_target(action: Node, entity: Entity, view: MovingView) -> Number:
    """The `s` of the entity that a <LongitudinalDistanceAction> asks for, on a straight road."""
    other = _other(action, entity, view)
    own, theirs = view.place(entity, action), view.place(other, action)
    if action.has("distance") == action.has("timeGap"):
        raise action.refusal("needs either a distance or a timeGap.")
    if action.has("distance"):
        distance: Number = action.number("distance", low=0)
    else:
        distance = action.number("timeGap", low=0) * view.speed(other, action)
    side = theirs.direction * _ALONG[action.word("displacement", _ALONG, "trailingReferencedEntity")]
    (own_centre, own_half), (centre, half) = extent(entity, own.heading), extent(other, theirs.heading)
    if not action.flag("freespace"):
        return theirs.s + _to_side(side, own.s - theirs.s, distance)
    return theirs.s + (centre - own_centre).real + _to_side(side, own.s - theirs.s, distance + (own_half + half).real)


def lateral_target(action: Node, entity: Entity, view: MovingView) -> Number:
    """The `t` of the entity that a <LateralDistanceAction> asks for."""
    other = _other(action, entity, view)
    own, theirs = view.place(entity, action), view.place(other, action)
    distance = action.number("distance", 0.0, low=0)
    side = theirs.direction * _ACROSS[action.word("displacement", _ACROSS, "any")]
    (own_centre, own_half), (centre, half) = extent(entity, own.heading), extent(other, theirs.heading)
    if not view.network.road.is_straight and action.text("coordinateSystem", "entity") == "entity":
        action.note("is measured across the road, although that is curved.")
    if not action.flag("freespace"):
        return theirs.t + _to_side(side, own.t - theirs.t, distance)
    return theirs.t + (centre - own_centre).imag + _to_side(side, own.t - theirs.t, distance + (own_half + half).imag)


def _other(action: Node, entity: Entity, view: MovingView) -> Entity:
    action.word("coordinateSystem", _SYSTEMS, "entity")
    other = view.entities.one(action)
    if other is entity:
        raise action.refusal("keeps a distance from its own actor.")
    return other


def _to_side(side: int, present: Number, distance: Number) -> Number:
    """With no `side`, it stays on its `present` one."""
    return side * distance if side else choose(compare(present, ">", 0), distance, -distance)
