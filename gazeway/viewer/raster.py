"""Filled polygons with smooth edges and transparency. pygame's own have neither, and snap to whole pixels."""

import numpy as np

from gazeway.core.kernel import entry, kernel
from gazeway.core.records import Array

SCANS = 8  # lines across each row of pixels
SHARE = 32  # of a pixel's coverage for each of them
FULL = SCANS * SHARE


@entry
def fill_polygons(pixels: Array, clip: tuple[int, int, int, int], polygons: Array, colours: Array) -> None:
    """Paint `polygons[n, corner, xy]` in order, each in its 0xAARRGGBB colour, inside (left, top, right, bottom)."""
    left, top, right, bottom = clip
    steps = np.zeros(right + 2, np.int64)  # the change of coverage from each pixel to the next
    for index in range(len(polygons)):
        corners = polygons[index]
        if corners[:, 0].max() > left and corners[:, 0].min() < right:
            for row in range(int(max(corners[:, 1].min(), top)), int(min(corners[:, 1].max() + 1, bottom))):
                first, last = _cross_row(steps, corners, row, left, right)
                _blend_row(pixels[row], steps, first, min(last + 1, right), int(colours[index]))
                steps[first : last + 1] = 0


@kernel
def _cross_row(steps: Array, corners: Array, row: int, left: int, right: int) -> tuple[int, int]:
    """Add to `steps` where the edges cross the row, and return the first and last pixel touched."""
    first, last = right, left
    x0, y0 = corners[-1, 0], corners[-1, 1]
    for corner in range(len(corners)):
        x1, y1 = corners[corner, 0], corners[corner, 1]
        if y0 != y1 and min(y0, y1) < row + 1 and max(y0, y1) > row:
            slope, sign = (x1 - x0) / (y1 - y0), 1 if y1 > y0 else -1
            for scan in range(SCANS):
                y = row + (scan + 0.5) / SCANS
                if (y0 <= y) != (y1 <= y):
                    column, part = divmod(int(SHARE * min(max(x0 + slope * (y - y0), left), right)), SHARE)
                    steps[column] += sign * (SHARE - part)
                    steps[column + 1] += sign * part
                    first, last = min(first, column), max(last, column + 1)
        x0, y0 = x1, y1
    return first, last


@kernel
def _blend_row(pixels: Array, steps: Array, first: int, stop: int, colour: int) -> None:
    """Two channels share each multiplication, with a spare byte between them."""
    opacity = (colour >> 24) + (colour >> 31)
    red_blue, alpha_green = colour & 0xFF00FF, (colour >> 8) & 0xFF | 0xFF0000
    coverage = 0
    for column in range(first, stop):
        coverage += steps[column]
        new = min(abs(coverage), FULL) * opacity >> 8
        if new == FULL:
            pixels[column] = colour
        elif new:
            old, under = FULL - new, int(pixels[column])
            low = (red_blue * new + (under & 0xFF00FF) * old) >> 8
            high = alpha_green * new + ((under >> 8) & 0xFF00FF) * old
            pixels[column] = low & 0xFF00FF | high & 0xFF00FF00
