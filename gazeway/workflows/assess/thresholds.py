"""The threshold at which a monitor fits the budget, found on drivers whom it is not scored on."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from gazeway.workflows.assess.drives import Contender, TrialSet, drive_all, habituated
from gazeway.workflows.assess.results import Budget
from gazeway.workflows.closed_loop.measures import time_lost

WIDEST_LOG_ODDS = 4.0  # thresholds from 0.018 to 0.982
HALVINGS = 8
MARGIN = 2.5  # standard errors by which a rate stays under its limit, so that it seldom passes it on other drivers
NEAR_ENOUGH = 0.9  # of the budget for alerts; the search ends at a threshold that fits and uses this much
FIRST_LOOK = 250  # drives, which settle a threshold that is far off
FAR_OFF = 1.5  # times the budget for alerts, or one over that
WARM_UPS = 2


def fit_to_budget(contender: Contender, drives: TrialSet, unmonitored: pd.DataFrame, budget: Budget) -> Contender:
    """The contender at its lowest threshold that fits, with drivers habituated to its alerts.

    One that has no threshold, was given one, or fits at none, stays as it is.
    """
    spec = contender.spec
    if spec.has_threshold and spec.threshold is None and (fitted := _bisect(contender, drives, unmonitored, budget)):
        return fitted
    for _ in range(0 if spec.is_silent else WARM_UPS):
        contender = habituated(contender, drive_all(drives, contender, unmonitored.iloc[:FIRST_LOOK]))
    return contender


def _bisect(contender: Contender, drives: TrialSet, unmonitored: pd.DataFrame, budget: Budget) -> Contender | None:
    low = -WIDEST_LOG_ODDS
    high = WIDEST_LOG_ODDS
    fitted = None
    for halving in range(HALVINGS):
        middle = (low + high) / 2
        threshold = round(1 / (1 + math.exp(-middle)), 4)
        tried = replace(contender, spec=contender.spec.at_threshold(threshold), alerts_per_hour=budget.alerts_per_hour)
        trials = drive_all(drives, tried, unmonitored.iloc[:FIRST_LOOK])
        rate = habituated(tried, trials).alerts_per_hour
        is_spare = (
            halving < HALVINGS - 1 and rate * FAR_OFF**2 < budget.alerts_per_hour and not trials["interventions"].any()
        )
        if len(unmonitored) > FIRST_LOOK and rate < FAR_OFF * budget.alerts_per_hour and not is_spare:
            trials = pd.concat([trials, drive_all(drives, tried, unmonitored.iloc[FIRST_LOOK:])])
        alerts = _upper_rate(trials["alerts"], trials["hazard_free_time"])
        needless = _upper_rate(trials["needless_interventions"], trials["duration"])
        lost, travelled = time_lost(trials, unmonitored.loc[trials.index])
        fits = alerts <= budget.alerts_per_hour and needless <= budget.needless_interventions_per_hour
        if fits and lost.sum() <= budget.time_lost * travelled.sum():
            high = middle
            fitted = habituated(tried, trials)
            if alerts >= NEAR_ENOUGH * budget.alerts_per_hour and len(trials) == len(unmonitored):
                break
        else:
            low = middle
    return fitted


def _upper_rate(counts: pd.Series, seconds: pd.Series) -> float:
    """Per hour, with the margin. The standard error is that of a ratio of sums over independent drives."""
    rate = counts.sum() / seconds.sum()
    error = np.sqrt(((counts - rate * seconds) ** 2).sum()) / seconds.sum()
    return float(3600 * (rate + MARGIN * error))
