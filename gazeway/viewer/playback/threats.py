"""Which road user a frame is about: the one that the car would hit, or else the one that it follows."""

import math
from typing import NamedTuple

from gazeway.viewer.playback.frames import Frame
from gazeway.viewer.playback.traffic import OWN_WIDTH, RoadUser

THREAT_TTC = 5.0  # s to collision that make an object in the path ahead a threat
SIDE_THREAT_TTC = 2.5  # s, for one behind or in the lane that the driver is entering
THREAT_MARGIN = 0.1  # m beside the car within which an object would be hit
LEAD_MARGIN = 0.3  # m beside the car within which an object is followed
NEXT_LANE = 1.2  # lane widths to the side within which an object is in the next lane
LANE_CHANGE_HEADING = 1.0  # degrees towards the indicated side from which a lane change is under way


class Threat(NamedTuple):
    road_user: RoadUser
    ttc: float  # s to collision if all speeds held
    beside: bool = False  # it is in the lane that the driver is entering


def find_threat(frame: Frame, lane_width: float) -> Threat | None:
    """What the car would soon hit: in its path, ahead or behind, or in the lane that it is entering.

    Parameters
    ----------
    frame
        The moment.
    lane_width
        In m.

    Returns
    -------
    Threat or None
        The one with the least time to collision.
    """
    changing_lane = frame.indicator * frame.heading > LANE_CHANGE_HEADING
    threats = []
    for road_user in frame.road_users:
        offset = road_user.y - frame.lateral_position
        in_path = _overlaps(road_user, offset, THREAT_MARGIN)
        # A driver who indicates and knows of a vehicle is waiting for it to pass.
        in_next_lane = 0 < offset * frame.indicator < NEXT_LANE * lane_width
        if in_path or (in_next_lane and (changing_lane or not road_user.known)):
            ttc = _time_to_collision(frame, road_user)
            if ttc < (THREAT_TTC if in_path and road_user.x > 0 else SIDE_THREAT_TTC):
                threats.append(Threat(road_user, ttc, beside=not in_path))
    return min(threats, key=lambda threat: threat.ttc, default=None)


def find_lead(frame: Frame, believed: bool) -> RoadUser | None:
    """The nearest road user ahead in the car's path: in fact, or as the driver believes."""
    nearest = math.inf
    lead = None
    for road_user in frame.road_users:
        x, y = (road_user.believed_x, road_user.believed_y) if believed else (road_user.x, road_user.y)
        if 0 < x < nearest and _overlaps(road_user, y - frame.lateral_position, LEAD_MARGIN):
            nearest = x
            lead = road_user
    return lead


def _overlaps(road_user: RoadUser, offset: float, margin: float) -> bool:
    return abs(offset) < (road_user.width + OWN_WIDTH) / 2 + margin


def _time_to_collision(frame: Frame, road_user: RoadUser) -> float:
    gap = road_user.gap_at(road_user.x)
    if gap == 0:
        return 0.0
    closing_speed = (frame.speed - road_user.speed) * math.copysign(1, road_user.x)
    return gap / closing_speed if closing_speed > 0 else math.inf
