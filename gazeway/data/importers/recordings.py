"""Recordings as one dataset. Each file is read on its own; then the trials are named, aligned and put together."""

import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd
import pyarrow as pa

from gazeway.core.errors import UserError
from gazeway.core.progress import track
from gazeway.data.dataset import Dataset
from gazeway.data.importers.areas import AreaNames
from gazeway.data.importers.assembly import Assembly
from gazeway.data.importers.clocks import set_clocks
from gazeway.data.importers.files import TABLE_SUFFIXES, File, find_files
from gazeway.data.importers.formats import frame_table, read_tables
from gazeway.data.importers.mapping import MAPPING_FILE, make_mapping, split_scope
from gazeway.data.importers.names import GAZE, SIGNALS, listed
from gazeway.data.importers.raw_tables import NotARecording, RawTable, Source
from gazeway.data.importers.readings import Reading, read_table
from gazeway.data.importers.trials import name_trials, with_facts
from gazeway.data.schemas import KEYS
from gazeway.data.tables import unite

CELLS_IN_MEMORY = 10_000_000  # where there is a scratch folder, the rows of further files wait in it
MOST_REPORTED = 8

log = logging.getLogger(__name__)


class Recordings:
    """Files, folders of them or a DataFrame, and the options to read them with.

    A mapping file beside the first path is used unless another is given.
    """

    def __init__(
        self, given: Sequence[Path] | pd.DataFrame, mapping_file: Path | None, options: dict[str, Any]
    ) -> None:
        self._frame = given if isinstance(given, pd.DataFrame) else None
        paths = [] if isinstance(given, pd.DataFrame) else list(given)
        if not paths and self._frame is None:
            raise UserError("Name at least one recording.")
        folders = [path if path.is_dir() else path.parent for path in paths]
        if paths and not mapping_file and (folders[0] / MAPPING_FILE).is_file():
            mapping_file = folders[0] / MAPPING_FILE
        self.mapping = make_mapping(mapping_file, options)
        self._paths = paths
        self._files = find_files(paths, self.mapping.skip) if paths else []
        self._folder = Path(os.path.commonpath([folder.resolve() for folder in folders])).name if paths else ""
        opened = (file.location for file in self._files if not file.skipped)
        self.sources = tuple(dict.fromkeys(path.absolute() for path in (*paths, *opened, mapping_file) if path))
        self._areas = AreaNames(self.mapping)
        self._readings: list[Reading] = []
        self._not_read: list[tuple[Source, str]] = []
        self._overlaps: list[dict[str, Any]] = []
        self._unmet = self._named_columns()
        self._headings: tuple[Source, list[str]] | None = None  # of the first table, for a message

    def dataset(self) -> Dataset:
        """The whole dataset, in memory."""
        parts = list(self.parts())
        names = dict.fromkeys(name for part in parts for name in part)
        data = Dataset({name: unite([part[name] for part in parts if name in part]) for name in names}, self.manifest())
        data.sources = self.sources
        return data

    def parts(self, scratch: Path | None = None) -> Iterator[dict[str, pa.Table]]:
        """The tables of a few trials at a time, in order. With a `scratch` folder, little else is kept in memory."""
        self._read_files(scratch)
        timed = [reading for reading in self._readings if reading.table != "trials"]
        self._check_something_was_read(timed)
        self._check_scopes()
        self._check_one_speed_unit()
        trials = name_trials(timed, self.mapping.names, self._folder)
        clock_start, self._overlaps = set_clocks(timed, trials, self.mapping)
        trials = with_facts(trials, self._readings, clock_start)
        yield from Assembly(timed, trials, self.mapping, self._areas).parts()

    def manifest(self) -> dict[str, Any]:
        """How the recordings were read, once the last part is made. It logs a warning of all that was not."""
        not_read: list[dict[str, Any]] = [{"file": each.name, "reason": reason} for each, reason in self._not_read]
        for source in (reading.source for reading in self._readings):
            not_read += [{"file": source.name, "reason": what, "in_part": True} for what in source.left_out]
        if not_read:
            lines = [f"  {each['file']}: {each['reason']}" for each in not_read[:MOST_REPORTED]]
            if len(not_read) > MOST_REPORTED:
                lines.append(f"  and {len(not_read) - MOST_REPORTED:,} more, which `gazeway import` lists.")
            log.warning("Not read:\n%s", "\n".join(lines))
        sources = [reading.source.describe() for reading in self._readings]
        manifest = {"synthetic": False, "sources": sources, "not_read": not_read, "mapping": self.mapping.given()}
        if self._areas.has_own:
            manifest["areas"] = self._areas.describe()
        return manifest | ({"overlaps": self._overlaps} if self._overlaps else {})

    def _read_files(self, scratch: Path | None) -> None:
        if self._frame is not None:
            self._read(frame_table(Source("DataFrame", PurePosixPath("DataFrame")), self._frame, self.mapping))
        cells = 0
        for file in track(self._files, f"Reading {len(self._files):,} files") if len(self._files) > 1 else self._files:
            first = len(self._readings)
            self._read_file(file)
            for position, reading in enumerate(self._readings[first:], first):
                cells += reading.rows.size if isinstance(reading.rows, pd.DataFrame) else 0
                if scratch and cells > CELLS_IN_MEMORY:
                    pd.to_pickle(reading.rows, scratch / str(position))
                    reading.rows = scratch / str(position)

    def _read_file(self, file: File) -> None:
        if file.skipped:
            self._not_read.append((file.source, file.skipped))
            return
        try:
            for table in read_tables(file, self.mapping.for_file(file.source)):
                if isinstance(table, RawTable):
                    self._read(table)
                else:
                    self._not_read.append((table[0], table[1].reason))
        except UserError as error:
            # A fault in a table stops the import. Scripts, notes and a tool's other files only fail to be tables.
            if not file.source.in_folder or (file.suffix in TABLE_SUFFIXES and not isinstance(error, NotARecording)):
                raise
            self._not_read.append((file.source, str(error).removeprefix(file.source.label).lstrip(":, ")))

    def _read(self, table: RawTable) -> None:
        self._unmet = [names for names in self._unmet if not all(map(table.heading, names))]
        self._headings = self._headings or (table.source, list(table.cells))
        try:
            self._readings.append(read_table(table, self.mapping.for_file(table.source), self._areas))
        except NotARecording as error:
            if not table.source.in_folder:
                self._check_named_columns()
                raise
            self._not_read.append((table.source, error.reason))

    def _named_columns(self) -> list[list[str]]:
        """The headings that the options name. Those of one entry must be in one file."""
        mapping = self.mapping
        joined = [
            theirs.split("+") if split_scope(ours)[1] in KEYS else [theirs] for ours, theirs in mapping.columns.items()
        ]
        single = [*mapping.labels, *mapping.only, *(own.column for own in mapping.own_areas.values())]
        vector = [name.removeprefix("-") for name in mapping.gaze_vector or ()]
        entries = [*joined, *([name] for name in single if name), vector]
        return [names for names in entries if names and all(names)]

    def _check_named_columns(self) -> None:
        if self._unmet and self._headings:
            source, headings = self._headings
            missing = "+".join(self._unmet[0])
            raise source.error(f"there is no column {missing!r}. Its columns are: {', '.join(headings[:40])}.")

    def _check_scopes(self) -> None:
        """An option for some files reaches one, and a unit meant for some files does not overrule another's own."""
        sources = [reading.source for reading in self._readings]
        for pattern in self.mapping.patterns():
            if not any(source.matches(pattern) for source in sources):
                raise UserError(f"{pattern!r} matches no file that was read. Write its name, as in car.csv or *_car*.")
        for ours in self.mapping.units:
            users = [source for source in sources if ours in source.units]
            overruled = [source for source in users if ours in source.overruled]
            if overruled and (meant := next((source for source in users if source not in overruled), None)):
                option = f'--unit "{meant.path.name}:{ours}={self.mapping.units[ours]}"'
                raise overruled[0].error(
                    f"it states another unit of {ours}. Say which files are meant, as in {option}."
                )

    def _check_one_speed_unit(self) -> None:
        """A file at a steady speed shows no unit, and is not taken for m/s where another shows km/h."""
        sources = [reading.source for reading in self._readings]
        shown = next((each for each in sources if "speed" in each.inferred and each.units["speed"] != "m/s"), None)
        if shown and (bare := next((each for each in sources if "speed" in each.assumed), None)):
            unit = shown.units["speed"]
            raise bare.error(
                f"its speed states no unit, and that of {shown.name} is in {unit}. "
                f"If all are, give --unit speed={unit}."
            )

    def _check_no_kind_is_lost(self, timed: list[Reading]) -> None:
        """A file that lacks only an option is asked about, if it has the study's only gaze or only driving."""
        was_read = {name in GAZE for reading in timed for name in reading.content & {"area", *SIGNALS}}
        for source, reason in self._not_read:
            holds = {name in GAZE for name in source.columns if name in ("area", *SIGNALS)}
            if holds - was_read and " --column" in reason:
                raise source.error(f"{reason} Or leave it out with --skip.")

    def _check_something_was_read(self, timed: list[Reading]) -> None:
        self._check_named_columns()
        if any(reading.content.difference(reading.source.labels) for reading in timed if len(reading.spans)):
            self._check_no_kind_is_lost(timed)
            return
        if self._readings:
            source = self._readings[0].source
            if not timed:
                what = f"it has no column of times and one row for each driver or trial, with {listed(source.kept, 4)}."
                advice = "Such facts need recordings beside them: name those too, or their folder."
                raise source.error(f"{what} {advice} If it has times, name them, as in --column time=NAME.")
            raise source.error(
                "it has no glance that lasts, and no sample of gaze or driving. Name a column, as in "
                "--column area=NAME."
            )
        by_promise = sorted(self._not_read, key=lambda each: " --" not in each[1])
        reasons = "".join(f"\n  {source.name}: {reason}" for source, reason in by_promise[:MOST_REPORTED])
        raise UserError(f"{self._paths[0]} holds no dataset and no recording that can be read.{reasons}")
