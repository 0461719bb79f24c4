"""Import a user's recordings as a dataset."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gazeway.core.errors import UserError
from gazeway.core.folder import Location
from gazeway.core.output import Output
from gazeway.data.dataset import Dataset
from gazeway.data.importers.mapping import MAPPING_FILE, ImportMapping
from gazeway.data.loading import load


def import_recordings(
    files: Location | Iterable[Location],
    out: Location | None = None,
    *,
    mapping: Location | None = None,
    save_mapping: Location | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Dataset:
    """Read recordings as `gazeway.load` does, with the same `mapping` and `options`, and store them in `out`.

    `save_mapping` names a new file for the mapping that was used.
    """
    data = load(files, mapping, **options)
    mapping_output = None
    if save_mapping:
        inputs = data.sources
        if Path(save_mapping).name == MAPPING_FILE:  # its place is beside the recordings
            inputs = tuple(source for source in inputs if not Path(source).is_dir())
        if out is not None and Path(save_mapping).resolve() == Path(out).resolve():
            raise UserError(f"{out} is named for both the dataset and the mapping. Give each its own name.")
        mapping_output = Output.files([save_mapping], overwrite, inputs)
    if out is not None:
        data = data.save(out, overwrite)
    if save_mapping and mapping_output:
        mapping_output.write({Path(save_mapping).name: ImportMapping(**data.manifest.get("mapping", {})).as_toml()})
    return data
