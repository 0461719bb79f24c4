"""Glances during a phone task, by hand and under automation, and the look up after an alert."""

import numpy as np
import pandas as pd
from scipy.stats import entropy, mannwhitneyu

from gazeway.data.alerts import Alert
from gazeway.data.areas import ROAD_AREAS
from gazeway.validation.scorecard.gaze import GOODRIDGE, LONG_GLANCE
from gazeway.validation.scorecard.rows import CHECK, FIT, Bench, Distribution, ScorecardRow, mean_row, share_row
from gazeway.validation.scorecard.vehicle_control import PERCENTILES, percentile_rows
from gazeway.validation.single_warning import SingleWarning

MORANDO = "Morando, Victor and Dozza 2019"
WATERLOO = "Waterloo AVRIL"
ALERT_TIME = 20.0  # s
SHARE_TOLERANCE = 0.08
LONG_GLANCE_TOLERANCE = 0.015
ENTROPY_BIN = 5.0  # degrees

# The median and 95th percentile of glances away, their share over 2 s, and the median glance on the road.
_TIME_SHARING = {"manual": (0.83, 1.9, 0.04, 1.4), "cruise": (0.85, 2.05, 0.055, 1.5)}


def spells(truth: pd.DataFrame, state: pd.Series) -> pd.DataFrame:
    """Each unbroken run of one `state`: its driver, that state and its length. A trial's ends cut none of them."""
    new_driver = truth["driver"] != truth["driver"].shift()
    runs = truth.assign(state=state).groupby(((state != state.shift()) | new_driver).cumsum())
    spells = runs.agg(driver=("driver", "first"), state=("state", "first"), length=("time", "size"))
    is_whole = spells["driver"].duplicated() & spells["driver"].duplicated(keep="last")
    return spells[is_whole].assign(length=lambda rows: rows["length"] / 10)


def time_sharing(bench: Bench) -> list[ScorecardRow]:
    """Cruise control stands for the study's cruise control with a lane-keeping aid: the driver still steers."""
    rows = []
    for mode, (median, p95, long, on_road) in _TIME_SHARING.items():
        data = bench.run("highway", 300, ["truth"], side_task="phone", automation=mode)
        truth = data.read("truth", ["time", "area", "distracted"])
        is_away = ~truth["area"].isin(ROAD_AREAS)
        looks = spells(truth, is_away + 2 * truth["distracted"])
        away = spells(truth, is_away & truth["distracted"]).query("state")["length"]
        between = looks[(looks["state"] == 2) & (looks["state"].shift() == 3) & (looks["state"].shift(-1) == 3)]
        episodes = spells(truth, truth["distracted"]).query("state")["length"]
        bench.distributions.append(Distribution(f"Glances at the phone, {mode} (s)", away.to_numpy()))
        name = f"{mode}_task"
        interval = (long - LONG_GLANCE_TOLERANCE, long + LONG_GLANCE_TOLERANCE)
        over = (away > LONG_GLANCE).mean()
        rows += [
            mean_row(f"{name}_glance", FIT, away.median(), median, "s, the median glance away", MORANDO),
            mean_row(f"{name}_glance_p95", FIT, away.quantile(0.95), p95, "s, its 95th percentile", MORANDO),
            ScorecardRow(f"{name}_glances_over_2s", FIT, over, long, *interval, "share", MORANDO),
            mean_row(f"{name}_road_glance", FIT, between["length"].median(), on_road, "s, the median", MORANDO),
            mean_row(f"{name}_time", FIT, episodes.median(), 7.5, "s, the median episode", MORANDO),
        ]
    return rows


def _ahead_rows(name: str, truth: pd.DataFrame, references: tuple[float, ...]) -> list[ScorecardRow]:
    shares = np.percentile((truth["area"] == "front").groupby(truth["driver"]).mean(), PERCENTILES)
    meanings = ("its 10th percentile", "share of time on the road ahead; the median", "its 90th percentile")
    names = (f"{name}_p10", name, f"{name}_p90")
    return [
        ScorecardRow(each, FIT, share, human, human - SHARE_TOLERANCE, human + SHARE_TOLERANCE, meaning, WATERLOO)
        for each, share, human, meaning in zip(names, shares, references, meanings, strict=True)
    ]


def gaze_while_supervising(bench: Bench) -> list[ScorecardRow]:
    truth = bench.run("open-road", 400, ["truth"]).read("truth", ["area"])
    return _ahead_rows("supervising_ahead", truth, (0.66, 0.86, 0.98))


def gaze_while_typing(bench: Bench) -> list[ScorecardRow]:
    typing = bench.run("open-road", 400, ["truth"], side_task="typing").read("truth", ["time", "area"])
    means = spells(typing, typing["area"] == "front").groupby(["state", "driver"])["length"].mean()
    return [
        *_ahead_rows("typing_ahead", typing, (0.15, 0.42, 0.87)),
        *percentile_rows("typing_road_glance", means[True], (0.7, 1.2, 3.5), "s, a trial's mean", WATERLOO),
        *percentile_rows("typing_time_away", means[False], (0.5, 1.5, 3.9), "s, a trial's mean", WATERLOO),
    ]


def alert_while_typing(bench: Bench) -> list[ScorecardRow]:
    """Of the drivers whose eyes are on the phone when the alert sounds."""
    warning = SingleWarning(Alert.URGENT, ALERT_TIME)
    glances = bench.run("open-road", 3000, ["glances"], monitor=warning, side_task="typing", duration=28).glances
    during = glances[(glances["start"] <= ALERT_TIME) & (glances["end"] > ALERT_TIME) & (glances["area"] == "task")]
    back = glances[glances["driver"].isin(during["driver"]) & glances["area"].isin(ROAD_AREAS)]
    times = back[back["start"] > ALERT_TIME].groupby("driver")["start"].min() - ALERT_TIME
    return percentile_rows("look_up_after_alert", times, (0.17, 0.44, 1.2), "s until the eyes are back", WATERLOO)


def gaze_entropy(bench: Bench) -> list[ScorecardRow]:
    """Stationary entropy over squares of 5°. The size of the study's bins is not known, and the fall depends on it."""

    def entropies(task: str, trial: int) -> pd.Series:
        data = bench.run("open-road", 300, ["truth"], trials=[trial], side_task=task)
        truth = data.read("truth", ["gaze_yaw", "gaze_pitch"])
        bins = (truth[["gaze_yaw", "gaze_pitch"]] / ENTROPY_BIN).round().assign(driver=truth["driver"])
        return bins.value_counts().groupby("driver").agg(entropy)

    free = entropies("none", 0)
    loaded = entropies("cognitive", 1)
    fall = 1 - loaded.mean() / free.mean()
    auc = mannwhitneyu(free, loaded).statistic / len(free) ** 2
    return [
        mean_row("gaze_entropy_fall", CHECK, fall, 0.27, "share, with a 2-back task", GOODRIDGE),
        share_row("gaze_entropy_falls", CHECK, (loaded < free).mean(), 35, 40, "share of drivers", GOODRIDGE),
        ScorecardRow("gaze_entropy_auc", CHECK, auc, 0.71, 0.6, 0.82, "AUC of it alone, for 2 minutes", GOODRIDGE),
    ]
