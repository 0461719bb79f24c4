"""Files as laboratories and spreadsheets save them: each gives the right values, or a refusal with the true cause."""

import numpy as np
import pandas as pd
import pytest

import gazeway
from gazeway.core.errors import UserError

STEP = np.arange(200)
TIME = STEP / 20
AREA = np.where((STEP >= 60) & (STEP < 110), "phone", "road")
GLANCES = "start,end,area\n0,3,road\n3,5.5,phone\n5.5,10,road\n"
TIME_OF_DAY = np.where(TIME < 5, 125_955 + TIME, 129_995 + TIME).round(2)


def table(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


def off_road(data):
    away = data.glances.query("area != 'front'").dropna(subset="area")
    return round((away["end"] - away["start"]).sum(), 6)


@pytest.mark.parametrize(
    ("text", "cause", "answer", "durations"),
    [
        (
            table(block=STEP // 100, trial=STEP // 50 % 2, time=TIME, area=AREA),
            r"trial=block\+trial",
            {"columns": {"trial": "block+trial"}},
            [2.5] * 4,
        ),
        (
            table(condition=["a", "a", "b", "b"], start=[1, 9, 4, 12], end=[2, 10, 5, 13], area="phone"),
            "trial=condition",
            {"columns": {"trial": "condition"}},
            [9, 9],
        ),
        (
            table(session=STEP // 100, time=TIME + 900 * (STEP // 100), area=AREA),
            "trial=session",
            {"columns": {"trial": ""}},
            [910],
        ),
        (table(time=TIME_OF_DAY, area=AREA), "time=hhmmss", {"units": {"time": "hhmmss"}}, [10]),
        (
            table(start=[0, 0.4, 0.8], duration=[350, 350, 200], area=["road", "phone", "road"]),
            "duration=ms",
            {"units": {"start": "s", "duration": "ms"}},
            [1],
        ),
        (
            table(start=np.arange(8) / 40, end=np.arange(1, 9) / 40, area=["road", "phone"] * 4),
            "typical glance",
            {"units": {"time": "min"}},
            [12],
        ),
        ("start,end,area\n0:00:00,0:03:00,road\n0:03:00,0:05:00,phone\n", "minutes", {"units": {"time": "s"}}, [300]),
    ],
    ids=["blocks", "restart", "pause", "hhmmss", "duration", "minutes", "typed times"],
)
def test_a_question_names_the_option_that_settles_it(read, text, cause, answer, durations):
    with pytest.raises(UserError, match=cause):
        read(text)
    assert read(text, **answer).trials["duration"].tolist() == pytest.approx(durations)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table(**{"time (ms)": "1.70000E+12"}, area=AREA), "rounded the times"),
        (table(time=np.where(STEP == 50, 0, 5000 + TIME), area=AREA), "row 52: its time is 0 s"),
        (table(time=np.where(STEP == 0, 0, 5000 + TIME), area=AREA), "row 2: its time is 0 s"),
        ('"start,end,area"\n"0,3,road"\n"3,5,phone"\n', "all in one cell"),
        ("time,speed\n0,00,25,5\n0,05,25,6\n", "decimal commas"),
    ],
    ids=["rounded", "stray", "first", "one cell", "commas"],
)
def test_a_refusal_names_the_cause(read, text, cause):
    with pytest.raises(UserError, match=cause):
        read(text)


def test_a_condition_within_a_drive_is_kept_and_noted(read):
    data = read(table(condition=STEP // 100, time=TIME, area=AREA))
    assert data.samples["condition"].nunique() == 2
    assert "trial=condition" in " ".join(data.manifest["sources"][0]["notes"])


def test_a_seat_needs_zero_ahead(read):
    text = table(time=TIME, gaze_yaw=5 * np.sin(STEP), gaze_pitch=90 + np.cos(STEP))
    with pytest.raises(UserError, match="--ahead"):
        read(text, seat="left")
    assert off_road(read(text, seat="left", ahead=(0, 90))) == 0


@pytest.mark.parametrize(
    "text",
    [
        "time (ms),AOI,status\n3000,phone,START\n4500,phone,STOP\n8000,phone,START\n9000,phone,STOP\n",
        "timestamp,area,type\n3,phone,begin\n4.5,phone,end\n8,phone,begin\n9,phone,end\n",
        '"time","area"\n' + "".join(f'"{row + 1}",{TIME[row]},"{AREA[row]}"\n' for row in STEP),
        "driver,start,end,area\nMax,0,3,road\nMax,3,5.5,phone\nMean,1.5,4.25,\nSD,2.1,1.8,\nMedian,1.5,4.25,\n",
        table(time=TIME, gaze_yaw=9 * np.sin(STEP), gaze_pitch=np.cos(STEP), area=np.where(AREA == "road", AREA, "NA")),
    ],
    ids=["start and stop", "begin and end", "row names", "statistics", "no area"],
)
def test_the_time_off_the_road_is_read(read, text):
    data = read(text)
    assert (len(data.trials), off_road(data)) == (1, 2.5)


@pytest.mark.parametrize("headings", [("Time..ms.", "Speed..km.h."), ("Time_ms_", "Speed_km_h_")])
def test_units_survive_r_and_matlab(read, headings):
    samples = read(table(**dict(zip(headings, (STEP * 50, 36), strict=True)))).samples
    assert samples[["time", "speed"]].max().tolist() == pytest.approx([9.95, 10])


def test_half_a_last_row_is_left_out(read):
    data = read(table(time=TIME, speed=25.5, area=AREA) + "10.0,2")
    assert data.samples["speed"].min() == 25.5
    assert "Row 202" in data.manifest["not_read"][0]["reason"]


@pytest.mark.parametrize(
    ("paths", "pattern"),
    [
        (["baseline/ann", "baseline/bo", "phone/ann", "phone/bo"], "{trial}/{driver}"),
        (["ann/hud", "ann/phone", "bo/hud", "bo/phone"], "{driver}/{trial}"),
        (["S1T1", "S1T2", "S2T1", "S2T2"], "{driver}T{trial}"),
    ],
)
def test_paths_that_do_not_show_who_drove_are_asked_about(study, paths, pattern):
    folder = study({f"{path}.csv": GLANCES for path in paths})
    with pytest.raises(UserError, match="--names"):
        gazeway.load(folder)
    assert gazeway.load(folder, names=pattern).trials.groupby("driver").size().tolist() == [2, 2]


def test_areas_keep_their_spelling(read):
    data = read("start,end,area\n0,3,front\n3,4,left mirror\n4,6,front\n6,7,Left Mirror\n")
    assert data.glances["own_area"].tolist() == ["front", "left mirror"] * 2
    assert data.glances["area"].tolist() == ["front", "left_mirror"] * 2


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Hélène", "cp1252"), ("Noël", "cp1252"), ("Iñaki", "cp1252"), ("Ольга", "cp1251"), ("山田太郎", "cp932")],
)
def test_one_name_shows_its_encoding(read, name, encoding):
    assert read(f"driver,start,end,area\n{name},0,3,road\n", encoding).drivers == [name]


def test_gaze_relative_to_the_head_gives_movements_and_no_positions(read):
    step = np.arange(1200)
    text = table(time=step / 60, gaze_yaw=10.0 * (step // 30 % 2) + 1, gaze_pitch=2.0, blink=step % 300 // 295)
    in_cabin = gazeway.measures(read(text))
    data = read(text, gaze_frame="head")
    in_head = gazeway.measures(data)
    assert in_head["fixation_duration"][0] == in_cabin["fixation_duration"][0] == pytest.approx(0.5, abs=0.1)
    assert in_head["blink_rate"][0] == pytest.approx(12, abs=0.1)
    assert set(in_cabin) - set(in_head) == {"road_centre_share", "fixation_yaw", "fixation_pitch", "fixation_sd"}
    assert "angles in the cabin" in in_head.attrs["notes"][0]
    assert not in_cabin.attrs["notes"]


def test_a_log_of_looks_away_is_not_all_off_the_road(read):
    text = "start,end,area,note\n10,11,phone,a\n20,22,phone,b\n39,40,phone,c\n"
    with pytest.raises(UserError, match="only looks away"):
        gazeway.measures(read(text))
    for between, share in [("front", 4 / 30), ("unknown", 1)]:
        table = gazeway.measures(read(text, areas={"": between})).set_index("area")
        assert table["time_share"]["off_road"] == pytest.approx(share, abs=1e-5)


def test_measures_reads_the_unit_of_an_event_and_names_what_is_no_fact(read, tmp_path):
    data = read(table(time=TIME, area=AREA, condition=STEP // 100, **{"hazard (ms)": 5000}))
    assert gazeway.measures(data, event="hazard (ms)", after=2)["start"][0] == 5
    with pytest.raises(UserError, match="event=condition"):
        gazeway.measures(data, event="condition", after=2)
    with pytest.raises(UserError, match="trial=condition"):
        gazeway.measures(data, tmp_path / "out.csv", by="condition")


def test_the_card_says_what_imported_columns_mean(study, tmp_path):
    folder = study({"ann.csv": table(time=TIME, area=AREA, eye_yaw=9 * np.sin(STEP), eye_pitch=9 * np.cos(STEP))})
    gazeway.import_recordings(folder, tmp_path / "out")
    assert "as in the source" not in (tmp_path / "out" / "README.md").read_text(encoding="utf-8")
