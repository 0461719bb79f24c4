"""Contrasts in a pool of simulated people, and their power in studies that are drawn from it.

`outcomes` has the shape [group, order, person, condition, repeat], and `scores` [group, order, person].
"""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from gazeway.core.errors import UserError
from gazeway.core.records import Array
from gazeway.core.statistics import bootstrap_weights, clusters_of, percentile_interval
from gazeway.workflows.power.design import FEWEST_IN_GROUP, ContrastWeights

STUDIES = 10_000  # drawn for each curve, which makes a power of 5% good to 0.4 points and one of 80% to 0.8
ROUNDING = 1e-9  # of the largest score; less is no difference
_CRITICAL_POINTS = 256


def mean_of_known(values: Array, axis: int | tuple[int, ...] | None = None) -> Array:
    """Like `np.nanmean`, without its warning where nothing is known."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis) / np.isfinite(values).sum(axis)


def scores_of(outcomes: Array, contrast: ContrastWeights) -> Array:
    """Each participant's one number: their paired difference, or their mean. NaN if they lack a condition."""
    used = contrast.conditions != 0
    return mean_of_known(outcomes[:, :, :, used], axis=-1) @ contrast.conditions[used]


def difference(scores: Array, weights: Array) -> float:
    """The contrast, given its weight for each group."""
    used = weights != 0
    return float(weights[used] @ mean_of_known(scores[used], axis=(1, 2)))


def difference_interval(scores: Array, weights: Array) -> list[float]:
    """95%, from resampling people, each with all their orders and groups."""
    used = weights != 0
    clusters = clusters_of(np.arange(scores.shape[-1]))
    draws = bootstrap_weights(clusters.max() + 1)
    totals = np.array([np.bincount(clusters, each) for each in np.nansum(scores[used], axis=1)])
    counts = np.array([np.bincount(clusters, each) for each in np.isfinite(scores[used]).sum(axis=1)])
    with np.errstate(invalid="ignore"):
        return percentile_interval(((draws @ totals.T) / (draws @ counts.T)) @ weights[used])


def standard_deviation(scores: Array, weights: Array) -> float:
    """Of the scores, pooled over the groups that are compared: the unit of Cohen's d."""
    return float(np.sqrt(mean_of_known(_residuals(scores[weights != 0]) ** 2)))


def shifted_scores(scores: Array, weights: Array, effect: float) -> Array:
    """Scores with the same spread, whose contrast is `effect`. Each person's mirror image joins them, to undo skew."""
    residuals = _residuals(scores)
    means = effect * weights / (weights @ weights)
    return np.concatenate([residuals, -residuals], axis=-1) + means[:, None, None]


def switched_scores(outcomes: Array, contrast: ContrastWeights, effect: float, random: np.random.Generator) -> Array:
    """Scores whose contrast is `effect`, for outcomes of yes or no: enough in the tested cells are switched."""
    tested = np.broadcast_to(contrast.tested[:, None, None, :, None], outcomes.shape)
    change = effect - difference(scores_of(outcomes, contrast), contrast.groups)
    candidates = np.flatnonzero(tested & (outcomes == (change < 0)))
    count = round(abs(change) * tested.sum())
    if count > len(candidates) and effect:
        share = outcomes[tested].mean() + change
        raise UserError(
            f"An effect of {effect:g} on {contrast.name} would need a share of {share:.0%}, since the model has "
            f"{share - effect:.0%} without it. The effect is the level's share less the reference's."
        )
    switched = outcomes.copy()
    switched.flat[random.permutation(candidates)[:count]] = change > 0
    return scores_of(switched, contrast)


def power_curve(
    scores: Array, weights: Array, sizes: Sequence[int], alpha: float, random: np.random.Generator
) -> Array:
    """The share of studies of each size in which a two-sided t test finds the contrast.

    Participants are drawn from the pool with replacement, and take the groups and the orders in turn. The test is
    Welch's on the groups' mean scores, which for one group is the paired t test.
    """
    groups, orders, people = scores.shape
    used = weights != 0
    centres = np.nan_to_num(mean_of_known(scores[used], axis=(1, 2)))[:, None]
    residuals = scores[used] - centres[:, None]  # their sums of squares lose no precision
    tolerance = ROUNDING * np.nanmax(np.abs(scores[used]), initial=0)
    count = np.zeros((used.sum(), STUDIES))
    total = np.zeros_like(count)
    squares = np.zeros_like(count)
    power = []
    for member in range(max(sizes) // groups):
        drawn = np.array([group[member % orders, random.integers(people, size=STUDIES)] for group in residuals])
        known = np.isfinite(drawn)
        drawn[~known] = 0.0
        count += known
        total += drawn
        squares += drawn**2
        if (member + 1) * groups in sizes:
            with np.errstate(invalid="ignore", divide="ignore"):
                mean = total / count
                variance = np.fmax(squares - count * mean**2, 0) / (count - 1)
                found = _welch_test(centres + mean, variance, count, weights[used], alpha, tolerance)
            power.append(found.mean())
    return np.array(power)


def _welch_test(mean: Array, variance: Array, count: Array, weights: Array, alpha: float, tolerance: float) -> Array:
    """Whether each study, a column, is significant. One with too few values in a group is not."""
    parts = weights[:, None] ** 2 * variance / count
    error = np.sqrt(parts.sum(axis=0))
    inverse_freedom = np.nan_to_num((parts**2 / (count - 1)).sum(axis=0) / error**4)  # Welch-Satterthwaite
    # The critical t is smooth in 1 / df, and a table of it is far quicker than a quantile for each study.
    table = np.linspace(0, 1 / (FEWEST_IN_GROUP - 1), _CRITICAL_POINTS)
    critical = np.interp(inverse_freedom, table, stats.t.isf(alpha / 2, 1 / table))
    return (np.abs(weights @ mean) > critical * error + tolerance) & (count >= FEWEST_IN_GROUP).all(axis=0)


def _residuals(scores: Array) -> Array:
    return scores - mean_of_known(scores, axis=(1, 2))[:, None, None]
