"""Import a user's recordings as a dataset."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gazeway.core.errors import UserError
from gazeway.data.dataset import Dataset
from gazeway.data.folder import Location
from gazeway.data.importers.mapping import ImportMapping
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
    if save_mapping and Path(save_mapping).exists() and not overwrite:
        raise UserError(f"{save_mapping} exists. Choose another name, or replace it with --overwrite.")
    data = load(files, mapping, **options)
    if out is not None:
        data = data.save(out, overwrite)
    if save_mapping:
        Path(save_mapping).write_text(ImportMapping(**data.manifest.get("mapping", {})).as_toml(), encoding="utf-8")
    return data
