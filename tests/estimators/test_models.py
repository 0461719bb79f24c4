import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from gazeway import UserError
from gazeway.estimators.learning import fit_model, group_folds


def problem(rows, seed):
    random = np.random.default_rng(seed)
    features = random.normal(size=(rows, 5)) * [1, 10, 1, 0, 1] + 3
    chance = 1 / (1 + np.exp(-(features[:, 0] - 4 + (features[:, 1] - 3) / 10)))
    features[random.random(rows) < 0.2, 2] = np.nan
    return features, random.random(rows) < chance, chance


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize(
    ("learner", "kind"),
    [
        (LogisticRegression(), "network"),
        (MLPClassifier((8, 4), max_iter=30, random_state=0), "network"),
        (SVC(), "svm"),
        (SVC(gamma=0.7, C=3), "svm"),
        (HistGradientBoostingClassifier(max_iter=20), "trees"),
        (RandomForestClassifier(10, min_samples_leaf=20, random_state=0), "foreign"),
    ],
)
def test_plain_models_agree_with_scikit_learn(learner, kind):
    (features, labels, _), (unseen, *_) = problem(300, 0), problem(200, 1)
    unseen[:20, 0] = np.nan
    model = fit_model(learner, features, labels)
    reference = clone(learner).fit(model.inputs(features), labels)
    assert model.kind == kind
    assert model.columns.tolist() == [0, 1, 2, 4]
    if kind == "svm":
        np.testing.assert_allclose(model.decision(unseen), reference.decision_function(model.inputs(unseen)), atol=1e-9)
    else:
        expected = reference.predict_proba(model.inputs(unseen))[:, 1]
        np.testing.assert_allclose(model.probability(unseen), expected, atol=1e-6)
    assert model.decision(unseen[7:8])[0] == model.decision(unseen)[7]


def test_tuning_and_calibration_recover_the_true_probabilities():
    (features, labels, _), (unseen, _, chance) = problem(1500, 0), problem(500, 1)
    groups = np.arange(1500) // 50
    model = fit_model(SVC(), features, labels, groups, grid={"gamma": [30.0, 0.02]}, calibrate=True)
    assert model.weights["gamma"] == 0.02
    assert np.abs(model.probability(unseen) - chance).mean() < 0.05


def test_folds_keep_groups_whole_and_share_out_the_label():
    groups = np.repeat(np.arange(20), 10)
    tests = group_folds(groups < 5, groups, 5)
    assert (np.sum(tests, axis=0) == 1).all()
    for test in tests:
        assert not set(groups[test]) & set(groups[~test])
        assert (groups[test] < 5).mean() == 0.25


def test_constant_features_are_refused():
    with pytest.raises(UserError, match="No measure varies"):
        fit_model(LogisticRegression(), np.ones((10, 2)), np.arange(10) < 5)


@pytest.mark.parametrize("change", ["renamed", "redefined"])
def test_a_change_to_scikit_learns_private_trees_is_reported(change, monkeypatch):
    fit = HistGradientBoostingClassifier.fit
    decide = HistGradientBoostingClassifier.decision_function

    def fit_renamed(self, *data):
        fit(self, *data)
        self.trees = self.__dict__.pop("_predictors")
        return self

    if change == "renamed":
        monkeypatch.setattr(HistGradientBoostingClassifier, "fit", fit_renamed)
    else:
        monkeypatch.setattr(HistGradientBoostingClassifier, "decision_function", lambda *given: 2 * decide(*given))
    with pytest.raises(UserError, match="cannot read the boosted trees of scikit-learn"):
        fit_model(HistGradientBoostingClassifier(max_iter=3), *problem(100, 0)[:2])
