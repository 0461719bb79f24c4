"""A study's design: its groups and conditions, the orders of the conditions, and the contrasts between them."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations, product
from typing import NamedTuple, TypeAlias

import numpy as np

from gazeway.core.errors import UserError
from gazeway.core.records import Array
from gazeway.workflows.sweep.grid import Cell, full_grid, label

Factors: TypeAlias = Mapping[str, Iterable[object]]

MONITOR = "monitor"  # the one factor that is not a setting
MOST_CELLS = 48
FEWEST_IN_GROUP = 3  # with two, equal values alone would often pass for an effect


class ContrastWeights(NamedTuple):
    """A contrast is the sum over the cells of group weight * condition weight * mean."""

    name: str
    kind: str  # within, between or mixed
    groups: Array
    conditions: Array
    tested: Array  # [group, condition]: the cells at the level that is compared with the reference


def balanced_latin_square(size: int) -> Array:
    """Williams's (1949) orders, as rows. Each condition is equally often in each position and after each other one.

    An odd size needs each order backwards too.
    """
    places = np.arange(size)
    first = np.where(places % 2, (places + 1) // 2, -(places // 2))  # 0, 1, -1, 2, -2, ...
    square = (first + places[:, None]) % size
    return np.vstack([square, square[:, ::-1]]) if size % 2 and size > 1 else square


@dataclass(frozen=True)
class Design:
    """A person belongs to one group, and drives every condition. A factor's first level is its reference."""

    within: dict[str, list[object]]
    between: dict[str, list[object]]

    @cached_property
    def groups(self) -> list[Cell]:
        return full_grid(self.between) if self.between else [{}]

    @cached_property
    def conditions(self) -> list[Cell]:
        return full_grid(self.within) if self.within else [{}]

    @cached_property
    def orders(self) -> Array:
        """[order, position]: the condition."""
        return balanced_latin_square(len(self.conditions))

    @property
    def factors(self) -> dict[str, list[object]]:
        return self.between | self.within

    def sizes(self, most: int) -> range:
        """The numbers of participants, up to `most`, that fill each order of each group equally."""
        step = len(self.groups) * len(self.orders)
        fewest = step * math.ceil(FEWEST_IN_GROUP / len(self.orders))
        if most < fewest:
            raise UserError(f"participants is {most}, and this design needs at least {fewest} to fill its orders.")
        return range(fewest, most + 1, step)

    def contrasts(self) -> list[ContrastWeights]:
        """Each level against its reference, averaged over the other factors; then the two-way interactions."""
        keys = [*self.within, *self.between]
        return [
            self._contrast(dict(zip(involved, levels, strict=True)))
            for ways in (1, 2)
            for involved in combinations(keys, ways)
            for levels in product(*(range(1, len(self.factors[key])) for key in involved))
        ]

    def _contrast(self, compared: dict[str, int]) -> ContrastWeights:
        def weights(key: str) -> Array:
            levels = np.eye(len(self.factors[key]))
            return levels[compared[key]] - levels[0] if key in compared else levels.mean(axis=0)

        def over_cells(keys: Iterable[str], vectors: Mapping[str, Array]) -> Array:
            return reduce(np.kron, (vectors[key] for key in keys), np.ones(1))

        signed = {key: weights(key) for key in self.factors}
        positive = {key: values > 0 for key, values in signed.items()}
        kinds = {"within" if key in self.within else "between" for key in compared}
        names = (
            f"{key} ({label(self.factors[key][at])} vs {label(self.factors[key][0])})" for key, at in compared.items()
        )
        return ContrastWeights(
            name=" by ".join(names),
            kind=kinds.pop() if len(kinds) == 1 else "mixed",
            groups=over_cells(self.between, signed),
            conditions=over_cells(self.within, signed),
            tested=np.outer(over_cells(self.between, positive), over_cells(self.within, positive)) > 0,
        )


def make_design(within: Factors | None, between: Factors | None) -> Design:
    design = Design(_levels("within", within), _levels("between", between))
    if not design.factors:
        raise UserError("The design has no factor. Give one within or between people, as in side_task = none, phone.")
    if both := design.within.keys() & design.between.keys():
        raise UserError(f"{min(both)} is a factor both within and between people. Leave one out.")
    if (cells := math.prod(map(len, design.factors.values()))) > MOST_CELLS:
        raise UserError(f"The design has {cells:,} cells, and the limit is {MOST_CELLS}. Give fewer factors or levels.")
    return design


def _levels(kind: str, factors: Factors | None) -> dict[str, list[object]]:
    if not isinstance(factors, Mapping | None):
        raise UserError(f"{kind} is {factors!r}. Give each factor's levels, as in {{'side_task': ['none', 'phone']}}.")
    levels = {key: [cell[key] for cell in full_grid({key: values})] for key, values in (factors or {}).items()}
    if single := [key for key, values in levels.items() if len(values) < 2]:
        raise UserError(f"The factor {single[0]} has one level. Give two or more, or hold it fixed with --set.")
    return levels
