"""PPO choosing where the driver looks: paid for time on the phone, and charged for crashes.

pip install '.[sb3]'
python examples/ppo_gaze.py
"""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3 import PPO

from gazeway.data.areas import FRONT, TASK
from gazeway.envs.sb3 import SB3VecEnv

Policy = Callable[[NDArray[np.float32]], NDArray[np.int64]]  # from observations to gaze areas


def make(drivers: str) -> SB3VecEnv:
    return SB3VecEnv(
        "gazeway/SilentFailure-v0", 256, repeat=5, role="gaze", drivers=drivers, onset="5 + uniform(0, 20)"
    )


def score(policy: Policy, decisions: int) -> str:
    envs = make("test")
    envs.seed(1000)
    observations = envs.reset()
    total = 0.0
    episodes = 0
    crashes = 0
    on_phone = 0.0
    for _ in range(decisions):
        actions = policy(observations)
        observations, rewards, dones, infos = envs.step(actions)
        total += rewards.sum()
        episodes += int(dones.sum())
        on_phone += np.mean(actions == TASK)
        crashes += sum(info["reward_crash"] < 0 for info in infos)
    episodes = max(episodes, 1)
    return f"return {total / episodes:.2f}, {crashes / episodes:.1%} crash, {on_phone / decisions:.0%} on the phone"


def main(decisions: int = 500_000, scored: int = 600) -> None:
    torch.set_num_threads(1)
    model = PPO(
        "MlpPolicy", make("train"), learning_rate=1e-3, n_steps=64, batch_size=1024, n_epochs=4, gamma=0.95, seed=0
    )
    model.learn(decisions)
    print("Road only: ", score(lambda observations: np.full(len(observations), FRONT), scored))
    print("Phone only:", score(lambda observations: np.full(len(observations), TASK), scored))
    print("PPO:       ", score(lambda observations: model.predict(observations)[0], scored))


if __name__ == "__main__":
    main()
