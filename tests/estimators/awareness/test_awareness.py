import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.svm import SVC

import gazeway
from gazeway import Dataset, UserError
from gazeway.data.arrays import trial_arrays
from gazeway.estimators import Awareness
from gazeway.estimators.awareness.phases import phases
from gazeway.estimators.awareness.search import held_out_decisions, search
from gazeway.estimators.awareness.variables import VARIABLES
from gazeway.estimators.scoring import reduction

TIME = np.arange(1, 16 * 60 + 1) / 60


def scripted(side=-1, moves=True, lateral=1.0):
    """A request at 2 s, a takeover at 4 s, and a move of 1 m/s from 6 s. The follower is in the blind spot from 6 s."""
    mirror = "left_mirror" if side > 0 else "right_mirror"
    moved = np.clip(TIME - 6, 0, 3.6) * moves
    area = np.select(
        [TIME < 2.5, (TIME >= 4.5) & (TIME < 5), (TIME >= 5.5) & (TIME < 6.5)], ["task", mirror, mirror], "front"
    )
    samples = {
        "time": TIME,
        "area": area,
        "speed": 20.0,
        "takeover_request": ((TIME >= 2) & (TIME < 4)) * 1.0,
        "lane": np.where(moved > 1.8, 1 + side, 1 - side) / 2,
        "lane_offset": side * np.where(moved > 1.8, moved - 3.6, moved),
        "lateral_acceleration": lateral * (np.abs(TIME - 8) < 0.5),
    }
    steps, aside = TIME[5::6], moved[5::6]
    obstacle = {"object": 1, "kind": "obstacle", "x": 20 * (11 - steps), "y": -side * aside, "speed": 0.0}
    follower = {"object": 2, "x": np.where(steps < 5.99, -20, -6), "y": side * (3.6 - aside), "speed": 20.0}
    objects = pd.concat([pd.DataFrame({"time": steps, **each}) for each in (obstacle, follower)])
    tables = {"samples": pd.DataFrame(samples), "objects": objects}
    return Dataset({name: rows.assign(driver=1, trial=1) for name, rows in tables.items()})


def phase_starts(data):
    return phases(next(trial_arrays(data))).query("phase > 0").groupby("phase")["time"].min().to_dict()


@pytest.mark.parametrize("side", [-1, 1])
def test_the_five_phases(side):
    assert phase_starts(scripted(side)) == pytest.approx({1: 2, 2: 4, 3: 6.9, 4: 8.7, 5: 11.3}, abs=0.11)


def test_phase_2_ends_before_the_crash_for_a_driver_who_stays_in_lane():
    assert phase_starts(scripted(moves=False)) == pytest.approx({1: 2, 2: 4, 5: 10.4}, abs=0.11)


@pytest.mark.parametrize("side", [-1, 1])
def test_the_variables_of_a_scripted_takeover(side):
    examples = Awareness("hayashi").examples(scripted(side))
    found = dict(zip(examples.names, examples.features[0], strict=True))
    expected = dict.fromkeys(VARIABLES, 0) | {
        "front_time_1": 1.5,
        "inside_time_1": 0.5,
        "front_time_2": 1.4,
        "side_mirror_time_2": 1.5,
        "follower_first_look_1": 2,
        "follower_since_look_1": 2,
        "follower_time_2": 1,  # the last half second in the mirror found it in the blind spot
        "follower_looks_2": 2,
        "follower_first_look_2": 0.5,
        "follower_since_look_2": 0.9,
        "obstacle_time_1": 1.5,
        "obstacle_looks_1": 1,
        "obstacle_first_look_1": 0.5,
        "obstacle_time_2": 1.4,
        "obstacle_looks_2": 3,
    }
    assert len(VARIABLES) == 34
    assert {name: found[name] for name in VARIABLES} == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize("method", ["default", "hayashi"])
def test_nothing_after_phase_2_enters_a_takeovers_example(method):
    data = scripted()
    samples, objects = data.samples.copy(), data.objects.copy()
    samples.loc[samples["time"] > 6.92, ["area", "speed"]] = ["task", 3.0]
    objects.loc[objects["time"] > 6.92, "x"] = 1.0
    estimator = Awareness(method)
    rows = [estimator.examples(each).features for each in (data, Dataset({"samples": samples, "objects": objects}))]
    np.testing.assert_array_equal(*rows)


@pytest.mark.parametrize(
    ("settings", "time"),
    [({}, 4.0), ({"learner": SVC()}, 4.0), ({"moment": "lane-line"}, 6.9), ({"method": "hayashi"}, 6.9)],
)
def test_each_takeover_of_a_drive_is_scored_once_at_its_moment(settings, time):
    tables = {name: scripted().read(name) for name in ("samples", "objects")}
    twice = Dataset({name: pd.concat([rows, rows.assign(time=rows["time"] + 16)]) for name, rows in tables.items()})
    estimator = Awareness(**settings)
    assert estimator.scored(estimator.examples(twice)).time == pytest.approx([time, time + 16], abs=0.11)


def test_a_published_method_keeps_its_own_moment():
    with pytest.raises(UserError, match="scored at the lane line"):
        Awareness("hayashi", moment="takeover").examples(scripted())


@pytest.mark.parametrize(("script", "good"), [({}, 1), ({"lateral": 3.5}, 0), ({"moves": False}, 0)])
def test_performance_is_labelled_from_the_signals_where_no_column_gives_it(script, good):
    assert Awareness("hayashi").examples(scripted(**script)).labels.tolist() == [good]


def test_measures_that_need_objects_are_left_out_without_them():
    left_out = Awareness("hayashi").examples(Dataset({"samples": scripted().samples})).left_out
    assert left_out == list(VARIABLES[18:])


def test_data_without_a_takeover_is_refused_with_the_remedy():
    with pytest.raises(UserError, match="--label awareness"):
        Awareness().fit(Dataset({"samples": scripted().samples.assign(takeover_request=0.0)}))


def test_the_standard_glance_rule_wants_every_time_in_the_safe_range():
    features = np.zeros((5, 36))
    features[:, [0, 11]] = [[1, 0.5], [2, 1], [9, 9], [1.5, 0.7], [1.5, 0]]
    rule = Awareness("standard-glance").fit(features[:3], [1, 1, 0])
    assert rule.predict(features[2:]).tolist() == [False, True, False]


def test_the_searchs_solver_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(48, 6))
    signs = np.sign(inputs[:, 0] + random.normal(size=48))
    tests, costs = np.arange(48) % 4 == np.arange(4)[:, None], np.array([1.0, 8.0, 64.0])
    decisions = held_out_decisions(rbf_kernel(inputs, gamma=0.1), signs, tests, costs)
    for cost, ours in zip(costs, decisions, strict=True):
        for test in tests:
            theirs = SVC(C=cost, gamma=0.1).fit(inputs[~test], signs[~test]).decision_function(inputs[test])
            np.testing.assert_allclose(ours[test], theirs, atol=0.01)


def test_elimination_keeps_the_telling_variable():
    random = np.random.default_rng(1)
    features = random.normal(size=(40, 8))
    found = search(features, features[:, 5] > 0, np.arange(8), list(np.eye(40, dtype=bool)))
    assert found.columns[0] == 5
    assert found.contributions.sum() == pytest.approx(1)
    assert found.accuracies[0] > found.accuracies[-1]


@pytest.fixture(scope="module")
def study():
    options = {"settings": {"lead_in": 8}, "tables": ["samples", "objects"], "workers": 1}
    return gazeway.generate("takeover", 50, 5, study=True, **options)


def test_at_the_same_moment_the_default_makes_fewer_errors_than_the_published_method(study):
    ours, theirs = (
        gazeway.evaluate("awareness", study, method=each, moment="lane-line", folds=2)
        for each in ("default", "hayashi")
    )
    errors = [each.predictions["predicted"] != each.predictions["label"] for each in (ours, theirs)]
    assert ours["examples"] == theirs["examples"] == 300
    assert reduction(*errors, ours.predictions["driver"])["reduction"] > 1 / 3
    assert ours.predictions["probability"].mean() == pytest.approx(study.trials["safe"].mean(), abs=0.05)


def test_one_model_is_scored_at_either_moment_with_and_without_gaze(study):
    model = gazeway.train("awareness", study.select(range(30)))
    early, late = (gazeway.evaluate(model, study, moment=moment) for moment in (None, "lane-line"))
    assert early.examples == late.examples == 120
    assert 0.55 < early.auc < late.auc
    gazeless = gazeway.train("awareness", study.select(range(30)), inputs="traffic,driving")
    assert early.without_gaze["auc"] == gazeway.evaluate(gazeless, study).auc != early.auc


def test_scikit_learns_own_cross_validation_takes_the_estimator(study):
    estimator = Awareness(moment="lane-line")
    rows = estimator.scored(estimator.examples(study))
    found = cross_val_score(
        estimator, rows.features, rows.labels > 0, groups=rows.driver, cv=GroupKFold(2), scoring="roc_auc"
    )
    assert found.min() > 0.8


def test_a_thinned_takeover_is_still_scored_at_its_moment(monkeypatch):
    one = scripted()
    tables = {name: pd.concat(one.read(name).assign(driver=n) for n in range(20)) for name in ("samples", "objects")}
    estimator, data = Awareness(), Dataset(tables)
    whole = estimator.examples(data)
    monkeypatch.setattr("gazeway.estimators.base.MOST_EXAMPLES", len(whole) - 1)
    thinned = estimator.scored(estimator.examples(data))
    assert 0 < len(thinned) < 20
    assert set(thinned.time) == set(estimator.scored(whole).time)
