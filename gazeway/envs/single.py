"""The single environment: a batch of one."""

from typing import Any

import gymnasium
import numpy as np

from gazeway.core.records import Array
from gazeway.envs.batch import METADATA, Batch
from gazeway.envs.results import StepRow

_INFO_AT = StepRow.TIME.value  # looking a member up would cost each step


class GazewayEnv(gymnasium.Env[Array, Any]):
    """A highway with a simulated human driver. A step is 0.1 s.

    ## Roles, observations and actions

    | `role` | Observation, a Box from -1 to 1 | Action |
    |---|---|---|
    | `monitor` | six eye-tracker samples, controls, lane position, detected objects | Discrete(5), as in `ALERTS` |
    | `gaze` | the driver's beliefs | Discrete(12): the area to look at, as in `GAZE_AREAS` |
    | `driver` | the visible traffic and the car's motion | Box(2): steering (left positive), and throttle or brake |

    `observation_names` names each value.

    ## Reward

    A weighted sum of terms, each of which is in `info`. `reward={"crash": -50}` changes a weight.

    ## Start and end

    `reset` draws a driver and a trial, and returns their first 0.1 s. A collision or the scenario's `end` action
    terminates the episode, and the scenario's duration truncates it.

    ## Arguments

    `scenario`, `role`, `gaze`, `drivers` ("all", "train" or "test"), `study`, `reward`, `hidden_state`, `render_mode`,
    and any setting of the scenario, such as `vehicles=8` or `tracker="vehicle"`. With `emergency_braking=True` a
    monitor has a sixth action. See docs/environments.md.
    """

    metadata = METADATA

    def __init__(self, **keywords: Any) -> None:
        batch = Batch(1, False, **keywords)
        self.batch = batch
        self.render_mode = batch.render_mode
        self.observation_names = batch.observation_names
        self.observation_space = batch.observation_space
        self.action_space = batch.action_space
        self._choices = int(getattr(batch.action_space, "n", 0))
        self._running = False

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self.batch.reset([seed], np.ones(1, bool), self.np_random)
        observation, *_, info = self._results(stepping=False)
        self._running = True
        return observation, info

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if type(action) in (int, np.int64) and 0 <= action < self._choices:  # the usual case needs no array
            self.batch.simulation.world.actions[0, self.batch.action_columns] = action
        else:
            self.batch.set_actions(action, ())
        if self._running:
            return self._results(stepping=True)
        if not self.batch.started:
            raise gymnasium.error.ResetNeeded("Call reset before step.")
        gymnasium.logger.warn("The episode has ended, so step changes nothing. Call reset.")
        observation, _, terminated, truncated, info = self._results(stepping=False)
        return observation, 0.0, terminated, truncated, info | dict.fromkeys(self.batch.info_keys[1:], 0.0)

    def _results(self, stepping: bool) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        batch = self.batch
        observations, values = batch.results(stepping)
        numbers = values.ravel().tolist()
        reward, terminated, truncated = numbers[:_INFO_AT]
        info = dict(zip(batch.info_keys, numbers[_INFO_AT:]))  # noqa: B905
        if batch.hidden_state:
            info |= {name: column[0].item() for name, column in batch.truth().items()}
        if self.render_mode == "human":
            self.render()
        self._running = not (terminated or truncated)
        return observations[0], reward, terminated > 0, truncated > 0, info

    def render(self) -> Any:
        frame = self.batch.render(0) if self.render_mode else None
        return frame if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        self.batch.close()
