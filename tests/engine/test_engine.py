import json
import os
import subprocess
import sys

import numpy as np
import pyarrow.compute as pc
import pytest

from gazeway.data.schemas import COLUMNS
from gazeway.engine.plan import make_plan
from gazeway.engine.recording import record
from gazeway.scenarios import BUNDLED, load_scenario

ONE_TRIAL = """
import json, gymnasium, gazeway
env = gymnasium.make("gazeway/SilentFailure-v0", hazard=True, onset=1, hidden_state=True)
env.reset(seed=3)
print(json.dumps([env.step(int(step == 20))[4] for step in range(70)][-1]))
"""


@pytest.mark.parametrize("name", BUNDLED)
def test_a_trial_is_the_same_alone_and_in_a_batch(name):
    plan = make_plan(load_scenario(name))
    alone, batch = record(plan, [(5, 1)], 7), record(plan, [(9, 0), (5, 1), (2, 3)], 7)
    for table, rows in alone.items():
        own = batch[table].filter(pc.field("driver") == 5)
        assert len(rows) == len(own) == 0 or rows.to_pandas().equals(own.to_pandas())
        assert set(COLUMNS[table]) - {"estimate", "action", "reward", "total_reward", "replayed_driver"} <= set(
            rows.column_names
        )


def test_the_clock_agrees_with_the_physics(simulate):
    data = simulate("highway", 1, ["samples", "truth", "glances"], vehicles=0, overtakes=False)
    assert (len(data.samples), len(data.truth), data.samples["time"].iloc[-1]) == (7200, 1200, 120)
    assert data.samples["speed"].sum() / 60 == pytest.approx(data.truth["distance"].iloc[-1], rel=1e-4)
    assert (data.glances["end"] - data.glances["start"]).sum() == pytest.approx(120)


@pytest.mark.parametrize(
    ("alert_times", "counts"),
    [([1], (1, 1)), ([9], (1, 0)), ([17], (1, 0)), ([22], (0, 0)), ([29], (1, 1)), (np.arange(120) / 10 + 40, (3, 3))],
    ids=["needless", "eyes were away", "a conflict follows", "in the hazard", "after it", "held for 12 s"],
)
def test_alerts_are_counted_as_defined(simulate, alert_times, counts):
    class Timed:
        def reset(self, mask):
            pass

        def act(self, samples, objects):
            return np.isclose(samples["time"][:, -1:], alert_times).any(axis=1).astype(int)

    scenario = {
        "duration": 55,
        "ego": {"automation": "automated"},
        "gaze": {"glances": [[0, "front"], [5, "task"], [10, "front"]], "interruptible": False},
        "triggers": {"danger": {"when": "time >= 20", "actions": [{"do": "hazard", "duration": 5}]}},
    }
    trial = simulate(scenario, monitor=Timed()).trials.iloc[0]
    assert (trial["alerts"], trial["needless_alerts"]) == counts
    assert trial["hazard_free_time"] == pytest.approx(50)


def test_the_engine_gives_the_same_trial_without_the_compiler(capsys):
    plain = subprocess.run(
        [sys.executable, "-c", ONE_TRIAL], env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, capture_output=True, check=True
    )
    exec(ONE_TRIAL, {})
    assert json.loads(plain.stdout) == pytest.approx(json.loads(capsys.readouterr().out), rel=1e-5)


def test_making_an_environment_loads_no_heavy_library():
    code = "import sys, gymnasium, gazeway; gymnasium.make('gazeway/Highway-v0').reset(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True, text=True).stdout.split()
    assert "numba" in loaded
    assert not {"pandas", "sklearn", "pygame", "matplotlib", "pyarrow"} & set(loaded)
