"""The road centre: the direction that a driver has looked in most, which a tracker's bias does not disturb."""

import math
from typing import Annotated

import numpy as np

from gazeway.analysis.movements.gaze_trace import length
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record
from gazeway.data.sensors import Sample

RADIUS = 8.0  # degrees; gaze this near the centre is on it
REACH = 24  # degrees from straight ahead within which the centre is sought, so that a phone cannot become it
BIN = 2  # degrees
BINS = 2 * REACH // BIN + 1


class Mode(Record):
    """A histogram of one angle, and its peak."""

    counts: Annotated[Array, (np.float32, BINS)]
    peak: int
    angle: float  # degrees


class RoadCentre(Record):
    """It starts as zeros."""

    yaw: Mode
    pitch: Mode


@kernel
def update_road_centre(centre: RoadCentre, sample: Sample) -> float:
    """Take one sample, and return its distance from the centre so far, in degrees; NaN while gaze is lost."""
    if not math.isfinite(sample.gaze_yaw + sample.gaze_pitch):
        return math.nan
    if abs(sample.gaze_yaw) < REACH and abs(sample.gaze_pitch) < REACH:
        _count(centre.yaw, sample.gaze_yaw)
        _count(centre.pitch, sample.gaze_pitch)
    return length(sample.gaze_yaw - centre.yaw.angle, sample.gaze_pitch - centre.pitch.angle)


@kernel
def _count(mode: Mode, angle: float) -> None:
    nearest = int((angle + REACH) / BIN + 0.5)
    mode.counts[nearest] += 1
    if mode.counts[nearest] >= mode.counts[mode.peak]:
        mode.peak = nearest
        mode.angle = nearest * BIN - REACH
