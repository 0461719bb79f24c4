"""The storyboard's <Init>: where each entity starts, and at what speed."""

import cmath
import math
from dataclasses import replace
from typing import cast

from gazeway.scenarios.openscenario.catalogues import Catalogues
from gazeway.scenarios.openscenario.entities import Entities, Entity
from gazeway.scenarios.openscenario.formulas import Number
from gazeway.scenarios.openscenario.network import RoadNetwork
from gazeway.scenarios.openscenario.nodes import Node
from gazeway.scenarios.openscenario.positions import ITERATIONS, Place, lane_beside, polyline_of, position
from gazeway.scenarios.openscenario.targets import is_sudden, lateral_target, longitudinal_target, speed_target

SHORTEST_ROAD = 20.0  # m ahead of the ego
_DISTANCES = ("LongitudinalDistanceAction", "LateralDistanceAction")
_GROUPING = (
    "PrivateAction",
    "GlobalAction",
    "LongitudinalAction",
    "LateralAction",
    "RoutingAction",
    "ControllerAction",
)


def innermost(action: Node) -> Node:
    """The action itself, inside the elements that only group actions."""
    while action.tag in _GROUPING and not (action.tag == "ControllerAction" and len(action.element.children) > 1):
        action = action.only()
    return action


class Start:
    """Sudden actions take effect before the first step. The `later` ones begin with it."""

    def __init__(
        self, init: Node, network: RoadNetwork, entities: Entities, catalogues: Catalogues, minor_version: int
    ) -> None:
        self.network = network
        self.entities = entities
        self.catalogues = catalogues
        self.minor_version = minor_version
        self.keeps_right: bool | None = None
        self.later: list[tuple[list[Entity], Node]] = []
        self.positions: dict[Entity, Node] = {}
        self.places: dict[Entity, Place] = {}
        self.speeds: dict[Entity, float] = {}
        self.speed_actions: dict[Entity, Node] = {}
        self._adjustments: list[tuple[Entity, Node]] = []  # of the places that teleports give
        self._begun: set[tuple[str, Entity]] = set()
        self._sort(init.child("Actions"))
        for actors, action in self.later:
            if action.tag == "FollowTrajectoryAction" and actors:  # it may stand in for a TeleportAction
                self.positions.setdefault(actors[0], polyline_of(action, self).child("Vertex").child("Position"))
        self._find_direction()
        for entity, node in self.positions.items():
            self.place(entity, node)
        for entity, node in self.speed_actions.items():
            self.speed(entity, node)
        adjust = {
            "LongitudinalDistanceAction": self._keep_along,
            "LateralDistanceAction": self._keep_across,
            "LaneOffsetAction": self._set_offset,
        }
        for entity, node in self._adjustments:
            adjust[node.tag](entity, node)

    def _sort(self, actions: Node) -> None:
        for action in map(innermost, actions.children("GlobalAction", "UserDefinedAction")):
            if action.tag == "EntityAction" and action.only().tag == "AddEntityAction":
                self.positions[self.entities.one(action)] = action.only().child("Position")
            else:
                self.later.append(([], action))
        for private in actions.children("Private"):
            for entity in self.entities.all_in(private):
                for action in map(innermost, private.children("PrivateAction")):
                    self._sort_private(entity, action)

    def _sort_private(self, entity: Entity, action: Node) -> None:
        if action.tag == "TeleportAction":
            self._replace(self.positions, entity, action.child("Position"))
        elif action.tag == "SpeedAction" and is_sudden(action.child("SpeedActionDynamics")):
            self._replace(self.speed_actions, entity, action)
            if action.child("SpeedActionTarget").only().flag("continuous", False):
                self.later.append(([entity], action))
        elif action.tag in _DISTANCES and not action.optional("DynamicConstraints"):
            self._adjustments.append((entity, action))
            if action.flag("continuous"):
                self.later.append(([entity], action))
        elif action.tag == "LaneOffsetAction" and _is_sudden_offset(action):
            self._adjustments.append((entity, action))
        elif action.tag == "VisibilityAction" and not entity.is_ego:
            action.skip("traffic")
            entity.table |= {} if action.flag("graphics") else {"visible_within": 0}
            entity.table |= {} if action.flag("sensors") else {"detectable": False}
        else:
            self.later.append(([entity], action))

    @staticmethod
    def _replace(chosen: dict[Entity, Node], entity: Entity, node: Node) -> None:
        if entity in chosen:
            chosen[entity].ignore("is replaced by a later one.")
        chosen[entity] = node

    def _find_direction(self) -> None:
        """Some files put the ego on the left of a road whose rule is the right, and mean it to drive along it."""
        ego = self.entities.ego
        place = self.place(ego, ego.node)
        road = self.network.road
        if (road.length - cast(float, place.s) if place.direction > 0 else cast(float, place.s)) < SHORTEST_ROAD:
            if what := road.stretch.end(place.direction).what:
                raise self.positions[ego].refusal(f"puts the ego just before {what}, which cannot be represented.")
            self.keeps_right = not road.keeps_right
            self.places.clear()
            self._begun.clear()
            if self.place(ego, ego.node).direction == place.direction or road.length < 2 * SHORTEST_ROAD:
                raise self.positions[ego].refusal(f"leaves the ego less than {SHORTEST_ROAD:g} m of road.")
            self.positions[ego].note("would have the ego drive off the road's end, so traffic keeps to the other side.")

    def _begin(self, what: str, entity: Entity, user: Node) -> None:
        if (what, entity) in self._begun:
            raise user.refusal(f"makes the {what} of {entity.node.text('name')} depend on itself.")
        self._begun.add((what, entity))

    def place(self, entity: Entity, user: Node) -> Place:
        if entity not in self.positions:
            raise user.refusal(f"needs a TeleportAction for {entity.node.text('name')} in <Init>.")
        if entity not in self.places:
            self._begin("position", entity, user)
            self.places[entity] = position(self.positions[entity], self)
        return self.places[entity]

    def beside(self, entity: Entity, lanes: int, user: Node) -> tuple[Number, Number]:
        lane = lane_beside(cast(int, self.place(entity, user).lane), lanes)
        return lane, self.network.road.centre(lane, user)

    def speed(self, entity: Entity, user: Node) -> float:
        if entity in self.speed_actions and entity not in self.speeds:
            self._begin("speed", entity, user)
            self.speeds[entity] = cast(float, speed_target(self.speed_actions[entity], entity, self))
        return self.speeds.get(entity, 0.0)

    def _set_offset(self, entity: Entity, action: Node) -> None:
        _, centre = self.beside(entity, 0, action)
        offset = action.child("LaneOffsetTarget").child("AbsoluteTargetLaneOffset").number("value")
        self.places[entity] = replace(self.place(entity, action), t=centre + offset)

    def _keep_across(self, entity: Entity, action: Node) -> None:
        t = cast(float, lateral_target(action, entity, self))
        self.places[entity] = replace(self.place(entity, action), t=t, lane=self.network.road.lane_at(t))

    def _keep_along(self, entity: Entity, action: Node) -> None:
        """The entity also takes the other's speed."""
        other = self.entities.one(action)
        s = cast(float, longitudinal_target(action, entity, self))
        system = action.text("coordinateSystem", "entity")
        if not self.network.road.is_straight and system != "road":
            wanted = self._straight_distance(entity, other, s, action.flag("freespace"))
            for _ in range(ITERATIONS):
                error = self._distance_in_bend(entity, other, s, action.flag("freespace"), system) - wanted
                s += error
            if not abs(error) < 0.01:
                raise action.refusal("gives a distance that no place in this bend has.")
        self.places[entity] = replace(self.place(entity, action), s=action.within("s", s, 0, self.network.road.length))
        self.speeds[entity] = min(self.speed(other, action), entity.max_speed)

    def _straight_distance(self, entity: Entity, other: Entity, s: float, freespace: bool) -> float:
        """From `entity` at `s` to `other`, in the direction of s, as on a straight road."""
        own, theirs = self.places[entity], self.places[other]
        corners = [each + cast(float, theirs.s) - s for each in _corners(other, theirs.heading, freespace)]
        return _clearance(_corners(entity, own.heading, freespace), corners)

    def _distance_in_bend(self, entity: Entity, other: Entity, s: float, freespace: bool, system: str) -> float:
        road = self.network.road
        own, theirs = self.places[entity], self.places[other]
        own_t, their_s, their_t = cast(list[float], [own.t, theirs.s, theirs.t])
        turn = road.heading(their_s) - road.heading(s)
        if system == "lane":
            return self._straight_distance(entity, other, s, freespace) - own_t * turn
        shift = (road.point(their_s, their_t) - road.point(s, own_t)) * cmath.exp(-1j * road.heading(s))
        corners = [each + shift for each in _corners(other, theirs.heading + turn, freespace)]
        return _clearance(_corners(entity, own.heading, freespace), corners)


def _is_sudden_offset(action: Node) -> bool:
    dynamics = action.child("LaneOffsetActionDynamics")
    dynamics.limit("maxLateralAcc")
    is_absolute = bool(action.listed("LaneOffsetTarget", "AbsoluteTargetLaneOffset"))
    return is_absolute and dynamics.text("dynamicsShape") == "step" and not action.flag("continuous")


def _corners(entity: Entity, heading: float, freespace: bool) -> list[complex]:
    """From its reference point; without `freespace`, that point alone."""
    halves = [complex(x * entity.length, y * entity.width) / 2 for x in (-1, 1) for y in (-1, 1)]
    return [(entity.centre + half) * cmath.exp(1j * heading) for half in halves] if freespace else [0j]


def _clearance(own: list[complex], theirs: list[complex]) -> float:
    """Along the real axis; negative if `theirs` lie behind."""
    side = math.copysign(1, sum(theirs).real - sum(own).real)
    return side * (min(side * each.real for each in theirs) - max(side * each.real for each in own))
