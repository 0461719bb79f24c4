"""`gazeway train`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from gazeway.cli.common import (
    Data,
    EstimatorSettings,
    Json,
    Label,
    Method,
    Overwrite,
    Seed,
    Target,
    print_json,
    with_settings,
)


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
    from gazeway.estimators.factory import ESTIMATORS

    options = {"method": method, "label": label, "target": target, "overwrite": overwrite, "seed": seed}
    fitted = train(estimator, data, out, **with_settings(options, settings))
    if json:
        about = {"model": str(out), "estimator": fitted.name, "method": fitted.method, "rate": fitted.rate_}
        print_json(
            about | {"drivers": fitted.n_people_, "features": fitted.feature_names_, "left_out": fitted.left_out_}
        )
    else:
        is_bundled = type(fitted) in ESTIMATORS.values()
        name = str(out) if is_bundled else f"{estimator.partition('=')[0]}={out}"
        print(f"Saved {out}. Score it on other drivers with: gazeway evaluate {shlex.quote(name)} DATA")
