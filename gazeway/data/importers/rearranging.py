"""What the list of layouts cannot say as data. Each function leaves a tool's cells as a plain table."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from gazeway.data.importers.events import POINT_EVENT
from gazeway.data.importers.geometry import vector_angles
from gazeway.data.importers.mapping import ImportMapping
from gazeway.data.importers.names import known_area, known_column, listed, plain, split_unit
from gazeway.data.importers.raw_tables import NotARecording, RawTable
from gazeway.data.importers.values import TEXT, as_text, distinct, is_missing, numbers

PUPIL_RELIABLE = 0.6  # confidence
_STATUS_HEADINGS = ("Status", "State", "Event type", "Type", "Event", "Action")
_STARTS_AND_STOPS = (("start", "stop"), ("start", "end"), ("begin", "end"), ("onset", "offset"))
_STOPS = {stop for _, stop in _STARTS_AND_STOPS}
ELAN_FORMS = {"ss.msec": "s", "hh:mm:ss.ms": "s", "msec": "ms"}

_FILETIME_OF_1970 = 116_444_736_000_000_000
_ELAN_CELLS = {"hh:mm:ss.ms": r"\d\d:\d\d:\d\d\.\d{3}", "ss.msec": r"\d+\.\d+", "msec": r"\d+"}


def _plain(table: RawTable, heading: str) -> pd.Series:
    """The tool's own words in a column, without their letter case, spacing and punctuation."""
    which, names = distinct(table.cells[heading])
    return pd.Series(pd.array(list(map(plain, names)), TEXT).take(which), table.cells.index)


def vtti_headings(cells: Sequence[str]) -> list[str] | None:
    are_numbers = [bool(re.fullmatch(r"\d[\d.,eE+]*", cell)) for cell in cells[:5]]
    if are_numbers != [True, True, True, True, False] or not cells[4] or any(cells[5:]):
        return None
    return ["trial", "start_frame", "end_frame", "vtti_frames", "area", *cells[5:]]


def vtti(table: RawTable, mapping: ImportMapping) -> None:
    first, last, count = (numbers(table, table.needed(name)) for name in ("start_frame", "end_frame", "vtti_frames"))
    if (last - first + 1 == count).mean() < 0.5:
        raise table.error("it has no header. Add a first row that names the columns: driver, trial, start, end, area.")


def smart_eye(table: RawTable, mapping: ImportMapping) -> None:
    """Its clock counts from 1601, and a world model that faces the driver has headings around 180 degrees."""
    if clock := table.heading("RealTimeClock"):
        with suppress(ValueError, TypeError):  # not whole numbers: reading them as times names the row
            ticks = table.cells[clock].astype("int64[pyarrow]").to_numpy(np.int64)
            if ticks.min() > _FILETIME_OF_1970:
                table.cells[clock] = ticks - _FILETIME_OF_1970
    elif table.heading("FrameNumber") and (stamp := table.heading("TimeStamp")):
        table.units[stamp] = "100ns"
    if quality := table.heading("HeadRotationQ"):
        for heading in filter(None, map(table.heading, ("HeadHeading", "HeadPitch"))):
            table.cells[heading] = numbers(table, heading).mask(numbers(table, quality) == 0)
    for heading in filter(None, map(table.heading, ("GazeHeading", "FilteredGazeHeading", "HeadHeading"))):
        if split_unit(heading)[1] or {"gaze_yaw", "head_yaw"} & set(mapping.units):
            continue
        angles = numbers(table, heading)
        if angles[angles != 0].dropna().abs().between(np.pi / 2, np.pi + 0.01).mean() > 0.5:
            table.cells[heading] = angles - np.pi * np.sign(angles)
            table.source.notes.append(f"{heading} lies around 180 degrees, which is taken as straight ahead.")
        table.source.notes.append(f"{heading} is taken as positive to the left, which depends on the world model.")


def tobii(table: RawTable, mapping: ImportMapping) -> None:
    """Rows of the eye tracker lie between those of other sensors and of events."""
    is_event = pd.Series(False, table.cells.index)
    if event := table.heading("Event"):
        is_event = ~is_missing(table.cells[event])
        table.cells[POINT_EVENT] = as_text(table.cells[event]).where(is_event)
        table.used.add(event)
    if sensor := table.heading("Sensor"):
        table.used.add(sensor)
        table.keep_rows(_plain(table, sensor).eq("eyetracker") | is_event, "of other sensors than the eye tracker")
    eyes = [heading for heading in map(table.heading, ("Validity left", "Validity right")) if heading]
    if eyes and not table.heading("Eye movement type"):  # which otherwise tells where the eyes were not found
        is_valid = np.any([_plain(table, eye).isin(("valid", "0", "1")) for eye in eyes], axis=0)
        table.cells["gaze_valid"] = is_valid.astype(float)
    time = table.needed("Recording timestamp")
    if not split_unit(time)[1] and "time" not in mapping.columns:
        # The export is in ms or µs. Trackers run at 30 to 1,200 Hz, so steps are under 34 ms and over 800 µs.
        step = numbers(table, time, counts=True).diff().abs().median()
        if 0.5 < step < 200 or 500 < step < 200_000:
            table.units[time] = "ms" if step < 200 else "us"


def pupil_core(table: RawTable, mapping: ImportMapping) -> None:
    """Points in the scene camera's frame (x right, y down), from one eye or the other, or from both."""
    if table.heading("start_timestamp"):
        raise NotARecording(table.source, "it holds Pupil Core's fixations. The gaze is in gaze_positions.csv.")
    x, y, z = (numbers(table, table.needed(f"gaze_point_3d_{axis}")) for axis in "xyz")
    confidence = numbers(table, table.needed("confidence"))
    time = numbers(table, table.needed("gaze_timestamp", "timestamp"))
    eye = table.cells[table.needed("base_data")].astype(TEXT).str.replace(r"[\d.]+-", "", regex=True)
    yaw, pitch = vector_angles(z.to_numpy(), -x.to_numpy(), -y.to_numpy())
    rows = pd.DataFrame({"time": time, "eye": eye, "gaze_yaw (deg)": yaw, "gaze_pitch (deg)": pitch})
    rows = rows.sort_values("time", kind="stable")
    # A reading of eye 1 alone joins that of eye 0 just before it; otherwise gaze would jump between the two.
    period = rows.groupby("eye")["time"].diff().median()
    joins = rows["eye"].eq("1") & rows["eye"].shift().eq("0").fillna(False) & (rows["time"].diff() < period)
    pair = rows.index.to_series().mask(joins).ffill().astype(int)
    angles = rows.drop(columns=["time", "eye"])
    weight = confidence.where(z > 0, 0)
    merged = angles.mul(weight, axis=0).groupby(pair).sum().div(weight.groupby(pair).sum(), axis=0)
    merged["time (s)"] = time.groupby(pair).min()
    merged["gaze_confidence (fraction)"] = weight.groupby(pair).max()
    of_one_eye = [name for name in table.cells if re.match("norm_pos|eye_center|gaze_normal", name.lower())]
    if of_one_eye:
        table.source.left_out.append(f"The columns {listed(of_one_eye, 3)}: the 3D gaze point is read in their place.")
    others = table.cells.drop(columns=[*of_one_eye, *table.used])
    table.cells = merged.join(others)
    if joins.any():
        table.source.notes.append("The two eyes' readings are averaged, weighted by confidence.")
    if mapping.min_confidence is None and (poor := (merged["gaze_confidence (fraction)"] < PUPIL_RELIABLE).mean()):
        option = f"--min-confidence {PUPIL_RELIABLE} makes them missing"
        table.source.notes.append(f"{poor:.0%} of the samples have a confidence under {PUPIL_RELIABLE}; {option}.")


def neon(table: RawTable, mapping: ImportMapping) -> None:
    """`gaze.csv` numbers the blinks, and leaves other rows empty. `events.csv` names moments."""
    if blink := table.heading("blink id"):
        table.cells[blink] = (~is_missing(table.cells[blink])).astype(float)
    if not (table.heading("timestamp [ns]") and table.heading("azimuth", "worn", "name")):
        raise NotARecording(table.source, "of Pupil Neon's files, gaze.csv and events.csv are read.")


def d_lab(table: RawTable, mapping: ImportMapping) -> None:
    """Each device writes rows of its own, and the eye tracker's cells are empty in those of the others."""
    hits = [heading for heading in table.cells if "_aoi" in heading.lower()]
    if not hits:
        return
    tracker = [heading for heading in table.cells if heading.startswith(hits[0].partition("_")[0])]
    of_tracker = np.any([~is_missing(table.cells[heading]) for heading in tracker], axis=0)
    if pupils := [numbers(table, heading) for heading in tracker if heading.endswith("Pupil X")]:
        is_found = np.any([pupil > 0 for pupil in pupils], axis=0)  # without a pupil, it writes no hit
        for heading in hits:
            table.cells[heading] = numbers(table, heading).where(is_found | (numbers(table, heading) == 1))
    latest = np.maximum.accumulate(np.where(of_tracker, np.arange(len(of_tracker)), 0))
    rows_since = np.arange(len(latest)) - latest
    if rows_since.any() and np.median(spacing := np.diff(np.flatnonzero(of_tracker), append=len(latest))) > 1:
        holds = rows_since < 3 * np.median(spacing)  # beyond that, the tracker has stopped
        for heading in hits:
            table.cells[heading] = table.cells[heading].array.take(np.where(holds, latest, np.arange(len(latest))))
        table.source.notes.append("In the rows of other devices, the eye tracker's last area holds.")


def open_face(table: RawTable, mapping: ImportMapping) -> None:
    """Where it finds no face, it writes a pose all the same."""
    if (face := table.heading("face_id")) and table.cells[face].nunique() > 1:
        raise table.error(f"it follows several faces. Choose the driver's, as in --only {face}=0.")
    found = numbers(table, table.needed("success")) != 0
    for heading in filter(None, map(table.heading, ("pose_Rx", "pose_Ry", "AU45_c"))):
        table.cells[heading] = numbers(table, heading).where(found)


def gazepoint(table: RawTable, mapping: ImportMapping) -> None:
    """Its file of fixations has the same columns as that of samples, but only the last sample of each fixation."""
    fixation = table.heading("FPOGID")
    if fixation and len(table.cells) > 2 and table.cells[fixation].ne(table.cells[fixation].shift())[1:].all():
        raise NotARecording(table.source, "it holds Gazepoint's fixations. The gaze is in the file *_all_gaze.csv.")


def begaze(table: RawTable, mapping: ImportMapping) -> None:
    """Each eye has its own events, and separators and the user's events lie between them."""
    if category := table.heading("Category"):
        of_gaze = _plain(table, category).isin(("fixation", "visualintake", "saccade", "blink"))
        table.keep_rows(of_gaze, "no fixation, saccade or blink")
    if (eye := table.heading("Eye L/R")) and len(eyes := table.cells[eye].unique()) > 1:
        raise table.error(f'it has the events of each eye. Choose one, as in --only "{eye}={eyes[0]}".')


def boris(table: RawTable, mapping: ImportMapping) -> None:
    """Behaviours are intervals, or START and STOP rows. Point behaviours are events."""
    behaviour = table.needed("Behavior")
    subject = table.needed("Subject")
    kinds = _plain(table, table.needed("Status", "Behavior type"))
    if not kinds.isin(("start", "stop")).any() and (alike := table.heading("Behavior type")):
        kinds = _plain(table, alike)
    table.cells[subject] = as_text(table.cells[subject]).replace("", "No focal subject")
    table.cells[POINT_EVENT] = as_text(table.cells[behaviour]).where(kinds.eq("point"))
    if kinds.isin(("start", "stop")).any() or not table.heading("Start"):
        _join_starts_and_stops(table, table.needed("Time"), kinds, [subject, behaviour])


def has_starts_and_stops(table: RawTable) -> bool:
    status = table.heading(*_STATUS_HEADINGS)
    if not status or {"end", "duration"} & set(map(known_column, table.cells)):
        return False
    return set(_plain(table, status).unique()) in map(set, _STARTS_AND_STOPS)


def starts_and_stops(table: RawTable, mapping: ImportMapping) -> None:
    """A coder's log has a row for the start of each glance and one for its stop. Without areas, its rows are events."""
    headings = {known_column(heading): heading for heading in table.cells}
    headings |= {ours: heading for ours, theirs in mapping.columns.items() if (heading := table.heading(theirs))}
    time = headings.get("time") or headings.get("start")
    if not time or "area" not in headings:
        return
    if unit := split_unit(time)[1]:
        table.units |= {"Start": unit, "Stop": unit}
    same_in_both = [headings[ours] for ours in ("driver", "trial", "area") if ours in headings]
    is_stop = _plain(table, table.needed(*_STATUS_HEADINGS)).isin(_STOPS)
    _join_starts_and_stops(table, time, is_stop.map({False: "start", True: "stop"}), same_in_both)


def _join_starts_and_stops(table: RawTable, time: str, kinds: pd.Series, same_in_both: list[str]) -> None:
    cells = table.cells
    states = pd.DataFrame({"kind": kinds, "time": cells[time]})[kinds.ne("point")]
    same = states.groupby([cells[heading] for heading in (*same_in_both, table.heading("Observation id")) if heading])
    following = same.shift(-1)
    paired = following["kind"].eq("stop").where(states["kind"].eq("start"), same["kind"].shift().eq("start"))
    if (lone := ~paired.fillna(False)).any():
        raise table.error("this START or STOP has no partner. Add it, or delete the row.", lone.idxmax())
    stop = following["time"].reindex(cells.index).fillna(cells[time])
    table.cells = cells.assign(Stop=stop).rename(columns={time: "Start"})[kinds.ne("stop")]


def has_elan_times(table: RawTable) -> bool:
    return bool(table.heading(*(f"Begin Time - {form}" for form in ELAN_FORMS)))


def elan_headings(cells: Sequence[str]) -> list[str] | None:
    """By default ELAN writes no header: the tier, its participant, each time in each chosen form, and the value."""
    forms = [next((form for form, cell in _ELAN_CELLS.items() if re.fullmatch(cell, each)), None) for each in cells]
    if len(cells) < 5 or forms[0] or forms[1] or forms[-1] or not all(times := forms[2:-1]) or set(times) == {"msec"}:
        return None
    chosen = list(dict.fromkeys(times))
    if times not in (chosen * 2, chosen * 3):
        return None
    names = [f"{time} - {form}" for time in ("Begin Time", "End Time", "Duration") for form in chosen]
    return ["tier", "participant" if cells[1] else "", *names[: len(times)], "area"]


def elan(table: RawTable, mapping: ImportMapping) -> None:
    """Each time may be written in several forms, and the areas are under the name of their tier."""
    times = [heading for heading in table.cells if re.match("(begintime|endtime|duration).", plain(heading))]
    table.used.update(times)
    if (tier := table.heading("tier")) and len(names := table.cells[tier].unique()) > 1:
        raise table.error(f'it has the tiers {listed(names)}. Choose that of gaze, as in --only "{tier}={names[0]}".')
    columns = [
        heading for heading in table.cells if heading not in times and plain(heading) not in ("file", "filepath")
    ]
    gaze = table.heading(mapping.columns.get("area", "")) or next(filter(_is_area, columns), None)
    if not gaze and "area" not in mapping.columns:
        tiers = [heading for heading in columns if not known_column(heading) and heading not in mapping.labels]
        if len(tiers) > 1:
            option = f'--column "area={tiers[0]}"'
            raise table.error(f"it has the tiers {listed(tiers)}. Name that of gaze, as in {option}.")
        if tiers:
            table.source.notes.append(f"The areas are those of its only tier, {tiers[0]!r}.")
            table.cells = table.cells.rename(columns={tiers[0]: "area"})
            gaze = "area"
    if gaze:
        table.keep_rows(as_text(table.cells[gaze]).ne(""), "no annotation of gaze")


def _is_area(heading: str) -> bool:
    return known_column(heading) == "area"


def _steps(table: RawTable) -> list[str]:
    """The longest run of headings that differ only in a number that rises, as `t1`, `t2`, `t3`."""
    runs: dict[str, list[tuple[int, str]]] = {}
    for heading in table.cells:
        if found := re.fullmatch(r"(\D*)(\d{1,9})(\D*)", heading):
            runs.setdefault(f"{found[1]}#{found[3]}".casefold(), []).append((int(found[2]), heading))
    longest: list[tuple[int, str]] = max(runs.values(), key=len, default=[])
    steps = sorted(longest)
    is_even = len(steps) > 2 and steps[-1][0] - steps[0][0] == len(steps) - 1
    return [heading for _, heading in steps] if is_even else []


def has_steps(table: RawTable) -> bool:
    """Whether most columns are numbered steps that hold names or codes, as TraMineR's sequences do."""
    steps = _steps(table)
    if len(steps) <= len(table.cells.columns) / 2 or {"time", "start", "frame"} & set(map(known_column, table.cells)):
        return False
    return not as_text(table.cells[steps[0]]).str.fullmatch(r"[+-]?\d*[.,]\d+").any()


def sequences(table: RawTable, mapping: ImportMapping) -> None:
    """A row for each sequence becomes a row for each step. Empty cells at the end, and `%`, are past its end."""
    steps = _steps(table)
    first = as_text(table.cells[steps[0]])
    if table.source.in_folder and not any(known_area(name) or name in mapping.areas for name in first.unique()):
        table.source.layout = "table"  # as likely the answers to a questionnaire
        return
    if not mapping.frame_rate:
        reason = "it has a column for each step of a sequence. Give the steps' rate in Hz, as in --frame-rate 4."
        raise NotARecording(table.source, reason)
    states = table.cells[steps].apply(as_text).to_numpy(object)
    within = np.flip(np.logical_or.accumulate(np.flip((states != "") & (states != "%"), 1), 1), 1)
    table.source.leave_out(table.cells.index[~within.any(1)], "an empty sequence")
    facts = table.cells.drop(columns=steps)
    named = {*map(known_column, facts), *mapping.columns}
    if not named & {"driver", "trial"}:
        name = table.heading("id", "sequence", "name", "column 1")
        facts = facts.rename(columns={name: "driver"}) if name else facts.assign(driver=np.arange(len(facts)) + 1)
        table.source.notes.append("Each sequence is a driver.")
    row, step = np.nonzero(within)
    table.cells = facts.iloc[row].assign(frame=step, area=pd.array(states[row, step], TEXT))
    table.source.notes.append(f"The columns {steps[0]!r} to {steps[-1]!r} are steps.")
    table.cells.index = pd.Index(np.arange(len(row)) + 1)
