"""A recording's gaze areas: from a column of names, from a column of hits for each, or from shapes."""

import re
from typing import Any

import numpy as np

from gazeway.core.errors import UserError
from gazeway.core.kernel import entry
from gazeway.core.records import Array, Row
from gazeway.data.areas import GAZE_AREAS, ROAD_AREAS, UNKNOWN
from gazeway.data.cabin import Region, area_at, cabin
from gazeway.data.importers.layouts import Layout
from gazeway.data.importers.mapping import ImportMapping, OwnArea
from gazeway.data.importers.names import MISSING, NOT_AREAS, known_area, listed, plain, spelling
from gazeway.data.importers.raw_tables import RawTable, Source
from gazeway.data.importers.values import YES_NO, distinct, numbers

# Codes for what is not an area. Only UNKNOWN is left once a file has been read.
IGNORED = -2
BLINK = -3
SACCADE = -4
EMPTY = -5  # an empty cell: lost gaze, unless the row's other columns show that the tracker had it
NO_HIT = -6  # a look at nothing named, unless they show that it had not
SAME = -7  # as in the row before
_NOT_AREAS = dict(zip(NOT_AREAS, (UNKNOWN, IGNORED, BLINK, SACCADE, SAME), strict=True))
_BLANKS = set(MISSING) - {"?", "none"}  # how R, pandas and trackers write an empty cell
_SPARSE = 0.15  # of the rows
_HIT_HEADING = re.compile(r"(?i)aoi[ _]*hit[ _]*[\[(](.+)[\])]|(?:.*[_ .])?aois?[_ .:-]+(?!name$|id$)(.+)")


class AreaNames:
    """The areas of one import, each with a code. Ours come first, and the user's own follow as they are met."""

    def __init__(self, mapping: ImportMapping) -> None:
        self.own = mapping.own_areas
        self.shapes = {name: own for name, own in self.own.items() if own.corners}
        self.names = list(GAZE_AREAS)
        self.ours = list(GAZE_AREAS)
        self.is_road = [name in ROAD_AREAS for name in GAZE_AREAS]
        self.seen: set[int] = set()
        self._met: set[int] = set()  # the codes that a name has stood for
        self._by_spelling = {spelling(name): name for name in reversed(self.own)}
        self._codes = {(spelling(name), name, name in ROAD_AREAS): code for code, name in enumerate(GAZE_AREAS)}

    @property
    def has_own(self) -> bool:
        return tuple(map(str.lower, self.names)) != tuple(GAZE_AREAS)

    def describe(self) -> dict[str, dict[str, Any]]:
        return {self.names[code]: {"area": self.ours[code], "road": self.is_road[code]} for code in sorted(self.seen)}

    def is_away(self, codes: Array) -> Array:
        return (codes >= 0) & ~np.array(self.is_road)[np.maximum(codes, 0)]

    def meaning(self, name: str, layout: Layout | None = None) -> tuple[str, OwnArea] | None:
        """The name to keep, and what it stands for; None if nothing says."""
        if (given := name if name in self.own else self._by_spelling.get(spelling(name))) is not None:
            return given or self.own[given].area, self.own[given]
        for word, ours in layout.areas.items() if layout else ():
            if spelling(word) == spelling(name):
                return ours, OwnArea(area=ours)
        ours = known_area(name) or ("unknown" if name.lower() in MISSING and name.lower() != "none" else "")
        return (name, OwnArea(area=ours)) if ours else None

    def codes(self, source: Source, names: list[str], layout: Layout | None = None, rows: Any = None) -> list[int]:
        """The code of each name. `rows` gives the first row of each, for the message about an unknown one."""
        meanings = [self.meaning(name, layout) for name in names]
        if strange := [name for name, meaning in zip(names, meanings, strict=True) if not meaning]:
            raise _unknown_areas(source, strange, None if rows is None else rows[meanings.index(None)])
        # An empty cell is certainly lost gaze where something says so, or where looks at nothing have a name.
        is_said = "" in self.own or bool(layout and "" in layout.areas) or "other" in map(plain, names)
        codes = []
        for theirs, (name, own) in zip(names, filter(None, meanings), strict=True):
            if theirs and theirs != own.area:
                source.areas[theirs] = own.area
            is_blank = theirs.lower() in _BLANKS and theirs not in self.own
            is_empty = is_blank and own.area == "unknown" and not is_said
            codes.append(EMPTY if is_empty else _NOT_AREAS.get(own.area) or self._code(name, own))
        return codes

    def _code(self, name: str, own: OwnArea) -> int:
        is_road = own.area in ROAD_AREAS if own.road is None else own.road
        code = self._codes.setdefault((spelling(name), own.area, is_road), len(self.names))
        if code == len(self.names):
            self.names.append(name)
            self.ours.append(own.area)
            self.is_road.append(is_road)
        elif code not in self._met:  # one of ours keeps the user's spelling too
            self.names[code] = name
        self._met.add(code)
        return code


def _unknown_areas(source: Source, names: list[str], row: object) -> UserError:
    example = "other" if names[0].lower() == "none" else "task"
    message = (
        f"unknown gaze area{'s' * (len(set(names)) > 1)} {listed(dict.fromkeys(names))}. Say what each is, as in "
        f'--area "{names[0]}={example}". Choose from: {", ".join((*GAZE_AREAS, *NOT_AREAS))}. '
        "If the column holds no areas, give --column area=."
    )
    return source.error(message, row)


def named_areas(table: RawTable, heading: str, areas: AreaNames, layout: Layout) -> Array:
    which, names = distinct(table.cells[heading])
    first_rows = table.cells.index[np.unique(which, return_index=True)[1]]
    codes = np.array(areas.codes(table.source, names, layout, first_rows), np.int16)[which]
    is_named = codes != EMPTY
    if is_named.sum() > 1 and is_named.mean() < _SPARSE and not (is_named[1:] & is_named[:-1]).any():
        remedy = 'If an area holds until the next, give --area "=same"; if gaze is lost between, --area "=unknown".'
        raise table.error(f"{heading} is filled only in single rows. {remedy}")
    return codes


def hit_columns(table: RawTable, areas: AreaNames, free: list[str]) -> dict[str, str]:
    """Among the `free` headings, those that have 1 while gaze is in an area; each with the area's name."""
    given = {table.heading(own.column): name for name, own in areas.own.items() if own.column}
    marked = {}
    named = {}
    for heading in free:
        if heading in given:
            continue
        if found := _HIT_HEADING.fullmatch(heading):
            whole = found[1] or found[2]
            names = (heading, whole, whole.rpartition(" - ")[2])  # Tobii puts the stimulus first
            marked[heading] = next((name for name in names if areas.meaning(name)), names[-1])
        elif (meaning := areas.meaning(heading)) and meaning[1].area in GAZE_AREAS:
            named[heading] = heading
    marked = {heading: name for heading, name in marked.items() if _holds_hits(table, heading)}
    named = {heading: name for heading, name in named.items() if _holds_hits(table, heading)}
    if len(named) < 2 or not any(own.area in ROAD_AREAS for _, own in filter(None, map(areas.meaning, named))):
        named = {}  # a lone `phone` is as likely a condition
    if named:  # an unknown name among them is asked for: its column has 1 only where theirs have not
        is_taken = np.any([numbers(table, heading, YES_NO) == 1 for heading in named], axis=0)
        for heading in (heading for heading in free if heading not in given and _holds_hits(table, heading)):
            is_hit = numbers(table, heading, YES_NO).to_numpy() == 1
            if is_hit.any() and not (is_hit & is_taken).any():
                named[heading] = heading
    return {heading: name for heading, name in given.items() if heading} | named | marked


def _holds_hits(table: RawTable, heading: str) -> bool:
    try:
        return bool(numbers(table, heading, YES_NO).dropna().isin((-1, 0, 1)).all())
    except UserError:
        return False


def hit_areas(table: RawTable, headings: dict[str, str], areas: AreaNames) -> Array:
    """The area that each row hits. Of several it is the least hit, which is the smaller where one lies in another."""
    hits = {heading: numbers(table, heading, YES_NO).to_numpy() for heading in headings}
    for heading, column in hits.items():
        if (odd := ~np.isin(np.nan_to_num(column), (-1, 0, 1))).any():
            raise table.error(f"{heading} is {column[odd][0]:g}, where a hit is 1.", table.cells.index[odd][0])
    result = np.where(np.any([column >= 0 for column in hits.values()], axis=0), NO_HIT, UNKNOWN).astype(np.int16)
    hit = sorted((heading for heading in hits if (hits[heading] == 1).any()), key=lambda name: -(hits[name] == 1).sum())
    for heading, code in zip(hit, areas.codes(table.source, [headings[heading] for heading in hit]), strict=True):
        if code != IGNORED:
            result[hits[heading] == 1] = code
    table.used.update(headings)
    table.source.notes.append(f"Areas are from the columns {listed(headings, 3)}. Gaze that hits none is other.")
    return result


def inside(own: OwnArea, x: Array, y: Array) -> Array:
    """Whether each point lies in an area's box or polygon."""
    corners = np.array(own.corners)
    (left, top), (right, bottom) = corners.min(0), corners.max(0)
    within = (x >= left) & (x <= right) & (y >= top) & (y <= bottom)
    if own.polygon:
        from matplotlib.path import Path  # slow to import

        within[within] = Path(corners).contains_points(np.column_stack([x[within], y[within]]))
    return within


def size(own: OwnArea) -> float:
    x, y = np.array(own.corners).T
    return float(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2)


def classify(yaw: Array, pitch: Array, seat: str) -> Array:
    """The area of each gaze direction in the assumed cabin."""
    areas = np.full(len(yaw), UNKNOWN, np.int16)
    _classify(cabin(left_hand_traffic=seat == "right"), np.array(yaw), np.array(pitch), areas)
    return areas


@entry
def _classify(regions: Row[Region], yaw: Array, pitch: Array, areas: Array) -> None:
    for sample in range(len(areas)):
        if not np.isnan(yaw[sample] + pitch[sample]):
            areas[sample] = area_at(regions, yaw[sample], pitch[sample])
