"""The inside of the car, laid out so that each road_user lies where the gaze areas put it."""

import math
from functools import lru_cache

import numpy as np
import pygame
from pygame import Rect

from gazeway.agents.state import SideTask
from gazeway.core import palette
from gazeway.data import areas
from gazeway.data.sensors import AutomationMode
from gazeway.viewer.drawing import shapes, style
from gazeway.viewer.drawing.canvas import Canvas
from gazeway.viewer.drawing.lens import Lens
from gazeway.viewer.drawing.road_users import FLASHER, lights
from gazeway.viewer.playback.captions import KM_H
from gazeway.viewer.playback.frames import Frame

TRIM, DASHBOARD, DOOR, SCREEN, RIM, HAND = "#22272E", "#2B313A", "#1D2228", "#0B0D10", "#14171B", "#B08D74"
SLEEVE = "#3F4A58"
ARMS_REACH = 45  # degrees; beyond it the wheel slides through the hands
MIRRORS = (areas.REAR_MIRROR, areas.LEFT_MIRROR, areas.RIGHT_MIRROR)


@lru_cache
def _wheel() -> shapes.Figure:
    """Of radius 1."""
    turn = np.linspace(0, 2 * np.pi, 65)
    circle = np.stack([np.cos(turn), np.sin(turn)], axis=1)
    return shapes.figure(
        [
            (shapes.box(0, 0.02, 1.85, 0.26, 0.1), RIM),
            (shapes.box(0, 0.05, 0.8, 0.62, 0.25), TRIM),
            (shapes.hollow(circle, 0.86 * circle), RIM),
            (shapes.box(0, -0.93, 0.045, 0.135), style.FAINT),
        ]
    )


@lru_cache
def _arms(turn: int) -> shapes.Figure:
    """On a wheel of radius 1 that is turned by `turn` degrees. The elbows stay where they are."""
    parts: list[shapes.Part] = []
    for side in (-1, 1):
        angle = math.radians(90 - 62 * side + turn)
        cos, sin = math.cos(angle), math.sin(angle)
        x, y = 0.93 * cos, -0.93 * sin
        parts.append(
            ([(x - 0.11, y + 0.06), (x + 0.11, y + 0.06), (1.5 * side + 0.3, 1.8), (1.5 * side - 0.3, 1.8)], SLEEVE)
        )
        parts.append((shapes.box(0, 0, 0.23, 0.31, 0.11) @ np.array([[cos, -sin], [sin, cos]]) + (x, y), HAND))
    return shapes.figure(parts)


@lru_cache
def _phone() -> shapes.Figure:
    """Of width 1, held sideways in a hand."""
    parts: list[shapes.Part] = [
        ([(0.25, 0.1), (0.58, 0.0), (0.85, 0.7), (0.42, 0.7)], SLEEVE),
        (shapes.box(0.4, 0.1, 0.38, 0.5, 0.17), style.mix(HAND, style.BLACK, 0.15)),
        (shapes.box(0, 0, 1, 0.54, 0.08), SCREEN),
        (shapes.box(0, 0, 0.94, 0.48, 0.055), "#2F4A63"),
    ]
    for row, (width, mine) in enumerate([(0.52, False), (0.4, True), (0.6, False)]):
        x, colour = (0.4 - width / 2, palette.SKY) if mine else (width / 2 - 0.4, palette.MIST)
        parts.append((shapes.box(x, 0.14 * row - 0.14, width, 0.095, 0.04), colour))
    return shapes.figure([*parts, (shapes.box(0.44, 0.16, 0.26, 0.13, 0.065), HAND)])


class Interior:
    def __init__(self, canvas: Canvas, lens: Lens) -> None:
        self.canvas = canvas
        self.lens = lens
        self.scale = min(lens.area.h, lens.area.w / 2.2)  # pixels by which fittings are sized
        self.mirrors: dict[int, Rect] = {area: self._mirror(area) for area in MIRRORS}
        self.dials = Rect(0, 0, 0.42 * self.scale, 0.16 * self.scale).move_to(center=lens.middle(areas.INSTRUMENTS))
        self.sill = round(lens.y(-17))  # the lowest row in which the world shows
        self._shell = self._paint_shell()

    def _mirror(self, area: int) -> Rect:
        bounds = self.lens.bounds(area)
        width = min(bounds.w, 0.52 * self.scale if area == areas.REAR_MIRROR else 0.36 * self.scale) * 0.96
        height = 0.135 * self.scale if area == areas.REAR_MIRROR else 0.66 * width
        return Rect(0, 0, width, height).move_to(center=self.lens.middle(area))

    def _paint_shell(self) -> pygame.Surface:
        """Roof, pillars and dashboard, with the windows left transparent."""
        lens = self.lens
        area = self.lens.area
        scale = self.scale
        shell = Canvas(area.size, self.canvas.unit)

        def fill(outline: object, colour: str) -> None:
            shell.fill(np.asarray(outline) - area.topleft, colour)

        def at(yaw: float, y: float) -> tuple[float, float]:
            return lens.x(lens.hand * yaw), y

        edge = lens.y(-11)
        cowl = 0.035 * scale
        ends = (area.left, area.right)[:: lens.hand]
        fill(
            [
                (ends[0], self.sill),
                at(33, edge),
                at(-38, edge),
                (ends[1], self.sill),
                (ends[1], area.bottom),
                (ends[0], area.bottom),
            ],
            DOOR,
        )
        fill([at(27, area.top), at(31.5, area.top), at(36, edge + cowl), at(31, edge + cowl)], TRIM)
        fill([at(-40.5, area.top), at(-45, area.top), at(-42, edge + cowl), at(-36.5, edge + cowl)], TRIM)
        sweep = np.linspace(-1, 1, 40)
        x = np.interp(sweep, [-1, 1], [at(36, 0)[0], at(-42, 0)[0]])
        for drop, colour in ((0.0, style.mix(DASHBOARD, style.WHITE, 0.07)), (0.012, DASHBOARD)):
            top = edge + cowl * (sweep**4 - 0.2) + drop * scale
            flare = 0.3 * lens.hand * (area.bottom - top[0])
            fill([*zip(x, top, strict=True), (x[-1] + flare, area.bottom), (x[0] - flare, area.bottom)], colour)
        x = np.linspace(area.left, area.right, 40)
        fill([*zip(x, area.top + scale * (0.02 + 0.035 * sweep**2), strict=True), area.topright, area.topleft], TRIM)
        rear = self.mirrors[areas.REAR_MIRROR]
        fill(shapes.bars(rear.centerx - 0.015 * scale, rear.centerx + 0.015 * scale, area.top, rear.top)[0], RIM)
        fill(
            shapes.box(*self.dials.center, self.dials.w + 0.03 * scale, self.dials.h + 0.03 * scale, 0.06 * scale), RIM
        )
        fill(shapes.box(*self.dials.center, *self.dials.size, 0.045 * scale), SCREEN)
        fill(shapes.box(*lens.middle(areas.TASK), 0.3 * scale, 0.15 * scale, 0.025 * scale), TRIM)
        shell.surface.set_alpha(255)
        return shell.surface

    def draw_shell(self) -> None:
        self.canvas.surface.blit(self._shell, self.lens.area, special_flags=pygame.BLEND_PREMULTIPLIED)

    def draw_mirror_rim(self, glass: Rect) -> None:
        rim = max(0.014 * self.scale, 2.0)
        centre = (glass.x + glass.w / 2, glass.y + glass.h / 2)
        self.canvas.fill(shapes.frame(*centre, glass.w + 2 * rim, glass.h + 2 * rim, 3.2 * rim, 1.3 * rim), RIM)

    def draw_controls(self, frame: Frame) -> None:
        canvas = self.canvas
        scale = self.scale
        dials = self.dials
        type_size = scale / canvas.unit
        if not math.isnan(frame.speed):
            x, y = dials.centerx + 0.025 * scale, dials.centery - 0.022 * scale
            place = canvas.text(f"{frame.speed * KM_H:.0f}", 0.075 * type_size, bold=True, midright=(x, y))
            canvas.text("km/h", 0.034 * type_size, style.FAINT, midleft=(place.right + 0.01 * scale, y + 0.012 * scale))
        if frame.automation in (AutomationMode.CRUISE, AutomationMode.AUTOMATED):
            words = (
                "AutomationMode.AUTOMATED" if frame.automation == AutomationMode.AUTOMATED else "AutomationMode.CRUISE"
            )
            canvas.text(
                words, 0.032 * type_size, palette.SKY, True, center=(dials.centerx, dials.bottom - 0.035 * scale)
            )
        for side in lights(0, False, frame.indicator, frame.time)[1]:
            arrow = np.array([(0.2, 0), (0.165, -0.028), (0.165, 0.028)]) * (-side * scale, scale) + dials.center
            canvas.fill(arrow, FLASHER)
        radius = 0.37 * scale
        hub = (dials.centerx, dials.top - 0.025 * scale + 0.86 * radius)
        canvas.stamp(_wheel(), *hub, radius, turn=frame.steering)
        if frame.hands_on > 0:
            canvas.stamp(_arms(round(min(max(frame.steering, -ARMS_REACH), ARMS_REACH))), *hub, radius)
        x, y = self.lens.middle(areas.TASK)
        if frame.side_task == SideTask.PHONE:
            canvas.stamp(_phone(), x, y, 0.4 * scale * self.lens.hand, 0.4 * scale, turn=4)
