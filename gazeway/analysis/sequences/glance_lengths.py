"""The lengths of glances on and off the road in scan paths, and how far two sets of them differ."""

import numpy as np
from numpy.typing import ArrayLike

from gazeway.analysis.sequences.scan_paths import MISSING, ScanPaths
from gazeway.core.records import Array
from gazeway.data.areas import ROAD_AREAS


def stays(paths: ScanPaths, rate: float, cut: bool = False) -> dict[str, Array]:
    """The lengths of the glances on the road and away from it, each over however many areas.

    Short paths hide long glances, so compare paths of equal length.

    Parameters
    ----------
    paths
        Scan paths over gaze areas.
    rate
        Their steps a second.
    cut
        Whether to count glances that touch an end of their path or a missing sample, whose length is not known.

    Returns
    -------
    dict
        Arrays of seconds, under `road` and `away`.
    """
    sides = ("road", "away")
    side = paths.recoded(["road" if area in ROAD_AREAS else "away" for area in paths.alphabet], sides).codes
    side = np.insert(side, paths.offsets, MISSING)
    first = np.flatnonzero(np.diff(side)) + 1
    begin = first[:-1]
    end = first[1:]
    counted = cut | ((side[begin - 1] != MISSING) & (side[end] != MISSING))
    return {name: (end - begin)[counted & (side[begin] == code)] / rate for code, name in enumerate(sides)}


def ks_distance(first: ArrayLike, second: ArrayLike) -> float:
    """The Kolmogorov-Smirnov distance: the largest gap between two cumulative distributions.

    Parameters
    ----------
    first, second
        Two samples of numbers.

    Returns
    -------
    float
        From 0 to 1; NaN if a sample is empty.
    """
    if not np.size(first) or not np.size(second):
        return np.nan
    samples = [np.sort(first), np.sort(second)]
    values = np.concatenate(samples)
    if np.isnan(values).any():
        return np.nan
    one, other = (np.searchsorted(sample, values, side="right") / len(sample) for sample in samples)
    return float(np.abs(one - other).max())
