"""OpenSCENARIO's positions, in the coordinates of the road."""

import cmath
import math
from dataclasses import dataclass, replace
from typing import Protocol

from gazeway.scenarios.openscenario.catalogues import Catalogues
from gazeway.scenarios.openscenario.entities import Entities, Entity
from gazeway.scenarios.openscenario.formulas import Formula, Number
from gazeway.scenarios.openscenario.network import RoadNetwork
from gazeway.scenarios.openscenario.nodes import Node
from gazeway.scenarios.openscenario.opendrive import DriveRoad

ITERATIONS = 30  # of a search for a place in a bend


@dataclass(frozen=True)
class Place:
    """Of an entity's reference point."""

    s: Number
    t: Number
    lane: Number  # the id of the lane that it counts as being in
    heading: float  # rad from the direction of s

    @property
    def direction(self) -> int:
        return 1 if math.cos(self.heading) >= 0 else -1


class View(Protocol):
    """Where the entities are: at the start, or in the course of a trial."""

    network: RoadNetwork
    entities: Entities
    catalogues: Catalogues
    keeps_right: bool | None  # None for the road's own rule
    minor_version: int

    def place(self, entity: Entity, user: Node) -> Place: ...

    def beside(self, entity: Entity, lanes: int, user: Node) -> tuple[Number, Number]:
        """The id and the `t` of the lane that is this many ids above an entity's."""


def lane_beside(lane: int, lanes: int) -> int:
    """There is no lane 0."""
    target = lane + lanes
    return target if target * lane > 0 else target + (1 if lanes > 0 else -1)


def position(container: Node, view: View) -> Place:
    """`container` is a <Position>, or an element of its type."""
    node = container.only()
    if node.tag in ("LanePosition", "RoadPosition"):
        place = _on_road(node, view.network.s_of(node), "offset", view)
    elif node.tag == "RoutePosition":
        place = _on_route(node, view)
    elif node.tag == "WorldPosition":
        point = complex(node.number("x"), node.number("y"))
        place = _in_world(view.network.nearest(point, node), point, node.number("h", 0.0))
    elif node.tag in ("RelativeLanePosition", "RelativeRoadPosition"):
        place = _along_road(node, view)
    elif node.tag in ("RelativeObjectPosition", "RelativeWorldPosition"):
        place = _displaced(node, view)
    else:
        raise view.network.unsupported(node)
    node.within("s", place.s, -0.01, view.network.road.length + 0.01)
    node.within("t", place.t, -1000, 1000)
    if orientation := node.optional("Orientation"):
        place = replace(place, heading=_heading(orientation, node, place, view))
    return place


def polyline_of(action: Node, view: View) -> Node:
    """That of a <FollowTrajectoryAction>."""
    holder = action.optional("TrajectoryRef") or action
    trajectory = view.catalogues.entry(holder.child("Trajectory", "CatalogReference"), "Trajectory")
    shape = trajectory.child("Shape").only()
    if shape.tag != "Polyline":
        raise view.network.unsupported(shape)
    if trajectory.flag("closed") or action.number("initialDistanceOffset", 0.0):
        raise action.refusal("has a closed trajectory or an initialDistanceOffset. Neither is supported.")
    return shape


def _on_route(node: Node, view: View) -> Place:
    route = view.catalogues.entry(node.child("RouteRef").child("Route", "CatalogReference"), "Route")
    route.child("Waypoint")
    stations = []
    for waypoint in route.children("Waypoint"):
        waypoint.skip("routeStrategy")
        if any(waypoint.element.find_all("RoutePosition")):
            raise waypoint.refusal("lies on a route itself. Give it as a LanePosition.")
        stations.append(position(waypoint.child("Position"), view).s)
    fixed = [each for each in stations if not isinstance(each, Formula)]
    if route.flag("closed") or len(fixed) < len(stations) or fixed != sorted(fixed):
        raise route.refusal("is supported only if it is open, and its waypoints are fixed and in the order of s.")
    inner = node.child("InRoutePosition").child("FromLaneCoordinates", "FromRoadCoordinates")
    return _on_road(inner, fixed[0] + inner.number("pathS", low=0), "laneOffset", view)


def _on_road(node: Node, s: float, offset: str, view: View) -> Place:
    """It faces the way of its lane's traffic. `offset` names the attribute for that from a lane's centre."""
    road = view.network.road
    if node.tag in ("LanePosition", "FromLaneCoordinates"):
        lane = node.whole("laneId")
        t = road.centre(lane, node) + node.number(offset, 0.0)
    else:
        t = node.number("t")
        lane = road.lane_at(t)
    keeps_right = road.keeps_right if view.keeps_right is None else view.keeps_right
    return Place(s, t, lane, 0.0 if (lane < 0) == keeps_right else math.pi)


def _in_world(road: DriveRoad, point: complex, heading: float) -> Place:
    s, t = road.project(point)
    return Place(s, t, road.lane_at(t), heading - road.heading(s))


def _along_road(node: Node, view: View) -> Place:
    entity = view.entities.one(node)
    reference = view.place(entity, node)
    road = view.network.road
    heading = 0.0 if reference.direction > 0 else math.pi
    if node.tag == "RelativeRoadPosition":
        t = reference.t + node.number("dt")
        return Place(reference.s + node.number("ds"), t, _lane_at(road, t, reference), heading)
    lane, centre = view.beside(entity, node.whole("dLane"), node)
    if node.has("ds") or not node.has("dsLane"):
        s = reference.s + node.number("ds")
    else:
        _, own_centre = view.beside(entity, 0, node)
        s = _along_lane(node, road, reference.s, own_centre, reference.direction * node.number("dsLane"))
    return Place(s, centre + node.number("offset", 0.0), lane, heading)


def _along_lane(node: Node, road: DriveRoad, start: Number, t: Number, distance: float) -> Number:
    """The `s` after `distance` metres on a line at `t`, which is shorter than `s` by `t` times the turn."""
    if road.is_straight:
        return start + distance
    if isinstance(start, Formula) or isinstance(t, Formula):
        raise node.refusal("has a dsLane on a curved road, after the start. Use ds.")
    s = start + distance
    for _ in range(ITERATIONS):
        s = start + distance + t * (road.heading(s) - road.heading(start))
    return s


def _displaced(node: Node, view: View) -> Place:
    reference = view.place(view.entities.one(node), node)
    road = view.network.road
    shift = complex(node.number("dx"), node.number("dy"))
    if isinstance(reference.s, Formula) or isinstance(reference.t, Formula):
        if not road.is_straight:
            raise node.refusal("is on a curved road, after the start. Use a RelativeLanePosition.")
        shift *= cmath.exp(1j * (reference.heading if node.tag == "RelativeObjectPosition" else -road.heading(0)))
        return replace(reference, s=reference.s + shift.real, t=reference.t + shift.imag)
    heading = road.heading(reference.s) + reference.heading
    shift *= cmath.exp(1j * heading) if node.tag == "RelativeObjectPosition" else 1
    place = _in_world(road, road.point(reference.s, reference.t) + shift, heading)
    return replace(place, heading=reference.heading)


def _lane_at(road: DriveRoad, t: Number, reference: Place) -> Number:
    return reference.lane if isinstance(t, Formula) else road.lane_at(t)


def _heading(orientation: Node, node: Node, place: Place, view: View) -> float:
    road = view.network.road
    heading = orientation.number("h", 0.0)
    if (
        orientation.word("type", ("absolute", "relative"), "relative" if view.minor_version >= 3 else "absolute")
        == "relative"
    ):
        if place.direction < 0 and node.tag == "LanePosition":
            orientation.note("counts from the direction of its lane's traffic, as in esmini, and not from that of s.")
        return heading + place.heading * (
            node.tag in ("LanePosition", "RelativeObjectPosition", "RelativeWorldPosition")
        )
    if isinstance(place.s, Formula) and not road.is_straight:
        raise orientation.refusal("is absolute, at a relative position on a curved road. Make it relative.")
    return heading - road.heading(0 if isinstance(place.s, Formula) else place.s)
