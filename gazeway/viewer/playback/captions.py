"""What a frame means, in words: where the eyes are, what the driver believes, and what the monitor says."""

import math
from enum import Enum, auto
from typing import NamedTuple

from gazeway.agents.state import SideTask
from gazeway.data.alerts import Alert
from gazeway.data.areas import UNKNOWN, Area
from gazeway.data.sensors import AutomationMode
from gazeway.viewer.playback.frames import KM_H, Frame, Playback, Viewpoint
from gazeway.viewer.playback.lanes import Departure, Extent, find_departure
from gazeway.viewer.playback.threats import THREAT_TTC, Approach, Threat, find_lead
from gazeway.viewer.playback.traffic import RoadUser
from gazeway.viewer.playback.wording import alert_name, article, glance_phrase, kind_name, mode_name

LONG_GLANCE = 2.0  # s off the road
# A belief counts as correct within these errors.
POSITION_TOLERANCE = 3.0  # m, or if that is more:
POSITION_TOLERANCE_SHARE = 0.15  # of the gap
LATERAL_TOLERANCE = 1.0  # m
SPEED_TOLERANCE = 10.0  # km/h
LONGEST_TIME_TO_LINE = 10.0  # s that are still counted down


class Topic(Enum):
    """What a caption is about, which gives it its colour."""

    GAZE = auto()
    BELIEF = auto()
    WORLD = auto()
    MONITOR = auto()


class Caption(NamedTuple):
    """The text of one card."""

    label: str
    topic: Topic
    headline: str
    detail: str = ""
    warning: bool = False  # colours the detail
    level: float = math.nan  # from 0 to 1, fills a gauge


def captions_of(playback: Playback, frame: Frame, threat: Threat | None) -> list[Caption]:
    """Put a frame into words.

    Parameters
    ----------
    playback, frame
        The trial, and the moment in it.
    threat
        From `find_threat`.

    Returns
    -------
    list of Caption
        Three. For a recording they are on the eyes, on what matters on the road, and on the monitor.
    """
    departure = find_departure(frame, playback.road)
    if playback.viewpoint == Viewpoint.DRIVER:
        lane = _departure(frame, departure) if departure else _lane(playback, frame)
        return [_car(frame), _traffic(playback, frame, threat), lane]
    if departure and (threat is None or departure.extent == Extent.AT_THE_BARRIER):
        road = _departure(frame, departure)
    elif playback.viewpoint == Viewpoint.GAZE:
        road = _belief_alone(frame, threat)
    else:
        road = _belief(frame, threat) if playback.has_beliefs else _traffic(playback, frame, threat)
    last = _car(frame) if playback.viewpoint == Viewpoint.GAZE else _monitor(playback, frame)
    return [_eyes(playback, frame, threat), road, last]


def _eyes(playback: Playback, frame: Frame, threat: Threat | None) -> Caption:
    on_phone = frame.side_task == SideTask.PHONE
    if frame.area == Area.TASK and on_phone:
        headline = "On the phone"
    else:
        headline = "Unknown" if frame.area == UNKNOWN else glance_phrase(Area(frame.area))
    time_on_road = frame.time - frame.looked_back_at
    detail = ""
    warning = False
    if playback.viewpoint == Viewpoint.MONITOR:  # one step holds no history of glances
        return Caption("MEASURED GAZE", Topic.GAZE, headline, _direction(frame))
    if frame.area != UNKNOWN and frame.time_off_road > 0:
        detail = (
            f"{frame.time_off_road:.1f} s {'without sight of' if frame.area == Area.EYES_CLOSED else 'off'} the road"
        )
        warning = frame.time_off_road >= LONG_GLANCE
    elif frame.crashed and threat and threat.road_user.is_ahead and time_on_road < THREAT_TTC:
        detail = f"For only the last {time_on_road:.1f} s"
        warning = True
    elif frame.side_task == SideTask.COGNITIVE and not playback.pointer:
        detail = "Mind on a listening task"
        warning = True
    elif on_phone and frame.distracted > 0:
        detail = "Just back from the phone"
    elif "area" not in playback.channels and not math.isnan(frame.gaze_yaw):
        headline = _direction(frame)
        detail = "No areas were recorded"
    return Caption("POINTER, NOT EYES" if playback.pointer else "EYES", Topic.GAZE, headline, detail, warning)


def _direction(frame: Frame) -> str:
    if math.isnan(frame.gaze_yaw):
        return "No direction"
    return f"{abs(frame.gaze_yaw):.0f}° to the {'left' if frame.gaze_yaw > 0 else 'right'}"


def _car(frame: Frame) -> Caption:
    mode = "passive" if frame.passive else mode_name(AutomationMode(int(frame.automation)))
    detail = "Asks the driver to take over" if frame.takeover_request else mode.capitalize()
    return Caption("CAR", Topic.WORLD, f"{frame.speed * KM_H:.0f} km/h", detail, warning=bool(frame.takeover_request))


def _lane(playback: Playback, frame: Frame) -> Caption:
    road = playback.road
    centre = road.lane_centre(frame.lateral_position)
    lane = round(centre / road.lane_width)
    from_kerb = lane + 1 if road.side == "right" else road.lanes - lane
    offset = round(frame.lateral_position - centre, 1)
    detail = f"{abs(offset)} m {'left' if offset > 0 else 'right'} of its centre" if offset else "In its centre"
    return Caption("LANE", Topic.WORLD, f"Lane {from_kerb} of {road.lanes}", detail)


def departure_phrase(departure: Departure) -> str:
    """What is happening to the car, in a few words."""
    return {
        Extent.DRIFTING: f"drifting {departure.side}",
        Extent.OVER_THE_LINE: f"over the {departure.side} line",
        Extent.OUT_OF_THE_LANE: "out of the lane",
        Extent.OFF_THE_ROAD: "off the road",
        Extent.AT_THE_BARRIER: "off the road",
    }[departure.extent]


def _departure(frame: Frame, departure: Departure) -> Caption:
    if departure.extent == Extent.AT_THE_BARRIER:
        detail = f"Hit the {departure.side} barrier"
    elif departure.extent == Extent.DRIFTING:
        soon = departure.time_to_line < LONGEST_TIME_TO_LINE
        detail = f"Silent failure; {departure.time_to_line:.1f} s to the line" if soon else "Silent failure"
    elif not math.isnan(frame.drifting_from):
        detail = "The automation is still steering off"
    else:
        detail = f"On the {departure.side} shoulder" if departure.extent == Extent.OFF_THE_ROAD else "With no indicator"
    return Caption("LANE", Topic.WORLD, departure_phrase(departure).capitalize(), detail, warning=True)


def _traffic(playback: Playback, frame: Frame, threat: Threat | None) -> Caption:
    if playback.traffic is None:
        return Caption("TRAFFIC", Topic.WORLD, "Not recorded", "The road shown is a stand-in")
    subject = threat.road_user if threat else find_lead(frame, believed=False)
    sensed = playback.viewpoint == Viewpoint.MONITOR
    nothing = "Nothing detected ahead" if sensed else "Nothing ahead"
    headline = _describe(subject, subject.x).capitalize() if subject else nothing
    outlook = _outlook(frame, threat)
    return Caption("DETECTED" if sensed else "TRAFFIC", Topic.WORLD, headline, outlook.capitalize(), bool(outlook))


def _belief_alone(frame: Frame, threat: Threat | None) -> Caption:
    """For a frame whose road users are the beliefs themselves."""
    subject = threat.road_user if threat else find_lead(frame, believed=True)
    if subject is None:
        return Caption("DRIVER BELIEVES", Topic.BELIEF, "The lane is empty")
    outlook = _outlook(frame, threat)
    detail = outlook.capitalize() or f"Give or take {max(subject.uncertainty, 1):.0f} m"
    return Caption("DRIVER BELIEVES", Topic.BELIEF, _describe(subject, subject.x).capitalize(), detail, bool(outlook))


def _belief(frame: Frame, threat: Threat | None) -> Caption:
    actual = threat.road_user if threat else find_lead(frame, believed=False)
    believed = find_lead(frame, believed=True)
    headline = "The lane is empty"
    if threat and (threat.approach == Approach.IN_NEXT_LANE or not threat.road_user.is_ahead):
        believed = threat.road_user if threat.road_user.known else None
        headline = "Nobody is near"
    elif threat and threat.road_user.known and believed is not threat.road_user and _is_placed_well(threat.road_user):
        believed = threat.road_user  # at the edge of the path, or coming into it
    if believed:
        headline = _describe(believed, believed.believed_x).capitalize()
    if correction := _correction(believed, actual):
        return Caption("DRIVER BELIEVES", Topic.BELIEF, headline, f"In fact: {correction}", warning=threat is not None)
    outlook = _outlook(frame, threat)
    detail = f"Correct; {outlook}" if outlook else "Correct"
    return Caption("DRIVER BELIEVES", Topic.BELIEF, headline, detail)


def _is_placed_well(road_user: RoadUser) -> bool:
    return abs(road_user.believed_y - road_user.y) < LATERAL_TOLERANCE


def _outlook(frame: Frame, threat: Threat | None) -> str:
    if threat is None or threat.ttc == 0 or threat.approach == Approach.IN_NEXT_LANE or frame.crashed:
        return ""
    if threat.approach == Approach.ENTERING:
        return "cutting in" if threat.road_user.is_vehicle else "crossing"
    return f"{threat.ttc:.1f} s to impact"


def _correction(believed: RoadUser | None, actual: RoadUser | None) -> str:
    """How the world differs from the belief, if that matters."""
    if actual is None:
        return "the lane is empty" if believed else ""
    tolerance = max(POSITION_TOLERANCE, POSITION_TOLERANCE_SHARE * actual.gap_at(actual.x))
    if believed is not actual or abs(actual.believed_x - actual.x) > tolerance:
        return article(actual.kind) + _describe(actual, actual.x)
    speed_error = (actual.speed - actual.believed_speed) * KM_H
    if abs(speed_error) > SPEED_TOLERANCE:
        return f"{abs(speed_error):.0f} km/h {'faster' if speed_error > 0 else 'slower'} than thought"
    return ""


def _describe(road_user: RoadUser, x: float) -> str:
    """Such as "car 25 m ahead", for a road user whose centre is `x` m ahead."""
    name = kind_name(road_user.kind)
    gap = road_user.gap_at(x)
    direction = "ahead" if x > 0 else "behind"
    if gap >= 1:
        return f"{name} {gap:.0f} m {direction}"
    return f"{name} alongside" if abs(x) < road_user.length / 2 + 1 else f"{name} just {direction}"


def _monitor(playback: Playback, frame: Frame) -> Caption:
    has_estimate = not math.isnan(frame.estimate)
    risk = f"Risk {frame.estimate:.0%}" if has_estimate else ""
    truth = "" if math.isnan(frame.distracted) else f"driver {'is' if frame.distracted else 'is not'} distracted"
    if playback.watching:
        label = f"ESTIMATOR · {playback.monitor}"
        return Caption(label, Topic.MONITOR, risk or "No estimate", truth.capitalize(), level=frame.estimate)
    alerting = frame.alert != Alert.NOTHING
    label = f"MONITOR · {playback.monitor}" if playback.monitor else "MONITOR"
    headline = alert_name(frame.alert) if playback.monitor or alerting or has_estimate else "None"
    detail = ", ".join(filter(None, (risk, truth))).capitalize()
    return Caption(label, Topic.MONITOR, headline, detail, alerting, frame.estimate)
