"""Filling a step's observations, rewards and end flags for a batch."""

from enum import IntEnum

from gazeway.core.kernel import engine_entry, entry, kernel
from gazeway.core.prefetch import prefetch
from gazeway.core.records import Array
from gazeway.core.time import SAMPLES_PER_STEP
from gazeway.engine.recorder import write_truth
from gazeway.engine.state import Status, World
from gazeway.envs.observations import Role, observe_as_driver, observe_as_gaze, observe_as_monitor
from gazeway.envs.rewards import term_value


class StepRow(IntEnum):
    """The rows of a step's `values`. Those from TIME on go into `info`."""

    REWARD = 0
    IS_TERMINATED = 1
    IS_TRUNCATED = 2
    TIME = 3
    FIRST_TERM = 4  # the weighted reward terms follow one another


@engine_entry
def fill_results(
    world: World, role: int, terms: Array, weights: Array, observations: Array, values: Array, first: int, stop: int
) -> None:
    for index in range(first, stop):
        prefetch(world.samples, index + 2)
        prefetch(world.detections, index + 2)
        prefetch(observations, index + 2)
        _observe(world, index, role, observations[index])
    for index in range(first, stop):
        _score(world, index, terms, weights, values)


@kernel
def _observe(world: World, index: int, role: int, out: Array) -> None:
    episode = world.episodes[index]
    road = world.setup[0].road
    last = world.samples[index, SAMPLES_PER_STEP - 1]
    for place in range(len(out)):
        out[place] = 0.0
    if role == Role.MONITOR:
        observe_as_monitor(out, world.samples[index], world.detections[index], road)
    elif role == Role.GAZE:
        observe_as_gaze(out, episode, world.cars[index], world.beliefs[index], last, road)
    elif role == Role.DRIVER:
        observe_as_driver(out, episode, world.cars[index], last, road)


@kernel
def _score(world: World, index: int, terms: Array, weights: Array, values: Array) -> None:
    episode = world.episodes[index]
    status = world.trial_states[index].status
    reward = 0.0
    for place in range(len(terms)):
        earned = weights[place] * term_value(terms[place], episode, world.samples[index, SAMPLES_PER_STEP - 1])
        if episode.clock.steps <= 1 or earned == 0:  # a reset earns nothing, and `info` should not show -0.0
            earned = 0.0
        values[StepRow.FIRST_TERM + place, index] = earned
        reward += earned
    values[StepRow.REWARD, index] = reward
    values[StepRow.TIME, index] = episode.clock.time
    values[StepRow.IS_TERMINATED, index] = status == Status.TERMINATED
    values[StepRow.IS_TRUNCATED, index] = status == Status.TRUNCATED


@entry
def fill_rewards(world: World, terms: Array, weights: Array, values: Array) -> None:
    for index in range(len(world.episodes)):
        _score(world, index, terms, weights, values)


@entry
def fill_truth(world: World, rows: Array) -> None:
    for index in range(len(rows)):
        write_truth(rows[index], world, index)
