"""What both methods of identifying eye movements are made of: frames of gaze, and lines fitted through them."""

import math
from enum import IntEnum

from gazeway.core.enums import names_of
from gazeway.core.kernel import kernel
from gazeway.core.records import Record, Row
from gazeway.data.sensors import Sample


class MovementKind(IntEnum):
    FIXATION = 0
    SACCADE = 1
    PURSUIT = 2
    MISSING = 3


MOVEMENTS = names_of(MovementKind)

KEPT_FRAMES = 8
SHORTEST_STEP = 0.014  # s; faster recordings are thinned to about 60 Hz
LONGEST_STEP = 0.26  # s; samples further apart say nothing of the eye's velocity
LONGEST_DROPOUT = 0.075  # s of lost gaze that a movement carries on through
TINY = 1e-12  # keeps a divisor above 0


class GazePoint(Record):
    """One direction of gaze, standing for the time from `start` to `end`, and the velocity that led to it."""

    time: float  # s
    start: float
    end: float
    yaw: float  # degrees
    pitch: float
    yaw_rate: float  # degrees/s; 0 unless `joined`
    pitch_rate: float
    speed: float
    seen: bool
    joined: bool  # whether it follows on from the frame before, with no gap between


class Trace(Record):
    """Running moments of a run of frames, from which their spread and least-squares line follow."""

    frames: float
    start: float  # s
    end: float
    time: float  # the means
    yaw: float
    pitch: float
    time_time: float  # sums of products of deviations from those means
    time_yaw: float
    time_pitch: float
    gaze_gaze: float  # yaw's and pitch's together


class Movement(Record):
    """An eye movement that has ended."""

    kind: MovementKind
    path: Trace


@kernel
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)  # several times faster than math.hypot


@kernel
def take_frame(frames: Row[GazePoint], taken: int, sample: Sample) -> bool:
    """Store `sample` as frame number `taken` of a ring, unless it is too soon or part of a brief dropout."""
    last = frames[(taken - 1) % KEPT_FRAMES]
    frame = frames[taken % KEPT_FRAMES]
    seen = math.isfinite(sample.gaze_yaw + sample.gaze_pitch)
    step = sample.time - last.time
    if last.seen and step < (SHORTEST_STEP if seen else LONGEST_DROPOUT):
        return False
    frame.time = sample.time
    frame.yaw = sample.gaze_yaw
    frame.pitch = sample.gaze_pitch
    frame.start = sample.time
    frame.end = sample.time + SHORTEST_STEP
    frame.seen = seen
    frame.joined = seen and last.seen and step <= LONGEST_STEP
    frame.yaw_rate = frame.pitch_rate = frame.speed = 0.0
    if frame.joined:
        frame.start = sample.time - step / 2
        last.end = frame.start
        frame.yaw_rate = (frame.yaw - last.yaw) / step
        frame.pitch_rate = (frame.pitch - last.pitch) / step
        frame.speed = length(frame.yaw_rate, frame.pitch_rate)
    return True


@kernel
def clear(trace: Trace) -> None:
    trace.frames = trace.start = trace.end = trace.time = trace.yaw = trace.pitch = 0.0
    trace.time_time = trace.time_yaw = trace.time_pitch = trace.gaze_gaze = 0.0


@kernel
def add_frame(trace: Trace, frame: GazePoint) -> None:
    _pool(trace, 1.0, frame.start, frame.end, frame.time, frame.yaw, frame.pitch)


@kernel
def add_trace(trace: Trace, later: Trace) -> None:
    if later.frames > 0:
        _pool(trace, later.frames, later.start, later.end, later.time, later.yaw, later.pitch)
        trace.time_time += later.time_time
        trace.time_yaw += later.time_yaw
        trace.time_pitch += later.time_pitch
        trace.gaze_gaze += later.gaze_gaze


@kernel
def _pool(trace: Trace, frames: float, start: float, end: float, time: float, yaw: float, pitch: float) -> None:
    """Chan's update of means and co-moments, which stays exact when the clock reads billions of seconds."""
    if trace.frames == 0:
        trace.start = start
    share = frames / (trace.frames + frames)
    weight = trace.frames * share
    time = time - trace.time
    yaw = yaw - trace.yaw
    pitch = pitch - trace.pitch
    trace.frames += frames
    trace.end = end
    trace.time += share * time
    trace.yaw += share * yaw
    trace.pitch += share * pitch
    trace.time_time += weight * time * time
    trace.time_yaw += weight * time * yaw
    trace.time_pitch += weight * time * pitch
    trace.gaze_gaze += weight * (yaw * yaw + pitch * pitch)


@kernel
def duration(trace: Trace) -> float:
    return trace.end - trace.start


@kernel
def drift_speed(trace: Trace) -> float:
    """The speed along the fitted line, in degrees/s; 0 for a single frame."""
    return length(trace.time_yaw, trace.time_pitch) / max(trace.time_time, TINY)


@kernel
def finish(movement: Movement, kind: MovementKind, trace: Trace) -> None:
    """Hand `trace` over to `movement`, and leave it empty."""
    movement.kind = kind
    clear(movement.path)
    add_trace(movement.path, trace)
    clear(trace)
