"""The report of a stress test: where the monitor breaks, and its worst cases."""

import math
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gazeway.core import palette
from gazeway.reports.page import Report
from gazeway.workflows.closed_loop.measures import in_words
from gazeway.workflows.compare.comparison import NOTABLE_FALLBACK
from gazeway.workflows.compare.report import SIMULATED
from gazeway.workflows.stress.results import ConditionResult, StressResult

COLUMNS = 3
_UNITS = {
    "tracker.jitter": "degrees",
    "tracker.bias": "degrees",
    "tracker.loss_rate": "bursts/s",
    "tracker.latency": "s",
    "tracker.frame_rate": "Hz",
    "tracker.loss_duration": "s",
    "driver.phone_stay": "s",
}


def stress_report(result: StressResult) -> Report:
    monitor = result.monitor
    baseline = result.baseline
    weaknesses = result.weaknesses
    report = Report(
        f"Where {monitor} fails in the scenario {result.scenario}",
        summary(result),
    )
    if result.max_crash_rate is not None:
        report.text(f"The limit was {result.max_crash_rate:.1%}: {'passed' if result.passed else 'failed'}.")
    if not any(row.crashes for row in [*result.sweeps, *result.found]):
        report.text("No trial ended in a crash, so this run is uninformative. Try a harder scenario or wider ranges.")
    if weaknesses:
        report.heading("Weaknesses")
        caption = "Conditions with more crashes than the scenario as given, by a paired sign test at 5% over all."
        report.table([condition_line(row) for row in weaknesses], caption)
    for group, rows in groupby(result.sweeps, attrgetter("group")):
        report.heading(group)
        _add_sweeps(report, list(rows), baseline, monitor)
    _add_search(report, result)
    report.heading("Worst cases")
    for case in result.worst_cases:
        report.text(f"A crash at {case.impact_speed:.1f} m/s after {case.time:.1f} s, with {case.condition}.")
        if len(case.settings) > 1 and all(row.condition != case.condition for row in result.found):
            report.text(", ".join(f"{key} = {value}" for key, value in case.settings.items()))
        report.code(str(case.replay))
    if not result.worst_cases:
        report.text("Neither the weaknesses nor the worst candidates, on other drivers, had an avoidable crash.")
    report.heading("Method")
    report.text(f"Each condition ran the same {baseline.trials:,} trials (seed {result.seed}). {SIMULATED}")
    return report


def summary(result: StressResult) -> str:
    baseline = result.baseline
    return (
        f"In the scenario as given, {baseline.crash_rate:.1%} of trials end in a crash, against "
        f"{baseline.unmonitored_crash_rate:.1%} with no monitor. Conditions that make that clearly worse: "
        f"{len(result.weaknesses)} of {len(result.sweeps)}. In the worst one, {result.worst_condition}, "
        f"{result.worst_crash_rate:.1%} crash or are left stranded."
    )


def condition_line(row: ConditionResult) -> dict[str, str]:
    return {
        "Condition": row.condition,
        "Crash rate": in_words("crash_rate", row.crash_rate, row.intervals["crash_rate"]),
        "No monitor": f"{row.unmonitored_crash_rate:.1%}",
        "Avoidable": f"{row.avoidable_rate:.1%}",
        "Stranded": f"{row.stranded_rate:.1%}",
        "Alerts/h": f"{row.alerts_per_hour:.0f}",
        "Needless interventions/h": f"{row.needless_interventions_per_hour:.1f}",
    }


def _panels(figure: Figure, count: int) -> list[Axes]:
    grid = figure.subplots(math.ceil(count / COLUMNS), COLUMNS, sharey=True, squeeze=False)
    for spare in grid.flat[count:]:
        spare.set_visible(False)
    grid[0, 0].yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    grid[0, 0].yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    return list(grid.flat[:count])


def _add_sweeps(report: Report, rows: Sequence[ConditionResult], baseline: ConditionResult, monitor: str) -> None:
    sweeps = {axis: list(own) for axis, own in groupby(rows, attrgetter("axis"))}
    caption = "Crash rates with 95% intervals. The second number under a condition is the monitor's alerts an hour."
    with report.figure(caption, height=0.5 + 2.5 * math.ceil(len(sweeps) / COLUMNS)) as figure:
        panels = _panels(figure, len(sweeps))
        for axes, (axis, own) in zip(panels, sweeps.items(), strict=True):
            places = np.arange(len(own))
            style = "" if isinstance(own[0].value, str) else "-"
            axes.plot([row.unmonitored_crash_rate for row in own], f"s{style}", color=palette.GREY, label="no monitor")
            axes.vlines(places, *np.transpose([row.intervals["crash_rate"] for row in own]), color=palette.BLUE)
            axes.plot([row.crash_rate for row in own], f"o{style}", color=palette.BLUE, label=monitor)
            axes.axhline(baseline.crash_rate, color=palette.BLUE, linestyle=":", label=f"{monitor}, as given")
            axes.set_xticks(places, [_tick(row) for row in own], fontsize=8)
            axes.set(title=_with_unit(axis), xlim=(-0.5, len(own) - 0.5))
        panels[0].set_ylim(bottom=0)
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper left", ncols=3)
    if fell_back := [
        f"{row.condition} ({row.fallback_share:.0%})" for row in rows if row.fallback_share >= NOTABLE_FALLBACK
    ]:
        report.text(f"{monitor} said that it had no usable gaze, for this share of the time: {', '.join(fell_back)}.")


def _with_unit(key: str) -> str:
    return f"{key}, {_UNITS[key]}" if key in _UNITS else key


def _tick(row: ConditionResult) -> str:
    value = row.value.replace(" ", "\n") if isinstance(row.value, str) else f"{row.value:g}"
    return f"{value}\n{row.alerts_per_hour:.0f}/h"


def _add_search(report: Report, result: StressResult) -> None:
    report.heading("Search for avoidable crashes")
    report.text(
        "A crash is avoidable if the same person in the same traffic does not crash when attentive, with no side task "
        "and no monitor. The search changes all of these settings at once, and moves towards more of such crashes."
    )
    tried = result.search
    ranges = result.ranges
    rates = [each.avoidable_rate for each in tried]
    colours = [palette.VERMILION if rank < len(result.found) else palette.BLUE for rank in range(len(tried))]
    caption = "The share of trials with an avoidable crash, for each candidate, across each range. The worst are red."
    with report.figure(caption, height=1.8 * math.ceil(len(ranges) / COLUMNS)) as figure:
        for axes, (key, ends) in zip(_panels(figure, len(ranges)), ranges.items(), strict=True):
            axes.scatter([each.settings[key] for each in tried], rates, 14, colours, clip_on=False)
            axes.set(title=_with_unit(key), xlim=ends)
        axes.set_ylim(bottom=0)
    report.table(
        [condition_line(row) for row in result.found], "The worst candidates, measured again on other drivers."
    )
    report.table(
        [{"Setting": _with_unit(key)} | {row.condition: row.settings[key] for row in result.found} for key in ranges],
        "Their settings.",
    )
