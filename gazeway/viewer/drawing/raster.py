"""Filled polygons with smooth edges and transparency. pygame's own have neither, and snap to whole pixels."""

import math

import numpy as np

from gazeway.core.kernel import entry, kernel
from gazeway.core.records import Array

SCANS = 8  # scan lines across each row of pixels
SCAN_COVERAGE = 32  # of a pixel's coverage for each of them
FULL_COVERAGE = SCANS * SCAN_COVERAGE
U32, Index = np.uint32, np.uint64  # 32-bit sums, and indices that cannot be negative, let the loops vectorise

Clip = tuple[int, int, int, int]  # left, top, right, bottom


def coverage_buffer(width: int, height: int) -> Array:
    """Room for the change of coverage from each pixel to the next. `fill_polygons` leaves it blank again."""
    return np.zeros((height, width + 2), np.int16)


@entry
def fill_polygons(pixels: Array, changes: Array, clip: Clip, polygons: Array, colours: Array) -> None:
    """Paint `polygons[n, corner, xy]` in order, each in its 0xAARRGGBB colour."""
    left, top, right, bottom = clip
    firsts = np.full(bottom, right)  # the first and the last pixel of each row that edges touch
    lasts = np.zeros(bottom, np.int64)
    weights = np.empty(right + 2, U32)
    for index in range(len(polygons)):
        low_x, high_x, low_y, high_y = _bounds(polygons, index)
        if high_x > left and low_x < right and high_y > top and low_y < bottom:
            x0 = polygons[index, -1, 0]
            y0 = polygons[index, -1, 1]
            for corner in range(polygons.shape[1]):
                x1 = polygons[index, corner, 0]
                y1 = polygons[index, corner, 1]
                if y0 != y1:
                    _trace_edge(changes, firsts, lasts, clip, x0, y0, x1, y1)
                x0 = x1
                y0 = y1
            for row in range(int(max(low_y, top)), int(min(high_y + 1, bottom))):
                _weigh_row(weights, changes, row, firsts[row], lasts[row] + 1, colours[index])
                _blend_row(pixels, weights, row, firsts[row], min(lasts[row], right), colours[index])
                firsts[row] = right
                lasts[row] = 0


@entry
def place_polygons(polygons: Array, x: float, y: float, x_scale: float, y_scale: float, rotation: float) -> Array:
    """Turned anticlockwise by `rotation` radians, then scaled, then moved."""
    placed = np.empty_like(polygons)
    cos = math.cos(rotation)
    sin = math.sin(rotation)
    for index in range(polygons.shape[0]):
        for corner in range(polygons.shape[1]):
            along = polygons[index, corner, 0]
            down = polygons[index, corner, 1]
            placed[index, corner, 0] = x + x_scale * (cos * along + sin * down)
            placed[index, corner, 1] = y + y_scale * (cos * down - sin * along)
    return placed


@entry
def copy_as_rgb(pixels: Array, channels: Array) -> None:
    """From a flat array of 0xAARRGGBB to one with three bytes a pixel."""
    for pixel in range(len(pixels)):
        colour = pixels[Index(pixel)]
        channels[Index(3 * pixel)] = (colour >> 16) & 0xFF
        channels[Index(3 * pixel + 1)] = (colour >> 8) & 0xFF
        channels[Index(3 * pixel + 2)] = colour & 0xFF


@kernel
def _bounds(polygons: Array, index: int) -> tuple[float, float, float, float]:
    """Empty if a corner is not finite."""
    low_x = low_y = math.inf
    high_x = high_y = -math.inf
    for corner in range(polygons.shape[1]):
        x, y = polygons[index, corner, 0], polygons[index, corner, 1]
        if not abs(x) + abs(y) < 1e12:
            return math.inf, -math.inf, math.inf, -math.inf
        low_x, low_y = min(low_x, x), min(low_y, y)
        high_x, high_y = max(high_x, x), max(high_y, y)
    return low_x, high_x, low_y, high_y


@kernel
def _trace_edge(
    changes: Array, firsts: Array, lasts: Array, clip: Clip, x0: float, y0: float, x1: float, y1: float
) -> None:
    """Coverage steps up where an edge crosses a scan line downwards, and down where it crosses upwards."""
    left, top, right, bottom = clip
    slope = (x1 - x0) / (y1 - y0)
    sign = 1 if y1 > y0 else -1
    first_scan = math.ceil(max(min(y0, y1), top) * SCANS - 0.5)
    for scan in range(first_scan, math.ceil(min(max(y0, y1), bottom) * SCANS - 0.5)):
        x = int(SCAN_COVERAGE * min(max(x0 + slope * ((scan + 0.5) / SCANS - y0), left), right))
        row = Index(scan // SCANS)
        column = x // SCAN_COVERAGE
        part = x % SCAN_COVERAGE
        changes[row, Index(column)] += sign * (SCAN_COVERAGE - part)
        changes[row, Index(column + 1)] += sign * part
        firsts[row] = min(firsts[row], column)
        lasts[row] = max(lasts[row], column + 1)


@kernel
def _weigh_row(weights: Array, changes: Array, row: int, first: int, stop: int, colour: int) -> None:
    """The colour's weight in each pixel, from 0 to FULL_COVERAGE."""
    coverage = 0
    opacity = (int(colour) >> 24) + (int(colour) >> 31)  # from 0 to 256, so that 255 is opaque
    for column in range(Index(first), Index(stop)):
        coverage += int(changes[Index(row), column])
        changes[Index(row), column] = 0
        weights[column] = min(abs(coverage), FULL_COVERAGE) * opacity // FULL_COVERAGE


@kernel
def _blend_row(pixels: Array, weights: Array, row: int, first: int, stop: int, colour: int) -> None:
    """Two channels share each multiplication, with a spare byte between them."""
    red_blue = U32(colour & 0xFF00FF)
    alpha_green = U32((colour >> 8) & 0xFF | 0xFF0000)
    for column in range(Index(first), Index(stop)):
        under = pixels[Index(row), column]
        new = weights[column]
        old = U32(FULL_COVERAGE - new)
        low = U32(red_blue * new + U32(under & 0xFF00FF) * old)
        high = U32(alpha_green * new + U32((under >> 8) & 0xFF00FF) * old)
        pixels[Index(row), column] = (low >> 8) & 0xFF00FF | high & 0xFF00FF00
