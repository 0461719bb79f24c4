"""Where a gaze direction falls in the driver's view."""

from typing import Any

import numpy as np
from pygame import Rect

from gazeway.core.records import Array
from gazeway.data.cabin import cabin

_TRUE_YAW, _TRUE_PITCH = 16, 4  # degrees to either side that are in true perspective
# Beyond them, degrees and their share of the view from straight ahead, to the right or down, for a driver on the left.
_YAWS = {110: -0.455, 50: -0.425, 32: -0.3, -36: 0.355, -43: 0.39, -61: 0.515, -111: 0.535}
_PITCHES = {21: -0.34, 7: -0.17, -11: 0.235, -19: 0.36, -27: 0.43, -38: 0.47, -52: 0.61}


def _scale(true_up_to: int, focal: float, squeezed: dict[int, float], extent: int) -> tuple[Array, Array]:
    """Rising angles, and their pixels from straight ahead."""
    pixels = {angle: -focal * np.tan(np.radians(angle)) for angle in range(-true_up_to, true_up_to + 1)}
    pixels |= {angle: share * extent for angle, share in squeezed.items()}
    angles, offsets = np.array(sorted(pixels.items())).T.copy()
    return angles, offsets


class Lens:
    """True perspective on the road ahead. Further out, angles are squeezed, to fit the mirrors and the phone in."""

    def __init__(self, area: Rect, side: str) -> None:
        self.area = area
        self.regions = cabin(side == "left")
        self.hand = -1 if side == "left" else 1  # -1 where the driver sits on the right and the cabin is mirrored
        self.focal = min(0.66 * area.w, 1.85 * area.h)
        self.centre = (area.centerx - self.hand * 0.04 * area.w, area.y + 0.37 * area.h)
        self._yaws, self._across = _scale(_TRUE_YAW, self.focal, _YAWS, area.w)
        self._pitches, down = _scale(_TRUE_PITCH, self.focal, _PITCHES, area.h)
        self._rows = self.centre[1] + down

    def x(self, yaw: Any) -> Any:
        return self.centre[0] + self.hand * np.interp(self.hand * yaw, self._yaws, self._across)

    def y(self, pitch: Any) -> Any:
        return np.interp(pitch, self._pitches, self._rows)

    def point(self, yaw: float, pitch: float) -> tuple[float, float]:
        return float(self.x(yaw)), float(self.y(pitch))

    def points(self, directions: Array) -> Array:
        """Pixels for [n, (yaw, pitch)]."""
        return np.array([self.x(directions[:, 0]), self.y(directions[:, 1])]).T

    def direction(self, x: float, y: float) -> tuple[float, float]:
        """The yaw and pitch at a pixel."""
        yaw = self.hand * np.interp(self.hand * (x - self.centre[0]), self._across[::-1], self._yaws[::-1])
        return float(yaw), float(np.interp(y, self._rows[::-1], self._pitches[::-1]))

    def middle(self, area: int) -> tuple[float, float]:
        region = self.regions[area]
        return self.point(region["yaw"], region["pitch"])

    def bounds(self, area: int) -> Rect:
        yaw, pitch, half_width, half_height = self.regions[area].item()
        left, top = self.point(yaw + half_width, pitch + half_height)
        right, bottom = self.point(yaw - half_width, pitch - half_height)
        return Rect(left, top, right - left, bottom - top)
