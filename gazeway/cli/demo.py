"""`gazeway demo`."""

from typing import Annotated

import typer

from gazeway.cli.common import Json, Seed, Trials, Workers, print_json


def command(
    out: Annotated[str, typer.Option(help="A folder for report.html.")] = "gazeway-demo",
    trials: Trials = 500,
    workers: Workers = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a report that is not a demo's.")] = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Assess the bundled monitor, train an estimator, put monitors in the car, and write a report."""
    from gazeway.workflows.assess.report import verdict
    from gazeway.workflows.demo.demonstration import demo

    result = demo(out, seed, trials=trials, workers=workers, overwrite=overwrite)
    if json:
        print_json(result)
        return
    print(verdict(result.assessment))
    print(f"Open {result.report} in a browser.")
