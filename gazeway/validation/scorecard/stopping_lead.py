"""What follows a takeover request as the lead stops: collisions, braking, steering, and each driver's consistency."""

import math

import numpy as np
import pandas as pd

from gazeway.core.records import Array
from gazeway.validation.scorecard.gaze import GOODRIDGE
from gazeway.validation.scorecard.rows import FIT, Z_95, Bench, Distribution, ScorecardRow, mean_row, share_row

TO_THE_END = "onset + 12"  # s; the takeover times alone need a shorter trial
PEOPLE = 39  # in the study
REPEATS = 4  # trials of each person with each time to collision
STEERING_INPUT = 2.0  # degrees of the wheel
_COLLISIONS = {3: (31, 156), 5: (0, 155)}  # by seconds to collision
_PEAK_DECELERATION = {3: 10.3, 5: 9.2}  # m/s²
_STEERED_FIRST = (37, 311)  # 12%
_CONSISTENCY = {"takeover_time": 0.40, "peak_deceleration": 0.47}


def stopping_lead(bench: Bench) -> list[ScorecardRow]:
    rows = []
    by_condition = []
    for number, (seconds, collisions) in enumerate(_COLLISIONS.items()):
        repeats = range(number * REPEATS, (number + 1) * REPEATS)
        trials = bench.run("stopping-lead", 400, trials=repeats, time_to_collision=seconds, duration=TO_THE_END).trials
        peaks = trials["peak_deceleration"]
        crash_rate = trials["collided"].mean()
        peak = _PEAK_DECELERATION[seconds]
        condition = f"with {seconds} s to collision"
        rows += [
            share_row(
                f"takeover_collisions_{seconds}s", FIT, crash_rate, *collisions, f"share, {condition}", GOODRIDGE
            ),
            mean_row(f"takeover_braking_{seconds}s", FIT, peaks.median(), peak, "m/s², the median peak", GOODRIDGE),
        ]
        bench.distributions.append(Distribution(f"Peak deceleration {condition} (m/s²)", peaks.to_numpy()))
        by_condition.append(trials)
    return rows + [_consistency_row(by_condition, column) for column in _CONSISTENCY]


def intraclass_correlation(values: Array) -> float:
    """ICC(1) of an array [person, repeat]: the share of the variance that lies between people."""
    repeats = values.shape[1]
    between = repeats * values.mean(axis=1).var(ddof=1)
    within = values.var(axis=1, ddof=1).mean()
    return float((between - within) / (between + (repeats - 1) * within))


def _consistency_row(by_condition: list[pd.DataFrame], column: str) -> ScorecardRow:
    """Each condition's mean is taken out. The interval is that of Fisher's standard error at the study's size."""
    centred = [(trials[column] - trials[column].mean()).to_numpy().reshape(-1, REPEATS) for trials in by_condition]
    values = np.hstack(centred)
    simulated = intraclass_correlation(values[np.isfinite(values).all(axis=1)])
    human = _CONSISTENCY[column]
    repeats = values.shape[1]
    error = (1 - human) * (1 + (repeats - 1) * human) * math.sqrt(2 / (repeats * (repeats - 1) * (PEOPLE - 1)))
    interval = (human - Z_95 * error, human + Z_95 * error)
    meaning = "the intraclass correlation of a driver's trials"
    return mean_row(f"{column}_consistency", FIT, simulated, human, meaning, GOODRIDGE, interval)


def steering_first(bench: Bench) -> list[ScorecardRow]:
    """Here the driver is in the middle of three straight lanes, with light traffic in the other two."""
    road = {"road.lanes": 3, "road.curvature": 0, "ego.lane": 1, "vehicles": 4, "use_lanes": [0, 2], "onset": 10}
    steered_first = []
    for seconds in _COLLISIONS:
        data = bench.run("stopping-lead", 300, ["samples"], settings=road, time_to_collision=seconds)
        samples = data.read("samples", ["time", "steering", "brake"])
        samples = samples[samples["time"] >= samples["driver"].map(data.trials.set_index("driver")["hazard_time"])]
        drivers = samples["driver"]
        turned = (samples["steering"] - samples["steering"].groupby(drivers).transform("first")).abs() > STEERING_INPUT
        braked = (samples["brake"] > 0).groupby(drivers).cummax()
        steered_first.append((turned & ~braked).groupby(drivers).any().mean())
    meaning = f"share who turn the wheel by {STEERING_INPUT:g}° before they brake"
    return [share_row("takeover_steers_first", FIT, float(np.mean(steered_first)), *_STEERED_FIRST, meaning, GOODRIDGE)]
