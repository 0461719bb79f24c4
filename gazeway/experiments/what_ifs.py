"""What a monitor would have changed in recorded conflicts."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import tomli_w

from gazeway.core.errors import UserError, check_count
from gazeway.core.progress import say, track
from gazeway.data.dataset import Dataset
from gazeway.engine.plan import make_plan
from gazeway.engine.recording import record
from gazeway.experiments.closed_loop.entrants import entrants
from gazeway.experiments.conflict_tracks import Conflict, read_conflicts
from gazeway.scenarios import load_scenario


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
    check_count("drivers", drivers)
    live = {each.name: each.build() for each in entrants(monitors)}
    tracks = read_conflicts(recording)
    plausible = [each for each in tracks if not each.doubts]
    skipped = [{"trial": each.trial, "reason": "; ".join(each.doubts)} for each in tracks if each.doubts]
    for each in skipped:
        say(f"Skipped {each['trial']}: {each['reason']}.")
    if not plausible:
        raise UserError(f"No track in {recording} is plausible: {skipped[0]['reason']}. Check its units and signs.")
    if out is not None:
        _save_scenarios(plausible, Path(out))
    rows = []
    for number, conflict in enumerate(track(plausible, "Replaying the conflicts")):
        plan = make_plan(load_scenario(conflict.scenario(), settings=settings))
        keys = [(number * drivers + driver, 0) for driver in range(drivers)]
        for name, monitor in live.items():
            tables = record(plan, keys, seed, ("trials", "events"), monitor)
            trials, events = tables["trials"].to_pandas(), tables["events"].to_pandas()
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


def _save_scenarios(tracks: Sequence[Conflict], folder: Path) -> None:
    files = {}
    for conflict in tracks:
        name = re.sub(r"\W+", "_", f"conflict_{conflict.driver}_{conflict.trial}")[:100]
        path, text = folder / f"{name}.toml", tomli_w.dumps(conflict.scenario())
        if path in files or (path.exists() and path.read_text(encoding="utf-8", errors="replace") != text):
            raise UserError(f"{path} would be overwritten. Choose an empty folder, and give each trial its own name.")
        files[path] = text
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        path.write_text(text, encoding="utf-8")
