"""Run a scenario with every combination of some settings and monitors, on the same drivers."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
import pandas as pd
import pyarrow as pa

from gazeway.core.errors import UserError, check_count
from gazeway.core.folder import Location
from gazeway.core.output import REPORT, Output
from gazeway.core.progress import track
from gazeway.data.csv_files import write_csv
from gazeway.engine.plan import Plan, make_plan
from gazeway.estimators.monitors.protocol import MonitorLike
from gazeway.scenarios.loading import ScenarioLike
from gazeway.scenarios.openscenario.translation import is_openscenario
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
from gazeway.workflows.sweep.cells import (
    MAX_TOTAL_TRIALS,
    check_distinct,
    check_starts,
    input_files,
    load_cell,
    say_notes,
)
from gazeway.workflows.sweep.file_grid import file_grid
from gazeway.workflows.sweep.grid import CASE, MONITOR, Cell, full_grid, map_axes
from gazeway.workflows.sweep.replays import replay_command
from gazeway.workflows.sweep.tables import SweepRow, tidy_tables

SUMMARY = "summary.csv"
TRIALS = "trials.csv"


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


class SweepGrid(NamedTuple):
    scenario: ScenarioLike
    settings: Cell  # that hold in every cell
    cells: list[Cell]
    ruled_out: int


class Variant(NamedTuple):
    """A case with a monitor. Every cell runs with each."""

    label: Cell
    settings: Cell
    monitor: MonitorSpec


class SweepEntry(NamedTuple):
    """What gives one row."""

    label: Cell
    settings: Cell  # all of them
    plan: Plan
    monitor: MonitorSpec


def sweep(
    scenario: ScenarioLike,
    vary: Mapping[str, Iterable[object]] | None = None,
    monitors: MonitorsLike = ("none",),
    trials: int = 200,
    seed: int = 0,
    out: Location | None = None,
    *,
    cases: Mapping[str, Mapping[str, object]] | None = None,
    sample: int | None = None,
    crash_map: Sequence[str] | None = None,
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
        A bundled name, a file or a dictionary. An OpenSCENARIO parameter distribution brings its own grid.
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
    cases
        Named sets of settings, with each of which every combination runs. One may have its own `monitor`.
    sample
        Run only this many of the combinations, drawn at random.
    crash_map
        The two settings over which the report maps the crash rate.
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
    design = _design(scenario, vary, dict(settings or {}), cases, sample, seed)
    axes = map_axes(design.cells, crash_map)
    chosen = monitor_specs(monitors)
    variants = _variants(cases, chosen, {*design.settings, *design.cells[0]})
    specs = list(dict.fromkeys(each.monitor for each in variants))
    runner = Runner(trials, seed, workers, scheduler, first_unseen_by(specs, seed))
    if (total := len(design.cells) * len(variants) * trials) > MAX_TOTAL_TRIALS:
        raise UserError(
            f"That is {total:,} trials, and the limit is {MAX_TOTAL_TRIALS:,}. Give fewer values or trials."
        )
    entries = _entries(design, variants, study, gaze, seed)
    notes = say_notes(each.plan for each in entries)
    inputs = [*input_files(design.scenario, [each.settings for each in entries]), *entries[0].plan.gaze.files]
    inputs += [file for each in specs for file in each.files]
    inputs += [str(scenario)] if is_openscenario(scenario) else []  # it may be a distribution over design.scenario
    names = [re.escape(name) for name in (REPORT, SUMMARY, TRIALS)]
    output = None if out is None else Output(out, names, overwrite, inputs)
    command = partial(replay_command, design.scenario, seed=seed or None, study=study, gaze=gaze)
    result = _run(entries, runner, command)
    if output:
        from gazeway.workflows.sweep.report import sweep_report  # Matplotlib is slow to import

        notes += [f"{design.ruled_out:,} combinations break the file's constraints, and were left out."] * bool(
            design.ruled_out
        )
        is_mapped = bool(crash_map or cases or is_openscenario(scenario))
        report = sweep_report(result, entries[0].plan.scenario, design.settings, seed, axes * is_mapped, notes)
        with output.drafting() as draft:
            draft.write_text(REPORT, report.html())
            for name, table in ((SUMMARY, result.summary), (TRIALS, result.trials)):
                write_csv(draft, name, [pa.Table.from_pandas(table, preserve_index=False)])
    return result


def _design(
    scenario: ScenarioLike,
    vary: Mapping[str, Iterable[object]] | None,
    settings: Cell,
    cases: Mapping[str, Cell] | None,
    sample: int | None,
    seed: int,
) -> SweepGrid:
    if sample is not None:
        check_count("sample", sample)
    cells = full_grid(vary or {}) if vary or not (cases or is_openscenario(scenario)) else [{}]
    if both := [key for key in cells[0] if key in settings]:
        raise UserError(f"{both[0]} is both set and varied. Leave one out.")
    if not is_openscenario(scenario):
        kept = np.random.default_rng(seed).permutation(len(cells))[:sample]
        return SweepGrid(scenario, settings, [cells[place] for place in sorted(kept)], 0)
    in_cases = {key: None for case in (cases or {}).values() if isinstance(case, Mapping) for key in case}
    grid = file_grid(Path(str(scenario)), settings, cells, in_cases, sample, seed)
    return SweepGrid(grid.scenario, {**grid.constants, **settings}, grid.cells, grid.ruled_out)


def _variants(cases: Mapping[str, Cell] | None, monitors: Sequence[MonitorSpec], taken: set[str]) -> list[Variant]:
    """A case that names no monitor runs with each of the sweep's."""
    if not cases:
        return [Variant({}, {}, each) for each in monitors]
    if CASE in taken:
        raise UserError(f"The setting {CASE} has the name of the cases' column. Write it as variables.{CASE}.")
    silent = next((each for each in monitors if each.is_silent), None)
    variants = []
    for name, case in cases.items():
        if not isinstance(case, Mapping):
            raise UserError(f"The case {name} is {case!r}. Give a dictionary of its settings.")
        if both := [key for key in case if key in taken]:
            raise UserError(f"{both[0]} is in the case {name}, and is also set or varied. Leave one out.")
        own = {key: value for key, value in case.items() if key != MONITOR}
        specs = monitor_specs([cast(MonitorLike, case[MONITOR])]) if MONITOR in case else monitors
        variants += [Variant({CASE: name}, own, silent if each.is_silent and silent else each) for each in specs]
    return variants


def _entries(
    design: SweepGrid, variants: Sequence[Variant], study: bool, gaze: GazeLike, seed: int
) -> list[SweepEntry]:
    """Variants that differ only in their monitor share a plan, and so the run without a monitor.

    So does a cell that a distribution draws more than once, which is the same object each time.
    """
    cells = list({id(each): each for each in design.cells}.values())
    entries: dict[int, list[SweepEntry]] = {id(each): [] for each in cells}
    groups: dict[str, list[Plan]] = {repr(each.settings): [] for each in variants}
    for cell in track(cells, f"Checking the scenario of each cell ({len(cells):,})"):
        plans: dict[str, Plan] = {}
        for variant in variants:
            settings = {**design.settings, **cell, **variant.settings}
            if (key := repr(variant.settings)) not in plans:
                loaded = load_cell(design.scenario, study, settings, {**cell, **variant.label})
                plans[key] = make_plan(loaded, gaze, trained_on([each.monitor for each in variants]))
                groups[key].append(plans[key])
                gaze = gaze if gaze is None else plans[key].gaze  # read once
            entries[id(cell)].append(SweepEntry({**cell, **variant.label}, settings, plans[key], variant.monitor))
    for group in groups.values():
        check_distinct(cells, group)
        check_starts(cells, group, seed)
    return [entry for cell in design.cells for entry in entries[id(cell)]]


def _run(entries: Sequence[SweepEntry], runner: Runner, command: Callable[..., str | None]) -> Sweep:
    """The side task kept is relative to no monitor, so each plan also runs without one."""
    silent = next((each.monitor for each in entries if each.monitor.is_silent), monitor_spec("none"))
    runs = list(dict.fromkeys(Run(each.plan, monitor) for each in entries for monitor in (silent, each.monitor)))
    results = dict(
        zip(runs, runner.run(runs, f"Driving {runner.trials:,} trials in each of {len(runs):,} cells"), strict=True)
    )
    rows = Sweep()
    trials = []
    for entry in entries:
        result = results[Run(entry.plan, entry.monitor)]
        rows.append(
            SweepRow(
                settings=dict(entry.label),
                monitor=entry.monitor.name,
                habituation=habituation(result.plan),
                **Measures(result.trials, results[Run(entry.plan, silent)].trials).summary(),
                replay=command(entry.settings, entry.monitor, result),
            )
        )
        trials.append(result.trials)
    rows.summary, rows.trials = tidy_tables(rows, trials)
    return rows
