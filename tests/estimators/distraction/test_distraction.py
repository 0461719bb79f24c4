import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

import gazeway
from gazeway import Dataset, UserError
from gazeway.analysis import measures
from gazeway.estimators import Distraction
from gazeway.estimators.distraction.published import balanced_rows, best_svm, release_times
from gazeway.estimators.distraction.windows import FEATURE_SETS
from gazeway.studies.liang_2007.model_grid import BEST_CELL, GridJob, score_models


@pytest.fixture(scope="module")
def drives():
    """One driver's six drives of the study."""
    return gazeway.generate("lead-braking", drivers=1, study=True, workers=1)


@pytest.fixture(scope="module")
def episodes():
    return gazeway.generate("silent-failure", drivers=16, workers=1)


@pytest.fixture(scope="module")
def everyday():
    return gazeway.generate("everyday", drivers=20, tracker="lab", tables=["samples", "truth"], workers=1)


def test_the_published_features_are_the_measures_of_each_window(drives):
    drive = drives.trial(0, 0)
    examples = Distraction("svm", window=20, overlap=0.5).examples(drive)
    expected = measures(drive, window=20, overlap=0.5, method="liang")[: len(examples)]
    assert [len(names) for names in FEATURE_SETS.values()] == [8, 10, 13]
    assert np.diff(examples.time) == pytest.approx(10)
    for name, column in zip(examples.names[:-1], examples.features.T, strict=False):
        assert np.nanmedian(abs(column - expected[name])) < 0.05 * expected[name].std(), name


def test_the_four_definitions(drives):
    def examples(definition):
        return Distraction("svm", definition=definition, feature_set="eye").examples(drives)

    ticker = drives.trials.set_index("trial")["ticker"]
    drive = examples("drive")
    assert np.array_equal(drive.labels, ticker[drive.trial])
    assert examples("stage").labels.mean() == pytest.approx(4 * 10 / (6 * 15), abs=0.02)
    steer, errors = examples("steer"), Distraction("svm").examples(drives).features[:, -3]
    assert np.array_equal(steer.labels, errors > np.percentile(errors, 75))
    rt = examples("rt")
    assert 30 <= len(rt) <= 36
    assert rt.labels.mean() == pytest.approx(0.25, abs=0.05)


def test_a_braking_without_a_release_has_no_time():
    events = pd.DataFrame(
        {
            "time": [3, 10, 11.5, 50, 90, 91],
            "kind": ["release", *["lead_brakes", "release"], *["lead_brakes"] * 2, "release"],
        }
    )
    np.testing.assert_array_equal(release_times(events), [[10, 50, 90], [1.5, np.nan, 1]])


def test_the_svm_search_finds_what_scikit_learns_does():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(150, 3))
    positive = np.hypot(*inputs.T[:2]) + random.normal(0, 0.2, 150) > 1.2
    tests = [np.arange(150) % 3 == fold for fold in range(3)]
    values, folds = 2 ** np.linspace(-5, 5, 4), [(np.flatnonzero(~test), np.flatnonzero(test)) for test in tests]
    search = GridSearchCV(SVC(), {"C": values, "gamma": values}, cv=folds).fit(inputs, positive)
    found = best_svm(inputs, positive, tests, 4)
    index = search.cv_results_["params"].index({"C": found.C, "gamma": found.gamma})
    assert search.cv_results_["mean_test_score"][index] == pytest.approx(search.best_score_)
    rows = balanced_rows(positive, 40, random)
    assert (len(set(rows)), positive[rows].sum()) == (40, 20)


def test_the_published_protocol_scores_drifting_noise_and_holding_out_drives_does_not(drives):
    examples = Distraction("svm", **BEST_CELL).examples(drives)
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=examples.features.shape))
    examples.features[:] = noise.rolling(20, min_periods=1).mean()
    rows = pd.DataFrame(score_models(GridJob(BEST_CELL, examples, True, 4, 0)))
    accuracy = rows[rows["method"] == "svm"].set_index("protocol")["balanced_accuracy"]
    assert accuracy["same_protocol"] > 0.75
    assert accuracy["held_out"] < 0.6


def test_the_default_finds_cognitive_load_in_unseen_drivers():
    known, unseen = (
        gazeway.generate("lead-braking", drivers=120, seed=seed, workers=1, tables=["samples", "truth"])
        for seed in (0, 1)
    )
    model = gazeway.train("distraction", known)
    assert gazeway.evaluate(model, unseen)["auc"] > 0.7

    # Whatever channels remain, it does about as well as a model that was trained on those alone.
    for channels in (["area"], ["steering", "speed"], ["gaze_yaw", "gaze_pitch", "lane_offset"]):
        few_known, few_unseen = (
            Dataset(
                {"samples": each.samples[["driver", "trial", "time", "automation", *channels]], "truth": each.truth}
            )
            for each in (known, unseen)
        )
        dedicated = gazeway.train("distraction", few_known)
        ours, theirs = (gazeway.evaluate(each, few_unseen, new_drivers=True)["auc"] for each in (model, dedicated))
        assert ours > theirs - 0.03, channels


@pytest.mark.parametrize(
    ("step", "dropped", "left_out"),
    [
        (1, [], []),
        (60, [], ["blink_rate"]),
        (1, ["gaze_yaw", "gaze_pitch", "steering", "lane_offset", "hands_on"], ["yaw_spread", "lane_rate"]),
        (1, ["area", "hands_on"], ["task_share"]),
    ],
)
def test_the_default_finds_the_phone_in_poorer_recordings(everyday, step, dropped, left_out):
    samples = everyday.samples.iloc[::step].drop(columns=dropped)
    truth = everyday.truth[["driver", "trial", "time"]].assign(distracted=everyday.truth["side_task"] == "phone")
    data = Dataset({"samples": samples, "truth": truth})
    result = gazeway.evaluate("distraction", data, folds=2)
    assert result["auc"] > 0.85
    assert set(left_out) <= set(result["left_out"])


def test_tasks_with_opposite_signs_are_both_found_where_the_data_names_them():
    random = np.random.default_rng(0)
    time = np.arange(600.0)
    task = np.select([time % 300 < 150, time < 300], ["none", "phone"], "cognitive")
    spread = pd.Series(task).map({"none": 0.1, "phone": 0.3, "cognitive": 0.03})
    samples = pd.concat(
        pd.DataFrame({"driver": driver, "trial": 0, "time": time, "lane_offset": random.normal(0, spread)})
        for driver in range(8)
    ).assign(distracted=np.tile(task != "none", 8), side_task=np.tile(task, 8))
    named, unnamed = (
        gazeway.evaluate("distraction", Dataset({"samples": rows}), folds=2)
        for rows in (samples, samples.drop(columns="side_task"))
    )
    assert named.auc > max(0.9, unnamed.auc)


def test_a_samples_label_does_not_reach_across_a_hole_in_the_recording():
    time = np.r_[0:60, 100:120].astype(float)
    samples = pd.DataFrame({"driver": 0, "trial": 0, "time": time, "steering": np.sin(time)})
    labelled = Distraction().examples(Dataset({"samples": samples.assign(distracted=time > 50)}))
    assert not ((labelled.time > 60.5) & (labelled.time < 99.5)).any()
    assert labelled.labels[labelled.time > 100].all()

    # Labels with a clock of their own, as from video, still say what happened while the recording failed.
    truth = pd.DataFrame({"driver": 0, "trial": 0, "time": [0.0, 50.0], "distracted": [False, True]})
    assert len(Distraction().examples(Dataset({"samples": samples, "truth": truth}))) == len(labelled) + 39


def test_the_estimate_falls_after_a_task_although_that_time_had_no_labels():
    random = np.random.default_rng(0)
    time = np.arange(720.0)
    stretch = time % 360 // 120 == 1
    drives = [
        pd.DataFrame(
            {
                "driver": driver,
                "trial": has_task,
                "time": time,
                "lane_offset": random.normal(0, random.lognormal(-2.5, 0.3) * (1 + has_task * stretch)),
                "distracted": np.where(stretch, has_task, np.nan),
            }
        )
        for driver in range(20)
        for has_task in (0, 1)
    ]
    data = Dataset({"samples": pd.concat(drives)})
    estimates = Distraction().fit(data).estimate(data).query("trial == 1").groupby("time")["probability"].mean()
    assert estimates[150:240].mean() > 0.7
    assert estimates[300:360].mean() < 0.4


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"definition": "stages"}, "Did you mean 'stage'"),
        ({"method": "svm", "overlap": 95}, "share"),
        ({"method": "svm", "window": "long"}, "seconds"),
        ({"method": "svm", "window": 600}, "window of 600 s"),
        ({"method": "svm", "definition": "steer"}, "feature_set=eye"),
        ({"definition": "rt"}, "lead_brakes"),
    ],
)
def test_a_bad_setting_is_named(episodes, settings, message):
    with pytest.raises(UserError, match=message):
        gazeway.train("distraction", episodes, **settings)
