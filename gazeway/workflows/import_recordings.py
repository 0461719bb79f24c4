"""Import a user's recordings as a dataset."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from gazeway.core.errors import UserError
from gazeway.core.folder import Folder, Location
from gazeway.core.output import Output
from gazeway.data.dataset import Dataset
from gazeway.data.importers.mapping import MAPPING_FILE, ImportMapping
from gazeway.data.importers.recordings import Recordings
from gazeway.data.importers.storing import write_recordings
from gazeway.data.loading import Data, find_data
from gazeway.data.writing import dataset_output


def import_recordings(
    files: Data,
    out: Location | None = None,
    *,
    mapping: Location | None = None,
    save_mapping: Location | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Dataset:
    """Read recordings as `gazeway.load` does, and store them as a dataset.

    Parameters
    ----------
    files
        A file, several, a folder or zip archive of them, or a DataFrame.
    out
        The dataset's folder or URL. With it, only one file's rows are in memory at a time; without it, all are.
    mapping, **options
        As for `gazeway.load`.
    save_mapping
        A new file for the options that were used.
    overwrite
        Whether to replace an earlier dataset in `out`, and an earlier mapping.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> data = gazeway.import_recordings("recordings/", "my_study", columns={"time": "Timestamp"})  # doctest: +SKIP
    """
    found = find_data(files, mapping, options)
    mapping_output = None
    if save_mapping:
        inputs = found.sources
        if Path(save_mapping).name == MAPPING_FILE:  # its place is beside the recordings
            inputs = tuple(source for source in inputs if not Path(source).is_dir())
        if out is not None and Path(save_mapping).resolve() == Path(out).resolve():
            raise UserError(f"{out} is named for both the dataset and the mapping. Give each its own name.")
        mapping_output = Output.files([save_mapping], overwrite, inputs)
    if isinstance(found, Recordings):
        data = found.dataset() if out is None else _store(found, out, overwrite)
    else:
        data = found if out is None else found.save(out, overwrite)
    if save_mapping and mapping_output:
        mapping_output.write({Path(save_mapping).name: ImportMapping(**data.manifest.get("mapping", {})).as_toml()})
    return data


def _store(recordings: Recordings, out: Location, overwrite: bool) -> Dataset:
    folder = Folder(out)
    is_new = folder.is_local and not Path(folder.path).exists()
    output = dataset_output(out, overwrite, recordings.sources)
    try:
        with output.drafting() as draft:
            write_recordings(recordings, draft, output.folder)
    except UserError:
        if is_new:  # a question about the recordings leaves nothing behind
            with suppress(OSError):
                Path(folder.path).rmdir()
        raise
    return Dataset.open(out)
