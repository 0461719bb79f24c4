"""What `compare` returns."""

import pandas as pd

from gazeway.core.results import optional
from gazeway.workflows.closed_loop.measures import MeasureSummary, PairedDifference


class CurvePoint(MeasureSummary):
    """A monitor's measures at one threshold."""

    threshold: float  # 0 to 1


class MonitorResult(MeasureSummary):
    """One monitor's measures, and how they differ from each other monitor's."""

    monitor: str  # its name
    habituation: float  # the share of alerts that drivers ignore at the start of a trial
    versus: dict[str, PairedDifference]  # by each other monitor's name
    curve: list[CurvePoint] | None = optional()  # the measures at thresholds from 0.1 to 0.9
    bounds: dict[str, MeasureSummary] | None = optional()  # the baselines: none, always, truth and random


class Comparison(list[MonitorResult]):
    """A row for each monitor, as `gazeway compare --json` prints them. `trials` holds each one's table of trials."""

    trials: dict[str, pd.DataFrame]  # by monitor
