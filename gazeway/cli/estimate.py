"""`gazeway estimate`."""

from pathlib import Path
from typing import Annotated

import typer

from gazeway.cli.common import Json, MappingFile, Overwrite, Recordings, print_json
from gazeway.cli.tables import print_table

TRIALS_LISTED = 20


def command(
    estimator: Annotated[
        str, typer.Argument(help="distraction for the bundled model, a saved model, a rule, or module:Class=PATH.")
    ],
    data: Recordings,
    out: Annotated[Path | None, typer.Option(help="A .csv file for the estimates over time.")] = None,
    mapping: MappingFile = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Estimate the driver's state over time in recordings, which need no labels."""
    from gazeway import estimate, load
    from gazeway.workflows.left_out import left_out_in_words

    table = estimate(estimator, load(data, mapping), out, overwrite=overwrite)
    by_trial = table.groupby(["driver", "trial"], sort=False)["probability"]
    trials = by_trial.agg(rows="size", mean_probability="mean").reset_index().to_dict("records")
    left_out = table.attrs["left_out"]
    if json:
        print_json({"table": out, "rows": len(table), "left_out": left_out, "trials": trials})
        return
    print_table(trials[:TRIALS_LISTED], keys=2)
    if len(trials) > TRIALS_LISTED:
        print(f"These are the first {TRIALS_LISTED} of {len(trials):,} trials.")
    if left_out:
        print(left_out_in_words(left_out))
    print(f"Table: {out}" if out else "For the estimates over time, add --out FILE.csv.")
