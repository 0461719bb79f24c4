"""Whose trials the files hold, and what holds for a whole trial: the table `trials`."""

from collections import defaultdict

import numpy as np
import pandas as pd

from gazeway.core.records import Array
from gazeway.data.importers.names import MOMENTS, listed
from gazeway.data.importers.paths import name_by_paths, name_by_pattern, parts_of, words_of
from gazeway.data.importers.readings import Reading
from gazeway.data.importers.values import as_text
from gazeway.data.people import person_name
from gazeway.data.schemas import KEYS


def name_trials(readings: list[Reading], pattern: str | None, folder: str) -> pd.DataFrame:
    """The drivers and trials in their order. Each reading gets `keys`, its trials' positions among them.

    Columns name them where there are any, and the files' paths where there are none. `folder` holds all the files.
    """
    if pattern:
        name_by_pattern(readings, pattern, folder)
    name_by_paths(readings, folder, ask=not pattern)
    spellings: dict[str, dict[str, str]] = {key: {} for key in KEYS}
    for reading in readings:
        for key in KEYS:
            reading.names[key] = [spellings[key].setdefault(person_name(name), name) for name in reading.names[key]]
    pairs = list(dict.fromkeys(pair for reading in readings for pair in reading.pairs))
    trials = pd.DataFrame(pairs, columns=list(KEYS)).apply(_whole_numbers_or_text).sort_values(list(KEYS))
    positions = {pairs[row]: position for position, row in enumerate(trials.index)}
    for reading in readings:
        reading.keys = np.array([positions[pair] for pair in reading.pairs])
    return trials.reset_index(drop=True)


def _whole_numbers_or_text(names: pd.Series) -> pd.Series:
    return names.astype("int64") if names.str.fullmatch(r"0|-?[1-9][0-9]{0,17}").all() else names


def with_facts(trials: pd.DataFrame, readings: list[Reading], clock_start: pd.Series) -> pd.DataFrame:
    """`trials` with each fact."""
    varying = frozenset().union(*(reading.varying for reading in readings))
    columns = defaultdict(list)
    for reading in readings:
        if reading.table == "trials":
            facts = _place_facts(reading, trials)
            shift = _shift_of_moments(reading, facts, readings, clock_start)
        else:
            facts = reading.facts.drop(columns=list(varying), errors="ignore")
            local = facts.index.to_numpy(int)
            facts = facts.set_axis(reading.keys[local])
            shift = reading.shifts[local]
        for name, values in facts.items():
            columns[name].append((reading, (values + shift).round(6) if name in MOMENTS else values))
    found = {name: _one_value_a_trial(name, given).reindex(trials.index) for name, given in columns.items()}
    return trials.join(pd.DataFrame(({"clock_start": clock_start} if clock_start.any() else {}) | found, trials.index))


def _shift_of_moments(table: Reading, facts: pd.DataFrame, readings: list[Reading], clock_start: pd.Series) -> Array:
    """A table of facts has its moments on the clock of the gaze or, if they do not fit that, from the trial's start."""
    shifts = [-clock_start[facts.index].to_numpy(), np.zeros(len(facts))]
    moments = facts[facts.columns.intersection(MOMENTS)].to_numpy(float).T
    if np.isnan(moments).all():
        return shifts[0]
    spans = pd.concat(
        each.spans[["first", "last"]].add(each.shifts[each.spans.index], axis=0).set_axis(each.keys[each.spans.index])
        for each in readings
        if each.table != "trials"
    )
    first, last = spans.groupby(level=0).agg({"first": "min", "last": "max"}).reindex(facts.index).to_numpy().T
    for shift in shifts:
        if ((moments + shift >= first) & (moments + shift <= last)).sum() >= np.isfinite(moments).sum() / 2:
            return shift
    name = facts.columns.intersection(MOMENTS)[0]
    raise table.source.error(f"its {name} lies outside the recordings. Mend it, or give its unit: --unit {name}=ms.")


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


def _place_facts(reading: Reading, trials: pd.DataFrame) -> pd.DataFrame:
    """A table of facts with a row for each trial that it applies to, indexed by the trial's position."""
    source = reading.source
    given = {key: [person_name(name) for name in names] for key, names in reading.names.items()}
    recorded = pd.DataFrame({key: trials[key].map(person_name) for key in KEYS})
    if "driver" not in given:  # the file may be one driver's own
        words = words_of(parts_of(source)) | set(map(person_name, parts_of(source)))
        if len(named := words.intersection(recorded["driver"])) == 1:
            recorded = recorded[recorded["driver"] == named.pop()]
    found = recorded.reset_index(names="position").merge(pd.DataFrame(given).reset_index(names="key"), on=list(given))
    if absent := sorted(set(reading.facts.index).difference(found["key"])):
        who = listed("/".join(names[key] for names in reading.names.values()) for key in absent)
        if found.empty:
            theirs = listed(trials[list(given)].astype(str).agg("/".join, axis=1).unique(), 4)
            raise source.error(
                f"it has facts of {who}, and the recordings are of {theirs}. Name them alike, or --skip it."
            )
        source.left_out.append(f"The rows of {who}: no recording has that {' and '.join(given)}.")
    if unmentioned := trials["driver"][recorded.index[~recorded["driver"].isin(found["driver"])]].unique().tolist():
        source.notes.append(f"It has no row for {listed(unmentioned)}.")
    return reading.facts.loc[found["key"]].set_axis(found["position"].to_numpy())
