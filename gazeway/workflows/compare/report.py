"""The report of a comparison: crashes against alerts, then every measure."""

import math
from collections.abc import Sequence
from itertools import cycle
from operator import itemgetter

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from gazeway.core import palette
from gazeway.reports.page import Report
from gazeway.reports.wording import alerts_an_hour
from gazeway.scenarios import Scenario
from gazeway.workflows.closed_loop.measures import TITLES, in_words, measure_table
from gazeway.workflows.compare.results import MonitorResult

SIMULATED = (
    "All drivers are simulated, and how alerts wear off with use is assumed. The figures rank monitors in this model; "
    "they do not predict crash rates on the road."
)
FEW_CRASHES = 5  # with no more than this, the curve shows response times instead


def comparison_report(rows: Sequence[MonitorResult], scenario: Scenario, notes: Sequence[str], seed: int) -> Report:
    report = Report(f"Monitors in the scenario {scenario.name}", headline(rows))
    for note in notes:
        report.text(note)
    add_curve(report, rows)
    report.heading("What each monitor prevents and costs")
    add_measures(report, rows)
    if len(rows) > 1:
        report.heading(f"Differences from {rows[0].monitor}")
        add_differences(report, rows)
    report.heading("Method")
    report.text(
        f"{scenario.description} Each monitor met the same {rows[0].trials:,} trials (seed {seed}), with the "
        f"{scenario.driver.population} population and the {scenario.tracker.kind} eye tracker. Drivers start each "
        f"trial as habituated to alerts as the monitor's long-run alert rate implies. {SIMULATED}"
    )
    return report


def headline(rows: Sequence[MonitorResult]) -> str:
    each = (
        f"{row.crash_rate:.1%} with {row.monitor} ({alerts_an_hour(row.alerts_per_hour)})"
        if row.monitor != "none"
        else f"{row.crash_rate:.1%} with no monitor"
        for row in rows
    )
    return f"Trials that end in a crash: {', '.join(each)}."


def add_curve(report: Report, rows: Sequence[MonitorResult]) -> None:
    shows_times = max(row.crashes for row in rows) <= FEW_CRASHES and not math.isnan(rows[0].response_time)
    measure = "response_time" if shows_times else "crash_rate"
    shown = "There are too few crashes to plot, so this is the response time" if shows_times else "Crash rate"
    caption = (
        f"{shown} against alerts; lower and further left is better. Large dots are the monitors as they "
        "are, with 95% intervals. An alert is needless if the driver had just looked at the road and no conflict "
        "follows."
    )
    if rows[0].bounds:
        caption += " Lines sweep each threshold. A cross is random alerting at the rate of the monitor of its colour."
    with report.figure(caption, height=4.4) as figure:
        axes = figure.subplots(1, 2, sharey=True, width_ratios=[3, 2])
        for panel, rate in zip(axes, ("alerts_per_hour", "needless_alerts_per_hour"), strict=True):
            _draw_curve(panel, rows, rate, measure)
        axes[0].set_ylabel(TITLES[measure])
        handles, labels = axes[0].get_legend_handles_labels()
        figure.legend(handles, labels, loc="outside upper center", ncols=min(len(labels), 4))


def _draw_curve(axes: Axes, rows: Sequence[MonitorResult], rate: str, measure: str) -> None:
    colours = cycle(colour for colour in palette.SERIES if colour not in (palette.INK, palette.GREY))
    for row in rows:
        colour = palette.GREY if row.monitor == "none" else next(colours)
        curve = sorted([row, *(row.curve or [])], key=itemgetter("alerts_per_hour"))
        axes.plot([point[rate] for point in curve], [point[measure] for point in curve], ".-", color=colour)
        low, high = row.intervals[measure]
        axes.vlines(row[rate], low, high, color=colour, clip_on=False)
        axes.plot(row[rate], row[measure], "o", color=colour, markersize=9, label=row.monitor, clip_on=False)
        if row.bounds and row.alerts_per_hour > 0:
            random = row.bounds["random"]
            axes.plot(random[rate], random[measure], "x", color=colour, markersize=8, markeredgewidth=2)
    if baselines := rows[0].bounds:
        axes.plot([], [], "x", color=palette.INK, markeredgewidth=2, label="random, at the same rate")
        axes.plot(
            baselines["always"][rate], baselines["always"][measure], "s", color=palette.INK, label="always alerting"
        )
        axes.axhline(
            baselines["truth"][measure], color=palette.INK, linestyle="--", linewidth=1, label="reads the truth"
        )
    axes.set_xlabel(TITLES[rate])
    axes.set_xlim(left=0)
    if measure == "crash_rate":
        axes.set_ylim(bottom=0)
        axes.yaxis.set_major_formatter(PercentFormatter(1))


def add_measures(report: Report, rows: Sequence[MonitorResult]) -> None:
    report.table(
        measure_table(rows),
        "With 95% intervals from resampling drivers. Alerts are counted over hazard-free time. Detection delay runs "
        "from the start of a lapse of attention to its first alert. Side task kept is relative to no monitor. A hazard "
        "is met safely with no hard swerve and no close call.",
    )


def add_differences(report: Report, rows: Sequence[MonitorResult]) -> None:
    pairs = {row.monitor: row.versus[rows[0].monitor] for row in rows[1:]}
    table = [{"": "Verdict on crashes"} | {monitor: pair.verdict for monitor, pair in pairs.items()}]
    table += [
        {"": title}
        | {
            monitor: in_words(name, pair.differences[name], pair.intervals[name], sign="+")
            for monitor, pair in pairs.items()
        }
        for name, title in TITLES.items()
        if np.nan_to_num([pair.differences[name] for pair in pairs.values()]).any()
    ]
    report.table(table, "With 95% intervals that keep each driver paired. The verdict is that of a sign test at 5%.")
