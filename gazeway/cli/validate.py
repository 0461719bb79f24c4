"""`gazeway validate`."""

from pathlib import Path
from typing import Annotated

import typer

from gazeway.cli.common import Json, Overwrite, Seed, Settings, Workers, parse_settings, print_json
from gazeway.cli.tables import print_table


def command(
    data: Annotated[Path | None, typer.Argument(help="A folder that holds 100car/, to recompute its figures.")] = None,
    out: Annotated[Path | None, typer.Option(help="A folder for report.html.")] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(help="A law or situation to run alone, or laws, or scorecard. Repeat it for each."),
    ] = None,
    workers: Workers = None,
    settings: Settings = None,
    overwrite: Overwrite = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Score the simulated driver against human figures, and try the laws of common sense on it."""
    from gazeway.validation.laws.law import series_in_words
    from gazeway.validation.scorecard.rows import display
    from gazeway.validation.validate import validate

    rows = validate(data, out, parse_settings(settings), seed, overwrite, only=only or (), workers=workers)
    if json:
        print_json(rows)
        return
    for row in rows:
        if row.cells and row.name in (only or ()):
            print(f"{row.name}: the share that {row.measure}")
            for line in series_in_words(row.cells):
                print(f"{line['verdict']:5}{line['series']}\n     {line['cells']}")
    print_table([display(row) for row in rows])
    if out:
        print(f"Report: {out / 'report.html'}")
