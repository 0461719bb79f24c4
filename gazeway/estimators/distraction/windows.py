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

EYE_MEASURES = MEASURES[:10]
FEATURE_SETS = {
    "eye-minus-spatial": tuple(name for name in EYE_MEASURES if name not in ("fixation_yaw", "fixation_pitch")),
    "eye": EYE_MEASURES,
    "eye-plus-driving": MEASURES,
}
MARKS = 40  # in a window, which is therefore right to 1 part in 80
KEPT_MARKS = MARKS + 2


class WindowState(Record):
    tally: Accumulator
    began: float  # s
    marked: int  # marks so far
    marks: Annotated[Array, (Totals.dtype, KEPT_MARKS)]  # the totals at even times
    measures: Annotated[Array, (np.float64, len(MEASURES))]


class Settings(NamedTuple):
    length: float  # s
    chosen: Array  # indices into MEASURES
    how: Array  # one Identification


def window_features(measures: tuple[str, ...], length: float) -> Features:
    settings = Settings(float(length), np.array([MEASURES.index(name) for name in measures]), identification("liang"))
    return Features(measures, WindowState.zeros(1), update_window, read_window, settings)


@kernel
def update_window(window: WindowState, samples: Row[Sample], objects: Row[Detection], settings: Settings) -> None:
    for index in range(len(samples)):
        sample = samples[index]
        if window.marked == 0:
            window.began = window.tally.clock.time = sample.time
        update_accumulator(window.tally, sample, settings.how[0])
        due = int(_marks_passed(window, settings) + 1e-6) + 1
        for mark in range(max(window.marked, due - KEPT_MARKS), due):
            window.marks[mark % KEPT_MARKS] = window.tally.totals
        window.marked = due


@kernel
def read_window(window: WindowState, out: Array, settings: Settings) -> None:
    """Until a whole window has passed, the measures cover the time that has."""
    first = max(0, math.floor(_marks_passed(window, settings) + 0.5) - MARKS)
    write_measures(window.tally.totals, window.marks[first % KEPT_MARKS], window.measures)
    for column in range(len(settings.chosen)):
        out[column] = window.measures[settings.chosen[column]]


@kernel
def _marks_passed(window: WindowState, settings: Settings) -> float:
    return (window.tally.clock.time - window.began) * MARKS / settings.length
