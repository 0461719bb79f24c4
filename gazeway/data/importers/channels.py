"""Signals in our units. A unit or a code for missing is stated, or is certain, or the user is asked."""

import re

import numpy as np
import pandas as pd

from gazeway.core.errors import UserError
from gazeway.core.records import Array
from gazeway.data.importers.columns import given_unit, stated_unit
from gazeway.data.importers.geometry import SCREEN_FORMS, wrapped
from gazeway.data.importers.layouts import Layout
from gazeway.data.importers.mapping import ImportMapping
from gazeway.data.importers.names import (
    CHANNELS,
    EYE_ANGLES,
    GAZE_ANGLES,
    GAZE_POINT,
    HEAD_ANGLES,
    listed,
    plain,
)
from gazeway.data.importers.raw_tables import RawTable
from gazeway.data.importers.speed_unit import speed_evidence
from gazeway.data.importers.units import LIMITS, UNITS, choices, factor, our_unit
from gazeway.data.importers.values import YES_NO, numbers

_WORDS = {
    "indicator": {"left": "1", "right": "-1"},
    "automation": {"manual": "0", "cruise": "1", "automated": "2"},
    "distracted": {"distracted": "1", "attentive": "0", "not distracted": "0"},
    "gaze_valid": {"valid": "1", "invalid": "0"},
}
_GAZE = (*GAZE_ANGLES, *EYE_ANGLES, *GAZE_POINT)
_ANGLES = (*GAZE_ANGLES, *EYE_ANGLES, *HEAD_ANGLES)
_PAIRS = (GAZE_ANGLES, EYE_ANGLES, HEAD_ANGLES, GAZE_POINT)
_MISSING_CODES = (999, 999.9, 999.99, 9999, 9999.9, 9999.99, 99_999, 999_999, 32_767, 32_768, 65_535, 2**31 - 1, 2**31)
_POSSIBLE_CODES = (-1, -9, -99, 99, -100, -128, 255, -1000)
_ALL_BUT_INFINITE = 1e30
_FASTEST_USUAL = 42  # m/s; few drive faster, so a usual speed above this is in another unit
_WIDEST_LANE = 4.5  # m
_VARIED = 10  # distinct values that show a signal's range


def read_channels(
    table: RawTable, times: pd.DataFrame, headings: dict[str, str], mapping: ImportMapping, layout: Layout
) -> dict[str, Array]:
    """Each signal in our unit. Directions of gaze are missing where the tracker calls them invalid."""
    names = [ours for ours in headings if ours in CHANNELS or ours == "gaze_valid"]
    values = {ours: numbers(table, headings[ours], YES_NO | _WORDS.get(ours, {})).to_numpy() for ours in names}
    if "gaze_valid" in values and not layout.columns:
        _check_is_flag(table, headings["gaze_valid"], values["gaze_valid"])
    for flag in values.keys() & {"gaze_valid", "gaze_confidence"}:
        for ours in values.keys() & set(_GAZE):
            values[ours] = np.where(values[flag] == 0, np.nan, values[ours])
    for group in (*_PAIRS, *((ours,) for ours in names if ours not in (*_ANGLES, *GAZE_POINT))):
        if present := [ours for ours in group if ours in values]:
            _drop_missing_codes(table, headings, values, present, mapping)
    converted = dict(values)
    for ours in sorted(names, key="speed".__eq__):  # the acceleration may tell the speed's unit
        if ours == "speed" and not (mapping.units.get(ours) or stated_unit(table, layout, ours, headings[ours])):
            _infer_speed_unit(table, times, converted)
        converted[ours] = _in_our_unit(table, headings[ours], ours, values, mapping, layout)
    if "blink" in converted:
        converted["blink"] = _blinks(table, headings["blink"], converted["blink"])
    if empty := [headings[ours] for ours in names if np.isnan(converted[ours]).all()]:
        table.source.notes.append(f"There is no valid value in {listed(empty)}.")
    return converted


def _infer_speed_unit(table: RawTable, times: pd.DataFrame, values: dict[str, Array]) -> None:
    source = table.source
    heading = source.columns["speed"]
    if not (evidence := speed_evidence(table, times, values["speed"], values.get("acceleration"))):
        return
    if not evidence.unit:
        other = f" If {evidence.heading!r} is not in {source.units['acceleration']}, give --unit acceleration=UNIT."
        doubt = f"{heading!r} states no unit, and in m/s it would not change as {evidence.heading!r} says"
        raise unit_question(table, "speed", doubt, other)
    if evidence.unit != "m/s" or evidence.states_unit:  # two columns without a unit may both be in feet
        table.units[heading] = evidence.unit
        source.inferred.append("speed")
        source.notes.append(f"{heading!r} states no unit. It agrees with {evidence.heading!r} in {evidence.unit}.")


def _blinks(table: RawTable, heading: str, values: Array) -> Array:
    """Some trackers number the blinks. A count or a probability does not say when one is under way."""
    known = values[np.isfinite(values)]
    if (known < 0).any() or (known % 1).any() or ((known > 1).any() and (known == 0).mean() < 0.5):
        remedy = "If -1 is missing, give --missing blink=-1; if it means something else, --column blink=."
        raise table.error(f"{heading!r} should be 0 outside blinks, and 1 or the blink's number in them. {remedy}")
    return np.sign(values)


def _check_is_flag(table: RawTable, heading: str, valid: Array) -> None:
    """Some trackers grade validity, with 0 for the best."""
    if not (valid == 1).any() or not np.isin(np.nan_to_num(valid), (0, 1)).all():
        found = listed(np.unique(valid[np.isfinite(valid)]).tolist(), 5)
        remedy = "If it means something else, give --column gaze_valid=."
        raise table.error(
            f"{heading!r} should be 1 for valid gaze and 0 for lost, and holds {found or 'nothing'}. {remedy}"
        )


def yes_or_no(table: RawTable, heading: str) -> pd.Series:
    values = numbers(table, heading, YES_NO | _WORDS["distracted"])
    if (odd := values.notna() & ~values.isin((0, 1))).any():
        remedy = f'Use 0 and 1, or keep it as it is with --column distracted= --label "{heading}".'
        raise table.error(f"{heading} is {values[odd.idxmax()]:g}. {remedy}", odd.idxmax())
    return values


def unit_question(table: RawTable, ours: str, doubt: str, more: str = "") -> UserError:
    return table.error(f"{doubt}. Give it as --unit {ours}=UNIT, one of {choices(ours)}.{more}")


def _drop_missing_codes(
    table: RawTable, headings: dict[str, str], values: dict[str, Array], group: list[str], mapping: ImportMapping
) -> None:
    """`group` is one column, or the two of a direction. A code such as 0 or -1 counts only where both have it."""
    code = next((mapping.missing[ours] for ours in group if ours in mapping.missing), None)
    if code == "none":
        return
    columns = np.array([values[ours] for ours in group])
    is_code = np.abs(columns) >= _MISSING_CODES[0]
    if is_code.any():
        is_code &= np.isin(np.abs(columns), _MISSING_CODES) | (np.abs(columns) > _ALL_BUT_INFINITE)
        if group[0] in GAZE_POINT:
            is_code &= (columns < 0) | (columns > 9000)  # 999 is a pixel
    if code is not None:
        is_code |= columns == code if abs(code) > 1 else (columns == code).all(axis=0)
    if (lost := is_code.any(axis=0)).any():
        named = " and ".join(headings[ours] for ours in group)
        table.source.notes.append(f"In {named}, {columns[is_code][0]:g} is a code for missing.")
        values.update({ours: np.where(lost, np.nan, values[ours]) for ours in group})
    if code is None and len(group) == 2:
        _ask_about_repeated_pair(table, headings, group[0], *(values[ours] for ours in group))
    for ours in group if code is None and group[0] in UNITS else ():
        _ask_about_outlying_code(table, headings[ours], ours, values[ours])


def _ask_about_outlying_code(table: RawTable, heading: str, ours: str, column: Array) -> None:
    """A usual code that a measurement could be, but that lies farther from all the others than they spread."""
    for code in {np.fmin.reduce(column), np.fmax.reduce(column)}.intersection(_POSSIBLE_CODES):
        rest = column[(column != code) & np.isfinite(column)]
        if len(rest) >= _VARIED and np.abs(rest - code).min() > max(np.ptp(rest), 2):
            remedy = f"If that stands for missing, give --missing {ours}={code:g}; if not, --missing {ours}=none."
            message = f"{heading!r} is {code:g}, far from its other values. {remedy}"
            raise table.error(message, table.cells.index[column == code][0])


def _ask_about_repeated_pair(table: RawTable, headings: dict[str, str], ours: str, x: Array, y: Array) -> None:
    """A tracker's noise hardly ever gives the same value twice, let alone in both coordinates."""
    codes, counts = np.unique(x[x == y], return_counts=True)
    if counts.max(initial=0) < max(3, 0.01 * len(x)):
        return
    code = codes[counts.argmax()]
    rest = (x != y) & np.isfinite(x + y)
    if rest.sum() >= _VARIED and all((np.diff(column[rest]) != 0).mean() > 0.7 for column in (x, y)):
        doubt = f"{headings[ours]!r} and its partner are both exactly {code:g} in {counts.max():,} rows."
        remedy = f"If that stands for lost gaze, give --missing {ours}={code:g}; if not, --missing {ours}=none."
        raise table.error(f"{doubt} {remedy}", table.cells.index[(x == code) & (y == code)][0])


def _in_our_unit(
    table: RawTable, heading: str, ours: str, values: dict[str, Array], mapping: ImportMapping, layout: Layout
) -> Array:
    if ours not in UNITS:
        return values[ours]
    unit = given_unit(table, mapping, ours, stated_unit(table, layout, ours, heading)) or _shared_unit(ours, mapping)
    if not unit:
        _ask_unless_in_our_unit(table, heading, ours, values)
        table.source.assumed.append(ours)
        unit = our_unit(ours)
    if (scale := factor(ours, unit)) is None:
        raise unit_question(table, ours, f"the unit of {heading!r} is unknown")
    table.source.units[ours] = unit
    converted = values[ours] * scale if scale != 1 else values[ours]
    if ours in _ANGLES and _counts_to_360(converted):
        table.source.notes.append(f"{heading} counts from 0 to 360 degrees, so those over 180 are negative.")
        converted = wrapped(converted)
    least, most = LIMITS.get(ours, (-np.inf, np.inf))
    if (beyond := (converted < least) | (converted > most)).any():
        raise _impossible(table, heading, ours, values[ours][beyond][0], table.cells.index[beyond][0])
    return converted


def _counts_to_360(degrees: Array) -> bool:
    """Whether angles lie on both sides of straight ahead, with 359 for -1."""
    turned = np.abs(degrees[np.isfinite(degrees)])
    if not (turned > 180).any() or turned.max() > 360 or ((degrees < 0).any() and (degrees > 0).any()):
        return False
    return bool((turned < 45).any() and np.median(np.abs(wrapped(turned))) < 45)


def _shared_unit(ours: str, mapping: ImportMapping) -> str | None:
    """The unit given for one of a pair holds for the other, and that of gaze for the head; but not its sign."""
    alike = [name for pair in _PAIRS if ours in pair for name in pair] + ["gaze_yaw"] * (ours in _ANGLES)
    return next((mapping.units[name].removeprefix("-") for name in alike if name in mapping.units), None)


def _impossible(table: RawTable, heading: str, ours: str, value: float, row: object) -> UserError:
    doubt = f"{heading!r} is {value:g}, which cannot be {ours} in {table.source.units[ours]}."
    remedy = f"Give its unit as --unit {ours}=UNIT, one of {choices(ours)}."
    if ours in (*GAZE_ANGLES, *EYE_ANGLES):
        remedy = (
            f"If gaze is in pixels, name it with --column gaze_x=NAME --column gaze_y=NAME, and give {SCREEN_FORMS}."
        )
    if ours in _ANGLES and 180 < value <= 360:
        remedy = f"If it runs from 0 to 360 and 0 is not ahead, subtract the angle that is. {remedy}"
    code = f"If the value stands for missing, give --missing {ours}={value:g}"
    return table.error(f"{doubt} {remedy} {code}; if the column is not {ours}, --column {ours}=.", row)


def _ask_unless_in_our_unit(table: RawTable, heading: str, ours: str, values: dict[str, Array]) -> None:
    """A column that states no unit is in ours, unless its values are as likely in another."""

    def greatest(name: str) -> float:
        return float(np.fmax.reduce(np.abs(values[name]), initial=0)) if name in values else 0.0

    def is_varied() -> bool:
        return len(pd.unique(values[ours])) >= _VARIED

    reach = f"{heading!r} stays within ±{greatest(ours):.3g}"
    has_our_name = plain(heading) == plain(ours)
    words = map(str.lower, re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", heading))
    if other := next((word for word in words if factor(ours, word) not in (None, 1)), None):
        raise unit_question(table, ours, f"{heading!r} may be in {other}")
    if ours == "speed" and greatest(ours):
        if not has_our_name or np.nanquantile(values[ours], 0.95) > _FASTEST_USUAL:
            raise unit_question(
                table, ours, f"the unit of {heading!r}, which reaches {greatest(ours):g}, is not stated"
            )
        table.source.notes.append(
            f"{heading!r} states no unit and no other column shows it, so it is read as m/s. If it is km/h or mph, "
            "give --unit speed=km/h or --unit speed=mph."
        )
    elif ours == "steering" and greatest(ours) <= (1 if has_our_name else 2 * np.pi) and is_varied():
        lock = " For a share of full lock, give the angle of that, as in --unit steering=450deg."
        raise unit_question(table, ours, f"{reach}, so its unit may not be degrees", lock)
    elif ours in _ANGLES:
        yaw, pitch = next(pair for pair in _PAIRS if ours in pair)
        half_turns = 1 if (values.get(yaw, values[ours]) < 0).any() else 2
        has_fractions = len(values[ours]) >= _VARIED and (values[ours] % 1 > 0).any()
        if greatest(yaw) <= half_turns * np.pi and greatest(pitch) <= np.pi / 2 and has_fractions:
            raise unit_question(table, ours, f"{reach}, so the angles may be radians")
    elif ours == "lane_offset" and greatest(ours) and np.nanquantile(np.abs(values[ours]), 0.5) > _WIDEST_LANE / 2:
        more = " If it does not count from the centre of the lane, give --column lane_offset=."
        raise unit_question(table, ours, f"{heading!r} is mostly beyond a lane's edge, so it may not be metres", more)
    elif ours in GAZE_POINT and greatest(ours) > 0 and np.nanmedian(np.abs(values[ours])) <= 1:
        raise unit_question(table, ours, f"{heading!r} is mostly under 1, so its unit may not be pixels")
