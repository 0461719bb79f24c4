import numpy as np
import pytest

CLOSURE = {"kind": "barrier", "gap": 600, "lane": 0, "length": 400}


def braking_in_traffic(rate, speed):
    """The ego brakes to a stop on one lane, whatever its driver thinks, with traffic behind it."""
    profile = [[0, speed], [30, speed], [30 + speed / rate, 0]]
    return {
        "duration": 60,
        "road": {"lanes": 1},
        "ego": {"automation": "passive", "profile": profile},
        "traffic": {"vehicles": 6, "speed": 1.3 * speed},
        "triggers": {"_lead": {"when": "ego.ttc < 10 and time < 30", "actions": [{"do": "end"}]}},
    }


@pytest.mark.parametrize("speed", [10, 22, 34])
def test_followers_never_hit_a_car_that_brakes_moderately(simulate, speed):
    trials = simulate(braking_in_traffic(3.5, speed), 300).trials
    assert (trials["duration"] == 60).mean() > 0.5
    assert not trials["struck_from_behind"].any()


def test_a_car_that_stops_hard_can_be_struck(simulate):
    trials = simulate(braking_in_traffic(9, 28), 300).trials
    assert 0.03 < trials["struck_from_behind"].mean() < 0.8


def test_a_follower_brakes_hard_only_after_its_reaction_time(simulate):
    def onset(reaction_time):
        actors = {
            "wall": {"gap": 200, "lane": 1, "speed": 0},
            "follower": {"gap": 130, "lane": 1, "speed": 25, "control": "follow", "reaction_time": reaction_time},
        }
        traffic = simulate({"duration": 3, "actors": actors}, tables=["traffic"]).traffic
        speed = traffic[traffic["object"] == traffic["object"].max()].set_index("time")["speed"]
        return (speed.diff() < -0.2).idxmax()

    assert onset(1.5) - onset(0.5) == pytest.approx(1, abs=0.11)


@pytest.mark.parametrize(("speed", "vehicles"), [(8, 40), (28, 8), (28, 40)])
def test_traffic_gets_past_a_closure_without_touching_it(simulate, speed, vehicles):
    scenario = {
        "duration": 150,
        "road": {"lanes": 2},
        "ego": {"lane": 1, "speed": speed, "automation": "automated"},
        "traffic": {"vehicles": vehicles},
        "actors": {"closure": CLOSURE},
    }
    data = simulate(scenario, 20, ["truth"])
    assert not data.trials["collided"].any() and not data.trials["traffic_collisions"].any()
    assert (data.truth.groupby("driver")["distance"].max() > 700).all()


@pytest.mark.parametrize("speed", [10, 33])
def test_a_standing_car_that_indicates_is_let_in(simulate, speed):
    scenario = {
        "duration": 60,
        "road": {"lanes": 2},
        "ego": {"speed": 0, "automation": "passive"},
        "traffic": {"vehicles": 25, "speed": speed},
        "actors": {"closure": CLOSURE | {"gap": 18}, "waiting": {"gap": 2, "speed": 0}},
        "triggers": {
            "_wants": {
                "when": "time > 5",
                "actions": [{"do": "control", "actor": "waiting", "control": "traffic", "speed": 20}],
            },
            "merged": {"when": "waiting.lane == 1 and not waiting.changing_lane"},
        },
    }
    data = simulate(scenario, 40, ["events"])
    assert (data.events["kind"] == "merged").sum() == 40
    assert not data.trials["collided"].any() and not data.trials["traffic_collisions"].any()


@pytest.mark.parametrize(("own_speed", "speed"), [(0, 36), (3, 20), (36, 8)])
def test_entering_traffic_leaves_time_whatever_the_difference_in_speed(simulate, own_speed, speed):
    scenario = {"ego": {"speed": own_speed, "automation": "automated"}, "traffic": {"vehicles": 12, "speed": speed}}
    trials = simulate(scenario, 60, trust=100, patience=1e3).trials  # so that the driver leaves it to the automation
    assert not trials["collided"].any() and not trials["traffic_collisions"].any()
    assert np.nanmin(trials["min_ttc"]) > 1.5
