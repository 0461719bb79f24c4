"""The style of every figure, and saving one as PNG or SVG."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.figure import Figure

from gazeway.core import palette

WIDTH = 9.0  # inches
HEIGHT = 3.6  # inches
DOTS_PER_INCH = 130

STYLE: Any = {
    "axes.prop_cycle": cycler(color=palette.SERIES),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "font.size": 10,
    "legend.frameon": False,
    "svg.fonttype": "none",  # text stays editable
    "svg.hashsalt": "gazeway",  # the same figure gives the same file
    "text.parse_math": False,  # a $ in a user's name stays text
}


@contextmanager
def styled_figure(width: float = WIDTH, height: float = HEIGHT) -> Iterator[Figure]:
    """A figure to draw on inside the `with` block. Its size is in inches."""
    with matplotlib.rc_context(STYLE):
        yield Figure(figsize=(width, height), dpi=DOTS_PER_INCH, layout="constrained")


def as_png(figure: Figure) -> bytes:
    return _saved(figure, format="png", dpi=DOTS_PER_INCH)


def as_svg(figure: Figure) -> str:
    return _saved(figure, format="svg", metadata={"Date": None, "Creator": None}).decode()


def _saved(figure: Figure, **options: Any) -> bytes:
    content = io.BytesIO()
    with matplotlib.rc_context(STYLE):  # ticks are made only now
        _lay_out_once(figure)
        figure.savefig(content, **options)
    return content.getvalue()


def _lay_out_once(figure: Figure) -> None:
    """Left to itself, Matplotlib lays a figure out twice for each file, which takes longer than drawing it."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)
