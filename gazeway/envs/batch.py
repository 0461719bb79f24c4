"""The batch behind both environments: their keywords, spaces, seeding, stepping and rendering."""

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from gazeway.core.errors import UserError, check_choice, check_count
from gazeway.core.kernel import bind
from gazeway.core.memory import check_memory
from gazeway.core.records import Array
from gazeway.core.time import STEP_RATE
from gazeway.data.alerts import ALERTS
from gazeway.data.areas import GAZE_AREAS
from gazeway.data.people import Split
from gazeway.engine.mixture import MixedSimulation, make_mixture
from gazeway.engine.plan import make_plan
from gazeway.engine.recorder import TruthRow
from gazeway.engine.simulation import Simulation, episode_size
from gazeway.engine.state import ActionColumn
from gazeway.envs import SUITE
from gazeway.envs.observations import OBSERVATION_NAMES, ROLES, USUAL_ACTIONS
from gazeway.envs.results import StepRow, fill_results, fill_truth
from gazeway.envs.rewards import TERMS, reward_weights
from gazeway.scenarios import load_scenario
from gazeway.scenarios.loading import ScenarioLike
from gazeway.scenarios.suite import load_suite

if TYPE_CHECKING:
    from gazeway.viewer.live import LiveView

METADATA: dict[str, Any] = {"render_modes": ["rgb_array", "human"], "render_fps": STEP_RATE}
SUITE_HAZARD_SHARE = 0.5  # of the suite's episodes; the others are ordinary drives
CHECKED_TRIALS = 16  # trials set up when an environment is made, so that a scenario's faults show at once

_SPLITS = {split.name.lower(): split for split in Split}
_ACTION_COLUMNS: dict[str, int | list[int]] = {
    "monitor": ActionColumn.ALERT.value,
    "gaze": ActionColumn.AREA.value,
    "driver": [ActionColumn.STEER.value, ActionColumn.PEDAL.value],
}


@cache
def _pool(process: int, threads: int) -> ThreadPoolExecutor:
    """A pool's threads do not survive a fork, so each process has its own."""
    return ThreadPoolExecutor(threads)


class Batch:
    """`size` episodes in one simulation. docs/environments.md describes the keywords."""

    def __init__(
        self,
        size: int,
        autoreset: bool,
        /,
        scenario: ScenarioLike = "highway",
        role: str = "monitor",
        gaze: Any = None,
        drivers: str = "all",
        study: bool = False,
        reward: Mapping[str, float] | None = None,
        emergency_braking: bool = False,
        hidden_state: bool = False,
        threads: int = 1,
        render_mode: str | None = None,
        settings: Mapping[str, Any] | None = None,
        **more_settings: Any,
    ) -> None:
        check_count("num_envs", size)
        check_count("threads", threads)
        check_choice("role", role, ROLES)
        check_choice("drivers", drivers, _SPLITS)
        if render_mode is not None:
            check_choice("render_mode", render_mode, METADATA["render_modes"])
        settings = {**(settings or {}), **more_settings}
        if scenario == SUITE and not study:
            mixture = make_mixture(*load_suite(SUITE_HAZARD_SHARE, settings), gaze)
            plans = mixture.plans
            simulate: Callable[..., Simulation] = partial(MixedSimulation, mixture)
        else:
            plans = [make_plan(load_scenario(scenario, study, settings, other_keys=KEYWORDS), gaze)]
            simulate = partial(Simulation, plans[0])
        if drivers == "test" and len(plans[0].recorded_people) == 1:
            raise UserError(f"{gaze} holds one person, who counts as train, so nobody is left for drivers='test'.")
        for plan in plans:
            plan.setup["split"] = _SPLITS[drivers]
        check_memory(f"num_envs={size:,}", size * episode_size(plans[0]), "Give fewer environments or vehicles.")
        simulate(CHECKED_TRIALS).start(0, np.arange(CHECKED_TRIALS), 0)
        self.simulation = simulate(
            size, gaze_given=role == "gaze", controls_given=role == "driver", autoreset=autoreset
        )
        self.size = size
        self.role = role
        self.hidden_state = hidden_state
        self.render_mode = render_mode
        self.threads = min(threads, size)
        self.started = False
        weights = reward_weights(role, reward, in_suite=scenario == SUITE)
        self.info_keys = ("time", *(f"reward_{term}" for term in weights))
        self.observation_names = OBSERVATION_NAMES[role]
        self.observation_space = spaces.Box(-1, 1, (len(self.observation_names),), np.float32)
        self.monitor_actions = len(ALERTS) if emergency_braking else USUAL_ACTIONS
        self.action_space: spaces.Space[Any] = (
            spaces.Box(-1, 1, (2,), np.float32)
            if role == "driver"
            else spaces.Discrete(len(GAZE_AREAS) if role == "gaze" else self.monitor_actions)
        )
        self.action_columns = _ACTION_COLUMNS[role]
        self._scoring = (
            ROLES.index(role),
            np.array([TERMS.index(term) for term in weights]),
            np.array([*weights.values()], float),
        )
        self._fill: Callable[..., None] | None = None
        self._views: dict[int, LiveView] = {}

    def reset(self, seeds: Sequence[int | None], mask: Array, entropy: np.random.Generator) -> None:
        """A seed starts its own line of drivers; without one, an episode goes on to its line's next trial."""
        if not self.started:
            seeds = [int(entropy.integers(2**62)) if seed is None else seed for seed in seeds]
            mask = np.ones(self.size, bool)
            self.started = True
        seeded = mask & np.array([seed is not None for seed in seeds])
        if seeded.any():
            chosen = np.array([int(seed or 0) % 2**63 for seed in seeds])[seeded]
            self.simulation.start(chosen, 0, 0, seeded)
        self.simulation.start_next(mask & ~seeded)

    def set_actions(self, actions: Any, shape: tuple[int, ...]) -> None:
        """`shape` is that of the batch as the caller sees it: () for a single environment."""
        given = np.asarray(actions)
        space = self.action_space
        kinds, low, high = ("iu", 0, space.n - 1) if isinstance(space, spaces.Discrete) else ("iuf", -1, 1)
        fits = given.shape == shape + (space.shape or ()) and given.dtype.kind in kinds
        if not (fits and low <= np.minimum.reduce(given, None) and np.maximum.reduce(given, None) <= high):
            each = f", one for each of the {self.size} environments" * bool(shape)
            raise UserError(f"The action {actions!r} is outside the {self.role} role's space. Give {space}{each}.")
        self.simulation.world.actions[:, self.action_columns] = given

    def results(self, stepping: bool) -> tuple[Array, Array]:
        """New arrays of observations [episode, value] and values [StepRow, episode], after a step if `stepping`."""
        observations = np.empty((self.size, len(self.observation_names)), np.float32)
        values = np.empty((StepRow.FIRST_TERM + len(self.info_keys) - 1, self.size))
        if self.threads == 1:
            self._run(stepping, observations, values, 0, self.size)
            return observations, values
        edges = [self.size * part // self.threads for part in range(self.threads + 1)]
        pool = _pool(os.getpid(), self.threads - 1)
        parts = [
            pool.submit(self._run, stepping, observations, values, *edges[at : at + 2]) for at in range(1, self.threads)
        ]
        self._run(stepping, observations, values, 0, edges[1])
        for part in parts:
            part.result()
        return observations, values

    def _run(self, stepping: bool, observations: Array, values: Array, first: int, stop: int) -> None:
        if self._fill is None:
            self._fill = bind(fill_results, self.simulation.world, *self._scoring, observations, values, 0, 0)
        if stepping:
            self.simulation.step(first, stop)
        self._fill(self.simulation.world, *self._scoring, observations, values, first, stop)

    def truth(self) -> dict[str, Array]:
        """The columns of the `truth` table, with codes for names and -1 for what is missing."""
        rows = TruthRow.zeros(self.size)
        fill_truth(self.simulation.world, rows)
        return {
            name: np.nan_to_num(rows[name], nan=-1)
            for name in TruthRow.__annotations__
            if name not in ("time", "estimate")
        }

    def render(self, index: int) -> Array:
        from gazeway.viewer.live import LiveView

        if index not in self._views:
            window = self.render_mode == "human"
            role = None if window or self.hidden_state else self.role  # an agent may be handed these pixels
            self._views[index] = LiveView(self.simulation, index, window, role=role)
        return self._views[index].render()

    def close(self) -> None:
        while self._views:
            self._views.popitem()[1].close()

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_fill": None, "_views": {}}


KEYWORDS = tuple(
    name for name, each in inspect.signature(Batch).parameters.items() if each.kind == each.POSITIONAL_OR_KEYWORD
)
