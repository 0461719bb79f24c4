import json
import threading

import numpy as np
import pandas as pd
import pytest

import gazeway
from gazeway import UserError
from gazeway.estimators import make_monitor
from gazeway.workflows.closed_loop import runs
from gazeway.workflows.closed_loop.measures import UNINFORMATIVE, Measures, in_words

SHORT = {"onset": 8, "hazard": True, "vehicles": 0}
EMPTY_ROAD = {"duration": 20, "ego": {"automation": "automated"}, "tracker": {"kind": "ideal"}}


class Silent:
    def reset(self, mask):
        pass

    def act(self, samples, objects):
        return np.zeros(len(samples), int)


class AtSecondSeven(Silent):
    def act(self, samples, objects):
        return np.isclose(samples["time"][:, -1], 7).astype(int)


class Locked(Silent):
    def __init__(self):
        self.lock = threading.Lock()


def compare(monitors, trials=100, scenario="silent-failure", **options):
    options = {"settings": SHORT if scenario == "silent-failure" else {}, "workers": 1} | options
    return gazeway.compare(scenario, monitors, trials, **options)


def test_monitors_meet_the_same_drivers_and_traffic():
    rows = compare(["none", Silent])
    pd.testing.assert_frame_equal(rows.trials["none"], rows.trials["Silent"])
    pair = rows[1]["versus"]["none"]
    assert rows[0]["crashes"] > 0
    assert pair["verdict"] == "no clear difference"
    assert pair["intervals"]["crash_rate"] == [0, 0]
    assert rows[1]["intervals"]["crash_rate"][0] < rows[1]["crash_rate"] < rows[1]["intervals"]["crash_rate"][1]


def test_the_truth_prevents_crashes_and_always_alerting_does_far_less():
    none, always, truth = compare(["none", "always", "truth"], 300, settings=SHORT | {"onset": 60})
    assert truth["versus"]["none"]["verdict"] == "fewer crashes"
    assert none["versus"]["truth"]["verdict"] == "more crashes"
    assert truth["crash_rate"] < always["crash_rate"]
    assert always["alerts_per_hour"] == pytest.approx(720, rel=0.1)
    assert always["side_task_kept"] < none["side_task_kept"] == 1


def test_stopping_the_car_for_good_is_not_a_gain():
    none, stopped = compare(["none", "always-minimal-risk-stop"], 100)
    assert stopped.crashes == 0 < none.crashes
    assert (stopped.stranded_rate, stopped.versus["none"].verdict) == (1, "no clear difference")
    assert stopped.time_lost > 0.7
    assert stopped.needless_interventions_per_hour > 500


def test_alerts_and_detection_delay_of_a_known_lapse():
    scenario = EMPTY_ROAD | {"gaze": {"glances": [(0, "front"), (4, "task"), (9, "front")], "interruptible": False}}
    (row,) = compare(AtSecondSeven, 4, scenario)
    assert row["alerts_per_hour"] == pytest.approx(3600 / 20)
    assert row["needless_alerts_per_hour"] == 0
    assert row["detection_delay"] == pytest.approx(3, abs=0.15)

    (row,) = compare(AtSecondSeven, 4, EMPTY_ROAD | {"gaze": {"glances": [(0, "front")]}})
    assert row["needless_alerts_per_hour"] == pytest.approx(3600 / 20)
    assert np.isnan(row["detection_delay"])


def test_trials_start_as_dulled_as_the_alert_rate_implies():
    settings = {"driver.habituation": 0.02, "driver.habituation_time": 1000}
    (row,) = compare(AtSecondSeven, 4, EMPTY_ROAD, settings=settings)
    assert row["habituation"] == pytest.approx(0.5)  # one alert in 20 s: gain and recovery balance at a half
    (row,) = compare(AtSecondSeven, 4, EMPTY_ROAD, settings=settings | {"past_alerts_per_hour": 60})
    assert row["habituation"] == pytest.approx(0.25)


def test_no_crashes_on_either_side_is_not_a_tie():
    rows = compare(["none", "attend"], 20, EMPTY_ROAD)
    assert rows[1]["versus"]["none"]["verdict"] == UNINFORMATIVE
    assert rows[1]["intervals"]["crash_rate"] == pytest.approx([0, 1 - 0.025 ** (1 / 20)])


def test_the_curve_and_its_bounds():
    (row,) = compare("attend", curve=[0.7, 0.3], settings=SHORT | {"onset": 30})
    eager, lax = row["curve"]
    assert eager["alerts_per_hour"] > row["alerts_per_hour"] > lax["alerts_per_hour"]
    assert row["bounds"]["random"]["alerts_per_hour"] == pytest.approx(row["alerts_per_hour"], rel=0.2)
    assert compare("attend@0.7", settings=SHORT | {"onset": 30})[0]["alerts_per_hour"] == lax["alerts_per_hour"]


def test_results_do_not_depend_on_batches_or_workers(monkeypatch):
    monitor = make_monitor("attend")
    whole = compare(monitor, 40).trials["attend"]
    monkeypatch.setattr(runs, "BATCH_TRIALS", 16)
    pd.testing.assert_frame_equal(compare(monitor, 40, workers=2).trials["attend"], whole)


def test_a_cluster_gives_the_same_results():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=1, processes=False, protocol="tcp", dashboard_address=None) as cluster:
        there = compare("attend", 10, scheduler=cluster.scheduler_address)
    pd.testing.assert_frame_equal(there.trials["attend"], compare("attend", 10).trials["attend"])


def test_a_trained_monitor_never_meets_its_training_drivers():
    data = gazeway.generate("silent-failure", 20, settings={"onset": 30}, tables=["samples", "truth"], workers=1)
    monitors = ["none", gazeway.train("attentiveness", data)]
    assert [trials["driver"].tolist() for trials in compare(monitors, 2).trials.values()] == [[20, 21]] * 2
    assert compare(monitors, 2, seed=1).trials["none"]["driver"].tolist() == [0, 1]


def test_a_monitor_that_cannot_be_copied_is_made_anew():
    assert compare(Locked, 2)[0]["alerts_per_hour"] == 0
    with pytest.raises(UserError, match="Give a class or function"):
        compare(Locked(), 2)


def test_the_command_replays_recorded_gaze_and_keeps_an_earlier_report(cli, tmp_path):
    (tmp_path / "glances.csv").write_text("driver,trial,start,end,area\n1,1,0,0.5,front\n1,1,0.5,20,task\n")
    arguments = ["compare", "silent-failure", "--monitor", "none", "--monitor", "attend", "--trials", 20]
    arguments += ["--set", "onset=8", "--gaze", tmp_path / "glances.csv", "--tracker", "ideal", "--workers", 1]
    done = cli(*arguments, "--json", "--out", tmp_path)
    none, attend = json.loads(done.stdout)
    assert (none["monitor"], none["alerts_per_hour"], attend["monitor"]) == ("none", 0, "attend")
    assert none["crash_rate"] > 0.4
    assert attend["alerts_per_hour"] >= attend["needless_alerts_per_hour"]
    assert "Crash rate against alerts" in (tmp_path / "report.html").read_text()
    assert pd.read_csv(tmp_path / "compare-summary.csv")["crash_rate"][0] == none["crash_rate"]
    assert pd.read_csv(tmp_path / "compare-trials.csv").groupby("monitor").size().tolist() == [20, 20]
    assert "--overwrite" in cli(*arguments, "--out", tmp_path).stderr
    assert "attend against none" in cli(*arguments).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--monitor", "atend"], "Did you mean 'attend'"),
        (["--monitor", "attend@2"], "above 0 and below 1"),
        (["--monitor", "none@0.3"], "no threshold"),
        (["--monitor", "attend", "--monitor", "attend"], "Two monitors"),
        (["--monitor", "attend", "--trials", "0"], "trials is 0"),
    ],
)
def test_mistakes_are_named(cli, arguments, message):
    done = cli("compare", "highway", *arguments)
    assert done.returncode == 2
    assert message in done.stderr


def test_the_interval_of_a_difference_in_crashes_agrees_with_its_verdict():
    trials = gazeway.compare("highway", "none", 100, settings={"duration": 1}, workers=1).trials["none"]
    before = trials.assign(collided=trials.index < 9)
    after = trials.assign(collided=trials.index >= 98)
    difference = Measures(after, before).versus(Measures(before, before))
    low, high = difference.intervals["crash_rate"]
    assert difference.verdict == "no clear difference"
    assert low < -0.1 < 0 < high


def test_a_zero_has_no_sign_and_an_interval_of_no_width_is_left_out():
    assert in_words("time_lost", -1e-6, [-2e-6, 1e-6]) == "0.0%"
    assert in_words("min_ttc", -0.001, [-0.2, 0.1], "+") == "+0.00 (-0.20 to +0.10)"
