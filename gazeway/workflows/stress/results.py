"""What `stress` returns."""

from collections.abc import Mapping
from typing import Any

from gazeway.core.results import Result, optional
from gazeway.workflows.closed_loop.measures import MeasureSummary


class ConditionResult(MeasureSummary):
    """The monitor's measures under one condition."""

    condition: str
    group: str
    axis: str
    value: float | str
    settings: Mapping[str, Any]
    verdict: str  # its crashes against those of the scenario as given
    avoidable_rate: float  # the share of trials with a crash that an attentive driver does not have
    unmonitored_crash_rate: float


class SearchCandidate(Result):
    """One point that the search tried."""

    settings: Mapping[str, Any]
    avoidable_rate: float


class WorstCase(Result):
    """One avoidable crash."""

    condition: str
    settings: Mapping[str, Any]
    driver: int
    trial: int
    time: float  # s
    impact_speed: float  # m/s
    data: str | None = optional()  # its dataset, with `out`
    replay: str | None = optional()  # the command that shows it


class StressResult(Result):
    """Where a monitor fails, as `gazeway stress --json` prints it."""

    scenario: str
    monitor: str
    seed: int
    baseline: ConditionResult  # the scenario as given
    sweeps: list[ConditionResult]
    weaknesses: list[ConditionResult]  # the sweeps with clearly more crashes, worst first
    ranges: dict[str, list[float]]  # the low and high end of each setting that was searched
    search: list[SearchCandidate]  # worst first
    found: list[ConditionResult]  # the worst candidates, measured again on other drivers
    worst_cases: list[WorstCase]
    worst_condition: str
    worst_crash_rate: float  # a trial that ends stranded counts as one
    max_crash_rate: float | None
    passed: bool
    report: str | None = optional()
