"""The layout of the road. Lateral positions are m to the left of the centre of the rightmost lane."""

from typing import NamedTuple

import numpy as np

from gazeway.core.records import Array
from gazeway.sim.scene import SIGHT

HORIZON = 1.4 * SIGHT  # m to which the road is shown
BEND_SPACING = 4.0  # m between the entries of a table of the road's sideways displacement
_BEND_DEPTHS = np.arange(0, HORIZON + BEND_SPACING, BEND_SPACING)
STRAIGHT = np.zeros(len(_BEND_DEPTHS))


class Roadway(NamedTuple):
    lanes: int = 3
    lane_width: float = 3.6  # m
    side: str = "right"  # that traffic keeps to

    @property
    def right_edge(self) -> float:
        return -self.lane_width / 2

    @property
    def left_edge(self) -> float:
        return (self.lanes - 0.5) * self.lane_width

    @property
    def lane_lines(self) -> list[float]:
        """The lateral positions of the lines between lanes."""
        return [(lane - 0.5) * self.lane_width for lane in range(1, self.lanes)]

    def lane_centre(self, y: float) -> float:
        """The lateral position of the centre of the lane nearest to `y`."""
        return min(max(round(y / self.lane_width), 0), self.lanes - 1) * self.lane_width


class Curvature:
    """The road's curvature in 1/m, left positive, at rising distances along it. Beyond them it holds."""

    def __init__(self, distance: Array, values: Array) -> None:
        recorded = np.isfinite(distance) & np.isfinite(values)
        self._distance = distance[recorded].astype(float)
        self._values = values[recorded].astype(float)

    def displacement(self, distance: float, direction: int) -> Array:
        """Metres that the road lies left of its tangent at `distance`, every BEND_SPACING ahead (1) or behind (-1).

        For small angles, that is the curvature integrated twice.
        """
        if not len(self._values):
            return STRAIGHT
        turns = np.interp(distance + direction * _BEND_DEPTHS, self._distance, self._values) * BEND_SPACING
        turns[0] /= 2
        slopes = turns.cumsum()
        return (slopes.cumsum() - slopes) * BEND_SPACING
