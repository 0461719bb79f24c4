"""Datasets: tables of trials, in memory or in a folder."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import pandas as pd
import pyarrow as pa

from gazeway.core.errors import UserError, check_choice
from gazeway.core.folder import Folder, Location
from gazeway.data.schemas import KEYS, TABLES
from gazeway.data.shards import MANIFEST, read_columns, read_manifest, read_shard, write_shard
from gazeway.data.tables import Key, Name, empty_table, in_key_order, stacked_frame, to_frame, trial_spans
from gazeway.data.writing import complete, dataset_output, finish

PART_ROWS = 1_000_000  # over all tables; only a single trial that is longer makes a larger part
_MOST_STACKED_COLUMNS = 80  # pandas warns when a frame of over 100 separate arrays gets another


def _table(name: str) -> "cached_property[pd.DataFrame]":
    return cached_property(lambda data: data.read(name))


class Dataset:
    """Trials and their tables, sorted by driver and trial. A table that is absent reads as an empty frame.

    Build one from DataFrames or Arrow tables, or open a folder with `gazeway.load`.
    """

    folder: Folder | None = None  # where it is stored, if it is
    sources: tuple[Location, ...] = ()  # the files and folders that it is read from, which no result may replace
    trials = _table("trials")
    samples = _table("samples")
    glances = _table("glances")
    objects = _table("objects")
    events = _table("events")
    truth = _table("truth")
    traffic = _table("traffic")

    def __init__(
        self, tables: Mapping[str, pd.DataFrame | pa.Table], manifest: Mapping[str, Any] | None = None
    ) -> None:
        for name, rows in tables.items():
            check_choice("table", name, TABLES)
            if not set(KEYS) <= set(rows.column_names if isinstance(rows, pa.Table) else rows.columns):
                raise UserError(f"The table {name!r} needs the columns driver and trial.")
        self._tables = {name: in_key_order(rows) for name, rows in tables.items()}
        if "trials" not in tables:
            keys = sorted({key for rows in self._tables.values() for key in trial_spans(rows)})
            self._tables["trials"] = in_key_order(pd.DataFrame(keys, columns=list(KEYS)))
        self.manifest = dict(manifest or {})
        self.tables = tuple(name for name in TABLES if name in self._tables)

    @staticmethod
    def open(folder: Location) -> "Dataset":
        """The dataset in a folder or at a URL. Only its manifest is read now."""
        place = Folder(folder)
        return _StoredDataset(place, read_manifest(place))

    def __repr__(self) -> str:
        return f"Dataset({len(self.drivers)} drivers, {len(self.keys)} trials; {', '.join(self.tables)})"

    @cached_property
    def keys(self) -> list[Key]:
        """The (driver, trial) of each row of `trials`."""
        return list(trial_spans(self.arrow("trials", ())))

    @cached_property
    def drivers(self) -> list[Name]:
        return list(dict.fromkeys(driver for driver, _ in self.keys))

    def read(self, table: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """A table, or its keys and those of `columns` that it has."""
        return to_frame(table, self.arrow(table, columns))

    def arrow(self, table: str, columns: Sequence[str] | None = None) -> pa.Table:
        """The same as `read`, as an Arrow table."""
        check_choice("table", table, TABLES)
        wanted = None if columns is None else list(dict.fromkeys([*KEYS, *columns]))
        rows = self._rows(table, wanted) if table in self.tables else empty_table(table)
        return rows if wanted is None else rows.select([name for name in wanted if name in rows.column_names])

    def columns(self, table: str) -> list[str]:
        """The names of a table's columns, without reading all of it."""
        return self.arrow(table).column_names

    def select(self, drivers: Iterable[Name]) -> "Dataset":
        """The trials of some drivers."""
        chosen = set(drivers)
        if absent := chosen.difference(self.drivers):
            raise UserError(f"The dataset has no driver {absent.pop()!r}. Its first are {self.drivers[:5]}.")
        return self._only([key for key in self.keys if key[0] in chosen])

    def trial(self, driver: Name, trial: Name) -> "Dataset":
        """One trial. The time this takes does not depend on the size of the dataset."""
        if not self.has((driver, trial)):
            raise UserError(f"Driver {driver!r} has no trial {trial!r}. The first (driver, trial) are {self.keys[:5]}.")
        return self._only([(driver, trial)])

    def parts(self, tables: Sequence[str] = TABLES, columns: Sequence[str] | None = None) -> Iterator["Dataset"]:
        """The whole dataset as in-memory datasets of whole trials, each of bounded size, in order.

        Name the `tables` that you need to save reading the others; `trials` is always there. Of a stored dataset's
        other tables, only the keys and the `columns` are read, if you name any.
        """
        names = self._among(tables)
        keys: list[Key] = []
        size = 0
        for key in self.keys:
            rows = sum(stop - start for name in names for start, stop in [self._spans[name].get(key, (0, 0))])
            if keys and size + rows > PART_ROWS:
                yield self._only(keys, names)
                keys = []
                size = 0
            keys.append(key)
            size += rows
        if keys:
            yield self._only(keys, names)

    def save(self, folder: Location, overwrite: bool = False) -> "Dataset":
        """Write the dataset to a new or empty folder, and return it as stored. `overwrite` replaces a dataset."""
        output = dataset_output(folder, overwrite, self.sources)
        with output.drafting() as draft:
            self.write_into(draft, output.folder)
        return Dataset.open(folder)

    def write_into(self, draft: Folder, destination: Folder) -> None:
        """Write the dataset's files into the draft of an `Output`."""
        description = self.manifest | {"saved": True}  # so that `generate` never resumes what may be a selection
        receipts = [write_shard(draft, number, part._tables) for number, part in enumerate(self.parts())]
        finish(draft, complete(description, self.tables, receipts), destination)

    @cached_property
    def _spans(self) -> dict[str, dict[Key, tuple[int, int]]]:
        return {name: trial_spans(rows) for name, rows in self._tables.items()}

    def _among(self, tables: Sequence[str]) -> list[str]:
        return [name for name in self.tables if name in tables or name == "trials"]

    def _rows(self, table: str, columns: Sequence[str] | None) -> pa.Table:
        return self._tables[table]

    def has(self, key: Key) -> bool:
        """Whether it holds this (driver, trial)."""
        return key in self._spans["trials"]

    def _only(self, keys: Sequence[Key], tables: Sequence[str] = TABLES) -> "Dataset":
        kept = {name: _take(self._tables[name], self._spans[name], keys) for name in self._among(tables)}
        selection = Dataset(kept, self.manifest)
        selection.sources = self.sources
        return selection


class _StoredDataset(Dataset):
    """A dataset in a folder, or some of its trials."""

    def __init__(self, folder: Folder, manifest: dict[str, Any], chosen: Sequence[Key] | None = None) -> None:
        self.folder: Folder = folder
        self.sources = (folder.path if folder.is_local else folder.name,)
        self.manifest = dict(manifest)  # the user may add to this one
        self._as_opened = manifest
        self.tables = tuple(manifest["tables"])
        self._manifest_stamp: object = None  # the file's size and time when it was last compared
        self._last_keys = [tuple(shard["last"]) for shard in manifest["shards"]]
        self._shards: dict[int, Any] = dict.fromkeys(range(len(self._last_keys)))  # None stands for all its trials
        if chosen is not None:
            self._shards = {}
            for key in chosen:
                self._shards.setdefault(bisect_left(self._last_keys, key), []).append(key)

    def columns(self, table: str) -> list[str]:
        return read_columns(self.folder, table) if table in self.tables else empty_table(table).column_names

    def read(self, table: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        length = self._as_opened.get("counts", {}).get(table) if table in self.tables else None
        is_whole = columns is None and not any(self._shards.values())
        if length and is_whole and len(self._shards) > 1 and len(self.columns(table)) <= _MOST_STACKED_COLUMNS:
            frame = stacked_frame(table, (self._read(table, shard) for shard in self._shards), length)
            if frame is not None:
                return frame
        return super().read(table, columns)

    def parts(self, tables: Sequence[str] = TABLES, columns: Sequence[str] | None = None) -> Iterator[Dataset]:
        wanted = None if columns is None else [*KEYS, *columns]
        for shard in self._shards:
            rows = {name: self._read(name, shard, None if name == "trials" else wanted) for name in self._among(tables)}
            part = Dataset(rows, self.manifest)
            part.sources = self.sources
            yield part

    def _check_unreplaced(self) -> None:
        """Tables are read when first used, and by then the folder may hold another dataset."""
        file = self.folder.info(MANIFEST)
        if (stamp := (file.size, file.mtime_ns)) != self._manifest_stamp:
            if read_manifest(self.folder) != self._as_opened:
                raise UserError(f"{self.folder} has been replaced since it was opened. Load it again.")
            self._manifest_stamp = stamp

    def _read(self, table: str, shard: int, columns: Sequence[str] | None = None) -> pa.Table:
        self._check_unreplaced()
        rows = read_shard(self.folder, table, shard, columns)
        keys = self._shards.get(shard)
        return rows if keys is None else _take(rows, trial_spans(rows), keys)

    def _rows(self, table: str, columns: Sequence[str] | None) -> pa.Table:
        pieces = [self._read(table, shard, columns) for shard in self._shards]
        return pa.concat_tables(pieces, promote_options="permissive") if pieces else empty_table(table)

    def has(self, key: Key) -> bool:
        try:
            shard = bisect_left(self._last_keys, key)
        except TypeError:  # a number where the keys are text, or the reverse
            return False
        return shard in self._shards and key in trial_spans(self._read("trials", shard, KEYS))

    def _only(self, keys: Sequence[Key], tables: Sequence[str] = TABLES) -> Dataset:
        selection = _StoredDataset(self.folder, self._as_opened, keys)
        selection.manifest = self.manifest
        selection._manifest_stamp = self._manifest_stamp
        return selection


def _take(rows: pa.Table, spans: Mapping[Key, tuple[int, int]], keys: Sequence[Key]) -> pa.Table:
    """The rows of some trials, without copying. Neighbouring trials make one slice."""
    slices = [[0, 0]]
    for start, stop in (spans[key] for key in keys if key in spans):
        if start == slices[-1][1]:
            slices[-1][1] = stop
        else:
            slices.append([start, stop])
    return pa.concat_tables([rows[start:stop] for start, stop in slices])
