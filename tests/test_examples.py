import runpy
from pathlib import Path

import pytest

import gazeway

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_own_monitor_alerts():
    monitor = runpy.run_path(EXAMPLES / "own_monitor.py")["LongGlance"]
    (row,) = gazeway.compare("silent-failure", monitor, 20, workers=1)
    assert row["alerts_per_hour"] > 0
    assert row["detection_delay"] == pytest.approx(4, abs=0.3)


def test_own_scenario_is_dangerous_and_default_helps_there_too():
    rows = gazeway.compare(EXAMPLES / "own_scenario.toml", ["none", "default"], 300, settings={"onset": 10}, workers=1)
    assert rows[1]["versus"]["none"]["verdict"] == "fewer crashes"


@pytest.mark.parametrize(
    ("name", "small"),
    [
        ("ppo_monitor.py", {"seeds": [0], "decisions": 1, "minutes": 0.05}),
        ("ppo_gaze.py", {"decisions": 1, "scored": 2}),
    ],
)
def test_ppo_examples_run(name, small, capsys):
    pytest.importorskip("stable_baselines3")
    runpy.run_path(EXAMPLES / name)["main"](**small)
    assert "PPO" in capsys.readouterr().out
