"""Cells as numbers, times and yes-or-no values, as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_numeric_dtype

from gazeway.core.errors import UserError
from gazeway.data.importers.names import MISSING
from gazeway.data.importers.raw_tables import RawTable

TEXT = pd.StringDtype("pyarrow")
YES_NO = {
    **dict.fromkeys(("true", "yes", "y", "t", "on", "wahr", "vrai"), "1"),
    **dict.fromkeys(("false", "no", "n", "f", "off", "falsch", "faux"), "0"),
}
FIRST_ROWS = 200  # show what kind of values a column holds

_NUMBER = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
# A date in a local order is passed over, as only the time of day is certain. A comma after it has become a point.
_CLOCK = r"^(?:0 days |\d+[./]\d+[./]\d+\.? )?(?:(?P<h>\d+):)?(?P<m>\d+):(?P<s>[0-5]?\d(?:\.\d*)?)(?::(?P<f>\d+))?$"
_HALF_OF_DAY = r"(?i)[\s\x{a0}\x{202f}]*(?P<half>[ap])\.? ?m\.?$"
_NOON = 43_200  # s
_EXACT_DIGITS = 15  # a float holds this many


def _surely_decimal(mark: str, other: str) -> str:
    """The pattern of a number in which `mark` cannot group thousands, or in which `other` must."""
    thousands = rf"[1-9]\d{{0,2}}([{other} '\x{{2019}}\x{{a0}}\x{{202f}}]\d{{3}})+"
    fraction = rf"\d*[{mark}](\d{{1,2}}|\d{{4,}})|(0?|\d{{4,}})[{mark}]\d+|\d*[{mark}]\d+[eE][+-]?\d+"
    return rf"^[+-]?({fraction}|{thousands}[{mark}]\d*|[1-9]\d{{0,2}}([{other}]\d{{3}}){{2,}})$"


_SURELY_DECIMAL = {".": _surely_decimal(".", ","), ",": _surely_decimal(",", ".")}


def evident_decimal_mark(text: pa.Array | pa.ChunkedArray) -> str | None:
    """The decimal mark, if some cells show it and none shows the other."""
    marks = [mark for mark, sure in _SURELY_DECIMAL.items() if pc.any(pc.match_substring_regex(text, sure)).as_py()]
    return marks[0] if len(marks) == 1 else None


def _bytes(text: pa.Array) -> np.ndarray:
    """Those of all the cells, and perhaps of others. A look at them is far quicker than a search of each cell."""
    return np.frombuffer(text.buffers()[2] or b"", np.uint8)


def trimmed(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cells without the spaces around them."""

    def trim(chunk: pa.Array) -> pa.Array:
        is_plain = _bytes(chunk).view(np.int8).min(initial=127) > ord(" ")  # what is not ASCII is negative
        return chunk if is_plain else pc.utf8_trim(chunk, " \t\r\n\0\xa0")

    return pa.chunked_array(map(trim, text.chunks), text.type)


def is_missing(cells: pd.Series) -> pd.Series:
    return cells.isna() if is_numeric_dtype(cells) else cells.str.lower().isin(MISSING).astype(bool)


def distinct(cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    """The names in a column, and each row's position among them. The number 3.0 is the same name as 3."""
    which, values = pd.factorize(cells, use_na_sentinel=False)
    names = ["" if pd.isna(value) else unicodedata.normalize("NFC", str(value)) for value in values.tolist()]
    names = [str(float(name)) if re.fullmatch(r"\d(\.\d+)?[eE]\+0\d", name) else name for name in names]  # as 1e+05
    return which, [re.sub(r"^(-?\d+)[.,]0$", r"\1", name) for name in names]


def as_text(cells: pd.Series) -> pd.Series:
    which, names = distinct(cells)
    return pd.Series(pd.array(names, TEXT).take(which), cells.index)


def numbers(table: RawTable, heading: str, words: Mapping[str, str] | None = None, counts: bool = False) -> pd.Series:
    """A column as floats, NaN where missing.

    `words` gives the numbers that words stand for. `counts` says that whole thousands are as likely as fractions.
    """
    cells = table.cells[heading]
    if is_numeric_dtype(cells):
        values = cells.to_numpy(float, na_value=np.nan)
    elif (values := _plain_numbers(table, pa.array(cells))) is None:
        values = _written_numbers(table, heading, words or {}, counts)
    if (infinite := np.isinf(values)).any():
        message = f"{heading} is infinite. Leave the cell empty if it is missing."
        raise table.error(message, cells.index[infinite.argmax()])
    return pd.Series(values, cells.index, copy=False)


def clock_seconds(table: RawTable, heading: str, frame_rate: float | None) -> tuple[pd.Series, str] | None:
    """A column of `[h:]m:s[:frame]` times or of dates with times, in seconds, and its form; None if it is neither."""
    cells = table.cells[heading]
    if is_numeric_dtype(cells) or not cells[:FIRST_ROWS].str.contains(":", regex=False).any():
        return None
    text = cells.mask(is_missing(cells)).str.replace(",", ".")
    text, half_of_day = _without_am_pm(text)
    if text[:FIRST_ROWS].str.contains(r"^\d{4}-").any():
        dates = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
        seconds = (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
        form = "date"
    else:
        parts = pc.extract_regex(pa.array(text), _CLOCK)
        hours, minutes, rest, frames = (_floats(_null_if(pc.struct_field(parts, name), [""])) for name in "hmsf")
        seconds = pd.Series(3600 * np.nan_to_num(hours) + 60 * minutes + rest, cells.index)
        form = "m:s" if np.isnan(hours).all() else "h:m:s"
        if not np.isnan(frames).all():
            if not frame_rate or np.nanmax(frames) >= frame_rate:
                raise table.error(
                    f"{heading!r} ends in frames. Give their rate in Hz, as in --frame-rate 30; 1000 for ms."
                )
            seconds += frames / frame_rate
    if half_of_day is not None:
        seconds = _on_24_hours(seconds, half_of_day)
    if (bad := seconds.isna() & text.notna()).any():
        forms = "Write seconds, 0:01:02.5, 1:01:02.5 PM or 2024-03-01 10:01:02.5."
        raise table.error(f"{heading} is {cells[bad.idxmax()]!r}, which is not a time. {forms}", bad.idxmax())
    return seconds, form


def _without_am_pm(text: pd.Series) -> tuple[pd.Series, np.ndarray | None]:
    """The times alone, and `a` or `p` for each that ended in AM or PM. Such a time begins with its hour."""
    if not pc.any(pc.match_substring_regex(pa.array(text[:FIRST_ROWS]), _HALF_OF_DAY)).as_py():
        return text, None
    cells = pa.array(text)
    half = pc.utf8_lower(pc.struct_field(pc.extract_regex(cells, _HALF_OF_DAY), "half"))
    bare = pc.replace_substring_regex(cells, _HALF_OF_DAY, "")
    bare = pc.replace_substring_regex(bare, r"^((?:.* )?\d+:\d+)$", r"\1:00")
    return pd.Series(pd.array(bare, TEXT), text.index), half.to_numpy(zero_copy_only=False)


def _on_24_hours(seconds: pd.Series, half_of_day: np.ndarray) -> pd.Series:
    """12 AM is hour 0, and 1 PM is hour 13. A time such as 13:00 AM becomes missing."""
    hour = seconds % (2 * _NOON) // 3600
    is_am = half_of_day == "a"
    is_pm = half_of_day == "p"
    return (seconds + _NOON * (is_pm & (hour < 12)) - _NOON * (is_am & (hour == 12))).mask(is_am & (hour > 12))


def numbers_or_text(table: RawTable, heading: str) -> pd.Series:
    """A column that we know nothing of. It stays text unless every cell is certainly a number, or true or false."""
    cells = table.cells[heading]
    if is_numeric_dtype(cells):
        return cells
    first = next((cell for cell in pa.array(cells)[:20].to_pylist() if cell.lower() not in MISSING), "0")
    if not first[0].isalpha():
        with suppress(UserError):
            values = numbers(table, heading)
            if not _are_codes(cells, values.to_numpy()):
                return values
    which, names = pd.factorize(cells)
    lowered = names.str.lower()
    if lowered.isin(("true", "false")).all():
        return pd.Series(np.asarray(lowered == "true", bool)[which], cells.index)
    return cells.mask((lowered.isin(MISSING) & np.asarray(lowered != "none", bool))[which])


def _are_codes(cells: pd.Series, values: np.ndarray) -> bool:
    """Whether a number would lose some of a cell, as of `007` or of a long identifier."""
    if (values[:FIRST_ROWS] % 1 > 0).any():
        return False
    return bool(pc.any(pc.match_substring_regex(pc.unique(pa.array(cells)), rf"^0\d|^\d{{{_EXACT_DIGITS}}}\d")).as_py())


def _floats(text: pa.Array | pa.ChunkedArray) -> np.ndarray:
    text[:FIRST_ROWS].cast(pa.float64())  # Arrow tries every cell before it fails, which is slow
    return np.asarray(text.cast(pa.float64()))


def _null_if(text: pa.Array | pa.ChunkedArray, cells: list[str]) -> pa.Array | pa.ChunkedArray:
    return pc.if_else(pc.is_in(text, pa.array(cells, text.type)), None, text)


def _plain_numbers(table: RawTable, text: pa.Array | pa.ChunkedArray) -> np.ndarray | None:
    """The quick way, for digits with the file's decimal mark and nothing else."""
    mark = table.decimal or table.usual_decimal or ("." if table.separator in (",", None) else None)
    if mark != "." and any((_bytes(chunk) == ord(".")).any() for chunk in getattr(text, "chunks", [text])):
        return None
    if mark == ",":
        text = pc.replace_substring(text, ",", ".")
    with suppress(pa.ArrowInvalid):
        return _floats(text)
    with suppress(pa.ArrowInvalid):
        return _floats(_null_if(text, ["", "NA", "-", "null"]))
    return None


def _written_numbers(table: RawTable, heading: str, words: Mapping[str, str], counts: bool) -> np.ndarray:
    cells = table.cells[heading]
    which, values = pd.factorize(cells)
    first_rows = cells.index[np.unique(which, return_index=True)[1]]
    text = pd.Series(values, first_rows).str.lower()
    words = dict.fromkeys(MISSING, "nan") | dict(words)
    worded = text.isin(words)
    text[worded] = text[worded].map(words)
    text = text.str.replace("\N{MINUS SIGN}", "-").str.replace("^'", "", regex=True)
    mark = table.decimal or _decimal_mark(table, heading, text, counts)
    groups = "[ '\u2019\u00a0\u202f" + ("." if mark == "," else ",") + "]"
    grouped = text.str.fullmatch(rf"[+-]?[1-9]\d{{0,2}}({groups}\d{{3}})+([{mark}]\d*)?")
    text = text.mask(grouped, text.str.replace(groups, "", regex=True)).str.replace(mark, ".", regex=False)
    if (bad := ~text.str.fullmatch(_NUMBER) & text.ne("nan")).any():
        row = bad.idxmax()
        raise table.error(f"{heading} is {cells[row]!r}, which is not a number. Mend or empty it.", row)
    return _floats(pa.array(text))[which]


def _decimal_mark(table: RawTable, heading: str, text: pd.Series, counts: bool) -> str:
    """The mark that the column shows, or else the file. Where `1,500` or `1.500` could be either, the user says."""
    if mark := evident_decimal_mark(pa.array(text)):
        return mark
    doubtful = text[text.str.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")]
    if doubtful.empty:
        return table.usual_decimal or "."
    has_points = not doubtful.str.contains(",").any()
    if table.usual_decimal and not (has_points and table.separator == ","):
        return table.usual_decimal
    # A program writes 1.5 beside 2, or 1.500 beside 2.000; only thousands give 1.500 beside 2.
    padded = doubtful.str.endswith("0").any() and text.str.fullmatch(r"[+-]?\d+").any()
    if has_points and table.separator != ";" and not (counts or padded or table.usual_decimal):
        return "."
    message = f"in {heading} = {doubtful.iloc[0]!r}, {doubtful.iloc[0][-4]!r} may mark decimals or thousands."
    raise table.error(f"{message} Say which mark is decimal: --decimal point or --decimal comma.", doubtful.index[0])
