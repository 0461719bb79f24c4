"""A picture that pygame and the polygon filler both paint on."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
import pygame
from pygame import Rect

from gazeway.core.records import Array
from gazeway.viewer.drawing.raster import copy_as_rgb, coverage_buffer, fill_polygons, place_polygons
from gazeway.viewer.drawing.shapes import Figure, box
from gazeway.viewer.drawing.style import CARD, PAGE, TEXT, argb, render_text

Size = tuple[int, int]  # width and height in pixels

CORNER_RADIUS = 8  # units


@lru_cache
def _corners(x: int, y: int, width: int, height: int, radius: float) -> Array:
    """What rounding takes from each corner of a rectangle."""
    shape = (x + width / 2, y + height / 2, width, height)
    return np.concatenate([box(*shape)[:, None], box(*shape, radius).reshape(4, -1, 2)], axis=1)


class Canvas:
    """`unit` is the pixels in one unit of type size and spacing: 1 at 1280 by 720. It begins transparent."""

    def __init__(self, size: Size, unit: float) -> None:
        self.unit = unit
        self.pixels = np.zeros((size[1], size[0]), np.uint32)
        self.surface = pygame.image.frombuffer(self.pixels.data, size, "BGRA")
        self.surface.set_alpha(None)
        self._clip = (0, 0, *size)
        self._coverage = coverage_buffer(*size)

    @contextmanager
    def inside(self, area: Rect) -> Iterator[None]:
        """Paint only within `area`."""
        before = self.surface.get_clip()
        self._set_clip(area.clip(before))
        yield
        self._set_clip(before)

    def _set_clip(self, area: Rect) -> None:
        self.surface.set_clip(area)
        self._clip = (area.left, area.top, area.right, area.bottom)

    def paint(self, polygons: Array, colours: Array) -> None:
        """Polygons [n, corner, xy], each in its 0xAARRGGBB colour."""
        fill_polygons(self.pixels, self._coverage, self._clip, np.ascontiguousarray(polygons, float), colours)

    def fill(self, outlines: Any, colour: str, opacity: float = 1.0) -> None:
        """One outline, or an array of them."""
        outlines = np.asarray(outlines)
        outlines = outlines[None] if outlines.ndim == 2 else outlines
        self.paint(outlines, np.array([argb(colour, opacity)] * len(outlines), np.uint32))

    def stamp(self, shape: Figure, x: float, y: float, scale: float, y_scale: float = 0, rotation: float = 0) -> None:
        """A flat figure with its origin at (x, y), turned anticlockwise by `rotation` degrees."""
        numbers = map(float, (x, y, scale, y_scale or scale, math.radians(rotation)))
        self.paint(place_polygons(shape.polygons, *numbers), shape.colours)

    def card(self, area: Rect, colour: str = CARD, radius: float = CORNER_RADIUS, opacity: float = 1.0) -> None:
        """A rectangle with rounded corners."""
        self.fill(box(area.x + area.w / 2, area.y + area.h / 2, area.w, area.h, radius * self.unit), colour, opacity)

    def round_corners(self, area: Rect) -> None:
        """Paint the page over the corners of a view."""
        self.fill(_corners(*area, CORNER_RADIUS * self.unit), PAGE)

    def rendered(
        self, words: str, size: float, colour: str, bold: bool = False, max_width: float | None = None
    ) -> pygame.Surface:
        """One line of text, not yet placed."""
        return render_text(
            words, max(round(size * self.unit), 1), colour, bold, None if max_width is None else int(max_width)
        )

    def text(
        self,
        words: str,
        size: float,
        colour: str = TEXT,
        bold: bool = False,
        max_width: float | None = None,
        **anchor: Any,
    ) -> Rect:
        """Write one line, placed by an attribute of its rectangle such as `midleft=(x, y)`."""
        label = self.rendered(words, size, colour, bold, max_width)
        self.surface.blit(label, place := label.get_rect(**anchor))
        return place

    def tag(self, words: str, size: float, colour: str, background: str, within: Rect, **anchor: Any) -> Rect:
        """Text on a patch of colour, moved as far as needed to stay `within` an area."""
        label = self.rendered(words, size, colour, True, within.w - 2 * size * self.unit)
        patch = label.get_rect().inflate(size * self.unit, 0.3 * size * self.unit).move_to(**anchor).clamp(within)
        self.card(patch, background, 0.35 * size)
        self.surface.blit(label, label.get_rect(center=patch.center))
        return patch

    def rgb(self) -> Array:
        """A copy as uint8[height, width, 3]."""
        picture = np.empty((*self.pixels.shape, 3), np.uint8)
        copy_as_rgb(self.pixels.ravel(), picture.ravel())
        return picture
