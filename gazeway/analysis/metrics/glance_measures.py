"""ISO 15007's measures of the glances in each window, for each area and for on and off the road as wholes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from gazeway.core.records import Array
from gazeway.core.results import Result
from gazeway.data.areas import GAZE_AREAS, ROAD_AREAS, UNKNOWN
from gazeway.data.glances import ROUNDING

LONG_GLANCE = 2.0  # s
DECIMALS = 6  # of a reported measure, so that 2.17 s is not written as 2.1699999999999995
WHOLES = ("on_road", "off_road")
ON_ROAD, OFF_ROAD = range(len(WHOLES))


@dataclass(frozen=True)
class AreaSet:
    """The areas that are measured, each with whether it is the road."""

    is_road: Mapping[str, bool]
    use_own: bool = False  # whether a glance goes by its `own_area`, where it has one

    @property
    def names(self) -> list[str]:
        return list(self.is_road)

    def codes(self, glances: pd.DataFrame) -> Array:
        """The place of each glance's area among `names`, or UNKNOWN."""
        return pd.Index(self.names, dtype=object).get_indexer(area_names(glances, self.use_own))

    def sides(self, codes: Array) -> Array:
        """ON_ROAD, OFF_ROAD or UNKNOWN for each of `codes`."""
        return np.array([*(ON_ROAD if road else OFF_ROAD for road in self.is_road.values()), UNKNOWN])[codes]


OUR_AREAS = AreaSet({name: name in ROAD_AREAS for name in GAZE_AREAS})


def area_names(glances: pd.DataFrame, use_own: bool) -> pd.Series:
    """The name that each glance goes by; missing where gaze is lost."""
    names = glances["area"].astype(object)
    if use_own and "own_area" in glances:
        return names.mask(names.notna() & glances["own_area"].notna(), glances["own_area"].astype(object))
    return names


class GlanceSequence(NamedTuple):
    """Glances, or recorded intervals, in order of trial and time."""

    row: Array  # of the trial
    start: Array  # s
    end: Array  # s
    code: Array  # of the area, or UNKNOWN

    def joined(self) -> "GlanceSequence":
        """With each run of one code as one glance."""
        changes = (np.diff(self.row) != 0) | (np.diff(self.code) != 0)
        is_first = np.r_[True, changes][: len(self.row)]
        is_last = np.r_[changes, True][: len(self.row)]
        return GlanceSequence(self.row[is_first], self.start[is_first], self.end[is_last], self.code[is_first])

    def within(self, windows: pd.DataFrame) -> tuple[Array, Array, Array]:
        """Each pair of a window and a glance with a known area that overlap, and the seconds by which they do."""
        row = windows["row"].to_numpy()
        start = windows["start"].to_numpy()
        end = windows["end"].to_numpy()
        # Complex numbers sort by their real part first, so one search finds the trial and the time in it.
        first = np.searchsorted(self.row + 1j * self.end, row + 1j * (start + ROUNDING))
        stop = np.searchsorted(self.row + 1j * self.start, row + 1j * (end - ROUNDING))
        counts = np.maximum(stop - first, 0)
        window = np.repeat(np.arange(len(windows)), counts)
        glance = first[window] + np.arange(len(window)) - (np.cumsum(counts) - counts)[window]
        is_known = self.code[glance] != UNKNOWN
        window = window[is_known]
        glance = glance[is_known]
        return window, glance, np.minimum(self.end[glance], end[window]) - np.maximum(self.start[glance], start[window])

    def known_time(self, windows: pd.DataFrame) -> Array:
        """The seconds of each window that have a known area."""
        window, _, seconds = self.within(windows)
        return np.bincount(window, seconds, len(windows))


@dataclass(frozen=True)
class GlanceTotals:
    """Arrays of shape [windows, areas]. A glance that crosses an edge of a window counts with its part inside."""

    count: Array
    time: Array  # s
    longest: Array  # s
    long_count: Array  # of those over LONG_GLANCE
    begun: Array  # glances that begin in the window
    long_begun: Array  # those of them that last over LONG_GLANCE, in the window or beyond it
    transitions: Array  # [windows, from, to]


def glance_totals(glances: GlanceSequence, windows: pd.DataFrame, areas: int) -> GlanceTotals:
    """Count and time the glances to each of `areas` areas in each window."""
    window, glance, seconds = glances.within(windows)
    code = glances.code[glance]
    cell = window * areas + code
    shape = (len(windows), areas)

    def total(values: Array) -> Array:
        return np.bincount(cell, values, len(windows) * areas).reshape(shape).astype(float)

    longest = np.zeros(shape)
    np.maximum.at(longest, (window, code), seconds)
    begins = glances.start[glance] > windows["start"].to_numpy()[window] - ROUNDING
    is_long = (glances.end - glances.start)[glance] > LONG_GLANCE + ROUNDING
    previous = np.where(np.diff(glances.row, prepend=-1) == 0, np.roll(glances.code, 1), UNKNOWN)[glance]
    moves = begins & (previous != UNKNOWN)
    transitions = np.zeros((*shape, areas), np.int64)
    np.add.at(transitions, (window[moves], previous[moves], code[moves]), 1)
    return GlanceTotals(
        count=total(np.ones(len(cell))),
        time=total(seconds),
        longest=longest,
        long_count=total(seconds > LONG_GLANCE + ROUNDING),
        begun=total(begins),
        long_begun=total(begins & is_long),
        transitions=transitions,
    )


@dataclass(frozen=True)
class WindowGlances:
    """The glances of some windows."""

    areas: GlanceTotals
    wholes: GlanceTotals  # over WHOLES, where one glance may cross several areas
    known_time: Array  # s of each window that are not lost


def window_glances(glances: GlanceSequence, windows: pd.DataFrame, areas: AreaSet) -> WindowGlances:
    """The totals of glances that `find_glances` has found, with their areas coded by `areas`."""
    wholes = glances._replace(code=areas.sides(glances.code)).joined()
    # A transition that belongs to neither glance is not lost, so it counts in the known time.
    known = glances._replace(code=np.where(glances.code == UNKNOWN, UNKNOWN, 0)).joined()
    return WindowGlances(
        areas=glance_totals(glances, windows, len(areas.names)),
        wholes=glance_totals(wholes, windows, len(WHOLES)),
        known_time=known.known_time(windows),
    )


def iso_measures(totals: GlanceTotals, known_time: Array) -> dict[str, Array]:
    """Each measure, with shape [windows, areas]. In a window with no known gaze a count is missing, not 0."""
    known = known_time[:, None]
    found = {
        "glance_count": totals.count,
        "glance_rate": 60 * ratio(totals.count, known),
        "glance_mean": ratio(totals.time, totals.count),
        "glance_longest": np.where(totals.count > 0, totals.longest, np.nan),
        "glance_total": totals.time,
        "time_share": ratio(totals.time, known),
        "long_glances": totals.long_count,
        "long_glance_share": ratio(totals.long_count, totals.count),
        "transitions": totals.transitions.sum(axis=2),
    }
    return {name: np.where(known > 0, values, np.nan) for name, values in found.items()}


class GlanceSummary(Result):
    """The measures of the glances to one area, pooled over many windows."""

    glance_count: int  # in all windows
    glance_rate: float  # a minute
    glance_mean: float  # s
    glance_longest: float  # s
    time_share: float  # of the time that is not lost
    long_glance_share: float  # of the glances, those over 2 s


_ONE_WINDOW = pd.DataFrame({"row": [0], "start": 0.0, "end": 0.0})


class PooledGlances:
    """The totals of any number of windows, as if they were one."""

    def __init__(self, areas: int) -> None:
        self.known_time = 0.0
        self._totals = glance_totals(GlanceSequence(*np.zeros((4, 0), int)), _ONE_WINDOW, areas)

    def add(self, totals: GlanceTotals, known_time: Array) -> None:
        self.known_time += float(known_time.sum())
        for name, pooled in vars(self._totals).items():
            pool = np.maximum if name == "longest" else np.add
            pool(pooled, pool.reduce(getattr(totals, name), initial=0), out=pooled)

    def summary(self, area: int) -> GlanceSummary:
        measures = iso_measures(self._totals, np.array([self.known_time]))
        found = {name: round(float(values[0, area]), DECIMALS) for name, values in measures.items()}
        return GlanceSummary(
            glance_count=int(self._totals.count[0, area]),
            glance_rate=found["glance_rate"],
            glance_mean=found["glance_mean"],
            glance_longest=found["glance_longest"],
            time_share=found["time_share"],
            long_glance_share=found["long_glance_share"],
        )


@np.errstate(invalid="ignore", divide="ignore")
def ratio(above: Array, below: Array) -> Array:
    """`above / below`, and NaN where `below` is 0."""
    return np.where(below > 0, above / below, np.nan)
