from pathlib import Path
from typing import Annotated

import typer

from gazeway.cli.common import Json, Seed, print_json, print_table


def command(
    data: Annotated[list[str], typer.Argument(help="A dataset, recordings, or a folder of recordings.")],
    out: Annotated[Path, typer.Option(help="The model, a .json file. Its report goes beside it.")],
    form: Annotated[str, typer.Option(help="chained, for realistic glance lengths; or paper, as Schwarz.")] = "chained",
    behaviours: Annotated[int, typer.Option(help="The number of behaviours, at most.")] = 4,
    states: Annotated[
        str | None, typer.Option(help="States for each area (chained: 4), or in all (paper: 3, or auto).")
    ] = None,
    rate: Annotated[float | None, typer.Option(help="Steps a second (chained: 10, paper: 4).")] = None,
    window: Annotated[float | None, typer.Option(help="Seconds in a window (30, or the median trial).")] = None,
    linkage: Annotated[str, typer.Option(help="ward, ward.D, average, complete or single.")] = "ward",
    mapping: Annotated[Path | None, typer.Option(help="A mapping file from `import --save-mapping`.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the model and its report.")] = False,
    as_json: Json = False,
    seed: Seed = 0,
) -> None:
    """Fit gaze behaviours and their HMMs to recorded glances."""
    from gazeway.data.loading import load
    from gazeway.workflows.fit_gaze.fitting import fit_gaze

    summary = fit_gaze(
        load(data, mapping),
        out,
        form=form,
        behaviours=behaviours,
        states=int(states) if states and states.isdecimal() else states,
        rate=rate,
        window=window,
        linkage=linkage,
        overwrite=overwrite,
        seed=seed,
    ).summary
    if as_json:
        print_json(summary)
        return
    print_table(summary["behaviours"])
    away = summary["ks"]["away"]
    road = summary["ks"]["road"]
    print(f"Glance lengths against {summary['checked_on']}: KS distance {away:.2f} away, {road:.2f} on the road.")
    print(f"Model: {summary['model']}\nReport: {summary['report']}")
