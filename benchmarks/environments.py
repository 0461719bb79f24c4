"""Steps per second beside envpool's C++ Highway-v0 and highway-env, in one run.

    pip install envpool highway-env
    python benchmarks/environments.py

All run 3 lanes at 60 Hz with a step of 0.1 s and the idle action. Resets are counted. The contenders take turns, and
each figure is the median of three runs, by the wall clock.
"""

import statistics
import subprocess
import sys
import time

import envpool
import gymnasium as gym
import highway_env  # noqa: F401
import numpy as np

import gazeway  # noqa: F401

RUNS = 3
BATCH = 1024
EPISODE = 120  # s
IDLE = 1  # the peers' action; ours is 0
FIRST_STEP = "import gymnasium as gym, {0}; env = gym.make({1!r}); env.reset(seed=0); env.step(1)"


def peer_settings(vehicles):
    rates = {"simulation_frequency": 60, "policy_frequency": 10}
    return {"lanes_count": 3, "vehicles_count": vehicles, "duration": EPISODE, **rates}


def envpool_highway(size, vehicles):
    settings = peer_settings(vehicles) | {"max_episode_steps": 10 * EPISODE}
    return envpool.make("Highway-v0", env_type="gymnasium", num_envs=size, num_threads=1, **settings)


def batch_timer(envs, size, action, steps):
    actions = np.full(size, action)
    envs.reset()

    def run():
        for _ in range(steps):
            envs.step(actions)
        return size * steps

    return run


def single_timer(env, action, steps):
    env.reset(seed=0)

    def run():
        for _ in range(steps):
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return steps

    return run


def start_timer(module, name):
    def run():
        subprocess.run([sys.executable, "-c", FIRST_STEP.format(module, name)], check=True, capture_output=True)
        return 1

    return run


def median_rates(timers):
    rates = {name: [] for name in timers}
    for _ in range(RUNS):
        for name, run in timers.items():
            start = time.perf_counter()
            rates[name].append(run() / (time.perf_counter() - start))
    return {name: statistics.median(each) for name, each in rates.items()}


def compare_steps(vehicles):
    ours = {"id": "gazeway/Highway-v0", "vehicles": vehicles, "lanes": 3}
    whole_episode = 10 * EPISODE
    rates = median_rates(
        {
            "batch": batch_timer(gym.make_vec(num_envs=BATCH, threads=1, **ours), BATCH, 0, whole_episode),
            "batch, two threads": batch_timer(gym.make_vec(num_envs=BATCH, threads=2, **ours), BATCH, 0, whole_episode),
            "envpool batch": batch_timer(envpool_highway(BATCH, vehicles), BATCH, IDLE, 40),
            "single": single_timer(gym.make(**ours), 0, 30 * whole_episode),
            "envpool single": batch_timer(envpool_highway(1, vehicles), 1, IDLE, 5000),
            "highway-env": single_timer(gym.make("highway-v0", config=peer_settings(vehicles)), IDLE, 30),
        }
    )
    print(f"\n{vehicles} other vehicles")
    for name, rate in rates.items():
        print(f"  {name:20} {rate:12,.0f} steps/s")
    pairs = ("batch", "envpool batch"), ("single", "envpool single"), ("single", "highway-env")
    for one, other in (*pairs, ("batch, two threads", "batch")):
        print(f"  {one} / {other}: {rates[one] / rates[other]:.3g}")


if __name__ == "__main__":
    for count in (8, 13, 20):
        compare_steps(count)
    starts = median_rates(
        {"ours": start_timer("gazeway", "gazeway/Highway-v0"), "peer": start_timer("highway_env", "highway-v0")}
    )
    print(f"\nImport to first step: {1 / starts['ours']:.2f} s, highway-env {1 / starts['peer']:.2f} s")
    print(f"  ours / highway-env: {starts['peer'] / starts['ours']:.2f}")
