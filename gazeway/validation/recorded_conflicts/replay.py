"""What a monitor would have changed in recorded conflicts."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import tomli_w

from gazeway.core.errors import UserError, check_count
from gazeway.core.folder import Location
from gazeway.core.output import Output
from gazeway.core.progress import say, track
from gazeway.data.dataset import Dataset
from gazeway.data.loading import load
from gazeway.engine.plan import make_plan
from gazeway.engine.recording import record
from gazeway.scenarios import load_scenario
from gazeway.scenarios.loading import with_settings
from gazeway.validation.recorded_conflicts.tracks import Conflict, read_conflicts
from gazeway.workflows.closed_loop.monitor_specs import monitor_specs

MOST_DRIVERS = 100_000
# A clip of a conflict says nothing of a monitor's long-run alert rate, so `compare` must not infer one from it.
FRESH_DRIVERS: dict[str, Any] = {"driver.habituation": 0}


def conflicts(
    recording: str | Path | Dataset,
    monitors: Any = ("none",),
    drivers: int = 100,
    out: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """Put `drivers` simulated drivers into each plausible conflict, with each monitor, named as for `compare`.

    The result has a row for each monitor in `monitors`, for each conflict and monitor in `conflicts`, and for each
    track that failed a check in `skipped`. `out` is a folder for the conflicts as scenario files.
    """
    check_count("drivers", drivers, MOST_DRIVERS)
    chosen = monitor_specs(monitors)
    live = {each.name: each.build() for each in chosen}
    data = load(recording)
    tracks = read_conflicts(data, str(recording))
    plausible = [each for each in tracks if not each.doubts]
    skipped = [{"trial": each.trial, "reason": "; ".join(each.doubts)} for each in tracks if each.doubts]
    for each in skipped:
        say(f"Skipped {each['trial']}: {each['reason']}.")
    if not plausible:
        raise UserError(f"No track in {recording} is plausible: {skipped[0]['reason']}. Check its units and signs.")
    scenarios = [with_settings(each.scenario(), FRESH_DRIVERS | dict(settings or {})) for each in plausible]
    plans = [make_plan(load_scenario(each)) for each in scenarios]
    if out is not None:
        _save_scenarios(plausible, scenarios, Path(out), [*data.sources, *(f for each in chosen for f in each.files)])
    rows = []
    for number, conflict in enumerate(track(plausible, "Replaying the conflicts")):
        keys = [(number * drivers + driver, 0) for driver in range(drivers)]
        for name, monitor in live.items():
            tables = record(plans[number], keys, seed, ("trials", "events"), monitor)
            trials = tables["trials"].to_pandas()
            events = tables["events"].to_pandas()
            alerted = events["driver"][events["kind"] == "alert"].nunique() / drivers
            outcome = {
                "crash_rate": trials["collided"].mean(),
                "min_ttc": trials["min_ttc"].median(),
                "alerted": alerted,
            }
            rows.append({"driver": conflict.driver, "trial": conflict.trial, "monitor": name, **outcome})
    summary = pd.DataFrame(rows).groupby("monitor", sort=False)
    means = summary.agg({"crash_rate": "mean", "min_ttc": "median", "alerted": "mean"}).reset_index()
    return {"monitors": means.to_dict("records"), "conflicts": rows, "skipped": skipped}


def _save_scenarios(
    tracks: Sequence[Conflict], scenarios: Sequence[Mapping[str, Any]], folder: Path, inputs: Sequence[Location]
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
