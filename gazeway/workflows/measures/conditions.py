"""Comparing conditions within people: each person's mean in one condition against their own in another."""

from collections.abc import Hashable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import stats

from gazeway.analysis.metrics.glance_measures import OFF_ROAD, WHOLES
from gazeway.analysis.metrics.windows import Windowing
from gazeway.core.errors import UserError, check_choice
from gazeway.core.records import Array
from gazeway.core.results import Result
from gazeway.core.statistics import CONFIDENCE
from gazeway.data.people import in_rank_order, people_of_trials
from gazeway.data.schemas import COLUMNS
from gazeway.workflows.measures.table import NOT_CONDITIONS

MOST_LEVELS = 30  # of a condition that the user names
MOST_FOUND_LEVELS = 8  # of one that is found; a column with more is taken for a measurement
MOST_FOUND = 3  # conditions
SINCE_EVENT = "since_event"
OFF_ROAD_MEASURES = ("time_share", "glance_rate", "glance_mean", "glance_longest", "long_glance_share")
_NO_SPREAD = 1e-9
_NOT_COMPARED = ("pursuit_direction", "raw_lost_share")  # a direction has no arithmetic mean


class Contrast(Result):
    """One measure in one level of a condition, against the reference level, in the people who have both."""

    condition: str  # a column of `trials`
    level: str  # one of its values
    reference: str  # the value that it is compared with
    measure: str  # a column of the table
    area: str | None  # None for a measure of the whole trial
    people: int  # who have both levels
    mean: float  # over those people, at `level`
    reference_mean: float  # and at `reference`
    difference: float  # `mean` less `reference_mean`
    interval: list[float]  # 95%, from the paired t-test
    p: float  # two-sided, and not corrected


def choose_conditions(
    trials: pd.DataFrame, by: Sequence[str] | None, windowing: Windowing, reference: str | None
) -> list[str]:
    """The conditions named in `by` or, without it, those that are found in `trials`."""
    over_time = [SINCE_EVENT] if windowing.event and windowing.length else []
    conditions = [*_found_in(trials, windowing.event), *over_time] if by is None else list(dict.fromkeys(by))
    known = [*over_time, "trial", *trials.columns.difference(NOT_CONDITIONS, sort=False)]
    levels: list[str] = []
    for name in conditions:
        check_choice("condition", name, known)
        own = windowing.offsets() if name in over_time else trials[name].dropna().unique()
        if name not in over_time and not 0 < len(own) <= MOST_LEVELS:
            raise UserError(f"{name!r} has {len(own):,} values, and a condition needs 1 to {MOST_LEVELS}.")
        levels += map(level_name, own.tolist())
    if reference is not None:
        check_choice("level of the conditions compared", reference, levels)
    return conditions


def _found_in(trials: pd.DataFrame, event: str | None) -> list[str]:
    """The columns whose few values differ within people, other than outcomes; failing those, the trial's name."""
    people = people_of_trials(trials)

    def varies_within_people(name: str) -> bool:
        has_few_levels = trials[name].nunique() <= MOST_FOUND_LEVELS
        return has_few_levels and (trials[name].groupby(people).nunique() > 1).sum() >= min(2, people.nunique())

    outcomes = [*NOT_CONDITIONS, *COLUMNS["trials"], "event_start", event]
    found = [name for name in trials.columns if name not in outcomes and varies_within_people(name)]
    return found[:MOST_FOUND] or (["trial"] if varies_within_people("trial") else [])


class PersonMeans:
    """Each person's mean of the compared measures in each level of a condition, gathered a part at a time."""

    def __init__(self, reference: str | None) -> None:
        self._reference = reference
        self._sums: list[pd.DataFrame] = []
        self._counts: list[pd.DataFrame] = []

    def add(self, compared: pd.DataFrame, people: Array, levels: Array) -> None:
        groups = compared.groupby([people, levels], sort=False)
        self._sums.append(groups.sum())
        self._counts.append(groups.count())

    @cached_property
    def table(self) -> pd.DataFrame:
        """Once all parts are in: a row for each (person, level), and a column for each (measure, area)."""
        sums = pd.concat(self._sums).groupby(level=[0, 1], sort=False).sum()
        counts = pd.concat(self._counts).groupby(level=[0, 1], sort=False).sum()
        return (sums / counts).dropna(axis=1, how="all").rename_axis(["person", "level"])

    @property
    def levels(self) -> list[Hashable]:
        """Numbers in rising order, and text in alphabetical order."""
        levels = self.table.index.unique("level").tolist()
        if any(isinstance(level, str) for level in levels):
            by_name = {str(level): level for level in levels}
            return [by_name[name] for name in in_rank_order(by_name)]
        return sorted(levels)

    @property
    def reference(self) -> Hashable:
        """The level that the others are compared with: the one asked for, or else the first."""
        return next((level for level in self.levels if level_name(level) == self._reference), self.levels[0])


def compared_measures(rows: pd.DataFrame, windows: int, window_measures: Sequence[str]) -> pd.DataFrame:
    """From the long table, a row for each window and a column for each (measure, area); no area is ""."""
    per_window = len(rows) // windows
    columns: dict[tuple[str, str], Array] = {}
    for place in range(per_window if per_window > 1 else 0):
        own = rows.iloc[place::per_window]
        if place == OFF_ROAD:
            columns |= {(measure, WHOLES[OFF_ROAD]): own[measure].to_numpy() for measure in OFF_ROAD_MEASURES}
        elif place >= len(WHOLES):
            columns.setdefault(("time_share", own["area"].iloc[0]), own["time_share"].to_numpy())
    for measure in window_measures:
        if measure not in _NOT_COMPARED:
            columns[measure, ""] = rows[measure].to_numpy()[::per_window]
    return pd.DataFrame(columns, index=range(windows))


def level_name(level: Hashable) -> str:
    return f"{level:g}" if isinstance(level, float) else str(level)


def contrasts(condition: str, means: PersonMeans) -> list[Contrast]:
    """Each level against the reference, for each measure that anyone has in both."""
    if means.table.empty:
        return []
    reference = means.reference
    others = [level for level in means.levels if level != reference]
    found = []
    for measure, area in means.table.columns:
        by_level = means.table[measure, area].unstack("level")
        for level in others:
            pairs = by_level[[level, reference]].dropna().to_numpy()
            if not len(pairs):
                continue
            differences = pairs[:, 0] - pairs[:, 1]
            interval, p = _paired_t_test(differences)
            contrast = Contrast(
                condition=condition,
                level=level_name(level),
                reference=level_name(reference),
                measure=measure,
                area=area or None,
                people=len(pairs),
                mean=float(pairs[:, 0].mean()),
                reference_mean=float(pairs[:, 1].mean()),
                difference=float(differences.mean()),
                interval=interval,
                p=p,
            )
            found.append(contrast)
    return found


def _paired_t_test(differences: Array) -> tuple[list[float], float]:
    """The interval of the mean difference and its p-value; NaN unless people differ."""
    if np.ptp(differences) < _NO_SPREAD:
        return [np.nan, np.nan], np.nan
    test = stats.ttest_1samp(differences, 0)
    return [float(end) for end in test.confidence_interval(CONFIDENCE)], float(test.pvalue)
