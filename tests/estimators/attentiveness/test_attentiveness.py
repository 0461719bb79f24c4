import numpy as np
import pandas as pd
import pytest

from gazeway import Dataset, UserError
from gazeway.analysis import classify, filter_states, scan_paths
from gazeway.data.areas import FRONT, TASK, UNKNOWN
from gazeway.data.arrays import trial_arrays
from gazeway.estimators import Attentiveness
from gazeway.estimators.attentiveness import schwarz
from gazeway.estimators.attentiveness.waits import GRID, crps, observed_waits


def texting(paces, seed=0, glances=160, rate=60):
    """Drivers who alternate between road and phone, each with their own mean phone glance."""
    random, frames = np.random.default_rng(seed), []
    for driver, pace in enumerate(paces):
        ends = np.cumsum(np.ceil(rate * random.gamma(4, np.resize([1.2, pace], glances) / 4)) / rate)
        columns = {"start": np.append(0, ends[:-1]), "end": ends, "area": np.resize(["front", "task"], glances)}
        frames.append(pd.DataFrame(columns).assign(driver=driver, trial=0))
    return Dataset({"glances": pd.concat(frames)})


@pytest.fixture(scope="module")
def fitted():
    return {method: Attentiveness(method).fit(texting(np.linspace(1, 5, 12))) for method in Attentiveness.methods}


def test_a_wait_is_followed_through_a_blink_but_not_through_a_loss():
    area = np.array([TASK] * 5 + [UNKNOWN] * 2 + [TASK] * 3 + [FRONT] * 5 + [TASK] * 5 + [UNKNOWN] * 10 + [FRONT] * 3)
    waits = observed_waits(np.arange(len(area)) / 10, area, np.array([0.2, 1.6, 2.5]))
    np.testing.assert_allclose(waits, [[0.8, 1.7], [0.3, 0.3], [0, 0]])


def test_crps_has_its_known_values():
    waits = np.array([[3.0, 25.0], [3.0, 25.0], [2.0, 2.0]])
    forecasts = np.array([GRID < 1, np.exp(-GRID), GRID < 1])
    np.testing.assert_allclose(crps(forecasts, waits), [2, 3 + 2 * np.exp(-3) - 1.5, 1], atol=1e-3)


def test_the_live_published_method_equals_the_workflow_on_the_last_window(fitted):
    data = texting([3.0], seed=1, rate=schwarz.RATE)
    packed = fitted["schwarz"].hmms_
    hmms = [schwarz.unpack(packed, each) for each in range(schwarz.BEHAVIOURS)]
    stops = np.arange(2, 900, 14)
    lengths = np.minimum(stops, schwarz.WINDOW)
    windows = schwarz.in_paper_alphabet(scan_paths(data.glances)[0]).cut(stops - lengths, lengths)
    _, rows = fitted["schwarz"].features().of_trial(next(trial_arrays(data)), stops / schwarz.RATE)
    behaviours = classify(hmms, windows)
    assert rows[:, 0].tolist() == behaviours.tolist()
    assert len(set(behaviours)) > 1
    states = np.array([filter_states(hmm, windows)[windows.offsets[1:] - 1] for hmm in hmms])
    np.testing.assert_allclose(rows[:, 1:4], states[behaviours, np.arange(len(stops))], atol=1e-9)


def test_the_default_is_calibrated_and_beats_the_published_method_on_unseen_drivers(fitted):
    unseen, mean_crps = texting(np.linspace(1.2, 4.8, 12), seed=2), {}
    for method in ("schwarz", "default"):
        examples = fitted[method].examples(unseen)
        mean_crps[method] = fitted[method].losses(examples.features, examples.labels)["crps"].mean()
    assert mean_crps["default"] < 0.9 * mean_crps["schwarz"]
    probability, late = fitted["default"].probability(examples.features), fitted["default"].positive(examples.labels)
    for rows in np.array_split(np.argsort(probability), 5):
        assert probability[rows].mean() == pytest.approx(late[rows].mean(), abs=0.05)


def test_forecasts_follow_the_drivers_own_pace(fitted):
    forecast = fitted["default"].forecast(texting([1.0, 9.0], seed=3, glances=40))
    assert (forecast.query("time_away == 0")["wait_90"] == 0).all()
    quick, slow = forecast.query("time > 25 and 0 < time_away < 1.5").groupby("driver")["wait_50"].median()
    assert quick < 1.5
    assert slow > 5


def test_lost_gaze_is_not_attention(fitted):
    glances = pd.DataFrame({"driver": 0, "trial": 0, "start": [0, 5], "end": [5, 10], "area": ["front", None]})
    estimate = fitted["default"].estimate(Dataset({"glances": glances}))
    assert estimate.query("time < 5")["risk"].max() == 0
    assert estimate.query("time > 5.6")["risk"].min() > 0
    assert estimate["risk"].iloc[-1] == 1


def test_nothing_after_a_conflict_begins_is_learnt(fitted):
    trials = pd.DataFrame({"driver": [0], "trial": 0, "event_start": 30.0})
    examples = fitted["default"].examples(Dataset({"glances": texting([3.0]).glances, "trials": trials}))
    assert (examples.time + examples.labels[:, 1]).max() == pytest.approx(30, abs=0.02)


def test_a_label_of_the_users_replaces_the_wait():
    data = texting([1, 1, 1, 5, 5, 5], glances=40)
    labelled = Dataset({"glances": data.glances, "trials": data.trials.assign(busy=[0, 0, 0, 1, 1, 1])})
    estimator = Attentiveness(label="busy").fit(labelled)
    calm, busy = estimator.estimate(texting([1, 5], seed=4, glances=40)).groupby("driver")["probability"].mean()
    assert calm < 0.5 < busy
    with pytest.raises(UserError, match="forecasts no waits"):
        estimator.forecast(data)
