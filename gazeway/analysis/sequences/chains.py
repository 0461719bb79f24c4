"""Chained gaze models: a few states for each area, passed in order, so that glances get realistic lengths."""

from dataclasses import replace

import numpy as np

from gazeway.analysis.sequences.forward_backward import Runs, expected_counts
from gazeway.analysis.sequences.gaze_model import Behaviour, GazeModel, long_run
from gazeway.analysis.sequences.hmm import HMM, LEAST_PROBABILITY, Counts
from gazeway.analysis.sequences.hmm_fitting import SMOOTHING, best_hmm, proportions
from gazeway.analysis.sequences.matching import transition_rates
from gazeway.analysis.sequences.scan_paths import ScanPaths
from gazeway.core.records import Array

_POOLED_GLANCES = 3.0  # a behaviour's states lean on the pooled model as if they had seen this many of its glances
_LEAST_EXIT = 0.01  # a step, in counting the steps of those glances
# These shape only the models that EM starts from.
_ADDED_SELF_TRANSITION = 0.3
_UNSEEN_RATE = 1e-4  # added to each rate of transition between areas
_FIRST_LINK_EXIT = 0.02  # the odds of ending a glance, against passing to the next link
_LATER_LINK_EXIT = 0.3
_SLOWEST_PACE = 1e-3  # the probability, each step, of leaving an area or a link
_FASTEST_PACE = 0.9


def fit_chains(paths: ScanPaths, links: int = 3, weights: Array | None = None) -> HMM:
    """One HMM for all paths. A glance enters its area's first link; each link stays, passes on, or ends the glance."""
    guesses = _guesses(paths, links)
    start, transition, emission = guesses[0]
    prior = Counts(start, transition + SMOOTHING * (transition > 0), 0 * emission)
    return best_hmm(guesses, Runs.of(paths, weights), prior)


def adapt_chains(pooled: HMM, paths: ScanPaths, weights: Array | None = None) -> HMM:
    """Chains for some of the paths, which lean on the pooled model where these paths say little.

    They are a start for `refine_together`.
    """
    guesses = [pooled, *_guesses(paths, len(pooled.start) // len(paths.alphabet))]
    prior = Counts(pooled.start, _pseudo_transitions(pooled), 0 * pooled.emission)
    best = best_hmm(guesses, Runs.of(paths, weights), prior, iterations=0)
    # EM is slow to revive a link that hardly ever stays, so each gets some room before the refinement.
    added = _ADDED_SELF_TRANSITION
    return replace(best, transition=(1 - added) * best.transition + added * np.eye(len(best.start)))


def _guesses(paths: ScanPaths, links: int) -> list[HMM]:
    """Two starts: links of equal length, and quick links before a slow last one, which suits skewed lengths."""
    areas = len(paths.alphabet)
    area, link = np.divmod(np.arange(areas * links), links)
    stay = np.eye(len(area))
    onward = np.eye(len(area), k=1) * (link > 0)
    rates = transition_rates(paths)[:areas, :areas] + _UNSEEN_RATE
    exits = proportions(((area[:, None] != area) & (link == 0)) * rates[np.ix_(area, area)])
    moves = proportions(onward + exits * np.where(link == 0, _FIRST_LINK_EXIT, _LATER_LINK_EXIT)[:, None], stay)
    ending = np.clip(1 - proportions(rates).diagonal(), _SLOWEST_PACE, _FASTEST_PACE)[area]
    even = links * ending
    skewed = np.where(link < links - 1, links * np.median(ending), ending)
    paces = np.minimum([even, skewed], _FASTEST_PACE)[..., None]
    return [
        HMM(np.full(len(area), 1 / len(area)), (1 - pace) * stay + pace * moves, np.eye(areas)[area]) for pace in paces
    ]


def refine_together(
    model: GazeModel, pooled: HMM, paths: ScanPaths, weights: Array | None = None, iterations: int = 25
) -> GazeModel:
    """EM on the whole model over whole trials, with the behaviour hidden too.

    Clusters are picked for their extremes, so HMMs fitted to them one by one add up to the wrong glance lengths.
    """
    runs = Runs.of(paths, weights)
    count = len(model.behaviours)
    states = len(pooled.start)
    steps = round(model.window * model.rate)
    prior = _pseudo_transitions(pooled)
    for _ in range(iterations):
        whole = HMM(*model.as_hmm())
        _, counts = expected_counts(whole, runs)
        # A step is a switch i -> k and then a move k -> j: share each count of i -> j among the k.
        ratio = (counts.transition / np.maximum(whole.transition, LEAST_PROBABILITY)).reshape(-1, count, states)
        switch = model.state_switching().reshape(-1, count, states)
        behaviours = []
        switches = np.zeros((count, count))
        for index, each in enumerate(model.behaviours):
            moves = each.transition * (switch[:, index].T @ ratio[:, index]) + prior
            arrivals = switch[:, index] * (ratio[:, index] @ each.transition.T)
            switches[:, index] = arrivals.reshape(count, -1).sum(axis=1) + SMOOTHING
            behaviours.append(replace(each, transition=proportions(moves)))
        # As many switches one way as the other: the long-run shares are then those in the data, even in short epochs.
        switches = (switches + switches.T) / 2
        model = _in_steady_state(model, behaviours, switches, steps)
    return model


def _in_steady_state(model: GazeModel, behaviours: list[Behaviour], switches: Array, steps: int) -> GazeModel:
    """The model with these behaviours and switches, starting as it is in the long run."""
    switching = np.linalg.matrix_power(proportions(switches), steps)
    starts, transition, _, _ = replace(model, behaviours=tuple(behaviours), switching=switching).flatten()
    shares = proportions(switches.sum(axis=1))
    steady = proportions(long_run(shares @ starts, transition).reshape(len(behaviours), -1))
    settled = (replace(each, share=shares[index], start=steady[index]) for index, each in enumerate(behaviours))
    return replace(model, behaviours=tuple(settled), switching=switching)


def _pseudo_transitions(pooled: HMM) -> Array:
    mean_steps = 1 / np.maximum(1 - pooled.transition.diagonal(), _LEAST_EXIT)
    return _POOLED_GLANCES * mean_steps[:, None] * pooled.transition
