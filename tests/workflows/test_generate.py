import json
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import gymnasium
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import gazeway
from gazeway import UserError
from gazeway.core import parallel
from gazeway.core.parallel import run_jobs
from gazeway.data import shards
from gazeway.data.schemas import TABLES
from gazeway.workflows.generate import generation, recipes

SHORT = {"settings": {"duration": 4}, "seed": 3}


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(recipes, "SHARD_STEPS", 130)


def generate(out=None, drivers=7, **options):
    return gazeway.generate("highway", drivers, out=out, **{"workers": 1} | SHORT | options)


@pytest.fixture(scope="module")
def expected():
    return generate()


def assert_same(data, expected):
    for name in TABLES:
        assert_frame_equal(data.read(name), expected.read(name), check_exact=True, check_categorical=False)


def test_rows_are_the_same_in_memory_on_threads_and_on_processes(expected, tmp_path, monkeypatch):
    on_threads = generate(tmp_path / "threads", workers=2)
    assert len(on_threads.manifest["shards"]) > 1 == len(expected.manifest["shards"])
    assert_same(on_threads, expected)
    monkeypatch.setattr(generation, "WORTH_PROCESSES", 0)
    assert_same(generate(tmp_path / "processes", workers=2), expected)


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_an_interrupted_run_is_unfinished_and_resumes(expected, tmp_path, monkeypatch, failure):
    encode = shards._encode

    def fail_midway(rows, file):
        if (tmp_path / "samples/part-000001.parquet").exists():
            file.write(b"half")
            raise failure
        return encode(rows, file)

    with monkeypatch.context() as patch, pytest.raises((KeyboardInterrupt, UserError), match=r"^$|then resumes"):
        patch.setattr(shards, "_encode", fail_midway)
        generate(tmp_path)
    with pytest.raises(UserError, match="unfinished"):
        gazeway.load(tmp_path)
    with pytest.raises(UserError, match="its seed is 3, not 4"):
        generate(tmp_path, seed=4)
    first = tmp_path / "samples/part-000000.parquet"
    written = first.stat().st_mtime_ns
    assert_same(generate(tmp_path), expected)
    assert first.stat().st_mtime_ns == written
    assert {file.name for file in tmp_path.iterdir()} == {*TABLES, "manifest.json", "README.md"}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_a_killed_run_resumes(expected, tmp_path):
    script = f"""
import sys, time, gazeway
from gazeway.data import shards
from gazeway.workflows.generate import recipes
recipes.SHARD_STEPS, write = {recipes.SHARD_STEPS}, shards._write
shards._write = lambda folder, name, rows: time.sleep(600) if "truth/part-000001" in name else write(folder, name, rows)
gazeway.generate("highway", 7, out=sys.argv[1], workers=2, **{SHORT})"""
    with subprocess.Popen([sys.executable, "-c", script, tmp_path]) as run:
        try:
            wait_for((tmp_path / "samples/part-000001.parquet").exists)
        finally:
            run.kill()
    assert_same(generate(tmp_path), expected)


def test_a_rerun_mends_a_damaged_shard_and_another_recipe_is_refused(expected, tmp_path):
    generate(tmp_path)
    (tmp_path / "README.md").write_text("Edited.")
    generate(tmp_path)
    assert (tmp_path / "README.md").read_text() == "Edited."
    (tmp_path / "truth/part-000001.parquet").write_bytes(b"PAR1")
    assert_same(generate(tmp_path), expected)
    with pytest.raises(UserError, match=r"settings\.tracker"):
        generate(tmp_path, tracker="ideal")
    assert generate(tmp_path, 2, tables=["glances"], overwrite=True).tables == ("trials", "glances")
    assert not (tmp_path / "samples").exists() and len(pd.read_parquet(tmp_path / "trials")) == 2


def test_a_manifest_makes_its_dataset_again(tmp_path):
    gaze = tmp_path / "gaze.csv"
    gaze.write_text("driver,start,end,area\n" + "".join(f"{who},0,1,front\n{who},1,2.5,task\n" for who in "abc"))
    first = generate(tmp_path / "first", gaze=gaze, tracker="vehicle", step_rate=5)
    assert first.trials.groupby("replayed_driver")["split"].nunique().max() == 1
    assert_same(gazeway.generate(tmp_path / "first/manifest.json"), first)
    gaze.write_text(gaze.read_text().replace("2.5", "2.0"))
    with pytest.raises(UserError, match="other gaze"):
        gazeway.generate(tmp_path / "first/manifest.json")


def test_the_command_chooses_tables_and_rates_and_writes_a_card(cli, expected, tmp_path):
    options = ["--set", "duration=4", "--seed", 3, "--tables", "samples,truth", "--sample-rate", 20, "--step-rate", 2]
    run = cli("generate", "highway", "--drivers", 7, "--out", tmp_path, *options, "--json")
    assert json.loads(run.stdout)["rows"] == {"trials": 7, "samples": 7 * 4 * 20, "truth": 7 * 4 * 2}
    assert run.stderr.startswith("Expect 7 trials")
    data = gazeway.load(tmp_path)
    assert_frame_equal(data.samples, expected.samples[2::3].reset_index(drop=True))
    assert data.trials.loc[data.trials["split"] == "test", "driver"].tolist() == [1, 6]
    card = (tmp_path / "README.md").read_text(encoding="utf-8")
    assert "synthetic" in card and f"| `truth.distracted` | {data.truth['distracted'].sum()} | 56 |" in card
    assert all(f"`{name}`" in card for name in data.samples)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sample_rate": 25}, "does not divide 60"),
        ({"tables": ["sample"]}, "Did you mean 'samples'"),
        ({"drivers": 0}, "drivers is 0"),
        ({"drivers": 10**7}, "GB of memory"),
        ({"workers": 0}, "workers must be"),
    ],
)
def test_impossible_requests(options, message):
    with pytest.raises(UserError, match=message):
        generate(**options)


def test_urls(expected, tmp_path):
    assert_same(generate(tmp_path.as_uri()), expected)
    pytest.importorskip("fsspec")
    generate(f"memory://{tmp_path.name}")
    assert_same(gazeway.load(f"memory://{tmp_path.name}"), expected)


def test_pandas_polars_and_duckdb_read_the_tables(expected, tmp_path):
    polars, duckdb = pytest.importorskip("polars"), pytest.importorskip("duckdb")
    generate(tmp_path)
    files, mean = f"{tmp_path}/samples/*.parquet", pytest.approx(expected.samples["gaze_yaw"].mean(), rel=1e-4)
    assert expected.samples["gaze_yaw"].hasnans
    assert pd.read_parquet(tmp_path / "samples")["gaze_yaw"].mean() == mean
    assert polars.read_parquet(files)["gaze_yaw"].mean() == mean
    assert duckdb.execute("select avg(gaze_yaw) from read_parquet(?)", [files]).fetchone()[0] == mean


@contextmanager
def dask(*arguments):
    command = [sys.executable, "-m", "dask", *map(str, arguments), "--host", "127.0.0.1", "--no-dashboard"]
    with subprocess.Popen([*command, "--dashboard-address", "127.0.0.1:0"], stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_cluster_that_loses_a_worker_writes_the_same_rows(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "_CONNECT_TIMEOUT", 3)
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "3s")  # how long the lost worker is waited for
    file, out = tmp_path / "scheduler.json", tmp_path / "data"
    worker = ["worker", "--scheduler-file", file, "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path]
    with ThreadPoolExecutor(1) as background, dask("scheduler", "--port", 0, "--scheduler-file", file):
        with dask(*worker) as doomed:
            wait_for(lambda: file.exists() and file.read_text().endswith("}"))
            address = json.loads(file.read_text())["address"]
            run = background.submit(generate, out, 20, scheduler=address)
            wait_for(lambda: run.done() or (out / "trials/part-000000.parquet").exists())
            doomed.send_signal(signal.SIGKILL)
        assert not run.done()
        with dask(*worker):
            assert_same(run.result(120), generate(drivers=20))
            with pytest.raises(UserError, match="Unknown scenario"):
                list(run_jobs(gazeway.generate, ["nowhere"], scheduler=address))


def test_a_mistyped_scheduler_address_ends_with_its_message():
    pytest.importorskip("distributed")
    script = (
        "from gazeway.core import parallel; parallel._CONNECT_TIMEOUT = 0.2; "
        "list(parallel.run_jobs(abs, [1], scheduler='127.0.0.1:port'))"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "No Dask scheduler answers" in result.stderr.splitlines()[-1]


def test_a_monitors_actions_and_rewards_are_those_of_the_environment(tmp_path):
    settings = {"onset": 12, "vehicles": 0, "side_task": "phone", "blind_at": 3}
    data = gazeway.generate("silent-failure", 3, 4, tmp_path / "a", settings=settings, monitor="attend", workers=1)
    steps = data.truth.query("driver == 0")
    env = gymnasium.make("gazeway/SilentFailure-v0", settings=settings)
    env.reset(seed=4)
    rewards = [env.step(int(action))[1] for action in steps["action"][:-1]]
    assert steps["action"].max() > 0
    assert steps["reward"][:-1].tolist() == pytest.approx(rewards)
    assert steps[["action", "reward"]].iloc[-1].isna().all()
    assert data.trials["total_reward"][0] == pytest.approx(sum(rewards))
    with pytest.raises(gazeway.UserError, match="--overwrite"):
        gazeway.generate("silent-failure", 3, 4, tmp_path / "a", settings=settings, monitor="r171", workers=1)
    with pytest.raises(gazeway.UserError, match="--monitor"):
        gazeway.generate(tmp_path / "a" / "manifest.json")
