"""The road and what stands beside it, as solids with corners of (depth, left, up) in metres."""

from functools import lru_cache

import numpy as np

from gazeway.sim.road import SHOULDER
from gazeway.viewer.drawing import shapes, style
from gazeway.viewer.drawing.style import DASH_LENGTH, DASH_PERIOD, LINE_WIDTH
from gazeway.viewer.playback.road import HORIZON, Roadway

NEAR = 0.6  # m from the camera, at which solids are cut off
HAZE = "#DCE8F0"
LEAVES = "#3F5F4B"
PAVEMENT = "#4B525B"
TREE_SPACING = 42.0  # m
_TREE_VARIETY = (0.0, 0.8, 0.3, 1.0)  # the more, the larger and the further from the road
TREE_PERIOD = len(_TREE_VARIETY) * TREE_SPACING  # m after which the row repeats, so it can slide back unseen
_DEPTHS = np.array([NEAR, *np.geomspace(7, HORIZON, 16)])  # m, of the corners of a bend


def _strip(one: tuple[float, float], other: tuple[float, float]) -> list[tuple[float, float, float]]:
    """A strip along the whole road, between two edges of (left, up)."""
    return [*((depth, *one) for depth in _DEPTHS), *((depth, *other) for depth in _DEPTHS[::-1])]


@lru_cache
def carriageway(road: Roadway) -> shapes.Figure:
    """The pavement, the edge lines and the barriers."""
    right_barrier = road.right_edge - SHOULDER
    left_barrier = road.left_edge + SHOULDER
    parts: list[shapes.Part] = [(_strip((right_barrier, 0), (left_barrier, 0)), PAVEMENT)]
    for edge, barrier in ((road.right_edge, right_barrier), (road.left_edge, left_barrier)):
        parts += [
            (_strip((edge - LINE_WIDTH / 2, 0), (edge + LINE_WIDTH / 2, 0)), style.MARKING),
            (_strip((barrier, 0.3), (barrier, 0.45)), style.BLACK, 0.3),
            (_strip((barrier, 0.45), (barrier, 0.72)), style.BARRIER),
        ]
    return shapes.figure(parts)


@lru_cache
def lane_dashes(road: Roadway, reach: float) -> shapes.Figure | None:
    """The dashed lines up to `reach`; None on a road of one lane."""
    half = LINE_WIDTH / 2
    dash = np.array([(0, -half, 0), (0, half, 0), (DASH_LENGTH, half, 0), (DASH_LENGTH, -half, 0)])
    places = [(depth, left, 0) for left in road.lane_lines for depth in np.arange(0, reach, DASH_PERIOD)]
    return shapes.figure((dash + place, style.MARKING) for place in places) if places else None


@lru_cache
def trees(road: Roadway, reach: float) -> shapes.Figure:
    """A row on either side, the far ones first."""
    half_crown = [(-1, 0.5), (-0.55, 1.5), (-0.72, 1.5), (-0.3, 2.4), (-0.45, 2.4)]
    half_tree = [(-0.1, 0), (-0.1, 0.5), *half_crown]
    outline = [*half_tree, (0, 3.4), *((-left, up) for left, up in reversed(half_tree))]
    parts: list[shapes.Part] = []
    for number in range(int((reach + 2 * TREE_PERIOD) / TREE_SPACING), -1, -1):
        for edge, outward, stagger in ((0.0, -1, 0), (road.lanes * road.lane_width, 1, 1)):
            variety = _TREE_VARIETY[(number + stagger) % len(_TREE_VARIETY)]
            depth = (number + stagger / 2) * TREE_SPACING
            trunk = edge + outward * (15 + 12 * variety)
            size = 2 + variety
            colour = style.mix(LEAVES, HAZE, 0.12 + 0.14 * variety)
            parts.append(([(depth, trunk + left * size, up * size) for left, up in outline], colour))
    return shapes.figure(parts)
