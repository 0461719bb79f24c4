"""CSV files for R and spreadsheets, in which text stays text."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from gazeway.core.folder import Folder

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"  # a spreadsheet would run a cell that begins so, even in quotes


def write_csv(folder: Folder, name: str, parts: Iterable[pa.Table]) -> int:
    """Write the parts of a table as one file, and return its number of rows.

    Text that a spreadsheet would take for a formula gets an apostrophe before it.
    """
    count = 0
    with folder.writing(name) as file:
        file.write("\ufeff".encode())  # Excel reads UTF-8 only after this mark
        for number, rows in enumerate(parts):
            headings = _inert(pa.array(rows.column_names)).to_pylist()
            options = csv.WriteOptions(include_header=number == 0)
            csv.write_csv(pa.table([_inert(column) for column in rows.columns], headings), file, options)
            count += len(rows)
    return count


def _inert(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A column with its text kept from being a formula, and NaN as an empty cell."""
    if pa.types.is_floating(column.type):
        return pc.if_else(pc.is_nan(column), None, column)
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        return pc.replace_substring_regex(column, _FORMULA, r"'\1", max_replacements=1)
    return column
