"""Rows in time: sorting, repeats, overlaps and gaps. Frames here have one `key`, a number for each trial."""

import numpy as np
import pandas as pd

from gazeway.core.records import Array
from gazeway.core.time import STEP
from gazeway.data.importers.areas import IGNORED, SACCADE
from gazeway.data.importers.raw_tables import Source

IN_TRANSITION = "_transition"  # the column of samples that lie between two intervals of `glances`
GAP_STEPS = 3  # a step of more than this many usual steps, and more than GAP_TIME, is a gap
GAP_TIME = 0.1  # s
_FEW = 3  # rows that may be out of place by accident
_MOST_INTERRUPTED = 0.4  # of the time of all glances, in which one overlaps another
_MOST_REPEATED = 0.1  # the same, for two glances to one area
_MOST_COPIED = 0.7  # of the rows; a file that was pasted three times has fewer repeats
_WRAP = 10  # s, the least hole that a clock leaves when it wraps
_MISSING_KEY = 'If the file holds several drivers or trials, name their columns, as in --column "trial=session+run".'


def tidy_samples(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Samples in time order. Of several with the same time, the last counts."""
    key_steps = np.diff(rows["key"])
    if ((key_steps > 0) | ((key_steps == 0) & (np.diff(rows["time"]) > 0))).all():
        _check_no_stray(rows, source)
        return rows
    rows = _in_time_order(rows, "time", source)
    if (repeated := rows.duplicated(["key", "time"], keep="last")).any():
        alike = rows[rows.duplicated(["key", "time"], keep=False)]
        differing = alike.index[alike.duplicated(["key", "time"], keep="last") & ~alike.duplicated(keep="last")]
        if len(differing) > max(_FEW, len(rows) / 5) or repeated.sum() > max(_FEW, _MOST_COPIED * len(rows)):
            coarse = "If a spreadsheet rounded the times, export them again."
            message = f"{repeated.sum():,} rows share their time with another. {_MISSING_KEY} {coarse}"
            raise source.error(message, differing[0] if len(differing) else repeated.idxmax())
        source.leave_out(rows.index[repeated], "a later row has the same time")
    rows = rows[~repeated]
    _check_no_stray(rows, source)
    return rows


def _check_no_stray(rows: pd.DataFrame, source: Source) -> None:
    """No few samples lie further from their trial than it is long, as where a logger writes 0 for no time."""
    key = rows["key"].to_numpy()
    time = rows["time"].to_numpy()
    for row in np.flatnonzero((np.diff(time) > _WRAP) & (np.diff(key) == 0)):
        first, stop = np.searchsorted(key, [key[row], key[row] + 1])
        fewer, more = sorted((range(first, row + 1), range(row + 1, stop)), key=len)
        if len(fewer) <= _FEW < len(more) / 10 and time[row + 1] - time[row] > time[more[-1]] - time[more[0]]:
            others = f"the others of its trial run from {time[more[0]]:.10g} to {time[more[-1]]:.10g} s"
            message = f"its time is {time[fewer[0]]:.10g} s, and {others}. Mend the time, or delete the row."
            raise source.error(message, rows.index[fewer[0]])


def _in_time_order(rows: pd.DataFrame, column: str, source: Source) -> pd.DataFrame:
    times = rows[["key", column]].sort_values("key", kind="stable")
    if (times.groupby("key")[column].diff() < 0).any():
        _check_one_clock(times[~rows.duplicated()[times.index]], column, source)
        source.notes.append("Its rows are not in time order, and are sorted.")
    return rows.sort_values(["key", column], kind="stable")


def _check_one_clock(times: pd.DataFrame, column: str, source: Source, may_interleave: bool = False) -> None:
    """Rows may be out of order, but a clock may neither wrap nor run again over times already recorded."""
    time = times[column].to_numpy()
    steps = times.groupby("key")[column].diff().to_numpy()
    backward = np.flatnonzero(steps < 0)
    if (
        not len(backward) or len(backward) > max((steps > 0).sum() / 3, 1) or not (steps > 0).any()
    ):  # shuffled, or reversed
        return
    usual = np.median(steps[steps > 0])
    edges = np.r_[np.flatnonzero(~(steps >= 0)), len(time)]
    for row in backward[steps[backward] < -GAP_STEPS * usual]:
        edge = np.searchsorted(edges, row)
        before = time[edges[edge - 1] : row]
        after = time[row : edges[edge + 1]]
        falls = f"the time falls from {before[-1]:.10g} to {after[0]:.10g} s"
        is_recorded = np.r_[False, np.diff(before) <= GAP_STEPS * usual, False][np.searchsorted(before, after, "right")]
        if is_recorded.sum() >= _FEW and not may_interleave:
            raise source.error(f"{falls}, so a column for the trial is missing. {_MISSING_KEY}", times.index[row])
        if before[0] - after[-1] > max(_WRAP, 100 * usual):
            remedy = "If the clock wraps, export times that count on, with their hours or date."
            raise source.error(f"{falls}. {remedy} {_MISSING_KEY}", times.index[row])


def tidy_intervals(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Intervals in time order, none empty. One that starts later interrupts an earlier one, which then resumes."""
    if "area" in rows and (ignored := rows["area"] == IGNORED).any():
        source.notes.append("Rows whose area is to be ignored are not read.")
        rows = rows[~ignored]
    if "end" not in rows:
        rows = _in_time_order(rows, "start", source)
        rows = rows.assign(end=rows.groupby("key")["start"].shift(-1)).dropna(subset="end")
        source.notes.append("Each glance lasts until the next starts. A trial's last row only marks its end.")
    else:  # glances are often listed by area
        _check_one_clock(rows[["key", "start"]].sort_values("key", kind="stable"), "start", source, may_interleave=True)
    rows = rows.assign(start=rows["start"].round(9), end=rows["end"].round(9))
    if (backward := rows["end"] < rows["start"]).any():
        raise source.error("it ends before it starts. Mend the times.", backward.idxmax())
    idle = (rows["end"] == rows["start"]) | rows.duplicated()
    source.leave_out(rows.index[idle], "no length, or a repeat of another row")
    rows = rows[~idle].sort_values(["key", "start", "end"], ascending=[True, True, False], kind="stable")
    if not (overlapping := _overlap(rows, ["key"]) > 0).any():
        return rows
    total = (rows["end"] - rows["start"]).sum()
    is_layered = _overlap(rows, ["key"]).sum() > _MOST_INTERRUPTED * total
    if is_layered or _overlap(rows, ["key", *rows.columns.intersection(["area"])]).sum() > _MOST_REPEATED * total:
        raise source.error(f"its glances overlap too much for one trial. {_MISSING_KEY}", overlapping.idxmax())
    source.notes.append("Where glances overlap, the later one interrupts the earlier.")
    pieces = _uppermost(*(rows[name].tolist() for name in ("key", "start", "end")))
    positions, starts, ends = map(list, zip(*pieces, strict=True))
    return rows.iloc[positions].assign(start=starts, end=ends)


def _overlap(rows: pd.DataFrame, alike: list[str]) -> pd.Series:
    """The time that each row shares with earlier ones that have the same values in the columns `alike`."""
    covered = rows.groupby(alike)["end"].cummax().groupby([rows[name] for name in alike]).shift()
    return (np.minimum(covered, rows["end"]) - rows["start"]).clip(lower=0)


def _uppermost(keys: list[int], starts: list[float], ends: list[float]) -> list[tuple[int, float, float]]:
    """(row, start, end) of each stretch in which a row is the latest-starting of those under way."""
    pieces = []
    under_way: list[int] = []
    for row, now in enumerate(starts):
        under_way.append(row)
        until = starts[row + 1] if row + 1 < len(keys) and keys[row + 1] == keys[row] else np.inf
        while under_way and now < until:
            top = under_way[-1]
            if ends[top] > now:
                pieces.append((top, now, now := min(ends[top], until)))
            if ends[top] <= until:
                under_way.pop()
    return pieces


def sample_ends(samples: pd.DataFrame) -> Array:
    """When each sample stops counting: at the next, or after one usual step at a gap or the trial's end."""
    time = samples["time"]
    following = time.groupby(samples["key"]).shift(-1)
    step = following - time
    usual = step.groupby(samples["key"]).transform("median").fillna(step.median()).fillna(STEP)
    return following.where(step <= np.maximum(GAP_STEPS * usual, GAP_TIME), (time + usual).round(9)).to_numpy()


def glances_of(samples: pd.DataFrame) -> pd.DataFrame:
    """Runs of samples in one area. The move from one area to another leaves a gap, where the tracker marks it."""
    key, time, area = (samples[name].to_numpy() for name in ("key", "time", "area"))
    if IN_TRANSITION in samples:
        area = np.where(samples[IN_TRANSITION].fillna(False).to_numpy(bool), SACCADE, area)
    end = sample_ends(samples)
    first = np.flatnonzero(np.r_[True, (key[1:] != key[:-1]) | (area[1:] != area[:-1]) | (time[1:] != end[:-1])])
    last = np.r_[first[1:], len(time)] - 1
    runs = pd.DataFrame({"key": key[first], "start": time[first], "end": end[last], "area": area[first]})
    return runs[runs["area"] != SACCADE]


def steps_within(intervals: pd.DataFrame) -> pd.DataFrame:
    """Each interval's row at every multiple of a step that falls in it, as `time`."""
    first, stop = (np.ceil(intervals[name].to_numpy() / STEP - 1e-6).astype(np.int64) for name in ("start", "end"))
    counts = stop - first
    row = np.repeat(np.arange(len(intervals)), counts)
    step = first[row] + np.arange(len(row)) - (np.cumsum(counts) - counts)[row]
    return intervals.iloc[row].drop(columns=["start", "end"]).assign(time=(step * STEP).round(9))


def containing(times: pd.DataFrame, key: Array, start: Array, end: Array) -> Array:
    """For each row of `times`, the position of the interval of its trial that it falls in, or -1."""
    intervals = pd.DataFrame({"key": key, "time": start, "end": end, "position": np.arange(len(key))})
    order = np.argsort(times["time"].to_numpy(), kind="stable")
    found = pd.merge_asof(times[["key", "time"]].iloc[order], intervals.sort_values("time"), on="time", by="key")
    positions = np.empty(len(times), np.int64)
    positions[order] = found["position"].where(found["time"] < found["end"], -1)
    return positions
