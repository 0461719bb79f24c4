"""Likelihoods and expected counts of an HMM, computed run by run.

One step on symbol s multiplies the forward vector by M = transition diag(emission[:, s]), so a run of r steps
multiplies it by M^r. Gaze rests for many steps, which makes this several times faster than going step by step.
The expected transitions into s are M * dL/dM, where L is the log likelihood.
"""

import math
from typing import NamedTuple

import numpy as np

from gazeway.analysis.hmm import HMM, normalise, observe, propagate
from gazeway.analysis.sequences import ScanPaths
from gazeway.core.kernel import entry, kernel
from gazeway.core.records import Array

_LONGEST_RUN = 16  # steps; longer runs are split, so that M^r cannot underflow


class Runs(NamedTuple):
    """Paths as runs of one symbol. A path's first step is a run of its own, as no transition leads to it."""

    runs: Array  # [runs, 2]: the symbol, and the steps less one
    offsets: Array
    weights: Array  # of each path
    symbols: int

    @classmethod
    def of(cls, paths: ScanPaths, weights: Array | None = None) -> "Runs":
        weights = np.ones(len(paths)) if weights is None else np.array(weights, float)
        return cls(*_find_runs(paths.codes, paths.offsets), weights, len(paths.alphabet))


def log_likelihood(hmm: HMM, paths: ScanPaths) -> Array:
    """The log likelihood of each path."""
    return _run(hmm, Runs.of(paths), count=False)[0]


def expected_counts(hmm: HMM, runs: Runs) -> tuple[float, HMM]:
    """The E step: the weighted log likelihood, and the expected counts of starts, transitions and emissions."""
    scores, start, transition, emission = _run(hmm, runs, count=True)
    return float(scores @ runs.weights), HMM(start, transition, emission[:-1].T)


def _run(hmm: HMM, runs: Runs, count: bool) -> tuple[Array, Array, Array, Array]:
    start, transition, evidence = np.array(hmm.start), np.array(hmm.transition), hmm.evidence(runs.symbols)
    return _forward_backward(start, transition, evidence, runs.runs, runs.offsets, runs.weights, count)


@entry
def _find_runs(codes: Array, offsets: Array) -> tuple[Array, Array]:
    runs, bounds, count = np.empty((len(codes), 2), np.int16), np.zeros_like(offsets), 0
    for path in range(len(offsets) - 1):
        for step in range(offsets[path], offsets[path + 1]):
            if step > offsets[path] + 1 and codes[step] == codes[step - 1] and runs[count - 1, 1] < _LONGEST_RUN - 1:
                runs[count - 1, 1] += 1
            else:
                runs[count, 0], runs[count, 1] = codes[step], 0
                count += 1
        bounds[path + 1] = count
    return runs[:count].copy(), bounds


@kernel
def _step_back(before: Array, matrix: Array, after: Array, slope: Array, result: Array) -> None:
    """Back through `before @ matrix`: slope += outer(before, after), and result = matrix @ after where it matters."""
    for i in range(len(before)):
        weight, total = before[i], 0.0
        if weight != 0.0:
            for j in range(len(after)):
                slope[i, j] += weight * after[j]
            for j in range(len(after)):
                total += matrix[i, j] * after[j]
        result[i] = total


@entry
def _forward_backward(
    start: Array, transition: Array, evidence: Array, runs: Array, offsets: Array, weights: Array, count: bool
) -> tuple[Array, Array, Array, Array]:
    symbols, states = evidence.shape
    powers = np.empty((symbols, _LONGEST_RUN, states, states))
    for symbol in range(symbols):
        for i in range(states):
            for j in range(states):
                powers[symbol, 0, i, j] = transition[i, j] * evidence[symbol, j]
        for power in range(1, _LONGEST_RUN):
            for i in range(states):
                propagate(powers[symbol, power - 1, i], powers[symbol, 0], powers[symbol, power, i])

    longest = 0
    for path in range(len(weights)):
        longest = max(longest, offsets[path + 1] - offsets[path])
    forward, scale = np.empty((longest, states)), np.empty(longest)
    backward, scaled = np.empty(states), np.empty(states)
    scores, slopes = np.zeros(len(weights)), np.zeros(powers.shape)
    starts, transitions, emissions = np.zeros(states), np.zeros((states, states)), np.zeros((symbols, states))
    for path in range(len(weights)):
        own = runs[offsets[path] : offsets[path + 1]]
        if len(own) == 0:
            continue
        scores[path] = observe(start, evidence[own[0, 0]], forward[0])
        for run in range(1, len(own)):
            propagate(forward[run - 1], powers[own[run, 0], own[run, 1]], forward[run])
            scale[run] = normalise(forward[run])
            scores[path] += math.log(scale[run]) if scale[run] else -math.inf
        if not count or scores[path] == -math.inf:
            continue
        backward[:] = weights[path]
        for run in range(len(own) - 1, 0, -1):
            symbol, power, inverse = own[run, 0], own[run, 1], 1 / scale[run]
            for i in range(states):
                scaled[i] = backward[i] * inverse
            _step_back(forward[run - 1], powers[symbol, power], scaled, slopes[symbol, power], backward)
        for i in range(states):
            starts[i] += forward[0, i] * backward[i]
            emissions[own[0, 0], i] += forward[0, i] * backward[i]

    for symbol in range(symbols if count else 0):
        step, slope = powers[symbol, 0], slopes[symbol, 0]
        for power in range(_LONGEST_RUN - 1, 0, -1):  # back through M^r = M^(r-1) M
            for i in range(states):
                _step_back(powers[symbol, power - 1, i], step, slopes[symbol, power, i], slope, backward)
                for j in range(states):
                    slopes[symbol, power - 1, i, j] += backward[j]
        for i in range(states):
            for j in range(states):
                transitions[i, j] += step[i, j] * slope[i, j]
                emissions[symbol, j] += step[i, j] * slope[i, j]
    return scores, starts, transitions, emissions
