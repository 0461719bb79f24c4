"""Hayashi et al. (2021) on simulated drivers: six takeover patterns, and an SVM on what the driver looked at."""

from typing import Any

import numpy as np
import pandas as pd

from gazeway.core.errors import UserError
from gazeway.core.progress import say, track
from gazeway.core.records import Array
from gazeway.data.dataset import Dataset
from gazeway.estimators.awareness import Awareness
from gazeway.estimators.awareness.phases import performed_well
from gazeway.estimators.awareness.search import Search, search
from gazeway.estimators.awareness.variables import VARIABLES
from gazeway.estimators.examples import Examples
from gazeway.estimators.scoring import held_out, predictions, reduction, scores
from gazeway.reports.page import Report
from gazeway.studies.hayashi_2021.report import takeover_report
from gazeway.studies.results import ComparedScore, Reproduction
from gazeway.workflows.generate.generation import generate

DRIVERS = 12
FURTHER_DRIVERS = {False: 100, True: 300}  # by `full`; twelve are too few to tell the methods apart
SHUFFLES = {False: 5, True: 20}
FIRST_ANALYSED_PATTERN = 3
PUBLISHED = {"hayashi": 0.83, "glance-svm": 0.69, "standard-glance": 0.56, "default": None}
PUBLISHED_SAFE = 28 / 48
PUBLISHED_BY_SUBJECT = 0.52
PUBLISHED_KEPT = 14
LATERAL_LIMITS = (2.0, 3.0, 4.0)  # m/s²
TTC_LIMITS = (1.0, 1.5, 2.0)  # s
FEWEST_OF_EACH_OUTCOME = 3


class TakeoverReproduction(Reproduction):
    takeovers: int
    safe_share: dict[str, float]  # published and simulated
    majority_baseline: float
    shuffles: int
    leave_one_subject_out: dict[str, float]
    variables_kept: dict[str, int]
    accuracy_by_variables: list[float]
    contributions: list[dict[str, Any]]
    safe_share_by_limits: list[dict[str, float]]
    further_drivers: dict[str, Any]


def reproduce(drivers: int | None, full: bool, seed: int) -> tuple[Reproduction, Report]:
    drivers = drivers or DRIVERS
    say("Simulating the study")
    everyone = generate("takeover", drivers=drivers + FURTHER_DRIVERS[full], study=True, seed=seed)
    data = everyone.select(everyone.drivers[:drivers])
    examples = analysed_examples(Awareness("hayashi"), data)
    safe = examples.labels > 0.5
    if min(safe.sum(), (~safe).sum()) < FEWEST_OF_EACH_OUTCOME:
        raise UserError(f"{safe.sum()} of {len(safe)} takeovers were safe: too one-sided. Use more --drivers.")

    found = _search("hayashi", examples.features, safe)
    random = np.random.default_rng(seed)
    shuffles = [random.permutation(safe) for _ in range(SHUFFLES[full])]
    comparison = [_compare(method, data, found, shuffles, seed) for method in PUBLISHED]
    result = TakeoverReproduction(
        scenario="takeover",
        drivers=drivers,
        takeovers=len(safe),
        safe_share={"published": PUBLISHED_SAFE, "simulated": float(safe.mean())},
        majority_baseline=float(max(safe.mean(), 1 - safe.mean())),
        comparison=comparison,
        shuffles=len(shuffles),
        leave_one_subject_out={"published": PUBLISHED_BY_SUBJECT, "same_protocol": _by_subject(found, examples)},
        variables_kept={"published": PUBLISHED_KEPT, "simulated": found.kept},
        accuracy_by_variables=found.accuracies.tolist(),
        contributions=[
            {"number": int(column) + 1, "variable": VARIABLES[column], "rate": float(rate), "kept": rank < found.kept}
            for rank, (column, rate) in enumerate(zip(found.columns, found.contributions, strict=True))
        ],
        safe_share_by_limits=_safe_share_by_limits(everyone.trials),
        further_drivers=_on_further_drivers(everyone.select(everyone.drivers[drivers:]), seed),
    )
    return result, takeover_report(result, data)


def analysed_examples(estimator: Awareness, data: Dataset) -> Examples:
    """The examples of patterns 3 to 6. The study keeps the two without a follower as a baseline."""
    examples = estimator.paired_examples(data)
    patterns = data.trials.set_index(["driver", "trial"])["pattern"]
    rows = pd.MultiIndex.from_arrays([examples.driver, examples.trial])
    return examples[patterns.loc[rows].to_numpy() >= FIRST_ANALYSED_PATTERN]


def _compare(method: str, data: Dataset, found: Search, shuffles: list[Array], seed: int) -> ComparedScore:
    estimator = Awareness(method, seed=seed)
    examples = analysed_examples(estimator, data)
    folds = min(len(data.drivers), DRIVERS)
    accuracy = scores(predictions(held_out(estimator, examples, folds, seed=seed)), seed)["accuracy"]
    same = None
    control = None
    if method != "default":
        features = examples.features
        same = (
            found.accuracies.max() if method == "hayashi" else _leave_one_out(method, features, examples.labels > 0.5)
        )
        runs = track(shuffles, f"Running the published protocol of {method} on shuffled labels")
        control = float(np.mean([_leave_one_out(method, features, labels) for labels in runs]))
    return ComparedScore(
        method=method, published=PUBLISHED[method], same_protocol=same, held_out=accuracy, shuffled_labels=control
    )


def _search(method: str, features: Array, safe: Array) -> Search:
    """As published: scaling, variables and grid all see the trials that are then scored."""
    each_trial = list(np.eye(len(safe), dtype=bool))
    return search(features, safe, Awareness(method).svm_columns(), each_trial, eliminate=method == "hayashi")


def _leave_one_out(method: str, features: Array, safe: Array) -> float:
    if method != "standard-glance":
        return float(_search(method, features, safe).accuracies.max())
    tests = np.eye(len(safe), dtype=bool)
    answers = [Awareness(method).fit(features[~test], safe[~test]).predict(features[test])[0] for test in tests]
    return float(np.mean(answers == safe))


def _by_subject(found: Search, examples: Examples) -> float:
    """The study's second score: each driver is left out in turn, but the variables were chosen with them."""
    correct = 0
    for driver in np.unique(examples.driver):
        own = examples[examples.driver == driver]
        others = examples[examples.driver != driver]
        safe = others.labels > 0.5
        answers = found.fit(others.features, safe).decision(own.features) > 0 if 0 < safe.mean() < 1 else safe[0]
        correct += np.sum(answers == (own.labels > 0.5))
    return correct / len(examples)


def _safe_share_by_limits(trials: pd.DataFrame) -> list[dict[str, float]]:
    trials = trials[trials["pattern"] >= FIRST_ANALYSED_PATTERN]
    lateral = trials["peak_lateral_acceleration"]
    ttc = trials["min_ttc"]
    no_crash = ~trials["collided"]
    return [
        {
            "lateral_limit": most_lateral,
            "ttc_limit": least_ttc,
            "safe": (performed_well(lateral, ttc, most_lateral, least_ttc) & no_crash).mean(),
        }
        for most_lateral in LATERAL_LIMITS
        for least_ttc in TTC_LIMITS
    ]


def _on_further_drivers(data: Dataset, seed: int) -> dict[str, Any]:
    folds = {}
    for method in PUBLISHED:
        estimator = Awareness(method, seed=seed)
        folds[method] = list(held_out(estimator, analysed_examples(estimator, data), seed=seed))
    predicted = {method: predictions(each) for method, each in folds.items()}
    predicted["default without gaze"] = predictions((fitted, test.without_gaze()) for fitted, test in folds["default"])
    errors = {method: rows["predicted"] != rows["label"] for method, rows in predicted.items()}
    drivers = predicted["default"]["driver"]
    return {
        "drivers": len(data.drivers),
        "scores": {method: scores(rows, seed) for method, rows in predicted.items()},
        "traffic_context": reduction(errors["hayashi"], errors["glance-svm"], drivers, seed),
        "default_against_hayashi": reduction(errors["default"], errors["hayashi"], drivers, seed),
    }
