"""The road in perspective, as the windscreen or a mirror shows it."""

import math
from typing import NamedTuple

import numpy as np
from pygame import Rect

from gazeway.core.kernel import entry
from gazeway.core.records import Array
from gazeway.sim.scene import SIGHT
from gazeway.viewer.drawing import roadside, style
from gazeway.viewer.drawing.canvas import Canvas
from gazeway.viewer.drawing.road_users.appearance import APPEARANCES, in_perspective, look_of
from gazeway.viewer.drawing.road_users.closures import CONE_SPACING, cones_between, cones_in_perspective
from gazeway.viewer.drawing.road_users.parts import LEFT, RIGHT
from gazeway.viewer.drawing.roadside import HAZE, NEAR, TREE_PERIOD
from gazeway.viewer.drawing.shapes import Figure
from gazeway.viewer.drawing.style import DASH_LENGTH, DASH_PERIOD
from gazeway.viewer.playback.frames import Frame
from gazeway.viewer.playback.road import BEND_SPACING, Roadway
from gazeway.viewer.playback.traffic import OWN_LENGTH, OWN_WIDTH, RoadUser

EYE_HEIGHT = 1.3  # m
NEAREST_IN_PATH = 6.5  # m; any nearer, what the car hits would fill the windscreen and be hard to recognise
LEAST_SIZE = 5.0  # of the canvas's units; a screen is coarser than the eye, so what is far ahead is enlarged to this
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
    points: Array, depth: float, left: float, slope: float, bend: Array, x: float, y: float, focal_length: float
) -> Array:
    """A pinhole camera. The solid is turned by `slope`, and the road lies `bend` to the left of straight ahead."""
    pixels = np.empty((points.shape[0], points.shape[1], 2))
    for part in range(points.shape[0]):
        for corner in range(points.shape[1]):
            z = max(points[part, corner, 0] + depth, NEAR)
            place = z / BEND_SPACING
            knot = min(int(place), len(bend) - 2)
            road = bend[knot] + (place - knot) * (bend[knot + 1] - bend[knot])
            scale = focal_length / z
            pixels[part, corner, 0] = x - (points[part, corner, 1] + left + slope * (z - depth) + road) * scale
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

    def project(self, frame: Frame, points: Array, depth: float = 0.0, left: float = 0.0, slope: float = 0.0) -> Array:
        """Pixels for [part, corner, (depth, left, up)], in metres from a place on the road."""
        camera = self.camera
        x = camera.centre[0] + camera.facing * camera.focal_length * math.radians(frame.heading)
        offset = left - frame.lateral_position - camera.offset
        bend = frame.bend_ahead if camera.facing == FORWARDS else frame.bend_behind
        return _project(points, float(depth), offset, slope, bend, x, float(camera.centre[1]), camera.focal_length)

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
            road_users = [road_user for road_user in frame.road_users if road_user.in_sight]
            for road_user in road_users:
                if APPEARANCES[road_user.kind].has_cones:
                    self._draw_cones(frame, road_user)
            in_view = [
                (depth, road_user)
                for road_user in road_users
                if NEAR - road_user.length
                < (depth := camera.facing * road_user.x - road_user.length / 2)
                < SIGHT + OWN_LENGTH / 2
            ]
            for depth, road_user in sorted(in_view, key=lambda seen: -seen[0]):
                self._draw_road_user(frame, road_user, depth)

    def _paint(self, frame: Frame, solid: Figure, depth: float = 0.0, left: float = 0.0, slope: float = 0.0) -> None:
        self.canvas.paint(self.project(frame, solid.polygons, depth, left, slope), solid.colours)

    def _draw_cones(self, frame: Frame, closure: RoadUser) -> None:
        reach = self.camera.reach / 2
        ends = (closure.x - closure.length / 2, closure.x + closure.length / 2)
        if self.camera.facing == FORWARDS:
            depth, count = cones_between(*ends, NEAR, reach)
        else:
            hindmost, count = cones_between(*ends, -reach, -NEAR)
            depth = -hindmost - (count - 1) * CONE_SPACING
        if count:
            self._paint(frame, cones_in_perspective(count, closure.width), depth, closure.y)

    def _draw_road_user(self, frame: Frame, road_user: RoadUser, depth: float) -> None:
        """With its near end at `depth`."""
        camera = self.camera
        appearance = APPEARANCES[road_user.kind]
        if appearance.has_cones and (camera.facing == BACKWARDS or depth < NEAR):
            return
        slope = camera.facing * math.tan(math.radians(road_user.heading))
        left = road_user.y - slope * road_user.length / 2
        offset = left - frame.lateral_position - camera.offset
        if camera.facing == FORWARDS and depth > 1 and abs(offset) < (road_user.width + OWN_WIDTH) / 2:
            depth = max(depth, NEAREST_IN_PATH)
        from_its_axis = offset - slope * depth  # how far its axis passes to the left of the camera
        flank = 0
        if abs(from_its_axis) >= road_user.width / 2:
            flank = RIGHT if from_its_axis > 0 else LEFT
        look = look_of(road_user, frame.time, flank, from_the_front=camera.facing == BACKWARDS)
        solid = in_perspective(road_user.kind, look, road_user.length, road_user.width)
        size = max(road_user.width, appearance.height) * camera.focal_length / max(depth, NEAR)
        if camera.facing == FORWARDS and (enlargement := LEAST_SIZE * self.canvas.unit / size) > 1:
            solid = solid._replace(polygons=solid.polygons * (1, enlargement, enlargement))
        self._paint(frame, solid, depth, left, slope)
