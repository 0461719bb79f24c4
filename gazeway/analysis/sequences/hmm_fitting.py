"""Fitting HMMs by expectation-maximisation, and choosing their number of states."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gazeway.analysis.sequences.forward_backward import Runs, expected_counts, log_likelihood
from gazeway.analysis.sequences.hmm import HMM, Counts
from gazeway.analysis.sequences.scan_paths import MISSING, ScanPaths
from gazeway.core.errors import UserError
from gazeway.core.records import Array
from gazeway.core.results import Result

SMOOTHING = 0.01  # pseudo-counts, so that nothing unseen is impossible
_TRIAL_ITERATIONS = 30  # given to each start, before the best goes on


def improve_hmm(
    hmm: HMM, runs: Runs, prior: Counts | float = SMOOTHING, iterations: int = 300, tolerance: float = 1e-6
) -> tuple[HMM, float]:
    """EM steps from `hmm`, until the log likelihood gains less than `tolerance` of itself; and the last one seen.

    `prior` holds pseudo-counts: one for all, or one for each probability.
    """
    pseudo = prior if isinstance(prior, Counts) else (prior,) * 3
    score = -np.inf
    for _ in range(iterations):
        previous = score
        (score, counts) = expected_counts(hmm, runs)
        start, transition, emission = (
            proportions(seen + extra, old) for seen, extra, old in zip(counts, pseudo, hmm, strict=True)
        )
        hmm = HMM(start, transition, emission, hmm.alphabet)
        if abs(score - previous) < tolerance * abs(score):
            break
    return hmm, score


def best_hmm(guesses: Sequence[HMM], runs: Runs, prior: Counts | float = SMOOTHING, iterations: int = 300) -> HMM:
    """Give each guess a few EM steps, and the best of them up to `iterations` more."""
    fits = [improve_hmm(guess, runs, prior, _TRIAL_ITERATIONS) for guess in guesses]
    return improve_hmm(max(fits, key=lambda fit: fit[1])[0], runs, prior, iterations)[0]


def fit_hmm(paths: ScanPaths, states: int = 3, restarts: int = 8, seed: int = 0) -> HMM:
    """The best of several fits. Each start gives the commonest symbols a state each, and the last state the rest."""
    frequency = paths.counts().sum(axis=0)
    if states < 1 or restarts < 1 or not frequency.any():
        raise UserError("An HMM needs at least one state, one start and one sample that is not missing.")
    random = np.random.default_rng(seed)
    runs = Runs.of(paths)
    common = np.argsort(-frequency, kind="stable")[: np.count_nonzero(frequency)]
    emission = np.full((states, len(frequency)), 0.02 / len(frequency))
    emission[np.arange(states), np.resize(common, states)] += 1
    emission[-1, common[states:]] += frequency[common[states:]] / frequency[common[:states][-1]]
    guesses = []
    for restart in range(restarts):
        blur = restart / restarts
        stay = random.uniform(0.7, 0.97, (states, 1))
        guess = HMM(
            np.full(states, 1 / states),
            stay * np.eye(states) + (1 - stay) * random.dirichlet(np.full(states, 2.0), states),
            (1 - blur) * proportions(emission) + blur * random.dirichlet(np.full(len(frequency), 0.3), states),
        )
        guesses.append(guess)
    return replace(best_hmm(guesses, runs), alphabet=paths.alphabet)


def bic(hmm: HMM, paths: ScanPaths) -> float:
    """The Bayesian information criterion, -2 log L + parameters log(samples), over the samples that are not missing."""
    states, symbols = hmm.emission.shape
    parameters = states - 1 + states * (states - 1) + states * (symbols - 1)
    return float(-2 * log_likelihood(hmm, paths).sum() + parameters * np.log(np.sum(paths.codes != MISSING)))


def classify(hmms: Sequence[HMM], paths: ScanPaths) -> Array:
    """For each path, the HMM under which it is likeliest."""
    return np.argmax([log_likelihood(hmm, paths) for hmm in hmms], axis=0)


class StateCountScore(Result):
    cluster: int
    states: int
    bic: float  # in training
    accuracy: float  # balanced, of that cluster against the rest, in returning held-out windows to it by likelihood


def compare_state_counts(
    windows: ScanPaths, labels: Array, held_out: Array, counts: Sequence[int] = (2, 3, 4, 5), seed: int = 0
) -> list[StateCountScore]:
    """A row for each cluster and number of states: the BIC in training, and how well the `held_out` windows are
    returned to their cluster by likelihood (balanced accuracy of that cluster against the rest)."""
    clusters = np.unique(labels[~held_out])
    rows = []
    training = [windows.take(~held_out & (labels == cluster)) for cluster in clusters]
    for states in counts:
        hmms = [fit_hmm(each, states, seed=seed) for each in training]
        predicted = clusters[classify(hmms, windows.take(held_out))]
        for cluster, hmm, each in zip(clusters, hmms, training, strict=True):
            member = labels[held_out] == cluster
            right = (predicted == cluster) == member
            accuracy = (right[member].mean() + right[~member].mean()) / 2 if 0 < member.sum() < len(member) else np.nan
            rows.append(
                StateCountScore(cluster=int(cluster), states=states, bic=bic(hmm, each), accuracy=float(accuracy))
            )
    return rows


def proportions(counts: Array, fallback: Array | float = 0.0) -> Array:
    """Rows scaled to sum to 1; a row without counts takes `fallback`'s."""
    totals = counts.sum(axis=-1, keepdims=True)
    return np.where(totals > 0, counts / np.maximum(totals, 1e-300), fallback)
