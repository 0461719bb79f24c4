"""A monitor's figures across the suite. Each is a ratio of two weighted sums, resampled over people."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gazeway.core.records import Array
from gazeway.core.statistics import RESAMPLES, bootstrap_weights, clusters_of, percentile_interval
from gazeway.workflows.assess.results import Advantage, HazardResult
from gazeway.workflows.closed_loop.measures import crashes_left, task_share, time_lost

NEEDLESS = "needless_interventions_per_hour"


class Resampler:
    """The same resamples of a set of trials for every monitor, which keeps their differences paired."""

    def __init__(self, unmonitored: pd.DataFrame, seed: int) -> None:
        self.unmonitored = unmonitored
        self._clusters = pd.Series(clusters_of(unmonitored["person"]), unmonitored.index)
        count = self._clusters.max() + 1
        self._weights = np.vstack([np.ones(count), bootstrap_weights(count, seed)])

    def ratios(self, trials: pd.DataFrame, parts: Mapping[str, tuple[Any, Any]]) -> dict[str, Array]:
        """For each numerator and denominator, their ratio in the sample itself, and then in each resample."""
        clusters = self._clusters[trials.index].to_numpy()
        weight = trials["weight"].to_numpy()
        columns = [weight * np.asarray(part, float) for pair in parts.values() for part in pair]
        sums = self._weights @ np.transpose([np.bincount(clusters, each, self._weights.shape[1]) for each in columns])
        above, below = sums.T[::2], sums.T[1::2]
        return dict(zip(parts, np.divide(above, below, out=np.full(above.shape, np.nan), where=below > 0), strict=True))


class SuiteScores:
    """From a monitor's trials with a hazard and its ordinary drives, each with a `weight`.

    Resampling knows only the crashes that were seen, and a few rare ones with large weights make it too sure. So the
    resamples get more crashes, of the `heaviest` weight that a missed one could have: see `_unseen_crashes`.
    """

    def __init__(
        self,
        with_hazard: pd.DataFrame,
        hazards: Resampler,
        ordinary: pd.DataFrame,
        drives: Resampler,
        heaviest: float,
        seed: int,
    ) -> None:
        self._heaviest = heaviest
        self._unseen = _unseen_crashes(seed)
        self._trials = with_hazard
        self._hazards = hazards
        self._unmonitored = hazards.unmonitored.loc[with_hazard.index]
        benefits = self._with_unseen(_benefits(with_hazard, self._unmonitored))
        costs = drives.ratios(ordinary, _costs(ordinary, drives.unmonitored.loc[ordinary.index]))
        self.values = benefits | costs | {NEEDLESS: np.fmax(benefits[NEEDLESS], costs[NEEDLESS])}

    def summary(self) -> dict[str, Any]:
        return _summary(self.values)

    def by_hazard(self, names: Sequence[str]) -> list[HazardResult]:
        crashed = self._unmonitored["collided"]
        prevented = crashed.astype(int) - crashes_left(self._trials, self._unmonitored)
        results = []
        for index, name in enumerate(names):
            own = self._trials["scenario"] == index
            parts = {
                "unmonitored_crash_rate": (crashed & own, own),
                "crash_rate": (self._trials["collided"] & own, own),
                "crashes_prevented": (prevented * own, crashed & own),
            }
            results.append(HazardResult(hazard=name, **_summary(self._with_unseen(parts))))
        return results

    def advantage(self, name: str, rival: "SuiteScores") -> Advantage:
        left, left_by_rival = (1 - each.values["crashes_prevented"] for each in (self, rival))
        share = np.divide(left, left_by_rival, out=np.full(len(left), np.nan), where=left_by_rival > 0)
        return Advantage(rival=name, **_summary({"fewer_crashes": 1 - share}))

    def _with_unseen(self, parts: Mapping[str, tuple[Any, Any]]) -> dict[str, Array]:
        values = self._hazards.ratios(self._trials, parts)
        weight = self._trials["weight"]
        crashes = weight @ parts["crashes_prevented"][1]
        trials = weight @ parts["crash_rate"][1]
        if not crashes:
            return values
        # A hazard bears its share of what the sample missed, and at least what a run of every trial would leave open.
        borne = crashes / (weight @ self._unmonitored["collided"])
        unseen = self._unseen * max(self._heaviest * borne, min(self._heaviest, 1.0))
        share = unseen / crashes
        changes = {
            "crashes_prevented": -share,
            "severity_prevented": -share,
            "crashes_caused": share,
            "crash_rate": unseen / trials,
        }
        return {name: each + changes.get(name, 0.0) for name, each in values.items()}


def _unseen_crashes(seed: int) -> Array:
    """None in the sample itself, and in half of the resamples an exponential number with a mean of 1.

    That gives the mid-p form of the gamma interval for a weighted sum of counts, and the rule of three for no crashes.
    """
    random = np.random.default_rng(seed)
    return np.append(0.0, random.exponential(size=RESAMPLES) * random.integers(2, size=RESAMPLES))


def _summary(values: Mapping[str, Array]) -> dict[str, Any]:
    intervals = {name: percentile_interval(each[1:]) for name, each in values.items()}
    return {name: float(each[0]) for name, each in values.items()} | {"intervals": intervals}


def _benefits(trials: pd.DataFrame, unmonitored: pd.DataFrame) -> dict[str, tuple[Any, Any]]:
    each = np.ones(len(trials))
    crashed = unmonitored["collided"]
    left = crashes_left(trials, unmonitored)
    severity = unmonitored["impact_speed"].fillna(0) ** 2
    severity_left = (trials["impact_speed"] ** 2).fillna(severity * left)
    return {
        "crashes_prevented": (crashed.astype(int) - left, crashed),
        "crashes_caused": (trials["collided"] & ~crashed, crashed),
        "severity_prevented": (severity - severity_left, severity),
        "crash_rate": (trials["collided"], each),
        "impact_speed": (trials["impact_speed"].fillna(0), trials["collided"]),
        "departure_rate": (trials["departed_lane"], each),
        "stranded_rate": (trials["stranded"], each),
        "alerts_per_hazard": (trials["hazard_alerts"], each),
        "interventions_per_hazard": (trials["interventions"], each),
        NEEDLESS: (trials["needless_interventions"], trials["duration"] / 3600),
    }


def _costs(trials: pd.DataFrame, unmonitored: pd.DataFrame) -> dict[str, tuple[Any, Any]]:
    hours = trials["duration"] / 3600
    return {
        "alerts_per_hour": (trials["alerts"], hours),
        "urgent_share": (trials["urgent_alerts"], trials["alerts"]),
        NEEDLESS: (trials["needless_interventions"], hours),
        "time_lost": time_lost(trials, unmonitored),
        "side_task_kept": (task_share(trials), task_share(unmonitored)),
    }
