"""`gazeway compare`."""

from typing import TYPE_CHECKING, Annotated

import typer

from gazeway.cli.common import (
    Gaze,
    Json,
    Monitors,
    Overwrite,
    ReportFolder,
    ScenarioName,
    Scheduler,
    Seed,
    Settings,
    Study,
    Tracker,
    Trials,
    Workers,
    parse_settings,
    print_json,
)
from gazeway.cli.tables import print_table

if TYPE_CHECKING:
    from gazeway.workflows.closed_loop.measures import MeasureSummary
    from gazeway.workflows.compare.results import Comparison


def command(
    scenario: ScenarioName,
    monitor: Monitors = None,
    trials: Trials = 1000,
    out: ReportFolder = None,
    curve: Annotated[
        bool | None, typer.Option(help="Sweep the thresholds and run the baselines; on with --out.")
    ] = None,
    study: Study = False,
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
    first = rows[0].monitor
    for row in rows[1:]:
        print(f"Crashes, {row.monitor} against {first}: {row.versus[first].verdict}")
    if rows[0].bounds:
        print_table(_curves(rows))
    print(
        f"Report: {out.rstrip('/')}/report.html"
        if out
        else "For a report with the curve of crashes against alerts, add --out."
    )


def _curves(rows: "Comparison") -> list[dict[str, str]]:
    points: dict[str, MeasureSummary] = {
        f"{row.monitor} at {point.threshold:g}": point for row in rows for point in row.curve or ()
    }
    for row in rows:
        if row.bounds and row.alerts_per_hour:
            points[f"random, as often as {row.monitor}"] = row.bounds["random"]
    points |= {name: point for name, point in (rows[0].bounds or {}).items() if name in ("always", "truth")}
    return [
        {"": name, "Crash rate": f"{point.crash_rate:.1%}", "Alerts per hour": f"{point.alerts_per_hour:.0f}"}
        for name, point in points.items()
    ]
