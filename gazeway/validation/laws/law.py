"""A law, the series of cells on which it is tried, and its row of the scorecard."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gazeway.core.records import Array
from gazeway.data.dataset import Dataset
from gazeway.scenarios import BUNDLED
from gazeway.validation.scorecard.rows import Bench, LawCell, RowKind, ScorecardRow, Settings
from gazeway.validation.single_warning import SingleWarning
from gazeway.workflows.sweep.grid import describe, label

SITUATIONS = Path(__file__).with_name("situations")


class Level(NamedTuple):
    """One cell of a series: its place on the plot, and what sets it apart."""

    value: float | str
    settings: Settings
    warning: SingleWarning | None = None


@dataclass(frozen=True)
class Series:
    """A bundled scenario or a file of situations/, with some settings, at several levels of one factor."""

    situation: str
    settings: Settings
    factor: str
    levels: Sequence[Level]

    @property
    def name(self) -> str:
        return f"{self.situation}: {describe(self.settings)}"

    def run(self, bench: Bench, level: Level, drivers: range, tables: Sequence[str] = ()) -> Dataset:
        """The levels of a series share their drivers. Other series have others, so that rare drivers turn up."""
        first = zlib.crc32(self.name.encode()) % 100_000 * 10_000 + drivers.start
        scenario = self.situation if self.situation in BUNDLED else SITUATIONS / f"{self.situation}.toml"
        settings = {**self.settings, **level.settings}
        return bench.run(scenario, len(drivers), tables, first_driver=first, monitor=level.warning, settings=settings)

    def cell(self, level: Level, outcomes: Array, limit: float, ok: bool) -> LawCell:
        return LawCell(
            series=self.name,
            factor=self.factor,
            level=level.value,
            trials=len(outcomes),
            value=float(np.mean(outcomes)),
            limit=float(limit),
            ok=bool(ok),
        )


def levels_of(key: str, values: Sequence[float | str]) -> list[Level]:
    return [Level(value, {key: value}) for value in values]


@dataclass(frozen=True)
class Law:
    """`design` lays out the series, and `judge` runs one and gives a verdict on each of its cells."""

    name: str
    statement: str
    measure: str
    design: Callable[[np.random.Generator], list[Series]]
    judge: Callable[[Bench, Series], list[LawCell]]

    def row(self, cells: list[LawCell]) -> ScorecardRow:
        broken = sum(not cell.ok for cell in cells)
        meaning = f"of {len(cells)} cells break it: {self.statement}"
        details = {"measure": self.measure, "cells": cells}
        return ScorecardRow(self.name, RowKind.LAW, broken, 0, 0, 0, meaning, "assumed", details)


def by_series(cells: Sequence[LawCell]) -> list[list[LawCell]]:
    return [list(own) for _, own in groupby(cells, lambda cell: (cell.series, cell.factor))]


def series_in_words(cells: Sequence[LawCell]) -> list[dict[str, str]]:
    """A line for each series, with the value at each level, and the limit beside each value that breaks it."""
    return [
        {
            "verdict": "ok" if all(cell.ok for cell in own) else "MISS",
            "series": own[0].series,
            "cells": f"{own[0].factor}: " + "; ".join(map(_cell_in_words, own)),
        }
        for own in by_series(cells)
    ]


def _cell_in_words(cell: LawCell) -> str:
    return f"{label(cell.level)} -> {cell.value:.1%}" + ("" if cell.ok else f" (MISS, against {cell.limit:.1%})")
