import pickle

import numpy as np
import pytest

import gazeway
from gazeway.data.alerts import MINIMAL_RISK_STOP, REMINDER, URGENT
from gazeway.engine.plan import make_plan
from gazeway.engine.recording import record
from gazeway.engine.simulation import Simulation
from gazeway.estimators import make_monitor
from gazeway.scenarios import load_scenario


def alerts(glances, duration=40, automation="automated", **tracker):
    """The time and kind of each alert on an empty road."""
    scenario = {"duration": duration, "ego": {"automation": automation}, "tracker": tracker}
    scenario |= {"gaze": {"glances": glances, "interruptible": False}, "driver": {"notice_time": 60}}
    plan = make_plan(load_scenario(scenario))
    samples = record(plan, [(0, 0)], 0, ["samples"], make_monitor("default"))["samples"].to_pandas()
    rises = samples[samples["alert"].diff() > 0]
    return rises["time"].tolist(), rises["alert"].tolist()


def compare(scenario, monitors, trials, **settings):
    return gazeway.compare(scenario, monitors, trials, settings=settings, workers=1)


def test_it_leaves_fewer_crashes_than_attend_with_fewer_alerts():
    attend, default = compare("silent-failure", ["attend", "default"], 200, onset=25, hazard=True)
    assert default["alerts_per_hour"] < attend["alerts_per_hour"]
    assert default["versus"]["attend"]["verdict"] == "fewer crashes"
    assert default["fallback_share"] < 0.001


def test_it_makes_takeovers_safer_and_braking_sooner():
    _, default = compare("takeover", ["none", "default"], 500, onset=21, hazard=True)
    assert default["versus"]["none"]["verdict"] == "fewer crashes"
    _, default = compare(
        "lead-braking", ["none", "default"], 60, onset=15, hazard=True, deceleration=5, side_task="typing"
    )
    assert default["versus"]["none"]["intervals"]["response_time"][1] < 0


def first_action(scenario, area, **settings):
    """Seconds from the hazard to each driver's first alert, with the eyes on `area` from just before it."""
    glances = {"glances": [(0, "front"), (9, area)], "interruptible": False}
    settings = {"onset": 10, "hazard": True, "vehicles": 0, "side_task": "none", "gaze": glances, **settings}
    plan = make_plan(load_scenario(scenario, settings=settings))
    events = record(plan, [(driver, 0) for driver in range(10)], 0, ["events"], make_monitor("default"))["events"]
    alerts = events.to_pandas().query("kind == 'alert'").groupby("driver")["time"].min()
    return alerts.reindex(range(10), fill_value=np.inf).to_numpy() - 10


@pytest.mark.parametrize(
    ("scenario", "settings"),
    [("hard-braking", {"deceleration": 2.5, "look_alike_interval": 1e6}), ("lane-drift", {"time_to_line": 5})],
)
def test_it_warns_early_of_a_danger_that_the_driver_has_not_seen(scenario, settings):
    away, watching = (first_action(scenario, area, **settings) for area in ("task", "front"))
    assert np.median(away) < 3.5
    assert np.median(watching - away) > 1


def test_it_brakes_for_what_a_sleeping_driver_would_hit():
    scenario = {"duration": 12, "gaze": {"glances": [(0, "eyes_closed")], "interruptible": False}}
    scenario |= {"driver": {"notice_time": 60}, "road": {"curvature": 0}, "actors": {"car": {"gap": 70, "speed": 0}}}
    none, default = compare(scenario, ["none", "default"], 10)
    assert (none.crash_rate > 0.3, default.crash_rate) == (True, 0)


@pytest.mark.parametrize(
    ("actor", "lateral_speed"),
    [
        ({"lane": 1, "gap": 2, "speed": 24.5}, 0.7),
        ({"lane": 1, "gap": 40, "speed": 18}, 0.7),
        ({"lane": -1, "gap": 200, "kind": "pedestrian"}, 1.4),
    ],
    ids=["from alongside", "while it is passed", "on foot"],
)
def test_it_brakes_for_what_moves_in_from_the_side(actor, lateral_speed):
    move = {"do": "change_lane", "actor": "other", "lane": 0, "lateral_speed": lateral_speed, "shape": "linear"}
    scenario = {"duration": 11, "gaze": {"glances": [(0, "task")], "interruptible": False}, "actors": {"other": actor}}
    scenario |= {"driver": {"notice_time": 60}, "ego": {"speed": 25, "lane": 0, "automation": "automated"}}
    scenario |= {"triggers": {"moves": {"when": "time >= 4", "actions": [move, {"do": "hazard", "duration": 7}]}}}
    none, default = compare(scenario, ["none", "default"], 10)
    assert (none.crash_rate > 0.5, default.crash_rate) == (True, 0)


def test_it_stays_within_the_budget_behind_a_restless_lead_and_with_noisy_sensors():
    noise = {"sensors": {"position_noise": 0.5, "lateral_noise": 0.15, "speed_noise": 0.2}}
    settings = {"hazard": False, "onset": 200, "look_alike_interval": 5, "side_task": "phone", **noise}
    (default,) = compare("hard-braking", "default", 40, **settings)
    assert default.alerts_per_hour < 20
    assert default.needless_interventions_per_hour < 1


@pytest.mark.parametrize("kind", ["ideal", "lab"])
def test_it_leaves_a_watchful_driver_alone(kind):
    assert alerts([(0, "front")], 120, kind=kind) == ([], [])


def test_a_driver_asleep_is_urged_and_then_stopped():
    times, kinds = alerts([(0, "front"), (5, "eyes_closed")])
    assert URGENT in kinds[:2]
    assert times[0] < 15.5
    assert times[kinds.index(MINIMAL_RISK_STOP)] == pytest.approx(23, abs=0.5)


@pytest.mark.parametrize("fault", ["blind_at", "freeze_at"])
def test_without_gaze_it_falls_back_and_says_so(fault, cli):
    times, kinds = alerts([(0, "front")], **{fault: 5})
    assert (times, kinds) == (pytest.approx([8, 38], abs=0.5), [REMINDER, REMINDER])

    _, default = compare("silent-failure", ["none", "default"], 200, onset=20, hazard=True, vehicles=0, **{fault: 1})
    assert default["fallback_share"] > 0.8
    assert default["versus"]["none"]["verdict"] == "fewer crashes"
    done = cli(
        "compare", "highway", "--monitor", "default", "--trials", 1, "--set", f"{fault}=1", "--set", "duration=9"
    )
    assert "no usable gaze" in done.stderr


def test_a_driver_is_judged_alike_alone_in_a_batch_and_after_pickling():
    plan = make_plan(load_scenario("silent-failure", settings={"onset": 10}))
    alone = record(plan, [(2, 0)], 0, ["truth"], make_monitor("default"))["truth"]["estimate"].to_numpy()
    simulation, monitor = Simulation(plan, 3), make_monitor("default")
    simulation.start(0, np.arange(3), 0)
    monitor.reset(np.ones(3, bool))
    for step, expected in enumerate(alone):
        monitor = pickle.loads(pickle.dumps(monitor)) if step == 50 else monitor
        simulation.world.actions[:, 0] = monitor.act(simulation.world.samples, simulation.world.detections)
        assert np.float32(monitor.estimate[2]) == expected
        simulation.step()
