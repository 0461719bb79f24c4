"""Run a scenario with every combination of some settings and monitors, on the same drivers."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from gazeway.core.errors import UserError
from gazeway.core.folder import Location
from gazeway.core.output import REPORT, Output
from gazeway.data.csv_files import write_csv
from gazeway.engine.plan import Plan, make_plan
from gazeway.engine.simulation import Simulation
from gazeway.scenarios.loading import ScenarioLike, load_scenario, scenario_files
from gazeway.workflows.arguments import GazeLike
from gazeway.workflows.closed_loop.measures import Measures
from gazeway.workflows.closed_loop.monitor_specs import (
    MonitorsLike,
    MonitorSpec,
    first_unseen_by,
    monitor_spec,
    monitor_specs,
    trained_on,
)
from gazeway.workflows.closed_loop.runs import Run, Runner, habituation
from gazeway.workflows.sweep.grid import Cell, describe, full_grid
from gazeway.workflows.sweep.tables import SweepRow, tidy_tables

SUMMARY = "summary.csv"
TRIALS = "trials.csv"
TRIAL_STARTS = 16
MAX_TOTAL_TRIALS = 5_000_000  # their table is held in memory


class Sweep(list[SweepRow]):
    """A row for each cell and monitor, as `gazeway sweep --json` prints them.

    Attributes
    ----------
    summary
        The same rows as a flat table: `summary.csv`.
    trials
        A row for each trial: `trials.csv`.
    """

    summary: pd.DataFrame
    trials: pd.DataFrame


def sweep(
    scenario: ScenarioLike,
    vary: Mapping[str, Iterable[object]],
    monitors: MonitorsLike = ("none",),
    trials: int = 200,
    seed: int = 0,
    out: Location | None = None,
    *,
    study: bool = False,
    settings: Mapping[str, object] | None = None,
    gaze: GazeLike = None,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
) -> Sweep:
    """Run every combination of the values in `vary` with each monitor, on the same drivers.

    Parameters
    ----------
    scenario
        A bundled name, a file or a dictionary.
    vary
        The values of each setting: numbers, text or expressions. Keys are as for `settings`.
    monitors
        As for `compare`.
    trials
        How many trials each combination runs with each monitor.
    seed
        The random seed.
    out
        A folder for `trials.csv`, `summary.csv` and `report.html`.
    study
        Whether to lay the scenario's `[study]` table over it.
    settings
        Changes to the scenario that hold in every cell.
    gaze
        A gaze model, or a recording to replay.
    workers, scheduler
        The number of cores, or the address of a Dask scheduler. Neither changes the result.
    overwrite
        Whether an earlier sweep in `out` may be replaced.

    Returns
    -------
    Sweep
        A row for each combination and monitor, with its `settings` and the measures of `compare`.

    Examples
    --------
    >>> [row.settings for row in gazeway.sweep("takeover", {"time_to_collision": [4, 7]}, trials=10)]
    [{'time_to_collision': 4}, {'time_to_collision': 7}]
    """
    cells = full_grid(vary)
    chosen = monitor_specs(monitors)
    runner = Runner(trials, seed, workers, scheduler, first_unseen_by(chosen, seed))
    if (total := len(cells) * len(chosen) * trials) > MAX_TOTAL_TRIALS:
        raise UserError(
            f"That is {total:,} trials, and the limit is {MAX_TOTAL_TRIALS:,}. Give fewer values or trials."
        )
    if both := [key for key in vary if key in (settings or {})]:
        raise UserError(f"{both[0]} is both set and varied. Leave one out.")
    scenarios = [load_scenario(scenario, study, {**(settings or {}), **cell}) for cell in cells]
    shared_gaze = None if gaze is None else make_plan(scenarios[0], gaze, trained_on(chosen)).gaze  # read once
    plans = [make_plan(each, shared_gaze) for each in scenarios]
    _check_distinct(cells, plans)
    _check_starts(cells, plans, seed)
    inputs = [
        *scenario_files(scenario, settings),
        *plans[0].gaze.files,
        *(file for each in chosen for file in each.files),
    ]
    names = [re.escape(name) for name in (REPORT, SUMMARY, TRIALS)]
    output = None if out is None else Output(out, names, overwrite, inputs)
    result = run_cells(cells, plans, chosen, runner)
    if output:
        from gazeway.workflows.sweep.report import sweep_report  # Matplotlib is slow to import

        with output.drafting() as draft:
            draft.write_text(REPORT, sweep_report(result, plans[0].scenario, settings or {}, seed).html())
            for name, table in ((SUMMARY, result.summary), (TRIALS, result.trials)):
                write_csv(draft, name, [pa.Table.from_pandas(table, preserve_index=False)])
    return result


def run_cells(cells: Sequence[Cell], plans: Sequence[Plan], monitors: Sequence[MonitorSpec], runner: Runner) -> Sweep:
    """Run any list of cells, each with its plan, with each monitor."""
    silent = next((each for each in monitors if each.is_silent), monitor_spec("none"))
    driven = list(dict.fromkeys([silent, *monitors]))  # the side task kept is relative to no monitor
    runs = [Run(plan, each) for plan in plans for each in driven]
    results = iter(runner.run(runs, f"Driving {runner.trials:,} trials in each of {len(runs):,} cells"))
    rows = Sweep()
    trials = []
    for cell in cells:
        by_monitor = {each: next(results) for each in driven}
        for each in monitors:
            result = by_monitor[each]
            measures = Measures(result.trials, by_monitor[silent].trials).summary()
            ignored = habituation(result.plan)
            rows.append(SweepRow(settings=dict(cell), monitor=each.name, habituation=ignored, **measures))
            trials.append(result.trials)
    rows.summary, rows.trials = tidy_tables(rows, trials)
    return rows


def _check_starts(cells: Sequence[Cell], plans: Sequence[Plan], seed: int) -> None:
    """Drawn values are checked only as a trial starts, and a late cell's fault would waste all the work before it."""
    for cell, plan in zip(cells, plans, strict=True):
        try:
            Simulation(plan, TRIAL_STARTS).start(seed, np.arange(TRIAL_STARTS), 0)
        except UserError as error:
            raise UserError(f"With {describe(cell)}: {error}") from None


def _check_distinct(cells: Sequence[Cell], plans: Sequence[Plan]) -> None:
    """A setting has several spellings, and a second one would silently undo the first."""
    seen: dict[str, Cell] = {}
    for cell, plan in zip(cells, plans, strict=True):
        earlier = seen.setdefault(repr(plan.scenario), cell)
        if earlier is not cell:
            raise UserError(
                f"{describe(earlier)} and {describe(cell)} give the same scenario. Name each setting and value once."
            )
