"""Steps per second with a monitor in the loop, beside envpool's C++ Highway-v0, which has no driver.

    pip install envpool highway-env
    python benchmarks/closed_loop.py

A batch of 1,024 with 8 other vehicles on one core, resets counted. Each figure is the median of seven runs.
"""

import gymnasium as gym
import numpy as np
from environments import BATCH, IDLE, batch_timer, envpool_highway, median_rates

from gazeway.envs.wrappers import VectorWithEstimate

STEPS = 150
MONITORS = ("none", "attend", "default")
SCENARIOS = {"Highway": 8, "SilentFailure": 6, "Takeover": 6}  # vehicles besides the scenario's own actors


def loop_timer(name, vehicles, monitor):
    envs = VectorWithEstimate(gym.make_vec(f"gazeway/{name}-v0", BATCH, vehicles=vehicles), monitor)
    envs.reset(seed=0)

    def run():
        actions = np.zeros(BATCH, int)
        for _ in range(STEPS):
            actions = envs.step(actions)[-1]["monitor_action"]
        return BATCH * STEPS

    return run


if __name__ == "__main__":
    timers = {"envpool": batch_timer(envpool_highway(BATCH, 8), BATCH, IDLE, STEPS // 10)}
    for name, vehicles in SCENARIOS.items():
        timers |= {f"{name}, {monitor}": loop_timer(name, vehicles, monitor) for monitor in MONITORS}
    rates = median_rates(timers)
    for name, rate in rates.items():
        print(f"{name:24}{rate:12,.0f} steps/s{rate / rates['envpool']:8.1f} x envpool")
