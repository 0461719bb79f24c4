import logging
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from gazeway.cli.common import Json, Overwrite, Seed, parse_pairs, print_json
from gazeway.cli.tables import print_table
from gazeway.core.errors import UserError

Several = list[str] | None
_MOST_SHOWN = 8


def _option(panel: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(help=text, rich_help_panel=panel, metavar=metavar)


def command(
    files: Annotated[list[Path], typer.Argument(help="Text, Excel or Parquet files, or folders or archives of them.")],
    out: Annotated[
        str | None, typer.Option(help="The dataset's folder. Without it, the files are only checked.")
    ] = None,
    skip: Annotated[Several, _option("Files", "Leave out files or folders, as in pilot or *_old.csv.")] = None,
    names: Annotated[str | None, _option("Files", "What paths mean, as in {driver}_{trial}_*.csv.")] = None,
    only: Annotated[Several, _option("Files", "Read only the rows with a value: column=value.")] = None,
    column: Annotated[
        Several, _option("Columns", "Name a column: ours=theirs, as in driver=Name or car.csv:time=T.")
    ] = None,
    label: Annotated[Several, _option("Columns", "A further column to put in the truth table.")] = None,
    unit: Annotated[
        Several, _option("Columns", "Give a column's unit: ours=unit, as in speed=km/h or car.csv:time=ms.")
    ] = None,
    missing: Annotated[Several, _option("Columns", "A column's code for missing, as in gaze_yaw=0.")] = None,
    decimal: Annotated[str | None, _option("Columns", "The decimal mark, point or comma, where it is unclear.")] = None,
    frame_rate: Annotated[float | None, _option("Clocks", "In Hz, where times are frame numbers.")] = None,
    align: Annotated[
        str | None, _option("Clocks", "starts: a trial's files began together. clock: they share one.")
    ] = None,
    align_on: Annotated[Several, _option("Clocks", "An event that each file marks: column=value, or a name.")] = None,
    offset: Annotated[Several, _option("Clocks", "Seconds to add to a file's times, as in car.csv=12.5.")] = None,
    area: Annotated[
        Several, _option("Gaze", "Name an area: theirs=ours, as in HUD=instruments or HUD=front:off-road.")
    ] = None,
    seat: Annotated[str | None, _option("Gaze", "left or right: classify gaze angles into cabin areas.")] = None,
    min_confidence: Annotated[float | None, _option("Gaze", "Gaze with less confidence counts as lost.")] = None,
    screen: Annotated[str | None, _option("Gaze", "For pixels: 1920x1080,53x30cm,65cm or 1600x1200,103deg.")] = None,
    gaze_vector: Annotated[str | None, _option("Gaze", "The columns that point ahead, left and up: z,-x,y.")] = None,
    gaze_frame: Annotated[str | None, _option("Gaze", "cabin or head: what gaze is relative to.")] = None,
    ahead: Annotated[str | None, _option("Gaze", "The angles in degrees that are straight ahead.", "YAW,PITCH")] = None,
    mapping: Annotated[Path | None, typer.Option(help="A mapping file that holds such options.")] = None,
    save_mapping: Annotated[Path | None, typer.Option(help="Save the options as a mapping file.")] = None,
    overwrite: Overwrite = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Read your recordings as a dataset, and say what was understood."""
    from gazeway.data.importers.recordings import log
    from gazeway.data.summary import summarise
    from gazeway.workflows.import_recordings import import_recordings

    log.setLevel(logging.ERROR)  # what is not read is printed in full below
    try:
        data = import_recordings(
            files,
            out,
            mapping=mapping,
            save_mapping=save_mapping,
            overwrite=overwrite,
            skip=skip,
            names=names,
            only=parse_pairs("--only", only),
            columns=_for_each_file("--column", column),
            labels=label,
            units=_for_each_file("--unit", unit),
            missing=_for_each_file("--missing", missing),
            decimal=decimal,
            frame_rate=frame_rate,
            align=align,
            align_on=align_on,
            offsets=parse_pairs("--offset", offset),
            areas=parse_pairs("--area", area),
            seat=seat,
            min_confidence=min_confidence,
            screen=screen,
            gaze_vector=gaze_vector,
            gaze_frame=gaze_frame,
            ahead=ahead,
        )
    finally:
        log.setLevel(logging.NOTSET)
    summary = summarise(data)
    account = {name: data.manifest.get(name, []) for name in ("sources", "not_read", "overlaps")}
    if json:
        print_json({**summary, "out": out, **account})
        return
    _print_sources(account["sources"])
    _print_not_read(account["not_read"])
    if overlaps := account["overlaps"]:
        least = min(overlaps, key=lambda overlap: overlap["share"])
        print(
            f"\nFiles are joined in {len({(each['driver'], each['trial']) for each in overlaps}):,} of the trials. "
            f"The least overlap is {least['seconds']:,.1f} s, {least['share']:.0%} of the longer file "
            f"({' and '.join(least['files'])})."
        )
    _print_summary(summary, data.drivers, data.manifest.get("areas", {}))
    if save_mapping:
        print(f"Wrote {save_mapping}.")
    print(f"Wrote {out}." if out else "No dataset was written: give --out to store the dataset.")


def _for_each_file(option: str, pairs: Several) -> dict[str, str]:
    """Two values for one column are meant for different files."""
    keys = Counter(pair.partition("=")[0].strip() for pair in dict.fromkeys(pairs or ()))
    for key in (key for key, count in keys.items() if count > 1):
        raise UserError(f'{option} gives {key} twice. Say which file each is for, as in {option} "car.csv:{key}=...".')
    return parse_pairs(option, pairs)


def _some(names: list[Any]) -> str:
    more = f" and {len(names) - _MOST_SHOWN:,} more" if len(names) > _MOST_SHOWN else ""
    return ", ".join(map(str, names[:_MOST_SHOWN])) + more


def _describe(source: dict[str, Any]) -> str:
    lines = {
        "Columns": ", ".join(
            ours if ours == theirs else f"{ours} = {theirs!r}" for ours, theirs in source["columns"].items()
        ),
        "Units": ", ".join(
            f"{ours} in {unit}" + " (assumed)" * (ours in source["assumed"])
            for ours, unit in source.get("units", {}).items()
        ),
        "Labels": ", ".join(source["labels"]),
        "Kept as they are": _some(source.get("kept", [])),
    }
    return f"({source['layout']})" + "".join(f"\n  {title}: {text}" for title, text in lines.items() if text)


def _print_sources(sources: list[dict[str, Any]]) -> None:
    """How each kind of file was read. Files that were read alike share their lines."""
    kinds: dict[str, list[dict[str, Any]]] = {}
    for source in sources:
        kinds.setdefault(_describe(source), []).append(source)
    for kind, alike in kinds.items():
        print(_some([source["file"] for source in alike]), kind)
        if areas := {theirs: ours for source in alike for theirs, ours in source["areas"].items()}:
            print("  Areas:", ", ".join(f"{theirs!r} = {ours}" for theirs, ours in areas.items()))
        counts = Counter(note for source in alike for note in dict.fromkeys(source["notes"]))
        for note, count in counts.items():
            files = [source["file"] for source in alike if note in source["notes"]] if count < len(alike) else []
            print(f"  {note}" + (f" ({_some(files)})" if files else ""))


def _print_not_read(not_read: list[dict[str, Any]]) -> None:
    files: dict[str, list[str]] = {}
    for each in not_read:
        files.setdefault(each["reason"], []).append(each["file"])
    if files:
        print("\nNot read:", *(f"  {', '.join(names)}: {reason}" for reason, names in files.items()), sep="\n")


def _print_summary(summary: dict[str, Any], drivers: list[Any], own_areas: dict[str, Any]) -> None:
    rate = f" at {summary['rate']:g} Hz" if summary["rate"] else ""
    total = summary["duration"]
    print(f"\nDrivers: {summary['drivers']:,} ({_some(drivers)}). Trials: {summary['trials']:,}. Time: {total:,.1f} s.")
    print(f"Samples: {summary['samples']:,}{rate}. Glances: {summary['glances']:,}. Missing: {summary['missing']:.1%}.")
    rows = []
    for name, time in (summary["time_in_own_area"] if own_areas else summary["time_in_area"]).items():
        own = own_areas.get(name)
        meaning = {"ours": own["area"], "road": "yes" if own["road"] else "no"} if own else {}
        rows.append({"area": name, **meaning, "s": f"{time:,.1f}", "share": f"{time / (total or time):.1%}"})
    if rows:
        print_table(rows)
