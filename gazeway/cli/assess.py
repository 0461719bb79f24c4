"""`gazeway assess`."""

from typing import Annotated

import typer

from gazeway.cli.common import (
    Gaze,
    Json,
    Monitors,
    Overwrite,
    Scheduler,
    Seed,
    Settings,
    Tracker,
    Workers,
    parse_settings,
    print_json,
)
from gazeway.cli.tables import print_table

BUDGET_HELP = "Change a limit, as key=value: alerts_per_hour=20, needless_interventions_per_hour=1 or time_lost=0.01."


def command(
    monitor: Monitors = None,
    trials: Annotated[int, typer.Option(help="How many trials have a hazard, over all hazards.")] = 32_000,
    out: Annotated[str | None, typer.Option(help="A folder for report.html and its tables.")] = None,
    budget: Annotated[list[str] | None, typer.Option(help=BUDGET_HELP)] = None,
    draws: Annotated[int, typer.Option(help="How often the driver's assumed parameters are drawn anew.")] = 10,
    draw_trials: Annotated[int | None, typer.Option(help="The trials of each draw; by default 3% of --trials.")] = None,
    hazard: Annotated[list[str] | None, typer.Option(help="Only this hazard. Repeat it for each.")] = None,
    settings: Settings = None,
    gaze: Gaze = None,
    tracker: Tracker = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Rank monitors by the crashes that they prevent across all hazards, within a budget of alerts."""
    from gazeway.workflows.assess.assessment import SUITE_HAZARDS, assess

    rows = assess(
        monitor or "default",
        trials,
        seed,
        out,
        budget=parse_settings(budget),
        draws=draws,
        draw_trials=draw_trials,
        hazards=hazard or SUITE_HAZARDS,
        settings=parse_settings(settings),
        gaze=gaze,
        tracker=tracker,
        workers=workers,
        scheduler=scheduler,
        overwrite=overwrite,
    )
    if json:
        print_json(rows)
        return
    from gazeway.workflows.assess.report import advantage_table, ranking_table, verdict

    print_table(ranking_table(rows), keys=2)
    if advantages := advantage_table(rows):
        print_table(advantages, keys=2)
    print(verdict(rows))
    print(
        f"Report: {out.rstrip('/')}/report.html" if out else "For a report with each hazard and every cost, add --out."
    )
