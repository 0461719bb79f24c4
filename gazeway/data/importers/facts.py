"""The `trials` table: what holds for a whole trial, from tables of facts and from columns that never change."""

from collections import defaultdict

import numpy as np
import pandas as pd

from gazeway.data.importers.names import MOMENTS
from gazeway.data.importers.naming import place_facts
from gazeway.data.importers.readings import Reading
from gazeway.data.importers.values import as_text


def with_facts(trials: pd.DataFrame, readings: list[Reading], clock_start: pd.Series, is_aligned: bool) -> pd.DataFrame:
    """`trials` with each fact. The moments in a table of facts are on the device's clock, unless files were aligned."""
    varying = frozenset().union(*(reading.varying for reading in readings))
    columns = defaultdict(list)
    for reading in readings:
        if reading.table == "trials":
            facts = place_facts(reading, trials)
            shift = 0.0 if is_aligned else -clock_start[facts.index].to_numpy()
        else:
            facts = reading.facts.drop(columns=list(varying), errors="ignore")
            local = facts.index.to_numpy(int)
            facts = facts.set_axis(reading.keys[local])
            shift = reading.shifts[local]
        for name, values in facts.items():
            columns[name].append((reading, (values + shift).round(6) if name in MOMENTS else values))
    found = {name: _one_value_a_trial(name, given).reindex(trials.index) for name, given in columns.items()}
    return trials.join(pd.DataFrame(({"clock_start": clock_start} if clock_start.any() else {}) | found, trials.index))


def _one_value_a_trial(name: str, given: list[tuple[Reading, pd.Series]]) -> pd.Series:
    filled = [(reading, values.dropna()) for reading, values in given if values.notna().any()]
    if not filled:
        return pd.Series(dtype=float)
    kinds = {values.dtype.kind.replace("i", "f") for _, values in filled}
    values = pd.concat([each if len(kinds) == 1 else as_text(each) for _, each in filled])
    first = values[~values.index.duplicated()]
    differs = values.to_numpy() != first[values.index].to_numpy()
    for position in np.unique(np.repeat(np.arange(len(filled)), [len(each) for _, each in filled])[differs]):
        filled[position][0].source.left_out.append(f"The column {name!r}, where an earlier file gives another value.")
    return first.astype("boolean") if kinds == {"b"} else first
