"""Schwarz et al. 2023: gaze behaviours under automation with a phone, and the glance that meets a silent failure."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gazeway.analysis.sequences.behaviours import GazeFit
from gazeway.analysis.sequences.clustering import nearest_cluster
from gazeway.analysis.sequences.hmm import simulate_first_glance
from gazeway.analysis.sequences.hmm_fitting import compare_state_counts
from gazeway.analysis.sequences.matching import substitution_costs
from gazeway.analysis.sequences.scan_paths import ScanPaths, habitual_paths
from gazeway.core.progress import say, track
from gazeway.core.records import Array
from gazeway.data.arrays import trial_arrays
from gazeway.data.dataset import Dataset
from gazeway.estimators.attentiveness import Attentiveness, schwarz
from gazeway.estimators.attentiveness.waits import HORIZON
from gazeway.estimators.learning import group_folds
from gazeway.estimators.scoring import held_out, predictions, reduction, scores, with_shuffled_labels
from gazeway.reports.page import Report
from gazeway.studies.results import ComparedScore, Reproduction
from gazeway.studies.schwarz_2023.report import silent_failure_report
from gazeway.workflows.fit_gaze.fitting import compare_states
from gazeway.workflows.fit_gaze.summary import StateCount
from gazeway.workflows.generate.generation import generate

DRIVERS = 24
SIMULATIONS = 100
FOLDS = 4
CENTRAL_90 = (0.05, 0.95)


class SilentFailureReproduction(Reproduction):
    windows: int
    state_counts: list[StateCount]
    collisions: int
    collisions_among_slowest: int
    engaged_before: int  # drivers in the engaged behaviour at the reveal
    within_forecast: float  # the share of responses in the central 90% of their simulations
    responses: list[dict[str, Any]]
    forecasts: dict[str, Any]


def reproduce(drivers: int | None, full: bool, seed: int) -> tuple[Reproduction, Report]:
    """The paper has no sweep to leave out, so `full` changes nothing."""
    with tempfile.TemporaryDirectory() as folder:
        tables = ["samples", "glances", "truth"]
        data = generate(
            "silent-failure", drivers=drivers or DRIVERS, study=True, seed=seed, tables=tables, out=Path(folder) / "run"
        )
        return analyse(data, seed)


def analyse(data: Dataset, seed: int) -> tuple[Reproduction, Report]:
    say("Clustering the scan paths")
    paths, keys = habitual_paths(data, schwarz.RATE)
    fit = schwarz.fit_paper_model(paths, seed)
    folds = group_folds(np.zeros(len(keys)), keys["driver"].to_numpy(), FOLDS, seed)
    state_counts = compare_states(fit, folds[0], seed)
    shuffled = np.random.default_rng(seed).permutation(fit.clustering.labels)
    unseen = [_accuracy_held_out(paths, test, seed) for test in track(folds, "Clustering again in each fold")]
    responses, simulated = glance_responses(data, fit, seed)
    forecasts = _score_forecasts(data, seed)

    low, high = np.quantile(simulated, CENTRAL_90, axis=1)
    half_step = 0.5 / schwarz.RATE
    within = float(responses["observed"].between(low - half_step, high + half_step).mean())
    collisions = int(responses["collided"].sum())
    slowest = responses["observed"].fillna(np.inf).rank(ascending=False, method="first") <= collisions
    recovery = ComparedScore(
        method="Balanced accuracy, cluster by HMM likelihood",
        published="0.81 to 0.87",
        same_protocol=_accuracy(fit.windows, fit.clustering.labels, folds[0][fit.source], seed),
        held_out=float(np.nanmean(unseen)),
        shuffled_labels=_accuracy(fit.windows, shuffled, folds[0][fit.source], seed),
    )
    waits = [
        ComparedScore(
            method=f"AUC, no front glance within 2 s: {method}",
            published=None,
            same_protocol=None,
            held_out=forecasts[method]["auc"],
            shuffled_labels=forecasts[method]["shuffled_auc"],
        )
        for method in Attentiveness.methods[::-1]
    ]
    result = SilentFailureReproduction(
        scenario="silent-failure",
        drivers=len(data.drivers),
        windows=len(fit.windows),
        comparison=[recovery, *waits],
        state_counts=state_counts,
        collisions=collisions,
        collisions_among_slowest=int((slowest & responses["collided"]).sum()),
        engaged_before=int((responses["behaviour"] == "engaged").sum()),
        within_forecast=within,
        responses=responses.to_dict("records"),
        forecasts=forecasts,
    )
    return result, silent_failure_report(result, schwarz.in_paper_alphabet(paths), fit, responses, simulated)


def glance_responses(data: Dataset, fit: GazeFit, seed: int) -> tuple[pd.DataFrame, Array]:
    """For each drive with a hazard: the behaviour before it, the observed response, and 100 simulated ones, in s."""
    say("Simulating glance responses")
    packed = schwarz.pack(fit.model)
    random = np.random.default_rng(seed)
    features = schwarz.scan_path_features(packed)
    rows = []
    simulated = []
    for trial, outcome in zip(trial_arrays(data, objects=False), data.trials.to_dict("records"), strict=True):
        if np.isnan(outcome["hazard_time"]):
            continue
        _, ((behaviour, *states, _),) = features.of_trial(trial, np.array([outcome["hazard_time"]]))
        hmm = replace(schwarz.unpack(packed, int(behaviour)), start=np.array(states))
        steps = simulate_first_glance(hmm, schwarz.ROAD, round(HORIZON * schwarz.RATE), SIMULATIONS, random)
        simulated.append(steps / schwarz.RATE)
        rows.append(
            {
                "driver": trial.driver,
                "behaviour": fit.model.names[int(behaviour)],
                "predicted_median": float(np.median(simulated[-1])),
                "observed": outcome["glance_response_time"],
                "collided": bool(outcome["collided"]),
            }
        )
    return pd.DataFrame(rows), np.array(simulated)


def _accuracy(windows: ScanPaths, labels: Array, test: Array, seed: int) -> float:
    rows = compare_state_counts(windows, labels, test, [schwarz.STATES], seed)
    return float(pd.DataFrame(rows)["accuracy"].mean())


def _accuracy_held_out(paths: ScanPaths, test: Array, seed: int) -> float:
    """The paper clusters all drivers before it splits them. Here the clusters too come from the training drivers."""
    fit = schwarz.fit_paper_model(paths.take(~test), seed)
    windows, _ = schwarz.in_paper_alphabet(paths.take(test)).windows(round(fit.model.window * schwarz.RATE))
    labels = nearest_cluster(windows, fit.windows, fit.clustering.labels, substitution_costs(fit.windows), seed)
    is_test = np.repeat([False, True], [len(fit.windows), len(windows)])
    return _accuracy(ScanPaths.join([fit.windows, windows]), np.append(fit.clustering.labels, labels), is_test, seed)


def _score_forecasts(data: Dataset, seed: int) -> dict[str, Any]:
    """Both methods on held-out drivers, at every half second of looking away before the hazard."""
    predicted = {}
    result = {}
    for method in Attentiveness.methods:
        folds = list(held_out(Attentiveness(method, seed=seed), data, FOLDS, seed=seed))
        predicted[method] = predictions(folds)
        control = predictions(with_shuffled_labels(folds, seed))
        result[method] = scores(predicted[method], seed) | {"shuffled_auc": scores(control, seed)["auc"]}
    ours = predicted["default"]
    theirs = predicted["schwarz"]
    return result | {"crps": reduction(ours["crps"], theirs["crps"], ours["driver"], seed)}
