"""Which of a table's columns are which of ours."""

from gazeway.data.importers.layouts import AS_WRITTEN, Layout
from gazeway.data.importers.mapping import ImportMapping
from gazeway.data.importers.names import GAZE_POINT, RADAR, TIME_COLUMNS, known_column, plain, split_unit
from gazeway.data.importers.raw_tables import NotARecording, RawTable
from gazeway.data.importers.units import factor
from gazeway.data.importers.values import as_text
from gazeway.data.schemas import KEYS


def match_columns(table: RawTable, mapping: ImportMapping, layout: Layout) -> dict[str, str]:
    """Our columns and their headings: as the user says, or else the layout, or else by their names."""
    headings = _given(table, mapping)
    for ours, theirs, _ in layout.columns:
        if ours not in headings and mapping.columns.get(ours) != "":
            heading = table.heading(*theirs.split("|"))
            if heading and heading not in headings.values():
                headings[ours] = heading
    taken = {*headings.values(), *map(table.heading, mapping.labels)}
    candidates: dict[str, list[str]] = {}
    for heading in table.cells:
        known = known_column(heading)
        if known and known not in headings and mapping.columns.get(known) != "" and heading not in taken:
            candidates.setdefault(known, []).append(heading)
    for ours in _doubtful(candidates, headings, mapping):
        candidates.pop(ours, None)
    for ours, found in candidates.items():
        best = [heading for heading in found if split_unit(heading)[0] == plain(ours)] or found
        if len(best) > 1 and ours != "eye_movement":
            option = f'--column "{ours}={best[0]}"'
            doubt = f"{' and '.join(map(repr, best))} could each be {ours}. Choose one, as in {option}."
            has_times = TIME_COLUMNS & {*headings, *candidates} or mapping.frame_rate
            raise table.error(doubt) if has_times else NotARecording(table.source, doubt)
        headings[ours] = best[0]
    return headings


def _given(table: RawTable, mapping: ImportMapping) -> dict[str, str]:
    headings = {}
    for ours, theirs in mapping.columns.items():
        parts = [table.heading(part) for part in theirs.split("+")]
        if heading := table.heading(theirs):
            headings[ours] = heading
        elif ours in KEYS and all(parts):
            first, *rest = (as_text(table.cells[part]) for part in parts)
            table.cells[theirs] = first.str.cat(rest, "+")
            headings[ours] = theirs
    return headings


def _doubtful(candidates: dict[str, list[str]], headings: dict[str, str], mapping: ImportMapping) -> list[str]:
    """Our columns whose names mean something else unless others stand beside them."""
    present = {*candidates, *headings}
    doubtful: list[str] = []
    if "start" not in present and all(split_unit(end)[0] in ("offset", "to") for end in candidates.get("end", ())):
        doubtful.append("end")
    if not present.issuperset(RADAR):
        doubtful += RADAR
    if not (mapping.screen or any(own.corners and own.unit != "deg" for own in mapping.own_areas.values())):
        doubtful += GAZE_POINT
    return doubtful


def given_unit(table: RawTable, mapping: ImportMapping, ours: str, stated: str | None) -> str | None:
    """The unit that the user gives a column, or else the one that its file states."""
    given = mapping.units.get(ours)
    if given and stated and abs(factor(ours, stated) or 0) not in (0, abs(factor(ours, given) or 0)):
        table.source.overruled.append(ours)
    return given or stated


def stated_unit(table: RawTable, layout: Layout, ours: str, heading: str) -> str | None:
    """The unit that the layout or the heading gives a column."""
    for column in layout.columns:
        is_listed = column.ours == ours and heading in map(table.heading, column.theirs.split("|"))
        if is_listed and column.unit not in (None, AS_WRITTEN):
            return column.unit
    return table.units.get(heading) or split_unit(heading)[1]
