"""Likelihoods and expected counts of an HMM, computed run by run.

One step on symbol s multiplies the forward vector by M = transition diag(emission[:, s]), so a run of r steps
multiplies it by M^r. Gaze rests for many steps, which makes this several times faster than going step by step.
The expected transitions into s are M * dL/dM, where L is the log likelihood.
"""

import math
from typing import NamedTuple

import numpy as np

from gazeway.analysis.sequences.hmm import HMM, Counts, normalise
from gazeway.analysis.sequences.scan_paths import MISSING, ScanPaths
from gazeway.core.kernel import entry, kernel
from gazeway.core.records import Array

_LONGEST_RUN = 16  # steps; longer runs are split, so that M^r cannot underflow
_STEPS_PER_POWER = 50  # a symbol seen for n steps repays the cost of its powers up to sqrt(n / this)
_SYMBOL, _POWER = range(2)  # the columns of `Runs.runs`


class Runs(NamedTuple):
    """Paths as runs of one symbol. A path's first step is a run of its own, as no transition leads to it."""

    runs: Array  # [runs, 2]: the symbol (the last if missing), and the steps less one
    offsets: Array
    weights: Array  # of each path
    longest: Array  # the most steps in a run of each symbol; the last is for missing samples

    @classmethod
    def of(cls, paths: ScanPaths, weights: Array | None = None) -> "Runs":
        weights = np.ones(len(paths)) if weights is None else np.array(weights, float)
        steps = paths.counts().sum(axis=0)
        steps = np.append(steps, len(paths.codes) - steps.sum())
        longest = np.clip(np.sqrt(steps / _STEPS_PER_POWER), 1, _LONGEST_RUN).astype(int)
        return cls(*_find_runs(paths.codes, paths.offsets, longest), weights, longest)


def log_likelihood(hmm: HMM, paths: ScanPaths) -> Array:
    """How well a model explains each path. A missing sample is no evidence.

    Parameters
    ----------
    hmm
        The model.
    paths
        The observations.

    Returns
    -------
    ndarray
        The natural log of each path's likelihood.
    """
    return _run(hmm, Runs.of(hmm.aligned(paths)), count=False)[0]


def expected_counts(hmm: HMM, runs: Runs) -> tuple[float, Counts]:
    """The E step: the weighted log likelihood, and the expected counts of starts, transitions and emissions."""
    scores, counts = _run(hmm, runs, count=True)
    return float(scores @ runs.weights), counts


def _run(hmm: HMM, runs: Runs, count: bool) -> tuple[Array, Counts]:
    """The kernels work on pairs of a symbol and a state that can emit it, in order of symbol."""
    evidence = hmm.evidence()
    symbol, state = np.nonzero(evidence)
    first = np.searchsorted(symbol, np.arange(len(evidence) + 1))
    steps = np.ascontiguousarray(hmm.transition[:, state] * evidence[symbol, state])  # every M, side by side
    powers = _powers(steps, state, first, runs.longest)
    opening = hmm.start[state] * evidence[symbol, state]
    scores, starts, gradients = _forward_backward(
        opening, powers, state, first, runs.runs, runs.offsets, runs.weights, count
    )
    arrivals = steps * (_gradient_of_steps(powers, gradients, state, first, runs.longest) if count else 0)
    of_state = np.eye(len(hmm.start))[state]
    emissions = np.zeros(evidence.shape)
    emissions[symbol, state] = starts + arrivals.sum(axis=0)
    return scores, Counts(starts @ of_state, arrivals @ of_state, emissions[:-1].T)


@entry
def _find_runs(codes: Array, offsets: Array, longest: Array) -> tuple[Array, Array]:
    runs = np.empty((len(codes), 2), np.int16)
    bounds = np.zeros_like(offsets)
    count = 0
    for path in range(len(offsets) - 1):
        for step in range(offsets[path], offsets[path + 1]):
            goes_on = step > offsets[path] + 1 and codes[step] == codes[step - 1]
            if goes_on and runs[count - 1, _POWER] + 1 < longest[codes[step]]:
                runs[count - 1, _POWER] += 1
            else:
                runs[count, _SYMBOL] = len(longest) - 1 if codes[step] == MISSING else codes[step]
                runs[count, _POWER] = 0
                count += 1
        bounds[path + 1] = count
    return runs[:count].copy(), bounds


@kernel
def _step(vector: Array, rows: Array, matrix: Array, low: int, high: int, result: Array) -> None:
    """result = vector @ matrix[rows, low:high]."""
    columns = np.uint64(low)  # unsigned, so that the compiler need not allow for negative indices
    for i in range(len(rows)):
        row = np.uint64(rows[i])
        weight = vector[i]
        for j in range(np.uint64(high - low)):
            result[j] = (result[j] if i else 0.0) + weight * matrix[row, columns + j]


@kernel
def _step_back(
    vector: Array, rows: Array, matrix: Array, low: int, after: Array, gradient: Array, result: Array
) -> None:
    """Back through `_step`, given the gradient `after` it: add to the matrix's `gradient`, and give the vector's."""
    columns = np.uint64(low)
    for i in range(len(rows)):
        row = np.uint64(rows[i])
        weight = vector[i]
        total = 0.0
        for j in range(np.uint64(len(after))):
            gradient[row, columns + j] += weight * after[j]
            total += matrix[row, columns + j] * after[j]
        result[i] = total


@entry
def _powers(steps: Array, state: Array, first: Array, longest: Array) -> Array:
    """[r - 1, state, pair]: M^r for every symbol."""
    powers = np.empty((longest.max(), *steps.shape))
    powers[0] = steps
    for symbol in range(len(longest)):
        low = first[symbol]
        high = first[symbol + 1]
        for power in range(1, longest[symbol]):
            for i in range(len(steps)):
                _step(powers[power - 1, i, low:high], state[low:high], steps, low, high, powers[power, i, low:high])
    return powers


@entry
def _forward_backward(
    opening: Array, powers: Array, state: Array, first: Array, runs: Array, offsets: Array, weights: Array, count: bool
) -> tuple[Array, Array, Array]:
    """Each path's log likelihood, the expected first pairs, and dL/d`powers`."""
    most = np.max(np.diff(offsets)) if len(weights) else 0
    states = powers.shape[1]
    forward = np.empty((most, states))
    scale = np.empty(most)
    backward = np.empty(states)
    after = np.empty(states)
    scores = np.zeros(len(weights))
    starts = np.zeros(len(state))
    gradients = np.zeros(powers.shape)
    for path in range(len(weights)):
        own = runs[offsets[path] : offsets[path + 1]]
        rows = state[:0]
        for run in range(len(own)):
            low = first[own[run, _SYMBOL]]
            high = first[own[run, _SYMBOL] + 1]
            if run:
                _step(forward[run - 1], rows, powers[own[run, _POWER]], low, high, forward[run])
            else:
                for j in range(high - low):
                    forward[0, j] = opening[low + j]
            rows = state[low:high]
            scale[run] = normalise(forward[run, : high - low])
            scores[path] += math.log(scale[run]) if scale[run] else -math.inf
        if not count or len(own) == 0 or scores[path] == -math.inf:
            continue
        backward[:] = weights[path]
        for run in range(len(own) - 1, 0, -1):
            low = first[own[run, _SYMBOL]]
            high = first[own[run, _SYMBOL] + 1]
            power = own[run, _POWER]
            rows = state[first[own[run - 1, _SYMBOL]] : first[own[run - 1, _SYMBOL] + 1]]
            inverse = 1 / scale[run]
            for j in range(high - low):
                after[j] = backward[j] * inverse
            _step_back(forward[run - 1], rows, powers[power], low, after[: high - low], gradients[power], backward)
        for j in range(first[own[0, _SYMBOL] + 1] - first[own[0, _SYMBOL]]):
            starts[first[own[0, _SYMBOL]] + j] += forward[0, j] * backward[j]
    return scores, starts, gradients


@entry
def _gradient_of_steps(powers: Array, gradients: Array, state: Array, first: Array, longest: Array) -> Array:
    """dL/dM, by going back through M^r = M^(r-1) M."""
    earlier = np.empty(powers.shape[1])
    for symbol in range(len(longest)):
        low = first[symbol]
        high = first[symbol + 1]
        for power in range(longest[symbol] - 1, 0, -1):
            for i in range(powers.shape[1]):
                vector = powers[power - 1, i, low:high]
                after = gradients[power, i, low:high]
                _step_back(vector, state[low:high], powers[0], low, after, gradients[0], earlier)
                for j in range(high - low):
                    gradients[power - 1, i, low + j] += earlier[j]
    return gradients[0]
