"""The window that a person drives in. It shows the driver's view alone, and clearly only where they look."""

from typing import NamedTuple, Protocol

import pygame
from pygame import Rect
from pygame._sdl2 import controller

from gazeway.core.time import STEP
from gazeway.data import areas
from gazeway.viewer.drawing import shapes, style
from gazeway.viewer.drawing.canvas import Canvas, Size
from gazeway.viewer.drawing.cockpit import GAZE_POINT, Cockpit
from gazeway.viewer.drawing.painter import unit_for
from gazeway.viewer.input.controls import Controls
from gazeway.viewer.input.window import Window, asks_to_close, draw_help
from gazeway.viewer.playback.frames import Playback

BLUR = 56  # patches across the view, outside the area looked at
LONGEST_FRAME = 0.25  # s; after a longer stall the drive goes on from where it was
KEYS = {
    "← →": "steer (left stick)",
    "↑ ↓": "accelerate, brake (triggers)",
    "Mouse": "look (right stick)",
    "Hold A, W, D": "look in the left, rear or right mirror",
    "Hold Q, E": "look out of the left or right window",
    "Hold S, F": "look at the instruments or the phone",
    "Enter": "hand back to the automation (button A)",
    "Space, H": "start or pause (Start)",
    "Esc": "end the drive and save it",
}
_FOOTNOTE = "Only the area that you look at is clear. Steer or brake to take over from the automation."


class Input(NamedTuple):
    steer: float
    pedal: float
    engage: bool
    area: int
    yaw: float
    pitch: float


class Trip(Protocol):
    """A trial that goes on one step at a time. `playback` holds its latest two steps."""

    playback: Playback
    running: bool

    def step(self, given: Input) -> None: ...


class DrivingWindow:
    def __init__(self, trip: Trip, size: Size) -> None:
        self.trip = trip
        self.controls = Controls()
        self.time = trip.playback.end
        self.paused = True
        self.closed = False
        self._pads: list[controller.Controller] = []  # SDL reports only those that are kept open
        self._lay_out(size)

    def _lay_out(self, size: Size) -> None:
        self.canvas = canvas = Canvas(size, unit_for(size))
        margin = round(12 * canvas.unit)
        top = round(42 * canvas.unit)
        self.header = Rect(margin, 0, size[0] - 2 * margin, top)
        room = Rect(margin, top, self.header.w, size[1] - top - margin)
        view = Rect(0, 0, room.w, min(room.h, room.w / 1.7)).move_to(center=room.center)
        self.cockpit = Cockpit(canvas, view, self.trip.playback)
        canvas.surface.fill(style.PAGE)
        self.cockpit.draw_background()
        self._background = canvas.pixels.copy()

    def run(self) -> None:
        window = Window("Gazeway drive", self.canvas.surface.size)
        controller.init()
        try:
            while not self.closed:
                for event in pygame.event.get():
                    self.handle(event)
                if window.size != self.canvas.surface.size:
                    self._lay_out(window.size)
                self.advance(min(window.show(self.picture()), LONGEST_FRAME))
        finally:
            window.close()

    def handle(self, event: pygame.Event) -> None:
        self.controls.handle(event)
        key = event.key if event.type == pygame.KEYDOWN else None
        start = event.type == pygame.CONTROLLERBUTTONDOWN and event.button == pygame.CONTROLLER_BUTTON_START
        if asks_to_close(event) or key == pygame.K_ESCAPE or (start and not self.trip.running):
            self.closed = True
        elif start or key in (pygame.K_SPACE, pygame.K_h):
            self.paused = not self.paused
        elif event.type == pygame.WINDOWFOCUSLOST:
            self.paused = True
        elif event.type == pygame.CONTROLLERDEVICEADDED:
            self._pads.append(controller.Controller(event.device_index))

    def advance(self, seconds: float) -> None:
        """The simulation keeps up to one step ahead of the picture, which moves smoothly towards it."""
        if self.paused:
            return
        controls = self.controls
        controls.advance(seconds)
        self.time += seconds
        while self.trip.running and self.time > self.trip.playback.end + STEP / 1000:
            self.trip.step(Input(controls.steer, controls.pedal, controls.engage, *controls.look(self.cockpit.lens)))
            controls.engage = False
        self.time = min(self.time, self.trip.playback.end)

    def picture(self) -> Canvas:
        canvas = self.canvas
        cockpit = self.cockpit
        playback = self.trip.playback
        frame = playback.frame(self.time)
        over = not self.trip.running and self.time >= playback.end
        canvas.pixels[:] = self._background
        cockpit.playback = playback
        cockpit.draw_world(frame)
        if over:
            canvas.tag(
                "The drive is over. Press Esc to save it.",
                20,
                style.PAGE,
                style.TEXT,
                cockpit.area,
                center=cockpit.area.center,
            )
        else:
            self._blur_all_but(*self.controls.look(cockpit.lens))
        cockpit.draw_alert(frame)
        canvas.round_corners(cockpit.area)
        title = canvas.text(playback.title, 16, bold=True, room=self.header.w / 3, midleft=self.header.midleft)
        note = (
            f"monitor {playback.monitor} · " * bool(playback.monitor) + "the pointer stands for your gaze · H for help"
        )
        place = (title.right + 14 * canvas.unit, title.centery + 1)
        canvas.text(note, 13, style.FAINT, room=self.header.w / 2, midleft=place)
        canvas.text(f"{self.time:.1f} s", 16, bold=True, midright=self.header.midright)
        if self.paused and not over:
            draw_help(canvas, "Press Space to drive", KEYS, _FOOTNOTE, {})
        return canvas

    def _blur_all_but(self, area: int, yaw: float, pitch: float) -> None:
        canvas = self.canvas
        cockpit = self.cockpit
        unit = self.canvas.unit
        clear = cockpit.bounds(area)
        sharp = canvas.surface.subsurface(clear).copy()
        view = canvas.surface.subsurface(cockpit.area)
        patches = pygame.transform.smoothscale(view, (BLUR, max(BLUR * view.height // view.width, 2)))
        patches.fill((190, 190, 190), special_flags=pygame.BLEND_RGB_MULT)
        pygame.transform.smoothscale(patches, view.size, view)
        with canvas.inside(cockpit.area):
            if area != areas.OTHER:
                canvas.surface.blit(sharp, clear)
                x, y = clear.x + clear.w / 2, clear.y + clear.h / 2
                canvas.fill(shapes.frame(x, y, clear.w + 6 * unit, clear.h + 6 * unit, 8 * unit, 4 * unit), style.PAGE)
            canvas.stamp(GAZE_POINT, *cockpit.lens.point(yaw, pitch), unit)
