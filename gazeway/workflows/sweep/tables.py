"""The two tidy tables of a sweep. Each row begins with its cell's settings and its monitor."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gazeway.workflows.closed_loop.measures import TITLES, MeasureSummary
from gazeway.workflows.sweep.grid import Cell, is_numeric, label


class SweepRow(MeasureSummary):
    """The measures of one cell with one monitor."""

    settings: dict[str, object]  # those that were varied
    monitor: str  # its name
    habituation: float  # the share of alerts that drivers ignore at the start of a trial
    replay: str | None  # the command that shows its worst trial


def tidy_tables(rows: Sequence[SweepRow], trials: Sequence[pd.DataFrame]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The summary, with a line for each of `rows`, and the table of all their `trials`."""
    labels = settings_table([row.settings for row in rows])
    summary = pd.DataFrame([_summary_line(row) for row in rows])
    owners = np.repeat(np.arange(len(rows)), [len(each) for each in trials])
    results = pd.concat(trials, ignore_index=True).rename(columns={"monitor": "variables.monitor"})
    results.insert(0, "monitor", summary["monitor"].to_numpy()[owners])
    return join_results(labels, summary), join_results(labels.iloc[owners].reset_index(drop=True), results)


def join_results(labels: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """A result that has a label's name and other values, such as a drawn variable, becomes `result_<key>`."""
    shared = [key for key in labels if key in results]
    repeated = [key for key in shared if np.array_equal(labels[key], results[key])]
    return labels.join(results.drop(columns=repeated).rename(columns={key: f"result_{key}" for key in shared}))


def settings_table(cells: Sequence[Cell]) -> pd.DataFrame:
    """A row for each cell, and a column for each key. Values other than numbers and flags are as a user types them."""
    columns: dict[str, list[object]] = {}
    for key in dict.fromkeys(key for cell in cells for key in cell):
        given = [cell[key] for cell in cells if key in cell]
        as_given = is_numeric(given) or all(isinstance(value, bool) for value in given)
        columns[key] = [cell.get(key) if as_given or key not in cell else label(cell[key]) for cell in cells]
    return pd.DataFrame(columns, index=range(len(cells)))


def _summary_line(row: SweepRow) -> dict[str, object]:
    line = {name: row[name] for name in ("monitor", "trials", "crashes")}
    for name in TITLES:
        low, high = row.intervals[name]
        line |= {name: row[name], f"{name}_low": low, f"{name}_high": high}
    return line | {"habituation": row.habituation, "replay": row.replay}
