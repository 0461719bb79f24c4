"""Gaze areas and object areas. Tables hold their names; kernels hold their codes."""

from gazeway.core.kernel import kernel

GAZE_AREAS = (
    "front",
    "front_left",
    "front_right",
    "rear_mirror",
    "left_mirror",
    "right_mirror",
    "left_window",
    "right_window",
    "instruments",
    "task",
    "other",
    "eyes_closed",
)
AREAS = (*GAZE_AREAS, "left_blind_spot", "right_blind_spot")
ROAD_AREAS = GAZE_AREAS[:3]

(
    FRONT,
    FRONT_LEFT,
    FRONT_RIGHT,
    REAR_MIRROR,
    LEFT_MIRROR,
    RIGHT_MIRROR,
    LEFT_WINDOW,
    RIGHT_WINDOW,
    INSTRUMENTS,
    TASK,
    OTHER,
    EYES_CLOSED,
    LEFT_BLIND_SPOT,
    RIGHT_BLIND_SPOT,
) = range(len(AREAS))
UNKNOWN = -1


@kernel
def is_road(area: int) -> bool:
    return FRONT <= area <= FRONT_RIGHT


@kernel
def is_mirror(area: int) -> bool:
    return REAR_MIRROR <= area <= RIGHT_MIRROR
