"""`gazeway train`."""

from pathlib import Path
from typing import Annotated

import typer

from gazeway.cli.common import Json, Seed, parse_settings, print_json

Data = Annotated[str, typer.Argument(help="A dataset folder, or a recording.")]
Method = Annotated[str | None, typer.Option(help="A published method in place of the default one.")]
Label = Annotated[str | None, typer.Option(help="The label column, of 0 and 1, in place of the usual one.")]
Target = Annotated[
    str | None, typer.Option(help="For module:object, the estimator whose features it learns from; else distraction.")
]
EstimatorSettings = Annotated[list[str] | None, typer.Option("--set", help="Change an estimator's setting: key=value.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")]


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
    fitted = train(estimator, data, out, **options | parse_settings(settings))
    if json:
        about = {"model": str(out), "estimator": fitted.name, "method": fitted.method, "rate": fitted.rate_}
        print_json(
            about
            | {"drivers": len(fitted.trained_on_), "features": fitted.feature_names_, "left_out": fitted.left_out_}
        )
    else:
        print(f"Saved {out}. Score it on other drivers with: gazeway evaluate {out} DATA")
