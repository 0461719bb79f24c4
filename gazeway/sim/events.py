"""The log of what happened within one step."""

from typing import Annotated

import numpy as np

from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record

# A scenario's triggers follow these, in their own order.
EVENTS = (
    "hazard",
    "takeover_request",
    "takeover",
    "resume",
    "release",
    "brake",
    "hard_brake",
    "threat_noticed",
    "lane_change",
    "cyclist_detected",
    "alert",
    "collision",
)
(
    HAZARD,
    TAKEOVER_REQUEST,
    TAKEOVER,
    RESUME,
    RELEASE,
    BRAKE,
    HARD_BRAKE,
    THREAT_NOTICED,
    LANE_CHANGE,
    CYCLIST_DETECTED,
    ALERT,
    COLLISION,
) = range(len(EVENTS))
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
