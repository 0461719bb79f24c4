"""Export a dataset as CSV files, for R and spreadsheets."""

from collections.abc import Sequence

from gazeway.core.errors import UserError, check_choice
from gazeway.core.folder import Folder, Location
from gazeway.core.output import Output, other_files
from gazeway.core.progress import track
from gazeway.data.csv_files import write_csv
from gazeway.data.dataset import Dataset
from gazeway.data.loading import load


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
    return write_csv(folder, f"{name}.csv", (part.arrow(name) for part in dataset.parts([name])))
