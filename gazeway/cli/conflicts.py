"""`gazeway conflicts`."""

from pathlib import Path
from typing import Annotated

import typer

from gazeway.cli.common import Json, Seed, Settings, parse_settings, print_json
from gazeway.cli.tables import print_table


def command(
    recording: Annotated[Path, typer.Argument(help="Rear-end conflicts: speed, acceleration, gap, gap_rate, area.")],
    monitor: Annotated[list[str] | None, typer.Option(help="A monitor to put in the car; repeat to compare.")] = None,
    drivers: Annotated[int, typer.Option(min=1, help="Simulated drivers in each conflict.")] = 100,
    out: Annotated[Path | None, typer.Option(help="A folder for the conflicts as scenario files.")] = None,
    settings: Settings = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Replay recorded conflicts, and ask what a monitor would have changed."""
    from gazeway.validation.recorded_conflicts.replay import conflicts

    result = conflicts(recording, monitor or ["none"], drivers, out, parse_settings(settings), seed)
    if json:
        print_json(result)
    else:
        print_table(result.monitors)
