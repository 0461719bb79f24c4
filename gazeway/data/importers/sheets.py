"""A file as a table of cells under its headings, whatever its encoding, separator or title."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import charset_normalizer
import pandas as pd
import pyarrow as pa

from gazeway.core.errors import UserError
from gazeway.data.importers.mapping import ImportMapping
from gazeway.data.importers.names import UNITS, known_column, plain

SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".parquet")
MAX_FILE_BYTES = 2_000_000_000
MAX_COLUMNS = 5_000
VTTI_HEADINGS = ("trial", "start_frame", "end_frame", "vtti_frames", "area")
_SEPARATORS = ",;\t| "
_HEADER_LINES = 200  # the header is among this many first lines


@dataclass
class Sheet:
    """The rows of one file or worksheet, indexed by their numbers there. Cells are text, except from Parquet."""

    name: str
    stem: str  # stands in for the driver or the trial where no column names them
    cells: pd.DataFrame
    separator: str | None = None
    notes: list[str] = field(default_factory=list)  # what the user should know of how it was read
    areas: dict[str, str] = field(default_factory=dict)  # theirs: ours, for the names that it holds

    def error(self, message: str, row: object = None) -> UserError:
        return UserError(f"{self.name}{'' if row is None else f', row {row}'}: {message}")

    def heading(self, name: str) -> str | None:
        """The heading that is `name`, apart from letter case and punctuation."""
        if name in self.cells:
            return name
        return next((heading for heading in self.cells if plain(heading) == plain(name)), None)


def read_sheets(path: Path, stem: str, mapping: ImportMapping) -> list[Sheet]:
    _check_size(path, path.stat().st_size)
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        sheets = [_parquet(path, stem)]
    elif suffix in (".xlsx", ".xlsm"):
        sheets = _workbook(path, stem, mapping)
    else:
        sheets = [_text(path, stem, mapping)]
    for sheet in sheets:
        if sheet.cells.empty:
            raise sheet.error("there are no rows under the header.")
    return sheets


def _check_size(path: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise UserError(
            f"{path} holds more than {MAX_FILE_BYTES / 1e9:g} GB. Split it, into one file a driver for one."
        )


def _parquet(path: Path, stem: str) -> Sheet:
    try:
        cells = pd.read_parquet(path)
    except (OSError, pa.ArrowException) as error:
        raise UserError(f"{path} is cut short or is not a Parquet file. Save it again.") from error
    cells = cells.reset_index(drop=not any(cells.index.names)).rename(columns=str)
    for name in cells.select_dtypes(exclude="number"):
        cells[name] = cells[name].astype("string").fillna("").str.strip()
    return Sheet(str(path), stem, cells.set_axis(cells.index + 1))


def _workbook(path: Path, stem: str, mapping: ImportMapping) -> list[Sheet]:
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not concern us
            grids = pd.read_excel(path, sheet_name=None, header=None, dtype="string", na_filter=False)
    except (zipfile.BadZipFile, KeyError, SyntaxError, pd.errors.OptionError) as error:
        raise UserError(f"{path} is cut short or is not an Excel workbook. Save it again.") from error
    found = {name: _header(grid[:_HEADER_LINES].to_numpy().tolist(), mapping) for name, grid in grids.items()}
    if not (filled := [name for name, grid in grids.items() if not grid.empty]):
        raise UserError(f"{path} is empty.")
    chosen = [name for name in filled if found[name][0][0] > 1] or filled[:1]
    sheets = []
    for name in chosen:
        row = found[name][1]
        cells = _under_header(grids[name][row:], row)
        sheets.append(Sheet(f"{path}, sheet {name}", stem if len(chosen) == 1 else f"{stem}/{name}", cells))
    sheets[0].notes += [
        f"The sheet {name!r} has no known columns and is left out." for name in filled if name not in chosen
    ]
    return sheets


def _text(path: Path, stem: str, mapping: ImportMapping) -> Sheet:
    match = charset_normalizer.from_path(path).best()
    if match is None or "\0" in (text := str(match).replace("\r\r\n", "\n").lstrip("\ufeff")):
        raise UserError(f"{path} is not a table that can be read. Save it as CSV, TSV, .xlsx or Parquet.")
    if not text.strip():
        raise UserError(f"{path} is empty.")
    lines = text[:1_000_000].replace("\r\n", "\n").replace("\r", "\n").split("\n")[:_HEADER_LINES]
    options = {mark: _header((_split(line, mark) for line in lines), mapping) for mark in _SEPARATORS}
    separator = max(options, key=lambda mark: options[mark][0])
    (_, width), row = options[separator]
    if width > MAX_COLUMNS:
        raise UserError(f"{path} has more than {MAX_COLUMNS} columns. Save it with those that you need.")
    stream = io.StringIO(text, newline=None)
    for _ in range(row):
        stream.readline()
    try:
        grid = pd.read_csv(
            stream,
            sep=separator,
            names=range(len(_split(lines[row], separator)) + 1),  # one more, for a separator that ends each row
            dtype="string",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise UserError(f"{path}: {cause}, counting from the header. Mend that row's separators or quotes.") from error
    sheet = Sheet(str(path), stem, _under_header(grid.iloc[:, :-1], row), separator)
    surplus = grid.iloc[:, -1].str.strip().ne("") & ~grid[0].str.startswith("#")
    if surplus.any():
        message = f"there are more cells than headings. Put quotes round a cell that holds {separator!r}."
        raise sheet.error(message, surplus.argmax() + row + 1)
    return sheet


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True), [])


def _header(rows: Iterable[Sequence[str]], mapping: ImportMapping) -> tuple[tuple[int, int], int]:
    """The first row with the most known names: (how many, its width), and its position."""
    mapped = {plain(name) for theirs in mapping.columns.values() for name in (theirs, *theirs.split("+"))}
    best = (0, 0), 0
    for position, row in enumerate(rows):
        cells = [cell.strip() for cell in row if cell.strip()][: MAX_COLUMNS + 1]
        if _is_vtti(cells):
            return (len(cells), len(cells)), position
        known = sum(bool(known_column(cell)) or plain(cell) in mapped or plain(cell)[:6] == "aoihit" for cell in cells)
        if known > best[0][0] or (not best[0][0] and len(cells) > best[0][1]):
            best = (known, len(cells)), position
        elif best[0][0] > 1 and sum(cell[-1].isdigit() for cell in cells) > 1:  # the data have begun
            break
    return best


def _is_vtti(cells: Sequence[str]) -> bool:
    """VTTI's glance files have no header: epoch, first frame, last frame, frames, place."""
    if len(cells) != len(VTTI_HEADINGS) or not all(cell.isdecimal() and len(cell) < 12 for cell in cells[:4]):
        return False
    return int(cells[2]) - int(cells[1]) + 1 == int(cells[3]) and not cells[4].isdecimal()


def _under_header(grid: pd.DataFrame, row: int) -> pd.DataFrame:
    """The filled rows of a grid that begins with its header, which is at position `row` of the file."""
    grid = grid.apply(lambda column: column.str.strip()).set_axis(pd.RangeIndex(len(grid)) + row + 1)
    grid = grid.loc[:, grid.ne("").any()]
    if grid.empty:
        return grid
    headings = grid.iloc[0].tolist()
    if _is_vtti(headings):
        headings = list(VTTI_HEADINGS)
    filled = grid.ne("").sum(axis=1)
    comment = grid.iloc[:, 0].str.startswith("#") & (filled < len(headings))
    cells = grid[(filled > 0) & ~comment & grid.ne(headings).any(axis=1)]
    if len(cells) and any(cell.strip("()[]") in UNITS["time"] for cell in cells.iloc[0]) and _has_no_digits(cells):
        units = [cell.strip("()[]") for cell in cells.iloc[0]]
        headings = [f"{name} ({unit})" if unit else name for name, unit in zip(headings, units, strict=True)]
        cells = cells.iloc[1:]
    return cells.set_axis(headings, axis=1).loc[:, [bool(name) for name in headings]]


def _has_no_digits(cells: pd.DataFrame) -> bool:
    return not any(cell[:1].isdigit() for cell in cells.iloc[0])
