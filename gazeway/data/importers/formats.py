"""A file as raw tables: text, an Excel workbook or Parquet, told apart by their first bytes."""

import codecs
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from copy import deepcopy

import chardet
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype

from gazeway.data.importers.delimited import first_lines, split_cells, split_line
from gazeway.data.importers.files import File, check_size
from gazeway.data.importers.headers import HEADER_LINES, Header, find_header, find_separator, under_header
from gazeway.data.importers.mapping import ImportMapping
from gazeway.data.importers.raw_tables import NotARecording, RawTable, Source
from gazeway.data.importers.values import TEXT

_SAMPLE = 1 << 17  # bytes
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# One Windows code page for each script. A few names cannot tell two Latin ones apart: Hélène would be Hélčne.
_ENCODINGS = (*_UNICODE, "cp1252", "cp1251", "cp932", "gb18030", "big5", "cp949")
_MARKS = {"point": ".", "comma": ",", None: None}

# Files that hold recordings but are no tables: how each begins, and what to do with it.
_OTHER_FORMATS = {
    rb"\*\* CONVERTED FROM|SR_RESEARCH": "it is an EyeLink recording (.asc or .edf), which is no table. Convert it to "
    "a sample or fixation report in SR Research's Data Viewer, or to CSV with pymovements or R's eyelinker.",
    rb"(?s).{0,200}<ANNOTATION_DOCUMENT": "it is ELAN's own file. In ELAN, export it as tab-delimited text.",
    rb"\xd0\xcf\x11\xe0": "it is an Excel 97 workbook, or has a password. Save it as .xlsx or CSV.",
    rb"MATLAB \d": "it is a MATLAB file. Save its table as CSV, with writetable.",
    rb"(?s).{257}ustar": "it is a tar archive. Unpack it.",
    rb"\s*(\{\s*\"|\[\s*[{\[])": "it is JSON, which is not read. If it is a recording, save it as CSV.",
}


def read_tables(file: File, mapping: ImportMapping) -> Iterator[RawTable | tuple[Source, NotARecording]]:
    """The file's table, or one for each worksheet. A worksheet without one comes with the reason."""
    source = file.source
    content = file.read()
    for beginning, advice in _OTHER_FORMATS.items():
        if re.match(beginning, content[:1000]):
            raise NotARecording(source, advice)
    if content.startswith(b"PAR1") or file.suffix == ".parquet":
        yield _parquet(source, content, mapping)
    elif file.suffix in (".xlsx", ".xlsm") or (content.startswith(b"PK\3\4") and file.suffix == ".xls"):
        yield from _workbook(source, content, mapping)
    else:
        content = _as_utf8(source, content)
        separator, header = find_separator(source, content, mapping)
        if _has_row_names(content, separator, header):
            content = f"row{separator}".encode() + content
            header = header._replace(cells=["row", *header.cells])
        columns = split_cells(source, content, separator, header.row, len(header.cells))
        del content
        yield under_header(source, header, columns, separator, _MARKS[mapping.decimal])


def frame_table(source: Source, frame: pd.DataFrame, mapping: ImportMapping) -> RawTable:
    cells = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True).rename(columns=str)
    if cells.empty:
        raise NotARecording(source, "there are no rows in it.")
    if cells.columns.has_duplicates:
        raise source.error(f"two columns are called {cells.columns[cells.columns.duplicated()][0]!r}. Rename one.")
    for name, column in list(cells.items()):
        if infer_dtype(column) == "bytes":
            source.left_out.append(f"The column {name!r}: it holds bytes.")
            del cells[name]
        elif column.dtype.kind not in "iuf":
            cells[name] = column.astype(TEXT).fillna("").str.strip()
    return RawTable(source, cells.set_axis(cells.index + 1), decimal=_MARKS[mapping.decimal])


def _as_utf8(source: Source, content: bytes) -> bytes:
    """The text in UTF-8, with lines that end in LF or CR LF. A large file that is so already is not copied."""
    found = chardet.detect(_telling_bytes(content), include_encodings=_ENCODINGS, max_bytes=_SAMPLE)
    if (encoding := found["encoding"]) is None:
        raise NotARecording(source, "it is not text. Save it as CSV, TSV, .xlsx or Parquet.")
    try:
        if encoding.lower().startswith("utf-8"):
            for _ in codecs.iterdecode(_stretches(content), encoding):  # to check it
                pass
        elif not content.isascii() or b"\0" in content:
            content = content.decode(encoding).encode()
    except UnicodeDecodeError:
        raise source.error(f"it begins as {encoding} text, and goes on as other. Save it as UTF-8.") from None
    if not encoding.lower().startswith("utf") and not content.isascii():
        source.notes.append(f"Its text is read as {encoding}. If a name looks wrong, save the file as UTF-8.")
    content = content.removeprefix(codecs.BOM_UTF8)
    if not content or content.isspace():
        raise NotARecording(source, "it is empty.")
    return re.sub(rb"\r+\n|\r", b"\n", content) if re.search(rb"\r[^\n]", content[:_SAMPLE]) else content


def _stretches(content: bytes) -> Iterator[bytes]:
    return (content[start : start + _SAMPLE] for start in range(0, len(content), _SAMPLE))


def _telling_bytes(content: bytes) -> bytes:
    """The first line, and once each the cells that are not ASCII: the numbers would drown the few accents."""
    if b"\0" in content[:_SAMPLE]:  # UTF-16, whose lines do not end in one byte
        return content[: 2 * _SAMPLE]
    first = _SAMPLE * next((number for number, stretch in enumerate(_stretches(content)) if not stretch.isascii()), 0)
    stop = content.find(b"\n", first + _SAMPLE) + 1 or len(content)
    lines = content[first:stop].splitlines()
    cells = (cell for line in lines[1:] if not line.isascii() for cell in re.split(rb"[,;\t]", line))
    return b"\n".join([*lines[:1], *dict.fromkeys(cell for cell in cells if not cell.isascii()), b""])


def _has_row_names(content: bytes, separator: str, header: Header) -> bool:
    """R's `write.table` numbers the rows, in a column without a heading."""
    lines = list(filter(None, first_lines(content, 4)[1:]))
    rows = [split_line(line, separator) for line in lines]
    expected = [([str(number)], len(header.cells) + 1) for number in range(1, len(rows) + 1)]
    is_numbered = [(row[:1], len(row)) for row in rows if row and row[-1]] == expected
    return is_numbered and len(rows) > 1 and header.row == 0 and (separator != "," or lines[0].startswith('"'))


def _parquet(source: Source, content: bytes, mapping: ImportMapping) -> RawTable:
    try:
        return frame_table(source, pd.read_parquet(io.BytesIO(content)), mapping)
    except (OSError, pa.ArrowException) as error:
        raise source.error("it is cut short or is not a Parquet file. Save it again.") from error


def _workbook(
    book: Source, content: bytes, mapping: ImportMapping
) -> Iterator[RawTable | tuple[Source, NotARecording]]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(book, sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not concern us
            grids = pd.read_excel(
                io.BytesIO(content), None, header=None, dtype=TEXT, na_filter=False, engine="openpyxl"
            )
    except (zipfile.BadZipFile, KeyError, SyntaxError, OSError) as error:
        raise book.error("it is cut short or is not an Excel workbook. Save it again.") from error
    grids = {name: grid.fillna("#ERROR") for name, grid in grids.items() if not grid.empty}
    if not grids:
        raise NotARecording(book, "it is empty.")
    for name, grid in grids.items():
        source = deepcopy(book)
        if len(grids) > 1:
            source.label = f"{book.label}, sheet {name}"
            source.sheet = name
            source.in_folder = True
        try:
            header = find_header(grid[:HEADER_LINES].to_numpy().tolist(), mapping)
            columns = [pa.chunked_array([pa.array(grid[column][header.row :])]) for column in grid]
            yield under_header(source, header, columns, None, _MARKS[mapping.decimal])
        except NotARecording as error:
            yield source, error
