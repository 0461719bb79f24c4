"""What `evaluate` returns."""

from typing import Any

import pandas as pd

from gazeway.core.results import Result, attached, optional


class Evaluation(Result):
    """The scores, as `gazeway evaluate --json` prints them. An estimator's further losses are further keys."""

    estimator: str
    method: str
    label: str
    protocol: str  # how people were held out, in words
    simulated: bool
    drivers: int  # the people who were scored
    examples: int
    accuracy: float
    majority_baseline: float  # the accuracy of always giving the commoner answer
    balanced_accuracy: float
    auc: float
    d_prime: float
    beta: float
    brier: float
    crps: float | None = optional()  # s; of attentiveness
    intervals: dict[str, list[float]]  # 95%, by score
    left_out: list[str]  # the features that the data cannot give
    importance: dict[str, float]  # the rise of the Brier score when a feature is shuffled
    per_driver: list[dict[str, Any]]
    report: str | None = optional()
    predictions: pd.DataFrame = attached()  # a row for each held-out example
