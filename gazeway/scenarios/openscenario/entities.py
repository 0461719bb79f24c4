"""The road users of a scenario, and which of them is the ego."""

import math
import re
from dataclasses import dataclass, field
from typing import Any

from gazeway.core.errors import UserError, check_choice, unknown
from gazeway.scenarios.openscenario.catalogues import Catalogues
from gazeway.scenarios.openscenario.nodes import Node
from gazeway.scenarios.openscenario.triggers import Names
from gazeway.sim.cars import TOP_SPEED

MAX_ENTITIES = 100
TALL = 2.2  # m, from which a vehicle counts as a truck
HIDING = 1.4  # m of width and height from which an object hides what lies behind it
EGO_NAMES = r"ego|vut|hero|host|sut", r"(.*[^a-z])?(ego|vut).*"  # the first that only one vehicle has decides
_VEHICLES = {
    **dict.fromkeys(("car", "van", "truck", "bus", "trailer", "semitrailer", "train", "tram"), "car"),
    "motorbike": "motorcycle",
    "motorcycle": "motorcycle",
    "bicycle": "cyclist",
}
_PEDESTRIANS = {"pedestrian": "pedestrian", "wheelchair": "pedestrian", "animal": "deer"}
_NOT_SOLID = ("crosswalk", "gantry", "parkingSpace", "patch", "roadMark", "wind")
_TYPES = {"Vehicle": "vehicle", "Pedestrian": "pedestrian", "MiscObject": "miscellaneous"}


@dataclass(eq=False)
class Entity:
    node: Node
    name: str  # in the scenario language
    type: str  # OpenSCENARIO's
    kind: str | None  # None if nothing can hit it
    length: float
    width: float
    centre: complex  # of its box from its reference point: forward + i left
    has_controller: bool
    max_speed: float = TOP_SPEED
    max_acceleration: float = math.inf
    max_deceleration: float = math.inf
    table: dict[str, Any] = field(default_factory=dict)  # further keys of its table

    @property
    def is_ego(self) -> bool:
        return self.name == "ego"


class Entities:
    """`ego` names the entity whose seat the driver takes; without it, names and controllers tell."""

    def __init__(self, node: Node, catalogues: Catalogues, names: Names, ego: str | None) -> None:
        self.named: dict[str, Entity] = {}
        self._selections: dict[str, list[Entity]] = {}
        objects = node.children("ScenarioObject")
        node.within("the number of entities", len(objects), 1, MAX_ENTITIES)
        for each in objects:
            if each.text("name") in self.named:
                raise each.refusal(f"uses the name {each.text('name')!r:.60} a second time.")
            self.named[each.text("name")] = _entity(each, catalogues, names)
        for selection in node.children("EntitySelection"):
            members = selection.child("Members")
            chosen = [one for each in members.children("EntityRef") for one in self.all_in(each)]
            chosen += [one for each in members.children("ByType") for one in self.of_type(each, "objectType")]
            self._selections[selection.text("name")] = list(dict.fromkeys(chosen))
        self.ego = self._find_ego(node, ego)
        self.ego.name = "ego"
        if self.ego.kind != "car":
            self.ego.node.note("is the ego. It keeps its size, and handles like a car.")

    def one(self, node: Node, attribute: str = "entityRef") -> Entity:
        found = self.all_in(node, attribute)
        if len(found) != 1:
            raise node.refusal(f"needs one entity, and {node.text(attribute)} holds {len(found)}.")
        return found[0]

    def all_in(self, node: Node, attribute: str = "entityRef") -> list[Entity]:
        name = node.text(attribute)
        if name in self.named:
            return [self.named[name]]
        if name not in self._selections:
            raise node.refusal(str(unknown("entity", name, self.named)))
        return self._selections[name]

    def of_type(self, node: Node, attribute: str) -> list[Entity]:
        wanted = node.word(attribute, _TYPES.values())
        return [each for each in self.named.values() if each.type == wanted]

    def _find_ego(self, node: Node, chosen: str | None) -> Entity:
        vehicles = {name: each for name, each in self.named.items() if each.type == "vehicle"}
        if chosen is not None:
            try:
                check_choice("vehicle", chosen, vehicles)
            except UserError as error:
                raise node.refusal(f"does not hold the ego.entity. {error}") from None
            return vehicles[chosen]
        by_name = ([each for name, each in vehicles.items() if re.fullmatch(one, name.lower())] for one in EGO_NAMES)
        for candidates in (*by_name, list(vehicles.values())):
            if len(candidates) == 1:
                return candidates[0]
        if len(controlled := [each for each in vehicles.values() if each.has_controller]) == 1:
            controlled[0].node.note("is taken as the ego, since it alone has a controller.")
            return controlled[0]
        raise node.refusal(f"does not show which vehicle is the ego. Set ego.entity to one of: {', '.join(vehicles)}.")


def _entity(node: Node, catalogues: Catalogues, names: Names) -> Entity:
    body = catalogues.entry(node.child("CatalogReference", *_TYPES), *_TYPES)
    box = body.child("BoundingBox")
    size = box.child("Dimensions")
    centre = box.child("Center")
    width = size.number("width", low=0.1, high=50)
    controllers = [each for each in node.children("ObjectController") if each.element.children]
    node.ignore_children("ObjectController")
    entity = Entity(
        node,
        names.new(node.text("name")),
        _TYPES[body.tag],
        _kind(body, width, size.number("height", low=0)),
        size.number("length", low=0.1, high=10_000),
        width,
        complex(centre.number("x", low=-10_000, high=10_000), centre.number("y", low=-50, high=50)),
        bool(controllers),
    )
    for controller in controllers:
        controller.note("has no effect.")
    if performance := body.optional("Performance"):
        entity.max_speed = min(performance.limit("maxSpeed"), TOP_SPEED)
        entity.max_acceleration = performance.limit("maxAcceleration")
        entity.max_deceleration = performance.limit("maxDeceleration")
        performance.skip("maxAccelerationRate", "maxDecelerationRate")  # they bind only where followingMode is follow
    body.ignore_children("Axles", "Properties", "TrailerHitch", "TrailerCoupler")
    if body.has("model3d") or body.has("model"):
        body.skip("model3d", "model")
        body.note("has a 3D model, which has no effect.")
    if entity.kind is None:
        node.note("is flat, or overhead, and has no effect.")
    return entity


def _kind(body: Node, width: float, height: float) -> str | None:
    if body.tag == "Vehicle":
        kind = _VEHICLES[body.word("vehicleCategory", _VEHICLES)]
        return "truck" if kind == "car" and height >= TALL else kind
    if body.tag == "Pedestrian":
        return _PEDESTRIANS[body.word("pedestrianCategory", _PEDESTRIANS)]
    if body.text("miscObjectCategory") in _NOT_SOLID:
        return None
    return "obstacle" if min(width, height) >= HIDING else "debris"
