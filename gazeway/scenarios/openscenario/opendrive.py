"""One road of an OpenDRIVE file: its reference line and its lanes. `s` runs along that line, and `t` to its left."""

import cmath
import math
from collections import ChainMap
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Polynomial

from gazeway.core.errors import unknown
from gazeway.core.records import Array
from gazeway.scenarios.openscenario.nodes import FileReading, Node
from gazeway.scenarios.openscenario.xml_files import Element

MAX_LENGTH = 200_000.0  # m, of all roads together
MAX_LANES = 50  # on each side
PIECE = 25.0  # m of a cubic curve over which its curvature is taken to change evenly
SAME_WIDTH = 0.01  # m
_DRIVING = ("driving", "entry", "exit", "onRamp", "offRamp", "connectingRamp", "slipLane", "bidirectional")


class RoadPiece(NamedTuple):
    """A stretch of the reference line whose curvature changes evenly."""

    s: float
    length: float
    start: complex  # x + iy
    heading: float
    curvature: float
    end_curvature: float


class Lane(NamedTuple):
    width: float
    is_driving: bool
    is_constant: bool  # it has this place and width all along the road
    node: Node


class DriveRoad:
    def __init__(self, element: Element) -> None:
        self.node = node = Node(element, ChainMap(), FileReading())
        self.id = node.text("id")
        self.length = node.number("length", low=1, high=MAX_LENGTH)
        self.keeps_right = node.word("rule", ("RHT", "LHT"), "RHT") == "RHT"
        self.pieces = self._pieces(node.child("planView"))
        self.is_straight = not any(piece.curvature or piece.end_curvature for piece in self.pieces)
        self._lane_offset = _constant(node.child("lanes").children("laneOffset"), 0.0)
        if self._lane_offset is None:
            raise node.child("lanes").child("laneOffset").refusal("changes along the road. Lanes must be constant.")
        self.lanes = self._lanes(node.child("lanes"))
        for tag in ("elevationProfile", "lateralProfile", "objects", "signals", "surface"):
            if (part := node.optional(tag)) and part.element.children:
                part.note("has no effect.")
        if (link := node.optional("link")) and link.element.children:
            link.note("is not followed. A trial ends where this road does.")

    def edge(self, lane: int) -> float:
        """The `t` of a lane's outer edge. That of lane 0 is the line between the two directions."""
        side = 1 if lane > 0 else -1
        return (self._lane_offset or 0.0) + side * sum(
            self.lanes[side * each].width for each in range(1, abs(lane) + 1)
        )

    def centre(self, lane: int, user: Node) -> float:
        if lane not in self.lanes:
            raise user.refusal(f"needs lane {lane}. The road has {', '.join(map(str, sorted(self.lanes)))}.")
        if not self.lanes[lane].is_constant:
            raise user.refusal(f"needs a lane that changes along the road: {self.lanes[lane].node.element.where}.")
        return self.edge(lane) - math.copysign(self.lanes[lane].width / 2, lane)

    def lane_at(self, t: float) -> int:
        """The lane that holds `t`, or else the nearest."""
        return min(self.lanes, key=lambda lane: abs(self._middle(lane) - t) - self.lanes[lane].width / 2)

    def _middle(self, lane: int) -> float:
        return self.edge(lane) - math.copysign(self.lanes[lane].width / 2, lane)

    def heading(self, s: float) -> float:
        stations, _, headings = self._line
        return float(np.interp(s, stations, headings))

    def point(self, s: float, t: float) -> complex:
        stations, points, _ = self._line
        on_road = min(max(s, stations[0]), stations[-1])
        beside = complex(s - on_road, t) * cmath.exp(1j * self.heading(s))
        return complex(np.interp(on_road, stations, points)) + beside

    def project(self, point: complex) -> tuple[float, float]:
        """The `s` and `t` of a point in the world."""
        stations, points, _ = self._line
        s = float(stations[np.argmin(np.abs(points - point))])
        for _ in range(5):
            local = (point - self.point(s, 0)) * cmath.exp(-1j * self.heading(s))
            s += local.real
        return s, local.imag

    @cached_property
    def _line(self) -> tuple[Array, Array, Array]:
        """The `s`, place and heading of the reference line, about every metre."""
        parts = []
        for piece in self.pieces:
            along = np.linspace(0, piece.length, 2 + int(piece.length))
            tightening = (piece.end_curvature - piece.curvature) / piece.length
            headings = piece.heading + piece.curvature * along + tightening * along**2 / 2
            steps = np.diff(along) * np.exp(1j * (headings[1:] + headings[:-1]) / 2)
            parts.append((piece.s + along, piece.start + np.r_[0, np.cumsum(steps)], headings))
        stations, points, headings = map(np.concatenate, zip(*parts, strict=True))
        return np.maximum.accumulate(stations), points, np.unwrap(headings)

    def _pieces(self, plan: Node) -> list[RoadPiece]:
        pieces: list[RoadPiece] = []
        s = 0.0
        for geometry in plan.children("geometry"):
            length = geometry.number("length", low=0, high=self.length + 1 - s)
            if abs(geometry.number("s") - s) > 0.1:
                raise geometry.refusal(f"must begin at s = {s:g}, where the one before it ends.")
            new = _geometry(geometry, s, length) if length > 0.01 else []
            if pieces and new:
                last = pieces[-1]
                turn = new[0].heading - last.heading - last.length * (last.curvature + last.end_curvature) / 2
                if abs(math.remainder(turn, math.tau)) > 0.02:
                    raise geometry.refusal("makes a corner in the road.")
            pieces += new
            s += length
        if not pieces or s < self.length - 1:
            raise plan.refusal(f"covers {s:g} m of the road's {self.length:g} m.")
        return pieces

    def _lanes(self, lanes: Node) -> dict[int, Lane]:
        lanes.child("laneSection")
        first, *later = (_section(each) for each in lanes.children("laneSection"))
        found: dict[int, Lane] = {}
        for number in sorted(first, key=abs):
            lane = first[number]
            inner = number - (1 if number > 0 else -1)
            if inner and inner not in found:
                raise lane.node.refusal(f"has no lane {inner} beside it.")
            stays = all(_is_same(lane, section.get(number)) for section in later)
            found[number] = lane._replace(
                is_constant=stays and lane.is_constant and (not inner or found[inner].is_constant)
            )
        if not found:
            raise lanes.refusal("holds no lane.")
        return found


def _is_same(lane: Lane, other: Lane | None) -> bool:
    if other is None or not other.is_constant:
        return False
    return other.is_driving == lane.is_driving and abs(other.width - lane.width) < SAME_WIDTH


def _section(section: Node) -> dict[int, Lane]:
    lanes = {}
    for node in (lane for side in section.children("left", "right") for lane in side.children("lane")):
        number = node.within("id", node.whole("id"), -MAX_LANES, MAX_LANES)
        first_width = node.child("width").number("a", low=-SAME_WIDTH, high=1000)
        is_constant = _constant(node.children("width"), 0.0) is not None
        if number:
            lanes[number] = Lane(first_width, node.text("type", "none") in _DRIVING, is_constant, node)
    return lanes


def _constant(cubics: list[Node], default: float) -> float | None:
    """The value of a function of `s` that is given as cubics, or None if it varies."""
    levels = [each.number("a") for each in cubics] or [default]
    slopes = [abs(each.number(name, 0.0)) for each in cubics for name in "bcd"]
    return levels[0] if max(levels) - min(levels) < SAME_WIDTH and max(slopes, default=0) < 1e-12 else None


def _geometry(geometry: Node, s: float, length: float) -> list[RoadPiece]:
    start = complex(geometry.number("x"), geometry.number("y"))
    heading = geometry.number("hdg")
    shape = geometry.child("line", "arc", "spiral", "paramPoly3")
    if shape.tag != "paramPoly3":
        names = {"line": (), "arc": ("curvature", "curvature"), "spiral": ("curvStart", "curvEnd")}[shape.tag]
        return [RoadPiece(s, length, start, heading, *([shape.number(name) for name in names] or [0.0, 0.0]))]
    curve = Polynomial([complex(shape.number(f"{power}U"), shape.number(f"{power}V")) for power in "abcd"])
    end = length if shape.word("pRange", ("arcLength", "normalized"), "normalized") == "arcLength" else 1.0
    fine = np.linspace(0, end, 200)
    travelled = np.r_[0, np.cumsum(np.abs(np.diff(curve(fine))))]
    if np.abs(curve.deriv()(fine)).min() < 1e-6 or abs(travelled[-1] - length) > 0.1 + 0.01 * length:
        raise shape.refusal(f"is not a smooth curve of {length:g} m.")
    count = math.ceil(length / PIECE)
    knots = np.interp(np.linspace(0, travelled[-1], count + 1), travelled, fine)
    direction = curve.deriv()(knots)
    curvatures = (np.conj(direction) * curve.deriv(2)(knots)).imag / np.abs(direction) ** 3
    points = start + curve(knots) * cmath.exp(1j * heading)
    shape.note(f"becomes spirals of up to {PIECE:g} m.")
    return [
        RoadPiece(
            s + index * length / count, length / count, points[index], heading + cmath.phase(direction[index]), *ends
        )
        for index, ends in enumerate(pairwise(curvatures.tolist()))
    ]


_road = lru_cache(maxsize=16)(DriveRoad)


class RoadNetwork:
    """The roads of the file that a scenario names. The first position that is looked up picks the one that is used."""

    def __init__(self, logic_file: Node) -> None:
        path = logic_file.path("filepath")
        if not path.is_file():
            raise logic_file.refusal(f"names {path}, and there is no such file.")
        self._reading = logic_file.reading
        root = self._reading.open(path, "OpenDRIVE")
        for junction in root.children("junction"):
            raise logic_file.refusal(f"has a junction, which cannot be represented: {junction.element.where}.")
        root.child("road")
        self._roads = {each.text("id"): each for each in root.children("road")}
        root.within(
            "the roads' length", sum(each.number("length", low=1) for each in self._roads.values()), 0, MAX_LENGTH
        )
        self._chosen: DriveRoad | None = None

    @property
    def road(self) -> DriveRoad:
        assert self._chosen is not None
        return self._chosen

    def named_by(self, position: Node) -> DriveRoad:
        name = position.text("roadId")
        if name not in self._roads:
            raise position.refusal(str(unknown("road", name, self._roads)))
        if self._chosen and self._chosen.id != name:
            raise position.refusal(f"is on road {name}. All must happen on the ego's, road {self._chosen.id}.")
        return self._choose(_road(self._roads[name].element))

    def nearest(self, point: complex) -> DriveRoad:
        def distance(road: DriveRoad) -> float:
            s, _ = road.project(point)
            return abs(road.point(min(max(s, 0), road.length), 0) - point)

        return self._chosen or self._choose(min((_road(each.element) for each in self._roads.values()), key=distance))

    def _choose(self, road: DriveRoad) -> DriveRoad:
        self._chosen = road
        self._reading.notes |= road.node.reading.notes
        return road
