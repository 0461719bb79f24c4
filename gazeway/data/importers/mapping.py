"""How a user's columns, units and area names map to ours, given as options or saved as a small TOML file."""

import json
import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from gazeway.core.errors import UserError, check_choice
from gazeway.data.areas import GAZE_AREAS
from gazeway.data.importers.names import IGNORED_AREA, OUR_COLUMNS, UNITS, UNKNOWN_AREA

MAPPING_FILE = "gazeway-mapping.toml"
FORMAT_VERSION = 1


class ImportMapping(BaseModel, frozen=True):
    frame_rate: float | None = Field(None, gt=0, le=10_000)  # Hz
    decimal: Literal["point", "comma"] | None = None
    seat: Literal["left", "right"] | None = None  # the driver's side; given, it has gaze angles classified into areas
    min_confidence: float | None = Field(None, ge=0, le=1)  # gaze with less counts as lost
    labels: list[str] = []  # further columns that go to `truth`
    columns: dict[str, str] = {}  # ours: theirs
    units: dict[str, str] = {}  # our column: their unit; a leading minus reverses the sign
    areas: dict[str, str] = {}  # theirs: ours

    def as_toml(self) -> str:
        def lines(values: dict[str, Any]) -> list[str]:
            return [" = ".join(json.dumps(item, ensure_ascii=False) for item in pair) for pair in values.items()]

        given = {"format_version": FORMAT_VERSION} | self.model_dump(exclude_defaults=True)
        text = [f"{key} = {json.dumps(value)}" for key, value in given.items() if not isinstance(value, dict)]
        for name, section in given.items():
            if isinstance(section, dict):
                text += ["", f"[{name}]", *lines(section)]
        return "\n".join(text) + "\n"


def make_mapping(file: Path | None, options: dict[str, Any]) -> ImportMapping:
    """The mapping in `file`, if any, with `options` laid over it."""
    values = _read(file) if file else {}
    for key, value in options.items():
        if isinstance(value, dict) and isinstance(values.get(key), dict):
            values[key] |= value
        elif value is not None:
            values[key] = value
    try:
        return _checked(values)
    except UserError as error:
        raise UserError(f"{file}: {error}" if file else str(error)) from None


def _read(file: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise UserError(f"{file} cannot be read as a mapping file: {error}.") from error
    if (version := values.pop("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise UserError(f"{file} has format version {version}; this Gazeway reads {FORMAT_VERSION}. Upgrade Gazeway.")
    return values


def _checked(values: dict[str, Any]) -> ImportMapping:
    for key in values:
        check_choice("import option", key, ImportMapping.model_fields)
    try:
        mapping = ImportMapping(**values)
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(f"{'.'.join(map(str, first['loc']))} = {first['input']!r}: {first['msg']}.") from None
    for ours, theirs in mapping.columns.items():
        if ours not in OUR_COLUMNS and theirs in OUR_COLUMNS:
            raise UserError(f"Our name for a column comes first: write --column {theirs}={ours}.")
        check_choice("column", ours, OUR_COLUMNS)
    for ours, unit in mapping.units.items():
        check_choice("column with a unit", ours, UNITS)
        check_choice(f"unit of {ours}", unit.removeprefix("-"), UNITS[ours])
    for ours in mapping.areas.values():
        check_choice("area", ours, (*GAZE_AREAS, UNKNOWN_AREA, IGNORED_AREA))
    return mapping
