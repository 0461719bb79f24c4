import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import gazeway
from gazeway import UserError
from gazeway.data.importers import files
from gazeway.data.summary import summarise

HEADER = "driver,trial,start,end,area\n"
CLEAN = HEADER + "7,1,0,1.5,front\n7,1,1.5,2.25,task\n7,1,2.25,4,front\n"
GLANCES = [[0, 1.5, "front"], [1.5, 2.25, "task"], [2.25, 4, "front"]]


def glances(data):
    return data.glances[["start", "end", "area"]].astype(object).fillna("?").to_numpy().tolist()


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (CLEAN, {"encoding": "utf-16"}),
        (CLEAN.replace("\n", "\r\n"), {"encoding": "utf-8-sig"}),
        (CLEAN.replace(",", ";").replace(".", ","), {}),
        (CLEAN.replace(",", "\t").upper(), {}),
        (CLEAN.replace(",", "  "), {}),
        (CLEAN.replace("start", "time"), {}),
        (
            '"driver" "trial" "start" "end" "area"\n'
            + "".join(f'"{n}" 7 1 {a} {b} "{c}"\n' for n, (a, b, c) in enumerate(GLANCES, 1)),
            {},
        ),
        (
            HEADER + "7,1,0:0:0:0,0:0:1:10,front\n7,1,0:0:1:10,0:0:2:5,task\n7,1,0:0:2:5,0:0:4:0,front",
            {"frame_rate": 20},
        ),
        (CLEAN.replace(",", " , ").replace("\n", ",\n\n"), {}),
        ("Glances by driver, spring study\n\n" + CLEAN + "Total,,,4,\n", {}),
        (CLEAN.replace("7,1,2.25", HEADER + "7.0,1,2.25"), {}),
        (HEADER + "7,1,2.25,4,Forward\n7,1,0,1.5,forward\n7,1,1.5,2.25,Cell Phone\n", {}),
        (HEADER + ",,ms,ms,\n7,1,0,1500,front\n7,1,1500,2250,task\n7,1,2250,4000,front\n", {}),
        ("Subject,Run,Onset [ms],Duration [ms],AOI\n7,1,0,1500,road\n7,1,1500,750,phone\n7,1,2250,1750,road", {}),
        (HEADER + "7,1,0:00,0:01.5,front\n7,1,0:01.5,0:00:02.25,task\n7,1,0:02.25,0:04,front", {}),
        (HEADER + "7,1,0,5,front\n7,1,6,8,task\n7,1,9,15,front", {"units": {"time": "frames"}, "frame_rate": 4}),
        (HEADER + "7,1,0,6,front\n7,1,6,9,task\n7,1,9,16,front", {"units": {"time": "frames"}, "frame_rate": 4}),
        ("driver,trial,start,area\n7,1,0,front\n7,1,1.5,task\n7,1,2.25,front\n7,1,4,other", {}),
        ("driver,trial,area\n" + "7,1,front\n" * 6 + "7,1,task\n" * 3 + "7,1,front\n" * 7, {"frame_rate": 4}),
        (
            CLEAN.replace("driver", "Who").replace("task", "HUD") + "7,1,0,4,talking\n",
            {"columns": {"driver": "who"}, "areas": {"hud": "task", "talking": "ignore"}},
        ),
    ],
)
def test_the_same_glances_however_they_were_saved(read, text, options):
    data = read(text, **options)
    assert data.keys == [(7, 1)] and glances(data) == GLANCES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("task", "HUD"), r'row 3: unknown gaze area .HUD.*--area "HUD=task"'),
        (CLEAN.replace("2.25,task", "soon,task"), "row 3: end is 'soon'"),
        (CLEAN.replace("2.25,task", "1,task"), "row 3: it ends before it starts"),
        (CLEAN.replace("2.25,task", "2,25,task"), "row 3: there are more cells than headings"),
        (CLEAN.replace("7,1,1.5", ",1,1.5"), "row 3: driver is empty"),
        (CLEAN.replace("2.25,4", "2.25,9e9"), "row 4: its trial lasts over 48 hours"),
        (CLEAN[:-9], "row 4: the end is missing"),
        (HEADER + "7,1,0,1500,front\n7,1,1500,2250,task\n", "--unit time=UNIT"),
        (HEADER + '7,1,0,"1,500",front\n', "--decimal"),
        ("driver,start_frame,end_frame,area\n7,0,5,front\n", "--frame-rate"),
        ("time,area\n0,front\n17,front\n33,task\n", "--unit time=UNIT"),
        ("time,area\n" + "".join(f"{n}.5,front\n{n + 1},task\n" for n in range(5)), '--column "start=time"'),
        ("time,speed\n0,100\n0.1,101\n", "--unit speed=UNIT"),
        ("time,brake\n0,0\n0.1,80\n", "--unit brake=UNIT"),
        ("time,gaze_yaw\n" + "".join(f"{n / 60},{np.sin(n) / 2}\n" for n in range(200)), "may be radians"),
        ("time,speed\n" + "".join(f"{n % 10 / 10},{n}\n" for n in range(30)), "several drivers or trials"),
        ("subject,participant,time,area\n1,2,0,front\n", "could each be driver"),
        (CLEAN.replace("7,1,1.5", "NA,1,1.5"), "row 3: driver is 'NA'"),
        (CLEAN + "07,1,0,3,front\n", "overlap too much for one trial"),
        (HEADER + "7,1,59:50,59:55,front\n7,1,59:55,59:58,task\n7,1,00:00,00:05,front\n", "If the clock wraps"),
        (HEADER + "7,1,0:00:00:00,0:00:01:12,front\n", "ends in frames.*--frame-rate"),
        ("start (ms);end (ms);area;size\n0;1,500;front;3,2\n", "--decimal is wrong"),
        ("time gaze_yaw gaze_pitch\n0 10 5\n0.1  5\n0.2 10 5\n", "row 3: a cell is missing"),
        ("time,area\n0,\n0.1,\n", "every value of 'area' is missing"),
        ("a,b\n1,2\n", "no column of times was found among: a, b"),
        (HEADER, "no rows"),
        ("", "is empty"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_unclear_gets_a_message_with_the_remedy(read, text, message):
    with pytest.raises(UserError, match=rf"log\.csv.*{message}"):
        read(text)


def test_a_data_frame_loads_as_its_file_does(read):
    frame = read(CLEAN).glances
    assert glances(gazeway.load(frame)) == glances(gazeway.load(frame.set_index(["driver", "trial"]))) == GLANCES
    with pytest.raises(UserError, match="None is not data"):
        gazeway.load(None)


def test_a_dataset_among_the_recordings_is_not_read_with_them(tmp_path):
    (tmp_path / "log.csv").write_text(CLEAN)
    gazeway.import_recordings(tmp_path / "log.csv", tmp_path / "data")
    assert glances(gazeway.load(tmp_path)) == GLANCES


def test_samples_at_1_hz_in_our_column_names_are_in_seconds(read):
    rows = "".join(f"7,{second},front\n" for second in range(5))
    assert read("driver,time,area\n" + rows).samples["time"].tolist() == [0, 1, 2, 3, 4]
    with pytest.raises(UserError, match="--unit time=UNIT"):
        read("subject,timestamp,area\n" + rows)


def test_mistyped_options_and_huge_files_are_refused(read, monkeypatch):
    for options, message in [
        ({"columns": {"driver": "Person"}}, "no column 'Person'"),
        ({"columns": {"Person": "driver"}}, "--column driver=Person"),
        ({"areas": {"x": "frnt"}}, "Did you mean 'front'"),
        ({"framerate": 30}, "Did you mean 'frame_rate'"),
    ]:
        with pytest.raises(UserError, match=message):
            read(CLEAN, **options)
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10)
    with pytest.raises(UserError, match="Split it"):
        read(CLEAN)


def test_a_later_glance_interrupts_an_earlier_one_and_gaps_stay(read):
    data = read(HEADER + "7,1,0,10,front\n7,1,2,3,task\n7,1,9,11,other\n7,1,12,12,task\n7,1,15,20,no video\n")
    assert glances(data) == [[0, 2, "front"], [2, 3, "task"], [3, 9, "front"], [9, 11, "other"], [15, 20, "?"]]
    assert summarise(data)["missing"] == 9 / 20


def test_glances_come_from_uneven_samples_and_labels_go_to_truth(read):
    rows = "0,front,no\n0.09,front,no\n0.2,task,yes\n0.3,,yes\n0.4,task,yes\n5,task,\n5.1,task,no\n"
    data = read("time,area,distracted\n" + rows)
    assert data.keys == [("log", 0)] and "distracted" not in data.samples
    assert glances(data) == [
        [0, 0.2, "front"],
        [0.2, 0.3, "task"],
        [0.3, 0.4, "?"],
        [0.4, 0.5, "task"],
        [5, 5.2, "task"],
    ]
    assert data.truth["distracted"].dropna().tolist() == [False, False, True, True, True, False]


def test_units_are_converted_and_other_columns_kept(read):
    text = "driver,time,Speed (km/h),gaze_yaw,gaze_pitch,group,gap\n007,0,36,0,0,old,9\n007,0.1,72,-0.72,-0.15,old,8\n"
    assert read(text).glances.empty
    data = read(text, units={"gaze_yaw": "-rad"}, seat="left")
    assert data.samples["speed"].tolist() == [10, 20] and data.samples["gap"].tolist() == [9, 8]
    assert data.samples["area"].tolist() == ["front", "left_mirror"]
    assert data.trials[["driver", "group"]].to_numpy().tolist() == [["007", "old"]]


def test_excel_parquet_and_one_file_a_driver(read, tmp_path):
    rows, folder = read(CLEAN).glances.drop(columns="driver"), tmp_path / "logs"
    folder.mkdir()
    rows.to_excel(folder / "ann.xlsx", startrow=2, index=False)
    rows.to_parquet(folder / "bo.parquet")
    rows.to_csv(folder / "cy.tsv", sep="\t", index=False)
    (folder / "README.txt").write_text("Coded in spring.")
    data = gazeway.load(folder)
    assert data.drivers == ["ann", "bo", "cy"] and glances(data) == GLANCES * 3
    for name in ("ann.xlsx", "bo.parquet"):
        (folder / name).write_bytes((folder / name).read_bytes()[:300])
        with pytest.raises(UserError, match=f"{name}: it is cut short"):
            gazeway.load(folder / name)


def test_files_of_one_trial_are_joined_by_time(tmp_path):
    files = {
        "gaze.csv": "time,gaze_yaw\n0,1\n0.1,2\n0.2,3\n0.3,4\n",
        "car.csv": "time,speed\n0,20\n0.2,21\n",
        "coding.csv": "start,end,area,distracted\n0,0.2,front,0\n0.2,0.4,task,1\n",
    }
    for driver in ("p1", "p2"):
        (tmp_path / driver).mkdir()
        for name, text in files.items():
            (tmp_path / driver / name).write_text(text)
    (tmp_path / "people.csv").write_text("driver,age\np1,30\np2,60\n")
    data = gazeway.load(tmp_path)
    assert data.keys == [("p1", 0), ("p2", 0)] and data.trials["age"].tolist() == [30, 60]
    assert data.samples["speed"].tolist() == [20, 20, 21, 21] * 2
    assert data.samples["area"].tolist() == ["front", "front", "task", "task"] * 2
    assert data.truth["distracted"].tolist() == [False, False, True, True] * 2


def test_the_command_says_what_it_understood_and_saves_its_mapping(cli, tmp_path):
    file, mapping = tmp_path / "log.csv", tmp_path / "gazeway-mapping.toml"
    file.write_text(CLEAN.replace("driver", "Who").replace("task", "Écran"), encoding="utf-8")
    assert cli("import", file).returncode == 2
    options = ["--column", "driver=Who", "--area", "Écran=task", "--save-mapping", mapping]
    result = json.loads(cli("import", file, *options, "--out", tmp_path / "data", "--json").stdout)
    assert (result["drivers"], result["missing"], result["time_in_area"]) == (1, 0, {"front": 3.25, "task": 0.75})
    assert_frame_equal(gazeway.load(file).glances, gazeway.load(tmp_path / "data").glances)
    assert "'Écran' = task" in cli("import", file).stdout
    assert "is the input" in cli("import", file, *options).stderr
    mapping.write_text("format_version = 2")
    assert "version 2" in cli("import", file).stderr


def test_the_stored_mapping_of_version_1_opens(read):
    mapping = Path(__file__).parents[2] / "stored" / "mapping.toml"
    assert glances(read("Who,start,end,area\n7,0,1500,HUD\n", mapping=mapping)) == [[0, 1.5, "instruments"]]


_TIMES = st.floats(-5, 50).map(lambda time: str(round(time, 2)))
_JUNK = st.sampled_from(["", "NA", "inf", "1e400", "1,5", '"', "x", "1:30", "é", "-", "1e9"])
_ROW = st.tuples(st.sampled_from("12"), _TIMES, _TIMES, st.sampled_from(["front", "phone", "no video", ""]))


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(st.lists(_ROW, max_size=8), st.none() | st.tuples(st.integers(0, 7), st.integers(0, 3), _JUNK), st.booleans())
def test_any_glance_file_gives_ordered_finite_glances_or_a_message(tmp_path_factory, rows, junk, as_samples):
    cells = [[driver, *sorted([start, end], key=float), area] for driver, start, end, area in rows]
    if junk and cells:
        cells[junk[0] % len(cells)][junk[1]] = junk[2]
    file = tmp_path_factory.mktemp("glances") / "log.csv"
    header = "driver,time (s),gaze_yaw,area" if as_samples else "driver,start,end,area"
    file.write_text("\n".join([header, *map(",".join, cells)]), encoding="utf-8")
    try:
        found = gazeway.load(file).glances
    except UserError as error:
        assert "log.csv" in str(error)
        return
    assert np.isfinite(found[["start", "end"]]).all(axis=None) and (found["end"] > found["start"]).all()
    assert not (found.groupby("driver")["end"].shift() > found["start"]).any()


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("100car/baseline_glances.csv", {"drivers": 68, "trials": 3285, "intervals": 10064}),
        ("100car/rear_end_conflicts.csv", {"trials": 59, "rate": 10}),
        ("lund2013", {"trials": 25, "samples": 10283, "glances": 0, "tables": ["trials", "samples", "truth"]}),
        ("exports/smarteye_object_names.csv", {"samples": 199, "glances": 3}),
        ("exports/tobii_pro_lab.tsv", {"samples": 27, "rate": pytest.approx(50, abs=0.2)}),
        ("exports/pupil_core.csv", {"samples": 150, "rate": 120}),
        ("exports/boris_aggregated.tsv", {"drivers": 3, "glances": 10, "tables": ["trials", "glances", "events"]}),
        ("exports/boris_tabular.csv", {"drivers": 2, "time_in_area": {"task": 24.55}}),
    ],
)
def test_files_as_the_tools_save_them(reference_data, file, expected):
    summary = summarise(gazeway.load(reference_data / file, areas={"s": "task", "Kameny": "task"}))
    assert {key: summary[key] for key in expected} == expected


def test_vtti_frames_equal_the_same_epochs_in_seconds(reference_data):
    frames = gazeway.load(reference_data / "exports/vtti_eyeglance.txt").glances
    seconds = gazeway.load(reference_data / "100car/event_glances.csv").glances
    first = [rows[rows["trial"] == 8296][["start", "end", "area"]].reset_index(drop=True) for rows in (frames, seconds)]
    assert_frame_equal(*first)


def test_pupil_points_become_angles_with_left_and_up_positive(read):
    header = "gaze_timestamp,confidence,base_data,gaze_point_3d_x,gaze_point_3d_y,gaze_point_3d_z\n"
    rows = "900,1,900-0,-1,0,1\n900.001,0.5,900.001-1,0,0,1\n900.01,1,900.01-0,0,-1,1\n900.011,0,900.011-1,5,5,1\n"
    expected = pd.DataFrame({"time": [0, 0.01], "eye_yaw": [30.0, 0], "eye_pitch": [0.0, 45]})
    assert_frame_equal(read(header + rows).samples[list(expected)], expected)
