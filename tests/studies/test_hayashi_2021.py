import json

import numpy as np

from gazeway.estimators.awareness import search
from gazeway.studies.hayashi_2021 import takeover


def test_reproduce_sets_the_protocols_side_by_side(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(takeover.FURTHER_DRIVERS, False, 10)
    monkeypatch.setitem(takeover.SHUFFLES, False, 2)
    monkeypatch.setattr(takeover, "DRIVERS", 4)  # also the most folds
    monkeypatch.setattr(search, "COSTS", np.array([1.0, 16.0]))
    result = json.loads(cli("reproduce", "takeover", "--out", tmp_path, "--drivers", 9, "--json").stdout)
    published = result["comparison"][0]
    assert (result["takeovers"], published["method"], published["published"]) == (36, "hayashi", 0.83)
    assert published["same_protocol"] == max(result["accuracy_by_variables"]) > published["held_out"]
    assert published["shuffled_labels"] > result["majority_baseline"]
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("<img") == 2
    assert cli("reproduce", "takeover", "--out", tmp_path).returncode == 2


def test_an_unknown_study_is_named(cli, tmp_path):
    assert "Did you mean 'takeover'" in cli("reproduce", "take-over", "--out", tmp_path).stderr
