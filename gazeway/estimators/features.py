"""Features: two kernels over the sensor records, run in the same way on a recording and in the car."""

import json
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numba.core.errors import NumbaError

from gazeway.core.errors import UserError
from gazeway.core.kernel import entry, is_ours, kernel
from gazeway.core.records import Array, Record
from gazeway.core.time import STEP, TICK
from gazeway.core.user_code import mark_as_kernels
from gazeway.data.areas import UNKNOWN
from gazeway.data.sensors import Detection, Sample

if TYPE_CHECKING:
    from gazeway.data.arrays import TrialArrays

ROUNDING = 1e-3  # s; times closer than this are the same moment
LONGEST_SAMPLE = 1.5  # s; a longer wait for the next sample is a hole in the recording
GAZE_LOST = -1  # the column of every feature matrix that holds the seconds for which gaze has been lost
GAZE_CHANNELS = ("area", "gaze_yaw", "gaze_pitch", "gaze_confidence", "head_yaw", "head_pitch", "blink")
LOST_LIMIT = 3.0  # s of lost gaze after which the risk is 1, whatever the model says
_MOST_SAMPLES_IN_HOLE = 600  # that are filled in as lost


@dataclass(frozen=True)
class Features:
    """Measures that depend on the past alone, as two kernels: functions that Numba compiles.

    Parameters
    ----------
    measures : sequence of str
        Their names. Those that differ only after a colon, as `speed:mean` and `speed:sd`, are reported as one.
    initial : array
        The state at the start of a trial: one record, such as `MyRecord.zeros(1)`, or one row of numbers.
    update : kernel
        `update(state, samples, objects, settings)` takes in one step: up to 0.1 s of samples, at any rate, and the
        slots of the object list.
    read : kernel
        `read(state, out, settings)` writes each measure to its index of `out`, NaN for one that cannot be computed.
    settings : optional
        Anything that Numba takes: a number, an array, or a named tuple of those.

    Examples
    --------
    >>> @kernel
    ... def update(state, samples, objects, settings):
    ...     state[0] = samples[len(samples) - 1].speed
    >>> @kernel
    ... def read(state, out, settings):
    ...     out[0] = state[0]
    >>> Features(["speed"], np.zeros((1, 1)), update, read).names
    ['speed', 'gaze_lost']
    """

    measures: Sequence[str]
    initial: Array
    update: Callable[..., None]
    read: Callable[..., None]
    settings: Any = 0.0

    def __post_init__(self) -> None:
        if isinstance(self.measures, str):
            raise UserError(f"The measures are a list of names. Write [{self.measures!r}].")
        initial = self.initial
        if (
            not isinstance(initial, np.ndarray)
            or initial.shape[:1] != (1,)
            or not (initial.dtype.names or initial.ndim > 1)
        ):
            raise UserError("The initial state is one record, MyRecord.zeros(1), or one row, np.zeros((1, n)).")

    @property
    def names(self) -> list[str]:
        """The columns of a feature matrix. The last is always the time, in s, for which gaze has been lost."""
        return [*self.measures, "gaze_lost"]

    def is_like(self, other: "Features") -> bool:
        """Whether `other` has the same names, initial state and settings."""

        def described(features: Features) -> str:
            return json.dumps([features.names, features.initial, features.settings], default=_as_list)

        return described(self) == described(other)

    def of_trial(self, trial: "TrialArrays", times: Array | None = None) -> tuple[Array, Array]:
        """The features after each step, or after the last step that is complete at each of `times`.

        Returns the time of each row's last sample, and the rows. Both are NaN before the first step.
        """
        samples = _with_holes_as_lost(trial.samples)
        stops = step_stops(samples["time"])
        ends = samples["time"][stops - 1]
        steps = np.arange(len(ends)) if times is None else np.searchsorted(ends, times + ROUNDING) - 1
        wanted = np.zeros(len(ends), bool)
        wanted[steps[steps >= 0]] = True
        objects = trial.detections if trial.detections.size else Detection.zeros(1, 0)
        lists = _latest_lists(trial.detection_times, ends)
        rows = FeatureStream(self, 1).run(samples[None], objects[None], stops, lists, wanted[None])
        row_of_step = np.append(np.cumsum(wanted) - 1, len(rows))
        return np.append(ends, np.nan)[steps], np.vstack([rows, np.full(rows.shape[1], np.nan)])[row_of_step[steps]]


def _as_list(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else type(value).__name__


class Tracking(Record):
    """Whether the eye tracker has the driver."""

    time: float  # s
    started: bool
    lost: float  # s since the tracker last gave a direction or an area


class FeatureStream:
    """The features of a batch of drivers, step by step."""

    def __init__(self, features: Features, batch: int) -> None:
        self.features = features
        self.states = np.repeat(features.initial, batch, axis=0)
        self.tracking = Tracking.zeros(batch)

    def __setstate__(self, stored: dict[str, Any]) -> None:
        self.__dict__.update(stored)
        self.tracking = self.tracking.view(Tracking.dtype)  # Numba is slow to recognise an unpickled record type

    def reset(self, mask: Array) -> None:
        """Start anew for the drivers where `mask` is true."""
        self.states[mask] = self.features.initial
        self.tracking[mask] = 0

    def step(self, samples: Array, objects: Array, wanted: Array) -> Array:
        """Take in `Sample[batch, n]` and `Detection[batch, slots]`; return a row for each driver that is `wanted`."""
        return self.run(samples, objects[:, None], np.array([samples.shape[1]]), np.zeros(1, int), wanted[:, None])

    def run(self, samples: Array, objects: Array, stops: Array, lists: Array, wanted: Array) -> Array:
        """Several steps. Step k ends before sample `stops[k]`, and sees `objects[:, lists[k]]`, or none for -1."""
        features = self.features
        rows = np.full((np.count_nonzero(wanted), len(features.measures) + 1), np.nan)
        samples = np.ascontiguousarray(samples)
        objects = np.ascontiguousarray(objects)
        loop = _compiled_loop(features.update, features.read)
        try:
            loop(self.states, self.tracking, samples, objects, stops, lists, wanted, features.settings, rows)
        except (NumbaError, KeyError) as error:  # the second is Numba's for a field that a record lacks
            raise UserError(
                f"Numba cannot compile {features.update.__name__} and {features.read.__name__}. They may use numbers, "
                f"arrays, their records' fields and other functions marked @kernel.\n{type(error).__name__}: {error}"
            ) from error
        return rows


@kernel
def elapsed(state: Any, sample: Sample) -> float:
    """The time, in s, that `sample` stands for. Moves on the fields `time` and `started` of `state`."""
    duration = sample.time - state.time if state.started else TICK
    state.time = sample.time
    state.started = True
    return duration


def step_stops(times: Array) -> Array:
    """For each 0.1 s step that holds samples, the index after its last one."""
    steps = np.floor((times - times[:1] + ROUNDING) / STEP)
    return np.flatnonzero(np.diff(steps, append=np.inf)) + 1


@cache
def _compiled_loop(update: Callable[..., None], read: Callable[..., None]) -> Callable[..., None]:
    mark_as_kernels([update, read])

    def loop(
        states: Array,
        tracking: Array,
        samples: Array,
        objects: Array,
        stops: Array,
        lists: Array,
        wanted: Array,
        settings: Any,
        rows: Array,
    ) -> None:
        row = 0
        for driver in range(len(states)):
            start = 0
            for step in range(len(stops)):
                new = samples[driver, start : stops[step]]
                slots = objects.shape[2] if lists[step] >= 0 else 0
                update(states[driver], new, objects[driver, lists[step], :slots], settings)
                _follow_tracking(tracking[driver], new)
                if wanted[driver, step]:
                    read(states[driver], rows[row, :GAZE_LOST], settings)
                    rows[row, GAZE_LOST] = tracking[driver].lost
                    row += 1
                start = stops[step]

    # The loop counts as part of its kernels' module: ours is renewed by an edit there, and a user's is never cached.
    loop.__module__ = update.__module__ if is_ours(read) else read.__module__
    loop.__qualname__ = f"loop_of_{update.__name__}"
    return entry(loop)


@kernel
def _follow_tracking(tracking: Tracking, samples: Array) -> None:
    for index in range(len(samples)):
        sample = samples[index]
        duration = elapsed(tracking, sample)
        tracking.lost = tracking.lost + duration if sample.area == UNKNOWN and math.isnan(sample.gaze_yaw) else 0.0


def _latest_lists(list_times: Array, ends: Array) -> Array:
    """The object list in force at the end of each step. A list lasts until the next one is due."""
    if not len(list_times):
        return np.full(len(ends), -1)
    period = np.clip(np.diff(list_times).min(initial=np.inf), STEP, LONGEST_SAMPLE) if len(list_times) > 1 else STEP
    latest = np.searchsorted(list_times, ends + ROUNDING) - 1
    return np.where(ends - list_times[latest] < period - ROUNDING, latest, -1)


def columns_by_measure(names: Sequence[str]) -> dict[str, list[int]]:
    """The columns of a feature matrix, under the part of their names before any colon."""
    columns: dict[str, list[int]] = {}
    for column, name in enumerate(names):
        columns.setdefault(name.partition(":")[0], []).append(column)
    return columns


def measures_left_out(names: Sequence[str], is_missing: Array) -> list[str]:
    """The measures whose columns are all missing."""
    return [measure for measure, columns in columns_by_measure(names).items() if is_missing[columns].all()]


def without_channels(samples: Array, channels: Iterable[str]) -> Array:
    """A copy of the samples in which these channels are missing."""
    samples = samples.copy()
    for name in channels:
        samples[name] = UNKNOWN if name == "area" else np.nan
    return samples


def _with_holes_as_lost(samples: Array) -> Array:
    """Fill each hole in the recording with samples of lost tracking."""
    times = samples["time"]
    holes = np.flatnonzero(np.diff(times) > LONGEST_SAMPLE)
    if not len(holes):
        return samples
    counts = np.minimum((times[holes + 1] - times[holes]) / STEP, _MOST_SAMPLES_IN_HOLE).astype(int)
    lost = without_channels(Sample.zeros(counts.sum()), Sample.dtype.names or ())
    lost["time"] = np.concatenate(
        [np.linspace(times[hole], times[hole + 1], count + 2)[1:-1] for hole, count in zip(holes, counts, strict=True)]
    )
    return np.insert(samples, np.repeat(holes + 1, counts), lost)
