"""Pictures of a running simulation, for the environments' `render`."""

from time import monotonic

import pygame

from gazeway.core.records import Array
from gazeway.core.time import STEP
from gazeway.engine.simulation import Simulation
from gazeway.engine.snapshot import Snapshot
from gazeway.viewer.drawing.canvas import Size
from gazeway.viewer.drawing.painter import Painter
from gazeway.viewer.input.window import Window, asks_to_close
from gazeway.viewer.playback.frames import Playback
from gazeway.viewer.playback.live import LiveSource
from gazeway.viewer.playback.roles import role_playback

SIZE = (960, 544)  # multiples of 16, which video encoders take without scaling
LONGEST_PLAYED = 1.0  # s between two renders that a window still plays through


class LiveView:
    """Pictures of one episode of a simulation.

    Parameters
    ----------
    simulation, index
        The batch, and the episode's place in it.
    window
        Whether the pictures are also shown, at true speed.
    size
        Width and height in pixels.
    role
        With one, a picture holds only what an agent in that role can know.
    """

    def __init__(
        self, simulation: Simulation, index: int = 0, window: bool = False, size: Size = SIZE, role: str | None = None
    ) -> None:
        self._role = role
        self._source = LiveSource(simulation, index)
        self._size = size
        self._window = Window("Gazeway", size) if window else None
        self._painter: Painter | None = None
        self._shown: Snapshot | None = None
        self._due = 0.0  # the wall-clock time at which the window should reach that step

    def render(self) -> Array:
        """The present state as uint8[height, width, 3]."""
        if self._role:
            playback = role_playback(self._source, self._role)
            return self._painter_of(playback).paint(playback.end).rgb()
        now = self._source.snapshot()
        if self._window:
            self._play_up_to(now, self._window)
        playback = self._source.playback([now])
        return self._painter_of(playback).paint(playback.end).rgb()

    def close(self) -> None:
        if self._window:
            self._window.close()
        self._window = None

    def _painter_of(self, playback: Playback) -> Painter:
        if self._painter is None or self._painter.canvas.surface.size != self._size:
            self._painter = Painter(self._size, [playback], timeline=False)
        self._painter.playbacks = [playback]
        return self._painter

    def _play_up_to(self, now: Snapshot, window: Window) -> None:
        before = self._shown
        self._shown = now
        self._size = window.size
        elapsed = float(now.truth["time"][0] - before.truth["time"][0]) if before else 0.0
        is_next = before is not None and STEP / 2 < elapsed <= LONGEST_PLAYED
        playback = self._source.playback([before, now] if before and is_next else [now])
        # Pictures follow the wall clock, so a slow machine shows fewer of them and keeps the speed.
        self._due = max(self._due + elapsed, monotonic()) if is_next else monotonic()
        while True:
            window.show(self._painter_of(playback).paint(playback.end - (self._due - monotonic())))
            if monotonic() >= self._due:
                break
        if any(asks_to_close(event) for event in pygame.event.get()):
            self.close()
