"""Rows in time: sorting, repeats, overlaps and gaps. Frames here have one `key`, a number for each trial."""

import numpy as np
import pandas as pd

from gazeway.core.records import Array
from gazeway.core.time import STEP
from gazeway.data.areas import UNKNOWN
from gazeway.data.importers.areas import IGNORED
from gazeway.data.importers.raw_tables import RawTable

GAP_STEPS = 3  # a step of more than this many usual steps, and more than GAP_TIME, is a gap
GAP_TIME = 0.1  # s
_MISSING_KEY = 'If the file holds several drivers or trials, name their columns, as in --column "trial=session+run".'


def tidy_samples(rows: pd.DataFrame, sheet: RawTable) -> pd.DataFrame:
    """Samples in time order. Of several with the same time, the last counts."""
    rows = rows.sort_values(["key", "time"], kind="stable")
    if "area" in rows:
        rows["area"] = rows["area"].replace(IGNORED, UNKNOWN)
    if (repeated := rows.duplicated(["key", "time"], keep="last")).any():
        differing = repeated & ~rows.duplicated(keep="last")
        if differing.sum() > max(3, len(rows) / 5):
            raise sheet.error(
                f"{differing.sum()} rows share their time with another. {_MISSING_KEY}", differing.idxmax()
            )
        sheet.notes.append(f"Samples left out because a later row has the same time: {repeated.sum()}.")
    return rows[~repeated]


def tidy_intervals(rows: pd.DataFrame, sheet: RawTable) -> pd.DataFrame:
    """Intervals in time order, none empty. One that starts later interrupts an earlier one, which then resumes."""
    if "area" in rows:
        rows = rows[rows["area"] != IGNORED]
    if "end" not in rows:
        rows = rows.sort_values(["key", "start"], kind="stable")
        rows = rows.assign(end=rows.groupby("key")["start"].shift(-1)).dropna(subset="end")
        sheet.notes.append("Each glance lasts until the next starts. A trial's last row only marks its end.")
    if (backward := rows["end"] < rows["start"]).any():
        raise sheet.error("it ends before it starts. Mend the times.", backward.idxmax())
    if (idle := (rows["end"] == rows["start"]) | rows.duplicated()).any():
        sheet.notes.append(f"Rows left out because they last no time or repeat another: {idle.sum()}.")
    rows = rows[~idle].sort_values(["key", "start", "end"], ascending=[True, True, False], kind="stable")
    covered = rows.groupby("key")["end"].cummax().groupby(rows["key"]).shift()
    overlap = (np.minimum(covered, rows["end"]) - rows["start"]).clip(lower=0)
    if not (overlapping := overlap > 0).any():
        return rows
    if overlapping.sum() > 3 and overlap.sum() > 0.4 * (rows["end"] - rows["start"]).sum():
        raise sheet.error(f"{overlapping.sum()} rows overlap others. {_MISSING_KEY}", overlapping.idxmax())
    sheet.notes.append(f"Glances that overlap an earlier one, and interrupt it: {overlapping.sum()}.")
    pieces = _uppermost(*(rows[name].tolist() for name in ("key", "start", "end")))
    positions, starts, ends = map(list, zip(*pieces, strict=True))
    return rows.iloc[positions].assign(start=starts, end=ends)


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
    """Runs of samples in one area."""
    key, time, area = (samples[name].to_numpy() for name in ("key", "time", "area"))
    end = sample_ends(samples)
    first = np.flatnonzero(np.r_[True, (key[1:] != key[:-1]) | (area[1:] != area[:-1]) | (time[1:] != end[:-1])])
    last = np.r_[first[1:], len(time)] - 1
    return pd.DataFrame({"key": key[first], "start": time[first], "end": end[last], "area": area[first]})


def steps_within(intervals: pd.DataFrame) -> pd.DataFrame:
    """Each interval's row at every multiple of a step that falls in it, as `time`."""
    first, stop = (np.ceil(intervals[name].to_numpy() / STEP - 1e-6).astype(np.int64) for name in ("start", "end"))
    counts = stop - first
    row = np.repeat(np.arange(len(intervals)), counts)
    step = first[row] + np.arange(len(row)) - (np.cumsum(counts) - counts)[row]
    return intervals.iloc[row].drop(columns=["start", "end"]).assign(time=(step * STEP).round(9))


def values_at(times: pd.DataFrame, intervals: pd.DataFrame) -> pd.DataFrame:
    """`times` with the other columns of the interval that each falls in, or missing values."""
    by_time = times.sort_values("time", kind="stable")
    joined = pd.merge_asof(by_time, intervals.sort_values("start"), left_on="time", right_on="start", by="key")
    for name in intervals.columns.difference(["key", "start", "end"]):
        joined[name] = joined[name].where(joined["time"] < joined["end"])
    return joined.drop(columns=["start", "end"]).sort_values(["key", "time"], kind="stable", ignore_index=True)
