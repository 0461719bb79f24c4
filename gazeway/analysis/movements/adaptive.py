"""The default way to identify eye movements: two logistic regressions on features scaled by the recording's own noise.

The first picks out saccades, frame by frame. The smooth stretches between them are cut into short blocks, and the
second calls each block fixation or pursuit, from the blocks before it and the five after it.
"""

import math
from enum import IntEnum
from typing import Annotated

import numpy as np

from gazeway.analysis.movements.gaze_trace import (
    KEPT_FRAMES,
    TINY,
    GazePoint,
    Movement,
    MovementKind,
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
from gazeway.core.enums import names_of
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.core.time import SAMPLE_RATE
from gazeway.data.sensors import Sample


class SaccadeFeature(IntEnum):
    """Of the four velocities around a frame: before it, into it, out of it and after it."""

    CONSTANT = 0
    SPEED_BEFORE = 1
    SPEED_IN = 2
    SPEED_OUT = 3
    SPEED_AFTER = 4
    SPEED_THROUGH = 5
    STRAIGHT_BEFORE = 6
    STRAIGHT_THROUGH = 7
    STRAIGHT_AFTER = 8
    NOISE = 9
    STEP = 10


class PursuitFeature(IntEnum):
    CONSTANT = 0
    DRIFT = 1
    EXTENT_NEARBY = 2
    LATE_SPEED_NEARBY = 3
    CATCH_UP_NEARBY = 4
    SACCADE_SHARE = 5
    STEP = 6


SACCADE_FEATURES = names_of(SaccadeFeature)
PURSUIT_FEATURES = names_of(PursuitFeature)

FIRST_NOISE = 6.0  # degrees/s, assumed until the recording shows its own
LEAST_NOISE = 4.0  # degrees/s, that of the cleanest recordings that the weights were fitted to
NOISE_MEMORY = 120  # frames
SACCADE_MEMORY = 3.0  # s
BLOCK = 0.19  # s
BLOCKS_AROUND = 5
KEPT_BLOCKS = 16
NEARBY = 0.3  # s, over which a neighbouring block's weight falls to a quarter

# These shape the features that the weights were fitted to. After a change, run scripts/fit_eye_movements.py.
NOISE_CLIP = 2.5  # times the noise, the most that one change of velocity adds to it
SACCADE_GATE = 1.3  # times the noise; a slower frame is no saccade
NOISE_PER_JITTER = 3  # white jitter of 1 degree changes the velocity by about this many degrees a step
MOST_LOG_NOISE = 4.0  # the features are capped where the fitted recordings end
MOST_RELATIVE_STEP = 3.0  # times that of 60 Hz
MOST_SACCADE_SHARE = 0.13
LEAST_EXTENT = 0.05  # degrees
HALF_SPEED = 2  # degrees/s of drift that are squashed to one half
SMALL_JUMP = 0.3  # degrees; the direction of a jump this small counts half
JITTER_SPREAD = 1.4  # the SD of gaze on both axes, over that on one
LEAST_SPREAD = 0.02  # degrees
PRIOR_LATE_TIME = 0.02  # s of no drift, which shrink the mean speed where there is little to go by
PRIOR_JUMPS = 0.2  # likewise, for the mean catch-up
PRIOR_SACCADE_TIME = 0.03  # s in saccades, out of PRIOR_SEEN_TIME
PRIOR_SEEN_TIME = 0.3  # s


class AdaptiveWeights(Record):
    saccade: Annotated[Array, (np.float64, len(SACCADE_FEATURES))]
    pursuit: Annotated[Array, (np.float64, len(PURSUIT_FEATURES))]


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
    kind: MovementKind  # of the movement under way
    under_way: Trace
    scratch: Trace
    movement: Movement
    saccade_features: Annotated[Array, (np.float64, len(SACCADE_FEATURES))]
    pursuit_features: Annotated[Array, (np.float64, len(PURSUIT_FEATURES))]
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
    state.in_saccade = may_be_saccade(state) and _saccade_log_odds(state, weights) > 0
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
def _dot(weights: Array, features: Array) -> float:
    total = 0.0
    for feature in range(len(weights)):
        total += weights[feature] * features[feature]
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
        change = length(new.yaw_rate - last.yaw_rate, new.pitch_rate - last.pitch_rate)
        change = min(change, NOISE_CLIP * state.noise)
        state.noise = max(state.noise + (change - state.noise) / (state.noise_frames + 1), LEAST_NOISE)
        state.step += (new.time - last.time - state.step) / state.noise_frames


@kernel
def may_be_saccade(state: Adaptive) -> bool:
    """Whether the frame two back moves fast enough, against the noise, to be weighed as a saccade."""
    return _frame(state, 2).seen and max(_frame(state, 2).speed, _frame(state, 1).speed) > SACCADE_GATE * state.noise


@kernel
def _saccade_log_odds(state: Adaptive, weights: AdaptiveWeights) -> float:
    before = _frame(state, 3)
    into = _frame(state, 2)
    out = _frame(state, 1)
    after = _frame(state, 0)
    features = state.saccade_features
    noise = state.noise
    through = length(into.yaw_rate + out.yaw_rate, into.pitch_rate + out.pitch_rate) / 2
    features[SaccadeFeature.CONSTANT] = 1.0
    features[SaccadeFeature.SPEED_BEFORE] = math.log(1 + before.speed / noise)
    features[SaccadeFeature.SPEED_IN] = math.log(1 + into.speed / noise)
    features[SaccadeFeature.SPEED_OUT] = math.log(1 + out.speed / noise)
    features[SaccadeFeature.SPEED_AFTER] = math.log(1 + after.speed / noise)
    features[SaccadeFeature.SPEED_THROUGH] = math.log(1 + through / noise)
    features[SaccadeFeature.STRAIGHT_BEFORE] = _straightness(before, into, noise)
    features[SaccadeFeature.STRAIGHT_THROUGH] = _straightness(into, out, noise)
    features[SaccadeFeature.STRAIGHT_AFTER] = _straightness(out, after, noise)
    features[SaccadeFeature.NOISE] = min(math.log(noise), MOST_LOG_NOISE)
    features[SaccadeFeature.STEP] = min(state.step * SAMPLE_RATE, MOST_RELATIVE_STEP)
    return _dot(weights.saccade, features)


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
    kind = MovementKind.FIXATION
    if block.path.frames > 0 and _pursuit_log_odds(state, 1 + BLOCKS_AROUND, weights) > 0:
        kind = MovementKind.PURSUIT
    if state.under_way.frames > 0 and (block.path.frames == 0 or block.first or kind != state.kind):
        finish(state.movement, state.kind, state.under_way)
        ended = True
    state.kind = kind
    add_trace(state.under_way, block.path)
    return ended


@kernel
def _jitter(state: Adaptive) -> float:
    """The SD of gaze on each axis, in degrees, that white noise needs to change the velocity by `state.noise`."""
    return state.noise * state.step / NOISE_PER_JITTER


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
    gaze_variance = around.gaze_gaze / max(around.frames, 1)
    block.extent = math.log(LEAST_EXTENT + math.sqrt(max(0.0, gaze_variance - jitter_variance)))
    speed = math.sqrt(max(0.0, drift_speed(around) ** 2 - jitter_variance / max(around.time_time, TINY)))
    block.speed = speed / (speed + HALF_SPEED)
    after = block.path
    before = _block(state, back + 1).path
    block.catch_up = 0.0
    if block.first and before.frames > 0:
        block.catch_up = _catch_up(before, after)


@kernel
def _catch_up(before: Trace, after: Trace) -> float:
    """The cosine between the jump from one block to the next and their drift, shrunk where either is small."""
    jump_yaw = after.yaw - before.yaw
    jump_pitch = after.pitch - before.pitch
    drift_yaw = after.time_yaw + before.time_yaw
    drift_pitch = after.time_pitch + before.time_pitch
    drift = length(drift_yaw, drift_pitch) + HALF_SPEED * (after.time_time + before.time_time) + TINY
    jump = length(jump_yaw, jump_pitch) + SMALL_JUMP
    return (drift_yaw * jump_yaw + drift_pitch * jump_pitch) / drift / jump


@kernel
def _pursuit_log_odds(state: Adaptive, back: int, weights: AdaptiveWeights) -> float:
    # Weighted sums over the blocks nearby. A late block is one that does not begin its stretch.
    total = 0.0
    extent = 0.0
    late_total = 0.0
    late_speed = 0.0
    jumps = 0.0
    catch_up = 0.0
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
    spread = JITTER_SPREAD * _jitter(state) + LEAST_SPREAD
    saccade_share = (state.saccade_time + PRIOR_SACCADE_TIME) / (state.seen_time + PRIOR_SEEN_TIME)
    features = state.pursuit_features
    features[PursuitFeature.CONSTANT] = 1.0
    features[PursuitFeature.DRIFT] = math.log(1 + drift_speed(stretch) * math.sqrt(stretch.time_time) / spread)
    features[PursuitFeature.EXTENT_NEARBY] = extent / total
    features[PursuitFeature.LATE_SPEED_NEARBY] = late_speed / (late_total + PRIOR_LATE_TIME)
    features[PursuitFeature.CATCH_UP_NEARBY] = catch_up / (jumps + PRIOR_JUMPS)
    features[PursuitFeature.SACCADE_SHARE] = min(saccade_share, MOST_SACCADE_SHARE)
    features[PursuitFeature.STEP] = min(state.step * SAMPLE_RATE, MOST_RELATIVE_STEP)
    return _dot(weights.pursuit, features)
