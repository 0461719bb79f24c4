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
FAR_OVER = 1.2  # times the budget for alerts
FAR_UNDER = 0.5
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
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        threshold = round(1 / (1 + math.exp(-middle)), 4)
        tried = replace(contender, spec=contender.spec.at_threshold(threshold), alerts_per_hour=budget.alerts_per_hour)
        trials = drive_all(drives, tried, unmonitored.iloc[:FIRST_LOOK])
        rate = habituated(tried, trials).alerts_per_hour
        is_far_over = rate > FAR_OVER * budget.alerts_per_hour
        is_far_under = rate < FAR_UNDER * budget.alerts_per_hour and _fits(trials, unmonitored, budget)
        if len(unmonitored) > FIRST_LOOK and not (is_far_over or is_far_under):
            trials = pd.concat([trials, drive_all(drives, tried, unmonitored.iloc[FIRST_LOOK:])])
        if not _fits(trials, unmonitored, budget):
            low = middle
            continue
        high = middle
        fitted = habituated(tried, trials)
        if _upper_rate(trials["alerts"], trials["duration"]) >= NEAR_ENOUGH * budget.alerts_per_hour:
            break
    return fitted


def _fits(trials: pd.DataFrame, unmonitored: pd.DataFrame, budget: Budget) -> bool:
    lost, travelled = time_lost(trials, unmonitored.loc[trials.index])
    return (
        _upper_rate(trials["alerts"], trials["duration"]) <= budget.alerts_per_hour
        and _upper_rate(trials["needless_interventions"], trials["duration"]) <= budget.needless_interventions_per_hour
        and lost.sum() <= budget.time_lost * travelled.sum()
    )


def _upper_rate(counts: pd.Series, seconds: pd.Series) -> float:
    """Per hour, with the margin. The standard error is that of a ratio of sums over independent drives."""
    rate = counts.sum() / seconds.sum()
    error = np.sqrt(((counts - rate * seconds) ** 2).sum()) / seconds.sum()
    return float(3600 * (rate + MARGIN * error))
