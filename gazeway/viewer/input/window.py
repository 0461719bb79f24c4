"""The window that a canvas is shown in."""

import re
from collections.abc import Sequence
from contextlib import suppress

import pygame
from pygame import Rect

from gazeway.core.errors import UserError
from gazeway.viewer.drawing import style
from gazeway.viewer.drawing.canvas import Canvas, Size

LEAST_SIZE = (640, 360)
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
        return self._clock.tick(FRAME_RATE) / 1000

    def close(self) -> None:
        self._window.destroy()


def asks_to_close(event: pygame.Event) -> bool:
    return event.type in (pygame.QUIT, pygame.WINDOWCLOSE)


def draw_help(canvas: Canvas, title: str, keys: dict[str, str], footnote: str, colours: dict[str, str]) -> None:
    """A card of keys and what they do, and of colours and what they mean, over the dimmed picture."""
    unit = canvas.unit
    whole = canvas.surface.get_rect()
    canvas.card(whole, style.PAGE, 0, 0.72)
    step = 27 * unit
    card = Rect(0, 0, (700 if colours else 560) * unit, step * (len(keys) + 4.2)).move_to(center=whole.center)
    canvas.card(card.inflate(2, 2), style.RULE, 12)
    canvas.card(card, style.CARD, 12)
    x, y = card.x + 28 * unit, card.y + 1.3 * step
    canvas.text(title, 20, bold=True, midleft=(x, y))
    for row, (key, meaning) in enumerate(keys.items()):
        canvas.text(key, 14, style.GAZE, True, midleft=(x, y + (row + 1.4) * step))
        canvas.text(meaning, 14, style.SOFT, midleft=(x + 170 * unit, y + (row + 1.4) * step))
    for row, (meaning, colour) in enumerate(colours.items()):
        place = canvas.text(meaning, 13, style.SOFT, midleft=(x + 540 * unit, y + (0.9 * row + 1.4) * step))
        swatch = Rect(0, 0, 14 * unit, 14 * unit).move_to(midright=(place.x - 8 * unit, place.centery))
        canvas.card(swatch.inflate(2, 2), style.RULE, 4)
        canvas.card(swatch, colour, 3)
    canvas.text(footnote, 12, style.FAINT, room=card.w - 56 * unit, midleft=(x, card.bottom - step))
