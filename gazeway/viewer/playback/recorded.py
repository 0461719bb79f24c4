"""A dataset's trial as a playback, and the moments in it that matter."""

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
from gazeway.viewer.playback.channels import SAMPLE_COLUMNS, TRUTH_COLUMNS, make_playback
from gazeway.viewer.playback.frames import ROAD_USER_COLUMNS, Columns, Playback, Roadway, whole_of

CONFLICT = 6.0  # s to collision
BEFORE, AFTER = 8.0, 3.0  # s around the critical moment that make a clip
_WORDS = {"side_task": SIDE_TASKS, "stage": STAGES}
_KEPT_EMPTY = ("believed_x", "believed_y", "believed_speed", "uncertainty")  # empty when the driver saw nothing


def playback_of(trial: Dataset) -> Playback:
    """The playback of a dataset that holds one trial."""
    facts = {name: value for name, value in trial.arrow("trials").to_pylist()[0].items() if value is not None}
    manifest = trial.manifest
    samples = _read(trial, "samples", SAMPLE_COLUMNS)
    truth = _read(trial, "truth", TRUTH_COLUMNS)
    glances = _read(trial, "glances", ("start", "end", "area"))
    source = next((name for name in ("traffic", "objects") if name in trial.tables), None)
    traffic = _read(trial, source, ("time", *ROAD_USER_COLUMNS)) if source else None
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
    playback = make_playback(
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
        playback.crash_time = min(next((time for time, kind in events if kind == "collision"), math.inf), playback.end)
        playback.impact_speed = float(pd.to_numeric(facts.get("impact_speed", math.nan), errors="coerce"))
    return playback


def _read(trial: Dataset, table: str, columns: Collection[str]) -> Columns:
    """The columns that hold anything, as numbers, in the order of the first. Empty if the table is."""
    rows = trial.read(table, list(columns))
    (order, *_) = columns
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


def critical_moment(playback: Playback) -> float:
    """The collision, else the least time to one, else the last hazard, else the end of the longest look away."""
    if playback.crash_time <= playback.end:
        return playback.crash_time
    if (ttc := playback.channels.get("ttc")) and np.nanmin(ttc.values) < CONFLICT:
        return float(ttc.time[np.nanargmin(ttc.values)])
    if hazards := [time for time, kind in playback.events if kind in ("hazard", "event_start")]:
        return min(max(hazards[-1] + 1, playback.start), playback.end)
    if (area := playback.channels.get("area")) and (away := np.flatnonzero(area.values[:-1] > FRONT_RIGHT)).size:
        ends = area.time[away + 1]
        return float(ends[np.argmax(ends - playback.channels["road_seen_at"].values[away])]) - 0.01
    return (playback.start + playback.end) / 2


def telling_moment(playback: Playback) -> float:
    """For a still: the hazard's last moment with the threat still unseen, or else with the eyes off the road."""
    worst = critical_moment(playback)
    began = max((time for time, kind in playback.events if kind == "hazard" and time < worst), default=worst - 2)
    frames = [
        playback.frame(time) for time in np.arange(worst, max(began, worst - BEFORE, playback.start), -0.1).tolist()
    ]
    threats = [(frame, find_threat(frame, playback.road.lane_width)) for frame in frames if playback.has_beliefs]
    unseen = [frame.time for frame, threat in threats if threat and not threat.road_user.known]
    # Area and belief change only when a saccade lands, so the last two frames before may show the eyes in flight.
    away = [one.time for one, later in zip(frames[2:], frames, strict=False) if one.area == later.area > FRONT_RIGHT]
    return [*unseen[2:], *unseen, *away, max(worst - 1, playback.start)][0]


def clip_of(playbacks: list[Playback]) -> Span:
    """The seconds around the first playback's critical moment."""
    worst = critical_moment(playbacks[0])
    return max(worst - BEFORE, playbacks[0].start), min(worst + AFTER, whole_of(playbacks)[1])
