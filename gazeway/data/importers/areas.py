"""A recording's gaze areas as ours: by name, or from gaze angles."""

import numpy as np
import pandas as pd

from gazeway.core.kernel import entry
from gazeway.core.records import Array, Row
from gazeway.data.areas import GAZE_AREAS, UNKNOWN
from gazeway.data.cabin import Region, area_at, cabin
from gazeway.data.importers.mapping import ImportMapping
from gazeway.data.importers.names import IGNORED_AREA, MISSING, UNKNOWN_AREA, known_area, plain
from gazeway.data.importers.raw_tables import RawTable
from gazeway.data.importers.values import as_text

IGNORED = -2
_CODES = {name: code for code, name in enumerate(GAZE_AREAS)} | {UNKNOWN_AREA: UNKNOWN, IGNORED_AREA: IGNORED}


def area_of(name: str, mapping: ImportMapping) -> str | None:
    """Our name for an area, `unknown` or `ignore`; None if nothing says what it is."""
    alike = (ours for theirs, ours in mapping.areas.items() if plain(name) and plain(theirs) == plain(name))
    mapped = mapping.areas.get(name) or next(alike, None)
    return mapped or (UNKNOWN_AREA if name.lower() in MISSING else known_area(name))


def area_codes(sheet: RawTable, cells: pd.Series, mapping: ImportMapping) -> Array:
    which, names = pd.factorize(as_text(cells))
    areas = [area_of(name, mapping) for name in names]
    if strange := [name for name, area in zip(names, areas, strict=True) if area is None]:
        listed = ", ".join(map(repr, strange[:12])) + (f" and {len(strange) - 12} more" if len(strange) > 12 else "")
        message = (
            f"unknown gaze area{'s' * (len(strange) > 1)} {listed}. Say what each is, as in "
            f'--area "{strange[0]}=task". Choose from: {", ".join(_CODES)}.'
        )
        raise sheet.error(message, cells.index[np.argmax(which == areas.index(None))])
    sheet.areas = {name: str(area) for name, area in zip(names, areas, strict=True) if name and name != area}
    return np.array([_CODES[str(area)] for area in areas], np.int8)[which]


def classify(yaw: Array, pitch: Array, seat: str) -> Array:
    """The area of each gaze direction in the assumed cabin."""
    areas = np.full(len(yaw), UNKNOWN, np.int8)
    _classify(cabin(left_hand_traffic=seat == "right"), yaw, pitch, areas)
    return areas


@entry
def _classify(regions: Row[Region], yaw: Array, pitch: Array, areas: Array) -> None:
    for sample in range(len(areas)):
        if not np.isnan(yaw[sample] + pitch[sample]):
            areas[sample] = area_at(regions, yaw[sample], pitch[sample])
