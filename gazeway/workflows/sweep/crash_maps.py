"""Crash maps: the crash rate over two settings, side by side for each case and monitor."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from gazeway.core import palette
from gazeway.core.records import Array
from gazeway.workflows.sweep.grid import CASE, is_numeric, label
from gazeway.workflows.sweep.tables import SweepRow

MOST_STEPS = 25  # along an axis; more numbers than that are put into bins
BINS = 8
MOST_MAPS = 12
MOST_LABELLED = 120  # squares of a map that have room for their figures
MAP_HEIGHT = 2.9  # inches
HEAT = LinearSegmentedColormap.from_list("heat", [palette.PAPER, palette.SKY, palette.BLUE]).with_extremes(
    bad=palette.MIST
)


def map_titles(rows: Sequence[SweepRow]) -> list[str]:
    """The map that each row belongs to."""
    cases = [row.settings.get(CASE) for row in rows]
    is_crossed = len({(case, row.monitor) for case, row in zip(cases, rows, strict=True)}) > len(set(cases))
    return [
        ", ".join([str(case)] * (case is not None) + [f"monitor={row.monitor}"] * (is_crossed or case is None))
        for case, row in zip(cases, rows, strict=True)
    ]


def maps_height(rows: Sequence[SweepRow]) -> float:
    return 0.5 + MAP_HEIGHT * math.ceil(min(len(set(map_titles(rows))), MOST_MAPS) / 2)


def draw_crash_maps(figure: Figure, rows: Sequence[SweepRow], across: str, up: str) -> None:
    """A square pools all cells that have its two values."""
    titles = np.array(map_titles(rows))
    shown = list(dict.fromkeys(titles.tolist()))[:MOST_MAPS]
    columns, column_names = _steps([row.settings.get(across) for row in rows])
    lines, line_names = _steps([row.settings.get(up) for row in rows])
    counts = np.array([(row.crashes, row.trials) for row in rows])
    grid = figure.subplots(
        math.ceil(len(shown) / 2), min(len(shown), 2), sharex=True, sharey=True, squeeze=False
    ).ravel()
    for unused in grid[len(shown) :]:
        unused.remove()
    for axes, title in zip(grid, shown, strict=False):
        own = titles == title
        sums = np.zeros((len(line_names), len(column_names), 2))
        np.add.at(sums, (lines[own], columns[own]), counts[own])
        _draw_map(
            axes, np.divide(sums[..., 0], sums[..., 1], out=np.full(sums.shape[:2], np.nan), where=sums[..., 1] > 0)
        )
        axes.set_title(f"{title}: {counts[own, 0].sum() / counts[own, 1].sum():.1%} crash")
        is_long = sum(map(len, column_names)) > 40
        axes.set_xticks(range(len(column_names)), column_names, fontsize=8, rotation=90 * is_long)
        axes.set_yticks(range(len(line_names)), line_names, fontsize=8)
    figure.supxlabel(across, fontsize=10)
    figure.supylabel(up, fontsize=10)
    figure.colorbar(grid[0].images[0], ax=figure.axes, label="Crash rate", format=PercentFormatter(1), aspect=35)


def _draw_map(axes: Axes, rates: Array) -> None:
    axes.imshow(rates, cmap=HEAT, vmin=0, vmax=1, origin="lower", aspect="auto")
    for line, column in np.argwhere(rates > 0) if rates.size <= MOST_LABELLED else ():
        rate = rates[line, column]
        percent = f"{100 * rate:.0f}" if rate >= 0.01 else "<1"
        axes.text(column, line, percent, ha="center", va="center", fontsize=7, color="white" if rate > 0.7 else "black")


def _steps(values: list[object]) -> tuple[Array, list[str]]:
    """The step of an axis that each value lies in, and the steps' names."""
    if not is_numeric(values):
        names, steps = np.unique([label(value) for value in values], return_inverse=True)
        return steps, [name[-30:] for name in names.tolist()]
    numbers, steps = np.unique(np.array(values, float), return_inverse=True)
    if len(numbers) <= MOST_STEPS:
        return steps, [f"{number:.4g}" for number in numbers]
    edges = np.linspace(numbers[0], numbers[-1], BINS + 1)
    return np.digitize(numbers[steps], edges[1:-1]), [f"{edges[at]:.3g} to {edges[at + 1]:.3g}" for at in range(BINS)]
