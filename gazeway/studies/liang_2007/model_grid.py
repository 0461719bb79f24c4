"""The sweep of Liang, Reyes and Lee (2007): a model for each driver, definition, feature set, window and overlap."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gazeway.core.parallel import run_jobs
from gazeway.core.progress import track
from gazeway.core.records import Array
from gazeway.data.dataset import Dataset
from gazeway.estimators.distraction import Distraction
from gazeway.estimators.distraction.estimator import DEFINITIONS, INSTANCES_PER_DRIVER
from gazeway.estimators.distraction.published import above_upper_quartile, anywhere_in_drive, balanced_rows
from gazeway.estimators.distraction.windows import FEATURE_SETS
from gazeway.estimators.examples import Examples
from gazeway.estimators.learning import group_folds
from gazeway.estimators.scoring import signal_detection

WINDOWS = (5, 10, 20, 40)  # s
OVERLAPS = (0.01, 0.25, 0.5, 0.75, 0.95)
LEAST_LONG_OVERLAP = 0.5  # with less, the longest windows are too few to learn from
MOST_LEARNT = 0.75  # the share of the rarer class that is learnt from
PROTOCOLS = ("same_protocol", "held_out", "shuffled_labels")
BEST_CELL = {"definition": "drive", "feature_set": "eye-plus-driving", "window": 40, "overlap": 0.95}
GRID = {False: 4, True: 11}  # values of C and of gamma, by `full`
QUICK_SHARE = 3  # without `full`, each driver takes one setting in this many, in turn


class GridJob(NamedTuple):
    cell: dict[str, Any]  # settings of Distraction
    examples: Examples  # of one driver
    in_sample: bool  # false where it is run only for being the published best
    grid: int
    seed: int


def sweep(data: Dataset, full: bool, seed: int) -> pd.DataFrame:
    """A row of scores for each model under each protocol."""
    jobs: list[GridJob] = []
    for number, (cell, examples) in enumerate(_cells(data)):
        for place, driver in enumerate(data.drivers):
            # The number's base-3 digits are summed, so that no driver keeps to one feature set.
            in_sample = full or (sum(map(int, np.base_repr(number, QUICK_SHARE))) + place) % QUICK_SHARE == 0
            if in_sample or cell == BEST_CELL:
                jobs.append(GridJob(cell, examples[examples.driver == driver], in_sample, GRID[full], seed + len(jobs)))
    done = track(run_jobs(score_models, jobs), f"Fitting {len(jobs)} pairs of models three ways", total=len(jobs))
    return pd.DataFrame(itertools.chain.from_iterable(done))


def _cells(data: Dataset) -> Iterator[tuple[dict[str, Any], Examples]]:
    summaries = [
        (window, overlap)
        for window, overlap in itertools.product(WINDOWS, (*OVERLAPS, None))
        if window < max(WINDOWS) or overlap is None or overlap >= LEAST_LONG_OVERLAP
    ]
    for window, overlap in track(summaries, "Summarising windows"):
        for definition, examples in _labelled(data, window, overlap).items():
            for feature_set, measures in FEATURE_SETS.items():
                if (definition, feature_set) != ("steer", "eye-plus-driving"):
                    names = [*measures, examples.names[-1]]
                    features = examples.features[:, [examples.names.index(name) for name in names]]
                    cell = {"definition": definition, "feature_set": feature_set, "window": window, "overlap": overlap}
                    yield cell, replace(examples, features=features, names=names)


def _labelled(data: Dataset, window: int, overlap: float | None) -> dict[str, Examples]:
    """The same windows under each definition. Those before the lead's brakings have no overlap."""
    if overlap is None:
        return {"rt": Distraction("svm", definition="rt", window=window).examples(data)}
    examples = Distraction("svm", window=window, overlap=overlap).examples(data)
    errors = examples.features[:, examples.names.index("steering_error")]
    labels = (
        examples.labels,
        anywhere_in_drive(examples.labels, examples.drive),
        above_upper_quartile(errors, examples.driver),
    )
    return {name: replace(examples, labels=each) for name, each in zip(DEFINITIONS, labels, strict=False)}


def score_models(job: GridJob) -> list[dict[str, Any]]:
    """Both methods on one driver's windows, with the same training rows."""
    settings: dict[str, Any] = job.cell | {"grid": job.grid, "instances": INSTANCES_PER_DRIVER}
    settings["overlap"] = settings["overlap"] or 0
    rows = []
    for protocol in PROTOCOLS:
        examples = job.examples.shuffled(job.seed) if protocol == "shuffled_labels" else job.examples
        splits = _by_drive(examples) if protocol == "held_out" else _at_random(examples, job)
        for method in ("svm", "logistic") if splits else ():
            truth = []
            answers = []
            for train, test in splits:
                groups = train.drive if protocol == "held_out" else None
                fitted = Distraction(method, seed=job.seed, **settings).fit(train.features, train.labels, groups)
                truth.append(test.labels > 0.5)
                answers.append(fitted.predict(test.features))
            keys = {"driver": examples.driver[0], "method": method, "protocol": protocol, "in_sample": job.in_sample}
            rows.append(job.cell | keys | _scores(np.concatenate(truth), np.concatenate(answers)))
    return rows


def _at_random(examples: Examples, job: GridJob) -> list[tuple[Examples, Examples]]:
    """As published: 200 windows, or a quarter of the brakings, to learn from. A rare class keeps a quarter to test."""
    positive = examples.labels > 0.5
    wanted = len(examples) // 4 if job.cell["definition"] == "rt" else INSTANCES_PER_DRIVER
    count = min(wanted, int(2 * MOST_LEARNT * min(positive.sum(), (~positive).sum())))
    if count < 2:
        return []
    train = balanced_rows(positive, count, np.random.default_rng(job.seed))
    return [(examples[train], examples[np.setdiff1d(np.arange(len(examples)), train)])]


def _by_drive(examples: Examples) -> list[tuple[Examples, Examples]]:
    """Learn from half of the drives and test on the rest, both ways round."""
    tests = group_folds(examples.labels, examples.drive, 2) if len(examples) else []
    return [(examples[~test], examples[test]) for test in tests if len(np.unique(examples.labels[~test])) == 2]


@np.errstate(invalid="ignore", divide="ignore")
def _scores(truth: Array, answers: Array) -> dict[str, float]:
    positives = np.sum(truth)
    negatives = np.sum(~truth)
    hits = np.sum(answers & truth)
    false_alarms = np.sum(answers & ~truth)
    d_prime, beta = signal_detection(hits, positives, false_alarms, negatives)
    return {
        "accuracy": np.mean(answers == truth),
        "majority_baseline": max(positives, negatives) / len(truth),
        "balanced_accuracy": (hits / positives + 1 - false_alarms / negatives) / 2,
        "d_prime": d_prime,
        "beta": beta,
    }
