"""Intervals and tests. Rows of one person are not independent, so the bootstrap resamples people, never rows."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from gazeway.core.records import Array

CONFIDENCE = 0.95
RESAMPLES = 1000
MOST_CLUSTERS = 2000  # more people are resampled in this many groups, so that memory stays flat


def clusters_of(people: ArrayLike) -> Array:
    """For each row, the number of the cluster that is resampled as a whole: its person, counted from 0."""
    return pd.factorize(np.asarray(people), use_na_sentinel=False)[0] % MOST_CLUSTERS


def bootstrap_weights(clusters: int, seed: int = 0, resamples: int = RESAMPLES) -> Array:
    """How often each cluster is drawn in each resample, with shape (resamples, clusters).

    A statistic made of sums is resampled by one matrix product: `weights @ np.bincount(clusters_of(people), values)`.
    """
    return np.random.default_rng(seed).multinomial(clusters, np.full(clusters, 1 / clusters), resamples).astype(float)


def bootstrap_rows(people: ArrayLike, seed: int = 0, resamples: int = RESAMPLES) -> Iterator[Array]:
    """The row numbers of each resample, given each row's person. For statistics that are not sums, such as medians."""
    clusters = clusters_of(people)
    rows = np.arange(len(clusters))
    for weights in bootstrap_weights(clusters.max() + 1, seed, resamples):
        yield np.repeat(rows, weights.astype(int)[clusters])


def percentile_interval(draws: ArrayLike) -> list[float]:
    """The middle 95% of a statistic's resampled values. Those in which it is undefined are left out."""
    values = np.asarray(draws, float)
    finite = values[np.isfinite(values)]
    tail = (1 - CONFIDENCE) / 2
    return np.quantile(finite, [tail, 1 - tail]).tolist() if len(finite) else [np.nan, np.nan]


def clopper_pearson(events: int, trials: int) -> list[float]:
    """The exact 95% interval of a share. Unlike the bootstrap's, it has a width when there are no events."""
    return list(_exact_interval(events, trials))


@lru_cache(maxsize=1024)  # SciPy searches for each end, and a sweep asks for the same ones often
def _exact_interval(events: int, trials: int) -> tuple[float, float]:
    interval = stats.binomtest(events, trials).proportion_ci(CONFIDENCE, method="exact")
    return float(interval.low), float(interval.high)


def sign_test(differences: ArrayLike) -> float:
    """The two-sided p-value of paired differences being as often above 0 as below. Ties are left out."""
    values = np.asarray(differences)
    untied = int(np.count_nonzero(values))
    return float(stats.binomtest(int(np.count_nonzero(values > 0)), untied).pvalue) if untied else 1.0


def latin_hypercube(points: int, dimensions: int, random: np.random.Generator) -> Array:
    """Points in the unit cube, one at the middle of each of `points` equal slices of every axis."""
    return stats.qmc.LatinHypercube(dimensions, scramble=False, rng=random).random(points)
