"""Self-contained HTML reports. All text is escaped, so names from users' files stay text."""

import base64
import io
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import jinja2
import matplotlib
from cycler import cycler
from matplotlib.figure import Figure

from gazeway.core import palette
from gazeway.core.version import VERSION

_STYLE: Any = {
    "axes.prop_cycle": cycler(color=palette.SERIES),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "font.size": 10,
    "legend.frameon": False,
    "text.parse_math": False,
}


class Report:
    """A page, built from top to bottom."""

    def __init__(self, title: str, summary: str = "") -> None:
        self.title = title
        self.summary = summary
        self.blocks: list[dict[str, Any]] = []

    def heading(self, text: str) -> None:
        self.blocks.append({"kind": "heading", "text": text})

    def text(self, text: str) -> None:
        self.blocks.append({"kind": "text", "text": text})

    def code(self, text: str) -> None:
        self.blocks.append({"kind": "code", "text": text})

    def table(self, rows: Sequence[Mapping[str, Any]], caption: str = "") -> None:
        cells = [[_cell(value) for value in row.values()] for row in rows]
        self.blocks.append({"kind": "table", "head": list(rows[0]) if rows else [], "rows": cells, "text": caption})

    def image(self, content: bytes, media_type: str, caption: str) -> None:
        source = f"data:{media_type};base64,{base64.b64encode(content).decode()}"
        self.blocks.append({"kind": "image", "source": source, "text": caption})

    @contextmanager
    def figure(self, caption: str, width: float = 9.0, height: float = 3.6) -> Iterator[Figure]:
        """Draw on the figure inside the `with` block; its size is in inches."""
        with matplotlib.rc_context(_STYLE):
            figure = Figure(figsize=(width, height), layout="constrained")
            yield figure
            picture = io.BytesIO()
            figure.savefig(picture, format="png", dpi=130)
        self.image(picture.getvalue(), "image/png", caption)

    def html(self) -> str:
        templates = jinja2.Environment(loader=jinja2.PackageLoader("gazeway.reports", "."), autoescape=True)
        return templates.get_template("page.html").render(report=self, palette=palette, version=VERSION)


def _cell(value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "n/a"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return str(value)
