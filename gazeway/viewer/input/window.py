"""The window that a canvas is shown in."""

import re
from collections.abc import Sequence
from contextlib import suppress

import pygame

from gazeway.core.errors import UserError
from gazeway.viewer.drawing.canvas import Canvas, Size

LEAST_SIZE = (640, 360)  # to which a window can be dragged
LONGEST_FRAME = 0.25  # s; after a longer stall a window goes on from where it was
FRAME_RATE = 60  # Hz


def checked_size(size: Sequence[int] | str) -> Size:
    """From a pair, or from text such as 1280x720."""
    with suppress(TypeError, ValueError):
        width, height = map(int, re.split("[xX,]", size) if isinstance(size, str) else size)
        if 320 <= width <= 7680 and 180 <= height <= 4320 and 0.5 <= width / height <= 4:
            return width, height
    raise UserError(f"The size {size!r} is not possible. Give width by height, from 320x180 to 7680x4320: 1280x720.")


def require_display(remedy: str) -> None:
    """SDL falls back on drivers that show nothing, in which a window would wait for keys for ever."""
    with suppress(pygame.error):
        pygame.display.init()
    if not pygame.display.get_init() or pygame.display.get_driver() in ("dummy", "offscreen", "evdev"):
        raise UserError(f"There is no display to open a window on. {remedy}")


class Window:
    """A resizable window."""

    def __init__(self, title: str, size: Size) -> None:
        pygame.display.init()
        self._window = pygame.Window(title, size, resizable=True)
        self._window.minimum_size = (min(size[0], LEAST_SIZE[0]), min(size[1], LEAST_SIZE[1]))
        self._clock = pygame.Clock()

    @property
    def size(self) -> Size:
        """Never less than the layout needs, since not every window manager keeps to a minimum."""
        width, height = self._window.get_surface().size
        return max(width, self._window.minimum_size[0]), max(height, self._window.minimum_size[1])

    def show(self, canvas: Canvas) -> float:
        """Show the picture, wait for the next frame's turn, and return the seconds since the last."""
        self._window.get_surface().blit(canvas.surface)
        self._window.flip()
        return min(self._clock.tick(FRAME_RATE) / 1000, LONGEST_FRAME)

    def close(self) -> None:
        self._window.destroy()


def asks_to_close(event: pygame.Event) -> bool:
    """Whether the event is the window's close button, or a request to quit."""
    return event.type in (pygame.QUIT, pygame.WINDOWCLOSE)
