"""A dataset's trial as a reel, and the moments in it that matter."""

import math
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from gazeway.agents.state import SIDE_TASKS, STAGES
from gazeway.core.errors import UserError
from gazeway.core.records import Array
from gazeway.data.areas import FRONT_RIGHT
from gazeway.data.dataset import Dataset
from gazeway.sim.road import MAX_LANES
from gazeway.viewer.drawing.timeline import Span
from gazeway.viewer.playback.captions import find_threat
from gazeway.viewer.playback.channels import SAMPLE_COLUMNS, TRUTH_COLUMNS, make_reel
from gazeway.viewer.playback.frames import THING_COLUMNS, Columns, Reel, Roadway, whole_of

CONFLICT = 6.0  # s to collision
BEFORE, AFTER = 8.0, 3.0  # s around the critical moment that make a clip
_WORDS = {"side_task": SIDE_TASKS, "stage": STAGES}
_KEPT_EMPTY = ("believed_x", "believed_y", "believed_speed", "uncertainty")  # empty when the driver saw nothing


def reel_of(trial: Dataset) -> Reel:
    """The reel of a dataset that holds one trial."""
    facts = {name: value for name, value in trial.arrow("trials").to_pylist()[0].items() if value is not None}
    manifest = trial.manifest
    samples, truth = _read(trial, "samples", SAMPLE_COLUMNS), _read(trial, "truth", TRUTH_COLUMNS)
    glances = _read(trial, "glances", ("start", "end", "area"))
    source = next((name for name in ("traffic", "objects") if name in trial.tables), None)
    traffic = _read(trial, source, ("time", *THING_COLUMNS)) if source else None
    if traffic and "x" not in traffic:
        traffic = None
    if not (samples or truth or "area" in glances):
        raise UserError(
            f"Driver {facts['driver']}, trial {facts['trial']} has no samples, glances or truth to show. "
            "Choose another with --trial, or generate the dataset with all its tables."
        )
    events = _events(trial, facts)
    pointer = facts.get("gaze_source") == "pointer"
    who = "simulated driver" if manifest.get("synthetic") else "driven by" if pointer else "driver"
    reel = make_reel(
        samples,
        truth,
        glances if "area" in glances else {},
        traffic,
        _roadway(manifest, samples),
        events=events,
        title=str(facts.get("scenario", "Recording")),
        subtitle=f"{who} {facts['driver']}, trial {facts['trial']}",
        monitor="" if manifest.get("monitor") in (None, "none") else str(manifest["monitor"]),
        pointer=pointer,
    )
    if facts.get("collided") in (True, 1):
        reel.crash_time = min(next((time for time, kind in events if kind == "collision"), math.inf), reel.end)
        reel.impact_speed = float(pd.to_numeric(facts.get("impact_speed", math.nan), errors="coerce"))
    return reel


def _read(trial: Dataset, table: str, columns: Collection[str]) -> Columns:
    """The columns that hold anything, as numbers, in the order of the first. Empty if the table is."""
    rows, (order, *_) = trial.read(table, list(columns)), columns
    if order not in rows or rows[order].isna().all():
        return {}
    if not rows[order].is_monotonic_increasing:
        rows = rows.dropna(subset=order).sort_values(order, kind="stable")
    numbers = {name: _numbers(rows[name]) for name in columns if name in rows}
    return {name: values for name, values in numbers.items() if name in _KEPT_EMPTY or not np.isnan(values).all()}


def _numbers(column: pd.Series) -> Array:
    name = str(column.name)
    if name in _WORDS:
        return pd.Index(_WORDS[name]).get_indexer(column)
    if name == "object":
        return column.to_numpy() if column.dtype.kind == "i" else pd.factorize(column)[0]
    if name in ("area", "kind"):
        return column.cat.codes.to_numpy().clip(0 if name == "kind" else -1)
    if column.dtype.kind in "if" and isinstance(column.dtype, np.dtype):
        return column.to_numpy()
    return pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)


def _events(trial: Dataset, facts: Mapping[str, Any]) -> list[tuple[float, str]]:
    rows = trial.events.dropna(subset="time")
    events = [(float(time), str(kind)) for time, kind in zip(rows["time"], rows.get("kind", ()), strict=False)]
    if isinstance(start := facts.get("event_start"), float) and start >= 0 and start not in dict(events):
        events.append((start, "event_start"))
    return sorted(events)


def _roadway(manifest: Mapping[str, Any], samples: Columns) -> Roadway:
    if road := manifest.get("settings", {}).get("road"):
        return Roadway(road["lanes"], road["lane_width"], road["side"])
    lanes = np.clip(np.nanmax(samples["lane"]) + 1, 2, MAX_LANES) if "lane" in samples else 2
    return Roadway(int(lanes), side="left" if manifest.get("mapping", {}).get("seat") == "right" else "right")


def critical_moment(reel: Reel) -> float:
    """The collision, else the least time to one, else the last hazard, else the end of the longest look away."""
    if reel.crash_time <= reel.end:
        return reel.crash_time
    if (ttc := reel.channels.get("ttc")) and np.nanmin(ttc.values) < CONFLICT:
        return float(ttc.time[np.nanargmin(ttc.values)])
    if hazards := [time for time, kind in reel.events if kind in ("hazard", "event_start")]:
        return min(max(hazards[-1] + 1, reel.start), reel.end)
    if (area := reel.channels.get("area")) and (away := np.flatnonzero(area.values[:-1] > FRONT_RIGHT)).size:
        ends = area.time[away + 1]
        return float(ends[np.argmax(ends - reel.channels["road_seen_at"].values[away])]) - 0.01
    return (reel.start + reel.end) / 2


def telling_moment(reel: Reel) -> float:
    """For a still: the hazard's last moment with the threat still unseen, or else with the eyes off the road."""
    worst = critical_moment(reel)
    began = max((time for time, kind in reel.events if kind == "hazard" and time < worst), default=worst - 2)
    frames = [reel.frame(time) for time in np.arange(worst, max(began, worst - BEFORE, reel.start), -0.1).tolist()]
    threats = [(frame, find_threat(frame, reel.road.lane_width)) for frame in frames if reel.has_beliefs]
    unseen = [frame.time for frame, threat in threats if threat and not threat.thing.known]
    # Area and belief change only when a saccade lands, so the last two frames before may show the eyes in flight.
    away = [one.time for one, later in zip(frames[2:], frames, strict=False) if one.area == later.area > FRONT_RIGHT]
    return [*unseen[2:], *unseen, *away, max(worst - 1, reel.start)][0]


def clip_of(reels: list[Reel]) -> Span:
    """The seconds around the first reel's critical moment."""
    worst = critical_moment(reels[0])
    return max(worst - BEFORE, reels[0].start), min(worst + AFTER, whole_of(reels)[1])
