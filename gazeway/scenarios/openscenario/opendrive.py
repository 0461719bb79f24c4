"""A road of an OpenDRIVE file: its reference line and its lanes. `s` runs along that line, and `t` to its left."""

import cmath
import copy
import math
from collections import ChainMap
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Polynomial

from gazeway.core.records import Array
from gazeway.scenarios.openscenario.lanes import Boundary, Lane, LaneLayout, Stretch
from gazeway.scenarios.openscenario.nodes import FileReading, Node
from gazeway.scenarios.openscenario.xml_files import Element

MAX_LENGTH = 200_000.0  # m, of all roads together
PIECE = 25.0  # m of a cubic curve over which its curvature is taken to change evenly
CORNER = 0.02  # rad, from which a sudden turn of the reference line counts


class RoadPiece(NamedTuple):
    """A stretch of the reference line whose curvature changes evenly."""

    s: float
    length: float
    start: complex  # x + iy
    heading: float
    curvature: float
    end_curvature: float


class DriveRoad:
    """One <road>, or several that follow one another. Only the copy that `around` gives has `lanes`."""

    def __init__(self, *elements: Element) -> None:
        reading = FileReading()
        nodes = [Node(each, ChainMap(), reading) for each in elements]
        self.node = nodes[0]
        self.id = self.node.text("id")
        self.keeps_right = self.node.word("rule", ("RHT", "LHT"), "RHT") == "RHT"
        self.length = 0.0
        self.begins: dict[str, float] = {}  # the s of each road's start
        self.pieces: list[RoadPiece] = []
        for node in nodes:
            length = node.number("length", low=1, high=MAX_LENGTH)
            self.begins[node.text("id")] = self.length
            self.pieces += [each._replace(s=self.length + each.s) for each in _pieces(node.child("planView"), length)]
            self.length += length
            for tag in ("elevationProfile", "lateralProfile", "objects", "signals", "surface"):
                if (part := node.optional(tag)) and part.element.children:
                    part.note("has no effect.")
        self.is_straight = not any(piece.curvature or piece.end_curvature for piece in self.pieces)
        self._line = self._sampled_line()
        self._layout = LaneLayout([(self.begins[each.text("id")], each.child("lanes")) for each in nodes])
        self._lane_offset = 0.0
        self.lanes: dict[int, Lane] = {}
        self.stretch = Stretch(_end(nodes[0], "predecessor", 0.0), _end(nodes[-1], "successor", self.length))

    def around(self, s: float) -> "DriveRoad":
        """A copy with the lanes that it has at `s`. Its `stretch` shrinks to that of each lane that is used."""
        road = copy.copy(self)
        road._lane_offset, road.lanes = self._layout.at(s)
        return road

    def edge(self, lane: int) -> float:
        """The `t` of a lane's outer edge. That of lane 0 is the line between the two directions."""
        side = 1 if lane > 0 else -1
        return self._lane_offset + side * sum(self.lanes[side * each].width for each in range(1, abs(lane) + 1))

    def centre(self, lane: int, user: Node) -> float:
        """The `t` of a lane that the scenario uses."""
        if lane not in self.lanes:
            raise user.refusal(f"needs lane {lane}. The road has {', '.join(map(str, sorted(self.lanes)))}.")
        if (stretch := self.lanes[lane].stretch) is None:
            raise user.refusal(f"needs a lane that changes along the road: {self.lanes[lane].node.element.where}.")
        self.stretch = self.stretch.within(stretch)
        return self.middle(lane)

    def lane_at(self, t: float) -> int:
        """The lane that holds `t`, or else the nearest."""
        return min(self.lanes, key=lambda lane: abs(self.middle(lane) - t) - self.lanes[lane].width / 2)

    def middle(self, lane: int) -> float:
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

    def _sampled_line(self) -> tuple[Array, Array, Array]:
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


def link_of(road: Node, tag: str) -> Node | None:
    """A road's <successor> or <predecessor>."""
    return next(iter(road.listed("link", tag)), None)


def _end(road: Node, tag: str, s: float) -> Boundary:
    link = link_of(road, tag)
    if link is None:
        return Boundary(s)
    what = "a junction" if link.text("elementType", "") == "junction" else "a road that cannot be joined to this one"
    return Boundary(s, f"{what} ({link.element.where})")


def _pieces(plan: Node, road_length: float) -> list[RoadPiece]:
    pieces: list[RoadPiece] = []
    s = 0.0
    for geometry in plan.children("geometry"):
        length = geometry.number("length", low=0, high=road_length + 1 - s)
        if abs(geometry.number("s") - s) > 0.1:
            raise geometry.refusal(f"must begin at s = {s:g}, where the one before it ends.")
        new = _geometry(geometry, s, length) if length > 0.01 else []
        if pieces and new:
            last = pieces[-1]
            turn = new[0].heading - last.heading - last.length * (last.curvature + last.end_curvature) / 2
            if abs(math.remainder(turn, math.tau)) > CORNER:
                raise geometry.refusal("makes a corner in the road.")
        pieces += new
        s += length
    if not pieces or s < road_length - 1:
        raise plan.refusal(f"covers {s:g} m of the road's {road_length:g} m.")
    return pieces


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
