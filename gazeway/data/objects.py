"""The kinds of road user, their sizes, and the area in which one appears for the driver. All are assumed."""

from enum import IntEnum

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


OBJECT_KINDS = names_of(ObjectKind)
OBJECT_SIZES = ((4.6, 1.8), (12.0, 2.5), (4.6, 1.8), (0.8, 1.5), (1.8, 0.6))  # length and width in m, by kind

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
    return _AREA_BY_PLACE[int(x > -7.0) + int(x > -1.5) + int(x > 4.0), 1 + int(lanes_left > 0) - int(lanes_left < 0)]
