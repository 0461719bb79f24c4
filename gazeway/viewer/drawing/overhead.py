"""The road from above, drawn straight, with the driver's field of view and beliefs."""

import math
from functools import lru_cache

import numpy as np
from pygame import Rect

from gazeway.core import palette
from gazeway.core.records import Array
from gazeway.data import areas
from gazeway.data.cabin import cabin
from gazeway.data.objects import ObjectKind
from gazeway.sim.road import SHOULDER
from gazeway.viewer.drawing import road_users, shapes, style
from gazeway.viewer.drawing.canvas import Canvas
from gazeway.viewer.playback.captions import KIND_NAMES, Threat, gap_to
from gazeway.viewer.playback.frames import Frame, Playback, RoadUser

DASH, DASH_PERIOD = 3.0, 12.0  # m
VERGE = "#232B29"
OWN_PLACE = 0.27  # of the width lies behind the driver's car
CONE = (9.0, 95.0)  # degrees to either side, and metres
MIRROR_FIELDS: dict[int, tuple[int, int, int]] = {
    areas.REAR_MIRROR: (180, 3, 45),
    areas.LEFT_MIRROR: (168, 7, 32),
    areas.RIGHT_MIRROR: (192, 7, 32),
}
THROUGH_GLASS = (*range(len(areas.ROAD_AREAS)), areas.LEFT_WINDOW, areas.RIGHT_WINDOW)
DOUBT = 14.0  # m of uncertainty at which an outline has all but faded


@lru_cache
def _beam(half_angle: float, reach: float, colour: str, opacity: float, bands: int, turn: float = 0) -> shapes.Figure:
    """A wedge that fades with distance, `turn` degrees to the left of x."""
    angles = np.radians(np.linspace(-half_angle, half_angle, 3) - turn)
    arc = np.stack([np.cos(angles), np.sin(angles)], axis=1) * reach / bands
    return shapes.figure(
        (np.concatenate([arc * band, arc[::-1] * (band + 1)]), colour, opacity * (1 - (band + 0.5) / bands) ** 1.3)
        for band in range(bands)
    )


@lru_cache
def _resting_mirrors() -> shapes.Figure:
    """The fields of all mirrors, faintly."""
    beams = [_beam(half, reach, palette.GREEN, 0.3, 7, turn) for turn, half, reach in MIRROR_FIELDS.values()]
    return shapes.Figure(*map(np.concatenate, zip(*beams, strict=True)))


class Overhead:
    def __init__(self, canvas: Canvas, area: Rect, playback: Playback) -> None:
        self.canvas = canvas
        self.area = area
        road = playback.road
        self.road = road
        self.has_beliefs = playback.has_beliefs
        self.pointer = playback.pointer
        self.regions = cabin(road.side == "left")
        self.middle = (road.lanes - 1) * road.lane_width / 2
        self.across = min(area.h / (road.lanes * road.lane_width + 2 * SHOULDER + 1), area.w / 90)  # pixels in 1 m
        self.along = min(max(area.w / 190, self.across / 1.4), self.across)
        self.origin = area.x + OWN_PLACE * area.w
        self.edges = (-road.lane_width / 2, (road.lanes - 0.5) * road.lane_width)
        self._dashes = self._dash_pattern()

    def point(self, x: float, y: float) -> tuple[float, float]:
        """The pixel that is `x` m ahead of the driver's car and `y` m left of the rightmost lane's centre."""
        return self.origin + x * self.along, self.area.centery - (y - self.middle) * self.across

    def _dash_pattern(self) -> Array:
        starts = self.area.x + np.arange(0, self.area.w / self.along + 2 * DASH_PERIOD, DASH_PERIOD) * self.along
        rows = np.round([[self.point(0, (n - 0.5) * self.road.lane_width)[1]] for n in range(1, self.road.lanes)])
        rows = rows.reshape(-1, 1)
        return shapes.bars(starts, starts + DASH * self.along, rows, rows + max(round(0.17 * self.across), 1))

    def draw_background(self) -> None:
        canvas = self.canvas
        area = self.area
        (right, left) = self.edges

        def band(low: float, high: float, colour: str) -> None:
            top, bottom = round(self.point(0, high)[1]), round(self.point(0, low)[1])
            canvas.fill(shapes.bars(area.left, area.right, top, max(bottom, top + 1)), colour)

        canvas.surface.fill(VERGE, area)
        band(right - SHOULDER, left + SHOULDER, style.mix(style.ASPHALT, style.BLACK, 0.3))
        band(right, left, style.mix(style.ASPHALT, style.BLACK, 0.12))
        for edge, outward in ((right, -1), (left, 1)):
            band(edge - 0.08, edge + 0.08, style.FAINT)
            band(edge + outward * SHOULDER - 0.1, edge + outward * SHOULDER + 0.1, style.RULE)
        self._draw_key()

    def _draw_key(self) -> None:
        """Away from the kerb, where cyclists ride."""
        canvas = self.canvas
        unit = self.canvas.unit
        far_shoulder = self.edges[0] - SHOULDER / 2 if self.road.side == "left" else self.edges[1] + SHOULDER / 2
        y = min(max(self.point(0, far_shoulder)[1], self.area.top + 9 * unit), self.area.bottom - 9 * unit)
        place = canvas.text("20 m", 11, style.SOFT, midright=(self.area.right - 12 * unit, y))
        end = place.left - 6 * unit
        canvas.fill(shapes.bars(end - 20 * self.along, end, round(y), round(y) + 1), style.SOFT)
        x = self.area.x + 12 * unit
        for words, colour in (("pointer" if self.pointer else "gaze", style.GAZE), ("mirrors", palette.GREEN)):
            canvas.stamp(_beam(16, 26, colour, 0.9, 8), x, y, unit)
            x = canvas.text(words, 11, style.SOFT, midleft=(x + 26 * unit, y)).right + 14 * unit
        if self.has_beliefs:
            canvas.fill(shapes.frame(x + 10 * unit, y, 20 * unit, 10 * unit, 3.5 * unit, 1.4 * unit), style.BELIEF)
            canvas.text("where the driver believes it is", 11, style.SOFT, midleft=(x + 26 * unit, y))

    def draw(self, frame: Frame, threat: Threat | None) -> None:
        canvas = self.canvas
        own = self.point(0, frame.lateral_position)
        with canvas.inside(self.area):
            passed = (frame.distance - OWN_PLACE * self.area.w / self.along) % DASH_PERIOD
            canvas.fill(self._dashes - (passed * self.along, 0), style.FAINT)
            self._draw_sight(frame, own)
            shown = [road_user for road_user in frame.road_users if self._shows(road_user.x)]
            for road_user in shown:
                lit = road_users.lights(road_user.kind, bool(road_user.braking), road_user.indicator, frame.time)
                shape = road_users.from_above(road_user.kind, road_users.paint_of(road_user), lit)
                along = self.across if road_user.kind == ObjectKind.DEER else self.along
                turn = 14 if road_user.kind == ObjectKind.OBSTACLE else road_user.heading
                canvas.stamp(shape, *self.point(road_user.x, road_user.y), along, self.across, turn)
            lit = road_users.lights(
                ObjectKind.CAR, frame.brake > 0.02 or frame.acceleration < -1.5, frame.indicator, frame.time
            )
            canvas.stamp(
                road_users.from_above(ObjectKind.CAR, style.OWN_CAR, lit), *own, self.along, self.across, frame.heading
            )
            for road_user in frame.road_users:
                if road_user.known and self._shows(road_user.believed_x):
                    self._draw_belief(road_user)
            self._label(frame, threat)
        canvas.round_corners(self.area)

    def _shows(self, x: float) -> bool:
        return self.area.left < self.origin + (x + 6) * self.along < self.area.right + 12 * self.along

    def _draw_sight(self, frame: Frame, own: tuple[float, float]) -> None:
        place = (*own, self.along, self.across)
        self.canvas.stamp(_resting_mirrors(), *place, frame.heading)
        if frame.area in MIRROR_FIELDS:
            turn, half_angle, reach = MIRROR_FIELDS[frame.area]
            self.canvas.stamp(_beam(half_angle, reach + 15, style.GAZE, 0.5, 16), *place, frame.heading + turn)
        elif frame.area in THROUGH_GLASS:
            yaw = self.regions[frame.area]["yaw"] if math.isnan(frame.gaze_yaw) else frame.gaze_yaw
            self.canvas.stamp(_beam(*CONE, style.GAZE, 0.42, 24), *place, frame.heading + yaw)
        elif frame.area != areas.UNKNOWN:  # the gaze ends inside the car
            radius = 3.1 * max(self.along, self.across / 1.2)
            self.canvas.fill(shapes.oval(*own, radius), style.GAZE, 0.16)
            self.canvas.fill(shapes.ring(*own, radius, 1.3 * self.canvas.unit), style.GAZE, 0.8)

    def _draw_belief(self, road_user: RoadUser) -> None:
        """The outline stretches and fades as the driver grows unsure."""
        doubt = road_user.uncertainty if road_user.uncertainty > 0 else 0.0
        unit = self.canvas.unit
        length = (max(road_user.length, 2.6) + min(doubt, DOUBT) / 2) * self.along + 7 * unit
        width = max(road_user.width, 2.6 * (road_user.kind == ObjectKind.DEER)) * self.across + 7 * unit
        outline = shapes.frame(0, 0, round(length), width, 6 * unit, 1.6 * unit)
        centre = self.point(road_user.believed_x, road_user.believed_y)
        opacity = 1 - 0.75 * min(doubt / DOUBT, 1)
        self.canvas.fill(outline + centre, style.BELIEF, opacity)
        if math.dist(centre, actual := self.point(road_user.x, road_user.y)) > 2.5 * self.along:
            self.canvas.fill(shapes.strokes([centre, actual], unit), style.BELIEF, 0.6 * opacity)

    def _label(self, frame: Frame, threat: Threat | None) -> None:
        """Name the threat, and any hazard that is still beyond the picture."""
        canvas = self.canvas
        room = self.area.inflate(-8 * self.canvas.unit, -4 * self.canvas.unit)
        for road_user in frame.road_users:
            urgent = threat is not None and road_user is threat.road_user
            if not urgent and not (road_user.kind in (ObjectKind.DEER, ObjectKind.OBSTACLE) and road_user.x > 0):
                continue
            x, y = self.point(road_user.x, road_user.y)
            words = KIND_NAMES[road_user.kind] + (", not seen" if self.has_beliefs and not road_user.known else "")
            ground = style.DANGER if urgent else style.RULE
            if x > self.area.right:
                canvas.tag(
                    f"{words}, {gap_to(road_user.x, road_user):.0f} m →", 12, style.TEXT, ground, room, center=(x, y)
                )
            elif frame.crashed and urgent:
                canvas.stamp(
                    _BURST, *self.point(road_user.x / 2, (road_user.y + frame.lateral_position) / 2), self.across
                )
            else:
                clear = (road_user.length / 2 + 1) * self.along + 8 * canvas.unit
                needed = clear + canvas.letters(words, 12, style.TEXT, True).width + 12 * canvas.unit
                to_the_right = x + needed < room.right if road_user.x > 0 else x - needed < room.left
                place = {"midleft": (x + clear, y)} if to_the_right else {"midright": (x - clear, y)}
                canvas.tag(words, 12, style.TEXT, ground, room, **place)


def _burst() -> shapes.Figure:
    angles = np.arange(18) * np.pi / 9
    star = np.stack([np.cos(angles), np.sin(angles)], axis=1) * np.resize([1.9, 0.8], 18)[:, None]
    return shapes.figure([(star, style.DANGER), (star * 0.55, style.GAZE)])


_BURST = _burst()
