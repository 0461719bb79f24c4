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
from gazeway.data.alerts import MINIMAL_RISK_STOP, NO_ALERT
from gazeway.estimators.monitors.parser import make_monitor
from gazeway.estimators.monitors.protocol import MonitorLike, checked_alerts


class _PassiveMonitor:
    """A monitor that reads a batch's sensors. Its alerts do not reach the driver."""

    def __init__(self, env: Any, space: Any, monitor: MonitorLike) -> None:
        if not hasattr(env.unwrapped, "batch") or not isinstance(space, spaces.Box) or len(space.shape) != 1:
            raise UserError(f"{env} is not a Gazeway environment with flat observations. Wrap one before reshaping it.")
        self.batch = env.unwrapped.batch
        self.monitor = make_monitor(monitor)
        if self.monitor.reads_simulation:
            raise UserError("This monitor reads the simulation's hidden state, which an observation may not hold.")
        self.space = spaces.Box(np.append(space.low, np.float32(0)), np.append(space.high, np.float32(1)))
        self.names = (*getattr(env, "observation_names", env.unwrapped.observation_names), "estimate")
        self.estimate = np.zeros(self.batch.size, np.float32)

    def update(self) -> dict[str, Array]:
        """Take in the step just made. A trial's first step resets the monitor for that driver."""
        world = self.batch.simulation.world
        if (starting := world.samples["time"][:, -1] < 1.5 * STEP).any():
            self.monitor.reset(starting)
        actions = checked_alerts(self.monitor.act(world.samples, world.detections), self.batch.size).astype(int)
        actions[actions >= self.batch.monitor_actions] = MINIMAL_RISK_STOP  # the hardest braking that this car has
        estimate = self.monitor.estimate
        if estimate is None:
            estimate = actions != NO_ALERT
        self.estimate = np.clip(np.nan_to_num(np.asarray(estimate, np.float32), nan=1.0), 0, 1)
        fallback = np.zeros(len(actions), bool) | self.monitor.fallback
        return {"monitor_action": actions, "monitor_fallback": fallback}


class WithEstimate(gymnasium.Wrapper[Array, Any, Array, Any], gymnasium.utils.RecordConstructorArgs):
    """Appends a monitor's `estimate`, 0 to 1, to the observation; for one without an estimate, whether it would alert.

    `info` gains `monitor_action`, which the agent is free to follow, and `monitor_fallback`.

    Parameters
    ----------
    env : gymnasium.Env
        A Gazeway environment with flat observations.
    monitor : str, path, estimator or monitor
        Anything that `make_monitor` takes.

    Examples
    --------
    >>> env = WithEstimate(gymnasium.make("gazeway/SilentFailure-v0"), "attend@0.7")
    >>> env.observation_names[-1]
    'estimate'
    """

    def __init__(self, env: gymnasium.Env[Array, Any], monitor: MonitorLike = "default") -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, monitor=monitor, _disable_deepcopy=True)
        super().__init__(env)
        self._passive = _PassiveMonitor(env, env.observation_space, monitor)
        self.observation_space = self._passive.space
        self.observation_names = self._passive.names

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        return self._extended(*self.env.reset(seed=seed, options=options))

    def step(self, action: Any) -> tuple[Array, Any, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        observation, info = self._extended(observation, info)
        return observation, reward, terminated, truncated, info

    def _extended(self, observation: Array, info: dict[str, Any]) -> tuple[Array, dict[str, Any]]:
        advice = {key: values[0].item() for key, values in self._passive.update().items()}
        return np.append(observation, self._passive.estimate), info | advice


class VectorWithEstimate(VectorWrapper):
    """`WithEstimate` for the native vector environment, with one monitor over the whole batch.

    Under same-step autoreset, a final observation carries the estimate of the step before.

    Parameters
    ----------
    env : gymnasium.vector.VectorEnv
        From `gymnasium.make_vec`, with flat observations.
    monitor : str, path, estimator or monitor
        Anything that `make_monitor` takes.

    Examples
    --------
    >>> envs = VectorWithEstimate(gymnasium.make_vec("gazeway/SilentFailure-v0", 16), "attend")
    """

    def __init__(self, env: VectorEnv[Array, Any, Array], monitor: MonitorLike = "default") -> None:
        super().__init__(env)
        self._passive = _PassiveMonitor(env, env.single_observation_space, monitor)
        self.single_observation_space = self._passive.space
        self.observation_names = self._passive.names
        self.observation_space = batch_space(self._passive.space, env.num_envs)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        mask = np.asarray((options or {}).get("reset_mask", True), bool)
        is_partial = self._passive.batch.started and not mask.all()
        observations, info = self.env.reset(seed=seed, options=options)
        if not is_partial:
            return self._extended(observations, info)
        # A monitor steps the whole batch at once, and the others have no new step: these drivers' first goes unseen.
        self._passive.monitor.reset(mask)
        return np.column_stack([observations, self._passive.estimate * ~mask]), info

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        for index in np.flatnonzero(info.get("_final_obs", False)):
            info["final_obs"][index] = np.append(info["final_obs"][index], self._passive.estimate[index])
        observations, info = self._extended(observations, info)
        return observations, rewards, terminated, truncated, info

    def _extended(self, observations: Array, info: dict[str, Any]) -> tuple[Array, dict[str, Any]]:
        advice = self._passive.update()
        masks = {f"_{key}": np.ones(self.num_envs, bool) for key in advice}
        return np.column_stack([observations, self._passive.estimate]), info | advice | masks
