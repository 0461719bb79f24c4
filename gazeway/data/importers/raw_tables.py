"""A file as a table of cells under its headings, whatever its encoding, separator or title."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gazeway.core.errors import UserError
from gazeway.data.importers.mapping import ImportMapping
from gazeway.data.importers.names import ALL_UNITS, MISSING, known_column, plain, split_unit

SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".parquet")
MAX_FILE_BYTES = 2_000_000_000
MAX_COLUMNS = 5_000
VTTI_HEADINGS = ("trial", "start_frame", "end_frame", "vtti_frames", "area")
_SEPARATORS = ",;\t| "
_ASIDE = r"(?i)^(# |```|(grand )?totals?:?$|sum:?$)"  # how a row that holds no data begins
_HEADER_LINES = 200  # the header is among this many first lines


@dataclass
class RawTable:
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


def read_raw_tables(path: Path, stem: str, mapping: ImportMapping) -> list[RawTable]:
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


def _parquet(path: Path, stem: str) -> RawTable:
    try:
        cells = pd.read_parquet(path)
    except (OSError, pa.ArrowException) as error:
        raise UserError(f"{path} is cut short or is not a Parquet file. Save it again.") from error
    cells = cells.reset_index(drop=not any(cells.index.names)).rename(columns=str)
    for name in cells.select_dtypes(exclude="number"):
        cells[name] = cells[name].astype("string").fillna("").str.strip()
    return RawTable(str(path), stem, cells.set_axis(cells.index + 1))


def _workbook(path: Path, stem: str, mapping: ImportMapping) -> list[RawTable]:
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not concern us
            grids = pd.read_excel(path, sheet_name=None, header=None, dtype="string", na_filter=False)
    except (zipfile.BadZipFile, KeyError, SyntaxError, pd.errors.OptionError) as error:
        raise UserError(f"{path} is cut short or is not an Excel workbook. Save it again.") from error
    grids = {name: grid.fillna("#ERROR") for name, grid in grids.items()}
    found = {name: _header(grid[:_HEADER_LINES].to_numpy().tolist(), mapping) for name, grid in grids.items()}
    if not (filled := [name for name, grid in grids.items() if not grid.empty]):
        raise UserError(f"{path} is empty.")
    chosen = [name for name in filled if found[name][0][0] > 1] or filled[:1]
    sheets = []
    for name in chosen:
        row = found[name][1]
        cells = _under_header(grids[name][row:], row)
        sheets.append(RawTable(f"{path}, sheet {name}", stem if len(chosen) == 1 else f"{stem}/{name}", cells))
    sheets[0].notes += [
        f"The sheet {name!r} has no known columns and is left out." for name in filled if name not in chosen
    ]
    return sheets


def _text(path: Path, stem: str, mapping: ImportMapping) -> RawTable:
    match = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None or b"\0" in (text := str(match).lstrip("\ufeff").encode()):
        raise UserError(f"{path} is not a table that can be read. Save it as CSV, TSV, .xlsx or Parquet.")
    del match
    if not text or text.isspace():
        raise UserError(f"{path} is empty.")
    text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    lines = text[:1_000_000].decode(errors="ignore").split("\n")[:_HEADER_LINES]
    separator, row = _separator_and_header(lines, mapping)
    if (width := len(_split(lines[row], separator))) > MAX_COLUMNS:
        raise UserError(f"{path} has more than {MAX_COLUMNS} columns. Save it with those that you need.")
    stream = io.BytesIO(text)
    stream.seek(sum(len(line.encode()) + 1 for line in lines[:row]))
    try:
        grid = pd.read_csv(
            stream,
            sep=separator,
            names=range(width + 1),  # one more, for a separator that ends each row
            dtype="string[pyarrow]",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise UserError(f"{path}: {cause}, counting from the header. Mend that row's separators or quotes.") from error
    sheet = RawTable(str(path), stem, _under_header(grid.iloc[:, :-1], row), separator)
    surplus = grid.iloc[:, -1].str.strip().ne("") & ~grid[0].str.startswith("#")
    if surplus.any():
        message = f"there are more cells than headings. Put quotes round a cell that holds {separator!r}."
        raise sheet.error(message, surplus.argmax() + row + 1)
    return sheet


def _separator_and_header(lines: list[str], mapping: ImportMapping) -> tuple[str, int]:
    """The separator that brings out the most known names, and the line that holds them."""
    found: dict[str, tuple[tuple[int, int], int]] = {}
    for mark in _SEPARATORS:
        if mark == " " and max(found.values())[0][0] > 1:  # spaces separate cells only where nothing else does
            break
        found[mark] = _header((_split(line, mark) if mark in line else [line[:50]] for line in lines), mapping)
    separator = max(found, key=lambda mark: found[mark][0])
    return separator, found[separator][1]


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True), [])


def _header(rows: Iterable[Sequence[str]], mapping: ImportMapping) -> tuple[tuple[int, int], int]:
    """The first row with the most known names: (how many, its width), and its position."""
    mapped = {plain(name) for theirs in mapping.columns.values() for name in (theirs, *theirs.split("+"))}
    best = (0, 0), 0
    for position, row in enumerate(rows):
        cells = [cell.strip() for cell in row if cell.strip()][: MAX_COLUMNS + 1]
        if best[0][0] < 2 and _is_vtti(cells):
            return (len(cells), len(cells)), position
        known = sum(bool(known_column(cell)) or plain(cell) in mapped or plain(cell)[:6] == "aoihit" for cell in cells)
        if known > best[0][0] or (not best[0][0] and len(cells) > best[0][1]):
            best = (known, len(cells)), position
        elif best[0][0] > 1 and sum(cell[-1].isdigit() for cell in cells) > 1:  # the data have begun
            break
    return best


def _is_vtti(cells: Sequence[str]) -> bool:
    """VTTI's glance files have no header: epoch, first frame, last frame, frames, place."""
    return [bool(re.fullmatch(r"\d[\d.,E+]*", cell)) for cell in cells] == [True, True, True, True, False]


def _under_header(grid: pd.DataFrame, row: int) -> pd.DataFrame:
    """The rows of data in a grid that begins with its header, which is at position `row` of the file."""
    columns = [pc.utf8_trim_whitespace(pa.array(grid[name], pa.large_string())) for name in grid]
    columns = [column for column in columns if pc.any(pc.not_equal(column, "")).as_py()]
    if not columns:
        return pd.DataFrame()
    first = [column[0].as_py() for column in columns]
    headings = list(VTTI_HEADINGS) if _is_vtti(first) else [unicodedata.normalize("NFKC", name) for name in first]
    filled = sum(np.asarray(pc.not_equal(column, "")) for column in columns)
    aside = np.asarray(pc.match_substring_regex(columns[0], _ASIDE))
    remark = np.asarray(pc.match_substring_regex(columns[0], "^#")) & (filled == 1)
    kept = (filled > 0) & ~aside & ~remark
    if not _is_vtti(first):  # the header recurs where files were joined
        kept &= sum(np.asarray(pc.not_equal(column, name)) for column, name in zip(columns, first, strict=True)) > 0
    if kept.any():
        under = [column[kept.argmax()].as_py().strip("()[]").casefold() for column in columns]
        if all(cell in ALL_UNITS or cell in MISSING for cell in under):
            kept[kept.argmax()] = False
            headings = [
                f"{name} ({unit})" if unit in ALL_UNITS and not split_unit(name)[1] else name
                for name, unit in zip(headings, under, strict=True)
            ]
    named = [position for position, name in enumerate(headings) if name]
    cells = pa.table(columns, list(map(str, range(len(columns))))).select(named).filter(kept)
    frame = cells.to_pandas(types_mapper=lambda _: pd.StringDtype("pyarrow"), use_threads=False)
    frame.index = np.flatnonzero(kept) + row + 1
    frame.columns = [headings[position] for position in named]
    return frame
