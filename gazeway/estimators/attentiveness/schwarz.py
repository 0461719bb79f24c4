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
RESCALE_EVERY = 16  # steps of the forward algorithm; often enough against underflow
TIE = 1e-6  # s within which two symbols held a step equally long
# The paper's four areas, and `other` for those that it does not name.
ALPHABET = ("task", "front", "left_window", "rear_mirror", "other")
_MERGED = {"front_left": "front", "front_right": "front", "left_mirror": "left_window"}
_NAMES = [area if area in ALPHABET else _MERGED.get(area, "other") for area in GAZE_AREAS]
_LOST = len(ALPHABET)  # the symbol of lost gaze
_SYMBOL_OF_AREA = np.array([*map(ALPHABET.index, _NAMES), _LOST])  # UNKNOWN, which is -1, takes the last
ROAD = np.array(ALPHABET) == "front"

# Rows of the packed HMMs, [row, state, behaviour]: the transitions from each state, the start, then each symbol.
_START = STATES
_EVIDENCE = STATES + 1

# The features: the likeliest behaviour, then the probability of each of its states.
_BEHAVIOUR_COLUMN = 0
_FIRST_STATE_COLUMN = 1


class RecentScanPath(Record):
    time: float  # s
    started: bool
    filled: float  # s of the current step
    steps: int
    held: Annotated[Array, (np.float64, _LOST + 1)]  # s of the current step on each symbol
    symbols: Annotated[Array, (np.int8, WINDOW)]  # a ring buffer
    forward: Annotated[Array, (np.float64, (STATES, BEHAVIOURS))]  # room for `read_state` to work in
    log_likelihood: Annotated[Array, (np.float64, BEHAVIOURS)]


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
    """[rows, waits]: P(wait > t), from the behaviour's `survival_table` and the probabilities of its states."""
    by_step = table[..., np.minimum(waits * RATE + 1e-9, table.shape[-1] - 1).astype(int)]
    behaviour = np.clip(features[:, _BEHAVIOUR_COLUMN], 0, BEHAVIOURS - 1).astype(int)
    return np.clip(
        sum(features[:, _FIRST_STATE_COLUMN + state, None] * by_step[behaviour, state] for state in range(STATES)), 0, 1
    )


def scan_path_features(packed: Array) -> Features:
    measures = ["behaviour", *(f"state_{state + 1}" for state in range(STATES))]
    return Features(measures, RecentScanPath.zeros(1), extend_scan_path, read_state, packed)


@kernel
def extend_scan_path(path: RecentScanPath, samples: Row[Sample], objects: Array, packed: Array) -> None:
    """Each quarter second takes the symbol that held most of it."""
    held = path.held
    symbols = path.symbols
    for index in range(len(samples)):
        remaining = elapsed(path, samples[index])
        while remaining > 0:
            taken = min(remaining, 1 / RATE - path.filled)
            held[_SYMBOL_OF_AREA[samples[index].area]] += taken
            path.filled += taken
            remaining -= taken
            if path.filled > 1 / RATE - ROUNDING:
                best = 0
                for symbol in range(_LOST + 1):
                    best = symbol if held[symbol] > held[best] + TIE else best
                symbols[path.steps % WINDOW] = best
                path.steps += 1
                path.filled = 0.0
                for symbol in range(_LOST + 1):
                    held[symbol] = 0.0


@kernel
def read_state(path: RecentScanPath, out: Array, packed: Array) -> None:
    """The forward algorithm over the window, for the four HMMs abreast."""
    forward = path.forward
    log_likelihood = path.log_likelihood
    symbols = path.symbols
    first = max(path.steps - WINDOW, 0)
    for each in range(BEHAVIOURS):
        log_likelihood[each] = 0.0
        for state in range(STATES):
            symbol = symbols[first % WINDOW] if path.steps else _LOST
            forward[state, each] = packed[_START, state, each] * packed[_EVIDENCE + symbol, state, each]
    for step in range(first + 1, path.steps):
        row = np.uint64(_EVIDENCE + symbols[step % WINDOW])
        for each in range(BEHAVIOURS):
            before = (forward[0, each], forward[1, each], forward[2, each])
            for state in range(STATES):
                arriving = 0.0
                for origin in range(STATES):
                    arriving += before[origin] * packed[origin, state, each]
                forward[state, each] = arriving * packed[row, state, each]
        if step % RESCALE_EVERY == 0:
            _rescale(forward, log_likelihood)
    _rescale(forward, log_likelihood)
    best = 0
    for each in range(BEHAVIOURS):
        best = each if log_likelihood[each] > log_likelihood[best] else best
    out[_BEHAVIOUR_COLUMN] = best
    for state in range(STATES):
        out[_FIRST_STATE_COLUMN + state] = forward[state, best]


@kernel
def _rescale(forward: Array, log_likelihood: Array) -> None:
    for each in range(BEHAVIOURS):
        total = forward[0, each] + forward[1, each] + forward[2, each]
        log_likelihood[each] += math.log(total)
        for state in range(STATES):
            forward[state, each] /= total
