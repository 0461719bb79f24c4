"""Schwarz et al. 2023: the behaviour whose HMM best explains the last 30 s, and that HMM's filtered state."""

import math
from typing import Annotated

import numpy as np

from gazeway.analysis.sequences.behaviours import GazeFit, fit_behaviours
from gazeway.analysis.sequences.gaze_model import GazeModel
from gazeway.analysis.sequences.hmm import HMM, first_glance_distribution
from gazeway.analysis.sequences.scan_paths import ScanPaths
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.data.areas import GAZE_AREAS
from gazeway.data.sensors import Sample
from gazeway.estimators.attentiveness.waits import HORIZON
from gazeway.estimators.features import ROUNDING, Features, elapsed

RATE = 4.0  # Hz
WINDOW = 120  # steps
BEHAVIOURS = 4
STATES = 3
# The paper's four areas, and `other` for those that it does not name.
ALPHABET = ("task", "front", "left_window", "rear_mirror", "other")
_MERGED = {"front_left": "front", "front_right": "front", "left_mirror": "left_window"}
_NAMES = [area if area in ALPHABET else _MERGED.get(area, "other") for area in GAZE_AREAS]
_NONE = len(ALPHABET)
_SYMBOL_OF_AREA = np.array([*map(ALPHABET.index, _NAMES), _NONE])
ROAD = np.array(ALPHABET) == "front"

# Rows of the packed HMMs, [row, state, behaviour]: the transitions from each state, the start, then each symbol.
_START = STATES
_EVIDENCE = STATES + 1


class ScanPath(Record):
    time: float  # s
    started: bool
    filled: float  # s of the current step
    steps: int
    held: Annotated[Array, (np.float64, _NONE + 1)]  # s of the current step on each symbol
    ring: Annotated[Array, (np.int8, WINDOW)]
    forward: Annotated[Array, (np.float64, (STATES, BEHAVIOURS))]  # room for `read_state` to work in
    score: Annotated[Array, (np.float64, BEHAVIOURS)]


def in_paper_alphabet(paths: ScanPaths) -> ScanPaths:
    return paths.recoded(_NAMES, ALPHABET)


def fit_paper_model(paths: ScanPaths, seed: int) -> GazeFit:
    return fit_behaviours(in_paper_alphabet(paths), RATE, form="paper", behaviours=BEHAVIOURS, states=STATES, seed=seed)


def pack(model: GazeModel) -> Array:
    """The model's HMMs as one array. With fewer than four, the last is repeated, and its copies never win."""
    hmms = [HMM(each.start, each.transition, each.emission) for each in model.behaviours]
    hmms += hmms[-1:] * (BEHAVIOURS - len(hmms))
    return np.stack([np.vstack([hmm.transition, hmm.start, hmm.evidence()]) for hmm in hmms], axis=-1)


def unpack(packed: Array, behaviour: int) -> HMM:
    rows = packed[..., behaviour]
    return HMM(rows[_START], rows[:_START], rows[_EVIDENCE:-1].T)


def survival_table(packed: Array) -> Array:
    """[behaviour, state, k]: the probability of no front glance up to step k; the limit of the paper's simulations."""
    steps = round(HORIZON * RATE) + 1
    tables = [first_glance_distribution(unpack(packed, each), ROAD, steps) for each in range(BEHAVIOURS)]
    return np.maximum(1 - np.cumsum(tables, axis=-1), 0)[..., :steps]


def survival(table: Array, features: Array, waits: Array) -> Array:
    by_step = table[..., np.minimum(waits * RATE + 1e-9, table.shape[-1] - 1).astype(int)]
    behaviour = np.clip(features[:, 0], 0, BEHAVIOURS - 1).astype(int)
    return np.clip(sum(features[:, 1 + state, None] * by_step[behaviour, state] for state in range(STATES)), 0, 1)


def scan_path_features(packed: Array) -> Features:
    measures = ["behaviour", *(f"state_{state + 1}" for state in range(STATES))]
    return Features(measures, ScanPath.zeros(1), extend_scan_path, read_state, packed)


@kernel
def extend_scan_path(path: ScanPath, samples: Row[Sample], objects: Array, packed: Array) -> None:
    """Each quarter second takes the symbol that held most of it."""
    held = path.held
    ring = path.ring
    for index in range(len(samples)):
        left = elapsed(path, samples[index])
        while left > 0:
            taken = min(left, 1 / RATE - path.filled)
            held[_SYMBOL_OF_AREA[samples[index].area]] += taken
            path.filled += taken
            left -= taken
            if path.filled > 1 / RATE - ROUNDING:
                best = 0
                for symbol in range(_NONE + 1):
                    best = symbol if held[symbol] > held[best] + 1e-6 else best
                ring[path.steps % WINDOW] = best
                path.steps += 1
                path.filled = 0.0
                for symbol in range(_NONE + 1):
                    held[symbol] = 0.0


@kernel
def read_state(path: ScanPath, out: Array, packed: Array) -> None:
    """The forward algorithm over the window, for the four HMMs abreast."""
    forward = path.forward
    score = path.score
    ring = path.ring
    first = max(path.steps - WINDOW, 0)
    for each in range(BEHAVIOURS):
        score[each] = 0.0
        for state in range(STATES):
            symbol = ring[first % WINDOW] if path.steps else _NONE
            forward[state, each] = packed[_START, state, each] * packed[_EVIDENCE + symbol, state, each]
    for step in range(first + 1, path.steps):
        row = np.uint64(_EVIDENCE + ring[step % WINDOW])
        for each in range(BEHAVIOURS):
            a = forward[0, each]
            b = forward[1, each]
            c = forward[2, each]
            for state in range(STATES):
                arriving = a * packed[0, state, each] + b * packed[1, state, each] + c * packed[2, state, each]
                forward[state, each] = arriving * packed[row, state, each]
        if step % 16 == 0:  # often enough against underflow
            _rescale(forward, score)
    _rescale(forward, score)
    best = 0
    for each in range(BEHAVIOURS):
        best = each if score[each] > score[best] else best
    out[0] = best
    for state in range(STATES):
        out[1 + state] = forward[state, best]


@kernel
def _rescale(forward: Array, score: Array) -> None:
    for each in range(BEHAVIOURS):
        total = forward[0, each] + forward[1, each] + forward[2, each]
        score[each] += math.log(total)
        for state in range(STATES):
            forward[state, each] /= total
