import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from gazeway import UserError
from gazeway.analysis import HMM, GazeModel, fit_behaviours, ks_distance, sample_paths, stays
from gazeway.analysis.sequences.gaze_model import long_run, rescale_switching

STORED = Path(__file__).parents[2] / "stored" / "gaze_model_v1.json"
BUNDLED = Path(__file__).parents[3] / "gazeway" / "agents" / "manual_gaze.json"


def draw(model, count, steps, seed=0):
    return sample_paths(HMM(*model.as_hmm()), np.full(count, steps), model.areas, seed)


def test_the_stored_example_opens_and_saves_as_it_was(tmp_path):
    model = GazeModel.load(STORED)
    assert model.names == ["texting", "watching"]
    np.testing.assert_allclose(model.behaviours[0].area_shares(), [1 / 6, 5 / 6], atol=1e-5)
    np.testing.assert_allclose(GazeModel.load(model.save(tmp_path / "copy.json")).flatten()[1], model.flatten()[1])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"behaviours"', '"behav', "cut short"),
        ("gazeway-gaze-model", "other", "not a gaze model"),
        ('"format_version": 1', '"format_version": 2', "version 2"),
        ('"task"', '"tusk"', "Did you mean 'task'"),
        ('"share": 0.3', '"share": 0.5', "summing to 1"),
        ("[0.72, 0.28]", "[1]", "equal length"),
        ('"rate"', '"rat"', "rat"),
        ('"rate": 4.0', '"rate": 0', "above 0 Hz"),
    ],
)
def test_a_broken_file_is_refused_by_name(tmp_path, old, new, message):
    path = tmp_path / "broken.json"
    path.write_text(STORED.read_text().replace(old, new))
    with pytest.raises(UserError, match=f"broken.json.*{message}"):
        GazeModel.load(path)


def test_switching_keeps_the_shares_and_the_glance():
    model = GazeModel.load(STORED)
    start, transition, emission, behaviour = model.flatten()
    np.testing.assert_allclose(np.bincount(behaviour, long_run(start[0], transition)), model.shares, atol=1e-5)
    np.testing.assert_allclose(model.state_switching() @ emission, emission)
    np.testing.assert_allclose(np.linalg.matrix_power(rescale_switching(model.switching, 0.1), 10), model.switching)


def test_hmmlearn_round_trip():
    pytest.importorskip("hmmlearn")
    model = GazeModel.load(STORED)
    back = GazeModel.from_hmmlearn(model.to_hmmlearn(), model.areas, model.rate)
    for ours, theirs in zip(model.as_hmm(), back.as_hmm(), strict=True):
        np.testing.assert_allclose(ours, theirs)
    np.testing.assert_allclose(model.to_hmmlearn("watching").transmat_, model.behaviours[1].transition)


def test_fitting_recovers_behaviours_glance_lengths_and_switching():
    known = GazeModel.load(STORED)
    fitted = fit_behaviours(draw(known, 150, 1200), known.rate, behaviours=2, states=2).model
    np.testing.assert_allclose(fitted.shares, known.shares, atol=0.05)
    np.testing.assert_allclose(fitted.switching, known.switching, atol=0.05)
    for ours, theirs in zip(fitted.behaviours, known.behaviours, strict=True):
        np.testing.assert_allclose(ours.area_shares(), theirs.area_shares(), atol=0.02)
    real, made = (stays(draw(model, 200, 1200, seed=1), known.rate) for model in (known, fitted))
    assert max(ks_distance(real[side], made[side]) for side in real) < 0.04


def test_without_switching_a_behaviour_lasts():
    _, transition, _, behaviour = replace(GazeModel.load(STORED), switching=None).flatten()
    assert not transition[behaviour[:, None] != behaviour].any()


def test_the_bundled_model_looks_around_as_the_100_car_drivers_did():
    model = GazeModel.load(BUNDLED)
    paths = draw(model, 5000, 61)
    away = stays(paths, model.rate)["away"]
    assert paths.counts()[:, :3].sum() / len(paths.codes) == pytest.approx(0.87, abs=0.015)
    assert np.median(away) == pytest.approx(0.7, rel=0.15)
    assert np.quantile(away, 0.95) == pytest.approx(1.7, rel=0.15)


@pytest.mark.parametrize("key", ["name", "share", "start", "transition", "emission", "areas", "rate", "notes"])
def test_a_null_in_a_model_is_refused(key, tmp_path):
    content = json.loads((Path(__file__).parents[2] / "stored/gaze_model_v1.json").read_text())
    (content if key in content else content["behaviours"][0])[key] = None
    (tmp_path / "model.json").write_text(json.dumps(content))
    with pytest.raises(UserError):
        GazeModel.load(tmp_path / "model.json")
