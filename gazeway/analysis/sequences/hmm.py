"""Hidden Markov models over scan paths. A missing sample is no evidence."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gazeway.analysis.sequences.probabilities import probabilities
from gazeway.analysis.sequences.scan_paths import ScanPaths
from gazeway.core.errors import UserError
from gazeway.core.kernel import entry, kernel
from gazeway.core.records import Array

LEAST_PROBABILITY = 1e-300  # less is taken for 0


class Counts(NamedTuple):
    """Expected counts or pseudo-counts, one for each probability of an HMM."""

    start: Array
    transition: Array
    emission: Array


@dataclass(frozen=True, eq=False)
class HMM:
    """`alphabet` names the columns of `emission`. Without it they are 0, 1, ..., or the paths' declared alphabet."""

    start: Array  # [states]
    transition: Array  # [states, states]
    emission: Array  # [states, symbols]
    alphabet: tuple[Hashable, ...] | None = None

    def __post_init__(self) -> None:
        states = len(self.start)
        symbols = None if self.alphabet is None else len(self.alphabet)
        for name, shape in {"start": (states,), "transition": (states, states), "emission": (states, symbols)}.items():
            values = getattr(self, name)
            probabilities(f"{name} of the HMM", values, shape)
            object.__setattr__(self, name, np.asarray(values, float))

    def __iter__(self) -> Iterator[Array]:
        return iter((self.start, self.transition, self.emission))

    def evidence(self) -> Array:
        """[symbols + 1, states]: the likelihood of each symbol in each state. The last row is for missing samples."""
        return np.ascontiguousarray(np.vstack([self.emission.T, np.ones(len(self.start))]))

    def aligned(self, paths: ScanPaths) -> ScanPaths:
        """The same paths, coded by the columns of `emission`."""
        symbols = self.emission.shape[1]
        if self.alphabet is None and paths.declared:
            if symbols != len(paths.alphabet):
                raise UserError(
                    f"The HMM has {symbols} symbols and the paths {len(paths.alphabet)}. Give one alphabet."
                )
            return paths
        alphabet = tuple(range(symbols) if self.alphabet is None else self.alphabet)
        if alphabet == paths.alphabet:
            return paths
        for label, steps in zip(paths.alphabet, paths.counts().sum(axis=0), strict=True):
            if steps and label not in alphabet:
                raise UserError(
                    f"The HMM has no symbol {label!r}, only {list(alphabet)}. Give one alphabet to the paths that "
                    "it is fitted to, or to the HMM itself."
                )
        return paths.recoded(paths.alphabet, alphabet)


def filter_states(hmm: HMM, paths: ScanPaths) -> Array:
    """The probability of each hidden state, given its path up to and including that step.

    Parameters
    ----------
    hmm
        The model.
    paths
        The observations.

    Returns
    -------
    ndarray
        Shape [all steps, states], with the paths end to end.
    """
    paths = hmm.aligned(paths)
    return _filter(np.array(hmm.start), np.array(hmm.transition), hmm.evidence(), paths.codes, paths.offsets)


def sample_paths(
    hmm: HMM, lengths: Array, alphabet: tuple[Hashable, ...], seed: int | np.random.Generator = 0
) -> ScanPaths:
    """Draw paths from a model.

    Parameters
    ----------
    hmm
        The model.
    lengths
        The steps in each path.
    alphabet
        A label for each of the model's symbols.
    seed
        The random seed, or a generator.

    Returns
    -------
    ScanPaths
        With no missing samples.
    """
    if len(alphabet) != hmm.emission.shape[1] or hmm.alphabet not in (None, tuple(alphabet)):
        raise UserError(f"The HMM's symbols are not {list(alphabet)}. Give one label for each, in its own order.")
    offsets = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)
    start, transition, emission = (np.cumsum(each, axis=-1) for each in hmm)
    draws = np.random.default_rng(seed).random((offsets[-1], 2))
    return ScanPaths(_sample(start, transition, emission, offsets, draws), offsets, alphabet)


def first_glance_distribution(hmm: HMM, target: Array, steps: int) -> Array:
    """From each state, the probability that a target symbol first shows at step 0, 1, and so on.

    Parameters
    ----------
    hmm
        The model.
    target
        A mask over its symbols, such as the areas of the road.
    steps
        How far to look ahead.

    Returns
    -------
    ndarray
        Shape [states, steps + 1]. Step 0 is the state's own emission, and the last column holds all that is later.
    """
    miss = 1 - hmm.emission @ target
    none_yet = [np.ones(len(miss))]
    for _ in range(steps):
        none_yet.append(miss * (hmm.transition @ none_yet[-1]))
    return np.maximum(-np.diff(np.array(none_yet).T, append=0), 0)


def simulate_first_glance(
    hmm: HMM, target: Array, steps: int, runs: int = 100, seed: int | np.random.Generator = 0
) -> Array:
    """The step at which a target symbol first shows, in paths drawn from `hmm.start`.

    Parameters
    ----------
    hmm
        The model.
    target
        A mask over its symbols, such as the areas of the road.
    steps
        How far to look ahead.
    runs
        The number of paths.
    seed
        The random seed, or a generator.

    Returns
    -------
    ndarray
        A step for each run; `steps` if there is none.
    """
    paths = sample_paths(hmm, np.full(runs, steps), hmm.alphabet or tuple(range(len(target))), seed)
    hit = np.asarray(target, bool)[paths.codes.reshape(runs, steps)]
    return np.where(hit.any(axis=1), hit.argmax(axis=1), steps)


@kernel
def propagate(vector: Array, matrix: Array, result: Array) -> None:
    """result = vector @ matrix. Most of a chained model's states are impossible at any step, and are skipped."""
    for j in range(len(result)):
        result[j] = 0.0
    for i in range(len(vector)):
        weight = vector[i]
        if weight != 0.0:
            for j in range(len(result)):
                result[j] += weight * matrix[i, j]


@kernel
def normalise(vector: Array) -> float:
    """Scale `vector` to sum to 1, unless it is all zero, and return the sum that it had."""
    total = 0.0
    for i in range(len(vector)):
        total += vector[i]
    scale = 1 / total if total > LEAST_PROBABILITY else 0.0
    for i in range(len(vector)):
        vector[i] *= scale
    return total if scale else 0.0


@kernel
def observe(prior: Array, evidence: Array, posterior: Array) -> float:
    """Bayes' rule; returns the log likelihood. A symbol that the model rules out leaves the prior as it is."""
    for i in range(len(prior)):
        posterior[i] = prior[i] * evidence[i]
    total = normalise(posterior)
    if total == 0.0:
        for i in range(len(prior)):
            posterior[i] = prior[i]
        return -math.inf
    return math.log(total)


@entry
def _filter(start: Array, transition: Array, evidence: Array, codes: Array, offsets: Array) -> Array:
    filtered = np.empty((len(codes), len(start)))
    for path in range(len(offsets) - 1):
        prior = start.copy()
        for step in range(offsets[path], offsets[path + 1]):
            observe(prior, evidence[codes[step]], filtered[step])
            propagate(filtered[step], transition, prior)
    return filtered


@kernel
def _pick(cumulative: Array, draw: float) -> int:
    choice = 0
    while choice < len(cumulative) - 1 and cumulative[choice] <= draw * cumulative[-1]:
        choice += 1
    return choice


@entry
def _sample(start: Array, transition: Array, emission: Array, offsets: Array, draws: Array) -> Array:
    codes = np.empty(offsets[-1], np.int16)
    state = 0
    for path in range(len(offsets) - 1):
        for step in range(offsets[path], offsets[path + 1]):
            state = _pick(start if step == offsets[path] else transition[state], draws[step, 0])
            codes[step] = _pick(emission[state], draws[step, 1])
    return codes
