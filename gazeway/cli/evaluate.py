"""`gazeway evaluate`."""

from typing import Annotated

import typer

from gazeway.cli.common import (
    Data,
    EstimatorSettings,
    Json,
    Label,
    Method,
    Overwrite,
    ReportFolder,
    Seed,
    Target,
    print_json,
    with_settings,
)
from gazeway.cli.tables import print_table


def command(
    estimator: Annotated[
        str,
        typer.Argument(
            help="awareness, distraction, attentiveness, distraction-pretrained, a rule, a model, or module:object."
        ),
    ],
    data: Data,
    out: ReportFolder = None,
    method: Method = None,
    label: Label = None,
    target: Target = None,
    settings: EstimatorSettings = None,
    folds: Annotated[int, typer.Option(min=2, help="How many groups of drivers are held out in turn.")] = 5,
    per_driver: Annotated[
        bool, typer.Option("--per-driver", help="Fit a model to each driver, and hold out whole drives.")
    ] = False,
    shuffle_labels: Annotated[
        bool, typer.Option("--shuffle-labels", help="A control that should score at chance.")
    ] = False,
    new_drivers: Annotated[
        bool, typer.Option("--new-drivers", help="Drivers named as in a saved model's training data are other people.")
    ] = False,
    overwrite: Overwrite = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Score an estimator on drivers that it has not seen."""
    from gazeway import evaluate
    from gazeway.workflows.evaluate.results import gain_from_gaze, score_rows
    from gazeway.workflows.left_out import left_out_in_words

    options = {"method": method, "label": label, "target": target, "overwrite": overwrite, "seed": seed}
    protocol = {"folds": folds, "per_driver": per_driver, "shuffle_labels": shuffle_labels, "new_drivers": new_drivers}
    result = evaluate(estimator, data, out, **with_settings(options | protocol, settings))
    if json:
        print_json(result)
        return
    print(f"{result.estimator} ({result.method}): {result.examples:,} examples, {result.drivers} drivers")
    print_table(score_rows(result))
    print(f"Brackets hold 95% intervals. {gain_from_gaze(result)}")
    if result.left_out:
        print(left_out_in_words(result.left_out))
    if out:
        print(f"Report: {result.report}")
