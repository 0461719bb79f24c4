"""The default's features: each measure's recent level, set against the same driver's past in this trial.

Each is a logarithm. Those of steering are of ratios between two of its levels, so a car's steering ratio cancels.
"""

import math
from collections.abc import Iterable
from enum import IntEnum
from typing import Annotated

import numpy as np

from gazeway.analysis.movements.identification import identification
from gazeway.core.enums import names_of
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.data.sensors import Detection, Sample
from gazeway.estimators.distraction.measures import (
    MEASURE_COUNT,
    CarSignals,
    EyeTrack,
    Measure,
    StepSums,
    measure_correction,
    measure_driving,
    measure_eyes,
    measure_fine_steering,
    measure_level_change,
)
from gazeway.estimators.features import Features, elapsed


class Memory(IntEnum):
    """The fading means that are kept of each measure."""

    SHORT = 0
    MEDIUM = 1
    LONG = 2
    USUAL = 3


class LevelRatio(IntEnum):
    """The features of each measure. Saved models hold these names, and this order."""

    SHORT_OVER_LOW = 0
    MEDIUM_OVER_LOW = 1
    LONG_OVER_LOW = 2
    LONG_OVER_USUAL = 3
    LONG_OVER_HIGH = 4
    LEVEL = 5  # the long mean itself; for steering, over the wheel's usual spread


TIME_CONSTANTS = (3.0, 10.0, 30.0, 600.0)  # s, of each Memory
MEMORY_COUNT = len(Memory)
CONTRAST_COUNT = len(LevelRatio)
POWER = 3  # a driver's low and high levels are the power means of the medium one, with -POWER and POWER
LEAST_WEIGHT = 1e-9  # at which a measure that is no longer seen stops fading, and so keeps its last mean
FEWEST_SECONDS = 0.5  # for which a measure must be known; for driving, of late, so that it lapses under automation

# A small value in each measure's own unit, added before the logarithm.
_FLOOR_OF = {
    Measure.EYES_OFF_ROAD: 0.05,
    Measure.TASK_SHARE: 0.05,
    Measure.MIRROR_SHARE: 0.02,
    Measure.NO_AREA_SHARE: 0.05,
    Measure.OFF_CENTRE_SHARE: 0.05,
    Measure.OFF_LEVEL_SHARE: 0.05,
    Measure.LEVEL_CHANGE_SHARE: 0.05,
    Measure.YAW_SPREAD: 1.0,
    Measure.PITCH_SPREAD: 0.5,
    Measure.FIXATION_RATE: 0.3,
    Measure.LOST_SHARE: 0.05,
    Measure.BLINK_RATE: 0.1,
    Measure.HEAD_TURN: 1.0,
    Measure.CORRECTION: 0.1,
    Measure.REVERSAL_RATE: 0.1,
    Measure.LANE_SPREAD: 0.02,
    Measure.LANE_RATE: 0.005,
    Measure.LANE_ACCELERATION: 0.003,
    Measure.SPEED_SPREAD: 0.03,
    Measure.SPEED_RATE: 0.01,
}
STEERING_FLOOR = 0.05  # of the measure's usual level, since degrees of the wheel differ from car to car
# Kernels look these up by measure.
FLOORS = np.array([_FLOOR_OF.get(measure, 0.0) for measure in Measure])
IS_STEERING = np.array([measure.name.startswith("STEERING") for measure in Measure])
_DRIVING = ("CORRECTION", "STEERING", "REVERSAL", "LANE", "SPEED")
IS_DRIVING = np.array([measure.name.startswith(_DRIVING) for measure in Measure])
NAMES = tuple(f"{measure}:{contrast}" for measure in names_of(Measure) for contrast in names_of(LevelRatio))


class DriverLevels(Record):
    time: float  # s
    started: bool
    has_driven: bool  # whether the recording has any of the car's channels
    eyes: EyeTrack
    controls: CarSignals
    step: StepSums
    # The sums behind the fading means, and behind the power means.
    totals: Annotated[Array, (np.float64, (MEASURE_COUNT, MEMORY_COUNT))]
    seconds: Annotated[Array, (np.float64, (MEASURE_COUNT, MEMORY_COUNT))]
    low: Annotated[Array, (np.float64, MEASURE_COUNT)]
    high: Annotated[Array, (np.float64, MEASURE_COUNT)]
    weights: Annotated[Array, (np.float64, MEASURE_COUNT)]


def default_features() -> Features:
    return Features(NAMES, DriverLevels.zeros(1), update_levels, read_levels, identification())


def columns_of(measures: Iterable[Measure]) -> list[int]:
    """The columns that hold these measures' features."""
    return [measure * CONTRAST_COUNT + contrast for measure in measures for contrast in LevelRatio]


@kernel
def update_levels(levels: DriverLevels, samples: Row[Sample], objects: Row[Detection], identifier: Array) -> None:
    step = levels.step
    for measure in range(MEASURE_COUNT):
        step.totals[measure] = 0.0
        step.seconds[measure] = 0.0
    usual_steering_rate = _mean(levels, Measure.STEERING_RATE, Memory.USUAL)
    step_length = 0.0
    latest = 0  # the last sample with the car's channels, which may come more seldom than gaze
    for index in range(len(samples)):
        sample = samples[index]
        duration = elapsed(levels, sample)
        step_length += duration
        has_car = math.isfinite(sample.speed) or math.isfinite(sample.steering) or math.isfinite(sample.lane_offset)
        levels.has_driven = levels.has_driven or has_car
        latest = index if has_car else latest
        measure_eyes(levels.eyes, sample, duration, levels.has_driven and not has_car, identifier, step)
        measure_fine_steering(levels.controls, sample, usual_steering_rate, step)
    measure_level_change(levels.eyes, samples[len(samples) - 1], step_length, step)
    measure_driving(levels.controls, samples[latest], step_length, step)
    measure_correction(levels.eyes, levels.controls, usual_steering_rate, step)
    _update_means(levels, step_length)
    _update_low_and_high(levels, step_length)


@kernel
def read_levels(levels: DriverLevels, out: Array, identifier: Array) -> None:
    for measure in range(MEASURE_COUNT):
        own = out[measure * CONTRAST_COUNT : (measure + 1) * CONTRAST_COUNT]
        seen = levels.seconds[measure, Memory.LONG if IS_DRIVING[measure] else Memory.USUAL]
        if seen < FEWEST_SECONDS or levels.weights[measure] == 0:
            own[:] = math.nan
            continue
        low = math.log(levels.low[measure] / levels.weights[measure]) / -POWER
        high = math.log(levels.high[measure] / levels.weights[measure]) / POWER
        long = math.log(_level(levels, measure, Memory.LONG))
        unit = _level(levels, Measure.STEERING_SPREAD, Memory.USUAL) if IS_STEERING[measure] else 1.0
        own[LevelRatio.SHORT_OVER_LOW] = math.log(_level(levels, measure, Memory.SHORT)) - low
        own[LevelRatio.MEDIUM_OVER_LOW] = math.log(_level(levels, measure, Memory.MEDIUM)) - low
        own[LevelRatio.LONG_OVER_LOW] = long - low
        own[LevelRatio.LONG_OVER_USUAL] = long - math.log(_level(levels, measure, Memory.USUAL))
        own[LevelRatio.LONG_OVER_HIGH] = long - high
        own[LevelRatio.LEVEL] = long - math.log(unit)


@kernel
def _update_means(levels: DriverLevels, step_length: float) -> None:
    for memory in range(MEMORY_COUNT):
        fading = math.exp(-step_length / TIME_CONSTANTS[memory])
        for measure in range(MEASURE_COUNT):
            kept = fading if levels.seconds[measure, memory] > LEAST_WEIGHT else 1.0
            levels.totals[measure, memory] = kept * levels.totals[measure, memory] + levels.step.totals[measure]
            levels.seconds[measure, memory] = kept * levels.seconds[measure, memory] + levels.step.seconds[measure]


@kernel
def _update_low_and_high(levels: DriverLevels, step_length: float) -> None:
    """Unlike the usual level, the low one is hardly raised by a long task. A mean of few seconds counts for little."""
    kept = math.exp(-step_length / TIME_CONSTANTS[Memory.USUAL.value])
    for measure in range(MEASURE_COUNT):
        level = _level(levels, measure, Memory.MEDIUM)
        weight = levels.step.seconds[measure] * levels.seconds[measure, Memory.MEDIUM] ** 2
        if level > 0 and weight > 0:
            levels.low[measure] = kept * levels.low[measure] + weight / level**POWER
            levels.high[measure] = kept * levels.high[measure] + weight * level**POWER
            levels.weights[measure] = kept * levels.weights[measure] + weight


@kernel
def _mean(levels: DriverLevels, measure: int, memory: int) -> float:
    seconds = levels.seconds[measure, memory]
    return levels.totals[measure, memory] / seconds if seconds > 0 else math.nan


@kernel
def _level(levels: DriverLevels, measure: int, memory: int) -> float:
    floor = STEERING_FLOOR * _mean(levels, measure, Memory.USUAL) if IS_STEERING[measure] else FLOORS[measure]
    return floor + _mean(levels, measure, memory)
