"""The lanes of an OpenDRIVE road at one place, and how far each goes on unchanged from there."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from gazeway.scenarios.openscenario.nodes import Node

MAX_LANES = 50  # on each side
MAX_SECTIONS = 2000
SAME_WIDTH = 0.01  # m
_DRIVING = ("driving", "entry", "exit", "onRamp", "offRamp", "connectingRamp", "slipLane", "bidirectional")


class Boundary(NamedTuple):
    """A place beyond which the road cannot be represented."""

    s: float
    what: str = ""  # lies there. It is empty where the road simply ends


class Stretch(NamedTuple):
    first: Boundary = Boundary(-math.inf)
    last: Boundary = Boundary(math.inf)

    def within(self, other: "Stretch") -> "Stretch":
        return Stretch(max(self.first, other.first), min(self.last, other.last))

    def end(self, direction: int) -> Boundary:
        return self.last if direction > 0 else self.first


class Lane(NamedTuple):
    width: float
    is_driving: bool
    stretch: Stretch | None  # over which it keeps its place and width. None if it is changing here
    node: Node


class _Level(NamedTuple):
    """A lane's width, or the offset of all lanes, from `s` to the next level."""

    s: float
    value: float
    is_flat: bool
    node: Node
    is_driving: bool = False


class LaneLayout:
    """`roads` are the <lanes> of roads that follow one another, each with the `s` at which it begins."""

    def __init__(self, roads: Sequence[tuple[float, Node]]) -> None:
        self._offsets: list[_Level] = []
        self._sections: list[tuple[float, Node, dict[int, list[_Level]]]] = []
        for begins, lanes in roads:
            offsets = [_level(each, begins + each.number("s", 0.0)) for each in lanes.children("laneOffset")]
            self._offsets += (
                offsets if offsets and offsets[0].s <= begins else [_Level(begins, 0, True, lanes), *offsets]
            )
            lanes.child("laneSection")
            for section in lanes.children("laneSection"):
                section.within("the number of lane sections", len(self._sections) + 1, 0, MAX_SECTIONS)
                s = begins + section.number("s", 0.0)
                self._sections.append((s, section, _widths(section, s)))

    def at(self, s: float) -> tuple[float, dict[int, Lane]]:
        """The `t` of the line between the two directions, and the lanes by their ids."""
        offset, steady = _steady(self._offsets, s)
        _, section, widths = self._sections[_place([each[0] for each in self._sections], s)]
        lanes: dict[int, Lane] = {}
        for number in sorted(widths, key=abs):
            levels = [
                level
                for begins, node, others in self._sections
                for level in others.get(number, [_Level(begins, 0, False, node)])
            ]
            here, own = _steady(levels, s)
            inner = number - (1 if number > 0 else -1)
            if inner and inner not in lanes:
                raise here.node.refusal(f"has no lane {inner} beside it.")
            beside = lanes[inner].stretch if inner else steady
            lanes[number] = Lane(here.value, here.is_driving, own and beside and own.within(beside), here.node)
        if not lanes:
            raise section.refusal("holds no lane.")
        return offset.value, lanes


def _widths(section: Node, s: float) -> dict[int, list[_Level]]:
    widths = {}
    for lane in (each for side in section.children("left", "right") for each in side.children("lane")):
        number = lane.within("id", lane.whole("id"), -MAX_LANES, MAX_LANES)
        is_driving = lane.text("type", "none") in _DRIVING
        lane.child("width")
        levels = [_level(each, s + each.number("sOffset", 0.0)) for each in lane.children("width")]
        for level in levels:
            level.node.within("a", level.value, -SAME_WIDTH, 1000)
        if number:
            widths[number] = [each._replace(node=lane, is_driving=is_driving) for each in levels]
    return widths


def _level(cubic: Node, s: float) -> _Level:
    return _Level(s, cubic.number("a"), all(abs(cubic.number(name, 0.0)) < 1e-12 for name in "bcd"), cubic)


def _place(starts: Sequence[float], s: float) -> int:
    """Of the last that has begun at `s`, or else the first."""
    return max((place for place, start in enumerate(starts) if start <= s), default=0)


def _steady(levels: Sequence[_Level], s: float) -> tuple[_Level, Stretch | None]:
    """The level at `s`, and the stretch over which it stays as it is there."""
    place = _place([each.s for each in levels], s)
    here = levels[place]
    if not here.is_flat:
        return here, None
    stretch = Stretch()
    for other, level in enumerate(levels):
        if not level.is_flat or level.is_driving != here.is_driving or abs(level.value - here.value) >= SAME_WIDTH:
            what = f"a change of the lanes ({level.node.element.where})"
            if other > place:
                return here, stretch._replace(last=Boundary(level.s, what))
            stretch = Stretch(Boundary(levels[other + 1].s, what))
    return here, stretch
