from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from gazeway.cli.common import Json, Seed, parse_pairs, print_json, print_table

Pairs = list[str] | None


def command(
    files: Annotated[list[Path], typer.Argument(help="CSV, TSV, Excel or Parquet files, or folders of them.")],
    out: Annotated[
        str | None, typer.Option(help="The dataset's folder. Without it, the files are only checked.")
    ] = None,
    column: Annotated[Pairs, typer.Option(help="Name a column: ours=theirs, as in driver=Participant.")] = None,
    area: Annotated[Pairs, typer.Option(help="Name a gaze area: theirs=ours, as in HUD=instruments.")] = None,
    unit: Annotated[Pairs, typer.Option(help="Give a column's unit: ours=unit, as in time=ms or speed=km/h.")] = None,
    frame_rate: Annotated[float | None, typer.Option(help="In Hz, where times are frame numbers.")] = None,
    decimal: Annotated[str | None, typer.Option(help="The decimal mark, point or comma, where it is unclear.")] = None,
    label: Annotated[Pairs, typer.Option(help="A further column to put in the truth table.")] = None,
    seat: Annotated[str | None, typer.Option(help="left or right: classify gaze angles into cabin areas.")] = None,
    min_confidence: Annotated[float | None, typer.Option(help="Gaze with less confidence counts as lost.")] = None,
    mapping: Annotated[Path | None, typer.Option(help="A mapping file that holds such options.")] = None,
    save_mapping: Annotated[Path | None, typer.Option(help="Save the options as a mapping file.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a dataset in the folder.")] = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Read your recordings as a dataset, and say what was understood."""
    from gazeway.data.summary import summarise
    from gazeway.workflows.import_recordings import import_recordings

    data = import_recordings(
        files,
        out,
        mapping=mapping,
        save_mapping=save_mapping,
        overwrite=overwrite,
        columns=parse_pairs("--column", column),
        areas=parse_pairs("--area", area),
        units=parse_pairs("--unit", unit),
        frame_rate=frame_rate,
        decimal=decimal,
        labels=label,
        seat=seat,
        min_confidence=min_confidence,
    )
    summary = summarise(data)
    sources = data.manifest.get("sources", [])
    if json:
        print_json({**summary, "out": out, "sources": sources})
        return
    _print_sources(sources)
    rate = f" at {summary['rate']:g} Hz" if summary["rate"] else ""
    print(f"\nDrivers: {summary['drivers']:,}. Trials: {summary['trials']:,}. Time: {summary['duration']:,.1f} s.")
    print(f"Samples: {summary['samples']:,}{rate}. Glances: {summary['glances']:,}. Missing: {summary['missing']:.1%}.")
    if times := summary["time_in_area"]:
        total = summary["duration"]
        print_table(
            [{"area": name, "s": f"{time:,.1f}", "share": f"{time / total:.1%}"} for name, time in times.items()]
        )
    if save_mapping:
        print(f"Wrote {save_mapping}.")
    print(f"Wrote {out}." if out else "No dataset was written: give --out to store the dataset.")


def _print_sources(sources: list[dict[str, Any]]) -> None:
    """How each kind of file was read. Files that were read alike share their lines."""
    kinds: dict[str, list[dict[str, Any]]] = {}
    for source in sources:
        columns = [ours if ours == theirs else f"{ours} = {theirs!r}" for ours, theirs in source["columns"].items()]
        labels = f"\n  Labels: {', '.join(source['labels'])}" if source["labels"] else ""
        kinds.setdefault(f"({source['layout']})\n  Columns: {', '.join(columns)}{labels}", []).append(source)
    for kind, alike in kinds.items():
        print(alike[0]["file"], f"and {len(alike) - 1} more {kind}" if len(alike) > 1 else kind)
        if areas := {theirs: ours for source in alike for theirs, ours in source["areas"].items()}:
            print("  Areas:", ", ".join(f"{theirs!r} = {ours}" for theirs, ours in areas.items()))
        counts = Counter(note for source in alike for note in source["notes"])
        for source in alike:
            for note in source["notes"]:
                if count := counts.pop(note, 0):
                    print(f"  {note}" + (f" ({source['file']})" if count == 1 < len(alike) else ""))
