import gymnasium as gym
import numpy as np
import pytest

from gazeway import UserError
from gazeway.envs.wrappers import VectorWithEstimate, WithEstimate

NAME, SHORT = "gazeway/SilentFailure-v0", {"duration": "uniform(3, 5)", "vehicles": 2}


def single_estimates(monitor, seed, steps):
    env = WithEstimate(gym.make(NAME, **SHORT), monitor)
    estimates, ended = [env.reset(seed=seed)[0][-1]], False
    for _ in range(steps):
        observation, _, *ends, _ = (env.reset()[0], 0, False, None) if ended else env.step(0)
        assert observation in env.observation_space
        estimates, ended = [*estimates, observation[-1]], any(ends)
    return estimates


@pytest.mark.parametrize("monitor", ["attend", "default"])
def test_a_slot_has_the_estimates_of_a_single_environment_through_autoresets(monitor):
    envs = VectorWithEstimate(gym.make_vec(NAME, 3, **SHORT), monitor)
    estimates = [envs.reset(seed=5)[0][:, -1], *(envs.step(np.zeros(3, int))[0][:, -1] for _ in range(120))]
    assert np.ptp(estimates) > 0.1
    np.testing.assert_array_equal(np.array(estimates)[:, 1], single_estimates(monitor, 6, 120))


def test_the_wrapper_only_watches():
    plain, wrapped = gym.make(NAME), WithEstimate(gym.make(NAME, gaze=None), "attend")
    plain.reset(seed=1), wrapped.reset(seed=1)
    advice = []
    for _ in range(300):
        observation, *_, info = wrapped.step(0)
        np.testing.assert_array_equal(observation[:-1], plain.step(0)[0])
        advice.append(info["monitor_action"])
    assert set(advice) == {0, 1}
    assert wrapped.observation_names[-1] == "estimate"


def test_a_partial_reset_leaves_the_other_estimates():
    envs = VectorWithEstimate(gym.make_vec(NAME, 2, tracker="ideal", blind_at=0), "attend")
    envs.reset(seed=0)
    before = [envs.step(np.zeros(2, int))[0] for _ in range(10)][-1]
    after, _ = envs.reset(options={"reset_mask": np.array([True, False])})
    assert after[0, -1] == 0 < after[1, -1] == before[1, -1]


def test_another_environment_is_refused():
    with pytest.raises(UserError, match="not a Gazeway environment"):
        WithEstimate(gym.make("CartPole-v1"), "attend")


def test_a_name_may_end_in_a_threshold():
    def first_alert(monitor):
        env = WithEstimate(gym.make(NAME, blind_at=0), monitor)
        env.reset(seed=0)
        return next(step for step in range(100) if env.step(0)[-1]["monitor_action"])

    assert first_alert("attend") / 10 == pytest.approx(2, abs=0.25)
    assert first_alert("attend@0.75") / 10 == pytest.approx(6, abs=0.25)
