"""Assess monitors across the hazard suite: the crashes that each prevents within one budget, beside the baselines."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, fields
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from gazeway.agents.parameters import Parameters
from gazeway.core.errors import UserError, check_choice, check_count
from gazeway.core.folder import Location
from gazeway.core.progress import say
from gazeway.core.settings import draw_assumed
from gazeway.engine.outcomes import ALERT_REPEAT
from gazeway.engine.plan import Plan
from gazeway.estimators.monitors.constant import HELD_ACTIONS
from gazeway.scenarios.suite import SUITE_HAZARDS
from gazeway.workflows.arguments import GazeLike, with_tracker
from gazeway.workflows.assess import assumptions
from gazeway.workflows.assess.bench import BOUND, SuiteBench
from gazeway.workflows.assess.drives import Contender
from gazeway.workflows.assess.results import AssessedMonitor, Assessment, Budget
from gazeway.workflows.assess.scores import SuiteScores
from gazeway.workflows.closed_loop.monitor_specs import (
    MonitorsLike,
    MonitorSpec,
    first_unseen_by,
    monitor_spec,
    monitor_specs,
    trained_on,
)
from gazeway.workflows.closed_loop.result_files import flat_table, report_output, write_results
from gazeway.workflows.closed_loop.runs import MAX_TRIALS, Runner

TRIALS = 32_000
DRAWS = 10
MOST_DRAWS = 1000
BASELINES = ("none", "timer", "eyes-off", "fcw", "blind-spot", *HELD_ACTIONS, BOUND)
OTHER_GAZE = "{} with another driver's gaze"
TABLES = ("assess-summary.csv", "assess-hazards.csv", "assess-versus.csv", "assess-draws.csv")

# How the trials are spent.
BASELINE_EFFORT = 0.03  # the share of uneventful trials that a baseline drives again
HELD_EFFORT = 0.1  # the share of a baseline's trials that a held action drives
FEWEST_UNEVENTFUL = 125  # trials, whatever those shares


def assess(
    monitors: MonitorsLike = "default",
    trials: int = TRIALS,
    seed: int = 0,
    out: Location | None = None,
    *,
    budget: Budget | Mapping[str, float] | None = None,
    draws: int = DRAWS,
    draw_trials: int | None = None,
    hazards: Collection[str] = SUITE_HAZARDS,
    settings: Mapping[str, Any] | None = None,
    gaze: GazeLike = None,
    tracker: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
) -> Assessment:
    """Put monitors and the baselines through the hazard suite, and rank them by the crashes prevented within a budget.

    Parameters
    ----------
    monitors
        One monitor, a list, or a dictionary that names them. Each is a name such as "attend", a saved model's path,
        `module:object`, or an object. One with a threshold gets the one that fits the budget, unless it is given.
    trials
        How many trials have a hazard, over all hazards. The ordinary drives and the draws scale with it.
    seed
        Decides the drivers, the traffic and the draws.
    out
        A folder for report.html, and its tables as CSV.
    budget
        Changes to the `Budget`, such as `{"alerts_per_hour": 6}`.
    draws
        How often the driver's assumed parameters are drawn anew, to see whether the ranking holds.
    draw_trials
        How many trials each draw has; by default 3% of `trials`. Close rivals need more.
    hazards
        The suite's hazards to include; by default all.
    settings
        Changes to every scenario, such as `{"population": "high-trust"}`.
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
    Assessment
        A list with an `AssessedMonitor` for each named monitor, in order, and then for each baseline.

    Examples
    --------
    >>> default, *baselines = gazeway.assess("default")  # doctest: +SKIP
    >>> default.within_budget, default.rank  # doctest: +SKIP
    (True, 1)
    """
    named = monitor_specs(monitors)
    runner = Runner(trials, seed, workers, scheduler, first_unseen_by(named, seed))
    runner.check_memory(2 * len(named) + 1)
    limits = _budget(budget)
    if not isinstance(draws, Integral) or not 0 <= draws <= MOST_DRAWS:
        raise UserError(f"draws is {draws!r}. Give a whole number from 0 to {MOST_DRAWS:,}.")
    if draw_trials is not None:
        check_count("draw_trials", draw_trials, MAX_TRIALS)
    hazards = [hazards] if isinstance(hazards, str) else hazards
    bench = SuiteBench(
        runner, with_tracker(settings, tracker), gaze, trained_on(named), hazards, draw_trials=draw_trials
    )
    other_gaze = bench.other_gaze()
    inputs = [*other_gaze.gaze.files, *(file for each in named for file in each.files)]
    output = None if out is None else report_output(out, TABLES, overwrite, inputs)

    contenders = _contenders(named, other_gaze)
    efforts = {name: _effort(name, named, trials) for name in contenders}
    contenders = bench.fit(contenders, limits)
    scores, hours = bench.score(contenders, efforts)
    rows = {name: _row(name, contenders[name], own, named, bench, limits) for name, own in scores.items()}
    result = Assessment(row for name, row in rows.items() if not contenders[name].other_gaze)
    result.budget = limits
    result.seed = seed
    result.ordinary_hours = hours
    _rank(result)
    for spec in named:
        row = rows[spec.name]
        rivals = [each.monitor for each in result if each is not row]
        row.versus = {rival: scores[spec.name].advantage(rival, scores[rival]) for rival in rivals}
        if (twin := OTHER_GAZE.format(spec.name)) in rows:
            row.with_other_gaze = rows[twin]
            row.with_other_gaze.rank = row.rank
            row.gaze_worth = scores[spec.name].advantage(twin, scores[twin])
    _add_draws(result, contenders, bench, draws)
    if math.isnan(result[0].crashes_prevented):
        say("No trial crashed without a monitor, so there was nothing to prevent. Give more --trials.")
    if output:
        from gazeway.workflows.assess.report import assessment_report  # Matplotlib is slow to import

        with output.drafting() as draft:
            write_results(draft, assessment_report(result, bench.settings).html(), _tables(result))
    return result


def _budget(budget: Budget | Mapping[str, float] | None) -> Budget:
    if isinstance(budget, Budget):
        return budget
    if not isinstance(budget, Mapping | None):
        raise UserError(f"budget must map costs to their limits, such as {asdict(Budget())}.")
    for name in budget or {}:
        check_choice("part of the budget", name, [field.name for field in fields(Budget)])
    return Budget(**(budget or {}))


def _contenders(named: Sequence[MonitorSpec], other_gaze: Plan) -> dict[str, Contender]:
    """The named monitors, the baselines that are not among them, and the named ones with another driver's gaze."""
    contenders = {each.name: Contender(each) for each in named}
    for name in BASELINES:
        baseline = monitor_spec(name)
        contender = Contender(baseline, 3600 / ALERT_REPEAT if name in HELD_ACTIONS else 0.0)
        if type(contenders.setdefault(name, contender).spec.source) is not type(baseline.source):
            raise UserError(f"{name} is the name of a baseline. Give your monitor another.")
    for each in named:
        if not (each.is_silent or each.build().reads_simulation):
            contenders[OTHER_GAZE.format(each.name)] = Contender(each, other_gaze=other_gaze)
    return contenders


def _effort(name: str, named: Sequence[MonitorSpec], trials: int) -> tuple[float, float]:
    """The shares of the uneventful trials, and of the crashes and ordinary drives, that a monitor drives."""
    least = min(FEWEST_UNEVENTFUL / trials, 1.0)
    if name == "none" or name in [each.name for each in named]:
        return 1.0, 1.0
    if name in HELD_ACTIONS:
        return max(HELD_EFFORT * BASELINE_EFFORT, least), max(HELD_EFFORT, least)
    return max(BASELINE_EFFORT, least), 1.0


def _row(
    name: str,
    contender: Contender,
    scores: SuiteScores,
    named: Sequence[MonitorSpec],
    bench: SuiteBench,
    budget: Budget,
) -> AssessedMonitor:
    summary = scores.summary()
    over = [cost for cost, limit in asdict(budget).items() if summary[cost] > limit]
    is_bound = contender.spec.build().reads_simulation
    is_named = contender.other_gaze or name in [each.name for each in named]
    return AssessedMonitor(
        monitor=name,
        kind="bound" if is_bound else "monitor" if is_named else "baseline",
        rank=0,
        within_budget=not over and not is_bound,
        over_budget=over,
        threshold=contender.spec.threshold,
        trials=bench.runner.trials,
        **summary,
        hazards=scores.by_hazard(bench.names),
    )


def _rank(rows: Assessment) -> None:
    """Those within the budget first, by crashes prevented; then by fewer alerts."""
    order = sorted(
        rows, key=lambda row: (not row.within_budget, -np.nan_to_num(row.crashes_prevented), row.alerts_per_hour)
    )
    for rank, row in enumerate(order, 1):
        row.rank = rank


def _add_draws(rows: Assessment, contenders: Mapping[str, Contender], bench: SuiteBench, count: int) -> None:
    """Repeat the named monitors, and the baselines within the budget, at the thresholds that were fitted."""
    names = [row.monitor for row in rows if row.versus or row.within_budget]
    names += [row.gaze_worth.rival for row in rows if row.gaze_worth]
    drawn = draw_assumed(Parameters, count, bench.runner.seed) if count else []
    jobs = [bench.under(each, number, {name: contenders[name] for name in names}) for number, each in enumerate(drawn)]
    description = f"Repeating under {count} draws of the driver's assumed parameters"
    shares = bench.runner.map(assumptions.crashes_prevented, jobs, description) if jobs else []
    rows.draws = [
        {"draw": number + 1, "monitor": name, "crashes_prevented": own[name], **drawn[number]}
        for number, own in enumerate(shares)
        for name in names
    ]
    for row in rows:
        for advantage in filter(None, [*(row.versus or {}).values(), row.gaze_worth]):
            if advantage.rival in names:
                leads = [own[row.monitor] - own[advantage.rival] for own in shares]
                assumptions.add_verdict(advantage, leads, pd.DataFrame(drawn))


def _tables(rows: Assessment) -> dict[str, pd.DataFrame]:
    every = [*rows, *(row.with_other_gaze for row in rows if row.with_other_gaze)]
    advantages = [(row, each) for row in rows for each in [*(row.versus or {}).values(), row.gaze_worth] if each]
    tables = (
        flat_table(every),
        flat_table({"monitor": row.monitor, **each} for row in every for each in row.hazards),
        flat_table({"monitor": row.monitor, **each} for row, each in advantages),
        pd.DataFrame(rows.draws),
    )
    return dict(zip(TABLES, tables, strict=True))
