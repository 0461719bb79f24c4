"""`gazeway export`."""

from typing import Annotated

import typer

from gazeway.cli.common import Data, Json, Seed, print_json
from gazeway.cli.tables import print_table

SPREADSHEET_ROWS = 1_048_576


def command(
    data: Data,
    out: Annotated[str, typer.Option(help="The folder for the CSV files.")],
    table: Annotated[list[str] | None, typer.Option(help="A table to write; all by default.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace files of the same names.")] = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Write a dataset's tables as CSV files, for R and spreadsheets."""
    from gazeway.workflows.export import export

    rows = export(data, out, table, overwrite)
    if json:
        print_json({"out": out, "rows": rows})
        return
    print_table([{"file": name, "rows": f"{count:,}"} for name, count in rows.items()])
    if long := [name for name, count in rows.items() if count >= SPREADSHEET_ROWS]:
        print(f"Too long for a spreadsheet, which would cut them off: {', '.join(long)}.")
    print(f"Wrote {out}.")
