"""Fitting HMMs by expectation-maximisation, and choosing their number of states."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gazeway.analysis.sequences.forward_backward import Runs, expected_counts, log_likelihood
from gazeway.analysis.sequences.hmm import HMM, LEAST_PROBABILITY, Counts
from gazeway.analysis.sequences.scan_paths import MISSING, ScanPaths
from gazeway.core.errors import UserError
from gazeway.core.records import Array
from gazeway.core.results import Result

SMOOTHING = 0.01  # pseudo-counts, so that nothing unseen is impossible
_TRIAL_ITERATIONS = 30  # given to each start, before the best goes on
_ITERATIONS = 300  # at most
_STRAY_EMISSION = 0.02  # of a state at the start, spread over all symbols
_SELF_TRANSITION = (0.7, 0.97)  # the range that a start's is drawn from
_EXIT_CONCENTRATION = 2.0  # of the Dirichlet draws of a start's transitions
_EMISSION_CONCENTRATION = 0.3  # and of its emissions


def improve_hmm(
    hmm: HMM, runs: Runs, prior: Counts | float = SMOOTHING, iterations: int = _ITERATIONS, tolerance: float = 1e-6
) -> tuple[HMM, float]:
    """EM steps from `hmm`, until the log likelihood gains less than `tolerance` of itself; and the last one seen.

    `prior` holds pseudo-counts: one for all, or one for each probability.
    """
    pseudo = prior if isinstance(prior, Counts) else (prior,) * 3
    score = -np.inf
    for _ in range(iterations):
        previous = score
        score, counts = expected_counts(hmm, runs)
        start, transition, emission = (
            proportions(seen + extra, old) for seen, extra, old in zip(counts, pseudo, hmm, strict=True)
        )
        hmm = HMM(start, transition, emission, hmm.alphabet)
        if abs(score - previous) < tolerance * abs(score):
            break
    return hmm, score


def best_hmm(
    guesses: Sequence[HMM], runs: Runs, prior: Counts | float = SMOOTHING, iterations: int = _ITERATIONS
) -> HMM:
    """Give each guess a few EM steps, and the best of them up to `iterations` more."""
    fits = [improve_hmm(guess, runs, prior, _TRIAL_ITERATIONS) for guess in guesses]
    return improve_hmm(max(fits, key=lambda fit: fit[1])[0], runs, prior, iterations)[0]


def fit_hmm(paths: ScanPaths, states: int = 3, restarts: int = 8, seed: int = 0) -> HMM:
    """The best of several smoothed fits by expectation-maximisation.

    Each start gives the commonest symbols a state each, and the last state the rest.

    Parameters
    ----------
    paths
        The observations.
    states
        The number of hidden states.
    restarts
        The number of starts, each more random than the last.
    seed
        The random seed.

    Returns
    -------
    HMM
        It keeps the alphabet of `paths`.
    """
    frequency = paths.counts().sum(axis=0)
    if states < 1 or restarts < 1 or not frequency.any():
        raise UserError("An HMM needs at least one state, one start and one sample that is not missing.")
    random = np.random.default_rng(seed)
    runs = Runs.of(paths)
    common = np.argsort(-frequency, kind="stable")[: np.count_nonzero(frequency)]
    emission = np.full((states, len(frequency)), _STRAY_EMISSION / len(frequency))
    emission[np.arange(states), np.resize(common, states)] += 1
    emission[-1, common[states:]] += frequency[common[states:]] / frequency[common[:states][-1]]
    guesses = []
    for restart in range(restarts):
        blur = restart / restarts
        stay = random.uniform(*_SELF_TRANSITION, (states, 1))
        exits = random.dirichlet(np.full(states, _EXIT_CONCENTRATION), states)
        random_emission = random.dirichlet(np.full(len(frequency), _EMISSION_CONCENTRATION), states)
        guess = HMM(
            np.full(states, 1 / states),
            stay * np.eye(states) + (1 - stay) * exits,
            (1 - blur) * proportions(emission) + blur * random_emission,
        )
        guesses.append(guess)
    return replace(best_hmm(guesses, runs), alphabet=paths.alphabet)


def bic(hmm: HMM, paths: ScanPaths) -> float:
    """The Bayesian information criterion; lower is better.

    Parameters
    ----------
    hmm
        The model.
    paths
        The observations.

    Returns
    -------
    float
        -2 log L + parameters log(samples), over the samples that are not missing.
    """
    states, symbols = hmm.emission.shape
    parameters = states - 1 + states * (states - 1) + states * (symbols - 1)
    return float(-2 * log_likelihood(hmm, paths).sum() + parameters * np.log(np.sum(paths.codes != MISSING)))


def classify(hmms: Sequence[HMM], paths: ScanPaths) -> Array:
    """Tell which model each path comes from.

    Parameters
    ----------
    hmms
        The models.
    paths
        The observations.

    Returns
    -------
    ndarray
        For each path, the place of the model under which it is likeliest.
    """
    return np.argmax([log_likelihood(hmm, paths) for hmm in hmms], axis=0)


class StateCountScore(Result):
    cluster: int  # its label
    states: int  # the number that was tried
    bic: float  # in training
    accuracy: float  # balanced, of that cluster against the rest, in returning held-out windows to it by likelihood


def compare_state_counts(
    windows: ScanPaths, labels: Array, held_out: Array, counts: Sequence[int] = (2, 3, 4, 5), seed: int = 0
) -> list[StateCountScore]:
    """Fit each cluster with each number of states, and score the fits.

    Parameters
    ----------
    windows
        Clustered scan paths.
    labels
        The cluster of each.
    held_out
        A mask of those that are kept for testing.
    counts
        The numbers of states to try.
    seed
        The random seed.

    Returns
    -------
    list of StateCountScore
        One for each cluster and number of states.
    """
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
    return np.where(totals > 0, counts / np.maximum(totals, LEAST_PROBABILITY), fallback)
