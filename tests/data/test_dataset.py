import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

import gazeway
from gazeway import Dataset, UserError
from gazeway.data import dataset
from gazeway.data.areas import FRONT, GAZE_AREAS, TASK, UNKNOWN
from gazeway.data.arrays import trial_arrays
from gazeway.data.glances import glances_before_event
from gazeway.data.tables import stacked_frame, to_frame
from gazeway.workflows.generate import recipes

STORED = Path(__file__).parents[1] / "stored" / "dataset"


@pytest.fixture
def data(monkeypatch):
    monkeypatch.setattr(dataset, "PART_ROWS", 25)
    rows = [(driver, trial, step / 10, step) for driver in "cab" for trial in (1, 0) for step in range(10)]
    samples = pd.DataFrame(rows, columns=["driver", "trial", "time", "speed"])
    return Dataset({"samples": samples.assign(area=["task", None] * 30)}, {"note": "kept"})


@pytest.fixture(params=["in memory", "stored"])
def either(request, data, tmp_path):
    return data if request.param == "in memory" else data.save(tmp_path / "data")


def test_tables_are_sorted_by_key_with_areas_as_codes(either):
    assert either.keys == [(driver, trial) for driver in "abc" for trial in (0, 1)]
    assert either.samples["speed"].tolist() == list(range(10)) * 6
    assert either.samples["area"].cat.codes[:2].tolist() == [TASK, UNKNOWN]
    assert either.truth.empty and either.manifest["note"] == "kept"
    assert list(either.read("samples", ["speed", "brake"])) == ["driver", "trial", "speed"]


def test_parts_are_bounded_and_hold_whole_trials(either):
    parts = list(either.parts())
    assert [len(part.samples) for part in parts] == [20, 20, 20]
    assert_frame_equal(pd.concat([part.samples for part in parts], ignore_index=True), either.samples)


def test_selections(either):
    chosen = either.select(drivers=["c", "a"])
    assert chosen.drivers == ["a", "c"] and len(chosen.samples) == 40
    assert chosen.trial("c", 1).samples[["driver", "trial"]].drop_duplicates().to_numpy().tolist() == [["c", 1]]
    for driver, trial in [("b", 0), ("z", 0), (1, 0)]:
        with pytest.raises(UserError, match="has no trial"):
            chosen.trial(driver, trial)
    with pytest.raises(UserError, match="no driver 'z'"):
        either.select(drivers=["z"])


def test_one_trial_reads_only_its_own_shard(data, tmp_path):
    data.save(tmp_path)
    for file in tmp_path.glob("*/part-00000[02].parquet"):
        file.unlink()
    assert len(gazeway.load(tmp_path).trial("b", 1).samples) == 10


def test_saving_overwrites_nothing_unasked(data, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    for overwrite in (False, True):
        with pytest.raises(UserError, match=r"thesis\.txt"):
            data.save(tmp_path, overwrite)
    stored = data.save(tmp_path / "data")
    (tmp_path / "data" / "samples" / "notes.txt").write_text("mine")
    with pytest.raises(UserError, match="--overwrite"):
        data.save(tmp_path / "data")
    with pytest.raises(UserError, match="is the input"):
        stored.select(["a"]).save(tmp_path / "data", overwrite=True)
    assert data.select(["a"]).save(tmp_path / "data", overwrite=True).drivers == ["a"]
    assert {file.name for file in (tmp_path / "data" / "samples").iterdir()} == {"notes.txt", "part-000000.parquet"}


@pytest.mark.parametrize(
    ("file", "spoil", "message"),
    [
        ("manifest.json", lambda old: old[:40], "manifest.json is cut short"),
        ("manifest.json", lambda old: b'{"name": "a web app"}', "not the manifest of a Gazeway dataset"),
        ("manifest.json", lambda old: json.dumps(json.loads(old) | {"format_version": 2}).encode(), "version 2"),
        ("manifest.json", lambda old: json.dumps(json.loads(old) | {"tables": ["../x"]}).encode(), "does not list"),
        ("samples/part-000000.parquet", lambda old: old[:-9], "part-000000.parquet is missing, cut short"),
        ("samples/part-000000.parquet", lambda old: old[:40] + bytes(400) + old[440:], "damaged"),
    ],
)
def test_a_spoilt_dataset_is_refused_by_name(tmp_path, file, spoil, message):
    folder = shutil.copytree(STORED, tmp_path / "copy")
    (folder / file).write_bytes(spoil((folder / file).read_bytes()))
    with pytest.raises(UserError, match=message):
        gazeway.load(folder).read("samples")


def test_the_stored_example_of_version_1_opens():
    data = gazeway.load(STORED)
    assert data.manifest["format_version"] == 1 and data.keys == [(0, 0), (1, 0)]
    assert data.samples["time"].tolist() == pytest.approx([tick / 60 for tick in range(1, 31)] * 2)
    assert all(len(data.read(name)) for name in ("glances", "objects", "truth", "traffic"))


def test_glances_stop_at_the_event_and_become_samples():
    glances = pd.DataFrame({"driver": 1, "trial": 1, "start": [0, 1.5, 2.5], "end": [1, 2.5, 3]})
    trials = pd.DataFrame({"driver": [1], "trial": [1], "event_start": [2.0]})
    data = Dataset({"trials": trials, "glances": glances.assign(area=["front", "task", "front"])})
    assert glances_before_event(data)["end"].tolist() == [1, 2]
    (trial,) = trial_arrays(data, rate=2)
    assert trial.samples["area"].tolist() == [FRONT, FRONT, UNKNOWN, TASK, TASK, FRONT]
    assert np.isnan(trial.samples["speed"]).all()


def test_records_hold_the_rows_of_their_trial():
    data = gazeway.load(STORED)
    trial, rows = list(trial_arrays(data))[1], data.trial(1, 0)
    np.testing.assert_array_equal(trial.samples["gaze_yaw"], rows.samples["gaze_yaw"])
    assert [GAZE_AREAS[code] for code in trial.samples["area"] if code >= 0] == rows.samples["area"].dropna().tolist()
    np.testing.assert_array_equal(trial.detections["x"][trial.detections["detected"]], rows.objects["x"])
    np.testing.assert_array_equal(trial.detection_times, rows.objects["time"].unique())


def test_a_table_of_many_shards_reads_as_its_arrow_table_does(tmp_path, monkeypatch):
    monkeypatch.setattr(recipes, "SHARD_STEPS", 100)
    data = gazeway.generate("highway", 3, out=tmp_path, settings={"duration": 10}, workers=1)
    assert len(data.manifest["shards"]) == 3
    for name in data.tables:
        assert_frame_equal(data.read(name), to_frame(name, data.arrow(name)))
    data.samples.loc[0, "speed"] = 1  # the frame is the user's to change


def test_pieces_that_differ_or_miss_their_count_are_not_stacked():
    piece = pa.table({"speed": [1.0, None], "note": ["a", "b"]})
    assert stacked_frame("samples", [piece, piece], 4)["speed"].isna().tolist() == [False, True] * 2
    narrower = piece.cast(pa.schema({"speed": pa.float32(), "note": pa.string()}))
    for pieces, length in ([piece, piece], 3), ([piece, piece], 5), ([piece, narrower], 4):
        assert stacked_frame("samples", pieces, length) is None
