"""A monitor's actions and rewards as columns of a dataset, for offline learning."""

import numpy as np
import pyarrow as pa

from gazeway.core.kernel import bind
from gazeway.core.records import Array
from gazeway.engine.simulation import Simulation
from gazeway.envs.results import StepRow, fill_rewards
from gazeway.envs.rewards import DEFAULT_WEIGHTS, TERMS
from gazeway.estimators.monitors.protocol import BaseMonitor

WEIGHTS = DEFAULT_WEIGHTS["monitor"]


class RewardedMonitor(BaseMonitor):
    """Keeps each action of `monitor`, and the reward that an environment would give for it."""

    def __init__(self, monitor: BaseMonitor) -> None:
        self.monitor = monitor
        self._actions: list[Array] = []
        self._rewards: list[Array] = []

    def attach(self, simulation: Simulation) -> None:
        self.monitor.attach(simulation)
        self._world = simulation.world
        self._values = np.zeros((StepRow.FIRST_TERM + len(WEIGHTS), simulation.size))
        terms = np.array([TERMS.index(term) for term in WEIGHTS])
        self._arguments = (self._world, terms, np.array([*WEIGHTS.values()]), self._values)
        self._fill = bind(fill_rewards, *self._arguments)

    def reset(self, mask: Array) -> None:
        self.monitor.reset(mask)

    def act(self, samples: Array, objects: Array) -> Array:
        self._fill(*self._arguments)
        self._rewards.append(self._values[StepRow.REWARD].copy())
        self._actions.append(np.array(self.monitor.act(samples, objects)))
        self.estimate = self.monitor.estimate
        return self._actions[-1]

    def with_columns(self, tables: dict[str, pa.Table]) -> dict[str, pa.Table]:
        """A row has the action chosen on its sensors, and the reward that followed. A trial's last row has neither."""
        steps = self._world.episodes["clock"]["steps"][:, None]
        places = np.arange(len(self._actions))
        is_row = places < steps
        is_followed = places < steps - 1
        rewards = np.roll(np.transpose(self._rewards), -1, axis=1) * is_followed
        actions = np.transpose(self._actions).astype(np.int8)
        changed = {"trials": tables["trials"].append_column("total_reward", pa.array(rewards.sum(axis=1)))}
        if "truth" in tables:
            missing = ~is_followed[is_row]
            truth = tables["truth"].append_column("action", pa.array(actions[is_row], mask=missing))
            changed["truth"] = truth.append_column("reward", pa.array(rewards[is_row], mask=missing))
        return tables | changed
