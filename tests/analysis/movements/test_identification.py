import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from gazeway import UserError
from gazeway.analysis import eye_movements

METHODS = ("adaptive", "liang")


def drivers_gaze(rate=60, jitter=0.15, seed=0):
    """A minute of fixations and pursuits between main-sequence saccades of 2 to 60 degrees, with a slow bias."""
    random = np.random.default_rng(seed)
    fine, kinds, gaze = 1000, [], [np.zeros(1, complex)]
    while len(kinds) < 60 * fine:
        pursuing = random.random() < 0.2
        count = int(fine * random.uniform(0.4, 1.0))
        speed = random.uniform(5, 20) * random.choice([-1, 1]) if pursuing else 0
        gaze.append(gaze[-1][-1] + speed * np.arange(count) / fine)
        kinds += ["pursuit" if pursuing else "fixation"] * count
        size = random.choice([2, 5, 10, 30, 60])
        count = int(21 + 2.2 * size)
        direction = np.exp(1j * (np.angle(-gaze[-1][-1]) + random.normal(0, 0.5)))
        gaze.append(gaze[-1][-1] + size * direction * (1 - np.cos(np.linspace(0, np.pi, count))) / 2)
        kinds += ["saccade"] * count
    time = np.arange(60 * rate) / rate
    taken = (time * fine).astype(int)
    gaze = np.concatenate(gaze)[1:][taken] + 3 * np.sin(time / 20)
    noise = random.normal(0, jitter, (2, len(time)))
    return time, gaze.real + noise[0], gaze.imag + noise[1], np.array(kinds)[taken]


def recall(truth, labels, kind):
    return np.mean(labels[truth == kind] == kind)


@pytest.mark.parametrize(("rate", "jitter"), [(60, 0), (60, 0.15), (60, 0.4), (30, 0.15), (120, 0.15), (500, 0.05)])
def test_the_default_follows_a_drivers_gaze_at_any_noise_and_rate(rate, jitter):
    *recording, truth = drivers_gaze(rate, jitter)
    labels = eye_movements(*recording)
    assert recall(truth, labels, "fixation") > 0.85
    assert recall(truth, labels, "pursuit") > 0.75
    assert recall(truth, labels, "saccade") > 0.75


def test_growing_segments_find_all_three_with_a_laboratory_tracker():
    *recording, truth = drivers_gaze()
    labels = eye_movements(*recording, method="liang")
    assert recall(truth, labels, "fixation") > 0.85
    assert recall(truth, labels, "pursuit") > 0.5
    assert recall(truth, labels, "saccade") > 0.7


@pytest.mark.parametrize("method", METHODS)
def test_exactly_the_lost_samples_are_missing_and_the_rest_hardly_change(method):
    time, yaw, pitch, _ = drivers_gaze()
    whole = eye_movements(time, yaw, pitch, method)
    lost = (np.random.default_rng(1).random(len(time)) < 0.03) | (time % 7 < 0.3) | ((time > 20) & (time < 26))
    labels = eye_movements(time, np.where(lost, np.nan, yaw), pitch, method)
    assert np.array_equal(labels == "missing", lost)
    assert np.mean(labels[~lost] == whole[~lost]) > 0.9
    assert np.mean(eye_movements(time[~lost], yaw[~lost], pitch[~lost], method) == whole[~lost]) > 0.9


@pytest.mark.parametrize("method", METHODS)
def test_a_label_depends_on_neither_the_clocks_origin_nor_the_far_future(method):
    time, yaw, pitch, _ = drivers_gaze()
    whole = eye_movements(time, yaw, pitch, method)
    for origin in (-30, 1.7e9):
        assert np.mean(eye_movements(time + origin, yaw, pitch, method) == whole) > 0.995
    assert np.array_equal(eye_movements(time[:1900], yaw[:1900], pitch[:1900], method)[:1800], whole[:1800])


@pytest.mark.parametrize("method", METHODS)
def test_tiny_and_still_recordings(method):
    assert list(eye_movements([], [], [], method)) == []
    assert list(eye_movements([0, 0.02], [None, np.nan], [0, 0], method)) == ["missing"] * 2
    assert set(eye_movements(np.arange(60) / 60, np.zeros(60), np.zeros(60), method)) == {"fixation"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, 1], [0], [0, 0]), "yaw has shape"),
        (([0, 0.2, 0.1], [0] * 3, [0] * 3), "backwards at sample 2"),
        ((np.arange(20) * 16.7, [0] * 20, [0] * 20), "in seconds"),
        (([0], ["left"], [0]), "yaw must hold numbers"),
        (([0], [0], [0], "lang"), "Did you mean 'liang'"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(UserError, match=message):
        eye_movements(*arguments)


def test_the_stored_parameters_agree_with_the_coder_they_were_fitted_to(reference_data):
    samples = pd.read_csv(reference_data / "lund2013" / "samples_60hz.csv")
    for _, trial in samples.groupby("trial"):
        samples.loc[trial.index, "found"] = eye_movements(trial.time, trial.gaze_yaw, trial.gaze_pitch)
    least = {"fixation": 0.71, "saccade": 0.82, "pursuit": 0.69}
    scored = samples[samples.coder_ra.isin(least)]
    for kind, kappa in least.items():
        assert cohen_kappa_score(scored.coder_ra == kind, scored.found == kind) > kappa
