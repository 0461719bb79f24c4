import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gazeway import UserError
from gazeway.scenarios import BUNDLED, load_scenario

STORED = Path(__file__).parents[1] / "stored" / "scenario_v1.toml"


@pytest.mark.parametrize(
    "expression",
    [
        "1 + 2 * 3 - 8 / 4",
        "-7 % 4",
        "min(3, 2) + max(3, 2)",
        "floor(-1.5) + abs(-4)",
        "3 if 1 < 2 else 4",
        "not 2 >= 3",
        "1 != 1 or 2 > 1",
        "1 == 1 and 2 <= 1",
    ],
)
def test_expressions_mean_what_they_do_in_python(simulate, expression):
    trials = simulate({"duration": 1, "variables": {"result": expression}}).trials
    assert trials["result"][0] == eval(expression, {"floor": np.floor})


def test_distributions(simulate):
    variables = {
        "flat": "uniform(2, 4)",
        "bell": "normal(5, 2)",
        "wait": "exponential(3)",
        "pick": "choice(1, 2, 6)",
        "coin": "chance(0.2)",
    }
    drawn = simulate({"duration": 0.2, "variables": variables}, 4000).trials[list(variables)]
    assert drawn.mean().tolist() == pytest.approx([3, 5, 3, 3, 0.2], rel=0.08)
    assert drawn.std().tolist() == pytest.approx([0.577, 2, 3, 2.16, 0.4], rel=0.08)


def test_triggers_fire_once_or_each_time_their_condition_turns_true(simulate):
    triggers = {
        "once": {"when": "time % 2 >= 1"},
        "often": {"when": "time % 2 >= 1", "repeat": True},
        "later": {"when": "once.since >= 2.5"},
        "_stop": {"when": "often.count == 3", "actions": [{"do": "end"}]},
    }
    data = simulate({"triggers": triggers}, tables=["events"])
    times = data.events.groupby("kind", observed=True)["time"].agg(list).to_dict()
    assert times == {"once": [1.0], "often": [1.0, 3.0, 5.0], "later": [3.5]}
    assert data.trials["duration"][0] == pytest.approx(5.1)


def test_gap_is_between_bumpers_and_x_between_centres(simulate):
    actors = {"truck": {"kind": "truck", "gap": 30}, "car": {"x": -30}}
    first = simulate({"duration": 0.2, "actors": actors}, tables=["objects"]).objects.head(2)
    assert first["gap"].tolist() == pytest.approx([30, 25.4], abs=0.01)


def test_a_vehicle_follows_a_recorded_profile(simulate):
    actors = {"lead": {"gap": 100, "speed": 20, "profile": [[0, 20], [2, 20], [4, 12]]}}
    speeds = simulate({"duration": 6, "actors": actors}, tables=["traffic"]).traffic.set_index("time")["speed"]
    assert speeds[[1.0, 3.0, 6.0]].tolist() == pytest.approx([20, 16, 12], abs=0.01)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"vehicels": 3}, "Unknown setting 'vehicels'. Did you mean 'vehicles'?"),
        ({"road.lane": 3}, "road: Unknown key 'lane'. Did you mean 'lanes'?"),
        ({"variables.lead_inn": 3}, "Did you mean 'lead_in'?"),
        ({"speed": 3}, "traffic.speed or ego.speed"),
        ({"lanes": 0}, "road.lanes = 0 is not possible"),
        ({"vehicles": 10**6}, "traffic.vehicles = 1000000 is not possible"),
        ({"ego.speed": -3}, "ego.speed = -3 is not possible"),
        ({"ego.speed": float("nan")}, "ego.speed: Give a finite number"),
        ({"ego.lane": 7}, "ego.lane = 7 is not possible"),
        ({"duration": 1e9}, "duration = 1e+09 is not possible"),
        ({"tracker": "labb"}, "Did you mean 'lab'?"),
        ({"population": "high_trust"}, "Did you mean 'high-trust'?"),
        ({"onset": "lead_inn + 1"}, "variables.onset: Unknown variable 'lead_inn'. Did you mean 'lead_in'?"),
        ({"onset": "__import__('os')"}, "Unknown function '__import__'"),
        ({"onset": "2 ** 8"}, "not part of the scenario language"),
        ({"onset": "1 +"}, "is not an expression"),
        ({"onset": "-" * 200 + "1"}, "nests deeper than 20"),
        ({"triggers.x": {"when": 1, "actions": [{"do": "place", "actor": "obstacel"}]}}, "Did you mean 'obstacle'?"),
        ({"triggers.x": {"when": 1, "actions": [{"do": "set_speed", "actor": "obstacle"}]}}, "needs speed"),
        ({"format": 2}, "format version 2"),
    ],
)
def test_a_mistake_is_named(changes, message):
    with pytest.raises(UserError, match=re.escape(message)):
        load_scenario("takeover", settings=changes)


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"actors": {"a": {"x": 3}}}, "actors.a overlaps the driver's car"),
        ({"actors": {"a": {"gap": 30}, "b": {"gap": "uniform(28, 32)"}}}, "actors.b overlaps actors.a"),
        ({"ego": {"speed": "normal(0, 1) - 9"}}, "ego.speed = 'normal(0, 1) - 9' must lie from 0 to 70"),
    ],
)
def test_a_mistake_that_only_a_trial_shows_is_named(simulate, scenario, message):
    with pytest.raises(UserError, match=re.escape(message)):
        simulate(scenario)


def test_files_that_are_not_scenarios_are_refused_by_name(tmp_path):
    for name, content in {
        "cut.toml": b"[ego\nspeed",
        "binary.toml": b"\xff\x00\x80",
        "new.toml": b"format = 9",
    }.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(UserError, match=name):
            load_scenario(tmp_path / name)


@pytest.mark.parametrize("name", BUNDLED)
def test_resolved_settings_load_again_and_take_another_preset(name):
    scenario = load_scenario(name)
    assert load_scenario(scenario.model_dump()) == scenario
    assert load_scenario(scenario, settings={"tracker": "ideal"}).tracker.jitter == 0


def test_a_stored_scenario_of_format_1_runs(simulate):
    data = simulate(STORED, 5, ["events"])
    assert (data.events["kind"] == "cuts_in").sum() == 5


number = st.floats(-5, 90).map(lambda value: round(value, 1))
value = number | st.tuples(number, number).map(lambda pair: "uniform({}, {})".format(*pair))
actor = st.fixed_dictionaries(
    {"gap": st.floats(-200, 200), "lane": st.integers(-1, 2), "speed": value},
    optional={
        "kind": st.sampled_from(["truck", "deer", "cyclist"]),
        "control": st.sampled_from(["traffic", "follow", "coupled"]),
    },
)
action = st.sampled_from(
    [
        {"do": "place", "actor": "a"},
        {"do": "remove", "actor": "b"},
        {"do": "request_takeover"},
        {"do": "automation", "mode": "cruise"},
        {"do": "change_lane", "actor": "a", "lane": 0, "duration": 0.5},
        {"do": "set_speed", "actor": "b", "speed": 0, "rate": 12},
        {"do": "traffic_speed", "speed": 0},
        {"do": "side_task", "task": "phone"},
        {"do": "hazard", "duration": 3},
    ]
)
scenarios = st.fixed_dictionaries(
    {
        "duration": st.floats(0, 40),
        "road": st.fixed_dictionaries(
            {"lanes": st.integers(1, 4), "side": st.sampled_from(["left", "right"]), "curvature": st.floats(0, 0.005)}
        ),
        "ego": st.fixed_dictionaries(
            {
                "speed": value,
                "automation": st.sampled_from(["manual", "cruise", "automated"]),
                "overtakes": st.booleans(),
            }
        ),
        "traffic": st.fixed_dictionaries({"vehicles": st.integers(0, 25), "speed": value}),
        "actors": st.fixed_dictionaries({"a": actor, "b": actor}),
        "triggers": st.fixed_dictionaries(
            {
                "t": st.fixed_dictionaries(
                    {"when": st.just("time % 7 > 3"), "repeat": st.booleans(), "actions": st.lists(action, max_size=4)}
                )
            }
        ),
    }
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(scenarios)
def test_any_scenario_gives_physical_results_or_a_clear_message(simulate, scenario):
    try:
        data = simulate(scenario, 2, ["samples", "traffic", "truth"])
    except UserError as error:
        assert re.search("not possible|must lie|overlaps", str(error))
        return
    assert np.isfinite(data.samples[["steering", "lane_offset", "speed", "acceleration"]]).all(axis=None)
    assert data.samples["speed"].between(0, 70).all()
    assert data.samples["acceleration"].between(-10.1, 3.5).all()
    assert data.truth["awareness"].between(0, 1).all()
    assert data.traffic.empty or (data.traffic["speed"].between(0, 70.5).all() and np.isfinite(data.traffic["x"]).all())


def test_an_empty_file_is_no_scenario(tmp_path):
    (tmp_path / "lost.toml").touch()
    with pytest.raises(UserError, match=r"lost\.toml is empty"):
        load_scenario(tmp_path / "lost.toml")
