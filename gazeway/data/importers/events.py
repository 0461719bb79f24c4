"""Moments in a recording: those that go to the table `events`, and the one that aligns its files."""

import numpy as np
import pandas as pd

from gazeway.data.importers.raw_tables import RawTable
from gazeway.data.importers.values import as_text, is_missing

POINT_EVENT = "_event"  # the heading under which a layout names the rows that are events, and nothing else


def take_events(table: RawTable, rows: pd.DataFrame, has_content: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table's events, and the rows that are left. Beside samples, an event begins where its column changes."""
    kinds = []
    left = rows
    if heading := table.source.columns.get("event"):
        names = as_text(table.cells[heading])
        is_event = _is_on(names) if has_content else ~is_missing(names)
        if has_content:
            is_event &= names.ne(names.groupby(rows["key"]).shift().fillna(""))
        names = names[is_event]
        is_flag = names.str.lower().isin(("1", "true")).all()
        kinds.append(pd.Series(heading, names.index, names.dtype) if is_flag else names)
    if POINT_EVENT in table.cells:
        kinds.append(table.cells.pop(POINT_EVENT).dropna())
        table.cells = table.cells.drop(index=kinds[-1].index)
        left = rows.drop(index=kinds[-1].index)
    if not kinds:
        return pd.DataFrame(), rows
    kind = pd.concat(kinds)
    events = pd.DataFrame({"key": rows["key"][kind.index], "time": _times(rows)[kind.index], "kind": kind})
    if (untimed := events["time"].isna()).any():
        raise table.error("the event's time is missing. Fill it in, or delete the row.", untimed.idxmax())
    if not has_content:
        table.source.leave_out(left.index.difference(kind.index), "no event")
        if others := [name for name in table.cells if name not in {*table.source.columns.values(), *table.used}]:
            table.source.notes.append(f"Of its events, the times and names are read, and not: {', '.join(others)}.")
    return events.sort_values(["key", "time"], kind="stable"), left if has_content else left[:0]


def aligning_times(table: RawTable, rows: pd.DataFrame, events: list[str]) -> pd.Series:
    """By key, when the first of `events` occurs. Each is an event's name, a column, or `column=value`."""
    marked = np.zeros(len(rows), bool)
    for event in events:
        name, has_value, value = event.partition("=")
        if heading := table.heading(name):
            cells = as_text(table.cells[heading])
            marked |= (cells.str.lower().eq(value.strip().lower()) if has_value else _is_on(cells)).to_numpy(bool)
            continue
        named = (table.source.columns.get("event"), *map(table.heading, ("event", "kind", "marker")), POINT_EVENT)
        for heading in table.cells.columns.intersection(named):
            marked |= as_text(table.cells[heading]).str.lower().eq(event.lower()).to_numpy(bool)
    return _times(rows)[marked].groupby(rows["key"][marked]).min()


def _times(rows: pd.DataFrame) -> pd.Series:
    return rows["time" if "time" in rows else "start"]


def _is_on(cells: pd.Series) -> pd.Series:
    return ~is_missing(cells) & ~cells.str.lower().str.fullmatch(r"0*[.,]?0*|false|no|off").astype(bool)
