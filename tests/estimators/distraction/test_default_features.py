import numpy as np
import pandas as pd
import pytest

from gazeway import Dataset
from gazeway.data.arrays import trial_arrays
from gazeway.estimators.distraction.features import default_features

SECONDS = 240
TASK = 180  # s at which the task begins
EVEN = np.arange(1, SECONDS * 60 + 1) / 60


def drive(time=EVEN, **replaced):
    """Smooth channels. In the task the wheel moves three times as much, and the tracker loses half of the gaze."""
    random = np.random.default_rng(0)

    def wave(slowest, fastest):
        frequencies = random.uniform(slowest, fastest, (20, 1))
        return np.sin(2 * np.pi * (frequencies * time + random.random((20, 1)))).sum(axis=0) / np.sqrt(10)

    in_task = time > TASK
    lost = np.where(in_task & (np.sin(2.3 * time) > 0), np.nan, 0)
    channels = {
        "gaze_yaw": 2 * wave(0.1, 1) + 30 * (np.sin(0.7 * time) > 0.95) + lost,
        "gaze_pitch": wave(0.1, 1) + lost,
        "head_yaw": 3 * wave(0.05, 0.3),
        "steering": wave(0.05, 0.4) * np.where(in_task, 3, 1),
        "lane_offset": 0.2 * wave(0.02, 0.1),
        "speed": 25 + 0.5 * wave(0.01, 0.05),
    }
    return pd.DataFrame({"driver": 1, "trial": 1, "time": time, **channels}).assign(**replaced)


def features(samples):
    chosen = default_features()
    trial = next(trial_arrays(Dataset({"samples": samples})))
    times = np.arange(30, SECONDS)
    return pd.DataFrame(chosen.of_trial(trial, times)[1], times, chosen.names).drop(columns="gaze_lost")


@pytest.mark.parametrize(
    "change",
    [
        {"gaze_yaw": "gaze_yaw + 25", "gaze_pitch": "gaze_pitch - 40", "head_yaw": "head_yaw + 90"},
        {"steering": "steering * 0.06"},
        {"steering": "steering + 7", "lane_offset": "lane_offset + 1.8"},
        {name: f"-{name}" for name in ("gaze_yaw", "gaze_pitch", "head_yaw", "steering", "lane_offset")},
    ],
)
def test_no_feature_depends_on_a_zero_a_sign_or_the_steering_ratio(change):
    samples = drive()
    changed = samples.assign(**{name: samples.eval(formula) for name, formula in change.items()})
    np.testing.assert_allclose(features(changed), features(samples), atol=0.02)


@pytest.mark.parametrize(("rate", "jitter"), [(1, 0), (1, 0.2), (2.5, 0), (10, 0.4), (25, 0)])
def test_the_features_hardly_depend_on_the_rate(rate, jitter):
    steps = np.arange(1, SECONDS * rate + 1)
    time = (steps + np.random.default_rng(1).uniform(-jitter, jitter, len(steps))) / rate
    ours, full = (
        features(samples).filter(regex="^(?!yaw_|pitch_|fixation|steering_error|reversal)")
        for samples in (drive(time), drive())
    )
    assert ours.isna().equals(full.isna())
    errors = (ours - full).filter(regex=":30s").abs().mean()
    assert errors.max() < 0.3  # a rare look away is counted coarsely at 1 Hz
    assert errors.filter(regex="steering|lane|speed").max() < 0.2


@pytest.mark.parametrize(("rate", "jitter", "known"), [(1, 0, []), (12, 0.4, ["reversal_rate"])])
def test_a_slow_recording_gives_no_measure_that_needs_a_fast_one(rate, jitter, known):
    steps = np.arange(1, SECONDS * rate + 1)
    time = (steps + np.random.default_rng(1).uniform(-jitter, jitter, len(steps))) / rate
    found = features(drive(time, blink=0.0))
    assert [name for name in ("fixation_rate", "blink_rate", "reversal_rate") if found[f"{name}:30s"].any()] == known


def test_a_long_task_stays_above_the_drivers_low_level():
    found = features(drive())
    for measure, least_rise in [("steering_rate", 0.5), ("lost_share", 0.8), ("correction", 0.7)]:
        before, during = found[f"{measure}:30s_over_low"][[TASK - 1, SECONDS - 1]]
        assert abs(before) < 0.5
        assert during - before > least_rise


def test_the_road_centre_is_found_although_the_recording_begins_on_a_phone():
    on_phone = (EVEN < 3) | (EVEN % 5 < 1)
    found = features(drive(gaze_pitch=np.where(on_phone, -35.0, 0.0), gaze_yaw=0.0))
    assert np.exp(found.loc[120:, "off_level_share:30s"].mean()) == pytest.approx(0.2 + 0.2, abs=0.02)


def test_a_hole_in_the_recording_is_not_lost_gaze():
    found = features(drive().query("not 60 < time < 90"))
    assert found.loc[:TASK, "lost_share:3s_over_low"].abs().max() < 1e-9


def test_the_automations_steering_and_a_change_of_lane_are_not_measured():
    automated = features(drive(automation=2.0 * (EVEN > 40)))
    assert automated.filter(regex="steering|lane|speed").loc[TASK:].isna().all(axis=None)
    moved = np.interp(EVEN, [100, 104], [0, 3.6])
    samples = drive(indicator=1.0 * (abs(EVEN - 101) < 1.5))
    changed = samples.assign(lane_offset=(samples["lane_offset"] + moved + 1.8) % 3.6 - 1.8)
    np.testing.assert_allclose(features(changed), features(samples), atol=1e-3)


def test_pulling_away_does_not_set_the_drivers_usual_control_of_speed():
    samples = drive()
    pulling_away = samples.assign(speed=samples["speed"] - np.interp(EVEN, [0, 15], [15, 0]))
    changes = (features(pulling_away) - features(samples)).filter(regex="speed.*(usual|high)")
    assert changes.loc[90:].abs().mean().max() < 0.15


def test_the_cars_channels_may_come_more_seldom_than_gaze():
    sparse = drive()
    sparse.loc[sparse.index % 6 != 2, ["steering", "lane_offset", "speed"]] = np.nan
    assert (features(sparse) - features(drive())).abs().mean().max() < 0.1


def test_one_swerve_counts_for_less_than_the_same_movement_spread_over_half_a_minute():
    samples = drive()
    weave = np.sin(np.pi * EVEN / 2)

    def level(seconds):
        added = 120 / seconds * weave * (abs(EVEN - 104) <= seconds / 2)
        return features(samples.assign(steering=samples["steering"] + added)).loc[121, "steering_rate:30s_over_low"]

    assert level(4) < level(32) - 0.1


def test_a_slow_drift_of_speed_shows_against_the_speed_of_the_last_minutes():
    found = features(drive(speed=25 + np.interp(EVEN, [100, 140], [0, 2])))
    rises = found.loc[200].filter(regex="speed.*30s$") - found.loc[90].filter(regex="speed.*30s$")
    assert rises["speed_drift:30s"] > max(1, 1.5 * rises["speed_spread:30s"])
