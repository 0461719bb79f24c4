"""Where a table could be read in two ways, or in none: the questions and refusals that name the cause."""

import re

import pandas as pd

from gazeway.data.importers.geometry import SCREEN_FORMS
from gazeway.data.importers.mapping import ImportMapping
from gazeway.data.importers.names import (
    GAZE_POINT,
    known_column,
    plain,
)
from gazeway.data.importers.raw_tables import RawTable, Source
from gazeway.data.importers.timelines import GAP_STEPS

_FACTOR = r"(block|session|cond|condition|scenario|group|day|visit)(id|name|number|no|nr)?"
_SHORTEST_BREAK = 1  # s


def ask_about_id(table: RawTable, mapping: ImportMapping) -> None:
    """A column called `id` may number people, trials or fixations."""
    if "driver" in table.source.columns or "driver" in mapping.columns or table.source.layout != "table":
        return
    heading = table.heading("id")
    if not heading or heading in table.source.columns.values():
        return
    if 1 < table.cells[heading].nunique() < len(table.cells) / 2:
        remedy = f'If so, give --column "driver={heading}"; if not, --column driver=.'
        raise table.error(f"{heading!r} may tell its drivers apart. {remedy}")


def ask_about_factors(rows: pd.DataFrame, source: Source, mapping: ImportMapping) -> None:
    """A block or a condition that changes just where a trial's clock breaks off tells two trials apart."""
    factors = [name for name in source.kept if re.fullmatch(_FACTOR, plain(name))]
    if not factors or "trial" in mapping.columns:
        return
    start = rows["time" if "time" in rows else "start"]
    pause = (start - rows.get("end", start).groupby(rows["key"]).shift()).abs()
    is_break = pause > max(_SHORTEST_BREAK, GAP_STEPS * pause.median())
    is_break |= start.groupby(rows["key"]).diff() < -_SHORTEST_BREAK
    for name in factors:
        level = pd.Series(pd.factorize(rows[name])[0], rows.index).where(rows[name].notna())
        changes = level.groupby(rows["key"]).ffill().groupby(rows["key"]).diff().abs() > 0
        trial = source.columns.get("trial", "")
        option = f'--column "trial={name}+{trial}"' if trial else f'--column "trial={name}"'
        if changes.any() and is_break[changes].all():
            remedy = f'If it tells trials apart, give {option}; if not, --column "trial={trial}".'
            raise source.error(
                f"{name!r} changes within a trial, where the time breaks off. {remedy}", changes.idxmax()
            )
        if changes.any():
            source.notes.append(f"{name!r} changes within a trial. To compare its levels, give {option}.")


def what_is_missing(table: RawTable, has_times: bool, has_content: bool) -> str:
    if len(table.cells.columns) == 1 and re.search(r"[,;\t]", table.cells.columns[0]):
        return "each row is all in one cell. Split them with a spreadsheet's Text to Columns, and save it again."
    among = f"was found among: {', '.join(table.cells.columns[:40])}."
    times = (
        "Name those of glances with --column start=NAME --column end=NAME, or that of samples with --column time=NAME; "
        "or give the rows' rate with --frame-rate HZ."
    )
    content = "Name the areas with --column area=NAME, or a signal as in --column gaze_yaw=NAME."
    if set(map(known_column, table.cells)).issuperset(GAZE_POINT):
        content += f" For gaze in pixels, give {SCREEN_FORMS}."
    if has_times:
        return f"no gaze, driving signal or label {among} {content}"
    facts = "If it holds facts, give each driver or trial one row, and name their column with --column driver=NAME."
    return f"no column of times {among} {times} {'' if has_content else f'{content} {facts}'}".strip()


def check_are_samples(rows: pd.DataFrame, source: Source) -> None:
    is_sparse = "area" in rows and "gaze_yaw" not in rows and len(rows) > 5 and rows["time"].diff().median() > 0.25
    if is_sparse and source.units["time"] != "frames" and rows["area"].diff().ne(0).mean() > 0.9:
        option = f'--column "start={source.columns.get("time", "time")}"'
        raise source.error(f"its rows look like the starts of glances, not samples. If so, give {option}.")
