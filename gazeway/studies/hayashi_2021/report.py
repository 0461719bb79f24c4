"""The tables and figures of the takeover study."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from gazeway.core import palette
from gazeway.data.areas import AREAS
from gazeway.data.arrays import trial_arrays
from gazeway.data.dataset import Dataset
from gazeway.estimators.awareness.phases import Phase, phases
from gazeway.reports.page import Report
from gazeway.reports.wording import fewer_or_more

METHOD_NAMES = {
    "hayashi": "SVM on glances and objects",
    "glance-svm": "SVM on glance times alone",
    "standard-glance": "Standard-glance rule",
    "default": "Gazeway's default, as the driver takes over",
    "default without gaze": "The same, without gaze",
}
DRIVERS_LISTED = 24
MAP_AREAS = (
    *("left_mirror", "left_blind_spot", "left_window", "front_left", "front", "front_right"),
    *("right_window", "right_blind_spot", "right_mirror", "rear_mirror", "task"),
)


def takeover_report(result: Mapping[str, Any], data: Dataset) -> Report:
    report = Report(
        "Awareness in a takeover, after Hayashi et al.",
        f"{result['drivers']} simulated drivers each meet six takeover patterns. The patterns, phases, limits of good "
        "performance and the 34 variables are reconstructed from the paper's text. The published scores (2021) are "
        "on people, so a score on simulated drivers neither beats nor misses them.",
    )
    _add_scores(report, result)
    _add_findings(report, result["further_drivers"])
    _add_performance(report, result, data.trials)
    _add_glance_maps(report, data)
    _add_variables(report, result)
    return report


def _add_scores(report: Report, result: Mapping[str, Any]) -> None:
    report.heading("Accuracy")
    heads = {"published": "Published", "same_protocol": "Same protocol", "held_out": "Held out"}
    heads["shuffled_labels"] = "Same protocol, shuffled labels"
    rows = [
        {"Method": METHOD_NAMES[row["method"]]} | {head: _percent(row[key]) for key, head in heads.items()}
        for row in result["comparison"]
    ]
    baseline = _percent(result["majority_baseline"])
    report.table(rows, f"{result['takeovers']} takeovers of patterns 3 to 6. The commoner answer scores {baseline}.")
    by_subject = result["leave_one_subject_out"]
    report.text(
        "The published protocol chooses the variables and the grid point on the leave-one-out score that it then "
        f"reports, so it scores well even on shuffled labels (the mean of {result['shuffles']} runs). The held-out "
        "score leaves out whole drivers and repeats that choice without them. Leaving out a driver but keeping the "
        f"choice, as the study also did, gives {_percent(by_subject['same_protocol'])} here against the published "
        f"{_percent(by_subject['published'])}."
    )


def _add_findings(report: Report, further: Mapping[str, Any]) -> None:
    report.heading(f"On {further['drivers']} further drivers")
    rows = [
        {
            "Method": METHOD_NAMES[method],
            "Held-out accuracy": _percent(each["accuracy"]),
            "95% interval": " to ".join(map(_percent, each["intervals"]["accuracy"])),
            "AUC": f"{each['auc']:.2f}",
        }
        for method, each in further["scores"].items()
    ]
    baseline = _percent(further["scores"]["default"]["majority_baseline"])
    report.table(
        rows, f"The study's sample is too small to tell the methods apart. The commoner answer scores {baseline}."
    )
    low, high = further["traffic_context"]["interval"]
    verdict = "reappears" if low > 0 else "is reversed" if high < 0 else "is not confirmed"
    report.text(
        f"The finding that traffic context helps {verdict}: with the objects, the SVM makes "
        f"{_errors(further['traffic_context'])} than with glance times alone. The default makes "
        f"{_errors(further['default_against_hayashi'])} than the published method. It reads the gaps "
        "and the car's own motion as well, but answers earlier: the published method waits until a wheel reaches the "
        "lane line."
    )


def _add_performance(report: Report, result: Mapping[str, Any], trials: pd.DataFrame) -> None:
    report.heading("Driving performance")
    outcomes = trials.assign(outcome=np.where(trials["collided"], "collision", np.where(trials["safe"], "good", "bad")))
    grid = outcomes.pivot(index="driver", columns="pattern", values="outcome").rename(columns="P{:.0f}".format)
    share = result["safe_share"]
    report.table(
        grid.rename_axis("Driver").reset_index().head(DRIVERS_LISTED).to_dict("records"),
        f"{_percent(share['simulated'])} of patterns 3 to 6 were good, against the published "
        f"{_percent(share['published'])}. Odd patterns leave 7 s and even ones 10 s. P1 and P2 have no follower, P3 "
        "and P4 one with room ahead of it, and P5 and P6 one that must be let past.",
    )
    limits = pd.DataFrame(result["safe_share_by_limits"]).pivot(
        index="lateral_limit", columns="ttc_limit", values="safe"
    )
    limits = limits.map(_percent).rename(index="under {:g} m/s²".format, columns="Time to collision over {:g} s".format)
    report.table(
        limits.rename_axis("Lateral acceleration").reset_index().to_dict("records"),
        "The share of good takeovers, over all simulated drivers, under limits besides the assumed 3 m/s² and 1.5 s.",
    )


def _add_glance_maps(report: Report, data: Dataset) -> None:
    report.heading("Glance maps")
    hardest = data.trials.sort_values(["pattern", "min_ttc"], ascending=[False, True])
    chosen = hardest.drop_duplicates("safe").sort_values("safe", ascending=False)
    caption = "Where the driver looked, and the area that held each object. Numbers mark the phases."
    with report.figure(caption, height=6.2) as figure:
        for axes, row in zip(figure.subplots(2, 1, sharex=True), chosen.itertuples(), strict=True):
            outcome = "Good" if row.safe else "Collision" if row.collided else "Bad"
            axes.set_title(f"{outcome}: driver {row.driver}, pattern {row.pattern:.0f}")
            _draw_glance_map(axes, data.trial(row.driver, row.trial))
        axes.set_xlabel("Time since the takeover request (s)")
        figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=3)


def _draw_glance_map(axes: Axes, trial: Dataset) -> None:
    steps = phases(next(trial_arrays(trial))).query(f"phase != {Phase.IDLE.value}")
    start = steps["time"].min()
    end = steps["time"].max()
    row_of = {area: MAP_AREAS.index(area if area in MAP_AREAS else "task") for area in AREAS}
    objects = trial.objects[trial.objects["time"].between(start, end)]
    layers = [
        ("Follower", objects[objects["kind"] != "obstacle"], palette.SKY, 11),
        ("Obstacle", objects[objects["kind"] == "obstacle"], palette.ORANGE, 11),
        ("Gaze", trial.samples[trial.samples["time"].between(start, end)], palette.INK, 3),
    ]
    for name, rows, colour, size in layers:
        places = rows["area"].astype(object).map(row_of)
        axes.plot(rows["time"] - start, places, "s", color=colour, markersize=size, markeredgewidth=0, label=name)
    for phase, began in steps.groupby("phase")["time"].min().items():
        axes.axvline(began - start, color=palette.GREY, linewidth=0.8)
        axes.text(began - start + 0.08, -0.9, f"{phase:.0f}", va="center")
    axes.set_yticks(range(len(MAP_AREAS)), [area.replace("_", " ").replace("task", "inside") for area in MAP_AREAS])
    axes.set_ylim(len(MAP_AREAS) - 0.4, -1.6)


def _add_variables(report: Report, result: Mapping[str, Any]) -> None:
    report.heading("Variables")
    kept = result["variables_kept"]
    accuracies = result["accuracy_by_variables"]
    caption = f"The fewest variables that give the best score: {kept['simulated']} here, {kept['published']} published."
    with report.figure(caption, height=3) as figure:
        axes = figure.subplots()
        axes.plot(np.arange(len(accuracies)) + 1, accuracies, "o-", markersize=4, label="Published protocol")
        axes.axhline(result["majority_baseline"], color=palette.GREY, linestyle=":", label="The commoner answer")
        axes.set(xlabel="Variables kept", ylabel="Leave-one-out accuracy")
        axes.yaxis.set_major_formatter("{x:.0%}")
        axes.invert_xaxis()
        axes.locator_params(axis="x", integer=True)
        figure.legend(loc="outside upper right", ncols=2)
    rows = [
        {
            "Variable": row["variable"],
            "Number, of 34": row["number"],
            "Contribution rate": f"{row['rate']:.1%}",
            "Kept": "yes" if row["kept"] else "",
        }
        for row in result["contributions"]
    ]
    report.table(rows, "The digit that ends a name is its phase. A variable that never varied is not listed.")


def _percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.0%}"


def _errors(saved: Mapping[str, Any]) -> str:
    return fewer_or_more(saved["reduction"], saved["interval"], "errors")
