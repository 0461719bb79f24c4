"""Which row of a table is its header, and which of those below it hold data."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gazeway.data.importers.delimited import first_lines, split_line
from gazeway.data.importers.layouts import LAYOUT_HEADINGS, implied_headings
from gazeway.data.importers.mapping import ImportMapping
from gazeway.data.importers.names import MISSING, known_column, plain, split_unit
from gazeway.data.importers.raw_tables import NotARecording, RawTable, Source
from gazeway.data.importers.units import ALL_UNITS, UNITS
from gazeway.data.importers.values import FIRST_ROWS, TEXT, evident_decimal_mark, trimmed

HEADER_LINES = 200  # the header is among this many first lines
MAX_COLUMNS = 20_000
_SEPARATORS = "\t;,| "
_ROWS_OF_DATA = 5  # after this many rows of numbers, no better header is looked for
_NUMERIC = re.compile(r"[+-]?[.,]?\d[\d.,:eE+-]*")
_TOTAL = r"(grand |sub)?totals?:?"
_SUMMARY = rf"{_TOTAL}|(sum|mean|average):?"  # the later ones may be a person's name
_STATISTIC = r"(sd|std|stdev|se|median|min|max|n):?"  # and these are one, unless they stand under a summary


class Header(NamedTuple):
    known: int  # of its names
    filled: int  # of its cells
    row: int  # its position; without a header, that of the first row of data
    cells: list[str]
    is_implied: bool = False  # by the layout, and not in the file


def find_separator(source: Source, text: bytes, mapping: ImportMapping) -> tuple[str, Header]:
    """The separator that brings out the best header."""
    lines = first_lines(text, HEADER_LINES)
    found: dict[str, Header] = {}
    for mark in _SEPARATORS:
        holding = [line for line in lines if mark in line.strip(" ")]
        if mark == " " and (any(header.known > 1 for header in found.values()) or not _are_even(holding)):
            break  # spaces separate cells only where nothing else does, and never in prose
        if holding:
            found[mark] = find_header([split_line(line, mark) if mark in line else [] for line in lines], mapping)
    if not found:  # a single column
        return ",", find_header([split_line(line, ",") for line in lines], mapping)
    separator = max(found, key=lambda mark: found[mark][:2])
    if len(found[separator].cells) > MAX_COLUMNS:
        raise source.error(f"it has more than {MAX_COLUMNS:,} columns. Save it with those that you need.")
    return separator, found[separator]


def _are_even(lines: list[str]) -> bool:
    widths = Counter(len(split_line(line, " ")) for line in lines)
    return bool(lines) and widths.most_common(1)[0][1] > len(lines) / 2 and any(map(str.isdigit, "".join(lines)))


def find_header(rows: Sequence[Sequence[str]], mapping: ImportMapping) -> Header:
    """The first of the rows with the most known names, or else of the widest."""
    named = [*mapping.columns.values(), *mapping.labels, *(mapping.gaze_vector or ())]
    known_names = LAYOUT_HEADINGS | {plain(name) for theirs in named for name in (theirs, *theirs.split("+")) if name}
    best = Header(0, 0, 0, list(rows[0]))
    rows_of_data = 0
    for position, row in enumerate(rows):
        cells = [cell.strip() for cell in row]
        filled = [cell for cell in cells if cell]
        if not best.known and not rows_of_data and (implied := implied_headings(cells)):
            return Header(len(implied), len(implied), position, implied, is_implied=True)
        words = [cell for cell in filled if not _NUMERIC.fullmatch(cell)]
        known = sum(bool(known_column(cell)) or split_unit(cell)[0] in known_names for cell in words)
        if len(words) < len(filled) and len(filled) >= best.filled > 0:
            rows_of_data += 1
            if rows_of_data > _ROWS_OF_DATA and best.known > 1:
                break
            if known < 2:
                continue
        is_remark = len(filled) < 2 <= best.filled or (not known and bool(filled) and filled[0].startswith("#"))
        if (known, len(filled)) > best[:2] and not is_remark and (known > best.known or not rows_of_data):
            best = Header(known, len(filled), position, cells)
    return best


def under_header(
    source: Source, header: Header, columns: list[pa.ChunkedArray], separator: str | None, decimal: str | None
) -> RawTable:
    """The table in `columns`, which begin at the header's row."""
    columns = list(map(trimmed, columns))
    written = header.cells if header.is_implied else [column[0].as_py() for column in columns]
    headings = [unicodedata.normalize("NFKC", name).strip() for name in written]
    if header.filled > 1 and all(_NUMERIC.fullmatch(name) for name in headings[:2]):
        raise NotARecording(source, "it has no header. Add a first row that names the columns, such as time and area.")
    if header.row and header.is_implied:
        source.leave_out(pd.RangeIndex(1, header.row + 1), "above the first row of data")
    elif header.row:
        source.notes.append(f"The header is row {header.row + 1}; the rows above it are not read.")
    rows = pa.table(columns, list(map(str, range(len(columns)))))
    numbers = pd.RangeIndex(header.row + 1, header.row + 1 + len(rows))
    if not header.is_implied:
        rows = rows[1:]
        numbers = numbers[1:]
    if aside := _rows_without_data(source, rows, written, numbers):
        rows = rows.filter(~np.isin(np.arange(len(rows)), aside))
        numbers = numbers.delete(aside)
    if len(rows) and (units := _row_of_units(rows)):
        headings = [
            f"{name} ({unit})" if _takes_unit(name, unit) else name for name, unit in zip(headings, units, strict=True)
        ]
        rows = rows[1:]
        numbers = numbers[1:]
    if not len(rows):
        raise NotARecording(source, "there are no rows under the header.")
    named = _named_columns(source, headings, rows)
    cells = pd.DataFrame({name: pd.array(column, TEXT) for name, column in named.items()}, numbers, copy=False)
    first_cells = pa.chunked_array([chunk for column in rows[:FIRST_ROWS].columns for chunk in column.chunks])
    return RawTable(source, cells, separator, decimal, evident_decimal_mark(first_cells))


def _rows_without_data(source: Source, rows: pa.Table, headings: list[str], numbers: pd.Index) -> list[int]:
    """The positions of empty rows, remarks, totals, and the header where files were joined."""
    first = rows.column(0)
    values = pc.unique(first)
    telling = values.filter(pc.match_substring_regex(values, rf"(?i)^($|#|```|({_SUMMARY}|{_STATISTIC})$)")).to_pylist()
    suspects = np.flatnonzero(pc.is_in(first, pa.array([*telling, headings[0]], first.type)))
    if not len(suspects):
        return []
    rows = rows.take(suspects)
    first = rows.column(0)

    def count(pattern: str) -> np.ndarray:
        return np.sum([pc.match_substring_regex(column, pattern) for column in rows.columns], axis=0)

    def begins(pattern: str) -> np.ndarray:
        return np.asarray(pc.match_substring_regex(first, f"(?i)^({pattern})"))

    filled = count(".")
    repeats = np.all([pc.equal(column, name) for column, name in zip(rows.columns, headings, strict=True)], axis=0)
    remarks = begins("#|```") & (filled == 1)
    has_holes = filled < sum(map(bool, headings))
    may_be_name = begins(f"({_SUMMARY})$")
    is_alone = may_be_name.sum() == 1 and known_column(headings[0]) != "driver"
    totals = (
        may_be_name & (count(r"^\pL") == 1) & (begins(f"{_TOTAL}$") | is_alone | (has_holes & (may_be_name.sum() == 1)))
    )
    follows = np.diff(suspects, prepend=-2) == 1
    for position in np.flatnonzero(begins(f"({_SUMMARY}|{_STATISTIC})$") & follows & (count(r"^\pL") == 1)):
        totals[position] |= totals[position - 1]
    source.leave_out(numbers[suspects[remarks]], "a remark")
    source.leave_out(numbers[suspects[totals]], "totals")
    return suspects[(filled == 0) | repeats | remarks | totals].tolist()


def _takes_unit(heading: str, unit: str) -> bool:
    """A unit that we do not know is asked about, where the column is one of ours."""
    is_unit = unit in ALL_UNITS or (unit not in MISSING and known_column(heading) in UNITS)
    return bool(heading) and is_unit and not split_unit(heading)[1]


def _row_of_units(rows: pa.Table) -> list[str] | None:
    cells = [column[0].as_py().strip("()[]").casefold().replace("\N{GREEK SMALL LETTER MU}", "u") for column in rows]
    if any(_NUMERIC.match(cell) for cell in cells):
        return None
    units = sum(cell in ALL_UNITS for cell in cells)
    others = sum(cell not in ALL_UNITS and cell not in MISSING for cell in cells)
    return cells if not others or (units > others and len(rows) > 1) else None


def _named_columns(source: Source, headings: list[str], rows: pa.Table) -> dict[str, pa.ChunkedArray]:
    named: dict[str, pa.ChunkedArray] = {}
    for position, (heading, column) in enumerate(zip(headings, rows.columns, strict=True), 1):
        if not heading:
            if pc.max(pc.binary_length(column)).as_py():
                named[f"column {position}"] = column
        elif heading not in named:
            named[heading] = column
        elif known_column(heading):
            raise source.error(f"two columns are called {heading!r}. Rename or delete one.")
        else:
            named[f"{heading}, column {position}"] = column
    return named
