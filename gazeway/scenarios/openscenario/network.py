"""The roads of an OpenDRIVE file, and the one chain of them on which a scenario happens."""

import math
from functools import lru_cache

from gazeway.core.errors import UserError, unknown
from gazeway.scenarios.openscenario.nodes import Node
from gazeway.scenarios.openscenario.opendrive import CORNER, MAX_LENGTH, DriveRoad, link_of

MAX_CHAIN = 100  # roads
GAP = 0.1  # m between the ends of two roads that are joined

_road = lru_cache(maxsize=16)(DriveRoad)


class RoadNetwork:
    """The first position that is looked up picks the road, and those that continue it are joined to it."""

    def __init__(self, logic_file: Node) -> None:
        path = logic_file.path("filepath")
        if not path.is_file():
            raise logic_file.refusal(f"names {path}, and there is no such file.")
        self._reading = logic_file.reading
        root = self._reading.open(path, "OpenDRIVE")
        root.child("road")
        self._roads = {each.text("id"): each for each in root.children("road")}
        self._junctions = root.children("junction")
        root.within(
            "the roads' length", sum(each.number("length", low=0) for each in self._roads.values()), 0, MAX_LENGTH
        )
        self._chosen: DriveRoad | None = None

    @property
    def road(self) -> DriveRoad:
        assert self._chosen is not None
        return self._chosen

    def unsupported(self, node: Node) -> UserError:
        """For a kind of position or path that is not read, which is most often one through a junction."""
        for junction in self._junctions:
            return node.refusal(f"is not supported, and nor is driving through a junction: {junction.element.where}.")
        return node.unsupported()

    def s_of(self, position: Node) -> float:
        """That of a position with a `roadId`, along the whole chain."""
        name = position.text("roadId")
        if name not in self._roads:
            raise position.refusal(str(unknown("road", name, self._roads)))
        s = position.number("s", low=-0.01, high=self._roads[name].number("length") + 0.01)
        if self._chosen is None:
            self._choose(name, s, position)
        if name not in self.road.begins:
            across = ", and a junction cannot be represented" if self._junctions else ""
            raise position.refusal(f"is on road {name}, which does not simply continue road {self.road.id}{across}.")
        return self.road.begins[name] + s

    def nearest(self, point: complex, position: Node) -> DriveRoad:
        """The road whose lanes hold a point. A fault in another does not matter."""
        if self._chosen is None:
            found = []
            faults = []
            for name, node in self._roads.items():
                try:
                    found.append((*_outside(_road(node.element), point), name))
                except UserError as error:
                    faults.append(error)
            if faults and not any(distance <= GAP for distance, _, _ in found):
                raise faults[0]
            _, s, name = min(found, key=lambda each: each[0])
            self._choose(name, s, position)
        return self.road

    def _choose(self, name: str, s: float, position: Node) -> None:
        if self._is_in_junction(name):
            raise position.refusal(f"is in a junction, which cannot be represented: {self._roads[name].element.where}.")
        chain = [name]
        while (after := self._joined(chain, "successor")) is not None:
            chain.append(after)
        while (before := self._joined(chain, "predecessor")) is not None:
            chain.insert(0, before)
        road = _road(*(self._roads[each].element for each in chain))
        self._chosen = road.around(road.begins[name] + s)
        self._reading.notes |= road.node.reading.notes

    def _is_in_junction(self, name: str) -> bool:
        return self._roads[name].text("junction", "-1") not in ("-1", "")

    def _joined(self, chain: list[str], tag: str) -> str | None:
        """The road at one end of a chain, if its reference line goes on smoothly and in the same direction."""
        own = chain[-1] if tag == "successor" else chain[0]
        link = link_of(self._roads[own], tag)
        if link is None or link.text("elementType", "") != "road" or len(chain) >= MAX_CHAIN:
            return None
        other = link.text("elementId", "")
        if other not in self._roads or other in chain or self._is_in_junction(other):
            return None
        try:
            first, second = (
                _road(self._roads[each].element) for each in ((own, other) if tag == "successor" else (other, own))
            )
        except UserError:
            return None
        turn = math.remainder(second.heading(0) - first.heading(first.length), math.tau)
        is_smooth = abs(second.point(0, 0) - first.point(first.length, 0)) < GAP and abs(turn) < CORNER
        return other if is_smooth and first.keeps_right == second.keeps_right else None


def _outside(road: DriveRoad, point: complex) -> tuple[float, float]:
    """How far a point lies outside a road's lanes, and its `s`."""
    s = min(max(road.project(point)[0], 0), road.length)
    road = road.around(s)
    t = min(max(road.project(point)[1], road.edge(min(0, *road.lanes))), road.edge(max(0, *road.lanes)))
    return abs(road.point(s, t) - point), s
