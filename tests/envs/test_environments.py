import copy
import pickle
import re
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from gazeway import UserError
from gazeway.envs import SCENARIOS

ROLES = ("monitor", "gaze", "driver")
SHORT = {"id": "gazeway/SilentFailure-v0", "onset": "uniform(0, 3)", "hidden_state": True}


def rollout(envs, steps=400):
    envs.action_space.seed(0)
    quiet = isinstance(envs.single_action_space, gym.spaces.Discrete)
    actions = [envs.action_space.sample() for _ in range(steps)]
    results = [envs.reset(seed=11)]
    results += [envs.step(action * (step % 30 == 0) if quiet else action) for step, action in enumerate(actions)]
    envs.close()
    return results


def assert_same(ours, theirs):
    for one, other in zip(ours, theirs, strict=True):
        for left, right in zip(one[:-1], other[:-1], strict=True):
            np.testing.assert_array_equal(left, right)
        for key in ("time", "awareness", "reward_crash"):
            np.testing.assert_array_equal(one[-1][key], other[-1][key])


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize("name", SCENARIOS)
def test_check_env_passes_without_a_warning(name, role):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gym.make(f"gazeway/{name}-v0", role=role).unwrapped)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("role", ROLES)
def test_a_batch_equals_single_environments_through_autoresets(role, mode):
    native = rollout(gym.make_vec(num_envs=3, role=role, autoreset_mode=mode, **SHORT))
    singles = gym.make_vec(
        num_envs=3, role=role, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **SHORT
    )
    assert sum((step[2] | step[3]).sum() for step in native[1:]) >= 3
    assert_same(native, rollout(singles))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_and_forked_workers_change_nothing():
    threaded = rollout(gym.make_vec(num_envs=3, threads=2, **SHORT))
    assert_same(threaded, rollout(gym.make_vec(num_envs=3, **SHORT)))
    forked = gym.make_vec(num_envs=3, vectorization_mode="async", vector_kwargs={"context": "fork"}, threads=2, **SHORT)
    assert_same(threaded, rollout(forked))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_midway_after_a_render_goes_on_alike(clone):
    env = gym.make(render_mode="rgb_array", **SHORT)
    env.reset(seed=2)
    for _ in range(20):
        env.step(0)
    frame, twin = env.render(), clone(env)
    assert frame.std() > 10
    np.testing.assert_array_equal(frame, twin.render())
    for step in range(60):
        assert data_equivalence(env.step(int(step == 5)), twin.step(int(step == 5)), exact=True)
    assert data_equivalence(env.reset(), twin.reset(), exact=True)


@pytest.mark.parametrize("role", ROLES)
def test_observations_stay_in_their_space_and_info_holds_no_nan(role):
    envs = gym.make_vec(num_envs=16, role=role, tracker="vehicle", **SHORT)
    results = rollout(envs)
    assert all(step[0] in envs.observation_space for step in results)
    assert all(np.isfinite(value).all() for step in results for value in step[-1].values())
    assert not np.shares_memory(results[1][0], results[2][0])


def test_the_monitor_cannot_see_the_deer_and_the_driver_role_can():
    def observations(role, hazard):
        env = gym.make(
            "gazeway/SilentFailure-v0",
            role=role,
            hazard=f"chance({hazard})",
            onset=0,
            vehicles=0,
            settings={"gaze.glances": [[0, "eyes_closed"]]},
        )
        env.reset(seed=0)
        return np.array([env.step(env.action_space.sample() * 0)[0] for _ in range(40)])

    np.testing.assert_array_equal(observations("monitor", 0), observations("monitor", 1))
    assert not np.array_equal(observations("driver", 0), observations("driver", 1))


def test_the_reward_is_the_sum_of_its_terms_and_its_weights_are_settings():
    env = gym.make("gazeway/Highway-v0", reward={"alert": -2, "progress": 1})
    _, info = env.reset(seed=0)
    assert "awareness" not in info
    _, reward, _, _, info = env.step(1)
    assert (info["reward_alert"], info["reward_progress"]) == (-2, pytest.approx(0.1, abs=0.01))
    assert reward == pytest.approx(sum(value for key, value in info.items() if key.startswith("reward_")))


def test_the_gaze_role_is_paid_for_the_task_and_charged_for_the_crash():
    env = gym.make("gazeway/SilentFailure-v0", role="gaze", hazard=True, onset=1)
    env.reset(seed=0)
    rewards, terminated = [], False
    while not terminated:
        _, reward, terminated, _, _ = env.step(9)
        rewards.append(reward)
    assert (rewards[10], rewards[-1]) == pytest.approx((0.01, -19.99))


def test_the_driver_role_steers_and_brakes():
    env = gym.make("gazeway/Highway-v0", role="driver", vehicles=0, hidden_state=True)
    _, before = env.reset(seed=0)
    for _ in range(10):
        observation, *_, info = env.step(np.array([0.3, -0.5], np.float32))
    assert info["lateral_position"] - before["lateral_position"] > 0.4
    assert observation[env.unwrapped.observation_names.index("speed")] * 70 == pytest.approx(28 - 4.7, abs=0.3)


def test_the_scenario_ends_the_episode():
    env = gym.make("gazeway/Highway-v0", duration=1)
    env.reset(seed=0)
    assert env.spec.max_episode_steps is None
    assert [env.step(0)[2:4] for _ in range(9)] == [(False, False)] * 8 + [(False, True)]


def test_train_and_test_drivers_are_disjoint():
    def people(split):
        env, seen = gym.make("gazeway/Highway-v0", drivers=split), set()
        for seed in (0, None, None, 1, None):
            env.reset(seed=seed)
            seen.add(env.unwrapped.batch.simulation.world.episodes["driver"]["traits"]["slowness"][0])
        return seen

    assert len(people("train") | people("test")) == 10


def test_habituation_outlasts_an_episode_until_a_new_seed():
    env = gym.make("gazeway/Highway-v0", hidden_state=True)
    env.reset(seed=0)
    for step in range(200):
        env.step(step % 2)
    assert env.reset()[1]["habituation"] > 0.5
    assert env.reset(seed=0)[1]["habituation"] == 0


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"vehicels": 8}, "Did you mean 'vehicles'?"),
        ({"rol": "gaze"}, "Did you mean 'role'?"),
        ({"role": "moniter"}, "Did you mean 'monitor'?"),
        ({"reward": {"crsh": 1}}, "Did you mean 'crash'?"),
        ({"threads": 0}, "threads must be"),
        ({"actors.car": {"x": 1}}, "actors.car overlaps the driver's car"),
    ],
)
def test_a_bad_keyword_is_named(keywords, message):
    with pytest.raises(UserError, match=re.escape(message)):
        gym.make("gazeway/Scenario-v0", **keywords)


@pytest.mark.parametrize(
    ("role", "action"),
    [
        ("monitor", 5),
        ("monitor", -1),
        ("monitor", 0.5),
        ("gaze", "front"),
        ("driver", [2.0, 0.0]),
        ("driver", [np.nan, 0.0]),
        ("driver", 0),
    ],
)
def test_an_action_outside_its_space_is_named(role, action):
    env, envs = gym.make("gazeway/Highway-v0", role=role), gym.make_vec("gazeway/Highway-v0", 2, role=role)
    for each, given in ((env, action), (envs, [action, action])):
        each.reset(seed=0)
        with pytest.raises(UserError, match=f"outside the {role} role's space"):
            each.step(given)


def test_seeds_may_be_an_array():
    envs = gym.make_vec("gazeway/Highway-v0", num_envs=2)
    assert np.array_equal(envs.reset(seed=np.array([4, 5]))[0], envs.reset(seed=4)[0])


def test_emergency_braking_is_equipment_and_a_stranded_car_pays():
    assert gym.make("gazeway/Highway-v0").action_space.n == 5
    env = gym.make("gazeway/Highway-v0", emergency_braking=True, vehicles=0, duration=8)
    env.reset(seed=0)
    steps = [env.step(5) for _ in range(79)]
    assert steps[-1][0] in env.observation_space
    assert steps[-1][-1]["reward_stranded"] == -20
    assert sum(info["reward_needless_intervention"] for *_, info in steps) == -4
    assert sum(info["reward_time_lost"] for *_, info in steps) == pytest.approx(-0.1 * (7.9 - 28 / 9 / 2), abs=0.03)


def test_the_suite_changes_scenario_between_episodes_alike_in_a_batch_and_alone():
    envs = gym.make_vec("gazeway/Assessment-v0", 3, duration=1, threads=2)
    env = gym.make("gazeway/Assessment-v0", duration=1)
    envs.reset(seed=7), env.reset(seed=8)
    ended, names = False, set()
    for step in range(200):
        envs = pickle.loads(pickle.dumps(envs)) if step == 25 else envs
        observation, _, *ends, _ = (env.reset()[0], 0, False, None) if ended else env.step(0)
        np.testing.assert_array_equal(envs.step(np.zeros(3, int))[0][1], observation)
        ended = any(ends)
        names.add(env.unwrapped.batch.simulation.plan_of(0).scenario.name)
    assert len(names) > 8
