"""The unit of a speed that states none, from how it goes with the car's acceleration or the distance driven."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from gazeway.core.records import Array
from gazeway.data.importers.names import plain
from gazeway.data.importers.raw_tables import RawTable
from gazeway.data.importers.units import UNITS
from gazeway.data.importers.values import numbers_or_text

_UNITS = {unit: UNITS["speed"][unit] for unit in ("m/s", "km/h", "mph", "ft/s")}
_LENGTHS = {None: 1.0, "m": 1.0, "km": 1000.0, "ft": 0.3048, "mi": 1609.344, "miles": 1609.344}
_DISTANCE = r"(total|road|trip)?(distance|dist|odometer|odo)(travell?ed|driven)?(in)?(?P<unit>m|km|ft|mi|miles)?"
_SPAN = 2.0  # s over which changes are compared, so that a sensor's noise and delay count for little
_FEWEST_SPANS = 5
_RELATED = 0.8  # the least correlation at which two columns describe one motion
_IN_STEP = 0.97  # and that at which their ratio is good to `_TOLERANCE`
_TOLERANCE = 0.04  # km/h and ft/s are 9% apart
_LEAST_MISMATCH = 1.5  # a ratio that no sensor's gain explains


class SpeedEvidence(NamedTuple):
    heading: str  # of the other column
    unit: str | None  # None where that column rules out m/s, and fits no other unit
    states_unit: bool  # whether that column's own unit is known


def speed_evidence(
    table: RawTable, times: pd.DataFrame, speed: Array, acceleration: Array | None
) -> SpeedEvidence | None:
    """What another column says of the unit of `speed`; None if none says anything. `acceleration` is in m/s²."""
    if "time" not in times:
        return None
    order = np.lexsort((times["time"], times["key"]))
    key = times["key"].to_numpy()[order]
    time = times["time"].to_numpy()[order]
    speed = speed[order]
    span = np.cumsum((np.diff(key, prepend=-1) != 0) | (np.diff(time // _SPAN, prepend=np.nan) != 0))
    is_inside = np.diff(span) == 0

    def per_span(of_steps: Array) -> Array:
        return np.bincount(span[1:][is_inside], of_steps[is_inside])[np.unique(span[1:][is_inside])]

    def integral(values: Array) -> Array:
        return per_span((values[1:] + values[:-1]) / 2 * np.diff(time))

    for heading in table.cells:
        if named := re.fullmatch(_DISTANCE, plain(heading)):
            unit = named["unit"]
            distance = pd.to_numeric(numbers_or_text(table, heading), errors="coerce").to_numpy(float, na_value=np.nan)
            if found := _unit_by_distance(integral(speed), per_span(np.diff(distance[order])) * _LENGTHS[unit]):
                return SpeedEvidence(heading, found, bool(unit))
    if acceleration is None:
        return None
    ratio, correlation = _ratio(per_span(np.diff(speed)), integral(acceleration[order]))
    found = _unit_of(ratio) if correlation >= _IN_STEP else None
    is_mismatch = correlation >= _RELATED and not 1 / _LEAST_MISMATCH < ratio < _LEAST_MISMATCH
    states_unit = "acceleration" not in table.source.assumed
    return SpeedEvidence(table.source.columns["acceleration"], found, states_unit) if found or is_mismatch else None


def _unit_by_distance(by_speed: Array, metres: Array) -> str | None:
    """A `distance` may be that to a lead, so it counts only if it grows by the speed in nearly every span."""
    moving = (by_speed > 0) & np.isfinite(metres)
    if moving.sum() < _FEWEST_SPANS:
        return None
    low, high = np.quantile(metres[moving] / by_speed[moving], [0.25, 0.75])
    return _unit_of(low) if _unit_of(low) == _unit_of(high) else None


def _ratio(theirs: Array, ours: Array) -> tuple[float, float]:
    """How much `ours` varies for each unit of `theirs`, and the size of their correlation."""
    known = np.isfinite(theirs + ours)
    if known.sum() < _FEWEST_SPANS or not (np.ptp(theirs[known]) and np.ptp(ours[known])):
        return np.nan, 0.0
    return ours[known].std() / theirs[known].std(), abs(np.corrcoef(theirs[known], ours[known])[0, 1])


def _unit_of(ratio: float) -> str | None:
    return next((unit for unit, factor in _UNITS.items() if abs(ratio / factor - 1) < _TOLERANCE), None)
