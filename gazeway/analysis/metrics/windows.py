"""The spans of time that are measured: whole trials, consecutive windows, or windows locked to an event."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from gazeway.core.errors import UserError, unknown
from gazeway.core.memory import check_memory
from gazeway.core.records import Array
from gazeway.data.dataset import Dataset
from gazeway.data.glances import ROUNDING
from gazeway.data.importers.names import split_unit
from gazeway.data.importers.units import factor
from gazeway.data.schemas import KEYS

_BYTES_PER_WINDOW = 10_000  # roughly, with its rows of measures


@dataclass(frozen=True)
class Windowing:
    """Which spans of each trial are measured. By default, the whole of it.

    Parameters
    ----------
    length : float, optional
        Cut the trial, or the span around each event, into full windows of this many seconds.
    overlap : float
        The share of a window, from 0 to under 1, that it has in common with the one before.
    event : str, optional
        A `kind` in the table `events`, or a column of `trials` that holds a time, such as `hazard_time`.
    before, after : float
        The seconds before and after each event that are measured, as far as the trial has them.
    """

    length: float | None = None
    overlap: float = 0.0
    event: str | None = None
    before: float = 0.0
    after: float = 0.0

    def __post_init__(self) -> None:
        numbers = (self.overlap, self.before, self.after, 1.0 if self.length is None else self.length)
        if not all(isinstance(number, Real) and math.isfinite(number) for number in numbers):
            raise UserError("window, overlap, before and after must be finite numbers.")
        if self.length is not None and not (self.length > 0 and 0 <= self.overlap < 1):
            raise UserError(
                f"window={self.length}, overlap={self.overlap}: give seconds above 0, and a share from 0 to under 1."
            )
        if self.length is None and self.overlap:
            raise UserError("--overlap is a share of a window. Give its length too, with --window.")
        span = self.before + self.after
        if self.event is None and (self.before or self.after):
            raise UserError("--before and --after count from an event. Name it with --event.")
        if self.event is not None and span <= 0:
            raise UserError(f"Give the seconds to measure around {self.event!r}, as in --before 5 --after 10.")
        if self.event is not None and self.length is not None and self.length > span + ROUNDING:
            raise UserError(f"A window of {self.length:g} s does not fit in the {span:g} s around the event.")

    def check_event(self, data: Dataset) -> None:
        """Refuse an event that the dataset does not have, and name those that it has."""
        if self.event is None:
            return
        times = data.trials.drop(columns=list(KEYS)).select_dtypes("number").columns.tolist()
        if self.event in times:
            return
        kinds = {str(kind) for part in data.parts(["events"]) for kind in part.events["kind"].unique()}
        if self.event not in kinds and self.event in data.columns("samples"):
            raise UserError(f'{self.event!r} is a column of the samples. Import with --column "event={self.event}".')
        if self.event not in kinds:
            raise unknown("event, or column of times in the trials,", self.event, [*sorted(kinds), *times])

    def windows(self, part: Dataset, first: Array, last: Array) -> pd.DataFrame:
        """The windows of the trials of `part`, which are recorded from the times `first` to `last`.

        Returns
        -------
        DataFrame
            `row`, the trial's row in `part.trials`, in rising order, and `start` and `end` in s. With an event, also
            its `event_time`, and `since_event`, the time from it at which the window would start in an endless trial.
        """
        if self.event is None:
            windows = pd.DataFrame({"row": np.arange(len(first)), "start": first, "end": last})
        else:
            windows = self._events(part)
            windows["start"] = windows["event_time"] - self.before
            windows["end"] = windows["event_time"] + self.after
        windows = windows.dropna()
        if self.length is not None:
            windows = self._divided(windows, self.length)
        if self.event is not None:
            windows["since_event"] = (windows["start"] - windows["event_time"]).round(6) + 0.0  # never -0
            windows["start"] = np.maximum(windows["start"], first[windows["row"]])
            windows["end"] = np.minimum(windows["end"], last[windows["row"]])
            windows = windows[windows["end"] > windows["start"] + ROUNDING]
        return windows.reset_index(drop=True)

    def offsets(self) -> Array:
        """The values that `since_event` can take."""
        span = pd.DataFrame({"start": [-self.before], "end": [self.after]})
        return (self._divided(span, self.length) if self.length else span)["start"].round(6).to_numpy() + 0.0

    def _events(self, part: Dataset) -> pd.DataFrame:
        trials = part.trials
        if self.event in trials:
            seconds = factor("time", split_unit(self.event)[1] or "s") or 1  # as in `hazard (ms)`
            times = trials[self.event].to_numpy(float) * seconds
            return pd.DataFrame({"row": np.arange(len(trials)), "event_time": times})
        events = part.events[part.events["kind"] == self.event]
        found = pd.DataFrame({"row": trial_rows(part, events), "event_time": events["time"].to_numpy(float)})
        return found[found["row"] >= 0].sort_values(["row", "event_time"])

    def _divided(self, spans: pd.DataFrame, length: float) -> pd.DataFrame:
        stride = length * (1 - self.overlap)
        counts = np.maximum(np.floor((spans["end"] - spans["start"] - length + ROUNDING) / stride) + 1, 0)
        check_memory(f"{counts.sum():,.0f} windows", _BYTES_PER_WINDOW * counts.sum(), "Give a longer --window.")
        windows = spans.loc[spans.index.repeat(counts.astype(int))]
        start = windows["start"] + stride * windows.groupby(level=0).cumcount()
        return windows.assign(start=start, end=start + length)


def trial_rows(part: Dataset, table: pd.DataFrame) -> Array:
    """For each row of `table`, the row of its trial in `part.trials`; -1 if that does not list it."""
    if table.empty:
        return np.zeros(0, int)
    trials = pd.MultiIndex.from_frame(part.trials[list(KEYS)])
    return trials.get_indexer(pd.MultiIndex.from_frame(table[list(KEYS)]))
