"""Running totals of glances, from kernels whose state starts as zeros."""

import math
from typing import Annotated

import numpy as np

from gazeway.analysis.metrics.road_centre import RADIUS, RoadCentre, update_road_centre
from gazeway.analysis.sample_clock import SampleClock, tick
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record
from gazeway.data.areas import GAZE_AREAS, UNKNOWN, is_road
from gazeway.data.sensors import Sample

LONG_GLANCE = 2.0  # s
LONGEST_LOSS = 0.5  # s of unknown area that a glance carries on through
AREA_COUNT = len(GAZE_AREAS)


class Glance(Record):
    """The glance under way."""

    known: bool  # false at the start, and after a long loss
    area: int
    previous: int  # the area of the glance before, or UNKNOWN
    began: bool  # with this sample
    away: float  # s since the eyes left the road, over however many areas; 0 on it
    lost: float  # s since the area was last known


@kernel
def update_glance(glance: Glance, sample: Sample, clock: SampleClock) -> bool:
    """Take one sample, after `tick`. False if its area is unknown."""
    seen = 0 <= sample.area < AREA_COUNT
    glance.lost = 0.0 if seen else glance.lost + clock.step
    if clock.gap or glance.lost > LONGEST_LOSS:
        glance.known = False
        glance.away = 0.0
    glance.began = seen and not (glance.known and sample.area == glance.area)
    if glance.began:
        glance.previous = glance.area if glance.known else UNKNOWN
        glance.known = True
        glance.area = sample.area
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


class GlanceAccumulator(Record):
    totals: GlanceTotals
    clock: SampleClock
    glance: Glance
    centre: RoadCentre


@kernel
def update_glance_accumulator(tally: GlanceAccumulator, sample: Sample) -> None:
    tick(tally.clock, sample.time)
    totals = tally.totals
    glance = tally.glance
    step = tally.clock.step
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
