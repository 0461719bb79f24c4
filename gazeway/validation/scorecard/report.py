"""The scorecard as a page, with the simulated distributions laid over the human ones."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from scipy.stats import lognorm

from gazeway.core import palette
from gazeway.reports.page import Report
from gazeway.validation.scorecard.rows import BUILT_IN, CHECK, FIT, Bench, Distribution, ScorecardRow, display

_KINDS = {
    FIT: ("Fit rows", "The parameters were set to match these, so a match shows only that one set can do it all."),
    CHECK: ("Check rows", "No parameter was fitted to these. They test whether the mechanisms generalise."),
    BUILT_IN: ("Built-in rows", "These restate a mechanism. They guard against regressions, and validate nothing."),
}
_COLUMNS = 3


def scorecard_report(rows: Sequence[ScorecardRow], bench: Bench) -> Report:
    matched = {kind: [row.ok for row in rows if row.kind == kind] for kind in _KINDS}
    tally = ", ".join(f"{sum(oks)} of {len(oks)} {kind} rows" for kind, oks in matched.items())
    figures = "recomputed from the recordings" if bench.data else "the published ones"
    report = Report("How human is the driver?", f"It matches {tally}. The 100-Car figures are {figures}.")
    lines = math.ceil(len(bench.distributions) / _COLUMNS)
    caption = "Where only a human mean and SD are known, the line is a log-normal curve through them."
    with report.figure(caption, 10, 2.6 * lines) as figure:
        for place, distribution in enumerate(bench.distributions):
            _draw(figure.add_subplot(lines, _COLUMNS, place + 1), distribution)
    for kind, (heading, explanation) in _KINDS.items():
        report.heading(heading)
        report.text(explanation)
        shown = [display(row.as_dict()) for row in rows if row.kind == kind]
        report.table([{key: value for key, value in row.items() if key != "kind"} for row in shown])
    return report


def _draw(axes: Axes, distribution: Distribution) -> None:
    human = distribution.human
    values = distribution.simulated
    low, high = np.nanpercentile(np.r_[values, () if human is None else human], [0.5, 99])
    width = math.ceil((high - low) / 2) / 10  # a multiple of 0.1, the step of the recordings
    edges = (np.arange(math.floor(low / width), math.ceil(high / width) + 1) * width - 0.001).tolist()
    axes.hist(values, edges, density=True, color=palette.SKY, label="simulated")
    if human is not None:
        axes.hist(
            human, edges, density=True, histtype="step", color=palette.VERMILION, lw=1.6, label=distribution.other
        )
    elif distribution.human_mean_sd:
        mean, sd = distribution.human_mean_sd
        variance = math.log(1 + (sd / mean) ** 2)
        grid = np.linspace(low, high, 100)
        curve = lognorm.pdf(grid, math.sqrt(variance), scale=mean * math.exp(-variance / 2))
        axes.plot(grid, curve, color=palette.VERMILION, label=distribution.other)
    axes.set_title(distribution.title, fontsize=10)
    axes.set_yticks([])
    axes.legend(fontsize=8)
