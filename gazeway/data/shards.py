"""The stored form of a dataset: `<table>/part-<n>.parquet`, each n a shard of whole trials, and `manifest.json`."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from gazeway.core.errors import UserError
from gazeway.core.version import VERSION
from gazeway.data.folder import Folder
from gazeway.data.schemas import KEYS

FORMAT = "gazeway-dataset"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"


def shard_file(table: str, shard: int) -> str:
    return f"{table}/part-{shard:06d}.parquet"


def write_shard(folder: Folder, shard: int, tables: Mapping[str, pa.Table]) -> dict[str, Any]:
    """Write one shard, and return its entry in the manifest."""
    for name, rows in tables.items():
        floats = [field.name for field in rows.schema if pa.types.is_floating(field.type)]
        with folder.writing(shard_file(name, shard)) as file:
            pq.write_table(
                rows,
                file,
                use_dictionary=[column for column in rows.column_names if column not in floats],
                use_byte_stream_split=floats,
                write_statistics=list(KEYS),
            )
    keys = tables["trials"].select(KEYS).to_pylist()
    return {"first": list(keys[0].values()), "last": list(keys[-1].values())}


def read_shard(folder: Folder, table: str, shard: int, columns: Sequence[str] | None = None) -> pa.Table:
    name = shard_file(table, shard)
    try:
        with folder.open(name) as file:
            return pq.ParquetFile(file).read(columns)
    except (OSError, pa.ArrowException) as error:
        raise UserError(f"{folder}/{name} is missing, cut short or damaged. Restore it from a copy.") from error


def write_manifest(folder: Folder, manifest: Mapping[str, Any], tables: Sequence[str], shards: list[Any]) -> None:
    stamp = {"format": FORMAT, "format_version": FORMAT_VERSION, "package_version": VERSION}
    folder.write_text(MANIFEST, json.dumps({**stamp, **manifest, "tables": tables, "shards": shards}, indent=1))


def read_manifest(folder: Folder) -> dict[str, Any]:
    if not folder.info(MANIFEST).is_file:
        raise UserError(f"{folder} is not a finished dataset: it has no {MANIFEST}.")
    return folder.read_json(MANIFEST)
