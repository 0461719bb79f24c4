"""The ego's side of an OpenDRIVE road as a `[road]`, and the map between the two sets of coordinates."""

from itertools import count, takewhile
from typing import Any

from gazeway.scenarios.openscenario.formulas import Formula, Number, choose, compare, written
from gazeway.scenarios.openscenario.lanes import SAME_WIDTH, Boundary, Stretch
from gazeway.scenarios.openscenario.nodes import Node
from gazeway.scenarios.openscenario.opendrive import DriveRoad, RoadPiece
from gazeway.scenarios.schema import MAX_CURVATURE, NARROWEST_LANE, WIDEST_LANE
from gazeway.sim.road import MAX_BENDS, MAX_LANES

WIDEST_USUAL_LANE = 6.0  # m
BEHIND_WEIGHT = 10  # a metre behind the ego counts as this many ahead, where there are too many bends to keep


class Carriageway:
    """`along` is metres from the centre of the ego at its start, and `across` from lane 0's centre, away from the kerb.

    `lane` is an OpenDRIVE id, and `index` one of our lanes.
    """

    def __init__(self, road: DriveRoad, lane: int, direction: int, origin: float, user: Node) -> None:
        self.road = road
        self.direction = direction  # of travel, in s
        self.inwards = 1 if lane < 0 else -1  # the direction of t, and of the ids, away from the kerb
        self.origin = origin
        centre = road.centre(lane, user)
        if not road.lanes[lane].is_driving:
            raise user.refusal(f"puts the ego in lane {lane}, which is not for driving.")
        inner, outer = (list(takewhile(self._is_usable, count(lane, step))) for step in (self.inwards, -self.inwards))
        self.kerb_lane = outer[-1]
        self.node = road.lanes[lane].node
        self.lanes = self.node.within("the number of lanes", len(inner) + len(outer) - 1, 1, MAX_LANES)
        self.width = self.node.within("the ego's lane width", road.lanes[lane].width, NARROWEST_LANE, WIDEST_LANE)
        self._kerb_centre = centre - self.inwards * (len(outer) - 1) * self.width
        self._used = [*inner, *outer]
        self._bends, self._gentle = self._gentle_bends()

    def _is_usable(self, lane: int) -> bool:
        return self._lasts(lane) and self.road.lanes[lane].is_driving

    def _lasts(self, lane: int) -> bool:
        """Whether it goes on unchanged for as long as the lanes that the scenario names."""
        own = self.road.lanes.get(lane)
        if own is None or own.stretch is None:
            return False
        return self.direction * (own.stretch.end(self.direction).s - self.road.stretch.end(self.direction).s) >= 0

    def along(self, s: Number) -> Number:
        return self.direction * (s - self.origin)

    def across(self, t: Number) -> Number:
        return self.inwards * (t - self._kerb_centre)

    def s(self, along: Number) -> Number:
        return self.origin + self.direction * along

    def t(self, across: Number) -> Number:
        return self._kerb_centre + self.inwards * across

    def lane(self, index: Number) -> Number:
        return self.kerb_lane + self.inwards * index

    def index(self, lane: Number) -> Number:
        """All that lies beyond the driving lanes counts as a shoulder."""
        index = self.inwards * (lane - self.kerb_lane)
        return index if isinstance(index, Formula) else min(max(index, -1), self.lanes)

    def centre(self, lane: Formula, possible: range) -> Number:
        """The `t` of a lane that only a trial can tell, and whose index is one of the `possible`."""
        index = self.index(lane)
        correction: Number = 0.0
        for each in possible:
            number = self.kerb_lane + self.inwards * each
            number += self.inwards * (number == 0)
            if self._lasts(number):
                off_grid = self.road.middle(number) - self.t(each * self.width)
                if compare(off_grid, "!=", 0):
                    correction = choose(compare(index, "==", each), off_grid, correction)
        return self.t(index * self.width) + correction

    @property
    def remaining(self) -> float:
        """Metres from the ego's start to the road's end."""
        return self.road.length - self.origin if self.direction > 0 else self.origin

    def boundary(self, direction: int) -> tuple[float, str]:
        """The `along` of the end of what can be represented, ahead (1) or behind (-1), and what lies there."""
        end = self.road.stretch.within(self._gentle).end(direction * self.direction)
        return self.direction * (end.s - self.origin), end.what

    def table(self, user: Node) -> dict[str, Any]:
        if any(abs(self.road.lanes[each].width - self.width) > SAME_WIDTH for each in self._used):
            user.note("has lanes of unequal width. All are marked as wide as the ego's; positions are kept.")
        if self.width > WIDEST_USUAL_LANE:
            user.note(
                f"has a lane of {self.width:g} m, so the driver steers round others. Set lane_width to narrow it."
            )
        if any(lane.is_driving and number not in self._used for number, lane in self.road.lanes.items()):
            user.note("has lanes for the other direction, or that come and go. The driver does not use them.")
        side = "right" if self.inwards == self.direction else "left"
        table = {"lanes": self.lanes, "lane_width": written(self.width), "side": side, "curvature": 0}
        if self.road.is_straight:
            return table
        bends = [self._bend(each) for each in self._bends[:: self.direction]]
        return table | {"reference_line": written(self.across(0.0)), "bends": bends}

    def _gentle_bends(self) -> tuple[list[RoadPiece], Stretch]:
        """Those that a `[road]` can hold, around the ego's start, and the stretch that has no others."""
        tightest = min(MAX_CURVATURE, 0.5 / max(1.0, *(abs(self.road.edge(lane)) for lane in self._used)))
        curved = [each for each in self.road.pieces if round(each.curvature, 9) or round(each.end_curvature, 9)]
        stretch = Stretch()
        for place, piece in enumerate(sorted(curved, key=self._remoteness)):
            is_tight = max(abs(piece.curvature), abs(piece.end_curvature)) > tightest
            if is_tight or place >= MAX_BENDS:
                what = f"a bend of under {1 / tightest:.0f} m radius" if is_tight else f"more than {MAX_BENDS} bends"
                what += f" ({self.road.node.element.where}, at s = {piece.s:g})"
                if piece.s + piece.length <= self.origin:
                    stretch = stretch.within(Stretch(first=Boundary(piece.s + piece.length, what)))
                elif piece.s >= self.origin:
                    stretch = stretch.within(Stretch(last=Boundary(piece.s, what)))
                else:
                    raise self.road.node.refusal(f"has the ego start in {what}.")
        return [each for each in curved if stretch.first.s < each.s + each.length / 2 < stretch.last.s], stretch

    def _remoteness(self, piece: RoadPiece) -> float:
        """Less of the road is needed behind the ego than ahead."""
        ahead = self.direction * (piece.s + piece.length / 2 - self.origin)
        return 0.0 if abs(ahead) <= piece.length / 2 else max(ahead, -BEHIND_WEIGHT * ahead)

    def _bend(self, piece: RoadPiece) -> dict[str, Any]:
        first, last = (round(self.direction * each, 9) for each in piece[-2:][:: self.direction])
        start, end = sorted(round(self.direction * (s - self.origin), 3) for s in (piece.s, piece.s + piece.length))
        spiral = {"end_curvature": last} if last != first else {}
        return {"start": start, "length": round(end - start, 3), "curvature": first, **spiral, "transition": 0}
