"""Any monitor as a Gymnasium wrapper that adds its estimate to the observation."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space

from gazeway.core.errors import UserError
from gazeway.core.records import Array
from gazeway.core.time import STEP
from gazeway.estimators.catalogue import make_monitor


class _Watcher:
    """A monitor that reads a batch's sensors. Its alerts do not reach the driver."""

    def __init__(self, env: Any, space: Any, monitor: Any) -> None:
        if not hasattr(env.unwrapped, "batch") or not isinstance(space, spaces.Box) or len(space.shape) != 1:
            raise UserError(f"{env} is not a Gazeway environment with flat observations. Wrap one before reshaping it.")
        self.batch = env.unwrapped.batch
        self.monitor = make_monitor(monitor)
        self.space = spaces.Box(np.append(space.low, np.float32(0)), np.append(space.high, np.float32(1)))
        self.names = (*getattr(env, "observation_names", env.unwrapped.observation_names), "estimate")
        self.estimate = np.zeros(self.batch.size, np.float32)

    def watch(self) -> dict[str, Array]:
        """Take in the step just made. A trial's first step resets the monitor for that driver."""
        world = self.batch.simulation.world
        if (starting := world.samples["time"][:, -1] < 1.5 * STEP).any():
            self.monitor.reset(starting)
        actions = np.array(self.monitor.act(world.samples, world.detections), int)
        estimate = np.nan_to_num(np.asarray(getattr(self.monitor, "estimate", actions > 0), np.float32), nan=1.0)
        self.estimate = np.clip(estimate, 0, 1)
        fallback = np.zeros(len(actions), bool) | getattr(self.monitor, "fallback", False)
        return {"monitor_action": actions, "monitor_fallback": fallback}


class WithEstimate(gymnasium.Wrapper[Array, Any, Array, Any], gymnasium.utils.RecordConstructorArgs):
    """Appends the `estimate` of `monitor`, 0 to 1; for one without an estimate, whether it would alert.

    `info` gains `monitor_action`, which the agent is free to follow, and `monitor_fallback`.
    """

    def __init__(self, env: gymnasium.Env[Array, Any], monitor: Any = "default") -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, monitor=monitor, _disable_deepcopy=True)
        super().__init__(env)
        self._watcher = _Watcher(env, env.observation_space, monitor)
        self.observation_space = self._watcher.space
        self.observation_names = self._watcher.names

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        return self._extended(*self.env.reset(seed=seed, options=options))

    def step(self, action: Any) -> tuple[Array, Any, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        observation, info = self._extended(observation, info)
        return observation, reward, terminated, truncated, info

    def _extended(self, observation: Array, info: dict[str, Any]) -> tuple[Array, dict[str, Any]]:
        said = {key: values[0].item() for key, values in self._watcher.watch().items()}
        return np.append(observation, self._watcher.estimate), info | said


class VectorWithEstimate(VectorWrapper):
    """`WithEstimate` for the native vector environment, with one monitor over the whole batch.

    Under same-step autoreset, a final observation carries the estimate of the step before.
    """

    def __init__(self, env: VectorEnv[Array, Any, Array], monitor: Any = "default") -> None:
        super().__init__(env)
        self._watcher = _Watcher(env, env.single_observation_space, monitor)
        self.single_observation_space = self._watcher.space
        self.observation_names = self._watcher.names
        self.observation_space = batch_space(self._watcher.space, env.num_envs)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        mask = np.asarray((options or {}).get("reset_mask", True), bool)
        is_partial = self._watcher.batch.started and not mask.all()
        observations, info = self.env.reset(seed=seed, options=options)
        if not is_partial:
            return self._extended(observations, info)
        # A monitor steps the whole batch at once, and the others have no new step: these drivers' first goes unseen.
        self._watcher.monitor.reset(mask)
        return np.column_stack([observations, self._watcher.estimate * ~mask]), info

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        for index in np.flatnonzero(info.get("_final_obs", False)):
            info["final_obs"][index] = np.append(info["final_obs"][index], self._watcher.estimate[index])
        observations, info = self._extended(observations, info)
        return observations, rewards, terminated, truncated, info

    def _extended(self, observations: Array, info: dict[str, Any]) -> tuple[Array, dict[str, Any]]:
        said = self._watcher.watch()
        masks = {f"_{key}": np.ones(self.num_envs, bool) for key in said}
        return np.column_stack([observations, self._watcher.estimate]), info | said | masks
