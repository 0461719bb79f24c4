"""Pictures of scan paths, their clusters and their HMMs."""

import math
from collections.abc import Hashable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, Patch, Wedge
from scipy.cluster import hierarchy

from gazeway.analysis.sequences.behaviours import GazeFit
from gazeway.analysis.sequences.gaze_model import Behaviour, GazeModel, long_run
from gazeway.analysis.sequences.hmm_fitting import proportions
from gazeway.analysis.sequences.scan_paths import ScanPaths
from gazeway.core import palette
from gazeway.core.records import Array

MOST_ROWS = 150  # of an index plot
CLUSTERS_ACROSS = 4
HMMS_ACROSS = 2
_MOST_LEAVES = 22
_MOST_NODES = 5
_RADIUS = 0.2  # of a node, on a ring of radius 1
_LEAST_WEDGE = 0.002  # of a node's emissions
_LEAST_ARROW = 0.1  # of a node's exits
_SHOWN_LENGTHS = 0.98  # the quantile at which the axis of glance lengths ends
_PAST_THE_END = -2  # an index into the colours


def draw_lengths(axes: Axes, curves: Mapping[str, Array]) -> None:
    """The cumulative distributions of real and generated glance lengths."""
    longest = 1.0
    for (name, seconds), colour in zip(curves.items(), (palette.INK, palette.VERMILION), strict=True):
        if len(seconds):
            axes.ecdf(seconds, label=name, color=colour, compress=True)
            axes.legend(loc="lower right")
            longest = max(longest, float(np.quantile(seconds, _SHOWN_LENGTHS)))
    axes.set_xlim(0, longest)


def draw_index_plot(axes: Axes, paths: ScanPaths, rate: float) -> None:
    """A row for each path, coloured by area."""
    colours = [*(palette.AREA_COLOURS[str(area)] for area in paths.alphabet), palette.PAPER, palette.AREA_COLOURS[None]]
    table = paths.padded(fill=_PAST_THE_END)
    picture = np.array([to_rgb(colour) for colour in colours])[table]
    axes.imshow(picture, aspect="auto", interpolation="nearest", extent=(0, table.shape[1] / rate, len(table), 0))
    axes.set(xlabel="Time, s", yticks=[])


def add_area_legend(figure: Figure, areas: Sequence[Hashable]) -> None:
    patches = [
        Patch(color=palette.AREA_COLOURS[None if area is None else str(area)], label=str(area or "unknown"))
        for area in areas
    ]
    figure.legend(handles=patches, loc="outside lower center", ncols=7, fontsize=9, columnspacing=1, handlelength=1.2)


def draw_clusters(figure: Figure, fit: GazeFit) -> None:
    leaves = fit.clustering.sample[hierarchy.leaves_list(fit.clustering.tree)]
    for cluster, axes in enumerate(_panels(figure, len(fit.model.behaviours), CLUSTERS_ACROSS)):
        members = leaves[fit.clustering.labels[leaves] == cluster]
        draw_index_plot(axes, fit.windows.take(members[:: math.ceil(len(members) / MOST_ROWS)]), fit.model.rate)
        axes.set_title(
            f"{fit.model.names[cluster]}\n{np.sum(fit.clustering.labels == cluster):,} windows", fontsize=9.5
        )
    add_area_legend(figure, [*fit.model.areas, None])


def draw_dendrogram(figure: Figure, fit: GazeFit) -> None:
    axes = figure.subplots()
    tree = fit.clustering.tree
    cluster = fit.clustering.labels[fit.clustering.sample].tolist()
    for left, right in tree[:, :2].astype(int):
        cluster.append(cluster[left] if cluster[left] == cluster[right] else -1)
    colours = [*palette.SERIES[: len(fit.model.behaviours)], palette.GREY]
    sizes = [1] * (len(tree) + 1) + tree[:, 3].astype(int).tolist()
    drawn = hierarchy.dendrogram(
        tree,
        p=_MOST_LEAVES,
        truncate_mode="lastp",
        link_color_func=lambda node: colours[cluster[node]],
        leaf_label_func=lambda node: str(sizes[node]),
        leaf_font_size=8,
        leaf_rotation=0,
        ax=axes,
    )
    leaf_colours = [colours[cluster[node]] for node in drawn["leaves"]]  # a cluster may be one leaf, with no link
    axes.scatter(axes.get_xticks(), np.zeros(len(leaf_colours)), 25, leaf_colours, clip_on=False, zorder=3)
    axes.set_ylabel("Distance at merging")
    patches = [Patch(color=colour, label=name) for colour, name in zip(colours, fit.model.names, strict=False)]
    figure.legend(handles=patches, loc="outside right upper", fontsize=9)


def draw_hmms(figure: Figure, model: GazeModel) -> None:
    for axes, behaviour in zip(_panels(figure, len(model.behaviours), HMMS_ACROSS), model.behaviours, strict=True):
        _draw_hmm(axes, behaviour, model)
    add_area_legend(figure, model.areas)


def _panels(figure: Figure, count: int, across: int) -> list[Axes]:
    return [figure.add_subplot(math.ceil(count / across), min(count, across), place + 1) for place in range(count)]


def _nodes(behaviour: Behaviour) -> tuple[Array, Array, Array]:
    """The share, emission and transitions of each state, with the states of one chain merged."""
    share = long_run(behaviour.start, behaviour.transition)
    emission = behaviour.emission
    flow = share[:, None] * behaviour.transition
    if np.all(emission.max(axis=1) == 1):
        return share @ emission, np.eye(emission.shape[1]), proportions(emission.T @ flow @ emission)
    return share, emission, behaviour.transition


def _draw_hmm(axes: Axes, behaviour: Behaviour, model: GazeModel) -> None:
    share, emission, transition = _nodes(behaviour)
    shown = np.argsort(-share)[:_MOST_NODES]
    angles = np.pi / 2 + 2 * np.pi * np.arange(len(shown)) / len(shown)
    places = dict(zip(shown, np.column_stack([np.cos(angles), np.sin(angles)]), strict=True))
    for node, place in places.items():
        edges = 360 * np.cumsum([0, *emission[node]])
        for area in np.flatnonzero(emission[node] > _LEAST_WEDGE):
            colour = palette.AREA_COLOURS[model.areas[area]]
            axes.add_patch(Wedge(tuple(place), _RADIUS, edges[area], edges[area + 1], color=colour, linewidth=0))
        leaving = max(1 - float(transition[node, node]), 1e-9)
        label = f"{model.areas[emission[node].argmax()]}\n{1 / (leaving * model.rate):,.1f} s, {share[node]:.0%}"
        beside = place + np.array([0, 0.38 if place[1] > 0 else -0.38]) + np.array([0.25 * place[0], 0])
        axes.text(beside[0], beside[1], label, ha="center", va="center", fontsize=8.5)
        for other, target in places.items():
            if other != node and transition[node, other] / leaving >= _LEAST_ARROW:
                _draw_arrow(axes, place, target, float(transition[node, other] / leaving))
    axes.set(xlim=(-1.75, 1.75), ylim=(-1.7, 1.65), aspect="equal")
    axes.set_title(behaviour.name, loc="center")
    axes.set_axis_off()


def _draw_arrow(axes: Axes, start: Array, end: Array, chance: float) -> None:
    along = (end - start) / np.linalg.norm(end - start)
    aside = 0.05 * np.array([along[1], -along[0]])
    tail = start + 1.1 * _RADIUS * along + aside
    head = end - 1.1 * _RADIUS * along + aside
    style = {"arrowstyle": "-|>", "mutation_scale": 11, "linewidth": 0.5 + 2 * chance, "color": palette.GREY}
    axes.add_patch(FancyArrowPatch(tuple(tail), tuple(head), **style))  # type: ignore[arg-type]
    x, y = (tail + head) / 2 + 1.6 * aside + 0.12 * (head - tail)
    box = {"facecolor": palette.PAPER, "edgecolor": "none", "pad": 0.5, "alpha": 0.8}
    axes.text(x, y, f"{chance:.2f}", ha="center", va="center", fontsize=8, bbox=box)
