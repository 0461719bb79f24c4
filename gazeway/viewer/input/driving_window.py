"""The window that a person drives in."""

from typing import NamedTuple, Protocol

import pygame

from gazeway.core.time import STEP
from gazeway.viewer.drawing.canvas import Canvas, Size
from gazeway.viewer.drawing.driving_view import DrivingView
from gazeway.viewer.drawing.help_card import draw_help
from gazeway.viewer.input.controls import Controls
from gazeway.viewer.input.gamepad import Gamepads
from gazeway.viewer.input.window import Window, asks_to_close
from gazeway.viewer.playback.frames import Playback

_TIME_TOLERANCE = STEP / 1000  # s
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
    """What a person does in one step: see `Controls`."""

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

    def step(self, inputs: Input, /) -> None: ...


class DrivingWindow:
    """Lets a person drive a `trip` in real time. It begins paused."""

    def __init__(self, trip: Trip, size: Size) -> None:
        self.trip = trip
        self.controls = Controls()
        self.time = trip.playback.end
        self.paused = True
        self.closed = False
        self.view = DrivingView(size, trip.playback)

    def run(self) -> None:
        """Show the window until it is closed."""
        gamepads = Gamepads()
        window = Window("Gazeway drive", self.view.canvas.surface.size)
        try:
            while not self.closed:
                for event in pygame.event.get():
                    gamepads.handle(event)
                    self.handle(event)
                if window.size != self.view.canvas.surface.size:
                    self.view = DrivingView(window.size, self.trip.playback)
                self.advance(window.show(self.picture()))
        finally:
            window.close()

    def handle(self, event: pygame.Event) -> None:
        """Act on one event."""
        self.controls.handle(event)
        key = event.key if event.type == pygame.KEYDOWN else None
        start = event.type == pygame.CONTROLLERBUTTONDOWN and event.button == pygame.CONTROLLER_BUTTON_START
        if asks_to_close(event) or key == pygame.K_ESCAPE or (start and not self.trip.running):
            self.closed = True
        elif start or key in (pygame.K_SPACE, pygame.K_h):
            self.paused = not self.paused
        elif event.type == pygame.WINDOWFOCUSLOST:
            self.paused = True

    def advance(self, seconds: float) -> None:
        """The simulation keeps up to one step ahead of the picture, which moves smoothly towards it."""
        if self.paused:
            return
        controls = self.controls
        controls.advance(seconds)
        self.time += seconds
        while self.trip.running and self.time > self.trip.playback.end + _TIME_TOLERANCE:
            self.trip.step(Input(controls.steer, controls.pedal, controls.engage, *self._pointer()))
            controls.engage = False
        self.time = min(self.time, self.trip.playback.end)

    def picture(self) -> Canvas:
        """The present picture."""
        is_over = not self.trip.running and self.time >= self.trip.playback.end
        canvas = self.view.paint(self.trip.playback, self.time, None if is_over else self._pointer())
        if self.paused and not is_over:
            draw_help(canvas, "Press Space to drive", KEYS, _FOOTNOTE, {})
        return canvas

    def _pointer(self) -> tuple[int, float, float]:
        return self.controls.look(self.view.cockpit.projection)
