import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from gazeway.estimators.scoring import driver_scores, reduction, scores, signal_detection


def predicted(drivers, rows, driver_effect=0.0):
    random = np.random.default_rng(0)
    label = random.random(drivers * rows) < 0.3
    skill = 1 + driver_effect * random.normal(size=drivers).repeat(rows)
    probability = np.round(1 / (1 + np.exp(1 - skill * label - random.normal(size=len(label)))), 2)
    keys = {"driver": np.arange(drivers).repeat(rows), "trial": 0, "time": 0.0}
    keys["person"] = keys["driver"].astype(str)
    answers = {"probability": probability, "predicted": probability >= 0.5, "lift": probability - 0.3}
    return pd.DataFrame({**keys, "label": label, **answers})


def test_scores_agree_with_scikit_learn():
    rows = predicted(10, 100)
    found = scores(rows.assign(crps=2.0))
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(rows["label"], rows["predicted"]))
    assert found["balanced_accuracy"] == pytest.approx(
        metrics.balanced_accuracy_score(rows["label"], rows["lift"] >= 0)
    )
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(rows["label"], rows["probability"]))
    assert found["brier"] == pytest.approx(metrics.brier_score_loss(rows["label"], rows["probability"]))
    assert found["majority_baseline"] == pytest.approx(1 - rows["label"].mean())
    assert found["crps"] == 2
    own = rows[rows["driver"] == 3]
    assert driver_scores(rows)["auc"][3] == pytest.approx(metrics.roc_auc_score(own["label"], own["probability"]))


def test_intervals_widen_when_drivers_differ():
    alike, different = (np.diff(scores(predicted(10, 1000, effect))["intervals"]["auc"]) for effect in (0, 1))
    assert different > 4 * alike


def test_signal_detection():
    assert signal_detection(84, 100, 50, 100) == pytest.approx((0.9945, 0.6099), abs=1e-4)
    assert signal_detection(10, 10, 0, 10) == pytest.approx((2 * 1.6449, 1), abs=1e-3)


def test_a_reduction_is_paired():
    baseline = np.random.default_rng(0).exponential(size=50)
    found = reduction(0.6 * baseline, baseline, np.arange(50) // 5)
    assert [found["reduction"], *found["interval"]] == pytest.approx([0.4] * 3)
