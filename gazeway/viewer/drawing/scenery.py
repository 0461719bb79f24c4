"""The road in perspective, as the windscreen or a mirror shows it."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from pygame import Rect

from gazeway.core.kernel import entry
from gazeway.core.records import Array
from gazeway.sim.road import SHOULDER
from gazeway.viewer.drawing import road_users, shapes, style
from gazeway.viewer.drawing.canvas import Canvas
from gazeway.viewer.drawing.overhead import DASH, DASH_PERIOD
from gazeway.viewer.playback.frames import Frame, RoadUser, Roadway

EYE_HEIGHT = 1.3  # m
NEAR, FAR = 0.6, 420.0  # m
NEAREST_IN_PATH = 6.5  # m; any nearer, what the car hits would fill the windscreen and be hard to recognise
HIGH_SKY, LOW_SKY, GRASS, LEAVES = "#6FA3CF", "#DCE8F0", "#6F8A66", "#3F5F4B"
TREE_PERIOD = 42.0  # m
_DEPTHS = np.array([NEAR, 8, 16, 28, 45, 70, 100, 140, 200, 290, FAR])


class Camera(NamedTuple):
    area: Rect
    centre: tuple[float, float]  # the pixel of the vanishing point when the car is straight
    focal: float  # pixels
    facing: int = 1  # -1 in a mirror, where left stays left
    offset: float = 0.0  # m to the left of the car's centre
    reach: float = 260.0  # m to which scenery is drawn


@entry
def _project(points: Array, depth: float, left: float, curvature: float, x: float, y: float, focal: float) -> Array:
    """A pinhole camera on a road that bends aside by curvature z² / 2 at depth z."""
    pixels = np.empty((points.shape[0], points.shape[1], 2))
    for part in range(points.shape[0]):
        for corner in range(points.shape[1]):
            z = max(points[part, corner, 0] + depth, NEAR)
            scale = focal / z
            pixels[part, corner, 0] = x - (points[part, corner, 1] + left + curvature * z * z / 2) * scale
            pixels[part, corner, 1] = y + (EYE_HEIGHT - points[part, corner, 2]) * scale
    return pixels


class Scenery:
    def __init__(self, canvas: Canvas, camera: Camera, road: Roadway) -> None:
        self.canvas = canvas
        self.camera = camera
        self._ribbons = _ribbons(road)
        self._dashes = _dashes(road, camera.reach / 2)
        self._trees = _trees(road, camera.reach) if camera.facing > 0 else None

    def draw_background(self) -> None:
        """Sky, hills and grass, which are too far away to move."""
        canvas = self.canvas
        area = self.camera.area
        horizon = round(self.camera.centre[1])
        with canvas.inside(area):
            for row in range(area.top, area.bottom):
                height = (horizon - row) / max(horizon - area.top, 1)
                sky = style.mix(LOW_SKY, HIGH_SKY, max(height, 0) ** 0.8)
                grass = style.mix(GRASS, LOW_SKY, 0.4 * math.exp(min(height, 0) * 9))
                canvas.surface.fill(sky if height > 0 else grass, (area.x, row, area.w, 1))
            x = np.linspace(area.left, area.right, 120)
            bearing = (x - self.camera.centre[0]) / self.camera.focal
            for phase, rise, haze in ((0.0, 0.045, 0.78), (2.2, 0.02, 0.6)):
                ridge = rise * (1 + 0.5 * np.sin(5 * bearing + phase) + 0.2 * np.sin(13 * bearing + 3 * phase))
                outline = [(area.left, horizon), *zip(x, horizon - ridge * self.camera.focal, strict=True)]
                canvas.fill([*outline, (area.right, horizon)], style.mix("#46687A", LOW_SKY, haze))

    def project(self, frame: Frame, points: Array, depth: float = 0.0, left: float = 0.0) -> Array:
        """Pixels for [part, corner, (depth, left, up)], in metres from a place on the road."""
        camera = self.camera
        x = camera.centre[0] + camera.facing * camera.focal * math.radians(frame.heading)
        aside = left - frame.lateral_position - camera.offset
        return _project(points, float(depth), aside, frame.curvature, x, float(camera.centre[1]), camera.focal)

    def draw(self, frame: Frame) -> None:
        canvas = self.canvas
        camera = self.camera
        travelled = camera.facing * frame.distance + (camera.facing < 0) * DASH
        with canvas.inside(camera.area):
            if self._trees:
                canvas.paint(
                    self.project(frame, self._trees.polygons, -(travelled % (4 * TREE_PERIOD))), self._trees.colours
                )
            canvas.paint(self.project(frame, self._ribbons.polygons), self._ribbons.colours)
            if self._dashes:
                canvas.paint(
                    self.project(frame, self._dashes.polygons, -(travelled % DASH_PERIOD)), self._dashes.colours
                )
            in_view = [
                road_user for road_user in frame.road_users if -6 < camera.facing * road_user.x < 1.2 * camera.reach
            ]
            for road_user in sorted(in_view, key=lambda road_user: -camera.facing * road_user.x):
                self._draw_road_user(frame, road_user)

    def _draw_road_user(self, frame: Frame, road_user: RoadUser) -> None:
        camera = self.camera
        depth = camera.facing * road_user.x - road_user.length / 2
        aside = road_user.y - frame.lateral_position - camera.offset
        if camera.facing > 0 and depth > 1 and abs(aside) < road_user.width / 2 + 0.9:
            depth = max(depth, NEAREST_IN_PATH)
        if depth + road_user.length > NEAR:
            flank = 0 if abs(aside) < road_user.width / 2 else -1 if aside > 0 else 1
            lit = road_users.lights(road_user.kind, bool(road_user.braking), road_user.indicator, frame.time)
            shape = road_users.solid(road_user.kind, road_users.paint_of(road_user), lit, flank, camera.facing < 0)
            self.canvas.paint(self.project(frame, shape.polygons, depth, road_user.y), shape.colours)


def _ribbon(one: tuple[float, float], other: tuple[float, float]) -> list[tuple[float, float, float]]:
    """A strip along the whole road, between two edges of (left, up)."""
    return [*((depth, *one) for depth in _DEPTHS), *((depth, *other) for depth in _DEPTHS[::-1])]


@lru_cache
def _ribbons(road: Roadway) -> shapes.Figure:
    right, left = -road.lane_width / 2, (road.lanes - 0.5) * road.lane_width
    parts: list[shapes.Part] = [(_ribbon((right - SHOULDER, 0), (left + SHOULDER, 0)), "#4B525B")]
    for edge, rail in ((right, right - SHOULDER), (left, left + SHOULDER)):
        parts += [(_ribbon((edge - 0.08, 0), (edge + 0.08, 0)), style.MARKING)]
        parts += [
            (_ribbon((rail, 0.3), (rail, 0.45)), style.BLACK, 0.3),
            (_ribbon((rail, 0.45), (rail, 0.72)), style.BARRIER),
        ]
    return shapes.figure(parts)


@lru_cache
def _dashes(road: Roadway, reach: float) -> shapes.Figure | None:
    parts: list[shapes.Part] = [
        (
            [(near, y - 0.08, 0), (near, y + 0.08, 0), (near + DASH, y + 0.08, 0), (near + DASH, y - 0.08, 0)],
            style.MARKING,
        )
        for y in (np.arange(1, road.lanes) - 0.5) * road.lane_width
        for near in np.arange(0, reach, DASH_PERIOD)
    ]
    return shapes.figure(parts) if parts else None


@lru_cache
def _trees(road: Roadway, reach: float) -> shapes.Figure:
    """Far ones first. The row repeats every four trees, so it can slide back by that much unseen."""
    parts: list[shapes.Part] = []
    for number in range(int(reach / TREE_PERIOD) + 8, -1, -1):
        for edge, outward, shift in ((0.0, -1, 0), (road.lanes * road.lane_width, 1, 1)):
            variety = (0.0, 0.8, 0.3, 1.0)[(number + shift) % 4]
            depth = (number + shift / 2) * TREE_PERIOD
            y = edge + outward * (15 + 12 * variety)
            size = 2 + variety
            crown = [(-1, 0.5), (-0.55, 1.5), (-0.72, 1.5), (-0.3, 2.4), (-0.45, 2.4), (0, 3.4)]
            outline = [(-0.1, 0), (-0.1, 0.5), *crown, *((-x, up) for x, up in crown[-2::-1]), (0.1, 0.5), (0.1, 0)]
            colour = style.mix(LEAVES, LOW_SKY, 0.12 + 0.14 * variety)
            parts.append(([(depth, y + x * size, up * size) for x, up in outline], colour))
    return shapes.figure(parts)
