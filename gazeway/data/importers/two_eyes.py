"""Tables that have a row for each eye. Read as one stream, their gaze would jump from eye to eye."""

import numpy as np
import pandas as pd

from gazeway.core.records import Array
from gazeway.data.importers.mapping import ImportMapping
from gazeway.data.importers.names import EYE_ANGLES, GAZE, GAZE_ANGLES, GAZE_POINT, known_column, plain
from gazeway.data.importers.raw_tables import Source

_HEADINGS = ("eye", "eyeid", "eyeindex", "eyelr", "eyeside", "whicheye", "eyeused", "trackedeye")
_LEAST_ALTERNATION = 0.6  # of the rows in time order; a column that names the better eye changes in under half


def join_eyes(rows: pd.DataFrame, source: Source, mapping: ImportMapping) -> pd.DataFrame:
    """One sample for each pair of rows. Its direction is the mean of the eyes that were seen."""
    heading = next((name for name in source.kept if plain(name) in _HEADINGS), None)
    if heading is None or not any(known_column(name) in GAZE for name in rows):
        return rows
    eyes = rows[heading].dropna().unique()
    if len(eyes) != 2:
        return rows
    clock = "time" if "time" in rows else "start"
    ordered = rows.sort_values(["key", clock, heading], kind="stable")
    is_first_eye = ordered[heading].eq(eyes[0]).to_numpy(bool, na_value=False)
    if (np.diff(is_first_eye)).mean() < _LEAST_ALTERNATION:
        return rows
    if clock == "start":
        eye = f"{eyes[0]:g}" if isinstance(eyes[0], float) else eyes[0]
        raise source.error(f'it has the fixations of each eye. Choose one, as in --only "{heading}={eye}".')
    pair = _pairs(ordered["key"].to_numpy(), ordered["time"].to_numpy(), is_first_eye)
    source.kept.remove(heading)
    source.notes.append(
        f"Its rows alternate between the eyes. Each pair is one sample, with the mean direction and the other columns "
        f'of the eye that was seen better. For one eye, give --only "{heading}=VALUE".'
    )
    return _joined(ordered.drop(columns=heading), pair, mapping)


def _pairs(key: Array, time: Array, is_first_eye: Array) -> Array:
    """A number for each row, which it shares with the other eye's if that follows within one frame."""
    step = np.diff(time)
    to_other_eye = np.diff(is_first_eye) & (np.diff(key) == 0)
    waits = [step[to_other_eye & (is_first_eye[:-1] == eye)] for eye in (True, False)]
    after_first, after_second = (np.median(wait) if len(wait) else np.inf for wait in waits)
    leads = is_first_eye if after_first <= after_second else ~is_first_eye
    joins = to_other_eye & leads[:-1] & (step < after_first + after_second)
    return np.cumsum(np.r_[False, ~joins])


def _joined(rows: pd.DataFrame, pair: Array, mapping: ImportMapping) -> pd.DataFrame:
    numeric = rows.select_dtypes("number")
    directions = [name for name in numeric if known_column(name) in (*GAZE_ANGLES, *EYE_ANGLES, *GAZE_POINT)]

    def column(name: str, default: float) -> Array:
        return rows[name].fillna(default).to_numpy() if name in rows else np.full(len(rows), default)

    confidence = column("gaze_confidence", 1)
    is_seen = (column("gaze_valid", 1) > 0) & (confidence > 0) & (confidence >= (mapping.min_confidence or 0))
    is_seen &= (column("blink", 0) == 0) & rows[directions].notna().all(axis=1).to_numpy()
    best_first = np.lexsort((-confidence, column("area", 0) < 0, ~is_seen, pair))
    starts = np.flatnonzero(np.diff(pair, prepend=-1))
    joined = rows.iloc[best_first[starts]].assign(time=rows["time"].to_numpy()[starts])
    for name in directions:
        joined[name] = rows[name].where(is_seen).groupby(pair).mean().to_numpy()
    return joined
