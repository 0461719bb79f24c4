"""The readings of a few trials at a time, joined into the tables of a dataset."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from gazeway.core.records import Array
from gazeway.data.areas import GAZE_AREAS, UNKNOWN
from gazeway.data.importers.areas import AreaNames
from gazeway.data.importers.gaze import add_cabin_gaze
from gazeway.data.importers.geometry import SCREEN_FORMS
from gazeway.data.importers.mapping import ImportMapping
from gazeway.data.importers.names import CHANNELS, GAZE, known_column
from gazeway.data.importers.raw_tables import Source
from gazeway.data.importers.readings import Reading
from gazeway.data.importers.timelines import IN_TRANSITION, containing, glances_of, sample_ends, steps_within
from gazeway.data.importers.times import CLOCKED
from gazeway.data.schemas import KEYS
from gazeway.data.tables import in_key_order, unite

PART_CELLS = 8_000_000  # only a single trial with more makes a larger part


class Piece(NamedTuple):
    """The rows that one file gives to one table."""

    source: Source
    rows: pd.DataFrame


class Assembly:
    """Makes the parts of a dataset from readings that have their `keys` and `shifts`."""

    def __init__(self, readings: list[Reading], trials: pd.DataFrame, mapping: ImportMapping, areas: AreaNames) -> None:
        self.readings = readings
        self.trials = trials
        self.mapping = mapping
        self.areas = areas
        self.varying = frozenset().union(*(reading.varying for reading in readings))
        self._names = {key: pa.array(trials[key].tolist()) for key in KEYS}
        self._outside: Counter[Source] = Counter()  # rows of one file that lie outside another

    def parts(self) -> Iterator[dict[str, pa.Table]]:
        """The tables of consecutive trials. Only the rows of one part are in memory at a time."""
        owners: list[list[tuple[int, int]]] = [[] for _ in range(len(self.trials))]  # (reading, its own key)
        cells = np.zeros(len(self.trials))
        for position, reading in enumerate(self.readings):
            cells[reading.keys[reading.spans.index]] += reading.spans["cells"].to_numpy()
            for local, key in enumerate(reading.keys.tolist()):
                owners[key].append((position, local))
        first = 0
        size = 0.0
        for key, count in enumerate(cells.tolist()):
            if size and size + count > PART_CELLS:
                yield self._part(range(first, key), owners)
                first = key
                size = 0
            size += count
        yield self._part(range(first, len(cells)), owners)
        for source, count in self._outside.items():
            source.left_out.append(f"{count:,} of its rows lie outside the time of the file that it is joined to.")

    def _part(self, keys: range, owners: list[list[tuple[int, int]]]) -> dict[str, pa.Table]:
        groups = defaultdict(list)  # trials that come from the same files are made together
        for key in keys:
            groups[tuple(position for position, _ in owners[key])].append([local for _, local in owners[key]])
        loaded: dict[int, pd.DataFrame] = {}
        tables = defaultdict(list)
        durations = []
        for positions, own_keys in groups.items():
            pieces = defaultdict(list)
            for position, local in zip(positions, np.array(own_keys).T, strict=True):
                reading = self.readings[position]
                if position not in loaded:
                    loaded[position] = pd.read_pickle(reading.rows) if isinstance(reading.rows, Path) else reading.rows
                for table, rows in self._sort_rows(reading, loaded[position], local):
                    if len(rows):
                        pieces[table].append(Piece(reading.source, rows))
            frames = self._join(pieces)
            durations.append(_durations(frames))
            for name, rows in frames.items():
                tables[name].append(self._as_arrow(rows))
        for reading in (self.readings[position] for position in loaded):
            if isinstance(reading.rows, Path) and reading.keys.max() < keys.stop:
                reading.rows.unlink()  # so that a study is not on disk twice
        trials = self.trials.iloc[keys.start : keys.stop].drop(columns=list(KEYS))
        trials = trials.assign(duration=pd.concat(durations).reindex(trials.index, fill_value=0.0), key=trials.index)
        return {"trials": self._as_arrow(trials)} | {name: in_key_order(unite(found)) for name, found in tables.items()}

    def _sort_rows(self, reading: Reading, rows: pd.DataFrame, local: Array) -> Iterator[tuple[str, pd.DataFrame]]:
        """Each table, and the rows for it of the reading's trials `local`."""
        if len(reading.events):
            yield "events", _on_common_clock(reading.events, reading, local)
        if not len(rows):
            return
        rows = _on_common_clock(rows, reading, local)
        if reading.table not in ("samples", "glances"):
            yield reading.table, rows
            return
        rows = rows.drop(columns=[name for name in reading.source.kept if name not in self.varying])
        labels = reading.source.labels
        has_signals = "area" in rows if reading.table == "glances" else bool(reading.content.difference(labels))
        if labels:
            truth = rows[[*rows.columns.intersection(["key", *CLOCKED]), *labels]] if has_signals else rows
            yield "truth", steps_within(truth) if reading.table == "glances" else truth
        if has_signals:
            yield reading.table, rows.drop(columns=labels)

    def _join(self, pieces: dict[str, list[Piece]]) -> dict[str, pd.DataFrame]:
        frames = {name: self._join_table(name, found) for name, found in pieces.items()}
        if (samples := frames.get("samples")) is None:
            return frames
        if len(pieces["samples"]) > 1 and "eye_yaw" in samples:  # the head's pose may come from another file
            add_cabin_gaze(samples, pieces["samples"][0].source, self.mapping, self.areas)
        if (coded := frames.get("glances")) is not None:
            at = containing(samples, *(coded[name].to_numpy() for name in ("key", "start", "end")))
            area = np.where(at >= 0, coded["area"].to_numpy()[at], UNKNOWN)
            if "area" in samples:  # a trial's samples keep their own areas, if they have any
                area = np.where(samples.groupby("key")["area"].transform("max") >= 0, samples["area"], area)
            samples["area"] = area
        if "area" not in samples and (self.mapping.seat or self.areas.shapes):
            _check_has_no_gaze(samples, pieces["samples"][0].source)
        if "area" in samples:
            # From the file that has the areas, so that a join to another's times moves no glance.
            own = next((piece.rows for piece in pieces["samples"] if "area" in piece.rows), samples)
            derived = glances_of(own)
            derived = derived[derived.groupby("key")["area"].transform("max") >= 0]
            if coded is not None:
                derived = pd.concat([coded, derived[~derived["key"].isin(coded["key"])]], ignore_index=True)
            if len(derived):
                frames["glances"] = derived
        frames["samples"] = samples.drop(columns=IN_TRANSITION, errors="ignore")
        return frames

    def _join_table(self, table: str, pieces: list[Piece]) -> pd.DataFrame:
        """Where several files hold different signals of a trial, the others' values hold at the longest's times."""
        if table == "events":
            return pd.concat([piece.rows for piece in pieces]).sort_values(["key", "time"], kind="stable")
        main, *others = sorted(pieces, key=lambda piece: (-len(piece.rows), GAZE.isdisjoint(piece.rows)))
        joined = main.rows.reset_index(drop=True)
        for number, (source, rows) in enumerate(others, 2):
            shared = joined.columns.intersection(rows.columns).drop(["key", "time"], errors="ignore")
            if (table != "samples" and (table != "truth" or len(shared))) or {"area", *CHANNELS} & set(shared):
                key = rows["key"].iloc[0]
                trial = f"trial {self.trials['trial'][key]} of driver {self.trials['driver'][key]}"
                what = ", ".join(shared[:3]) if table in ("samples", "truth") else table
                remedy = 'Leave one out with --skip, or tell their trials apart, as in --names "{trial}".'
                raise source.error(f"it has {what} of {trial}, as {main.source.label} has. {remedy}")
            at = containing(joined, rows["key"].to_numpy(), rows["time"].to_numpy(), sample_ends(rows))
            if outside := _count_outside(rows, joined):
                self._outside[source] += outside
            added = rows.drop(columns=["key", "time"]).reset_index(drop=True)
            added = added.astype(dict.fromkeys(added.select_dtypes(bool), "boolean")).reindex(at).set_axis(joined.index)
            if "area" in added:
                added["area"] = added["area"].fillna(UNKNOWN).astype(np.int16)
            added = added.rename(columns={name: f"{name} (file {number})" for name in shared})
            joined = pd.concat([joined, added], axis=1)
        return joined

    def _as_arrow(self, rows: pd.DataFrame) -> pa.Table:
        """A table with names in the place of codes."""
        key = rows["key"].to_numpy()
        columns = {name: names.take(key) for name, names in self._names.items()}
        for name in dict.fromkeys([*(name for name in (*CLOCKED, "area") if name in rows), *rows.columns.drop("key")]):
            column = rows[name]
            if name == "area" and column.dtype.kind == "i":
                columns |= self._area_columns(column.to_numpy())
            elif name == "distracted":
                columns[name] = pa.array(column.astype("boolean"))
            else:
                columns[name] = pa.array(column.astype("string") if column.dtype == object else column)
        return pa.table(columns)

    def _area_columns(self, codes: Array) -> dict[str, pa.Array]:
        areas = self.areas
        areas.seen.update(np.unique(codes[codes >= 0]).tolist())
        indices = pa.array(codes, mask=codes < 0)
        ours = pa.array([GAZE_AREAS.index(name) for name in areas.ours], pa.int8()).take(indices)
        columns = {"area": pa.DictionaryArray.from_arrays(ours, pa.array(GAZE_AREAS))}
        return columns | ({"own_area": pa.array(areas.names).take(indices)} if areas.has_own else {})


def _check_has_no_gaze(samples: pd.DataFrame, source: Source) -> None:
    """For samples that got no areas, although the user asked for them."""
    if "eye_yaw" in samples or "scene_x" in samples:
        remedy = "If the head kept still and faced ahead, give --gaze-frame cabin."
        raise source.error(f"its gaze is relative to the head, so areas need head_yaw and head_pitch too. {remedy}")
    if GAZE.intersection(map(known_column, samples)):
        raise source.error(f"areas need both gaze_yaw and gaze_pitch. For gaze in pixels, give {SCREEN_FORMS}.")


def _on_common_clock(rows: pd.DataFrame, reading: Reading, local: Array) -> pd.DataFrame:
    """The rows of a reading's trials `local`, with the dataset's keys and times."""
    key = rows["key"].to_numpy()
    starts = np.searchsorted(key, local)
    counts = np.searchsorted(key, local, "right") - starts
    if counts.sum() < len(rows) or (np.diff(local) < 0).any():
        rows = rows.iloc[np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())]
        key = rows["key"].to_numpy()
    shift = reading.shifts[key]
    decimals = 6 if shift.any() else 9  # a date as a float is exact to the microsecond
    times = {name: (rows[name] + shift).round(decimals) for name in rows.columns.intersection(CLOCKED)}
    return rows.assign(key=reading.keys[key], **times)


def _count_outside(rows: pd.DataFrame, main: pd.DataFrame) -> int:
    first = main.groupby("key")["time"].min()
    last = pd.Series(sample_ends(main)).groupby(main["key"].to_numpy()).max()
    return int((~((sample_ends(rows) > rows["key"].map(first)) & (rows["time"] < rows["key"].map(last)))).sum())


def _durations(frames: dict[str, pd.DataFrame]) -> pd.Series:
    spans = [frames["glances"][["key", "start", "end"]]] if "glances" in frames else []
    if (samples := frames.get("samples")) is not None:
        spans.append(pd.DataFrame({"key": samples["key"], "start": samples["time"], "end": sample_ends(samples)}))
    if not spans:
        return pd.Series(dtype=float)
    by_trial = pd.concat(spans).groupby("key")
    return (by_trial["end"].max() - by_trial["start"].min()).round(9)
