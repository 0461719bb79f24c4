"""Export a dataset as CSV files, for R and spreadsheets."""

from collections.abc import Sequence

from gazeway.core.errors import UserError, check_choice
from gazeway.core.folder import Folder, Location
from gazeway.core.output import Output, other_files
from gazeway.core.progress import track
from gazeway.data.csv_files import write_csv
from gazeway.data.dataset import Dataset
from gazeway.data.loading import load
from gazeway.workflows.arguments import DataLike


def export(
    data: DataLike, out: Location, tables: Sequence[str] | None = None, overwrite: bool = False
) -> dict[str, int]:
    """Write a dataset's tables as CSV files, for R and spreadsheets.

    Text that a spreadsheet would take for a formula gets an apostrophe before it.

    Parameters
    ----------
    data
        A dataset or recordings, or their path.
    out
        The folder for a `<table>.csv` of each table.
    tables
        The tables to write; by default all.
    overwrite
        Whether the folder may hold other files. Those of the same names are replaced.

    Returns
    -------
    dict
        The number of rows in each file, by its name.

    Examples
    --------
    >>> gazeway.export(gazeway.generate("takeover", drivers=3), "csv", ["trials"])
    {'trials.csv': 3}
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
