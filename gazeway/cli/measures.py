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
    TransitionOwner,
    glance_definition,
    print_json,
)
from gazeway.cli.tables import print_table


def command(
    data: Recordings,
    out: Annotated[Path, typer.Option(help="The table, a .csv file. Its report and figures go beside it.")],
    by: Annotated[
        list[str] | None, typer.Option(help="A condition to compare; by default those that differ within people.")
    ] = None,
    reference: Annotated[str | None, typer.Option(help="The level that the others are compared with.")] = None,
    event: Annotated[
        str | None, typer.Option(help="Measure around this kind of event, or a column of times such as hazard_time.")
    ] = None,
    before: Annotated[float, typer.Option(help="Seconds before the event.")] = 0.0,
    after: Annotated[float, typer.Option(help="Seconds after the event.")] = 0.0,
    window: Annotated[float | None, typer.Option(help="Measure consecutive windows of this many seconds.")] = None,
    overlap: Annotated[float, typer.Option(help="The share of a window that the next one repeats.")] = 0.0,
    transition: TransitionOwner = None,
    bridge: Bridge = None,
    min_duration: MinDuration = None,
    method: Annotated[str, typer.Option(help="How eye movements are identified: adaptive or liang.")] = "adaptive",
    mapping: MappingFile = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Write glance, eye and steering measures for each person, trial and area, and compare the conditions."""
    from gazeway.data.loading import load
    from gazeway.workflows.measures.measuring import measures
    from gazeway.workflows.measures.report import area_table
    from gazeway.workflows.measures.summary import CUT_AT_EDGES

    glance = glance_definition(transition=transition, bridge=bridge, min_duration=min_duration)
    summary = measures(
        load(data, mapping),
        out,
        window=window,
        overlap=overlap,
        event=event,
        before=before,
        after=after,
        glance=glance,
        method=method,
        by=by or None,
        reference=reference,
        overwrite=overwrite,
    )
    if as_json:
        print_json(summary)
        return
    if summary.areas:
        print_table(area_table(summary.areas))
        print(f"{glance} Gaze lost: {summary.lost_share:.1%}.")
        if window or event:
            print(CUT_AT_EDGES)
    print(f"People: {summary.people:,}. Trials: {summary.trials:,}. Rows: {summary.rows:,}.")
    if summary.trials_left_out:
        print(f"Trials left out, with nothing to measure in the windows asked for: {summary.trials_left_out:,}.")
    for note in summary.notes:
        print(note)
    print(f"Conditions compared: {', '.join(summary.conditions) or 'none; name one with --by'}.")
    print(f"Table: {summary.table}\nReport: {summary.report}")
