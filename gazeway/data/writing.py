"""Claiming a folder for a dataset, and finishing it. Nothing else is overwritten, and the manifest comes last."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from gazeway.core.errors import UserError
from gazeway.core.version import VERSION
from gazeway.data.card import CARD, data_card
from gazeway.data.critical import worst_of
from gazeway.data.folder import Folder, is_draft
from gazeway.data.schemas import TABLES
from gazeway.data.shards import FORMAT, FORMAT_VERSION, MANIFEST, UNFINISHED, read_columns, read_manifest

_ADDED_AT_THE_END = ("tables", "shards", "counts", "most_critical")
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


def stamped(description: Mapping[str, Any]) -> dict[str, Any]:
    """The start of a manifest, as it reads back from JSON."""
    stamp = {"format": FORMAT, "format_version": FORMAT_VERSION, "package_version": VERSION}
    given = {key: value for key, value in description.items() if key not in _ADDED_AT_THE_END}
    return dict(json.loads(json.dumps(stamp | given, default=lambda value: value.tolist())))


def claim(folder: Folder, description: Mapping[str, Any], overwrite: bool, resume: bool) -> None:
    """Make `folder` an unfinished dataset of this description.

    With `resume`, the shards of an earlier run with the same description stay. With `overwrite`, another dataset's
    files are deleted. A folder that holds other files and no dataset is always refused.
    """
    if folder.info().is_file:
        raise UserError(f"{folder} is a file. Name a new or empty folder.")
    names = {entry.base_name for entry in folder.entries()}.difference(_LITTER)
    marker = next((name for name in (MANIFEST, UNFINISHED) if name in names), None)
    wanted = stamped(description)
    if marker:
        difference = _difference(stamped(read_manifest(folder, marker)), wanted)
        if not overwrite and (difference or (marker == MANIFEST and not resume)):
            which = f"another dataset ({difference})" if difference else "a dataset"
            raise UserError(f"{folder} holds {which}. Choose another folder, or replace it with --overwrite.")
        if marker == MANIFEST:
            folder.rename(MANIFEST, UNFINISHED)
        if overwrite or not resume:
            _delete_shards(folder)
    elif others := sorted(name for name in names if not is_draft(name)):
        raise UserError(f"{folder} holds {others[0]} and is not a dataset. Choose a new or empty folder.")
    folder.write_text(UNFINISHED, json.dumps(wanted, indent=1))


def is_finished(folder: Folder, description: Mapping[str, Any]) -> bool:
    """Whether the folder's manifest is of this description."""
    if not folder.info(MANIFEST).is_file or folder.info(UNFINISHED).is_file:
        return False
    return stamped(read_manifest(folder)) == stamped(description)


def check_claimed(folder: Folder, description: Mapping[str, Any]) -> None:
    """For a worker: whether the folder that it sees is the one that was claimed."""
    if not folder.info(UNFINISHED).is_file or folder.read_json(UNFINISHED) != stamped(description):
        cause = "Another run has taken it over, or this worker sees another file system"
        raise UserError(f"{folder} is no longer this run's. {cause}: give --out a path or URL that all workers share.")


def complete(description: Mapping[str, Any], tables: Sequence[str], receipts: Sequence[Any]) -> dict[str, Any]:
    """The whole manifest."""
    counts: Counter[str] = Counter()
    for receipt in receipts:
        counts.update(receipt["counts"])
    shards = [{"first": receipt["first"], "last": receipt["last"]} for receipt in receipts]
    contents = {"tables": list(tables), "counts": dict(sorted(counts.items())), "shards": shards}
    return stamped(description) | {"most_critical": worst_of(each["most_critical"] for each in receipts)} | contents


def finish(folder: Folder, manifest: dict[str, Any]) -> None:
    columns = {name: read_columns(folder, name) for name in manifest["tables"] if manifest["shards"]}
    folder.write_text(CARD, data_card(manifest, columns))
    # One line a shard keeps the manifest of a large dataset readable.
    head = json.dumps({key: value for key, value in manifest.items() if key != "shards"}, indent=1)
    shards = ",\n  ".join(map(json.dumps, manifest["shards"]))
    folder.write_text(MANIFEST, f'{head[:-2]},\n "shards": [\n  {shards}\n ]\n}}\n')
    for entry in folder.entries():
        if is_draft(entry.base_name) or entry.base_name == UNFINISHED:
            folder.delete(entry.base_name)


def _delete_shards(folder: Folder) -> None:
    for table in TABLES:
        for entry in folder.entries(table):
            if re.fullmatch(r"part-\d+\.parquet", entry.base_name):
                folder.delete(f"{table}/{entry.base_name}")
        if not folder.entries(table) and not folder.info(table).is_file:
            folder.delete(table)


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
