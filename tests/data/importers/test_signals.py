"""Signals and gaze: units, codes for missing, frames, the user's own areas, and the layouts of tools."""

import numpy as np
import pytest
from pytest import approx

import gazeway
from gazeway import UserError
from gazeway.data.importers.layouts import Column, Layout

WAVE = np.sin(np.arange(40)).round(3)


def table(separator=",", rate=10, **columns):
    length = max(np.size(values) for values in columns.values())
    columns = ({"time": np.arange(length) / rate} if rate else {}) | columns
    cells = [np.broadcast_to(np.array(values, object), length) for values in columns.values()]
    return "".join(separator.join(map(str, row)) + "\n" for row in [columns, *zip(*cells, strict=True)])


def coded(values, code):
    return [code] * 8 + list(values[8:])


def areas(data, column="area"):
    return data.samples[column].astype(object).fillna("lost").tolist()


def glances(data):
    return data.glances[["start", "end", "area"]].astype(object).fillna("lost").to_numpy().tolist()


@pytest.mark.parametrize(
    ("columns", "option"),
    [
        ({"gaze_yaw": [0, -0.4] * 10, "gaze_pitch": [0, -0.7] * 10}, "--unit gaze_yaw="),
        ({"gaze_yaw": WAVE % (2 * np.pi)}, "--unit gaze_yaw="),
        ({"gaze_yaw": coded(9 * WAVE, 0), "gaze_pitch": coded(5 * WAVE, 0)}, "--missing gaze_yaw=0"),
        ({"speed": coded(25 + WAVE, -1)}, "--missing speed=-1"),
        ({"steering": coded(9 * WAVE, -99)}, "--missing steering=-99"),
        ({"lane_offset": 6 + WAVE}, "--unit lane_offset="),
        ({"AOI": ["road", *[""] * 9, "phone", *[""] * 9]}, '--area "=same"'),
        ({"area": "road", "blink": [0.02, 0.9]}, "--column blink="),
        ({"area": ["road", "road?"]}, '--area "road.=task"'),
        ({"area": "road", "validity": [0, 4]}, "--column gaze_valid="),
        ({"area": "road", "ID": [1] * 5 + [2] * 5}, '--column "driver=ID"'),
        ({"Road": [1, 0, 0], "Phone": [0, 1, 0], "HUD": [0, 0, 1]}, '--area "HUD=task"'),
        ({"area": ["road"] * 30 + ["phone"] * 30, "driver": 1, "rate": 1}, "--unit time="),
    ],
)
def test_what_would_change_the_values_is_a_question(read, columns, option):
    with pytest.raises(UserError, match=option):
        read(table(**columns))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("start,end,area\n0,49,road\n50,79,phone\n", {"frame_rate": 25}, "frames or seconds"),
        ("time,speed,steering\ns,knots,deg\n0,30,4\n0.1,31,5\n", {}, "unit of 'speed .knots.' is unknown"),
        (table(LatFtSmooth=WAVE), {"columns": {"lane_offset": "LatFtSmooth"}}, "may be in ft"),
        (table(gaze_x=-50 + WAVE, gaze_y=20), {"screen": "1920x1080,90deg"}, "from the screen's top left"),
        (table(gaze_yaw=9 * WAVE), {"seat": "left"}, "need both gaze_yaw and gaze_pitch"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_option_that_does_not_fit_the_file_is_refused(read, text, options, message):
    with pytest.raises(UserError, match=message):
        read(text, **options)


def test_an_area_may_hold_until_the_next(read):
    data = read(table(AOI=["", "road", "", "", "phone", ""]), areas={"": "same"})
    assert glances(data) == [[0, 0.1, "lost"], [0.1, 0.4, "front"], [0.4, 0.6, "task"]]


def test_a_code_for_missing_is_what_the_user_says(read):
    text = table(speed=coded(25 + WAVE, -1))
    assert read(text, missing={"speed": -1}).samples["speed"].isna().sum() == 8
    assert read(text, missing={"speed": "none"}).samples["speed"].min() == -1


def test_angles_that_count_to_360_become_signed(read):
    assert read(table(head_yaw=[350, 5, 359, 20])).samples["head_yaw"].tolist() == [-10, 5, -1, 20]


def test_lost_gaze_a_blink_closed_eyes_and_a_look_at_nothing_differ(read):
    blink = [0, 1, 0, 0, 0] + [1] * 6
    data = read(table(AOI=["road", "", "", "", "road"] + [""] * 6, valid=[1, 0, 1, 0, 1] + [0] * 6, blink=blink))
    assert areas(data) == ["front", "front", "other", "lost", "front"] + ["eyes_closed"] * 6


def test_no_hit_is_lost_where_the_tracker_has_no_gaze_point(read):
    assert areas(read(table(AOI_road=[1, 0, 0], gaze_x=[900, 20, ""]))) == ["front", "other", "lost"]


def test_a_saccade_is_part_of_a_stay_in_one_area_and_a_gap_between_two(read):
    data = read(table(AOI=["road", "", "road", "", "phone"], eye_movement=["Fixation", "Saccade"] * 2 + ["Fixation"]))
    assert glances(data) == [[0, 0.3, "front"], [0.4, 0.5, "task"]]


def test_own_areas_keep_their_names_and_say_which_is_road(read):
    data = read(table(AOI=["Scene", "HUD", "Map"]), areas={"Scene": "front", "HUD": "instruments:road", "Map": "task"})
    assert areas(data) == ["front", "instruments", "task"] and areas(data, "own_area") == ["Scene", "HUD", "Map"]
    assert {name: area["road"] for name, area in data.manifest["areas"].items()} == {
        "Scene": True,
        "HUD": True,
        "Map": False,
    }


def test_areas_come_from_boxes_and_polygons_and_the_smaller_counts(read):
    own = {
        "HUD": {"area": "instruments", "box": [[-3, -6], [3, -3]]},
        "Scene": {"area": "front", "polygon": [[-30, -8], [30, -8], [0, 20]]},
    }
    data = read(table(gaze_yaw=[0, 0, 25, ""], gaze_pitch=[0, -4, 15, ""]), areas=own)
    assert areas(data, "own_area") == ["Scene", "HUD", "other", "lost"]
    left_half = {"Scene": {"area": "front", "box": [[0, 0], [0.5, 1]], "unit": "fraction"}}
    data = read(table(gaze_x=[900, 1000], gaze_y=500), areas=left_half, screen="1920x1080,90deg")
    assert areas(data) == ["front", "other"]


def test_points_and_vectors_become_angles_with_left_and_up_positive(read):
    angles = ["gaze_yaw", "gaze_pitch"]
    points = read(table(gaze_x=[0, 500], gaze_y=[500, 0]), screen="1000x1000,90deg").samples[angles]
    vectors = read(table(x=[-1, 0], y=[0, 1], z=1), gaze_vector="z,-x,y").samples[angles]
    assert points.to_numpy() == approx(np.eye(2) * 45) and vectors.to_numpy() == approx(np.eye(2) * 45)


def test_the_head_turns_the_eyes_angles_into_the_cabins(read):
    data = read(
        table(gaze_yaw=[11, 0], gaze_pitch=[0, -9], head_yaw=[30, 0], head_pitch=[0, -10]),
        gaze_frame="head",
        seat="left",
    )
    assert data.samples[["gaze_yaw", "gaze_pitch"]].to_numpy() == approx(np.array([[41, 0], [0, -19]]))
    assert data.samples["eye_yaw"].tolist() == [11, 0] and areas(data)[1] == "instruments"


def test_begaze_events(read):
    columns = {
        "Category": ["Separator", "Fixation", "Saccade", "Fixation", "Blink", "Fixation"],
        "Event Start Trial Time [ms]": [0, 0, 900, 950, 2000, 2200],
        "Event End Trial Time [ms]": [0, 900, 950, 2000, 2200, 3000],
        "AOI Name": ["-", "road", "-", "phone", "-", "White Space"],
    }
    expected = [[0, 0.9, "front"], [0.95, 2, "task"], [2, 2.2, "task"], [2.2, 3, "other"]]
    assert glances(read(table("\t", None, **columns))) == expected


def test_elan_with_several_tiers(read):
    rows = "gaze\t\t0.0\t2.0\t2.0\troad\ngaze\t\t2.0\t3.0\t1.0\tphone\nhands\t\t0.5\t1.0\t0.5\tphone\n"
    with pytest.raises(UserError, match='--only "tier=gaze"'):
        read(rows)
    columns = (
        "Begin Time - msec\tEnd Time - msec\tgaze\thands\n0\t2000\troad\t\n500\t1000\t\tphone\n2000\t3000\tphone\t\n"
    )
    for data in (read(rows, only={"tier": "gaze"}), read(columns, columns={"area": "gaze"})):
        assert glances(data) == [[0, 2, "front"], [2, 3, "task"]]


def test_tobii_and_d_lab_write_no_hit_for_eyes_that_they_have_lost(read):
    tobii = {
        "Recording timestamp [ms]": [0, 20, 40],
        "Validity left": ["Valid", "Valid", "Invalid"],
        "Sensor": "Eye Tracker",
    }
    d_lab = {"rec_time": [0, 20, 40], "UTC": 1, "Dikablis_Left Eye_Pupil X": [200, 200, 0]}
    for columns in (tobii | {"AOI hit [Road]": [1, 0, 0]}, d_lab | {"Dikablis_AOI_Road": [1, 0, 0]}):
        assert areas(read(table("\t", None, **columns))) == ["front", "other", "lost"]


def test_smart_eye_may_face_the_driver_and_marks_what_it_has_lost(read):
    quality = {"GazeDirectionQ": [1, 1, 0], "HeadRotationQ": [1, 1, 0]}
    heading = [np.pi - 0.1, 0.2 - np.pi, 0]
    samples = read(table(GazeHeading=heading, HeadHeading=heading, **quality)).samples
    for name in ("gaze_yaw", "head_yaw"):
        assert samples[name].tolist() == approx(np.degrees([-0.1, 0.2, np.nan]), nan_ok=True)


def test_the_files_of_a_neon_recording_share_its_clock(study):
    start = 1_700_000_000 * 10**9
    gaze = {"recording id": "a", "timestamp [ns]": [start + 10**9, start + 1_005_000_000], "azimuth [deg]": 5}
    folder = study(
        {
            "gaze.csv": table(rate=None, **gaze),
            "events.csv": f"recording id,timestamp [ns],name,type\na,{start},recording.begin,recording\n",
            "blinks.csv": f"section id,recording id,blink id,start timestamp [ns]\ns,a,1,{start}\n",
        }
    )
    data = gazeway.load(folder)
    assert data.samples["time"].tolist() == [1, 1.005] and data.events["kind"].tolist() == ["recording.begin"]
    assert [each["file"] for each in data.manifest["not_read"]] == ["blinks.csv"]


def test_a_layout_must_give_each_unit():
    with pytest.raises(ValueError, match="needs a unit of gaze_yaw"):
        Layout("Acme", ("Azimuth",), (Column("gaze_yaw", "Azimuth"),))


def test_a_late_accent_is_read_in_its_own_encoding(read):
    text = table(driver=["Ann"] * 20_000 + ["Zoë Müller"] * 2, area="road")
    assert read(text).drivers == read(text, "cp1252").drivers == ["Ann", "Zoë Müller"]


def test_two_encodings_in_one_file_are_refused(study):
    text = table(driver=["Zoë"] * 20_000, area="road").encode() + "9999,Zoë,road\n".encode("cp1252")
    with pytest.raises(UserError, match="Save it as UTF-8"):
        gazeway.load(study({"log.csv": text}))
