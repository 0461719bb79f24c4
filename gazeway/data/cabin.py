"""Where each gaze area lies as seen from the driver's seat. The angles are assumed, for a mid-size saloon."""

from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.data.areas import GAZE_AREAS, OTHER


class Region(Record):
    """A box of gaze directions, in degrees; left and up are positive."""

    yaw: float
    pitch: float
    half_width: float
    half_height: float


_LEFT_HAND_DRIVE = {
    "front": (0, 0, 12, 11),
    "front_left": (22, 0, 10, 11),
    "front_right": (-24, -2, 12, 9),
    "rear_mirror": (-28, 14, 12, 7),
    "left_mirror": (41, -9, 9, 8),
    "right_mirror": (-52, -8, 9, 8),
    "left_window": (80, 0, 30, 20),
    "right_window": (-86, 0, 25, 20),
    "instruments": (0, -19, 13, 8),
    "task": (-24, -38, 18, 14),
    "other": (24, -30, 6, 6),  # where such glances are aimed; any direction outside the boxes is "other" too
}


def cabin(left_hand_traffic: bool = False) -> Array:
    """The regions, indexed by area code. In left-hand traffic the driver sits on the right, so they are mirrored."""
    regions = Region.zeros(len(_LEFT_HAND_DRIVE))
    for name, (yaw, *rest) in _LEFT_HAND_DRIVE.items():
        if left_hand_traffic:
            name = name.replace("left", "right") if "left" in name else name.replace("right", "left")
        regions[GAZE_AREAS.index(name)] = (-yaw if left_hand_traffic else yaw, *rest)
    return regions


@kernel
def area_at(regions: Row[Region], yaw: float, pitch: float) -> int:
    """The code of the area that a gaze direction falls in."""
    for area in range(OTHER):
        region = regions[area]
        if abs(yaw - region.yaw) <= region.half_width and abs(pitch - region.pitch) <= region.half_height:
            return area
    return OTHER
