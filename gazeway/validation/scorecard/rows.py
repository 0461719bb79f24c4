"""A row of the scorecard, and the bench on which situations are run."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import binomtest

from gazeway.core.records import Array
from gazeway.data.dataset import Dataset
from gazeway.engine.plan import make_plan
from gazeway.engine.recording import record
from gazeway.scenarios import BUNDLED, load_scenario
from gazeway.scenarios.loading import ScenarioLike

FIT = "fit"
CHECK = "check"
BUILT_IN = "built-in"
MEAN_TOLERANCE = 0.15


@dataclass(frozen=True)
class ScorecardRow:
    """A fit row may set parameters and a check row may not. A built-in row only restates a mechanism."""

    name: str
    kind: str
    simulated: float
    reference: float
    low: float  # the simulated value matches from here to `high`
    high: float
    meaning: str
    source: str
    details: Mapping[str, Any] = field(default_factory=dict)

    @property
    def ok(self) -> bool:
        return bool(self.low <= self.simulated <= self.high)

    def as_dict(self) -> dict[str, Any]:
        figures = {"simulated": float(self.simulated), "reference": float(self.reference)}
        verdict = {"interval": [float(self.low), float(self.high)], "ok": self.ok, "kind": self.kind}
        return {"name": self.name, **figures, **verdict, "meaning": self.meaning, "source": self.source, **self.details}


def mean_row(
    name: str, kind: str, simulated: float, reference: float, meaning: str, source: str, interval: Sequence[float] = ()
) -> ScorecardRow:
    """A mean matches within 15%, or within the study's 95% interval."""
    bounds = [reference * (1 - MEAN_TOLERANCE), reference * (1 + MEAN_TOLERANCE), *interval]
    return ScorecardRow(name, kind, simulated, reference, min(bounds), max(bounds), meaning, source)


def share_row(
    name: str, kind: str, simulated: float, count: int, total: int, meaning: str, source: str
) -> ScorecardRow:
    """A proportion matches within the study's 95% (Wilson) interval."""
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return ScorecardRow(name, kind, simulated, count / total, low, high, meaning, source)


def direction_row(name: str, kind: str, difference: float, meaning: str, source: str) -> ScorecardRow:
    """A finding that gives only a direction: the difference must be above 0."""
    return ScorecardRow(name, kind, difference, 0.0, math.ulp(0), math.inf, meaning, source)


@dataclass(frozen=True)
class Distribution:
    """For the report: simulated values, over the human ones or a human mean and SD."""

    title: str
    simulated: Array
    human: Array | None = None
    human_mean_sd: tuple[float, float] | None = None
    other: str = "human"


@dataclass
class Bench:
    seed: int = 0
    settings: Mapping[str, Any] = field(default_factory=dict)
    data: Path | None = None  # a folder that holds 100car/
    scale: float = 1.0  # on the number of drivers
    distributions: list[Distribution] = field(default_factory=list)

    def run(
        self,
        scenario: ScenarioLike,
        drivers: int,
        tables: Sequence[str] = (),
        trials: Sequence[int] = (0,),
        first_driver: int = 0,
        **settings: Any,
    ) -> Dataset:
        """`scenario` may also name a file of situations/. The situation's `settings` come after the user's."""
        if isinstance(scenario, str) and scenario not in BUNDLED:
            scenario = Path(__file__).with_name("situations") / f"{scenario}.toml"
        plan = make_plan(load_scenario(scenario, settings={**self.settings, **settings}))
        people = first_driver + np.arange(max(round(drivers * self.scale), 5))
        keys = [(driver, trial) for driver in people for trial in trials]
        return Dataset(record(plan, keys, self.seed, ("trials", *tables)))


def display(row: Mapping[str, Any]) -> dict[str, Any]:
    """A row of `validate`, as people read it."""
    low, high = row["interval"]
    figures = {"simulated": row["simulated"], "human": row["reference"], "interval": f"{low:.3g} to {high:.3g}"}
    if math.isinf(high):
        figures |= {"human": "above 0", "interval": ""}
    meaning = row["meaning"]
    if "gain_interval" in row:
        gain = "{:.2f} to {:.2f}".format(*row["gain_interval"])
        meaning += f"; gain {gain} s; {row['coverage_80']:.0%} of real onsets lie in the simulated 80% interval"
    verdict = {"kind": row["kind"], "verdict": "ok" if row["ok"] else "MISS"}
    return {"name": row["name"], **figures, **verdict, "meaning": meaning, "source": row["source"]}
