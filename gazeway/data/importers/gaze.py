"""Where gaze points, in which frame, and whether it is lost, in a blink or on its way."""

import numpy as np
import pandas as pd

from gazeway.core.records import Array
from gazeway.data.areas import EYES_CLOSED, OTHER, UNKNOWN
from gazeway.data.glances import ISO_15007, ROUNDING
from gazeway.data.importers.areas import BLINK, EMPTY, NO_HIT, SACCADE, SAME, AreaNames, classify, inside, size
from gazeway.data.importers.geometry import SCREEN_FORMS, cabin_angles, parse_screen, vector_angles, wrapped
from gazeway.data.importers.mapping import ImportMapping
from gazeway.data.importers.names import EYE_ANGLES, GAZE_ANGLES, GAZE_POINT, HEAD_ANGLES, known_column, plain
from gazeway.data.importers.raw_tables import RawTable, Source
from gazeway.data.importers.timelines import IN_TRANSITION, sample_ends
from gazeway.data.importers.values import distinct, numbers

MOVEMENT = "_movement"  # the column of the tracker's own classes, as codes

_NO_USUAL_YAW = 75  # degrees
_NO_USUAL_PITCH = 60  # degrees
_FIXATION = 0
_UNCLASSIFIED = 1
_MOVEMENTS = {"saccade": SACCADE, "blink": BLINK, "eyesnotfound": UNKNOWN, "unclassified": _UNCLASSIFIED}


def movement_codes(cells: pd.Series) -> Array:
    which, names = distinct(cells)
    codes = [_MOVEMENTS.get(plain(name).removesuffix("movement"), _FIXATION) for name in names]
    return np.array(codes, np.int8)[which]


def vector_columns(table: RawTable, vector: tuple[str, str, str] | None) -> list[str]:
    """The headings of a gaze vector, if the table has them all."""
    headings = [table.heading(name.removeprefix("-")) for name in vector or ()]
    return [heading for heading in headings if heading] if all(headings) else []


def read_vector(table: RawTable, vector: tuple[str, str, str]) -> dict[str, Array]:
    headings = vector_columns(table, vector)
    table.used.update(headings)
    table.source.notes.append(f"Gaze angles are those of the vector that has {', '.join(vector)} ahead, left and up.")
    signs = [-1 if name.startswith("-") else 1 for name in vector]
    components = (sign * numbers(table, heading).to_numpy() for sign, heading in zip(signs, headings, strict=True))
    return dict(zip(GAZE_ANGLES, vector_angles(*components), strict=True))


def _has(rows: pd.DataFrame, names: tuple[str, ...]) -> bool:
    return all(name in rows for name in names)


def _arrays(rows: pd.DataFrame, names: tuple[str, ...]) -> list[Array]:
    return [rows[name].to_numpy(float) for name in names]


def add_angles(rows: pd.DataFrame, source: Source, mapping: ImportMapping, head_mounted: bool) -> None:
    """Give points on a screen their angles, and put each angle in the columns of its frame."""
    if mapping.screen and _has(rows, GAZE_POINT) and "gaze_yaw" not in rows:
        screen = parse_screen(mapping.screen)
        x, y = _point(rows, source, mapping, "px")
        if ((x < 0) | (x > screen.width) | (y < 0) | (y > screen.height)).sum() > np.isfinite(x + y).sum() / 2:
            raise source.error("most of its gaze is off that --screen. Points must count from the screen's top left.")
        rows["gaze_yaw"], rows["gaze_pitch"] = screen.angles(x, y)
        source.notes.append("Gaze angles are those of the points on the screen, counted from its top left.")
    for ours, eye in zip(GAZE_ANGLES, EYE_ANGLES, strict=True):
        if head_mounted and ours in rows:
            rows[eye] = rows.pop(ours)
    if head_mounted and "eye_yaw" not in rows:  # points in a picture that turns with the head
        for ours in rows.columns.intersection(GAZE_POINT).difference(source.kept):
            rows[ours.replace("gaze", "scene")] = rows.pop(ours)
    for pair in (GAZE_ANGLES, HEAD_ANGLES) if mapping.ahead else ():
        for ours, ahead in zip(pair, mapping.ahead or (), strict=True):
            if ours in rows:
                rows[ours] = wrapped(rows[ours].to_numpy() - ahead)


def add_cabin_gaze(rows: pd.DataFrame, source: Source, mapping: ImportMapping, areas: AreaNames) -> None:
    """Add the angles in the cabin where the head's pose is there too, and areas where the user asks for them."""
    if _has(rows, EYE_ANGLES + HEAD_ANGLES) and "gaze_yaw" not in rows:
        rows["gaze_yaw"], rows["gaze_pitch"] = cabin_angles(*_arrays(rows, EYE_ANGLES + HEAD_ANGLES))
        source.notes.append("Gaze angles in the cabin are those of the eyes, turned by the head's yaw and pitch.")
    if "area" in rows:
        if mapping.seat and "area" in source.columns:
            source.notes.append("It names its areas, so --seat is not used; --column area= sets them aside.")
        return
    if mapping.seat and _has(rows, GAZE_ANGLES):
        _check_zero_is_ahead(rows, source, mapping)
        rows["area"] = classify(rows["gaze_yaw"].to_numpy(), rows["gaze_pitch"].to_numpy(), mapping.seat)
        source.notes.append(f"Areas are from gaze angles, in an assumed cabin with the driver on the {mapping.seat}.")
    if areas.shapes and ("gaze_yaw" in rows or ("gaze_x" in rows and "eye_yaw" not in rows)):
        rows["area"] = _areas_of_shapes(rows, source, mapping, areas)
        source.notes.append("Areas are from your boxes and polygons. Where they overlap, the smaller counts.")


def _check_zero_is_ahead(rows: pd.DataFrame, source: Source, mapping: ImportMapping) -> None:
    yaw, pitch = (rows[name].abs().median() for name in GAZE_ANGLES)
    if not mapping.ahead and (yaw > _NO_USUAL_YAW or pitch > _NO_USUAL_PITCH):
        usual = f"its gaze is usually {yaw:.0f}° to the side and {pitch:.0f}° up or down, so 0 may not be ahead"
        raise source.error(f"{usual}. Give the recorded angles that are, as --ahead YAW,PITCH.")


def _areas_of_shapes(rows: pd.DataFrame, source: Source, mapping: ImportMapping, areas: AreaNames) -> Array:
    result = np.array(rows["area"]) if "area" in rows else np.full(len(rows), OTHER, np.int16)
    names = sorted(areas.shapes, key=lambda name: -size(areas.shapes[name]))
    for name, code in zip(names, areas.codes(source, names), strict=True):
        own = areas.shapes[name]
        if not _has(rows, GAZE_ANGLES if own.unit == "deg" else GAZE_POINT):
            needs = f'Give it unit = "px", or give {SCREEN_FORMS}' if own.unit == "deg" else 'Give it unit = "deg"'
            raise source.error(f"the area {name!r} is in {own.unit}, and this file's gaze is not. {needs}.")
        x, y = _arrays(rows, GAZE_ANGLES) if own.unit == "deg" else _point(rows, source, mapping, own.unit)
        result[inside(own, x, y)] = code
        result[np.isnan(x + y)] = UNKNOWN
    return result


def _point(rows: pd.DataFrame, source: Source, mapping: ImportMapping, unit: str) -> list[Array]:
    """The gaze point in pixels, or in fractions of the screen."""
    x, y = _arrays(rows, GAZE_POINT)
    if (source.units["gaze_x"] == "fraction") == (unit == "fraction"):
        return [x, y]
    if not mapping.screen:
        raise source.error(f"its gaze is in {source.units['gaze_x']}, and an area in {unit}. Give {SCREEN_FORMS}.")
    screen = parse_screen(mapping.screen)
    return [x / screen.width, y / screen.height] if unit == "fraction" else [x * screen.width, y * screen.height]


def settle_gaze(rows: pd.DataFrame, source: Source, mapping: ImportMapping) -> pd.DataFrame:
    """Tell lost gaze, blinks, saccades and looks at nothing named apart, in rows that are in time order.

    Lost gaze has no direction and no area. A blink has no direction, and keeps the last area. A saccade keeps it too,
    and between two areas it is left out of `glances`.
    """

    def column(name: str, default: float) -> Array:
        return rows[name].to_numpy() if name in rows else np.full(len(rows), default)

    movement = column(MOVEMENT, _FIXATION)
    valid = column("gaze_valid", np.nan)
    confidence = column("gaze_confidence", np.nan)
    area = column("area", UNKNOWN).astype(np.int16)
    if (is_same := area == SAME).any():
        area = (
            pd.Series(area)
            .mask(is_same)
            .groupby(column("key", 0))
            .ffill()
            .fillna(UNKNOWN)
            .to_numpy(np.int16, copy=True)
        )
    is_lost = (valid == 0) | (confidence <= 0) | (confidence < (mapping.min_confidence or 0)) | (movement == UNKNOWN)
    in_blink = (movement == BLINK) | (area == BLINK) | (column("blink", 0) == 1)
    is_unnamed = (area == EMPTY) | (area == NO_HIT)
    is_moving = (movement == SACCADE) | (area == SACCADE) | ((movement == _UNCLASSIFIED) & is_unnamed)
    is_moving &= ~is_lost & ~in_blink

    directions = [name for name in rows if known_column(name) in (*GAZE_ANGLES, *EYE_ANGLES, *GAZE_POINT)]
    has_direction = rows[directions].notna().any(axis=1).to_numpy()
    is_seen = (has_direction if directions else (valid > 0) | (confidence > 0)) & ~is_lost
    if ((area == EMPTY) & is_seen & ~in_blink & ~is_moving).any():
        source.notes.append('Valid gaze with an empty area is other; --area "=unknown" makes it lost.')
    area[(is_unnamed & is_seen) | ((area == NO_HIT) & (not directions))] = OTHER
    area[(area < 0) | (is_lost & (area != EYES_CLOSED))] = UNKNOWN

    rows = rows.drop(columns=[MOVEMENT, "gaze_valid"], errors="ignore")
    if (blind := is_lost | in_blink).any():
        rows = rows.assign(**{name: rows[name].mask(blind) for name in directions if name not in source.kept})
    if in_blink.any():
        rows["blink"] = np.where(in_blink, 1.0, column("blink", 0.0))
    return _with_held_areas(rows, area, in_blink, is_moving, source) if "area" in rows else rows


def _with_held_areas(
    rows: pd.DataFrame, area: Array, in_blink: Array, is_moving: Array, source: Source
) -> pd.DataFrame:
    """The last area holds through blinks and saccades. What is too long for either is closed eyes, or lost gaze."""
    if not (in_blink | is_moving).any():
        return rows.assign(area=area)
    if (is_closed := _lasts_too_long(rows, in_blink)).any():
        source.notes.append(f"A blink of over {ISO_15007.bridge:g} s is eyes_closed.")
    is_stray = _lasts_too_long(rows, is_moving)
    area[is_closed] = EYES_CLOSED
    area[is_stray] = UNKNOWN
    is_held = (in_blink & ~is_closed) | (is_moving & ~is_stray)
    by_trial = pd.Series(area).mask(is_held).groupby(rows["key"].to_numpy())
    before = by_trial.ffill()
    after = by_trial.bfill()
    rows = rows.assign(area=before.fillna(after).fillna(UNKNOWN).to_numpy(np.int16))
    in_transition = is_moving & ((before != after) & (before >= 0) & (after >= 0)).to_numpy()
    return rows[~in_transition] if "start" in rows else rows.assign(**{IN_TRANSITION: in_transition})


def _lasts_too_long(rows: pd.DataFrame, marked: Array) -> Array:
    """The `marked` rows in whose run more time passes than a glance carries on through."""
    lengths = rows["end"] - rows["start"] if "start" in rows else sample_ends(rows) - rows["time"]
    run = np.cumsum(np.diff(marked, prepend=False) | (np.diff(rows["key"], prepend=-1) != 0))
    return marked & (np.bincount(run, lengths)[run] > ISO_15007.bridge + ROUNDING)
