"""The report of `fit-gaze`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gazeway.analysis.sequences.behaviours import MOST_STEPS, GazeFit
from gazeway.core import palette
from gazeway.core.records import Array
from gazeway.reports.page import Report
from gazeway.workflows.fit_gaze.figures import draw_clusters, draw_dendrogram, draw_hmms

_SIDES = {"away": "Away from the road", "road": "On the road"}


def gaze_report(
    fit: GazeFit, summary: Mapping[str, Any], real: Mapping[str, Array], generated: Mapping[str, Array]
) -> Report:
    report = Report(
        "Gaze model",
        f"{len(fit.model.behaviours)} behaviours, fitted at {summary['rate']:g} Hz to {summary['trials']:,} trials of "
        f"{summary['drivers']:,} drivers: {summary['hours']:.2g} hours; gaze unknown for {summary['missing']:.1%}.",
    )
    report.heading("Glance lengths")
    if summary["checked_on"] == "its own data":
        report.text(
            "There is too little data to hold any out, so this check is on the model's own data and flatters it."
        )
    else:
        report.text(
            f"For this check a second model was fitted to three quarters, and compared with {summary['checked_on']}."
        )
    _add_lengths(report, summary["ks"], real, generated)
    report.heading("Behaviours")
    add_behaviours(report, fit)
    if summary["fitted_to_sample"]:
        report.text(f"Each HMM was fitted to a random sample of at most about {MOST_STEPS:,} steps.")
    if summary["form"] == "chained":
        report.text(
            "The clusters start the fit. The model is then refined on whole trials, so its behaviours can differ."
        )
    report.heading("Hidden Markov models")
    add_hmms(report, fit, summary["state_counts"])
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
    rows = -(-len(model.behaviours) // 4)
    with report.figure(
        "Index plots: a row for each window, up to 150 of each cluster.", height=3.2 * rows + 0.7
    ) as figure:
        draw_clusters(figure, fit)
    with report.figure("The top of the tree. Each leaf gives its number of windows.", height=3) as figure:
        draw_dendrogram(figure, fit)


def add_hmms(report: Report, fit: GazeFit, state_counts: Sequence[Mapping[str, Any]]) -> None:
    model = fit.model
    rows = -(-len(model.behaviours) // 2)
    caption = (
        "A circle is a hidden state, coloured by what it emits, or the whole chain of one area. Beside it stand its "
        "mean stay and its share of time. An arrow gives the probability of going there next; rare ones are left out."
    )
    with report.figure(caption, height=3.9 * rows + 0.5) as figure:
        draw_hmms(figure, model)
    table = [
        {"Behaviour": name, "Share of time": f"{share:.0%}"}
        | {f"to {other}": f"{chance:.2f}" for other, chance in zip(model.names, row, strict=True)}
        for name, share, row in zip(model.names, model.shares, model.switching, strict=True)
    ]
    report.table(table, f"Switching: the probability of each behaviour {model.window:g} s later.")
    if state_counts:
        by_count: dict[int, dict[str, Any]] = {}
        for row in state_counts:
            accuracy = "n/a" if np.isnan(row["accuracy"]) else f"{row['accuracy']:.0%}"
            cells = by_count.setdefault(row["states"], {"States": row["states"]})
            cells[row["behaviour"]] = f"{row['bic']:,.0f}; {accuracy}"
        report.table(
            list(by_count.values()),
            "BIC in training (lower is better); and balanced accuracy at returning held-out windows to their cluster.",
        )


def _add_lengths(report: Report, ks: Mapping[str, float], real: Mapping[str, Array], made: Mapping[str, Array]) -> None:
    caption = (
        "Stays whose start and end were both seen. Generated trials have the real ones' lengths and gaps. "
        "The Kolmogorov-Smirnov (KS) distance is the largest gap between the curves."
    )
    rows = []
    with report.figure(caption, height=3.2) as figure:
        for axes, (side, title) in zip(figure.subplots(1, 2, sharey=True), _SIDES.items(), strict=True):
            for name, lengths, colour in (
                ("real", real[side], palette.INK),
                ("generated", made[side], palette.VERMILION),
            ):
                if len(lengths):
                    axes.ecdf(lengths, label=name, color=colour)
                    axes.set_xlim(0, max(np.quantile(lengths, 0.98), 1))
                    axes.legend(loc="lower right")
                    row = {"Stays": f"{title}, {name}", "Median, s": np.median(lengths)}
                    row |= {"95th percentile, s": np.quantile(lengths, 0.95), "Over 2 s": f"{np.mean(lengths > 2):.1%}"}
                    rows.append(row | {"Count": f"{len(lengths):,}"})
            axes.set(title=f"{title}: KS distance {ks[side]:.2f}", xlabel="Length, s")
        figure.axes[0].set_ylabel("Share at most this long")
    report.table(rows)
