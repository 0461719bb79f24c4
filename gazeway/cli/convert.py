"""`gazeway convert`."""

from typing import Annotated

import typer

from gazeway.cli.common import Json, Overwrite, Seed, Settings, parse_settings, print_json


def command(
    scenario: Annotated[str, typer.Argument(help="An OpenSCENARIO file (.xosc).")],
    out: Annotated[str | None, typer.Option(help="The TOML file to write; without it, the text is printed.")] = None,
    settings: Settings = None,
    overwrite: Overwrite = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Write an OpenSCENARIO file as a TOML scenario that gives the same trials."""
    from gazeway.workflows.convert import convert

    result = convert(scenario, out, settings=parse_settings(settings), overwrite=overwrite)
    if json:
        print_json(result)
    else:
        print(f"Wrote {result.out}." if out else result.toml.rstrip())
