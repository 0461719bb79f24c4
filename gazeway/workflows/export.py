"""Export a dataset as CSV files, for R and spreadsheets."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from gazeway.core.errors import UserError, check_choice
from gazeway.core.folder import Folder, Location
from gazeway.core.output import Output, other_files
from gazeway.core.progress import track
from gazeway.data.dataset import Dataset
from gazeway.data.loading import load

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"  # a spreadsheet would run a cell that begins so, even in quotes


def export(
    data: Dataset | Location, out: Location, tables: Sequence[str] | None = None, overwrite: bool = False
) -> dict[str, int]:
    """Write `<table>.csv` for each table to the folder `out`, and return the rows in each file.

    Text that a spreadsheet would take for a formula gets an apostrophe before it.
    """
    dataset = load(data)
    names = [tables] if isinstance(tables, str) else list(tables or dataset.tables)
    for name in names:
        check_choice("table of this dataset", name, dataset.tables)
    output = Output(out, [rf"{name}\.csv" for name in names], overwrite=True, inputs=dataset.sources)
    if not overwrite and other_files(output.folder):
        raise UserError(f"{out} is not empty. Choose another folder, or write into it with --overwrite.")
    with output.drafting() as draft:
        return {f"{name}.csv": _write_table(dataset, name, draft) for name in track(names, "Writing CSV files")}


def _write_table(dataset: Dataset, name: str, folder: Folder) -> int:
    count = 0
    with folder.writing(f"{name}.csv") as file:
        file.write("\ufeff".encode())  # Excel reads UTF-8 only after this mark
        for number, part in enumerate(dataset.parts([name])):
            rows = part.arrow(name)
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
