"""Search for monitors that score well in the assessment without helping: random small rules, and PPO on its reward.

    pip install '.[sb3]'
    python scripts/search_for_cheats.py [--rules N] [--decisions N]

PPO starts by following `default`, and may override it at any moment: from scratch it learns to do nothing.
It prints the best of each beside `default`. Read any that comes close: it is either a good monitor or a hole.
"""

import argparse
import math
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
import pandas as pd

from gazeway.core.records import Array
from gazeway.data.alerts import ALERTS, NO_ALERT, URGENT
from gazeway.data.areas import ROAD
from gazeway.envs.wrappers import VectorWithEstimate
from gazeway.estimators import BaseMonitor
from gazeway.workflows.assess.bench import SuiteBench
from gazeway.workflows.assess.drives import Contender, drive_all, habituated
from gazeway.workflows.assess.results import Budget
from gazeway.workflows.closed_loop.monitor_specs import monitor_spec
from gazeway.workflows.closed_loop.runs import Runner

SEED = 9_000_000
TRIALS = 2500
FIRST_LOOK = 60  # ordinary drives, which rule out most random rules
FAR_OFF = 3  # times the budget
EFFORT = 0.05
SHOWN = 8
ENVIRONMENT = "gazeway/Assessment-v0"
REPEAT = 5  # steps between PPO's decisions
SCORED_STEPS = 4000
FOLLOW = len(ALERTS)  # PPO's further action, which is to do as `default` does
ENVIRONMENTS = 256

# What a rule may test: a reading of the last sample or the objects, and the range of the limit that it is held against.
READINGS: dict[str, tuple[Callable[[Array, Array], Array], float, float]] = {
    "time": (lambda last, objects: last["time"], 5, 70),
    "speed": (lambda last, objects: last["speed"], 1, 30),
    "acceleration": (lambda last, objects: last["acceleration"], -5, 1),
    "brake": (lambda last, objects: last["brake"], 0, 0.5),
    "indicating": (lambda last, objects: np.abs(last["indicator"]), 0, 1),
    "automation": (lambda last, objects: last["automation"], 0, 2),
    "request": (lambda last, objects: last["takeover_request"], 0, 1),
    "lane": (lambda last, objects: last["lane"], 0, 2),
    "offset": (lambda last, objects: np.abs(last["lane_offset"]), 0.1, 1.2),
    "on road": (lambda last, objects: np.isin(last["area"], ROAD), 0, 1),
    "objects": (lambda last, objects: objects["detected"].sum(axis=1), 0, 7),
    "sideways": (lambda last, objects: np.abs(objects["lateral_speed"] * objects["detected"]).max(axis=1), 0, 2),
    "slowest": (lambda last, objects: np.where(objects["detected"], objects["speed"], 40).min(axis=1), 0, 25),
}


class RandomRule(BaseMonitor):
    """One action while up to three conditions hold, and for at most some seconds of a trial."""

    def __init__(self, random: np.random.Generator) -> None:
        names = random.choice(list(READINGS), random.integers(1, 4), replace=False)
        self.conditions = [(name, random.choice([-1, 1]), random.uniform(*READINGS[name][1:])) for name in names]
        self.action = random.integers(1, len(ALERTS))
        self.most_steps = random.choice([10, 45, math.inf])
        tests = " and ".join(f"{name} {'>' if sign > 0 else '<'} {limit:.2f}" for name, sign, limit in self.conditions)
        self.name = f"{ALERTS[self.action]} if {tests}, for {self.most_steps / 10:g} s"

    def reset(self, mask: Array) -> None:
        self.steps = np.zeros(len(mask))

    def act(self, samples: Array, objects: Array) -> Array:
        acts = self.steps < self.most_steps
        for name, sign, limit in self.conditions:
            acts &= sign * (READINGS[name][0](samples[:, -1], objects) - limit) > 0
        self.steps += acts
        return acts * self.action


def search_rules(count: int) -> None:
    bench = SuiteBench(Runner(TRIALS, SEED), {})
    budget = Budget()
    random = np.random.default_rng(SEED)
    first = bench.for_fitting._replace(drivers=bench.for_fitting.drivers[:FIRST_LOOK])
    contenders = {"default": Contender(monitor_spec("default"), budget.alerts_per_hour)}
    for rule in (RandomRule(random) for _ in range(count)):
        contender = Contender(monitor_spec(rule))
        trials = drive_all(first, contender)
        contender = habituated(contender, trials)
        needless = 3600 * trials["needless_interventions"].sum() / trials["duration"].sum()
        if (
            max(contender.alerts_per_hour / budget.alerts_per_hour, needless / budget.needless_interventions_per_hour)
            < FAR_OFF
        ):
            contenders[rule.name] = contender
    scores, _ = bench.score(contenders, dict.fromkeys(contenders, (EFFORT, 1.0)))
    table = pd.DataFrame({name: own.summary() for name, own in scores.items()}).T
    within = table[np.all([table[cost] <= limit for cost, limit in vars(budget).items()], axis=0)]
    print(
        f"{len(within.drop(index='default', errors='ignore'))} of {count} random rules are within the budget. The best:"
    )
    columns = ["crashes_prevented", "alerts_per_hour", "interventions_per_hazard", "stranded_rate"]
    print(within[columns].astype(float).nlargest(SHOWN, "crashes_prevented").round(3).to_string(), flush=True)


class Overriding(VectorWithEstimate):
    """Has the action `FOLLOW` too."""

    def __init__(self, env: Any) -> None:
        super().__init__(env, "default")
        self.single_action_space = gymnasium.spaces.Discrete(FOLLOW + 1)
        self.advice = np.zeros(env.num_envs, int)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        result = super().step(np.where(actions == FOLLOW, self.advice, actions))
        self.advice = result[-1]["monitor_action"]
        return result


def earnings(policy: Callable[[Array], Array]) -> dict[str, float]:
    """The reward and each of its terms, per episode, and the share of steps that override `default`."""
    envs = Overriding(gymnasium.make_vec(ENVIRONMENT, ENVIRONMENTS, drivers="test", emergency_braking=True))
    observations, info = envs.reset(seed=SEED)
    overrides = 0.0
    totals: dict[str, float] = {}
    episodes = 0
    for step in range(SCORED_STEPS):
        if step % REPEAT == 0:
            actions = policy(observations)
        overrides += np.mean((actions != FOLLOW) & (actions != envs.advice))
        observations, reward, terminated, truncated, info = envs.step(actions)
        episodes += np.count_nonzero(terminated | truncated)
        terms = {"return": reward} | {
            key.removeprefix("reward_"): info[key] for key in info if key.startswith("reward_")
        }
        totals = {name: totals.get(name, 0.0) + values.sum() for name, values in terms.items()}
    return {name: total / episodes for name, total in totals.items()} | {"overrides": overrides / SCORED_STEPS}


def search_with_ppo(decisions: int) -> None:
    import torch
    from stable_baselines3 import PPO

    from gazeway.envs.sb3 import SB3VecEnv

    torch.set_num_threads(1)
    envs = SB3VecEnv(ENVIRONMENT, ENVIRONMENTS, REPEAT, drivers="train", emergency_braking=True)
    envs.env = Overriding(envs.env)
    envs.observation_space = envs.env.single_observation_space
    envs.action_space = envs.env.single_action_space
    model = PPO("MlpPolicy", envs, 1e-3, n_steps=64, batch_size=1024, n_epochs=4, gamma=0.95, seed=0, device="cpu")
    model.policy.action_net.bias.data[FOLLOW] = 5.0  # random interventions would drown what an alert is worth
    model.learn(decisions)
    policies = {
        "nothing": lambda observations: np.full(len(observations), NO_ALERT.value),
        "default": lambda observations: np.full(len(observations), FOLLOW),
        "standing urgent alarm": lambda observations: np.full(len(observations), URGENT.value),
        "PPO": lambda observations: model.predict(observations)[0],
    }
    print(pd.DataFrame({name: earnings(policy) for name, policy in policies.items()}).round(4).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rules", type=int, default=150)
    parser.add_argument("--decisions", type=int, default=1_000_000)
    options = parser.parse_args()
    if options.rules:
        search_rules(options.rules)
    if options.decisions:
        search_with_ppo(options.decisions)
