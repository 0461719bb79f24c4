"""A job that is too large is refused by name, before it starts."""

import gymnasium as gym
import pandas as pd
import pytest

import gazeway
from gazeway import UserError
from gazeway.core import memory

GLANCES = pd.DataFrame({"driver": 1, "start": [0, 50], "end": [50, 99], "area": ["front", "task"]})


@pytest.mark.parametrize(
    ("job", "name"),
    [
        (
            lambda out: gazeway.generate("highway", 1, out=out, settings={"vehicles": 500, "duration": 21600}),
            "vehicles",
        ),
        (lambda out: gym.make_vec("gazeway/Highway-v0", num_envs=10**9), "num_envs"),
        (lambda out: gazeway.conflicts("unread.csv", drivers=10**7), "drivers"),
        (lambda out: gazeway.fit_gaze(GLANCES, rate=1e6), "rate"),
        (lambda out: gazeway.fit_gaze(GLANCES, states=10**6), "states"),
        (lambda out: gazeway.reproduce("takeover", drivers=10**7), "drivers"),
        (lambda out: gazeway.stress("highway", rounds=10**9), "rounds"),
        (lambda out: gazeway.stress("highway", out=out, trials=10**6), "trials"),
        (lambda out: gazeway.compare("highway", trials=10**6, out=out), "trials"),
    ],
)
def test_a_job_too_large_is_refused(job, name, tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "memory_limit", lambda: 8e9)
    with pytest.raises(UserError, match=name):
        job(tmp_path / "out")
    assert not (tmp_path / "out").exists()
