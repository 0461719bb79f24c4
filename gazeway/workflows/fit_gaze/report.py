"""The report of `fit-gaze`."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from gazeway.analysis.metrics.glance_measures import LONG_GLANCE
from gazeway.analysis.sequences.behaviours import MOST_STEPS, GazeFit
from gazeway.core.records import Array
from gazeway.data.glances import GlanceDefinition
from gazeway.reports.page import Report
from gazeway.workflows.fit_gaze.checks import GlanceLengths
from gazeway.workflows.fit_gaze.figures import (
    CLUSTERS_ACROSS,
    HMMS_ACROSS,
    MOST_ROWS,
    draw_clusters,
    draw_dendrogram,
    draw_hmms,
    draw_lengths,
)
from gazeway.workflows.fit_gaze.summary import OWN_DATA, GazeSummary, StateCount, ks_in_words

_SIDES = {"away": "Away from the road", "road": "On the road"}


def gaze_report(fit: GazeFit, summary: GazeSummary, lengths: GlanceLengths, glance: GlanceDefinition) -> Report:
    report = Report(
        "Gaze model",
        f"{len(fit.model.behaviours)} behaviours, fitted at {summary.rate:g} Hz to {summary.trials:,} trials of "
        f"{summary.drivers:,} drivers: {summary.hours:.2g} hours; gaze lost for {summary.missing:.1%}.",
    )
    report.heading("Looks away from the road")
    report.text(summary.looks_away.verdict)
    report.text(f"{glance} The generated trials are as long as the real ones.")
    report.heading("Glance lengths")
    if summary.checked_on == OWN_DATA:
        report.text(
            "There is too little data to hold any out, so this check is on the model's own data and flatters it."
        )
    else:
        report.text(
            "For this check a second model was fitted to three quarters of the data, and compared with "
            f"{summary.checked_on}."
        )
    _add_lengths(report, summary.ks, lengths)
    report.heading("Behaviours")
    report.text("A behaviour's name gives its share of time on the road, and the area that it looks at most besides.")
    add_behaviours(report, fit)
    if summary.fitted_to_sample:
        report.text(f"Each HMM was fitted to a random sample of at most about {MOST_STEPS:,} steps.")
    if summary.form == "chained":
        report.text(
            "The clusters start the fit. The model is then refined on whole trials, so its behaviours can differ."
        )
    report.heading("Hidden Markov models")
    add_hmms(report, fit, summary.state_counts)
    return report


def add_behaviours(report: Report, fit: GazeFit) -> None:
    model = fit.model
    clustered = len(fit.clustering.sample)
    text = f"The scan paths were cut into {len(fit.windows):,} windows of {model.window:g} s"
    if clustered < len(fit.windows):
        report.text(
            f"{text}. To bound memory, a random sample of {clustered:,} was clustered by optimal matching, "
            "and the others were assigned to the nearest cluster."
        )
    else:
        report.text(f"{text}, which were clustered by optimal matching.")
    rows = math.ceil(len(model.behaviours) / CLUSTERS_ACROSS)
    with report.figure(
        f"Index plots: a row for each window, up to {MOST_ROWS} of each cluster.",
        height=3.2 * rows + 0.7,
        name="clusters",
    ) as figure:
        draw_clusters(figure, fit)
    with report.figure(
        "The top of the tree. Each leaf gives its number of windows.", height=3, name="dendrogram"
    ) as figure:
        draw_dendrogram(figure, fit)


def add_hmms(report: Report, fit: GazeFit, state_counts: Sequence[StateCount]) -> None:
    model = fit.model
    rows = math.ceil(len(model.behaviours) / HMMS_ACROSS)
    caption = (
        "A circle is a hidden state, or all the states of one area, with its mean duration and its share of time. Its "
        "colours are the areas looked at. An arrow gives the probability of going there next; rare ones are left out."
    )
    with report.figure(caption, height=3.9 * rows + 0.5, name="hmms") as figure:
        draw_hmms(figure, model)
    table = [
        {"Behaviour": name, "Share of time": f"{share:.0%}"}
        | {f"to {other}": f"{chance:.2f}" for other, chance in zip(model.names, row, strict=True)}
        for name, share, row in zip(model.names, model.shares, model.switching, strict=True)
    ]
    report.table(table, f"Switching: the probability of each behaviour {model.window:g} s later.")
    if state_counts:
        by_count: dict[int, dict[str, object]] = {}
        for row in state_counts:
            accuracy = "n/a" if np.isnan(row.accuracy) else f"{row.accuracy:.0%}"
            cells = by_count.setdefault(row.states, {"States": row.states})
            cells[row.behaviour] = f"{row.bic:,.0f}; {accuracy}"
        report.table(
            list(by_count.values()),
            "BIC in training (lower is better); and balanced accuracy at returning held-out windows to their cluster.",
        )


def _add_lengths(report: Report, ks: Mapping[str, float], lengths: GlanceLengths) -> None:
    caption = (
        "Glances on and off the road whose start and end were both seen. Generated trials have the real ones' lengths "
        "and lost data. The Kolmogorov-Smirnov (KS) distance is the largest gap between the curves."
    )
    rows = []
    with report.figure(caption, height=3.2, name="lengths") as figure:
        for axes, (side, title) in zip(figure.subplots(1, 2, sharey=True), _SIDES.items(), strict=True):
            curves = {"real": lengths.real[side], "generated": lengths.generated[side]}
            draw_lengths(axes, curves)
            axes.set(title=f"{title}: KS distance {ks_in_words(ks[side])}", xlabel="Length, s")
            rows += [_length_row(f"{title}, {name}", seconds) for name, seconds in curves.items() if len(seconds)]
        figure.axes[0].set_ylabel("Share at most this long")
    report.table(rows)


def _length_row(name: str, seconds: Array) -> dict[str, object]:
    return {
        "Glances": name,
        "Median, s": np.median(seconds),
        "95th percentile, s": np.quantile(seconds, 0.95),
        "Over 2 s": f"{np.mean(seconds > LONG_GLANCE):.1%}",
        "Count": f"{len(seconds):,}",
    }
