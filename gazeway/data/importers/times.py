"""A table's times in seconds: `time` for samples, or `start` and `end` for intervals."""

import numpy as np
import pandas as pd

from gazeway.core.records import Array
from gazeway.data.importers.channels import unit_question
from gazeway.data.importers.columns import given_unit, stated_unit
from gazeway.data.importers.layouts import Layout
from gazeway.data.importers.mapping import ImportMapping
from gazeway.data.importers.names import FRAMES, plain
from gazeway.data.importers.raw_tables import RawTable
from gazeway.data.importers.units import TIMES, factor
from gazeway.data.importers.values import clock_seconds, numbers

CLOCKED = ("time", "start", "end")
DAY = 86_400  # s
_SHORTEST_STEP = 4e-4  # s; no tracker exceeds 2,000 Hz
_SLOW_STEP = 0.5  # s; or ms, at that rate
_SHORTEST_GLANCE = 0.015  # s
_LONG_LOOK_AWAY = 5  # s; too long to be typical of a driver
_NO_GLANCE = 60  # s
_SHORT_GLANCE = 0.08  # s; too short to be typical
_MOST_OVERLAP = 100  # times the step between starts; a longer duration is in a smaller unit
_FEW = 5  # rows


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
    shared = next((mapping.units[ours] for ours in (*CLOCKED, "duration") if ours in mapping.units), None)
    rows = pd.DataFrame({"key": key})
    units = table.source.units
    for ours, heading in times.items():
        if clock := clock_seconds(table, heading, rate):
            rows[ours], units[ours] = clock
            continue
        if not (unit := given_unit(table, mapping, ours, stated[ours]) or shared):
            table.source.assumed.append(ours)
            unit = "s"
        units[ours] = unit
        if (scale := factor(ours, unit)) is None:
            raise unit_question(table, ours, f"the unit of {heading!r} is unknown")
        if unit.endswith("frames") and not rate:
            raise table.error(f"{heading!r} counts frames. Give their rate in Hz, as in --frame-rate 30.")
        values = numbers(table, heading, counts=scale < 1 or unit == "frames") * scale
        if mapping.frame_rate and ours in table.source.assumed and values.max() > 0 and (values % 1 == 0).all():
            raise unit_question(table, ours, f"{heading!r} holds whole numbers, which may be frames or seconds")
        if ours == "time" and ours in table.source.assumed and _skips_to_next_minute(values.to_numpy()):
            remedy = "If it is the time of day, give --unit time=hhmmss; if it counts seconds, --unit time=s."
            raise table.error(f"{heading!r} jumps from 59 to the next hundred. {remedy}")
        if unit == "hhmmss":
            values = 3600 * (values // 10_000) + 60 * (values // 100 % 100) + values % 100
            units[ours] = "h:m:s"
        rows[ours] = values / rate if unit.endswith("frames") else values
    others = {units[ours] for ours in times} - {"s", "m:s", "h:m:s", "date"}
    if others and (bare := next((ours for ours in times if ours in table.source.assumed), None)):
        raise unit_question(table, bare, f"{times[bare]!r} states no unit, and other times are in {others.pop()}")
    if of_day := [ours for ours in times if units[ours] == "h:m:s" and ours != "duration"]:
        _pass_midnight(table, rows, of_day)
    return rows


def _skips_to_next_minute(time: Array) -> bool:
    """Whether a clock is the time of day without its colons, as GPS loggers write it."""
    jumps = np.flatnonzero(np.diff(time) > 40)
    return bool(((time[jumps] % 100 >= 59) & (time[jumps + 1] % 100 < 1)).any() and (time % 100 < 60).all())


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
        steps = rows["start"].diff()
        if rows["duration"].median() > _MOST_OVERLAP * steps[steps > 0].median():
            remedy = "Give each its unit, as in --unit start=s --unit duration=ms."
            raise table.error(f"{headings['duration']!r} is far longer than the time from start to start. {remedy}")
        rows["end"] = rows["start"] + rows["duration"]
    elif rate and units.get("end") == "frames":
        to_next = np.round((np.sort(rows["start"])[1:] - np.sort(rows["end"])[:-1]) * rate)
        if (to_next == 0).sum() <= (to_next == 1).sum() or "vtti_frames" in table.cells:
            rows["end"] += 1 / rate
            table.source.notes.append("The last frame of a glance is part of it.")
    return rows.drop(columns="duration", errors="ignore")


def check_times(table: RawTable, rows: pd.DataFrame, headings: dict[str, str], is_away: Array | None) -> None:
    """Each row has its times, and they are like those of a drive. Those without a stated unit are held to more.

    `is_away` says of each row whether gaze is off the road, where there are areas.
    """
    clocked = rows.columns.intersection(CLOCKED, sort=False)
    for ours in clocked:
        if (empty := rows[ours].isna()).any():
            raise table.error(f"the {ours} is missing. Fill it in, or delete the row.", empty.idxmax())
    is_assumed = bool(set(table.source.assumed) & {*CLOCKED, "duration"})
    if "end" in rows:
        doubt = None if is_away is None else _doubt_about_glances(rows, is_away, is_assumed)
    else:
        doubt = _doubt_about_steps(rows, headings, is_away, is_assumed)
    if doubt:
        unit = table.source.units.get(clocked[0]) or table.source.units["time"]
        scope = f' For one kind of file, write as in --unit "{table.source.path.name}:time=s".'
        raise unit_question(table, "time", f"with its times in {unit}, {doubt}", scope * table.source.in_folder)


def check_clock_has_hours(table: RawTable, away: pd.DataFrame) -> None:
    """A spreadsheet turns a typed `1:05` into `1:05:00`, and coders of video write minutes, seconds and frames."""
    typical = (away["end"] - away["start"]).median()
    if table.source.units.get("start") == "h:m:s" and typical >= _NO_GLANCE:
        raise table.error(
            f"read as hours:minutes:seconds, its typical look away would last {typical:g} s. If the times begin with "
            "minutes, write them as 1:05.5 or, with frames, 0:01:05:12. If they are right, give --unit time=s."
        )


def _doubt_about_glances(rows: pd.DataFrame, is_away: Array, is_assumed: bool) -> str | None:
    lengths = rows["end"] - rows["start"]
    doubt = f"a typical glance would last {lengths.median():g} s"
    if 0 < lengths.max() < _SHORTEST_GLANCE:
        return f"{doubt}; unless --decimal is wrong"
    if not is_assumed or rows["area"].nunique() == 1:  # one area is written by hand, to keep a driver's eyes there
        return None
    if lengths.median() < _SHORT_GLANCE and rows["area"].diff().ne(0).sum() > max(_FEW, len(rows) * 0.9):
        return doubt
    is_whole = (rows[["start", "end"]] % 1 == 0).all(axis=None)
    typical = (lengths[is_away] if is_away.any() else lengths / 10).median()
    return doubt if typical > (_LONG_LOOK_AWAY if is_whole and is_away.sum() >= _FEW else _NO_GLANCE) else None


def _doubt_about_steps(
    rows: pd.DataFrame, headings: dict[str, str], is_away: Array | None, is_assumed: bool
) -> str | None:
    time = rows["start" if "start" in rows else "time"].to_numpy()
    order = np.lexsort((time, rows["key"]))
    steps = np.diff(time[order])
    steps = steps[(steps > 0) & (np.diff(rows["key"].to_numpy()[order]) == 0)]
    if not len(steps):
        return None
    step = np.median(steps)
    doubt = f"rows would be {step:g} s apart"
    if step < _SHORTEST_STEP and len(steps) > _FEW:
        return doubt
    if not is_assumed:
        return None
    if "start" in rows:
        return doubt if step >= _NO_GLANCE else None
    has_our_names = all(plain(headings.get(name, "")) == name for name in ("driver", "time"))
    if step >= (2 if has_our_names else 1):  # under other names, steps of 1 may be frames
        return doubt
    if step >= _SLOW_STEP and is_away is not None and 0 < is_away.mean() < 1:
        edges = np.flatnonzero(np.diff(is_away[order], prepend=False, append=False))
        if (away := np.median(edges[1::2] - edges[::2]) * step) > _LONG_LOOK_AWAY:
            return f"a typical look away would last {away:g} s"
    return None
