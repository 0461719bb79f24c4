"""The stored form of a dataset: `<table>/part-<n>.parquet`, each n a shard of whole trials, and `manifest.json`."""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gazeway.core.errors import UserError
from gazeway.core.folder import Folder
from gazeway.data.critical import most_critical
from gazeway.data.schemas import KEYS, TABLES

FORMAT = "gazeway-dataset"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
UNFINISHED = "unfinished.json"  # stands in for the manifest until the last shard is written
_RECEIPT = b"gazeway"
_COUNTED = {"trials": ("collided", "safe"), "truth": ("distracted", "hazard")}


def shard_file(table: str, shard: int) -> str:
    return f"{table}/part-{shard:06d}.parquet"


def write_shard(folder: Folder, shard: int, tables: Mapping[str, pa.Table], dataset: str = "") -> dict[str, Any]:
    """Write one shard and return its receipt. The receipt is also kept in the `trials` file, which is written last.

    `dataset` is the fingerprint of the dataset that it belongs to.
    """
    checksums = {"trials": _content_checksum(tables["trials"])}
    for name, rows in tables.items():
        if name != "trials":
            checksums[name] = _write(folder, shard_file(name, shard), rows)
    receipt = make_receipt(tables) | {"dataset": dataset, "shard": shard, "checksums": checksums}
    trials = tables["trials"].replace_schema_metadata({_RECEIPT: json.dumps(receipt)})
    _write(folder, shard_file("trials", shard), trials)
    return receipt


def make_receipt(tables: Mapping[str, pa.Table]) -> dict[str, Any]:
    """What the manifest and the data card need to know of a shard."""
    trials = tables["trials"]
    counts = {name: len(rows) for name, rows in tables.items()}
    for name, rows in tables.items():
        for column in (column for column in _COUNTED.get(name, ()) if column in rows.column_names):
            if pa.types.is_boolean(rows[column].type) or pa.types.is_integer(rows[column].type):
                counts[f"{name}.{column}"] = pc.sum(rows[column], min_count=0).as_py()
                counts[f"{name}.{column}.known"] = len(rows) - rows[column].null_count
    if "duration" in trials.column_names:
        counts["seconds"] = pc.sum(trials["duration"], min_count=0).as_py()
    first, last = ([trials[key][row].as_py() for key in KEYS] for row in (0, -1))
    return {"first": first, "last": last, "counts": counts, "most_critical": most_critical(trials)}


def stored_size(tables: Mapping[str, pa.Table]) -> int:
    """The bytes that these tables would take on disk."""
    return sum(_encode(rows, pa.MockOutputStream()) for rows in tables.values())


def _write(folder: Folder, name: str, rows: pa.Table) -> int:
    """Returns the file's checksum."""
    _encode(rows, stream := pa.BufferOutputStream())
    content = stream.getvalue()
    with folder.writing(name) as file:
        file.write(content)
    return zlib.crc32(content)


def _content_checksum(trials: pa.Table) -> int:
    """A file cannot hold the checksum of its own bytes."""
    return zlib.crc32(repr(trials.to_pydict()).encode())


def _encode(rows: pa.Table, file: pa.NativeFile) -> int:
    floats = [field.name for field in rows.schema if pa.types.is_floating(field.type)]
    columns = [
        _nan_as_null(column) if field.nullable and field.name in floats else column
        for field, column in zip(rows.schema, rows.columns, strict=True)
    ]
    pq.write_table(
        pa.table(columns, schema=rows.schema),
        file,
        use_dictionary=[column for column in rows.column_names if column not in floats],
        use_byte_stream_split=floats,
        write_statistics=list(KEYS),
        write_page_checksum=True,
        write_batch_size=20_000,
    )
    return int(file.tell())


def _nan_as_null(column: pa.ChunkedArray) -> pa.Array:
    """Polars and DuckDB skip nulls in a mean, but not NaN."""
    values = column.to_numpy()
    return pa.array(values, from_pandas=bool(np.isnan(values).any()))


def read_receipts(folder: Folder, shards: int, dataset: str) -> list[dict[str, Any] | None]:
    """The receipt of each shard of this `dataset` whose files are as they were written, and None for the others."""
    present = {f"trials/{entry.base_name}" for entry in folder.entries("trials")}
    return [
        _receipt(folder, shard, dataset) if shard_file("trials", shard) in present else None for shard in range(shards)
    ]


def _receipt(folder: Folder, shard: int, dataset: str) -> dict[str, Any] | None:
    try:
        with _opened(folder, shard_file("trials", shard)) as file:
            trials = file.read()
        receipt: dict[str, Any] = json.loads(trials.schema.metadata[_RECEIPT])
        found = {"trials": _content_checksum(trials)}
        for name in receipt["checksums"].keys() - {"trials"}:
            with folder.open(shard_file(name, shard)) as source:
                found[name] = zlib.crc32(source.read_buffer())
        return (
            receipt if (dataset, shard, found) == (receipt["dataset"], receipt["shard"], receipt["checksums"]) else None
        )
    except (OSError, ValueError, TypeError, KeyError):
        return None


def read_shard(folder: Folder, table: str, shard: int, columns: Sequence[str] | None = None) -> pa.Table:
    with _opened(folder, shard_file(table, shard)) as file:
        return file.read(columns).replace_schema_metadata()


def read_columns(folder: Folder, table: str) -> list[str]:
    with _opened(folder, shard_file(table, 0)) as file:
        return list(file.schema_arrow.names)


@contextmanager
def _opened(folder: Folder, name: str) -> Iterator[pq.ParquetFile]:
    try:
        with folder.open(name) as source:
            file = pq.ParquetFile(source, page_checksum_verification=True)
            if not set(KEYS) <= set(file.schema_arrow.names):
                raise UserError(f"{folder}/{name} is not a table of this dataset. Restore it, or make it again.")
            yield file
    except (OSError, pa.ArrowException) as error:
        raise UserError(f"{folder}/{name} is missing, cut short or damaged. Restore it, or make it again.") from error


def holds_dataset(folder: Folder) -> bool:
    """Whether a folder holds a dataset, or part of one."""
    return any(folder.info(name).is_file for name in (MANIFEST, UNFINISHED, shard_file("trials", 0)))


def read_manifest(folder: Folder, name: str = MANIFEST) -> dict[str, Any]:
    if not folder.info(name).is_file:
        if folder.info(UNFINISHED).is_file:
            raise UserError(f"{folder} is an unfinished dataset. Run the command that began it again, to finish it.")
        raise UserError(f"{folder} is not a dataset: it has no {MANIFEST}.")
    manifest = folder.read_json(name)
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise UserError(f"{folder}/{name} is not the manifest of a Gazeway dataset.")
    if (version := manifest.get("format_version")) != FORMAT_VERSION:
        raise UserError(f"{folder} has format version {version}; this Gazeway reads {FORMAT_VERSION}. Upgrade Gazeway.")
    if name == MANIFEST and not _lists_its_files(manifest):
        raise UserError(f"{folder}/{name} does not list the dataset's tables and shards. Restore it from a copy.")
    return manifest


def _lists_its_files(manifest: dict[str, Any]) -> bool:
    try:
        return all(name in TABLES for name in manifest["tables"]) and all(
            len(s["last"]) == 2 for s in manifest["shards"]
        )
    except (KeyError, TypeError):
        return False
