"""Small recordings in the layouts of real tools, or with the faults of real files. All their values are invented."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import gazeway
from gazeway import UserError
from gazeway.data.glances import find_glances
from gazeway.data.summary import summarise
from gazeway.estimators import make_estimator

CASES = Path(__file__).parent / "recordings"


def load(name, **options):
    return gazeway.load(CASES / name, **options)


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("clocks", {"align": "starts"}, {"drivers": 2, "duration": 10}),
        ("clocks/p1", {"offsets": {"car.csv": 500}}, {"drivers": 1, "duration": 5}),
        ("groups", {}, {"drivers": 2}),
        ("mixed_types", {}, {"drivers": 4, "glances": 20}),
        ("driver_named_sum.csv", {}, {"drivers": 3}),
        ("ditto_marks.tsv", {}, {"glances": 5}),
        ("thousands.tsv", {"decimal": "point"}, {"duration": 12}),
        ("midnight.csv", {}, {"duration": 10, "time_in_area": {"front": 7, "task": 3}}),
        ("elan_header.txt", {}, {"glances": 5, "duration": 10}),
        ("elan_header.txt", {"columns": {"start": "Begin Time - ss.msec", "area": "gaze"}}, {"duration": 10}),
        ("sentinel.csv", {"seat": "left"}, {"missing": 0.2, "time_in_area": {"front": 8}}),
        ("confidence_zero.csv", {}, {"missing": 0.5, "time_in_area": {"front": 2}}),
        ("normalised_steering.csv", {"columns": {"steering": "SWA"}, "units": {"steering": "450deg"}}, {"trials": 2}),
        ("smarteye_none.csv", {}, {"missing": 0, "time_in_area": {"front": 7, "other": 3}}),
        ("smarteye_native.log", {}, {"duration": 1, "rate": 60}),
        ("tobii_saccades.tsv", {}, {"glances": 1, "intervals": 1, "time_in_area": {"front": 1.94}}),
        ("dlab.txt", {}, {"glances": 2, "time_in_own_area": {"Road": 0.417, "Phone": 0.25}}),
        ("traminer_wide.csv", {"frame_rate": 4}, {"trials": 5, "samples": 50, "rate": 4}),
    ],
)
def test_what_a_recording_holds(name, options, expected):
    summary = summarise(load(name, **options))
    assert {key: summary[key] for key in expected} == expected


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("clocks", {}, "car.csv covers 0 to 5 s and .*gaze.csv covers 500 to 505 s.*--align starts"),
        ("clocks/p1", {}, "driver p1.*--align starts"),
        ("thousands.tsv", {}, "'10,000'.*--decimal point"),
        ("clock_restarts.csv", {}, "row 102: .*a column for the trial is missing"),
        ("pixels_as_degrees.csv", {"columns": {"gaze_yaw": "gaze_x", "gaze_pitch": "gaze_y"}}, "950.*--screen"),
        ("normalised_steering.csv", {"columns": {"steering": "SWA"}}, "--unit steering="),
        ("speed_mph.csv", {}, "--unit speed="),
        ("neon_gaze.csv", {"seat": "left"}, "relative to the head.*--gaze-frame cabin"),
        ("space_nan_header.txt", {}, "among: frame_etg, frame_gar.*--column time=NAME.*--column area=NAME"),
        ("traminer_wide.csv", {}, "--frame-rate"),
        ("trial_facts.csv", {}, "facts need recordings beside them"),
        ("eyelink.asc", {}, "EyeLink recording.*Convert it"),
    ],
)
def test_a_refusal_names_its_cause(name, options, message):
    with pytest.raises(UserError, match=message):
        load(name, **options)


def test_aligned_files_keep_every_signal_and_report_their_overlap():
    data = load("clocks", align="starts")
    assert data.samples[["speed", "steering", "area"]].notna().all(axis=None)
    assert [(each["driver"], each["seconds"]) for each in data.manifest["overlaps"]] == [("p1", 5), ("p2", 5)]


def test_names_keep_their_letters_and_join_without_their_zeros():
    assert "№1" in load("utf8_numero.csv").drivers
    assert load("padded_ids").trials["age"].fillna(0).tolist() == [30, 41, 52, 0]


def test_a_glance_of_several_fixations_includes_its_transition():
    glances = find_glances(load("fixation_glances.csv").glances).query("area == 'task'")
    assert (glances["end"] - glances["start"]).tolist() == approx([2.17] * 3)


def test_pixels_become_angles_given_the_screen():
    first = load("pixels_as_degrees.csv", screen="1920x1080,96x54cm,50cm").samples.iloc[0]
    assert (first["gaze_yaw"], first["gaze_pitch"]) == approx((np.degrees(np.arctan(0.5 / 50)), 0))


def test_smart_eye_writes_radians():
    on_phone = load("smarteye_radians.csv").samples.query("area == 'task'")
    assert on_phone[["gaze_yaw", "gaze_pitch"]].mean().tolist() == approx([-23, -40], abs=0.5)


@pytest.mark.parametrize("name", ["smarteye_radians.csv", "tobii_head_relative.tsv"])
def test_six_seconds_on_the_phone_raise_the_distraction_warning(name):
    rule = make_estimator("addw")
    assert rule.estimate(load(name))["risk"].max() > rule.threshold


def test_neon_gaze_is_relative_to_the_head_with_azimuth_to_the_right():
    samples = load("neon_gaze.csv").samples
    assert "gaze_yaw" not in samples and samples[["eye_yaw", "eye_pitch"]].iloc[0].tolist() == [-20, 1]
    assert samples["blink"].sum() == 10 and samples["eye_yaw"].isna().equals(samples["blink"] == 1)


def test_gazepoint_tells_a_look_at_nothing_from_lost_gaze():
    areas = load("gazepoint.csv", units={"time": "s"}).samples["area"]
    assert areas.astype(object).fillna("lost").value_counts().to_dict() == {"front": 20, "other": 20, "lost": 10}


def test_openface_gives_gaze_and_head_pose_from_radians():
    first = load("openface.csv").samples[["gaze_yaw", "gaze_pitch", "head_yaw", "head_pitch"]].iloc[0]
    assert first.tolist() == approx(np.degrees([0.15, -0.3, -0.1, -0.1]))


def test_the_fixations_in_a_pupil_export_are_listed_as_not_read(cli, tmp_path):
    shutil.copy(CASES / "pupil_fixations.csv", tmp_path / "fixations.csv")
    header = "gaze_timestamp,confidence,base_data,gaze_point_3d_x,gaze_point_3d_y,gaze_point_3d_z\n"
    (tmp_path / "gaze_positions.csv").write_text(header + "100,1,100-0,0,0,1\n100.01,1,100.01-0,0,0,1\n")
    result = json.loads(cli("import", tmp_path, "--json").stdout)
    assert result["samples"] == 2 and [each["file"] for each in result["not_read"]] == ["fixations.csv"]
