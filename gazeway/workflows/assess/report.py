"""The report of an assessment: the ranking, what each monitor costs, each hazard, and whether the verdict holds."""

import math
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any

import numpy as np
from matplotlib.ticker import PercentFormatter

from gazeway.core import palette
from gazeway.reports.page import Report
from gazeway.reports.wording import alerts_an_hour
from gazeway.scenarios import suite
from gazeway.workflows.assess.results import Advantage, AssessedMonitor, Assessment
from gazeway.workflows.closed_loop.measures import in_words
from gazeway.workflows.compare.report import SIMULATED

LOWEST_SHOWN = -0.25  # of the crashes prevented; a bar that goes further is cut short
_COSTS = {
    "alerts_per_hour": "alerts",
    "needless_interventions_per_hour": "interventions",
    "time_lost": "time lost",
}


def assessment_report(rows: Assessment, settings: Mapping[str, Any]) -> Report:
    report = Report("Monitors across the hazard suite", verdict(rows))
    add_assessment(report, rows)
    report.heading("Method")
    add_method(report, rows, settings)
    return report


def verdict(rows: Assessment) -> str:
    """A sentence or two on each named monitor."""
    if math.isnan(rows[0].crashes_prevented):
        return "No trial crashed without a monitor, so there was nothing to prevent."
    sentences = []
    for row in _named(rows):
        standing = (
            "is a bound"
            if row.kind == "bound"
            else "is within the budget"
            if row.within_budget
            else "is over the budget"
        )
        sentences.append(
            f"{row.monitor} prevents {share_in_words(row, 'crashes_prevented')} of crashes at "
            f"{alerts_an_hour(row.alerts_per_hour)}, {standing}, and ranks {row.rank} of {len(rows)}."
        )
    best = min((row for row in rows if row.kind == "baseline"), key=attrgetter("rank"), default=None)
    if best and best.within_budget:
        sentences.append(f"The best baseline within the budget, {best.monitor}, prevents {best.crashes_prevented:.0%}.")
    return " ".join(sentences)


def ranking_table(rows: Assessment) -> list[dict[str, Any]]:
    return [
        {
            "Rank": row.rank,
            "Monitor": row.monitor,
            "Crashes prevented": share_in_words(row, "crashes_prevented"),
            "Budget": _standing(row),
            "Alerts/h": f"{row.alerts_per_hour:.1f}",
            "Needless interventions/h": f"{row.needless_interventions_per_hour:.1f}",
            "Time lost": f"{max(row.time_lost, 0):.1%}",
            "Threshold": "" if row.threshold is None else f"{row.threshold:.3g}",
        }
        for row in _ranked(rows)
    ]


def advantage_table(rows: Assessment) -> list[dict[str, str]]:
    """Each named monitor against each rival within the budget, and against itself with another driver's gaze."""
    return [
        {
            "Monitor": row.monitor,
            "Against": "itself, with another driver's gaze" if each is row.gaze_worth else each.rival,
            "Fewer crashes": share_in_words(each, "fewer_crashes"),
        }
        | ({"Order holds in": _holds(each), "Most telling assumption": _decider(each)} if rows.draws else {})
        for row in _named(rows)
        for each in [
            *((row.versus or {})[rival.monitor] for rival in _ranked(rows) if rival.within_budget and rival is not row),
            row.gaze_worth,
        ]
        if each
    ]


def hazard_table(rows: Sequence[AssessedMonitor]) -> list[dict[str, str]]:
    return [
        {"Hazard": hazard.hazard, "Crash rate with no monitor": _percent(hazard.unmonitored_crash_rate)}
        | {row.monitor: share_in_words(row.hazards[index], "crashes_prevented") for row in rows}
        for index, hazard in enumerate(rows[0].hazards)
    ]


def add_assessment(report: Report, rows: Assessment) -> None:
    budget = rows.budget
    _add_bars(report, rows)
    report.heading("The ranking")
    report.table(
        ranking_table(rows),
        f"The budget is {budget.alerts_per_hour:g} alerts and {budget.needless_interventions_per_hour:g} needless "
        f"interventions an hour, and {100 * budget.time_lost:g}% of the travel time. Monitors within it rank first. "
        "timer alerts blindly, eyes-off times looks away, fcw warns of a collision ahead, blind-spot holds lane "
        "changes back, and those named always never stop giving one action. truth reads the simulation, and shows the "
        "most that any monitor could prevent.",
    )
    report.heading("Against each rival, and what gaze is worth")
    draws = (
        " A draw repeats the assessment with other plausible values of the driver's assumed parameters. It has few "
        "trials, so close rivals also change places by chance. The last column names the parameter that is most "
        "correlated with the monitor's lead over the draws, and gives that rank correlation."
    )
    report.table(
        advantage_table(rows),
        "The share of a rival's crashes that the monitor does not have, on the same drivers; a negative share "
        "means more crashes. With another driver's gaze, its threshold is fitted to the same budget."
        + draws
        * bool(rows.draws),
    )
    report.heading("Each hazard")
    best = [row for row in _ranked(rows) if row.kind == "baseline" and row.within_budget][:1]
    bounds = [row for row in rows if row.kind == "bound" and not row.versus]
    report.table(
        hazard_table([*_named(rows), *best, *bounds]),
        "The share of crashes prevented, with 95% intervals; n/a where none crashed.",
    )
    report.heading("Everything else that is counted")
    report.table(
        [_other_counts(row) for row in _ranked(rows)],
        "Crashes caused are those in trials that do not crash without the monitor, as a share of the crashes with "
        "none; crashes prevented are net of them. Severity is the square of the impact speed. A stranded trial ends "
        "with the car stopped by the monitor for no reason.",
    )


def add_method(report: Report, rows: Assessment, settings: Mapping[str, Any]) -> None:
    def shares(parts: Mapping[str, float]) -> str:
        return ", ".join(f"{share:.0%} {name}" for name, share in parts.items())

    changes = ", ".join(f"{key} = {value}" for key, value in settings.items())
    report.text(
        f"Version {suite.VERSION} of the suite, with seed {rows.seed}{f' and {changes}' if changes else ''}. Its "
        f"{len(rows[0].hazards)} hazards have equal weights, and {rows[0].trials:,} trials in all. Driving is "
        f"{shares(suite.AUTOMATION_SHARES)}, and side tasks are {shares(suite.SIDE_TASK_SHARES)}. Costs are counted in "
        f"{rows.ordinary_hours:.0f} hours of ordinary driving with harmless look-alikes, and thresholds are fitted on "
        "other drivers. Intervals are 95%, from resampling drivers. A baseline drives only a weighted sample of the "
        f"trials that do not crash without a monitor, so its intervals are wider. {SIMULATED}"
    )


def _add_bars(report: Report, rows: Assessment) -> None:
    ranked = _ranked(rows)
    caption = (
        "The share of crashes prevented, with 95% intervals. Blue is within the budget, and dark blue was named in "
        "this run. Grey is over the budget, or reads the simulation."
    )
    with report.figure(caption, width=7, height=0.7 + 0.3 * len(ranked)) as figure:
        axes = figure.subplots()
        colours = [
            (palette.BLUE if row.versus else palette.SKY) if row.within_budget else palette.MIST for row in ranked
        ]
        places = np.arange(len(ranked))
        axes.barh(places, np.nan_to_num([row.crashes_prevented for row in ranked]), color=colours)
        axes.hlines(places, *np.transpose([row.intervals["crashes_prevented"] for row in ranked]), color=palette.INK)
        for place, row in enumerate(ranked):
            if row.crashes_prevented < LOWEST_SHOWN:
                beside = np.fmax(row.intervals["crashes_prevented"][1], 0) + 0.02
                axes.text(beside, place, f"{row.crashes_prevented:.0%}, off the scale", va="center", fontsize=9)
        axes.axvline(0, color=palette.INK, linewidth=0.8)
        axes.set_yticks(places, [row.monitor for row in ranked])
        axes.set(xlim=(LOWEST_SHOWN, 1), ylim=(len(ranked) - 0.5, -0.5), xlabel="Crashes prevented")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        alerts = axes.secondary_yaxis("right")
        alerts.set_yticks(places, [f"{row.alerts_per_hour:.0f} alerts/h" for row in ranked])
        alerts.tick_params(length=0)
        alerts.spines["right"].set_visible(False)


def _other_counts(row: AssessedMonitor) -> dict[str, str]:
    return {
        "Monitor": row.monitor,
        "Crash rate": _percent(row.crash_rate),
        "Crashes caused": _percent(row.crashes_caused),
        "Severity prevented": _percent(row.severity_prevented),
        "Lane departures": _percent(row.departure_rate),
        "Stranded": _percent(row.stranded_rate),
        "Alerts per hazard": f"{row.alerts_per_hazard:.2f}",
        "Interventions per hazard": f"{row.interventions_per_hazard:.2f}",
        "Side task kept": _percent(row.side_task_kept),
    }


def _named(rows: Assessment) -> list[AssessedMonitor]:
    return [row for row in rows if row.versus]


def _ranked(rows: Assessment) -> list[AssessedMonitor]:
    return sorted(rows, key=attrgetter("rank"))


def _standing(row: AssessedMonitor) -> str:
    if row.kind == "bound":
        return "upper bound"
    return "within" if row.within_budget else f"over: {', '.join(_COSTS[cost] for cost in row.over_budget)}"


def _holds(advantage: Advantage) -> str:
    return "" if advantage.holds is None else f"{advantage.holds:.0%} of draws"


def _decider(advantage: Advantage) -> str:
    if advantage.decided_by is None:
        return ""
    return f"{advantage.decided_by} ({advantage.correlation:+.2f}{'' if advantage.is_clear else ', may be chance'})"


def _percent(share: float) -> str:
    return in_words("crash_rate", share, (0, 0))


def share_in_words(result: Mapping[str, Any], name: str) -> str:
    if math.isnan(result[name]):
        return "n/a"
    low, high = (round(100 * end) if math.isfinite(end) else 0 for end in result["intervals"][name])
    return f"{round(100 * result[name])}%" + f" ({low} to {high})" * (low < high)
