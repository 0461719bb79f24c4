"""The driver's view: windscreen, mirrors and cabin, with the gaze point and any alert."""

import math
from typing import NamedTuple

import numpy as np
from pygame import Rect

from gazeway.data.alerts import Alert
from gazeway.data.areas import UNKNOWN, Area
from gazeway.viewer.drawing import shapes, style
from gazeway.viewer.drawing.canvas import CORNER_RADIUS, Canvas
from gazeway.viewer.drawing.interior import Interior
from gazeway.viewer.drawing.projection import GazeProjection
from gazeway.viewer.drawing.road_users.appearance import APPEARANCES
from gazeway.viewer.drawing.scenery import BACKWARDS, NEAREST_IN_PATH, Camera, Scenery
from gazeway.viewer.playback.frames import KM_H, Frame
from gazeway.viewer.playback.lanes import Extent, find_departure
from gazeway.viewer.playback.road import Roadway
from gazeway.viewer.playback.threats import Threat
from gazeway.viewer.playback.traffic import RoadUser
from gazeway.viewer.playback.wording import alert_message


class MirrorOptics(NamedTuple):
    offset: float  # m to the left of the car's centre
    vanishing_point: float  # as a share of the mirror's width, from its left
    focal_length: float  # in widths of the mirror


MIRROR_OPTICS: dict[int, MirrorOptics] = {
    Area.REAR_MIRROR: MirrorOptics(offset=0.0, vanishing_point=0.5, focal_length=1.7),
    Area.LEFT_MIRROR: MirrorOptics(offset=1.1, vanishing_point=0.85, focal_length=2.0),
    Area.RIGHT_MIRROR: MirrorOptics(offset=-1.1, vanishing_point=0.15, focal_length=2.0),
}
MIRROR_HORIZON = 0.42  # of a mirror's height, from its top
MIRROR_REACH = 110.0  # m to which a mirror shows scenery
TRAIL_OPACITY = 200  # of 255, at the newest end of the gaze's trail
GAZE_POINT = shapes.figure(
    [(shapes.ring(0, 0, 21.2, 5.6), style.BLACK, 0.45), (shapes.ring(0, 0, 20, 3.2), style.GAZE)]
)


def _mirror_camera(glass: Rect, optics: MirrorOptics) -> Camera:
    centre = (glass.x + optics.vanishing_point * glass.w, glass.y + MIRROR_HORIZON * glass.h)
    return Camera(glass, centre, optics.focal_length * glass.w, BACKWARDS, optics.offset, MIRROR_REACH)


class Cockpit:
    """Paints the driver's view in `area`."""

    def __init__(self, canvas: Canvas, area: Rect, road: Roadway) -> None:
        self.canvas = canvas
        self.area = area
        self.road = road
        self.projection = GazeProjection(area, road.side)
        self.interior = Interior(canvas, self.projection)
        windows = Rect(area.topleft, (area.w, self.interior.sill - area.top + 1))
        self.ahead = Scenery(canvas, Camera(windows, self.projection.centre, self.projection.focal_length), road)
        self.mirrors = [
            Scenery(canvas, _mirror_camera(glass, MIRROR_OPTICS[mirror]), road)
            for mirror, glass in self.interior.mirrors.items()
        ]
        for mirror in self.mirrors:
            mirror.draw_background()
        self._mirror_skies = [canvas.surface.subsurface(mirror.camera.area).copy() for mirror in self.mirrors]

    def bounds(self, area: int) -> Rect:
        """Where a gaze area lies in the picture."""
        return self.interior.mirrors.get(area) or self.projection.bounds(area).clip(self.area)

    def draw_background(self) -> None:
        """All that never moves."""
        self.ahead.draw_background()
        below = self.area.move(0, self.ahead.camera.area.h).clip(self.area)
        with self.canvas.inside(below):
            self.interior.draw_shell()

    def draw(self, frame: Frame, threat: Threat | None, impact_speed: float) -> None:
        """The world, with the threat, the gaze and any alert marked on it."""
        self.draw_world(frame)
        with self.canvas.inside(self.area):
            if (
                threat
                and threat.road_user.in_sight
                and threat.road_user.nearest_part(threat.road_user.x) > NEAREST_IN_PATH
            ):
                self._draw_box(frame, threat.road_user)
            self._draw_gaze(frame)
        self.draw_alert(frame, impact_speed)
        self.canvas.round_corners(self.area)

    def draw_world(self, frame: Frame) -> None:
        """All that the driver could see."""
        with self.canvas.inside(self.area):
            self.ahead.draw(frame)
            with self.canvas.inside(self.ahead.camera.area):
                self.interior.draw_shell()
            for mirror, sky in zip(self.mirrors, self._mirror_skies, strict=True):
                self.canvas.surface.blit(sky, mirror.camera.area)
                mirror.draw(frame)
                self.interior.draw_mirror_rim(mirror.camera.area)
            self.interior.draw_controls(frame)

    def draw_alert(self, frame: Frame, impact_speed: float) -> None:
        """A banner for a collision (at `impact_speed`, in m/s), a takeover request or the monitor's alert."""
        if frame.crashed:
            words = "Collision" + ("" if math.isnan(impact_speed) else f" at {impact_speed * KM_H:.0f} km/h")
            departure = find_departure(frame, self.road)
            if departure and departure.extent == Extent.AT_THE_BARRIER:
                words = "Collision with the barrier"  # its impact speed is only the sideways one
            colour = style.DANGER
        elif frame.takeover_request:
            words = "Take over"
            colour = style.DANGER
        elif frame.alert != Alert.NOTHING:
            words = alert_message(frame.alert)
            colour = style.alert_colour(frame.alert)
        else:
            return
        area = self.area
        unit = self.canvas.unit
        border = shapes.border(area.x + area.w / 2, area.y + area.h / 2, *area.size, CORNER_RADIUS * unit, 3 * unit)
        self.canvas.fill(border, colour)
        place = (self.projection.centre[0], area.y + 0.12 * area.h)
        size = max(0.056 * self.interior.scale / unit, 13)
        self.canvas.tag(words, size, style.TEXT if colour == style.DANGER else style.PAGE, colour, area, center=place)

    def _draw_box(self, frame: Frame, road_user: RoadUser) -> None:
        """A box around the threat, which may still be a speck."""
        unit = self.canvas.unit
        height = APPEARANCES[road_user.kind].height
        corners = np.array([[(0, road_user.width / 2, height), (0, -road_user.width / 2, 0)]])
        near_end = road_user.x - road_user.length / 2
        (left, top), (right, bottom) = self.ahead.project(frame, corners, near_end, road_user.y)[0]
        size = (round(right - left + 14 * unit), round(bottom - top + 14 * unit))
        outline = shapes.border(0, 0, *size, 5 * unit, 2 * unit)
        self.canvas.fill(outline + np.array([left + right, top + bottom]) / 2, style.DANGER)

    def _draw_gaze(self, frame: Frame) -> None:
        canvas = self.canvas
        projection = self.projection
        unit = self.canvas.unit
        if frame.area == Area.EYES_CLOSED:
            canvas.card(self.area, style.BLACK, opacity=0.55)
            return
        if len(frame.gaze_trail) > 1 and len(trail := shapes.strokes(projection.points(frame.gaze_trail), 2.2 * unit)):
            opacity = (np.arange(1, len(trail) + 1) * (TRAIL_OPACITY / len(trail))).astype(np.uint32)
            canvas.paint(trail, opacity << 24 | np.uint32(style.argb(style.GAZE, 0)))
        if not math.isnan(frame.gaze_yaw + frame.gaze_pitch):
            canvas.stamp(GAZE_POINT, *projection.point(frame.gaze_yaw, frame.gaze_pitch), unit)
        elif frame.area != UNKNOWN:  # only the area was recorded, so no point is claimed within it
            bounds = self.bounds(frame.area).inflate(4 * unit, 4 * unit)
            canvas.card(bounds, style.GAZE, 10, 0.14)
            canvas.fill(shapes.border(*bounds.center, *bounds.size, 10 * unit, 2.5 * unit), style.GAZE)
