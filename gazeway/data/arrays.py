"""Trials as arrays of the records that a monitor reads live, so that recordings run through the same kernels."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gazeway.core.records import Array
from gazeway.core.time import SAMPLE_RATE
from gazeway.data.areas import UNKNOWN
from gazeway.data.dataset import Dataset
from gazeway.data.sensors import Detection, Sample
from gazeway.data.tables import Name, trial_spans


@dataclass(frozen=True)
class TrialArrays:
    """One trial, as the records that a monitor would have read."""

    driver: Name
    trial: Name
    samples: Array  # Sample[n], in time order; an absent channel is NaN
    detections: Array  # Detection[step, slot], for the steps in which anything was detected
    detection_times: Array  # s, of each of those steps


def trial_arrays(data: Dataset, objects: bool = True, rate: float = SAMPLE_RATE) -> Iterator[TrialArrays]:
    """Each trial in the order of `data.trials`, reading one part of the dataset at a time.

    Parameters
    ----------
    data
        Simulated or recorded trials.
    objects
        Whether to read the detections.
    rate
        Hz at which a trial with glances only is sampled.

    Returns
    -------
    Iterator[TrialArrays]
    """
    for part in data.parts(["samples", "glances", "objects"] if objects else ["samples", "glances"]):
        samples = _records(part.samples, Sample.dtype)
        detections = _records(part.objects, Detection.dtype)
        detections["detected"] = True
        times = part.objects["time"].to_numpy(float)
        glances = [part.glances[name].to_numpy(float) for name in ("start", "end")] + [_codes(part.glances["area"])]
        spans = [trial_spans(part.arrow(name, ())) for name in ("samples", "glances", "objects")]
        for key in part.keys:
            sampled, glanced, seen = (slice(*span.get(key, (0, 0))) for span in spans)
            own = samples[sampled]
            if not len(own):
                start, end, area = (column[glanced] for column in glances)
                own = _sample_glances(start, end, area, rate)
            yield TrialArrays(*key, own, *_by_step(detections[seen], times[seen]))


def _blank(count: int, dtype: np.dtype) -> Array:
    blank = np.zeros(1, dtype)
    for name in dtype.names or ():
        if dtype[name].kind == "f":
            blank[name] = np.nan
    blank["area"] = UNKNOWN
    return np.repeat(blank, count)


def _codes(column: pd.Series) -> Array:
    return column.cat.codes.to_numpy()


def _records(frame: pd.DataFrame, dtype: np.dtype) -> Array:
    records = _blank(len(frame), dtype)
    for name in frame.columns.intersection(dtype.names or ()):
        column = frame[name]
        records[name] = _codes(column) if column.dtype == "category" else column.to_numpy(dtype[name])
    return records


def _sample_glances(start: Array, end: Array, area: Array, rate: float) -> Array:
    if not len(start):
        return Sample.zeros(0)
    samples = _blank(round((end[-1] - start[0]) * rate), Sample.dtype)
    samples["time"] = start[0] + np.arange(len(samples)) / rate
    middle = samples["time"] + 0.5 / rate
    glance = np.searchsorted(start, middle, side="right") - 1
    samples["area"] = np.where(middle < end[glance], area[glance], UNKNOWN)
    return samples


def _by_step(detections: Array, times: Array) -> tuple[Array, Array]:
    order = np.argsort(times, kind="stable")
    steps, first, counts = np.unique(times[order], return_index=True, return_counts=True)
    step = np.repeat(np.arange(len(steps)), counts)
    grid = Detection.zeros(len(steps), counts.max(initial=0))
    grid[step, np.arange(len(step)) - first[step]] = detections[order]
    return grid, steps
