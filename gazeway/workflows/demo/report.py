"""The demo's report."""

from collections.abc import Mapping

from matplotlib.ticker import PercentFormatter

from gazeway.reports.page import Report
from gazeway.workflows.assess.report import add_assessment, add_method, verdict
from gazeway.workflows.assess.results import Assessment
from gazeway.workflows.closed_loop.measures import TITLES, in_words
from gazeway.workflows.compare.report import add_measures, headline
from gazeway.workflows.compare.results import Comparison
from gazeway.workflows.evaluate.report import draw_calibration, draw_roc
from gazeway.workflows.evaluate.results import Evaluation

TITLE = "What a driver monitor prevents and costs"
_OTHERS = {
    "takeover": ("safe_share", "In takeover, the automation asks for a takeover before a blocked lane."),
    "lead-braking": ("response_time", "In lead-braking, the lead slows while half the drivers hear a stock ticker."),
}
_NEXT = """\
gazeway assess --monitor default --monitor attend --out assessment
gazeway compare silent-failure --monitor attend --monitor default --tracker vehicle --out comparison
gazeway stress silent-failure --monitor default --out weaknesses
gazeway generate takeover --drivers 200 --out takeovers
gazeway replay takeovers"""


def demo_report(
    assessment: Assessment, comparisons: Mapping[str, Comparison], evaluation: Evaluation, clip: bytes | None, seed: int
) -> Report:
    rows = comparisons["silent-failure"]
    report = Report(TITLE, f"Across {len(assessment[0].hazards)} highway hazards, {verdict(assessment)}")
    report.text(
        "default is the bundled monitor, which reads the gaze and the traffic. euro-ncap is modelled on a published "
        "rule that times looks away. Each has the threshold that fits one budget of alerts. This is a short run of "
        "gazeway assess."
    )
    add_assessment(report, assessment)
    report.heading("Method of the assessment")
    add_method(report, assessment, {})
    report.heading("One hazard: the silent failure")
    report.text(
        "The lead swerves and reveals a deer that the car's sensors miss, while the driver is on the phone. Each "
        f"monitor met the same {rows[0].trials:,} drivers (seed {seed}), at its usual threshold. {headline(rows)}"
    )
    if clip:
        report.image(clip, "image/gif", "A chosen trial: a crash with no monitor, and a near-miss with default.")
    add_measures(report, rows)
    report.heading("Two more scenarios")
    _add_others(report, comparisons)
    report.heading("A distraction estimator, trained just now")
    _add_estimator(report, evaluation)
    report.heading("What to try next")
    report.code(_NEXT)
    return report


def _add_others(report: Report, comparisons: Mapping[str, Comparison]) -> None:
    captions = (setting for _, setting in _OTHERS.values())
    with report.figure(f"{' '.join(captions)} Bars are 95% intervals.", height=2.4) as figure:
        for axes, (name, (measure, _)) in zip(figure.subplots(1, 2), _OTHERS.items(), strict=True):
            for place, row in enumerate(comparisons[name]):
                axes.plot(row.intervals[measure], [place, place], color="C0")
                axes.plot(row[measure], place, "o", color="C0")
                label = in_words(measure, row[measure], (0, 0))
                axes.annotate(label, (row[measure], place), (0, 6), textcoords="offset points", ha="center")
            names = [f"{row.monitor}\n{row.alerts_per_hour:.0f} alerts/h" for row in comparisons[name]]
            axes.set_yticks(range(len(names)), names)
            if measure == "safe_share":
                axes.locator_params(axis="x", nbins=4, steps=[1, 2, 5, 10])
                axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            axes.set(title=name, xlabel=TITLES[measure], ylim=(len(names) - 0.5, -0.7))


def _add_estimator(report: Report, evaluation: Evaluation) -> None:
    low, high = evaluation.intervals["balanced_accuracy"]
    report.text(
        "It tells from eye movements and steering whether a driver in lead-braking is listening to the ticker. On "
        f"{evaluation.drivers} simulated drivers that it never saw, its balanced accuracy is "
        f"{evaluation.balanced_accuracy:.0%} ({low:.0%} to {high:.0%}), where guessing gives 50%. It is the new "
        "estimator in the figure above."
    )
    with report.figure(
        "Hits against false alarms, and whether its probabilities can be taken at their word."
    ) as figure:
        left, right = figure.subplots(1, 2)
        draw_roc(left, evaluation.predictions)
        draw_calibration(right, evaluation.predictions)
