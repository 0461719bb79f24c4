"""PPO as the monitor, beside doing nothing, periodic alerts and a tuned `attend`, on drivers that it never met.

pip install '.[sb3]'
python examples/ppo_monitor.py
"""

from collections.abc import Callable, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3 import PPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

from gazeway.envs.sb3 import SB3VecEnv
from gazeway.envs.wrappers import VectorWithEstimate

NAME = "gazeway/SilentFailure-v0"
REPEAT = 5  # steps of 0.1 s between the policy's decisions
SEEN = ("own_ahead_", "share_front", "share_task", "automation", "alert", "estimate")

Observations = NDArray[np.float32]
Actions = NDArray[np.int64]
Policy = Callable[[int, Observations, dict[str, Any]], Actions]  # from the step's number, observations and info


class FewInputs(BaseFeaturesExtractor):
    """Crashes are rare, so the policy learns far sooner from the lead and the gaze area than from every sample."""

    def __init__(self, space: gym.Space[Observations], names: Sequence[str]) -> None:
        self.columns = [column for column, name in enumerate(names) if name.startswith(SEEN)]
        super().__init__(space, len(self.columns))

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return observations[:, self.columns]


def train(seed: int, decisions: int) -> PPO:
    # A shorter lead-in brings three times the hazards for the same work, so an alert must cost three times as much.
    reward = {"crash": -2.0, "alert": -0.03, "needless_alert": -0.03, "intervention": -0.1}
    envs = SB3VecEnv(NAME, 256, REPEAT, monitor="attend", drivers="train", reward=reward, onset="5 + uniform(0, 20)")
    inputs = {"features_extractor_class": FewInputs, "features_extractor_kwargs": {"names": envs.observation_names}}
    tuning: dict[str, Any] = {"learning_rate": 3e-3, "n_steps": 64, "batch_size": 1024, "n_epochs": 4, "gamma": 0.95}
    model = PPO("MlpPolicy", envs, policy_kwargs=inputs, seed=seed, device="cpu", **tuning)
    # A policy that starts by alerting at random habituates its drivers, and then learns that alerts are useless.
    model.policy.action_net.bias.data = torch.tensor([3.0, 0.0, 0.0, -5.0, -5.0])
    return model.learn(decisions)


def learnt(model: PPO) -> Policy:
    actions = np.zeros(0, np.int64)

    def policy(step: int, observations: Observations, info: dict[str, Any]) -> Actions:
        nonlocal actions
        if step % REPEAT == 0:
            actions, _ = model.predict(observations, deterministic=True)
        return actions

    return policy


def periodic(seconds: int) -> Policy:
    return lambda step, observations, info: np.full(len(observations), int(step % (10 * seconds) == 0))


def nothing(step: int, observations: Observations, info: dict[str, Any]) -> Actions:
    return np.zeros(len(observations), int)


def follow_monitor(step: int, observations: Observations, info: dict[str, Any]) -> Actions:
    return np.asarray(info["monitor_action"])


def score(policy: Policy, drivers: str, minutes: float, threshold: float = 0.5, size: int = 128) -> dict[str, float]:
    """The usual episodes and reward. The first third does not count: it lets the drivers get used to the alerts."""
    envs = VectorWithEstimate(gym.make_vec(NAME, size, drivers=drivers), f"attend@{threshold}")
    observations, info = envs.reset(seed=1000)
    steps = round(600 * minutes)
    totals = np.zeros(4)
    for step in range(steps):
        observations, reward, terminated, truncated, info = envs.step(policy(step, observations, info))
        counts = reward, terminated | truncated, info["reward_crash"] < 0, info["reward_alert"] < 0
        totals += np.sum(counts, axis=1) * (step >= steps / 3)
    earned, episodes, crashes, alerts = totals.tolist()
    episodes = max(episodes, 1)
    hours = size * minutes / 60 * 2 / 3
    return {"return": earned / episodes, "crash rate": crashes / episodes, "alerts an hour": alerts / hours}


def main(seeds: Sequence[int] = (0, 1, 2), decisions: int = 800_000, minutes: float = 30) -> None:
    torch.set_num_threads(1)
    period = max((20, 40, 80, 160), key=lambda seconds: score(periodic(seconds), "train", minutes, size=48)["return"])
    limit = max((0.5, 0.8, 0.9, 0.95), key=lambda t: score(follow_monitor, "train", minutes, t, size=48)["return"])
    scores = {
        "nothing": score(nothing, "test", minutes),
        f"every {period} s": score(periodic(period), "test", minutes),
        f"attend@{limit}": score(follow_monitor, "test", minutes, limit),
    }
    scores |= {f"PPO, seed {seed}": score(learnt(train(seed, decisions)), "test", minutes) for seed in seeds}
    for name, own in scores.items():
        print(f"{name:14}", *(f"{measure} {value:.3g}" for measure, value in own.items()), sep="  ")


if __name__ == "__main__":
    main()
