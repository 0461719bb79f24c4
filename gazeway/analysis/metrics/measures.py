"""Glance, eye-movement and driving measures of whole trials or of windows."""

import math
from pathlib import Path

import numpy as np
import pandas as pd

from gazeway.analysis.metrics.accumulators import MEASURES, Accumulator, Totals, update_accumulator, write_measures
from gazeway.analysis.metrics.glance_accumulators import GlanceAccumulator, GlanceTotals, update_glance_accumulator
from gazeway.analysis.metrics.steering import ENTROPY_BINS, entropy, error_scale, steering_errors
from gazeway.analysis.movements.identification import identification
from gazeway.core.errors import UserError
from gazeway.core.kernel import entry
from gazeway.core.records import Array
from gazeway.data.areas import GAZE_AREAS, ROAD_AREAS
from gazeway.data.arrays import trial_arrays
from gazeway.data.dataset import Dataset
from gazeway.data.loading import load
from gazeway.data.tables import Name


def measures(
    data: Dataset | str | Path, window: float | None = None, overlap: float = 0.0, method: str = "adaptive"
) -> pd.DataFrame:
    """A row of measures for each trial, or for each full `window` of seconds, sharing `overlap` (0 to 1) with the last.

    `method` identifies the eye movements. Measures that the data do not allow are left out, and named in
    `.attrs["left_out"]`. Steering entropy is scaled by each driver's first trial with steering.
    """
    if window is not None and not (window > 0 and 0 <= overlap < 1):
        raise UserError(f"window={window}, overlap={overlap}: give seconds above 0, and a share from 0 to under 1.")
    how = identification(method)
    rows = []
    alphas: dict[Name, float] = {}
    for trial in trial_arrays(load(data), objects=False):
        samples = trial.samples
        if not len(samples):
            continue
        if math.isnan(alphas.get(trial.driver, math.nan)):
            alphas[trial.driver] = error_scale(steering_errors(samples["time"], samples["steering"]))
        start, end = _window_times(samples["time"], window, overlap)
        stops = np.searchsorted(samples["time"], np.r_[start, end] - 1e-6)
        totals, glance_totals = _totals_before(samples, stops, how, alphas[trial.driver])
        count = len(start)
        keys = {"driver": [trial.driver] * count, "trial": [trial.trial] * count, "start": start, "end": end}
        rows.append((keys, totals[count:], totals[:count], _subtract(glance_totals[count:], glance_totals[:count])))
    if not rows:
        raise UserError("The data hold no samples or glances to measure.")
    key_rows, ends, starts, looks = zip(*rows, strict=True)
    columns = {name: np.concatenate([pd.array(keys[name]) for keys in key_rows]) for name in key_rows[0]}
    columns |= _glance_measures(np.concatenate(looks)) | _movement_measures(
        np.concatenate(ends), np.concatenate(starts)
    )
    table = pd.DataFrame(columns).infer_objects()
    if table.empty:
        raise UserError(f"No trial is as long as the window of {window:g} s. Choose a shorter one.")
    left_out = [name for name in table if table[name].isna().all()]
    table = table.drop(columns=left_out)
    table.attrs["left_out"] = left_out
    return table


def _sample_step(time: Array) -> float:
    """The usual time from one sample to the next, in s."""
    return float(np.median(np.diff(time[:200]))) if len(time) > 1 else 0.0


def _window_times(time: Array, window: float | None, overlap: float) -> tuple[Array, Array]:
    """The starts and ends of the full windows that the samples at `time` cover."""
    first, last = time[0], time[-1] + _sample_step(time)
    if window is None:
        return np.array([first]), np.array([last])
    start = np.arange(first, last - window + 1e-6, window * (1 - overlap))
    return start, start + window


def _subtract(later: Array, earlier: Array) -> Array:
    return (later.view(float) - earlier.view(float)).view(later.dtype)


def _movement_measures(ends: Array, starts: Array) -> dict[str, Array]:
    found = dict(zip(MEASURES, _write_all(ends, starts).T, strict=True))
    return found | {"steering_entropy": entropy(ends["error_bins"] - starts["error_bins"]) / math.log2(ENTROPY_BINS)}


@np.errstate(invalid="ignore", divide="ignore")
def _glance_measures(totals: Array) -> dict[str, Array]:
    """Measures of where the driver looked, from the `GlanceTotals` of windows."""
    time = totals["area_time"]
    transitions = totals["transitions"]
    known = np.where(time.sum(axis=1) > 0, 1.0, np.nan)  # with no area known, a count is missing and not 0
    away = time[:, len(ROAD_AREAS) :].sum(axis=1)
    departures = transitions.sum(axis=2)
    found = {
        "away_glances": totals["away_glances"] * known,
        "away_mean": _ratio(away, totals["away_glances"]),
        "away_time": away * known,
        "eyes_off_road": away / time.sum(axis=1),
        "long_glance_share": np.minimum(_ratio(totals["long_glances"], totals["away_glances"]), 1),
        "road_centre_share": totals["centre_time"] / totals["gaze_time"],
        "gaze_entropy": entropy(time),
        "transition_entropy": np.nansum(departures * entropy(transitions), axis=1) / departures.sum(axis=1),
    }
    for code in np.flatnonzero(time.any(axis=0)):
        area = GAZE_AREAS[code]
        count = totals["area_glances"][:, code]
        found[f"{area}_glances"] = count * known
        found[f"{area}_mean"] = _ratio(time[:, code], count)
        found[f"{area}_time"] = time[:, code] * known
    return found


def _ratio(above: Array, below: Array) -> Array:
    return np.where(below > 0, above / below, np.nan)


def _totals_before(samples: Array, stops: Array, how: Array, alpha: float) -> tuple[Array, Array]:
    tally = Accumulator.zeros(1)
    glances = GlanceAccumulator.zeros(1)
    step = _sample_step(samples["time"])
    tally["alpha"] = alpha
    tally["clock"] = glances["clock"] = (samples["time"][0] - step, step, step, False)
    stops, order = np.unique(stops, return_inverse=True)
    totals = Totals.zeros(len(stops))
    glance_totals = GlanceTotals.zeros(len(stops))
    _run(samples, stops, how, tally, glances, totals, glance_totals)
    return totals[order], glance_totals[order]


@entry
def _run(samples: Array, stops: Array, how: Array, tally: Array, glances: Array, totals: Array, looks: Array) -> None:
    for row in range(len(stops)):
        for index in range(stops[row - 1] if row else 0, stops[row]):
            update_accumulator(tally[0], samples[index], how[0])
            update_glance_accumulator(glances[0], samples[index])
        totals[row] = tally[0].totals
        looks[row] = glances[0].totals


@entry
def _write_all(ends: Array, starts: Array) -> Array:
    found = np.empty((len(ends), len(MEASURES)))
    for row in range(len(ends)):
        write_measures(ends[row], starts[row], found[row])
    return found
