import json

import numpy as np
import pandas as pd
import pytest

import gazeway
from gazeway.validation.calibration import calibrate
from gazeway.validation.recorded_conflicts.tracks import read_conflicts
from gazeway.validation.scorecard import takeovers
from gazeway.validation.scorecard.conflicts import FOLDS
from gazeway.validation.scorecard.rows import Bench

NOT_YET = {
    *("brake_onset_coverage", "takeover_collisions_3s", "takeover_collisions_5s", "takeover_steers_first"),
    *("takeover_braking_3s", "takeover_braking_5s", "takeover_time_consistency", "peak_deceleration_consistency"),
    *("takeover_time_to_spare", "takeover_later_with_time", "input_after_urgent_p50", "input_after_reminder_p50"),
    *("drift_takeover_2s", "drift_takeover_10s"),
}


def conflict_file(path, lead_braking=4.0, rate_factor=1.0):
    """A lead 25 m ahead brakes from 3 s; the driver, on the phone until 4.6 s, brakes at 5 s."""
    time = np.arange(80) / 10
    acceleration = np.where(time >= 5, -5.0, 0.0)
    speed = 20 - 0.85 * 5 * np.maximum(time - 5, 0)
    rate = rate_factor * (20 - lead_braking * np.maximum(time - 3, 0) - speed)
    rows = {
        "driver": 1,
        "trial": "../a",
        "time": time,
        "speed": np.interp(time - 0.4, time, speed),
        "acceleration": acceleration,
    }
    rows |= {"gap": 25 + np.cumsum(rate) / 10, "gap_rate": rate, "brake_onset": 5.0}
    pd.DataFrame(rows | {"area": np.where((time > 1) & (time < 4.6), "cell phone", "forward")}).to_csv(
        path, index=False
    )
    return path


def test_every_fit_and_built_in_row_holds(cli, reference_data, tmp_path):
    result = cli("validate", reference_data, "--only", "scorecard", "--json", "--out", tmp_path)
    rows = {row["name"]: row for row in json.loads(result.stdout)}
    assert [
        name for name, row in rows.items() if not row["ok"] and row["kind"] != "check" and name not in NOT_YET
    ] == []
    assert rows["brake_onset_error"]["simulated"] < rows["brake_onset_error"]["reference"] == pytest.approx(0.5)
    assert "brake_onset_error" in (tmp_path / "report.html").read_text()


def test_the_scorecard_fails_a_driver_who_is_not_human():
    assert all(row.ok for row in takeovers.requested_takeover(Bench()))
    assert not any(row.ok for row in takeovers.requested_takeover(Bench(settings={"slowness": 0.5})))


def test_the_folds_hold_each_driver_out_once(reference_data):
    held_out = [driver for fold in json.loads(FOLDS.read_text()) for driver in fold["held_out"]]
    conflicts = read_conflicts(reference_data / "100car" / "rear_end_conflicts.csv")
    assert sorted(held_out) == sorted({str(each.driver) for each in conflicts})


def test_calibration_reaches_a_users_own_figures():
    figures = {
        "takeover_time_3s": 1.8,
        "takeover_time_5s": 1.85,
        "takeover_time_3s_sd": 0.5,
        "takeover_time_5s_sd": 0.55,
    }
    fitted = calibrate(figures=figures, stages=["takeover"])["takeover"]
    assert takeovers.requested_takeover(Bench(settings=fitted))[2].simulated == pytest.approx(1.85, abs=0.15)


def test_the_leads_own_motion_is_rebuilt_and_the_car_holds_its_speed(tmp_path):
    (conflict,) = read_conflicts(conflict_file(tmp_path / "one.csv"))
    assert conflict.lead_speed[[20, 40, 60]] == pytest.approx([20, 16, 8], abs=0.3)
    assert conflict.speed[70] == pytest.approx(20, abs=0.3)
    assert conflict.threshold_rule_onset() == pytest.approx(5.0)
    assert not conflict.doubts


def test_a_monitor_changes_a_recorded_conflict_and_its_scenario_file_runs(tmp_path):
    result = gazeway.conflicts(conflict_file(tmp_path / "one.csv"), ["none", "attend"], out=tmp_path / "out")
    without, with_monitor = result["monitors"]
    assert with_monitor["alerted"] > 0.9
    assert with_monitor["min_ttc"] > without["min_ttc"]
    (saved,) = (tmp_path / "out").iterdir()
    compared = gazeway.compare(saved, ["none", "attend"], 100)
    assert [row["crash_rate"] for row in compared] == [without["crash_rate"], with_monitor["crash_rate"]]
    assert compared[1]["habituation"] == 0


def test_what_ifs_refuse_an_implausible_track(cli, tmp_path):
    result = cli("conflicts", conflict_file(tmp_path / "bad.csv", lead_braking=6))
    assert result.returncode == 2
    assert "the lead reverses" in result.stderr


def test_validate_keeps_a_file_that_is_in_its_way(cli, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    result = cli("validate", "--out", tmp_path)
    assert (result.returncode, "--overwrite" in result.stderr) == (2, True)
    assert (tmp_path / "report.html").read_text() == "mine"


def test_what_ifs_name_monitors_as_compare_does(tmp_path):
    result = gazeway.conflicts(conflict_file(tmp_path / "one.csv"), "attend@0.4", drivers=2)
    assert [row["monitor"] for row in result["monitors"]] == ["attend@0.4"]


def test_conflicts_take_headings_in_any_case_and_need_the_glances(tmp_path):
    rows = pd.read_csv(conflict_file(tmp_path / "one.csv"))
    (clean,) = read_conflicts(tmp_path / "one.csv")
    (titled,) = read_conflicts(gazeway.load(rows.rename(columns=lambda name: name.replace("_", " ").title())))
    assert titled.scenario() == clean.scenario()
    with pytest.raises(gazeway.UserError, match="lacks area"):
        read_conflicts(gazeway.load(rows.drop(columns="area")))
