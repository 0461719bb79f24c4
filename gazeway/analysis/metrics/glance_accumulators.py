"""Running totals of glances, from kernels whose state starts as zeros."""

from gazeway.analysis.sample_clock import SampleClock
from gazeway.core.kernel import kernel
from gazeway.core.records import Record
from gazeway.data.areas import GAZE_AREAS, UNKNOWN, is_road
from gazeway.data.sensors import Sample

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
