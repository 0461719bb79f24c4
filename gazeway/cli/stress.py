"""`gazeway stress`."""

from typing import TYPE_CHECKING, Annotated

import typer

from gazeway.cli.common import (
    MONITOR_HELP,
    Gaze,
    Json,
    Overwrite,
    ScenarioName,
    Scheduler,
    Seed,
    Settings,
    Tracker,
    Workers,
    parse_pairs,
    parse_settings,
    print_json,
)
from gazeway.cli.tables import print_table

if TYPE_CHECKING:
    from gazeway.workflows.stress.results import StressResult


def command(
    scenario: ScenarioName,
    out: Annotated[str, typer.Option(help="A folder for report.html and the worst cases.")],
    monitor: Annotated[str, typer.Option(help=MONITOR_HELP)] = "default",
    trials: Annotated[int, typer.Option(help="How many trials in each condition.")] = 400,
    rounds: Annotated[int, typer.Option(help="How many rounds of search.")] = 3,
    ranges: Annotated[
        list[str] | None, typer.Option("--range", help="A setting to sweep and search: key=low:high.")
    ] = None,
    max_crash_rate: Annotated[
        float | None, typer.Option(help="Exit with 1 if any condition's crash rate is above this share.")
    ] = None,
    settings: Settings = None,
    gaze: Gaze = None,
    tracker: Tracker = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Find the sensor faults, people and conditions under which a monitor fails."""
    from gazeway.workflows.stress.stress_test import stress

    result = stress(
        scenario,
        monitor,
        out,
        trials=trials,
        rounds=rounds,
        ranges=parse_pairs("--range", ranges),
        max_crash_rate=max_crash_rate,
        settings=parse_settings(settings),
        gaze=gaze,
        tracker=tracker,
        workers=workers,
        scheduler=scheduler,
        overwrite=overwrite,
        seed=seed,
    )
    (print_json if json else _print)(result)
    if not result.passed:
        worst = f"{result.worst_crash_rate:.1%} with {result.worst_condition}"
        typer.echo(f"Failed: the crash rate is {worst}, above the limit of {max_crash_rate:.1%}.", err=True)
        raise typer.Exit(1)


def _print(result: "StressResult") -> None:
    from gazeway.workflows.stress.report import condition_line, summary

    print_table([condition_line(row) for row in [result.baseline, *result.weaknesses, *result.found]])
    print(summary(result))
    for case in result.worst_cases:
        print(f"A crash at {case.impact_speed:.1f} m/s with {case.condition}:\n  {case.replay}")
    print(f"Report: {result.report}")
