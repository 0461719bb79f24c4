"""The laws in the report: a line for each series, and a table of those that break a law."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from gazeway.core import palette
from gazeway.reports.page import Report
from gazeway.validation.laws.law import by_series, series_in_words
from gazeway.validation.scorecard.rows import LawCell, Score

_COLUMNS = 3
_LEAST_TOP = 0.03  # of the vertical axis


def add_laws(report: Report, laws: Sequence[Score]) -> None:
    report.heading("Laws")
    report.text(
        "These are common sense, and their limits are assumed. Each is tried over its whole range. A cell is one "
        "combination of conditions."
    )
    report.table(
        [
            {"Law": law.name, "Verdict": "ok" if law.ok else "MISS", "Result": f"{law.simulated:g} {law.meaning}"}
            for law in laws
        ]
    )
    panels = [
        (law, factor, [cell for cell in law.cells or () if cell.factor == factor])
        for law in laws
        for factor in dict.fromkeys(cell.factor for cell in law.cells or ())
    ]
    lines = math.ceil(len(panels) / _COLUMNS)
    caption = "Each line is one situation. Red ones break the law, at the crosses. Dashes are limits."
    with report.figure(caption, 10, 2.4 * lines) as figure:
        for place, (law, factor, cells) in enumerate(panels):
            axes = figure.add_subplot(lines, _COLUMNS, place + 1)
            _draw(axes, cells)
            axes.set_title(law.name, fontsize=10)
            axes.set_xlabel(factor, fontsize=9)
            axes.set_ylabel(f"share that {law.measure}", fontsize=9)
    for law in laws:
        if broken := [line for line in series_in_words(law.cells or []) if line.pop("verdict") != "ok"]:
            report.table(broken, f"The series that break {law.name}.")


def _draw(axes: Axes, cells: Sequence[LawCell]) -> None:
    for own in by_series(cells):
        levels = [cell["level"] for cell in own]
        colour = palette.BLUE if all(cell.ok for cell in own) else palette.VERMILION
        axes.plot(levels, [cell.value for cell in own], ".-", color=colour, alpha=0.6, linewidth=1, clip_on=False)
        for cell in own:
            if not cell.ok:
                axes.plot(cell.level, cell.value, "x", color=palette.VERMILION, clip_on=False)
        if not any(math.isnan(cell.limit) for cell in own):
            axes.plot(levels, [cell.limit for cell in own], "--", color=palette.GREY, linewidth=1)
    axes.set_ylim(0, max(axes.get_ylim()[1], _LEAST_TOP))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.locator_params("y", nbins=3, steps=[1, 2, 5, 10])
    axes.tick_params(labelsize=8)
    if isinstance(cells[0].level, str):
        for name in axes.get_xticklabels():
            name.set(rotation=40, ha="right", rotation_mode="anchor")
