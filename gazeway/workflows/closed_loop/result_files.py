"""A report, and its tables as CSV files beside it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from gazeway.core.folder import Folder, Location
from gazeway.core.output import REPORT, Output, check_apart
from gazeway.data.csv_files import write_csv


def report_output(out: Location, tables: Sequence[str], overwrite: bool, inputs: Sequence[Location]) -> Output:
    """The place for report.html and the files named in `tables`. The folder may hold inputs, too."""
    names = [REPORT, *tables]
    for name in names:
        check_apart(str(Folder(out) / name), inputs)
    return Output(out, [re.escape(name) for name in names], overwrite)


def write_results(draft: Folder, page: str, tables: Mapping[str, pd.DataFrame]) -> None:
    """An empty table is left out."""
    draft.write_text(REPORT, page)
    for name, table in tables.items():
        if not table.empty:
            write_csv(draft, name, [pa.Table.from_pandas(table, preserve_index=False)])


def flat_table(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """The plain values of each result, with each of its `intervals` as the columns `_low` and `_high`."""
    lines = []
    for row in rows:
        line = {}
        for name, value in row.items():
            if not isinstance(value, Mapping | list):
                line[name] = value
            if name in row.get("intervals", ()):
                line[f"{name}_low"], line[f"{name}_high"] = row["intervals"][name]
        lines.append(line)
    return pd.DataFrame(lines)
