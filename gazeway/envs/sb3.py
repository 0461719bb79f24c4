"""The native batch as a stable-baselines3 `VecEnv`. Needs the extra `sb3`."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import VecEnv

from gazeway.core.errors import check_count
from gazeway.core.records import Array
from gazeway.estimators.monitors.protocol import MonitorLike


class SB3VecEnv(VecEnv):
    """The native batch for stable-baselines3, stepped in one compiled call.

    Parameters
    ----------
    name
        An environment's id, such as "gazeway/SilentFailure-v0".
    num_envs
        The size of the batch.
    repeat
        For how many steps of 0.1 s each action is held. Their rewards add up.
    monitor
        Its estimate is added to the observation, as by `VectorWithEstimate`.
    **keywords
        Go to the environment.

    Examples
    --------
    >>> PPO("MlpPolicy", SB3VecEnv("gazeway/SilentFailure-v0", 256, repeat=5)).learn(100_000)  # doctest: +SKIP
    """

    def __init__(self, name: str, num_envs: int, repeat: int = 1, monitor: MonitorLike = None, **keywords: Any) -> None:
        check_count("repeat", repeat)
        self.repeat = repeat
        self.env: Any = gymnasium.make_vec(name, num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **keywords)
        if monitor is not None:
            from gazeway.envs.wrappers import VectorWithEstimate  # only a monitor needs scikit-learn

            self.env = VectorWithEstimate(self.env, monitor)
        super().__init__(num_envs, self.env.single_observation_space, self.env.single_action_space)
        self.metadata = self.env.metadata
        self.observation_names: tuple[str, ...] = self.env.observation_names

    def reset(self) -> Array:
        observations, info = self.env.reset(seed=self._seeds)
        self._reset_seeds()
        self.reset_infos = _by_environment(info)
        return observations

    def step(self, actions: Array) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        """As in the base class, whose type also allows observations that are dictionaries."""
        self.step_async(actions)
        return self.step_wait()

    def step_async(self, actions: Array) -> None:
        self._actions = np.array(actions)

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        rewards = np.zeros(self.num_envs, np.float32)
        dones = np.zeros(self.num_envs, bool)
        endings: dict[int, dict[str, Any]] = {}
        terms: dict[str, Any] = {}
        for left in reversed(range(self.repeat)):
            self.env.unwrapped.defer_resets = left > 0  # so that the observation after an end is the reset one
            observations, reward, terminated, truncated, info = self.env.step(self._actions)
            rewards += reward * ~dones
            last = info.get("final_info", info)  # before any restart
            terms = {key: terms.get(key, 0) + last[key] * ~dones for key in last if key.startswith("reward_")}
            for index in np.flatnonzero((terminated | truncated) & ~dones).tolist():
                endings[index] = {key: last[key][index].item() for key in last if not key.startswith(("_", "reward_"))}
                endings[index]["terminal_observation"] = info.get("final_obs", observations)[index]
                endings[index]["TimeLimit.truncated"] = bool(truncated[index] and not terminated[index])
            dones |= terminated | truncated
        infos = _by_environment(info | terms)
        for index, ending in endings.items():
            infos[index] |= ending
        return observations, rewards, dones, infos

    def close(self) -> None:
        self.env.close()

    def get_images(self) -> Any:
        return self.env.render()

    # The environments are one object, so these reach all of them whatever the indices.

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        value = getattr(self.env if hasattr(self.env, attr_name) else self.env.unwrapped, attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self.env, attr_name, value)

    def env_method(self, method_name: str, *arguments: Any, indices: Any = None, **keywords: Any) -> list[Any]:
        result = self.get_attr(method_name)[0](*arguments, **keywords)
        return [result for _ in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


def _by_environment(info: dict[str, Any]) -> list[dict[str, Any]]:
    columns = {key: values.tolist() for key, values in info.items() if not key.startswith(("_", "final_"))}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
