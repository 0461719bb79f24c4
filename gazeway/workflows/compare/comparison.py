"""Compare monitors in closed loop: what each prevents, and what it costs."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gazeway.core.errors import UserError
from gazeway.core.folder import Location
from gazeway.core.progress import say
from gazeway.engine.outcomes import ALERT_REPEAT
from gazeway.engine.plan import Plan, make_plan
from gazeway.scenarios.loading import ScenarioLike, load_scenario, scenario_files
from gazeway.workflows.arguments import GazeLike, with_tracker
from gazeway.workflows.closed_loop.baselines import RandomMonitor
from gazeway.workflows.closed_loop.measures import Measures
from gazeway.workflows.closed_loop.monitor_specs import (
    MonitorsLike,
    MonitorSpec,
    first_unseen_by,
    monitor_spec,
    monitor_specs,
    trained_on,
)
from gazeway.workflows.closed_loop.result_files import flat_table, report_output, write_results
from gazeway.workflows.closed_loop.runs import Run, Runner, habituation
from gazeway.workflows.compare.results import Comparison, CurvePoint, MonitorResult

MONITORS = ("none", "attend", "default")
THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
TABLES = ("compare-summary.csv", "compare-curves.csv", "compare-trials.csv")
NOTABLE_FALLBACK = 0.01  # of the time
NOTABLE_STRANDING = 0.01  # of the trials


def compare(
    scenario: ScenarioLike,
    monitors: MonitorsLike = MONITORS,
    trials: int = 1000,
    seed: int = 0,
    out: Location | None = None,
    *,
    curve: bool | Sequence[float] | None = None,
    study: bool = False,
    settings: Mapping[str, Any] | None = None,
    gaze: GazeLike = None,
    tracker: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
) -> Comparison:
    """Put each monitor in the car with the same drivers and traffic, and measure what it prevents and costs.

    Parameters
    ----------
    scenario
        A bundled name, a TOML file, or a scenario's content.
    monitors
        One monitor, a list, or a dictionary that names them. Each is a name such as "attend@0.7", a saved model's
        path, `module:object`, or an object.
    trials
        How many trials each monitor meets.
    seed
        Decides the drivers and the traffic.
    out
        A folder for report.html, and its tables as CSV.
    curve
        Thresholds at which to run each monitor too, or True for 0.1 to 0.9. The baselines are then run as well. A
        report has the curve unless this is False.
    study
        Run the published study's full-length trials.
    settings
        Changes to the scenario, such as `{"road.lanes": 3}`.
    gaze
        A gaze model, or recordings to replay, or the path of either. By default the bundled models.
    tracker
        The eye tracker: "ideal", "lab", "vehicle", "remote" or "mixed".
    workers, scheduler
        The cores to use, by default all, or the address of a Dask scheduler. They never change the result.
    overwrite
        Whether an earlier result in `out` may be replaced.

    Returns
    -------
    Comparison
        A list with a `MonitorResult` for each monitor, in order. Its `trials` holds each one's table of trials.

    Examples
    --------
    >>> none, attend = gazeway.compare("silent-failure", ["none", "attend"], trials=20)
    >>> attend.alerts_per_hour > none.alerts_per_hour
    True
    """
    chosen = monitor_specs(monitors)
    runner = Runner(trials, seed, workers, scheduler, first_unseen_by(chosen, seed))
    thresholds = _thresholds(out is not None if curve is None else curve)
    runner.check_memory(len(chosen) * (2 + len(thresholds)))
    plan = make_plan(load_scenario(scenario, study, with_tracker(settings, tracker)), gaze, trained_on(chosen))
    inputs = [*scenario_files(scenario, settings), *plan.gaze.files, *(file for each in chosen for file in each.files)]
    output = None if out is None else report_output(out, TABLES, overwrite, inputs)
    silent = next((each for each in chosen if each.is_silent), monitor_spec("none"))
    runs = [Run(plan, each) for each in dict.fromkeys([silent, *chosen])]
    results = runner.run(runs, f"Driving {trials:,} trials of {plan.scenario.name} with each monitor")
    by_name = {run.monitor_spec.name: result for run, result in zip(runs, results, strict=True)}
    unmonitored = results[0].trials
    measures = {each.name: Measures(by_name[each.name].trials, unmonitored) for each in chosen}
    rows = Comparison(
        MonitorResult(
            monitor=name,
            **own.summary(),
            habituation=habituation(by_name[name].plan),
            versus={other: own.versus(measures[other]) for other in measures if other != name},
        )
        for name, own in measures.items()
    )
    rows.trials = {name: by_name[name].trials for name in measures}
    for note in notes(rows):
        say(note)

    if thresholds:
        _add_curves(rows, chosen, runner, plan, unmonitored, thresholds)
        _add_baselines(rows, runner, plan, unmonitored)
    if output:
        from gazeway.workflows.compare.report import comparison_report  # Matplotlib is slow to import

        with output.drafting() as draft:
            write_results(draft, comparison_report(rows, plan.scenario, notes(rows), seed).html(), _tables(rows))
    return rows


def notes(rows: Sequence[MonitorResult]) -> list[str]:
    """What a reader of the figures must be told."""
    found = [
        f"{row.monitor} had no usable gaze for {row.fallback_share:.0%} of the time, and used its fallback."
        for row in rows
        if row.fallback_share >= NOTABLE_FALLBACK
    ]
    found += [
        f"{row.monitor} left the car stranded in {row.stranded_rate:.0%} of trials. Those count as no gain."
        for row in rows
        if row.stranded_rate >= NOTABLE_STRANDING
    ]
    if len(crash_free := [row.monitor for row in rows if not row.crashes]) > 1:
        found.append(
            f"There were no crashes with {' or '.join(crash_free)}, so the crash rate is uninformative between them. "
            "Judge by response time and time to collision, or run more trials or a harder scenario."
        )
    return found


def _tables(rows: Comparison) -> dict[str, pd.DataFrame]:
    curves = flat_table({"monitor": row.monitor, **point} for row in rows for point in row.curve or ())
    trials = pd.concat(rows.trials, names=["monitor"]).rename(columns={"monitor": "variables.monitor"})
    return dict(zip(TABLES, (flat_table(rows), curves, trials.reset_index("monitor")), strict=True))


def _thresholds(curve: bool | Sequence[float]) -> list[float]:
    if isinstance(curve, bool):
        return list(THRESHOLDS) if curve else []
    if not isinstance(curve, Iterable) or not all(
        isinstance(each, float | np.floating) and 0 < each < 1 for each in curve
    ):
        raise UserError(f"curve is {curve!r}. Give True, or a list of thresholds above 0 and below 1.")
    return sorted(map(float, curve))


def _add_curves(
    rows: Comparison,
    chosen: list[MonitorSpec],
    runner: Runner,
    plan: Plan,
    unmonitored: pd.DataFrame,
    thresholds: Sequence[float],
) -> None:
    swept = [(spec, threshold) for spec in chosen if spec.has_threshold for threshold in thresholds]
    runs = [Run(plan, spec.at_threshold(threshold)) for spec, threshold in swept]
    results = runner.run(runs, "Sweeping the thresholds") if runs else []
    for row in rows:
        row.curve = [
            CurvePoint(threshold=threshold, **Measures(result.trials, unmonitored).summary())
            for (spec, threshold), result in zip(swept, results, strict=True)
            if spec.name == row.monitor
        ]


def _add_baselines(rows: Comparison, runner: Runner, plan: Plan, unmonitored: pd.DataFrame) -> None:
    alerting = [row for row in rows if row.alerts_per_hour > 0]
    baselines: list[Any] = [
        "always",
        "truth",
        *(RandomMonitor(row.alerts_per_hour, row.urgent_share) for row in alerting),
    ]
    rates = [3600 / ALERT_REPEAT, 0, *(row.alerts_per_hour for row in alerting)]
    runs = [Run(plan, monitor_spec(baseline), rate) for baseline, rate in zip(baselines, rates, strict=True)]
    results = runner.run(runs, "Running the baselines")
    none, always, truth, *randoms = (
        Measures(trials, unmonitored).summary() for trials in [unmonitored, *(result.trials for result in results)]
    )
    random = {row.monitor: summary for row, summary in zip(alerting, randoms, strict=True)}
    for row in rows:
        row.bounds = {"none": none, "always": always, "truth": truth, "random": random.get(row.monitor, none)}
