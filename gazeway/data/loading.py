"""The one way in for data: a dataset folder, or recordings as their tools saved them."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from gazeway.core.errors import UserError
from gazeway.core.folder import Folder, Location, is_url
from gazeway.data.dataset import Dataset
from gazeway.data.shards import MANIFEST, UNFINISHED, shard_file

if TYPE_CHECKING:
    from gazeway.data.importers.recordings import Recordings

Data: TypeAlias = Dataset | pd.DataFrame | Location | Iterable[Location]


def load(source: Data, mapping: Location | None = None, **options: Any) -> Dataset:
    """Open a dataset, or read recordings as one. Whatever is not read of them is logged as a warning.

    Parameters
    ----------
    source
        A dataset's folder or URL; or recordings: a file, several, a folder or zip archive of them, or a DataFrame.
    mapping
        A mapping file for the recordings. Without it, a `gazeway-mapping.toml` beside them is used.
    **options
        Laid over the mapping: `columns` (ours: theirs), `areas` (theirs: ours), `units`, `frame_rate`, `align`, `seat`
        and the others in docs/your-own-data.md.

    Returns
    -------
    Dataset
        For recordings, its `manifest` says how each file was read (`sources`) and what was not (`not_read`).

    Examples
    --------
    >>> import pandas as pd
    >>> log = pd.DataFrame({"driver": "ana", "start": [0, 4], "end": [4, 6], "area": ["front", "task"]})
    >>> gazeway.load(log).drivers
    ['ana']
    """
    found = find_data(source, mapping, options)
    if isinstance(found, Dataset):
        return found
    try:
        return found.dataset()
    except UserError as error:
        if options or " --" not in str(error):
            raise
        raise UserError(f"{error} That is an option of `gazeway import`, whose dataset every command reads.") from None


def find_data(source: Data, mapping: Location | None, options: dict[str, Any]) -> "Dataset | Recordings":
    """The dataset that `source` is, or the recordings that it names, not yet read."""
    if isinstance(source, Dataset):
        return source
    given: pd.DataFrame | list[Path] = source
    if not isinstance(source, pd.DataFrame):
        sources = list(source) if isinstance(source, Iterable) and not isinstance(source, str) else [source]
        for each in sources:
            if not isinstance(each, str | os.PathLike) or each == "":
                raise UserError(f"{each!r:.60} is not data. Give a path, a DataFrame or a Dataset.")
            is_manifest = not is_url(each) and Path(each).name == MANIFEST
            place = Path(each).parent if is_manifest else each
            if is_url(place) or is_manifest or _holds_dataset(Path(place).expanduser()):
                if len(sources) > 1 or mapping or any(options.values()):
                    raise UserError(f"{place} is a dataset, not a recording. Name it alone, with no import options.")
                return Dataset.open(place)
        given = [Path(each).expanduser() for each in sources]
    from gazeway.data.importers.recordings import Recordings  # opening a dataset needs none of the importers

    return Recordings(given, Path(mapping).expanduser() if mapping else None, options)


def _holds_dataset(path: Path) -> bool:
    """Other tools write a manifest.json beside their recordings too."""
    if (path / UNFINISHED).is_file() or (path / shard_file("trials", 0)).is_file():
        return True
    if not (path / MANIFEST).is_file():
        return False
    has_others = any(entry.name not in (MANIFEST, "README.md") for entry in path.iterdir())
    with Folder(path).open(MANIFEST) as file:
        return b"gazeway" in file.read(1000) or not has_others
