import json

import numpy as np
import pandas as pd
import pytest

import gazeway
from gazeway.analysis import GazeModel, ks_distance, stays
from gazeway.analysis.sequences.scan_paths import habitual_paths
from gazeway.workflows.fit_gaze.fitting import GazeMismatchWarning

AWAY = {"task": (0.35, 1.3), "instruments": (0.3, 0.7), "rear_mirror": (0.2, 0.6), "other": (0.15, 0.8)}  # share, s
MEAN_ON_ROAD = 3.2  # s


def true_glances(drivers, seconds, random):
    """Glances of log-normal length. Drivers differ, and one look away in five goes on to a second area."""
    shares = [share for share, _ in AWAY.values()]
    rows = []
    for driver in range(drivers):
        pace = random.lognormal(0, 0.25)
        time = 0.0
        area = "front"
        while time < seconds:
            mean, spread = (MEAN_ON_ROAD * pace, 0.8) if area == "front" else (AWAY[area][1], 0.45)
            length = mean * random.lognormal(-(spread**2) / 2, spread)
            rows.append((driver, 1, time, min(time + length, seconds), area))
            time += length
            area = random.choice(list(AWAY), p=shares) if area == "front" or random.random() < 0.2 else "front"
    return pd.DataFrame(rows, columns=["driver", "trial", "start", "end", "area"])


def as_fixations(truth, random, losses=0.03):
    """Fixations with saccades and blinks between them, and a loss of about a second after the share `losses`."""
    rows = []
    for driver, trial, start, end, area in truth.itertuples(index=False):
        time = start + random.uniform(0.03, 0.08)
        while time < end:
            stop = min(time + random.gamma(3, 0.1), end)
            kind = random.random()
            if kind > losses:
                rows.append((driver, trial, time, stop, area))
            gap = 0.15 if kind > 0.9 else random.uniform(0.02, 0.06)
            time = stop + (random.exponential(0.8) if kind <= losses else gap)
    return pd.DataFrame(rows, columns=truth.columns)


def as_samples(truth, random, loss_rate=0.05, rate=60):
    """Samples with dropouts, stray areas, and `loss_rate` longer losses a second, twice that while looking away."""
    trials = []
    for (driver, trial), glances in truth.groupby(["driver", "trial"]):
        time = np.arange(0, glances["end"].max(), 1 / rate)
        area = glances["area"].to_numpy(object)[np.searchsorted(glances["start"], time, side="right") - 1]
        is_away = area != "front"
        strays = random.random(len(time)) < 0.03
        area[strays] = random.choice(["front", *AWAY], strays.sum())
        for per_second, mean_length in ((1.0, 0.05), (loss_rate * (1 + is_away), 1.0)):
            for first in np.flatnonzero(random.random(len(time)) < per_second / rate):
                area[first : first + 1 + int(random.exponential(mean_length) * rate)] = None
        trials.append(pd.DataFrame({"driver": driver, "trial": trial, "time": time, "area": area}))
    return pd.concat(trials, ignore_index=True)


def recording(tmp_path, drivers, seconds, away="task"):
    """Each driver's own rhythm of road and phone."""
    rows = []
    for driver in range(drivers):
        for start in range(0, seconds, 4):
            turn = start + 1 + (driver + start // 4 % 2) % 3 * 0.8
            rows += [(driver, 1, start, turn, "front"), (driver, 1, turn, start + 4, away)]
    path = tmp_path / "glances.csv"
    pd.DataFrame(rows, columns=["driver", "trial", "start", "end", "area"]).to_csv(path, index=False)
    return path


def test_the_command_writes_a_model_and_a_report_and_never_overwrites(cli, tmp_path):
    data, out = recording(tmp_path, 6, 200), tmp_path / "out" / "gaze.json"
    result = json.loads(cli("fit-gaze", data, "--out", out, "--form", "paper", "--states", "auto", "--json").stdout)
    assert (result["drivers"], result["windows"], result["checked_on"]) == (6, 36, "unseen drivers")
    assert {row["states"] for row in result["state_counts"]} == {2, 3, 4, 5}
    on_road = [each["on_road"] for each in result["behaviours"]]
    assert on_road[0] < on_road[-1]
    assert GazeModel.load(out).areas == ("front", "task")
    assert out.with_suffix(".html").read_text().count("<img") == 4
    assert len(list(out.parent.glob("gaze-*.svg"))) == 4
    again = cli("fit-gaze", data, "--out", out)
    assert again.returncode == 2
    assert "--overwrite" in again.stderr


@pytest.mark.filterwarnings("ignore:The model does not match")
@pytest.mark.parametrize(("drivers", "seconds"), [(1, 8), (1, 400), (3, 4)])
def test_little_data_gives_a_smaller_model_and_an_honest_check(tmp_path, drivers, seconds):
    fitted = gazeway.fit_gaze(recording(tmp_path, drivers, seconds))
    assert len(fitted.model.behaviours) <= 2
    assert fitted.summary["checked_on"] == "its own data"


@pytest.mark.parametrize(
    ("away", "options", "message"),
    [
        ("front", {}, "needs two"),
        ("task", {"window": 60}, "shorter --window"),
        ("task", {"states": "auto"}, "--form paper"),
        ("task", {"form": "chain"}, "chained"),
        ("task", {"rate": 0}, "above 0 Hz"),
        ("task", {"glance": gazeway.GlanceDefinition("neither")}, "always looks somewhere"),
        ("task", {"out": "gaze.html"}, "json"),
    ],
)
def test_mistakes_name_their_remedy(tmp_path, away, options, message):
    with pytest.raises(gazeway.UserError, match=message):
        gazeway.fit_gaze(recording(tmp_path, 2, 20, away), **options)


def test_simulated_drivers_look_around_as_unseen_real_ones(reference_data):
    data = gazeway.load(reference_data / "100car" / "baseline_glances.csv")
    model = gazeway.fit_gaze(data.select(data.drivers[::2]))
    assert model.summary.looks_away.agree
    simulated = gazeway.generate("highway", drivers=150, gaze=model, tracker="ideal", tables=["glances"])
    real, made = (
        stays(habitual_paths(each, 10)[0].windows(60)[0], 10) for each in (data.select(data.drivers[1::2]), simulated)
    )
    assert max(ks_distance(real[side], made[side]) for side in real) <= 0.10


def looks_away(data):
    """A minute, and their mean length, from the table of `measures`."""
    rows = gazeway.measures(data).query("area == 'off_road'")
    known_time = ((rows.end - rows.start) * (1 - rows.lost_share)).sum()
    return 60 * rows.glance_count.sum() / known_time, rows.glance_total.sum() / rows.glance_count.sum()


@pytest.mark.parametrize("recorded_as", [as_fixations, as_samples])
def test_generated_drivers_look_away_as_measures_says_the_recorded_ones_do(recorded_as):
    random = np.random.default_rng(0)
    data = gazeway.load(recorded_as(true_glances(6, 300, random), random))
    fitted = gazeway.fit_gaze(data)
    check = fitted.summary.looks_away
    assert check.agree
    assert (check.real.glance_rate, check.real.glance_mean) == pytest.approx(looks_away(data), rel=1e-4)
    simulated = gazeway.generate("highway", drivers=40, gaze=fitted, tracker="ideal", tables=["glances"], workers=1)
    assert looks_away(simulated) == pytest.approx(looks_away(data), rel=0.15)


def test_heavy_loss_is_named_as_the_cause_and_the_model_keeps_the_true_lengths():
    random = np.random.default_rng(0)
    truth = true_glances(6, 600, random)
    with pytest.warns(GazeMismatchWarning, match="too seldom.*for too long.*With the same losses the model does"):
        check = gazeway.fit_gaze(gazeway.Dataset({"glances": as_fixations(truth, random, 0.15)})).summary.looks_away
    expected = looks_away(gazeway.Dataset({"glances": truth}))
    assert (check.generated.glance_rate, check.generated.glance_mean) == pytest.approx(expected, rel=0.1)


def test_the_command_says_so_when_the_model_misses(cli, tmp_path):
    memoryless = ["--form", "paper", "--states", "1"]
    result = cli("fit-gaze", recording(tmp_path, 4, 120), "--out", tmp_path / "gaze.json", *memoryless)
    assert "does not match the recordings: its drivers look away too often" in result.stdout
    assert "does not match the recordings" in (tmp_path / "gaze.html").read_text()
