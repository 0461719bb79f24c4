"""Outlines as arrays of corners, and figures made of several."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple, cast

import numpy as np

from gazeway.core.records import Array
from gazeway.viewer.drawing.style import argb

Part = tuple[Any, str] | tuple[Any, str, float]  # corners, colour and opacity

_ANGLES = np.linspace(0, 2 * np.pi, 33)
_CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
_CORNER_ARCS = np.concatenate([_CIRCLE[8 * quarter : 8 * quarter + 9 : 2] for quarter in range(4)])
_CORNER_SIGNS = np.repeat([(1, 1), (-1, 1), (-1, -1), (1, -1)], 5, axis=0)


class Figure(NamedTuple):
    """Coloured polygons, in the order in which they are painted."""

    polygons: Array  # [part, corner, axis]
    colours: Array  # [part]


def figure(parts: Iterable[Part]) -> Figure:
    """The parts, to be painted in order. Short outlines repeat their last corner."""
    parts = list(parts)
    corners = np.arange(max(len(part[0]) for part in parts))
    polygons = [np.asarray(part[0], float).take(corners, axis=0, mode="clip") for part in parts]
    return Figure(np.array(polygons), np.array([argb(*part[1:]) for part in parts], np.uint32))


def transformed(parts: Iterable[Part], move: Callable[[Array], Array]) -> list[Part]:
    """The parts, with `move` applied to the corners of each."""
    return [cast(Part, (move(np.asarray(part[0], float)), *part[1:])) for part in parts]


def oval(x: float, y: float, radius: float, height_radius: float | None = None) -> Array:
    """A circle about (x, y), or with a `height_radius` an ellipse."""
    return _CIRCLE * (radius, height_radius or radius) + (x, y)


def ring(x: float, y: float, radius: float, width: float) -> Array:
    """A circle's border, `width` thick."""
    return hollow(oval(x, y, radius), oval(x, y, radius - width))


@lru_cache(1024)
def box(x: float, y: float, width: float, height: float, radius: float = 0.0) -> Array:
    """A rectangle about the centre (x, y), with rounded corners."""
    radius = min(radius, width / 2, height / 2)
    corners = _CORNER_SIGNS * (width / 2 - radius, height / 2 - radius) + radius * _CORNER_ARCS + (x, y)
    return corners if radius else corners[::5].copy()


@lru_cache(1024)
def border(x: float, y: float, width: float, height: float, radius: float, line: float) -> Array:
    """The border of a `box`, `line` thick."""
    return hollow(
        box(x, y, width, height, radius), box(x, y, width - 2 * line, height - 2 * line, max(radius - line, 0))
    )


def hollow(outer: Array, inner: Array) -> Array:
    """One outline with a hole."""
    return np.concatenate([outer, outer[:1], inner[:1], inner[::-1]])


def strokes(points: Any, width: float) -> Array:
    """A line through `points`, as one quadrilateral for each piece. Pieces that touch a NaN are left out."""
    points = np.asarray(points, float)
    along = points[1:] - points[:-1]
    length = np.hypot(along[:, 0], along[:, 1])
    drawn = length > 0
    start, end = points[:-1][drawn], points[1:][drawn]
    across = along[drawn, ::-1] * (width / 2, -width / 2) / length[drawn, None]
    return np.stack([start + across, end + across, end - across, start - across], axis=1)


def bars(left: Any, right: Any, top: Any, bottom: Any) -> Array:
    """Upright rectangles, from edges that are numbers or arrays."""
    corners = np.empty((*np.broadcast(left, right, top, bottom).shape, 4, 2))
    corners[..., 0, 0] = corners[..., 3, 0] = left
    corners[..., 1, 0] = corners[..., 2, 0] = right
    corners[..., 0, 1] = corners[..., 1, 1] = top
    corners[..., 2, 1] = corners[..., 3, 1] = bottom
    return corners.reshape(-1, 4, 2)
