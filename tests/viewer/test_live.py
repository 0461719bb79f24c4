import time

import gymnasium as gym
import pygame

from gazeway.engine.plan import make_plan
from gazeway.engine.simulation import Simulation
from gazeway.scenarios import load_scenario
from gazeway.viewer.drawing.painter import Painter
from gazeway.viewer.live import LiveView
from gazeway.viewer.playback.recorded import playback_of


def running(crash, steps):
    simulation = Simulation(make_plan(load_scenario(crash.manifest["settings"])), 2)
    simulation.start(0, [5, 0], 0)
    for _ in range(steps - 1):
        simulation.step()
    return simulation


def test_a_live_view_shows_what_the_replay_of_that_moment_does(crash):
    live = LiveView(running(crash, 70), index=1).render()
    painter = Painter(live.shape[1::-1], [playback_of(crash)], timeline=False)
    replayed, pane = painter.paint(7.0).rgb(), painter.panes[0]
    for area in (pane.cockpit.area, pane.overhead.area):
        different = (live != replayed).any(axis=2)[area.top : area.bottom, area.left : area.right]
        assert different.mean() < 0.01  # a replay adds the gaze's trail
    assert (live != LiveView(running(crash, 70), index=0).render()).any()


def test_rendering_survives_another_library_shutting_pygame_down(crash):
    simulation = running(crash, 1)
    view = LiveView(simulation)
    first = view.render()
    pygame.quit()
    for _ in range(33):
        simulation.step()
    assert (view.render() != first).any()


def test_a_window_never_runs_ahead_of_true_speed(crash):
    simulation = running(crash, 1)
    view = LiveView(simulation, window=True, size=(320, 180))
    view.render()
    began = time.monotonic()
    for _ in range(4):
        simulation.step()
        view.render()
    view.close()
    assert time.monotonic() - began > 0.29


def test_gymnasiums_frames_are_separate_pictures_at_the_step_rate():
    env = gym.wrappers.RenderCollection(gym.make("gazeway/Highway-v0", render_mode="rgb_array"))
    env.reset(seed=0)
    env.step(0)
    first, second = env.render()
    assert first.shape == (544, 960, 3) and first.std() > 20 and (first != second).any()
    assert env.metadata["render_fps"] == 10
