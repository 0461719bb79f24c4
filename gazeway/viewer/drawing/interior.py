"""The inside of the car, laid out so that each part lies where the gaze areas put it."""

import math
from functools import lru_cache

import numpy as np
import pygame
from pygame import Rect

from gazeway.agents.state import SideTask
from gazeway.core import palette
from gazeway.data.areas import MIRRORS, Area
from gazeway.data.sensors import AutomationMode
from gazeway.viewer.drawing import shapes, style
from gazeway.viewer.drawing.canvas import Canvas
from gazeway.viewer.drawing.projection import GazeProjection
from gazeway.viewer.drawing.road_users.parts import INDICATOR, flashing_sides
from gazeway.viewer.playback.frames import KM_H, Frame

TRIM = "#22272E"
DASHBOARD = "#2B313A"
DOOR = "#1D2228"
SCREEN = "#0B0D10"
RIM = "#14171B"
HAND = "#B08D74"
SLEEVE = "#3F4A58"
GRIP_ANGLE = 62  # degrees from the top of the wheel to each hand
ARMS_REACH = 45  # degrees; beyond it the wheel slides through the hands
SILL_PITCH = -17  # degrees, of the side windows' lower edge
WINDSCREEN_PITCH = -11  # degrees, of the windscreen's
_MODE_LAMPS: dict[float, str] = {mode: mode.name for mode in AutomationMode if mode != AutomationMode.MANUAL}


@lru_cache
def _wheel() -> shapes.Figure:
    """Of radius 1."""
    angles = np.linspace(0, 2 * np.pi, 65)
    circle = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    return shapes.figure(
        [
            (shapes.box(0, 0.02, 1.85, 0.26, 0.1), RIM),
            (shapes.box(0, 0.05, 0.8, 0.62, 0.25), TRIM),
            (shapes.hollow(circle, 0.86 * circle), RIM),
            (shapes.box(0, -0.93, 0.045, 0.135), style.FAINT),
        ]
    )


@lru_cache
def _arms(steering: int, sides: tuple[int, ...]) -> shapes.Figure:
    """On a wheel of radius 1 that is turned by `steering` degrees. The elbows stay; -1 is the left arm."""
    parts: list[shapes.Part] = []
    for side in sides:
        angle = math.radians(90 - GRIP_ANGLE * side + steering)
        cos, sin = math.cos(angle), math.sin(angle)
        x, y = 0.93 * cos, -0.93 * sin
        parts.append(
            ([(x - 0.11, y + 0.06), (x + 0.11, y + 0.06), (1.5 * side + 0.3, 1.8), (1.5 * side - 0.3, 1.8)], SLEEVE)
        )
        parts.append((shapes.box(0, 0, 0.23, 0.31, 0.11) @ np.array([[cos, -sin], [sin, cos]]) + (x, y), HAND))
    return shapes.figure(parts)


@lru_cache
def _phone(in_hand: bool) -> shapes.Figure:
    """Of width 1, sideways."""
    sleeve = ([(0.25, 0.1), (0.58, 0.0), (0.85, 0.7), (0.42, 0.7)], SLEEVE)
    palm = (shapes.box(0.4, 0.1, 0.38, 0.5, 0.17), style.mix(HAND, style.BLACK, 0.15))
    thumb = (shapes.box(0.44, 0.16, 0.26, 0.13, 0.065), HAND)
    parts: list[shapes.Part] = [
        (shapes.box(0, 0, 1, 0.54, 0.08), SCREEN),
        (shapes.box(0, 0, 0.94, 0.48, 0.055), "#2F4A63"),
    ]
    for row, (width, mine) in enumerate([(0.52, False), (0.4, True), (0.6, False)]):
        x, colour = (0.4 - width / 2, palette.SKY) if mine else (width / 2 - 0.4, palette.MIST)
        parts.append((shapes.box(x, 0.14 * row - 0.14, width, 0.095, 0.04), colour))
    return shapes.figure([sleeve, palm, *parts, thumb] if in_hand else parts)


class Interior:
    """The cabin. `mirrors` holds the glass of each mirror, by gaze area."""

    def __init__(self, canvas: Canvas, projection: GazeProjection) -> None:
        self.canvas = canvas
        self.projection = projection
        self.scale = min(projection.area.h, projection.area.w / 2.2)  # pixels by which fittings are sized
        self.mirrors: dict[int, Rect] = {area: self._mirror(area) for area in MIRRORS}
        self.dials = Rect(0, 0, 0.42 * self.scale, 0.16 * self.scale).move_to(
            center=projection.middle(Area.INSTRUMENTS)
        )
        self.sill = round(projection.y(SILL_PITCH))  # the lowest row in which the world shows
        self._shell = self._paint_shell()

    def _mirror(self, area: int) -> Rect:
        bounds = self.projection.bounds(area)
        width = min(bounds.w, 0.52 * self.scale if area == Area.REAR_MIRROR else 0.36 * self.scale) * 0.96
        height = 0.135 * self.scale if area == Area.REAR_MIRROR else 0.66 * width
        return Rect(0, 0, width, height).move_to(center=self.projection.middle(area))

    def _paint_shell(self) -> pygame.Surface:
        """Roof, pillars and dashboard, with the windows left transparent."""
        projection = self.projection
        area = self.projection.area
        scale = self.scale
        shell = Canvas(area.size, self.canvas.unit)

        def fill(outline: object, colour: str) -> None:
            shell.fill(np.asarray(outline) - area.topleft, colour)

        def at(yaw: float, y: float) -> tuple[float, float]:
            return projection.x(projection.seat * yaw), y

        base = projection.y(WINDSCREEN_PITCH)
        cowl = 0.035 * scale
        near_side, far_side = (area.left, area.right)[:: projection.seat]
        sills = [(near_side, self.sill), at(33, base), at(-38, base), (far_side, self.sill)]
        fill([*sills, (far_side, area.bottom), (near_side, area.bottom)], DOOR)
        near_pillar = [at(27, area.top), at(31.5, area.top), at(36, base + cowl), at(31, base + cowl)]
        far_pillar = [at(-40.5, area.top), at(-45, area.top), at(-42, base + cowl), at(-36.5, base + cowl)]
        fill(near_pillar, TRIM)
        fill(far_pillar, TRIM)

        across = np.linspace(-1, 1, 40)
        x = np.interp(across, [-1, 1], [at(36, 0)[0], at(-42, 0)[0]])
        for drop, colour in ((0.0, style.mix(DASHBOARD, style.WHITE, 0.07)), (0.012, DASHBOARD)):
            top = base + cowl * (across**4 - 0.2) + drop * scale
            flare = 0.3 * projection.seat * (area.bottom - top[0])
            fill([*zip(x, top, strict=True), (x[-1] + flare, area.bottom), (x[0] - flare, area.bottom)], colour)
        roof_edge = zip(
            np.linspace(area.left, area.right, 40), area.top + scale * (0.02 + 0.035 * across**2), strict=True
        )
        fill([*roof_edge, area.topright, area.topleft], TRIM)

        rear_mirror = self.mirrors[Area.REAR_MIRROR]
        stalk = 0.015 * scale
        fill(shapes.bars(rear_mirror.centerx - stalk, rear_mirror.centerx + stalk, area.top, rear_mirror.top)[0], RIM)
        dials = self.dials
        fill(shapes.box(*dials.center, dials.w + 0.03 * scale, dials.h + 0.03 * scale, 0.06 * scale), RIM)
        fill(shapes.box(*dials.center, *dials.size, 0.045 * scale), SCREEN)
        centre_console = shapes.box(*projection.middle(Area.TASK), 0.3 * scale, 0.15 * scale, 0.025 * scale)
        fill(centre_console, TRIM)
        shell.surface.set_alpha(255)
        return shell.surface

    def draw_shell(self) -> None:
        """The cabin, over the world."""
        self.canvas.surface.blit(self._shell, self.projection.area, special_flags=pygame.BLEND_PREMULTIPLIED)

    def draw_mirror_rim(self, glass: Rect) -> None:
        """The housing round a mirror's glass."""
        rim = max(0.014 * self.scale, 2.0)
        centre = (glass.x + glass.w / 2, glass.y + glass.h / 2)
        self.canvas.fill(shapes.border(*centre, glass.w + 2 * rim, glass.h + 2 * rim, 3.2 * rim, 1.3 * rim), RIM)

    def draw_controls(self, frame: Frame) -> None:
        """The instruments, the wheel, the hands and the phone."""
        self._draw_instruments(frame)
        self._draw_wheel_and_hands(frame)

    def _draw_instruments(self, frame: Frame) -> None:
        canvas = self.canvas
        scale = self.scale
        dials = self.dials
        type_size = scale / canvas.unit
        if not math.isnan(frame.speed):
            x, y = dials.centerx + 0.025 * scale, dials.centery - 0.022 * scale
            place = canvas.text(f"{frame.speed * KM_H:.0f}", 0.075 * type_size, bold=True, midright=(x, y))
            canvas.text("km/h", 0.034 * type_size, style.FAINT, midleft=(place.right + 0.01 * scale, y + 0.012 * scale))
        if mode := "PASSIVE" if frame.passive else _MODE_LAMPS.get(frame.automation):
            canvas.text(
                mode, 0.032 * type_size, palette.SKY, True, center=(dials.centerx, dials.bottom - 0.035 * scale)
            )
        for side in flashing_sides(frame.indicator, frame.time):
            arrow = np.array([(0.2, 0), (0.165, -0.028), (0.165, 0.028)]) * (-side * scale, scale) + dials.center
            canvas.fill(arrow, INDICATOR)

    def _draw_wheel_and_hands(self, frame: Frame) -> None:
        canvas = self.canvas
        scale = self.scale
        dials = self.dials
        radius = 0.37 * scale
        hub = (dials.centerx, dials.top - 0.025 * scale + 0.86 * radius)
        canvas.stamp(_wheel(), *hub, radius, rotation=frame.steering)
        seat = self.projection.seat
        if hands := frame.steering_hands:
            sides = (-1, 1) if hands == 2 else (-seat,)  # one hand alone is the one away from the centre console
            canvas.stamp(_arms(round(min(max(frame.steering, -ARMS_REACH), ARMS_REACH)), sides), *hub, radius)
        console = self.projection.middle(Area.TASK)
        if frame.phone_in_hand:
            canvas.stamp(_phone(in_hand=True), *console, 0.4 * scale * seat, 0.4 * scale, rotation=4)
        elif frame.side_task == SideTask.PHONE:
            canvas.stamp(_phone(in_hand=False), *console, 0.27 * scale)
