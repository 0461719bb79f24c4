"""Whether the driver's car is leaving its lane, or the road."""

import math
from enum import Enum, auto
from typing import NamedTuple

from gazeway.sim.road import SHOULDER
from gazeway.viewer.playback.frames import Frame
from gazeway.viewer.playback.road import Roadway
from gazeway.viewer.playback.traffic import OWN_WIDTH

LEAST_DRIFT = 0.01  # m/s sideways, below which a drift has no side yet
TOUCHING = 0.01  # m


class Extent(Enum):
    """How far a departure has gone."""

    DRIFTING = auto()
    OVER_THE_LINE = auto()
    OUT_OF_THE_LANE = auto()
    OFF_THE_ROAD = auto()
    AT_THE_BARRIER = auto()


class Departure(NamedTuple):
    extent: Extent
    side: str  # "left" or "right"
    line: float  # the lateral position of the line in question
    time_to_line: float = 0.0  # s until a wheel reaches it, at the present lateral speed


def find_departure(frame: Frame, road: Roadway) -> Departure | None:
    """A drift of the automation, a wheel over a line without the indicator, or the car's centre off the road.

    Parameters
    ----------
    frame
        The moment.
    road
        The road's layout.

    Returns
    -------
    Departure or None
    """
    y = frame.lateral_position
    edge = min(max(y, road.right_edge), road.left_edge)
    if y != edge:
        at_the_barrier = abs(y - edge) + OWN_WIDTH / 2 > SHOULDER - TOUCHING
        return Departure(Extent.AT_THE_BARRIER if at_the_barrier else Extent.OFF_THE_ROAD, _side(y - edge), edge)
    is_drifting = not math.isnan(frame.drifting_from)
    centre = frame.drifting_from if is_drifting else road.lane_centre(y)
    lateral_speed = frame.speed * math.sin(math.radians(frame.heading))
    beyond_the_line = abs(y - centre) + OWN_WIDTH / 2 - road.lane_width / 2
    if beyond_the_line > 0 and not frame.indicator:
        extent = Extent.OUT_OF_THE_LANE if beyond_the_line > OWN_WIDTH else Extent.OVER_THE_LINE
        return Departure(extent, _side(y - centre), centre + math.copysign(road.lane_width / 2, y - centre))
    if is_drifting and abs(lateral_speed) > LEAST_DRIFT:
        line = centre + math.copysign(road.lane_width / 2, lateral_speed)
        time_to_line = (abs(line - y) - OWN_WIDTH / 2) / abs(lateral_speed)
        return Departure(Extent.DRIFTING, _side(lateral_speed), line, time_to_line)
    return None


def _side(leftwards: float) -> str:
    return "left" if leftwards > 0 else "right"
