"""Liang, Reyes and Lee (2007) on simulated drivers: cognitive distraction from eye movements and driving."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from gazeway.core.progress import say
from gazeway.data.dataset import Dataset
from gazeway.estimators.distraction import Distraction
from gazeway.estimators.distraction.published import release_times
from gazeway.estimators.examples import Labels
from gazeway.estimators.scoring import held_out, predictions, reduction, scores
from gazeway.reports.page import Report
from gazeway.studies.liang_2007.model_grid import BEST_CELL, PROTOCOLS, sweep
from gazeway.studies.liang_2007.report import lead_braking_report
from gazeway.studies.results import ComparedScore, Reproduction
from gazeway.workflows.generate.generation import generate

DRIVERS = 10
PUBLISHED = {"svm": {"accuracy": 0.811, "d_prime": 1.54}, "logistic": {"accuracy": 0.727, "d_prime": 1.37}}
PUBLISHED_BEST = 0.961
GAZELESS = "default without gaze"
SCORED_EVERY = 2.0  # s, across drivers
LONGER_WINDOWS = (10, 20, 40)  # s


class LeadBrakingReproduction(Reproduction):
    models: int
    full: bool
    published: dict[str, dict[str, float]]
    by_method: list[dict[str, Any]]
    findings: list[dict[str, Any]]
    unseen_drivers: dict[str, Any]
    driving: list[dict[str, Any]]


def reproduce(drivers: int | None, full: bool, seed: int) -> tuple[Reproduction, Report]:
    say("Simulating the study")
    tables = ["samples", "events", "truth"]
    data = generate("lead-braking", drivers=drivers or DRIVERS, study=True, seed=seed, tables=tables)
    models = sweep(data, full, seed)
    typical = models[models["in_sample"]]
    estimators = stage_contenders(seed)
    predicted = {name: predictions(held_out(each, data, seed=seed)) for name, each in estimators.items()}
    default = estimators["default"]
    predicted[GAZELESS] = predictions(held_out(default, default.paired_examples(data).without_gaze(), seed=seed))
    predicted = at_same_moments(predicted)
    unseen = compare_with_default(predicted, seed)
    best = models[(models[list(BEST_CELL)] == pd.Series(BEST_CELL)).all(axis=1) & (models["method"] == "svm")]
    comparison = [
        *(
            _row(f"{name}, mean", PUBLISHED[name]["accuracy"], own)
            for name, own in typical.groupby("method", sort=False)
        ),
        _row("svm, published best settings", PUBLISHED_BEST, best),
        *(
            ComparedScore(
                method=f"{name}, STAGE, unseen drivers",
                published=None,
                same_protocol=None,
                held_out=unseen["scores"][name]["accuracy"],
                shuffled_labels=None,
            )
            for name in (unseen["baseline"], "default")
        ),
    ]
    by_method = typical.groupby(["method", "protocol"], sort=False)[["accuracy", "d_prime", "beta"]].mean()
    result = LeadBrakingReproduction(
        scenario="lead-braking",
        drivers=len(data.drivers),
        models=int((typical["protocol"] == "same_protocol").sum()),
        full=full,
        comparison=comparison,
        published=PUBLISHED,
        by_method=by_method.reset_index().to_dict("records"),
        findings=_findings(typical),
        unseen_drivers=unseen,
        driving=_driving(data),
    )
    return result, lead_braking_report(result, typical, predicted)


def stage_contenders(seed: int = 0) -> dict[str, Distraction]:
    """The default, and the published methods at the three longer windows, of which the best will be the baseline."""
    return {"default": Distraction(seed=seed)} | {
        f"{method}, {window} s": Distraction(method, seed=seed, window=window, overlap=1 - SCORED_EVERY / window)
        for method in PUBLISHED
        for window in LONGER_WINDOWS
    }


def at_same_moments(predicted: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Each method's `predictions`, cut to the moments at which all of them answer."""
    keys = ["driver", "trial", "time"]
    counts = pd.concat([each[keys] for each in predicted.values()]).value_counts()
    shared = counts[counts == len(predicted)].index.to_frame(index=False).sort_values(keys)
    return {name: shared.merge(each, on=keys) for name, each in predicted.items()}


def compare_with_default(predicted: Mapping[str, pd.DataFrame], seed: int = 0) -> dict[str, Any]:
    """Every method's scores, and the share of the best published method's errors that the default saves."""
    errors = {name: (each["predicted"] != each["label"]).to_numpy() for name, each in predicted.items()}
    baseline = min(errors.keys() - {"default", GAZELESS}, key=lambda name: (errors[name].mean(), name))
    saved = reduction(errors["default"], errors[baseline], predicted["default"]["driver"].to_numpy(), seed)
    return {"scores": {name: scores(each, seed) for name, each in predicted.items()}, "baseline": baseline} | saved


def _row(method: str, published: float | None, models: pd.DataFrame) -> ComparedScore:
    means = models.groupby("protocol")["accuracy"].mean()
    return ComparedScore(method=method, published=published, **{each: means.get(each) for each in PROTOCOLS})


def _findings(models: pd.DataFrame) -> list[dict[str, Any]]:
    """Each contrast as a gain in balanced accuracy, under each protocol."""
    svm = models[models["method"] == "svm"]
    staged = svm[svm["definition"].isin(["drive", "stage"])]
    contrasts = {
        "SVM over logistic regression": (models, "method", "svm", "logistic"),
        "40 s windows over 5 s": (staged, "window", 40, 5),
        "95% overlap over 50%": (staged, "overlap", 0.95, 0.5),
        "Adding driving measures": (staged, "feature_set", "eye-plus-driving", "eye"),
        "Adding where fixations lie": (staged, "feature_set", "eye", "eye-minus-spatial"),
        "DRIVE over STAGE": (staged, "definition", "drive", "stage"),
    }
    findings = []
    for name, (rows, setting, better, worse) in contrasts.items():
        means = rows.groupby([setting, "protocol"])["balanced_accuracy"].mean()
        findings.append({"contrast": name} | {each: means[better, each] - means[worse, each] for each in PROTOCOLS})
    return findings


def _driving(data: Dataset) -> list[dict[str, Any]]:
    """What the ticker does to driving, in the drives with and without it."""
    labels = Labels(data)
    answers = []
    for key, events in data.events.groupby(["driver", "trial"]):
        times, waits = release_times(events)
        answers.append(pd.DataFrame({"wait": waits, "loaded": labels.at("distracted", key, times)}))
    release = pd.concat(answers).groupby("loaded")["wait"].mean()
    return [
        {
            "ticker": bool(ticker),
            "drives": len(trials),
            "release_time": release.get(float(ticker)),
            "min_ttc": trials["min_ttc"].mean(),
            "cyclists_detected": trials["cyclists_detected"].sum() / trials["cyclists"].sum(),
            "collisions": int(trials["collided"].sum()),
        }
        for ticker, trials in data.trials.groupby("ticker")
    ]
