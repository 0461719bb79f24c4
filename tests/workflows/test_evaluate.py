import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import gazeway
from gazeway import Dataset, UserError
from gazeway.estimators import Distraction, base, load_estimator

STORED = Path(__file__).parents[1] / "stored" / "awareness.json"


def recording(drivers=range(6), manifest=None):
    """Gaze areas at 10 Hz. The driver is alert, and looks at the road more, in every other 20 s."""
    time = np.arange(800) / 10
    drives = []
    for driver in drivers:
        for trial in range(2):
            alert = (time // 20 + trial) % 2 == 0
            away = np.random.default_rng([driver, trial]).random(80).repeat(10) > np.where(alert, 0.9, 0.3)
            columns = {"area": np.where(away, "task", "front"), "alert_driver": np.where(alert, "Yes", "no")}
            drives.append(pd.DataFrame({"driver": driver, "trial": trial, "time": time, **columns}))
    return Dataset({"samples": pd.concat(drives)}, manifest)


@pytest.fixture(scope="module")
def model():
    return gazeway.train("awareness", recording(range(4), {"seed": 0}), label="alert_driver")


def test_train_and_evaluate_a_users_file_and_label(cli, tmp_path):
    for name, drivers in [("a.csv", range(4)), ("b.csv", range(4, 7))]:
        recording(drivers).samples.assign(driver=lambda rows: "<b>" + rows["driver"].astype(str)).to_csv(
            tmp_path / name, index=False
        )
    train = ["train", "awareness", tmp_path / "a.csv", "--label", "alert_driver", "--out", tmp_path / "model"]
    trained = json.loads(cli(*train, "--json").stdout)
    assert trained["rate"] == 10
    assert "follower_unseen" in trained["left_out"]
    again = cli(*train)
    assert (again.returncode, "--overwrite" in again.stderr) == (2, True)

    result = json.loads(cli("evaluate", tmp_path / "model", tmp_path / "b.csv", "--out", tmp_path, "--json").stdout)
    low, high = result["intervals"]["balanced_accuracy"]
    assert 0.7 < low <= result["balanced_accuracy"] <= high
    assert next(iter(result["importance"])) in ("road_recent", "since_road")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (page.count("<img"), "&lt;b&gt;4" in page, "<b>4" in page) == (3, True, False)
    assert "Without gaze" in page
    assert "follower_unseen" in cli("evaluate", tmp_path / "model", tmp_path / "b.csv").stdout


def test_a_model_is_not_scored_on_the_people_it_was_trained_on(model):
    def scored(data, **options):
        result = gazeway.evaluate(model, data, folds=2, **options)
        return [row["driver"] for row in result["per_driver"]], "folds" in result["protocol"]

    assert scored(recording(range(6), {"seed": 0})) == ([4, 5], False)
    assert scored(recording(range(4), {"seed": 1})) == ([0, 1, 2, 3], False)
    assert scored(recording(range(4), {"seed": 0})) == ([0, 1, 2, 3], True)
    assert scored(recording(range(4), {"seed": 0}), new_drivers=True) == ([0, 1, 2, 3], False)


def test_an_exported_copy_holds_the_same_people(tmp_path):
    data = gazeway.generate("lead-braking", 8, tables=["samples", "truth"], sample_rate=10, workers=1)
    gazeway.export(data, tmp_path)
    copy = gazeway.load(tmp_path)
    for trained_on, scored_on in [(data, copy), (copy, data)]:
        model = gazeway.train("awareness", trained_on.select(range(6)), label="distracted")
        assert [row["driver"] for row in gazeway.evaluate(model, scored_on)["per_driver"]] == [6, 7]


def test_a_recording_without_labels_is_told_to_add_one():
    data = recording(range(2))
    unlabelled = Dataset(
        {"samples": data.samples.drop(columns="alert_driver"), "trials": data.trials.assign(duration=80)}
    )
    with pytest.raises(UserError, match="nor any other"):
        gazeway.train("distraction", unlabelled)


def test_a_classifier_of_the_users_own(cli, tmp_path, monkeypatch):
    source = (
        "from sklearn.tree import DecisionTreeClassifier\ntree = DecisionTreeClassifier(max_depth=2, random_state=0)"
    )
    (tmp_path / "own_learners.py").write_text(source)
    monkeypatch.chdir(tmp_path)
    recording().save("data")
    options = {"target": "awareness", "label": "alert_driver"}
    printed = cli(
        "evaluate", "own_learners:tree", "data", *(f"--{key}={value}" for key, value in options.items()), "--json"
    )
    tree = DecisionTreeClassifier(max_depth=2, random_state=0)
    assert json.loads(printed.stdout)["auc"] == gazeway.evaluate(tree, recording(), **options)["auc"] > 0.8
    assert not hasattr(tree, "tree_")
    with pytest.raises(UserError, match="DecisionTreeClassifier cannot be saved"):
        gazeway.train(tree, "data", "model.json", **options)
    assert not Path("model.json").exists()


@pytest.mark.parametrize(("method", "protocol"), [("default", "the other channels"), ("logistic", "fitted anew")])
def test_the_score_without_gaze_is_that_of_the_same_data_with_no_gaze_columns(method, protocol):
    samples = recording().samples
    noise = np.random.default_rng(0).normal(size=len(samples))
    samples = samples.assign(steering=noise * np.where(samples["alert_driver"] == "Yes", 1.0, 1.3))
    whole, bare = (
        gazeway.evaluate("distraction", Dataset({"samples": rows}), method=method, label="alert_driver", folds=2)
        for rows in (samples, samples.drop(columns="area"))
    )
    assert whole.without_gaze["auc"] == pytest.approx(bare.auc)
    assert bare.auc > 0.6
    assert whole.gain_from_gaze["auc"] == pytest.approx(whole.auc - bare.auc)
    assert protocol in whole.without_gaze["protocol"]


@pytest.mark.parametrize("name", ["awareness", "distraction", "attentiveness"])
def test_a_glance_log_scores_at_chance_without_gaze(name):
    result = gazeway.evaluate(name, recording(), label="alert_driver", folds=2)
    assert result.without_gaze["auc"] == pytest.approx(0.5, abs=0.05)
    assert result.gain_from_gaze["interval"][0] > 0.1


def test_a_single_driver_is_scored_on_unseen_drives():
    result = gazeway.evaluate("awareness", recording([1]), label="alert_driver")
    assert "2 folds that hold out whole drives" in result["protocol"]


def test_a_large_dataset_is_read_in_parts_and_thinned(model, monkeypatch):
    whole = model.examples(recording())
    monkeypatch.setattr("gazeway.data.dataset.PART_ROWS", 1000)
    np.testing.assert_array_equal(model.examples(recording()).features, whole.features)
    monkeypatch.setattr(base, "MOST_EXAMPLES", 300)
    thinned = model.examples(recording())
    assert 100 < len(thinned) <= 300
    assert len(set(thinned.driver)) == 6


@pytest.mark.parametrize(
    ("spec", "options", "message"),
    [
        ("awarenes", {}, "Did you mean 'awareness'"),
        ("awareness", {"method": "hayasi"}, "Did you mean 'hayashi'"),
        ("awareness", {"label": "alert_drivers"}, "Did you mean 'alert_driver'"),
        ("awareness", {"label": "area"}, "Write its values as 0 and 1"),
        ("awareness", {"label": "alert_driver", "input": "gaze"}, "Did you mean 'inputs'"),
        ("awareness", {"label": "alert_driver", "inputs": "gase"}, "Did you mean 'gaze'"),
        ("road-centre", {"label": "alert_driver"}, "can compute nothing"),
        (STORED, {"method": "hayashi"}, "method of a trained model cannot change"),
        (object(), {}, "not a scikit-learn estimator"),
    ],
)
def test_a_mistake_is_named(spec, options, message):
    with pytest.raises(UserError, match=message):
        gazeway.evaluate(spec, recording(range(3)), **options)


def test_the_stored_model_still_opens_and_predicts():
    assert gazeway.evaluate(STORED, recording(range(10, 13)))["auc"] > 0.8


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-100], "cut short"),
        (lambda text: "[1, 2]", "not a saved estimator"),
        (lambda text: text.replace('"format_version":1', '"format_version":2'), "format version 2"),
        (lambda text: text.replace('"seed":0', '"seed":1'), "was changed"),
    ],
)
def test_a_damaged_model_is_refused_by_name(damage, message, tmp_path):
    (tmp_path / "bad.json").write_text(damage(STORED.read_text()))
    with pytest.raises(UserError, match=f"bad.json .*{message}"):
        load_estimator(tmp_path / "bad.json")


def test_a_seed_beyond_scikit_learns_is_a_users_mistake(cli):
    result = cli("evaluate", "distraction", "data", "--seed", 2**32)
    assert (result.returncode, "seed" in result.stderr) == (2, True)


def test_a_rule_is_not_scored_without_the_areas_that_it_reads():
    angles = recording(range(2)).samples.drop(columns="area").assign(gaze_yaw=5.0, gaze_pitch=0.0)
    with pytest.raises(UserError, match="--seat"):
        gazeway.evaluate("attend", angles, label="alert_driver")


def test_addw_is_scored_on_angles_alone():
    samples = recording(range(2)).samples
    away = samples["alert_driver"] == "no"
    angles = samples.drop(columns="area").assign(gaze_yaw=5.0, gaze_pitch=np.where(away, -40.0, 0.0), away=away)
    assert gazeway.evaluate("addw", Dataset({"samples": angles}), label="away").auc > 0.9


@pytest.mark.parametrize(("seconds", "cause"), [(80, "A single drive gives no intervals"), (15, "the same label")])
def test_a_score_that_cannot_be_had_is_explained(cli, tmp_path, seconds, cause):
    recording([0]).samples.query(f"trial == 0 and time < {seconds}").to_csv(tmp_path / "drive.csv", index=False)
    options = ["--label", "alert_driver", "--out", tmp_path / "scores"]
    printed = cli("evaluate", "distraction-pretrained", tmp_path / "drive.csv", *options).stdout
    assert cause in printed
    assert "nan" not in printed
    assert cause in (tmp_path / "scores" / "report.html").read_text(encoding="utf-8")


def test_shuffled_labels_leave_their_drive_even_where_each_fold_holds_one(monkeypatch):
    monkeypatch.setattr(Distraction, "learns_features", True)  # so that it is shuffled after the folds are fitted
    samples = recording().samples.query("trial == 0")
    data = Dataset({"samples": samples.assign(odd=samples["driver"] % 2)})
    options = {"label": "odd", "folds": 6}
    true, shuffled = (
        gazeway.evaluate("distraction", data, shuffle_labels=shuffle, **options).predictions["label"]
        for shuffle in (False, True)
    )
    assert (true != shuffled).mean() > 0.2
