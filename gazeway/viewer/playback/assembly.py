"""From whatever columns were recorded to a playback."""

import math
from typing import Any

import numpy as np

from gazeway.core.records import Array
from gazeway.data.areas import ROAD, UNKNOWN
from gazeway.viewer.playback.channels import TIME_TOLERANCE, Columns, TimeSeries
from gazeway.viewer.playback.frames import FRAME_CHANNELS, Playback
from gazeway.viewer.playback.road import Roadway

SAMPLE_CHANNELS = (*FRAME_CHANNELS, "throttle", "lane", "lane_offset", "pointer_yaw", "pointer_pitch")
TRUTH_CHANNELS = (*FRAME_CHANNELS, "hazard", "stage", "ttc")


def make_playback(
    samples: Columns, truth: Columns, glances: Columns, traffic: Columns | None, road: Roadway, **details: Any
) -> Playback:
    """Assemble a playback. The true gaze comes before the measured one where both were recorded.

    Parameters
    ----------
    samples, truth, glances
        Columns of those tables. Any may be empty, but not all three.
    traffic
        Columns of `traffic` or of `objects`; None if neither was recorded.
    road
        The road's layout.
    **details
        Further fields of `Playback`.

    Returns
    -------
    Playback
    """
    channels = _channels(samples, SAMPLE_CHANNELS)
    for axis in ("yaw", "pitch"):
        if pointer := channels.pop(f"pointer_{axis}", None):
            channels[f"gaze_{axis}"] = pointer
    if glances:
        channels["area"] = _glance_channel(glances)
    hidden = _channels(truth, TRUTH_CHANNELS)
    if "area" in hidden and "area" in channels:
        channels["measured_area"] = channels["area"]
    channels |= hidden
    _derive_position(channels, road)
    if "road_seen_at" not in channels and "area" in channels:
        channels |= _looks_at_the_road(channels["area"])
    if traffic:
        traffic = _relative_to_the_road(traffic, channels.get("lateral_position"))
    times = [table["time"] for table in (samples, truth, traffic) if table and len(table["time"])]
    if glances:
        times.append(channels["area"].time)
    # A simulated trial's hidden state begins one step in, and its frames would lack the world before that.
    start = truth["time"][0] if "distance" in hidden else min(time[0] for time in times)
    end = max(time[-1] for time in times)
    return Playback(channels, float(start), float(end), traffic, road, **details)


def _channels(table: Columns, names: tuple[str, ...]) -> dict[str, TimeSeries]:
    return {name: TimeSeries(table["time"], table[name]) for name in names if name in table}


def _glance_channel(glances: Columns) -> TimeSeries:
    """Each glance, and an unknown area wherever one ends before the next begins."""
    start, end = glances["start"], glances["end"]
    gap_starts = end[:-1][start[1:] > end[:-1] + TIME_TOLERANCE]
    time = np.concatenate([start, gap_starts, end[-1:]])
    area = np.concatenate([glances["area"], np.full(len(gap_starts), UNKNOWN), glances["area"][-1:]])
    order = np.argsort(time, kind="stable")
    return TimeSeries(time[order], area[order], hold_time=math.inf)


def _derive_position(channels: dict[str, TimeSeries], road: Roadway) -> None:
    """Without the truth, the car's place on the road follows from its own sensors."""
    if "distance" not in channels and (speed := channels.get("speed")):
        moved = np.nan_to_num(speed.values) * np.diff(speed.time, prepend=speed.time[0])
        channels["distance"] = TimeSeries(speed.time, np.cumsum(moved))
    if "lateral_position" not in channels and (offset := channels.get("lane_offset")):
        lane = np.nan_to_num(channels["lane"].values) if "lane" in channels else 0
        channels["lateral_position"] = TimeSeries(offset.time, offset.values + lane * road.lane_width)


def _looks_at_the_road(area: TimeSeries) -> dict[str, TimeSeries]:
    """When the eyes were last on the road, and while they are on it, when they came back."""
    on_road = np.isin(area.values, ROAD)
    unknown = area.values == UNKNOWN
    # The count starts again after an unknown stretch, in which the eyes may have been on the road.
    departures = _latest_row(np.append(True, (on_road | unknown)[:-1]))
    returns = _latest_row(np.append(True, ~on_road[:-1]))
    return_was_recorded = on_road & (returns > 0) & ~unknown[returns - 1]
    looked_back_at = np.where(return_was_recorded, area.time[returns], np.nan)
    return {
        "road_seen_at": TimeSeries(area.time, area.time[departures], area.hold_time),
        "looked_back_at": TimeSeries(area.time, looked_back_at, area.hold_time),
    }


def _latest_row(marked: Array) -> Array:
    """For each row, the latest marked row up to it."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), 0))


def _relative_to_the_road(traffic: Columns, own_position: TimeSeries | None) -> Columns:
    """Lateral positions from the road rather than from the driver's car, so that they interpolate on their own."""
    own_y = np.nan_to_num(own_position.over(traffic["time"])) if own_position else 0.0
    columns = {"y": np.zeros(len(traffic["time"])), **traffic}
    return columns | {name: columns[name] + own_y for name in ("y", "believed_y") if name in columns}
