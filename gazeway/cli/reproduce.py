"""`gazeway reproduce`."""

from typing import Annotated

import typer

from gazeway.cli.common import Json, Overwrite, Seed, print_json
from gazeway.cli.tables import print_table


def command(
    scenario: Annotated[str, typer.Argument(help="takeover, lead-braking or silent-failure.")],
    out: Annotated[str, typer.Option(help="A folder for report.html.")],
    drivers: Annotated[int | None, typer.Option(help="Another sample size than the study's.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Run the whole sweep, which takes longer.")] = False,
    overwrite: Overwrite = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Repeat a published study on simulated drivers, beside its published values."""
    from gazeway import reproduce

    result = reproduce(scenario, out, drivers=drivers, full=full, overwrite=overwrite, seed=seed)
    if json:
        print_json(result)
    else:
        print_table(
            [{name: "n/a" if cell is None else cell for name, cell in row.items()} for row in result.comparison]
        )
        print("same_protocol follows the paper, and held_out leaves out whole drivers or drives.")
        print("shuffled_labels is the paper's protocol with the labels mixed up, where an honest score is chance.")
        print(f"Report: {result.report}")
