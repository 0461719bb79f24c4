"""The default way to identify eye movements: two logistic regressions on cues scaled by the recording's own noise.

The first picks out saccades, frame by frame. The smooth stretches between them are cut into short blocks, and the
second calls each block fixation or pursuit, from the blocks before it and the five after it.
"""

import math
from typing import Annotated

import numpy as np

from gazeway.analysis.movements.gaze_trace import (
    FIXATION,
    KEPT_FRAMES,
    PURSUIT,
    GazePoint,
    Movement,
    Trace,
    add_frame,
    add_trace,
    clear,
    drift_speed,
    duration,
    finish,
    length,
    take_frame,
)
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.core.time import SAMPLE_RATE
from gazeway.data.sensors import Sample

SACCADE_CUES = (
    "constant",
    "speed_before",
    "speed_in",
    "speed_out",
    "speed_after",
    "speed_through",
    "straight_before",
    "straight_through",
    "straight_after",
    "noise",
    "step",
)
PURSUIT_CUES = ("constant", "drift", "extent_nearby", "late_speed_nearby", "catch_up_nearby", "saccade_share", "step")

FIRST_NOISE = 6.0  # degrees/s, assumed until the recording shows its own
LEAST_NOISE = 4.0  # degrees/s, that of the cleanest recordings that the weights were fitted to
NOISE_MEMORY = 120  # frames
SACCADE_MEMORY = 3.0  # s
BLOCK = 0.19  # s
BLOCKS_AROUND = 5
KEPT_BLOCKS = 16
NEARBY = 0.3  # s, over which a neighbouring block's weight falls to a quarter


class AdaptiveWeights(Record):
    saccade: Annotated[Array, (np.float64, len(SACCADE_CUES))]
    pursuit: Annotated[Array, (np.float64, len(PURSUIT_CUES))]


class Block(Record):
    """A short piece of a smooth stretch."""

    path: Trace
    stretch: int
    first: bool  # of its stretch, when the eye may still be settling
    extent: float  # log of the degrees that gaze spreads beyond its jitter, over this block and the two beside it
    speed: float  # their drift speed beyond what jitter gives, squashed into 0 to 1
    catch_up: float  # -1 to 1, how far the jump into this block ran with the drift on both sides of it


class Adaptive(Record):
    """The state of one eye's identification. It starts as zeros."""

    taken: int  # frames so far
    noise: float  # degrees/s, the typical change of velocity from frame to frame
    noise_frames: int
    step: float  # s, the typical time between frames
    saccade_time: float  # s in saccades, fading
    seen_time: float  # s of tracked gaze, fading
    in_saccade: bool  # of the frame two before the newest
    settling: bool  # whether the open block holds just the first frame after a saccade
    stretch: int  # counts the saccades and gaps
    closed: int  # blocks so far
    closed_at: float  # s
    kind: int  # of the movement under way
    under_way: Trace
    scratch: Trace
    movement: Movement
    saccade_cues: Annotated[Array, (np.float64, len(SACCADE_CUES))]
    pursuit_cues: Annotated[Array, (np.float64, len(PURSUIT_CUES))]
    frames: Annotated[Row[GazePoint], (GazePoint.dtype, KEPT_FRAMES)]
    blocks: Annotated[Row[Block], (Block.dtype, KEPT_BLOCKS)]


@kernel
def update_adaptive(state: Adaptive, sample: Sample, weights: AdaptiveWeights) -> bool:
    """Take one sample. True if `state.movement` now holds a fixation or pursuit, which ended about a second ago."""
    if not take_frame(state.frames, state.taken, sample):
        return False
    state.taken += 1
    _learn_noise(state)
    frame = _frame(state, 2)
    after_saccade = state.in_saccade
    state.in_saccade = stands_out(state) and _saccade_log_odds(state, weights) > 0
    if frame.seen:
        fading = 1 - state.step / SACCADE_MEMORY
        state.seen_time = fading * state.seen_time + state.step
        state.saccade_time = fading * state.saccade_time + state.step * state.in_saccade

    # Empty blocks close too, so that movements keep coming out while gaze is lost.
    breaks = state.in_saccade or not frame.joined
    closes = frame.time - state.closed_at >= BLOCK or (breaks and _block(state, 0).path.frames > 0)
    ended = closes and _close_block(state, frame.time, weights)
    state.stretch += breaks
    if frame.seen and not state.in_saccade:
        _extend_block(state, frame, breaks or after_saccade)
    return ended


@kernel
def _frame(state: Adaptive, back: int) -> GazePoint:
    return state.frames[(state.taken - 1 - back) % KEPT_FRAMES]


@kernel
def _block(state: Adaptive, back: int) -> Block:
    """A block, counted back from the open one."""
    return state.blocks[(state.closed - back) % KEPT_BLOCKS]


@kernel
def _dot(weights: Array, cues: Array) -> float:
    total = 0.0
    for cue in range(len(weights)):
        total += weights[cue] * cues[cue]
    return total


@kernel
def _learn_noise(state: Adaptive) -> None:
    """Running means of the time step and of the change in velocity, clipped so that saccades hardly count."""
    new = _frame(state, 0)
    last = _frame(state, 1)
    if state.taken == 1:
        state.noise = FIRST_NOISE
        state.step = 1 / SAMPLE_RATE
    if new.joined and last.joined:
        state.noise_frames = min(state.noise_frames + 1, NOISE_MEMORY)
        change = min(length(new.yaw_rate - last.yaw_rate, new.pitch_rate - last.pitch_rate), 2.5 * state.noise)
        state.noise = max(state.noise + (change - state.noise) / (state.noise_frames + 1), LEAST_NOISE)
        state.step += (new.time - last.time - state.step) / state.noise_frames


@kernel
def stands_out(state: Adaptive) -> bool:
    """Whether the frame two back moves fast enough, against the noise, to be weighed as a saccade."""
    return _frame(state, 2).seen and max(_frame(state, 2).speed, _frame(state, 1).speed) > 1.3 * state.noise


@kernel
def _saccade_log_odds(state: Adaptive, weights: AdaptiveWeights) -> float:
    before = _frame(state, 3)
    into = _frame(state, 2)
    out = _frame(state, 1)
    after = _frame(state, 0)
    cues = state.saccade_cues
    noise = state.noise
    through = length(into.yaw_rate + out.yaw_rate, into.pitch_rate + out.pitch_rate) / 2
    cues[0] = 1.0
    cues[1] = math.log(1 + before.speed / noise)
    cues[2] = math.log(1 + into.speed / noise)
    cues[3] = math.log(1 + out.speed / noise)
    cues[4] = math.log(1 + after.speed / noise)
    cues[5] = math.log(1 + through / noise)
    cues[6] = _straightness(before, into, noise)
    cues[7] = _straightness(into, out, noise)
    cues[8] = _straightness(out, after, noise)
    cues[9] = min(math.log(noise), 4.0)
    cues[10] = min(state.step * SAMPLE_RATE, 3.0)
    return _dot(weights.saccade, cues)


@kernel
def _straightness(first: GazePoint, second: GazePoint, noise: float) -> float:
    """The cosine between two velocities, shrunk towards 0 when they are no larger than the noise."""
    product = first.yaw_rate * second.yaw_rate + first.pitch_rate * second.pitch_rate
    return product / ((first.speed + noise) * (second.speed + noise))


@kernel
def _extend_block(state: Adaptive, frame: GazePoint, first: bool) -> None:
    block = _block(state, 0)
    if block.path.frames == 0:
        block.stretch = state.stretch
        block.first = first
        state.closed_at = frame.start
    elif state.settling:  # the eye wobbles as it lands, so a stretch's first frame stays out of its line
        frame.start = block.path.start
        clear(block.path)
    state.settling = first
    add_frame(block.path, frame)


@kernel
def _close_block(state: Adaptive, now: float, weights: AdaptiveWeights) -> bool:
    """Open the next block, and label the one that now has enough blocks after it. True if that ends a movement."""
    state.closed += 1
    state.closed_at = now
    clear(_block(state, 0).path)
    _describe_block(state, 2)
    block = _block(state, 1 + BLOCKS_AROUND)
    ended = False
    kind = FIXATION
    if block.path.frames > 0 and _pursuit_log_odds(state, 1 + BLOCKS_AROUND, weights) > 0:
        kind = PURSUIT
    if state.under_way.frames > 0 and (block.path.frames == 0 or block.first or kind != state.kind):
        finish(state.movement, state.kind, state.under_way)
        ended = True
    state.kind = kind
    add_trace(state.under_way, block.path)
    return ended


@kernel
def _jitter(state: Adaptive) -> float:
    """The SD of gaze on each axis, in degrees, that white noise needs to change the velocity by `state.noise`."""
    return state.noise * state.step / 3


@kernel
def _stretch_around(state: Adaptive, back: int, reach: int) -> Trace:
    """A block together with those of the same stretch within `reach` blocks of it."""
    clear(state.scratch)
    for other in range(back + reach, back - reach - 1, -1):
        if _block(state, other).stretch == _block(state, back).stretch:
            add_trace(state.scratch, _block(state, other).path)
    return state.scratch


@kernel
def _describe_block(state: Adaptive, back: int) -> None:
    block = _block(state, back)
    around = _stretch_around(state, back, 1)
    jitter_variance = 2 * _jitter(state) ** 2
    block.extent = math.log(0.05 + math.sqrt(max(0.0, around.gaze_gaze / max(around.frames, 1) - jitter_variance)))
    speed = math.sqrt(max(0.0, drift_speed(around) ** 2 - jitter_variance / max(around.time_time, 1e-12)))
    block.speed = speed / (speed + 2)
    after = block.path
    before = _block(state, back + 1).path
    block.catch_up = 0.0
    if block.first and before.frames > 0:
        jump_yaw, jump_pitch = after.yaw - before.yaw, after.pitch - before.pitch
        drift_yaw, drift_pitch = after.time_yaw + before.time_yaw, after.time_pitch + before.time_pitch
        drift = length(drift_yaw, drift_pitch) + 2 * (after.time_time + before.time_time) + 1e-12
        block.catch_up = (
            (drift_yaw * jump_yaw + drift_pitch * jump_pitch) / drift / (length(jump_yaw, jump_pitch) + 0.3)
        )


@kernel
def _pursuit_log_odds(state: Adaptive, back: int, weights: AdaptiveWeights) -> float:
    total = extent = late_total = late_speed = jumps = catch_up = 0.0
    for other in range(2, KEPT_BLOCKS):
        block = _block(state, other)
        nearness = 1 / (1 + abs(block.path.time - _block(state, back).path.time) / NEARBY) ** 2
        weight = nearness * duration(block.path)
        total += weight
        extent += weight * block.extent
        if not block.first:
            late_total += weight
            late_speed += weight * block.speed
        elif block.path.frames > 0:
            jumps += nearness
            catch_up += nearness * block.catch_up
    stretch = _stretch_around(state, back, BLOCKS_AROUND)
    cues = state.pursuit_cues
    cues[0] = 1.0
    cues[1] = math.log(1 + drift_speed(stretch) * math.sqrt(stretch.time_time) / (1.4 * _jitter(state) + 0.02))
    cues[2] = extent / total
    cues[3] = late_speed / (late_total + 0.02)
    cues[4] = catch_up / (jumps + 0.2)
    cues[5] = min((state.saccade_time + 0.03) / (state.seen_time + 0.3), 0.13)
    cues[6] = min(state.step * SAMPLE_RATE, 3.0)
    return _dot(weights.pursuit, cues)
