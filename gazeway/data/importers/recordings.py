"""Recordings as one dataset: which files, whose trials they hold, and what was understood of them."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gazeway.core.errors import UserError
from gazeway.core.progress import track
from gazeway.data.dataset import Dataset
from gazeway.data.importers.assembly import assemble
from gazeway.data.importers.columns import Reading, read_columns
from gazeway.data.importers.mapping import MAPPING_FILE, ImportMapping, make_mapping
from gazeway.data.importers.names import CHANNELS, plain
from gazeway.data.importers.raw_tables import SUFFIXES, read_raw_tables
from gazeway.data.schemas import KEYS
from gazeway.data.shards import MANIFEST, UNFINISHED


def read_recordings(paths: Sequence[Path], mapping_file: Path | None, options: dict[str, Any]) -> Dataset:
    """Read files, and the recordings in folders. A mapping file beside the first is used unless another is given."""
    files = list(dict.fromkeys(file for path in paths for file in _files(path)))
    if not files:
        raise UserError("Name at least one recording.")
    beside = (paths[0] if paths[0].is_dir() else paths[0].parent) / MAPPING_FILE
    mapping_file = mapping_file or (beside if beside.is_file() else None)
    mapping = make_mapping(mapping_file, options)
    named = list(zip(files, _stems(files), strict=True))
    readings = [
        read_columns(sheet, mapping)
        for file, stem in (track(named, f"Reading {len(named)} files") if len(named) > 1 else named)
        for sheet in read_raw_tables(file, stem, mapping)
    ]
    _check_all_used(readings, mapping)
    _fill_keys(readings)
    tables = assemble(readings, _number_trials(readings), mapping)
    sources = [
        {
            "file": Path(reading.sheet.name).name,
            "layout": reading.layout.name,
            "columns": reading.headings,
            "areas": reading.sheet.areas,
            "labels": reading.labels,
            "notes": reading.sheet.notes,
        }
        for reading in readings
    ]
    data = Dataset(
        tables, {"synthetic": False, "sources": sources, "mapping": mapping.model_dump(exclude_defaults=True)}
    )
    data.sources = tuple(path.absolute() for path in (*paths, *files, mapping_file) if path)
    return data


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise UserError(f"There is no file or folder {path}.")
    if not path.is_dir():
        return [path]
    datasets = {found.parent for name in (MANIFEST, UNFINISHED) for found in path.rglob(name)}
    datasets = {folder for folder in datasets if (folder / "trials").is_dir()}  # other tools write manifests too
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in SUFFIXES
        and datasets.isdisjoint(file.parents)
        and not any(part.lower().startswith((".", "~$", "readme", "licen")) for part in file.relative_to(path).parts)
    ]
    if not files:
        raise UserError(f"{path} holds no dataset and no recordings ({', '.join(SUFFIXES)}).")
    return files


def _stems(files: list[Path]) -> list[str]:
    """A name for each file: its own, or its folder's where every folder has files of the same names."""
    if len({file.stem for file in files}) == len(files):
        return [file.stem for file in files]
    common = os.path.commonpath([file.resolve().parent for file in files])
    return [file.resolve().relative_to(common).with_suffix("").as_posix() for file in files]


def _check_all_used(readings: list[Reading], mapping: ImportMapping) -> None:
    found = {plain(heading) for reading in readings for heading in reading.sheet.cells}
    for theirs in (*mapping.columns.values(), *mapping.labels):
        if theirs and plain(theirs) not in found:
            sheet = readings[0].sheet
            raise sheet.error(f"there is no column {theirs!r}. Its columns are: {', '.join(sheet.cells.columns[:40])}.")


def _fill_keys(readings: list[Reading]) -> None:
    """Without a column for it, the driver is the file. So is the trial, where a driver has several files of a kind."""
    for reading in readings:
        if "driver" not in reading.rows:
            folder, _, name = reading.sheet.stem.rpartition("/")
            in_sheets = ", sheet " in reading.sheet.name
            one_book = len({other.sheet.name.partition(", sheet ")[0] for other in readings}) == 1
            reading.rows["driver"] = name if not folder or (in_sheets and one_book) else folder
            reading.sheet.notes.append("No column names the driver, so the name of the file does.")

    def kinds(reading: Reading) -> list[tuple[str, frozenset[str]]]:
        content = frozenset(reading.rows.columns.intersection(["area", *CHANNELS, *reading.labels]))
        return [(driver, content) for driver in reading.rows["driver"].unique()]

    untitled = [reading for reading in readings if "trial" not in reading.rows]
    counts = Counter(kind for reading in untitled for kind in kinds(reading))
    several = max(counts.values(), default=1) > 1
    for reading in untitled:
        if {"time", "start"} & set(reading.rows):
            reading.rows["trial"] = reading.sheet.stem.rpartition("/")[2] if several else "0"


def _number_trials(readings: list[Reading]) -> pd.DataFrame:
    """Give each row the `key` of its trial, which is its position in the returned table of drivers and trials."""
    timed = [reading for reading in readings if {"time", "start"} & set(reading.rows)]
    if not timed:
        sheet = readings[0].sheet
        raise sheet.error(
            f"no column of times was found among: {', '.join(sheet.cells.columns[:40])}. Name those of glances with "
            "--column start=NAME --column end=NAME, or that of samples with --column time=NAME."
        )
    names = pd.concat([reading.rows[list(KEYS)].drop_duplicates() for reading in timed]).drop_duplicates().astype(str)
    keys = names.apply(_whole_numbers_or_text)
    order = keys.reset_index(drop=True).sort_values(list(KEYS)).index
    names = names.iloc[order].assign(key=np.arange(len(names)))
    for reading in readings:
        shared = [key for key in KEYS if key in reading.rows]
        rows = reading.rows.astype(dict.fromkeys(shared, str))
        rows = rows.rename_axis("_row").reset_index().merge(names, on=shared).set_index("_row")
        if rows.empty:
            raise reading.sheet.error("it has no column of times, and names no driver of the other files.")
        reading.rows = rows.drop(columns=list(KEYS))
    return keys.iloc[order].reset_index(drop=True)


def _whole_numbers_or_text(names: pd.Series) -> pd.Series:
    return names.astype("int64") if names.str.fullmatch(r"0|-?[1-9][0-9]{0,17}").all() else names
