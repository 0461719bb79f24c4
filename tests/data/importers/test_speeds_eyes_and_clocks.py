import numpy as np
import pandas as pd
import pytest

import gazeway
from gazeway.core.errors import UserError

TIME = np.arange(1200) / 20
SPEED = 8 + 3 * np.sin(TIME / 3)  # m/s, and under 42 in every unit
ACCELERATION = np.cos(TIME / 3)
DISTANCE = 8 * TIME - 9 * np.cos(TIME / 3)
PER_UNIT = {"m/s": 1, "km/h": 3.6, "mph": 1 / 0.44704, "ft/s": 1 / 0.3048}
NOISE = np.random.default_rng(0).normal(size=len(TIME))


def table(columns):
    return pd.DataFrame(columns).to_csv(index=False)


@pytest.mark.parametrize("unit", PER_UNIT)
@pytest.mark.parametrize(
    "other",
    [
        {"acceleration": ACCELERATION + 0.2 + 0.3 * NOISE},
        {"Acceleration (g)": ACCELERATION / 9.80665},
        {"Distance (m)": DISTANCE},
        {"odometer_km": DISTANCE / 1000},
    ],
)
def test_another_column_settles_the_unit_of_speed(read, unit, other):
    data = read(table({"time": TIME, "speed": SPEED * PER_UNIT[unit], **other}))
    assert data.samples["speed"].to_numpy() == pytest.approx(SPEED, rel=1e-5)


@pytest.mark.parametrize(
    "other", [{}, {"acceleration": NOISE}, {"acceleration": 0.0}, {"distance": 30 + 5 * np.sin(TIME)}]
)
def test_a_speed_that_nothing_speaks_against_is_ours_and_is_pointed_out(read, other):
    data = read(table({"time": TIME, "speed": SPEED, **other}))
    assert data.samples["speed"].to_numpy() == pytest.approx(SPEED)
    assert "--unit speed=km/h" in " ".join(data.manifest["sources"][0]["notes"])


def test_a_speed_that_fits_the_acceleration_in_no_unit_is_a_question(read):
    text = table({"time": TIME, "speed": SPEED * 3.6, "acceleration": ACCELERATION / 9.80665})
    with pytest.raises(UserError, match="would not change as 'acceleration' says"):
        read(text)
    assert read(text, units={"acceleration": "g"}).samples["speed"].to_numpy() == pytest.approx(SPEED)


def test_a_steady_drive_is_not_read_in_another_unit_than_its_study(study):

    varied = table({"time": TIME, "speed": SPEED * 3.6, "acceleration": ACCELERATION})
    steady = table({"time": TIME, "speed": 30.0, "acceleration": 0.0})
    with pytest.raises(UserError, match=r"bo\.csv.*ann\.csv is in km/h"):
        gazeway.load(study({"ann.csv": varied, "bo.csv": steady}))


def two_eyes(names=("left", "right"), lag=0.0):
    yaw = 20 * np.sin(TIME)
    eyes = [
        pd.DataFrame({"time": TIME + delay, "eye": name, "gaze_yaw": yaw + side, "gaze_pitch": NOISE, "valid": 1})
        for name, side, delay in zip(names, (1, -1), (0, lag), strict=True)
    ]
    return pd.concat(eyes), yaw


@pytest.mark.parametrize("names", [("left", "right"), ("R", "L"), (0, 1)])
@pytest.mark.parametrize("lag", [0, 0.001, 0.02])
@pytest.mark.parametrize("interleaved", [True, False])
def test_rows_of_two_eyes_are_one_sample(read, names, lag, interleaved):
    rows, yaw = two_eyes(names, lag)
    samples = read((rows.sort_index(kind="stable") if interleaved else rows).to_csv(index=False)).samples
    assert samples["time"].to_numpy() == pytest.approx(TIME)
    assert samples["gaze_yaw"].to_numpy() == pytest.approx(yaw, abs=1e-4)


def test_an_eye_that_is_lost_or_has_no_row_leaves_the_other(read):
    rows, yaw = two_eyes()
    rows = rows.reset_index(drop=True)
    rows.loc[[5, 7, 1207], "valid"] = 0
    samples = read(rows.drop(1209).to_csv(index=False)).samples
    assert samples["gaze_yaw"][[5, 6, 7, 9]].tolist() == pytest.approx(
        [yaw[5] - 1, yaw[6], np.nan, yaw[9] + 1], abs=1e-4, nan_ok=True
    )


def test_a_column_that_names_the_better_eye_joins_nothing(read):
    text = table({"time": TIME, "eye": np.where(NOISE > 0, "L", "R"), "gaze_yaw": 20 * np.sin(TIME)})
    assert len(read(text).samples) == len(TIME)


def test_fixations_of_two_eyes_are_a_question(read):
    text = "start,end,eye,area\n0,2,L,road\n0.01,2,R,road\n2,3,L,phone\n2.01,3,R,phone\n"
    with pytest.raises(UserError, match='--only "eye=L"'):
        read(text)
    assert read(text, only={"eye": "L"}).glances["end"].tolist() == [2, 3]


@pytest.mark.parametrize(
    "times",
    [
        ("11:59:58 AM", "12:00:00 PM", "12:00:01.5 PM"),
        ("12:59:58 pm", "1:00:00 pm", "1:00:01.5 pm"),
        ("11:59:58 p.m.", "12:00:00 a.m.", "12:00:01.5 a.m."),
        ("3/1/2024 12:59:58 AM", "3/1/2024 1:00 AM", "3/1/2024 1:00:01.500 AM"),
        ("3/1/2024, 9:59:58\u202fPM", "3/1/2024, 10:00:00\u202fPM", "3/1/2024, 10:00:01.5\u202fPM"),
        ("2024-03-01 11:59:58PM", "2024-03-02 12:00:00AM", "2024-03-02 12:00:01.5AM"),
        ("2024-03-01 12:59:58 PM", "2024-03-01 1:00:00 PM", "2024-03-01 1:00:01.5 PM"),
    ],
)
def test_times_with_am_and_pm(read, times):
    glances = read(table({"start": times[:2], "end": times[1:], "area": ["road", "phone"]})).glances
    assert (glances["end"] - glances["start"]).tolist() == pytest.approx([2, 1.5])


def test_pm_is_the_afternoon_and_13_am_is_no_time(read):
    assert read("start,end,area\n1:00:00 PM,1:00:02 PM,road\n").glances["start"][0] == 13 * 3600
    with pytest.raises(UserError, match="'13:00:00 AM', which is not a time"):
        read("start,end,area\n13:00:00 AM,13:00:02 AM,road\n")
