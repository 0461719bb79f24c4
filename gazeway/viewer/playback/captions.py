"""What a frame means, in words: where the eyes are, what the driver believes, and what the monitor says."""

import math
from typing import NamedTuple

from gazeway.agents.state import SideTask
from gazeway.data.areas import EYES_CLOSED, TASK, UNKNOWN
from gazeway.data.objects import OBJECT_SIZES, ObjectKind
from gazeway.viewer.drawing import style
from gazeway.viewer.playback.frames import Frame, Playback, RoadUser

OWN_LENGTH, OWN_WIDTH = OBJECT_SIZES[ObjectKind.CAR]
LONG_GLANCE = 2.0  # s
SOON = 5.0  # s to impact that make an object a threat
KM_H = 3.6  # in 1 m/s

KIND_NAMES = ("car", "truck", "crashed car", "deer", "cyclist")
ALERT_NAMES = ("No alert", "Attention reminder", "Urgent alert", "Lane-change warning", "Minimal-risk stop")
_LOOKS = (
    "On the road",
    "On the road, left",
    "On the road, right",
    "In the rear mirror",
    "In the left mirror",
    "In the right mirror",
    "Out of the left window",
    "Out of the right window",
    "On the instruments",
    "On a side task",
    "Elsewhere",
    "Closed",
    "Unknown",
)


class Caption(NamedTuple):
    """One of the story's three statements. `warning` colours the detail, and `level` fills a gauge."""

    label: str
    colour: str
    headline: str
    detail: str = ""
    warning: bool = False
    level: float = math.nan


class Threat(NamedTuple):
    road_user: RoadUser
    impact_in: float  # s if all speeds held; infinite if the gap is not closing
    beside: bool = False  # it is in the lane that the driver is entering


def gap_to(x: float, road_user: RoadUser) -> float:
    return max(abs(x) - (road_user.length + OWN_LENGTH) / 2, 0.0)


def find_threat(frame: Frame, lane_width: float) -> Threat | None:
    """What the car would hit first, within SOON: in its path, ahead or behind, or in the lane that it is entering."""
    threats = []
    for road_user in frame.road_users:
        aside = road_user.y - frame.lateral_position
        in_path = abs(aside) < (road_user.width + OWN_WIDTH) / 2 + 0.1
        entering = frame.indicator if not road_user.known or frame.indicator * frame.heading > 1 else 0
        if in_path or 0 < aside * entering < 1.2 * lane_width:
            impact_in = _impact_in(frame, road_user)
            if impact_in < (SOON if in_path and road_user.x > 0 else SOON / 2):
                threats.append(Threat(road_user, impact_in, not in_path))
    return min(threats, key=lambda threat: threat.impact_in, default=None)


def _impact_in(frame: Frame, road_user: RoadUser) -> float:
    gap = gap_to(road_user.x, road_user)
    closing = (frame.speed - road_user.speed) * math.copysign(1, road_user.x)
    return 0.0 if gap == 0 else gap / closing if closing > 0 else math.inf


def captions_of(playback: Playback, frame: Frame, threat: Threat | None) -> list[Caption]:
    return [_eyes(playback, frame, threat), _belief(playback, frame, threat), _monitor(playback, frame)]


def _eyes(playback: Playback, frame: Frame, threat: Threat | None) -> Caption:
    headline = "On the phone" if frame.area == TASK and frame.side_task == SideTask.PHONE else _LOOKS[frame.area]
    detail = ""
    warning = False
    if frame.area != UNKNOWN and frame.away > 0:
        detail = f"{frame.away:.1f} s {'without sight of' if frame.area == EYES_CLOSED else 'off'} the road"
        warning = frame.away >= LONG_GLANCE
    elif frame.crashed and threat and threat.road_user.x > OWN_LENGTH / 2 and frame.time - frame.looked_back_at < SOON:
        detail = f"For only the last {frame.time - frame.looked_back_at:.1f} s"
        warning = True
    elif frame.side_task == SideTask.COGNITIVE and not playback.pointer:
        detail = "Mind on a listening task"
        warning = True
    elif frame.side_task == SideTask.PHONE and frame.distracted > 0:
        detail = "Just back from the phone"
    elif "area" not in playback.channels and not math.isnan(frame.gaze_yaw):
        headline = f"{abs(frame.gaze_yaw):.0f}° to the {'left' if frame.gaze_yaw > 0 else 'right'}"
        detail = "No areas were recorded"
    return Caption("POINTER, NOT EYES" if playback.pointer else "EYES", style.GAZE, headline, detail, warning)


def _belief(playback: Playback, frame: Frame, threat: Threat | None) -> Caption:
    if playback.traffic is None:
        return Caption("TRAFFIC", style.FAINT, "Not recorded", "The road shown is a stand-in")
    actual = threat.road_user if threat else _lead(frame, believed=False)
    closing = threat and threat.impact_in > 0 and not (threat.beside or frame.crashed)
    impact = f"{threat.impact_in:.1f} s to impact" if threat and closing else ""
    if not playback.has_beliefs:
        headline = _placed(actual, actual.x).capitalize() if actual else "Nothing ahead"
        return Caption("TRAFFIC", style.FAINT, headline, impact, bool(impact))
    if threat and (threat.beside or threat.road_user.x < OWN_LENGTH / 2):
        believed = threat.road_user if threat.road_user.known else None
        nothing = "Nobody is near"
    else:
        believed = _lead(frame, believed=True)
        nothing = "The lane is empty"
    headline = _placed(believed, believed.believed_x).capitalize() if believed else nothing
    fact = _correction(believed, actual)
    detail = f"In fact: {fact}" if fact else f"Correct; {impact}" if impact else "Correct"
    return Caption("DRIVER BELIEVES", style.BELIEF, headline, detail, bool(fact) and threat is not None)


def _correction(believed: RoadUser | None, actual: RoadUser | None) -> str:
    """How the world differs from the belief, if that matters."""
    if actual is None:
        return "the lane is empty" if believed else ""
    gap = gap_to(actual.x, actual)
    if believed is not actual or abs(actual.believed_x - actual.x) > max(3.0, 0.15 * gap):
        return f"a {_placed(actual, actual.x)}"
    error = (actual.speed - actual.believed_speed) * KM_H
    return f"{abs(error):.0f} km/h {'faster' if error > 0 else 'slower'} than thought" if abs(error) > 10 else ""


def _lead(frame: Frame, believed: bool) -> RoadUser | None:
    nearest = math.inf
    lead = None
    for road_user in frame.road_users:
        x, y = (road_user.believed_x, road_user.believed_y) if believed else (road_user.x, road_user.y)
        if 0 < x < nearest and abs(y - frame.lateral_position) < (road_user.width + OWN_WIDTH) / 2 + 0.3:
            nearest = x
            lead = road_user
    return lead


def _placed(road_user: RoadUser, x: float) -> str:
    gap = gap_to(x, road_user)
    near = "alongside" if abs(x) < road_user.length / 2 + 1 else f"just {'ahead' if x > 0 else 'behind'}"
    return f"{KIND_NAMES[road_user.kind]} " + (f"{gap:.0f} m {'ahead' if x > 0 else 'behind'}" if gap >= 1 else near)


def _monitor(playback: Playback, frame: Frame) -> Caption:
    alert = alert_code(frame)
    facts = []
    risk = "No estimate" if math.isnan(frame.estimate) else f"Risk {frame.estimate:.0%}"
    if not (math.isnan(frame.estimate) or playback.watching):
        facts.append(risk)
    if not math.isnan(frame.distracted):
        facts.append(f"{'driver' if facts else 'Driver'} {'is' if frame.distracted else 'is not'} distracted")
    if playback.watching:
        return Caption(f"ESTIMATOR · {playback.monitor}", style.ESTIMATE, risk, ", ".join(facts), level=frame.estimate)
    present = playback.monitor or alert or not math.isnan(frame.estimate)
    label = f"MONITOR · {playback.monitor}" if playback.monitor else "MONITOR"
    headline = ALERT_NAMES[alert] if present else "None"
    return Caption(label, style.ESTIMATE, headline, ", ".join(facts), alert > 0, frame.estimate)


def alert_code(frame: Frame) -> int:
    """A recording's own codes beyond ours count as reminders."""
    return int(frame.alert) if 0 <= frame.alert < len(ALERT_NAMES) else 1
