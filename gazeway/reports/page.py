"""Self-contained HTML reports. All text is escaped, so names from users' files stay text."""

import base64
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import jinja2
from markupsafe import Markup, escape
from matplotlib.figure import Figure

from gazeway.core import palette
from gazeway.core.output import REPORT
from gazeway.core.version import VERSION
from gazeway.reports.style import HEIGHT, WIDTH, as_png, as_svg, styled_figure

LEAST_PIXELS_PER_INCH = 62  # a figure scrolls sideways where its text would be smaller than this makes it
PROSE_LENGTH = 30  # characters; a longer cell keeps some width on a narrow screen
_INTERVAL = re.compile(r"\(?[-+]?\d[\d.,]*%? to [-+]?\d[\d.,]*%?\)?|&lt; \d[\d.]*")


class Report:
    """A page, built from top to bottom."""

    def __init__(self, title: str, summary: str = "") -> None:
        self.title = title
        self.summary = summary
        self.blocks: list[dict[str, Any]] = []
        self.svgs: dict[str, str] = {}

    def heading(self, text: str) -> None:
        self.blocks.append({"kind": "heading", "text": text})

    def text(self, text: str) -> None:
        self.blocks.append({"kind": "text", "text": text})

    def code(self, text: str) -> None:
        self.blocks.append({"kind": "code", "text": text})

    def table(self, rows: Sequence[Mapping[str, Any]], caption: str = "") -> None:
        cells = [[_cell(value) for value in row.values()] for row in rows]
        self.blocks.append({"kind": "table", "head": list(rows[0]) if rows else [], "rows": cells, "text": caption})

    def image(self, content: bytes, media_type: str, caption: str, least_width: int = 0) -> None:
        source = f"data:{media_type};base64,{base64.b64encode(content).decode()}"
        self.blocks.append({"kind": "image", "source": source, "text": caption, "least_width": least_width})

    @contextmanager
    def figure(
        self, caption: str, width: float = WIDTH, height: float = HEIGHT, name: str | None = None
    ) -> Iterator[Figure]:
        """Draw on the figure inside the `with` block; its size is in inches. With a `name`, it is kept as SVG too."""
        with styled_figure(width, height) as figure:
            yield figure
        self.image(as_png(figure), "image/png", caption, round(width * LEAST_PIXELS_PER_INCH))
        if name:
            self.svgs[f"{name}.svg"] = as_svg(figure)

    def files(self) -> dict[str, str]:
        """The page and its named figures, by file name, for `Output.write`."""
        return {REPORT: self.html(), **self.svgs}

    def html(self) -> str:
        templates = jinja2.Environment(loader=jinja2.PackageLoader("gazeway.reports", "."), autoescape=True)
        templates.filters["with_whole_intervals"] = _with_whole_intervals
        page = templates.get_template("page.html")
        return page.render(report=self, palette=palette, version=VERSION, prose_length=PROSE_LENGTH)


def _with_whole_intervals(text: str) -> Markup:
    """Escaped text, in which no line breaks inside `(28 to 60)` or `< 0.001`."""
    return Markup(_INTERVAL.sub(r"<span>\g<0></span>", str(escape(text))))


def _cell(value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "n/a"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return str(value)
