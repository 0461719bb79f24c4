import json
import runpy
from pathlib import Path

import imageio_ffmpeg
import pandas as pd
import pygame
import pytest
from PIL import Image, ImageSequence

import gazeway
from gazeway import UserError
from gazeway.data import dataset
from gazeway.workflows.closed_loop.runs import habituation
from gazeway.workflows.generate import recipes
from gazeway.workflows.replay.replaying import _Trials

SMALL = (480, 270)
SETTINGS = {"hazard": True, "onset": 8, "time_to_deer": 3.0}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recipes, "SHARD_STEPS", 5000)
        return gazeway.generate("silent-failure", 20, 3, tmp_path_factory.mktemp("data"), settings=SETTINGS, workers=1)


@pytest.fixture
def still(tmp_path):
    return lambda data, **options: gazeway.replay(data, video=tmp_path / "a.png", size=SMALL, overwrite=True, **options)


def test_the_default_is_the_hardest_crash_and_reads_one_shard(data, still, monkeypatch):
    hardest = data.trials.loc[data.trials["impact_speed"].idxmax(), "driver"]
    read, real = set(), dataset.read_shard
    monkeypatch.setattr(dataset, "read_shard", lambda *place: read.add(place[2]) or real(*place))
    assert still(str(data.folder))["driver"] == hardest
    assert len(read) == 1 < len(data.manifest["shards"])
    others = data.trials[data.trials["driver"] != hardest]
    assert still(data.select(others["driver"]))["driver"] == others.loc[others["impact_speed"].idxmax(), "driver"]


def test_a_trial_is_chosen_by_row_name_or_driver(data, still):
    assert [still(data, **choice)["driver"] for choice in ({"trial": "7"}, {"trial": (4, 0)}, {"driver": "9"})] == [
        7,
        4,
        9,
    ]
    rows = {"driver": ["ann", "bo", "bo"], "trial": ["1", "1", "night"], "start": 0.0, "end": 2.0, "area": "front"}
    named = gazeway.Dataset({"glances": pd.DataFrame(rows)})
    assert still(named, trial="night")["driver"] == still(named, driver="bo", trial=1)["driver"] == "bo"
    with pytest.raises(UserError, match="no trial '99'"):
        still(data, trial="99")


def test_browsing_finds_the_next_trial_and_the_next_crash(data):
    trials, crashes = _Trials(data, None, None), data.trials["driver"][data.trials["collided"]].tolist()
    trials.open((crashes[0], 0))
    assert trials.browse(1, True)[0].crash_time < 30 and trials.key == (crashes[1], 0)
    trials.browse(-1, False)
    assert trials.key == (crashes[1] - 1, 0)


def test_videos_run_at_true_speed(data, tmp_path):
    for name in ("a.mp4", "a.gif"):
        gazeway.replay(data, video=tmp_path / name, start=2, end=4, size=(481, 271))
    assert imageio_ffmpeg.count_frames_and_secs(tmp_path / "a.mp4")[1] == pytest.approx(2, abs=0.1)
    frames = [
        (each.info["duration"], each.convert("RGB")) for each in ImageSequence.Iterator(Image.open(tmp_path / "a.gif"))
    ]
    assert sum(duration for duration, _ in frames) == pytest.approx(2000, abs=100)
    red, _, blue = frames[0][1].getpixel((170, 35))
    assert blue > red + 30 and frames[0][1] != frames[-1][1]  # the sky, and movement
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.gif", "a.mp4"]


def test_side_by_side_is_the_same_trial_until_the_monitor_acts(data):
    without, monitored = _Trials(data, "always", None).open(tuple(data.manifest["most_critical"]))
    assert (without.title, monitored.title) == ("Without a monitor", "With the always monitor")
    assert [user.x for user in without.frame(1).road_users] == [user.x for user in monitored.frame(1).road_users]
    assert monitored.frame(1).alert and not without.frame(1).alert


def test_a_rerun_ends_as_the_same_trial_does_in_compare(data):
    compared = gazeway.compare("silent-failure", ["attend"], 200, 3, settings=SETTINGS, workers=1)
    trials = _Trials(data, "attend", None)
    assert habituation(trials.rerunner.plan) == compared[0]["habituation"] > 0
    crashed = [playback.crash_time <= playback.end for key in data.keys for playback in trials.open(key)[1:]]
    assert crashed == compared.trials["attend"]["collided"][:20].tolist()


def test_a_trial_that_would_rerun_differently_is_refused(data, still):
    trial = data.trial(0, 0)
    reseeded = gazeway.Dataset({name: trial.arrow(name) for name in trial.tables}, data.manifest | {"seed": 4})
    with pytest.raises(UserError, match="no longer runs as it was recorded"):
        still(reseeded, monitor="attend")


def test_a_dataset_without_hidden_tables_still_reruns(data, still):
    trial = data.trial(0, 0)
    sensed = gazeway.Dataset({name: trial.arrow(name) for name in ("trials", "samples", "objects")}, data.manifest)
    assert [run["monitor"] for run in still(sensed, monitor="attend")["runs"]] == ["none", "attend"]


def test_an_estimator_watches_an_imported_recording(tmp_path, still):
    (path := tmp_path / "glances.csv").write_text("driver,trial,start,end,area\n1,1,0,2,front\n1,1,2,6,task\n")
    (playback,) = _Trials(gazeway.load(path), None, "attend").open((1, 1))
    assert playback.frame(1).estimate < 0.1 and playback.frame(5.5).estimate >= 0.5
    assert still(path, estimator="attend")["runs"] == [{"monitor": "none", "collided": False}]
    with pytest.raises(UserError, match="--estimator"):
        still(path, monitor="attend")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--video"),
        (["--video", "a.avi"], ".mp4, .gif or .png"),
        (["--video", "mine.png"], "--overwrite"),
        (["--video", "a.png", "--size", "big"], "1280x720"),
        (["--video", "a.gif", "--start", "500"], "The trial runs from"),
        (["--video", "a.gif", "--fps", "0"], "fps"),
    ],
)
def test_mistakes_name_their_remedy_and_write_nothing(data, cli, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.png").write_text("mine")
    result = cli("replay", data.folder, *options)
    assert result.returncode == 2 and message in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_command_prints_json_and_writes_the_size_asked_for(data, cli, tmp_path):
    result = cli("replay", data.folder, "--video", tmp_path / "a.png", "--size", "640x400", "--start", 3, "--json")
    assert json.loads(result.stdout)["start"] == 3
    assert pygame.image.load(tmp_path / "a.png").size == (640, 400)


def test_a_trial_with_a_mechanism_of_ones_own_runs_again_once_that_is_named(still):
    drowsiness = runpy.run_path(Path(__file__).parents[2] / "examples" / "own_mechanism.py")["DROWSINESS"]
    named = {"mechanisms": drowsiness}
    settings = SETTINGS | named | {"drowsiness.rise_time": 1, "driver.past_alerts_per_hour": 10}
    made = gazeway.generate("silent-failure", 1, settings=settings)
    with pytest.raises(UserError, match="--set mechanisms="):
        still(made, monitor="attend")
    assert [run.monitor for run in still(made, monitor="attend", settings=named).runs] == ["none", "attend"]
    assert len(still("silent-failure", driver=0, monitor="attend", settings=settings).runs) == 2


def test_a_dataset_takes_no_mechanism_that_it_was_made_without(data, still):
    with pytest.raises(UserError, match="made without that mechanism"):
        still(data, monitor="none", settings={"mechanisms": "r157"})
