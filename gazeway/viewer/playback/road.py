"""The layout of the road. Lateral positions are m to the left of the centre of the rightmost lane."""

from typing import NamedTuple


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
