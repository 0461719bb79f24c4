"""What holds for every estimator, method and rule."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier

import gazeway
from gazeway import Dataset
from gazeway.data.alerts import NO_ALERT
from gazeway.data.arrays import trial_arrays
from gazeway.engine.plan import make_plan
from gazeway.engine.recording import record
from gazeway.estimators import AlertPolicy, Monitor, check_estimator, load_estimator, make_estimator
from gazeway.estimators.factory import ESTIMATORS
from gazeway.estimators.monitors.rules import RULES
from gazeway.estimators.scoring import held_out, predictions, scores
from gazeway.scenarios import load_scenario

LEARNERS = [(name, method, None) for name in ESTIMATORS for method in ESTIMATORS[name].methods]
LEARNERS += [("awareness", "default", "awareness")]
EVERY = [*LEARNERS, *((rule, None, None) for rule in RULES)]
SETTINGS = {"lead_in": 55, "driver.check_habit": 0.4}


def cases(chosen):
    return pytest.mark.parametrize("case", chosen, ids=lambda case: "-".join(filter(None, case)))


@cache
def takeovers():
    tables = ["samples", "glances", "objects", "truth"]
    return gazeway.generate("takeover", 6, 3, study=True, settings=SETTINGS, tables=tables, workers=1)


@cache
def one_trial():
    plan = make_plan(load_scenario("takeover", True, SETTINGS | {"pattern": 5, "tracker": "vehicle"}))
    return plan, Dataset(record(plan, [(9, 0)], 3))


@cache
def fitted(case):
    name, method, label = case
    return make_estimator(name, method=method, label=label).fit(takeovers())


def changed(data, **tables):
    return Dataset({name: data.read(name) for name in data.tables} | tables)


@cases(EVERY)
def test_the_common_checks_pass(case):
    name, method, label = case
    small = {"instances": 200, "grid": 2} if name == "distraction" else {}
    check_estimator(make_estimator(name, method=method, label=label, **small), takeovers())


@cases(EVERY)
def test_the_future_does_not_change_an_estimate(case):
    data = one_trial()[1]
    cut = data.trials["hazard_time"][0].round(1) + 2.501
    samples, objects = data.samples.copy(), data.objects.copy()
    samples.loc[samples["time"] > cut, ["area", "gaze_pitch", "steering", "lane_offset"]] = ["task", -40, 30, 1]
    samples.loc[samples["time"] > cut, ["brake", "indicator"]] = 0
    objects.loc[objects["time"] > cut, "gap"] = 0
    both = data, changed(data, samples=samples, objects=objects)
    before, after = (fitted(case).estimate(each) for each in both)
    past = before["time"] < cut
    pd.testing.assert_frame_equal(before[past], after[past], check_exact=True)
    rows = [fitted(case).features().of_trial(next(trial_arrays(each)))[1] for each in both]
    assert not np.array_equal(*rows, equal_nan=True)


@cases(EVERY)
def test_hidden_state_and_outcomes_do_not_change_an_estimate(case):
    data = one_trial()[1]
    visible = Dataset({"samples": data.samples, "objects": data.objects})
    pd.testing.assert_frame_equal(fitted(case).estimate(data), fitted(case).estimate(visible), check_exact=True)


@cases(EVERY)
def test_the_car_and_a_recording_give_the_same_estimates(case):
    plan, data = one_trial()
    silent = Monitor(fitted(case), AlertPolicy(alert=NO_ALERT, escalation=()), every=1)
    live = Dataset(record(plan, [(8, 1), (9, 0)], 3, ["truth"], silent)).trial(9, 0).truth["estimate"]
    np.testing.assert_allclose(live, fitted(case).estimate(data)["risk"], atol=1e-6)


@cases(EVERY)
def test_lost_tracking_is_never_read_as_attention(case):
    data = one_trial()[1]
    samples = data.samples.copy()
    samples.loc[samples["time"] > 30, ["area", "gaze_yaw", "gaze_pitch", "head_yaw", "head_pitch"]] = np.nan
    estimates = fitted(case).estimate(changed(data, samples=samples))
    assert estimates.query("35.2 < time < 55")["risk"].min() >= 0.5


@cases(EVERY)
def test_one_sample_a_second_with_areas_alone_is_enough_to_estimate(case):
    samples = one_trial()[1].samples[["driver", "trial", "time", "area"]][::60]
    estimates = fitted(case).estimate(Dataset({"samples": samples}))
    assert len(estimates) == len(samples)
    assert estimates["risk"].between(0, 1).all()


@cases(LEARNERS)
def test_a_saved_model_gives_the_same_estimates(case, tmp_path):
    loaded, data = load_estimator(fitted(case).save(tmp_path / "model.json")), one_trial()[1]
    pd.testing.assert_frame_equal(loaded.estimate(data), fitted(case).estimate(data), check_exact=True)
    assert loaded.get_params() == clone(fitted(case)).get_params()


@cache
def drifting_noise():
    """Twenty drivers with ten short takeovers each. Every channel drifts, and the labels are drawn by drive."""
    random, rate, seconds = np.random.default_rng(0), 10, 40
    time = np.arange(seconds * rate) / rate
    drives = []
    for drive in range(200):
        drift = random.normal(size=(5, 1)) + lfilter([0.02], [1, -0.999], random.normal(size=(5, len(time))))
        noise = np.exp(drift / 2) * random.normal(size=drift.shape)
        away = np.repeat(random.normal(size=seconds), rate) > 0.5 + drift[4] / 2
        channels = {
            "gaze_yaw": 2 * drift[0] + noise[0],
            "gaze_pitch": 2 * drift[1] + noise[1] - 38 * away,
            "steering": noise[2],
            "lane_offset": drift[3] / 10,
            "area": np.where(
                away, random.choice(["task", "right_mirror", "rear_mirror"], seconds).repeat(rate), "front"
            ),
            "takeover_request": ((time > 30) & (time < 33)) * 1.0,
        }
        labels = dict.fromkeys(["distracted", "safe", "awareness"], random.random() < 0.5)
        drives.append(pd.DataFrame({"driver": drive // 10, "trial": drive, "time": time, **channels, **labels}))
    return Dataset({"samples": pd.concat(drives)})


def evaluated(case, data, **options):
    name, method, label = case
    small = {"instances": 200, "grid": 2} if name == "distraction" else {}
    return gazeway.evaluate(name, data, method=method, label=label, folds=2, **small, **options)


def assert_chance(result):
    assert result["balanced_accuracy"] == pytest.approx(0.5, abs=0.1)
    assert result["auc"] == pytest.approx(0.5, abs=0.1)


@cases([case for case in EVERY if case[0] not in ("attentiveness", "road-centre")])  # the first's label is the gaze
def test_drifting_noise_scores_at_chance(case):
    assert_chance(evaluated(case, drifting_noise()))


def test_that_noise_would_fool_a_split_of_rows():
    estimator = make_estimator(KNeighborsClassifier(1))
    examples = estimator.examples(drifting_noise())
    assert estimator.fit(examples[::2]).score(examples[1::2], examples.labels[1::2] > 0.5) > 0.7
    assert_chance(scores(predictions(held_out(estimator, examples, folds=2))))


@cache
def telling_labels():
    """The same drives, where the labels now show in the gaze."""
    samples = drifting_noise().samples.copy()
    shown = samples["distracted"] & (samples["time"] % 8 > 2)
    samples.loc[shown, ["area", "gaze_pitch"]] = ["task", -38]
    glance = ((samples["area"] != samples["area"].shift()) | (samples["time"] == 0)).cumsum()
    glances = samples.groupby(["driver", "trial", glance.rename("glance"), "area"], observed=True)["time"]
    glances = glances.agg(start="min", end="max").reset_index().drop(columns="glance").eval("end = end + 0.1")
    return Dataset({"samples": samples, "glances": glances})


@cases([case for case in EVERY if case[0] != "road-centre"])  # these drives are shorter than its window
def test_shuffled_labels_score_at_chance(case):
    assert_chance(evaluated(case, telling_labels(), shuffle_labels=True))


@cases([("awareness", "glance-svm", None), ("distraction", "logistic", None), ("attend", None, None)])
def test_those_labels_are_found_when_not_shuffled(case):
    assert evaluated(case, telling_labels())["auc"] > 0.65
