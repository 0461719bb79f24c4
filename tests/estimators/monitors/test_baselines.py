import math

import numpy as np
import pytest

from gazeway.data.alerts import EMERGENCY_BRAKING, LANE_CHANGE_WARNING, MINIMAL_RISK_STOP, REMINDER, URGENT
from gazeway.data.areas import FRONT, TASK
from gazeway.data.sensors import Detection, Sample
from gazeway.estimators import make_monitor
from gazeway.estimators.monitors.threats import Lead, needed_braking, time_to_collision


def actions(name, seconds, car=None, **channels):
    """A monitor's action at each step. A channel, or a field of the one `car`, is a value or a function of the time."""
    monitor = make_monitor(name)
    monitor.reset(np.ones(1, bool))
    samples, objects = Sample.zeros(1, 6), Detection.zeros(1, 1)
    car = {"detected": True, "width": 1.8, "x": 1, **car} if car else {}
    found = []
    for step in range(1, round(10 * seconds) + 1):
        samples["time"] = (step - np.arange(5, -1, -1) / 6) / 10
        for record, values in ((samples, {"speed": 25, "automation": 2, **channels}), (objects, car)):
            for key, value in values.items():
                record[key] = value(step / 10) if callable(value) else value
        found.append(monitor.act(samples, objects)[0])
    return np.array(found)


def first(found, action):
    return (np.flatnonzero(found == action)[0] + 1) / 10


def test_openpilot_escalates_with_the_head_down_or_no_face():
    down = actions("openpilot", 20, head_pitch=-25)
    assert [first(down, each) for each in (REMINDER, URGENT, MINIMAL_RISK_STOP)] == pytest.approx(
        [5.2, 8.2, 18.2], abs=0.11
    )
    lost = actions("openpilot", 31, head_pitch=math.nan, head_yaw=math.nan, area=-1)
    assert [first(lost, each) for each in (REMINDER, URGENT, MINIMAL_RISK_STOP)] == pytest.approx([5, 15, 30], abs=0.11)


@pytest.mark.parametrize(
    "channels", [{"area": TASK}, {"head_pitch": -25, "automation": 0}, {"head_yaw": 40, "speed": 2}]
)
def test_openpilot_ignores_the_eyes_and_runs_only_under_automation(channels):
    assert not actions("openpilot", 15, **channels).any()


def test_openpilot_recovers_unless_its_last_alert_has_sounded():
    assert not actions("openpilot", 12, head_pitch=lambda time: -25 * (time < 7))[-20:].any()
    unanswered = actions(
        "openpilot", 25, head_pitch=lambda time: -25 * (time < 14), automation=lambda time: 2 * (time < 22)
    )
    assert (unanswered[210], unanswered[230]) == (MINIMAL_RISK_STOP, 0)


def test_only_the_adaptive_warning_comes_earlier_for_a_driver_who_looks_away():
    standing = {"gap": lambda time: 25 * (6 - time) + 0.01}
    plain, watching, away = (
        actions(name, 5.5, standing, area=area)
        for name, area in (("fcw", TASK), ("adaptive-fcw", FRONT), ("adaptive-fcw", TASK))
    )
    assert first(plain, URGENT) == first(watching, URGENT) == pytest.approx(6 - 2.6, abs=0.11)
    assert EMERGENCY_BRAKING not in plain
    for action in (URGENT, EMERGENCY_BRAKING):
        assert first(watching, action) - first(away, action) == pytest.approx(0.4)
    assert not actions("adaptive-fcw", 5.5, standing | {"y": 3.6}).any()


def test_the_blind_spot_warning_needs_the_indicator_and_a_car_on_that_side():
    beside = {"lane": 1, "x": -3, "gap": 0, "speed": 25}
    assert [actions("blind-spot", 0.1, beside, indicator=side)[0] for side in (1, -1, 0)] == [LANE_CHANGE_WARNING, 0, 0]
    assert not make_monitor("blind-spot").has_threshold


def test_the_timers():
    assert first(actions("eyes-off@0.6", 8, area=lambda time: TASK * (time > 2)), URGENT) == pytest.approx(
        6.5, abs=0.11
    )
    assert np.diff(np.flatnonzero(actions("timer@0.1", 45, steering=0.3))) == pytest.approx(200, abs=1)


@pytest.mark.parametrize(
    ("gap", "speed", "braking", "ttc", "needed"),
    [
        (40, 10, 0, 4, 1.25),
        (25, 20, 2, 5, 1.6),
        (50, 10, 5, 3, 10 / 3),
        (10, 15, 1, 1.708, 2.25),
        (9, 25, 0, math.inf, 0),
    ],
)
def test_time_to_collision_and_needed_braking_have_known_answers(gap, speed, braking, ttc, needed):
    lead = Lead.zeros(1)[0]
    lead.present, lead.gap, lead.speed, lead.braking = True, gap, speed, braking
    assert (time_to_collision(lead, 20.0), needed_braking(gap, 20.0, speed, braking, 0.0)) == pytest.approx(
        (ttc, needed), abs=1e-3
    )
