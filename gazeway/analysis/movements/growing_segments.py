"""Liang, Reyes and Lee's (2007) way to identify eye movements: segments that grow while one movement explains them.

Their likelihood curves survive only as a table of typical values. The ramps here are a reconstruction from it.
"""

import math
from typing import Annotated

from gazeway.analysis.movements.gaze_trace import (
    KEPT_FRAMES,
    GazePoint,
    Movement,
    MovementKind,
    Trace,
    add_frame,
    clear,
    finish,
    length,
    take_frame,
)
from gazeway.core.kernel import kernel
from gazeway.core.records import Record, Row
from gazeway.data.sensors import Sample

FIRST_SEGMENT = 6  # frames; published
SHORTEST_SEGMENT = 3  # frames; published
CUTOFF = 0.3  # the posterior that a movement must exceed; published


class Limits(Record):
    """Where each likelihood passes one half."""

    dispersion: float  # degrees, between a fixation and the rest
    pursuit_speed: float  # degrees/s from a segment's first frame to its last, between a fixation and a pursuit
    saccade_speed: float  # degrees/s from frame to frame, between a saccade and the rest


class Segment(Record):
    path: Trace
    first_time: float  # s
    first_yaw: float  # degrees
    first_pitch: float
    left: float  # the box that holds every frame
    right: float
    top: float
    bottom: float
    slowest: float  # degrees/s from frame to frame
    fastest: float


class Growing(Record):
    """The state of one eye's identification. It starts as zeros."""

    taken: int  # frames so far
    labelled: int  # those of them that belong to a movement already
    kind: MovementKind  # of the segment, while it has frames
    segment: Segment
    movement: Movement
    frames: Annotated[Row[GazePoint], (GazePoint.dtype, KEPT_FRAMES)]


@kernel
def update_growing(state: Growing, sample: Sample, limits: Limits) -> bool:
    """Take one sample. True if `state.movement` now holds a fixation or pursuit, which ended at most 7 frames ago."""
    if not take_frame(state.frames, state.taken, sample):
        return False
    state.taken += 1
    segment = state.segment
    frame = state.frames[state.labelled % KEPT_FRAMES]
    if segment.path.frames == 0:
        # The newest frame waits, since its end is known only with the next.
        if state.taken - state.labelled <= FIRST_SEGMENT or _begin(state, limits):
            return False
    elif frame.joined and _widen(segment, frame, limits) == state.kind:
        add_frame(segment.path, frame)
        state.labelled += 1
        return False
    finish(state.movement, state.kind, segment.path)
    return state.kind == MovementKind.FIXATION or state.kind == MovementKind.PURSUIT


@kernel
def _begin(state: Growing, limits: Limits) -> bool:
    """Identify the longest segment of up to six frames that can be. True if all six, so that it may grow."""
    segment = state.segment
    first = state.frames[state.labelled % KEPT_FRAMES]
    segment.first_time = first.time
    segment.first_yaw = first.yaw
    segment.first_pitch = first.pitch
    segment.left = segment.right = first.yaw
    segment.top = segment.bottom = first.pitch
    segment.slowest = math.inf
    segment.fastest = 0.0
    state.kind = MovementKind.PURSUIT if first.seen else MovementKind.MISSING
    frames = 1
    for count in range(2, FIRST_SEGMENT + 1):
        frame = state.frames[(state.labelled + count - 1) % KEPT_FRAMES]
        if not frame.joined:
            break
        kind = _widen(segment, frame, limits)
        if count < SHORTEST_SEGMENT:  # too short to judge by anything but speed
            state.kind = MovementKind.SACCADE if frame.speed > limits.saccade_speed else MovementKind.PURSUIT
            frames = count
        elif kind != MovementKind.MISSING:
            state.kind = kind
            frames = count
    clear(segment.path)
    for number in range(state.labelled, state.labelled + frames):
        add_frame(segment.path, state.frames[number % KEPT_FRAMES])
    state.labelled += frames
    return frames == FIRST_SEGMENT


@kernel
def _widen(segment: Segment, frame: GazePoint, limits: Limits) -> MovementKind:
    """Stretch the segment's bounds over `frame`, and return the movement that it then is, or MISSING."""
    segment.left = max(segment.left, frame.yaw)
    segment.right = min(segment.right, frame.yaw)
    segment.top = max(segment.top, frame.pitch)
    segment.bottom = min(segment.bottom, frame.pitch)
    segment.slowest = min(segment.slowest, frame.speed)
    segment.fastest = max(segment.fastest, frame.speed)
    distance = length(frame.yaw - segment.first_yaw, frame.pitch - segment.first_pitch)

    # Equal priors times the likelihoods of the dispersion give the priors for the velocity.
    dispersed = _above(length(segment.left - segment.right, segment.top - segment.bottom), limits.dispersion)
    fixation_prior = (1 - dispersed) / (1 + dispersed)
    moving_prior = dispersed / (1 + dispersed)  # of a pursuit, and of a saccade
    slow = 1 - _above(segment.fastest, limits.saccade_speed)
    directed = _above(distance / (frame.time - segment.first_time), limits.pursuit_speed)
    fixation = fixation_prior * slow
    pursuit = moving_prior * slow * directed
    saccade = moving_prior * _above(segment.slowest, limits.saccade_speed)

    best = max(fixation, pursuit, saccade)
    if best <= CUTOFF:
        return MovementKind.MISSING
    if best == fixation:
        return MovementKind.FIXATION
    return MovementKind.PURSUIT if best == pursuit else MovementKind.SACCADE


@kernel
def _above(value: float, limit: float) -> float:
    """A likelihood that rises from 0 at half of `limit` to 1 at one and a half times it."""
    return min(max(value / limit - 0.5, 0.0), 1.0)
