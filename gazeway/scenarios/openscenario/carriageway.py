"""The ego's side of an OpenDRIVE road as a `[road]`, and the map between the two sets of coordinates."""

from itertools import count, takewhile
from typing import Any

from gazeway.scenarios.openscenario.formulas import Formula, Number, choose, compare, written
from gazeway.scenarios.openscenario.nodes import Node
from gazeway.scenarios.openscenario.opendrive import SAME_WIDTH, DriveRoad
from gazeway.scenarios.schema import MAX_CURVATURE, NARROWEST_LANE, WIDEST_LANE
from gazeway.sim.road import MAX_BENDS, MAX_LANES

WIDEST_USUAL_LANE = 6.0  # m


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

    def _is_usable(self, lane: int) -> bool:
        return lane in self.road.lanes and self.road.lanes[lane].is_driving and self.road.lanes[lane].is_constant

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
            if number in self.road.lanes and self.road.lanes[number].is_constant:
                off_grid = self.road.centre(number, self.node) - self.t(each * self.width)
                if compare(off_grid, "!=", 0):
                    correction = choose(compare(index, "==", each), off_grid, correction)
        return self.t(index * self.width) + correction

    @property
    def remaining(self) -> float:
        """Metres from the ego's start to the road's end."""
        return self.road.length - self.origin if self.direction > 0 else self.origin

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
        bends = self._bends()
        self.road.node.within("the number of bends", len(bends), 0, MAX_BENDS)
        return table | {"reference_line": written(self.across(0.0)), "bends": bends}

    def _bends(self) -> list[dict[str, Any]]:
        bends = []
        reach = max(abs(self.road.edge(lane)) for lane in self._used)
        tightest = min(MAX_CURVATURE, 0.5 / reach)
        for piece in self.road.pieces[:: self.direction]:
            first, last = (round(self.direction * each, 9) for each in piece[-2:][:: self.direction])
            start, end = sorted(round(self.direction * (s - self.origin), 3) for s in (piece.s, piece.s + piece.length))
            if first or last:
                self.road.node.within("a curvature", max(abs(first), abs(last)), 0, tightest)
                spiral = {"end_curvature": last} if last != first else {}
                bends.append(
                    {"start": start, "length": round(end - start, 3), "curvature": first, **spiral, "transition": 0}
                )
        return bends
