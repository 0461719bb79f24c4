"""The wide table of measures: a row for each trial or window, and columns for each of our areas."""

import numpy as np
import pandas as pd

from gazeway.analysis.metrics.glance_measures import OFF_ROAD, OUR_AREAS, ratio
from gazeway.analysis.metrics.measured_parts import MeasuredPart, measured_parts
from gazeway.analysis.metrics.windows import Windowing
from gazeway.core.folder import Location
from gazeway.data.dataset import Dataset
from gazeway.data.glances import ISO_15007, GlanceDefinition
from gazeway.data.loading import load
from gazeway.data.schemas import KEYS

_PER_AREA = ("glances", "mean", "time")


def measures(
    data: Dataset | Location,
    window: float | None = None,
    overlap: float = 0.0,
    method: str = "adaptive",
    glance: GlanceDefinition = ISO_15007,
) -> pd.DataFrame:
    """Glance, eye-movement and driving measures, with one row for each trial or window.

    `gazeway.measures` gives a row for each area instead, with the user's own areas and the conditions.

    Parameters
    ----------
    data
        A dataset, or the path of one or of recordings.
    window
        The seconds in each full window that is measured. By default, each trial is measured whole.
    overlap
        The share of a window, from 0 to under 1, that it has in common with the one before.
    method
        How eye movements are identified: "adaptive" or "liang".
    glance
        What counts as a glance. Each is counted in the window where it begins.

    Returns
    -------
    DataFrame
        Measures that the data do not allow are left out, and named in `.attrs["left_out"]`.
        `.attrs["notes"]` says if gaze was relative to the head.
    """
    rows = []
    for part in measured_parts(load(data), Windowing(window, overlap), OUR_AREAS, glance, method):
        rows.append(_rows(part))
    table = pd.concat(rows, ignore_index=True)
    unseen = [area for area in OUR_AREAS.names if not table[f"{area}_time"].sum()]
    table = table.drop(columns=[f"{area}_{measure}" for area in unseen for measure in _PER_AREA])
    if len(unseen) == len(OUR_AREAS.names):
        table[["lost_share", "raw_lost_share"]] = np.nan
    left_out = [name for name in table if table[name].isna().all()]
    table = table.drop(columns=left_out)
    table.attrs["left_out"] = left_out
    table.attrs["notes"] = part.notes
    return table


def _rows(part: MeasuredPart) -> pd.DataFrame:
    areas = part.glances.areas
    wholes = part.glances.wholes
    known_time = part.glances.known_time
    away_glances = wholes.begun[:, OFF_ROAD]
    away_time = wholes.time[:, OFF_ROAD]
    found = {
        "away_glances": away_glances,
        "away_mean": ratio(away_time, away_glances),
        "away_time": away_time,
        "eyes_off_road": ratio(away_time, known_time),
        "long_glance_share": ratio(wholes.long_begun[:, OFF_ROAD], away_glances),
    }
    for code, area in enumerate(OUR_AREAS.names):
        found[f"{area}_glances"] = areas.begun[:, code]
        found[f"{area}_mean"] = ratio(areas.time[:, code], areas.begun[:, code])
        found[f"{area}_time"] = areas.time[:, code]
    found = {name: np.where(known_time > 0, values, np.nan) for name, values in found.items()}
    keys = part.trials[list(KEYS)].iloc[part.windows["row"]].reset_index(drop=True)
    return pd.concat([keys, part.windows[["start", "end"]], pd.DataFrame(found | part.by_window)], axis=1)
