"""What the object list says of the danger ahead and beside. The collision warnings and `default` share these."""

import math

from gazeway.core.kernel import kernel
from gazeway.core.records import Record, Row
from gazeway.core.time import STEP
from gazeway.data.objects import KINDS, ObjectKind
from gazeway.data.sensors import Detection

OWN_WIDTH = KINDS[ObjectKind.CAR].width  # m
NOBODY = -1
SMALLEST_GAP = 0.1  # m
BRAKING_FILTER = 0.3  # s, the time constant with which a lead's braking is estimated from its speed
HARDEST_BRAKING = 10.0  # m/s²; a faster change of speed is an error of the sensor


class Lead(Record):
    """The nearest object in the car's path. The other fields count only while it is `present`."""

    present: bool
    identity: int
    gap: float  # m
    speed: float  # m/s
    braking: float  # m/s², negative while it speeds up
    y: float  # m to the left
    lateral_speed: float  # m/s


@kernel
def nearest_in_path(objects: Row[Detection], margin: float, own_lateral_speed: float, horizon: float) -> int:
    """The slot of the nearest object ahead that is within `margin` metres of the path, or NOBODY.

    Sideways motion is carried on for `horizon` seconds, so an object that cuts in counts before it has arrived.
    """
    nearest = NOBODY
    for slot in range(len(objects)):
        found = objects[slot]
        if found.detected and found.x > 0 and found.gap > 0 and (nearest == NOBODY or found.gap < objects[nearest].gap):
            coming_y = found.y + (found.lateral_speed - own_lateral_speed) * horizon
            reach = (OWN_WIDTH + found.width) / 2 + margin
            if min(found.y, coming_y) < reach and max(found.y, coming_y) > -reach:
                nearest = slot
    return nearest


@kernel
def follow_lead(lead: Lead, objects: Row[Detection], slot: int) -> None:
    if slot == NOBODY:
        lead.present = False
        return
    found = objects[slot]
    if lead.present and found.object == lead.identity:
        braking = min(max((lead.speed - found.speed) / STEP, -HARDEST_BRAKING), HARDEST_BRAKING)
        lead.braking += (braking - lead.braking) * STEP / BRAKING_FILTER
    else:
        lead.braking = 0.0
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
    braking = max(lead.braking, 0.0)
    closing = speed - lead.speed
    pace = closing + math.sqrt(closing**2 + 2 * braking * lead.gap)
    if pace <= 0:
        return math.inf
    time = 2 * lead.gap / pace
    has_stopped_by_then = braking > 0 and braking * time > lead.speed
    return (lead.gap + lead.speed**2 / (2 * braking)) / speed if has_stopped_by_then else time


@kernel
def needed_braking(lead: Lead, speed: float, delay: float) -> float:
    """The constant m/s² that just avoid the lead, if they begin after `delay` seconds and it brakes until it stands."""
    if not lead.present or not speed > 0:
        return 0.0
    braking = max(lead.braking, 0.0)
    lead_speed = max(lead.speed - braking * delay, 0.0)
    gap = max(lead.gap - (speed - (lead.speed + lead_speed) / 2) * delay, SMALLEST_GAP)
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
