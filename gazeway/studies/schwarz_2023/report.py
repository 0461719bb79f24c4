"""The report of `reproduce silent-failure`."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from gazeway.analysis.sequences.behaviours import GazeFit
from gazeway.analysis.sequences.scan_paths import ScanPaths
from gazeway.core import palette
from gazeway.core.records import Array
from gazeway.reports.page import Report
from gazeway.workflows.fit_gaze.figures import add_area_legend, draw_index_plot
from gazeway.workflows.fit_gaze.report import add_behaviours, add_hmms

_TIME_TO_HAZARD = 4.8  # s
_MOST_TICKS = 30
_SHOWN = 240  # s before the hazard


def silent_failure_report(
    result: Mapping[str, Any], paths: ScanPaths, fit: GazeFit, responses: pd.DataFrame, simulated: Array
) -> Report:
    report = Report(
        "Silent failure: Schwarz et al. 2023",
        f"{result['drivers']} simulated drivers do email under automation, through six traffic jams and six congested "
        "stretches, until the lead swerves and reveals a deer. Their gaze comes from assumed HMMs, since the paper's "
        "are not public. So this page shows how the method works, and says nothing new about people.",
    )
    report.heading("Published and simulated")
    report.table(
        [{key.replace("_", " ").capitalize(): value for key, value in row.items()} for row in result["comparison"]],
        "The paper splits by driver after clustering everyone; the held-out score also clusters inside each fold. "
        "Balanced accuracy is the mean over the clusters. Chance is 0.5 in every row.",
    )
    report.table(_findings(result), "The phone glances are set to give the published share of collisions on average.")
    report.heading("Scan paths")
    with report.figure(f"The last {_SHOWN} s before the hazard, with a row for each driver.") as figure:
        lengths = np.minimum(paths.lengths, round(_SHOWN * fit.model.rate))
        draw_index_plot(figure.subplots(), paths.cut(paths.offsets[1:] - lengths, lengths), fit.model.rate)
        add_area_legend(figure, [*paths.alphabet, None])
    report.heading("Behaviours")
    add_behaviours(report, fit)
    report.heading("Hidden Markov models")
    add_hmms(report, fit, result["state_counts"])
    report.heading("Time to the first front glance")
    caption = (
        "Boxes: 100 simulations from each driver's behaviour and state at the reveal, with whiskers at the 5th and "
        "95th percentiles. A box is flat at 0 where the last quarter second was on the road. Dots: the observed "
        "response. The line marks reaching the deer."
    )
    with report.figure(caption, height=4.2) as figure:
        _draw_responses(figure, responses, simulated, fit.model.names)
    _add_forecast_scores(report, result["forecasts"])
    return report


def _findings(result: Mapping[str, Any]) -> list[dict[str, Any]]:
    three_states = [row["accuracy"] for row in result["state_counts"] if row["states"] == 3]
    by_count = pd.DataFrame(result["state_counts"]).groupby("states").agg({"bic": "sum", "accuracy": "mean"})
    accuracy = pd.Series(three_states).dropna()
    accuracies = " to ".join(dict.fromkeys(f"{end:.0%}" for end in (accuracy.min(), accuracy.max())))
    rows = (
        ("Collisions", "3 of 24", f"{result['collisions']} of {len(result['responses'])}"),
        ("Collisions of the drivers who were slowest to look up", "3", result["collisions_among_slowest"]),
        ("Drivers in the engaged behaviour at the reveal", "0", result["engaged_before"]),
        ("Responses inside the forecast", "yes, as plotted", f"{result['within_forecast']:.0%} in its central 90%"),
        ("Balanced accuracy of the clusters", "81% to 87%", accuracies),
        ("States preferred by BIC", "4 or 5", by_count["bic"].idxmin()),
        ("States preferred by held-out accuracy", "3", by_count["accuracy"].fillna(0).idxmax()),
    )
    return [dict(zip(("Finding", "Published", "Here"), row, strict=True)) for row in rows]


def _draw_responses(figure: Figure, responses: pd.DataFrame, simulated: Array, names: list[str]) -> None:
    axes = figure.subplots()
    colours = dict(zip(names, palette.SERIES, strict=False))
    boxes = axes.boxplot(
        simulated.T, whis=(5, 95), showfliers=False, patch_artist=True, medianprops={"color": palette.INK}
    )
    for box, behaviour in zip(boxes["boxes"], responses["behaviour"], strict=True):
        box.set(facecolor=colours[behaviour], edgecolor=colours[behaviour], alpha=0.6)
    places = np.arange(len(responses)) + 1
    handles = [Patch(color=colours[name], alpha=0.6, label=name) for name in names]
    marks = []
    for collided, marker, label in ((False, "o", "observed"), (True, "X", "observed, collided")):
        chosen = (responses["collided"] == collided).to_numpy()
        observed = responses["observed"][chosen]
        marks.append(axes.scatter(places[chosen], observed, 55, palette.INK, marker=marker, label=label, zorder=3))
    axes.axhline(_TIME_TO_HAZARD, color=palette.GREY, linestyle="--")
    every = math.ceil(len(places) / _MOST_TICKS)
    axes.set_xticks(places[::every], responses["driver"].astype(str)[::every])
    axes.set(xlabel="Driver", ylabel="Glance response time, s")
    figure.legend(handles=[*handles, *marks], loc="outside lower center", ncols=6, fontsize=9)


def _add_forecast_scores(report: Report, forecasts: Mapping[str, Any]) -> None:
    rows = [
        {"Method": method}
        | {
            title: "{:.3f} ({:.3f} to {:.3f})".format(forecasts[method][key], *forecasts[method]["intervals"][key])
            for key, title in (("crps", "CRPS, s"), ("auc", "AUC"), ("brier", "Brier score"))
        }
        for method in ("schwarz", "default")
    ]
    saved = forecasts["crps"]["reduction"]
    low, high = forecasts["crps"]["interval"]
    report.table(
        rows,
        "Forecasts for held-out drivers at every half second of looking away, with 95% intervals from resampling "
        "drivers. CRPS is the error of a forecast distribution, and lower is better. The default's is lower than the "
        f"published method's by {saved:.0%} ({low:.0%} to {high:.0%}).",
    )
