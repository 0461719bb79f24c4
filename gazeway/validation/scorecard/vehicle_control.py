"""Steering, speed and lost gaze in plain driving, while texting and under mental arithmetic, driver by driver."""

import numpy as np
import pandas as pd

from gazeway.engine.simulation import Simulation
from gazeway.validation.scorecard.rows import FIT, Z_95, Bench, Distribution, ScorecardRow, mean_row, share_row

SOURCE = "Taamneh et al. 2017"
LEAD_IN = 40  # s
DRIVERS = 800
REAL_DRIVERS = 42
TASKS = {"plain": "none", "texting": "typing", "load": "cognitive"}
CHANNELS = ("steering", "lane_offset", "speed", "gaze_yaw")
PERCENTILES = (10, 50, 90)
TAIL_TOLERANCE = 0.25  # a tenth of 42 drivers is four people

# The meaning, and the 10th, 50th and 90th percentile over drivers in plain driving.
_PLAIN = {
    "wheel": ("degrees, the SD of the wheel", (0.54, 0.96, 1.87)),
    "wheel_change": ("degrees, the SD of its change in 1 s", (0.54, 0.99, 2.51)),
    "lane": ("m, the SD of the lane offset", (0.12, 0.17, 0.27)),
    "speed": ("m/s, the SD of the speed", (0.24, 0.46, 1.26)),
}
# Task over plain: the median, and the share of drivers above 1.
_RATIOS = {
    "texting": {"wheel": (3.0, 0.98), "wheel_change": (3.5, 1.0), "lane": (1.34, 0.88), "speed": (1.78, 0.86)},
    "load": {"wheel": (1.06, 0.65), "wheel_change": (1.24, 0.7), "lane": (0.8, 0.21), "speed": (1.79, 0.88)},
}
_MEAN_SPEED_RATIOS = {"texting": (0.97, 0.19), "load": (1.01, 0.63)}
_LOST = {"plain": 0.21, "texting": 0.66, "load": 0.2}
# These come from every second driver only: the correlation of a log SD with the wheel's, and the SD of a log ratio.
_CORRELATIONS = {"lane": 0.45, "speed": 0.37}
_RATIO_SPREADS = {
    "texting": {"wheel": 0.9, "lane": 0.42, "speed": 0.47},
    "load": {"wheel": 0.54, "lane": 0.29, "speed": 0.56},
}
_EVERY_SECOND_DRIVER = 22


def drive(bench: Bench, condition: str, drivers: int = DRIVERS) -> pd.DataFrame:
    """One sample a second. Each condition is another trial of the same people, as in the study."""
    plan = bench.plan("straight-road", {"side_task": TASKS[condition]})
    people = bench.people(drivers)
    simulation = Simulation(plan, len(people))
    simulation.start(bench.seed, people, list(TASKS).index(condition))
    seconds = []
    while simulation.running.any():  # a recording at 60 Hz would take most of the time
        seconds.append(simulation.world.samples[:, -1].copy())
        for _ in range(10):
            simulation.step()
    samples = np.stack(seconds[LEAD_IN:], axis=1)
    columns = {name: samples[name].ravel() for name in ("time", *CHANNELS)}
    rows = pd.DataFrame({"driver": np.repeat(people, samples.shape[1]), **columns})
    return rows[rows["time"].diff() != 0]  # a trial that ends in a crash keeps its last sample


def figures(rows: pd.DataFrame, by: str = "driver") -> pd.DataFrame:
    """The SDs, the mean speed and the share of lost gaze of each group of rows."""
    follows = rows["time"].diff().round(1) == 1
    rows = rows.assign(change=rows["steering"].diff().where(follows), lost=rows["gaze_yaw"].isna())
    return rows.groupby(by).agg(
        wheel=("steering", "std"),
        wheel_change=("change", "std"),
        lane=("lane_offset", "std"),
        speed=("speed", "std"),
        mean_speed=("speed", "mean"),
        lost=("lost", "mean"),
    )


def steering_and_speed(bench: Bench) -> list[ScorecardRow]:
    measured = {condition: figures(drive(bench, condition)) for condition in TASKS}
    plain = measured["plain"]
    bench.distributions.append(Distribution("A driver's SD of the wheel (degrees)", plain["wheel"].to_numpy()))
    rows = []
    for name, (meaning, references) in _PLAIN.items():
        rows += percentile_rows(f"{name}_sd", plain[name], references, meaning, SOURCE)
    rows.append(mean_row("mean_speed", FIT, plain["mean_speed"].median(), 20.1, "m/s, the median driver", SOURCE))
    for name, reference in _CORRELATIONS.items():
        value = np.log(plain["wheel"]).corr(np.log(plain[name]))
        low, high = np.tanh(np.arctanh(reference) + np.array([-1, 1]) / np.sqrt(_EVERY_SECOND_DRIVER - 3))
        meaning = "between drivers, of the logarithms of the SDs; within a standard error"
        rows.append(ScorecardRow(f"{name}_wheel_correlation", FIT, value, reference, low, high, meaning, SOURCE))
    for task in _RATIOS:
        rows += _ratio_rows(task, measured[task] / plain)
    return rows + _loss_rows(measured)


def percentile_rows(
    name: str, values: pd.Series, references: tuple[float, ...], meaning: str, source: str
) -> list[ScorecardRow]:
    """The median matches within 15%, and the 10th and 90th percentile within 25%."""
    rows = []
    for percentile, reference in zip(PERCENTILES, references, strict=True):
        value = float(np.nanpercentile(values, percentile))
        if percentile == 50:
            rows.append(mean_row(name, FIT, value, reference, f"{meaning}; the median", source))
        else:
            interval = (reference * (1 - TAIL_TOLERANCE), reference * (1 + TAIL_TOLERANCE))
            place = f"its {percentile}th percentile"
            rows.append(mean_row(f"{name}_p{percentile}", FIT, value, reference, place, source, interval))
    return rows


def _share_above_1(name: str, ratios: pd.Series, share: float) -> ScorecardRow:
    count = round(share * REAL_DRIVERS)
    return share_row(f"{name}_above_1", FIT, (ratios > 1).mean(), count, REAL_DRIVERS, "share of drivers", SOURCE)


def _ratio_rows(task: str, ratios: pd.DataFrame) -> list[ScorecardRow]:
    rows = []
    for name, (median, share) in _RATIOS[task].items():
        meaning = "the SD over that in plain driving; the median"
        rows.append(mean_row(f"{task}_{name}", FIT, ratios[name].median(), median, meaning, SOURCE))
        rows.append(_share_above_1(f"{task}_{name}", ratios[name], share))
    for name, spread in _RATIO_SPREADS[task].items():
        error = Z_95 * spread / np.sqrt(2 * (_EVERY_SECOND_DRIVER - 1))
        meaning = "the SD between drivers of that ratio's logarithm"
        interval = (spread - error, spread + error)
        rows.append(
            mean_row(f"{task}_{name}_spread", FIT, np.log(ratios[name]).std(), spread, meaning, SOURCE, interval)
        )
    median, share = _MEAN_SPEED_RATIOS[task]
    speeds = ratios["mean_speed"]
    name = f"{task}_mean_speed"
    meaning = "over that in plain driving; the median"
    rows.append(ScorecardRow(name, FIT, speeds.median(), median, median - 0.01, median + 0.01, meaning, SOURCE))
    return [*rows, _share_above_1(name, speeds, share)]


def _loss_rows(measured: dict[str, pd.DataFrame]) -> list[ScorecardRow]:
    meaning = "share of gaze that the `remote` tracker loses; the median"
    rows = [
        mean_row(f"{condition}_gaze_lost", FIT, measured[condition]["lost"].median(), share, meaning, SOURCE)
        for condition, share in _LOST.items()
    ]
    best, worst = np.percentile(measured["plain"]["lost"], [10, 90])
    return [
        *rows,
        ScorecardRow("plain_gaze_lost_p10", FIT, best, 0.03, 0.0, 0.08, "its 10th percentile", SOURCE),
        ScorecardRow("plain_gaze_lost_p90", FIT, worst, 1.0, 0.9, 1.01, "its 90th percentile", SOURCE),
    ]
