"""Gaze directions from vectors and from points on a screen. Angles are in degrees, with left and up positive."""

import math
import re
from dataclasses import dataclass

import numpy as np

from gazeway.core.errors import UserError
from gazeway.core.records import Array

SCREEN_FORMS = "--screen 1920x1080,53x30cm,65cm (pixels, size, distance) or --screen 1600x1200,103deg (pixels, width)"


@dataclass(frozen=True)
class Screen:
    """A flat picture whose centre is straight ahead. All lengths are in pixels, which need not be square."""

    width: float
    height: float
    distance_x: float
    distance_y: float

    def angles(self, x: Array, y: Array) -> tuple[Array, Array]:
        """The direction of a point that is counted from the top left."""
        return vector_angles(1.0, (self.width / 2 - x) / self.distance_x, (self.height / 2 - y) / self.distance_y)


def parse_screen(text: str) -> Screen:
    number = r"(\d+\.?\d*)"
    form = rf"{number}x{number}(?:px)?,(?:{number}deg|{number}x{number}cm,{number}cm)"
    found = re.fullmatch(form, text.replace(" ", "").lower())
    values = [float(value) for value in found.groups() if value] if found else []
    if not values or 0 in values or (len(values) == 3 and values[2] >= 180):
        raise UserError(f"The screen {text!r} is not understood. Write {SCREEN_FORMS}.")
    width, height, *rest = values
    if len(rest) == 1:
        distance = width / 2 / math.tan(math.radians(rest[0] / 2))
        return Screen(width, height, distance, distance)
    width_cm, height_cm, distance_cm = rest
    return Screen(width, height, distance_cm * width / width_cm, distance_cm * height / height_cm)


def vector_angles(ahead: Array | float, left: Array, up: Array) -> tuple[Array, Array]:
    """Yaw and pitch. A vector of no length has none."""
    level = np.hypot(ahead, left)
    known = np.hypot(level, up) > 0
    yaw = np.degrees(np.arctan2(left, ahead))
    pitch = np.degrees(np.arctan2(up, level))
    return np.where(known, yaw, np.nan), np.where(known, pitch, np.nan)


def cabin_angles(eye_yaw: Array, eye_pitch: Array, head_yaw: Array, head_pitch: Array) -> tuple[Array, Array]:
    """The direction of an eye in a head that is turned, and then raised. The head's roll is taken as 0."""
    yaw, pitch, raised = np.radians([eye_yaw, eye_pitch, head_pitch])
    ahead = np.cos(pitch) * np.cos(yaw)
    left = np.cos(pitch) * np.sin(yaw)
    up = np.sin(pitch)
    yaw, pitch = vector_angles(
        ahead * np.cos(raised) - up * np.sin(raised), left, ahead * np.sin(raised) + up * np.cos(raised)
    )
    return wrapped(yaw + head_yaw), pitch


def wrapped(degrees: Array) -> Array:
    return np.where(np.abs(degrees) > 180, (degrees + 180) % 360 - 180, degrees)
