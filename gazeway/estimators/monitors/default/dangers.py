"""The dangers that a car senses, each with a strength at which 1 is alarming, and how much the driver has seen.

The figures are assumed.
"""

import math
from enum import IntEnum
from typing import Annotated

import numpy as np

from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record, Row
from gazeway.core.time import STEP
from gazeway.data.objects import is_vehicle
from gazeway.data.sensors import AutomationMode, Detection, Sample
from gazeway.estimators.monitors.threats import (
    HARDEST_BRAKING,
    OWN_LENGTH,
    OWN_WIDTH,
    Lead,
    follow_lead,
    nearest_in_path,
    needed_braking,
)

LANE_WIDTH = 3.6  # m
PATH_MARGIN = 0.1  # m beside the car
SEEING_TIME = 0.6  # s on the road, the time constant with which a driver takes a danger in

ALARMING_SPEED = 28.0  # m/s

ALARMING_BRAKING = 2.0  # m/s²
BRAKE_DELAY = 0.3  # s
BRAKING_SPAN = 1.5  # s for which a lead is expected to go on braking, for each m/s² of it
STANDOFF = 1.5  # m that braking is to leave
CUT_IN_HORIZON = 1.5  # s for which a vehicle's sideways motion is carried on
CROSSING_HORIZON = 4.0  # s, the same for a person or an animal

MERGING = 0.55  # m/s sideways, more than a vehicle sways in its lane
LEFT_CENTRE = 0.2  # m from its lane's centre towards ours, so that it is not merely arriving there
STEADY = 0.1  # m/s sideways, below which a vehicle in the next lane shows where that lane's centre is
LANE_MEMORY = 5.0  # s over which that is averaged
MERGE_HORIZON = 3.0  # s for which such a vehicle's motion is carried on
MERGE_MARGIN = 0.5  # m by which the car is to be behind it by then
LEAST_TIME = 0.1  # s, so that the braking stays finite

LEAVING = 0.4  # m/s sideways, from which a lead is leaving the lane
ALARMING_SWERVE = 1.5  # m/s
UNCOVERED_TIME = 3.0  # s over which that stops being news

ALARMING_TIME_TO_LINE = 1.5  # s
ALARMING_TIME_TO_LINE_AUTOMATED = 4.0  # s; the driver must first take over
LEAST_ROOM = 0.2  # m to the line, so that the inverse time stays finite
LANE_JUMP = 1.0  # m in a step; the offset is now from another lane's centre


class Danger(IntEnum):
    HIDDEN = 0  # whatever the sensors miss; its strength is the speed
    CLOSING = 1  # on something in the path; the braking that it needs
    UNCOVERING = 2  # the lead leaves the lane, perhaps for a reason; its speed sideways, or 1 for a takeover request
    DRIFTING = 3  # out of the lane; the inverse time to the line


DANGERS = len(Danger)


class Dangers(Record):
    strengths: Annotated[Array, (np.float64, DANGERS)]
    seen: Annotated[Array, (np.float64, DANGERS)]  # the strengths as the driver last saw them
    lead: Lead
    needed: float  # m/s² to avoid what is in the path now, and will stay there
    lane_offset: float  # m
    lateral_speed: float  # m/s
    narrowing: float  # m by which the lanes seem narrower than usual
    started: bool


@kernel
def sense_dangers(dangers: Dangers, sample: Sample, objects: Row[Detection]) -> None:
    moved = sample.lane_offset - dangers.lane_offset
    if dangers.started and abs(moved) < LANE_JUMP:
        dangers.lateral_speed = moved / STEP
    dangers.lane_offset = sample.lane_offset
    dangers.started = True
    _gauge_lanes(dangers, objects)
    lead = dangers.lead
    follow_lead(lead, objects, nearest_in_path(objects, PATH_MARGIN))
    dangers.needed, coming = _braking_needs(dangers, sample.speed, objects)

    is_leaving = lead.present and lead.lateral_speed * (lead.y + sample.lane_offset) > 0
    swerve = abs(lead.lateral_speed) if is_leaving and abs(lead.lateral_speed) > LEAVING else 0.0
    faded = dangers.strengths[Danger.UNCOVERING] * (1 - STEP / UNCOVERED_TIME)
    dangers.strengths[Danger.HIDDEN] = sample.speed / ALARMING_SPEED if sample.speed >= 0 else 1.0
    dangers.strengths[Danger.CLOSING] = coming / ALARMING_BRAKING
    dangers.strengths[Danger.UNCOVERING] = max(swerve / ALARMING_SWERVE, faded, 1.0 * (sample.takeover_request > 0))
    alarming_time = (
        ALARMING_TIME_TO_LINE_AUTOMATED if sample.automation == AutomationMode.AUTOMATED else ALARMING_TIME_TO_LINE
    )
    dangers.strengths[Danger.DRIFTING] = alarming_time * _inverse_time_to_line(dangers, sample)


@kernel
def see_dangers(dangers: Dangers, is_looking: bool) -> None:
    """d seen / dt = (strength - seen) / τ while the eyes are on the road. A danger that has passed is forgotten."""
    for danger in range(DANGERS):
        strength = dangers.strengths[danger]
        seen = dangers.seen[danger]
        dangers.seen[danger] = min(seen + is_looking * (strength - seen) * (STEP / SEEING_TIME), strength)


@kernel
def unseen_share(dangers: Dangers, danger: int) -> float:
    strength = dangers.strengths[danger]
    return 1 - dangers.seen[danger] / strength if strength > 0 else 0.0


@kernel
def _braking_needs(dangers: Dangers, speed: float, objects: Row[Detection]) -> tuple[float, float]:
    """m/s² for what is in the path and stays there, and for all that is in it or heading there."""
    certain = coming = 0.0
    for slot in range(len(objects)):
        found = objects[slot]
        if not found.detected:
            continue
        if _is_merging(found, dangers):
            needed = _braking_to_let_in(found, speed)
            coming = max(coming, needed)
            certain = max(certain, needed * (needed < HARDEST_BRAKING))  # in vain, it would only stay alongside
        if not (found.x > 0 and found.gap > 0):
            continue
        is_lead = dangers.lead.present and found.object == dangers.lead.identity
        if not (is_lead or found.speed < speed):
            continue
        closing = max(speed - found.speed, 1e-9)
        horizon = min(found.gap / closing, CUT_IN_HORIZON if is_vehicle(found.kind) else CROSSING_HORIZON)
        later_y = found.y + found.lateral_speed * horizon - dangers.lateral_speed * min(horizon, CUT_IN_HORIZON)
        reach = (OWN_WIDTH + found.width) / 2 + PATH_MARGIN
        crosses = found.y * later_y < 0 and abs(found.y) < LANE_WIDTH
        if abs(later_y) < reach or crosses:
            braking = dangers.lead.braking * is_lead
            final_speed = max(found.speed - BRAKING_SPAN * braking**2, 0.0)  # in its frame, the lead comes to a stand
            gap = max(found.gap - STANDOFF, found.gap / 2)
            needed = needed_braking(gap, speed - final_speed, found.speed - final_speed, braking, BRAKE_DELAY)
            coming = max(coming, needed)
            reckoned = CUT_IN_HORIZON / 2 if is_vehicle(found.kind) else CROSSING_HORIZON
            is_near = abs(found.y) < reach + abs(found.lateral_speed) * reckoned
            certain = max(certain, needed * (is_near and abs(later_y) < reach))
    return certain, coming


@kernel
def _gauge_lanes(dangers: Dangers, objects: Row[Detection]) -> None:
    for slot in range(len(objects)):
        found = objects[slot]
        if found.detected and abs(found.lane) == 1 and abs(found.lateral_speed) < STEADY and found.speed > 0:
            narrowing = LANE_WIDTH - abs(found.y + dangers.lane_offset)
            if math.isfinite(narrowing):  # a recording may lack the offset
                dangers.narrowing += (narrowing - dangers.narrowing) * (STEP / LANE_MEMORY)


@kernel
def _is_merging(found: Detection, dangers: Dangers) -> bool:
    """Whether a vehicle beside the car's path is moving over into its lane."""
    has_left_centre = abs(found.y + dangers.lane_offset) < LANE_WIDTH - dangers.narrowing - LEFT_CENTRE
    is_coming = found.y * found.lateral_speed < 0 and abs(found.lateral_speed) > MERGING
    return is_coming and has_left_centre and is_vehicle(found.kind) and abs(found.y) > (OWN_WIDTH + found.width) / 2


@kernel
def _braking_to_let_in(found: Detection, speed: float) -> float:
    """m/s² to be behind a merging vehicle when it reaches the path. It is 0 if the car will be past it by then."""
    time = (abs(found.y) - (OWN_WIDTH + found.width) / 2) / abs(found.lateral_speed)
    lengths = (OWN_LENGTH + found.length) / 2
    closing = speed - found.speed
    later_x = found.x - closing * time
    if time > MERGE_HORIZON or later_x < -lengths:
        return 0.0
    gap = found.x - lengths - MERGE_MARGIN
    braking_time = max(time - BRAKE_DELAY, LEAST_TIME)
    to_fall_behind = 2 * (closing * time - gap) / braking_time**2
    if closing <= max(to_fall_behind, 0.0) * braking_time:  # no longer closing by then
        return max(to_fall_behind, 0.0)
    return needed_braking(gap, speed, found.speed, 0.0, BRAKE_DELAY)


@kernel
def _inverse_time_to_line(dangers: Dangers, sample: Sample) -> float:
    """1/s. It is 0 on the way back, and while the driver indicates."""
    if abs(sample.indicator) > 0 or not dangers.lane_offset * dangers.lateral_speed > 0:
        return 0.0
    room = (LANE_WIDTH - OWN_WIDTH) / 2 - math.fabs(dangers.lane_offset)
    return abs(dangers.lateral_speed) / max(room, LEAST_ROOM)
