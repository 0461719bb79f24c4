"""Judging cells in spite of sampling noise: a small sample screens each one, and a large one settles any doubt."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from scipy.stats import binom

from gazeway.core.records import Array
from gazeway.core.statistics import sign_test
from gazeway.validation.laws.law import Level, Series
from gazeway.validation.scorecard.rows import Bench, LawCell

Failures = Callable[[Bench, Series, Level, range], Array]  # whether each of these drivers failed

SCREENED = 150  # drivers
SETTLED = 1000  # drivers
SUSPECT = 0.065  # the one-sided p-value at which a difference is tried again on new drivers
CERTAIN = 0.001  # and that at which it then counts, so that noise breaks at most 1 comparison in 15,000


def crashes(bench: Bench, series: Series, level: Level, drivers: range) -> Array:
    return series.run(bench, level, drivers).arrow("trials")["collided"].to_numpy()


def at_most(
    bench: Bench, series: Series, limit: float, failures: Failures = crashes, screened: int = SCREENED
) -> list[LawCell]:
    """The share that fails is at most `limit` in each cell.

    A cell that is neither under half the limit nor clearly over it gets more drivers, until ten failures are allowed.
    """
    cells = []
    for level in series.levels:
        failed = failures(bench, series, level, range(screened))
        if failed.mean() > limit / 2 and binom.sf(failed.sum() - 1, len(failed), limit) > CERTAIN:
            failed = np.r_[failed, failures(bench, series, level, range(screened, screened + round(10 / limit)))]
        cells.append(series.cell(level, failed, limit, failed.mean() <= limit))
    return cells


def never_more(bench: Bench, series: Series) -> list[LawCell]:
    """The levels run from hardest to easiest, and none has more crashes than any before it, on the same drivers."""
    pairs = list(combinations(range(len(series.levels)), 2))
    return compared(bench, series, pairs, crashes)


def no_different(bench: Bench, series: Series, failures: Failures = crashes) -> list[LawCell]:
    """Each level has neither more nor fewer failures than the first, on the same drivers."""
    others = range(1, len(series.levels))
    return compared(bench, series, [pair for other in others for pair in ((0, other), (other, 0))], failures)


def compared(bench: Bench, series: Series, pairs: list[tuple[int, int]], failures: Failures) -> list[LawCell]:
    """The second level of each pair must not have more failures than the first. A miss marks the later level."""
    failed = [failures(bench, series, level, range(SCREENED)) for level in series.levels]
    suspects = [pair for pair in pairs if _chance_of_excess(failed[pair[0]], failed[pair[1]]) < SUSPECT]
    # The pair with the largest excess stands for all that would mark the same level.
    suspects.sort(key=lambda pair: failed[pair[1]].mean() - failed[pair[0]].mean())
    retried = {max(pair): pair for pair in suspects}
    for place in {place for pair in retried.values() for place in pair}:
        failed[place] = failures(bench, series, series.levels[place], range(SCREENED, SCREENED + SETTLED))
    cells = []
    for place, level in enumerate(series.levels):
        if place in retried:
            first, second = retried[place]
            ok = _chance_of_excess(failed[first], failed[second]) >= CERTAIN
            cells.append(series.cell(level, failed[place], failed[min(first, second)].mean(), ok))
        else:
            cells.append(series.cell(level, failed[place], np.nan, True))
    return cells


def _chance_of_excess(first: Array, second: Array) -> float:
    """The one-sided p-value of the drivers who fail only in `second` outnumbering those who fail only in `first`."""
    differences = second.astype(int) - first
    return sign_test(differences) / 2 if differences.sum() > 0 else 1.0
