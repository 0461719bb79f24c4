"""The log of what happened within one step."""

from enum import IntEnum
from typing import Annotated

import numpy as np

from gazeway.core.enums import names_of
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record


class Event(IntEnum):
    """A scenario's triggers take the codes after these."""

    HAZARD = 0
    TAKEOVER_REQUEST = 1
    TAKEOVER = 2
    RESUME = 3
    RELEASE = 4
    BRAKE = 5
    HARD_BRAKE = 6
    THREAT_NOTICED = 7
    LANE_CHANGE = 8
    CYCLIST_DETECTED = 9
    ALERT = 10
    COLLISION = 11
    DEPARTED_LANE = 12
    DEPARTED_ROAD = 13


EVENTS = names_of(Event)
LOG_LENGTH = 32


class Clock(Record):
    """The time, and the events of the current step."""

    time: float  # s
    ticks: int
    steps: int
    count: int
    kinds: Annotated[Array, (np.int16, LOG_LENGTH)]
    event_ticks: Annotated[Array, (np.int32, LOG_LENGTH)]


@kernel
def log(clock: Clock, kind: int) -> None:
    if clock.count < LOG_LENGTH:
        clock.kinds[clock.count] = kind
        clock.event_ticks[clock.count] = clock.ticks
        clock.count += 1
