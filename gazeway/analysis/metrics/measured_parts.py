"""One pass over a dataset that measures each window, a part at a time. Both tables of measures are laid out from it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gazeway.analysis.metrics.glance_measures import (
    AreaSet,
    GlanceSequence,
    WindowGlances,
    area_names,
    ratio,
    window_glances,
)
from gazeway.analysis.metrics.sample_measures import SampleMeasures
from gazeway.analysis.metrics.steering import entropy
from gazeway.analysis.metrics.windows import Windowing, trial_rows
from gazeway.analysis.sample_clock import sample_ends
from gazeway.core.errors import UserError
from gazeway.core.records import Array
from gazeway.data.areas import GAZE_AREAS, ROAD_AREAS
from gazeway.data.dataset import Dataset
from gazeway.data.glances import GlanceDefinition, find_glances
from gazeway.data.schemas import KEYS
from gazeway.data.tables import trial_spans

GAZE_MEASURES = ("lost_share", "raw_lost_share", "gaze_entropy", "transition_entropy")


@dataclass(frozen=True)
class MeasuredPart:
    trials: pd.DataFrame
    windows: pd.DataFrame  # as `Windowing.windows` gives them
    glances: WindowGlances
    by_window: dict[str, Array]  # GAZE_MEASURES and SAMPLE_MEASURES
    notes: list[str]  # why measures are left out or mean something else, in this part or an earlier one


def measured_parts(
    data: Dataset, windowing: Windowing, areas: AreaSet, definition: GlanceDefinition, method: str
) -> Iterator[MeasuredPart]:
    """The measures of each part of `data` that has a window. It is an error if none has."""
    sample_measures = SampleMeasures(method)
    windowing.check_event(data)
    has_gaze_or_samples = False
    has_windows = False
    for part in data.parts(["samples", "glances", "events"]):
        intervals = recorded_intervals(part)
        recorded = timeline(part, intervals, areas)
        first, last = _recorded_spans(part, recorded)
        windows = windowing.windows(part, first, last)
        has_gaze_or_samples |= bool(np.isfinite(first).any())
        if len(windows):
            has_windows = True
            glances = window_glances(timeline(part, find_glances(intervals, definition), areas), windows, areas)
            by_window = _gaze_measures(glances, recorded, windows) | sample_measures.of(part, windows)
            yield MeasuredPart(part.trials, windows, glances, by_window, sample_measures.notes)
    if not has_gaze_or_samples:
        raise UserError("The data hold no samples or glances to measure.")
    if not has_windows and windowing.event:
        raise UserError(
            f"No trial has a time for {windowing.event!r} with anything recorded in the window around it. "
            "A column of times in another unit, or on a device's clock, is converted if it is imported as event_start."
        )
    if not has_windows:
        raise UserError(f"No trial is as long as the window of {windowing.length:g} s. Choose a shorter one.")


def areas_in(data: Dataset) -> AreaSet:
    """The areas that anyone looked at, under the user's own names where the dataset has them."""
    ours: dict[str, str] = {}
    for part in data.parts(["glances"] if "glances" in data.tables else ["samples"]):
        intervals = recorded_intervals(part).dropna(subset="area")
        intervals = intervals.drop_duplicates(intervals.columns.intersection(["area", "own_area"]))
        ours |= dict(zip(area_names(intervals, use_own=True), intervals["area"], strict=True))
    declared = data.manifest.get("areas", {})
    is_road = {name: bool(declared[name]["road"]) if name in declared else ours[name] in ROAD_AREAS for name in ours}
    order = sorted(ours, key=lambda name: (not is_road[name], GAZE_AREAS.index(ours[name]), name))
    return AreaSet({name: is_road[name] for name in order}, use_own=True)


def recorded_intervals(part: Dataset) -> pd.DataFrame:
    """The `glances` table or, in a dataset without one, an interval for each sample."""
    if "glances" in part.tables or "area" not in part.columns("samples"):
        return part.glances
    samples = part.read("samples", ["time", "area", "own_area"]).rename(columns={"time": "start"})
    time = samples["start"].to_numpy(float)
    spans = trial_spans(part.arrow("samples", ())).values()
    return samples.assign(end=np.concatenate([time[:0], *(sample_ends(time[first:stop]) for first, stop in spans)]))


def timeline(part: Dataset, intervals: pd.DataFrame, areas: AreaSet) -> GlanceSequence:
    """A table of glances or intervals of `part` as arrays."""
    row = trial_rows(part, intervals)
    start = intervals["start"].to_numpy(float)
    end = intervals["end"].to_numpy(float)
    order = np.lexsort((start, row))
    order = order[row[order] >= 0]
    return GlanceSequence(row[order], start[order], end[order], areas.codes(intervals)[order])


def _recorded_spans(part: Dataset, recorded: GlanceSequence) -> tuple[Array, Array]:
    """When the record of each trial begins and ends, in s; NaN for a trial with no samples and no glances."""
    first = np.full(len(part.keys), np.nan)
    last = np.full(len(part.keys), np.nan)
    np.fmin.at(first, recorded.row, recorded.start)
    np.fmax.at(last, recorded.row, recorded.end)
    samples = part.arrow("samples", ["time"])
    time = samples["time"].to_numpy()
    spans = trial_spans(samples.select(KEYS))
    for row, key in enumerate(part.keys):
        if key in spans:
            own = time[slice(*spans[key])]
            first[row] = np.fmin(first[row], own[0])
            last[row] = np.fmax(last[row], sample_ends(own)[-1])
    return first, last


def _gaze_measures(glances: WindowGlances, recorded: GlanceSequence, windows: pd.DataFrame) -> dict[str, Array]:
    length = (windows["end"] - windows["start"]).to_numpy()
    transitions = glances.areas.transitions
    departures = transitions.sum(axis=2)
    return {
        "lost_share": np.maximum(1 - ratio(glances.known_time, length), 0),
        "raw_lost_share": np.maximum(1 - ratio(recorded.known_time(windows), length), 0),
        "gaze_entropy": np.where(glances.known_time > 0, entropy(glances.areas.time), np.nan),
        "transition_entropy": ratio(np.nansum(departures * entropy(transitions), axis=1), departures.sum(axis=1)),
    }
