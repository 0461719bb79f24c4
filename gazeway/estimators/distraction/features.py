"""The default's features: each measure's recent level, set against the same driver's past in this trial.

Each is a logarithm. Those of steering are of ratios between two of its levels, so a car's steering ratio cancels.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from typing import Annotated, NamedTuple

import numpy as np

from gazeway.analysis.movements.identification import identification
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
    """The features of each measure. Saved models hold this order."""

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

# Added before the logarithm, in each measure's own unit, so that a sensor's noise counts for little.
# Those of steering are shares of the measure's usual level, since degrees of the wheel differ from car to car.
FLOORS = {
    Measure.EYES_OFF_ROAD: 0.05,
    Measure.TASK_SHARE: 0.05,
    Measure.MIRROR_SHARE: 0.02,
    Measure.NO_AREA_SHARE: 0.2,
    Measure.OFF_CENTRE_SHARE: 0.2,
    Measure.OFF_LEVEL_SHARE: 0.2,
    Measure.LEVEL_CHANGE_SHARE: 0.2,
    Measure.YAW_SPREAD: 1.0,
    Measure.PITCH_SPREAD: 0.5,
    Measure.FIXATION_RATE: 0.3,
    Measure.LOST_SHARE: 0.2,
    Measure.BLINK_RATE: 0.1,
    Measure.HEAD_TURN: 1.0,
    Measure.CORRECTION: 0.2,
    Measure.STEERING_SPREAD: 0.25,
    Measure.STEERING_RATE: 0.25,
    Measure.STEERING_ACCELERATION: 0.25,
    Measure.STEERING_ERROR: 0.25,
    Measure.REVERSAL_RATE: 0.1,
    Measure.LANE_SPREAD: 0.1,
    Measure.LANE_RATE: 0.025,
    Measure.LANE_ACCELERATION: 0.015,
    Measure.SPEED_SPREAD: 0.15,
    Measure.SPEED_DRIFT: 0.25,
}
MEASURES = tuple(FLOORS)  # those that the default reads, in the order of its columns
CONTRAST_NAMES = ("3s_over_low", "10s_over_low", "30s_over_low", "30s_over_usual", "30s_over_high", "30s")
# These are averaged as square roots, so that one swerve or bend weighs less than a lasting change.
ROOTED = tuple(measure for measure in Measure if measure.name.startswith(("STEERING", "LANE", "SPEED")))

# Kernels look these up by measure.
IS_STEERING = np.array([measure.name.startswith("STEERING") for measure in Measure])
_DRIVING = ("CORRECTION", "STEERING", "REVERSAL", "LANE", "SPEED")
IS_DRIVING = np.array([measure.name.startswith(_DRIVING) for measure in Measure])


class LevelSettings(NamedTuple):
    chosen: Array  # the measures that are written, in the order of their columns
    floors: Array  # by measure
    is_rooted: Array  # by measure
    identifier: Array  # one Identification
    needs_pitch: bool  # a phone lies below the road, so gaze that has only a yaw would mislead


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
    return level_features(FLOORS, ROOTED, CONTRAST_NAMES, needs_pitch=True)


def level_features(
    floors: Mapping[Measure, float], rooted: Sequence[Measure], contrasts: Sequence[str], needs_pitch: bool
) -> Features:
    """The features of the measures in `floors`. `contrasts` names each `LevelRatio`."""
    settings = LevelSettings(
        np.array(list(floors)),
        np.array([floors.get(measure, 0.0) for measure in Measure]),
        np.isin(list(Measure), rooted),
        identification(),
        needs_pitch,
    )
    return Features(feature_names(floors, contrasts), DriverLevels.zeros(1), update_levels, read_levels, settings)


def feature_names(measures: Iterable[Measure], contrasts: Sequence[str]) -> list[str]:
    return [f"{measure.name.lower()}:{contrast}" for measure in measures for contrast in contrasts]


def columns_of(measures: Iterable[Measure]) -> list[int]:
    """The columns that hold these measures' features."""
    return [MEASURES.index(measure) * CONTRAST_COUNT + contrast for measure in measures for contrast in LevelRatio]


@kernel
def update_levels(levels: DriverLevels, samples: Row[Sample], objects: Row[Detection], settings: LevelSettings) -> None:
    step = levels.step
    for measure in range(MEASURE_COUNT):
        step.totals[measure] = 0.0
        step.seconds[measure] = 0.0
    usual_steering_rate = _mean(levels, Measure.STEERING_RATE, Memory.USUAL, settings)
    step_length = 0.0
    latest = 0  # the last sample with the car's channels, which may come more seldom than gaze
    for index in range(len(samples)):
        sample = samples[index]
        duration = elapsed(levels, sample)
        step_length += duration
        has_car = math.isfinite(sample.speed) or math.isfinite(sample.steering) or math.isfinite(sample.lane_offset)
        levels.has_driven = levels.has_driven or has_car
        latest = index if has_car else latest
        is_hole = levels.has_driven and not has_car
        measure_eyes(levels.eyes, sample, duration, is_hole, settings.needs_pitch, settings.identifier, step)
        measure_fine_steering(levels.controls, sample, usual_steering_rate, step)
    measure_level_change(levels.eyes, samples[len(samples) - 1], step_length, step)
    measure_driving(levels.controls, samples[latest], step_length, step)
    measure_correction(levels.eyes, levels.controls, usual_steering_rate, step)
    for measure in range(MEASURE_COUNT):
        if settings.is_rooted[measure]:
            step.totals[measure] = math.sqrt(step.totals[measure] * step.seconds[measure])  # √value · seconds
    _update_means(levels, step_length)
    _update_low_and_high(levels, step_length, settings)


@kernel
def read_levels(levels: DriverLevels, out: Array, settings: LevelSettings) -> None:
    for place in range(len(settings.chosen)):
        measure = settings.chosen[place]
        own = out[place * CONTRAST_COUNT : (place + 1) * CONTRAST_COUNT]
        seen = levels.seconds[measure, Memory.LONG if IS_DRIVING[measure] else Memory.USUAL]
        if seen < FEWEST_SECONDS or levels.weights[measure] == 0:
            own[:] = math.nan
            continue
        low = math.log(levels.low[measure] / levels.weights[measure]) / -POWER
        high = math.log(levels.high[measure] / levels.weights[measure]) / POWER
        long = math.log(_level(levels, measure, Memory.LONG, settings))
        unit = _level(levels, Measure.STEERING_SPREAD, Memory.USUAL, settings) if IS_STEERING[measure] else 1.0
        own[LevelRatio.SHORT_OVER_LOW] = math.log(_level(levels, measure, Memory.SHORT, settings)) - low
        own[LevelRatio.MEDIUM_OVER_LOW] = math.log(_level(levels, measure, Memory.MEDIUM, settings)) - low
        own[LevelRatio.LONG_OVER_LOW] = long - low
        own[LevelRatio.LONG_OVER_USUAL] = long - math.log(_level(levels, measure, Memory.USUAL, settings))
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
def _update_low_and_high(levels: DriverLevels, step_length: float, settings: LevelSettings) -> None:
    """Unlike the usual level, the low one is hardly raised by a long task. A mean of few seconds counts for little."""
    kept = math.exp(-step_length / TIME_CONSTANTS[Memory.USUAL.value])
    for measure in range(MEASURE_COUNT):
        level = _level(levels, measure, Memory.MEDIUM, settings)
        weight = levels.step.seconds[measure] * levels.seconds[measure, Memory.MEDIUM] ** 2
        if level > 0 and weight > 0:
            levels.low[measure] = kept * levels.low[measure] + weight / level**POWER
            levels.high[measure] = kept * levels.high[measure] + weight * level**POWER
            levels.weights[measure] = kept * levels.weights[measure] + weight


@kernel
def _mean(levels: DriverLevels, measure: int, memory: int, settings: LevelSettings) -> float:
    seconds = levels.seconds[measure, memory]
    mean = levels.totals[measure, memory] / seconds if seconds > 0 else math.nan
    return mean**2 if settings.is_rooted[measure] else mean


@kernel
def _level(levels: DriverLevels, measure: int, memory: int, settings: LevelSettings) -> float:
    unit = _mean(levels, measure, Memory.USUAL, settings) if IS_STEERING[measure] else 1.0
    return settings.floors[measure] * unit + _mean(levels, measure, memory, settings)
