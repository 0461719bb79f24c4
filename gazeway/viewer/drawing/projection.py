"""Where a gaze direction falls in the driver's view."""

from typing import Any

import numpy as np
from pygame import Rect

from gazeway.core.records import Array
from gazeway.data.cabin import cabin

_TRUE_YAW = 16  # degrees to either side that are in true perspective
_TRUE_PITCH = 4
# Beyond them, degrees and their share of the view from straight ahead, to the right or down, for a driver on the left.
_YAWS = {110: -0.455, 50: -0.425, 32: -0.3, -36: 0.355, -43: 0.39, -61: 0.515, -111: 0.535}
_PITCHES = {21: -0.34, 7: -0.17, -11: 0.235, -19: 0.36, -27: 0.43, -38: 0.47, -52: 0.61}


def _scale(true_up_to: int, focal_length: float, compressed: dict[int, float], extent: int) -> tuple[Array, Array]:
    """Rising angles, and their pixels from straight ahead."""
    pixels = {angle: -focal_length * np.tan(np.radians(angle)) for angle in range(-true_up_to, true_up_to + 1)}
    pixels |= {angle: share * extent for angle, share in compressed.items()}
    angles, offsets = np.array(sorted(pixels.items())).T.copy()
    return angles, offsets


class GazeProjection:
    """True perspective on the road ahead. Further out, angles are compressed, to fit the mirrors and the phone in."""

    def __init__(self, area: Rect, side: str) -> None:
        self.area = area
        self.regions = cabin(side == "left")
        self.seat = -1 if side == "left" else 1  # -1 where the driver sits on the right and the cabin is mirrored
        self.focal_length = min(0.66 * area.w, 1.85 * area.h)  # pixels
        self.centre = (area.centerx - self.seat * 0.04 * area.w, area.y + 0.37 * area.h)  # straight ahead
        self._yaws, self._across = _scale(_TRUE_YAW, self.focal_length, _YAWS, area.w)
        self._pitches, down = _scale(_TRUE_PITCH, self.focal_length, _PITCHES, area.h)
        self._rows = self.centre[1] + down

    def x(self, yaw: Any) -> Any:
        """The pixel column of a yaw, or of an array of them."""
        return self.centre[0] + self.seat * np.interp(self.seat * yaw, self._yaws, self._across)

    def y(self, pitch: Any) -> Any:
        """The pixel row of a pitch, or of an array of them."""
        return np.interp(pitch, self._pitches, self._rows)

    def point(self, yaw: float, pitch: float) -> tuple[float, float]:
        """The pixel of a direction."""
        return float(self.x(yaw)), float(self.y(pitch))

    def points(self, directions: Array) -> Array:
        """Pixels for [n, (yaw, pitch)]."""
        return np.array([self.x(directions[:, 0]), self.y(directions[:, 1])]).T

    def direction(self, x: float, y: float) -> tuple[float, float]:
        """The yaw and pitch at a pixel."""
        yaw = self.seat * np.interp(self.seat * (x - self.centre[0]), self._across[::-1], self._yaws[::-1])
        return float(yaw), float(np.interp(y, self._rows[::-1], self._pitches[::-1]))

    def middle(self, area: int) -> tuple[float, float]:
        """The pixel at the centre of a gaze area."""
        region = self.regions[area]
        return self.point(region["yaw"], region["pitch"])

    def bounds(self, area: int) -> Rect:
        """The pixels of a gaze area."""
        yaw, pitch, half_width, half_height = self.regions[area].item()
        left, top = self.point(yaw + half_width, pitch + half_height)
        right, bottom = self.point(yaw - half_width, pitch - half_height)
        return Rect(left, top, right - left, bottom - top)
