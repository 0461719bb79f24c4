import json
import shlex

import numpy as np
import pytest

import gazeway
from gazeway.scenarios import BUNDLED, load_scenario
from gazeway.workflows.stress import conditions, falsification

# A driver on the phone meets a stalled car that the automation misses.
SCENARIO = """
duration = 9
[variables]
pace = 25
[ego]
speed = "pace"
automation = "automated"
side_task = "phone"
[driver]
habituation = 0
phone_stay = 20
periphery = 4
[actors.wreck]
kind = "obstacle"
gap = "7 * pace"
detectable = false
"""
MONITOR = """
class FailsWhenFast:
    def reset(self, mask):
        pass

    def act(self, samples, objects):
        return 2 * (samples["speed"][:, -1] < 30)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "wreck.toml").write_text(SCENARIO)
    (tmp_path / "planted_monitor.py").write_text(MONITOR)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path


def test_a_planted_weakness_is_found_and_its_crash_replays(folder, cli):
    arguments = ["stress", "wreck.toml", "--monitor", "planted_monitor:FailsWhenFast", "--out", "my results"]
    done = cli(*arguments, "--trials", 40, "--rounds", 2, "--workers", 1, "--max-crash-rate", 0.15, "--json")
    result = json.loads(done.stdout)
    assert result["baseline"]["crash_rate"] < 0.15 < result["baseline"]["unmonitored_crash_rate"]
    assert "pace=31.2" in [row["condition"] for row in result["weaknesses"]]
    assert not any(row["group"] == conditions.SENSOR for row in result["weaknesses"])
    assert result["found"][0]["settings"]["pace"] >= 30
    assert (done.returncode, result["passed"]) == (1, False)

    case = next(case for case in result["worst_cases"] if case["condition"] == "pace=31.2")
    shown = json.loads(cli(*shlex.split(case["replay"])[1:], "--video", "crash.png", "--json").stdout)
    assert (shown["driver"], shown["runs"]) == (case["driver"], [{"monitor": result["monitor"], "collided": True}])
    data = gazeway.load(case["data"])
    (trial,) = data.trials.to_dict("records")
    assert trial["collided"]
    assert [trial[key] for key in ("driver", "duration", "impact_speed")] == [
        case[key] for key in ("driver", "time", "impact_speed")
    ]
    assert data.samples["alert"].max() == 0
    assert "my results/case-1" in (folder / "my results" / "report.html").read_text()
    assert "--overwrite" in cli(*arguments).stderr


def test_a_crash_that_only_the_search_met_is_a_worst_case(folder, monkeypatch):
    monkeypatch.setattr(falsification, "CANDIDATES", 4)
    mark = falsification._mark_avoidable
    monkeypatch.setattr(
        falsification, "_mark_avoidable", lambda job: mark(job) if job[-1] else job[1].assign(avoidable=False)
    )
    case, *_ = gazeway.stress("wreck.toml", "none", "out", trials=6, rounds=1, workers=1).worst_cases
    data = gazeway.load(case.data)
    assert case.seed == data.manifest["seed"] != 0
    assert data.trials["impact_speed"].tolist() == [case.impact_speed]


def test_a_crash_that_no_driver_could_avoid_is_no_worst_case(folder, monkeypatch):
    monkeypatch.setattr(falsification, "CANDIDATES", 4)
    settings = {"actors.wreck.gap": 5}
    result = gazeway.stress("wreck.toml", "none", trials=2, rounds=1, settings=settings, max_crash_rate=1, workers=1)
    assert (result["baseline"]["crash_rate"], result["baseline"]["avoidable_rate"]) == (1, 0)
    assert result["worst_cases"] == []
    assert result["passed"]


@pytest.mark.parametrize("name", BUNDLED)
def test_each_bundled_scenario_takes_its_stated_ranges(name):
    assert conditions.own_ranges(load_scenario(name), {}).keys() == conditions.SCENARIO_RANGES[name].keys()


def test_a_range_of_a_count_stays_whole():
    ranges = conditions.own_ranges(load_scenario("highway"), {"vehicles": "0:10", "jitter": (0, 1)})
    assert [ranges["vehicles"].at(share) for share in np.linspace(0, 1, 4)] == [0, 3, 7, 10]
    assert ranges["jitter"].at(0.25) == 0.25


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--range", "vehicles=9"], "low and a higher"),
        (["--range", "vehicle=1:9"], "Did you mean 'vehicles'"),
        (["--max-crash-rate", "5"], "share from 0 to 1"),
        (["--rounds", "0"], "rounds must be"),
    ],
)
def test_mistakes_are_named(cli, tmp_path, arguments, message):
    done = cli("stress", "highway", "--monitor", "attend", "--out", tmp_path, *arguments)
    assert done.returncode == 2
    assert message in done.stderr
