"""The driver's view: windscreen, mirrors and cabin, with the gaze point and any alert."""

import math

import numpy as np
from pygame import Rect

from gazeway.data import areas
from gazeway.data.objects import ObjectKind
from gazeway.viewer.drawing import shapes, style
from gazeway.viewer.drawing.canvas import Canvas
from gazeway.viewer.drawing.interior import Interior
from gazeway.viewer.drawing.lens import Lens
from gazeway.viewer.drawing.scenery import Camera, Scenery
from gazeway.viewer.playback.captions import KM_H, OWN_LENGTH, Threat, alert_code
from gazeway.viewer.playback.frames import Frame, Playback

ALERT_WORDS = ("", "Watch the road", "Attention now", "Vehicle alongside", "Stopping the car")
# For each mirror: metres left of the car's centre, where the road vanishes across it, and focal length in widths.
_MIRROR_OPTICS: dict[int, tuple[float, float, float]] = {
    areas.REAR_MIRROR: (0.0, 0.5, 1.7),
    areas.LEFT_MIRROR: (1.1, 0.85, 2.0),
    areas.RIGHT_MIRROR: (-1.1, 0.15, 2.0),
}


class Cockpit:
    def __init__(self, canvas: Canvas, area: Rect, playback: Playback) -> None:
        self.canvas = canvas
        self.area = area
        self.playback = playback
        self.lens = Lens(area, playback.road.side)
        self.interior = Interior(canvas, self.lens)
        glass = Rect(area.topleft, (area.w, self.interior.sill - area.top + 1))
        self.ahead = Scenery(canvas, Camera(glass, self.lens.centre, self.lens.focal), playback.road)
        self.mirrors = []
        for mirror, glass in self.interior.mirrors.items():
            offset, across, focal = _MIRROR_OPTICS[mirror]
            centre = (glass.x + across * glass.w, glass.y + 0.42 * glass.h)
            self.mirrors.append(
                Scenery(canvas, Camera(glass, centre, focal * glass.w, -1, offset, 110.0), playback.road)
            )
        for view in self.mirrors:
            view.draw_background()
        self._mirror_skies = [canvas.surface.subsurface(mirror.camera.area).copy() for mirror in self.mirrors]

    def bounds(self, area: int) -> Rect:
        """Where a gaze area lies in the picture."""
        return self.interior.mirrors.get(area) or self.lens.bounds(area).clip(self.area)

    def draw_background(self) -> None:
        self.ahead.draw_background()
        below = self.area.move(0, self.ahead.camera.area.h).clip(self.area)
        with self.canvas.inside(below):
            self.interior.draw_shell()

    def draw(self, frame: Frame, threat: Threat | None) -> None:
        self.draw_world(frame)
        with self.canvas.inside(self.area):
            if threat and threat.road_user.x > OWN_LENGTH + 4:
                self._mark(frame, threat)
            self._draw_gaze(frame)
        self.draw_alert(frame)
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

    def draw_alert(self, frame: Frame) -> None:
        alert = alert_code(frame)
        speed = self.playback.impact_speed * KM_H
        if frame.crashed:
            words = "Collision" + ("" if math.isnan(speed) else f" at {speed:.0f} km/h")
            colour = style.DANGER
        elif frame.takeover_request:
            words = "Take over"
            colour = style.DANGER
        elif alert:
            words = ALERT_WORDS[alert]
            colour = style.ALERT_COLOURS[alert]
        else:
            return
        area = self.area
        unit = self.canvas.unit
        border = shapes.frame(area.x + area.w / 2, area.y + area.h / 2, *area.size, 8 * unit, 3 * unit)
        self.canvas.fill(border, colour)
        place = (self.lens.centre[0], area.y + 0.12 * area.h)
        size = max(0.056 * self.interior.scale / unit, 13)
        self.canvas.tag(words, size, style.TEXT if colour == style.DANGER else style.PAGE, colour, area, center=place)

    def _mark(self, frame: Frame, threat: Threat) -> None:
        """A box around the threat, which may still be a speck."""
        road_user = threat.road_user
        unit = self.canvas.unit
        height = 3.7 if road_user.kind == ObjectKind.TRUCK else 1.5 if road_user.kind == ObjectKind.CAR else 1.9
        corners = np.array([[(0, road_user.width / 2, height), (0, -road_user.width / 2, 0)]])
        (left, top), (right, bottom) = self.ahead.project(
            frame, corners, road_user.x - road_user.length / 2, road_user.y
        )[0]
        size = (round(right - left + 14 * unit), round(bottom - top + 14 * unit))
        outline = shapes.frame(0, 0, *size, 5 * unit, 2 * unit)
        self.canvas.fill(outline + np.array([left + right, top + bottom]) / 2, style.DANGER)

    def _draw_gaze(self, frame: Frame) -> None:
        canvas = self.canvas
        lens = self.lens
        unit = self.canvas.unit
        if frame.area == areas.EYES_CLOSED:
            canvas.card(self.area, style.BLACK, opacity=0.55)
            return
        if len(frame.trail) > 1 and len(trail := shapes.strokes(lens.points(frame.trail), 2.2 * unit)):
            opacity = (np.arange(1, len(trail) + 1) * (200 / len(trail))).astype(np.uint32)
            canvas.paint(trail, opacity << 24 | np.uint32(style.argb(style.GAZE, 0)))
        if not math.isnan(frame.gaze_yaw + frame.gaze_pitch):
            canvas.stamp(GAZE_POINT, *lens.point(frame.gaze_yaw, frame.gaze_pitch), unit)
        elif frame.area != areas.UNKNOWN:  # only the area was recorded, so no point is claimed within it
            bounds = self.bounds(frame.area).inflate(4 * unit, 4 * unit)
            canvas.card(bounds, style.GAZE, 10, 0.14)
            canvas.fill(shapes.frame(*bounds.center, *bounds.size, 10 * unit, 2.5 * unit), style.GAZE)


GAZE_POINT = shapes.figure(
    [
        (shapes.ring(0, 0, 21.2, 5.6), style.BLACK, 0.45),
        (shapes.ring(0, 0, 20, 3.2), style.GAZE),
    ]
)
