"""The report of a power analysis: the curves, the contrasts, the cells' means and the orders."""

import math
from collections.abc import Mapping
from textwrap import fill

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from gazeway.core import palette
from gazeway.reports.page import Report
from gazeway.workflows.power.participants import Pilot
from gazeway.workflows.power.resampling import STUDIES
from gazeway.workflows.power.results import ContrastPower, PowerAnalysis
from gazeway.workflows.power.wording import amount, contrasts_in_words, missing_values, verdict, with_interval
from gazeway.workflows.sweep.grid import describe, label

MOST_PANELS = 12
MOST_VERDICTS = 3
PANEL_COLUMNS = 2


def power_report(result: PowerAnalysis, pilot: Pilot, settings: Mapping[str, object]) -> Report:
    verdicts = " ".join(verdict(result, each) for each in result.contrasts[:MOST_VERDICTS])
    report = Report(f"Power for {result.measure} in {result.scenario}", verdicts)
    report.text(result.caveat)
    report.heading("Power")
    _add_curves(report, result)
    report.table(
        contrasts_in_words(result),
        f"Participants are the total over all groups that gives {result.target:.0%} power. The model's difference is "
        "the level less its factor's first, with a 95% interval. Within people, d is in standard deviations of the "
        "paired differences.",
    )
    if warning := missing_values(result):
        report.text(warning)
    report.heading("The simulated people")
    cells = [
        {key: label(value) for key, value in cell.settings.items()}
        | {f"Mean {result.measure}": with_interval(result, cell.mean, cell.interval)}
        | ({"Trials without it": f"{cell.missing_share:.0%}"} if warning else {})
        for cell in result.cells
    ]
    report.table(cells, "With 95% intervals.")
    if pilot.design.within:
        _add_orders(report, result, pilot)
    report.heading("Method")
    fixed = f", with {describe(settings)}" if settings else ""
    trials = "one trial" if result.repeats == 1 else f"{result.repeats} trials"
    report.text(
        f"{result.people:,} simulated people (seed {pilot.runner.seed}) each drove {trials} in each condition, in "
        f"every order and group{fixed}. For each curve, {STUDIES:,} studies were drawn from them with replacement. "
        "A contrast within people is tested by a paired t test, and one between people by Welch's, on each "
        f"participant's means. Each test is two-sided at {result.alpha:g}, with no correction for their number."
    )
    return report


def _add_curves(report: Report, result: PowerAnalysis) -> None:
    shown = result.contrasts[:MOST_PANELS]
    columns = min(len(shown), PANEL_COLUMNS)
    rows = math.ceil(len(shown) / columns)
    caption = f"The share of studies that find each contrast. With no effect it should stay near {result.alpha:.0%}."
    if len(shown) < len(result.contrasts):
        caption += f" These are the first {len(shown)} of {len(result.contrasts)}; power.csv holds them all."
    with report.figure(caption, width=7.5, height=0.6 + 2.8 * rows, name="power") as figure:
        grid = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
        for unused in grid[len(shown) :]:
            unused.remove()
        for axes, contrast in zip(grid, shown, strict=False):
            axes.set_title(fill(contrast.contrast, 80 // columns), fontsize=10)
            _draw_curve(axes, result, contrast)
        figure.supylabel("Power", fontsize=10)


def _draw_curve(axes: Axes, result: PowerAnalysis, contrast: ContrastPower) -> None:
    marker = "o" if len(contrast.participants) == 1 else ""
    axes.axhline(result.target, color=palette.MIST)
    if contrast.effect_from != "none":
        owner = "Your" if contrast.effect_from == "user" else "The model's"
        name = f"{owner} effect, {amount(result, contrast.effect, '+')}"
        axes.plot(contrast.participants, contrast.power, color=palette.BLUE, marker=marker, label=name)
    axes.plot(contrast.participants, contrast.false_positive_rate, color=palette.GREY, marker=marker, label="No effect")
    if contrast.needed:
        reached = (contrast.needed, contrast.power[contrast.participants.index(contrast.needed)])
        axes.plot(*reached, "o", color=palette.BLUE)
        axes.annotate(str(contrast.needed), reached, (6, -12), textcoords="offset points")
    axes.set(xlabel="Participants", xlim=(0, None), ylim=(0, 1.03))
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(fontsize=9)


def _add_orders(report: Report, result: PowerAnalysis, pilot: Pilot) -> None:
    design = pilot.design
    names = [", ".join(map(label, condition.values())) for condition in design.conditions]
    rows = [[str(number), *(names[each] for each in order)] for number, order in enumerate(design.orders, 1)]
    rows.append([f"Mean {result.measure}", *(amount(result, mean) for mean in result.mean_by_position)])
    head = ["Order", *(f"Position {position + 1}" for position in range(len(names)))]
    rest = f", and wears off during {pilot.rest:g} s of rest between conditions" if pilot.rest else ""
    report.heading("Orders")
    report.table(
        [dict(zip(head, row, strict=True)) for row in rows],
        f"A balanced Latin square over {', '.join(design.within)}. Give each group's participants the orders in turn. "
        f"Habituation to alerts carries over from trial to trial{rest}. Nothing else does.",
    )
