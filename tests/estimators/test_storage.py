import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from gazeway import Dataset, UserError
from gazeway.estimators import Distraction, load_estimator

STORED = Path(__file__).parents[1] / "stored" / "estimators"
WIDTH = len(Distraction().features().names)

OWN_KERNEL = """
import numpy as np
from gazeway.core.kernel import kernel
from gazeway.data.sensors import Detection
from gazeway.data.sensors import Sample
from gazeway.estimators.features import Features
from gazeway.estimators.features import FeatureStream
from constants import VALUE

@kernel
def update(state, samples, objects, settings):
    state[0] = VALUE

@kernel
def read(state, out, settings):
    out[0] = state[0]

stream = FeatureStream(Features(["value"], np.zeros((1, 1)), update, read), 1)
print(stream.step(Sample.zeros(1, 6), Detection.zeros(1, 1), np.ones(1, bool))[0, 0])
"""


@pytest.mark.parametrize("name", sorted(path.stem for path in STORED.glob("*.json")))
def test_a_model_of_format_1_predicts_as_it_did(name):
    """Earlier versions trained these models, one for each method, and made these estimates of one takeover."""
    takeover = Dataset({table: pd.read_parquet(STORED / f"{table}.parquet") for table in ("samples", "objects")})
    expected = pd.read_parquet(STORED / "estimates.parquet")[[name, f"{name} risk"]]
    model = load_estimator(STORED / f"{name}.json")
    np.testing.assert_allclose(model.estimate(takeover)[["probability", "risk"]], expected, atol=1e-6)
    assert model.n_features_in_ == len(model.feature_names_)


def test_an_edit_to_a_users_kernel_takes_effect(tmp_path):
    (tmp_path / "own.py").write_text(OWN_KERNEL)
    for value in ("1.0", "2.5"):
        (tmp_path / "constants.py").write_text(f"VALUE = {value}")
        run = subprocess.run([sys.executable, "-B", "-c", "import own"], cwd=tmp_path, capture_output=True, text=True)
        assert run.stdout.strip() == value


def matrix():
    features = np.random.default_rng(0).normal(size=(1500, WIDTH))
    features[:, 0], features[:, -1] = np.nan, 0
    features[:, 3] = np.arange(1500) % 12
    return features, np.isin(features[:, 3], [1, 4, 6, 9, 10])


def test_a_subclass_is_never_loaded_as_its_parent(tmp_path):
    class Contrary(Distraction):
        def probability(self, features):
            return 1 - super().probability(features)

    features, labels = matrix()
    model = Contrary().fit(features, labels)
    path = model.save(tmp_path / "model.json")
    with pytest.raises(UserError, match=r"needs the class .*Contrary"):
        load_estimator(path)
    with pytest.raises(UserError, match="Contrary, not distraction"):
        load_estimator(path, Distraction)
    np.testing.assert_array_equal(load_estimator(path, Contrary).predict_proba(features), model.predict_proba(features))


def test_trees_with_categories_predict_as_scikit_learn_does_and_are_not_saved_wrong(tmp_path):
    features, labels = matrix()
    learner = HistGradientBoostingClassifier(max_iter=20, max_depth=1, categorical_features=[3])
    model = Distraction(learner=learner).fit(features, labels)
    assert (model.predict(features) == labels).all()
    with pytest.raises(UserError, match="without categories"):
        model.save(tmp_path / "model.json")


def test_a_model_that_would_load_otherwise_is_refused(tmp_path):
    model = Distraction().fit(*matrix())
    model.probability = lambda features: np.zeros(len(features))
    with pytest.raises(UserError, match="predict otherwise"):
        model.save(tmp_path / "model.json")
