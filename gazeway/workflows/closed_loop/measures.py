"""What a run of trials came to. Each measure is a ratio of two sums, so resampling drivers is one matrix product."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from gazeway.core.records import Array
from gazeway.core.results import Result
from gazeway.core.statistics import bootstrap_weights, clopper_pearson, clusters_of, percentile_interval, sign_test
from gazeway.data.people import people_of_trials

SIGNIFICANCE = 0.05
LONG_TTC = 10.0  # s; a longer least time to collision counts as this

TITLES = {
    "crash_rate": "Crash rate",
    "alerts_per_hour": "Alerts per hour",
    "needless_alerts_per_hour": "Needless alerts per hour",
    "urgent_share": "Urgent share of alerts",
    "needless_interventions_per_hour": "Needless interventions per hour",
    "alerts_per_hazard": "Alerts per hazard",
    "interventions_per_trial": "Interventions per trial",
    "caused_crash_rate": "Crashes only with the monitor",
    "stranded_rate": "Stranded",
    "departure_rate": "Lane departures",
    "time_lost": "Time lost",
    "impact_speed": "Impact speed, m/s",
    "min_ttc": "Least time to collision, s",
    "safe_share": "Safe share of hazards",
    "response_time": "Response time, s",
    "detection_delay": "Detection delay, s",
    "side_task_kept": "Side task kept",
    "fallback_share": "Time in fallback",
}
UNINFORMATIVE = "uninformative: no crashes on either side"
_SHARE_ENDINGS = ("_rate", "_share", "_kept", "_lost")  # of measures shown in per cent


class MeasureSummary(Result):
    """What a run of trials came to. docs/closed-loop.md defines each measure; one that does not apply is NaN."""

    trials: int  # how many ran
    crashes: int  # how many ended in a collision
    crash_rate: float  # the share of trials that end in a collision
    alerts_per_hour: float  # over hazard-free time
    needless_alerts_per_hour: float  # just after a look at the road, and with no conflict to follow
    urgent_share: float  # of the alerts, those that were urgent or braked the car
    needless_interventions_per_hour: float  # actions 3 to 5 that had no cause
    alerts_per_hazard: float  # alerts that began during a hazard
    interventions_per_trial: float  # actions 3 to 5
    caused_crash_rate: float  # the share of trials that crash with the monitor and not without
    stranded_rate: float  # the share of trials that end needlessly stopped by the monitor
    departure_rate: float  # the share of trials that leave the lane
    time_lost: float  # a share of the travel time
    impact_speed: float  # m/s
    min_ttc: float  # s
    safe_share: float  # of trials with a hazard, those with no close call and no hard swerve
    response_time: float  # s
    detection_delay: float  # s
    side_task_kept: float  # time on the side task, relative to no monitor
    fallback_share: float  # of the time, that in which the monitor had no usable gaze
    intervals: dict[str, list[float]]  # 95%, by measure


class PairedDifference(Result):
    """One run less another on the same drivers, by measure. The verdict is about crashes."""

    verdict: str  # in words, from a sign test at 5%
    differences: dict[str, float]  # by measure
    intervals: dict[str, list[float]]  # 95%, paired by driver


class Measures:
    """The measures of `trials`. `unmonitored` holds the same trials with no monitor."""

    def __init__(self, trials: pd.DataFrame, unmonitored: pd.DataFrame) -> None:
        self.trials = len(trials)
        self.crashes = int(trials["collided"].sum())
        people = _independent_units(trials)
        self._crashes_by_person = np.bincount(people, crashes_left(trials, unmonitored))
        clusters = clusters_of(people)
        weights = _weights(clusters.max() + 1)
        self._values = {}
        for name, parts in _ratios(trials, unmonitored).items():
            numerator, denominator = (weights @ np.bincount(clusters, np.asarray(part, float)) for part in parts)
            self._values[name] = np.divide(
                numerator, denominator, out=np.full(len(numerator), np.nan), where=denominator > 0
            )

    def __getitem__(self, name: str) -> float:
        return float(self._values[name][0])

    def interval(self, name: str) -> list[float]:
        """95%. That of the crash rate is no narrower than Clopper and Pearson's, since crashes may be few or none."""
        low, high = percentile_interval(self._values[name][1:])
        if name != "crash_rate":
            return [low, high]
        exact_low, exact_high = clopper_pearson(self.crashes, self.trials)
        return [min(low, exact_low), max(high, exact_high)]

    def summary(self) -> MeasureSummary:
        values = {name: self[name] for name in TITLES}
        intervals = {name: self.interval(name) for name in TITLES}
        return MeasureSummary(trials=self.trials, crashes=self.crashes, **values, intervals=intervals)

    def versus(self, other: "Measures") -> PairedDifference:
        """This less `other`, with intervals that keep each driver paired."""
        differences = {name: self._values[name] - other._values[name] for name in TITLES}
        intervals = {name: percentile_interval(values[1:]) for name, values in differences.items()}
        change = self._crashes_by_person - other._crashes_by_person
        if change.any():  # no narrower than the sign test's own interval, so that it cannot contradict the verdict
            worse = np.array(clopper_pearson(int(np.count_nonzero(change > 0)), int(np.count_nonzero(change))))
            ends = [*intervals["crash_rate"], *((2 * worse - 1) * np.abs(change).sum() / self.trials)]
            intervals["crash_rate"] = [float(min(ends)), float(max(ends))]
        return PairedDifference(
            verdict=self.verdict(other),
            differences={name: float(values[0]) for name, values in differences.items()},
            intervals=intervals,
        )

    def verdict(self, other: "Measures", level: float = SIGNIFICANCE) -> str:
        """By a two-sided sign test on the drivers whose crashes differ."""
        if not self.crashes and not other.crashes:
            return UNINFORMATIVE
        change = self._crashes_by_person - other._crashes_by_person
        if sign_test(change) > level:
            return "no clear difference"
        return "fewer crashes" if np.sign(change).sum() < 0 else "more crashes"


def _independent_units(trials: pd.DataFrame) -> Array:
    """A number for each person. Where all replay one person, the figures hold for them, and their drivers are drawn."""
    people = people_of_trials(trials)
    return pd.factorize(people if people.nunique() > 1 else trials["driver"])[0]


def measure_table(rows: Sequence[Mapping[str, Any]]) -> list[dict[str, str]]:
    """A line for each measure that applies, and a column for each monitor."""
    table = [
        {"": title} | {row["monitor"]: in_words(name, row[name], row["intervals"][name]) for row in rows}
        for name, title in TITLES.items()
        if np.nan_to_num([row[name] for row in rows]).any() or name == "crash_rate"
    ]
    table.append({"": "Alerts ignored from habit"} | {row["monitor"]: f"{row['habituation']:.0%}" for row in rows})
    return table


def in_words(measure: str, value: float, interval: Sequence[float], sign: str = "") -> str:
    if math.isnan(value):
        return "n/a"
    digits = ".1%" if measure.endswith(_SHARE_ENDINGS) else ".0f" if measure.endswith("alerts_per_hour") else ".2f"
    low, high = (f"{end:{sign}z{digits}}".removesuffix("%") for end in interval)
    return f"{value:{sign}z{digits}}" + (f" ({low} to {high})" if low != high else "")


def _ratios(trials: pd.DataFrame, unmonitored: pd.DataFrame) -> dict[str, tuple[Any, Any]]:
    """What each trial adds to the numerator and the denominator of each measure."""
    each = np.ones(len(trials))
    hours = trials["hazard_free_time"] / 3600
    hazard = trials["hazard_time"].notna()
    response = trials[["takeover_time", "release_time", "brake_response_time"]].min(axis=1)
    return {
        "crash_rate": (trials["collided"], each),
        "alerts_per_hour": (trials["alerts"], hours),
        "needless_alerts_per_hour": (trials["needless_alerts"], hours),
        "urgent_share": (trials["urgent_alerts"], trials["alerts"]),
        "needless_interventions_per_hour": (trials["needless_interventions"], trials["duration"] / 3600),
        "alerts_per_hazard": (trials["hazard_alerts"], hazard),
        "interventions_per_trial": (trials["interventions"], each),
        "caused_crash_rate": (trials["collided"] & ~unmonitored["collided"], each),
        "stranded_rate": (trials["stranded"], each),
        "departure_rate": (trials["departed_lane"], each),
        "time_lost": time_lost(trials, unmonitored),
        "impact_speed": (trials["impact_speed"].fillna(0), trials["collided"]),
        "min_ttc": (np.fmin(trials["min_ttc"], LONG_TTC) * hazard, hazard),
        "safe_share": (trials["safe"] & hazard, hazard),
        "response_time": (response.fillna(0), response.notna()),
        "detection_delay": (trials["detection_delay"], trials["caught_lapses"]),
        "side_task_kept": (task_share(trials), task_share(unmonitored)),
        "fallback_share": (trials["fallback_time"], trials["duration"]),
    }


def crashes_left(trials: pd.DataFrame, unmonitored: pd.DataFrame) -> pd.Series:
    """A crash is not prevented by leaving the car stranded."""
    return trials["collided"] | (trials["stranded"] & unmonitored["collided"])


def time_lost(trials: pd.DataFrame, unmonitored: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """The seconds beyond those that the same distance takes with no monitor, of all seconds. Crashes are left out."""
    counts = ~trials["collided"] & ~unmonitored["collided"] & (unmonitored["distance_driven"] > 0)
    needed = unmonitored["duration"] * (trials["distance_driven"] / unmonitored["distance_driven"])
    return (trials["duration"] - needed).where(counts, 0.0), trials["duration"] * counts


def task_share(trials: pd.DataFrame) -> pd.Series:
    """Shares, since a crash cuts a trial short."""
    return (trials["task_time"] + trials["listening_time"]) / trials["duration"]


@lru_cache(maxsize=2)
def _weights(clusters: int) -> Array:
    """The sample itself, and then each resample. All runs share them, which keeps differences paired."""
    return np.vstack([np.ones(clusters), bootstrap_weights(clusters)])
