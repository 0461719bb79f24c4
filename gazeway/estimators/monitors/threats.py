"""What the object list says of the danger ahead and beside. The collision warnings and `default` share these."""

import math

from gazeway.core.kernel import kernel
from gazeway.core.records import Record, Row
from gazeway.core.time import STEP
from gazeway.data.objects import KINDS, ObjectKind
from gazeway.data.sensors import Detection

OWN_WIDTH = KINDS[ObjectKind.CAR].width  # m
OWN_LENGTH = KINDS[ObjectKind.CAR].length  # m
NOBODY = -1
SMALLEST_GAP = 0.1  # m
BRAKING_FILTER = 0.3  # s, the time constant with which a lead's braking is estimated from its speed
NOISE_MEMORY = 3.0  # s over which the jitter of that braking is averaged
NOISE_SHARE = 0.4  # of that jitter is about two SDs of the filtered braking, and is taken off it
HARDEST_BRAKING = 10.0  # m/s²; a faster change of speed is an error of the sensor


class Lead(Record):
    """The nearest object in the car's path. The other fields count only while it is `present`."""

    present: bool
    identity: int
    gap: float  # m
    speed: float  # m/s
    braking: float  # m/s², beyond the sensor's noise
    filtered_braking: float  # m/s², negative while it speeds up
    latest_braking: float  # m/s², from two readings
    jitter: float  # m/s², the mean change of that from step to step
    readings: float  # in that mean
    y: float  # m to the left
    lateral_speed: float  # m/s


@kernel
def nearest_in_path(objects: Row[Detection], margin: float) -> int:
    """The slot of the nearest object ahead that is within `margin` metres of the path, or NOBODY."""
    nearest = NOBODY
    gap = math.inf
    for slot in range(len(objects)):
        found = objects[slot]
        if (
            found.detected
            and found.x > 0
            and 0 < found.gap < gap
            and abs(found.y) < (OWN_WIDTH + found.width) / 2 + margin
        ):
            nearest = slot
            gap = found.gap
    return nearest


@kernel
def follow_lead(lead: Lead, objects: Row[Detection], slot: int) -> None:
    if slot == NOBODY:
        lead.present = False
        return
    found = objects[slot]
    if lead.present and found.object == lead.identity:
        braking = min(max((lead.speed - found.speed) / STEP, -HARDEST_BRAKING), HARDEST_BRAKING)
        lead.filtered_braking += (braking - lead.filtered_braking) * STEP / BRAKING_FILTER
        lead.readings = min(lead.readings + 1, NOISE_MEMORY / STEP)
        lead.jitter += (abs(braking - lead.latest_braking) - lead.jitter) / lead.readings
        lead.latest_braking = braking
    else:
        lead.filtered_braking = lead.latest_braking = 0.0
    lead.braking = max(lead.filtered_braking - NOISE_SHARE * lead.jitter, 0.0)
    lead.present = True
    lead.identity = found.object
    lead.gap = found.gap
    lead.speed = found.speed
    lead.y = found.y
    lead.lateral_speed = found.lateral_speed


@kernel
def time_to_collision(lead: Lead, speed: float) -> float:
    """Seconds until a car that holds its `speed` meets a lead that goes on braking: g = Δv t + b t² / 2."""
    if not lead.present or not speed > 0:
        return math.inf
    braking = lead.braking
    closing = speed - lead.speed
    pace = closing + math.sqrt(closing**2 + 2 * braking * lead.gap)
    if pace <= 0:
        return math.inf
    time = 2 * lead.gap / pace
    has_stopped_by_then = braking > 0 and braking * time > lead.speed
    return (lead.gap + lead.speed**2 / (2 * braking)) / speed if has_stopped_by_then else time


@kernel
def needed_braking(gap: float, speed: float, lead_speed: float, lead_braking: float, delay: float) -> float:
    """The constant m/s² that just avoid a lead which brakes until it stands, if they begin after `delay` seconds."""
    if not speed > 0:
        return 0.0
    braking = max(lead_braking, 0.0)
    slowed = max(lead_speed - braking * delay, 0.0)
    gap = max(gap - (speed - (lead_speed + slowed) / 2) * delay, SMALLEST_GAP)
    lead_speed = slowed
    closing = speed - lead_speed
    if closing * lead_speed >= 2 * gap * braking:  # the speeds meet while it still moves
        return braking + max(closing, 0.0) ** 2 / (2 * gap)
    return speed**2 / (2 * gap + lead_speed**2 / braking) if braking > 0 else 0.0


@kernel
def is_side_taken(objects: Row[Detection], side: float, speed: float, gap: float, ttc: float) -> bool:
    """Whether a vehicle in the next lane on `side` is within `gap` metres, or will be within `ttc` seconds."""
    taken = False
    for slot in range(len(objects)):
        found = objects[slot]
        if found.detected and found.lane == side:
            closing = speed - found.speed if found.x > 0 else found.speed - speed
            taken |= found.gap < gap + ttc * max(closing, 0.0)
    return taken
