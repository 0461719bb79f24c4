"""Optimal matching between scan paths, with substitution costs from transition rates, as in TraMineR.

Matrices over symbols follow the alphabet and have one more row and column, the last, for missing samples.
"""

from collections.abc import Hashable, Iterable

import numpy as np

from gazeway.analysis.sequences.scan_paths import MISSING, ScanPaths
from gazeway.core.errors import UserError
from gazeway.core.kernel import entry, kernel
from gazeway.core.records import Array

Sequences = Iterable[Iterable[Hashable]] | ScanPaths

MISSING_COST = 2.0
_PADDING = -2  # the row of the savings for a step past a path's end
_LANES = 32  # pairs aligned side by side, so that the compiler uses SIMD
_ROWS = 4  # steps of the first path handled in one sweep over the others


def transition_rates(sequences: Sequences) -> Array:
    """How often each symbol follows each other, as TraMineR's `seqtrate`.

    Parameters
    ----------
    sequences
        Lists of labels, with None for a missing sample, or `ScanPaths`.

    Returns
    -------
    ndarray
        p[i, j], the share of steps on symbol i that are followed by symbol j.
    """
    paths = ScanPaths.from_labels(sequences)
    counts = np.zeros((len(paths.alphabet) + 1,) * 2)
    _count_transitions(paths.codes, paths.offsets, counts)
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


def substitution_costs(sequences: Sequences) -> Array:
    """Costs by which symbols that often follow each other are cheap to exchange, as TraMineR's TRATE.

    Parameters
    ----------
    sequences
        Lists of labels, with None for a missing sample, or `ScanPaths`.

    Returns
    -------
    ndarray
        2 - p[i, j] - p[j, i], for the `transition_rates` p.
    """
    rates = transition_rates(sequences)
    costs = 2 - (rates + rates.T)
    costs[MISSING, :] = costs[:, MISSING] = MISSING_COST
    np.fill_diagonal(costs, 0)
    return costs


def optimal_matching(sequences: Sequences, costs: Array | None = None, indel: float = 1.0) -> Array:
    """The least cost of editing each sequence into each other.

    Parameters
    ----------
    sequences
        Lists of labels, with None for a missing sample, or `ScanPaths`.
    costs
        Of substitutions, over the sorted labels and then missing. By default `substitution_costs`.
    indel
        The cost of an insertion or a deletion.

    Returns
    -------
    ndarray
        The square matrix of distances.
    """
    paths = ScanPaths.from_labels(sequences)
    costs = substitution_costs(paths) if costs is None else costs
    distinct, place = _distinct(paths)
    distances = _distances(distinct, distinct, costs, indel, symmetric=True)
    return distances.take(place, axis=0).take(place, axis=1)


def distances_between(first: ScanPaths, second: ScanPaths, costs: Array, indel: float = 1.0) -> Array:
    """[first, second]: optimal matching between two collections with one alphabet."""
    return _distances(first, second, costs, indel, symmetric=False)


def _distinct(paths: ScanPaths) -> tuple[ScanPaths, Array]:
    """The distinct paths from short to long, and each path's place among them."""
    seen: dict[bytes, int] = {}
    order = np.argsort(paths.lengths, kind="stable")
    place = np.zeros(len(paths), np.int64)
    for path in order:
        place[path] = seen.setdefault(paths.codes[paths.offsets[path] : paths.offsets[path + 1]].tobytes(), len(seen))
    return paths.take(np.unique(place, return_index=True)[1]), place


def _distances(first: ScanPaths, second: ScanPaths, costs: Array, indel: float, symmetric: bool) -> Array:
    costs = np.asarray(costs, float)
    size = len(first.alphabet) + 1
    if costs.shape != (size, size) or not np.allclose(costs, costs.T) or not np.all(costs >= 0):
        raise UserError(
            f"costs must be symmetric, not negative, and {size} by {size}: the sorted labels, then missing."
        )
    if not 0 < indel < np.inf:
        raise UserError(f"indel must be above 0, not {indel}.")
    # Pairing two symbols saves a deletion and an insertion. Padding saves nothing.
    saving = np.insert(np.insert(2 * indel - costs, MISSING, 0, axis=0), MISSING, 0, axis=1)
    distances = np.empty((len(first), len(second)))
    _align(first.codes, first.offsets, second.codes, second.offsets, saving, float(indel), symmetric, distances)
    return distances


@kernel
def _best(diagonal: float, up: float, left: float) -> float:
    best = diagonal if diagonal > left else left
    return best if best > up else up


@entry
def _align(
    codes: Array, offsets: Array, others: Array, bounds: Array, saving: Array, indel: float, symmetric: bool, out: Array
) -> None:
    """distance = indel (n + m) - S[n, m], where S[i, j] = max(S[i-1, j-1] + saving[a_i, b_j], S[i-1, j], S[i, j-1])."""
    for block in range(0, len(bounds) - 1, _LANES):
        lanes = min(_LANES, len(bounds) - 1 - block)
        width = np.max(bounds[block + 1 : block + lanes + 1] - bounds[block : block + lanes])
        gains = np.zeros((len(saving), width, _LANES))
        for lane in range(lanes):
            for j in range(bounds[block + lane + 1] - bounds[block + lane]):
                for symbol in range(len(saving)):
                    gains[symbol, j, lane] = saving[symbol, others[bounds[block + lane] + j]]
        row = np.empty((width, _LANES))
        edge = np.empty((_ROWS + 1, _LANES))
        for path in range(block + lanes if symmetric else len(offsets) - 1):
            start = offsets[path]
            end = offsets[path + 1]
            row[:] = 0.0
            edge[:] = 0.0
            for i in range(start, end, _ROWS):
                # Four rows of S at once, written out so that they stay in registers.
                a = gains[codes[i]]
                b = gains[codes[i + 1] if i + 1 < end else _PADDING]
                c = gains[codes[i + 2] if i + 2 < end else _PADDING]
                d = gains[codes[i + 3] if i + 3 < end else _PADDING]
                edge[:] = 0.0  # column j - 1 of the row above and of these four
                for j in range(width):
                    for lane in range(_LANES):
                        s0 = row[j, lane]
                        s1 = _best(edge[0, lane] + a[j, lane], s0, edge[1, lane])
                        s2 = _best(edge[1, lane] + b[j, lane], s1, edge[2, lane])
                        s3 = _best(edge[2, lane] + c[j, lane], s2, edge[3, lane])
                        s4 = _best(edge[3, lane] + d[j, lane], s3, edge[4, lane])
                        edge[0, lane] = s0
                        edge[1, lane] = s1
                        edge[2, lane] = s2
                        edge[3, lane] = s3
                        edge[4, lane] = s4
                        row[j, lane] = s4
            for lane in range(lanes):
                other = block + lane
                out[path, other] = indel * (end - start + bounds[other + 1] - bounds[other]) - edge[_ROWS, lane]
                if symmetric:
                    out[other, path] = out[path, other]


@entry
def _count_transitions(codes: Array, offsets: Array, counts: Array) -> None:
    for path in range(len(offsets) - 1):
        for step in range(offsets[path] + 1, offsets[path + 1]):
            counts[codes[step - 1], codes[step]] += 1
