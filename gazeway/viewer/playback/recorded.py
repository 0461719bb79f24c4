"""A dataset's trial as a playback."""

import math
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from gazeway.agents.state import SIDE_TASKS, STAGES
from gazeway.core.errors import UserError
from gazeway.core.records import Array
from gazeway.data.dataset import Dataset
from gazeway.data.objects import ObjectKind
from gazeway.sim.road import MAX_LANES
from gazeway.viewer.playback.assembly import SAMPLE_CHANNELS, TRUTH_CHANNELS, make_playback
from gazeway.viewer.playback.channels import Columns
from gazeway.viewer.playback.frames import Playback
from gazeway.viewer.playback.road import Roadway
from gazeway.viewer.playback.traffic import ROAD_USER_COLUMNS

_LEAST_LANES = 2  # of a recording that does not say how many there were
_NAMES_OF_CODES = {"side_task": SIDE_TASKS, "stage": STAGES}
_KEPT_EMPTY = ("believed_x", "believed_y", "believed_speed", "uncertainty")  # empty when the driver saw nothing


def playback_of(trial: Dataset) -> Playback:
    """The playback of a dataset that holds one trial.

    Parameters
    ----------
    trial
        Such as `data.trial(driver, trial)`. It needs `samples`, `glances` or `truth`.

    Returns
    -------
    Playback
    """
    summary = {name: value for name, value in trial.arrow("trials").to_pylist()[0].items() if value is not None}
    manifest = trial.manifest
    samples = _read(trial, "samples", ("time", *SAMPLE_CHANNELS))
    truth = _read(trial, "truth", ("time", *TRUTH_CHANNELS))
    glances = _read(trial, "glances", ("start", "end", "area"))
    source = next((name for name in ("traffic", "objects") if name in trial.tables), None)
    traffic = _read(trial, source, ("time", *ROAD_USER_COLUMNS)) if source else None
    if traffic and "x" not in traffic:
        traffic = None
    if not (samples or truth or "area" in glances):
        raise UserError(
            f"Driver {summary['driver']}, trial {summary['trial']} has no samples, glances or truth to show. "
            "Choose another with --trial, or generate the dataset with all its tables."
        )
    events = _events(trial, summary)
    pointer = summary.get("gaze_source") == "pointer"
    person = "driven by" if pointer else "driver"
    who = "simulated driver" if manifest.get("synthetic") else person
    playback = make_playback(
        samples,
        truth,
        glances if "area" in glances else {},
        traffic,
        _roadway(manifest, samples),
        events=events,
        title=str(summary.get("scenario", "Recording")),
        subtitle=f"{who} {summary['driver']}, trial {summary['trial']}",
        monitor="" if manifest.get("monitor") in (None, "none") else str(manifest["monitor"]),
        pointer=pointer,
    )
    if summary.get("collided") in (True, 1):
        playback.crash_time = min([playback.end, *(time for time, kind in events if kind == "collision")])
        playback.impact_speed = float(pd.to_numeric(summary.get("impact_speed", math.nan), errors="coerce"))
    return playback


def _read(trial: Dataset, table: str, columns: Collection[str]) -> Columns:
    """The columns that hold anything, as numbers, sorted by the first. Empty if the table is."""
    rows = trial.read(table, list(columns))
    order = next(iter(columns))
    if order not in rows or rows[order].isna().all():
        return {}
    if not rows[order].is_monotonic_increasing:
        rows = rows.dropna(subset=order).sort_values(order, kind="stable")
    numbers = {name: _numbers(rows[name]) for name in columns if name in rows}
    return {name: values for name, values in numbers.items() if name in _KEPT_EMPTY or not np.isnan(values).all()}


def _numbers(column: pd.Series) -> Array:
    name = str(column.name)
    if name in _NAMES_OF_CODES:
        return pd.Index(_NAMES_OF_CODES[name]).get_indexer(column)
    if name == "object":
        return column.to_numpy() if column.dtype.kind == "i" else pd.factorize(column)[0]
    if name == "area":
        return column.cat.codes.to_numpy()
    if name == "kind":
        return np.where(column.isna(), ObjectKind.CAR, column.cat.codes)
    if column.dtype.kind in "if" and isinstance(column.dtype, np.dtype):
        return column.to_numpy()
    return pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)


def _events(trial: Dataset, summary: Mapping[str, Any]) -> list[tuple[float, str]]:
    rows = trial.events.dropna(subset="time")
    events = [(float(time), str(kind)) for time, kind in zip(rows["time"], rows.get("kind", ()), strict=False)]
    if isinstance(start := summary.get("event_start"), float) and start >= 0 and start not in dict(events):
        events.append((start, "event_start"))
    return sorted(events)


def _roadway(manifest: Mapping[str, Any], samples: Columns) -> Roadway:
    if road := manifest.get("settings", {}).get("road"):
        return Roadway(road["lanes"], road["lane_width"], road["side"])
    lanes = np.nanmax(samples["lane"]) + 1 if "lane" in samples else _LEAST_LANES
    sits_on_the_right = manifest.get("mapping", {}).get("seat") == "right"
    return Roadway(int(np.clip(lanes, _LEAST_LANES, MAX_LANES)), side="left" if sits_on_the_right else "right")
