"""The report of `measures`."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gazeway.analysis.metrics.glance_measures import OFF_ROAD, WHOLES
from gazeway.analysis.metrics.windows import Windowing
from gazeway.core import palette
from gazeway.data.glances import GlanceDefinition
from gazeway.reports.page import Report
from gazeway.workflows.measures.conditions import Contrast, PersonMeans, level_name
from gazeway.workflows.measures.summary import CUT_AT_EDGES, AreaSummary, MeasuresSummary, StudyTotals

TITLES = {
    "time_share": "Share of time",
    "glance_rate": "Glances a minute",
    "glance_mean": "Mean glance, s",
    "glance_longest": "Longest glance, s",
    "long_glance_share": "Share over 2 s",
    "lost_share": "Share of gaze lost",
    "gaze_entropy": "Gaze entropy, bits",
    "transition_entropy": "Transition entropy, bits",
    "road_centre_share": "Share on the road centre",
    "fixation_duration": "Mean fixation, s",
    "fixation_yaw": "Fixation yaw, degrees",
    "fixation_pitch": "Fixation pitch, degrees",
    "fixation_sd": "SD of fixations, degrees",
    "pursuit_duration": "Mean pursuit, s",
    "pursuit_distance": "Pursuit distance, degrees",
    "pursuit_speed": "Pursuit speed, degrees/s",
    "pursuit_share": "Share in pursuit",
    "blink_rate": "Blinks a minute",
    "steering_sd": "SD of steering, degrees",
    "steering_error": "Steering error, degrees",
    "steering_entropy": "Steering entropy",
    "lane_sd": "SD of lane position, m",
}
_DRAWN = (  # the first of them that the data have
    *((measure, WHOLES[OFF_ROAD]) for measure in ("time_share", "glance_rate", "glance_mean", "long_glance_share")),
    *((measure, "") for measure in ("lane_sd", "steering_sd", "road_centre_share", "fixation_duration", "blink_rate")),
)
_PANELS = 4
_MOST_LINES = 60  # people drawn in a panel
_MOST_TICKS = 8
_LONGEST_LABEL = 24  # characters on an axis


def measures_report(
    summary: MeasuresSummary, totals: StudyTotals, glance: GlanceDefinition, windowing: Windowing
) -> Report:
    scope = f"{_counted(summary.trials, 'trial')} of {_counted(summary.people, 'person', 'people')}"
    report = Report("Measures", f"{scope}, measured {_spans(windowing)}.")
    if summary.trials_left_out:
        report.text(f"Left out, with nothing to measure in that time: {_counted(summary.trials_left_out, 'trial')}.")
    if summary.areas:
        report.heading("Glances")
        report.text(f"{glance} Gaze is lost for {summary.lost_share:.1%} of the time; shares and rates omit that time.")
        if windowing.length or windowing.event:
            report.text(CUT_AT_EDGES)
        _add_areas(report, summary.areas)
    report.heading("Conditions")
    if summary.conditions:
        _add_conditions(report, totals.means, summary.comparisons)
    else:
        report.text("No column of the trials was found to differ within people. Name a condition with --by.")
    if summary.left_out:
        report.text(f"The data do not allow: {', '.join(summary.left_out)}.")
    for note in summary.notes:
        report.text(note)
    return report


def _counted(count: int, one: str, several: str = "") -> str:
    return f"1 {one}" if count == 1 else f"{count:,} {several or one + 's'}"


def _spans(windowing: Windowing) -> str:
    spans = [f"in windows of {windowing.length:g} s"] if windowing.length else []
    if windowing.event:
        start = f"{abs(windowing.before):g} s {'after' if windowing.before < 0 else 'before'}"
        end = f"{abs(windowing.after):g} s {'before' if windowing.after < 0 else 'after'}"
        spans.append(f"from {start} to {end} {windowing.event}")
    return " ".join(spans) or "whole"


def _label(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…"


def _title(measure: str, area: str | None) -> str:
    return f"{area}: {TITLES[measure].lower()}" if area else TITLES[measure]


def _add_areas(report: Report, areas: Sequence[AreaSummary]) -> None:
    caption = "All trials pooled. A glance on or off the road as a whole, in grey, may cross several areas."
    colours = [palette.GREY if area.level == "whole" else palette.BLUE for area in areas]
    with report.figure(caption, height=0.9 + 0.26 * len(areas), name="areas") as figure:
        panels = figure.subplots(1, 3, sharey=True)
        for axes, measure in zip(panels, ("time_share", "glance_rate", "glance_mean"), strict=True):
            axes.barh(range(len(areas)), [area[measure] for area in areas], color=colours)
            axes.set_title(TITLES[measure])
        panels[0].set_yticks(range(len(areas)), [_label(area.area) for area in areas])
        panels[0].set_ylim(len(areas) - 0.5, -0.5)
    report.table(area_table(areas))


def area_table(areas: Sequence[AreaSummary]) -> list[dict[str, object]]:
    return [
        {"Area": area.area, "Glances": f"{area.glance_count:,}"}
        | {title: area[measure] for measure, title in TITLES.items() if measure in area}
        for area in areas
    ]


def _add_conditions(report: Report, conditions: Mapping[str, PersonMeans], comparisons: Sequence[Contrast]) -> None:
    caption = f"A grey line joins one person's means, for up to {_MOST_LINES} people. Blue is the mean over people."
    with report.figure(caption, height=2.9 * len(conditions), name="conditions") as figure:
        _draw_conditions(figure, conditions)
    report.text(
        "Each person's trials are averaged in each level, and the levels are compared in the people who have both. "
        "Intervals and p-values are those of a paired t-test, with no correction for the number of comparisons."
    )
    for condition in conditions:
        own = [contrast for contrast in comparisons if contrast.condition == condition]
        if not own:
            report.text(f"Nobody has {condition} at the reference level and another, so there is nothing to pair.")
        for level in dict.fromkeys(contrast.level for contrast in own):
            report.heading(f"{condition}: {level} against {own[0].reference}")
            report.table([_contrast_row(contrast) for contrast in own if contrast.level == level])


def _contrast_row(contrast: Contrast) -> dict[str, object]:
    low, high = contrast.interval
    return {
        "Measure": _title(contrast.measure, contrast.area),
        "People": contrast.people,
        f"Mean at {contrast.reference}": contrast.reference_mean,
        f"Mean at {contrast.level}": contrast.mean,
        "Difference": contrast.difference,
        "95% interval": None if np.isnan(low) else f"{low:.3g} to {high:.3g}",
        "p": None if np.isnan(contrast.p) else "< 0.001" if contrast.p < 0.001 else f"{contrast.p:.3f}",
    }


def _draw_conditions(figure: Figure, conditions: Mapping[str, PersonMeans]) -> None:
    grid = figure.add_gridspec(len(conditions), _PANELS)
    for row, (condition, means) in enumerate(conditions.items()):
        known = [column for column in _DRAWN if column in means.table.columns]
        drawn = ([column for column in known if means.table[column].nunique() > 1] or known)[:_PANELS]
        for place, column in enumerate(drawn):
            axes = figure.add_subplot(grid[row, place])
            _draw_people(axes, means, column)
            axes.set_title(_title(*column).replace(": ", ":\n"), fontsize=10)
            axes.set_xlabel(_label(condition))


def _draw_people(axes: Axes, means: PersonMeans, column: tuple[str, str]) -> None:
    levels = means.levels
    by_level = means.table[column].unstack("level")[levels]
    places = np.arange(len(levels))
    axes.plot(places, by_level[:_MOST_LINES].to_numpy().T, ".-", color=palette.GREY, alpha=0.5, linewidth=0.7)
    axes.plot(places, by_level.mean().to_numpy(), "o-", color=palette.BLUE, linewidth=2.2)
    ticks = places[:: -(-len(levels) // _MOST_TICKS)]
    labels = [_label(level_name(levels[place])) for place in ticks]
    is_crowded = sum(map(len, labels)) > _LONGEST_LABEL - 2 * len(labels)
    axes.set_xticks(ticks, labels, rotation=35 * is_crowded, ha="right" if is_crowded else "center")
    axes.set_xlim(-0.3, len(levels) - 0.7)
