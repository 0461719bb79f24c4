"""What every estimator must do, as checks that run on a user's own too."""

import copy
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from gazeway.core.records import Array
from gazeway.data.arrays import TrialArrays, trial_arrays
from gazeway.data.dataset import Dataset
from gazeway.data.sensors import Detection
from gazeway.estimators import storage
from gazeway.estimators.base import Estimator
from gazeway.estimators.factory import is_fitted
from gazeway.estimators.features import GAZE_LOST, step_stops, without_channels

_TOLERANCE = 1e-9
_UNCOMPILED_STEPS = 20
_UNWRITTEN = -1.2345e300  # no measure has this value
_SINGLE_ROWS = 50
_LONG_LOSS = 10.0  # s without gaze, by which any estimator must call for an alert
_GAZE_CHANNELS = ("gaze_yaw", "gaze_pitch", "head_yaw", "head_pitch")


class _Case(NamedTuple):
    untrained: Estimator
    trained: Estimator
    data: Dataset
    trial: TrialArrays
    rows: Array  # the features after each step of `trial`


def check_estimator(estimator: Estimator, data: Dataset) -> None:
    """Check that an estimator can be trained, scored, saved and run as a monitor.

    It must follow scikit-learn's conventions, write each of its measures, train the same way twice, give a risk from
    0 to 1 even with measures missing, answer for each row without regard to the others, never read lost tracking as
    attention, and predict as before once it is copied or saved.

    Parameters
    ----------
    estimator : Estimator
        It is not changed: copies are trained.
    data : Dataset
        A few drivers to train on, with both outcomes of the label.

    Raises
    ------
    AssertionError
        With a line for each check that fails.

    Examples
    --------
    >>> import gazeway
    >>> from gazeway.estimators import Attentiveness
    >>> check_estimator(Attentiveness(), gazeway.generate("silent-failure", 4, workers=1))
    """
    trial = max(trial_arrays(data.select(data.drivers[:1]), estimator.reads_objects), key=lambda one: len(one.samples))
    trained = clone(estimator)
    trained.fit_features(data)
    if problem := _kernel_problem(trained, trial):  # first, since compiled code would write out of bounds
        raise AssertionError(f"{estimator.name} fails its checks:\n- {problem}")
    trained.fit(data)
    case = _Case(clone(estimator), trained, data, trial, trained.features().of_trial(trial)[1])
    problems = []
    for check in _CHECKS:
        try:
            problem = check(case)
        except Exception as error:  # the other checks still have something to say
            problem = f"{check.__doc__} This raised {type(error).__name__}: {error}"
        if problem:
            problems.append(f"- {problem}")
    if problems:
        raise AssertionError("\n".join([f"{estimator.name} fails its checks:", *problems]))


def _kernel_problem(estimator: Estimator, trial: TrialArrays) -> str | None:
    """Run the kernels as plain Python, which checks its indices."""
    features = estimator.features()
    state = features.initial.copy()[0]
    objects = trial.detections[0] if trial.detections.size else Detection.zeros(0)
    steps = np.split(trial.samples, step_stops(trial.samples["time"])[:-1])
    try:
        # Where Python raises for 1 / 0 or log(-1), compiled code gives an infinity or NaN.
        with np.errstate(all="ignore"), suppress(ArithmeticError, ValueError):
            for samples in steps[:_UNCOMPILED_STEPS]:
                out = np.full(len(features.measures), _UNWRITTEN)
                features.update(state, samples, objects, features.settings)
                features.read(state, out, features.settings)
                if len(unwritten := np.flatnonzero(out == _UNWRITTEN)):
                    return f"`read` does not write {features.measures[unwritten[0]]}. Write NaN where it is unknown."
    except IndexError as error:
        return f"A kernel goes beyond the end of an array: {error}."
    return None


def _same(first: Array, second: Array) -> bool:
    return np.shape(first) == np.shape(second) and np.allclose(first, second, rtol=0, atol=_TOLERANCE, equal_nan=True)


def _refuses_to_predict_untrained(case: _Case) -> str | None:
    """Predicting before training must raise NotFittedError."""
    if not case.untrained.learns:
        return None
    try:
        case.untrained.predict_proba(case.rows)
    except NotFittedError:
        return None
    return "It predicts before it is trained, where it should raise NotFittedError."


def _trains_reproducibly(case: _Case) -> str | None:
    """A copy must train as the original did."""
    again = clone(case.untrained)
    if again.fit(case.data) is not again:
        return "`fit` does not return the estimator."
    if repr(again.get_params()) != repr(case.untrained.get_params()):
        return "`fit` changes a setting. Keep what it learns in attributes that end in an underscore."
    if again.n_features_in_ != case.rows.shape[1]:
        return "`n_features_in_` is not the number of its features."
    if not _same(again.risk(case.rows), case.trained.risk(case.rows)):
        return "Training twice on the same data gives two models. Draw random numbers from `self.seed`."
    return None


def _gives_probabilities(case: _Case) -> str | None:
    """Each row, even with measures missing, must get a probability and a risk."""
    bare = _with_missing(case.trial, [name for name in case.trial.samples.dtype.names or () if name != "time"])
    for condition, rows in (("", case.rows), (" without the sensors", case.trained.features().of_trial(bare)[1])):
        for method in (case.trained.probability, case.trained.risk):
            values = method(rows)
            if np.shape(values) != (len(rows),) or not np.all((values >= 0) & (values <= 1)):
                return f"`{method.__name__}` does not give each row a number from 0 to 1{condition}."
    return None


def _treats_rows_apart(case: _Case) -> str | None:
    """A single row must get the risk that it gets in a batch."""
    some = np.linspace(0, len(case.rows) - 1, _SINGLE_ROWS).astype(int)
    alone = np.concatenate([case.trained.risk(case.rows[[row]]) for row in some])
    if _same(alone, case.trained.risk(case.rows)[some]):
        return None
    return "A row's risk depends on the other rows: on a recording it sees the future, and in the car other drivers."


def _distrusts_lost_gaze(case: _Case) -> str | None:
    """Lost tracking must not be read as attention."""
    lost = _with_missing(case.trial, ["area", "speed", "brake", "indicator", *_GAZE_CHANNELS])
    rows = case.trained.features().of_trial(lost)[1]
    rows = rows[rows[:, GAZE_LOST] >= _LONG_LOSS]
    if not len(rows):
        return f"The check of lost gaze needs a trial of over {_LONG_LOSS:g} s."
    if np.all(case.trained.risk(rows) >= case.trained.policy().threshold):
        return None
    return "It reads lost tracking as attention. Pass the result of `risk` through `base.unless_lost`."


def _survives_copying_and_saving(case: _Case) -> str | None:
    """It must predict as before once it is copied or saved."""
    copies = [copy.deepcopy(case.trained)]
    if is_fitted(case.trained):
        copies.append(type(case.trained).from_saved(storage.decode(case.trained.to_json(), "it"), "it"))
    if all(_same(each.risk(each.features().of_trial(case.trial)[1]), case.trained.risk(case.rows)) for each in copies):
        return None
    return "A copy or a saved model predicts otherwise. Keep what it learns in attributes that end in an underscore."


def _with_missing(trial: TrialArrays, channels: list[str]) -> TrialArrays:
    return replace(trial, samples=without_channels(trial.samples, channels))


_CHECKS: tuple[Callable[[_Case], str | None], ...] = (
    _refuses_to_predict_untrained,
    _trains_reproducibly,
    _gives_probabilities,
    _treats_rows_apart,
    _distrusts_lost_gaze,
    _survives_copying_and_saving,
)
