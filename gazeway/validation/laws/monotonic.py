"""Making a conflict easier never gives more crashes. Each series runs from its hardest level to its easiest."""

from collections.abc import Sequence

import numpy as np

from gazeway.data.alerts import Alert
from gazeway.validation.laws.conditions import (
    AT_SPEEDS,
    BY_HAND,
    DRIVING,
    IN_TRAFFIC,
    LEADS,
    OBJECTS,
    ON_REQUEST,
    PHONE,
    ROADS,
    SILENT_FAILURE,
    SPEEDS,
    TASKS,
    balanced,
)
from gazeway.validation.laws.law import Law, Level, Series, levels_of
from gazeway.validation.laws.verdicts import never_more
from gazeway.validation.scorecard.rows import Settings
from gazeway.validation.single_warning import SingleWarning

ONSET = 3.0  # s
UNWARNED = 7.0  # s to collision at which an object appears that is warned of later
WARNING_TIMES = (1.5, 2.5, 3.5, 4.5, 6.5)  # s before the collision
GLANCE_LEAD = 0.5  # s by which a glance away begins before the hazard
ABSORBED: Settings = {**PHONE, "gaze.glances": [[0, "task"]]}  # looks up only when something draws the eyes
_UNASKED = (BY_HAND, SILENT_FAILURE)
_WITH_FOLLOWER = [{"lead_in": 20, "onset": 20, "hazard": True, "pattern": pattern} for pattern in (3, 5)]


def _following(headway: float) -> Settings:
    """The driver is content with this headway. One who is not would already be braking when the lead does."""
    return {"headway": headway, "driver.headway": headway}


def _more_time(random: np.random.Generator) -> list[Series]:
    times = levels_of("time_to_collision", (2, 3, 4.5, 7, 10, 20))
    headways = [Level(seconds, _following(seconds)) for seconds in (0.6, 1, 1.5, 2.2, 3.5)]
    objects = balanced(random, 12, AT_SPEEDS, ROADS, OBJECTS, DRIVING, TASKS)
    objects += balanced(random, 6, AT_SPEEDS, IN_TRAFFIC, OBJECTS, [ON_REQUEST], TASKS)
    leads = balanced(random, 6, AT_SPEEDS, ROADS, LEADS, DRIVING, TASKS)
    return [
        *(Series("object-ahead", each, "time to collision, s", times) for each in objects),
        *(Series("takeover", each, "time to collision, s", times[2:]) for each in _WITH_FOLLOWER),
        *(Series("lead-stops", each, "headway, s", headways) for each in leads),
    ]


def _lower_speed(random: np.random.Generator) -> list[Series]:
    """The distance stays the same."""
    speeds = levels_of("speed", SPEEDS[::-1])
    distances = [{"time_to_collision": f"{metres} / speed"} for metres in (50, 90, 140)]
    at_gaps = {
        metres: [Level(speed, {"speed": speed, **_following(metres / speed)}) for speed in SPEEDS[::-1]]
        for metres in (20, 40)
    }
    return [
        *(
            Series("object-ahead", each, "speed, m/s", speeds)
            for each in balanced(random, 6, distances, ROADS, OBJECTS, DRIVING, TASKS)
        ),
        *(
            Series("lead-stops", each, f"speed at {metres} m, m/s", levels)
            for metres, levels in at_gaps.items()
            for each in balanced(random, 3, ROADS, LEADS, DRIVING, TASKS)
        ),
    ]


def _gentler_lead(random: np.random.Generator) -> list[Series]:
    rates = levels_of("deceleration", (9, 7, 5, 3, 1.5))
    headways = [_following(seconds) for seconds in (1, 1.5, 2.5)]
    return [
        Series("lead-stops", each, "the lead's braking, m/s²", rates)
        for each in balanced(random, 12, AT_SPEEDS, ROADS, LEADS, DRIVING, TASKS, headways)
    ]


def _more_eyes_on_road(random: np.random.Generator) -> list[Series]:
    def glance_until(seconds: float) -> Level:
        away = [[ONSET - GLANCE_LEAD, "task"], [ONSET + seconds, "front"]] if seconds else []
        return Level(seconds, {"onset": ONSET, "gaze.glances": [[0, "front"], *away]})

    glances = [glance_until(seconds) for seconds in (3, 2, 1.2, 0.5, 0)]
    factor = "eyes away after the hazard, s"
    times = [{"time_to_collision": seconds} for seconds in (3, 4.5)]
    return [
        *(
            Series("object-ahead", each, factor, glances)
            for each in balanced(random, 6, AT_SPEEDS, ROADS, OBJECTS, DRIVING, times)
        ),
        *(
            Series("lead-stops", each, factor, glances)
            for each in balanced(random, 6, AT_SPEEDS, ROADS, LEADS, DRIVING)
        ),
    ]


def _warned(name: float | str, alert: Alert, seconds: float) -> Level:
    return Level(name, {}, SingleWarning(alert, ONSET + UNWARNED - seconds))


def _distracted(random: np.random.Generator, count: int) -> Sequence[Settings]:
    timing = [{"onset": ONSET, "time_to_collision": UNWARNED}]
    anything = balanced(random, count, AT_SPEEDS, ROADS, OBJECTS, _UNASKED, (PHONE, ABSORBED), timing)
    # A warning matters most to an absorbed driver, and a stopped car is what they most often meet.
    stopped_car = [each for way in _UNASKED for each in balanced(random, count // 2, AT_SPEEDS, ROADS, [way])]
    return [*anything, *({**each, **ABSORBED, **timing[0]} for each in stopped_car)]


def _earlier_warning(random: np.random.Generator) -> list[Series]:
    """The first level has no warning."""
    alerts = (Alert.URGENT, Alert.REMINDER)
    return [
        Series(
            "object-ahead",
            each,
            f"{alert.name.lower()} before the collision, s",
            [Level(0, {}), *(_warned(seconds, alert, seconds) for seconds in WARNING_TIMES)],
        )
        for alert in alerts
        for each in _distracted(random, 8)
    ]


def _stronger_warning(random: np.random.Generator) -> list[Series]:
    alerts = (Alert.NOTHING, Alert.REMINDER, Alert.URGENT)
    return [
        Series("object-ahead", each, f"at {seconds:g} s", [_warned(one.name.lower(), one, seconds) for one in alerts])
        for seconds in WARNING_TIMES[1:4]
        for each in _distracted(random, 8)
    ]


LAWS = tuple(
    Law(name, f"{change} never gives more crashes", "crash", design, never_more)
    for name, change, design in (
        ("more_time", "more time", _more_time),
        ("lower_speed", "a lower speed", _lower_speed),
        ("gentler_lead", "a gentler lead", _gentler_lead),
        ("more_eyes_on_road", "a shorter glance away", _more_eyes_on_road),
        ("earlier_warning", "an earlier warning", _earlier_warning),
        ("stronger_warning", "a stronger warning", _stronger_warning),
    )
)
