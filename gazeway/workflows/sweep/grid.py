"""The cells of a sweep. A cell is a dictionary of settings, and a grid is a list of cells."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import TypeAlias

import numpy as np

from gazeway.core.errors import UserError, check_choice

Cell: TypeAlias = Mapping[str, object]

MAX_CELLS = 10_000
CASE = "case"  # the key under which a row names its case
MONITOR = "monitor"  # the key of a case that is not a setting


def full_grid(vary: Mapping[str, Iterable[object]]) -> list[Cell]:
    """Every combination of the values, with the last setting changing fastest."""
    if not isinstance(vary, Mapping) or not vary:
        raise UserError("There is nothing to vary. Name a setting and its values, as in ego.speed = 20, 25, 30.")
    levels = [_levels(key, values) for key, values in vary.items()]
    if (count := math.prod(map(len, levels))) > MAX_CELLS:
        raise UserError(f"The grid has {count:,} combinations, and the limit is {MAX_CELLS:,}. Vary fewer values.")
    return [dict(zip(vary, values, strict=True)) for values in product(*levels)]


def _levels(key: str, values: Iterable[object]) -> list[object]:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise UserError(f"The values of {key} are {values!r}. Give a list of them.")
    levels = [value.tolist() if isinstance(value, np.generic | np.ndarray) else value for value in values]
    if not levels:
        raise UserError(f"{key} has no values. Give at least one.")
    return levels


def label(value: object) -> str:
    """A setting's value as a user would type it."""
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def describe(cell: Cell) -> str:
    return ", ".join(f"{key}={label(value)}" for key, value in cell.items())


def map_axes(cells: Sequence[Cell], named: Sequence[str] | None) -> list[str]:
    """The two settings of a crash map: those `named`, or the numeric ones with the most values. Or none."""
    columns = {key: [cell.get(key) for cell in cells] for key in cells[0]}
    steps = {key: len(set(map(label, values))) for key, values in columns.items()}
    if named is None:
        varied = [key for key in steps if steps[key] > 1]
        return sorted(varied, key=lambda key: (not is_numeric(columns[key]), -steps[key]))[:2] * (len(varied) > 1)
    if isinstance(named, str) or len(set(named)) != 2 or len(named) != 2:
        raise UserError("A crash map needs two settings, as in --map gap,speed.")
    for key in named:
        check_choice("varied setting for the map:", key, steps)
    return list(named)


def is_numeric(values: Iterable[object]) -> bool:
    return all(isinstance(value, int | float) and not isinstance(value, bool) for value in values)
