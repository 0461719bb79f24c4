from itertools import product

import numpy as np
import pytest

from gazeway.analysis import (
    HMM,
    ScanPaths,
    bic,
    classify,
    filter_states,
    first_glance_distribution,
    fit_hmm,
    log_likelihood,
    sample_paths,
    simulate_first_glance,
)
from gazeway.analysis.sequences.forward_backward import Runs, expected_counts
from gazeway.analysis.sequences.hmm_fitting import improve_hmm

AREAS = ("task", "front", "left_window", "rear_mirror")
KNOWN = HMM(
    np.array([0.5, 0.4, 0.1]),
    np.array([[0.94, 0.05, 0.01], [0.09, 0.87, 0.04], [0.1, 0.25, 0.65]]),
    np.array([[0.99, 0.01, 0, 0], [0.01, 0.98, 0.005, 0.005], [0, 0.1, 0.5, 0.4]]),
)


def test_likelihoods_filtering_and_em_steps_equal_hmmlearns():
    reference = pytest.importorskip("hmmlearn.hmm").CategoricalHMM(3, n_features=4, n_iter=5, tol=-1, init_params="")
    paths = sample_paths(KNOWN, np.array([1, 2, 300, 4000, 17]), AREAS)
    guess = HMM(KNOWN.start[::-1], (KNOWN.transition + 1) / 4, KNOWN.emission)
    reference.startprob_, reference.transmat_, reference.emissionprob_ = (each.copy() for each in guess)
    each = np.split(paths.codes[:, None], paths.offsets[1:-1])
    np.testing.assert_allclose(log_likelihood(guess, paths), [reference.score(path) for path in each])
    last = filter_states(guess, paths)[paths.offsets[1:] - 1]
    np.testing.assert_allclose(last, [reference.predict_proba(path)[-1] for path in each], atol=1e-9)

    reference.fit(paths.codes[:, None], paths.lengths)
    fitted, _ = improve_hmm(guess, Runs.of(paths), prior=0.0, iterations=5, tolerance=0)
    for ours, theirs in zip(fitted, (reference.startprob_, reference.transmat_, reference.emissionprob_), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-9)


def test_a_missing_sample_is_summed_over_all_that_it_could_have_been():
    filled = ScanPaths.from_labels([[a, "task", b, c, "front"] for a, b, c in product(AREAS, repeat=3)], AREAS)
    chances = np.exp(log_likelihood(KNOWN, filled))
    gappy = ScanPaths.from_labels([[None, "task", None, None, "front"]] * 500 + [[]], AREAS)
    np.testing.assert_allclose(log_likelihood(KNOWN, gappy), [np.log(chances.sum())] * 500 + [0])
    possible = chances > 0
    _, expected = expected_counts(KNOWN, Runs.of(filled.take(possible), chances[possible] / chances.sum()))
    _, counts = expected_counts(KNOWN, Runs.of(gappy))
    np.testing.assert_allclose(counts.transition / 500, expected.transition)
    assert counts.emission.sum() == pytest.approx(2 * 500)


def test_fitting_recovers_a_known_model_and_bic_its_size():
    paths = sample_paths(KNOWN, np.full(400, 120), AREAS)
    paths.codes[np.random.default_rng(1).random(len(paths.codes)) < 0.1] = -1
    fits = {states: fit_hmm(paths, states, restarts=4) for states in (2, 3, 4)}
    order = np.argsort(fits[3].emission.argmax(axis=1))
    np.testing.assert_allclose(fits[3].transition[np.ix_(order, order)], KNOWN.transition, atol=0.04)
    np.testing.assert_allclose(fits[3].emission[order], KNOWN.emission, atol=0.04)
    assert min(fits, key=lambda states: bic(fits[states], paths)) == 3


def test_an_unseen_area_is_unlikely_but_not_impossible():
    hmms = [fit_hmm(ScanPaths.from_labels([[area] * 50], AREAS)) for area in AREAS[:2]]
    paths = ScanPaths.from_labels([["rear_mirror"] * 40 + [area] * 40 for area in AREAS[:2]], AREAS)
    assert np.isfinite(log_likelihood(hmms[0], paths)).all()
    assert classify(hmms, paths).tolist() == [0, 1]


def test_simulated_first_glances_follow_the_exact_distribution():
    front = np.array(AREAS) == "front"
    exact = KNOWN.start @ first_glance_distribution(KNOWN, front, 20)
    simulated = np.bincount(simulate_first_glance(KNOWN, front, 20, runs=20_000)) / 20_000
    assert exact[0] == pytest.approx(KNOWN.start @ KNOWN.emission[:, 1])
    np.testing.assert_allclose(simulated, exact, atol=0.01)


def test_a_paths_score_does_not_depend_on_the_other_paths_labels():
    hmm = fit_hmm(ScanPaths.from_labels([["front"] * 30 + ["mirror"] * 2 + ["task"] * 8]), states=2)
    path = ["task", "task", "mirror"]
    alone, among = ScanPaths.from_labels([path]), ScanPaths.from_labels([path, ["front"]])
    assert log_likelihood(hmm, alone)[0] == pytest.approx(log_likelihood(hmm, among)[0])
    with pytest.raises(ValueError, match="no symbol 'window'"):
        log_likelihood(hmm, ScanPaths.from_labels([["front", "mirror", "window"]]))
    with pytest.raises(ValueError, match="Give one alphabet"):
        log_likelihood(HMM(*hmm), among)


@pytest.mark.parametrize("part", range(3))
def test_an_hmm_holds_probabilities(part):
    with pytest.raises(ValueError, match="summing to 1"):
        HMM(*(values * (0.5 if place == part else 1) for place, values in enumerate(KNOWN)))
