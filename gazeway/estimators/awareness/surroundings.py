"""Reading the object list. A recording may give positions alone, and the rest then follows from them."""

import math

from gazeway.core.kernel import kernel
from gazeway.core.records import Row
from gazeway.data.areas import UNKNOWN
from gazeway.data.objects import OBJECT_SIZES, ObjectKind, object_area
from gazeway.data.sensors import Detection, Sample

LANE_WIDTH = 3.6  # m
CAR_LENGTH, CAR_WIDTH = OBJECT_SIZES[ObjectKind.CAR]  # m
OUT_OF_LANE = 0.75 * LANE_WIDTH  # m to the side, from which an object without a lane is taken to be in another

# Lanes to the left of the car's own.
LEFT = 1
OWN_LANE = 0
RIGHT = -1

NOBODY = -1  # in place of a slot or an identity


@kernel
def lane_of(detection: Detection, sample: Sample) -> int:
    """Lanes to the left of the car's own."""
    if detection.lane or not abs(detection.y) > OUT_OF_LANE:
        return detection.lane
    return round((detection.y + or_zero(sample.lane_offset)) / LANE_WIDTH)


@kernel
def area_of(detection: Detection, sample: Sample) -> int:
    return object_area(detection.x, lane_of(detection, sample)) if detection.area == UNKNOWN else detection.area


@kernel
def gap_to(detection: Detection) -> float:
    """m between bumpers."""
    return max(abs(detection.x) - CAR_LENGTH, 0.0) if math.isnan(detection.gap) else detection.gap


@kernel
def closing_speed(detection: Detection, sample: Sample) -> float:
    """m/s at which the gap shrinks, ahead or behind."""
    return sample.speed - detection.speed if detection.x > 0 else detection.speed - sample.speed


@kernel
def time_to_collision(objects: Row[Detection], sample: Sample) -> float:
    """s until the car meets an object in its path, ahead or behind, if all speeds held."""
    least = math.inf
    for slot in range(len(objects)):
        detection = objects[slot]
        in_path = detection.lane == OWN_LANE if math.isnan(detection.y) else abs(detection.y) < CAR_WIDTH
        if detection.detected and in_path and closing_speed(detection, sample) > 0:
            least = min(least, gap_to(detection) / closing_speed(detection, sample))
    return least


@kernel
def nearest(objects: Row[Detection], sample: Sample, lane: int, ahead: bool) -> int:
    """The slot of the nearest object ahead in a lane, or else behind or alongside; NOBODY if there is none."""
    found = NOBODY
    least = math.inf
    for slot in range(len(objects)):
        detection = objects[slot]
        on_that_side = detection.detected and (detection.x > CAR_LENGTH * abs(lane)) == ahead
        if on_that_side and abs(detection.x) < least and lane_of(detection, sample) == lane:
            found = slot
            least = abs(detection.x)
    return found


@kernel
def slot_of(objects: Row[Detection], identity: int) -> int:
    """The slot that holds an object, or NOBODY."""
    for slot in range(len(objects)):
        if objects[slot].detected and objects[slot].object == identity:
            return slot
    return NOBODY


@kernel
def or_zero(value: float) -> float:
    return 0.0 if math.isnan(value) else value
