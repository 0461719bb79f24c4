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

    hazard: str  # its scenario's name
    unmonitored_crash_rate: float  # the share of its trials that crash with no monitor
    crash_rate: float  # and with this one
    crashes_prevented: float  # as a share of those with no monitor
    intervals: dict[str, list[float]]  # 95%, by measure


class Advantage(Result):
    """A monitor against a rival, on the same drivers."""

    rival: str  # its name
    fewer_crashes: float  # as a share of those that the rival leaves
    intervals: dict[str, list[float]]  # 95%, of `fewer_crashes`
    holds: float | None = optional()  # the share of draws of the assumptions in which the two keep their order
    decided_by: str | None = optional()  # the assumption that goes most with the gap between them
    correlation: float | None = optional()  # Spearman's, of that assumption with this monitor's lead
    is_clear: bool | None = optional()  # whether that is beyond chance, at 5% over all assumptions


class AssessedMonitor(Result):
    """One monitor across the suite. docs/assessment.md defines each field."""

    monitor: str  # its name
    kind: str  # monitor, baseline or bound
    rank: int  # 1 is best
    within_budget: bool  # whether it keeps every limit, and reads only the car's sensors
    over_budget: list[str]  # the limits that it passes
    threshold: float | None  # as fitted or given; None if it has none
    trials: int  # with a hazard
    crashes_prevented: float  # as a share of those with no monitor, net of those caused
    crashes_caused: float  # as a share of the crashes with no monitor
    severity_prevented: float  # a share of the sum of squared impact speeds
    crash_rate: float  # the share of trials that end in a collision
    impact_speed: float  # m/s
    departure_rate: float  # the share of trials that leave the lane
    stranded_rate: float  # the share of trials that end needlessly stopped by the monitor
    alerts_per_hazard: float  # alerts that began during a hazard
    interventions_per_hazard: float  # actions 3 to 5
    alerts_per_hour: float  # in ordinary drives
    urgent_share: float  # of the alerts, those that were urgent or braked the car
    needless_interventions_per_hour: float  # actions 3 to 5 that had no cause
    time_lost: float  # a share of the time of ordinary drives
    side_task_kept: float  # time on the side task, relative to no monitor
    intervals: dict[str, list[float]]  # 95%, by measure
    hazards: list[HazardResult]  # one for each hazard
    versus: dict[str, Advantage] | None = optional()  # of a named monitor, by rival
    gaze_worth: Advantage | None = optional()  # of a named monitor, against itself with another driver's gaze
    with_other_gaze: "AssessedMonitor | None" = optional()  # the same monitor, fed another driver's gaze


class Assessment(list[AssessedMonitor]):
    """The named monitors in order, and then the baselines, as `gazeway assess --json` prints them."""

    budget: Budget  # the limits on each monitor's costs
    seed: int  # of the drivers and the traffic
    ordinary_hours: float  # of driving, on which each monitor's costs are measured
    draws: list[dict[str, float | str]]  # each monitor's `crashes_prevented` under each draw, and the values drawn
