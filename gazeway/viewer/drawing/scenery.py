"""The road in perspective, as the windscreen or a mirror shows it."""

import math
from typing import NamedTuple

import numpy as np
from pygame import Rect

from gazeway.core.kernel import entry
from gazeway.core.records import Array
from gazeway.viewer.drawing import roadside, style
from gazeway.viewer.drawing.canvas import Canvas
from gazeway.viewer.drawing.road_users.appearance import in_perspective, look_of
from gazeway.viewer.drawing.road_users.parts import LEFT, RIGHT
from gazeway.viewer.drawing.roadside import HAZE, NEAR, TREE_PERIOD
from gazeway.viewer.drawing.shapes import Figure
from gazeway.viewer.drawing.style import DASH_LENGTH, DASH_PERIOD
from gazeway.viewer.playback.frames import Frame
from gazeway.viewer.playback.road import Roadway
from gazeway.viewer.playback.traffic import OWN_WIDTH, RoadUser

EYE_HEIGHT = 1.3  # m
NEAREST_IN_PATH = 6.5  # m; any nearer, what the car hits would fill the windscreen and be hard to recognise
FORWARDS, BACKWARDS = 1, -1
SKY = "#6FA3CF"
GRASS = "#6F8A66"
HILLS = "#46687A"


class Camera(NamedTuple):
    area: Rect
    centre: tuple[float, float]  # the pixel of the vanishing point when the car is straight
    focal_length: float  # pixels
    facing: int = FORWARDS  # BACKWARDS in a mirror, where left stays left
    offset: float = 0.0  # m to the left of the car's centre
    reach: float = 260.0  # m to which scenery is drawn


@entry
def _project(
    points: Array, depth: float, left: float, curvature: float, x: float, y: float, focal_length: float
) -> Array:
    """A pinhole camera on a road that bends aside by curvature z² / 2 at depth z."""
    pixels = np.empty((points.shape[0], points.shape[1], 2))
    for part in range(points.shape[0]):
        for corner in range(points.shape[1]):
            z = max(points[part, corner, 0] + depth, NEAR)
            scale = focal_length / z
            pixels[part, corner, 0] = x - (points[part, corner, 1] + left + curvature * z * z / 2) * scale
            pixels[part, corner, 1] = y + (EYE_HEIGHT - points[part, corner, 2]) * scale
    return pixels


class Scenery:
    """Paints what one camera sees."""

    def __init__(self, canvas: Canvas, camera: Camera, road: Roadway) -> None:
        self.canvas = canvas
        self.camera = camera
        self._carriageway = roadside.carriageway(road)
        self._dashes = roadside.lane_dashes(road, camera.reach / 2)
        self._trees = roadside.trees(road, camera.reach) if camera.facing == FORWARDS else None

    def draw_background(self) -> None:
        """Sky, hills and grass, which are too far away to move."""
        canvas = self.canvas
        area = self.camera.area
        horizon = round(self.camera.centre[1])
        with canvas.inside(area):
            for row in range(area.top, area.bottom):
                height = (horizon - row) / max(horizon - area.top, 1)
                sky = style.mix(HAZE, SKY, max(height, 0) ** 0.8)
                grass = style.mix(GRASS, HAZE, 0.4 * math.exp(min(height, 0) * 9))
                canvas.surface.fill(sky if height > 0 else grass, (area.x, row, area.w, 1))
            x = np.linspace(area.left, area.right, 120)
            bearing = (x - self.camera.centre[0]) / self.camera.focal_length
            for phase, rise, haze in ((0.0, 0.045, 0.78), (2.2, 0.02, 0.6)):
                ridge = rise * (1 + 0.5 * np.sin(5 * bearing + phase) + 0.2 * np.sin(13 * bearing + 3 * phase))
                outline = [(area.left, horizon), *zip(x, horizon - ridge * self.camera.focal_length, strict=True)]
                canvas.fill([*outline, (area.right, horizon)], style.mix(HILLS, HAZE, haze))

    def project(self, frame: Frame, points: Array, depth: float = 0.0, left: float = 0.0) -> Array:
        """Pixels for [part, corner, (depth, left, up)], in metres from a place on the road."""
        camera = self.camera
        x = camera.centre[0] + camera.facing * camera.focal_length * math.radians(frame.heading)
        offset = left - frame.lateral_position - camera.offset
        return _project(points, float(depth), offset, frame.curvature, x, float(camera.centre[1]), camera.focal_length)

    def draw(self, frame: Frame) -> None:
        """The road and its users, over the background."""
        camera = self.camera
        travelled = frame.distance if camera.facing == FORWARDS else DASH_LENGTH - frame.distance
        with self.canvas.inside(camera.area):
            if self._trees:
                self._paint(frame, self._trees, -(travelled % TREE_PERIOD))
            self._paint(frame, self._carriageway)
            if self._dashes:
                self._paint(frame, self._dashes, -(travelled % DASH_PERIOD))
            for road_user in sorted(frame.road_users, key=lambda road_user: -camera.facing * road_user.x):
                if camera.facing * road_user.x < 1.2 * camera.reach:
                    self._draw_road_user(frame, road_user)

    def _paint(self, frame: Frame, solid: Figure, depth: float = 0.0, left: float = 0.0) -> None:
        self.canvas.paint(self.project(frame, solid.polygons, depth, left), solid.colours)

    def _draw_road_user(self, frame: Frame, road_user: RoadUser) -> None:
        camera = self.camera
        depth = camera.facing * road_user.x - road_user.length / 2
        offset = road_user.y - frame.lateral_position - camera.offset
        if camera.facing == FORWARDS and depth > 1 and abs(offset) < (road_user.width + OWN_WIDTH) / 2:
            depth = max(depth, NEAREST_IN_PATH)
        if depth + road_user.length <= NEAR:
            return
        flank = 0
        if abs(offset) >= road_user.width / 2:
            flank = RIGHT if offset > 0 else LEFT
        look = look_of(road_user, frame.time, flank, from_the_front=camera.facing == BACKWARDS)
        self._paint(frame, in_perspective(road_user.kind, look), depth, road_user.y)
