from pathlib import Path
from typing import Annotated

import typer

from gazeway.cli.common import Json, Overwrite, Seed, Settings, parse_settings, print_json, print_table


def command(
    data: Annotated[Path | None, typer.Argument(help="A folder that holds 100car/, to recompute its figures.")] = None,
    out: Annotated[Path | None, typer.Option(help="A folder for report.html.")] = None,
    settings: Settings = None,
    overwrite: Overwrite = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Score the simulated driver against human figures."""
    from gazeway.validation.scorecard.rows import display
    from gazeway.validation.validate import validate

    rows = validate(data, out, parse_settings(settings), seed, overwrite)
    if json:
        print_json(rows)
    else:
        print_table([display(row) for row in rows])
