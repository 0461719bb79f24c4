import pandas as pd

from gazeway.validation.scorecard.real_minutes import minutes, real_or_simulated, told_apart
from gazeway.validation.scorecard.rows import Bench
from gazeway.validation.scorecard.vehicle_control import drive


def test_a_minute_spans_no_gap_and_no_two_drivers():
    times = {"a": [*range(130), *range(200, 259)], "b": range(259, 320)}
    rows = pd.concat(pd.DataFrame({"driver": name, "time": own}) for name, own in times.items()).reset_index(drop=True)
    rows = rows.assign(steering=0.0, lane_offset=0.0, speed=20.0, gaze_yaw=0.0)
    assert minutes(rows)["driver"].tolist() == ["a", "a", "b"]


def test_the_classifier_tells_texting_from_plain_driving_but_not_like_from_like():
    plain = minutes(drive(Bench(0), "plain", 60))
    assert told_apart(minutes(drive(Bench(1), "plain", 60)), plain) < 0.65
    assert told_apart(minutes(drive(Bench(1), "texting", 60)), plain) > 0.8


def test_there_are_no_rows_without_the_recorded_drives(tmp_path):
    assert real_or_simulated(Bench()) == real_or_simulated(Bench(data=tmp_path)) == []
