"""How soon drivers take over: with time to spare, under partial automation, after an alert, and in a silent drift."""

import math

import numpy as np
import pandas as pd
from scipy.stats import norm

from gazeway.data.alerts import Alert
from gazeway.data.dataset import Dataset
from gazeway.validation.scorecard.rows import CHECK, FIT, Z_95, Bench, Distribution, ScorecardRow, mean_row
from gazeway.validation.scorecard.takeovers import ZHANG
from gazeway.validation.single_warning import SingleWarning

TD2D = "TD2D"
WATERLOO = "Waterloo AVRIL"
MOLE = "Mole et al. 2020"
BUDGETS = (7, 10, 15, 30)  # s
CLEARLY_LONGER = 0.5  # s, assumed
DIFFERENCE_TOLERANCE = 0.1  # s
ALERT_TIME = 15.0  # s
TAKEOVERS_EACH = 55  # about half of the study's 111
_AFTER_ALERT = {Alert.URGENT: (0.3, 1.6, 4.1), Alert.REMINDER: (0.5, 3.2, 5.6)}  # s: 10th, 50th and 90th percentile
_IN_DRIFT = {2.2: 1.1, 9.5: 5.9}  # s to the takeover, by seconds to the line


def _takeover_times(data: Dataset) -> pd.Series:
    """A driver who never takes over counts with all the time that they had."""
    trials = data.trials
    return trials["takeover_time"].fillna(trials["duration"] - trials["hazard_time"])


def time_to_spare(bench: Bench) -> list[ScorecardRow]:
    means = [
        _takeover_times(bench.run("stopped-car", 300, time_to_collision=seconds, side_task="phone")).mean()
        for seconds in BUDGETS
    ]
    budgets = f"{BUDGETS[0]} to {BUDGETS[-1]} s"
    longer = means[-1] - means[0]
    meaning = f"s later with {BUDGETS[-1]} s than with {BUDGETS[0]} s; the size is assumed"
    return [
        mean_row("takeover_time_to_spare", FIT, float(np.mean(means)), 2.7, f"s, on the phone, with {budgets}", ZHANG),
        ScorecardRow("takeover_later_with_time", FIT, longer, CLEARLY_LONGER, CLEARLY_LONGER, math.inf, meaning, ZHANG),
    ]


def partial_automation(bench: Bench) -> list[ScorecardRow]:
    """A request 3 s before a stopped car, at 50 km/h."""
    free, loaded, texting = (
        _takeover_times(
            bench.run("stopped-car", 500, time_to_collision=3, side_task=task, settings={"ego.speed": 13.9})
        )
        for task in ("none", "cognitive", "phone")
    )

    def delay_row(name: str, times: pd.Series, human: float, task: str) -> ScorecardRow:
        bounds = (human - DIFFERENCE_TOLERANCE, human + DIFFERENCE_TOLERANCE)
        return ScorecardRow(name, CHECK, times.mean() - free.mean(), human, *bounds, f"s later {task}", TD2D)

    return [
        mean_row("partial_takeover_time", CHECK, free.mean(), 0.88, "s, under partial automation with no task", TD2D),
        mean_row("partial_takeover_time_sd", CHECK, free.std(), 0.2, "s, its SD", TD2D),
        delay_row("partial_takeover_load", loaded, 0.1, "with a 2-back task"),
        delay_row("partial_takeover_texting", texting, 0.47, "when texting"),
    ]


def input_after_alert(bench: Bench) -> list[ScorecardRow]:
    """One alert 8 s before a stopped car; half of the trials are on the phone.

    The study confounds the task with the alert, so only the medians are fit rows.
    """
    rows = []
    for alert, percentiles in _AFTER_ALERT.items():
        warning = SingleWarning(alert, ALERT_TIME)
        times = pd.concat(
            _takeover_times(
                bench.run("stopped-car", 400, monitor=warning, onset=ALERT_TIME, request=False, side_task=task)
            )
            for task in ("none", "phone")
        )
        name = alert.name.lower()
        sd = (percentiles[2] - percentiles[0]) / (2 * norm.ppf(0.9))
        for share, human in zip((0.1, 0.5, 0.9), percentiles, strict=True):
            error = sd * math.sqrt(share * (1 - share) / TAKEOVERS_EACH) / norm.pdf(norm.ppf(share))
            interval = (max(human - Z_95 * error, 0), human + Z_95 * error)
            kind, meaning = (FIT, "median") if share == 0.5 else (CHECK, f"{100 * share:.0f}th percentile")
            label = f"input_after_{name}_p{100 * share:.0f}"
            rows.append(mean_row(label, kind, times.quantile(share), human, f"s, {meaning}", WATERLOO, interval))
        bench.distributions.append(Distribution(f"First input after an alert: {name} (s)", times.to_numpy()))
    return rows


def silent_drift(bench: Bench) -> list[ScorecardRow]:
    rows = []
    for seconds, human in _IN_DRIFT.items():
        time = _takeover_times(bench.run("silent-drift", 400, time_to_line=seconds)).mean()
        meaning = f"s into a silent drift, with {seconds} s to the line"
        rows.append(mean_row(f"drift_takeover_{seconds:.0f}s", FIT, time, human, meaning, MOLE))
    return rows
