"""The road from above, drawn straight, with the driver's field of view and beliefs."""

import math

import numpy as np
from pygame import Rect

from gazeway.core.records import Array
from gazeway.data.objects import ObjectKind
from gazeway.sim.road import SHOULDER
from gazeway.sim.scene import SIGHT
from gazeway.viewer.drawing import shapes, style
from gazeway.viewer.drawing.canvas import Canvas
from gazeway.viewer.drawing.field_of_view import MIRROR_COLOUR, FieldOfView, cone
from gazeway.viewer.drawing.road_users.appearance import APPEARANCES, from_above, look_of
from gazeway.viewer.drawing.road_users.closures import cones_between, cones_from_above
from gazeway.viewer.drawing.road_users.parts import Look, flashing_sides
from gazeway.viewer.drawing.style import DASH_LENGTH, DASH_PERIOD, LINE_WIDTH
from gazeway.viewer.playback.captions import departure_phrase
from gazeway.viewer.playback.frames import Frame, Playback, Viewpoint
from gazeway.viewer.playback.lanes import Departure, Extent, find_departure
from gazeway.viewer.playback.threats import Threat
from gazeway.viewer.playback.traffic import OWN_LENGTH, OWN_WIDTH, RoadUser
from gazeway.viewer.playback.wording import kind_name

VERGE = "#232B29"
SHARE_BEHIND = 0.27  # of the width lies behind the driver's car
LEAST_LENGTH = 90.0  # m of road in the picture
WANTED_LENGTH = 190.0  # m
MOST_SHORTENING = 1.4  # of lengths along the road against widths, to fit that in
FADED_UNCERTAINTY = 14.0  # m at which a belief's outline has all but faded
LEAST_OUTLINE = 2.6  # m; a small road user is drawn about this large
LINKED_ERROR = 2.5  # m between a belief and the truth from which a line joins them
CRASHED_HEADING = 14.0  # degrees
BRAKE_LIGHT_PEDAL = 0.02  # of the pedal's travel
BRAKE_LIGHT_DECELERATION = 1.5  # m/s², when the automation brakes
WIDEST_NAMED_BEND = 1000.0  # m of radius


class Overhead:
    """Paints the view from above in `area`. It keeps only the layout of the `playback`."""

    def __init__(self, canvas: Canvas, area: Rect, playback: Playback) -> None:
        self.canvas = canvas
        self.area = area
        self.road = playback.road
        self.has_beliefs = playback.has_beliefs
        self.pointer = playback.pointer
        self.viewpoint = playback.viewpoint
        paved_width = self.road.lanes * self.road.lane_width + 2 * SHOULDER
        self.y_scale = min(area.h / (paved_width + 1), area.w / LEAST_LENGTH)  # pixels in 1 m across the road
        self.x_scale = min(max(area.w / WANTED_LENGTH, self.y_scale / MOST_SHORTENING), self.y_scale)  # and along it
        self._own_x = area.x + SHARE_BEHIND * area.w
        self._x_range = (-SHARE_BEHIND * area.w / self.x_scale, (1 - SHARE_BEHIND) * area.w / self.x_scale)  # m
        self._road_centre = (self.road.lanes - 1) * self.road.lane_width / 2
        road = self.road  # the key is away from the kerb, where cyclists ride
        far_shoulder = road.right_edge - SHOULDER / 2 if road.side == "left" else road.left_edge + SHOULDER / 2
        margin = 9 * canvas.unit
        self._key_row = min(max(self.point(0, far_shoulder)[1], area.top + margin), area.bottom - margin)
        self._dashes = self._dash_pattern()
        self._field_of_view = FieldOfView(canvas, self.x_scale, self.y_scale, self.road.side)

    def point(self, x: float, y: float) -> tuple[float, float]:
        """The pixel that is `x` m ahead of the driver's car and `y` m left of the rightmost lane's centre."""
        return self._own_x + x * self.x_scale, self.area.centery - (y - self._road_centre) * self.y_scale

    def _dash_pattern(self) -> Array:
        starts = self.area.x + np.arange(0, self.area.w / self.x_scale + 2 * DASH_PERIOD, DASH_PERIOD) * self.x_scale
        rows = np.round([self.point(0, y)[1] for y in self.road.lane_lines]).reshape(-1, 1)
        return shapes.bars(starts, starts + DASH_LENGTH * self.x_scale, rows, rows + max(round(0.17 * self.y_scale), 1))

    def draw_background(self) -> None:
        """The road and the key."""
        right = self.road.right_edge
        left = self.road.left_edge
        self.canvas.surface.fill(VERGE, self.area)
        self._band(right - SHOULDER, left + SHOULDER, style.mix(style.ASPHALT, style.BLACK, 0.3))
        self._band(right, left, style.mix(style.ASPHALT, style.BLACK, 0.12))
        for edge, barrier in ((right, right - SHOULDER), (left, left + SHOULDER)):
            self._band(edge - LINE_WIDTH / 2, edge + LINE_WIDTH / 2, style.FAINT)
            self._band(barrier - 0.1, barrier + 0.1, style.RULE)
        self._draw_key()

    def _band(self, right: float, left: float, colour: str) -> None:
        top = round(self.point(0, left)[1])
        bottom = round(self.point(0, right)[1])
        self.canvas.fill(shapes.bars(self.area.left, self.area.right, top, max(bottom, top + 1)), colour)

    def _draw_key(self) -> None:
        canvas = self.canvas
        unit = canvas.unit
        y = self._key_row
        bar_end = canvas.text("20 m", 11, style.SOFT, midright=(self.area.right - 12 * unit, y)).left - 6 * unit
        canvas.fill(shapes.bars(bar_end - 20 * self.x_scale, bar_end, round(y), round(y) + 1), style.SOFT)
        if self.viewpoint == Viewpoint.DRIVER:
            return
        x = self.area.x + 12 * unit
        for words, colour in (("pointer" if self.pointer else "gaze", style.GAZE), ("mirrors", MIRROR_COLOUR)):
            canvas.stamp(cone(half_angle=16, reach=26, colour=colour, opacity=0.9, bands=8), x, y, unit)
            x = canvas.text(words, 11, style.SOFT, midleft=(x + 26 * unit, y)).right + 14 * unit
        if self.has_beliefs:
            canvas.fill(shapes.border(x + 10 * unit, y, 20 * unit, 10 * unit, 3.5 * unit, 1.4 * unit), style.BELIEF)
            canvas.text("where the driver believes it is", 11, style.SOFT, midleft=(x + 26 * unit, y))

    def draw(self, frame: Frame, threat: Threat | None) -> None:
        """All that moves."""
        canvas = self.canvas
        own_place = self.point(0, frame.lateral_position)
        with canvas.inside(self.area):
            dash_shift = (frame.distance + self._x_range[0]) % DASH_PERIOD
            canvas.fill(self._dashes - (dash_shift * self.x_scale, 0), style.FAINT)
            if departure := find_departure(frame, self.road):
                self._band(departure.line - LINE_WIDTH, departure.line + LINE_WIDTH, style.DANGER)
            if self.viewpoint != Viewpoint.DRIVER:
                self._field_of_view.draw(frame, own_place)
            self._name_the_bend(frame.curvature)
            for road_user in frame.road_users:
                if self._is_in_picture(road_user.x, road_user.length):
                    self._draw_road_user(road_user, frame.time)
            braking = frame.brake > BRAKE_LIGHT_PEDAL or frame.acceleration < -BRAKE_LIGHT_DECELERATION
            own_look = Look(style.OWN_CAR, braking, flashing_sides(frame.indicator, frame.time))
            own_car = from_above(ObjectKind.CAR, own_look, OWN_LENGTH, OWN_WIDTH)
            canvas.stamp(own_car, *own_place, self.x_scale, self.y_scale, frame.heading)
            for road_user in frame.road_users:
                if road_user.known and self._is_in_picture(road_user.believed_x, road_user.length):
                    self._draw_belief(road_user)
            for road_user in frame.road_users:
                is_threat = threat is not None and road_user is threat.road_user
                if is_threat or (
                    APPEARANCES[road_user.kind].is_hazard and 0 < road_user.nearest_part(road_user.x) < SIGHT
                ):
                    self._draw_label(frame, road_user, is_threat)
            if departure:
                self._label_departure(frame, departure)
        canvas.round_corners(self.area)

    def _name_the_bend(self, curvature: float) -> None:
        if abs(curvature) * WIDEST_NAMED_BEND > 1:
            words = f"bends {'left' if curvature > 0 else 'right'}, radius {round(1 / abs(curvature), -1):.0f} m"
            right = self.area.right - 20 * self.x_scale - 64 * self.canvas.unit
            self.canvas.text(words, 11, style.SOFT, midright=(right, self._key_row))

    def _label_departure(self, frame: Frame, departure: Departure) -> None:
        canvas = self.canvas
        x, y = self.point(-OWN_LENGTH, frame.lateral_position)
        canvas.tag(departure_phrase(departure), 12, style.TEXT, style.DANGER, self.area, midright=(x, y))
        if departure.extent == Extent.AT_THE_BARRIER:
            corner = frame.lateral_position + math.copysign(OWN_WIDTH / 2, frame.lateral_position - self._road_centre)
            canvas.stamp(_IMPACT, *self.point(OWN_LENGTH / 2, corner), self.y_scale)

    def _is_in_picture(self, x: float, length: float) -> bool:
        reach = max(length / 2, 6) * self.x_scale  # an outline or a glow may be larger than a small road user
        return self.area.left - reach < self.point(x, 0)[0] < self.area.right + reach

    def _draw_road_user(self, road_user: RoadUser, time: float) -> None:
        appearance = APPEARANCES[road_user.kind]
        x_scale = self.y_scale if appearance.side_on else self.x_scale
        heading = CRASHED_HEADING if appearance.is_crashed else road_user.heading
        x = road_user.x
        if appearance.has_cones:
            self._draw_closure(road_user)
            x -= road_user.length / 2
        shape = from_above(road_user.kind, look_of(road_user, time), road_user.length, road_user.width)
        self.canvas.stamp(shape, *self.point(x, road_user.y), x_scale, self.y_scale, heading)

    def _draw_closure(self, closure: RoadUser) -> None:
        ends = (closure.x - closure.length / 2, closure.x + closure.length / 2)
        left, top = self.point(ends[0], closure.y + closure.width / 2)
        right, bottom = self.point(ends[1], closure.y - closure.width / 2)
        self.canvas.fill(shapes.bars(left, right, top, bottom), style.CAUTION, 0.13)
        first, count = cones_between(*ends, *self._x_range)
        if count:
            cones = cones_from_above(count, closure.width)
            self.canvas.stamp(cones, *self.point(first, closure.y), self.x_scale, self.y_scale)

    def _draw_belief(self, road_user: RoadUser) -> None:
        """The outline stretches and fades as the driver grows unsure."""
        unit = self.canvas.unit
        uncertainty = min(road_user.uncertainty, FADED_UNCERTAINTY) if road_user.uncertainty > 0 else 0.0
        length = max(road_user.length, LEAST_OUTLINE) + uncertainty / 2
        width = LEAST_OUTLINE if APPEARANCES[road_user.kind].side_on else max(road_user.width, LEAST_OUTLINE / 2)
        size = (round(length * self.x_scale + 7 * unit), width * self.y_scale + 7 * unit)
        believed = self.point(road_user.believed_x, road_user.believed_y)
        actual = self.point(road_user.x, road_user.y)
        opacity = 1 - 0.75 * uncertainty / FADED_UNCERTAINTY
        self.canvas.fill(shapes.border(0, 0, *size, 6 * unit, 1.6 * unit) + believed, style.BELIEF, opacity)
        if math.dist(believed, actual) > LINKED_ERROR * self.x_scale:
            self.canvas.fill(shapes.strokes([believed, actual], unit), style.BELIEF, 0.6 * opacity)

    def _draw_label(self, frame: Frame, road_user: RoadUser, is_threat: bool) -> None:
        """Beside the road user, or at the edge while it is still beyond the picture."""
        canvas = self.canvas
        unit = canvas.unit
        bounds = self.area.inflate(-8 * unit, -4 * unit)
        has_cones = APPEARANCES[road_user.kind].has_cones
        nearest_part = road_user.nearest_part(road_user.x)
        x, y = self.point(nearest_part if has_cones else road_user.x, road_user.y)
        words = kind_name(road_user.kind)
        if self.has_beliefs and not road_user.known:
            words += ", not seen" if road_user.in_sight else ", out of sight"
        background = style.DANGER if is_threat else style.RULE
        if x > self.area.right:
            words = f"{words}, {road_user.gap_at(road_user.x):.0f} m →"
            canvas.tag(words, 12, style.TEXT, background, bounds, center=(x, y))
        elif frame.crashed and is_threat and road_user.gap_at(road_user.x) == 0:
            side = min(max(road_user.y - frame.lateral_position, -OWN_WIDTH / 2), OWN_WIDTH / 2)
            impact = self.point(nearest_part, frame.lateral_position + side)
            canvas.stamp(_IMPACT, *impact, self.y_scale)
        else:
            clearance = (1 if has_cones else road_user.length / 2 + 1) * self.x_scale + 8 * unit
            needed = clearance + canvas.rendered(words, 12, style.TEXT, bold=True).width + 12 * unit
            to_the_right = x + needed < bounds.right if nearest_part >= 0 else x - needed < bounds.left
            anchor = {"midleft": (x + clearance, y)} if to_the_right else {"midright": (x - clearance, y)}
            canvas.tag(words, 12, style.TEXT, background, bounds, **anchor)


def _star() -> shapes.Figure:
    angles = np.arange(18) * np.pi / 9
    star = np.stack([np.cos(angles), np.sin(angles)], axis=1) * np.resize([1.9, 0.8], 18)[:, None]
    return shapes.figure([(star, style.DANGER), (star * 0.55, style.GAZE)])


_IMPACT = _star()
