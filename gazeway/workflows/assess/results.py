"""What `assess` takes as a budget, and what it returns."""

import math
from dataclasses import dataclass, fields
from numbers import Real

from gazeway.core.errors import UserError
from gazeway.core.results import Result, optional


@dataclass(frozen=True)
class Budget:
    """What a monitor may cost. The defaults are assumed.

    Parameters
    ----------
    alerts_per_hour
        In ordinary driving.
    needless_interventions_per_hour
        In ordinary driving, and in the trials with a hazard too.
    time_lost
        As a share of the travel time in ordinary driving.

    Examples
    --------
    >>> Budget(alerts_per_hour=6).time_lost
    0.01
    """

    alerts_per_hour: float = 20.0
    needless_interventions_per_hour: float = 1.0
    time_lost: float = 0.01

    def __post_init__(self) -> None:
        for field in fields(self):
            limit = getattr(self, field.name)
            if not isinstance(limit, Real) or not 0 <= float(limit) < math.inf:
                raise UserError(f"The budget for {field.name} is {limit!r}. Give a finite number, 0 or more.")
        if self.time_lost > 1:
            raise UserError(f"The budget for time_lost is {self.time_lost:g}. Give a share, as in 0.01 for 1%.")


class HazardResult(Result):
    """A monitor in one hazard."""

    hazard: str
    unmonitored_crash_rate: float
    crash_rate: float
    crashes_prevented: float
    intervals: dict[str, list[float]]


class Advantage(Result):
    """A monitor against a rival, on the same drivers."""

    rival: str
    fewer_crashes: float  # as a share of those that the rival leaves
    intervals: dict[str, list[float]]
    holds: float | None = optional()  # the share of draws of the assumptions in which the two keep their order
    decided_by: str | None = optional()  # the assumption that goes most with the gap between them
    correlation: float | None = optional()  # Spearman's, of that assumption with this monitor's lead
    is_clear: bool | None = optional()  # whether that is beyond chance, at 5% over all assumptions


class AssessedMonitor(Result):
    """One monitor across the suite. docs/assessment.md defines each field."""

    monitor: str
    kind: str  # monitor, baseline or bound
    rank: int
    within_budget: bool
    over_budget: list[str]
    threshold: float | None
    trials: int
    crashes_prevented: float
    crashes_caused: float
    severity_prevented: float
    crash_rate: float
    impact_speed: float  # m/s
    departure_rate: float
    stranded_rate: float
    alerts_per_hazard: float
    interventions_per_hazard: float
    alerts_per_hour: float
    urgent_share: float
    needless_interventions_per_hour: float
    time_lost: float
    side_task_kept: float
    intervals: dict[str, list[float]]  # 95%, by measure
    hazards: list[HazardResult]
    versus: dict[str, Advantage] | None = optional()  # of a named monitor, by rival
    gaze_worth: Advantage | None = optional()  # of a named monitor, against itself with another driver's gaze
    with_other_gaze: "AssessedMonitor | None" = optional()


class Assessment(list[AssessedMonitor]):
    """The named monitors in order, and then the baselines, as `gazeway assess --json` prints them."""

    budget: Budget
    seed: int
    ordinary_hours: float  # of driving, on which each monitor's costs are measured
    draws: list[dict[str, float | str]]  # each monitor's `crashes_prevented` under each draw, and the values drawn
