"""The kinds of road user, their sizes, and the area in which one appears for the driver. All are assumed."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gazeway.core.enums import names_of
from gazeway.core.kernel import kernel
from gazeway.data import areas


class ObjectKind(IntEnum):
    CAR = 0
    TRUCK = 1
    OBSTACLE = 2
    DEER = 3
    CYCLIST = 4
    MOTORCYCLE = 5
    PEDESTRIAN = 6
    BARRIER = 7  # the cones that close a lane
    DEBRIS = 8


class KindProperties(NamedTuple):
    length: float  # m, unless a scenario gives its own
    width: float  # m
    is_vehicle: bool  # it is expected to move with the traffic
    blocks_view: bool
    is_tall: bool = False  # it shows above whatever is not


KINDS = {
    ObjectKind.CAR: KindProperties(4.6, 1.8, is_vehicle=True, blocks_view=True),
    ObjectKind.TRUCK: KindProperties(12.0, 2.5, is_vehicle=True, blocks_view=True, is_tall=True),
    ObjectKind.OBSTACLE: KindProperties(4.6, 1.8, is_vehicle=False, blocks_view=True),
    ObjectKind.DEER: KindProperties(0.8, 1.5, is_vehicle=False, blocks_view=False),
    ObjectKind.CYCLIST: KindProperties(1.8, 0.6, is_vehicle=False, blocks_view=False),
    ObjectKind.MOTORCYCLE: KindProperties(2.2, 0.8, is_vehicle=True, blocks_view=False),
    ObjectKind.PEDESTRIAN: KindProperties(0.5, 0.5, is_vehicle=False, blocks_view=False),
    ObjectKind.BARRIER: KindProperties(300.0, 2.6, is_vehicle=False, blocks_view=False),
    ObjectKind.DEBRIS: KindProperties(0.8, 0.8, is_vehicle=False, blocks_view=False),
}
OBJECT_KINDS = names_of(ObjectKind)
OBJECT_SIZES = tuple((KINDS[kind].length, KINDS[kind].width) for kind in ObjectKind)
_IS_VEHICLE = np.array([KINDS[kind].is_vehicle for kind in ObjectKind])
_BLOCKS_VIEW = np.array([KINDS[kind].blocks_view for kind in ObjectKind])
_IS_TALL = np.array([KINDS[kind].is_tall for kind in ObjectKind])
_CAN_HIDE = _BLOCKS_VIEW & (_IS_TALL | ~_IS_TALL[:, None])

NEAREST_PART = 12.0  # m of a longer object by which it is located
BLIND_SPOT_FROM = -7.0  # m ahead, centre to centre
BESIDE_FROM = -1.5  # m
AHEAD_FROM = 4.0  # m

# Rows: behind, in the blind spot, beside, ahead. Columns: lanes to the right, the same lane, lanes to the left.
_AREA_BY_PLACE = np.array(
    [
        [areas.RIGHT_MIRROR, areas.REAR_MIRROR, areas.LEFT_MIRROR],
        [areas.RIGHT_BLIND_SPOT, areas.REAR_MIRROR, areas.LEFT_BLIND_SPOT],
        [areas.RIGHT_WINDOW, areas.FRONT, areas.LEFT_WINDOW],
        [areas.FRONT_RIGHT, areas.FRONT, areas.FRONT_LEFT],
    ]
)


@kernel
def object_area(x: float, lanes_left: int) -> int:
    """The area of an object `x` metres ahead, centre to centre, and `lanes_left` lanes to the left."""
    row = int(x > BLIND_SPOT_FROM) + int(x > BESIDE_FROM) + int(x > AHEAD_FROM)
    return _AREA_BY_PLACE[row, 1 + int(lanes_left > 0) - int(lanes_left < 0)]


@kernel
def is_vehicle(kind: int) -> bool:
    return _IS_VEHICLE[kind]


@kernel
def can_hide(kind: int, hidden_kind: int) -> bool:
    return _CAN_HIDE[hidden_kind, kind]


@kernel
def nearest_x(x: float, length: float) -> float:
    """Metres ahead to the centre of an object or, if it is longer than a truck, to the centre of its nearest part."""
    spare = max(length - NEAREST_PART, 0.0) / 2
    return x - min(max(x, -spare), spare)
