"""The threshold at which a monitor fits the budget, found on drivers whom it is not scored on."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from gazeway.workflows.assess.drives import Contender, TrialSet, drive_all, habituated
from gazeway.workflows.assess.results import Budget
from gazeway.workflows.closed_loop.measures import time_lost

WIDEST_LOG_ODDS = 4.0  # thresholds from 0.018 to 0.982
MOST_TRIES = 9
LONGEST_STRIDE = 1.5  # in log odds
EDGE = 0.1  # the share at each end of the remaining range in which no threshold is tried, so that the range shrinks
MARGIN = 2.5  # standard errors by which a rate stays under its limit, so that it seldom passes it on other drivers
NEAR_ENOUGH = 0.9  # of the budget for alerts; the search ends at a threshold that fits and uses this much
AIM = (1 + NEAR_ENOUGH) / 2
FIRST_LOOK = 250  # drives, which settle a threshold that is far off
FAR_OVER = 1.2  # times the budget for alerts
FAR_UNDER = 0.5
WARM_UPS = 2


class _Try(NamedTuple):
    log_odds: float  # of a threshold
    use: float = math.nan  # the share of the budget for alerts that it takes, with the margin


def fit_to_budget(contender: Contender, drives: TrialSet, unmonitored: pd.DataFrame, budget: Budget) -> Contender:
    """The contender at its lowest threshold that fits, with drivers habituated to its alerts.

    One that has no threshold, was given one, or fits at none, stays as it is.
    """
    spec = contender.spec
    if spec.has_threshold and spec.threshold is None and (fitted := _search(contender, drives, unmonitored, budget)):
        return fitted
    for _ in range(0 if spec.is_silent else WARM_UPS):
        expected = contender.alerts_per_hour
        contender = habituated(contender, drive_all(drives, contender, unmonitored.iloc[:FIRST_LOOK]))
        if math.isclose(contender.alerts_per_hour, expected, rel_tol=0.1, abs_tol=3.0):  # too little to change habits
            break
    return contender


def _search(contender: Contender, drives: TrialSet, unmonitored: pd.DataFrame, budget: Budget) -> Contender | None:
    over = _Try(-WIDEST_LOG_ODDS)
    within = _Try(WIDEST_LOG_ODDS)
    fitted = None
    for _ in range(MOST_TRIES):
        log_odds = _next_log_odds(over, within)
        threshold = round(1 / (1 + math.exp(-log_odds)), 4)
        tried = replace(contender, spec=contender.spec.at_threshold(threshold), alerts_per_hour=budget.alerts_per_hour)
        trials = drive_all(drives, tried, unmonitored.iloc[:FIRST_LOOK])
        rate = habituated(tried, trials).alerts_per_hour
        is_far_over = rate > FAR_OVER * budget.alerts_per_hour
        is_far_under = rate < FAR_UNDER * budget.alerts_per_hour and _fits(trials, unmonitored, budget)
        if len(unmonitored) > FIRST_LOOK and not (is_far_over or is_far_under):
            trials = pd.concat([trials, drive_all(drives, tried, unmonitored.iloc[FIRST_LOOK:])])
        margin = MARGIN * math.sqrt(len(trials) / len(unmonitored))  # as it would be in all the drives
        use = _upper_rate(trials["alerts"], trials["duration"], margin) / (budget.alerts_per_hour or math.nan)
        if not _fits(trials, unmonitored, budget):
            over = _Try(log_odds, use if use > 1 else math.nan)  # where another limit is passed, alerts are no guide
            continue
        within = _Try(log_odds, use)
        fitted = habituated(tried, trials)
        if use >= NEAR_ENOUGH:
            break
    return fitted


def _next_log_odds(over: _Try, within: _Try) -> float:
    """Where the alerts would just fit if their logarithm fell along a line; halfway, where they give no line."""
    span = within.log_odds - over.log_odds
    if over.use > 0 and within.use > 0:
        guess = over.log_odds + span * math.log(over.use / AIM) / math.log(over.use / within.use)
        return min(max(guess, over.log_odds + EDGE * span), within.log_odds - EDGE * span)
    if over.use > 0 and within.log_odds == WIDEST_LOG_ODDS:
        return over.log_odds + min(_stride(over.use), span / 2)
    if within.use > 0 and over.log_odds == -WIDEST_LOG_ODDS:
        return within.log_odds - min(_stride(within.use), span / 2)
    return over.log_odds + span / 2


def _stride(use: float) -> float:
    """Twice what a timer would need, so that the next try is likely to be on the budget's other side."""
    return min(2 * abs(math.log(use / AIM)), LONGEST_STRIDE)


def _fits(trials: pd.DataFrame, unmonitored: pd.DataFrame, budget: Budget) -> bool:
    lost, travelled = time_lost(trials, unmonitored.loc[trials.index])
    return (
        _upper_rate(trials["alerts"], trials["duration"]) <= budget.alerts_per_hour
        and _upper_rate(trials["needless_interventions"], trials["duration"]) <= budget.needless_interventions_per_hour
        and lost.sum() <= budget.time_lost * travelled.sum()
    )


def _upper_rate(counts: pd.Series, seconds: pd.Series, margin: float = MARGIN) -> float:
    """Per hour, with the margin. The standard error is that of a ratio of sums over independent drives."""
    rate = counts.sum() / seconds.sum()
    error = np.sqrt(((counts - rate * seconds) ** 2).sum()) / seconds.sum()
    return float(3600 * (rate + margin * error))
