"""From scan paths to a gaze model: windows, clusters, an HMM for each, and the switching between them."""

import math
from dataclasses import dataclass, replace

import numpy as np

from gazeway.analysis.sequences.chains import adapt_chains, fit_chains, refine_together
from gazeway.analysis.sequences.clustering import Clustering, cluster_paths
from gazeway.analysis.sequences.gaze_model import Behaviour, GazeModel, steady_switching
from gazeway.analysis.sequences.hmm_fitting import fit_hmm, proportions
from gazeway.analysis.sequences.scan_paths import ScanPaths
from gazeway.core.errors import UserError, check_choice, check_count
from gazeway.core.records import Array
from gazeway.data.areas import ROAD_AREAS

DEFAULT_STATES = {"chained": 4, "paper": 3}  # by form
PAPER_NAMES = ("disengaged", "mostly disengaged", "split", "engaged")
MOST_BEHAVIOURS = 8
MOST_STATES = 8
DEFAULT_WINDOW = 30  # s
MOST_STEPS = 1_000_000  # that an HMM is fitted to; more are sampled
_MATCHED_STEPS = 120  # a longer window is thinned to this many for optimal matching
_SHORTEST_REST = 0.8  # of a window, for the rest of a path to count as one
_NAMED_SHARE = 0.02  # of time off the road, from which a behaviour's name says where it goes
_WINDOWS_PER_BEHAVIOUR = 5  # at least, on average
_ASSUMED_PERSISTENCE = 120.0  # s, of a behaviour, as far as the recordings do not show it


@dataclass(frozen=True, eq=False)
class GazeFit:
    model: GazeModel
    windows: ScanPaths
    source: Array  # the path that each window comes from
    clustering: Clustering  # its labels follow the model's behaviours


def fit_behaviours(
    paths: ScanPaths,
    rate: float,
    *,
    form: str = "chained",
    behaviours: int = 4,
    states: int | None = None,
    window: float | None = None,
    linkage: str = "ward",
    weights: Array | None = None,
    seed: int = 0,
) -> GazeFit:
    """Fit a gaze model: cut the paths into windows, cluster those, and give each cluster an HMM.

    Parameters
    ----------
    paths
        One for each trial.
    rate
        Their steps a second.
    form
        "chained" or "paper".
    behaviours
        The number of behaviours, at most.
    states
        The links of each area (chained), or all states of a behaviour (paper).
    window
        Seconds: by default 30, or the median trial if that is shorter.
    linkage
        As for `cluster_paths`.
    weights
        Of each path, in a chained fit.
    seed
        The random seed.

    Returns
    -------
    GazeFit
        The model, with the windows and their clusters.
    """
    check_choice("form", form, DEFAULT_STATES)
    states = DEFAULT_STATES[form] if states is None else states
    check_count("behaviours", behaviours, MOST_BEHAVIOURS)
    check_count("states", states, MOST_STATES)
    weights = np.ones(len(paths)) if weights is None else weights
    windows, source, steps = _usable_windows(paths, rate, window)
    count = max(1, min(behaviours, len(windows) // _WINDOWS_PER_BEHAVIOUR))
    clustering = cluster_paths(windows.thinned(math.ceil(steps / _MATCHED_STEPS)), count, linkage, seed=seed)
    labels = clustering.labels
    areas = tuple(map(str, paths.alphabet))
    random = np.random.default_rng(seed)
    members = [sample_of(np.flatnonzero(labels == each), windows, random) for each in range(labels.max() + 1)]
    if form == "paper":
        hmms = [fit_hmm(windows.take(each), states, seed=seed) for each in members]
    else:
        chosen = sample_of(np.arange(len(paths)), paths, random)
        pooled = fit_chains(paths.take(chosen), states, weights[chosen])
        hmms = [adapt_chains(pooled, windows.take(each), weights[source[each]]) for each in members]

    shares = proportions(np.bincount(labels, weights[source]))
    fitted = tuple(Behaviour(str(index), shares[index], *hmm) for index, hmm in enumerate(hmms))
    model = GazeModel(areas, rate, fitted, _switching(labels, source, shares, steps / rate), steps / rate)
    road = np.isin(areas, ROAD_AREAS)
    if form == "chained":
        model = refine_together(model, pooled, paths.take(chosen), weights[chosen])
        on_road = [each.area_shares() @ road for each in model.behaviours]
    else:
        on_road = [proportions(windows.take(each).counts().sum(axis=0)) @ road for each in members]
    order = np.argsort(on_road, kind="stable")
    names = PAPER_NAMES if form == "paper" and len(order) == len(PAPER_NAMES) else _describe(model, order)
    named = tuple(replace(model.behaviours[index], name=name) for index, name in zip(order, names, strict=True))
    model = replace(model, behaviours=named, switching=model.switching[np.ix_(order, order)])
    return GazeFit(model, windows, source, replace(clustering, labels=np.argsort(order)[labels]))


def _usable_windows(paths: ScanPaths, rate: float, window: float | None) -> tuple[ScanPaths, Array, int]:
    """Windows of nearly full length in which at least half of the gaze is known; their paths; the full length."""
    if window is None:
        typical = np.median(paths.lengths) if len(paths) else 0
        steps = int(min(round(DEFAULT_WINDOW * rate), typical, paths.lengths.sum() // 2))
    elif 2 <= window * rate < np.inf:
        steps = round(window * rate)
    else:
        raise UserError(f"A window must last at least two steps ({2 / rate:g} s), not {window:g} s.")
    steps = max(steps, 2)
    windows, source = paths.windows(steps, shortest=round(_SHORTEST_REST * steps))
    known = 2 * windows.counts().sum(axis=1) >= windows.lengths
    if known.sum() < 2:
        raise UserError(
            f"Fewer than two windows of {steps / rate:g} s have gaze areas for half of their time. "
            "Give more recordings, or a shorter --window."
        )
    return windows.take(known), source[known], steps


def sample_of(indices: Array, paths: ScanPaths, random: np.random.Generator) -> Array:
    """A sample of `indices` whose paths hold about MOST_STEPS steps at most."""
    shuffled = random.permutation(indices)
    return np.sort(shuffled[: np.searchsorted(np.cumsum(paths.lengths[shuffled]), MOST_STEPS) + 1])


def _switching(labels: Array, source: Array, shares: Array, window: float) -> Array:
    """From the clusters of successive windows, and one assumed window for each."""
    counts = steady_switching(shares, np.exp(-window / _ASSUMED_PERSISTENCE))
    follows = source[1:] == source[:-1]
    np.add.at(counts, (labels[:-1][follows], labels[1:][follows]), 1)
    flow = shares[:, None] * proportions(counts)
    flow = np.minimum(flow, flow.T)  # equal flows both ways keep the shares
    return flow / shares[:, None] + np.diag(np.maximum(1 - flow.sum(axis=1) / shares, 0))


def _describe(model: GazeModel, order: Array) -> list[str]:
    """Names such as '1: 62% road, task', after the area off the road that takes most time."""
    road = np.isin(model.areas, ROAD_AREAS)
    names = []
    for place, index in enumerate(order, 1):
        shares = model.behaviours[index].area_shares()
        away = f", {model.areas[np.argmax(shares * ~road)]}" if shares @ ~road > _NAMED_SHARE else ""
        names.append(f"{place}: {shares @ road:.0%} road{away}")
    return names
