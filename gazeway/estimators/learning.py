"""Fitting with scikit-learn. Scaling, tuning and calibration see only the rows that they are given."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
import pandas as pd
import sklearn
from scipy.special import expit
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import ParameterGrid
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from gazeway.core.errors import UserError
from gazeway.core.records import Array
from gazeway.estimators.models import Model, ModelKind

INNER_FOLDS = 3
USUAL_FOLDS = 5  # scikit-learn's, where a classifier's own cross-validation names no number
CHECKED_ROWS = 1000  # on which the plain arrays are compared with the classifier
LEAST_SPREAD = 1e-9  # a column with a smaller standard deviation counts as constant


class NothingVariesError(UserError):
    """The columns to learn from are all constant or missing."""


@runtime_checkable
class Classifier(Protocol):
    """A scikit-learn classifier, or a pipeline that ends in one."""

    def fit(self, X: Any, y: Any, /) -> object: ...

    def get_params(self, deep: bool = True) -> dict[str, Any]: ...


class _Calibration(NamedTuple):
    slope: float
    intercept: float
    loss: float  # the held-out log loss


def logistic(cost: float, **options: object) -> LogisticRegression:
    """A logistic regression with the inverse penalty `cost`: scikit-learn's `C`, which 1.10 renames to 1 / `alpha`."""
    learner = LogisticRegression(**options)
    return learner.set_params(**({"alpha": 1 / cost} if "alpha" in learner.get_params() else {"C": cost}))


def fit_model(
    learner: Classifier | list[Classifier],
    features: Array,
    labels: Array,
    groups: Array | None = None,
    columns: Sequence[int] | Array | None = None,
    grid: Mapping[str, Sequence[object]] | None = None,
    calibrate: bool = False,
    every_column: bool = False,
) -> Model:
    """Fit a copy of a scikit-learn classifier to standardised features.

    Tuning, calibration and a classifier's own cross-validation all use folds that hold out whole `groups`.

    Parameters
    ----------
    learner : scikit-learn classifier, or a list of them
        Of a list, the one with the least held-out log loss is kept.
    features : float[row, column]
        A missing value becomes the column's mean, except for boosted trees, which branch on it.
    labels : bool[row]
        Yes or no.
    groups : array, optional
        The person in each row. Without it, neighbouring rows are held out together.
    columns : sequence of int, optional
        The columns to learn from; by default all.
    grid : mapping, optional
        Values to try for each setting of the learner, as for `GridSearchCV`.
    calibrate : bool
        Whether to calibrate the probabilities by Platt's method.
    every_column : bool
        Whether to keep the columns that never vary, for a learner whose settings name columns by their index.

    Returns
    -------
    Model
        It can be saved if the learner is a `LogisticRegression`, an RBF `SVC`, a ReLU `MLPClassifier` or a
        `HistGradientBoostingClassifier` without categories.

    Examples
    --------
    >>> features = np.arange(10.0)[:, None]
    >>> model = fit_model(LogisticRegression(), features, features[:, 0] > 4)
    >>> (model.probability(np.array([[1.0], [8.0]])) > 0.5).tolist()
    [False, True]
    """

    def fit(candidate: BaseEstimator, rows: Array | slice) -> Model:
        candidate = _with_group_folds(candidate, labels[rows], None if groups is None else groups[rows])
        return _fit(candidate, features[rows], labels[rows], columns, every_column)

    learners = learner if isinstance(learner, list) else [learner]
    candidates = [clone(one).set_params(**each) for one in learners for each in ParameterGrid(dict(grid or {}))]
    best = candidates[0]
    calibration = _Calibration(slope=1.0, intercept=0.0, loss=np.inf)
    tests = inner_folds(labels, groups) if calibrate or len(candidates) > 1 else []
    if tests:
        held = np.concatenate([labels[test] for test in tests])
        for candidate in candidates:
            decisions = np.concatenate([fit(candidate, ~test).decision(features[test]) for test in tests])
            tried = _platt(decisions, held)
            if tried.loss < calibration.loss:
                best = candidate
                calibration = tried
    model = fit(best, slice(None))
    if calibrate:
        model.slope = calibration.slope
        model.intercept = calibration.intercept
        model.base_rate = float(labels.mean())
    return model


def group_folds(labels: Array, groups: Array, count: int, seed: int = 0) -> list[Array]:
    """A mask of test rows for each fold. Groups stay whole, and are dealt out in order of their share of the label."""
    group = pd.factorize(np.asarray(groups), sort=np.asarray(groups).dtype.kind in "iu")[0]
    shares = np.bincount(group, labels) / np.bincount(group)
    rank = np.argsort(np.lexsort((np.random.default_rng(seed).random(len(shares)), shares)))
    count = min(count, len(shares))
    # Dealt back and forth, so that no fold always gets the higher share.
    fold = np.where(rank // count % 2, count - 1 - rank % count, rank % count)
    return [fold[group] == each for each in range(count)]


def inner_folds(labels: Array, groups: Array | None, count: int = INNER_FOLDS) -> list[Array]:
    """Folds that leave both classes to learn from and to score. Without groups, neighbouring rows stay together."""
    if groups is None or len(np.unique(groups)) < 2:
        groups = np.arange(len(labels)) * 2 * count // len(labels)
    tests = [test for test in group_folds(labels, groups, count) if len(np.unique(labels[~test])) == 2]
    return tests if len(np.unique(labels[np.any(tests, axis=0)] if tests else [])) == 2 else []


def standardised(
    features: Array,
    columns: Sequence[int] | Array | None = None,
    kind: ModelKind = "network",
    every_column: bool = False,
) -> Model:
    """A model without weights yet, that standardises those of `columns` that vary."""
    chosen = np.arange(features.shape[1]) if columns is None else np.asarray(columns, int)
    values = np.ma.masked_invalid(features[:, chosen])
    centre = values.mean(axis=0).filled(0)
    scale = values.std(axis=0).filled(0)
    varies = scale > LEAST_SPREAD
    if not varies.any():
        raise NothingVariesError(
            "No measure varies in this data, so there is nothing to learn from. Check its gaze columns."
        )
    if every_column:
        return Model(kind, chosen, centre, np.where(varies, scale, np.inf))
    return Model(kind, chosen[varies], centre[varies], scale[varies])


def _platt(decisions: Array, labels: Array) -> _Calibration:
    """A logistic fit to held-out decisions. A slope below zero is noise, and gives the base rate."""
    spread = decisions.std() or 1.0
    line = LogisticRegression().fit(decisions[:, None] / spread, labels)
    if line.coef_[0, 0] <= 0:
        rate = labels.mean()
        return _Calibration(0.0, float(np.log(rate / (1 - rate))), log_loss(labels, np.full(len(labels), rate)))
    loss = log_loss(labels, line.predict_proba(decisions[:, None] / spread))
    return _Calibration(float(line.coef_[0, 0] / spread), float(line.intercept_[0]), loss)


def _with_group_folds(learner: BaseEstimator, labels: Array, groups: Array | None) -> BaseEstimator:
    """A copy whose outermost cross-validation, as of a `GridSearchCV`, holds out whole groups."""
    learner = clone(learner)
    settings = learner.get_params()
    names = [name for name in settings if name.rpartition("__")[2] == "cv" and not isinstance(settings[name], str)]
    for name in names:
        if not any(name != other and name.startswith(other.removesuffix("cv")) for other in names):
            count = (
                settings[name] if isinstance(settings[name], int) else getattr(settings[name], "n_splits", USUAL_FOLDS)
            )
            folds = [(np.flatnonzero(~test), np.flatnonzero(test)) for test in inner_folds(labels, groups, count)]
            if not folds:
                raise UserError(f"Too few people have both labels for the folds of {type(learner).__name__}. Add more.")
            learner.set_params(**{name: folds})
    return learner


def _fit(
    learner: BaseEstimator, features: Array, labels: Array, columns: Sequence[int] | Array | None, every_column: bool
) -> Model:
    """As plain arrays where those give the classifier's own answers, and otherwise as the classifier itself."""
    model = standardised(features, columns, _kind(learner), every_column)
    inputs = model.inputs(features)
    fitted = clone(learner).fit(inputs, labels.astype(int))
    model.weights = _WEIGHTS[model.kind](fitted, inputs)
    rows = slice(None, None, 1 + len(inputs) // CHECKED_ROWS)
    if model.kind != "foreign" and not _agrees(model.decision(features[rows]), fitted, inputs[rows]):
        if model.kind == "trees" and fitted.is_categorical_ is None:  # only categories excuse a difference
            raise _unreadable_trees()
        model.weights = {"learner": fitted, "takes_missing": model.kind == "trees"}
        model.kind = "foreign"
    return model


def _agrees(decisions: Array, fitted: BaseEstimator, inputs: Array) -> bool:
    if isinstance(fitted, MLPClassifier):
        return np.allclose(expit(decisions), fitted.predict_proba(inputs)[:, 1], atol=1e-6)
    return np.allclose(decisions, fitted.decision_function(inputs), atol=1e-6)


def _kind(learner: BaseEstimator) -> ModelKind:
    kind = type(learner)
    if kind is LogisticRegression or (kind is MLPClassifier and learner.activation == "relu"):
        return "network"
    if kind is SVC and learner.kernel == "rbf":
        return "svm"
    return "trees" if kind is HistGradientBoostingClassifier else "foreign"


def _network_weights(fitted: BaseEstimator, inputs: Array) -> dict[str, Any]:
    if isinstance(fitted, LogisticRegression):
        return {"layers": [fitted.coef_.T.copy()], "biases": [fitted.intercept_]}
    return {"layers": fitted.coefs_, "biases": fitted.intercepts_}


def _svm_weights(fitted: SVC, inputs: Array) -> dict[str, Any]:
    named = {"scale": 1 / (inputs.shape[1] * inputs.var()), "auto": 1 / inputs.shape[1]}
    return {
        "vectors": fitted.support_vectors_.T.copy(),
        "coefficients": fitted.dual_coef_[0].copy(),
        "gamma": float(named.get(fitted.gamma, fitted.gamma)),
        "bias": float(fitted.intercept_[0]),
    }


def _tree_weights(fitted: HistGradientBoostingClassifier, inputs: Array) -> dict[str, Any]:
    """scikit-learn has no public view of these trees, so a change to its private one must not pass unnoticed."""
    try:
        weights = _joined_trees([tree.nodes for (tree,) in fitted._predictors])
        return weights | {"bias": float(fitted._baseline_prediction.item())}
    except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        raise _unreadable_trees() from error


def _unreadable_trees() -> UserError:
    return UserError(
        f"Gazeway cannot read the boosted trees of scikit-learn {sklearn.__version__}. To train, upgrade Gazeway or "
        "install an earlier scikit-learn. Saved models are not affected."
    )


def _joined_trees(trees: list[Array]) -> dict[str, Any]:
    """All trees' nodes in one table, as `models._trees` reads it."""
    sizes = [len(tree) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    nodes = np.concatenate(trees)
    offset = np.repeat(roots, sizes)
    leaf = nodes["is_leaf"] > 0
    itself = np.arange(len(nodes))
    low = np.where(leaf, itself, nodes["left"] + offset)
    high = np.where(leaf, itself, nodes["right"] + offset)
    links = [nodes["feature_idx"], low, high, np.where(nodes["missing_go_to_left"], low, high)]
    return {
        "roots": roots,
        "depths": np.array([tree["depth"].max() for tree in trees], int),
        "links": np.column_stack(links).astype(np.uint32),
        "values": np.where(leaf, nodes["value"], np.nan_to_num(nodes["num_threshold"])),
    }


_WEIGHTS: dict[str, Any] = {
    "network": _network_weights,
    "svm": _svm_weights,
    "trees": _tree_weights,
    "foreign": lambda fitted, inputs: {"learner": fitted},
}
