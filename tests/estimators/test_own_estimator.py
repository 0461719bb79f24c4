"""An estimator from outside the package: examples/own_estimator.py, and faulty variations of it."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gazeway
from gazeway import UserError
from gazeway.estimators import Estimator, Features, check_estimator, load_estimator, make_monitor

EXAMPLES = Path(__file__).parents[2] / "examples"
sys.path.append(str(EXAMPLES))
from own_estimator import EyesOffRoad, main  # noqa: E402

SHORT = {"onset": 30}


@cache
def drives(seed=1):
    return gazeway.generate("silent-failure", 8, seed, settings=SHORT, tables=["samples", "truth"], workers=1)


def phone_tasks(seed):
    """Drives in which a phone comes and goes, so that both labels are common."""
    data = gazeway.generate("everyday", 8, seed, tracker="lab", tables=["samples", "truth"], workers=1)
    truth = data.truth.assign(distracted=data.truth["side_task"] == "phone")
    return gazeway.Dataset({"samples": data.samples, "truth": truth}, {"seed": seed})


def test_the_example_runs(capsys):
    main(drivers=6, trials=10)
    assert "EyesOffRoad" in capsys.readouterr().out


def test_it_is_saved_with_its_settings_and_predicts_as_before(tmp_path):
    trained = gazeway.train(EyesOffRoad, drives(), tmp_path / "model.json", memory=3)
    loaded = load_estimator(tmp_path / "model.json", EyesOffRoad)
    assert loaded.memory == 3
    assert loaded.trained_on_ == trained.trained_on_
    pd.testing.assert_frame_equal(loaded.estimate(drives(2)), trained.estimate(drives(2)), check_exact=True)


def test_the_commands_train_score_and_run_it(cli, tmp_path):
    model = tmp_path / "model.json"
    name = f"own_estimator:EyesOffRoad={model}"
    phone_tasks(1).save(tmp_path / "known")
    phone_tasks(2).save(tmp_path / "unseen")
    assert name in cli("train", "own_estimator:EyesOffRoad", tmp_path / "known", "--out", model).stdout
    scores = json.loads(cli("evaluate", name, tmp_path / "unseen", "--json").stdout)
    assert "Scored as it is" in scores["protocol"]
    assert scores["auc"] > 0.7
    options = ["--trials", 10, "--set", "onset=30", "--workers", 1, "--json"]
    done = cli("compare", "silent-failure", "--monitor", name, "--monitor", f"{name}@0.999999", *options)
    eager, lax = json.loads(done.stdout)
    assert eager["alerts_per_hour"] > lax["alerts_per_hour"]
    assert cli("train", name, tmp_path / "known", "--out", model, "--overwrite").returncode == 2  # it is an input


SCRIPT = """
from gazeway.workflows.closed_loop import runs

inner_update = update

@kernel
def update(state, samples, objects, memory):
    inner_update(state, samples, objects, memory)

options = {"settings": {"onset": 30}, "trials": 4}
model = gazeway.train(EyesOffRoad, gazeway.generate("silent-failure", 4, settings={"onset": 30}, workers=1))
print(model.save("model.json").read_text().count("script:EyesOffRoad"))
here = gazeway.compare("silent-failure", ["none", model], workers=1, **options)
runs.WORTH_PROCESSES = 0
there = gazeway.compare("silent-failure", ["none", model], workers=2, **options)
print(here.trials["EyesOffRoad"].equals(there.trials["EyesOffRoad"]))
"""


def test_one_from_a_script_is_saved_under_its_file_and_runs_on_worker_processes(tmp_path):
    definitions = (EXAMPLES / "own_estimator.py").read_text().partition("def main(")[0]
    (tmp_path / "script.py").write_text(definitions + SCRIPT)
    run = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout.split() == ["1", "True"], run.stderr


def test_a_file_alone_imports_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    shutil.copy(EXAMPLES / "own_estimator.py", "colleague.py")
    gazeway.train("colleague:EyesOffRoad", drives(), "model.json")
    del sys.modules["colleague"]
    for load in (load_estimator, make_monitor):
        with pytest.raises(UserError, match=r"write colleague:EyesOffRoad=model.json"):
            load("model.json")
    assert "colleague" not in sys.modules
    assert make_monitor("colleague.py:EyesOffRoad=model.json").estimator.memory == 8
    del sys.modules["colleague"]


class Threshold(EyesOffRoad):
    """Has no model, and no use for the settings of its parents."""

    def __init__(self, quantiles=(0.25, 0.75)):
        self.quantiles = quantiles
        self.memory = 8.0

    def fit_method(self, features, labels, groups):
        self.limits_ = {"share": tuple(np.quantile(features[:, 1], self.quantiles))}

    def probability(self, features):
        return np.interp(features[:, 1], self.limits_["share"], [0, 1])


def test_plain_data_is_saved_as_it_is(tmp_path):
    check_estimator(Threshold(), drives())
    trained = gazeway.train(Threshold((0.1, 0.9)), drives(), tmp_path / "model.json")
    loaded = load_estimator(tmp_path / "model.json", Threshold)
    assert (loaded.quantiles, loaded.limits_) == ((0.1, 0.9), trained.limits_)


class Unsaved(EyesOffRoad):
    def fit_method(self, features, labels, groups):
        self.mean = labels.mean()

    def probability(self, features):
        return np.full(len(features), self.mean)


class UnsavedFeatures(EyesOffRoad):
    learns_features = True
    learnt = 1.0

    def fit_features(self, data):
        self.learnt = 5.0

    def features(self):
        return replace(super().features(), settings=self.learnt)


class Tabular(EyesOffRoad):
    def fit_method(self, features, labels, groups):
        super().fit_method(features, labels, groups)
        self.table_ = pd.DataFrame(features)


@pytest.mark.parametrize(
    ("faulty", "message"),
    [(Unsaved, "predict otherwise.*mean"), (UnsavedFeatures, "predict otherwise"), (Tabular, "table_ holds a DataF")],
)
def test_what_would_not_load_the_same_is_not_saved(faulty, message, tmp_path):
    with pytest.raises(UserError, match=message):
        gazeway.train(faulty, drives(), tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


def test_a_class_that_has_changed_is_refused(tmp_path, monkeypatch):
    path = EyesOffRoad().fit(drives()).save(tmp_path / "model.json")
    renamed = replace(EyesOffRoad().features(), measures=["one", "two"])
    monkeypatch.setattr(EyesOffRoad, "features", lambda self: renamed)
    with pytest.raises(UserError, match="other features"):
        load_estimator(path, EyesOffRoad)
    monkeypatch.setattr(EyesOffRoad, "__init__", lambda self: None)
    with pytest.raises(UserError, match="other settings"):
        load_estimator(path, EyesOffRoad)


class Peeking(EyesOffRoad):
    def probability(self, features):
        return features[:, 1] / (features[:, 1].max() + 1e-3)


class Trusting(EyesOffRoad):
    def risk(self, features):
        return 0.1 * self.probability(features)


class Unseeded(EyesOffRoad):
    def fit_method(self, features, labels, groups):
        super().fit_method(features, labels, groups)
        self.model_.intercept += np.random.default_rng().normal()


class Unbounded(EyesOffRoad):
    def probability(self, features):
        return self.model_.decision(features)


class Meddling(EyesOffRoad):
    def fit_features(self, data):
        self.memory += 1


def with_measures(*names):
    class Miscounted(EyesOffRoad):
        def features(self):
            return replace(super().features(), measures=names)

    return Miscounted


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        (Peeking, "depends on the other rows"),
        (Trusting, "lost tracking as attention"),
        (Unseeded, "two models"),
        (Unbounded, "from 0 to 1"),
        (Meddling, "changes a setting"),
        (Unsaved, "predict otherwise"),
        (with_measures("one"), "beyond the end"),
        (with_measures("one", "two", "three"), "does not write three"),
    ],
)
def test_each_common_check_finds_its_fault(faulty, message):
    with pytest.raises(AssertionError, match=message):
        check_estimator(faulty(), drives())


def remember_speed(state, samples, objects, settings):
    state[0] = samples[len(samples) - 1].speed


def read_speed(state, out, settings):
    out[0] = state[0]


class Speeding(Estimator):
    def features(self):
        return Features(["speed"], np.zeros((1, 1)), remember_speed, read_speed)

    def probability(self, features):
        return 1.0 * (features[:, 0] > 5)


def test_one_that_learns_nothing_runs_untrained():
    assert Speeding().estimate(drives())["risk"].max() == 1
    assert gazeway.compare("silent-failure", Speeding, 2, settings=SHORT, workers=1)[0]["alerts_per_hour"] > 0
    with pytest.raises(UserError, match="learns nothing"):
        gazeway.train(Speeding, drives())


def test_mistakes_in_the_features_are_named():
    with pytest.raises(UserError, match="one row"):
        Features(["speed"], np.zeros(1), remember_speed, read_speed)

    class Misspelt(Speeding):
        def features(self):
            return replace(super().features(), update=lambda state, samples, objects, settings: samples[0].sped)

    with pytest.raises(UserError, match=r"(?s)cannot compile.*sped"):
        Misspelt().estimate(drives())
