"""The measures that need samples, of eye movements and of driving, in each window."""

import math
from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa

from gazeway.analysis.metrics.accumulators import MEASURES, Accumulator, Totals, update_accumulator, write_measures
from gazeway.analysis.metrics.glance_measures import ratio
from gazeway.analysis.metrics.road_centre import RADIUS, RoadCentre, update_road_centre
from gazeway.analysis.metrics.steering import ENTROPY_BINS, entropy, error_scale, steering_errors
from gazeway.analysis.movements.identification import identification
from gazeway.analysis.sample_clock import running_clock
from gazeway.core.kernel import entry
from gazeway.core.records import Array, Record
from gazeway.data.arrays import TrialArrays, trial_arrays
from gazeway.data.dataset import Dataset
from gazeway.data.glances import ROUNDING
from gazeway.data.tables import Name, trial_spans

SAMPLE_MEASURES = ("road_centre_share", *MEASURES, "steering_entropy")
_CHANNELS = {  # by the first word of a measure's name
    "road": "gaze_yaw",
    "fixation": "gaze_yaw",
    "pursuit": "gaze_yaw",
    "blink": "blink",
    "steering": "steering",
    "lane": "lane_offset",
}
_EYE_ANGLES = {"gaze_yaw": "eye_yaw", "gaze_pitch": "eye_pitch"}
_IN_CABIN = ("road_centre_share", "fixation_yaw", "fixation_pitch", "fixation_sd")  # of where gaze is, not how it moves
_IN_HEAD_FRAME = (
    "Where gaze is relative to the head, so are its fixations and pursuits: a head turn with gaze held can count as "
    f"a pursuit. {', '.join(_IN_CABIN)} are left out there, as they need angles in the cabin. "
    "Import head_yaw and head_pitch too or, if the head kept still, import with --gaze-frame cabin."
)


def measures_allowed_by(columns: Collection[str]) -> list[str]:
    """Those of SAMPLE_MEASURES whose channel is among the `columns` of a samples table."""
    in_any_frame = {*columns, "gaze_yaw"} if "eye_yaw" in columns else columns
    return [
        name
        for name in SAMPLE_MEASURES
        if _CHANNELS[name.partition("_")[0]] in (columns if name in _IN_CABIN else in_any_frame)
    ]


class _Reading(Record):
    """The running totals at one moment."""

    totals: Totals
    gaze_time: float  # s with a gaze direction
    centre_time: float  # s of that on the road centre


class SampleMeasures:
    """Measures the parts of one dataset, in order: a driver's first trial with steering scales their entropy."""

    def __init__(self, method: str) -> None:
        self._identification = identification(method)
        self._error_scales: dict[Name, float] = {}
        self.notes: list[str] = []  # on the parts so far

    def of(self, part: Dataset, windows: pd.DataFrame) -> dict[str, Array]:
        """Each of SAMPLE_MEASURES in each window; NaN where the samples do not give it."""
        at_start = _Reading.zeros(len(windows))
        at_end = _Reading.zeros(len(windows))
        in_head_frame = np.zeros(len(windows), bool)
        if measures_allowed_by(part.columns("samples")):
            eye_angles = part.arrow("samples", list(_EYE_ANGLES.values()))
            spans = trial_spans(eye_angles) if "eye_yaw" in eye_angles.column_names else {}
            edges = np.searchsorted(windows["row"], np.arange(len(part.keys) + 1))
            times = windows[["start", "end"]].to_numpy().T
            sampled = Dataset({name: part.arrow(name) for name in ("trials", "samples")})
            for row, trial in enumerate(trial_arrays(sampled, objects=False)):
                if len(trial.samples):
                    own = slice(edges[row], edges[row + 1])
                    if span := spans.get((trial.driver, trial.trial)):
                        in_head_frame[own] = _use_eye_angles(trial.samples, eye_angles[slice(*span)])
                    at_start[own], at_end[own] = self._readings(trial, times[:, own])
        gaze_time = at_end["gaze_time"] - at_start["gaze_time"]
        centre_time = at_end["centre_time"] - at_start["centre_time"]
        error_bins = at_end["totals"]["error_bins"] - at_start["totals"]["error_bins"]
        found = {
            "road_centre_share": ratio(centre_time, gaze_time),
            **dict(zip(MEASURES, _measures_between(at_start, at_end).T, strict=True)),
            "steering_entropy": entropy(error_bins) / math.log2(ENTROPY_BINS),
        }
        if in_head_frame.any():
            self.notes = [_IN_HEAD_FRAME]
        return found | {name: np.where(in_head_frame, np.nan, found[name]) for name in _IN_CABIN}

    def _readings(self, trial: TrialArrays, times: Array) -> Array:
        """The running totals just before each of `times`."""
        samples = trial.samples
        if math.isnan(self._error_scales.get(trial.driver, math.nan)):
            self._error_scales[trial.driver] = error_scale(steering_errors(samples["time"], samples["steering"]))
        accumulator = Accumulator.zeros(1)
        accumulator["alpha"] = self._error_scales[trial.driver]
        accumulator["clock"] = running_clock(samples["time"])
        stops, order = np.unique(np.searchsorted(samples["time"], times.ravel() - ROUNDING), return_inverse=True)
        readings = _Reading.zeros(len(stops))
        _accumulate(samples, stops, self._identification, accumulator, RoadCentre.zeros(1), readings)
        return readings[order].reshape(times.shape)


def _use_eye_angles(samples: Array, eye_angles: pa.Table) -> bool:
    """Give a trial that has no gaze in the cabin that relative to the head, and say whether it now has that."""
    if np.isfinite(samples["gaze_yaw"]).any():
        return False
    for gaze, eye in _EYE_ANGLES.items():
        if eye in eye_angles.column_names:
            samples[gaze] = eye_angles[eye].to_numpy()
    return bool(np.isfinite(samples["gaze_yaw"]).any())


@entry
def _accumulate(
    samples: Array, stops: Array, identifiers: Array, accumulators: Array, centres: Array, readings: Array
) -> None:
    accumulator = accumulators[0]
    gaze_time = 0.0
    centre_time = 0.0
    for row in range(len(stops)):
        for index in range(stops[row - 1] if row else 0, stops[row]):
            update_accumulator(accumulator, samples[index], identifiers[0])
            distance = update_road_centre(centres[0], samples[index])
            if math.isfinite(distance):
                gaze_time += accumulator.clock.step
                centre_time += accumulator.clock.step * (distance <= RADIUS)
        readings[row].totals = accumulator.totals
        readings[row].gaze_time = gaze_time
        readings[row].centre_time = centre_time


@entry
def _measures_between(at_start: Array, at_end: Array) -> Array:
    found = np.empty((len(at_end), len(MEASURES)))
    for row in range(len(at_end)):
        write_measures(at_end[row].totals, at_start[row].totals, found[row])
    return found
