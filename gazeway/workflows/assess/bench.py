"""The suite, ready to drive: fitting monitors to a budget, and scoring them."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from gazeway.engine.mixture import make_mixture
from gazeway.engine.plan import Plan, make_plan
from gazeway.scenarios.suite import SUITE_HAZARDS, empty_road, load_suite
from gazeway.workflows.assess import assumptions
from gazeway.workflows.assess.drives import Contender, TrialSet, drive, stratified
from gazeway.workflows.assess.results import Budget
from gazeway.workflows.assess.scores import Resampler, SuiteScores
from gazeway.workflows.assess.thresholds import fit_to_budget
from gazeway.workflows.closed_loop.measures import crashes_left
from gazeway.workflows.closed_loop.monitor_specs import monitor_spec
from gazeway.workflows.closed_loop.runs import Runner

BOUND = "truth"
ORDINARY_SHARE = 0.03  # ordinary drives for each trial with a hazard, and as many again for the thresholds
DRAW_SHARE = 0.03  # trials under each draw, for each trial with a hazard
FEWEST_DRIVES = 250  # of any kind, before they are thinned


@dataclass
class SuiteBench:
    """The suite under one set of conditions. Its hazards, ordinary drives and fitting drives have their own drivers."""

    runner: Runner
    settings: Mapping[str, Any]
    gaze: Any = None
    leave_out: Collection[str] = ()
    hazards: Collection[str] = SUITE_HAZARDS
    ordinary_drives: int | None = None  # by default in proportion to the trials
    draw_trials: int | None = None  # the same

    def __post_init__(self) -> None:
        trials = self.runner.trials
        drives = self.ordinary_drives or max(round(ORDINARY_SHARE * trials), FEWEST_DRIVES)
        self._suite = load_suite(1.0, self.settings, self.hazards)
        self.names = [each.name for each in self._suite.scenarios]
        mixture = make_mixture(*self._suite, self.gaze, self.leave_out)
        self.gaze = None if self.gaze is None else mixture.plans[0].gaze
        ordinary = make_mixture(*load_suite(0.0, self.settings, self.hazards), self.gaze)
        drivers = self.runner.first_driver + np.arange(trials + 2 * drives)
        self.with_hazard = TrialSet(mixture, self.runner.seed, drivers[:trials])
        self.ordinary = TrialSet(ordinary, self.runner.seed, drivers[trials:-drives])
        self.for_fitting = TrialSet(ordinary, self.runner.seed, drivers[-drives:])

    def other_gaze(self, drawn: Mapping[str, float] | None = None) -> Plan:
        return make_plan(assumptions.with_assumptions(empty_road(self.settings), drawn or {}), self.gaze)

    def fit(self, contenders: Mapping[str, Contender], budget: Budget) -> dict[str, Contender]:
        (unmonitored,) = self._unmonitored([self.for_fitting], "Driving ordinary roads with no monitor")
        fit = partial(fit_to_budget, drives=self.for_fitting, unmonitored=unmonitored, budget=budget)
        fitted = self.runner.map(fit, list(contenders.values()), "Fitting thresholds to the budget, on other drivers")
        return dict(zip(contenders, fitted, strict=True))

    def score(
        self, contenders: Mapping[str, Contender], efforts: Mapping[str, tuple[float, float]]
    ) -> tuple[dict[str, SuiteScores], float]:
        """Each contender's scores, and the hours of ordinary driving. `efforts` are the arguments of `stratified`."""
        description = f"Driving {self.runner.trials:,} hazards with no monitor"
        with_hazard, ordinary = self._unmonitored([self.with_hazard, self.ordinary], description)
        runs = []
        for name, contender in contenders.items():
            drives = ordinary.iloc[: math.ceil(efforts[name][1] * len(ordinary))].assign(weight=1.0)
            runs += [(self.with_hazard, contender, stratified(with_hazard, *efforts[name]))]
            runs += [(self.ordinary, contender, drives)]
        results = self._drive_again(runs)
        by_name = dict(zip(contenders, results[::2], strict=True))
        if BOUND in by_name:
            by_name[BOUND] = _in_hindsight(by_name, with_hazard)
        hazards = Resampler(with_hazard, seed=0)
        drives_resampled = Resampler(ordinary, seed=1)
        scores = {}
        for index, (name, contender) in enumerate(contenders.items()):
            heaviest = 1.0 if name == BOUND else by_name[name]["weight"].max()  # in hindsight, it causes no crash
            heaviest *= not contender.spec.is_silent
            ordinary_trials = results[2 * index + 1]
            scores[name] = SuiteScores(by_name[name], hazards, ordinary_trials, drives_resampled, heaviest, index)
        return scores, float(ordinary["duration"].sum() / 3600)

    def under(self, drawn: Mapping[str, float], number: int, contenders: Mapping[str, Contender]) -> assumptions.Draw:
        """The hazards and the contenders under one draw of the assumptions. Each draw has its own drivers."""
        scenarios = [assumptions.with_assumptions(each, drawn) for each in self._suite.scenarios]
        count = self.draw_trials or max(round(DRAW_SHARE * self.runner.trials), min(FEWEST_DRIVES, self.runner.trials))
        drivers = self.for_fitting.drivers[-1] + 1 + number * count + np.arange(count)
        other_gaze = self.other_gaze(drawn)
        return assumptions.Draw(
            TrialSet(make_mixture(scenarios, self._suite.shares, self.gaze), self.runner.seed, drivers),
            {name: replace(each, other_gaze=each.other_gaze and other_gaze) for name, each in contenders.items()},
        )

    def _unmonitored(self, sets: Sequence[TrialSet], description: str) -> list[pd.DataFrame]:
        batches = [each.batches() for each in sets]
        work = partial(drive, contender=Contender(monitor_spec("none")))
        done = iter(self.runner.map(work, [batch for own in batches for batch in own], description))
        return [pd.concat([next(done) for _ in own]).sort_index() for own in batches]

    def _drive_again(self, runs: Sequence[tuple[TrialSet, Contender, pd.DataFrame]]) -> list[pd.DataFrame]:
        """Each contender in its chosen trials, which keep their weights."""
        jobs = [
            [] if contender.spec.is_silent else [(batch, contender) for batch in trials.batches(chosen)]
            for trials, contender, chosen in runs
        ]
        done = iter(self.runner.map(_drive, [job for own in jobs for job in own], "Driving them with each monitor"))
        return [
            pd.concat([next(done) for _ in own]).sort_index().assign(weight=chosen["weight"]) if own else chosen
            for own, (*_, chosen) in zip(jobs, runs, strict=True)
        ]


def _drive(job: tuple[TrialSet, Contender]) -> pd.DataFrame:
    return drive(*job)


def _in_hindsight(trials: Mapping[str, pd.DataFrame], unmonitored: pd.DataFrame) -> pd.DataFrame:
    """The bound's trials, less each crash that any other monitor avoids. So none can prevent more."""
    own = trials[BOUND]
    crashed = unmonitored["collided"]
    left = crashed.copy()
    for each in trials.values():
        left[each.index] &= crashes_left(each, unmonitored.loc[each.index])
    kept = left[own.index]
    return own.assign(
        collided=own["collided"] & kept, stranded=own["stranded"] & kept, impact_speed=own["impact_speed"].where(kept)
    )
