"""Where the driver looks and what the mirrors cover, from above. The cones show directions, not what is perceived."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gazeway.core import palette
from gazeway.data.areas import ROAD, UNKNOWN, WINDOWS, Area
from gazeway.data.cabin import cabin
from gazeway.viewer.drawing import shapes, style
from gazeway.viewer.drawing.canvas import Canvas
from gazeway.viewer.playback.frames import Frame


class MirrorField(NamedTuple):
    direction: float  # degrees to the left of straight ahead
    half_angle: float  # degrees
    reach: float  # m


MIRROR_COLOUR = palette.GREEN
MIRROR_FIELDS: dict[int, MirrorField] = {
    Area.REAR_MIRROR: MirrorField(direction=180, half_angle=3, reach=45),
    Area.LEFT_MIRROR: MirrorField(direction=168, half_angle=7, reach=32),
    Area.RIGHT_MIRROR: MirrorField(direction=192, half_angle=7, reach=32),
}
GAZE_HALF_ANGLE = 9.0  # degrees
GAZE_REACH = 95.0  # m
MIRROR_GLANCE_REACH = 15.0  # m more, while the driver looks in the mirror
IN_CAR_RADIUS = 3.1  # m, of the ring for a gaze that ends inside the car


@lru_cache
def cone(
    half_angle: float, reach: float, colour: str, opacity: float, bands: int, direction: float = 0
) -> shapes.Figure:
    """A wedge that fades with distance in so many `bands`, `direction` degrees to the left of x."""
    angles = np.radians(np.linspace(-half_angle, half_angle, 3) - direction)
    arc = np.stack([np.cos(angles), np.sin(angles)], axis=1) * reach / bands
    return shapes.figure(
        (np.concatenate([arc * band, arc[::-1] * (band + 1)]), colour, opacity * (1 - (band + 0.5) / bands) ** 1.3)
        for band in range(bands)
    )


@lru_cache
def _all_mirror_fields() -> shapes.Figure:
    cones = [
        cone(field.half_angle, field.reach, MIRROR_COLOUR, opacity=0.3, bands=7, direction=field.direction)
        for field in MIRROR_FIELDS.values()
    ]
    return shapes.Figure(*map(np.concatenate, zip(*cones, strict=True)))


class FieldOfView:
    """The scales are the pixels in 1 m along and across the road, and `side` is the one that traffic keeps to."""

    def __init__(self, canvas: Canvas, x_scale: float, y_scale: float, side: str) -> None:
        self.canvas = canvas
        self.x_scale = x_scale
        self.y_scale = y_scale
        self.regions = cabin(side == "left")

    def draw(self, frame: Frame, own_place: tuple[float, float]) -> None:
        """Around the pixel of the driver's car."""
        canvas = self.canvas
        placement = (*own_place, self.x_scale, self.y_scale)
        canvas.stamp(_all_mirror_fields(), *placement, frame.heading)
        if field := MIRROR_FIELDS.get(frame.area):
            gaze = cone(field.half_angle, field.reach + MIRROR_GLANCE_REACH, style.GAZE, opacity=0.5, bands=16)
            canvas.stamp(gaze, *placement, frame.heading + field.direction)
        elif frame.area in ROAD or frame.area in WINDOWS:
            yaw = self.regions[frame.area]["yaw"] if math.isnan(frame.gaze_yaw) else frame.gaze_yaw
            gaze = cone(GAZE_HALF_ANGLE, GAZE_REACH, style.GAZE, opacity=0.42, bands=24)
            canvas.stamp(gaze, *placement, frame.heading + yaw)
        elif frame.area != UNKNOWN:
            radius = IN_CAR_RADIUS * max(self.x_scale, self.y_scale / 1.2)
            canvas.fill(shapes.oval(*own_place, radius), style.GAZE, 0.16)
            canvas.fill(shapes.ring(*own_place, radius, 1.3 * canvas.unit), style.GAZE, 0.8)
