"""Scores on held-out drivers, with intervals from resampling them."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri
from sklearn.base import clone

from gazeway.core.errors import UserError
from gazeway.core.progress import track
from gazeway.core.records import Array
from gazeway.core.statistics import bootstrap_weights, clusters_of, percentile_interval
from gazeway.data.dataset import Dataset
from gazeway.data.people import people_of
from gazeway.estimators.base import Estimator
from gazeway.estimators.examples import Examples
from gazeway.estimators.features import columns_by_measure
from gazeway.estimators.learning import group_folds

AUC_LEVELS = 1024  # distinct probabilities beyond these are merged, so that resampling stays quick
IMPORTANCE_ROWS = 2500  # of all folds together
PREDICTION_COLUMNS = ("driver", "trial", "time", "person", "label", "probability", "predicted", "lift")

Fold = tuple[Estimator, Examples]  # a fitted estimator, and examples that it has not seen


def held_out(
    estimator: Estimator, data: Dataset | Examples, folds: int = 5, per_driver: bool = False, seed: int = 0
) -> Iterator[Fold]:
    """Fit a copy for each fold, holding out whole drivers. `per_driver` fits within each, holding out whole drives."""
    if folds < 2:
        raise UserError(f"{folds} folds leave nothing to learn from. Choose at least 2.")
    if isinstance(data, Dataset) and estimator.learns_features:
        yield from _with_learnt_features(estimator, data, folds, seed)
        return
    examples = estimator.examples(data) if isinstance(data, Dataset) else data
    pools = [examples[examples.person == each] for each in pd.unique(examples.person)] if per_driver else [examples]
    splits = []
    for pool in pools:
        positive = estimator.positive(pool.labels)
        tests = group_folds(positive, pool.drive if per_driver else pool.person, folds, seed)
        splits += [(pool, test) for test in tests if len(np.unique(positive[~test])) == 2]
    if not splits:
        raise UserError(
            f"Holding out whole {'drives' if per_driver else 'drivers'} never leaves both labels to learn from. "
            "Use more of them, data with both outcomes, or another --label."
        )
    for pool, test in track(splits, f"Fitting {estimator.name} ({estimator.method}) in {len(splits)} folds"):
        yield clone(estimator).fit(pool[~test]), estimator.scored(pool[test])


def with_shuffled_labels(folds: list[Fold], seed: int = 0) -> list[Fold]:
    """The labels move between the drives of all folds. Within a small fold, many drives would keep their own."""
    shuffled = Examples.join([test for _, test in folds]).shuffled(seed)
    stops = np.cumsum([len(test) for _, test in folds])
    return [(fitted, shuffled[stop - len(test) : stop]) for (fitted, test), stop in zip(folds, stops, strict=True)]


def predictions(folds: Iterable[Fold]) -> pd.DataFrame:
    """A row for each held-out example: `PREDICTION_COLUMNS`, and the estimator's further losses.

    `lift` is the probability less its fold's base rate. The AUC ranks by it, since pooled folds with different base
    rates would score below chance on noise, and the balanced accuracy takes its sign.
    """
    frames = []
    for fitted, test in folds:
        probability = fitted.probability(test.features)
        columns = {
            "driver": test.driver,
            "trial": test.trial,
            "time": test.time,
            "person": test.person,
            "label": fitted.positive(test.labels),
            "probability": probability,
            "predicted": probability >= 0.5,
            "lift": np.round(probability - fitted.base_rate, 12),  # so that rounding errors break no ties
        }
        frames.append(pd.DataFrame(columns | fitted.losses(test.features, test.labels)))
    return pd.concat(frames).sort_values(["driver", "trial", "time"], ignore_index=True)


def scores(predicted: pd.DataFrame, seed: int = 0) -> dict[str, Any]:
    """Each score of `predictions`, and under "intervals" its 95% interval from resampling drivers."""
    totals = _Totals(predicted, _resampled_units(predicted))
    values = totals.scores(np.ones((1, totals.clusters)))
    draws = totals.scores(bootstrap_weights(totals.clusters, seed))
    intervals = {
        name: percentile_interval(each) if totals.clusters > 1 else [np.nan] * 2 for name, each in draws.items()
    }
    return {name: float(each[0]) for name, each in values.items()} | {"intervals": intervals}


def driver_scores(predicted: pd.DataFrame) -> pd.DataFrame:
    """The scores of each driver. One that needs both labels is missing for a driver who has only one."""
    columns = {name: column.to_numpy() for name, column in predicted.items()}
    rows = []
    for person, own in predicted.groupby("person", sort=False).indices.items():
        totals = _Totals({name: column[own] for name, column in columns.items()}, np.zeros(len(own), int))
        values = {name: each[0] for name, each in totals.scores(np.ones((1, 1))).items()}
        drivers = pd.unique(columns["driver"][own])
        rows.append({"driver": drivers[0] if len(drivers) == 1 else person, "examples": len(own)} | values)
    return pd.DataFrame(rows)


def reduction(losses: Array, baseline: Array, drivers: Array, seed: int = 0) -> dict[str, Any]:
    """The share of the `baseline`'s loss that is saved on the same examples, with its interval."""
    cluster = clusters_of(drivers)
    ours, theirs = (np.bincount(cluster, np.asarray(each, float)) for each in (losses, baseline))
    weights = bootstrap_weights(len(ours), seed)
    with np.errstate(all="ignore"):
        draws = 1 - weights @ ours / (weights @ theirs)
        return {"reduction": float(1 - ours.sum() / theirs.sum()), "interval": percentile_interval(draws)}


def auc_gain(predicted: pd.DataFrame, baseline: pd.DataFrame, seed: int = 0) -> dict[str, Any]:
    """The AUC of `predicted` less that of `baseline` on the same examples, with its interval."""
    units = _resampled_units(predicted)
    ours = _Totals(predicted, units)
    theirs = _Totals(baseline, units)
    weights = np.vstack([np.ones(ours.clusters), bootstrap_weights(ours.clusters, seed)])
    gains = ours.scores(weights)["auc"] - theirs.scores(weights)["auc"]
    return {"auc": float(gains[0]), "interval": percentile_interval(gains[1:]) if ours.clusters > 1 else [np.nan] * 2}


def importance(folds: list[Fold], seed: int = 0) -> dict[str, float]:
    """The rise of the held-out Brier score when one measure is shuffled, largest first."""
    random = np.random.default_rng(seed)
    measures = columns_by_measure(folds[0][1].names)
    rises = dict.fromkeys(measures, 0.0)
    count = 0
    for fitted, test in folds:
        test = test[random.permutation(len(test))[: math.ceil(IMPORTANCE_ROWS / len(folds))]]
        positive = fitted.positive(test.labels)
        features = np.array(test.features)
        before = np.sum((fitted.probability(features) - positive) ** 2)
        for measure, columns in measures.items():
            original = features[:, columns]
            features[:, columns] = random.permutation(original)
            rises[measure] += np.sum((fitted.probability(features) - positive) ** 2) - before
            features[:, columns] = original
        count += len(test)
    return {name: float(rises[name] / count) for name in sorted(rises, key=lambda name: -rises[name]) if rises[name]}


def signal_detection(hits: Any, positives: Any, false_alarms: Any, negatives: Any) -> tuple[Any, Any]:
    """d' = z(hit) - z(false alarm) and beta = exp((z(false alarm)² - z(hit)²) / 2), from counts.

    Rates of 0 and 1 move inwards by half a count.
    """
    hit, false_alarm = (
        ndtri(np.clip(count, 0.5, total - 0.5) / total)
        for count, total in [(hits, positives), (false_alarms, negatives)]
    )
    return hit - false_alarm, np.exp((false_alarm**2 - hit**2) / 2)


def _resampled_units(predicted: pd.DataFrame) -> Array:
    """A number for each row's person, or for its drive if there is one person."""
    keys = ["person"] if predicted["person"].nunique() > 1 else ["driver", "trial"]
    return clusters_of(predicted.groupby(keys, sort=False).ngroup())


class _Totals:
    """Sums over each cluster of `predictions`, from which any resample's scores follow."""

    def __init__(self, predicted: pd.DataFrame | Mapping[str, Array], cluster: Array) -> None:
        self.clusters = cluster.max() + 1
        label = np.asarray(predicted["label"], bool)
        probability = np.asarray(predicted["probability"])
        yes = np.asarray(predicted["predicted"])
        above = np.asarray(predicted["lift"]) >= 0
        counts = [label, ~label, yes & label, yes & ~label, above & label, above & ~label]
        self.counts = np.array([np.bincount(cluster, each) for each in counts])
        further = {name: predicted[name] for name in predicted if name not in PREDICTION_COLUMNS}
        losses = {"brier": (probability - label) ** 2, **further}
        self.losses = {
            name: np.array([np.bincount(cluster, np.nan_to_num(each)), np.bincount(cluster, ~np.isnan(each))])
            for name, each in losses.items()
        }
        distinct, level = np.unique(predicted["lift"], return_inverse=True)
        levels = min(len(distinct), AUC_LEVELS)
        self.histograms = np.zeros((2, self.clusters, levels))
        np.add.at(self.histograms, (label.astype(int), cluster, level * levels // len(distinct)), 1)

    @np.errstate(all="ignore")
    def scores(self, weights: Array) -> dict[str, Array]:
        positives, negatives, hits, false_alarms, hits_above, false_above = self.counts @ weights.T
        of_negatives, of_positives = weights @ self.histograms
        negatives_below = np.cumsum(of_negatives, axis=1) - of_negatives / 2  # a tie counts half
        d_prime, beta = signal_detection(hits, positives, false_alarms, negatives)
        return {
            "accuracy": (hits + negatives - false_alarms) / (positives + negatives),
            "majority_baseline": np.maximum(positives, negatives) / (positives + negatives),
            "balanced_accuracy": (hits_above / positives + 1 - false_above / negatives) / 2,
            "auc": np.sum(of_positives * negatives_below, axis=1) / (positives * negatives),
            "d_prime": d_prime,
            "beta": beta,
            **{name: np.divide(*(each @ weights.T)) for name, each in self.losses.items()},
        }


def _with_learnt_features(estimator: Estimator, data: Dataset, folds: int, seed: int) -> Iterator[Fold]:
    people = people_of(data)
    drivers = np.array(list(people), object)
    if len(set(people.values())) < 2:
        raise UserError(f"{estimator.name} is scored on unseen drivers, and the data has one. Add more drivers.")
    tests = group_folds(np.zeros(len(drivers)), np.array(list(people.values())), folds, seed)
    for test in track(tests, f"Fitting {estimator.name} ({estimator.method}) in {len(tests)} folds"):
        fitted = clone(estimator).fit(data.select(drivers[~test]))
        yield fitted, fitted.scored(fitted.paired_examples(data.select(drivers[test])))
