"""One table in our names and units: what its rows are, whose they are, and what else it holds."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd

from gazeway.core.records import Array
from gazeway.data import sensors
from gazeway.data.importers import gaze
from gazeway.data.importers.areas import AreaNames, hit_areas, hit_columns, named_areas
from gazeway.data.importers.channels import read_channels, yes_or_no
from gazeway.data.importers.columns import match_columns
from gazeway.data.importers.events import POINT_EVENT, aligning_times, take_events
from gazeway.data.importers.geometry import SCREEN_FORMS
from gazeway.data.importers.layouts import Layout, recognise
from gazeway.data.importers.mapping import ImportMapping
from gazeway.data.importers.names import (
    CHANNELS,
    EYE_ANGLES,
    LABELS,
    MISSING,
    MOMENTS,
    SIGNALS,
    TIME_COLUMNS,
    known_column,
    listed,
    plain,
)
from gazeway.data.importers.questions import ask_about_factors, ask_about_id, check_are_samples, what_is_missing
from gazeway.data.importers.raw_tables import NotARecording, RawTable, Source
from gazeway.data.importers.timelines import IN_TRANSITION, sample_ends, tidy_intervals, tidy_samples
from gazeway.data.importers.times import CLOCKED, check_clock_has_hours, check_times, read_times, shape_times
from gazeway.data.importers.two_eyes import join_eyes
from gazeway.data.importers.values import FIRST_ROWS, as_text, distinct, numbers_or_text
from gazeway.data.people import person_name
from gazeway.data.schemas import KEYS

MAX_TRIAL_HOURS = 48
_NO_RECORDING_IS_LONGER = 1e6  # s; a greater time is a date
_EVENT_HEADINGS = ("event", "event name", "marker", "annotation", "trigger")  # in a file that has nothing else
_RESERVED = ("key", "own_area", "clock_start", IN_TRANSITION, gaze.MOVEMENT)
_INTERPRETED = (*KEYS, *CLOCKED, *MOMENTS, *sensors.CHANNELS, *EYE_ANGLES, "gaze_valid", *LABELS)
_OUR_TABLES = {"objects": "x", "traffic": "x", "events": "kind", "truth": "time"}  # each with a column that tells it


@dataclass
class Reading:
    """A table that has been read. Its frames have a `key`, the position of the row's trial in `names`."""

    source: Source
    layout: Layout
    table: str  # the one that its rows are for: samples, glances, trials, events, truth, objects or traffic
    names: dict[str, list[str]]  # the driver and the trial of each key, as far as columns give them
    facts: pd.DataFrame  # by key: the other columns, where they do not change within a trial
    rows: pd.DataFrame | Path = field(default_factory=pd.DataFrame)  # in order of key and time; or where they are kept
    content: frozenset[str] = frozenset()  # its areas, signals and labels
    varying: frozenset[str] = frozenset()  # the other columns that change within a trial
    events: pd.DataFrame = field(default_factory=pd.DataFrame)
    spans: pd.DataFrame = field(default_factory=pd.DataFrame)  # by key: first, last, cells, and the aligning event
    has_device_clock: bool = False
    keys: Array = field(default_factory=lambda: np.zeros(0, int))  # for each key, the trial's position in the dataset
    shifts: Array = field(default_factory=lambda: np.zeros(0))  # for each key, s to add to its times

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """The driver and the trial of each key, once both are named."""
        return list(zip(self.names["driver"], self.names["trial"], strict=True))


class _Content(NamedTuple):
    """What a table holds that its matched columns do not show."""

    hits: dict[str, str]  # the heading of each column of hits, and its area
    vector: tuple[str, str, str] | None
    labels: list[str]
    is_head_mounted: bool
    is_any: bool  # whether it has areas, signals or labels at all


def read_table(table: RawTable, mapping: ImportMapping, areas: AreaNames) -> Reading:
    """Read a table as whatever it is: a recording, events, facts of drivers or trials, or one of our other tables."""
    source = table.source
    layout = _apply_layout(table, mapping)
    source.columns = headings = match_columns(table, mapping, layout)
    if name := _our_table(table):
        return _read_our_table(table, name, mapping, layout)
    content = _find_content(table, mapping, layout, areas)
    has_times = bool(TIME_COLUMNS & set(headings))
    is_recording = has_times and (content.is_any or "event" in headings or POINT_EVENT in table.cells)
    may_be_facts = not is_recording or ("time" in headings and content.is_any and len(table.cells) > 1)
    if may_be_facts and not {"end", "start"} <= set(headings) and (facts := _read_facts(table, mapping, layout)):
        return facts
    if not is_recording and not (content.is_any and mapping.frame_rate):
        raise NotARecording(source, what_is_missing(table, has_times, content.is_any))
    return _read_recording(table, content, mapping, layout, areas)


def _apply_layout(table: RawTable, mapping: ImportMapping) -> Layout:
    for theirs, value in mapping.only.items():
        if heading := table.heading(theirs):
            table.keep_rows(as_text(table.cells[heading]).str.lower().eq(value.lower()), f"{heading} is not {value}")
    layout = recognise(table)
    table.source.layout = layout.name
    if layout.rearrange and len(table.cells):
        layout.rearrange(table, mapping)
    if table.cells.empty:
        raise NotARecording(table.source, f"no row is left. {' '.join(table.source.left_out)}")
    return layout


def _find_content(table: RawTable, mapping: ImportMapping, layout: Layout, areas: AreaNames) -> _Content:
    headings = table.source.columns
    vector = next(
        (each for each in (mapping.gaze_vector, layout.gaze_vector) if gaze.vector_columns(table, each)), None
    )
    is_head_mounted = mapping.gaze_frame == "head" if mapping.gaze_frame else layout.head_mounted
    has_direction = bool(vector or {"gaze_yaw", "gaze_x"} & set(headings))
    uses_shapes = bool(areas.shapes) and has_direction and not is_head_mounted
    if has_direction and "area" in headings and (uses_shapes or table.cells[headings["area"]].eq("").all()):
        del headings["area"]
    free = [heading for heading in table.cells if heading not in headings.values() and heading != POINT_EVENT]
    wants_hits = "area" not in headings and mapping.columns.get("area") != "" and not uses_shapes
    hits = hit_columns(table, areas, free) if wants_hits else {}
    labels = [heading for heading in free if _is_label(heading, table, mapping)]
    is_any = bool(hits or vector or labels or {"area", *SIGNALS, *LABELS} & set(headings))
    if not is_any and "event" not in mapping.columns and (event := table.heading(*_EVENT_HEADINGS)):
        headings.setdefault("event", event)
    return _Content(hits, vector, labels, is_head_mounted, is_any)


def _read_recording(
    table: RawTable, content: _Content, mapping: ImportMapping, layout: Layout, areas: AreaNames
) -> Reading:
    source = table.source
    headings = source.columns
    ask_about_id(table, mapping)
    key, names = _read_keys(table)
    rows = read_times(table, key, headings, mapping, layout)
    has_areas = "area" in headings or bool(content.hits)
    rows = shape_times(table, rows, headings, mapping.frame_rate or layout.frame_rate, has_areas)
    reading = Reading(source, layout, "samples" if "time" in rows else "glances", names, pd.DataFrame())
    marks = aligning_times(table, rows, mapping.align_on)
    reading.events, rows = take_events(table, rows, has_content=content.is_any)
    if rows.empty:
        if reading.events.empty:
            raise NotARecording(source, f"{headings.get('event', 'it')!r} names no event.")
        reading.table = "events"
        reading.spans = _spans(reading.events, reading.table, source).assign(mark=marks)
        reading.has_device_clock = layout.device_clock
        return reading

    rows = pd.DataFrame({**dict(rows.items()), **_values(table, rows, content, mapping, layout, areas)}, copy=False)
    rows = join_eyes(rows, source, mapping)
    is_away = areas.is_away(rows["area"].to_numpy()) if has_areas else None
    check_times(table, rows, headings, is_away)
    if has_areas and "end" in rows and mapping.units.keys().isdisjoint(CLOCKED):
        check_clock_has_hours(table, rows[is_away])
    ask_about_factors(rows, source, mapping)
    rows = tidy_samples(rows, source) if reading.table == "samples" else tidy_intervals(rows, source)
    if "time" in rows:
        check_are_samples(rows, source)
    elif has_areas:
        rows = _with_road_between(rows, source, areas)
    gaze.add_angles(rows, source, mapping, content.is_head_mounted)
    gaze.add_cabin_gaze(rows, source, mapping, areas)
    rows = gaze.settle_gaze(rows, source, mapping)
    _add_notes(rows, source, layout, mapping)
    if "start" in rows and "area" not in rows and not source.labels:
        raise NotARecording(source, "it has intervals, and no areas or labels. Name them, as in --column area=NAME.")
    return _finished(reading, rows, marks)


def _values(
    table: RawTable, times: pd.DataFrame, content: _Content, mapping: ImportMapping, layout: Layout, areas: AreaNames
) -> dict[str, Array | pd.Series]:
    """Every column but the keys and the times."""
    headings = table.source.columns
    values: dict[str, Array | pd.Series] = {**read_channels(table, times, headings, mapping, layout)}
    if content.vector and "gaze_yaw" not in values:
        values |= gaze.read_vector(table, content.vector)
    if content.hits:
        values["area"] = hit_areas(table, content.hits, areas)
    elif "area" in headings:
        values["area"] = named_areas(table, headings["area"], areas, layout)
    if "eye_movement" in headings:
        values[gaze.MOVEMENT] = gaze.movement_codes(table.cells[headings["eye_movement"]])
    return values | _other_columns(table, content.labels, _INTERPRETED)


def _is_label(heading: str, table: RawTable, mapping: ImportMapping) -> bool:
    return plain(heading).startswith(("coder", "label")) or heading in map(table.heading, mapping.labels)


def _our_table(table: RawTable) -> str | None:
    """A file that is named for one of our other tables, and has that table's columns."""
    name = (table.source.sheet or table.source.path.name.partition(".")[0]).lower()
    return name if name in _OUR_TABLES and table.heading(_OUR_TABLES[name]) and table.heading("time") else None


def _read_our_table(table: RawTable, name: str, mapping: ImportMapping, layout: Layout) -> Reading:
    _keep_columns(table, (*KEYS, "time", "distracted"))
    key, names = _read_keys(table)
    rows = read_times(table, key, table.source.columns, mapping, layout)
    table.source.assumed.clear()
    check_times(table, rows, table.source.columns, None)
    marks = aligning_times(table, rows, mapping.align_on)
    rows = rows.assign(**_other_columns(table, [], KEYS)).sort_values(["key", "time"], kind="stable")
    spans = _spans(rows, name, table.source).assign(mark=marks)
    return Reading(table.source, layout, name, names, pd.DataFrame(), rows, frozenset([name]), spans=spans)


def _read_facts(table: RawTable, mapping: ImportMapping, layout: Layout) -> Reading | None:
    """A table with one row for each driver or trial; None if it is not that."""
    headings = table.source.columns
    keys = [headings[key] for key in KEYS if key in headings]
    if not keys or table.cells.duplicated(keys).any():
        return None
    key, names = _read_keys(table)
    if key.duplicated().any():
        return None
    table.source.layout = "facts"
    _keep_columns(table, (*KEYS, *MOMENTS, "distracted"))
    rows = read_times(table, key, table.source.columns, mapping, layout)
    rows = rows.assign(**_other_columns(table, [], (*KEYS, "duration", *MOMENTS)))
    return Reading(table.source, layout, "trials", names, rows.set_index("key"))


def _keep_columns(table: RawTable, kept: tuple[str, ...]) -> None:
    table.source.columns = {ours: heading for ours, heading in table.source.columns.items() if ours in kept}


def _read_keys(table: RawTable) -> tuple[pd.Series, dict[str, list[str]]]:
    """A number for each row's trial, and the names of each number. Spellings of one name are one driver or trial."""
    combined = np.zeros(len(table.cells), np.int64)
    spellings = {}
    for ours in (key for key in KEYS if key in table.source.columns):
        heading = table.source.columns[ours]
        which, names = distinct(table.cells[heading])
        has_numbers = any(map(str.isdigit, names))  # among names, NA may be someone's initials
        for position, name in enumerate(names):
            if name in ("", '"') or (has_numbers and (name.lower() in MISSING or re.fullmatch(r"#\D.*[!?]", name))):
                row = table.cells.index[np.argmax(which == position)]
                fault = repr(name) if name else "empty"
                raise table.error(f"{heading} is {fault}. Give each row its {ours}, or delete the row.", row)
        same, people = pd.factorize(np.array([person_name(normalize("NFKC", name)) for name in names], object))
        if len(people) < len(names):
            twins = [name for name, code in zip(names, same, strict=True) if code == np.bincount(same).argmax()]
            table.source.notes.append(f"Spellings such as {listed(twins)} name one {ours}.")
        combined = combined * len(people) + same[which]
        spellings[ours] = (which, names)
    key, _ = pd.factorize(combined)
    first_rows = np.flatnonzero(np.diff(np.maximum.accumulate(key), prepend=-1))
    names_of_keys = {ours: [names[each] for each in which[first_rows]] for ours, (which, names) in spellings.items()}
    return pd.Series(key, table.cells.index), names_of_keys


def _other_columns(table: RawTable, labels: list[str], ours: tuple[str, ...]) -> dict[str, pd.Series]:
    """The labels, and the columns that we know nothing of. These keep their headings, unless one is among `ours`."""
    source = table.source
    values = {
        name: yes_or_no(table, heading) if name == "distracted" else numbers_or_text(table, heading)
        for name, heading in source.columns.items()
        if name in LABELS
    }
    source.labels = list(values)
    read = {heading for name, heading in source.columns.items() if name != "eye_movement"} | table.used | {POINT_EVENT}
    for heading in (heading for heading in table.cells if heading not in read):
        is_taken = heading in _RESERVED or heading in ours
        name = f"their_{heading}" if is_taken else heading
        values[name] = numbers_or_text(table, heading)
        (source.labels if heading in labels else source.kept).append(name)
    return values


def _with_road_between(rows: pd.DataFrame, source: Source, areas: AreaNames) -> pd.DataFrame:
    """Coders often log only the looks away. The time between is the road's if the user gives that to empty cells."""
    if "" not in areas.own or not areas.is_away(rows["area"].to_numpy()).all():
        return rows
    (code,) = areas.codes(source, [""])
    if code < 0 or not areas.is_road[code]:
        return rows
    between = rows.assign(start=rows["end"], end=rows.groupby("key")["start"].shift(-1), area=np.int16(code))
    between = between[["key", "start", "end", "area"]]
    source.notes.append("It logs only looks away, and the time between them is on the road.")
    return pd.concat([rows, between[between["end"] > between["start"]]]).sort_values(["key", "start"], kind="stable")


def _add_notes(rows: pd.DataFrame, source: Source, layout: Layout, mapping: ImportMapping) -> None:
    if layout.note and not mapping.ahead:
        source.notes.append(layout.note)
    if "eye_yaw" in rows and "gaze_yaw" not in rows:
        note = "Gaze is relative to the head, in eye_yaw and eye_pitch. Angles in the cabin need the head's pose too."
        source.notes.append(note)
    elif "area" not in rows and "gaze_yaw" in rows:
        source.notes.append("No areas. If 0 is straight ahead of a driver, --seat left or right gives them.")
    elif "gaze_yaw" not in rows and {"gaze_x", "gaze_y"} <= set(map(known_column, rows)):
        source.notes.append(f"Gaze points become angles with {SCREEN_FORMS}.")


def _finished(reading: Reading, rows: pd.DataFrame, marks: pd.Series) -> Reading:
    source = reading.source
    others = [*source.kept, *rows.columns.intersection(MOMENTS)]
    key = rows["key"].to_numpy()
    reading.varying = frozenset(name for name in others if _varies(rows[name], key, name in MOMENTS))
    for name in reading.varying.intersection(MOMENTS):
        raise source.error(f"{name} changes within a trial. Give each trial one.")
    reading.facts = rows[["key", *(name for name in others if name not in reading.varying)]].groupby("key").first()
    reading.rows = rows.drop(columns=list(MOMENTS), errors="ignore")
    reading.content = frozenset({"area", *CHANNELS}.intersection(rows).difference(source.kept).union(source.labels))
    if reading.content and not any(
        (rows[name] >= 0 if name == "area" else rows[name].notna()).any() for name in reading.content
    ):
        raise NotARecording(source, f"every value of {listed(sorted(reading.content))} is missing or invalid.")
    reading.spans = _spans(rows, reading.table, source).assign(mark=marks)
    reading.has_device_clock = reading.layout.device_clock or reading.spans["first"].min() > _NO_RECORDING_IS_LONGER
    return reading


def _varies(column: pd.Series, key: Array, may_be_anywhere: bool) -> bool:
    """Whether a column changes within a trial. One value in the trial's first row, and then none, does not."""
    head = column[:FIRST_ROWS]
    if len(key) and key[0] == key[len(head) - 1] and head.nunique() > 1:
        return True
    by_trial = column.groupby(key)
    if by_trial.nunique().max() > 1:
        return True
    begins_empty = column.isna().to_numpy()[np.diff(key, prepend=-1) != 0]
    return not may_be_anywhere and bool((begins_empty & (by_trial.count() > 0)).any())


def _spans(rows: pd.DataFrame, table: str, source: Source) -> pd.DataFrame:
    times = rows[rows.columns.intersection(["key", *CLOCKED])]
    first = times["time" if "time" in times else "start"]
    last = (
        times["end"] if "end" in times else pd.Series(sample_ends(times), times.index) if table == "samples" else first
    )
    key = times["key"].to_numpy()
    spans = pd.DataFrame({"first": first.groupby(key).min(), "last": last.groupby(key).max()})
    spans["cells"] = first.groupby(key).size() * len(rows.columns)
    if (long := spans["last"] - spans["first"] > MAX_TRIAL_HOURS * 3600).any():
        message = f"its trial lasts over {MAX_TRIAL_HOURS} hours. Mend the time, or give --unit time=ms."
        raise source.error(message, last[key == long.idxmax()].idxmax())
    return spans
