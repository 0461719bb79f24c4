import gymnasium as gym
import numpy as np
import pytest

sb3 = pytest.importorskip("gazeway.envs.sb3", reason="needs the extra sb3", exc_type=ImportError)

NAME, SHORT = "gazeway/SilentFailure-v0", {"duration": 1.2, "vehicles": 2}


def test_it_matches_single_environments_in_a_dummy_vec_env():
    from stable_baselines3.common.vec_env import DummyVecEnv

    ours, theirs = sb3.SB3VecEnv(NAME, 2, **SHORT), DummyVecEnv([lambda: gym.make(NAME, **SHORT)] * 2)
    ours.seed(3), theirs.seed(3)
    np.testing.assert_array_equal(ours.reset(), theirs.reset())
    endings = 0
    for actions in np.random.default_rng(0).integers(0, 3, (30, 2)):
        found, expected = ours.step(actions), theirs.step(actions)
        for one, other in zip(found[:3], expected[:3], strict=True):
            np.testing.assert_array_equal(one, other)
        for index in np.flatnonzero(found[2]):
            np.testing.assert_equal(found[3][index], expected[3][index])
            endings += 1
    assert endings == 4


def test_a_repeated_action_adds_up_its_rewards_within_one_episode():
    envs = sb3.SB3VecEnv(
        NAME,
        1,
        repeat=5,
        monitor="attend",
        reward={"alert": 0, "needless_alert": 0, **dict.fromkeys(("needless_intervention", "time_lost", "task"), 0)},
        **SHORT,
    )
    envs.reset()
    steps = [envs.step(np.array([4])) for _ in range(3)]
    assert [rewards[0] for _, rewards, _, _ in steps] == pytest.approx([-0.5, -0.5, -0.1])
    _, _, dones, (info,) = steps[-1]
    assert dones[0]
    assert info["reward_intervention"] == pytest.approx(-0.1)
    assert info["terminal_observation"] in envs.observation_space


@pytest.mark.parametrize("repeat", [2, 5, 11])
def test_the_observation_after_an_end_is_the_reset_one(repeat):
    envs, single = sb3.SB3VecEnv(NAME, 1, repeat=repeat, **SHORT), gym.make(NAME, **SHORT)
    envs.seed(3), envs.reset(), single.reset(seed=3)
    while not (step := envs.step(np.zeros(1, int)))[2][0]:
        pass
    while not (last := single.step(0))[3]:
        pass
    np.testing.assert_array_equal(step[3][0]["terminal_observation"], last[0])
    np.testing.assert_array_equal(step[0][0], single.reset()[0])
