"""`gazeway compare`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from gazeway.cli.common import (
    Gaze,
    Json,
    ScenarioName,
    Seed,
    Settings,
    Tracker,
    parse_settings,
    print_json,
    print_table,
)

MONITOR_HELP = (
    "none, default, a rule (attend, euro-ncap, addw, r171, road-centre), a saved model, or module:object. "
    "Add a threshold as in attend@0.4."
)
Workers = Annotated[int | None, typer.Option(help="Cores to use; all by default.")]
Scheduler = Annotated[str | None, typer.Option(help="The address of a Dask scheduler to run on.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the results of an earlier run in --out.")]


def command(
    scenario: ScenarioName,
    monitor: Annotated[list[str] | None, typer.Option(help=f"{MONITOR_HELP} Repeat it for each.")] = None,
    trials: Annotated[int, typer.Option(help="How many trials each monitor meets.")] = 1000,
    out: Annotated[Path | None, typer.Option(help="A folder for report.html.")] = None,
    curve: Annotated[bool | None, typer.Option(help="Sweep the thresholds and run the bounds; on with --out.")] = None,
    study: Annotated[bool, typer.Option("--study", help="Run the published study's full-length trials.")] = False,
    settings: Settings = None,
    gaze: Gaze = None,
    tracker: Tracker = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Put monitors in the car with the same drivers, and count crashes and alerts."""
    from gazeway.workflows.compare.comparison import MONITORS, compare

    rows = compare(
        scenario,
        monitor or MONITORS,
        trials,
        seed,
        out,
        curve=curve,
        study=study,
        settings=parse_settings(settings),
        gaze=gaze,
        tracker=tracker,
        workers=workers,
        scheduler=scheduler,
        overwrite=overwrite,
    )
    if json:
        print_json(rows)
        return
    from gazeway.workflows.closed_loop.measures import measure_table

    print_table(measure_table(rows))
    first = rows[0]["monitor"]
    for row in rows[1:]:
        print(f"{row['monitor']} against {first}: {row['versus'][first]['verdict']}")
    if "bounds" in rows[0]:
        print_table(_curves(rows))
    print(
        f"Report: {out / 'report.html'}" if out else "For a report with the curve of crashes against alerts, add --out."
    )


def _curves(rows: list[dict[str, Any]]) -> list[dict[str, str]]:
    points = {f"{row['monitor']} at {point['threshold']:g}": point for row in rows for point in row["curve"]}
    points |= {
        f"random, as often as {row['monitor']}": row["bounds"]["random"] for row in rows if row["alerts_per_hour"]
    }
    points |= {name: rows[0]["bounds"][name] for name in ("always", "truth")}
    return [
        {"": name, "Crash rate": f"{point['crash_rate']:.1%}", "Alerts per hour": f"{point['alerts_per_hour']:.0f}"}
        for name, point in points.items()
    ]
