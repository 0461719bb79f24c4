"""Shaped motions, conditions that remember, and the timing of triggers, each against its formula."""

import math

import numpy as np
import pytest

from gazeway import UserError
from gazeway.scenarios import load_scenario


def staged(*actions, when="time >= 1", car=None, **sections):
    return {
        "duration": 12,
        "road": {"curvature": 0},
        "ego": {"automation": "passive", "speed": 20},
        "actors": {"car": {"x": 50, "lane": 1} | (car or {})},
        "triggers": {"go": {"when": when, "actions": [{"actor": "car"} | action for action in actions]}},
    } | sections


def track(simulate, scenario):
    rows = simulate(scenario, 1, ["traffic"]).traffic
    return rows.set_index(rows["time"].astype(float).round(1))


def fired(simulate, when, **sections):
    events = simulate(
        staged(**sections) | {"triggers": {"go": {"when": when, "every_step": True}}}, 1, ["events"]
    ).events
    return events.loc[events["kind"] == "go", "time"].round(1).tolist()


@pytest.mark.parametrize(
    ("keys", "seconds", "quarter"),
    [
        ({"duration": 4}, 4, 0.25),
        ({"duration": 4, "shape": "cubic"}, 4, 0.15625),
        ({"rate": 5 * math.pi / 4, "shape": "sinusoidal"}, 4, (1 - math.sqrt(0.5)) / 2),
        ({"duration": 1, "rate": 1.25}, 8, 0.25),
    ],
)
def test_a_change_of_speed_keeps_to_its_shape(simulate, keys, seconds, quarter):
    speed = track(simulate, staged({"do": "set_speed", "speed": 30, **keys}))["speed"]
    expected = [20, 20 + 10 * quarter, 30, 30]
    assert speed[[1, 1 + seconds / 4, 1 + seconds, 12]].tolist() == pytest.approx(expected, abs=1e-3)


def test_a_passive_ego_follows_a_change_of_speed_and_a_driver_aims_for_its_end(simulate):
    scenario = staged({"do": "set_speed", "actor": "ego", "speed": 14, "rate": 2})
    speed = simulate(scenario, 1, ["samples"]).samples["speed"]
    assert speed.iloc[[59, 149, 239, -1]].tolist() == pytest.approx([20, 17, 14, 14], abs=0.01)
    driven = simulate(scenario, 5, ["samples"], automation="manual", duration=40).samples
    assert driven.groupby("driver")["speed"].last().median() == pytest.approx(14, abs=2)


@pytest.mark.parametrize(
    ("keys", "seconds"),
    [
        ({"distance": 80}, 4),
        ({"lateral_acceleration": 6 * 3.6 / 16}, 4),
        ({"lateral_acceleration": math.pi**2 * 3.6 / 72, "shape": "sinusoidal"}, 6),
    ],
)
def test_a_lane_change_takes_the_time_that_its_pace_implies(simulate, keys, seconds):
    y = track(simulate, staged({"do": "change_lane", "lane": 2, **keys}))["y"]
    assert y[[1, 1 + seconds / 2, 1 + seconds]].tolist() == pytest.approx([3.6, 5.4, 7.2], abs=0.05)


def test_a_speed_along_the_path_loses_ground_in_a_lane_change(simulate):
    action = {"do": "change_lane", "lane": 2, "duration": 1, "shape": "linear", "along_path": True}
    assert track(simulate, staged(action))["x"][12] == pytest.approx(30 + math.sqrt(20**2 - 3.6**2), abs=0.01)


def test_a_jump_moves_only_what_it_names_and_only_if_it_may(simulate):
    rows = track(simulate, staged({"do": "jump", "x": 20}, {"do": "jump", "lane": 2, "only_if": "car.x > 30"}))
    assert rows.loc[2, ["x", "y", "speed"]].tolist() == pytest.approx([20, 3.6, 20], abs=0.05)


def test_an_actor_overlaps_another_only_if_it_may(simulate):
    scenario = staged()
    scenario["actors"]["trailer"] = {"x": 48, "lane": 1}
    with pytest.raises(UserError, match="overlaps"):
        simulate(scenario)
    assert track(
        simulate, scenario | {"actors": scenario["actors"] | {"trailer": {"x": 48, "lane": 1, "may_overlap": True}}}
    )["x"][1].tolist() == pytest.approx([50, 48], abs=0.01)


@pytest.mark.parametrize("side", ["right", "left"])
def test_the_inside_of_a_bend_is_shorter_with_a_reference_line(simulate, side):
    spiral = {"start": 0, "length": 200, "curvature": 0, "end_curvature": 0.002, "transition": 0}
    road = {"curvature": 0, "side": side, "reference_line": 0, "bends": [spiral]}
    gain = track(simulate, staged(road=road, car={"x": 0}))["x"][12]
    assert gain == pytest.approx(3.6 * 0.2 * (1 if side == "right" else -1), abs=0.03)  # offset times the turn


@pytest.mark.parametrize(
    ("when", "times"),
    [
        ("rises(time >= 2)", [2]),
        ("rises(time >= 0)", []),
        ("rises(time >= 0, 0)", [0.1]),
        ("time > 3 and falls(time % 5 < 2)", [7]),
        ("delayed(time >= 1 and time < 1.15, 7.3)", [8.3, 8.4]),
        ("rises(lasted(time >= 1 and time < 2 or time >= 5, 3))", [8]),
    ],
)
def test_conditions_remember_earlier_steps(simulate, when, times):
    assert fired(simulate, when) == times


def test_nearest_timing_fires_at_the_nearest_step_from_the_start(simulate):
    slower = {"speed": 10}  # it is 40 m ahead after 1 s
    for limit, after, nearest in [(39.8, 1.1, 1.0), (39.2, 1.1, 1.1), (60, 0.1, 0)]:
        assert fired(simulate, f"car.x < {limit}", car=slower)[0] == after
        assert fired(simulate, f"car.x < {limit}", car=slower, trigger_timing="nearest")[0] == nearest


def test_a_collision_course_allows_for_the_motions_under_way(simulate):
    def first_seen(*actions, **car):
        scenario = staged(*actions, car=car)
        scenario["triggers"]["seen"] = {"when": "collides_within(car, 5)"}
        data = simulate(scenario, 1, ["events"])
        seen = data.events.loc[data.events["kind"] == "seen", "time"]
        return seen.min(), data.trials["duration"][0]

    seen, impact = first_seen({"do": "set_speed", "speed": 0, "rate": 2}, lane=0)
    assert impact - seen == pytest.approx(5, abs=0.15)
    assert first_seen({"do": "change_lane", "lane": 0}, speed=10)[0] == 1
    assert np.isnan(first_seen({"do": "change_lane", "lane": 0}, speed=0, x=25)[0])  # it pulls out behind


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        (staged({"do": "set_speed", "speed": "rises(time)"}), "only a trigger's `when`"),
        (staged(when="delayed(true, time)"), "plain number"),
        (staged(when="delayed(true, 1e9)"), "add up to 3600 s"),
        (staged(when="lasted(true)"), "takes 2 argument"),
        (staged({"do": "jump"}), "Give x, lane or offset"),
        (staged({"do": "change_lane", "actor": "ego", "lane": 1}), "Unknown actor"),
        (staged({"do": "set_offset", "offset": 1, "duration": 2, "distance": 9}), "either duration or distance"),
    ],
)
def test_mistakes_are_named(scenario, message):
    with pytest.raises(UserError, match=message):
        load_scenario(scenario)
