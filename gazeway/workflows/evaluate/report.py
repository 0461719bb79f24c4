"""The page that `evaluate` writes, and the pieces of it that other reports use."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.metrics import roc_curve

from gazeway.core import palette
from gazeway.reports.page import Report
from gazeway.workflows.evaluate.results import Evaluation, gain_from_gaze, score_rows
from gazeway.workflows.left_out import left_out_in_words

SCORE_NAMES = {
    "accuracy": "Accuracy",
    "majority_baseline": "Accuracy of always giving the commoner answer",
    "balanced_accuracy": "Balanced accuracy (chance is 0.5)",
    "auc": "Area under the ROC curve (chance is 0.5)",
    "d_prime": "Sensitivity d' (chance is 0)",
    "beta": "Response bias β (1 is neutral)",
    "brier": "Brier score (lower is better)",
    "crps": "CRPS, s (lower is better)",
}
MEASURES_SHOWN = 15
DRIVERS_LISTED = 10


def evaluation_report(result: Evaluation) -> Report:
    who = "simulated drivers" if result.simulated else "drivers"
    report = Report(
        f"{result.estimator.capitalize()} ({result.method}) on unseen drivers",
        f"{result.examples:,} examples of “{result.label}” from {result.drivers} {who}. {result.protocol}",
    )
    rows = [row | {"Score": SCORE_NAMES.get(row["Score"], row["Score"])} for row in score_rows(result)]
    report.table(rows, "Brackets hold 95% intervals from resampling drivers, or the drives of a single driver.")
    report.text(gain_from_gaze(result))
    if result.left_out:
        report.text(left_out_in_words(result.left_out))
    report.heading("Discrimination and calibration")
    with report.figure(
        "On the right, each point is a tenth of the examples. Calibrated ones lie on the line."
    ) as figure:
        left, right = figure.subplots(1, 2)
        draw_roc(left, result.predictions)
        draw_calibration(right, result.predictions)
    _add_drivers(report, pd.DataFrame(result.per_driver))
    if len(result.importance) > 1:
        report.heading("Feature importance")
        shown = dict(list(result.importance.items())[:MEASURES_SHOWN])
        caption = "Measures that carry the same information hide each other's importance."
        with report.figure(caption, height=1 + 0.22 * len(shown)) as figure:
            axes = figure.subplots()
            axes.barh(list(shown)[::-1], list(shown.values())[::-1])
            axes.set_xlabel("Rise of the held-out Brier score when the measure is shuffled")
    return report


def draw_roc(axes: Axes, predicted: pd.DataFrame, name: str | None = None) -> None:
    _unit_square(axes, "ROC curve", "False alarm rate", "Hit rate")
    if predicted["label"].nunique() == 2:
        axes.plot(*roc_curve(predicted["label"], predicted["lift"])[:2], label=name)


def draw_calibration(axes: Axes, predicted: pd.DataFrame, name: str | None = None) -> None:
    _unit_square(axes, "Calibration", "Predicted probability", "Observed share")
    tenth = np.ceil(predicted["probability"].rank(pct=True) * 10)
    means = predicted.groupby(tenth)[["probability", "label"]].mean()
    axes.plot(means["probability"], means["label"], "o-", markersize=4, label=name)


def _unit_square(axes: Axes, title: str, x: str, y: str) -> None:
    axes.plot([0, 1], [0, 1], color=palette.GREY, linestyle=":", linewidth=1)
    axes.set(title=title, xlabel=x, ylabel=y, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))


def _add_drivers(report: Report, drivers: pd.DataFrame) -> None:
    report.heading("Each driver")
    drivers = drivers.sort_values(["accuracy", "brier"], ascending=[True, False])
    with report.figure("A model that is good on average can still fail for some people.", height=2.8) as figure:
        axes = figure.subplots()
        rank = np.arange(1, len(drivers) + 1)
        axes.plot(rank, drivers["majority_baseline"], "_", color=palette.GREY, label="That driver's commoner answer")
        axes.plot(rank, drivers["accuracy"], "o", markersize=4, label="The estimator")
        axes.set(xlabel="Drivers, from worst to best", ylabel="Accuracy", ylim=(-0.03, 1.03), xticks=[])
        axes.legend(loc="lower right")
    heads = {"driver": "Driver", "examples": "Examples", "accuracy": "Accuracy", "auc": "AUC", "brier": "Brier score"}
    rows = drivers[list(heads)].rename(columns=heads).head(DRIVERS_LISTED).to_dict("records")
    report.table(rows, f"The {len(rows)} drivers with the lowest accuracy. The AUC needs both labels.")
