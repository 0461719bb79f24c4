"""What `evaluate` returns."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from gazeway.core.results import Result, attached, optional

UNDEFINED = "n/a"


class Evaluation(Result):
    """The scores, as `gazeway evaluate --json` prints them. An estimator's further losses are further keys."""

    estimator: str  # its name
    method: str  # `default`, or a published method
    label: str  # the column that it predicts
    protocol: str  # how people were held out, in words
    simulated: bool  # whether the drivers were
    drivers: int  # the people who were scored
    examples: int  # the moments that were scored
    accuracy: float  # of answering yes from a probability of 0.5
    majority_baseline: float  # the accuracy of always giving the commoner answer
    balanced_accuracy: float  # the mean of the accuracies on yes and on no
    auc: float  # the area under the ROC curve
    d_prime: float  # z(hit rate) less z(false alarm rate)
    beta: float  # the response bias; above 1 it leans to no
    brier: float  # the mean squared error of the probability
    crps: float | None = optional()  # s; of attentiveness
    intervals: dict[str, list[float]]  # 95%, by score
    without_gaze: dict[str, Any]  # the same scores and `intervals` without the eye tracker, and their `protocol`
    gain_from_gaze: dict[str, Any]  # the `auc` with gaze less that without, and its `interval`
    left_out: list[str]  # the features that the data cannot give
    importance: dict[str, float]  # the rise of the Brier score when a feature is shuffled
    per_driver: list[dict[str, Any]]  # the scores of each person
    report: str | None = optional()  # the path of the page, if one was written
    predictions: pd.DataFrame = attached()  # a row for each held-out example


def score_rows(result: Evaluation) -> list[dict[str, str]]:
    """The table that the command prints and the report shows."""
    return [
        {
            "Score": name,
            "With gaze": with_interval(result, name),
            "Without gaze": with_interval(result.without_gaze, name),
        }
        for name in result.intervals
    ]


def with_interval(scores: Mapping[str, Any], name: str, form: str = ".3f") -> str:
    """One of `scoring.scores` with its interval, or nothing if it is not among them."""
    if name not in scores:
        return ""
    return _figure(scores[name], scores["intervals"][name], form)


def gain_from_gaze(result: Evaluation) -> str:
    """The sentences under the table, which also say why a score or its interval is missing."""
    gain = result.gain_from_gaze
    protocol = result.without_gaze["protocol"]
    if math.isnan(result.auc):
        return f"All examples have the same label, and the scores marked {UNDEFINED} need both. {protocol}"
    sentences = f"Gaze changes the AUC by {_figure(gain['auc'], gain['interval'], '+.3f')}. {protocol}"
    if math.isnan(result.intervals["accuracy"][0]):
        return f"A single drive gives no intervals. {sentences}"
    return sentences


def _figure(value: float, interval: Sequence[float], form: str) -> str:
    low, high = interval
    if math.isnan(value):
        return UNDEFINED
    return f"{value:{form}}" if math.isnan(low) else f"{value:{form}} ({low:{form}} to {high:{form}})"
