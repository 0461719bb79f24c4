"""Which trial came closest to harm. A manifest keeps the answer, so that finding it reads no table."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from gazeway.core.records import Array
from gazeway.data.schemas import KEYS

_DANGER = {"collided": 1, "impact_speed": 1, "min_ttc": -1, "event_start": 0}  # in order of weight; 0: merely present


def most_critical(trials: pa.Table) -> dict[str, Any]:
    """The hardest collision, else the least time to collision, else the first with a conflict, else the first."""
    ranks = np.array([_rank(trials, name, sign) for name, sign in _DANGER.items()])
    row = int(np.lexsort(-ranks[::-1])[0])
    return {"key": [trials[key][row].as_py() for key in KEYS], "rank": ranks[:, row].tolist()}


def worst_of(candidates: Iterable[dict[str, Any]]) -> list[Any] | None:
    """The (driver, trial) among several results of `most_critical`."""
    return max(candidates, key=lambda each: each["rank"], default={"key": None})["key"]


def _rank(trials: pa.Table, name: str, sign: int) -> Array:
    try:
        values = trials[name].cast(pa.float64()).to_numpy()
    except (KeyError, pa.ArrowException):
        values = np.full(len(trials), np.nan)
    return np.where(np.isfinite(values), sign * values, 0.0 if name == "collided" else -1e9)
