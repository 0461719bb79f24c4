"""Where a gaze direction falls in the driver's view."""

from typing import Any

import numpy as np
from pygame import Rect

from gazeway.core.records import Array
from gazeway.data.cabin import cabin

_WINDSCREEN_YAWS = np.linspace(32, -36, 35)  # degrees, for a driver on the left
_WINDSCREEN_PITCHES = np.linspace(7, -11, 10)


class Lens:
    """True perspective through the windscreen. Beyond it angles are squeezed, to fit the mirrors and the phone in."""

    def __init__(self, area: Rect, side: str) -> None:
        self.area, self.regions = area, cabin(side == "left")
        self.hand = -1 if side == "left" else 1  # -1 where the driver sits on the right and the cabin is mirrored
        self.focal = min(0.46 * area.w, 1.3 * area.h)
        x, y = area.centerx - self.hand * 0.04 * area.w, area.y + 0.37 * area.h
        self.centre = (x, y)

        across = -self.focal * np.tan(np.radians(_WINDSCREEN_YAWS))
        near, far = -0.46 * area.w - across[0], 0.54 * area.w - across[-1]
        across = np.r_[
            across[0] + near * np.array([0.97, 0.74]), across, across[-1] + far * np.array([0.2, 0.78, 0.97])
        ]
        self._yaws = np.r_[110, 50, _WINDSCREEN_YAWS, -43, -61, -111][::-1]
        self._across = across[::-1]

        down = y - self.focal * np.tan(np.radians(_WINDSCREEN_PITCHES))
        below = down[-1] + (area.bottom - down[-1]) * np.array([0.3, 0.48, 0.62, 0.96])
        self._pitches = np.r_[21, _WINDSCREEN_PITCHES, -19, -27, -38, -52][::-1]
        self._rows = np.r_[area.y + 0.03 * area.h, down, below][::-1]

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
