"""The road. Positions are `s` along it and `y` to the left of the centre of its rightmost lane, lane 0."""

import math

from gazeway.core.kernel import kernel
from gazeway.core.records import Record

MAX_LANES = 8
SHOULDER = 3.0  # m between the outer lane lines and the barriers
CURVE_WAVELENGTH = 2400.0  # m from one left-hand bend to the next


class Road(Record):
    lanes: int
    lane_width: float  # m
    curvature: float  # 1/m at the tightest point
    passing_side: int  # 1 where traffic keeps right and passes on the left, -1 where it keeps left


@kernel
def lane_at(road: Road, y: float) -> int:
    """The lane that holds `y`; the shoulders are lanes -1 and `road.lanes`."""
    return min(max(math.floor(y / road.lane_width + 0.5), -1), road.lanes)


@kernel
def from_kerb(road: Road, lane: int) -> int:
    """Convert between lanes counted from the right and lanes counted from the kerb, as scenarios do."""
    return lane if road.passing_side > 0 else road.lanes - 1 - lane


@kernel
def curvature_at(road: Road, s: float) -> float:
    """1/m, left positive: bends that alternate, each a parabola in `s`."""
    cycles = s / CURVE_WAVELENGTH
    phase = 2 * (cycles - math.floor(cycles + 0.5))
    return road.curvature * 4 * phase * (1 - abs(phase))


@kernel
def touches_barrier(road: Road, y: float, width: float) -> bool:
    middle = (road.lanes - 1) * road.lane_width / 2
    return abs(y - middle) + width / 2 > road.lanes * road.lane_width / 2 + SHOULDER
