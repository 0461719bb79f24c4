"""The entities in the course of a trial, as expressions of the scenario language."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, cast

from gazeway.core.time import STEP
from gazeway.scenarios.actions import FARTHEST, MAX_OFFSET
from gazeway.scenarios.openscenario.carriageway import Carriageway
from gazeway.scenarios.openscenario.catalogues import Catalogues
from gazeway.scenarios.openscenario.entities import Entity
from gazeway.scenarios.openscenario.formulas import Condition, Formula, Number, hypotenuse, observed, written
from gazeway.scenarios.openscenario.nodes import Node
from gazeway.scenarios.openscenario.positions import Place, lane_beside
from gazeway.scenarios.openscenario.start import Start
from gazeway.scenarios.openscenario.targets import extent
from gazeway.scenarios.openscenario.triggers import Triggers, assign

ALIGNED = 0.1  # rad from the road's direction, within which an entity drives along it
UNNOTICED = 0.005  # rad


class Box(NamedTuple):
    """An entity or a position, on the carriageway."""

    along: Number
    across: Number
    half_length: float = 0.0
    half_width: float = 0.0


@dataclass
class Staging:
    start: Start
    catalogues: Catalogues
    triggers: Triggers
    changes_lane: set[Entity] = field(default_factory=set)  # at some time, so only a trial can tell their lane
    comes_or_goes: set[Entity] = field(default_factory=set)
    follows_path: set[Entity] = field(default_factory=set)
    added_at: dict[Entity, Place] = field(default_factory=dict)
    farthest: float = 0.0  # m, of the positions and travelled distances that the file names
    rearmost: float = 0.0
    aimed_speed: float = 0.0  # m/s, the most that a later action gives the ego

    def __post_init__(self) -> None:
        self.network = self.start.network
        self.entities = self.start.entities
        self.keeps_right = self.start.keeps_right
        self.minor_version = self.start.minor_version
        self._odometers: dict[Entity, Formula] = {}
        self.changes_lane.add(self.entities.ego)

    @cached_property
    def road(self) -> Carriageway:
        ego = self.entities.ego
        place = self.start.places[ego]
        node = self.start.positions[ego]
        if abs(math.sin(place.heading)) > ALIGNED:
            raise node.refusal("does not have the ego face along the road.")
        centre = complex(cast(float, place.s), cast(float, place.t)) + ego.centre * place.direction
        lane = self.network.road.lane_at(centre.imag)
        return Carriageway(self.network.road, lane, place.direction, centre.real, node)

    def heading(self, entity: Entity) -> float:
        """That of its first place, which it keeps."""
        place = self.start.places.get(entity) or self.added_at.get(entity)
        forward = 0.0 if self.road.direction > 0 else math.pi
        return forward if place is None or self._is_aligned(place.heading) else place.heading

    def _is_aligned(self, heading: float) -> bool:
        return self.road.direction * math.cos(heading) > math.cos(ALIGNED)

    def is_aligned(self, entity: Entity) -> bool:
        return self._is_aligned(self.heading(entity))

    def check_moves(self, entity: Entity, node: Node) -> None:
        """Only what faces the ego's way can drive along the road."""
        if not self.is_aligned(entity):
            is_oncoming = self.road.direction * math.cos(self.heading(entity)) < -math.cos(math.pi / 4)
            what = "oncoming traffic" if is_oncoming else "traffic at an angle to the road"
            raise node.refusal(f"makes {entity.node.text('name')} {what}, which cannot be represented.")

    def check_heading(self, entity: Entity, place: Place, node: Node) -> None:
        turn = abs(math.remainder(place.heading - self.heading(entity), math.tau))
        if turn > ALIGNED:
            raise node.refusal(f"turns {entity.node.text('name')} round, which cannot be represented.")
        if turn > UNNOTICED:
            node.note("has a heading slightly off the road's, which is taken as the road's.")
        elif abs(math.sin(2 * place.heading)) > 2 * UNNOTICED:
            node.note("is at an angle to the road. It becomes the smallest box along the road that holds it.")

    def observe(self, entity: Entity, what: str, user: Node) -> Formula:
        if entity.kind is None:
            raise user.refusal(f"refers to {entity.node.text('name')}, which is left out as flat or overhead.")
        return observed(f"{entity.name}.{what}")

    def is_present(self, entity: Entity) -> Condition:
        if entity.kind and entity in self.comes_or_goes:
            return f"{entity.name}.present"
        return entity in self.start.places

    def speed(self, entity: Entity, user: Node) -> Number:
        return self.observe(entity, "speed", user)

    def path_speed(self, entity: Entity, user: Node) -> Number:
        speed = self.speed(entity, user)
        return hypotenuse(speed, self.observe(entity, "lateral_speed", user)) if entity in self.follows_path else speed

    def odometer(self, entity: Entity, user: Node) -> Number:
        """Metres along its own path, to which a teleport adds nothing."""
        speed = self.path_speed(entity, user)
        if entity not in self._odometers:
            total = self._odometers[entity] = self.triggers.variable(f"{entity.name}_travelled", orders=True)
            when = f"time > {STEP} and {entity.name}.present"
            name = self.triggers.names.new(entity.name, "_", "_travels")
            self.triggers.add(name, user, when, [assign(total, total + STEP * speed)], every_step=True)
        return self._odometers[entity] + STEP / 2 * speed  # conditions read positions half a step ahead

    def box(self, entity: Entity, user: Node) -> Box:
        _, half = extent(entity, self.heading(entity))
        along: Number = observed("ego.distance")
        across = self.road.width * observed("ego.lane") + observed("ego.offset")
        if not entity.is_ego:
            along += self.observe(entity, "x", user)
            across += self.observe(entity, "y", user)
        return Box(along, across, half.real, half.imag)

    def point(self, place: Place) -> Box:
        along = self.road.along(place.s)
        if not isinstance(along, Formula):
            self.farthest = max(self.farthest, along)
            self.rearmost = min(self.rearmost, along)
        return Box(along, self.road.across(place.t))

    def place(self, entity: Entity, user: Node) -> Place:
        box = self.box(entity, user)
        heading = self.heading(entity)
        centre, _ = extent(entity, heading)
        lane = self.lane(entity, user)
        return Place(self.road.s(box.along) - centre.real, self.road.t(box.across) - centre.imag, lane, heading)

    def lane(self, entity: Entity, user: Node) -> Number:
        if entity in self.changes_lane or entity not in self.start.places:
            return self.road.lane(self.observe(entity, "lane", user))
        return self.start.places[entity].lane

    def beside(self, entity: Entity, lanes: int, user: Node) -> tuple[Number, Number]:
        own = self.lane(entity, user)
        if not isinstance(own, Formula):
            lane = lane_beside(cast(int, own), lanes)
            return lane, self.network.road.centre(lane, user)
        shift = self.road.inwards * lanes
        user.within("the change of lanes", lanes, -self.road.lanes, self.road.lanes)
        target = cast(Formula, own + lanes)
        return target, self.road.centre(
            target, range(max(shift, -1), min(self.road.lanes + shift, self.road.lanes + 1))
        )

    def across_keys(self, entity: Entity, lane: Number, t: Number, user: Node) -> dict[str, Any]:
        """The `lane` and `offset` at which its reference point has this `t`."""
        centre, _ = extent(entity, self.heading(entity))
        index = self.road.index(lane)
        offset = self.road.across(t + centre.imag) - index * self.road.width
        return {"lane": index, "offset": user.within("the offset from a lane", offset, -MAX_OFFSET, MAX_OFFSET)}

    def along_of(self, entity: Entity, s: Number) -> Number:
        """Of its centre, when its reference point is at `s`."""
        centre, _ = extent(entity, self.heading(entity))
        return self.point(Place(s + centre.real, 0.0, 0, 0.0)).along

    def x_of(self, entity: Entity, s: Number) -> Number:
        return self.along_of(entity, s) - observed("ego.distance")

    def ego_table(self) -> dict[str, Any]:
        ego = self.entities.ego
        node = self.start.positions[ego]
        place = self.start.places[ego]
        self.check_heading(ego, place, node)
        lane = self.network.road.lane_at(cast(float, place.t) + ego.centre.imag * place.direction)
        keys = self.across_keys(ego, lane, place.t, node)
        node.within("the ego's offset", keys["offset"], -self.road.width / 2, self.road.width / 2)
        keys["length"] = ego.node.within("the ego's length", ego.length, 1, 30)
        keys["width"] = ego.node.within("the ego's width", ego.width, 0.4, self.road.width)
        return {key: written(value) for key, value in (keys | {"speed": self.start.speed(ego, node)}).items()}

    def actor_tables(self) -> dict[str, dict[str, Any]]:
        solid = [each for each in self.entities.named.values() if each.kind]
        self._check_apart([each for each in solid if each in self.start.places])
        return {each.name: self._actor_table(each) for each in solid if not each.is_ego}

    def _actor_table(self, entity: Entity) -> dict[str, Any]:
        _, half = extent(entity, self.heading(entity))
        keys: dict[str, Any] = {"length": 2 * half.real, "width": entity.node.within("its width", 2 * half.imag, 0, 50)}
        speed = self.start.speed(entity, entity.node)
        if entity in self.start.places:
            node = self.start.positions[entity]
            place = self.start.places[entity]
            self.check_heading(entity, place, node)
            if speed:
                self.check_moves(entity, self.start.speed_actions.get(entity, node))
            keys["x"] = node.within("the distance from the ego", self.along_of(entity, place.s), -FARTHEST, FARTHEST)
            keys |= self.across_keys(entity, place.lane, place.t, node)
        elif entity in self.added_at:
            place = self.added_at[entity]
            keys |= {"present": False, "may_overlap": True, "x": self.x_of(entity, place.s)}
            keys |= self.across_keys(entity, place.lane, place.t, entity.node)
        else:
            entity.node.note("is never put on the road.")
            keys |= {"present": False, "x": 0}
        return (
            {"kind": entity.kind}
            | {key: written(value) for key, value in (keys | {"speed": speed}).items()}
            | entity.table
        )

    def _check_apart(self, entities: list[Entity]) -> None:
        boxes: list[tuple[Entity, complex, complex]] = []
        for entity in entities:
            place = replace(self.start.places[entity], heading=self.heading(entity))
            centre, half = extent(entity, place.heading)
            centre += complex(cast(float, place.s), cast(float, place.t))
            for other, other_centre, other_half in boxes:
                apart = centre - other_centre
                reach = half + other_half
                if abs(apart.real) < reach.real - 1e-6 and abs(apart.imag) < reach.imag:
                    node = self.start.positions[entity]
                    if entity.is_ego or other.is_ego:
                        raise node.refusal(f"overlaps {other.node.text('name')} at the start.")
                    node.note(f"overlaps {other.node.text('name')} at the start.")
                    entity.table["may_overlap"] = True
            boxes.append((entity, centre, half))
