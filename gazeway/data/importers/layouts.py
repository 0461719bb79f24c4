"""The layouts of particular tools. Each is rearranged into plain columns, and read like any other file from there."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from gazeway.data.importers.areas import area_of
from gazeway.data.importers.mapping import ImportMapping
from gazeway.data.importers.names import IGNORED_AREA, plain, split_unit
from gazeway.data.importers.raw_tables import VTTI_HEADINGS, RawTable
from gazeway.data.importers.values import as_text, is_missing, numbers

VTTI_RATE = 10  # Hz
PUPIL_RELIABLE = 0.6  # confidence


@dataclass
class Layout:
    name: str = "table"
    columns: dict[str, str] = field(default_factory=dict)  # ours: theirs
    frame_rate: float | None = None
    time_unit: str | None = None
    device_clock: bool = False  # times count from some moment before the trial
    head_mounted: bool = False  # gaze angles are relative to the head
    keeps_extras: bool = True


def recognise(sheet: RawTable, mapping: ImportMapping) -> Layout:
    """Find which tool saved the sheet, and rearrange its cells."""
    names = {split_unit(heading)[0] for heading in sheet.cells}
    readers: list[tuple[bool, Callable[[RawTable, ImportMapping], Layout]]] = [
        (tuple(sheet.cells) == VTTI_HEADINGS, _vtti),
        ("aoihit" in names or "recordingtimestamp" in names, _tobii),
        ({"gazepoint3dx", "confidence"} <= names, _pupil),
        ({"behavior", "subject"} <= names and bool(names & {"status", "behaviortype"}), _boris),
    ]
    return next((read(sheet, mapping) for found, read in readers if found), Layout())


def _vtti(sheet: RawTable, mapping: ImportMapping) -> Layout:
    first, last, count = (numbers(sheet, heading, mapping.decimal) for heading in VTTI_HEADINGS[1:4])
    if (last - first + 1 == count).mean() < 0.5:
        raise sheet.error("it has no header. Add a first row that names the columns: driver, trial, start, end, area.")
    return Layout("VTTI glances", frame_rate=VTTI_RATE, device_clock=True, keeps_extras=False)


def _angles(left: pd.Series, up: pd.Series, ahead: pd.Series) -> dict[str, pd.Series]:
    yaw, pitch = np.arctan2(left, ahead), np.arctan2(up, np.hypot(left, ahead))
    return {"gaze_yaw (rad)": yaw, "gaze_pitch (rad)": pitch}


def _needed(sheet: RawTable, *names: str) -> str:
    for heading in sheet.cells:
        if split_unit(heading)[0] in map(plain, names):
            return str(heading)
    raise sheet.error(f"the column {names[0]!r} is missing. Export the recording again with it.")


def _tobii(sheet: RawTable, mapping: ImportMapping) -> Layout:
    """Rows of the eye tracker between those of other sensors and events, and a column of hits for each area."""
    layout = Layout("Tobii Pro Lab", device_clock=True, head_mounted=True, keeps_extras=False)
    if sensor := sheet.heading("Sensor"):
        sheet.cells = sheet.cells[sheet.cells[sensor].str.lower().eq("eye tracker")]
    elif event := sheet.heading("Event"):
        sheet.cells = sheet.cells[is_missing(sheet.cells[event])]
    if "time" not in mapping.columns:
        layout.columns["time"] = time = _needed(sheet, "Recording timestamp")
        # The export is in ms or µs. Trackers run at 30 to 1,200 Hz, so steps are under 34 ms and over 800 µs.
        step = numbers(sheet, time, mapping.decimal).diff().abs().median()
        layout.time_unit = "ms" if 0.5 < step < 200 else "us" if 500 < step < 200_000 else None
    if hits := [heading for heading in sheet.cells if split_unit(heading)[0] == "aoihit"]:
        sheet.cells = sheet.cells.assign(area=_hit_areas(sheet, hits, mapping))
    if "gazepoint3dx" in {split_unit(heading)[0] for heading in sheet.cells}:
        point = (numbers(sheet, _needed(sheet, f"Gaze point 3D {axis}"), mapping.decimal) for axis in "XYZ")
        sheet.cells = sheet.cells.assign(**_angles(*point))
    return layout


def _hit_areas(sheet: RawTable, headings: list[str], mapping: ImportMapping) -> pd.Series:
    hits = {heading: numbers(sheet, heading) for heading in headings}
    areas = pd.Series("other", sheet.cells.index, "string").where(pd.DataFrame(hits).ge(0).any(axis=1), "")
    for heading in sorted(hits, key=lambda heading: -hits[heading].eq(1).sum()):  # the smaller of nested areas wins
        whole = re.sub(r"^.*?[\[(]|[\])]$", "", heading)
        names = (heading, whole, whole.rpartition(" - ")[2])
        name = next((name for name in names if area_of(name, mapping)), names[-1])
        if area_of(name, mapping) != IGNORED_AREA:
            areas[hits[heading].eq(1)] = name
    if movement := sheet.heading("Eye movement type"):
        areas[sheet.cells[movement].str.lower().str.startswith("eyesnotfound")] = ""
    sheet.notes.append("Gaze that hits no area of interest counts as other.")
    return areas


def _pupil(sheet: RawTable, mapping: ImportMapping) -> Layout:
    """Points in the scene camera's frame (x right, y down), from one eye or the other, or from both."""
    x, y, z = (numbers(sheet, _needed(sheet, f"gaze_point_3d_{axis}"), mapping.decimal) for axis in "xyz")
    confidence = numbers(sheet, _needed(sheet, "confidence"), mapping.decimal)
    time = numbers(sheet, _needed(sheet, "gaze_timestamp", "timestamp"), mapping.decimal)
    eye = as_text(sheet.cells[_needed(sheet, "base_data")]).str.replace(r"[\d.]+-", "", regex=True)
    rows = pd.DataFrame({"time": time, "eye": eye, **_angles(-x, -y, z)}).sort_values("time", kind="stable")
    # A reading of eye 1 alone joins that of eye 0 just before it; otherwise gaze would jump between the two.
    period = rows.groupby("eye")["time"].diff().median()
    joins = rows["eye"].eq("1") & rows["eye"].shift().eq("0").fillna(False) & (rows["time"].diff() < period)
    pair = rows.index.to_series().mask(joins).ffill().astype(int)
    angles = rows.drop(columns=["time", "eye"])
    weight = confidence.where(z > 0, 0)
    merged = angles.mul(weight, axis=0).groupby(pair).sum().div(weight.groupby(pair).sum(), axis=0)
    sheet.cells = merged.assign(**{"time (s)": time.groupby(pair).min()}, gaze_confidence=weight.groupby(pair).max())
    if joins.any():
        sheet.notes.append("The two eyes' readings are averaged, weighted by confidence.")
    if mapping.min_confidence is None and (poor := (sheet.cells["gaze_confidence"] < PUPIL_RELIABLE).mean()):
        option = f"--min-confidence {PUPIL_RELIABLE} makes them missing"
        sheet.notes.append(f"{poor:.0%} of the samples have a confidence under {PUPIL_RELIABLE}; {option}.")
    return Layout("Pupil Core", device_clock=True, head_mounted=True)


def _boris(sheet: RawTable, mapping: ImportMapping) -> Layout:
    """Behaviours as intervals, or as START and STOP rows. Point behaviours are events."""
    behaviour = _needed(sheet, "Behavior")
    subject = _needed(sheet, "Subject")
    kinds = sheet.cells[_needed(sheet, "Status", "Behavior type")].map(plain).str.upper()
    columns = {"area": behaviour}
    if kinds.isin(("START", "STOP")).any() or "start" not in {split_unit(heading)[0] for heading in sheet.cells}:
        columns |= {"start": _needed(sheet, "Time"), "end": "end"}
        _join_starts_and_stops(sheet, kinds, columns["start"], [subject, behaviour])
    sheet.cells = sheet.cells.assign(
        **{subject: as_text(sheet.cells[subject]).replace("", "No focal subject")},
        event=as_text(sheet.cells[behaviour]).where(kinds.eq("POINT")),
    )
    return Layout("BORIS", columns, time_unit="s", keeps_extras=False)


def _join_starts_and_stops(sheet: RawTable, kinds: pd.Series, time: str, what: list[str]) -> None:
    cells = sheet.cells
    observation = sheet.heading("Observation id")
    state = pd.DataFrame({"kind": kinds, "time": cells[time]})[kinds.ne("POINT")]
    same = state.groupby([cells[heading] for heading in [*what, *([observation] if observation else [])]])
    following = same.shift(-1)
    paired = following["kind"].eq("STOP").where(state["kind"].eq("START"), same["kind"].shift().eq("START"))
    if (lone := ~paired.fillna(False)).any():
        raise sheet.error("this START or STOP has no partner. Add it, or delete the row.", lone.idxmax())
    end = following["time"].reindex(cells.index).fillna(cells[time])
    sheet.cells = cells.assign(end=end)[kinds.ne("STOP")]
