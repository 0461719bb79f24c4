import pickle

import numpy as np
import pandas as pd
import pytest

from gazeway import Dataset, UserError
from gazeway.data.alerts import MINIMAL_RISK_STOP, REMINDER, URGENT
from gazeway.data.arrays import trial_arrays
from gazeway.data.sensors import Detection
from gazeway.estimators import AlertPolicy, Monitor, make_estimator, make_monitor
from gazeway.estimators.monitors.rules import RULES

PITCH = {"task": -38.0, "instruments": -19.0, None: np.nan}


def recording(glances, rate=60, **columns):
    areas = [area for area, duration in glances for _ in range(round(duration * rate))]
    pitch = np.array([PITCH.get(area, 0.0) for area in areas])
    samples = {"time": np.arange(len(areas)) / rate, "area": areas, "gaze_pitch": pitch, "gaze_yaw": pitch * 0.6}
    return Dataset({"samples": pd.DataFrame({"driver": 1, "trial": 1, **samples, **columns})})


def actions(monitor, data):
    monitor = make_monitor(monitor)
    monitor.reset(np.ones(1, bool))
    steps = next(trial_arrays(data)).samples.reshape(-1, 1, 6)
    return np.array([monitor.act(samples, Detection.zeros(1, 2))[0] for samples in steps])


def first(monitor, data, action=REMINDER):
    steps = np.flatnonzero(actions(monitor, data) == action)
    return round((steps[0] + 1) / 10, 1) if len(steps) else None


@pytest.mark.parametrize(
    ("rule", "glances", "expected"),
    [
        ("attend", [("task", 5)], 2.0),
        ("attend", [("left_mirror", 5)], 3.0),
        ("attend", [("task", 1.5), ("front", 0.6), ("task", 3)], 3.1),
        ("attend", [("task", 1.5), ("front", 1.6)] * 5, None),
        ("euro-ncap", [("task", 5)], 3.0),
        ("euro-ncap", [("task", 2.5), ("front", 1)] * 5, 13.0),
        ("euro-ncap", [("task", 2.5), ("front", 2)] * 8, None),
        ("euro-ncap", [("task", 0.5), ("front", 1.5)] * 40, None),
        ("addw", [("task", 5)], 3.5),
        ("addw", [("instruments", 9)], None),
        ("addw", [("task", 2), ("front", 0.2), ("task", 3)], 3.7),
        ("addw", [("task", 2), ("front", 1), ("task", 3)], None),
        ("r171", [("task", 3), ("front", 0.1), ("task", 3)], 5.1),
        ("r171", [("task", 3), ("front", 0.2), ("task", 3)], None),
        ("road-centre", [("front", 9.5), ("task", 0.5)] * 7, 59.0),
        ("road-centre", [("front", 8), ("task", 2)] * 7, None),
    ],
)
def test_a_rule_alerts_at_its_limit(rule, glances, expected):
    assert first(rule, recording(glances)) == expected


@pytest.mark.parametrize(("kmh", "expected"), [(10, None), (30, 6.0), (50, 3.5)])
def test_addw_depends_on_speed(kmh, expected):
    assert first("addw", recording([("task", 9)], speed=kmh / 3.6)) == expected


def test_alerts_escalate_and_end_with_a_look_at_the_road():
    data = recording([("task", 20), ("front", 1)])
    acted = actions("r171", data)
    assert ((np.flatnonzero(np.diff(acted) > 0) + 2) / 10).tolist() == [5, 8, 13, 18]
    assert (acted[195], acted[-1]) == (MINIMAL_RISK_STOP, 0)
    assert first("euro-ncap", data, URGENT) == 6.0


@pytest.mark.parametrize("rule", RULES)
def test_lost_tracking_is_not_attention(rule):
    assert 3 <= first(rule, recording([("front", 1), (None, 9)])) <= 6


@pytest.mark.parametrize(("rule", "limit"), [("euro-ncap", 3.0), ("addw", 3.5), ("r171", 5.0)])
def test_a_rule_times_glances_and_not_samples(rule, limit):
    flickering = [("front", 1)] + [("task", 0.95), ("front", 0.05)] * 7
    assert first(rule, recording(flickering)) == pytest.approx(1 + limit / 0.95, abs=0.11)
    assert first(rule, recording([("front", 0.3), (None, 0.3)] * 60)) is None
    assert first(rule, recording([("front", 1), (None, 0.3), ("task", 9)])) == 1 + limit


def test_a_hole_in_a_recording_is_lost_tracking():
    samples = recording([("front", 20)]).samples
    estimates = make_estimator("attend").estimate(Dataset({"samples": samples.query("time < 5 or time > 15")}))
    assert estimates["gaze_lost"].max() == pytest.approx(10, abs=0.2)
    assert estimates.query("8 < time < 15")["risk"].min() >= 0.5


@pytest.mark.parametrize("rate", [1, 10, 25, 250])
def test_rules_run_at_other_rates(rate):
    estimates = make_estimator("euro-ncap").estimate(recording([("front", 4), ("task", 6)], rate))
    assert estimates.query("risk >= 0.5")["time"].min() == pytest.approx(7 - 1 / rate, abs=0.11)


def test_another_threshold_stretches_the_limits():
    data, monitor = recording([("task", 9)]), make_monitor("attend")
    assert [first(monitor.at_threshold(each), data) for each in (0.2, 0.5, 0.75)] == [0.5, 2.0, 6.0]


def test_a_policy_holds_before_it_alerts():
    monitor = Monitor(make_estimator("attend"), AlertPolicy(hold=1.0, alert=URGENT, escalation=()))
    assert first(monitor, recording([("task", 9)]), URGENT) == 3.0


def test_reset_forgets_only_the_masked_drivers_and_a_pickle_goes_on():
    monitor = make_monitor("attend")
    monitor.reset(np.ones(2, bool))
    steps = np.repeat(next(trial_arrays(recording([("task", 3)]))).samples.reshape(-1, 1, 6), 2, axis=1)
    for step, samples in enumerate(steps):
        if step == 15:
            monitor.reset(np.array([True, False]))
            monitor = pickle.loads(pickle.dumps(monitor))
        acted = monitor.act(samples, Detection.zeros(2, 1))
    assert acted.tolist() == [0, REMINDER]


def test_a_monitor_of_the_users_own(tmp_path, monkeypatch):
    source = "class Always:\n  def reset(self, mask): pass\n  def act(self, samples, objects): return [1]\n"
    (tmp_path / "own_monitors.py").write_text(source)
    monkeypatch.chdir(tmp_path)
    assert first("own_monitors:Always", recording([("front", 1)])) == 0.1
    assert first("none", recording([("task", 9)])) is None


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("atend", "Did you mean 'attend'"),
        ("models/absent.json", "no saved model at models/absent.json"),
        ("absent:thing", "Cannot load absent:thing"),
        ("math:pi", "not a monitor"),
    ],
)
def test_a_wrong_monitor_is_named(spec, message):
    with pytest.raises(UserError, match=message):
        make_monitor(spec)


@pytest.mark.parametrize("wrong", [{"threshold": 1.5}, {"hold": -1}, {"alert": 9}])
def test_a_wrong_policy_is_refused(wrong):
    with pytest.raises(UserError):
        AlertPolicy(**wrong)


@pytest.mark.parametrize(("rule", "silent", "active"), [("attend", 50, 51), ("euro-ncap", 19, 20), ("r171", 10, 11)])
def test_a_rule_is_silent_below_its_speed(rule, silent, active):
    for kmh in (0, silent, active):
        assert actions(rule, recording([("task", 25)], speed=kmh / 3.6)).any() == (kmh == active)


@pytest.mark.parametrize("rule", ["euro-ncap", "addw", "r171"])
def test_a_look_away_at_a_standstill_does_not_count_after_driving_off(rule):
    assert first(rule, recording([("task", 30)], speed=np.repeat([0, 20], [1200, 600]))) >= 23


@pytest.mark.parametrize("rule", ["euro-ncap", "r171"])
def test_a_rules_own_stop_goes_on_to_a_standstill(rule):
    assert actions(rule, recording([("task", 30)], speed=np.repeat([20, 0], [1200, 600])))[-1] == MINIMAL_RISK_STOP


@pytest.mark.parametrize("control", [{"brake": 0.2}, {"indicator": 1}, {"indicator": -1}])
def test_attend_is_silent_while_the_driver_brakes_or_indicates(control):
    assert first("attend", recording([("task", 9)], **control)) is None


def test_euro_ncap_on_closed_eyes_and_an_unresponsive_driver():
    assert first("euro-ncap", recording([("eyes_closed", 0.9), ("front", 1)])) is None
    asleep = recording([("eyes_closed", 15)])
    assert [first("euro-ncap", asleep, action) for action in (REMINDER, URGENT, MINIMAL_RISK_STOP)] == [1, 3, 8]
    assert first("euro-ncap", recording([("task", 15)]), MINIMAL_RISK_STOP) == 10


def test_r171_on_repeated_looks_away():
    assert first("r171", recording([("task", 4.7), ("front", 0.3)] * 24)) == 10.6
    for back, again in [(1, 8.0), (3, 14.0)]:
        acted = actions("r171", recording([("task", 6), ("front", back), ("task", 6)]))
        assert ((np.flatnonzero(np.diff(acted > 0) & (acted[1:] > 0)) + 2) / 10).tolist() == [5, again]
