"""A row of the scorecard, and the bench on which situations are run."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from scipy.stats import binomtest

from gazeway.core.records import Array
from gazeway.core.results import Result, optional
from gazeway.data.dataset import Dataset
from gazeway.engine.plan import Plan, make_plan
from gazeway.engine.recording import record
from gazeway.estimators.monitors.protocol import MinimalMonitor
from gazeway.scenarios import BUNDLED, load_scenario
from gazeway.scenarios.loading import ScenarioLike

Settings: TypeAlias = Mapping[str, object]

MEAN_TOLERANCE = 0.15
Z_95 = 1.96  # standard errors in half of a 95% interval
FEWEST_DRIVERS = 5


class RowKind(StrEnum):
    """A fit row may set parameters and a check row may not. A built-in row only restates a mechanism."""

    FIT = "fit"
    CHECK = "check"
    BUILT_IN = "built-in"
    LAW = "law"


FIT = RowKind.FIT
CHECK = RowKind.CHECK
BUILT_IN = RowKind.BUILT_IN


class LawCell(Result):
    """One point at which a law was tried.

    Attributes
    ----------
    series
        The situation and its settings.
    factor, level
        What varies along the series, and its value here.
    trials, value
        How many trials ran, and the share of them that failed.
    limit
        The share that it is held against. NaN where cells are compared with each other and no doubt arose.
    ok
        Whether the law holds here.
    """

    series: str
    factor: str
    level: float | str
    trials: int
    value: float
    limit: float
    ok: bool


class Score(Result):
    """A row of `validate`.

    Attributes
    ----------
    name, meaning, source
        The row's name, what it measures and in which unit, and where the human figure comes from.
    simulated, reference
        The driver's figure and the human one. For a law, the number of cells that break it, and 0.
    interval, ok
        The simulated values that match, and whether this one does.
    kind
        `fit`, `check`, `built-in` or `law`.
    measure, cells
        For a law: what counts as failing, and every point at which it was tried.
    conflicts, no_response, gain_interval, coverage_80
        For the brake onset: how many conflicts were replayed, in how many most drivers never braked, the 95% interval
        of the gain on the threshold rule, and the share of real onsets in the simulated 80% interval.
    """

    name: str
    simulated: float
    reference: float
    interval: list[float]
    ok: bool
    kind: str
    meaning: str
    source: str
    measure: str | None = optional()
    cells: list[LawCell] | None = optional()
    conflicts: int | None = optional()
    no_response: int | None = optional()
    gain_interval: list[float] | None = optional()
    coverage_80: float | None = optional()


@dataclass(frozen=True)
class ScorecardRow:
    name: str
    kind: RowKind
    simulated: float
    reference: float
    low: float  # the simulated value matches from here to `high`
    high: float
    meaning: str
    source: str
    details: Mapping[str, Any] = field(default_factory=dict)  # the optional fields of `Score`

    @property
    def ok(self) -> bool:
        return bool(self.low <= self.simulated <= self.high)

    def score(self) -> Score:
        return Score(
            name=self.name,
            simulated=float(self.simulated),
            reference=float(self.reference),
            interval=[float(self.low), float(self.high)],
            ok=self.ok,
            kind=self.kind.value,
            meaning=self.meaning,
            source=self.source,
            **self.details,
        )


def mean_row(
    name: str,
    kind: RowKind,
    simulated: float,
    reference: float,
    meaning: str,
    source: str,
    interval: Sequence[float] = (),
) -> ScorecardRow:
    """A mean matches within 15%, or within the study's 95% interval."""
    bounds = [reference * (1 - MEAN_TOLERANCE), reference * (1 + MEAN_TOLERANCE), *interval]
    return ScorecardRow(name, kind, simulated, reference, min(bounds), max(bounds), meaning, source)


def share_row(
    name: str, kind: RowKind, simulated: float, count: int, total: int, meaning: str, source: str
) -> ScorecardRow:
    """A proportion matches within the study's 95% (Wilson) interval."""
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return ScorecardRow(name, kind, simulated, count / total, low, high, meaning, source)


def direction_row(name: str, kind: RowKind, difference: float, meaning: str, source: str) -> ScorecardRow:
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
    settings: Settings = field(default_factory=dict)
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
        monitor: MinimalMonitor | None = None,
        settings: Settings | None = None,
        **more_settings: object,
    ) -> Dataset:
        plan = self.plan(scenario, {**(settings or {}), **more_settings})
        keys = [(driver, trial) for driver in first_driver + self.people(drivers) for trial in trials]
        return Dataset(record(plan, keys, self.seed, ("trials", *tables), monitor))

    def plan(self, scenario: ScenarioLike, settings: Settings) -> Plan:
        """`scenario` may also name a file of situations/. The situation's `settings` come after the user's."""
        if isinstance(scenario, str) and scenario not in BUNDLED:
            scenario = Path(__file__).with_name("situations") / f"{scenario}.toml"
        return make_plan(load_scenario(scenario, settings={**self.settings, **settings}))

    def people(self, drivers: int) -> Array:
        return np.arange(max(round(drivers * self.scale), FEWEST_DRIVERS))


def display(row: Score) -> dict[str, str | float]:
    """A row of `validate`, as people read it."""
    low, high = row.interval
    human: str | float = row.reference
    interval = f"{low:.3g} to {high:.3g}"
    meaning = row.meaning
    if math.isinf(high):
        human = f"above {row.reference:g}"
    if row.kind == RowKind.LAW:
        human = ""
    if math.isinf(high) or row.kind == RowKind.LAW:
        interval = ""
    if row.gain_interval:
        meaning += "; gain {:.2f} to {:.2f} s".format(*row.gain_interval)
    return {
        "name": row.name,
        "simulated": row.simulated,
        "human": human,
        "interval": interval,
        "kind": row.kind,
        "verdict": "ok" if row.ok else "MISS",
        "meaning": meaning,
        "source": row.source,
    }
