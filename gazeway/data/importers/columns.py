"""Which of a sheet's columns are which of ours, and their values in our units."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gazeway.data.areas import FRONT, FRONT_RIGHT, UNKNOWN
from gazeway.data.importers.areas import IGNORED, area_codes
from gazeway.data.importers.layouts import Layout, recognise
from gazeway.data.importers.mapping import ImportMapping
from gazeway.data.importers.names import (
    CHANNELS,
    FRAMES,
    LABELS,
    OUR_COLUMNS,
    TIMES,
    UNITS,
    known_column,
    plain,
    split_unit,
)
from gazeway.data.importers.raw_tables import RawTable
from gazeway.data.importers.values import as_text, clock_seconds, numbers, numbers_or_text
from gazeway.data.schemas import KEYS

_NO_RECORDING_IS_LONGER = 1e6  # s; a greater time is a date


@dataclass
class Reading:
    """A sheet in our column names and units, with areas as codes. Its other columns keep their headings."""

    sheet: RawTable
    layout: Layout
    rows: pd.DataFrame
    headings: dict[str, str]  # ours: theirs
    labels: list[str]
    extras: list[str]
    table: str | None = None  # set where the sheet is one of our tables other than samples and glances


def read_columns(sheet: RawTable, mapping: ImportMapping) -> Reading:
    if (twice := sheet.cells.columns[sheet.cells.columns.duplicated()]).size:
        raise sheet.error(f"two columns are called {twice[0]!r}. Rename or delete one.")
    layout = recognise(sheet, mapping)
    if sheet.cells.empty:
        raise sheet.error("there are no rows of gaze in it.")
    table = _named_table(sheet)
    headings = _match(sheet, mapping, layout)
    if table:
        layout.time_unit = "s"
        headings = {ours: heading for ours, heading in headings.items() if ours in (*KEYS, "time", "distracted")}
    rows = pd.DataFrame(index=sheet.cells.index)
    if "event" in sheet.cells and layout.name == "BORIS":
        rows["event"] = sheet.cells["event"]
    for ours, heading in headings.items():
        if ours in KEYS:
            rows[ours] = _names(sheet, heading, ours)
        elif ours == "area":
            cells = sheet.cells[heading]
            rows[ours] = area_codes(sheet, cells.where(rows["event"].isna()) if "event" in rows else cells, mapping)
        elif ours in CHANNELS:
            rows[ours] = _channel(sheet, heading, ours, mapping)
        elif ours == "distracted":
            rows[ours] = _yes_or_no(sheet, heading, mapping)
        elif ours in LABELS:
            rows[ours] = numbers_or_text(sheet, heading, mapping.decimal)
    _add_times(rows, sheet, headings, mapping, layout)

    others = [heading for heading in sheet.cells if heading not in headings.values()]
    named = {plain(name) for name in mapping.labels}
    labels = [heading for heading in others if plain(heading) in named or plain(heading).startswith(("coder", "label"))]
    extras = [heading for heading in others if heading not in labels and layout.keeps_extras]
    taken = ("key", "_row", "event", *(() if table else OUR_COLUMNS))
    kept = {heading: f"their_{heading}" if heading in taken else heading for heading in labels + extras}
    values = {name: numbers_or_text(sheet, heading, mapping.decimal) for heading, name in kept.items()}
    rows = pd.concat([rows, pd.DataFrame(values, rows.index)], axis=1)
    labels = [name for name in LABELS if name in headings] + [kept[heading] for heading in labels]
    return Reading(sheet, layout, rows, headings, labels, [kept[heading] for heading in extras], table)


def _named_table(sheet: RawTable) -> str | None:
    """A file that is named for one of our other tables, and has that table's columns."""
    name = sheet.stem.rpartition("/")[2].lower()
    telling = {"objects": "x", "traffic": "x", "events": "kind", "truth": "time"}.get(name)
    return name if telling and sheet.heading(telling) and sheet.heading("time") else None


def _match(sheet: RawTable, mapping: ImportMapping, layout: Layout) -> dict[str, str]:
    headings = dict(layout.columns)
    for ours, theirs in mapping.columns.items():
        parts = [sheet.heading(part) for part in theirs.split("+")]
        if theirs and (heading := sheet.heading(theirs)):
            headings[ours] = heading
        elif theirs and ours in KEYS and all(parts):
            first, *rest = (as_text(sheet.cells[part]) for part in parts)
            sheet.cells = sheet.cells.assign(**{theirs: first.str.cat(rest, "+")})
            headings[ours] = theirs
    candidates: dict[str, list[str]] = {}
    for heading in sheet.cells:
        name = known_column(heading)
        if name and name not in headings and mapping.columns.get(name) != "" and heading not in headings.values():
            candidates.setdefault(name, []).append(heading)
    if "start" not in candidates and "start" not in headings:
        ends = [heading for heading in candidates.pop("end", []) if split_unit(heading)[0] not in ("offset", "to")]
        candidates |= {"end": ends} if ends else {}  # without an onset, an `offset` is no time
    for ours, found in candidates.items():
        best = [heading for heading in found if split_unit(heading)[0] == plain(ours)] or found
        if len(best) > 1:
            option = f'--column "{ours}={best[0]}"'
            raise sheet.error(f"{' and '.join(map(repr, best))} could each be {ours}. Choose one, as in {option}.")
        headings[ours] = best[0]
    return headings


def _names(sheet: RawTable, heading: str, ours: str) -> pd.Series:
    names = as_text(sheet.cells[heading])
    if (empty := names.eq("")).any():
        raise sheet.error(f"{heading} is empty. Give each row its {ours}, or delete the row.", empty.idxmax())
    return names


def _yes_or_no(sheet: RawTable, heading: str, mapping: ImportMapping) -> pd.Series:
    values = numbers(sheet, heading, mapping.decimal, "distracted")
    if (odd := values.notna() & ~values.isin((0, 1))).any():
        remedy = f'Use 0 and 1, or keep it as it is with --column distracted= --label "{heading}".'
        raise sheet.error(f"{heading} is {values[odd.idxmax()]:g}. {remedy}", odd.idxmax())
    return values


def _factor(sheet: RawTable, heading: str, ours: str, unit: str) -> float:
    if unit.removeprefix("-") not in UNITS[ours]:
        raise _unit_question(sheet, ours, f"the unit of {heading!r} is unknown")
    return UNITS[ours][unit.removeprefix("-")] * (-1 if unit.startswith("-") else 1)


def _unit_question(sheet: RawTable, ours: str, doubt: str) -> Exception:
    units = {factor: unit for unit, factor in reversed(UNITS[ours].items()) if unit != "frames"}
    frames = " or frames (with --frame-rate)" if ours in TIMES else ""
    return sheet.error(f"{doubt}. Give it as --unit {ours}=UNIT, one of {', '.join(reversed(units.values()))}{frames}.")


def _channel(sheet: RawTable, heading: str, ours: str, mapping: ImportMapping) -> pd.Series:
    values = numbers(sheet, heading, mapping.decimal, ours)
    if ours not in UNITS:
        return values
    if unit := mapping.units.get(ours) or split_unit(heading)[1]:
        return values * _factor(sheet, heading, ours, unit)
    greatest = values.abs().max()
    if ours == "speed" and (plain(heading) != ours or greatest > 70):
        raise _unit_question(sheet, ours, f"the unit of {heading!r}, which reaches {greatest:g}, is not stated")
    if "percent" in UNITS[ours] and greatest > 1.01:
        raise _unit_question(sheet, ours, f"{heading!r} reaches {greatest:g}, so it is not a fraction")
    if ours == "gaze_yaw" and greatest < np.pi / 2 and values.nunique() >= 100:
        raise _unit_question(sheet, ours, f"{heading!r} stays within ±{greatest:.2f}, so the angles may be radians")
    if "rad" in UNITS[ours] and (gaze_unit := mapping.units.get("gaze_yaw")) and ours != "steering":
        return values * abs(_factor(sheet, heading, ours, gaze_unit))
    return values


def _add_times(
    rows: pd.DataFrame, sheet: RawTable, headings: dict[str, str], mapping: ImportMapping, layout: Layout
) -> None:
    """Add `time`, or `start` and `end`, in seconds. A unit given for one time column holds for the others."""
    rate = mapping.frame_rate or layout.frame_rate
    times = {ours: (headings[ours], split_unit(headings[ours])[1]) for ours in TIMES if ours in headings}
    times |= {
        ours: (headings[name], "frames") for name, ours in FRAMES.items() if name in headings and ours not in times
    }
    shared = next((mapping.units[ours] for ours in TIMES if ours in mapping.units), layout.time_unit)
    units = {}
    for ours, (heading, written) in times.items():
        if (seconds := clock_seconds(sheet, heading)) is not None:
            rows[ours] = seconds
            units[ours] = "s"
            continue
        units[ours] = unit = mapping.units.get(ours) or written or shared or ""
        rows[ours] = numbers(sheet, heading, mapping.decimal) * _factor(sheet, heading, ours, unit or "s")
        if unit == "frames":
            if not rate:
                raise sheet.error(f"{heading!r} counts frames. Give their rate in Hz, as in --frame-rate 30.")
            rows[ours] /= rate
    if "" in units.values() and (stated := set(units.values()) - {"", "s"}):
        bare = next(ours for ours, unit in units.items() if not unit)
        raise _unit_question(sheet, bare, f"{times[bare][0]!r} states no unit, and other times are in {stated.pop()}")
    if rate and "start" not in rows and "time" not in rows and {"area", *CHANNELS} & set(rows):
        keys = [rows[key] for key in KEYS if key in rows] or np.zeros(len(rows))
        rows["time"] = rows.groupby(keys).cumcount() / rate
        units["time"] = "frames"
    _shape_intervals(rows, sheet, 1 / rate if rate and units.get("end") == "frames" else 0)
    for ours in rows.columns.intersection(["time", "start", "end"]):
        if (empty := rows[ours].isna()).any():
            raise sheet.error(f"the {ours} is missing. Fill it in, or delete the row.", empty.idxmax())
        layout.device_clock |= bool(rows[ours].min() > _NO_RECORDING_IS_LONGER)
    if not any(units.get(ours) for ours in ("time", "start", "end")):
        _check_seconds(rows, sheet, all(plain(headings.get(name, "")) == name for name in ("driver", "time")))


def _shape_intervals(rows: pd.DataFrame, sheet: RawTable, frame: float) -> None:
    """Leave either `time`, or `start` and if possible `end`. `frame` is its length where ends count frames."""
    if "time" in rows and "start" not in rows and "area" in rows and {"end", "duration"} & set(rows):
        gaps = rows["time"].diff().abs().median()
        if "end" in rows or not rows["duration"].median() > 2 * gaps:  # else each sample repeats a longer duration
            rows["start"] = rows.pop("time")
    if "start" not in rows:
        return
    if "time" in rows:
        raise sheet.error(
            'it has times of samples and starts of glances. Leave one out: --column "start=" or --column "time=".'
        )
    if "end" not in rows and "duration" in rows:
        rows["end"] = rows["start"] + rows["duration"]
    elif frame:
        to_next = np.round((np.sort(rows["start"])[1:] - np.sort(rows["end"])[:-1]) / frame)
        if (to_next == 0).sum() <= (to_next == 1).sum() or sheet.heading("vtti_frames"):
            rows["end"] += frame
            sheet.notes.append("The last frame of a glance is part of it.")


def _check_seconds(rows: pd.DataFrame, sheet: RawTable, in_our_names: bool) -> None:
    """Times without a stated unit are seconds, unless that would make them unlike any record of gaze."""
    if "end" in rows and "start" in rows and "area" in rows:
        lengths = rows["end"] - rows["start"]
        away = ~rows["area"].isin((UNKNOWN, IGNORED, *range(FRONT, FRONT_RIGHT + 1)))
        whole = (rows["start"] % 1 == 0).all() and (rows["end"] % 1 == 0).all()
        typical = (lengths[away] if away.any() else lengths / 10).median()
        holds_one_area = rows["area"].nunique() == 1  # written by hand, to keep a driver's eyes in one place
        if typical > (5 if whole and away.sum() >= 5 else 60) and not holds_one_area:
            raise _unit_question(sheet, "time", f"in seconds, a typical glance would last {lengths.median():g} s")
    elif "end" not in rows and (ours := next((name for name in ("time", "start") if name in rows), None)):
        keys = [rows[key] for key in KEYS if key in rows] or np.zeros(len(rows))
        steps = rows[ours].sort_values().groupby(keys).diff()
        typical = steps[steps > 0].median()
        too_slow = 60 if ours == "start" else 2 if in_our_names else 1  # in other names, steps of 1 may count frames
        if typical >= too_slow and {"area", *CHANNELS} & set(rows):
            raise _unit_question(sheet, "time", f"in seconds, rows would be {typical:g} s apart")
