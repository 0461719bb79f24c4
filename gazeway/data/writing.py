"""Writing a dataset into a folder. No file but a dataset's own is replaced, and the manifest comes last."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from gazeway.core.errors import UserError
from gazeway.core.folder import Folder, Location, is_draft
from gazeway.core.output import Output, check_apart, other_files
from gazeway.core.version import VERSION
from gazeway.data.card import CARD, SPARE_CARD, data_card, is_unedited
from gazeway.data.critical import worst_of
from gazeway.data.schemas import TABLES
from gazeway.data.shards import FORMAT, FORMAT_VERSION, MANIFEST, UNFINISHED, read_columns, read_manifest

SHARD_FILES = rf"({'|'.join(TABLES)})/part-\d+\.parquet"
DATASET_FILES = (re.escape(MANIFEST), re.escape(UNFINISHED), SHARD_FILES)
_ADDED_AT_THE_END = ("tables", "shards", "counts", "most_critical")


def stamped(description: Mapping[str, Any]) -> dict[str, Any]:
    """The start of a manifest, as it reads back from JSON."""
    stamp = {"format": FORMAT, "format_version": FORMAT_VERSION, "package_version": VERSION}
    given = {key: value for key, value in description.items() if key not in _ADDED_AT_THE_END}
    return dict(json.loads(json.dumps(stamp | given, default=lambda value: value.tolist())))


def fingerprint(description: Mapping[str, Any]) -> str:
    """Each generated shard carries this, so that it never passes for a shard of another dataset or version."""
    return hashlib.sha256(json.dumps(stamped(description), sort_keys=True).encode()).hexdigest()[:16]


def dataset_output(
    location: Location, overwrite: bool, inputs: Iterable[Location], resuming: Mapping[str, Any] | None = None
) -> Output:
    """The place for a dataset: a new or empty folder, or with `overwrite` one that holds another dataset.

    A folder whose dataset has the description `resuming` is taken too, finished or not.
    """
    check_apart(location, inputs)
    output = Output(location, DATASET_FILES, overwrite=True)
    folder = output.folder
    names = other_files(output.folder)
    marker = next((name for name in (MANIFEST, UNFINISHED) if name in names), None)
    if marker is None and names:
        raise UserError(f"{folder} holds {names[0]} and is not a dataset. Choose a new or empty folder.")
    if marker:
        there = stamped(read_manifest(folder, marker))
        difference = _difference(there, stamped(resuming)) if resuming else None
        if not overwrite and (difference or (marker == MANIFEST and not resuming)):
            which = f"another dataset ({difference})" if difference else "a dataset"
            raise UserError(f"{folder} holds {which}. Choose another folder, or replace it with --overwrite.")
    return output


def mark_unfinished(folder: Folder, description: Mapping[str, Any]) -> None:
    folder.write_text(UNFINISHED, json.dumps(stamped(description), indent=1))
    folder.delete(MANIFEST)


def complete(description: Mapping[str, Any], tables: Sequence[str], receipts: Sequence[Any]) -> dict[str, Any]:
    """The whole manifest."""
    counts: Counter[str] = Counter()
    for receipt in receipts:
        counts.update(receipt["counts"])
    shards = [{"first": receipt["first"], "last": receipt["last"]} for receipt in receipts]
    contents = {"tables": list(tables), "counts": dict(sorted(counts.items())), "shards": shards}
    return stamped(description) | {"most_critical": worst_of(each["most_critical"] for each in receipts)} | contents


def finish(folder: Folder, manifest: dict[str, Any], destination: Folder) -> None:
    """Write the data card and the manifest into `folder`, which is `destination` or a draft for it."""
    columns = {name: read_columns(folder, name) for name in manifest["tables"] if manifest["shards"]}
    if card := next((name for name in (CARD, SPARE_CARD) if is_replaceable(destination, name)), None):
        folder.write_text(card, data_card(manifest, columns))
    # One line a shard keeps the manifest of a large dataset readable.
    head = json.dumps({key: value for key, value in manifest.items() if key != "shards"}, indent=1)
    shards = ",\n  ".join(map(json.dumps, manifest["shards"]))
    folder.write_text(MANIFEST, f'{head[:-2]},\n "shards": [\n  {shards}\n ]\n}}\n')
    for entry in folder.entries():
        if is_draft(entry.base_name) or entry.base_name == UNFINISHED:
            folder.delete(entry.base_name)


def is_replaceable(folder: Folder, card: str) -> bool:
    if not folder.info(card).is_file:
        return True
    with folder.open(card) as file:
        return is_unedited(file.read().decode(errors="replace"))


def _difference(there: Any, wanted: Any, name: str = "") -> str | None:
    """The first setting in which two descriptions differ."""
    if there == wanted:
        return None
    if isinstance(there, dict) and isinstance(wanted, dict):
        found = (_difference(there.get(key), wanted.get(key), f"{name}.{key}".lstrip(".")) for key in wanted | there)
        return next(filter(None, found), None)
    if isinstance(there, dict | list) or isinstance(wanted, dict | list):
        return f"it differs in {name}"
    return f"its {name} is {there!r}, not {wanted!r}"
