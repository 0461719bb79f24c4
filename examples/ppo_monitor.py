"""PPO as the monitor, beside doing nothing, periodic alerts and a tuned `attend`, on drivers that it never met.

pip install '.[sb3]'
python examples/ppo_monitor.py
"""

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

from gazeway.envs.sb3 import SB3VecEnv
from gazeway.envs.wrappers import VectorWithEstimate
from gazeway.estimators import make_monitor

NAME = "gazeway/SilentFailure-v0"
REPEAT = 5  # steps of 0.1 s between the policy's decisions
SEEN = ("own_ahead_", "share_front", "share_task", "automation", "alert", "estimate")


class FewInputs(BaseFeaturesExtractor):
    """Crashes are rare, so the policy learns far sooner from the lead and the gaze area than from every sample."""

    def __init__(self, space, names):
        self.columns = [column for column, name in enumerate(names) if name.startswith(SEEN)]
        super().__init__(space, len(self.columns))

    def forward(self, observations):
        return observations[:, self.columns]


def train(seed, decisions):
    # A shorter lead-in brings three times the hazards for the same work, so an alert must cost three times as much.
    reward = {"crash": -2.0, "alert": -0.03, "needless_alert": -0.03, "intervention": -0.1}
    envs = SB3VecEnv(NAME, 256, REPEAT, monitor="attend", drivers="train", reward=reward, onset="5 + uniform(0, 20)")
    inputs = {"features_extractor_class": FewInputs, "features_extractor_kwargs": {"names": envs.env.observation_names}}
    tuning = {"learning_rate": 3e-3, "n_steps": 64, "batch_size": 1024, "n_epochs": 4, "gamma": 0.95}
    model = PPO("MlpPolicy", envs, policy_kwargs=inputs, seed=seed, device="cpu", **tuning)
    # A policy that starts by alerting at random dulls its drivers, and then learns that alerts are useless.
    model.policy.action_net.bias.data = torch.tensor([3.0, 0.0, 0.0, -5.0, -5.0])
    return model.learn(decisions)


def learnt(model):
    actions = None

    def policy(step, observations, info):
        nonlocal actions
        if step % REPEAT == 0:
            actions, _ = model.predict(observations, deterministic=True)
        return actions

    return policy


def periodic(seconds):
    return lambda step, observations, info: np.full(len(observations), int(step % (10 * seconds) == 0))


def nothing(step, observations, info):
    return np.zeros(len(observations), int)


def follow_monitor(step, observations, info):
    return info["monitor_action"]


def score(policy, drivers, minutes, threshold=0.5, size=128):
    """The usual episodes and reward. The first third does not count: it lets the drivers get used to the alerts."""
    monitor = make_monitor("attend").at_threshold(threshold)
    envs = VectorWithEstimate(gym.make_vec(NAME, size, drivers=drivers), monitor)
    observations, info = envs.reset(seed=1000)
    steps = round(600 * minutes)
    totals = np.zeros(4)
    for step in range(steps):
        observations, reward, terminated, truncated, info = envs.step(policy(step, observations, info))
        counts = reward, terminated | truncated, info["reward_crash"] < 0, info["reward_alert"] < 0
        totals += np.sum(counts, axis=1) * (step >= steps / 3)
    reward, episodes, crashes, alerts = totals
    episodes = max(episodes, 1)
    hours = size * minutes / 60 * 2 / 3
    return {"return": reward / episodes, "crash rate": crashes / episodes, "alerts an hour": alerts / hours}


def main(seeds=(0, 1, 2), decisions=800_000, minutes=30):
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
