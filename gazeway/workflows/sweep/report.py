"""The report of a sweep: each measure as lines or heat maps, and the summary as a table."""

import math
from collections.abc import Mapping, Sequence
from textwrap import fill, shorten
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from gazeway.core import palette
from gazeway.core.records import Array
from gazeway.reports.page import Report
from gazeway.scenarios import Scenario
from gazeway.workflows.closed_loop.measures import TITLES, in_words
from gazeway.workflows.sweep.crash_maps import HEAT, MOST_MAPS, draw_crash_maps, map_titles, maps_height
from gazeway.workflows.sweep.grid import CASE, describe, is_numeric, label
from gazeway.workflows.sweep.tables import SweepRow

MEASURES = ("crash_rate", "alerts_per_hour", "impact_speed", "min_ttc", "response_time")
MOST_LINES = 5  # a second factor with more values makes a heat map
MOST_PANELS = 24
MOST_TABLE_ROWS = 200
MOST_TICKS = 12
PANEL_COLUMNS = 3
MOST_REPLAYS = 2000
MOST_PLOTTED = 200_000  # combinations of all factors' values


class Factor(NamedTuple):
    """A varied setting, or the monitor."""

    name: str
    values: list[Any]  # in the order given, or rising if they are numbers
    places: list[int]  # of each row's value among them


def sweep_report(
    rows: Sequence[SweepRow],
    scenario: Scenario,
    settings: Mapping[str, object],
    seed: int,
    axes: Sequence[str] = (),
    notes: Sequence[str] = (),
) -> Report:
    """`axes` are the two settings of its crash maps, if it has any."""
    report = Report(f"Sweep of {scenario.name}", _headline(rows))
    factors = _factors(rows)
    if axes:
        _add_crash_maps(report, rows, axes)
    combinations = math.prod(len(each.values) for each in factors)
    is_plotted = combinations <= MOST_PLOTTED and (not axes or len(factors) <= 3)
    for measure in shown_measures(rows)[bool(axes) :] if is_plotted else ():  # the first is the crash rate
        report.heading(TITLES[measure])
        _add_plots(report, rows, factors, measure)
    report.heading("Summary")
    more = f" These are the first {MOST_TABLE_ROWS} of {len(rows):,} rows." * (len(rows) > MOST_TABLE_ROWS)
    report.table(
        summary_in_words(rows)[:MOST_TABLE_ROWS], f"With 95% intervals.{more} summary.csv holds every measure."
    )
    if notes:
        report.heading("What has no effect, or differs from the file")
        report.code("\n".join(notes))
    report.heading("Method")
    fixed = f", with {describe(settings)}" if settings else ""
    report.text(
        f"{scenario.description} Each cell ran {rows[0].trials:,} trials on the same simulated drivers (seed {seed})"
        f"{fixed}. Intervals come from resampling drivers. Cells share their drivers, so a difference between two is "
        "more certain than their intervals suggest."
    )
    _add_replays(report, rows)
    return report


def _add_crash_maps(report: Report, rows: Sequence[SweepRow], axes: Sequence[str]) -> None:
    pooled = [key for key in rows[0].settings if key not in (*axes, CASE)]
    caption = "The percentage of trials that end in a crash; grey was not run."
    caption += f" Each square pools the values of {', '.join(pooled)}." * bool(pooled)
    caption += f" These are the first {MOST_MAPS} maps." * (len(set(map_titles(rows))) > MOST_MAPS)
    report.heading("Crash maps")
    with report.figure(caption, height=maps_height(rows)) as figure:
        draw_crash_maps(figure, rows, *axes)


def _add_replays(report: Report, rows: Sequence[SweepRow]) -> None:
    ranked = sorted((row for row in rows if row.replay), key=lambda row: -row.crash_rate)
    if ranked:
        report.heading("Replay a cell")
        report.text(
            "Each command shows a cell's hardest crash, or else its closest call. Run it where the sweep ran. "
            f"The cells with the most crashes come first, up to {MOST_REPLAYS:,}; summary.csv has all."
        )
        report.code(
            "\n\n".join(f"# {_place(row)}: {row.crash_rate:.0%}\n{row.replay}" for row in ranked[:MOST_REPLAYS])
        )


def _place(row: SweepRow) -> str:
    return " ".join(describe(row.settings | {"monitor": row.monitor}).split())


def shown_measures(rows: Sequence[SweepRow]) -> list[str]:
    return [name for name in MEASURES if name == "crash_rate" or np.nan_to_num([row[name] for row in rows]).any()]


def summary_in_words(rows: Sequence[SweepRow]) -> list[dict[str, str]]:
    measures = shown_measures(rows)
    keys = dict.fromkeys(key for row in rows for key in row.settings)
    return [
        {key: label(row.settings.get(key, "")) for key in keys}
        | {"Monitor": row.monitor}
        | {TITLES[name]: in_words(name, row[name], row.intervals[name]) for name in measures}
        for row in rows
    ]


def _headline(rows: Sequence[SweepRow]) -> str:
    def rate_and_place(row: SweepRow) -> str:
        monitor = {"monitor": row.monitor} if len({row.monitor for row in rows}) > 1 else {}
        return f"{row.crash_rate:.1%} ({describe(row['settings'] | monitor)})"

    ranked = sorted(rows, key=lambda row: row.crash_rate)
    if ranked[0].crash_rate == ranked[-1].crash_rate:
        return f"In every cell, {ranked[0].crash_rate:.1%} of trials end in a crash."
    return f"The crash rate runs from {rate_and_place(ranked[0])} to {rate_and_place(ranked[-1])}."


def _factors(rows: Sequence[SweepRow]) -> list[Factor]:
    """The first is the horizontal axis, the second the lines or the vertical axis, and the rest the panels."""
    factors = [_factor(key, [row.settings.get(key) for row in rows]) for key in rows[0].settings]
    if len(set(map_titles(rows))) > len({row.settings.get(CASE) for row in rows}) or not factors:
        factors.append(_factor("monitor", [row.monitor for row in rows]))
    return [each for each in factors if len(each.values) > 1] or factors[:1]


def _factor(name: str, given: list[Any]) -> Factor:
    if not is_numeric(given):
        given = [label(value) for value in given]
    values = sorted(set(given)) if is_numeric(given) else list(dict.fromkeys(given))
    place_of = {value: place for place, value in enumerate(values)}
    return Factor(name, values, [place_of[value] for value in given])


def _add_plots(report: Report, rows: Sequence[SweepRow], factors: list[Factor], measure: str) -> None:
    across, series, *facets = factors if len(factors) > 1 else [*factors, Factor("", [""], [0] * len(rows))]
    # Axes: the facets, the series, the horizontal axis, and (value, low, high).
    ordered = [*facets, series, across]
    figures = np.full([*(len(each.values) for each in ordered), 3], np.nan)
    figures[tuple(each.places for each in ordered)] = [[row[measure], *row.intervals[measure]] for row in rows]
    panels = list(np.ndindex(figures.shape[:-3]))
    as_lines = len(series.values) <= MOST_LINES
    caption = "With 95% intervals." if as_lines else "Darker is higher; grey has no value."
    caption += f" These are the first {MOST_PANELS} of {len(panels):,} panels." * (len(panels) > MOST_PANELS)
    panels = panels[:MOST_PANELS]
    columns = min(len(facets[-1].values), PANEL_COLUMNS) if facets else 1
    lines = math.ceil(len(panels) / columns)
    scale = Normalize(0, np.nanmax(figures[..., 0]) or 1)
    with report.figure(caption, height=0.8 + 2.8 * lines) as figure:
        grid = figure.subplots(lines, columns, sharey=True, squeeze=False).ravel()
        for unused in grid[len(panels) :]:
            unused.remove()
        for axes, panel in zip(grid, panels, strict=False):
            title = describe({each.name: each.values[place] for each, place in zip(facets, panel, strict=True)})
            axes.set_title(fill(title, 100 // columns), fontsize=9)
            axes.set_xlabel(across.name)
            if as_lines:
                _draw_lines(axes, figures[panel], across, series)
            else:
                _draw_heat_map(axes, figures[panel][..., 0], across, series, scale)
        _add_key(figure, measure, series, as_lines)


def _draw_lines(axes: Axes, figures: Array, across: Factor, series: Factor) -> None:
    numeric = is_numeric(across.values)
    for number, (value, low, high) in enumerate(figures.transpose(0, 2, 1)):
        colour = palette.SERIES[number]
        name = label(series.values[number])
        if numeric:
            axes.plot(across.values, value, ".-", color=colour, label=name)
            axes.fill_between(across.values, low, high, color=colour, alpha=0.15, linewidth=0)
        else:
            side_by_side = np.arange(len(value)) + 0.1 * (number - (len(figures) - 1) / 2)
            axes.plot(side_by_side, value, "o", color=colour, label=name)
            axes.vlines(side_by_side, low, high, color=colour)
    if not numeric:
        axes.set_xticks(*_ticks(across), rotation=20, ha="right")
        axes.set_xlim(-0.5, len(across.values) - 0.5)
    elif len(across.values) <= MOST_TICKS // 2:
        axes.set_xticks(across.values)


def _draw_heat_map(axes: Axes, values: Array, across: Factor, series: Factor, scale: Normalize) -> None:
    axes.imshow(values, cmap=HEAT, norm=scale, origin="lower", aspect="auto")
    axes.set_xticks(*_ticks(across), rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(*_ticks(series))


def _ticks(factor: Factor) -> tuple[range, list[str]]:
    places = range(0, len(factor.values), math.ceil(len(factor.values) / MOST_TICKS))
    values = [factor.values[place] for place in places]
    return places, [f"{value:.4g}" if is_numeric(values) else shorten(value, 40, placeholder="…") for value in values]


def _add_key(figure: Figure, measure: str, series: Factor, as_lines: bool) -> None:
    first = figure.axes[0]
    figure.supylabel(TITLES[measure] if as_lines else series.name, fontsize=10)
    if as_lines and series.name:
        names = [label(value) for value in series.values]
        figure.legend(first.lines, names, title=series.name, loc="outside upper center", ncols=MOST_LINES)
    scale = first if as_lines else figure.colorbar(first.images[0], ax=figure.axes, label=TITLES[measure]).ax
    if measure == "crash_rate":
        scale.yaxis.set_major_formatter(PercentFormatter(1))
