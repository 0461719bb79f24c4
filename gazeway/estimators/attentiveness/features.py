"""The default method's features: the glance under way, and this driver's own recent glances.

An off-road glance here is all the time between two looks at the road, in however many areas. The names of the
features, which saved models hold, call a glance a "stay".
"""

import math
from enum import IntEnum

from gazeway.core.enums import names_of
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.data.areas import EYES_CLOSED, INSTRUMENTS, TASK, UNKNOWN, is_mirror, is_road
from gazeway.data.glances import MIN_DURATION, Glance, glance_area, update_glance
from gazeway.data.sensors import AutomationMode, Sample
from gazeway.estimators.attentiveness.waits import BRIEF_LOSS
from gazeway.estimators.features import ROUNDING, Features, elapsed

SHORTEST_GLANCE = MIN_DURATION  # s; a shorter look at the road does not end an off-road glance
TASK_TIME = 0.25  # s on the task that make an off-road glance a task glance
RECENT_FADING = 0.7  # the weight that older glances keep at each new one
USUAL_FADING = 0.95
SHARE_MEMORY = 30.0  # s
PRIOR_GLANCES = 2.0  # with this many glances, the driver's own mean counts half


class HistoryMeasure(IntEnum):
    """The columns. Durations are logarithms."""

    TIME_AWAY = 0
    TIME_IN_AREA = 1
    TASK_STAY = 2  # whether this is a task glance
    ON_MIRROR_OR_INSTRUMENTS = 3
    EYES_CLOSED = 4
    GAZE_UNKNOWN = 5
    RECENT_STAY = 6  # the mean of recent glances of this kind, times its weight
    RECENT_WEIGHT = 7  # 0 to 1; the forecast gives the rest to the population's mean
    USUAL_STAY = 8  # the same over many more glances
    USUAL_WEIGHT = 9
    LAST_ROAD_STAY = 10
    USUAL_ROAD_STAY = 11
    ROAD_SHARE = 12
    AUTOMATED = 13
    SPEED = 14


MEASURES = names_of(HistoryMeasure)


class FadingMean(Record):
    """Of the log durations of glances."""

    total: float
    weight: float


class GlanceMeans(Record):
    recent: FadingMean
    usual: FadingMean


class GlanceHistory(Record):
    time: float  # s
    started: bool
    glance: Glance
    area: int  # held through a brief loss
    in_area: float  # s
    away: float  # s since the last look at the road
    on_task: float  # s of that
    on_road: float  # s
    last_on_road: float  # s
    road_time: float  # s, fading, as is `all_time`
    all_time: float
    task_glances: GlanceMeans
    other_glances: GlanceMeans
    road_glances: FadingMean
    automation: float
    speed: float


def default_features() -> Features:
    return Features(MEASURES, GlanceHistory.zeros(1), update_history, read_history)


@kernel
def update_history(history: GlanceHistory, samples: Row[Sample], objects: Array, settings: float) -> None:
    for index in range(len(samples)):
        sample = samples[index]
        duration = elapsed(history, sample)
        _follow_area(history, sample.area, duration)
        _follow_glance(history, duration)
        fading = 1 - min(duration * (1 / SHARE_MEMORY), 1.0)
        history.road_time = fading * history.road_time + duration * is_road(history.area)
        history.all_time = fading * history.all_time + duration
        history.automation = sample.automation
        history.speed = sample.speed


@kernel
def read_history(history: GlanceHistory, out: Array, settings: float) -> None:
    area = history.area
    recent = _glances_like_this(history).recent
    usual = _glances_like_this(history).usual
    road = history.road_glances
    is_automated = history.automation == AutomationMode.AUTOMATED
    out[HistoryMeasure.TIME_AWAY] = 0.0 if is_road(area) else _log_duration(history.away)
    out[HistoryMeasure.TIME_IN_AREA] = _log_duration(history.in_area)
    out[HistoryMeasure.TASK_STAY] = _is_task_glance(history)
    out[HistoryMeasure.ON_MIRROR_OR_INSTRUMENTS] = is_mirror(area) or area == INSTRUMENTS
    out[HistoryMeasure.EYES_CLOSED] = area == EYES_CLOSED
    out[HistoryMeasure.GAZE_UNKNOWN] = area == UNKNOWN
    out[HistoryMeasure.RECENT_STAY] = recent.total / (recent.weight + PRIOR_GLANCES)
    out[HistoryMeasure.RECENT_WEIGHT] = recent.weight / (recent.weight + PRIOR_GLANCES)
    out[HistoryMeasure.USUAL_STAY] = usual.total / (usual.weight + PRIOR_GLANCES)
    out[HistoryMeasure.USUAL_WEIGHT] = usual.weight / (usual.weight + PRIOR_GLANCES)
    out[HistoryMeasure.LAST_ROAD_STAY] = _log_duration(history.last_on_road) if history.last_on_road else math.nan
    out[HistoryMeasure.USUAL_ROAD_STAY] = road.total / road.weight if road.weight else math.nan
    out[HistoryMeasure.ROAD_SHARE] = history.road_time / history.all_time
    out[HistoryMeasure.AUTOMATED] = math.nan if math.isnan(history.automation) else 1.0 * is_automated
    out[HistoryMeasure.SPEED] = history.speed


@kernel
def _follow_area(history: GlanceHistory, area: int, duration: float) -> None:
    update_glance(history.glance, area, duration, BRIEF_LOSS, 0.0)  # the settings that saved models were trained with
    if glance_area(history.glance) != history.area:
        history.area = glance_area(history.glance)
        history.in_area = 0.0
    history.in_area += duration


@kernel
def _follow_glance(history: GlanceHistory, duration: float) -> None:
    """Time the glance under way, and add the one that has ended to its means."""
    if is_road(history.area):
        history.on_road += duration
        if history.away > 0 and history.on_road > SHORTEST_GLANCE - ROUNDING:
            if history.away > SHORTEST_GLANCE + ROUNDING:
                _add(_glances_like_this(history).recent, history.away, RECENT_FADING)
                _add(_glances_like_this(history).usual, history.away, USUAL_FADING)
            history.away = 0.0
            history.on_task = 0.0
    else:
        if history.on_road > SHORTEST_GLANCE - ROUNDING:
            history.last_on_road = history.on_road
            _add(history.road_glances, history.on_road, USUAL_FADING)
        history.on_road = 0.0
        history.away += duration
        history.on_task += duration * (history.area == TASK)


@kernel
def _is_task_glance(history: GlanceHistory) -> bool:
    return history.area == TASK or history.on_task >= TASK_TIME


@kernel
def _glances_like_this(history: GlanceHistory) -> GlanceMeans:
    return history.task_glances if _is_task_glance(history) else history.other_glances


@kernel
def _add(mean: FadingMean, seconds: float, fading: float) -> None:
    mean.total = fading * mean.total + _log_duration(seconds)
    mean.weight = fading * mean.weight + 1


@kernel
def _log_duration(seconds: float) -> float:
    """0 for no time at all."""
    return math.log(1 + seconds / SHORTEST_GLANCE)
