"""How long gaze stays on the road and away from it, and how far two sets of such stays differ."""

import numpy as np

from gazeway.analysis.sequences.scan_paths import MISSING, ScanPaths
from gazeway.core.records import Array
from gazeway.data.areas import ROAD_AREAS


def stays(paths: ScanPaths, rate: float, cut: bool = False) -> dict[str, Array]:
    """The seconds of each stay on the `road` and `away` from it.

    A stay that touches an end of its path or a missing sample has no known length, and counts only with `cut`.
    Short paths hide long stays, so compare paths of equal length.
    """
    sides = ("road", "away")
    side = paths.recoded(["road" if area in ROAD_AREAS else "away" for area in paths.alphabet], sides).codes
    side = np.insert(side, paths.offsets, MISSING)
    first = np.flatnonzero(np.diff(side)) + 1
    begin = first[:-1]
    end = first[1:]
    counted = cut | ((side[begin - 1] != MISSING) & (side[end] != MISSING))
    return {name: (end - begin)[counted & (side[begin] == code)] / rate for code, name in enumerate(sides)}


def ks_distance(first: Array, second: Array) -> float:
    """The Kolmogorov-Smirnov distance: the largest gap between two cumulative distributions."""
    if not len(first) or not len(second):
        return np.nan
    values = np.union1d(first, second)
    below = [np.searchsorted(np.sort(each), values, side="right") / len(each) for each in (first, second)]
    return float(np.abs(below[0] - below[1]).max())
