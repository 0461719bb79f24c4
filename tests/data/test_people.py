"""Folds, training sets, intervals, splits and environments agree on who a person is."""

import pickle

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold

import gazeway
from gazeway import Dataset, UserError
from gazeway.data.people import in_rank_order, person_name
from gazeway.estimators import Distraction, learning, make_estimator
from gazeway.estimators.scoring import held_out

PEOPLE = 8


@pytest.fixture(scope="module")
def recording():
    rows = [
        {"driver": f"{person:03d}", "trial": 0, "start": start, "end": start + 1 + person / 10, "area": area}
        for person in range(PEOPLE)
        for start, area in zip(np.arange(20) * (1 + person / 10), ["front", "instruments"] * 10, strict=True)
    ]
    return Dataset({"glances": pd.DataFrame(rows)})


@pytest.fixture(scope="module")
def replayed(recording):
    return gazeway.generate("lead-braking", 32, gaze=recording, settings={"lead_in": 2}, sample_rate=10)


def person_of(data):
    return data.trials.set_index("driver")["replayed_driver"]


@pytest.mark.parametrize("names", [("001", 1), ("P01", "p1"), ("7.0", " 7"), ("00", 0)])
def test_spellings_of_one_name(names):
    assert len(set(map(person_name, names))) == 1


def test_names_that_differ():
    assert len(set(map(person_name, ["10", "1", "100", "1.1", "1.01", "p1", "1_1", "11"]))) == 8
    assert in_rank_order(["p10", "p2", "p1"]) == ["p1", "p2", "p10"]


def test_folds_and_scores_follow_the_recorded_person(replayed):
    tested = [set(person_of(replayed)[test.driver]) for _, test in held_out(Distraction(), replayed, folds=3)]
    assert sum(map(len, tested)) == PEOPLE
    result = gazeway.evaluate("attend", replayed)
    assert result["drivers"] == len(result["per_driver"]) == PEOPLE


def test_a_trained_model_knows_its_people_under_any_seed_and_spelling(recording, replayed):
    known = person_of(replayed)[lambda names: names < "005"]
    model = gazeway.train("distraction", replayed.select(known.index))
    unpadded = Dataset({"glances": recording.glances.astype({"driver": int})})
    others = gazeway.generate("lead-braking", 16, 1, gaze=unpadded, settings={"lead_in": 2}, sample_rate=10)
    assert set(person_of(others)[gazeway.evaluate(model, others).predictions["driver"]]) == {"5", "6", "7"}
    rows = gazeway.compare("highway", {"model": model}, 6, gaze=recording, settings={"duration": 1})
    assert set(rows.trials["model"]["replayed_driver"]) == {"005", "006", "007"}


def test_intervals_of_a_comparison_resample_people():
    glances = {"driver": ["a", "b", "c", "d"], "trial": 0, "start": 0.0, "end": 9.0, "area": ["front", "task"] * 2}
    data = Dataset({"glances": pd.DataFrame(glances)})
    (row,) = gazeway.compare("silent-failure", "attend", 200, gaze=data, settings={"duration": 8})
    low, high = row["intervals"]["alerts_per_hour"]
    assert high - low > row["alerts_per_hour"]


@pytest.mark.parametrize("replay", [False, True])
@pytest.mark.parametrize("side", ["train", "test"])
def test_an_environment_draws_the_drivers_of_a_datasets_split(recording, replay, side):
    gaze = recording if replay else None
    trials = gazeway.generate("highway", 30, 4, gaze=gaze, tables=["trials"], settings={"duration": 1}).trials
    expected = trials.query("split == @side")["driver"].tolist()
    env, drawn = gym.make("gazeway/Highway-v0", drivers=side, gaze=gaze), []
    for seed in [4, *[None] * (len(expected) - 1)]:
        env.reset(seed=seed)
        drawn.append(env.unwrapped.batch.simulation.world.trial_states["driver"].item())
    assert drawn == expected


def test_one_recorded_person_is_not_on_both_sides(recording):
    with pytest.raises(UserError, match="one person"):
        gym.make("gazeway/Highway-v0", drivers="test", gaze=recording.select(["000"]))


def test_inside_a_search_our_inner_folds_hold_out_people(replayed, monkeypatch):
    examples, seen = Distraction().examples(replayed), []
    fit_method = Distraction.fit_method

    def watched(self, features, labels, groups):
        seen.append(0 if groups is None else len(set(groups)))
        fit_method(self, features, labels, groups)

    monkeypatch.setattr(Distraction, "fit_method", watched)
    features = pickle.loads(pickle.dumps(examples.features))
    GridSearchCV(Distraction(), {"seed": [0]}, cv=GroupKFold(2)).fit(features, examples.labels, groups=examples.person)
    assert seen == [PEOPLE // 2, PEOPLE // 2, PEOPLE]


def test_a_users_search_holds_out_people(replayed):
    estimator = make_estimator(GridSearchCV(LogisticRegression(max_iter=500), {"tol": [1e-3]}, cv=learning.INNER_FOLDS))
    examples = estimator.examples(replayed)
    folds = estimator.fit(examples).model_.weights["learner"].cv
    assert len(folds) == learning.INNER_FOLDS
    assert all(set(examples.person[train]).isdisjoint(examples.person[test]) for train, test in folds)


def test_replays_of_one_recording_are_never_held_out_from_each_other(replayed):
    one_person = replayed.select(person_of(replayed)[lambda names: names == "000"].index)
    for data, options in [(replayed, {"per_driver": True}), (one_person, {})]:
        with pytest.raises(UserError, match="same recorded glances"):
            gazeway.evaluate("distraction", data, folds=2, **options)
