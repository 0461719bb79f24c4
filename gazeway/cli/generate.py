"""`gazeway generate`."""

from typing import Annotated

import typer

from gazeway.cli.common import (
    MONITOR_HELP,
    SCENARIO_HELP,
    Gaze,
    Json,
    Overwrite,
    Scheduler,
    Settings,
    Study,
    Tracker,
    Workers,
    parse_settings,
    print_json,
)


def command(
    scenario: Annotated[str, typer.Argument(help=f"{SCENARIO_HELP} A dataset's manifest.json makes it again.")],
    out: Annotated[str, typer.Option(help="The dataset's folder or URL. The same command resumes an unfinished one.")],
    drivers: Annotated[int | None, typer.Option(help="How many; by default the scenario's own number.")] = None,
    study: Study = False,
    settings: Settings = None,
    gaze: Gaze = None,
    tracker: Tracker = None,
    monitor: Annotated[str | None, typer.Option(help=f"Record its actions and rewards: {MONITOR_HELP}")] = None,
    tables: Annotated[str | None, typer.Option(help="The tables to keep, as in samples,truth; all by default.")] = None,
    sample_rate: Annotated[float | None, typer.Option(help="Hz of samples; 60 by default.")] = None,
    step_rate: Annotated[float | None, typer.Option(help="Hz of objects, truth and traffic; 10 by default.")] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    seed: Annotated[int | None, typer.Option(min=0, help="The random seed; 0 by default.")] = None,
    json: Json = False,
) -> None:
    """Simulate drivers in a scenario, and write a dataset."""
    from gazeway.workflows.generate.generation import generate

    data = generate(
        scenario,
        drivers,
        seed,
        out,
        study=study,
        settings=parse_settings(settings),
        gaze=gaze,
        tracker=tracker,
        monitor=monitor,
        tables=None if tables is None else tables.replace(",", " ").split(),
        sample_rate=sample_rate,
        step_rate=step_rate,
        workers=workers,
        scheduler=scheduler,
        overwrite=overwrite,
    )
    counts = data.manifest["counts"]
    result = {
        "out": out,
        "drivers": data.manifest["drivers"],
        "trials": counts["trials"],
        "hours": counts["seconds"] / 3600,
        "collisions": counts["trials.collided"],
        "rows": {name: counts[name] for name in data.tables},
    }
    if json:
        print_json(result)
        return
    print(f"Wrote {out}: {result['drivers']:,} drivers, {result['trials']:,} trials, {result['hours']:,.2f} hours.")
    print(f"Trials with a collision: {result['collisions']:,}. The README.md there describes each table.")
