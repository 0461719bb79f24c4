"""From whatever columns were recorded to a playback's channels."""

import math
from typing import Any

import numpy as np

from gazeway.core.records import Array
from gazeway.data.areas import FRONT, FRONT_RIGHT, UNKNOWN
from gazeway.viewer.playback.frames import CHANNELS, Channel, Columns, Playback, Roadway

SAMPLE_COLUMNS = ("time", *CHANNELS, "area", "throttle", "lane", "lane_offset", "pointer_yaw", "pointer_pitch")
TRUTH_COLUMNS = ("time", *CHANNELS, "area", "hazard", "stage", "ttc", "road_seen_at")


def make_playback(
    samples: Columns, truth: Columns, glances: Columns, traffic: Columns | None, road: Roadway, **details: Any
) -> Playback:
    """Any table may be empty. The true gaze comes before the measured one where both were recorded."""
    channels = _channels(samples, SAMPLE_COLUMNS)
    for axis in ("yaw", "pitch"):
        if pointer := channels.pop(f"pointer_{axis}", None):
            channels[f"gaze_{axis}"] = pointer
    if glances:
        channels["area"] = _glance_channel(glances)
    hidden = _channels(truth, TRUTH_COLUMNS)
    if "area" in hidden and "area" in channels:
        channels["measured_area"] = channels["area"]
    channels |= hidden
    _add_derived(channels, road)
    if traffic:
        traffic = _on_the_road(traffic, channels.get("lateral_position"))
    tables = [table["time"] for table in (samples, truth, traffic) if table and len(table["time"])]
    times = [channels["area"].time, *tables] if glances else tables
    # A simulated trial's hidden state begins one step in, and its frames would lack the world before that.
    start = truth["time"][0] if "distance" in hidden else min(time[0] for time in times)
    return Playback(channels, float(start), float(max(time[-1] for time in times)), traffic, road, **details)


def _channels(table: Columns, names: tuple[str, ...]) -> dict[str, Channel]:
    return {name: Channel(table["time"], table[name]) for name in names[1:] if name in table}


def _glance_channel(glances: Columns) -> Channel:
    """Each glance, and an unknown area wherever one ends before the next begins."""
    start, end = glances["start"], glances["end"]
    gaps = end[:-1][start[1:] > end[:-1] + 1e-6]
    time = np.concatenate([start, gaps, end[-1:]])
    area = np.concatenate([glances["area"], np.full(len(gaps), UNKNOWN), glances["area"][-1:]])
    order = np.argsort(time, kind="stable")
    return Channel(time[order], area[order], math.inf)


def _add_derived(channels: dict[str, Channel], road: Roadway) -> None:
    if "distance" not in channels and (speed := channels.get("speed")):
        moved = np.nan_to_num(speed.values) * np.diff(speed.time, prepend=speed.time[0])
        channels["distance"] = Channel(speed.time, np.cumsum(moved))
    if "lateral_position" not in channels and (offset := channels.get("lane_offset")):
        lane = np.nan_to_num(channels["lane"].values) if "lane" in channels else 0
        channels["lateral_position"] = Channel(offset.time, offset.values + lane * road.lane_width)
    if "road_seen_at" not in channels and (area := channels.get("area")):
        on_road = (area.values >= FRONT) & (area.values <= FRONT_RIGHT)
        # The count starts again after an unknown stretch, in which the eyes may have been on the road.
        restarts = np.append(True, (on_road | (area.values == UNKNOWN))[:-1])
        channels["road_seen_at"] = Channel(area.time, area.time[_latest(restarts)], area.lasts)
        returns = _latest(np.append(True, ~on_road[:-1]))
        seen = on_road & (returns > 0) & (area.values[returns - 1] != UNKNOWN)
        channels["looked_back_at"] = Channel(area.time, np.where(seen, area.time[returns], np.nan), area.lasts)


def _latest(marked: Array) -> Array:
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), 0))


def _on_the_road(traffic: Columns, own_position: Channel | None) -> Columns:
    """Sideways positions from the road rather than from the driver's car, so that they interpolate on their own."""
    own = np.nan_to_num(own_position.over(traffic["time"])) if own_position else 0.0
    sideways = {"y": np.zeros(len(traffic["time"]))} | {n: traffic[n] for n in ("y", "believed_y") if n in traffic}
    return {**traffic, **{name: values + own for name, values in sideways.items()}}
