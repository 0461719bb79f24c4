"""A batch of episodes that Python can start, step and pickle."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gazeway.agents.mechanism_calls import Installed, install
from gazeway.agents.situation import Situation
from gazeway.agents.state import Belief
from gazeway.agents.vision import sight_weights
from gazeway.core.errors import UserError
from gazeway.core.kernel import bind
from gazeway.core.records import Array
from gazeway.core.time import SAMPLES_PER_STEP
from gazeway.data.cabin import cabin
from gazeway.data.sensors import CHANNELS, Detection, Sample
from gazeway.engine.compile_notice import announce_compiling
from gazeway.engine.plan import Plan
from gazeway.engine.state import OVERLAP, ActionColumn, Episode, Status, TrialState, World
from gazeway.engine.step import advance, queue_next_trial
from gazeway.sim.cars import Car
from gazeway.sim.sensors import history_length
from gazeway.sim.tracker import CameraFrame, delay_length

UNFILLED = np.inf  # a sensor channel until the simulation first writes it

announce_compiling(advance)


class Simulation:
    """Write `world.actions`, call `step`, and read `world.samples` and `world.detections`.

    With `gaze_given` or `controls_given` the actions also say where the driver looks, or steer and work the pedals.
    With `autoreset` the step after a trial's last starts the next.
    """

    def __init__(
        self, plan: Plan, size: int, *, gaze_given: bool = False, controls_given: bool = False, autoreset: bool = False
    ) -> None:
        self.plan = plan
        self.size = size
        self.world = _allocate(plan, size)
        setup = self.world.setup
        setup["gaze_given"] = gaze_given
        setup["controls_given"] = controls_given
        setup["autoreset"] = autoreset
        setup["interruptible"] &= not gaze_given
        setup["bundled_gaze"] &= not gaze_given
        self._advance: Callable[..., int] | None = None

    def start(self, seeds: Array | int, drivers: Array | int, trials: Array | int, mask: Any = slice(None)) -> None:
        """Set up these trials in the episodes of `mask`, and take their first step."""
        trial_states = self.world.trial_states
        trial_states["seed"][mask] = seeds
        trial_states["driver"][mask] = drivers
        trial_states["trial"][mask] = trials
        trial_states["status"][mask] = Status.STARTING
        trial_states["habituation"][mask] = np.nan
        self.step(only_starting=True)

    def start_next(self, mask: Array) -> None:
        """Go on to the next trial, as an automatic reset does."""
        for index in np.flatnonzero(mask):
            queue_next_trial(self.world.trial_states[index], self.plan.scenario.trials)
        self.step(only_starting=True)

    def step(self, first: int = 0, stop: int | None = None, only_starting: bool = False) -> None:
        """Advance the running episodes from `first` up to `stop` by 0.1 s. Threads may share a batch this way."""
        if self._advance is None:
            self._advance = bind(advance, self.world, 0, 0, False)
        faulty = self._advance(self.world, first, self.size if stop is None else stop, only_starting)
        if faulty >= 0:
            raise UserError(self._describe_fault(faulty))

    def plan_of(self, index: int) -> Plan:
        """The plan that this episode follows. Only a mixture has more than one."""
        return self.plan

    @property
    def running(self) -> Array:
        return self.world.trial_states["status"] == Status.RUNNING

    def _describe_fault(self, index: int) -> str:
        episode = self.world.episodes[index]
        scenario = self.plan.scenario
        fault = episode["fault"]
        names = ["the driver's car", *(f"actors.{name}" for name in scenario.actors)]
        where = f"{scenario.name}, at {episode['clock']['time']:g} s"
        if fault["message"] != OVERLAP:
            return f"{where}: {self.plan.script.messages[fault['message']]} It came to {fault['value']:g}."
        return f"{where}: {names[fault['slot']]} overlaps {names[fault['other_slot']]}. Change its lane, gap or x."

    def __getstate__(self) -> dict[str, Any]:
        return {"plan": self.plan, "size": self.size, "world": self.world}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Unpickled record types are copies that Numba is slow to recognise, so the values go into new arrays.
        self.plan = state["plan"]
        self.size = state["size"]
        self._advance = None
        self.world = _allocate(self.plan, self.size)
        for fresh, stored in zip(self.world, state["world"], strict=True):
            if fresh is not self.world.mechanisms:  # their addresses hold in one process only
                fresh[...] = stored


def episode_size(plan: Plan) -> int:
    """The bytes that each further episode of a batch takes."""
    return sum(two.nbytes - one.nbytes for one, two in zip(_allocate(plan, 1), _allocate(plan, 2), strict=True))


def _allocate(plan: Plan, size: int) -> World:
    scenario = plan.scenario
    slots = plan.slots
    regions = cabin(left_hand_traffic=scenario.road.side == "left")
    world = World(
        trial_states=TrialState.zeros(size),
        episodes=Episode.zeros(size),
        cars=Car.zeros(size, slots),
        beliefs=Belief.zeros(size, slots),
        order=np.zeros((size, slots), np.uint16),
        shortlists=np.zeros((size, slots), np.uint16),
        values=np.zeros((size, len(plan.script.values) + plan.script.depth)),
        delay_lines=CameraFrame.zeros(size, delay_length(scenario.tracker.latency)),
        samples=_unfilled_samples(size),
        detections=Detection.zeros(size, slots - 1),
        detection_history=Detection.zeros(size, history_length(scenario.sensors.delay), slots - 1),
        actions=np.zeros((size, len(ActionColumn))),
        mechanism_states=np.zeros((size, 0), np.uint64),
        mechanisms=Installed.zeros(0),
        mechanism_parameters=np.zeros(0, np.uint64),
        setup=plan.setup.copy(),
        blank=Episode.zeros(1),
        instructions=plan.script.instructions.copy(),
        profiles=plan.profiles.copy(),
        links=plan.gaze.links.copy(),
        options=plan.gaze.options.copy(),
        gaze_starts=plan.gaze.starts.copy(),
        cabin=regions,
        sight=sight_weights(regions, scenario.driver),
    )
    if not scenario.mechanisms:
        return world
    installed, parameters, words = install(scenario.mechanisms, _first_situation(world))
    states = np.zeros((size, words), np.uint64)
    return world._replace(mechanisms=installed, mechanism_parameters=parameters, mechanism_states=states)


def _first_situation(world: World) -> Situation:
    """It has the types of those that the step hands to mechanisms. The step cannot call this: compiled functions return
    no tuples of records."""
    episode = world.episodes[0]
    setup = world.setup[0]
    return Situation(
        episode.driver,
        setup.params,
        world.beliefs[0],
        world.cars[0],
        world.order[0],
        world.shortlists[0],
        setup.road,
        episode.chassis,
        episode.automation,
        episode.clock,
        world.sight,
    )


def _unfilled_samples(size: int) -> Array:
    samples = Sample.zeros(size, SAMPLES_PER_STEP)
    for name in CHANNELS:
        if samples.dtype[name].kind == "f":
            samples[name] = UNFILLED
    return samples
