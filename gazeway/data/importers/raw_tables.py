"""A file or worksheet as cells under their headings, and the account of what became of it."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from gazeway.core.errors import UserError
from gazeway.data.importers.names import plain, split_unit


class NotARecording(UserError):
    """A file with nothing to import. Named by the user it is an error; found in a folder it is listed as not read."""

    def __init__(self, source: "Source", reason: str) -> None:
        super().__init__(f"{source.label}: {reason}")
        self.reason = reason

    def __reduce__(self) -> tuple[Any, ...]:
        return UserError, self.args


@dataclass(eq=False)
class Source:
    """A file or worksheet, and how it was read."""

    label: str  # as messages name it
    path: PurePosixPath  # within the folder that was given; an archive counts as a folder
    sheet: str | None = None
    in_folder: bool = False  # found there, and not named by the user
    layout: str = ""
    columns: dict[str, str] = field(default_factory=dict)  # ours: theirs
    units: dict[str, str] = field(default_factory=dict)  # our column: the unit that it was read in
    assumed: list[str] = field(default_factory=list)  # the columns whose unit nothing states
    inferred: list[str] = field(default_factory=list)  # those whose unit follows from another column
    overruled: list[str] = field(default_factory=list)  # those whose stated unit an option replaced
    areas: dict[str, str] = field(default_factory=dict)  # theirs: ours
    labels: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # columns carried along as they are
    notes: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # rows, columns and people, each with the reason

    @property
    def name(self) -> str:
        return f"{self.path}, sheet {self.sheet}" if self.sheet else str(self.path)

    def matches(self, pattern: str) -> bool:
        """Whether a pattern such as `car.csv`, `*_gaze*` or `pilot` is the file, its sheet, or a folder above it."""
        path = f"/{self.path}/{self.sheet or ''}/".casefold()
        return any(
            fnmatchcase(path, f"*/{pattern.casefold().strip('/')}{end}/*") for end in ("", self.path.suffix.lower())
        )

    def error(self, message: str, row: object = None) -> UserError:
        return UserError(f"{self.label}{'' if row is None else f', row {row}'}: {message}")

    def leave_out(self, rows: pd.Index, reason: str) -> None:
        if len(rows):
            count = f"Row {rows[0]}" if len(rows) == 1 else f"{len(rows):,} rows from row {rows.min()}"
            self.left_out.append(f"{count}: {reason}.")

    def describe(self) -> dict[str, Any]:
        """Its entry in the manifest."""
        fields = ("layout", "columns", "units", "assumed", "areas", "labels", "kept", "notes")
        return {"file": self.name} | {name: getattr(self, name) for name in fields}


@dataclass
class RawTable:
    """Rows indexed by their numbers in the file. Cells are text, except for the numbers of Parquet and DataFrames."""

    source: Source
    cells: pd.DataFrame
    separator: str | None = None
    decimal: str | None = None  # the mark, where the user gave it
    usual_decimal: str | None = None  # the mark that the file's first rows show
    units: dict[str, str] = field(default_factory=dict)  # heading: a unit that follows from the layout
    used: set[str] = field(default_factory=set)  # headings that were read into other columns

    def error(self, message: str, row: object = None) -> UserError:
        return self.source.error(message, row)

    def heading(self, *names: str) -> str | None:
        """The heading that is the first of `names` found, apart from letter case, punctuation and a unit."""
        headings = self.cells.columns.tolist()
        for name in names:
            found = [heading for heading in headings if heading == name]
            found = found or [heading for heading in headings if plain(heading) == plain(name) != ""]
            if found := found or [heading for heading in headings if split_unit(heading)[0] == plain(name) != ""]:
                return str(found[0])
        return None

    def needed(self, *names: str) -> str:
        """The same, for a column that its layout cannot do without."""
        if not (heading := self.heading(*names)):
            raise self.error(f"the column {names[0]!r} is missing. Export the recording again with it.")
        self.used.add(heading)
        return heading

    def keep_rows(self, kept: pd.Series, reason: str) -> None:
        if not kept.all():
            self.source.leave_out(self.cells.index[~kept], reason)
            self.cells = self.cells[kept]
