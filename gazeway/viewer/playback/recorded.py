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
from gazeway.data.sensors import AutomationMode
from gazeway.sim.road import MAX_LANES
from gazeway.viewer.playback.assembly import SAMPLE_CHANNELS, TRUTH_CHANNELS, make_playback
from gazeway.viewer.playback.channels import Columns, TimeSeries
from gazeway.viewer.playback.frames import Playback
from gazeway.viewer.playback.road import Curvature, Roadway
from gazeway.viewer.playback.traffic import BELIEF_COLUMNS, ROAD_USER_COLUMNS

_LEAST_LANES = 2  # of a recording that does not say how many there were
_NAMES_OF_CODES = {"side_task": SIDE_TASKS, "stage": STAGES}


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
        curvature=Curvature(truth["distance"], truth["curvature"])
        if {"distance", "curvature"} <= truth.keys()
        else None,
        events=events,
        title=str(summary.get("scenario", "Recording")),
        subtitle=f"{who} {summary['driver']}, trial {summary['trial']}",
        monitor="" if manifest.get("monitor") in (None, "none") else str(manifest["monitor"]),
        pointer=pointer,
        passive=summary.get("start_automation") == "passive",
    )
    if summary.get("collided") in (True, 1):
        playback.crash_time = min([playback.end, *(time for time, kind in events if kind == "collision")])
        playback.impact_speed = float(pd.to_numeric(summary.get("impact_speed", math.nan), errors="coerce"))
    if drifts := _drifts(playback, manifest.get("settings", {}).get("triggers", {})):
        playback.channels["drifting_from"] = drifts
    return playback


def _drifts(playback: Playback, triggers: Mapping[str, Any]) -> TimeSeries | None:
    """The centre of the lane that the automation should hold, from each trigger with a `drift` until a takeover."""
    names = {name for name in triggers if any(action["do"] == "drift" for action in triggers[name]["actions"])}
    starts = [time for time, kind in playback.events if kind in names]
    if not starts or not {"automation", "lateral_position"} <= playback.channels.keys():
        return None
    mode = playback.channels["automation"]
    lane_centres = np.full(len(mode.time), np.nan)
    for start in starts:
        automated = np.logical_and.accumulate(mode.values[mode.time > start] == AutomationMode.AUTOMATED)
        centre = playback.road.lane_centre(
            np.nan_to_num(playback.channels["lateral_position"].at(max(start, playback.start)))
        )
        lane_centres[mode.time > start] = np.where(automated, centre, np.nan)
    return TimeSeries(mode.time, lane_centres)


def _read(trial: Dataset, table: str, columns: Collection[str]) -> Columns:
    """The columns that hold anything, as numbers, sorted by the first. Empty if the table is."""
    rows = trial.read(table, list(columns))
    order = next(iter(columns))
    if order not in rows or rows[order].isna().all():
        return {}
    if not rows[order].is_monotonic_increasing:
        rows = rows.dropna(subset=order).sort_values(order, kind="stable")
    numbers = {name: _numbers(rows[name]) for name in columns if name in rows}
    # The beliefs are empty where the driver saw nothing, and that is worth showing.
    return {name: values for name, values in numbers.items() if name in BELIEF_COLUMNS or not np.isnan(values).all()}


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
