import numpy as np
import pytest

from gazeway.core.random import Stream, noise_pair

PARKED_EYES = {"duration": 6, "trials": 2, "ego": {"automation": "automated"}, "driver": {"blink_interval": 1e5}}
LOOKS_DOWN = {"gaze.glances": [[0, "front"], [2, "task"], [4, "front"]]}


def by_trial(values, samples):
    return values.groupby([samples["driver"], samples["trial"]])


def test_eyes_beyond_the_trackers_reach_are_lost_until_it_recovers(simulate):
    settings = {"tracker": "ideal", "reach_down": 15, "recovery_time": 0.5, **LOOKS_DOWN}
    samples = simulate(PARKED_EYES, 1, ["samples"], **settings).samples
    lost = samples[samples["gaze_yaw"].isna() & (samples["time"] > 0.1)]["time"]
    assert [lost.min(), lost.max()] == pytest.approx([2.08, 4.56], abs=0.08)


def test_a_person_keeps_their_zero_and_whether_they_are_tracked(simulate):
    def samples(**settings):
        return simulate(PARKED_EYES, 100, ["samples"], tracker="ideal", **settings).samples

    true = samples()
    zeros = by_trial(samples(zero_error=4, untracked=0.3)["gaze_yaw"] - true["gaze_yaw"], true).mean().unstack()
    assert zeros[0].isna().mean() == pytest.approx(0.3, abs=0.12)
    assert zeros[0].std() == pytest.approx(4, rel=0.25)
    np.testing.assert_allclose(zeros[0], zeros[1], atol=1e-3)


def test_frame_rates_differ_between_people(simulate):
    settings = {"frame_rate": 20, "frame_rate_spread": 0.7, "loss_rate": 0}
    samples = simulate(PARKED_EYES, 60, ["samples"], **settings).samples
    rates = by_trial(samples["gaze_yaw"].diff() != 0, samples).mean() * 60
    assert rates.quantile([0.16, 0.5, 0.84]).tolist() == pytest.approx([10, 20, 40], rel=0.3)


def test_a_steering_ratio_changes_the_wheel_and_not_the_path(simulate):
    quick, slow = (simulate("highway", 2, ["samples"], duration=20, steering_ratio=ratio).samples for ratio in (10, 20))
    np.testing.assert_allclose(slow["steering"], 2 * quick["steering"], atol=1e-3)
    np.testing.assert_allclose(slow["lane_offset"], quick["lane_offset"], atol=1e-4)


def test_roads_differ_only_where_asked(simulate):
    def tightest(spread):
        truth = simulate("highway", 40, ["truth"], vehicles=0, curvature_spread=spread).truth
        return truth["curvature"].abs().groupby(truth["driver"]).max()

    assert tightest(0).tolist() == pytest.approx([0.0005] * 40, rel=0.01)
    varied = tightest(1)
    assert varied.min() < 0.00015 < 0.0015 < varied.max() < 0.00201


def test_a_pair_of_noises_is_standard_and_unrelated():
    stream = Stream.zeros(1)[0]
    with np.errstate(over="ignore"):
        pairs = np.array([noise_pair(stream) for _ in range(5000)])
    np.testing.assert_allclose(pairs.mean(axis=0), 0, atol=0.05)
    np.testing.assert_allclose(np.cov(pairs.T), np.eye(2), atol=0.06)


def test_everyday_drives_hold_every_task_and_way_of_driving(simulate):
    data = simulate("everyday", 40, ["truth"])
    shares = data.truth["side_task"].value_counts(normalize=True)
    assert shares["none"] > 0.4
    assert min(shares["phone"], shares["cognitive"]) > 0.1
    assert data.truth["distracted"].equals(data.truth["side_task"] != "none")
    assert set(data.trials["start_automation"]) == {"manual", "cruise", "automated"}
