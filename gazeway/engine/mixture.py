"""A batch whose trials come from several scenarios, each with its share."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gazeway.core.records import Array
from gazeway.engine.plan import Plan, make_plan
from gazeway.engine.simulation import Simulation
from gazeway.engine.state import Status, World
from gazeway.engine.step import queue_next_trial
from gazeway.scenarios.schema import Actor, Scenario

_OF_EPISODES = World._fields[: World._fields.index("mechanisms")]
_RUNNING = Status.RUNNING.value  # looking a member up would cost each step
_ENDED = [Status.TERMINATED.value, Status.TRUNCATED.value]
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # of 2**64; its multiples fill the range evenly
_ROOT_TWO = np.uint64(0x6A09E667F3BCC909)


@dataclass(frozen=True, eq=False)
class Mixture:
    plans: Sequence[Plan]  # all with as many slots
    shares: Sequence[float]

    def scenario_of(self, seeds: Array | int, drivers: Array | int) -> Array:
        """The index of each driver's scenario. Any run of drivers holds each one in nearly its exact share."""
        places = np.atleast_1d(drivers).astype(np.uint64) * _GOLDEN + np.atleast_1d(seeds).astype(np.uint64) * _ROOT_TWO
        return np.searchsorted(np.cumsum(self.shares)[:-1], places / 2.0**64, side="right")


def make_mixture(
    scenarios: Sequence[Scenario], shares: Sequence[float], gaze: Any = None, leave_out: Collection[str] = ()
) -> Mixture:
    """Pack the scenarios as `make_plan` does, with absent actors to give each the same slots."""
    most = max(len(each.actors) + each.traffic.vehicles for each in scenarios)
    plans: list[Plan] = []
    for index, scenario in enumerate(scenarios):
        spare = range(most - len(scenario.actors) - scenario.traffic.vehicles)
        actors = scenario.actors | {f"spare_{number}": Actor(present=0.0, gap=1.0) for number in spare}
        source = plans[0].gaze if plans and gaze is not None else gaze  # a recording is read once
        plan = make_plan(scenario.model_copy(update={"actors": actors}), source, leave_out)
        plan.setup["scenario"] = index
        plans.append(plan)
    return Mixture(plans, shares)


class MixedSimulation(Simulation):
    """A `Simulation` for each scenario, as `parts` that share the episodes. Each steps only its own."""

    def __init__(self, mixture: Mixture, size: int, *, autoreset: bool = False, **roles: bool) -> None:
        super().__init__(max(mixture.plans, key=_values_needed), size, **roles)
        self.mixture = mixture
        self.autoreset = autoreset
        self.roles = roles
        self._make_parts()

    def _make_parts(self) -> None:
        self.parts = [Simulation(plan, 1, **self.roles) for plan in self.mixture.plans]
        for part in self.parts:
            part.size = self.size
            part.world = part.world._replace(**{name: getattr(self.world, name) for name in _OF_EPISODES})

    def plan_of(self, index: int) -> Plan:
        return self.mixture.plans[self.world.trial_states["scenario"][index]]

    def step(self, first: int = 0, stop: int | None = None, only_starting: bool = False) -> None:
        states = self.world.trial_states[first:stop]
        if self.autoreset and not only_starting:
            for index in np.flatnonzero(np.isin(states["status"], _ENDED)):
                queue_next_trial(states[index], 1)
        if (starting := states["status"] == Status.STARTING.value).any():
            states["scenario"][starting] = self.mixture.scenario_of(states["seed"], states["driver"])[starting]
        for part in self._parts_of(states["scenario"][starting] if only_starting else states["scenario"]):
            part.step(first, stop, only_starting)

    def advance_running(self) -> bool:
        """A step that starts no trial. False if there was none left to take."""
        states = self.world.trial_states
        parts = self._parts_of(states["scenario"][states["status"] == _RUNNING])
        for part in parts:
            part.step()
        return bool(parts)

    def _parts_of(self, scenarios: Array) -> list[Simulation]:
        return [part for part, count in zip(self.parts, np.bincount(scenarios).tolist(), strict=False) if count]

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"mixture": self.mixture, "autoreset": self.autoreset, "roles": self.roles}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self.mixture = state["mixture"]
        self.autoreset = state["autoreset"]
        self.roles = state["roles"]
        self._make_parts()


def _values_needed(plan: Plan) -> int:
    return len(plan.script.values) + plan.script.depth
