"""Situations that no figure was fitted to, in which the driver must still do what a person would."""

import pytest

FRONT = {"gaze.glances": [[0, "front"]]}


def braking_lead(speed, deceleration, headway=1.5):
    brakes = {"do": "set_speed", "actor": "lead", "speed": 0, "rate": deceleration}
    return {
        "duration": 35,
        "road": {"lanes": 1},
        "ego": {"speed": speed},
        "actors": {"lead": {"gap": headway * speed}},
        "triggers": {"brakes": {"when": "time >= 5", "actions": [brakes]}},
    }


def closure(*lanes, **ego):
    barriers = {f"lane_{lane}": {"kind": "barrier", "lane": lane, "gap": 500, "detectable": False} for lane in lanes}
    return {
        "duration": 130,
        "road": {"lanes": 3},
        "ego": {"lane": 0, **ego},
        "actors": barriers,
        "triggers": {"passed": {"when": "ego.distance > 540", "actions": [{"do": "end"}]}},
    }


@pytest.mark.parametrize(("speed", "deceleration"), [(25, 1), (25, 2), (10, 2), (33, 3)])
def test_a_mild_lead_is_followed_to_a_stop_without_a_slam(simulate, speed, deceleration):
    trials = simulate(braking_lead(speed, deceleration), 200).trials
    assert trials["peak_deceleration"].median() < deceleration + 2.2
    assert trials["collided"].mean() <= 0.01


def test_nobody_who_watches_dawdles_in_an_emergency(simulate):
    emergency = braking_lead(33, 9, headway=2)
    assert simulate(emergency, 300, **FRONT).trials["collided"].mean() < 0.03
    assert simulate(emergency, 300, alarm_gain=0, **FRONT).trials["collided"].mean() > 0.05


@pytest.mark.parametrize("ego", [{"speed": 33}, {"speed": 20, "automation": "automated"}])
def test_two_closed_lanes_are_crossed(simulate, ego):
    trials = simulate(closure(0, 1, **ego), 100).trials
    assert (trials["distance_driven"] > 540).all()


def test_a_queue_at_two_closed_lanes_merges_from_the_front(simulate):
    trials = simulate(closure(0, 1, speed=25), 200, vehicles=15).trials
    assert trials["collided"].mean() <= 0.02
    assert (trials["distance_driven"] > 540).mean() >= 0.95


@pytest.mark.parametrize("seconds", [4, 6, 8])
def test_a_pedestrian_who_crosses_in_plain_view_is_seldom_hit(simulate, seconds):
    walks = {"do": "change_lane", "actor": "walker", "lane": 2, "lateral_speed": 0.7, "shape": "linear"}
    scenario = {
        "duration": 25,
        "road": {"lanes": 2},
        "ego": {"speed": 33},
        "actors": {"walker": {"kind": "pedestrian", "lane": -1, "gap": 33 * (seconds + 5)}},
        "triggers": {"walks": {"when": f"walker.gap <= {33 * seconds}", "actions": [walks]}},
    }
    assert simulate(scenario, 200).trials["collided"].mean() < 0.05


def test_a_watchful_driver_with_time_does_not_pull_out_blind(simulate):
    settings = {"side_task": "none", "time_to_deer": 8, "hazard": True, "lead_in": 10}
    assert simulate("silent-failure", 400, **settings).trials["collided"].mean() < 0.02
