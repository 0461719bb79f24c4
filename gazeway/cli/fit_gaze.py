import warnings
from pathlib import Path
from typing import Annotated

import typer

from gazeway.cli.common import (
    Bridge,
    Json,
    MappingFile,
    MinDuration,
    Overwrite,
    Recordings,
    Seed,
    TransitionOwner,
    glance_definition,
    print_json,
)
from gazeway.cli.tables import print_table
from gazeway.core.progress import say


def command(
    data: Recordings,
    out: Annotated[Path, typer.Option(help="The model, a .json file. Its report goes beside it.")],
    form: Annotated[str, typer.Option(help="chained, for realistic glance lengths; or paper, as Schwarz.")] = "chained",
    behaviours: Annotated[int, typer.Option(help="The number of behaviours, at most.")] = 4,
    states: Annotated[
        str | None, typer.Option(help="States for each area (chained: 4), or in all (paper: 3, or auto).")
    ] = None,
    rate: Annotated[float | None, typer.Option(help="Steps a second (chained: 10, paper: 4).")] = None,
    window: Annotated[float | None, typer.Option(help="Seconds in a window (30, or the median trial).")] = None,
    linkage: Annotated[str, typer.Option(help="ward, ward.D, average, complete or single.")] = "ward",
    transition: TransitionOwner = None,
    bridge: Bridge = None,
    min_duration: MinDuration = None,
    mapping: MappingFile = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
    seed: Seed = 0,
) -> None:
    """Fit gaze behaviours and their HMMs to recorded glances."""
    from gazeway.data.loading import load
    from gazeway.workflows.fit_gaze.fitting import GazeMismatchWarning, fit_gaze
    from gazeway.workflows.fit_gaze.summary import ks_in_words

    with warnings.catch_warnings(action="ignore", category=GazeMismatchWarning):  # it is printed below
        summary = fit_gaze(
            load(data, mapping),
            out,
            form=form,
            behaviours=behaviours,
            states=int(states) if states and states.isdecimal() else states,
            rate=rate,
            window=window,
            linkage=linkage,
            glance=glance_definition(transition=transition, bridge=bridge, min_duration=min_duration),
            overwrite=overwrite,
            seed=seed,
        ).summary
    if as_json:
        say(summary.looks_away.verdict)
        print_json(summary)
        return
    print_table(summary.behaviours)
    print(summary.looks_away.verdict)
    away = ks_in_words(summary.ks["away"])
    road = ks_in_words(summary.ks["road"])
    print(f"Glance lengths against {summary.checked_on}: KS distance {away} away, {road} on the road.")
    print(f"Model: {summary.model}\nReport: {summary.report}")
