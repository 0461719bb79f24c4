import os
import subprocess
import sys
from pathlib import Path

import pytest

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # scikit-learn's threads spin when other tests hold the cores


@pytest.fixture(scope="session")
def reference_data():
    """The folder of public human data, which is not part of the project."""
    folder = os.environ.get("GAZEWAY_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set GAZEWAY_DATA to the folder of reference data")
    return Path(folder).resolve()


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run a command in this process; the result has `returncode`, `stdout` and `stderr`."""
    from gazeway.cli import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["gazeway", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return subprocess.CompletedProcess(arguments, stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def simulate():
    """Run one trial for each of `drivers` drivers; settings are keywords. The result is a Dataset."""
    from gazeway.data.dataset import Dataset
    from gazeway.engine.plan import make_plan
    from gazeway.engine.recording import record
    from gazeway.scenarios import load_scenario

    def run(scenario, drivers=1, tables=(), *, monitor=None, gaze=None, study=False, seed=0, **settings):
        loaded = load_scenario(scenario, study, settings)
        keys = [(driver, trial) for driver in range(drivers) for trial in range(loaded.trials)]
        return Dataset(record(make_plan(loaded, gaze), keys, seed, ("trials", *tables), monitor))

    return run
