"""What the gaze says of the driver, and whether it can be trusted."""

import math

from gazeway.core.kernel import kernel
from gazeway.core.records import Record
from gazeway.data.areas import EYES_CLOSED, LEFT_MIRROR, LEFT_WINDOW, RIGHT_MIRROR, RIGHT_WINDOW, UNKNOWN, is_road
from gazeway.data.sensors import Sample
from gazeway.estimators.features import elapsed

SHARE_MEMORY = 10.0  # s over which the share of time off the road is averaged
BRIDGED = 0.5  # s of lost gaze through which a look at the road carries on


class Attention(Record):
    time: float  # s
    started: bool
    away: float  # s of this look away from the road
    share_away: float
    left_checked_at: float  # s, the last look into that side's mirror or window
    right_checked_at: float
    lost: float  # s without an area
    stale: float  # s since the tracker last gave a new reading
    yaw: float  # that reading
    pitch: float


@kernel
def follow_gaze(attention: Attention, sample: Sample) -> None:
    """No eye holds perfectly still for long, so a reading that does is frozen."""
    duration = elapsed(attention, sample)
    attention.lost = attention.lost + duration if sample.area == UNKNOWN else 0.0
    is_away = attention.away > 0 if 0 < attention.lost < BRIDGED else not is_road(sample.area)
    attention.away = (attention.away + duration) * is_away
    attention.share_away += (is_away - attention.share_away) * min(duration * (1 / SHARE_MEMORY), 1.0)
    if sample.area in (LEFT_MIRROR, LEFT_WINDOW):
        attention.left_checked_at = sample.time
    elif sample.area in (RIGHT_MIRROR, RIGHT_WINDOW):
        attention.right_checked_at = sample.time
    attention.stale += duration
    is_new = sample.gaze_yaw != attention.yaw or sample.gaze_pitch != attention.pitch
    if sample.area == EYES_CLOSED:
        attention.stale = 0.0
    elif is_new and not math.isnan(sample.gaze_yaw):
        attention.stale = 0.0
        attention.yaw = sample.gaze_yaw
        attention.pitch = sample.gaze_pitch
