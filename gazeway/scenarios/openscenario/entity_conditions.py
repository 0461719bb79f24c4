"""The conditions on an entity: its speed, its distance from others, and the like."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from gazeway.core.time import STEP
from gazeway.scenarios.openscenario.entities import Entity
from gazeway.scenarios.openscenario.formulas import (
    Condition,
    Number,
    all_of,
    any_of,
    call,
    choose,
    compare,
    hypotenuse,
    negated,
    text,
)
from gazeway.scenarios.openscenario.nodes import Node
from gazeway.scenarios.openscenario.positions import position
from gazeway.scenarios.openscenario.stage import Box, Staging
from gazeway.sim.cars import TOP_SPEED
from gazeway.sim.road import MAX_LANES

STANDING = 0.01  # m/s
SAME = 0.001  # m/s or m/s², since even a passive car's speed is not exactly constant
LONGEST_STRIDE = TOP_SPEED * STEP  # m
_DISTANCES = ("longitudinal", "lateral", "euclidianDistance", "cartesianDistance")
_SYSTEMS = ("entity", "road", "lane")


class Separation(NamedTuple):
    ahead: Number  # m from the one to the other, between centres or reference points
    along: Number  # m, and never negative
    across: Number
    half_length: float  # m of `ahead` that are not free


@dataclass
class Watcher:
    """Translates a condition for one triggering entity."""

    stage: Staging
    entity: Entity

    def speed(self, node: Node) -> Condition:
        return _roughly(self._speed(self.entity, node), node)

    def relative_speed(self, node: Node) -> Condition:
        other = self.stage.entities.one(node)
        return all_of(
            [self.stage.is_present(other), _roughly(self._speed(self.entity, node) - self._speed(other, node), node)]
        )

    def _speed(self, entity: Entity, node: Node) -> Number:
        if node.has("direction"):
            node.word("direction", ("longitudinal",))
        return self.stage.path_speed(entity, node)

    def acceleration(self, node: Node) -> Condition:
        acceleration = self.stage.observe(self.entity, "acceleration", node)
        if node.has("direction"):
            node.word("direction", ("longitudinal",))
            return _roughly(acceleration, node)
        if node.number("value") < 0:
            raise node.refusal(
                'compares the size of an acceleration with a negative value. Add direction="longitudinal".'
            )
        node.note("counts only the acceleration along the road.")
        return _roughly(call("abs", acceleration), node)

    def standstill(self, node: Node) -> Condition:
        return _lasted(compare(self.stage.path_speed(self.entity, node), "<", STANDING), node)

    def travelled(self, node: Node) -> Condition:
        metres = node.number("value", low=0)
        self.stage.farthest = max(self.stage.farthest, metres)
        return compare(self.stage.odometer(self.entity, node), ">=", metres)

    def end_of_road(self, node: Node) -> Condition:
        along = self.stage.road.along(self.stage.place(self.entity, node).s)
        return _lasted(compare(along, ">=", self.stage.road.remaining), node)

    def collision(self, node: Node) -> Condition:
        target = node.child("EntityRef", "ByType")
        entities = self.stage.entities
        others = entities.all_in(target) if target.tag == "EntityRef" else entities.of_type(target, "type")
        return any_of(self._touches(other, node) for other in others if other is not self.entity and other.kind)

    def _touches(self, other: Entity, node: Node) -> Condition:
        if self.entity.is_ego or other.is_ego:
            node.note("has no effect on the ego, whose first collision ends the trial.")
            return False
        apart = self._separation(other, node, freespace=True)
        return all_of([self.stage.is_present(other), compare(apart.along + apart.across, "<=", 0)])

    def reach_position(self, node: Node) -> Condition:
        for _ in node.element.find_all("Orientation"):
            node.note("does not test the orientation.")
        apart = self._separation(node.child("Position"), node, freespace=False)
        return _within(apart, "euclidianDistance", "<=", node.number("tolerance", low=0))

    def distance(self, node: Node) -> Condition:
        target = node.child("Position") if node.tag == "DistanceCondition" else self.stage.entities.one(node)
        apart = self._separation(target, node, node.flag("freespace"))
        test = _within(apart, self._distance_type(node), _inequality(node), node.number("value"))
        return all_of([self._is_present(target), test])

    def clearance(self, node: Node) -> Condition:
        node.flag("oppositeLanes")  # nothing drives there
        freespace = node.flag("freeSpace")
        ahead, behind = (node.number(name, 0.0, low=0) for name in ("distanceForward", "distanceBackward"))
        spans = [
            (each.whole("from", -MAX_LANES), each.whole("to", MAX_LANES)) for each in node.children("RelativeLaneRange")
        ]
        named = [one for each in node.children("EntityRef") for one in self.stage.entities.all_in(each)]
        to_left = self.stage.road.direction * self.stage.road.inwards
        inside = []
        for other in named or self.stage.entities.named.values():
            if other is not self.entity and other.kind:
                apart = self._separation(other, node, freespace)
                lanes = to_left * (
                    self.stage.observe(other, "lane", node) - self.stage.observe(self.entity, "lane", node)
                )
                in_lanes = any_of(
                    all_of([compare(lanes, ">=", low), compare(lanes, "<=", high)]) for low, high in spans
                )
                near = (
                    compare(apart.ahead, "<=", ahead + apart.half_length),
                    compare(apart.ahead, ">=", -behind - apart.half_length),
                )
                inside.append(all_of([self.stage.is_present(other), *near, not spans or in_lanes]))
        return negated(any_of(inside))

    def time_headway(self, node: Node) -> Condition:
        other = self.stage.entities.one(node)
        apart = self._separation(other, node, node.flag("freespace"))
        speed = self.stage.speed(self.entity, node)
        return all_of([self._is_present(other), compare(apart.ahead, ">=", 0), self._time_to_cover(apart, speed, node)])

    def time_to_collision(self, node: Node) -> Condition:
        named = node.child("TimeToCollisionConditionTarget").child("EntityRef", "Position")
        target = self.stage.entities.one(named) if named.tag == "EntityRef" else named
        apart = self._separation(target, node, node.flag("freespace"))
        faster = self.stage.speed(self.entity, node) - (
            0 if isinstance(target, Node) else self.stage.speed(target, node)
        )
        closing = choose(compare(apart.ahead, ">=", 0), faster, -faster)
        return all_of(
            [self._is_present(target), compare(apart.along, ">", 0), self._time_to_cover(apart, closing, node)]
        )

    def _time_to_cover(self, apart: Separation, speed: Number, node: Node) -> Condition:
        kind = self._distance_type(node)
        if kind == "lateral" or not self.stage.is_aligned(self.entity):
            raise node.refusal("is supported only for motion along the road.")
        seconds = compare(_measure(apart, kind) / speed, _inequality(node), node.number("value"))
        return all_of([compare(speed, ">", SAME), seconds])

    def _is_present(self, target: Entity | Node) -> Condition:
        return isinstance(target, Node) or self.stage.is_present(target)

    def _distance_type(self, node: Node) -> str:
        node.skip("routingAlgorithm")
        along_route = node.flag("alongRoute", False) and not node.has("coordinateSystem")
        kind = node.word("relativeDistanceType", _DISTANCES, "longitudinal" if along_route else "euclidianDistance")
        is_directed = kind in ("longitudinal", "lateral")
        system = node.word(
            "coordinateSystem", _SYSTEMS + ("world",) * (not is_directed), "road" if along_route else "entity"
        )
        if is_directed and system == "entity" and not self.stage.is_aligned(self.entity):
            raise node.refusal('is measured from an entity that stands across the road. Use coordinateSystem="road".')
        if not self.stage.network.road.is_straight and not (is_directed and system == "road"):
            node.note("is measured along and across the road's reference line, although that is curved.")
        return kind

    def _separation(self, target: Entity | Node, node: Node, freespace: bool) -> Separation:
        own, other = (self._box(each, node, freespace) for each in (self.entity, target))
        ahead = other.along - own.along
        halves = own.half_length + other.half_length, own.half_width + other.half_width
        along, across = (
            call("max", call("abs", apart) - half, 0) if half else call("abs", apart)
            for apart, half in zip((ahead, other.across - own.across), halves, strict=True)
        )
        return Separation(ahead, along, across, halves[0])

    def _box(self, target: Entity | Node, node: Node, freespace: bool) -> Box:
        if isinstance(target, Node):
            return self.stage.point(position(target, self.stage))
        return self.stage.box(target, node) if freespace else self.stage.point(self.stage.place(target, node))


def _measure(apart: Separation, kind: str) -> Number:
    return {"longitudinal": apart.along, "lateral": apart.across}.get(kind, hypotenuse(apart.along, apart.across))


def _within(apart: Separation, kind: str, comparison: str, limit: float) -> Condition:
    if limit < 0 or (limit == 0 and comparison in ("<", ">=")):  # no distance is negative
        return comparison in (">", ">=")
    test = compare(_measure(apart, kind), comparison, limit)
    if kind == "lateral" or comparison not in ("<", "<=") or limit + apart.half_length > LONGEST_STRIDE:
        return test
    is_ahead = text(compare(apart.ahead, ">", 0))  # the whole stretch can pass within one step
    passed = [f"(rises({is_ahead}) or falls({is_ahead}))", compare(call("abs", apart.ahead), "<", LONGEST_STRIDE)]
    return any_of([test, all_of([*passed, kind == "longitudinal" or compare(apart.across, comparison, limit)])])


def _inequality(node: Node) -> str:
    if node.comparison() in ("==", "!="):
        raise node.refusal("tests for equality, which a step is likely to miss. Use lessThan or greaterThan.")
    return node.comparison()


def _roughly(measured: Number, node: Node) -> Condition:
    comparison = node.comparison()
    value = node.number("value")
    if comparison in ("==", "!="):
        return compare(call("abs", measured - value), "<=" if comparison == "==" else ">", SAME)
    return compare(measured, comparison, value + (SAME if comparison in (">", "<=") else -SAME))


def _lasted(condition: Condition, node: Node) -> Condition:
    seconds = node.number("duration", low=0)
    return f"lasted({text(condition)}, {text(seconds)})" if seconds else condition


ENTITY_CONDITIONS: dict[str, Callable[[Watcher, Node], Condition]] = {
    "SpeedCondition": Watcher.speed,
    "RelativeSpeedCondition": Watcher.relative_speed,
    "AccelerationCondition": Watcher.acceleration,
    "StandStillCondition": Watcher.standstill,
    "TraveledDistanceCondition": Watcher.travelled,
    "EndOfRoadCondition": Watcher.end_of_road,
    "CollisionCondition": Watcher.collision,
    "ReachPositionCondition": Watcher.reach_position,
    "DistanceCondition": Watcher.distance,
    "RelativeDistanceCondition": Watcher.distance,
    "RelativeClearanceCondition": Watcher.clearance,
    "TimeHeadwayCondition": Watcher.time_headway,
    "TimeToCollisionCondition": Watcher.time_to_collision,
}
