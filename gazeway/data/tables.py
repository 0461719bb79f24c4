"""Arrow tables whose rows are grouped by trial, in the order of their keys."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gazeway.core.records import Array
from gazeway.data.areas import AREAS, GAZE_AREAS
from gazeway.data.objects import OBJECT_KINDS
from gazeway.data.schemas import KEYS

Name: TypeAlias = int | str
Key: TypeAlias = tuple[Name, Name]

_OBJECT_NAMES = {"area": AREAS, "kind": OBJECT_KINDS}
_NAMES: dict[str, dict[str, tuple[str, ...]]] = {
    "samples": {"area": GAZE_AREAS},
    "glances": {"area": GAZE_AREAS},
    "truth": {"area": GAZE_AREAS},
    "objects": _OBJECT_NAMES,
    "traffic": _OBJECT_NAMES,
}
_ALWAYS = {
    "trials": {},
    "glances": {"start": pa.float64(), "end": pa.float64(), "area": pa.string()},
    "events": {"time": pa.float64(), "kind": pa.string()},
}


def empty_table(name: str) -> pa.Table:
    return pa.schema(dict.fromkeys(KEYS, pa.int64()) | _ALWAYS.get(name, {"time": pa.float64()})).empty_table()


def in_key_order(rows: pd.DataFrame | pa.Table) -> pa.Table:
    """`rows` as an Arrow table sorted by driver and trial. The rows of a trial keep their order."""
    if isinstance(rows, pd.DataFrame):
        rows = pa.Table.from_pandas(rows, preserve_index=False, nthreads=1).replace_schema_metadata()
    for key in KEYS:
        if pa.types.is_dictionary(kind := rows[key].type):
            rows = rows.set_column(rows.column_names.index(key), key, rows[key].cast(kind.value_type))
    keys, _ = _runs(rows)
    return rows if keys == sorted(set(keys)) else rows.sort_by([(key, "ascending") for key in KEYS])


def trial_spans(rows: pa.Table) -> dict[Key, tuple[int, int]]:
    """The first row of each trial, and the row after its last."""
    keys, edges = _runs(rows)
    return dict(zip(keys, zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True), strict=True))


def to_frame(name: str, rows: pa.Table) -> pd.DataFrame:
    """A DataFrame whose areas and kinds are categoricals, with the codes that kernels use."""
    frame = (rows if len(rows) else rows.schema.empty_table()).to_pandas()  # Parquet keeps no names without rows
    for column, names in _NAMES.get(name, {}).items():
        if column in frame:
            frame[column] = frame[column].astype("category").cat.set_categories(names)
    return frame


def stacked_frame(name: str, pieces: Iterable[pa.Table], length: int) -> pd.DataFrame | None:
    """`to_frame` of tables laid end to end; None unless they have `length` rows in all, and numbers of one type.

    Each piece's numbers are copied into place before the next is read, so the table is never in memory twice.
    """
    numbers: dict[str, Array] = {}
    others: list[pa.Table] = []
    start = 0
    for piece in pieces:
        fields = [field for field in piece.schema if _fits_numpy(field)]
        if not others:
            order = piece.column_names
            first_fields = fields
            numbers = {field.name: np.empty(length, field.type.to_pandas_dtype()) for field in fields}
        if fields != first_fields or piece.column_names != order or start + len(piece) > length:
            return None
        for column, values in numbers.items():
            values[start : start + len(piece)] = piece[column].to_numpy()
        others.append(piece.drop_columns(list(numbers)))
        start += len(piece)
    if not others or start != length:
        return None
    columns = numbers | dict(to_frame(name, pa.concat_tables(others, promote_options="permissive")).items())
    return pd.DataFrame({column: columns[column] for column in order}, copy=False)


def _fits_numpy(field: pa.Field) -> bool:
    return bool(pa.types.is_floating(field.type) or (pa.types.is_integer(field.type) and not field.nullable))


def common_schema(schemas: Sequence[pa.Schema]) -> pa.Schema:
    """Every column of several tables. One that is text in any of them is text; whole numbers may become floats."""
    types: dict[str, list[pa.DataType]] = {}
    for field in (field for schema in schemas for field in schema):
        if field.type not in types.setdefault(field.name, []):
            types[field.name].append(field.type)

    def common(found: list[pa.DataType]) -> pa.DataType:
        are_numbers = all(pa.types.is_integer(each) or pa.types.is_floating(each) for each in found)
        return found[0] if len(found) == 1 else pa.float64() if are_numbers else pa.large_string()

    return pa.schema({name: common(found) for name, found in types.items()})


def conform(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    """`rows` with the schema's columns and types. A column that they lack is missing throughout."""
    present = set(rows.column_names)
    columns = [
        rows[field.name].cast(field.type, safe=False) if field.name in present else pa.nulls(len(rows), field.type)
        for field in schema
    ]
    return pa.table(columns, schema=schema)


def unite(tables: Sequence[pa.Table]) -> pa.Table:
    """The rows of tables whose columns may differ."""
    schema = common_schema([rows.schema for rows in tables])
    return pa.concat_tables([rows if rows.schema == schema else conform(rows, schema) for rows in tables])


def _runs(rows: pa.Table) -> tuple[list[Key], Array]:
    if not len(rows):
        return [], np.zeros(1, int)
    changes = pc.or_(*(pc.not_equal(rows[key][1:], rows[key][:-1]) for key in KEYS))
    starts = np.r_[0, np.flatnonzero(changes.to_numpy()) + 1]
    keys = zip(*(rows[key].take(starts).to_pylist() for key in KEYS), strict=True)
    return list(keys), np.r_[starts, len(rows)]
