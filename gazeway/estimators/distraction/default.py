"""The default's models: logistic regression on every measure, and again for recordings that lack some."""

import itertools
import math
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import sklearn
from scipy.special import logit
from threadpoolctl import threadpool_limits

from gazeway.core.records import Array
from gazeway.estimators.distraction.features import CONTRAST_COUNT, MEASURES, LevelRatio, columns_of
from gazeway.estimators.distraction.measures import Measure
from gazeway.estimators.learning import logistic, standardised
from gazeway.estimators.models import Model

ROWS_PER_PERSON = 30  # that are always learnt from; beyond those, one in THINNING is, since neighbours say the same
THINNING = 3
MOST_ROWS = 30_000
COST = 9.0  # the inverse penalty times the rows, for one person. It grows as the root of the people, not with the rows
LEAST_SCALE = 0.2  # a feature that hardly varied in training is not magnified beyond this
# An earlier task raises a driver's usual and high levels for minutes. Where the time after a task has no labels, a
# model would lean on them and linger, so their features are divided by this, which raises their penalty.
HISTORY_DISCOUNT = 3.0
HISTORY_RATIOS = (LevelRatio.LONG_OVER_USUAL, LevelRatio.LONG_OVER_HIGH)
ABSENCE_COST = 1  # a model that lacks one input is as good as one with this many fewer
FEWEST_OF_A_KIND = 100  # rows of each kind of task, for each to get a regression of its own
BEGUN_IN_TASK = 0.25  # the weight of a regression that ignores the driver's past, which may have been a task too
OVER_LOW = (LevelRatio.SHORT_OVER_LOW, LevelRatio.MEDIUM_OVER_LOW, LevelRatio.LONG_OVER_LOW)
TRUST_IN_LOAD = 0.5  # its signs carry over to other people and tasks less well than a phone's


class TaskKind(IntEnum):
    UNSTATED = 0
    VISUAL = 1
    MENTAL = 2


TASK_KINDS = {"phone": TaskKind.VISUAL, "cognitive": TaskKind.MENTAL}  # by the column `side_task`


class _Cause(NamedTuple):
    weights: Array  # of the rows, in its regression
    trust: float  # the share of its evidence that counts


_ON_TASK = (Measure.EYES_OFF_ROAD, Measure.TASK_SHARE)
_AREAS = (*_ON_TASK, Measure.MIRROR_SHARE, Measure.NO_AREA_SHARE)
_ANGLES = (
    Measure.OFF_CENTRE_SHARE,
    Measure.OFF_LEVEL_SHARE,
    Measure.LEVEL_CHANGE_SHARE,
    Measure.LOST_SHARE,
)
_STEERING = (Measure.STEERING_SPREAD, Measure.STEERING_RATE, Measure.STEERING_ACCELERATION)
_LANE = (Measure.LANE_SPREAD, Measure.LANE_RATE, Measure.LANE_ACCELERATION)
_SPEED = (Measure.SPEED_SPREAD, Measure.SPEED_DRIFT)
_CAR = (*_STEERING, *_LANE, *_SPEED)
# Only fast recordings give these.
_EYE_MOVEMENTS = (Measure.YAW_SPREAD, Measure.PITCH_SPREAD, Measure.FIXATION_RATE)
_FINE_STEERING = (Measure.STEERING_ERROR, Measure.REVERSAL_RATE)
_FAST_CAR = (*_CAR, *_FINE_STEERING)


def _recordings() -> Iterator[tuple[Measure, ...]]:
    """The measures of each model, from all of them down. What the nearest one lacks counts as its training mean."""
    whole_tracker = (*_AREAS, *_ANGLES, *_EYE_MOVEMENTS, Measure.BLINK_RATE, Measure.HEAD_TURN)
    fast = itertools.product([whole_tracker, (*_ANGLES, *_EYE_MOVEMENTS), ()], [_FAST_CAR, ()])
    slow = itertools.product(
        [(*_AREAS, *_ANGLES), _ANGLES, _AREAS, ()], [_CAR, (*_STEERING, *_SPEED), (*_LANE, *_SPEED), ()]
    )
    for eyes, car in (*fast, *slow):
        corrections = (Measure.CORRECTION,) if eyes and Measure.STEERING_RATE in car else ()
        yield (*eyes, *corrections, *car)
    yield (*_STEERING, *_FINE_STEERING, *_SPEED)
    yield _SPEED
    yield (Measure.HEAD_TURN,)


@threadpool_limits.wrap(1)  # the matrices are small, so on a busy machine threads only wait for each other
def fit_default(features: Array, positive: Array, tasks: Array | None, groups: Array | None, seed: int) -> list[Model]:
    """A model for each kind of recording that the data can tell apart. `tasks` holds each row's `TaskKind`."""
    people = 1 if groups is None else len(np.unique(groups))
    count = min(max(math.ceil(len(positive) / THINNING), ROWS_PER_PERSON * people), MOST_ROWS)
    rows = np.random.default_rng(seed).permutation(len(positive))[:count]
    rows = np.union1d(rows, [positive.argmax(), positive.argmin()])  # at least one of each class
    features = features[rows]
    positive = positive[rows]
    causes = _causes(positive, np.zeros(len(rows)) if tasks is None else tasks[rows])
    whole = standardised(features, columns_of(MEASURES))
    whole.scale = np.maximum(whole.scale, LEAST_SCALE)
    whole.scale[np.isin(whole.columns % CONTRAST_COUNT, HISTORY_RATIOS)] *= HISTORY_DISCOUNT
    inputs = whole.inputs(features).astype(np.float32)  # which fits in half the time
    cost = COST * math.sqrt(people) / len(rows)
    models: list[Model] = []
    for measures in _recordings():
        used = np.isin(whole.columns, columns_of(measures))
        if used.any() and not any(np.array_equal(whole.columns[used], model.columns) for model in models):
            lines = np.column_stack([_log_odds(inputs[:, used], positive, cause, cost) for cause in causes])
            if np.isin(columns_of(_ON_TASK), whole.columns[used]).all():
                basis = _present_levels(whole.columns[used]) * whole.scale[used, None].astype(np.float32)
                line = _log_odds(inputs[:, used] @ basis, positive, causes[0], cost)
                lines[0, 0] += math.log(1 - BEGUN_IN_TASK)
                lines = np.column_stack([lines, [line[0] + math.log(BEGUN_IN_TASK), *(basis @ line[1:])]])
            lines = lines.astype(float)
            weights = {"layer": lines[1:].copy(), "bias": lines[0].copy()}
            scaling = (whole.columns[used], whole.centre[used], whole.scale[used])
            models.append(Model("causes", *scaling, weights, base_rate=float(positive.mean())))
    return models


def _causes(positive: Array, tasks: Array) -> list[_Cause]:
    """A phone widens gaze and the path in the lane, and load narrows both, so one line would blur their signs."""
    is_visual = positive & (tasks == TaskKind.VISUAL)
    is_mental = positive & (tasks == TaskKind.MENTAL)
    if min(is_visual.sum(), is_mental.sum()) < FEWEST_OF_A_KIND:
        return [_Cause(np.ones(len(positive)), trust=1.0)]
    either = np.where(positive, 0.5 * (tasks == TaskKind.UNSTATED), 1.0)
    return [_Cause(either + is_visual, trust=1.0), _Cause(either + is_mental, trust=TRUST_IN_LOAD)]


def _present_levels(columns: Array) -> Array:
    """[column, level]: the sums of features in which the driver's past cancels, leaving the 3, 10 and 30 s means.

    They show a task that was under way when the trial began, which no comparison with that past can.
    """
    levels = []
    for measure in _ON_TASK:
        feature = [(columns == column).astype(np.float32) for column in columns_of([measure])]
        low = feature[LevelRatio.LEVEL] - feature[LevelRatio.LONG_OVER_LOW]
        levels += [low + feature[ratio] for ratio in OVER_LOW]
    return np.column_stack(levels)


def _log_odds(inputs: Array, positive: Array, cause: _Cause, cost: float) -> Array:
    """The intercept and the coefficients of a logistic regression, drawn towards the prior odds by a lack of trust."""
    rows = cause.weights > 0
    learner = logistic(cost, solver="newton-cholesky", tol=1e-3)
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        learner.fit(inputs[rows], positive[rows], sample_weight=cause.weights[rows])
    prior = logit(np.average(positive, weights=cause.weights))
    return np.append(prior + cause.trust * (learner.intercept_ - prior), cause.trust * learner.coef_)


def reads_no_gaze(model: Model) -> bool:
    return bool(np.isin(model.columns, columns_of(_FAST_CAR)).all())


def default_probability(models: list[Model], features: Array, absence_cost: int) -> Array:
    """Each row's probability, from the model that best fits the measures it has."""
    features = np.asarray(features)
    reads = np.zeros((features.shape[1], len(models)), np.float32)
    for number, model in enumerate(models):
        reads[model.columns, number] = 1
    absences = np.isnan(features).astype(np.float32) @ reads
    chosen = np.argmax(reads.sum(axis=0) - (1 + absence_cost) * absences, axis=1)
    probability = np.empty(len(features))
    for number in np.unique(chosen):
        probability[chosen == number] = models[number].probability(features[chosen == number])
    return probability
