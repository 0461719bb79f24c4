"""Numeric settings, declared once on a record: kernels read the record, and users' files are checked against it."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from gazeway.core.records import Array, Record

LARGEST = 1e6


def _setting(default: float, meaning: str, standing: str, low: float, high: float) -> Any:
    return Field(default, description=meaning, json_schema_extra={"standing": standing}, ge=low, le=high)


def assumed(default: float, meaning: str, low: float = 0, high: float = LARGEST) -> Any:
    return _setting(default, meaning, "assumed", low, high)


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
