"""`gazeway train`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from gazeway.cli.common import Json, Seed, parse_settings, print_json
from gazeway.core.errors import UserError

Data = Annotated[str, typer.Argument(help="A dataset folder, or a recording.")]
Method = Annotated[str | None, typer.Option(help="A published method in place of the default one.")]
Label = Annotated[str | None, typer.Option(help="The label column, of 0 and 1, in place of the usual one.")]
Target = Annotated[
    str | None, typer.Option(help="For module:object, the estimator whose features it learns from; else distraction.")
]
EstimatorSettings = Annotated[list[str] | None, typer.Option("--set", help="Change an estimator's setting: key=value.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")]


def with_settings(options: dict[str, Any], pairs: list[str] | None) -> dict[str, Any]:
    """A command's options and the estimator's `--set` settings, as one set of keywords."""
    settings = parse_settings(pairs)
    if clashes := settings.keys() & {"estimator", "data", "out", *options}:
        raise UserError(f"{clashes.pop()} is not a setting of the estimator. See --help for its own option.")
    return options | settings


def command(
    estimator: Annotated[str, typer.Argument(help="awareness, distraction, attentiveness, or module:object.")],
    data: Data,
    out: Annotated[Path, typer.Option(help="The model's file, which is JSON.")],
    method: Method = None,
    label: Label = None,
    target: Target = None,
    settings: EstimatorSettings = None,
    overwrite: Overwrite = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Train an estimator on a dataset, and save it."""
    from gazeway import train

    options = {"method": method, "label": label, "target": target, "overwrite": overwrite, "seed": seed}
    fitted = train(estimator, data, out, **with_settings(options, settings))
    if json:
        about = {"model": str(out), "estimator": fitted.name, "method": fitted.method, "rate": fitted.rate_}
        print_json(
            about | {"drivers": fitted.n_people_, "features": fitted.feature_names_, "left_out": fitted.left_out_}
        )
    else:
        print(f"Saved {out}. Score it on other drivers with: gazeway evaluate {out} DATA")
