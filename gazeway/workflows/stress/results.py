"""What `stress` returns."""

from collections.abc import Mapping
from typing import Any

from gazeway.core.results import Result, optional
from gazeway.workflows.closed_loop.measures import MeasureSummary


class ConditionResult(MeasureSummary):
    """The monitor's measures under one condition."""

    condition: str  # its name
    group: str  # its section of the report
    axis: str  # the setting that is swept
    value: float | str  # of that setting
    settings: Mapping[str, Any]  # all that it changes
    verdict: str  # its crashes against those of the scenario as given
    avoidable_rate: float  # the share of trials with a crash that an attentive driver does not have
    unmonitored_crash_rate: float  # in the same condition with no monitor


class SearchCandidate(Result):
    """One point that the search tried."""

    settings: Mapping[str, Any]  # its value of each setting that was searched
    avoidable_rate: float  # the share of trials with a crash that an attentive driver does not have


class WorstCase(Result):
    """One avoidable crash."""

    condition: str  # its name
    settings: Mapping[str, Any]  # all that the condition changes
    seed: int  # the search's own, for a crash that did not recur among the measured drivers
    driver: int  # the driver's number
    trial: int  # that driver's trial, from 0
    time: float  # s
    impact_speed: float  # m/s
    data: str | None = optional()  # its dataset, with `out`
    replay: str | None = optional()  # the command that shows it


class StressResult(Result):
    """Where a monitor fails, as `gazeway stress --json` prints it."""

    scenario: str  # its name
    monitor: str  # its name
    seed: int  # of the drivers and the traffic
    baseline: ConditionResult  # the scenario as given
    sweeps: list[ConditionResult]  # one for each condition
    weaknesses: list[ConditionResult]  # the sweeps with clearly more crashes, worst first
    ranges: dict[str, list[float]]  # the low and high end of each setting that was searched
    search: list[SearchCandidate]  # worst first
    found: list[ConditionResult]  # the worst candidates, measured again on other drivers
    worst_cases: list[WorstCase]  # a crash of each of the worst conditions
    worst_condition: str  # that with the highest crash rate, swept or found
    worst_crash_rate: float  # a trial that ends stranded counts as one
    max_crash_rate: float | None  # the limit, if one was given
    passed: bool  # whether no condition is above it
    report: str | None = optional()  # the path of the report
