"""What a frame means, in words: where the eyes are, what the driver believes, and what the monitor says."""

import math
from enum import Enum, auto
from typing import NamedTuple

from gazeway.agents.state import SideTask
from gazeway.data.alerts import Alert
from gazeway.data.areas import UNKNOWN, Area
from gazeway.viewer.playback.frames import KM_H, Frame, Playback
from gazeway.viewer.playback.threats import THREAT_TTC, Threat, find_lead
from gazeway.viewer.playback.traffic import OWN_LENGTH, RoadUser
from gazeway.viewer.playback.wording import alert_name, glance_phrase, kind_name

LONG_GLANCE = 2.0  # s off the road
# A belief counts as correct within these errors.
POSITION_TOLERANCE = 3.0  # m, or if that is more:
POSITION_TOLERANCE_SHARE = 0.15  # of the gap
SPEED_TOLERANCE = 10.0  # km/h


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
        On the eyes, on the belief (or the traffic, where no beliefs were recorded), and on the monitor.
    """
    middle = _belief(frame, threat) if playback.has_beliefs else _traffic(playback, frame, threat)
    return [_eyes(playback, frame, threat), middle, _monitor(playback, frame)]


def _eyes(playback: Playback, frame: Frame, threat: Threat | None) -> Caption:
    on_phone = frame.side_task == SideTask.PHONE
    if frame.area == Area.TASK and on_phone:
        headline = "On the phone"
    else:
        headline = "Unknown" if frame.area == UNKNOWN else glance_phrase(Area(frame.area))
    time_on_road = frame.time - frame.looked_back_at
    detail = ""
    warning = False
    if frame.area != UNKNOWN and frame.time_off_road > 0:
        detail = (
            f"{frame.time_off_road:.1f} s {'without sight of' if frame.area == Area.EYES_CLOSED else 'off'} the road"
        )
        warning = frame.time_off_road >= LONG_GLANCE
    elif frame.crashed and threat and threat.road_user.x > OWN_LENGTH / 2 and time_on_road < THREAT_TTC:
        detail = f"For only the last {time_on_road:.1f} s"
        warning = True
    elif frame.side_task == SideTask.COGNITIVE and not playback.pointer:
        detail = "Mind on a listening task"
        warning = True
    elif on_phone and frame.distracted > 0:
        detail = "Just back from the phone"
    elif "area" not in playback.channels and not math.isnan(frame.gaze_yaw):
        headline = f"{abs(frame.gaze_yaw):.0f}° to the {'left' if frame.gaze_yaw > 0 else 'right'}"
        detail = "No areas were recorded"
    return Caption("POINTER, NOT EYES" if playback.pointer else "EYES", Topic.GAZE, headline, detail, warning)


def _traffic(playback: Playback, frame: Frame, threat: Threat | None) -> Caption:
    if playback.traffic is None:
        return Caption("TRAFFIC", Topic.WORLD, "Not recorded", "The road shown is a stand-in")
    subject = threat.road_user if threat else find_lead(frame, believed=False)
    headline = _describe(subject, subject.x).capitalize() if subject else "Nothing ahead"
    countdown = _countdown(frame, threat)
    return Caption("TRAFFIC", Topic.WORLD, headline, countdown, warning=bool(countdown))


def _belief(frame: Frame, threat: Threat | None) -> Caption:
    actual = threat.road_user if threat else find_lead(frame, believed=False)
    if threat and (threat.beside or threat.road_user.x < OWN_LENGTH / 2):
        believed = threat.road_user if threat.road_user.known else None
        headline = "Nobody is near"
    else:
        believed = find_lead(frame, believed=True)
        headline = "The lane is empty"
    if believed:
        headline = _describe(believed, believed.believed_x).capitalize()
    if correction := _correction(believed, actual):
        return Caption("DRIVER BELIEVES", Topic.BELIEF, headline, f"In fact: {correction}", warning=threat is not None)
    countdown = _countdown(frame, threat)
    return Caption("DRIVER BELIEVES", Topic.BELIEF, headline, f"Correct; {countdown}" if countdown else "Correct")


def _countdown(frame: Frame, threat: Threat | None) -> str:
    if threat is None or threat.ttc == 0 or threat.beside or frame.crashed:
        return ""
    return f"{threat.ttc:.1f} s to impact"


def _correction(believed: RoadUser | None, actual: RoadUser | None) -> str:
    """How the world differs from the belief, if that matters."""
    if actual is None:
        return "the lane is empty" if believed else ""
    tolerance = max(POSITION_TOLERANCE, POSITION_TOLERANCE_SHARE * actual.gap_at(actual.x))
    if believed is not actual or abs(actual.believed_x - actual.x) > tolerance:
        return f"a {_describe(actual, actual.x)}"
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
