"""A table's times in seconds: `time` for samples, or `start` and `end` for intervals."""

import numpy as np
import pandas as pd

from gazeway.data.importers.channels import unit_question
from gazeway.data.importers.columns import stated_unit
from gazeway.data.importers.layouts import Layout
from gazeway.data.importers.mapping import ImportMapping
from gazeway.data.importers.names import FRAMES, plain
from gazeway.data.importers.raw_tables import RawTable
from gazeway.data.importers.units import TIMES, factor
from gazeway.data.importers.values import clock_seconds, numbers

CLOCKED = ("time", "start", "end")
DAY = 86_400  # s


def read_times(
    table: RawTable, key: pd.Series, headings: dict[str, str], mapping: ImportMapping, layout: Layout
) -> pd.DataFrame:
    """`key` and each column of times. Columns that turn out not to be times are taken out of `headings`."""
    rate = mapping.frame_rate or layout.frame_rate
    times = {ours: headings[ours] for ours in TIMES if ours in headings}
    stated = {ours: stated_unit(table, layout, ours, heading) for ours, heading in times.items()}
    for name, ours in FRAMES.items():
        if name in headings and (ours in times or (ours == "time" and {"start", "start_frame"} & set(headings))):
            del headings[name]
        elif name in headings:
            times[ours] = headings[name]
            stated[ours] = "frames"
    shared = next((mapping.units[ours] for ours in TIMES if ours in mapping.units), None)
    rows = pd.DataFrame({"key": key})
    units = table.source.units
    for ours, heading in times.items():
        if clock := clock_seconds(table, heading):
            rows[ours], units[ours] = clock
            continue
        units[ours] = unit = mapping.units.get(ours) or stated[ours] or shared or "s"
        if not (mapping.units.get(ours) or stated[ours] or shared):
            table.source.assumed.append(ours)
        if (scale := factor(ours, unit)) is None:
            raise unit_question(table, ours, f"the unit of {heading!r} is unknown")
        if unit.endswith("frames") and not rate:
            raise table.error(f"{heading!r} counts frames. Give their rate in Hz, as in --frame-rate 30.")
        values = numbers(table, heading, counts=scale < 1 or unit == "frames") * scale
        rows[ours] = values / rate if unit.endswith("frames") else values
    others = {units[ours] for ours in times} - {"s", "m:s", "h:m:s", "date"}
    if others and (bare := next((ours for ours in times if ours in table.source.assumed), None)):
        raise unit_question(table, bare, f"{times[bare]!r} states no unit, and other times are in {others.pop()}")
    if of_day := [ours for ours in times if units[ours] == "h:m:s" and ours != "duration"]:
        _pass_midnight(table, rows, of_day)
    return rows


def _pass_midnight(table: RawTable, rows: pd.DataFrame, names: list[str]) -> None:
    """Times of day that lie in the last hours and in the first, with most of the day empty between them."""
    evening = (rows[names] >= DAY * 3 / 4).any(axis=1).groupby(rows["key"]).transform("any")
    daytime = ((rows[names] >= DAY / 4) & (rows[names] < DAY * 3 / 4)).any(axis=1).groupby(rows["key"]).transform("any")
    next_day = (rows[names] < DAY / 4).mul(evening & ~daytime, axis=0).astype(bool)
    if next_day.any(axis=None):
        rows[names] += DAY * next_day
        table.source.notes.append("The clock passes midnight, and its times count on into the next day.")


def shape_times(
    table: RawTable, rows: pd.DataFrame, headings: dict[str, str], rate: float | None, has_areas: bool
) -> pd.DataFrame:
    """Leave either `time`, or `start` and if possible `end`."""
    units = table.source.units
    if "start" not in rows and "time" not in rows and rate:
        rows["time"] = rows.groupby("key").cumcount() / rate
        units["time"] = "frames"
    if "time" in rows and "start" not in rows and has_areas and {"end", "duration"} & set(rows):
        step = rows["time"].diff().abs().median()
        if "end" in rows or not rows["duration"].median() > 2 * step:  # else each sample repeats a longer duration
            rows["start"] = rows.pop("time")
    if "start" not in rows:
        for ours in rows.columns.intersection(["end", "duration"]):
            headings.pop(ours, None)
            units.pop(ours)
        return rows.drop(columns=["end", "duration"], errors="ignore")
    if "time" in rows:
        raise table.error(
            'it has times of samples and starts of glances. Leave one out: --column "start=" or --column "time=".'
        )
    if "end" not in rows and "duration" in rows:
        rows["end"] = rows["start"] + rows["duration"]
    elif rate and units.get("end") == "frames":
        to_next = np.round((np.sort(rows["start"])[1:] - np.sort(rows["end"])[:-1]) * rate)
        if (to_next == 0).sum() <= (to_next == 1).sum() or "vtti_frames" in table.cells:
            rows["end"] += 1 / rate
            table.source.notes.append("The last frame of a glance is part of it.")
    return rows.drop(columns="duration", errors="ignore")


def check_times(table: RawTable, rows: pd.DataFrame, headings: dict[str, str], is_away: np.ndarray | None) -> None:
    """Each row has its times. Those without a stated unit are seconds, unless that is unlike any record of driving.

    `is_away` says of each row whether gaze is off the road, where there are areas.
    """
    clocked = rows.columns.intersection(CLOCKED, sort=False)
    for ours in clocked:
        if (empty := rows[ours].isna()).any():
            raise table.error(f"the {ours} is missing. Fill it in, or delete the row.", empty.idxmax())
    if not set(table.source.assumed) & {*CLOCKED, "duration"}:
        return
    if "end" in rows and is_away is not None:
        lengths = rows["end"] - rows["start"]
        is_whole = (rows[clocked] % 1 == 0).all(axis=None)
        typical = (lengths[is_away] if is_away.any() else lengths / 10).median()
        holds_one_area = rows["area"].nunique() == 1  # written by hand, to keep a driver's eyes in one place
        if typical > (5 if is_whole and is_away.sum() >= 5 else 60) and not holds_one_area:
            raise unit_question(table, "time", f"in seconds, a typical glance would last {lengths.median():g} s")
    elif "end" not in rows:
        steps = np.diff(rows[clocked[0]].to_numpy()[np.lexsort((rows[clocked[0]], rows["key"]))])
        steps = steps[(steps > 0) & (np.diff(np.sort(rows["key"])) == 0)]
        typical = np.median(steps) if len(steps) else np.nan
        has_our_names = all(plain(headings.get(name, "")) == name for name in ("driver", "time"))
        too_slow = 60 if "start" in rows else 2 if has_our_names else 1  # under other names, steps of 1 may be frames
        if typical >= too_slow or (typical < 4e-4 and len(steps) > 5):  # no tracker exceeds 2,000 Hz
            raise unit_question(table, "time", f"in seconds, rows would be {typical:g} s apart")
