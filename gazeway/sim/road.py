"""The road. Positions are `s` along it and `y` to the left of the centre of its rightmost lane, lane 0."""

import math
from typing import Annotated

from gazeway.core.kernel import kernel
from gazeway.core.maths import clip, varied
from gazeway.core.random import Stream, noise
from gazeway.core.records import Array, Record

MAX_LANES = 8
MAX_BENDS = 200
SHOULDER = 3.0  # m between the outer lane lines and the barriers
CURVE_WAVELENGTH = 2400.0  # m from one left-hand bend to the next
TIGHTEST_DRAWN = 0.002  # 1/m, about the tightest bend of a motorway
LENGTH_SPREAD = 0.3  # the spread of the bends' lengths, as a share of that of their curvature
SHORTEST_ARC = 0.1  # of the reference line's, for an object near the centre of a bend


class Road(Record):
    lanes: int
    lane_width: float  # m
    curvature: float  # 1/m at the tightest point
    curvature_spread: float  # the SD of its logarithm between trials
    passing_side: int  # 1 where traffic keeps right and passes on the left, -1 where it keeps left
    has_reference_line: bool  # without one, every lane is as long as the road
    reference_line: float  # m, the y of the line along which `s` is measured
    bends: int  # how many a scenario has placed
    bend_starts: Annotated[Array, (float, MAX_BENDS)]  # m along the road
    bend_ends: Annotated[Array, (float, MAX_BENDS)]  # m
    bend_curvatures: Annotated[Array, (float, MAX_BENDS)]  # 1/m at its start, left positive
    bend_tightenings: Annotated[Array, (float, MAX_BENDS)]  # 1/m², the change of curvature along it
    bend_transitions: Annotated[Array, (float, MAX_BENDS)]  # m at each end, over which the curvature changes evenly


class Winding(Record):
    """The alternating bends of one trial."""

    curvature: float  # 1/m at the tightest point; negative if the first bend is to the right
    wavelength: float  # m


@kernel
def draw_winding(winding: Winding, road: Road, stream: Stream) -> None:
    """Where roads differ, they do so in how tight and how long their bends are, and in which comes first."""
    winding.curvature = road.curvature
    winding.wavelength = CURVE_WAVELENGTH
    if road.curvature_spread > 0:
        tightness = min(varied(stream, road.curvature, road.curvature_spread), max(road.curvature, TIGHTEST_DRAWN))
        winding.curvature = math.copysign(tightness, noise(stream))
        winding.wavelength = varied(stream, CURVE_WAVELENGTH, LENGTH_SPREAD * road.curvature_spread)


@kernel
def lane_at(road: Road, y: float) -> int:
    """The lane that holds `y`; the shoulders are lanes -1 and `road.lanes`."""
    return min(max(math.floor(y * (1 / road.lane_width) + 0.5), -1), road.lanes)


@kernel
def from_kerb(road: Road, lane: int) -> int:
    """Convert between lanes counted from the right and lanes counted from the kerb, as scenarios do."""
    return lane if road.passing_side > 0 else road.lanes - 1 - lane


@kernel
def curvature_at(road: Road, winding: Winding, s: float) -> float:
    """1/m, left positive: bends that alternate, each a parabola in `s`, except where a scenario has placed its own."""
    cycles = s / winding.wavelength
    phase = 2 * (cycles - math.floor(cycles + 0.5))
    curvature = winding.curvature * 4 * phase * (1 - abs(phase))
    for bend in range(road.bends):
        depth = min(s - road.bend_starts[bend], road.bend_ends[bend] - s)
        own = road.bend_curvatures[bend] + road.bend_tightenings[bend] * (s - road.bend_starts[bend])
        curvature += clip(depth / road.bend_transitions[bend], 0.0, 1.0) * (own - curvature)
    return curvature


@kernel
def arc_ratio(road: Road, winding: Winding, s: float, y: float) -> float:
    """Metres of travel at `y` for each metre of the reference line: 1 - κ t."""
    return max(1 - curvature_at(road, winding, s) * (y - road.reference_line), SHORTEST_ARC)


@kernel
def lane_offset(road: Road, y: float) -> float:
    """Metres to the left of the centre of the lane that holds `y`."""
    return y - lane_at(road, y) * road.lane_width


@kernel
def touches_barrier(road: Road, y: float, width: float) -> bool:
    middle = (road.lanes - 1) * road.lane_width / 2
    return abs(y - middle) + width / 2 > road.lanes * road.lane_width / 2 + SHOULDER
