"""The cells of a sweep whose scenario is an OpenSCENARIO file, which may bring its own grid."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gazeway.core.errors import UserError
from gazeway.core.progress import say
from gazeway.scenarios.openscenario.distributions import ScenarioSource
from gazeway.scenarios.openscenario.nodes import BrokenConstraint
from gazeway.workflows.sweep.grid import MAX_CELLS, Cell, describe


class FileGrid(NamedTuple):
    scenario: Path  # the file that the distribution names
    constants: Cell  # parameters to which it gives one value
    cells: list[Cell]  # one that is drawn again is there again, as the same object
    ruled_out: int  # combinations that break the scenario's own constraints


def file_grid(
    path: Path, settings: Cell, varied: Sequence[Cell], in_cases: Cell, sample: int | None, seed: int
) -> FileGrid:
    """The file's combinations, each with each of the `varied` cells. A parameter that is set or varied leaves them."""
    source = ScenarioSource(path)
    combinations = source.combinations({**in_cases, **settings, **dict.fromkeys(varied[0])})
    constants = {
        name: value for name, value in combinations[0].items() if all(each.get(name) == value for each in combinations)
    }
    count = len(combinations) * len(varied)
    if min(count, sample or count) > MAX_CELLS:
        raise UserError(
            f"The grid has {count:,} combinations, and the limit is {MAX_CELLS:,}. Fix some parameters with --set, or "
            "draw some of the cells with --sample."
        )
    broken: list[str] = []

    def parameters(cell: Cell) -> Cell:
        source.reading.visits = 0
        assigned = {key: value for key, value in {**settings, **cell}.items() if key in source.types}
        return source.scenario.declaring(assigned).parameters

    def is_allowed(cell: Cell) -> bool:
        try:
            parameters(cell)
        except BrokenConstraint as error:
            broken.append(f"With {describe(cell)}: {error}")
            return False
        return True

    def cell_at(place: int) -> Cell:
        return {**combinations[place // len(varied)], **varied[place % len(varied)]}

    places = (
        range(count)
        if sample is None
        else np.random.default_rng(seed).choice(count, min(count, 10 * MAX_CELLS), replace=False).tolist()
    )
    kept = sorted(islice((place for place in places if is_allowed(cell_at(place))), sample))
    if not kept:
        raise UserError(f"The file's constraints allow no cell. {broken[0]}")
    if broken:
        say(f"Left out {len(broken):,} combinations that the file's constraints rule out. The first: {broken[0]}")
    keys = dict.fromkeys(key for each in (*combinations, varied[0]) for key in each)
    distinct: dict[tuple[str, int], Cell] = {}
    cells = []
    for place in kept:
        given = cell_at(place)
        if not given.keys() >= keys.keys():  # a set of values may leave one as the scenario declares it
            given = {**parameters(given), **given}
        cell = {key: given[key] for key in keys if key not in constants}
        cells.append(distinct.setdefault((repr(cell), place % len(varied)), cell))
    return FileGrid(source.scenario.element.file, constants, cells, len(broken))
