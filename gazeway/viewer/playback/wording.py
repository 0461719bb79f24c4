"""The viewer's words for codes. A code is called by its name unless it has other words here."""

from gazeway.data.alerts import Alert
from gazeway.data.areas import Area
from gazeway.data.objects import ObjectKind
from gazeway.data.sensors import AutomationMode

_KINDS = {ObjectKind.OBSTACLE: "crashed car", ObjectKind.BARRIER: "closed lane"}
_UNCOUNTED = (ObjectKind.DEBRIS,)
_MODES = {AutomationMode.CRUISE: "cruise control"}
_AREAS = {Area.FRONT: "road"}
_ALERTS = {
    Alert.NOTHING: "No alert",
    Alert.REMINDER: "Attention reminder",
    Alert.URGENT: "Urgent alert",
    Alert.LANE_CHANGE_WARNING: "Lane-change warning",
    Alert.MINIMAL_RISK_STOP: "Minimal-risk stop",
}
_ALERT_MESSAGES = {
    Alert.REMINDER: "Watch the road",
    Alert.URGENT: "Attention now",
    Alert.LANE_CHANGE_WARNING: "Vehicle alongside",
    Alert.MINIMAL_RISK_STOP: "Stopping the car",
    Alert.EMERGENCY_BRAKING: "Brake!",
}
_GLANCES = {
    Area.FRONT: "On the road",
    Area.FRONT_LEFT: "On the road, left",
    Area.FRONT_RIGHT: "On the road, right",
    Area.REAR_MIRROR: "In the rear mirror",
    Area.LEFT_MIRROR: "In the left mirror",
    Area.RIGHT_MIRROR: "In the right mirror",
    Area.LEFT_WINDOW: "Out of the left window",
    Area.RIGHT_WINDOW: "Out of the right window",
    Area.TASK: "On a side task",
    Area.OTHER: "Elsewhere",
    Area.EYES_CLOSED: "Closed",
}


def spaced(name: str) -> str:
    """A code's or an event's name as words."""
    return name.lower().replace("_", " ")


def kind_name(kind: int) -> str:
    """What a road user is called."""
    return _KINDS.get(ObjectKind(kind)) or spaced(ObjectKind(kind).name)


def article(kind: int) -> str:
    """What comes before a road user's name in a sentence."""
    if kind in _UNCOUNTED:
        return ""
    return "an " if kind_name(kind)[0] in "aeiou" else "a "


def mode_name(mode: AutomationMode) -> str:
    """What a mode of the automation is called."""
    return _MODES.get(mode) or spaced(mode.name)


def area_name(area: Area) -> str:
    """What a gaze area is called in the timeline."""
    return _AREAS.get(area) or spaced(area.name)


def glance_phrase(area: Area) -> str:
    """Where the eyes are."""
    return _GLANCES.get(area) or f"On the {area_name(area)}"


def alert_name(alert: Alert) -> str:
    """What a monitor's action is called."""
    return _ALERTS.get(alert) or spaced(alert.name).capitalize()


def alert_message(alert: Alert) -> str:
    """What the car tells the driver."""
    return _ALERT_MESSAGES.get(alert) or alert_name(alert)
