"""Options and output shared by the commands."""

import json
import math
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gazeway.core.errors import UserError

if TYPE_CHECKING:
    from gazeway.data.glances import GlanceDefinition

SCENARIO_HELP = (
    "takeover, lead-braking, silent-failure, highway, everyday, stopped-traffic, hard-braking, cut-in, cut-out, "
    "lane-drift, lane-closure, road-debris, a TOML file, or an OpenSCENARIO file (.xosc)."
)

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON; all else goes to standard error.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="The random seed.")]
ScenarioName = Annotated[str, typer.Argument(help=SCENARIO_HELP)]
Settings = Annotated[list[str] | None, typer.Option("--set", help="Change a scenario setting: key=value.")]
Gaze = Annotated[str | None, typer.Option(help="A gaze model from fit-gaze, or a recording to replay.")]
Tracker = Annotated[str | None, typer.Option(help="The eye tracker: ideal, lab, vehicle, remote or mixed.")]
Study = Annotated[bool, typer.Option("--study", help="Run the published study's full design.")]
Data = Annotated[str, typer.Argument(help="A dataset or a recording.")]
ReportFolder = Annotated[str | None, typer.Option(help="A folder for report.html.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier result in the same place.")]
Workers = Annotated[int | None, typer.Option(help="Cores to use; all by default.")]
Scheduler = Annotated[str | None, typer.Option(help="The address of a Dask scheduler to run on.")]
Trials = Annotated[int, typer.Option(help="How many trials each monitor meets.")]
Size = Annotated[str, typer.Option(help="Width by height in pixels.")]

MONITOR_HELP = (
    "none, default, a rule (attend, euro-ncap, addw, r171, road-centre, openpilot, adaptive-fcw), a baseline (timer, "
    "eyes-off, fcw, blind-spot, always), a saved model, or module:object. Add a threshold as in attend@0.4."
)
Monitors = Annotated[list[str] | None, typer.Option(help=f"{MONITOR_HELP} Repeat it for each.")]

Method = Annotated[str | None, typer.Option(help="A published method in place of the default one.")]
Label = Annotated[str | None, typer.Option(help="The label column, of 0 and 1, in place of the usual one.")]
Target = Annotated[
    str | None, typer.Option(help="For module:object, the estimator whose features it learns from; else distraction.")
]
EstimatorSettings = Annotated[list[str] | None, typer.Option("--set", help="Change an estimator's setting: key=value.")]

Recordings = Annotated[list[str], typer.Argument(help="A dataset, recordings, or a folder of recordings.")]
MappingFile = Annotated[Path | None, typer.Option(help="A mapping file from `import --save-mapping`.")]
TransitionOwner = Annotated[
    str | None, typer.Option(help="The glance that a transition belongs to: next (ISO 15007), previous or neither.")
]
Bridge = Annotated[
    float | None, typer.Option(help="The longest gap in seconds that a glance carries on through (0.5).")
]
MinDuration = Annotated[float | None, typer.Option(help="The shortest look in seconds that is a glance (0.1).")]


def glance_definition(**options: Any) -> "GlanceDefinition":
    """The definition of a glance, with those of its options that were given."""
    from gazeway.data.glances import GlanceDefinition  # `--help` needs no pandas

    return GlanceDefinition(**{name: value for name, value in options.items() if value is not None})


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


def parse_levels(option: str, given: list[str] | None) -> dict[str, list[object]]:
    """The values of each key in a repeated `key=a,b,c` option. Each is read as that of `--set` is."""
    levels: dict[str, list[object]] = {}
    for pair in given or ():
        ((key, text),) = parse_pairs(option, [pair]).items()
        values = split_values(text)
        if key in levels:
            raise UserError(f"{option} names {key} twice. List all its values in one.")
        if not all(values):
            raise UserError(f"{option} {pair!r} has an empty value. Write it as {option} key=a,b,c.")
        levels[key] = [parse_settings([f"{key}={value}"])[key] for value in values]
    return levels


def split_values(text: str) -> list[str]:
    """At the commas outside brackets and quotes, so that `uniform(1, 2)` stays whole."""
    values = [""]
    depth = 0
    quote = ""
    for character in text:
        if quote:
            quote = "" if character == quote else quote
        elif character in "'\"":
            quote = character
        else:
            depth += (character in "([{") - (character in ")]}")
        if character == "," and not depth and not quote:
            values.append("")
        else:
            values[-1] += character
    return [value.strip() for value in values]


def with_settings(options: dict[str, Any], pairs: list[str] | None) -> dict[str, Any]:
    """A command's options and the estimator's `--set` settings, as one set of keywords."""
    settings = parse_settings(pairs)
    if clashes := settings.keys() & {"estimator", "data", "out", *options}:
        raise UserError(f"{clashes.pop()} is not a setting of the estimator. See --help for its own option.")
    return options | settings


def print_json(result: Any) -> None:
    print(json.dumps(_plain(result), indent=2, default=str))


def _plain(value: Any) -> Any:
    """`value` in JSON's own types, which have no NaN."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
