"""The default method's measures: the glance under way, and this driver's own recent glances."""

import math

from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.data.areas import EYES_CLOSED, INSTRUMENTS, TASK, UNKNOWN, is_mirror, is_road
from gazeway.data.sensors import AutomationMode, Sample
from gazeway.estimators.attentiveness.waits import BRIEF_LOSS
from gazeway.estimators.features import ROUNDING, Features, elapsed

MEASURES = (
    "time_away",
    "time_in_area",
    "task_stay",
    "on_mirror_or_instruments",
    "eyes_closed",
    "gaze_unknown",
    "recent_stay",
    "recent_weight",
    "usual_stay",
    "usual_weight",
    "last_road_stay",
    "usual_road_stay",
    "road_share",
    "automated",
    "speed",
)
_SHORTEST = 0.1  # s; a shorter look at the road does not end a stay away
_TASK_STAY = 0.25  # s on the task that make a stay away a task stay
_RECENT, _USUAL = 0.7, 0.95  # the weight that older stays keep at each new one
_SHARE_MEMORY = 30.0  # s
_PRIOR_STAYS = 2.0  # with this many stays, the driver's own mean counts half


class Mean(Record):
    """A fading mean of the log lengths of stays."""

    total: float
    weight: float


class Stays(Record):
    recent: Mean
    usual: Mean


class Habits(Record):
    time: float  # s
    started: bool
    tracked: bool  # whether an area has ever been known
    area: int  # held through a brief loss
    in_area: float  # s
    lost: float  # s
    away: float  # s since the last look at the road
    on_task: float  # s of that
    on_road: float  # s
    last_on_road: float  # s
    road_time: float  # fading, as is `all_time`
    all_time: float
    task_stays: Stays
    other_stays: Stays
    road_stays: Mean
    automation: float
    speed: float


def habit_features() -> Features:
    return Features(MEASURES, Habits.zeros(1), follow_habits, read_habits)


@kernel
def _log_length(seconds: float) -> float:
    """0 for no time at all."""
    return math.log(1 + seconds / _SHORTEST)


@kernel
def _add(mean: Mean, seconds: float, fading: float) -> None:
    mean.total = fading * mean.total + _log_length(seconds)
    mean.weight = fading * mean.weight + 1


@kernel
def _is_task_stay(habits: Habits) -> bool:
    return habits.area == TASK or habits.on_task >= _TASK_STAY


@kernel
def _stays_like_this(habits: Habits) -> Stays:
    return habits.task_stays if _is_task_stay(habits) else habits.other_stays


@kernel
def _follow(habits: Habits, area: int, duration: float) -> None:
    habits.lost = habits.lost + duration if area == UNKNOWN else 0.0
    habits.tracked |= area != UNKNOWN
    if area != habits.area and (area != UNKNOWN or habits.lost > BRIEF_LOSS or not habits.tracked):
        habits.area = area
        habits.in_area = 0.0
    habits.in_area += duration
    if is_road(habits.area):
        habits.on_road += duration
        if habits.away > 0 and habits.on_road > _SHORTEST - ROUNDING:
            if habits.away > _SHORTEST + ROUNDING:
                _add(_stays_like_this(habits).recent, habits.away, _RECENT)
                _add(_stays_like_this(habits).usual, habits.away, _USUAL)
            habits.away = habits.on_task = 0.0
    else:
        if habits.on_road > _SHORTEST - ROUNDING:
            habits.last_on_road = habits.on_road
            _add(habits.road_stays, habits.on_road, _USUAL)
        habits.on_road = 0.0
        habits.away += duration
        habits.on_task += duration * (habits.area == TASK)
    fading = 1 - min(duration * (1 / _SHARE_MEMORY), 1.0)
    habits.road_time = fading * habits.road_time + duration * is_road(habits.area)
    habits.all_time = fading * habits.all_time + duration


@kernel
def follow_habits(habits: Habits, samples: Row[Sample], objects: Array, settings: float) -> None:
    for index in range(len(samples)):
        sample = samples[index]
        _follow(habits, sample.area, elapsed(habits, sample))
        habits.automation = sample.automation
        habits.speed = sample.speed


@kernel
def read_habits(habits: Habits, out: Array, settings: float) -> None:
    """A mean stay comes multiplied by its weight, 0 to 1; the forecast gives the rest to the population's mean."""
    area = habits.area
    stays = _stays_like_this(habits)
    out[0] = 0.0 if is_road(area) else _log_length(habits.away)
    out[1] = _log_length(habits.in_area)
    out[2] = _is_task_stay(habits)
    out[3] = is_mirror(area) or area == INSTRUMENTS
    out[4] = area == EYES_CLOSED
    out[5] = area == UNKNOWN
    out[6] = stays.recent.total / (stays.recent.weight + _PRIOR_STAYS)
    out[7] = stays.recent.weight / (stays.recent.weight + _PRIOR_STAYS)
    out[8] = stays.usual.total / (stays.usual.weight + _PRIOR_STAYS)
    out[9] = stays.usual.weight / (stays.usual.weight + _PRIOR_STAYS)
    out[10] = _log_length(habits.last_on_road) if habits.last_on_road else math.nan
    out[11] = habits.road_stays.total / habits.road_stays.weight if habits.road_stays.weight else math.nan
    out[12] = habits.road_time / habits.all_time
    out[13] = math.nan if math.isnan(habits.automation) else 1.0 * (habits.automation == AutomationMode.AUTOMATED)
    out[14] = habits.speed
