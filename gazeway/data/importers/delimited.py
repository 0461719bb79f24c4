"""Delimited text as columns of cells. Arrow splits it; this module adds uneven rows and stray quotes."""

import csv
import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from gazeway.data.importers.raw_tables import Source

_BLOCK = 1 << 20  # bytes that Arrow reads at a time; no row may be longer
_FIRST_BYTES = 1 << 16
_ROWS_OF_A_LOG = 50  # so many even rows were written by a program


class _Split(NamedTuple):
    columns: list[pa.ChunkedArray]  # of the rows with the usual number of cells
    uneven: dict[int, list[str]]  # the other rows, by position


def first_lines(text: bytes, count: int, start: int = 0) -> list[str]:
    head = text[start : start + _BLOCK].split(b"\n", count)[:count]
    return [line.decode(errors="ignore").replace("\0", "").rstrip("\r") for line in head]


def split_line(line: str, separator: str, quotes: bool = True) -> list[str]:
    line = line.strip(" ") if separator == " " else line
    if not quotes or '"' not in line:
        return [cell.lstrip(" ") for cell in line.split(separator) if cell or separator != " "] if line else []
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True))


def split_cells(source: Source, text: bytes, separator: str, first_line: int, width: int) -> list[pa.ChunkedArray]:
    """The columns of the lines from `first_line`, whose header has `width` cells. Short rows get empty cells."""
    text = _without_padding(text, separator)
    start = 0
    for _ in range(first_line):
        start = text.index(b"\n", start) + 1
    lines = first_lines(text, 50, start)
    widths = Counter(len(split_line(line, separator)) for line in lines if separator in line)
    usual = widths.most_common(1)[0][0] if widths else width
    body = pa.py_buffer(text if text.endswith(b"\n") else text + b"\n")[start:]
    try:
        if text.find(b'"', start) < 0:
            split = _split(body, separator, usual, quotes=True)
        else:
            line_count = text.count(b"\n", start) + (text[-1:] != b"\n")
            split = _split_quoted(source, body, separator, usual, first_line, line_count)
    except (pa.ArrowInvalid, csv.Error) as error:
        raise source.error(f"its rows cannot be told apart ({error}). Mend its quotes and line ends.") from error
    last = len(split.columns[0])
    is_only_short = list(split.uneven) == [last] and len(split.uneven[last]) < usual
    if is_only_short and last >= _ROWS_OF_A_LOG and not text.endswith(b"\n"):  # its last cell may be half a number
        source.left_out.append(f"Row {first_line + last + 1}: the file ends in the middle of it.")
        split.uneven.clear()
    return _even(source, split, width, first_line, separator)


def _split_quoted(source: Source, body: pa.Buffer, separator: str, width: int, first_line: int, lines: int) -> _Split:
    """Quotation marks enclose cells, unless the rows are more even with them as ditto marks or inches."""
    try:
        quoted = _split(body, separator, width, quotes=True)
    except (pa.ArrowInvalid, csv.Error):  # a cell that never ends
        return _split(body, separator, width, quotes=False)
    has_breaks = len(quoted.columns[0]) + len(quoted.uneven) < lines
    swallowing = _row_that_swallows(quoted, separator) if has_breaks else None
    if swallowing is None and not quoted.uneven:
        return quoted
    literal = _split(body, separator, width, quotes=False)
    if len(literal.uneven) < len(quoted.uneven) + (swallowing is not None):
        return literal
    if swallowing is not None:
        message = "a quotation mark opens a cell that takes in the next rows. Close it or delete it."
        raise source.error(message, first_line + swallowing + 1)
    return quoted


def _without_padding(text: bytes, separator: str) -> bytes:
    if separator == " ":
        text = text.replace(b"\r\n", b"\n")
        while b"  " in text:
            text = text.replace(b"  ", b" ")
        return text.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")
    if b' "' not in text[:_FIRST_BYTES]:
        return text
    return re.sub(b"(?m)(^|" + re.escape(separator.encode()) + b') +"', rb'\1"', text)


def _split(body: pa.Buffer, separator: str, width: int, quotes: bool) -> _Split:
    uneven = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven[row.number - 1] = split_line(row.text, separator, quotes)
        return "skip"

    names = list(map(str, range(width)))
    table = arrow_csv.read_csv(
        body,
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK),
        arrow_csv.ParseOptions(
            delimiter=separator,
            quote_char='"' if quotes else False,
            newlines_in_values=quotes,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
    )
    columns = table.columns
    if not quotes:
        columns = [pc.replace_substring_regex(column, '^"(.*)"$', r"\1") for column in columns]
    return _Split(columns, uneven)


def _row_that_swallows(split: _Split, separator: str) -> int | None:
    """The position of a row in which one cell spans lines and holds a whole row's separators, or runs to the end."""
    found = [position for position, cells in split.uneven.items() if any("\n" in cell for cell in cells)]
    positions = _even_positions(split)
    for column in split.columns:
        is_row = pc.greater_equal(pc.count_substring(column, separator), len(split.columns) - 1)
        found += positions[np.asarray(pc.and_(is_row, pc.match_substring(column, "\n")))][:1].tolist()
    return min(found, default=None)


def _even_positions(split: _Split) -> np.ndarray:
    return np.delete(np.arange(len(split.columns[0]) + len(split.uneven)), list(split.uneven))


def _even(source: Source, split: _Split, width: int, first_line: int, separator: str) -> list[pa.ChunkedArray]:
    """All rows in their order, with `width` cells."""
    positions = _even_positions(split)
    rows = {
        position: [separator.join(cells)]
        if cells and re.match(r"#(?!\d)", cells[0]) and position
        else cells  # a remark
        for position, cells in split.uneven.items()
    }
    too_long = [position for position, cells in rows.items() if "".join(cells[width:]).strip()]
    for column in split.columns[width:]:
        too_long += positions[np.asarray(pc.not_equal(pc.utf8_trim_whitespace(column), ""))][:1].tolist()
    if too_long:
        message = f"there are more cells than headings. Put quotes round a cell that holds {separator!r}."
        if separator == ",":
            message += " If numbers have decimal commas, save the file with semicolons or tabs between its cells."
        raise source.error(message, first_line + min(too_long) + 1)
    if short := [position for position, cells in rows.items() if position and 1 < len(cells) < len(split.columns)]:
        if separator == " ":
            message = "a cell is missing, and spaces do not show which. Write NA in it, or separate cells with tabs."
            raise source.error(message, first_line + short[0] + 1)
        note = f"Rows with fewer cells than the others, from row {first_line + short[0] + 1}: {len(short):,}."
        source.notes.append(f"{note} Their last cells count as empty.")
    empty = pa.chunked_array([pa.repeat(pa.scalar("", pa.large_string()), len(positions))])
    columns = (split.columns + [empty] * width)[:width]
    if not rows:
        return columns
    order = np.argsort(np.r_[positions, list(rows)], kind="stable")
    for index, column in enumerate(columns):
        added = pa.array([cells[index] if index < len(cells) else "" for cells in rows.values()], pa.large_string())
        columns[index] = pa.chunked_array([*column.chunks, added]).take(order)
    return columns
