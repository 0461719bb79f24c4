"""Fitting the driver's parameters to the fit rows of the scorecard, one mechanism after another."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from gazeway.core.errors import check_choice
from gazeway.core.progress import say
from gazeway.core.records import Array
from gazeway.experiments.conflict_tracks import Conflict
from gazeway.experiments.scorecard import conflicts, following, gaze, takeovers
from gazeway.experiments.scorecard.rows import FIT, Bench, Row
from gazeway.experiments.validation import data_folder

FITTING_SEED = 20_240  # the scorecard's default seed, 0, is never fitted to
PULL = 0.15  # the cost of moving a parameter by a factor e from its start, in squared half-widths of an interval
COMFORTABLE = 0.7
STEEPNESS = 30.0
ONSET_SCALE = 0.1  # s of mean onset error that cost as much as one half-width
WORST_ONSET = 1.0  # s; a larger error, or no response, counts as this


class Stage(NamedTuple):
    situation: Callable[[Bench], list[Row]]
    parameters: dict[str, tuple[float, float, float]]  # the start, which is published or assumed, and the bounds


STAGES = {
    "takeover": Stage(
        takeovers.requested_takeover,
        {"notice_time": (0.45, 0.2, 1), "reach_time": (0.7, 0.3, 1.5), "delay_spread": (0.35, 0.1, 0.7)},
    ),
    "gaze": Stage(
        gaze.gaze_spread,
        {
            "scan_interval": (4, 1, 20),
            "scan_interval_spread": (0.9, 0.2, 1.8),
            "scan_width": (3, 2.5, 6),
            "scan_height": (2, 1, 2.5),
            "load_narrowing": (0.3, 0.05, 1.5),
            "load_thinning": (0.8, 0.1, 3),
            "susceptibility_spread": (0.5, 0.2, 0.8),
        },
    ),
    "braking": Stage(
        conflicts.rear_end_braking,
        {
            "looming_threshold": (0.0888, 0.02, 0.4),
            "looming_decay": (1.5, 0.1, 5),
            "tolerance": (0.3, 0.02, 3),
            "light_cue": (0.2, 0.01, 0.8),
            "light_reach": (0.7, 0.2, 3),
            "brake_gain": (20, 4, 60),
            "max_braking": (8, 5, 8.8),
        },
    ),
    "load": Stage(following.release_under_load, {"load_cue": (0.4, 0.05, 2)}),
    "obstacle": Stage(takeovers.obstacle_takeover, {"check_habit": (0.7, 0.2, 1), "swerve_share": (0.45, 0.35, 0.5)}),
    "deer": Stage(takeovers.deer, {"phone_stay": (3, 2, 13)}),  # a glance at email takes seconds
    "trust": Stage(takeovers.trusting_drivers, {"trust": (2.5, 1, 12)}),
}
_OWN_POPULATION = "trust"  # this stage fits the high-trust population, so its result does not carry over


def calibrate(
    data: str | Path | None = None,
    figures: Mapping[str, float] | None = None,
    stages: Collection[str] = tuple(STAGES),
    seed: int = FITTING_SEED,
) -> dict[str, dict[str, float]]:
    """The fitted parameters of each stage. `figures` replaces the human values of fit rows, by name, with your own.

    The braking stage needs `data`, a folder that holds `100car/`, and is skipped without it.
    """
    for name in stages:
        check_choice("stage", name, STAGES)
    bench, fitted = Bench(seed, {}, data_folder(data)), {}
    if figures:
        known = [row.name for stage in STAGES.values() for row in stage.situation(replace(bench, scale=0.05))]
        for name in figures:
            check_choice("row", name, known)
    for name, stage in STAGES.items():
        if name not in stages or (name == "braking" and not bench.data):
            continue
        say(f"Fitting {', '.join(stage.parameters)}")
        if name == "braking" and bench.data:
            fitted[name] = fit_braking(bench, conflicts.conflicts_in(bench.data), figures or {})
        else:
            fitted[name] = _fit(bench, stage, lambda trial, stage=stage: _misfit(stage.situation(trial), figures or {}))
        if name != _OWN_POPULATION:
            bench = replace(bench, settings={**bench.settings, **fitted[name]})
    return fitted


def fit_braking(bench: Bench, tracks: Sequence[Conflict], figures: Mapping[str, float]) -> dict[str, float]:
    def misfit(trial: Bench) -> float:
        responses = conflicts.replay(trial, tracks)
        errors = np.minimum(np.abs(conflicts.onset_errors(tracks, responses)), WORST_ONSET)
        rows = conflicts.braking_rows(trial, pd.concat(responses), tracks)
        return _misfit(rows, figures) + float(errors.mean() / ONSET_SCALE) ** 2

    return _fit(bench, STAGES["braking"], misfit)


def braking_folds(data: str | Path, folds: int = 5, seed: int = FITTING_SEED) -> list[dict[str, Any]]:
    """The braking stage fitted afresh without each fold of drivers, for the cross-validated error of brake onset."""
    bench, tracks = Bench(seed, {}, data_folder(data)), conflicts.conflicts_in(Path(data))
    drivers, results = sorted({str(track.driver) for track in tracks}), []
    for fold in range(folds):
        say(f"Fitting fold {fold + 1} of {folds}")
        held_out = drivers[fold::folds]
        others = [track for track in tracks if str(track.driver) not in held_out]
        results.append({"held_out": held_out, "settings": fit_braking(bench, others, {})})
    return results


def _misfit(rows: Sequence[Row], figures: Mapping[str, float]) -> float:
    """The sum of squared misses, each as a share of the way to its interval's end, and steeper near that end."""
    total = 0.0
    for row in rows:
        if row.kind == FIT:
            miss = row.simulated - figures.get(row.name, row.reference)
            share = np.nan_to_num(miss / (row.high - row.reference if miss > 0 else row.low - row.reference), nan=10)
            total += share**2 + STEEPNESS * max(share - COMFORTABLE, 0) ** 2
    return total


def _fit(bench: Bench, stage: Stage, misfit: Callable[..., float]) -> dict[str, float]:
    """COBYQA over the logarithms, since it needs no gradient and its coarse steps ride over a simulation's noise."""
    start, low, high = np.log(list(stage.parameters.values())).T

    def values(logarithms: Array) -> dict[str, float]:
        return {name: float(f"{value:.3g}") for name, value in zip(stage.parameters, np.exp(logarithms), strict=True)}

    def cost(logarithms: Array) -> float:
        trial = replace(bench, settings={**bench.settings, **values(logarithms)}, distributions=[])
        return misfit(trial) + PULL * float(np.sum((logarithms - start) ** 2))

    options = {"initial_tr_radius": 0.4, "final_tr_radius": 0.03, "maxfev": 10 + 9 * len(start)}
    return values(minimize(cost, start, method="COBYQA", bounds=list(zip(low, high, strict=True)), options=options).x)
