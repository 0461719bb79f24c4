"""What the language can stage, measured with an ego that holds its lane and speed."""

import re

import numpy as np
import pytest

from gazeway import UserError
from gazeway.scenarios import load_scenario
from gazeway.scenarios.loading import scenario_files


def passive(*actions, at=1, duration=10, speed=25, **sections):
    triggers = {"go": {"when": f"time >= {at}", "actions": list(actions)}}
    return {
        "duration": duration,
        "ego": {"automation": "passive", "speed": speed, "lane": 1},
        "triggers": triggers,
    } | sections


def first(data, kind):
    return data.events[data.events["kind"] == kind].groupby("driver")["time"].min()


def test_a_passive_car_holds_lane_and_speed_whatever_happens(simulate):
    class Stopping:
        def reset(self, mask):
            pass

        def act(self, samples, objects):
            return np.full(len(samples), 4)

    scenario = passive({"do": "request_takeover"}, actors={"stopped": {"gap": 200, "speed": 0}})
    data = simulate(scenario, 20, ["samples"], monitor=Stopping(), offset=0.4)
    assert data.trials["impact_speed"].to_numpy() == pytest.approx(25, abs=0.01)
    assert data.trials["takeover_time"].isna().all() and not data.trials["struck_from_behind"].any()
    assert (data.samples["automation"] == 2).all()
    assert data.samples["lane_offset"].between(0.3, 0.5).all()


@pytest.mark.parametrize(
    ("speed", "seconds", "curvature"), [(8, 2.2, 0.0125), (8, 9.5, 0.0125), (25, 4.7, 0), (36, 1, 0)]
)
@pytest.mark.parametrize("side", ["left", "right"])
def test_a_drift_reaches_the_line_at_the_time_asked_for(simulate, speed, seconds, curvature, side):
    road = {"bends": [{"start": -100, "length": 5000, "curvature": curvature}]}
    scenario = passive(
        {"do": "drift", "time_to_line": seconds, "side": side}, at=5, duration=60, speed=speed, road=road
    )
    data = simulate(scenario, 10, ["events", "truth"])
    # The event is logged at the end of the step in which the wheel reaches the line.
    assert (first(data, "departed_lane") - 5).to_numpy() == pytest.approx(seconds + 0.05, abs=0.16)
    assert data.trials[["departed_lane", "departed_road", "collided"]].all(axis=None)
    assert (data.trials["hazard_time"] == 5).all() and data.truth.query("time > 5")["hazard"].all()
    assert ((data.truth.groupby("driver")["lateral_position"].last() > 3.6) == (side == "left")).all()


def test_a_drift_keeps_an_earlier_hazards_clock_and_ends_with_the_takeover(simulate):
    scenario = passive({"do": "drift", "time_to_line": 9}, {"do": "request_takeover"}, at=3, duration=40)
    scenario["triggers"]["earlier"] = {"when": "time >= 2", "actions": [{"do": "hazard", "duration": 5}]}
    trials = simulate(scenario, 20, automation="automated").trials
    assert (trials["hazard_time"] == 2).all()
    assert not trials["departed_road"].any()


def test_a_lane_change_is_no_departure(simulate):
    data = simulate("highway", 30, ["events"])
    assert len(first(data, "lane_change")) > 5
    assert data.trials["departed_lane"].mean() < 0.2


@pytest.mark.parametrize(("shape", "peak"), [("linear", 1), ("cubic", 1.5), ("sinusoidal", np.pi / 2)])
def test_a_sideways_motion_has_its_shape_and_its_duration_or_speed(simulate, shape, peak):
    def moved(**action):
        scenario = passive({"actor": "a", "shape": shape} | action, actors={"a": {"gap": 50, "offset": -0.5}})
        rows = simulate(scenario, tables=["objects"]).objects
        return rows["y"].iloc[-1], rows["lateral_speed"].max(), (rows["lateral_speed"] > 1e-4).sum() / 10

    assert moved(do="set_offset", offset=0.7, duration=3) == pytest.approx((0.7, peak * 0.4, 3), abs=0.06)
    assert moved(do="change_lane", lane=2, lateral_speed=2) == pytest.approx((3.6, 2, peak * 4.1 / 2), abs=0.1)


def test_an_actor_has_its_own_size(simulate):
    def run(width):
        actors = {
            "load": {"kind": "truck", "gap": 40, "speed": 15, "lane": 0, "offset": 1, "length": 18, "width": width}
        }
        return simulate(passive(actors=actors), tables=["objects", "traffic"])

    narrow, wide = run(3), run(3.8)
    assert narrow.objects[["gap", "length", "width"]].iloc[0].tolist() == pytest.approx([39, 18, 3], abs=0.01)
    assert (narrow.traffic["length"] == 18).all()
    assert (narrow.trials["collided"][0], wide.trials["collided"][0]) == (False, True)


def test_a_long_object_is_judged_by_its_nearest_part(simulate):
    actors = {"closure": {"kind": "barrier", "gap": 100, "lane": 0, "length": 2000}, "ahead": {"gap": 400, "lane": 2}}
    rows = simulate(passive(actors=actors, duration=90), tables=["objects"]).objects.set_index("time")
    assert rows.loc[[1.0, 10.0, 70.0, 88.0], "area"].tolist() == ["front_right", *["right_window"] * 2, "right_mirror"]
    assert rows.loc[[1.0, 70.0], "gap"].tolist() == pytest.approx([75, 0], abs=0.1)


def test_a_crossing_pedestrian_is_hit_only_while_in_the_path(simulate):
    def hit(gap):
        crossing = {"do": "change_lane", "actor": "a", "lane": 3, "lateral_speed": 1.8, "shape": "linear"}
        actors = {"a": {"kind": "pedestrian", "lane": -1, "gap": gap}}
        return simulate(passive(crossing, actors=actors)).trials["collided"][0]

    assert [hit(gap) for gap in (90, 125, 160)] == [False, True, False]


def test_a_bend_lies_where_it_is_put(simulate):
    road = {"curvature": 0, "bends": [{"start": 100, "length": 200, "curvature": -0.004, "transition": 50}]}
    truth = simulate(passive(road=road, duration=16), tables=["truth"]).truth
    curvatures = np.interp([90, 127.5, 200, 320], truth["distance"], truth["curvature"])
    assert curvatures == pytest.approx([0, -0.002, -0.004, 0], abs=1e-4)


def test_a_profile_comes_from_a_csv_file_beside_the_scenario(simulate, tmp_path):
    (tmp_path / "lead.csv").write_text("Time, Speed\n0,20\n2,20\n4,12\n")
    path = tmp_path / "own.toml"
    path.write_text('duration = 5\n[actors.lead]\ngap = 150\nprofile = "lead.csv"')
    speeds = simulate(path, tables=["traffic"]).traffic.set_index("time")["speed"]
    assert speeds[[0.1, 3.0]].tolist() == pytest.approx([20, 16], abs=0.01)
    assert load_scenario(path).actors["lead"].profile == [(0, 20), (2, 20), (4, 12)]
    assert scenario_files(path) == [path, tmp_path / "lead.csv"]
    for text, message in {"t,v\n0,1": "needs the columns", "time,speed\n0,fast": "line 2", "": "no rows"}.items():
        (tmp_path / "lead.csv").write_text(text)
        with pytest.raises(UserError, match=message):
            load_scenario(path)


def test_a_glance_is_timed_from_a_trigger_and_a_trigger_can_wait_for_one(simulate):
    gaze = {"glances": [[0, "front"]], "interruptible": False}
    scenario = passive({"do": "glance", "area": "task", "duration": 2}, at=3, gaze=gaze)
    scenario["triggers"] |= {
        "away": {"when": "looking(task)"},
        "long": {"when": "ego.time_away >= 1"},
        "back": {"when": "away.count and ego.eyes_on_road"},
    }
    data = simulate(scenario, tables=["events"])
    assert [first(data, kind)[0] for kind in ("away", "long", "back")] == pytest.approx([3.2, 4.2, 5.2], abs=0.15)


def test_automation_and_side_task_may_be_drawn(simulate):
    ego = {"automation": "choice(manual, 'automated')", "side_task": "phone if texting else none"}
    data = simulate({"duration": 0.2, "variables": {"texting": "chance(0.5)"}, "ego": ego}, 60, ["samples", "truth"])
    assert set(data.trials["start_automation"]) == {"manual", "automated"}
    assert (data.samples.groupby("driver")["automation"].first() == 2).equals(
        (data.trials["start_automation"] == "automated").rename_axis("driver")
    )
    assert (data.truth.groupby("driver")["side_task"].first().astype(str) == data.trials["start_side_task"]).all()
    assert ((data.trials["start_side_task"] == "phone") == data.trials["texting"]).all()


ASLEEP = {"glances": [[0, "eyes_closed"]], "interruptible": False}


@pytest.mark.parametrize(
    "settings", [{"sensors.range": 40}, {"automation.max_braking": 1.5}, {"sensors.miss_rate": 10}]
)
def test_the_automation_is_no_better_than_its_settings(simulate, settings):
    scenario = passive(actors={"stopped": {"gap": 150, "speed": 0}}, gaze=ASLEEP, duration=30)
    assert not simulate(scenario, automation="automated").trials["collided"][0]
    assert simulate(scenario, automation="automated", **settings).trials["collided"][0]


def test_the_object_list_is_as_late_noisy_and_patchy_as_set(simulate):
    def listed(**sensors):
        scenario = passive(actors={"lead": {"gap": 20, "speed": 26}}, sensors=sensors, duration=200)
        return simulate(scenario, tables=["objects"]).objects.set_index("time")

    exact = listed()
    assert (exact["gap"] - listed(delay=0.5)["gap"]).iloc[5:].to_numpy() == pytest.approx(0.5, abs=0.01)
    errors = (
        listed(position_noise=1, lateral_noise=0.2, speed_noise=0.5)[["x", "y", "speed"]] - exact[["x", "y", "speed"]]
    )
    assert errors.std().tolist() == pytest.approx([1, 0.2, 0.5], rel=0.1)
    assert len(listed(miss_rate=0.5, miss_duration=1)) / len(exact) == pytest.approx(np.exp(-0.5), abs=0.12)


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"ego": {"side_task": "phon"}}, "Did you mean 'phone'?"),
        ({"ego": {"automation": "choice(manual, phone)"}}, "Unknown name 'phone'"),
        ({"road": {"bends": [{"start": 0, "length": 90, "curvature": 0}] * 2}}, "must start after"),
        (passive({"do": "drift"}), "needs time_to_line"),
        (
            passive(
                {"do": "set_offset", "actor": "a", "offset": 1, "duration": 1, "lateral_speed": 1},
                actors={"a": {"gap": 9}},
            ),
            "either duration or",
        ),
    ],
)
def test_a_mistake_is_named(scenario, message):
    with pytest.raises(UserError, match=re.escape(message)):
        load_scenario(scenario)
