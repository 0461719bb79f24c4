"""The one way in for data: a dataset folder, or recordings as their tools saved them."""

import os
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from gazeway.core.errors import UserError
from gazeway.core.folder import Folder, Location, is_url
from gazeway.data.dataset import Dataset
from gazeway.data.shards import MANIFEST, holds_dataset


def load(
    source: Dataset | pd.DataFrame | Location | Iterable[Location], mapping: Location | None = None, **options: Any
) -> Dataset:
    """Open a dataset's folder or URL, or read recordings: a file, several, a folder of them, or a DataFrame.

    For recordings, `mapping` names a mapping file, and `options` are laid over it: `columns` (ours: theirs), `areas`
    (theirs: ours), `units`, `frame_rate`, `decimal`, `labels`, `seat` and `min_confidence`. Without `mapping`, a
    `gazeway-mapping.toml` beside the recordings is used.
    """
    if isinstance(source, Dataset):
        return source
    if isinstance(source, pd.DataFrame):
        with TemporaryDirectory() as folder:  # as a file, it gets the same checks
            source.to_csv(path := Path(folder, "DataFrame"), index=any(source.index.names))
            return load(path, mapping, **options)
    sources = list(source) if isinstance(source, Iterable) and not isinstance(source, str) else [source]
    for each in sources:
        if not isinstance(each, str | os.PathLike) or each == "":
            raise UserError(f"{each!r:.60} is not data. Give a path, a DataFrame or a Dataset.")
        place = each if is_url(each) or Path(each).name != MANIFEST else Path(each).parent
        if is_url(place) or (Path(place).expanduser().is_dir() and holds_dataset(Folder(place))):
            if len(sources) > 1 or mapping or any(options.values()):
                raise UserError(f"{place} is a dataset, not a recording. Name it alone, with no import options.")
            return Dataset.open(place)
    from gazeway.data.importers.recordings import read_recordings  # opening a dataset needs none of the importers

    paths = [Path(each).expanduser() for each in sources]
    try:
        return read_recordings(paths, Path(mapping) if mapping else None, options)
    except UserError as error:
        if options or " --" not in str(error):
            raise
        raise UserError(f"{error} That is an option of `gazeway import`, whose dataset every command reads.") from None
