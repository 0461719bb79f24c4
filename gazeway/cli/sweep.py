"""`gazeway sweep`."""

from typing import Annotated

import typer

from gazeway.cli.common import (
    Gaze,
    Json,
    Monitors,
    Overwrite,
    ScenarioName,
    Scheduler,
    Seed,
    Settings,
    Study,
    Workers,
    parse_levels,
    parse_pairs,
    parse_settings,
    print_json,
    split_values,
)
from gazeway.cli.tables import print_table
from gazeway.core.errors import UserError

MOST_PRINTED = 100  # rows, where a file holds them all


def command(
    scenario: ScenarioName,
    vary: Annotated[
        list[str] | None, typer.Option(help="A setting and its values: key=a,b,c. Repeat it for each.")
    ] = None,
    case: Annotated[
        list[str] | None, typer.Option(help="Settings that go together: NAME:key=value,monitor=M. Repeat it for each.")
    ] = None,
    sample: Annotated[int | None, typer.Option(help="Run only this many combinations, drawn at random.")] = None,
    crash_map: Annotated[str | None, typer.Option("--map", help="The two settings of the crash maps: x,y.")] = None,
    monitor: Monitors = None,
    trials: Annotated[int, typer.Option(help="How many trials each combination runs.")] = 200,
    out: Annotated[str | None, typer.Option(help="A folder for trials.csv, summary.csv and report.html.")] = None,
    study: Study = False,
    settings: Settings = None,
    gaze: Gaze = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Run every combination of some settings and monitors, on the same drivers."""
    from gazeway.workflows.sweep.sweeping import sweep

    rows = sweep(
        scenario,
        parse_levels("--vary", vary),
        monitor or ["none"],
        trials,
        seed,
        out,
        cases=_parse_cases(case or []),
        sample=sample,
        crash_map=None if crash_map is None else split_values(crash_map),
        study=study,
        settings=parse_settings(settings),
        gaze=gaze,
        workers=workers,
        scheduler=scheduler,
        overwrite=overwrite,
    )
    if json:
        print_json(rows)
        return
    from gazeway.workflows.sweep.report import summary_in_words

    if out is None or len(rows) <= MOST_PRINTED:
        table = summary_in_words(rows)
        print_table(table, keys=list(table[0]).index("Monitor") + 1)
    print(f"Wrote report.html, summary.csv and trials.csv to {out}" if out else "For plots and tables, add --out.")


def _parse_cases(options: list[str]) -> dict[str, dict[str, object]]:
    cases: dict[str, dict[str, object]] = {}
    for option in options:
        name, _, pairs = option.partition(":")
        if not name.strip() or "=" in name or name.strip() in cases:
            raise UserError(f"--case {option!r} needs a name of its own. Write it as --case NAME:key=value,key=value.")
        parse_pairs("--case", split_values(pairs) if pairs else ())
        cases[name.strip()] = parse_settings(split_values(pairs) if pairs else ())
    return cases
