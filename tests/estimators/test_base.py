"""scikit-learn's conventions."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.validation import check_is_fitted

from gazeway import UserError
from gazeway.estimators import Attentiveness, Awareness, Distraction, Monitor, make_estimator

BUNDLED = pytest.mark.parametrize("kind", [Awareness, Distraction, Attentiveness])
PEOPLE = np.arange(180) // 30


def problem(estimator):
    features = np.random.default_rng(0).normal(size=(len(PEOPLE), len(estimator.features().names)))
    features[:, 0] *= np.where(abs(features[:, 0]) < 1, 3, 1)
    features[::7, 1] = np.nan
    return features, (features[:, 0] > 0).astype(int)


@BUNDLED
def test_an_untrained_estimator_says_so(kind, tmp_path):
    estimator = kind()
    features, _ = problem(estimator)
    assert is_classifier(estimator)
    assert not hasattr(estimator, "n_features_in_")
    for call in (check_is_fitted, Monitor, lambda one: one.predict(features), lambda one: one.save(tmp_path / "m")):
        with pytest.raises(NotFittedError):
            call(estimator)


@BUNDLED
def test_a_trained_estimator_is_pickled_whole_and_cloned_empty(kind):
    features, labels = problem(kind())
    estimator = kind(seed=3).fit(features, labels)
    check_is_fitted(estimator)
    assert estimator.n_features_in_ == features.shape[1]
    copy = pickle.loads(pickle.dumps(estimator))
    np.testing.assert_array_equal(copy.predict_proba(features), estimator.predict_proba(features))
    assert clone(estimator).seed == 3
    assert not hasattr(clone(estimator), "n_features_in_")


@BUNDLED
def test_it_works_in_a_pipeline_in_a_grid_search(kind):
    pipeline = make_pipeline(SimpleImputer(), kind(learner=LogisticRegression()))
    setting = f"{kind.name}__learner__C"
    search = GridSearchCV(pipeline, {setting: [1e-9, 1.0]}, scoring="neg_log_loss", cv=GroupKFold(2))
    features, labels = problem(kind())
    search.fit(features, labels, groups=PEOPLE)
    assert search.best_params_ == {setting: 1.0}
    assert search.score(features, labels) > -0.3


def test_a_rule_is_scored_like_any_classifier():
    levels = np.column_stack([np.tile([0.2, 1.5], 10), np.zeros(20)])
    assert cross_val_score(make_estimator("attend"), levels, levels[:, 0] > 1, cv=2).tolist() == [1, 1]


def test_training_again_forgets_the_earlier_method():
    features, labels = problem(Awareness("glance-svm"))
    estimator = Awareness("standard-glance").fit(features, labels)
    estimator.set_params(learner=LogisticRegression()).fit(features, labels)
    np.testing.assert_array_equal(estimator.predict(features), clone(estimator).fit(features, labels).predict(features))


@pytest.mark.parametrize(
    ("labels", "groups", "message"),
    [
        (None, None, "a label for each row"),
        ([0, 1], None, "a label for each row"),
        (["no", "yes"] * 90, None, "text or missing"),
        ([0, 1, np.nan] * 60, None, "text or missing"),
        ([0, 1, 2] * 60, None, "has the value 2"),
        ([0, 1] * 90, [1, 2], "a person for each row"),
    ],
)
def test_mistakes_in_the_labels_are_named(labels, groups, message):
    with pytest.raises(UserError, match=message):
        Distraction().fit(problem(Distraction())[0], labels, groups)
