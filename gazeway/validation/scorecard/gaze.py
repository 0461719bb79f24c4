"""Where the driver looks: glances in manual driving, and the spread of gaze with and without cognitive load."""

import numpy as np
import pandas as pd

from gazeway.core.records import Array
from gazeway.core.statistics import bootstrap_rows, percentile_interval
from gazeway.data.areas import ROAD_AREAS
from gazeway.data.dataset import Dataset
from gazeway.data.loading import load
from gazeway.validation.scorecard.rows import CHECK, FIT, Bench, Distribution, ScorecardRow, mean_row, share_row

EPOCH = 6.0  # s, as in the 100-Car baselines
LONG_GLANCE = 2.0  # s
RESAMPLES = 300
BASELINES = "100-Car baselines"
GOODRIDGE = "Goodridge et al."

# Meaning, the figure, and its 95% interval from resampling the 68 drivers.
_GLANCE_FIGURES = {
    "time_on_road": ("share of time on the three front areas", 0.87, (0.852, 0.88)),
    "glance_away_median": ("s, the median glance away", 0.7, (0.7, 0.7)),
    "glance_away_p95": ("s, its 95th percentile", 1.6, (1.5, 1.7)),
    "glances_over_2s": ("share of glances away over 2 s", 0.02, (0.016, 0.028)),
    "mirror_glance_median": ("s, the median mirror glance", 0.6, (0.6, 0.7)),
}
_SHARES = ("time_on_road", "glances_over_2s")


def _in_epochs(glances: pd.DataFrame, whole: Array) -> pd.DataFrame:
    """Glances as the figures see them. Lengths count only for glances that no edge of an epoch cuts."""
    known = glances["area"].notna()
    lengths = (glances["end"] - glances["start"]).round(1)
    away = known & ~glances["area"].isin(ROAD_AREAS)
    mirror = glances["area"].astype(str).str.endswith("mirror")
    columns = {"driver": glances["driver"], "length": lengths, "known": known, "away": away, "mirror": mirror}
    return pd.DataFrame(columns | {"whole": whole & (lengths > 0)})


def _glance_figures(glances: pd.DataFrame) -> Array:
    length, known, away, mirror, whole = (glances[name].to_numpy() for name in glances.columns[1:])
    looks = length[away & whole]
    on_road = 1 - length[away].sum() / length[known].sum()
    return np.array(
        [on_road, *np.percentile(looks, [50, 95]), np.mean(looks > LONG_GLANCE), np.median(length[mirror & whole])]
    )


def manual_glances(bench: Bench) -> list[ScorecardRow]:
    generated = bench.run("highway", 300, ["glances"], tracker="ideal").glances
    first = generated["start"] // EPOCH
    last = generated["end"] // EPOCH
    simulated = _in_epochs(generated, ((first == last) & (generated["start"] > 0)).to_numpy())
    _, references, intervals = zip(*_GLANCE_FIGURES.values(), strict=True)
    human = None
    if bench.data:
        recorded = load(bench.data / "100car" / "baseline_glances.csv").glances
        epochs = recorded.groupby(["driver", "trial"])
        real = _in_epochs(recorded, ((epochs.cumcount() > 0) & (epochs.cumcount(ascending=False) > 0)).to_numpy())
        picks = bootstrap_rows(real["driver"], resamples=RESAMPLES)
        resampled = np.array([_glance_figures(real.iloc[pick]) for pick in picks])
        references = tuple(_glance_figures(real))
        intervals = tuple(map(percentile_interval, resampled.T))
        human = real.query("away and whole")["length"].to_numpy()
    bench.distributions.append(
        Distribution("Glances away (s)", simulated.query("away and whole")["length"].to_numpy(), human)
    )
    rows = []
    for name, value, reference, (low, high) in zip(
        _GLANCE_FIGURES, _glance_figures(simulated), references, intervals, strict=True
    ):
        meaning = _GLANCE_FIGURES[name][0]
        if name in _SHARES:
            rows.append(ScorecardRow(name, FIT, value, reference, low, high, meaning, BASELINES))
        else:
            rows.append(mean_row(name, FIT, value, reference, meaning, BASELINES, (low, high)))
    return rows


def _spread_by_driver(data: Dataset) -> pd.DataFrame:
    return data.read("truth", ["gaze_yaw", "gaze_pitch"]).groupby("driver")[["gaze_yaw", "gaze_pitch"]].std()


def gaze_spread(bench: Bench) -> list[ScorecardRow]:
    free = _spread_by_driver(bench.run("open-road", 700, ["truth"]))
    loaded = _spread_by_driver(bench.run("open-road", 700, ["truth"], trials=[1], side_task="cognitive"))
    across = free["gaze_yaw"]
    loaded_across = loaded["gaze_yaw"]
    bench.distributions.append(
        Distribution("A driver's horizontal gaze SD (degrees)", across.to_numpy(), None, (10.0, 3.9))
    )
    figures = {
        "gaze_sd_horizontal": (across.mean(), 10.0, "degrees, under automation"),
        "gaze_sd_horizontal_load": (loaded_across.mean(), 6.2, "degrees, with a 2-back task"),
        "gaze_sd_vertical": (free["gaze_pitch"].mean(), 3.5, "degrees, under automation"),
        "gaze_sd_vertical_load": (loaded["gaze_pitch"].mean(), 2.7, "degrees, with a 2-back task"),
        "gaze_sd_between_drivers": (across.std(), 3.9, "degrees, the SD of the horizontal figure"),
    }
    narrower = (loaded_across < across).mean()
    return [
        *(mean_row(name, FIT, *figure, GOODRIDGE) for name, figure in figures.items()),
        share_row("gaze_narrower_under_load", FIT, narrower, 33, 40, "share of drivers", GOODRIDGE),
    ]


def manual_gaze_spread(bench: Bench) -> list[ScorecardRow]:
    across = _spread_by_driver(bench.run("open-road", 200, ["truth"], automation="manual"))["gaze_yaw"].mean()
    return [mean_row("gaze_sd_manual", CHECK, across, 9.7, "degrees, horizontal, driving by hand", GOODRIDGE)]
