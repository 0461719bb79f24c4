"""How a user's columns, units, clocks and areas map to ours, given as options or saved as a small TOML file."""

import tomllib
from pathlib import Path
from typing import Any, Literal, Self

import tomli_w
from pydantic import BaseModel, Field, FiniteFloat, ValidationError, field_validator, model_validator

from gazeway.core.errors import UserError, check_choice, unknown
from gazeway.data.areas import GAZE_AREAS
from gazeway.data.importers.geometry import parse_screen
from gazeway.data.importers.names import CHANNELS, NOT_AREAS, OUR_COLUMNS
from gazeway.data.importers.raw_tables import Source
from gazeway.data.importers.units import UNITS, factor

MAPPING_FILE = "gazeway-mapping.toml"
FORMAT_VERSION = 1

_SCOPED = ("columns", "units", "missing")

Point = tuple[FiniteFloat, FiniteFloat]


class OwnArea(BaseModel, frozen=True, extra="forbid"):
    """One of the user's areas."""

    area: str  # ours, which stands for it in simulation
    road: bool | None = None  # by default as ours is
    column: str | None = None  # of 0 and 1
    box: tuple[Point, Point] | None = None  # two opposite corners
    polygon: list[Point] | None = Field(default=None, min_length=3)
    unit: Literal["deg", "px", "fraction"] = "deg"  # of the corners: (yaw, pitch), or (x, y) from the top left

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(each is not None for each in (self.column, self.box, self.polygon)) > 1:
            raise ValueError("give only one of column, box and polygon")
        return self

    @property
    def corners(self) -> list[Point] | None:
        if not self.box:
            return self.polygon
        (left, top), (right, bottom) = self.box
        return [(left, top), (right, top), (right, bottom), (left, bottom)]


class ImportMapping(BaseModel, frozen=True, coerce_numbers_to_str=True):
    """The options of an import. `docs/your-own-data.md` describes each."""

    skip: list[str] = []  # patterns of files
    names: str | None = None  # the pattern of a file's path, such as {driver}_{trial}.csv
    only: dict[str, str] = {}  # their column: the value of the rows to read
    columns: dict[str, str] = {}  # ours: theirs
    labels: list[str] = []  # further columns that go to `truth`
    units: dict[str, str] = {}  # our column: their unit
    missing: dict[str, FiniteFloat | Literal["none"]] = {}  # our column: the value that stands for missing
    decimal: Literal["point", "comma"] | None = None
    frame_rate: float | None = Field(None, gt=0, le=10_000)  # Hz
    align: Literal["starts", "clock"] | None = None
    align_on: list[str] = []  # an event that each file of a trial marks: NAME, COLUMN or COLUMN=VALUE
    offsets: dict[str, FiniteFloat] = {}  # a pattern of files: s to add to their times
    areas: dict[str, str | OwnArea] = {}  # theirs: ours
    seat: Literal["left", "right"] | None = None  # the driver's side; given, it has gaze angles classified into areas
    min_confidence: float | None = Field(None, ge=0, le=1)  # gaze with less counts as lost
    screen: str | None = None
    gaze_vector: tuple[str, str, str] | None = None  # their columns that point ahead, left and up
    gaze_frame: Literal["cabin", "head"] | None = None
    ahead: Point | None = None  # the recorded yaw and pitch, in degrees, that are straight ahead

    @field_validator("skip", "labels", "align_on", mode="before")
    @classmethod
    def _one_or_several(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @field_validator("gaze_vector", "ahead", mode="before")
    @classmethod
    def _split_at_commas(cls, value: Any) -> Any:
        return [part.strip() for part in value.split(",")] if isinstance(value, str) else value

    @field_validator("areas", mode="before")
    @classmethod
    def _read_areas(cls, areas: Any) -> Any:
        return {name: _own_area(name, area) for name, area in areas.items()} if isinstance(areas, dict) else areas

    @property
    def own_areas(self) -> dict[str, OwnArea]:
        return {name: OwnArea(area=area) if isinstance(area, str) else area for name, area in self.areas.items()}

    def for_file(self, source: Source) -> Self:
        """The options of one file. A key such as `car.csv:time` holds for the files that match, over a plain `time`."""

        def resolved(entries: dict[str, Any]) -> dict[str, Any]:
            scoped = [(*split_scope(key), value) for key, value in entries.items()]
            general = {name: value for pattern, name, value in scoped if not pattern}
            return general | {name: value for pattern, name, value in scoped if pattern and source.matches(pattern)}

        return self.model_copy(update={option: resolved(getattr(self, option)) for option in _SCOPED})

    def patterns(self) -> list[str]:
        """Those of files, in all the options that are for some files alone."""
        scopes = (split_scope(key)[0] for option in _SCOPED for key in getattr(self, option))
        return [*filter(None, scopes), *self.offsets]

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def as_toml(self) -> str:
        return tomli_w.dumps({"format_version": FORMAT_VERSION} | self.given())


def split_scope(key: str) -> tuple[str, str]:
    """The pattern of files in a key such as `car.csv:time`, or none, and our column."""
    pattern, _, ours = key.rpartition(":")
    return pattern, ours


def _own_area(name: str, area: Any) -> Any:
    """`instruments:road` is short for a table with `area` and `road`."""
    if isinstance(area, str) and ":" in area:
        ours, _, side = area.partition(":")
        check_choice("kind of area", side, ("road", "off-road"))
        return OwnArea(area=ours, road=side == "road")
    try:
        return OwnArea(**area) if isinstance(area, dict) else area
    except ValidationError as error:
        raise UserError(f"{name}: {_first_fault(error)}") from None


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


def _first_fault(error: ValidationError) -> str:
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"][:2]))
    if first["type"] == "value_error":
        return f"{place}: {first['ctx']['error']}".removeprefix(": ").rstrip(".") + "."
    return f"{place} = {first['input']!r}: {first['msg']}."


def _checked(values: dict[str, Any]) -> ImportMapping:
    for key in values:
        check_choice("import option", key, ImportMapping.model_fields)
    try:
        mapping = ImportMapping(**values)
    except ValidationError as error:
        raise UserError(_first_fault(error)) from None
    for key, theirs in mapping.columns.items():
        ours = split_scope(key)[1]
        if ours not in OUR_COLUMNS and theirs in OUR_COLUMNS:
            raise UserError(f"Our name for a column comes first: write --column {theirs}={key}.")
        check_choice("column", ours, OUR_COLUMNS)
    for key, unit in mapping.units.items():
        ours = split_scope(key)[1]
        check_choice("column with a unit", ours, UNITS)
        if factor(ours, unit) is None:
            raise unknown(f"unit of {ours}", unit, UNITS[ours])
    for key in mapping.missing:
        check_choice("column with a code for missing", split_scope(key)[1], CHANNELS)
    for own in mapping.own_areas.values():
        check_choice("area", own.area, (*GAZE_AREAS, *NOT_AREAS))
    if mapping.screen:
        parse_screen(mapping.screen)
    if mapping.align and mapping.align_on:
        raise UserError("--align and --align-on are two ways to align files. Give one.")
    return mapping
