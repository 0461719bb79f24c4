"""An agent's pixels hold what its role can know, and nothing else."""

import gymnasium as gym
import numpy as np
import pytest

import gazeway  # noqa: F401
from gazeway.agents.state import SideTask
from gazeway.data.areas import FRONT, TASK
from gazeway.viewer.playback.captions import captions_of
from gazeway.viewer.playback.live import LiveSource
from gazeway.viewer.playback.roles import role_playback

SCENARIO = {
    "ego": {"automation": "automated"},
    "actors": {"seen": {"gap": 25, "lane": 1}, "deer": {"kind": "deer", "gap": 60, "detectable": False}},
}


def started(role, scenario=SCENARIO, hidden_state=False):
    env = gym.make(
        "gazeway/Scenario-v0", scenario=scenario, role=role, render_mode="rgb_array", hidden_state=hidden_state
    )
    env.reset(seed=0)
    return env, env.unwrapped.batch.simulation


def move_the_undetected_deer(world):
    world.cars["s"][0, 2] += 10


def hide_a_car(world):
    world.cars["hidden"][0, 1] = True


def brake(world):
    world.cars["braking"][0, 1] = True


def shift_a_belief(world):
    world.beliefs["s"][0, 1] += 10


def shift_a_detection(world):
    world.detections["x"][0, 0] += 10


def turn_the_eyes(world):
    world.episodes["driver"]["eyes"]["yaw"] += 8


def mismeasure_the_gaze(world):
    world.samples["gaze_yaw"] = 8 + np.nan_to_num(world.samples["gaze_yaw"])


def begin_a_task(world):
    world.episodes["driver"]["side_task"] = SideTask.PHONE
    world.episodes["driver"]["suspended_until"] = 0  # the deer has alarmed the driver


def renumber(world):
    for identities in (world.cars["identity"], world.beliefs["identity"], world.detections["object"]):
        identities += 1


@pytest.mark.parametrize("role", ["monitor", "gaze", "driver"])
def test_a_change_shows_only_to_the_roles_that_can_know_of_it(role):
    known_to = {
        move_the_undetected_deer: "driver",
        brake: "driver",
        hide_a_car: "driver",
        shift_a_belief: "gaze",
        turn_the_eyes: "gaze",
        begin_a_task: "gaze",
        shift_a_detection: "monitor",
        mismeasure_the_gaze: "monitor",
        renumber: None,
    }
    env, simulation = started(role)
    world = simulation.world
    for name in ("identity", "s", "y"):
        world.beliefs[name][0, 1] = world.cars[name][0, 1]
    for change, knower in known_to.items():
        before = env.render()
        change(world)
        assert (env.render() != before).any() == (role == knower), change.__name__


def test_hidden_state_shows_what_the_monitor_cannot_sense():
    env, simulation = started("monitor", hidden_state=True)
    before = env.render()
    move_the_undetected_deer(simulation.world)
    assert (env.render() != before).any()


def test_the_driver_role_hears_nothing_of_eyes_or_monitors():
    source = LiveSource(started("driver")[1], 0)
    for playback in (role_playback(source, "driver"), source.playback([source.snapshot()])):
        frame = playback.frame(playback.end)
        assert [caption.label for caption in captions_of(playback, frame, None)] == ["CAR", "TRAFFIC", "LANE"]
        assert np.isnan(frame.gaze_yaw) and not playback.has_beliefs


def test_the_gaze_role_sees_a_drift_only_by_looking():
    drift = {"when": "time > 0.5", "actions": [{"do": "drift", "time_to_line": 2, "side": "left"}]}
    env, simulation = started("gaze", {"ego": {"automation": "passive"}, "triggers": {"fails": drift}})

    def position_after(steps, area):
        for _ in range(steps):
            env.step(area)
        playback = role_playback(LiveSource(simulation, 0), "gaze")
        return playback.frame(playback.end).lateral_position

    assert position_after(40, TASK) == 0 and simulation.world.cars["y"][0, 0] > 1.8
    assert position_after(4, FRONT) == pytest.approx(simulation.world.cars["y"][0, 0], abs=0.01)
