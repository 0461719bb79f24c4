"""What a monitor would have changed in recorded conflicts."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import tomli_w

from gazeway.core.errors import UserError, check_count
from gazeway.core.folder import Location
from gazeway.core.output import Output
from gazeway.core.progress import say, track
from gazeway.core.results import Result
from gazeway.data.dataset import Dataset
from gazeway.data.loading import load
from gazeway.data.tables import Name
from gazeway.engine.plan import Plan, make_plan
from gazeway.engine.recording import record
from gazeway.estimators.monitors.protocol import BaseMonitor
from gazeway.scenarios import load_scenario
from gazeway.scenarios.loading import with_settings
from gazeway.validation.recorded_conflicts.tracks import RecordedConflict, read_conflicts
from gazeway.workflows.closed_loop.monitor_specs import MonitorsLike, monitor_specs

MOST_DRIVERS = 100_000
# A clip of a conflict says nothing of a monitor's long-run alert rate, so `compare` must not infer one from it.
FRESH_DRIVERS: dict[str, object] = {"driver.habituation": 0}


class MonitorOutcome(Result):
    """What came of the conflicts with one monitor."""

    monitor: str  # its name
    crash_rate: float  # the share of drivers who crash
    min_ttc: float  # s, the median
    alerted: float  # the share of drivers


class ConflictOutcome(MonitorOutcome):
    """The same for one recorded conflict."""

    driver: Name  # the recorded one
    trial: Name  # the conflict's name


class SkippedTrack(Result):
    """A track that failed a check of plausibility."""

    trial: Name  # the conflict's name
    reason: str  # in words


class ConflictReplay(Result):
    """A row for each monitor, for each conflict with each monitor, and for each track that was left out."""

    monitors: list[MonitorOutcome]  # over all conflicts
    conflicts: list[ConflictOutcome]  # for each conflict and monitor
    skipped: list[SkippedTrack]  # the tracks that were left out


def conflicts(
    recording: str | Path | Dataset,
    monitors: MonitorsLike = ("none",),
    drivers: int = 100,
    out: str | Path | None = None,
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
) -> ConflictReplay:
    """Put simulated drivers into each plausible recorded conflict, with each monitor.

    Parameters
    ----------
    recording
        Rear-end conflicts, with `speed`, `acceleration`, `gap`, `gap_rate`, `area` and `brake_onset`.
    monitors
        As for `compare`.
    drivers
        How many simulated drivers meet each conflict.
    out
        A folder for the conflicts as scenario files.
    settings
        Changes to each of those scenarios.
    seed
        The random seed.

    Returns
    -------
    ConflictReplay
        The outcomes by monitor and by conflict, and the tracks that were skipped.

    Examples
    --------
    >>> without, attend = gazeway.conflicts("rear_end_conflicts.csv", ["none", "attend"]).monitors  # doctest: +SKIP
    """
    check_count("drivers", drivers, MOST_DRIVERS)
    chosen = monitor_specs(monitors)
    live = {each.name: each.build() for each in chosen}
    data = load(recording)
    tracks = read_conflicts(data, str(recording))
    plausible = [each for each in tracks if not each.doubts]
    skipped = [SkippedTrack(trial=each.trial, reason="; ".join(each.doubts)) for each in tracks if each.doubts]
    for each in skipped:
        say(f"Skipped {each.trial}: {each.reason}.")
    if not plausible:
        raise UserError(f"No track in {recording} is plausible: {skipped[0].reason}. Check its units and signs.")
    scenarios = [with_settings(each.scenario(), FRESH_DRIVERS | dict(settings or {})) for each in plausible]
    plans = [make_plan(load_scenario(each)) for each in scenarios]
    if out is not None:
        _save_scenarios(plausible, scenarios, Path(out), [*data.sources, *(f for each in chosen for f in each.files)])
    rows = [
        _replay(conflict, plans[number], range(number * drivers, (number + 1) * drivers), seed, name, monitor)
        for number, conflict in enumerate(track(plausible, "Replaying the conflicts"))
        for name, monitor in live.items()
    ]
    overall = [_overall([row for row in rows if row.monitor == name]) for name in live]
    return ConflictReplay(monitors=overall, conflicts=rows, skipped=skipped)


def _replay(
    conflict: RecordedConflict, plan: Plan, drivers: range, seed: int, name: str, monitor: BaseMonitor
) -> ConflictOutcome:
    tables = record(plan, [(driver, 0) for driver in drivers], seed, ("trials", "events"), monitor)
    trials = tables["trials"].to_pandas()
    events = tables["events"].to_pandas()
    return ConflictOutcome(
        driver=conflict.driver,
        trial=conflict.trial,
        monitor=name,
        crash_rate=float(trials["collided"].mean()),
        min_ttc=float(trials["min_ttc"].median()),
        alerted=events["driver"][events["kind"] == "alert"].nunique() / len(drivers),
    )


def _overall(rows: Sequence[ConflictOutcome]) -> MonitorOutcome:
    return MonitorOutcome(
        monitor=rows[0].monitor,
        crash_rate=float(np.mean([row.crash_rate for row in rows])),
        min_ttc=float(pd.Series([row.min_ttc for row in rows]).median()),
        alerted=float(np.mean([row.alerted for row in rows])),
    )


def _save_scenarios(
    tracks: Sequence[RecordedConflict],
    scenarios: Sequence[Mapping[str, object]],
    folder: Path,
    inputs: Sequence[Location],
) -> None:
    """The same files may be written again, and no others are replaced."""
    files = {}
    for conflict, scenario in zip(tracks, scenarios, strict=True):
        name = re.sub(r"\W+", "_", f"conflict_{conflict.driver}_{conflict.trial}")[:100] + ".toml"
        path = folder / name
        text = tomli_w.dumps(scenario)
        if name in files or (path.exists() and path.read_text(encoding="utf-8", errors="replace") != text):
            raise UserError(f"{path} would be overwritten. Choose an empty folder, and give each trial its own name.")
        files[name] = text
    Output(folder, [re.escape(name) for name in files], overwrite=True, inputs=inputs).write(files)
