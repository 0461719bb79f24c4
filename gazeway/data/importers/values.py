"""Cells as numbers, times and yes-or-no values, as people and spreadsheets write them."""

import re
import unicodedata
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_numeric_dtype

from gazeway.core.errors import UserError
from gazeway.data.importers.names import MISSING
from gazeway.data.importers.raw_tables import RawTable

_NUMBER = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
_MARKS = {"point": ".", "comma": ","}
_YES_NO = {
    **dict.fromkeys(("true", "yes", "y", "t", "on", "wahr", "vrai"), "1"),
    **dict.fromkeys(("false", "no", "n", "f", "off", "falsch", "faux"), "0"),
}
_WORDS = {
    "distracted": {"distracted": "1", "attentive": "0", "not distracted": "0"},
    "indicator": {"left": "1", "right": "-1"},
    "automation": {"manual": "0", "cruise": "1", "automated": "2"},
}


def is_missing(cells: pd.Series) -> pd.Series:
    return cells.isna() if is_numeric_dtype(cells) else cells.str.lower().isin(MISSING)


def as_text(cells: pd.Series) -> pd.Series:
    """Names, of which the number 3.0 is the same as 3."""
    which, names = pd.factorize(cells)
    names = [re.sub(r"^(-?\d+)[.,]0$", r"\1", unicodedata.normalize("NFKC", str(name))) for name in names]
    return pd.Series(pd.array([*names, ""], "string").take(which), cells.index)


def numbers(sheet: RawTable, heading: str, decimal: str | None = None, ours: str = "") -> pd.Series:
    """A column as floats, NaN where missing. The column that we call `ours` may hold words for its values."""
    cells = sheet.cells[heading]
    if is_numeric_dtype(cells):
        values = cells.astype(float)
    else:
        values = None
        if sheet.separator != ";" and decimal != "comma":  # where a point cannot group thousands
            with suppress(pa.ArrowInvalid):
                values = _floats(cells.mask(cells == ""))
        if values is None:
            words = dict.fromkeys(MISSING, "nan") | (_YES_NO if ours else {}) | _WORDS.get(ours, {})
            text = cells.str.lower()
            worded = text.isin(words)
            text[worded] = text[worded].map(words)
            values = _written_numbers(sheet, heading, text, decimal)
    if (infinite := np.isinf(values)).any():
        raise sheet.error(f"{heading} is infinite. Leave the cell empty if it is missing.", infinite.idxmax())
    return values


def clock_seconds(sheet: RawTable, heading: str) -> pd.Series | None:
    """A column of `[h:]m:s` times, or of dates with times, in seconds; None if it holds neither."""
    cells = sheet.cells[heading]
    if is_numeric_dtype(cells) or not cells.str.contains(":", regex=False).any():
        return None
    text = cells.mask(is_missing(cells)).str.replace(",", ".").str.removeprefix("0 days ")
    if text.str.contains(r"^\d{4}-").any():
        dates = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
        seconds = (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    else:
        parts = text.str.extract(r"^(?:(\d+):)?(\d+):(\d+\.?\d*)$").astype(float)
        seconds = 3600 * parts[0].fillna(0) + 60 * parts[1] + parts[2]
    if (bad := seconds.isna() & text.notna()).any():
        forms = "Write seconds, 0:01:02.5 or 2024-03-01 10:01:02.5."
        raise sheet.error(f"{heading} is {cells[bad.idxmax()]!r}, which is not a time. {forms}", bad.idxmax())
    return seconds


def numbers_or_text(sheet: RawTable, heading: str, decimal: str | None) -> pd.Series:
    """A column that we know nothing of."""
    cells = sheet.cells[heading]
    if is_numeric_dtype(cells):
        return cells
    first = next((cell for cell in cells[:100] if cell.lower() not in MISSING), "0")
    if not first[0].isalpha() and not cells.str.contains(r"^0\d|^\d{16}").any():  # codes such as 007 stay text
        with suppress(UserError):
            return numbers(sheet, heading, decimal)
    lowered = cells.str.lower()
    if lowered.isin(("true", "false")).all():
        return lowered.eq("true").astype(bool)
    return cells.mask(is_missing(cells) & lowered.ne("none"))


def _floats(text: pd.Series) -> pd.Series:
    return pd.Series(pa.array(text, pa.large_string()).cast(pa.float64()).to_numpy(zero_copy_only=False), text.index)


def _written_numbers(sheet: RawTable, heading: str, text: pd.Series, decimal: str | None) -> pd.Series:
    text = text.str.replace("\N{MINUS SIGN}", "-").str.replace("^'", "", regex=True)
    mark = _MARKS[decimal] if decimal else _decimal_mark(sheet, heading, text)
    groups = "[ '\u2019\u00a0\u202f" + ("." if mark == "," else ",") + "]"
    grouped = text.str.fullmatch(rf"[+-]?[1-9]\d{{0,2}}({groups}\d{{3}})+([{mark}]\d*)?")
    text = text.mask(grouped, text.str.replace(groups, "", regex=True)).str.replace(mark, ".", regex=False)
    if (bad := ~text.str.fullmatch(_NUMBER) & text.ne("nan")).any():
        row = bad.idxmax()
        raise sheet.error(f"{heading} is {sheet.cells[heading][row]!r}, which is not a number. Mend or empty it.", row)
    return _floats(text)


def _decimal_mark(sheet: RawTable, heading: str, text: pd.Series) -> str:
    """The mark of any cell that cannot be thousands; else the file's custom, unless the column speaks against it."""
    marked = {mark: text[text.str.contains(mark, regex=False)] for mark in ",."}
    for mark, other in (",.", ".,"):
        thousands = marked[mark].str.fullmatch(rf"[+-]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{other}]\d*)?")
        if not thousands.all():
            return mark
        if marked[mark].str.contains(rf"[{mark}].*[{mark}]").any():
            return other
    usual, unusual = ",." if sheet.separator == ";" else ".,"
    if marked[unusual].empty:
        return usual
    if len(marked[unusual]) == text.ne("nan").sum() and (unusual == "." or sheet.separator != ","):
        return unusual  # fixed decimals: thousands would leave the small values unmarked
    row = marked[unusual].index[0]
    message = f"in {heading} = {text[row]!r}, {unusual!r} may mark decimals or thousands."
    raise sheet.error(f"{message} Say which mark is decimal: --decimal point or --decimal comma.", row)
