"""Write an import's parts as they are made, so that a study need not fit in memory."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from gazeway.core.folder import Folder
from gazeway.data.importers.recordings import Recordings
from gazeway.data.schemas import TABLES
from gazeway.data.shards import read_shard, write_shard
from gazeway.data.tables import common_schema, conform
from gazeway.data.writing import complete, finish


def write_recordings(recordings: Recordings, draft: Folder, destination: Folder) -> None:
    """Write the dataset's files into the draft of an `Output`."""
    schemas: dict[str, pa.Schema] = {}
    written = []  # the schemas of each shard
    receipts: list[dict[str, object]] = []

    def write(shard: int, part: dict[str, pa.Table]) -> dict[str, object]:
        tables = {name: conform(part.get(name, schema.empty_table()), schema) for name, schema in schemas.items()}
        return write_shard(draft, shard, tables)

    # Beside the result, because the system's temporary folder may be memory.
    with TemporaryDirectory(dir=draft.path if draft.is_local else None) as scratch:
        for part in recordings.parts(Path(scratch)):
            for name, rows in part.items():
                schemas[name] = common_schema([schemas.get(name, rows.schema), rows.schema])
            receipts.append(write(len(receipts), part))
            written.append(dict(schemas))
    for shard, own in enumerate(written):
        if own != schemas:  # a later file brought another table, column or type
            receipts[shard] = write(shard, {name: read_shard(draft, name, shard) for name in own})
    manifest = complete(recordings.manifest() | {"saved": True}, [name for name in TABLES if name in schemas], receipts)
    finish(draft, manifest, destination)
