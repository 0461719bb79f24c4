"""The 13 measures of Liang, Reyes and Lee (2007), over a window that ends now."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from gazeway.analysis.metrics.accumulators import MEASURES, Accumulator, Totals, update_accumulator, write_measures
from gazeway.analysis.movements.identification import identification
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.data.sensors import Detection, Sample
from gazeway.estimators.features import Features

DRIVING_MEASURES = ("steering_sd", "steering_error", "lane_sd")
EYE_MEASURES = tuple(name for name in MEASURES if name not in DRIVING_MEASURES)
FEATURE_SETS = {
    "eye-minus-spatial": tuple(name for name in EYE_MEASURES if name not in ("fixation_yaw", "fixation_pitch")),
    "eye": EYE_MEASURES,
    "eye-plus-driving": MEASURES,
}
CHECKPOINTS = 40  # of the running totals in a window, whose length is therefore right to 1 part in 80
KEPT_CHECKPOINTS = CHECKPOINTS + 2


class WindowState(Record):
    accumulator: Accumulator
    began: float  # s
    checkpoint_count: int
    checkpoints: Annotated[Array, (Totals.dtype, KEPT_CHECKPOINTS)]  # the totals at even times
    measures: Annotated[Array, (np.float64, len(MEASURES))]


class WindowSettings(NamedTuple):
    length: float  # s
    chosen: Array  # indices into MEASURES
    identifier: Array  # one Identification


def window_features(measures: tuple[str, ...], length: float) -> Features:
    settings = WindowSettings(
        float(length), np.array([MEASURES.index(name) for name in measures]), identification("liang")
    )
    return Features(measures, WindowState.zeros(1), update_window, read_window, settings)


@kernel
def update_window(window: WindowState, samples: Row[Sample], objects: Row[Detection], settings: WindowSettings) -> None:
    for index in range(len(samples)):
        sample = samples[index]
        if window.checkpoint_count == 0:
            window.began = window.accumulator.clock.time = sample.time
        update_accumulator(window.accumulator, sample, settings.identifier[0])
        due = int(_checkpoints_passed(window, settings) + 1e-6) + 1
        for checkpoint in range(max(window.checkpoint_count, due - KEPT_CHECKPOINTS), due):
            window.checkpoints[checkpoint % KEPT_CHECKPOINTS] = window.accumulator.totals
        window.checkpoint_count = due


@kernel
def read_window(window: WindowState, out: Array, settings: WindowSettings) -> None:
    """Until a whole window has passed, the measures cover the time that has."""
    first = max(0, math.floor(_checkpoints_passed(window, settings) + 0.5) - CHECKPOINTS)
    write_measures(window.accumulator.totals, window.checkpoints[first % KEPT_CHECKPOINTS], window.measures)
    for column in range(len(settings.chosen)):
        out[column] = window.measures[settings.chosen[column]]


@kernel
def _checkpoints_passed(window: WindowState, settings: WindowSettings) -> float:
    return (window.accumulator.clock.time - window.began) * CHECKPOINTS / settings.length
