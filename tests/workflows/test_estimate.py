import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gazeway
from gazeway import UserError
from gazeway.workflows.left_out import left_out_in_words


@pytest.fixture(scope="module")
def data():
    return gazeway.generate("everyday", drivers=12, tables=["samples", "truth"], workers=1)


def test_a_recording_without_labels_gets_a_table_of_estimates(cli, data, tmp_path):
    columns = ["driver", "trial", "time", "gaze_yaw", "gaze_pitch", "steering"]
    recording = data.trial(0, 0).samples[columns].iloc[::6]
    recording.to_csv(tmp_path / "drive.csv", index=False)
    command = ["estimate", "distraction", tmp_path / "drive.csv", "--out", tmp_path / "estimates.csv"]
    printed = json.loads(cli(*command, "--json").stdout)
    table = pd.read_csv(tmp_path / "estimates.csv")
    assert printed["rows"] == len(table) == len(recording)
    assert "lane_spread" in printed["left_out"]
    np.testing.assert_allclose(table["probability"], gazeway.estimate("distraction", recording)["probability"])
    assert "--overwrite" in cli(*command).stderr
    assert "is the input" in cli(*command[:-1], tmp_path / "drive.csv", "--overwrite").stderr


def test_the_bundled_model_finds_tasks_in_new_simulated_drivers(data):
    result = gazeway.evaluate("distraction-pretrained", data)
    assert result.protocol.startswith("Scored as it is on 12 drivers")
    assert result.auc > 0.75


@pytest.mark.skipif("GAZEWAY_DATA" not in os.environ, reason="needs the real drivers in GAZEWAY_DATA")
@pytest.mark.parametrize(("task", "least"), [("texting", 0.8), ("cognitive", 0.62)])
def test_the_bundled_model_finds_tasks_in_real_drivers(task, least):
    path = Path(os.environ["GAZEWAY_DATA"]) / "sim1" / f"{task}.csv"
    assert gazeway.evaluate("distraction-pretrained", path).auc > least


@pytest.mark.parametrize(
    ("estimator", "columns", "out", "message"),
    [
        ("awareness", ["area"], None, "must be trained first"),
        ("distraction", ["area"], "estimates.xlsx", r"End the name in \.csv"),
        ("distraction", ["brake"], None, "can compute nothing"),
    ],
)
def test_a_mistake_is_named(data, estimator, columns, out, message):
    recording = gazeway.Dataset({"samples": data.trial(0, 0).samples[["driver", "trial", "time", *columns]]})
    with pytest.raises(UserError, match=message):
        gazeway.estimate(estimator, recording, out)


def test_a_measure_that_never_applies_is_explained_although_its_channel_is_there():
    time = np.arange(20.0)
    speeding_up = pd.DataFrame({"driver": 0, "trial": 0, "time": time, "speed": 8 + time, "steering": np.sin(time)})
    left_out = gazeway.estimate("distraction", gazeway.Dataset({"samples": speeding_up})).attrs["left_out"]
    assert "keeps it nearly steady" in left_out_in_words(left_out)
    assert "steady" not in left_out_in_words([name for name in left_out if not name.startswith("speed")])


@pytest.mark.parametrize("rule", ["attend", "euro-ncap", "r171", "addw"])
def test_a_rule_is_not_run_without_the_gaze_that_it_reads(rule):
    yaw = pd.DataFrame({"driver": 0, "trial": 0, "time": np.arange(20.0), "gaze_yaw": 1.0})
    with pytest.raises(UserError, match=f"{rule} reads"):
        gazeway.estimate(rule, gazeway.Dataset({"samples": yaw}))


def test_a_parked_car_is_told_why_its_channels_give_nothing():
    parked = pd.DataFrame({"driver": 0, "trial": 0, "time": np.arange(20.0), "speed": 0.0, "steering": 3.0})
    with pytest.raises(UserError, match=r"can compute nothing.*above 5 m/s"):
        gazeway.estimate("distraction", gazeway.Dataset({"samples": parked}))


def test_a_trial_that_gives_nothing_is_named_among_others(cli, tmp_path):
    drives = [pd.DataFrame({"driver": name, "time": np.arange(20.0), "speed": 25.0}) for name in ("ann", "bo")]
    drives[1]["speed"] = 0.0
    pd.concat(drives).to_csv(tmp_path / "drives.csv", index=False)
    printed = cli("estimate", "distraction", tmp_path / "drives.csv", "--out", tmp_path / "estimates.csv")
    assert "says nothing: driver bo, trial 0." in printed.stderr


def test_a_hole_is_filled_with_rows_of_lost_gaze():
    time = np.r_[0:10, 310:320].astype(float)
    samples = pd.DataFrame({"driver": 0, "trial": 0, "time": time, "area": "front"})
    table = gazeway.estimate("distraction", gazeway.Dataset({"samples": samples}))
    filled = table[~table["time"].isin(time)]
    assert len(filled) == 600
    assert (filled["gaze_lost"] > 0).all()


def test_a_trial_that_begins_in_a_phone_task_is_not_read_as_attentive():
    def share_flagged(task):
        data = gazeway.generate("highway", drivers=8, workers=1, settings={"side_task": task})
        return (gazeway.estimate("distraction", data)["probability"] > 0.5).mean()

    assert share_flagged("typing") > 0.6
    assert share_flagged("none") < 0.15


def test_gaze_that_has_only_a_yaw_does_not_mislead():
    samples = gazeway.generate("highway", workers=1, drivers=2, settings={"side_task": "phone"}).samples
    car = ["driver", "trial", "time", "steering", "lane_offset", "speed"]
    with_yaw, without = (
        gazeway.estimate("distraction", gazeway.Dataset({"samples": samples[columns]}))["probability"]
        for columns in ([*car, "gaze_yaw"], car)
    )
    np.testing.assert_array_equal(with_yaw, without)
