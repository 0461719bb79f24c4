"""Numeric settings, declared once on a record: kernels read the record, and users' files are checked against it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import Field

from gazeway.core.errors import UserError
from gazeway.core.records import Array, Record

LARGEST = 1e6


def _setting(default: float, meaning: str, standing: str, low: float, high: float, **extra: Any) -> Any:
    return Field(default, description=meaning, json_schema_extra={"standing": standing, **extra}, ge=low, le=high)


def assumed(
    default: float, meaning: str, low: float = 0, high: float = LARGEST, *, within: tuple[float, float] | None = None
) -> Any:
    """A setting that no figure pins down. A user may set it from `low` to `high`, and it plausibly lies `within`."""
    if within is None:
        return _setting(default, meaning, "assumed", low, high)
    if not low <= within[0] <= default <= within[1] <= high:
        raise UserError(f"The plausible range {within} must hold the default, {default}, and lie in {low} to {high}.")
    return _setting(default, meaning, "assumed", low, high, plausible=list(within))


def published(default: float, meaning: str, source: str, low: float = 0, high: float = LARGEST) -> Any:
    return _setting(default, meaning, f"published: {source}", low, high)


def fitted(default: float, meaning: str, target: str, low: float = 0, high: float = LARGEST) -> Any:
    return _setting(default, meaning, f"fitted: {target}", low, high)


def fields_of(record: type[Record]) -> dict[str, Any]:
    """The record's settings as field definitions for `pydantic.create_model`."""
    return {name: (kind, getattr(record, name)) for name, kind in record.__annotations__.items()}


def pack(record: type[Record], values: Mapping[str, Any]) -> Array:
    """An array of one record, filled from `values` by name."""
    packed = record.zeros(1)
    packed[0] = tuple(values[name] for name in record.__annotations__)
    return packed


def plausible_ranges(record: type[Record]) -> dict[str, tuple[float, float]]:
    """The lowest and highest plausible value of each assumed setting that states them."""
    extras = {name: getattr(record, name).json_schema_extra for name in record.__annotations__}
    return {name: tuple(extra["plausible"]) for name, extra in extras.items() if "plausible" in extra}


def draw_assumed(record: type[Record], count: int, seed: int = 0) -> list[dict[str, float]]:
    """Sets of assumed settings that together cover their plausible ranges, as a Latin hypercube.

    A range that starts above 0 is covered evenly in its logarithm, and any other evenly. Each setting has its own
    random stream, so a new range changes no other setting's draws.

    Parameters
    ----------
    record
        The record that declares the settings.
    count
        How many sets to draw.
    seed
        Picks the sets.

    Returns
    -------
    list of dict
        Each holds a value for every setting of `plausible_ranges`.

    Examples
    --------
    >>> from gazeway.agents.parameters import Parameters
    >>> all(0 <= each["habituation"] <= 0.03 for each in draw_assumed(Parameters, 8))
    True
    """
    sets: list[dict[str, float]] = [{} for _ in range(count)]
    for name, (low, high) in plausible_ranges(record).items():
        generator = np.random.default_rng([seed, *name.encode()])
        shares = (generator.permutation(count) + generator.random(count)) / count
        values = low * (high / low) ** shares if low > 0 else low + (high - low) * shares
        for drawn, value in zip(sets, values, strict=True):
            drawn[name] = float(f"{value:.3g}")
    return sets
