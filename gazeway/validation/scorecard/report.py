"""The scorecard as a page, with the simulated distributions laid over the human ones."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from scipy.stats import lognorm

from gazeway.core import palette
from gazeway.reports.page import Report
from gazeway.validation.laws.report import add_laws
from gazeway.validation.scorecard.rows import BUILT_IN, CHECK, FIT, Bench, Distribution, RowKind, Score, display

_KINDS = {
    FIT: ("Fit rows", "The parameters were set to match these, so a match shows only that one set can do it all."),
    CHECK: ("Check rows", "No parameter was fitted to these. They test whether the mechanisms generalise."),
    BUILT_IN: ("Built-in rows", "These restate a mechanism. They guard against regressions, and validate nothing."),
}
_TALLIES = {
    FIT: "It matches {} of {} human figures that it was fitted to.",
    CHECK: "It matches {} of {} human figures that it was not fitted to.",
    BUILT_IN: "It passes {} of {} checks that restate a mechanism.",
    RowKind.LAW: "It obeys {} of {} laws of common sense.",
}
_SHOWN = ("name", "verdict", "simulated", "human", "interval", "meaning", "source")  # a phone shows the first few
_COLUMNS = 3


def scorecard_report(rows: Sequence[Score], bench: Bench) -> Report:
    by_kind = {kind: own for kind in RowKind if (own := [row for row in rows if row.kind == kind])}
    tallies = " ".join(_TALLIES[kind].format(sum(row.ok for row in own), len(own)) for kind, own in by_kind.items())
    figures = "recomputed from the recordings" if bench.data else "the published ones"
    report = Report("How human is the driver?", f"{tallies} The 100-Car figures are {figures}.")
    if laws := by_kind.pop(RowKind.LAW, []):
        add_laws(report, laws)
    if lines := math.ceil(len(bench.distributions) / _COLUMNS):
        report.heading("Simulated and human distributions")
        caption = "Where only a human mean and SD are known, the line is a log-normal curve through them."
        with report.figure(caption, 10, 2.6 * lines) as figure:
            for place, distribution in enumerate(bench.distributions):
                _draw(figure.add_subplot(lines, _COLUMNS, place + 1), distribution)
    for kind, own in by_kind.items():
        heading, explanation = _KINDS[kind]
        report.heading(heading)
        report.text(explanation)
        report.table([{key.capitalize(): shown[key] for key in _SHOWN} for shown in map(display, own)])
    return report


def _draw(axes: Axes, distribution: Distribution) -> None:
    human = distribution.human
    values = distribution.simulated
    axes.set_title(distribution.title, fontsize=10)
    axes.set_yticks([])
    if not len(values):
        return
    low, high = np.nanpercentile(np.r_[values, () if human is None else human], [0.5, 99])
    width = max(math.ceil((high - low) / 2), 1) / 10  # a multiple of 0.1, the step of the recordings
    edges = (np.arange(math.floor(low / width), math.floor(high / width) + 2) * width - 0.001).tolist()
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
    axes.legend(fontsize=8)
