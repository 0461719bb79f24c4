"""Options and output shared by the commands."""

import json
import math
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.table import Table

from gazeway.core.errors import UserError

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON; all else goes to standard error.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="The random seed.")]
ScenarioName = Annotated[str, typer.Argument(help="takeover, lead-braking, silent-failure, highway, or a TOML file.")]
Settings = Annotated[list[str] | None, typer.Option("--set", help="Change a scenario setting: key=value.")]
Gaze = Annotated[str | None, typer.Option(help="A gaze model from fit-gaze, or a recording to replay.")]
Tracker = Annotated[str | None, typer.Option(help="The eye tracker: ideal, lab or vehicle.")]


def parse_pairs(option: str, pairs: Iterable[str] | None) -> dict[str, str]:
    """The values of a repeated `key=value` option."""
    parsed = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise UserError(f"{option} {pair!r} has no '='. Write it as {option} key=value.")
        parsed[key.strip()] = value.strip()
    return parsed


def parse_settings(pairs: Iterable[str] | None) -> dict[str, Any]:
    """`--set` options. A value is read as in a scenario file, and needs no quotes."""

    def read(text: str) -> Any:
        try:
            return tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            return text

    return {key: read(text) for key, text in parse_pairs("--set", pairs).items()}


def print_json(result: Any) -> None:
    print(json.dumps(_plain(result), indent=2, default=str))


def print_table(rows: Sequence[Mapping[str, Any]]) -> None:
    table = Table(*rows[0], box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(
            *(
                f"{value:.3g}" if isinstance(value, float) else "" if value is None else str(value)
                for value in row.values()
            )
        )
    Console(markup=False, highlight=False, width=None if Console().is_terminal else 200).print(table)


def _plain(value: Any) -> Any:
    """`value` in JSON's own types, which have no NaN."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
