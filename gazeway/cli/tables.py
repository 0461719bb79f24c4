"""Tables on the terminal. No name or number is cut: columns that do not fit go on in a further table."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table

PIPED_WIDTH = 200  # characters, so that a table in a log is not folded
_LONGEST_UNBROKEN = 24  # characters; a longer cell may break between its words
_GAP = 2  # characters between columns


def print_table(rows: Sequence[Mapping[str, Any]], keys: int = 1) -> None:
    """The first `keys` columns tell the rows apart, so each further table repeats them."""
    console = Console(markup=False, highlight=False, width=None if Console().is_terminal else PIPED_WIDTH)
    columns = {name: [_cell(row[name]) for row in rows] for name in rows[0]}
    least = {name: _least_width(name, cells) for name, cells in columns.items()}
    for names in _blocks(least, keys, console.width):
        spare = max(console.width - _table_width(names, least), 0)
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, _GAP - 1, 0, 0), pad_edge=False)
        for name in names:
            more = min(max(map(cell_len, [name, *columns[name]])) - least[name], spare)
            spare -= more
            table.add_column(name, width=least[name] + more, overflow="fold")
        for cells in zip(*(columns[name] for name in names), strict=True):
            table.add_row(*cells)
        console.print("", table)
    console.print()


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if not isinstance(value, float):
        return str(value)
    if math.isnan(value):
        return "n/a"
    return f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}"


def _least_width(name: str, cells: Sequence[str]) -> int:
    words = [word for text in (name, *cells) for word in text.split()]
    return max(1, *map(cell_len, words), *(min(cell_len(cell), _LONGEST_UNBROKEN) for cell in cells))


def _table_width(names: Sequence[str], widths: Mapping[str, int]) -> int:
    return sum(widths[name] + _GAP for name in names) - _GAP


def _blocks(widths: Mapping[str, int], keys: int, room: int) -> list[list[str]]:
    names = list(widths)
    blocks = [names[: keys + 1]]
    for name in names[keys + 1 :]:
        if _table_width([*blocks[-1], name], widths) > room:
            blocks.append(names[:keys])
        blocks[-1].append(name)
    return blocks
