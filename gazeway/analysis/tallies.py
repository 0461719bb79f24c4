"""Running totals of eye movements, driving and glances. The totals of a window are those at its end less its start's.

Each kernel takes a state that starts as zeros, so the live loop and a recording run the same code.
"""

import math
from typing import Annotated

import numpy as np

from gazeway.analysis.eye_movement import Eye, Identification, last_movement, update_eye
from gazeway.analysis.gaze_trace import FIXATION, Movement, drift_speed, duration, length
from gazeway.analysis.road_centre import RADIUS, RoadCentre, update_road_centre
from gazeway.analysis.steering import ENTROPY_BINS, Wheel, entropy_bin, update_steering
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record
from gazeway.data.areas import GAZE_AREAS, UNKNOWN, is_road
from gazeway.data.sensors import Sample

LONG_GLANCE = 2.0  # s
LONGEST_LOSS = 0.5  # s of unknown area that a glance carries on through
SLOWEST_EYE_STEP = 0.11  # s; eye movements and blinks are not counted in slower recordings
AREA_COUNT = len(GAZE_AREAS)


class Clock(Record):
    time: float  # s, of the last sample
    interval: float  # s, before that sample
    step: float  # s that the sample stands for
    gap: bool  # whether samples are missing before it


@kernel
def tick(clock: Clock, time: float) -> None:
    """A sample stands for the time since the last, unless that is a gap: over 0.25 s and thrice the one before."""
    interval = time - clock.time
    clock.gap = interval > max(0.25, 3 * clock.interval)
    clock.step = clock.interval if clock.gap else max(interval, 0.0)
    clock.time = time
    if interval > 0:
        clock.interval = min(interval, 1.0) if clock.interval == 0 else min(interval, 3 * clock.interval)


class Moments(Record):
    weight: float
    total: float
    squares: float


@kernel
def add(moments: Moments, value: float, weight: float) -> None:
    if math.isfinite(value):
        moments.weight += weight
        moments.total += weight * value
        moments.squares += weight * value * value


class Totals(Record):
    """What the 13 measures of Liang, Reyes and Lee (2007) are computed from, and the steering entropy."""

    fixation_time: float  # s
    fixation_yaw: Moments  # degrees; each fixation counts once
    fixation_pitch: Moments
    pursuits: float
    pursuit_time: float  # s
    pursuit_distance: float  # degrees
    pursuit_speed: float  # degrees/s
    pursuit_left: float  # of unit vectors along the pursuits
    pursuit_up: float
    blinks: float
    blink_watch: float  # s in which a blink would have been seen
    steering: Moments  # degrees
    steering_error: Moments  # degrees, unsigned
    lane_offset: Moments  # m
    error_bins: Annotated[Array, (np.float64, ENTROPY_BINS)]


class Tally(Record):
    totals: Totals
    alpha: float  # degrees, the scale of `error_bins`, which stay empty until it is set
    blinking: bool
    clock: Clock
    wheel: Wheel
    eye: Eye


@kernel
def update_tally(tally: Tally, sample: Sample, how: Identification) -> None:
    tick(tally.clock, sample.time)
    totals, step = tally.totals, tally.clock.step
    if tally.clock.interval <= SLOWEST_EYE_STEP:
        if update_eye(tally.eye, sample, how):
            _add_movement(totals, last_movement(tally.eye, how))
        if math.isfinite(sample.blink):
            totals.blinks += sample.blink > 0 and not tally.blinking
            totals.blink_watch += step
            tally.blinking = sample.blink > 0
    add(totals.steering, sample.steering, step)
    add(totals.lane_offset, sample.lane_offset, step)
    error = update_steering(tally.wheel, sample)
    add(totals.steering_error, abs(error), 1.0)
    if tally.alpha > 0 and math.isfinite(error):
        totals.error_bins[entropy_bin(error, tally.alpha)] += 1


@kernel
def _add_movement(totals: Totals, movement: Movement) -> None:
    path = movement.path
    if movement.kind == FIXATION:
        totals.fixation_time += duration(path)
        add(totals.fixation_yaw, path.yaw, 1.0)
        add(totals.fixation_pitch, path.pitch, 1.0)
    else:
        totals.pursuits += 1
        totals.pursuit_time += duration(path)
        totals.pursuit_distance += drift_speed(path) * duration(path)
        totals.pursuit_speed += drift_speed(path)
        slope = max(length(path.time_yaw, path.time_pitch), 1e-12)
        totals.pursuit_left += path.time_yaw / slope
        totals.pursuit_up += path.time_pitch / slope


class Glance(Record):
    """The glance under way."""

    known: bool  # false at the start, and after a long loss
    area: int
    previous: int  # the area of the glance before, or UNKNOWN
    began: bool  # with this sample
    away: float  # s since the eyes left the road, over however many areas; 0 on it
    lost: float  # s since the area was last known


@kernel
def update_glance(glance: Glance, sample: Sample, clock: Clock) -> bool:
    """Take one sample, after `tick`. False if its area is unknown."""
    seen = 0 <= sample.area < AREA_COUNT
    glance.lost = 0.0 if seen else glance.lost + clock.step
    if clock.gap or glance.lost > LONGEST_LOSS:
        glance.known, glance.away = False, 0.0
    glance.began = seen and not (glance.known and sample.area == glance.area)
    if glance.began:
        glance.previous = glance.area if glance.known else UNKNOWN
        glance.known, glance.area = True, sample.area
    if seen:
        glance.away = 0.0 if is_road(sample.area) else glance.away + clock.step
    return seen


class GlanceTotals(Record):
    away_glances: float
    long_glances: float
    gaze_time: float  # s with a gaze direction
    centre_time: float  # s of that on the road centre
    area_time: Annotated[Array, (np.float64, AREA_COUNT)]  # s
    area_glances: Annotated[Array, (np.float64, AREA_COUNT)]
    transitions: Annotated[Array, (np.float64, (AREA_COUNT, AREA_COUNT))]  # from, to


class GlanceTally(Record):
    totals: GlanceTotals
    clock: Clock
    glance: Glance
    centre: RoadCentre


@kernel
def update_glance_tally(tally: GlanceTally, sample: Sample) -> None:
    tick(tally.clock, sample.time)
    totals, glance, step = tally.totals, tally.glance, tally.clock.step
    was_long = glance.away > LONG_GLANCE + 1e-6
    if update_glance(glance, sample, tally.clock):
        totals.area_time[glance.area] += step
        totals.long_glances += glance.away > LONG_GLANCE + 1e-6 and not was_long
    if glance.began:
        totals.area_glances[glance.area] += 1
        totals.away_glances += not is_road(glance.area) and (glance.previous == UNKNOWN or is_road(glance.previous))
        if glance.previous != UNKNOWN:
            totals.transitions[glance.previous, glance.area] += 1
    distance = update_road_centre(tally.centre, sample)
    if math.isfinite(distance):
        totals.gaze_time += step
        totals.centre_time += step * (distance <= RADIUS)
