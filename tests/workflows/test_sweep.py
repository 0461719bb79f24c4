import json

import numpy as np
import pandas as pd
import pytest

import gazeway

# The ego holds 20 m/s, so it hits a standing car if the trial lasts long enough to reach it.
BLIND = {
    "duration": 5,
    "variables": {"distance": 50, "luck": "uniform(0, 1)"},
    "road": {"curvature": 0},
    "ego": {"speed": 20, "automation": "passive"},
    "gaze": {"glances": [[0, "eyes_closed"]], "interruptible": False},
    "actors": {"car": {"gap": "distance", "speed": 0, "detectable": False}},
}


def test_every_combination_runs_on_the_same_drivers():
    rows = gazeway.sweep(BLIND, {"distance": np.array([50, 150]), "ego.speed": [5, 20, 35]}, trials=10)
    assert [row["crash_rate"] for row in rows] == [0, 1, 1, 0, 0, 1]
    assert rows[1]["settings"] == {"distance": 50, "ego.speed": 20}
    assert rows.trials.groupby(["distance", "ego.speed"])["collided"].sum().tolist() == rows.summary["crashes"].tolist()
    assert (rows.trials.groupby("driver")["luck"].nunique() == 1).all()


def test_a_cell_is_what_compare_gives():
    options = {"monitors": ["attend", "none"], "trials": 20, "seed": 3, "workers": 1}
    swept = gazeway.sweep("silent-failure", {"time_to_deer": [3, 5]}, settings={"lead_in": 5}, **options)
    compared = gazeway.compare("silent-failure", settings={"lead_in": 5, "time_to_deer": 5}, **options)
    for name in ("monitor", "crashes", "alerts_per_hour", "side_task_kept", "habituation"):
        assert [row[name] for row in swept[2:]] == [row[name] for row in compared]


def test_recorded_gaze_is_replayed_in_every_cell(tmp_path):
    (tmp_path / "gaze.csv").write_text("driver,trial,start,end,area\nAda,1,0,9,task\n")
    rows = gazeway.sweep("highway", {"lanes": [2, 3]}, trials=2, gaze=tmp_path / "gaze.csv", settings={"duration": 3})
    assert set(rows.trials["replayed_driver"]) == {"Ada"}
    assert (rows.trials["task_time"] > 2).all()


def test_the_command_takes_numbers_text_and_expressions(cli, tmp_path):
    result = cli(
        *("sweep", "takeover", "--set", "lead_in=1", "--trials", 3, "--out", tmp_path, "--json"),
        *("--vary", "time_to_collision=4,uniform(6, 7)", "--vary", "name==1+1,'<b>a,b'", "--vary", "duration=2,3"),
    )
    rows = json.loads(result.stdout)
    assert rows[-1]["settings"] == {"time_to_collision": "uniform(6, 7)", "name": "<b>a,b", "duration": 3}
    trials = pd.read_csv(tmp_path / "trials.csv")
    assert trials.query("time_to_collision != '4'")["result_time_to_collision"].between(6, 7).all()
    assert set(trials["name"]) == {"'=1+1", "<b>a,b"}
    summary = pd.read_csv(tmp_path / "summary.csv")
    assert (summary["crash_rate_high"] > summary["crash_rate"]).tolist() == [True] * 8
    assert "<b>a" not in (tmp_path / "report.html").read_text()


def test_a_large_grid_is_drawn_and_an_earlier_sweep_is_kept(tmp_path):
    vary = {"distance": [50, 150], "ego.speed": range(5, 35, 5)}
    gazeway.sweep(BLIND, vary, trials=2, out=tmp_path)
    assert "Darker is higher" in (tmp_path / "report.html").read_text()
    with pytest.raises(gazeway.UserError, match="--overwrite"):
        gazeway.sweep(BLIND, vary, trials=2, out=tmp_path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--vary", "lanes"], "has no '='"),
        (["--vary", "lanes=2,,3"], "empty value"),
        (["--vary", "lanes=2", "--vary", "lanes=3"], "twice"),
        (["--vary", "lanes=2,3", "--vary", "road.lanes=4"], "the same scenario"),
        (["--vary", "lanes=2,3", "--set", "lanes=4"], "both set and varied"),
        (["--vary", "lanse=2,3"], "Did you mean"),
        (["--vary", "ego.speed=20,uniform(80, 90)"], "With ego.speed=uniform(80, 90)"),
        (["--vary", "lanes=2,30"], "road.lanes = 30"),
        (["--vary", "lanes=1,2,3,4,5,6", "--trials", 10**6], "the limit is 5,000,000"),
        ([f"--vary=key{number}=1,2" for number in range(40)], "the limit is 10,000"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_is_written(cli, tmp_path, arguments, message):
    result = cli("sweep", "highway", "--out", tmp_path / "out", *arguments)
    assert (result.returncode, message in result.stderr) == (2, True)
    assert not (tmp_path / "out").exists()
