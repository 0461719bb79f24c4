"""The native vector environment."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from gazeway.core.errors import UserError, check_choice
from gazeway.core.records import Array
from gazeway.envs.batch import METADATA, Batch
from gazeway.envs.results import StepRow


class GazewayVectorEnv(VectorEnv[Array, Any, Array]):
    """`num_envs` of `GazewayEnv`, with the same keywords, stepped in one compiled call on each of `threads`.

    After `reset(seed=s)`, slot `i` equals a single environment reset with `s + i`, through autoresets.
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self, num_envs: int = 1, autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP, **keywords: Any
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            check_choice("autoreset_mode", autoreset_mode, [mode.value for mode in AutoresetMode])
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = METADATA | {"autoreset_mode": self.autoreset_mode}
        batch = Batch(num_envs, self.autoreset_mode == AutoresetMode.NEXT_STEP, **keywords)
        self.batch = batch
        self.num_envs = num_envs
        self.render_mode = batch.render_mode
        self.observation_names = batch.observation_names
        self.single_observation_space = batch.observation_space
        self.single_action_space = batch.action_space
        self.observation_space = batch_space(batch.observation_space, num_envs)
        self.action_space = batch_space(batch.action_space, num_envs)
        self._everyone = np.ones(num_envs, bool)
        self._mask_keys = [f"_{key}" for key in batch.info_keys]
        self.defer_resets = False  # while set, same-step autoreset leaves an ended episode as it is

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + self.num_envs)
        seeds = [None] * self.num_envs if seed is None else list(seed)
        mask = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs)), bool)
        if len(seeds) != self.num_envs or mask.shape != (self.num_envs,):
            raise UserError(
                f"A list of seeds, or a reset_mask, needs one entry for each of {self.num_envs} environments."
            )
        self.batch.reset(seeds, mask, self.np_random)
        observations, values = self.batch.results(stepping=False)
        return observations, self._info(values, mask)

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        batch = self.batch
        if not batch.started or (self.autoreset_mode == AutoresetMode.DISABLED and not batch.simulation.running.all()):
            raise gymnasium.error.ResetNeeded("Call reset before step, and with autoreset disabled after each end.")
        batch.set_actions(actions, (self.num_envs,))
        observations, values = batch.results(stepping=True)
        terminated = values[StepRow.IS_TERMINATED] > 0
        truncated = values[StepRow.IS_TRUNCATED] > 0
        info = self._info(values, self._everyone.copy())
        if (
            self.autoreset_mode == AutoresetMode.SAME_STEP
            and not self.defer_resets
            and (ended := terminated | truncated).any()
        ):
            observations, info = self._restart(ended, observations, info)
        if self.render_mode == "human":
            self.render()
        return observations, values[StepRow.REWARD], terminated, truncated, info

    def _restart(self, ended: Array, observations: Array, info: dict[str, Any]) -> tuple[Array, dict[str, Any]]:
        final_observations = np.full(self.num_envs, None, object)
        for index in np.flatnonzero(ended):
            final_observations[index] = observations[index]
        final: dict[str, Any] = {"final_obs": final_observations, "_final_obs": ended, "_final_info": ended}
        final["final_info"] = {key: ended if key.startswith("_") else value for key, value in info.items()}
        self.batch.simulation.start_next(ended)
        observations, values = self.batch.results(stepping=False)
        return observations, self._info(values, self._everyone.copy()) | final

    def _info(self, values: Array, mask: Array) -> dict[str, Any]:
        info = dict(zip(self.batch.info_keys, values[StepRow.TIME :], strict=True))
        if self.batch.hidden_state:
            info |= self.batch.truth()
            return info | {f"_{key}": mask for key in info}
        return info | dict.fromkeys(self._mask_keys, mask)

    def render(self) -> Any:
        """A frame for each environment; a window shows the first."""
        if self.render_mode == "human":
            self.batch.render(0)
        return tuple(map(self.batch.render, range(self.num_envs))) if self.render_mode == "rgb_array" else None

    def close_extras(self, **_: Any) -> None:
        self.batch.close()
