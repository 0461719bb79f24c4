"""The five phases of a takeover, and its performance, from what the car senses."""

import math
from enum import IntEnum
from typing import Any

import numpy as np
import pandas as pd

from gazeway.core.enums import names_of
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.data.arrays import TrialArrays
from gazeway.data.sensors import AutomationMode, Detection, Sample
from gazeway.estimators.awareness.surroundings import (
    CAR_LENGTH,
    CAR_WIDTH,
    LANE_WIDTH,
    LEFT,
    NOBODY,
    OWN_LANE,
    RIGHT,
    nearest,
    slot_of,
    time_to_collision,
)
from gazeway.estimators.features import GAZE_LOST, Features, elapsed

WHEEL_ON_LINE = (LANE_WIDTH - CAR_WIDTH) / 2  # m from the centre of the lane
LAST_MOMENT = 0.5  # s to collision at which phase 2 ends for a driver who has not left the lane
LONGEST_WAIT = 20.0  # s after the request at which it ends for one who stays in lane
SETTLING_TIME = 4.0  # s
ON = 0.5  # above which a channel of 0 and 1, perhaps resampled, is on
RIGHTMOST_LANE_EDGE = 0.5  # lanes are counted from the right, from 0
SMOOTH_LIMIT = 3.0  # m/s² of lateral acceleration; assumed
SAFE_TTC = 1.5  # s; assumed


class Phase(IntEnum):
    """The codes are the numbers of the phases in the paper, and the values of the feature `phase`."""

    IDLE = 0  # no takeover is under way
    REQUESTED = 1  # until the driver takes over
    PREPARING = 2  # until a wheel reaches the lane line
    CROSSING = 3  # until the car is within the new lane
    PASSING = 4  # until the obstacle is behind
    SETTLING = 5


class PhaseColumn(IntEnum):
    """Of the features `PHASES`. The last two are those of the takeover so far."""

    PHASE = 0
    TAKEOVER = 1  # its number, from 1
    SIDE = 2  # of the target lane
    PEAK_LATERAL_ACCELERATION = 3
    MIN_TTC = 4


class TakeoverPhases(Record):
    time: float  # s
    started: bool
    phase: Phase
    count: int  # takeovers begun so far
    began: float  # s, the time of the request
    phase_began: float  # s
    response: float  # s from the request to the takeover, or until now
    was_requested: bool
    was_automated: bool
    offset: float  # m from the centre of the lane, at the last sample that gave it
    side: int  # of the lane to move to
    signalled: bool
    obstacle: int  # its identity
    ttc: float  # s
    min_ttc: float  # s
    peak_lateral: float  # m/s²


@kernel
def is_phase_1_or_2(phase: Any) -> Any:
    """From the request until the car leaves its lane. `phase` is a code, or an array of them."""
    return (phase == Phase.REQUESTED) | (phase == Phase.PREPARING)


@kernel
def is_past_phase_2(phase: Any) -> Any:
    """From then until the takeover is over. `phase` is a code, or an array of them."""
    return (phase == Phase.CROSSING) | (phase == Phase.PASSING) | (phase == Phase.SETTLING)


@kernel
def follow_sample(state: TakeoverPhases, sample: Sample) -> float:
    """Move through the phases. Returns the time that the sample stands for."""
    first = not state.started
    duration = elapsed(state, sample)
    requested = sample.takeover_request > ON
    # Without the request's channel the takeover marks the start, and without either the recording does.
    took_over = (state.was_automated and sample.automation == AutomationMode.MANUAL) or (
        first and math.isnan(sample.automation)
    )
    if requested and not state.was_requested:
        _begin(state, sample, Phase.REQUESTED)
    elif took_over and state.phase == Phase.IDLE and math.isnan(sample.takeover_request):
        _begin(state, sample, Phase.PREPARING)
    state.was_requested = requested
    state.was_automated = sample.automation == AutomationMode.AUTOMATED
    new_lane = abs(sample.lane_offset - state.offset) > LANE_WIDTH / 2
    if not math.isnan(sample.lane_offset):
        state.offset = sample.lane_offset
    if state.phase == Phase.IDLE:
        return duration

    if abs(sample.lateral_acceleration) > state.peak_lateral:
        state.peak_lateral = abs(sample.lateral_acceleration)
    if state.phase == Phase.REQUESTED:
        state.response = sample.time - state.began
    if is_phase_1_or_2(state.phase) and abs(sample.indicator) > ON:
        state.side = LEFT if sample.indicator > 0 else RIGHT
        state.signalled = True

    if state.phase == Phase.REQUESTED and (not requested or sample.automation == AutomationMode.MANUAL):
        _enter(state, Phase.PREPARING)
    elif state.phase == Phase.PREPARING and (abs(sample.lane_offset) >= WHEEL_ON_LINE or new_lane):
        _enter(state, Phase.CROSSING)
    elif is_phase_1_or_2(state.phase) and (state.ttc < LAST_MOMENT or sample.time - state.began > LONGEST_WAIT):
        _enter(state, Phase.SETTLING)
    elif state.phase == Phase.CROSSING and abs(sample.lane_offset) < WHEEL_ON_LINE:
        _enter(state, Phase.PASSING)
    elif state.phase == Phase.SETTLING and sample.time - state.phase_began > SETTLING_TIME:
        _enter(state, Phase.IDLE)
    return duration


@kernel
def follow_objects(state: TakeoverPhases, objects: Row[Detection], sample: Sample) -> None:
    """Take in a step's object list: the time to collision, the obstacle and the target side."""
    if state.phase == Phase.IDLE:
        state.side = _target_side(objects, sample)
        return
    state.ttc = time_to_collision(objects, sample)
    state.min_ttc = min(state.min_ttc, state.ttc)
    if is_phase_1_or_2(state.phase):
        lead = nearest(objects, sample, OWN_LANE, ahead=True)
        state.obstacle = NOBODY if lead == NOBODY else objects[lead].object
        if not state.signalled:
            state.side = _target_side(objects, sample)
    elif state.phase == Phase.PASSING:
        slot = slot_of(objects, state.obstacle)
        if slot == NOBODY or objects[slot].x < -CAR_LENGTH or sample.time - state.phase_began > LONGEST_WAIT:
            _enter(state, Phase.SETTLING)


@kernel
def _target_side(objects: Row[Detection], sample: Sample) -> int:
    """Left from the rightmost lane, and right from any other; without a lane, the side that has a follower."""
    if math.isnan(sample.lane):
        return LEFT if nearest(objects, sample, LEFT, ahead=False) != NOBODY else RIGHT
    return LEFT if sample.lane < RIGHTMOST_LANE_EDGE else RIGHT


@kernel
def _begin(state: TakeoverPhases, sample: Sample, phase: Phase) -> None:
    _enter(state, phase)
    state.count += 1
    state.began = sample.time
    state.response = 0.0
    state.peak_lateral = 0.0
    state.signalled = False
    state.ttc = math.inf
    state.min_ttc = math.inf
    state.offset = sample.lane_offset
    state.obstacle = NOBODY
    state.side = state.side or RIGHT


@kernel
def _enter(state: TakeoverPhases, phase: Phase) -> None:
    state.phase = phase
    state.phase_began = state.time


@kernel
def update_phases(state: TakeoverPhases, samples: Row[Sample], objects: Row[Detection], settings: float) -> None:
    for index in range(len(samples)):
        follow_sample(state, samples[index])
    follow_objects(state, objects, samples[len(samples) - 1])


@kernel
def read_phases(state: TakeoverPhases, out: Array, settings: float) -> None:
    out[PhaseColumn.PHASE] = state.phase
    out[PhaseColumn.TAKEOVER] = state.count
    out[PhaseColumn.SIDE] = state.side
    out[PhaseColumn.PEAK_LATERAL_ACCELERATION] = state.peak_lateral
    out[PhaseColumn.MIN_TTC] = state.min_ttc


PHASES = Features(names_of(PhaseColumn), TakeoverPhases.zeros(1), update_phases, read_phases)


def phases(trial: TrialArrays) -> pd.DataFrame:
    """A row for each step: its `time`, `phase` (0 outside a takeover), the `takeover`'s number and the target `side`.

    `peak_lateral_acceleration` and `min_ttc` are those of the takeover so far.
    """
    times, rows = PHASES.of_trial(trial)
    return pd.DataFrame(np.column_stack([times, rows[:, :GAZE_LOST]]), columns=["time", *PHASES.measures])


def performed_well(peak_lateral: Array, min_ttc: Array, smooth: float = SMOOTH_LIMIT, safe: float = SAFE_TTC) -> Array:
    """Smooth steering, and a safe distance from every vehicle."""
    return (peak_lateral < smooth) & ~(min_ttc <= safe)
