"""Steps per second with a monitor in the loop, beside envpool's C++ Highway-v0, which has no driver.

    pip install envpool highway-env
    python benchmarks/closed_loop.py

A batch of 1,024 with 8 other vehicles on one core, resets counted. The whole of `compare` counts only the
steps of its results, and not its warm-ups. Each figure is the median of three runs.
"""

import gymnasium as gym
import numpy as np
from environments import BATCH, IDLE, batch_timer, envpool_highway, median_rates

import gazeway
from gazeway.core.time import STEP
from gazeway.envs.wrappers import VectorWithEstimate

STEPS = 150
MONITORS = ("none", "attend", "default")
SCENARIOS = {"Highway": 8, "SilentFailure": 6, "Takeover": 6}  # vehicles besides the scenario's own actors
COMPARED = {"highway": 8, "silent-failure": 6}


def loop_timer(name, vehicles, monitor):
    envs = VectorWithEstimate(gym.make_vec(f"gazeway/{name}-v0", BATCH, vehicles=vehicles), monitor)
    envs.reset(seed=0)

    def run():
        actions = np.zeros(BATCH, int)
        for _ in range(STEPS):
            actions = envs.step(actions)[-1]["monitor_action"]
        return BATCH * STEPS

    return run


def compare_timer(scenario, vehicles):
    def run(trials=1000):
        rows = gazeway.compare(scenario, ["none", "default"], trials, settings={"vehicles": vehicles}, workers=1)
        return sum(each["duration"].sum() for each in rows.trials.values()) / STEP

    run(trials=1)  # loads the compiled code
    return run


if __name__ == "__main__":
    timers = {"envpool": batch_timer(envpool_highway(BATCH, 8), BATCH, IDLE, STEPS // 10)}
    for name, vehicles in SCENARIOS.items():
        timers |= {f"{name}, {monitor}": loop_timer(name, vehicles, monitor) for monitor in MONITORS}
    timers |= {f"compare {name}": compare_timer(name, vehicles) for name, vehicles in COMPARED.items()}
    rates = median_rates(timers)
    for name, rate in rates.items():
        print(f"{name:24}{rate:12,.0f} steps/s{rate / rates['envpool']:8.1f} x envpool")
