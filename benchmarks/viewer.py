"""Frames a second at 1280 by 720 against highway-env, the time to open a trial, and scrubbing an hour's drive.

pip install highway-env
python benchmarks/viewer.py [LARGE_DATASET]

Without a dataset of your own, the large one is 20 hours, generated into a temporary folder.
"""

import os
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

os.environ["SDL_VIDEODRIVER"] = "offscreen"  # under "dummy", highway-env draws nothing

import gymnasium as gym
import highway_env  # noqa: F401
import numpy as np

import gazeway
from gazeway.viewer.drawing.painter import Painter
from gazeway.viewer.input.replay_window import ReplayWindow
from gazeway.viewer.playback.recorded import playback_of

SIZE = (1280, 720)
FRAMES = 300


def milliseconds(
    work: Callable[[Any], object], items: Iterable[Any], between: Callable[[], object] = int
) -> np.ndarray:
    """The CPU time of each call."""
    times = []
    for item in items:
        between()
        start = time.process_time()
        work(item)
        times.append(1000 * (time.process_time() - start))
    return np.array(times)


def rendering(env: gym.Env, action: int) -> float:
    """Only `render` is timed."""

    def step() -> None:
        if any(env.step(action)[2:4]):
            env.reset()

    env.reset(seed=0)
    assert env.render().shape == (SIZE[1], SIZE[0], 3) and env.render().std() > 0
    return milliseconds(lambda _: env.render(), range(FRAMES), step).mean()


def frame_rates() -> None:
    config = {"screen_width": SIZE[0], "screen_height": SIZE[1], "vehicles_count": 8, "simulation_frequency": 5}
    peer = rendering(gym.make("highway-v0", render_mode="rgb_array", config=config), action=1)
    print(f"highway-env: {1000 / peer:.0f} frames/s")
    for scenario in ("takeover", "lead-braking", "silent-failure", "highway"):
        playback = playback_of(gazeway.generate(scenario, drivers=1, seed=1))
        painter = Painter(SIZE, [playback])
        times = np.linspace(playback.end - 30, playback.end, FRAMES).tolist()
        painter.paint(playback.start)
        ours = milliseconds(lambda time, painter=painter: painter.paint(time).rgb(), times).mean()
        print(f"  {scenario}, the full view as an array: {1000 / ours:.0f} frames/s, {peer / ours:.1f} times")


def opening(folder: Path) -> None:
    small = gazeway.generate("silent-failure", drivers=40, out=folder / "small")
    large = gazeway.load(sys.argv[1]) if sys.argv[1:] else gazeway.generate("silent-failure", 850, out=folder / "large")
    for data in (small, large):
        still = folder / "still.png"
        times = milliseconds(
            lambda path, to=still: gazeway.replay(path, video=to, overwrite=True), [str(data.folder)] * 6
        )
        hours = data.manifest["counts"]["seconds"] / 3600
        print(f"From {hours:,.0f} hours, the most critical trial opened and saved as a PNG: {times.min():.0f} ms")


def scrubbing() -> None:
    playback = playback_of(gazeway.generate("highway", drivers=1, settings={"duration": 3600}))
    player = ReplayWindow([playback], SIZE, lambda *_: [playback])
    player.picture()
    jumps = np.random.default_rng(0).uniform(0, playback.end, FRAMES).tolist()
    times = milliseconds(lambda time: (player.seek(time), player.picture()), jumps)
    print(f"Jumps in a drive of {playback.end:.0f} s: median {np.median(times):.1f} ms, slowest {times.max():.1f} ms")


if __name__ == "__main__":
    frame_rates()
    with TemporaryDirectory() as scratch:
        opening(Path(scratch))
    scrubbing()
