"""A monitor under changed conditions: its crashes there, which of them were avoidable, and a search for more."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from gazeway.analysis.sequences.gaze_model import GazeModel
from gazeway.core.folder import Folder
from gazeway.core.records import Array
from gazeway.core.statistics import latin_hypercube
from gazeway.data.dataset import Dataset
from gazeway.engine.plan import Plan, make_plan
from gazeway.engine.recording import record
from gazeway.scenarios import Scenario, load_scenario
from gazeway.workflows.arguments import GazeLike
from gazeway.workflows.closed_loop.monitor_specs import MonitorSpec, trained_on
from gazeway.workflows.closed_loop.runs import WARM_UP_TRIALS, Run, Runner
from gazeway.workflows.stress.conditions import SEARCH, Condition, Range, attentive

CANDIDATES = 12  # in each round
ELITE = 4  # the best candidates so far, around which the next are drawn
OTHER_DRIVERS = 2**62  # flipped in the seed, so that the search cannot tune itself to the measured drivers
STEP_SIZE = 0.5  # of a range, for a setting whose correlation with criticality is 1
LEAST_SPREAD = 0.15  # of each range, so that the search never stops exploring
KEYS = ["driver", "trial"]


class ConditionRun(NamedTuple):
    """The monitor's trials under one condition."""

    condition: Condition
    plan: Plan
    trials: pd.DataFrame  # with the column `avoidable`
    seed: int


@dataclass(frozen=True)
class Falsifier:
    """Runs one monitor in one scenario, under conditions that are given or searched for."""

    scenario: Scenario
    gaze: GazeLike
    monitor_spec: MonitorSpec
    runner: Runner
    likely_alerts_per_hour: float = 0.0

    def plan(self, condition: Condition) -> Plan:
        scenario = load_scenario(self.scenario, settings=condition.settings)
        return make_plan(scenario, condition.gaze or self.gaze, trained_on([self.monitor_spec]))

    def run(self, conditions: Sequence[Condition], description: str) -> list[ConditionRun]:
        runs = [Run(self.plan(each), self.monitor_spec, self.likely_alerts_per_hour) for each in conditions]
        results = self.runner.run(runs, description)
        jobs = [(plan.scenario, trials, self.runner.seed) for plan, trials in results]
        marked = self.runner.map(_mark_avoidable, jobs, "  and their crashes again, with attentive drivers")
        return [
            ConditionRun(each, result.plan, trials, self.runner.seed)
            for each, result, trials in zip(conditions, results, marked, strict=True)
        ]

    def search(self, ranges: Mapping[str, Range], rounds: int) -> list[ConditionRun]:
        """The cross-entropy method, on other drivers than `run` uses. The most avoidable crashes come first.

        Each round draws around the best so far, moved further in the directions that went with more criticality.
        """
        runner = replace(
            self.runner, trials=min(self.runner.trials, WARM_UP_TRIALS), seed=self.runner.seed ^ OTHER_DRIVERS
        )
        random = np.random.default_rng(runner.seed)
        searcher = replace(self, runner=runner)
        points = latin_hypercube(CANDIDATES, len(ranges), random)
        tried: list[tuple[ConditionRun, Array]] = []
        for number in range(1, rounds + 1):
            conditions = [_candidate(ranges, point, len(tried) + place) for place, point in enumerate(points, 1)]
            tried += zip(searcher.run(conditions, f"Searching, round {number} of {rounds}"), points, strict=True)
            tried.sort(key=lambda pair: _criticality(pair[0].trials), reverse=True)
            elite = np.array([point for _, point in tried[:ELITE]])
            spread = np.maximum(elite.std(axis=0), LEAST_SPREAD)
            points = np.clip(
                random.normal(elite.mean(axis=0) + STEP_SIZE * _gradient(tried), spread, points.shape), 0, 1
            )
        return [run for run, _ in tried]

    def save_crash(self, run: ConditionRun, crash: pd.Series, draft: Folder, destination: Folder) -> bool:
        """Write one trial as a dataset, unless the monitor acts otherwise when it runs alone."""
        tables = record(run.plan, [[crash[key] for key in KEYS]], run.seed, monitor=self.monitor_spec.build())
        if tables["trials"]["impact_speed"][0].as_py() != crash["impact_speed"]:
            return False
        manifest = {
            "synthetic": True,
            "seed": run.seed,
            "settings": run.plan.scenario.model_dump(mode="json"),
            "drivers": 1,
            "monitor": self.monitor_spec.name,
            "condition": run.condition.name,
        }
        gaze = run.condition.gaze or self.gaze
        source = str(destination / "gaze.json") if isinstance(gaze, GazeModel) else gaze
        manifest["gaze"] = {"source": str(source) if isinstance(source, str | Path) else None}
        Dataset(tables, manifest).write_into(draft, destination)
        if isinstance(gaze, GazeModel):  # so that `replay --monitor` can run the trial again
            draft.write_text("gaze.json", gaze.as_json())
        return True


def _candidate(ranges: Mapping[str, Range], point: Array, number: int) -> Condition:
    settings = {key: span.at(share) for (key, span), share in zip(ranges.items(), point, strict=True)}
    return Condition(SEARCH, "", f"search candidate {number}", settings)


def _gradient(ranked: Sequence[tuple[ConditionRun, Array]]) -> Array:
    """The correlation of each setting with the candidates' rank in criticality."""
    points = np.array([point for _, point in ranked])
    return np.corrcoef(-np.arange(len(points)), points.T)[0, 1:]


def _criticality(trials: pd.DataFrame) -> tuple[int, float]:
    """Until there are avoidable crashes, close calls lead the search."""
    return int(trials["avoidable"].sum()), float((1 / (1 + trials["min_ttc"])).sum())


def _mark_avoidable(job: tuple[Scenario, pd.DataFrame, int]) -> pd.DataFrame:
    """A crash is avoidable if the same person in the same traffic, attentive and with no monitor, does not crash."""
    scenario, trials, seed = job
    avoidable = trials["collided"].to_numpy().copy()
    if avoidable.any():
        again = record(make_plan(attentive(scenario)), trials.loc[avoidable, KEYS].to_numpy(), seed, ["trials"])
        avoidable[avoidable.copy()] = ~again["trials"]["collided"].to_numpy()
    return trials.assign(avoidable=avoidable)
