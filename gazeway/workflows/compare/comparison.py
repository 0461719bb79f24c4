"""Compare monitors in closed loop: what each prevents, and what it costs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from gazeway.core.output import REPORT, Output
from gazeway.core.progress import say
from gazeway.engine.outcomes import ALERT_REPEAT
from gazeway.engine.plan import Plan, make_plan
from gazeway.scenarios.loading import ScenarioLike, load_scenario, scenario_files
from gazeway.workflows.closed_loop.baselines import RandomMonitor
from gazeway.workflows.closed_loop.measures import Measures
from gazeway.workflows.closed_loop.monitor_specs import (
    MonitorSpec,
    first_unseen_by,
    monitor_spec,
    monitor_specs,
    trained_on,
)
from gazeway.workflows.closed_loop.runs import Run, Runner, habituation

MONITORS = ("none", "attend", "default")
THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
NOTABLE_FALLBACK = 0.01  # of the time


class Comparison(list[dict[str, Any]]):
    """A row for each monitor, as `gazeway compare --json` prints them. `trials` holds each one's table of trials."""

    trials: dict[str, pd.DataFrame]


def compare(
    scenario: ScenarioLike,
    monitors: Any = MONITORS,
    trials: int = 1000,
    seed: int = 0,
    out: str | Path | None = None,
    *,
    curve: bool | Sequence[float] | None = None,
    study: bool = False,
    settings: Mapping[str, Any] | None = None,
    gaze: Any = None,
    tracker: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
) -> Comparison:
    """Put each of `monitors` in the car with the same drivers and traffic, and write `out`/report.html.

    A monitor is a name, a saved model's path, `module:object` or an object; a dictionary names them. `curve`, true or
    a list of thresholds, sweeps each monitor's threshold and runs the bounds. A report has it unless it is false.
    """
    chosen = monitor_specs(monitors)
    runner = Runner(trials, seed, workers, scheduler, first_unseen_by(chosen, seed))
    changes = {**({"tracker": tracker} if tracker else {}), **(settings or {})}
    plan = make_plan(load_scenario(scenario, study, changes), gaze, trained_on(chosen))
    inputs = [*scenario_files(scenario), *plan.gaze.files, *(file for each in chosen for file in each.files)]
    output = None if out is None else Output.report(out, overwrite, inputs)
    silent = next((each for each in chosen if each.is_silent), monitor_spec("none"))
    runs = [Run(plan, each) for each in dict.fromkeys([silent, *chosen])]
    results = runner.run(runs, f"Driving {trials:,} trials of {plan.scenario.name} with each monitor")
    by_name = {run.monitor_spec.name: result for run, result in zip(runs, results, strict=True)}
    unmonitored = results[0].trials
    measures = {each.name: Measures(by_name[each.name].trials, unmonitored) for each in chosen}
    rows = Comparison(
        {"monitor": name}
        | own.summary()
        | {"habituation": habituation(by_name[name].plan)}
        | {"versus": {other: own.versus(measures[other]) for other in measures if other != name}}
        for name, own in measures.items()
    )
    rows.trials = {name: by_name[name].trials for name in measures}
    for note in notes(rows):
        say(note)

    if curve is None or isinstance(curve, bool):
        curve = THRESHOLDS if curve or (curve is None and out is not None) else ()
    if len(curve):
        _add_curves(rows, chosen, runner, plan, unmonitored, curve)
        _add_bounds(rows, runner, plan, unmonitored)
    if output:
        from gazeway.workflows.compare.report import comparison_report  # Matplotlib is slow to import

        output.write({REPORT: comparison_report(rows, plan.scenario, notes(rows), seed).html()})
    return rows


def notes(rows: Sequence[Mapping[str, Any]]) -> list[str]:
    """What a reader of the figures must be told."""
    found = [
        f"{row['monitor']} had no usable gaze for {row['fallback_share']:.0%} of the time, and used its fallback."
        for row in rows
        if row["fallback_share"] >= NOTABLE_FALLBACK
    ]
    if len(spotless := [row["monitor"] for row in rows if not row["crashes"]]) > 1:
        found.append(
            f"There were no crashes with {' or '.join(spotless)}, so the crash rate is uninformative between them. "
            "Judge by response time and time to collision, or run more trials or a harder scenario."
        )
    return found


def _add_curves(
    rows: Comparison,
    chosen: list[MonitorSpec],
    runner: Runner,
    plan: Plan,
    unmonitored: pd.DataFrame,
    thresholds: Sequence[float],
) -> None:
    swept = [each.at_threshold(value) for each in chosen if each.has_threshold for value in sorted(thresholds)]
    results = runner.run([Run(plan, each) for each in swept], "Sweeping the thresholds") if swept else []
    for row in rows:
        row["curve"] = [
            {"threshold": each.threshold} | Measures(result.trials, unmonitored).summary()
            for each, result in zip(swept, results, strict=True)
            if each.name == row["monitor"]
        ]


def _add_bounds(rows: Comparison, runner: Runner, plan: Plan, unmonitored: pd.DataFrame) -> None:
    alerting = [row for row in rows if row["alerts_per_hour"] > 0]
    bounds: list[Any] = [
        "always",
        "truth",
        *(RandomMonitor(row["alerts_per_hour"], row["urgent_share"]) for row in alerting),
    ]
    rates = [3600 / ALERT_REPEAT, 0, *(row["alerts_per_hour"] for row in alerting)]
    runs = [Run(plan, monitor_spec(bound), rate) for bound, rate in zip(bounds, rates, strict=True)]
    results = runner.run(runs, "Marking the bounds")
    none, always, truth, *randoms = (
        Measures(trials, unmonitored).summary() for trials in [unmonitored, *(result.trials for result in results)]
    )
    for row in rows:
        row["bounds"] = {"none": none, "always": always, "truth": truth, "random": none}
    for row, random in zip(alerting, randoms, strict=True):
        row["bounds"]["random"] = random
