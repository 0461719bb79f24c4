"""How Liang, Reyes and Lee (2007) label and train: upper quartiles, balanced instances, and a grid of SVMs."""

import itertools

import numpy as np
import pandas as pd
import sklearn
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from gazeway.core.records import Array

LONGEST_RELEASE = 10.0  # s; a later release does not answer that braking


def release_times(events: pd.DataFrame) -> tuple[Array, Array]:
    """When the lead braked in one trial, and the time to the next release of the accelerator; NaN if none came."""
    brakings = np.sort(events["time"][events["kind"] == "lead_brakes"])
    releases = np.sort(events["time"][events["kind"] == "release"])
    waits = np.append(releases, np.inf)[np.searchsorted(releases, brakings)] - brakings
    return brakings, np.where(waits <= LONGEST_RELEASE, waits, np.nan)


def above_upper_quartile(values: Array, drivers: Array) -> Array:
    """1 for the values above their own driver's 75th percentile, else 0."""
    return (values > pd.Series(values).groupby(drivers).transform("quantile", 0.75).to_numpy()).astype(float)


def anywhere_in_drive(labels: Array, drives: Array) -> Array:
    """For each row, the highest label in its drive."""
    return pd.Series(labels).groupby(drives).transform("max").to_numpy()


def balanced_rows(positive: Array, count: int, random: np.random.Generator) -> Array:
    """Up to `count` rows in random order, half from each class."""
    classes = [np.flatnonzero(positive), np.flatnonzero(~positive)]
    each = min(max(count // 2, 1), *map(len, classes))
    return random.permutation(np.concatenate([random.choice(rows, each, replace=False) for rows in classes]))


def best_svm(inputs: Array, positive: Array, tests: list[Array], steps: int) -> SVC:
    """The RBF SVM that is right most often on the `tests`, of C and gamma in `steps` from 2^-5 to 2^5.

    Ties, and a lack of tests, go to C nearest 1 and then to the smoother kernel.
    """
    values = 2 ** np.linspace(-5, 5, steps)
    distances = cdist(inputs, inputs, "sqeuclidean")
    classes = positive.astype(int)
    costs = sorted(values, key=lambda cost: abs(np.log2(cost) - 0.1))  # nearest 1 first, and of two the larger
    right = dict.fromkeys(itertools.product(costs, values), 0)
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        for gamma, test in itertools.product(values, tests):
            gram = np.exp(-gamma * distances[:, ~test])
            known = gram[~test]
            unknown = gram[test]
            for cost in values:
                svm = SVC(C=cost, kernel="precomputed").fit(known, classes[~test])
                decisions = unknown[:, svm.support_] @ svm.dual_coef_[0] + svm.intercept_[0]
                right[cost, gamma] += int(np.sum((decisions > 0) == positive[test]))
    cost, gamma = max(right, key=right.__getitem__)
    return SVC(C=cost, gamma=gamma)
