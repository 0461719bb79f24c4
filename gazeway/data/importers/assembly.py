"""The rows of several sheets, sorted into the tables of a dataset."""

from collections import defaultdict
from typing import TypeAlias

import numpy as np
import pandas as pd

from gazeway.core.errors import UserError
from gazeway.data.areas import GAZE_AREAS, UNKNOWN
from gazeway.data.importers.areas import classify
from gazeway.data.importers.columns import Reading
from gazeway.data.importers.mapping import ImportMapping
from gazeway.data.importers.names import CHANNELS
from gazeway.data.importers.raw_tables import RawTable
from gazeway.data.importers.timelines import (
    glances_of,
    sample_ends,
    steps_within,
    tidy_intervals,
    tidy_samples,
    values_at,
)

MAX_TRIAL_HOURS = 48
_CLOCKED = ["time", "start", "end", "event_start"]

Pieces: TypeAlias = dict[str, list[tuple[RawTable, pd.DataFrame]]]  # for each table, the rows that each sheet gives it


def assemble(readings: list[Reading], keys: pd.DataFrame, mapping: ImportMapping) -> dict[str, pd.DataFrame]:
    """The tables. Each reading's rows have a `key`, the position of their driver and trial in `keys`."""
    trials = keys.join(_set_clocks(readings))
    pieces: Pieces = defaultdict(list)
    for reading in readings:
        _sort_rows(reading, mapping, pieces)
    for _, facts in pieces.pop("trials", []):
        trials = trials.combine_first(facts)[[*trials, *facts.columns.difference(trials.columns, sort=False)]]
    tables = {name: _combine(name, found) for name, found in pieces.items()}
    if "samples" in tables:
        _complete_samples(tables)
    if "glances" not in tables and "samples" not in tables:
        raise UserError(
            f"{readings[0].sheet.name}: no glance that lasts, and no sample of gaze or driving, was found in: "
            f"{', '.join(readings[0].sheet.cells.columns[:40])}. Name a column, as in --column area=NAME."
        )
    spans = [tables["glances"]] if "glances" in tables else []
    if "samples" in tables:
        spans.append(
            tables["samples"][["key"]].assign(start=tables["samples"]["time"], end=sample_ends(tables["samples"]))
        )
    span = pd.concat(spans).groupby("key")
    trials["duration"] = (span["end"].max() - span["start"].min()).round(9).reindex(trials.index, fill_value=0.0)
    return {"trials": trials} | {name: _finish(rows, keys) for name, rows in tables.items()}


def _set_clocks(readings: list[Reading]) -> pd.DataFrame:
    """Make the trials that were timed by a device's clock start at 0. Returns where that clock then stood."""
    ranges = []
    for reading in readings:
        if timed := list(reading.rows.columns.intersection(["time", "start", "end"])):
            times = reading.rows.groupby("key")[timed]
            first, last = times.min().min(axis=1), times.max().max(axis=1)
            if (long := last - first > MAX_TRIAL_HOURS * 3600).any():
                row = reading.rows.loc[reading.rows["key"] == long.idxmax(), timed[-1]].idxmax()
                message = f"its trial lasts over {MAX_TRIAL_HOURS} hours. Mend the time, or give --unit time=ms."
                raise reading.sheet.error(message, row)
            ranges.append(pd.DataFrame({"first": first, "shifted": reading.layout.device_clock}))
    trials = pd.concat(ranges).groupby(level=0).agg({"first": "min", "shifted": "any"})
    origin = trials["first"].where(trials["shifted"], 0.0)
    for reading in readings:
        shift = origin.to_numpy()[reading.rows["key"]]
        for name in reading.rows.columns.intersection(_CLOCKED):
            reading.rows[name] = (reading.rows[name] - shift).round(6 if shift.any() else 9)
    return pd.DataFrame({"clock_start": origin} if origin.any() else {}, index=origin.index)


def _sort_rows(reading: Reading, mapping: ImportMapping, pieces: Pieces) -> None:
    sheet = reading.sheet
    rows = reading.rows.drop(columns="duration", errors="ignore")

    def give(table: str, frame: pd.DataFrame) -> None:
        if len(frame):
            pieces[table].append((sheet, frame))

    if not {"time", "start"} & set(rows):
        give("trials", rows.groupby("key").first())
        return
    if "event" in rows:
        points = rows[rows["event"].notna()].sort_values(["key", "start"])
        give("events", points[["key", "start", "event"]].set_axis(["key", "time", "kind"], axis=1))
        rows = rows[rows["event"].isna()].drop(columns="event")
    if reading.table:
        give(reading.table, rows.sort_values(["key", "time"], kind="stable"))
        return
    extras = [*reading.extras, *rows.columns.intersection(["event_start"])]
    variety = rows.groupby("key")[extras].nunique().max()
    if variety.get("event_start", 1) > 1:
        raise sheet.error("event_start changes within a trial. Give each trial one.")
    facts = [name for name in extras if variety[name] <= 1]
    give("trials", rows.groupby("key")[facts].first())
    rows = rows.drop(columns=facts)
    if "start" in rows:
        rows = tidy_intervals(rows, sheet)
        labels = steps_within(rows[["key", "start", "end", *reading.labels]]) if reading.labels else rows[:0]
        table = "glances" if "area" in rows else None
    else:
        rows = _with_gaze(tidy_samples(rows, sheet), reading, mapping)
        labels = rows[["key", "time", *reading.labels]] if reading.labels else rows[:0]
        table = "samples" if {"area", *CHANNELS} & set(rows) else None
    give("truth", labels)
    if table:
        give(table, rows.drop(columns=reading.labels))
    elif not reading.labels:
        sheet.notes.append("It has no gaze, driving signal or label that is known, so its rows are left out.")


def _with_gaze(rows: pd.DataFrame, reading: Reading, mapping: ImportMapping) -> pd.DataFrame:
    """Samples whose lost gaze is missing, and whose angles are classified into areas if the user asks for that."""
    angles = list(rows.columns.intersection(["gaze_yaw", "gaze_pitch"]))
    if "gaze_confidence" in rows:
        lost = (rows["gaze_confidence"] <= 0) | (rows["gaze_confidence"] < (mapping.min_confidence or 0))
        rows.loc[lost, angles] = np.nan
        if "area" in rows and mapping.min_confidence:
            rows.loc[lost, "area"] = UNKNOWN
    sparse = "area" in rows and not angles and len(rows) > 5 and rows["time"].diff().median() > 0.25
    if sparse and rows["area"].diff().ne(0).mean() > 0.9:
        option = f'--column "start={reading.headings.get("time", "time")}"'
        raise reading.sheet.error(f"its rows look like the starts of glances, not samples. If so, give {option}.")
    if len(angles) == 2 and "area" not in rows:
        if reading.layout.head_mounted:
            note = "Gaze angles are relative to the head, so they give no areas."
        elif mapping.seat:
            rows["area"] = classify(rows["gaze_yaw"].to_numpy(float), rows["gaze_pitch"].to_numpy(float), mapping.seat)
            note = f"Areas are classified from gaze angles, in an assumed cabin with the driver on the {mapping.seat}."
        else:
            note = "No areas. If the angles are a driver's, with 0 straight ahead, --seat left or right gives areas."
        reading.sheet.notes.append(note)
    return rows


def _combine(table: str, found: list[tuple[RawTable, pd.DataFrame]]) -> pd.DataFrame:
    """One table from several sheets. Where they hold different channels of a trial, the slower join the fastest."""
    owners: dict[int, list[int]] = defaultdict(list)
    for position, (_, rows) in enumerate(found):
        for key in rows["key"].unique().tolist():
            owners[key].append(position)
    shared = {key: positions for key, positions in owners.items() if len(positions) > 1 and table != "events"}
    frames = [rows[~rows["key"].isin(shared)] for _, rows in found]
    for key, positions in shared.items():
        parts = [(sheet, rows[rows["key"] == key]) for sheet, rows in (found[position] for position in positions)]
        (first, joined), *others = sorted(parts, key=lambda part: -len(part[1]))
        for sheet, rows in others:
            if table not in ("samples", "truth") or len(joined.columns.intersection(rows.columns)) > 2:
                remedy = "Leave one out, or give their trials different names."
                raise sheet.error(f"its {table} are of a driver and trial that {first.name} has too. {remedy}")
            joined = values_at(joined, rows.assign(end=sample_ends(rows)).rename(columns={"time": "start"}))
        frames.append(joined)
    return pd.concat(frames, ignore_index=True).sort_values("key", kind="stable", ignore_index=True)


def _complete_samples(tables: dict[str, pd.DataFrame]) -> None:
    """Give glances to the trials whose samples have areas, and areas to the samples of trials that have glances."""
    samples = tables["samples"]
    coded = tables.get("glances")
    if coded is not None:
        areas = values_at(samples[["key", "time"]], coded[["key", "start", "end", "area"]])["area"]
        samples["area"] = samples["area"].fillna(areas) if "area" in samples else areas
        samples = samples[~samples["key"].isin(coded["key"])]
    if "area" in samples and len(samples := samples[samples.groupby("key")["area"].transform("count") > 0]):
        derived = glances_of(samples[["key", "time", "area"]].fillna(UNKNOWN))
        tables["glances"] = pd.concat([coded, derived], ignore_index=True)


def _finish(rows: pd.DataFrame, keys: pd.DataFrame) -> pd.DataFrame:
    named = keys.iloc[rows["key"]].reset_index(drop=True)
    first = [name for name in ("time", "start", "end", "area") if name in rows]
    rows = pd.concat([named, rows[first], rows.drop(columns=["key", *first])], axis=1)
    if "area" in rows and pd.api.types.is_numeric_dtype(rows["area"]):
        rows["area"] = pd.Categorical.from_codes(rows["area"].fillna(UNKNOWN).astype(np.int8), GAZE_AREAS)
    if "distracted" in rows:
        rows["distracted"] = rows["distracted"].astype("boolean" if rows["distracted"].hasnans else bool)
    for name in rows.columns[rows.dtypes == "object"]:  # numbers in one file and text in another
        rows[name] = rows[name].astype("string")
    return rows
