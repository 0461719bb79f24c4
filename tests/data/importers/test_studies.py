"""Several files as one dataset: whose they are, their clocks, and the account of what was not read."""

import io
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import gazeway
from gazeway import UserError
from gazeway.data.importers import assembly, recordings

GLANCES = "start,end,area\n0,2,road\n2,3,phone\n3,10,road\n"


def gaze(start=0, per_second=1):
    rows = (
        f"{(start + n / 10) * per_second:.1f},{'phone' if 20 <= n < 30 else 'road'},{int(n == 30)}\n"
        for n in range(100)
    )
    return "time,AOI,sync\n" + "".join(rows)


def car(start=0):
    return "time,steering,marker\n" + "".join(f"{start + n / 5:.1f},{n},{'go' * (n == 5)}\n" for n in range(50))


def files(paths):
    return {path: car() if "car" in path else gaze() if "gaze" in path else GLANCES for path in paths.split()}


@pytest.mark.parametrize(
    ("paths", "names", "expected"),
    [
        ("p1_gaze.csv p1_car.csv p2_gaze.csv p2_car.csv", None, "p1:0 p2:0"),
        ("gaze/P01.csv gaze/P02.csv car/p1.csv car/p2.csv", None, "p1:0 p2:0"),
        ("p1/gaze_1001.csv p1/car_1002.csv p2/gaze_1101.csv p2/car_1104.csv", None, "p1:0 p2:0"),
        (
            "ann/a/gaze.csv ann/a/car.csv ann/b/gaze.csv ann/b/car.csv bo/a/gaze.csv bo/a/car.csv",
            "{driver}/{trial}/*",
            "ann:a ann:b bo:a",
        ),
        ("p1/monday.csv p1/friday.csv p2/sunday.csv", None, "p1:friday p1:monday p2:sunday"),
        ("young/p1.csv young/p2.csv old/p3.csv", None, "p1:0 p2:0 p3:0"),
        ("day/p1.csv night/p1.csv", "{trial}/{driver}", "p1:day p1:night"),
        ("ann_day.csv ann_night.csv bo_day.csv", "{driver}_{trial}", "ann:day ann:night bo:day"),
    ],
)
def test_paths_name_drivers_and_trials(study, paths, names, expected):
    data = gazeway.load(study(files(paths)), names=names)
    assert " ".join(f"{driver}:{trial}" for driver, trial in data.keys) == expected
    assert "car" not in paths or data.samples[["area", "steering"]].notna().all(axis=None)


@pytest.mark.parametrize(
    "paths",
    [
        "day/p1.csv night/p1.csv",
        "day/01.csv night/01.csv day/02.csv",
        "p1_day.csv p1_night.csv",
        "ann_day.csv ann_night.csv bo_day.csv",
        "gaze/P01.csv gaze/P02.csv car/Subject1.csv car/Subject2.csv",
    ],
)
def test_paths_that_may_mean_two_things_are_a_question(study, paths):
    with pytest.raises(UserError, match="--names"):
        gazeway.load(study(files(paths)))


def test_a_further_name_in_the_pattern_is_a_fact(study):
    data = gazeway.load(study(files("young/p1.csv old/p2.csv")), names="{group}/{driver}")
    assert data.trials["group"].tolist() == ["young", "old"]


@pytest.mark.parametrize(
    ("options", "steering_at_look"),
    [({"align": "starts"}, 10), ({"offsets": {"car.csv": 494}}, 5), ({"align_on": ["sync", "marker=go"]}, 0)],
)
def test_files_are_aligned_as_the_user_says(study, options, steering_at_look):
    samples = gazeway.load(study({"gaze.csv": gaze(500), "car.csv": car(7)}), **options).samples
    assert samples.query("area == 'task'")["steering"].iloc[0] == steering_at_look


@pytest.mark.parametrize(
    ("contents", "options", "message"),
    [
        ({"car.csv": car(7)}, {}, "overlap by only 3 s"),
        ({"car.csv": car(3)}, {}, "equally long and 3 s apart"),
        ({"car.csv": car(50)}, {"align_on": "sync"}, "car.csv.* no sync to align on"),
        ({"car.csv": car()}, {"offsets": {"cat.csv": 1}}, "'cat.csv' matches no file"),
        ({"car.csv": car(), "gaze.csv": gaze(per_second=1000)}, {"units": {"time": "ms"}}, '--unit "car.csv:time=s"'),
        (
            {"car.csv": "time,speed\n0,90\n0.1,90\n", "lead.csv": "time,speed (mph)\n0,50\n0.1,50\n"},
            {"units": {"speed": "km/h"}},
            "lead.csv: it states another unit of speed",
        ),
        ({"events.csv": "time,event\n502,brake\n"}, {}, "covers 502 to 502 s, and the recording 0 to 10 s"),
        ({"people.csv": "driver,age\n1,30\n"}, {}, "facts of '1', and the recordings are of 'gaze'"),
    ],
)
def test_files_that_do_not_fit_together_are_refused(study, contents, options, message):
    with pytest.raises(UserError, match=message):
        gazeway.load(study({"gaze.csv": gaze()} | contents), **options)


def test_each_file_may_have_its_own_columns_and_units(study, cli):
    folder = study({"gaze.csv": gaze(per_second=1000).replace("time", "Zeit"), "car.csv": car().replace("time", "Sim")})
    assert "gives time twice" in cli("import", folder, "--column", "time=Zeit", "--column", "time=Sim").stderr
    options = ["--column", "gaze.csv:time=Zeit", "--column", "car*:time=Sim", "--unit", "gaze.csv:time=ms"]
    printed = cli("import", folder, *options).stdout
    assert "time in ms" in printed and "time in s (assumed)" in printed and "overlap is 10.0 s, 100%" in printed


@pytest.mark.parametrize("moment", [505, 5])
def test_a_moment_among_the_facts_follows_the_aligned_clock(study, moment):
    contents = {"p1/gaze.csv": gaze(500), "p1/car.csv": car(), "facts.csv": f"driver,event_start\np1,{moment}\n"}
    assert gazeway.load(study(contents), align="starts").trials["event_start"].tolist() == [5]
    with pytest.raises(UserError, match="event_start lies outside"):
        gazeway.load(study({"facts.csv": "driver,event_start\np1,5000\n"}), align="starts")


def test_a_workbook_with_one_sheet_of_glances_is_named_for_its_driver(tmp_path):
    with pd.ExcelWriter(tmp_path / "ann.xlsx") as writer:
        pd.read_csv(io.StringIO(GLANCES)).to_excel(writer, sheet_name="Sheet1", index=False)
        pd.DataFrame({"to do": ["code the rest"]}).to_excel(writer, sheet_name="Sheet2", index=False)
    assert gazeway.load(tmp_path).drivers == ["ann"]


def test_markers_become_events(study):
    folder = study({"gaze.csv": gaze(), "car.csv": car(), "notes.csv": "time,event\n7,brake\n"})
    events = gazeway.load(folder, columns={"gaze.csv:event": "sync", "car.csv:event": "marker"}).events
    assert events[["time", "kind"]].to_numpy().tolist() == [[1, "go"], [3, "sync"], [7, "brake"]]


def test_every_file_sheet_and_person_is_read_or_listed(study, caplog):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("p2.csv", GLANCES)
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        pd.read_csv(io.StringIO(GLANCES)).to_excel(writer, sheet_name="p3", index=False)
        pd.DataFrame({"to do": ["code the rest"]}).to_excel(writer, sheet_name="Notes", index=False)
    contents = {"p1.csv": GLANCES, "more.zip": archive.getvalue(), "book.xlsx": book.getvalue()}
    unread = {"p4.csv": "", "pilot/p0.csv": GLANCES, "video.mp4": "", "people.csv": "driver,age\np1,30\np9,40\n"}
    data = gazeway.load(study(contents | unread), skip="pilot")
    assert data.drivers == ["p1", "p2", "p3"]
    reasons = {each["file"]: each["reason"] for each in data.manifest["not_read"]}
    assert set(reasons) == {*unread, "book.xlsx, sheet Notes"} and "'p9'" in reasons["people.csv"]
    assert all(name in caplog.text for name in reasons)


def test_a_study_that_is_stored_in_parts_equals_one_in_memory(study, tmp_path, monkeypatch):
    folder = study({"p1/gaze.csv": gaze(), "p2/gaze.csv": gaze(), "p2/car.csv": car(), "p3/gaze.csv": gaze()})
    whole = gazeway.load(folder)
    monkeypatch.setattr(recordings, "CELLS_IN_MEMORY", 1)
    monkeypatch.setattr(assembly, "PART_CELLS", 1)
    stored = gazeway.import_recordings(folder, tmp_path / "data")
    assert len(stored.manifest["shards"]) == 3
    for table in whole.tables:
        assert_frame_equal(stored.read(table), whole.read(table), check_like=True)


def test_an_export_imports_as_it_was(tmp_path):
    stored = gazeway.load(Path(__file__).parents[2] / "stored" / "dataset")
    gazeway.export(stored, tmp_path / "csv")
    again = gazeway.load(tmp_path / "csv")
    assert again.keys == stored.keys and all(len(again.read(name)) == len(stored.read(name)) for name in stored.tables)
    assert_frame_equal(again.samples[list(stored.samples)], stored.samples, check_dtype=False, atol=1e-5)
