"""Fitting the driver's parameters to the fit rows of the scorecard, one mechanism after another."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import approx_fprime, least_squares, minimize
from scipy.stats import qmc

from gazeway.core.errors import check_choice
from gazeway.core.output import Output
from gazeway.core.progress import say, track
from gazeway.core.records import Array
from gazeway.validation.recorded_conflicts.tracks import RecordedConflict
from gazeway.validation.scorecard import (
    conflicts,
    following,
    gaze,
    side_tasks,
    stopping_lead,
    takeover_times,
    takeovers,
    vehicle_control,
)
from gazeway.validation.scorecard.rows import FIT, Bench, ScorecardRow
from gazeway.validation.validate import data_folder

FITTING_SEED = 20_240  # the scorecard's default seed, 0, is never fitted to
PULL = 0.15  # the cost of moving a parameter by a factor e from its start, in squared half-widths of an interval
CANDIDATES = 64
BEST = 6
FOLD_COUNT = 5
COMFORTABLE = 0.7
STEEPNESS = 30.0
SLOPE_STEP = 0.15  # in a logarithm; a long step rides over a simulation's noise
SMOOTH_STEPS = 7
ONSET_SCALE = 0.07  # s of mean onset error that cost as much as one half-width
WORST_ONSET = 1.0  # s; a larger error, or no response, counts as this


class Stage(NamedTuple):
    situations: Sequence[Callable[[Bench], list[ScorecardRow]]]
    parameters: dict[str, tuple[float, float, float]]  # the start, which is published or assumed, and the bounds
    smooth: bool = False  # its rows change steadily with its parameters, so their slopes can be measured

    def rows(self, bench: Bench) -> list[ScorecardRow]:
        return [row for situation in self.situations for row in situation(bench)]


STAGES = {
    "gaze": Stage(
        [gaze.gaze_spread, side_tasks.gaze_while_supervising],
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
    "time_sharing": Stage(
        [side_tasks.time_sharing],
        {
            "task_time": (7, 3, 12),
            "occlusion_time": (1.1, 0.5, 3),
            "road_time": (1.4, 0.5, 3),
            "glance_variation": (0.45, 0.2, 0.8),
            "cruise_relief": (1.05, 1, 1.5),
        },
    ),
    "looking_up": Stage(
        [side_tasks.alert_while_typing], {"look_up_time": (0.45, 0.2, 1), "look_up_variation": (0.8, 0.3, 1.5)}
    ),
    # These two start from the present values: a search from afar ends in a driver who steers too quickly.
    "steering": Stage(
        [vehicle_control.steering_and_speed],
        {
            "steering_noise": (0.054, 0.02, 0.2),
            "steering_noise_spread": (0.7, 0.2, 1),
            "steering_gain": (1.17, 0.4, 2),
            "steering_gain_spread": (0.22, 0.05, 0.5),
            "heading_neglect": (0.7, 0.1, 0.77),
            "correction_threshold": (0.008, 0.002, 0.1),
            "form_variation": (0.45, 0.1, 0.8),
            "lane_wander": (0.11, 0.05, 0.3),
            "lane_wander_spread": (0.5, 0.1, 0.9),
            "lane_correlation": (0.1, 0.05, 0.85),
            "one_hand_noise": (2.6, 0.5, 8),
            "clumsiness_spread": (1.4, 0.3, 1.7),
            "slip_memory": (0.7, 0.05, 0.85),
            "slip_kept": (0.6, 0.1, 0.85),
            "catching_up": (0.3, 0.1, 2),
            "load_steering": (0.17, 0.05, 1.5),
            "load_roughness": (0.25, 0.05, 1.5),
            "load_tightening": (0.3, 0.02, 1),
        },
        smooth=True,
    ),
    "speed": Stage(
        [vehicle_control.steering_and_speed],
        {
            "speed_wander": (0.028, 0.01, 0.06),
            "speed_wander_spread": (0.55, 0.3, 1.2),
            "speed_correlation": (0.35, 0.1, 0.85),
            "phone_neglect": (0.5, 0.1, 2),
            "phone_slowing": (0.034, 0.01, 0.08),
            "load_neglect": (0.9, 0.2, 2),
            "load_speeding": (0.009, 0.002, 0.03),
        },
        smooth=True,
    ),
    "braking": Stage(
        [conflicts.rear_end_braking],
        {
            "looming_threshold": (0.15, 0.12, 0.24),
            "looming_threshold_spread": (1.7, 1.5, 1.9),
            "looming_decay": (0.4, 0.2, 0.9),
            "tolerance": (0.3, 0.15, 0.6),
            "tolerance_spread": (0.7, 0.5, 1),
            "light_cue": (0.1, 0.06, 0.16),
            "anticipation": (3.5, 2.5, 5),
            "comfortable_braking_spread": (0.45, 0.35, 0.55),
        },
    ),
    "takeover": Stage(
        [takeovers.requested_takeover, stopping_lead.stopping_lead],
        {
            "notice_time": (0.45, 0.2, 1),
            "reach_time": (0.75, 0.3, 0.95),
            "delay_spread": (0.35, 0.1, 0.7),
            "slowness_spread": (0.22, 0.1, 0.4),
            "takeover_overreaction": (0.5, 0.1, 2),
            "braking_reserve": (1.15, 1.05, 1.4),
        },
    ),
    "lingering": Stage(
        [takeover_times.time_to_spare, takeover_times.input_after_alert], {"lingering": (0.1, 0.02, 0.4)}
    ),
    "swerving": Stage([stopping_lead.steering_first], {"swerve_threshold": (5.5, 3, 14)}),
    "drift": Stage(
        [takeover_times.silent_drift], {"drift_leak": (0.1, 0.03, 0.3), "drift_threshold": (0.02, 0.005, 0.3)}
    ),
    "load": Stage([following.release_under_load], {"load_cue": (0.4, 0.05, 2)}),
    "obstacle": Stage([takeovers.obstacle_takeover], {"check_habit": (0.6, 0.5, 1), "swerve_share": (0.27, 0.2, 0.5)}),
    "deer": Stage([takeovers.deer, side_tasks.gaze_while_typing], {"phone_stay": (2, 1, 13)}),
    "trust": Stage([takeovers.trusting_drivers], {"trust": (2.5, 1, 12)}),
}
_OWN_POPULATION = "trust"  # this stage fits the high-trust population, so its result does not carry over


def calibrate(
    data: str | Path | None = None,
    figures: Mapping[str, float] | None = None,
    stages: Collection[str] = tuple(STAGES),
    seed: int = FITTING_SEED,
    folds: Path | None = None,
) -> dict[str, dict[str, float]]:
    """The fitted parameters of each stage. `figures` replaces the human values of fit rows, by name, with your own.

    The braking stage needs `data`, a folder that holds `100car/`, and is skipped without it. `folds` is a file
    for that stage fitted without each fifth of the drivers, which the cross-validated error of brake onset needs.
    """
    for name in stages:
        check_choice("stage", name, STAGES)
    bench = Bench(seed, {}, data_folder(data))
    fitted = {}
    own_situations = _situations_of(figures, bench) if figures else set()
    for name, stage in STAGES.items():
        if name not in stages or (name == "braking" and not bench.data):
            continue
        # Another laboratory's figures would pull against the user's.
        stage = stage._replace(
            situations=[each for each in stage.situations if each in own_situations] or stage.situations
        )
        say(f"Fitting {', '.join(stage.parameters)}")
        if name == "braking" and bench.data:
            fitted[name] = _fit_braking_stage(bench, bench.data, figures or {}, folds)
        elif stage.smooth:
            fitted[name] = _fit_smooth(bench, stage, figures or {})
        else:
            fitted[name] = _fit(bench, stage, figures or {})
        if name != _OWN_POPULATION:
            bench = replace(bench, settings={**bench.settings, **fitted[name]})
    return fitted


def _situations_of(figures: Mapping[str, float], bench: Bench) -> set[Callable[[Bench], list[ScorecardRow]]]:
    """Those that hold a row which `figures` names."""
    situations = {each for stage in STAGES.values() for each in stage.situations}
    homes = {row.name: each for each in situations for row in each(replace(bench, scale=0.05))}
    for name in figures:
        check_choice("row", name, sorted(homes))
    return {homes[name] for name in figures}


def fit_braking(
    bench: Bench,
    tracks: Sequence[RecordedConflict],
    figures: Mapping[str, float],
    held_out: Sequence[Collection[str]] = ((),),
) -> list[dict[str, float]]:
    """The braking parameters, fitted once without each group of `held_out` drivers.

    A few dozen conflicts make a rugged cost on which a local search stalls. So a Sobol sample of the bounds is replayed
    once, and a fit is the geometric mean of the candidates that do best on its own conflicts.
    """
    stage = STAGES["braking"]
    _, low, high = np.log(list(stage.parameters.values())).T
    candidates = qmc.scale(qmc.Sobol(len(low), seed=bench.seed).random(CANDIDATES), low, high)
    kept = [[place for place, each in enumerate(tracks) if str(each.driver) not in group] for group in held_out]
    costs = np.empty((len(kept), CANDIDATES))
    for number, candidate in enumerate(track(candidates, "Replaying the conflicts")):
        trial = replace(bench, settings={**bench.settings, **_values(stage, candidate)}, scale=0.6, distributions=[])
        responses = conflicts.replay(trial, tracks)
        errors = np.minimum(np.abs(conflicts.onset_errors(tracks, responses)), WORST_ONSET)
        covered = conflicts.covered_onsets(tracks, responses)
        for fold, places in enumerate(kept):
            own = pd.concat(responses[place] for place in places)
            rows = conflicts.braking_rows(trial, own, [tracks[place] for place in places])
            rows.append(conflicts.coverage_row(covered[places]))
            costs[fold, number] = _misfit(rows, figures) + (errors[places].mean() / ONSET_SCALE) ** 2
    return [_values(stage, candidates[np.argsort(cost)[:BEST]].mean(axis=0)) for cost in costs]


def _fit_braking_stage(bench: Bench, data: Path, figures: Mapping[str, float], folds: Path | None) -> dict[str, float]:
    tracks = conflicts.conflicts_in(data)
    drivers = sorted({str(each.driver) for each in tracks})
    groups = [drivers[fold::FOLD_COUNT] for fold in range(FOLD_COUNT if folds else 0)]
    on_all, *on_others = fit_braking(bench, tracks, figures, [(), *groups])
    if folds:
        content = [{"held_out": group, "settings": own} for group, own in zip(groups, on_others, strict=True)]
        Output.files([folds], overwrite=True, inputs=[data]).write({folds.name: json.dumps(content, indent=1) + "\n"})
    return on_all


def _misses(rows: Sequence[ScorecardRow], figures: Mapping[str, float]) -> Array:
    """Each fit row's miss as a share of the way to its interval's end, and steeper near that end. It keeps its sign."""
    misses = []
    for row in rows:
        if row.kind == FIT:
            miss = row.simulated - figures.get(row.name, row.reference)
            room = row.high - row.reference if miss > 0 else row.reference - row.low
            share = np.nan_to_num(abs(miss) / room, nan=10) if miss else 0.0
            misses.append(np.copysign(np.sqrt(share**2 + STEEPNESS * max(share - COMFORTABLE, 0) ** 2), miss))
    return np.array(misses)


def _misfit(rows: Sequence[ScorecardRow], figures: Mapping[str, float]) -> float:
    return float(np.sum(_misses(rows, figures) ** 2))


def _values(stage: Stage, logarithms: Array) -> dict[str, float]:
    return {name: float(f"{value:.3g}") for name, value in zip(stage.parameters, np.exp(logarithms), strict=True)}


def _fit(bench: Bench, stage: Stage, figures: Mapping[str, float]) -> dict[str, float]:
    """COBYQA over the logarithms, since it needs no gradient and its coarse steps ride over a simulation's noise."""
    start, low, high = np.log(list(stage.parameters.values())).T

    def cost(logarithms: Array) -> float:
        trial = replace(bench, settings={**bench.settings, **_values(stage, logarithms)}, distributions=[])
        return _misfit(stage.rows(trial), figures) + PULL * float(np.sum((logarithms - start) ** 2))

    options = {"initial_tr_radius": 0.4, "final_tr_radius": 0.03, "maxfev": 10 + 9 * len(start)}
    bounds = list(zip(low, high, strict=True))
    return _values(stage, minimize(cost, start, method="COBYQA", bounds=bounds, options=options).x)


def _fit_smooth(bench: Bench, stage: Stage, figures: Mapping[str, float]) -> dict[str, float]:
    """Least squares over the logarithms, which needs far fewer runs where there are many parameters."""
    start, low, high = np.log(list(stage.parameters.values())).T

    def misses(change: Array) -> Array:
        trial = replace(bench, settings={**bench.settings, **_values(stage, start + change)}, distributions=[])
        return np.concatenate([_misses(stage.rows(trial), figures), np.sqrt(PULL) * change])

    fit = least_squares(
        misses,
        np.zeros(len(start)),
        jac=lambda change: approx_fprime(change, misses, SLOPE_STEP),
        bounds=(low - start, high - start),
        x_scale=0.5,
        max_nfev=SMOOTH_STEPS,
    )
    return _values(stage, start + fit.x)
