import numpy as np
import pandas as pd
import pytest

from gazeway import Dataset, UserError
from gazeway.analysis import measures, steering_entropy, steering_errors

TIME = np.arange(60 * 60) / 60


def recording(time=TIME, **columns):
    return Dataset({"samples": pd.DataFrame({"driver": "a", "trial": 1, "time": time} | columns)})


def glance_log(*glances):
    areas, lengths = zip(*glances, strict=True)
    end = np.cumsum(lengths)
    return Dataset(
        {"glances": pd.DataFrame({"driver": 1, "trial": 1, "start": end - lengths, "end": end, "area": areas})}
    )


def test_glance_measures_of_a_known_log():
    log = glance_log(
        ("front", 3),
        ("task", 1.5),
        ("instruments", 1),
        ("front", 2),
        (None, 1),
        ("front", 1.5),
        ("task", 2),
        ("front", 1),
    )
    table = measures(log)
    expected = {
        "away_glances": 2,
        "away_mean": 2.25,
        "away_time": 4.5,
        "eyes_off_road": 4.5 / 12,
        "long_glance_share": 0.5,
        "task_glances": 2,
        "task_mean": 1.75,
        "front_glances": 4,
        "gaze_entropy": -sum(time / 12 * np.log2(time / 12) for time in (7.5, 3.5, 1)),
        "transition_entropy": 2 / 5,  # of five transitions, the two from the task go different ways
    }
    assert table.iloc[0][list(expected)].to_dict() == pytest.approx(expected)
    assert {"fixation_duration", "blink_rate", "lane_sd", "road_centre_share"} <= set(table.attrs["left_out"])


def test_a_glance_carries_on_through_a_brief_loss():
    row = measures(glance_log(("front", 1), ("task", 1.2), (None, 0.2), ("task", 1.2), ("front", 1))).iloc[0]
    assert (row.away_glances, row.long_glance_share) == (1, 1)


@pytest.mark.parametrize("method", ["adaptive", "liang"])
def test_eye_and_driving_measures_of_known_signals(method):
    data = recording(
        gaze_yaw=np.where(TIME % 2 < 1.5, 4.0, -16.0),
        gaze_pitch=-3.0,
        blink=(TIME % 5 > 4.8) * 1.0,
        lane_offset=0.3 * np.sin(np.pi * TIME),
        steering=2 * np.sin(np.pi * TIME),
    )
    table = measures(data, window=20, overlap=0.5, method=method)
    assert list(table.start) == [0, 10, 20, 30, 40]
    expected = {
        "fixation_duration": 1,
        "fixation_yaw": -6,
        "fixation_pitch": -3,
        "fixation_sd": 10,
        "pursuit_share": 0,
        "blink_rate": 12,
        "road_centre_share": 0.75,
        "lane_sd": 0.3 / np.sqrt(2),
        "steering_sd": np.sqrt(2),
    }
    assert table.iloc[2][list(expected)].to_dict() == pytest.approx(expected, rel=0.05)


def test_pursuit_measures():
    row = measures(recording(gaze_yaw=0.0, gaze_pitch=10 * (TIME % 1))).iloc[0]
    expected = {"pursuit_speed": 10, "pursuit_direction": 90, "pursuit_distance": 10, "pursuit_share": 1}
    assert row[list(expected)].to_dict() == pytest.approx(expected, rel=0.05)


def test_a_slow_recording_leaves_out_what_it_cannot_show():
    table = measures(recording(np.arange(60.0), gaze_yaw=0.0, gaze_pitch=0.0, steering=np.arange(60) % 2, area="task"))
    assert {"fixation_duration", "steering_error"} <= set(table.attrs["left_out"])
    assert (table.steering_sd[0], table.away_time[0]) == (0.5, 60)


def test_a_gap_counts_as_no_time():
    table = measures(recording(np.r_[TIME[:600], TIME[1200:]], area="task"))
    assert (table.away_glances[0], table.away_time[0]) == pytest.approx((2, 50))


@pytest.mark.parametrize("rate", [5, 60, 47])
def test_steering_error_is_the_miss_of_the_taylor_prediction(rate):
    time = np.arange(20 * rate) / rate
    x = np.sin(np.arange(100) / 5)
    predicted = x[2:-1] + (x[2:-1] - x[1:-2]) + ((x[2:-1] - x[1:-2]) - (x[1:-2] - x[:-3])) / 2
    assert steering_errors(time, np.sin(time)) == pytest.approx(x[3:] - predicted, abs=3e-4)


def test_steering_entropy():
    assert steering_entropy([-9, -3, -2, -0.7, 0, 0.7, 2, 3, 9], baseline=[1, -1]) == pytest.approx(1)
    wheel = np.random.default_rng(0).normal(size=len(TIME))
    errors = steering_errors(TIME, wheel)
    assert steering_entropy(2 * errors, errors) > steering_entropy(errors, errors) + 0.2
    assert measures(recording(steering=wheel)).steering_entropy[0] == pytest.approx(steering_entropy(errors, errors))
    with pytest.raises(UserError, match="baseline"):
        steering_entropy(errors, np.zeros(9))


@pytest.mark.parametrize("options", [{"window": 0}, {"window": 5, "overlap": 50}, {"window": 100}])
def test_an_impossible_window_is_refused(options):
    with pytest.raises(UserError, match="window"):
        measures(recording(steering=0.0), **options)
