"""The buffers into which a batch's steps are copied. Each trial has its own stretch of them."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from gazeway.agents.belief import awareness, believed_gap, knows
from gazeway.agents.load import active_task
from gazeway.agents.state import COGNITIVE, PHONE, Belief
from gazeway.core.kernel import bind, entry, kernel
from gazeway.core.memory import check_memory
from gazeway.core.records import Array, Float32, Int8, Int32, Record, Row
from gazeway.core.time import SAMPLES_PER_STEP, STEP
from gazeway.data.sensors import Detection, Sample
from gazeway.engine.plan import Plan
from gazeway.engine.simulation import Simulation
from gazeway.engine.state import RUNNING, Episode, World
from gazeway.sim.cars import EGO, NOBODY, Car, is_present
from gazeway.sim.events import LOG_LENGTH

PHONE_IN_USE = 3.0  # s after a look at it


class Truth(Record):
    """A row of the `truth` table."""

    time: float
    distracted: bool
    awareness: Float32
    area: Int8
    gaze_yaw: Float32
    gaze_pitch: Float32
    behaviour: Int32
    side_task: Int8
    load: Float32
    hazard: bool
    stage: Int8
    habituation: Float32
    distance: float
    lateral_position: Float32
    heading: Float32
    curvature: Float32
    lead_gap: Float32
    believed_lead_gap: Float32
    ttc: Float32
    estimate: Float32


class Neighbour(Record):
    """A row of the `traffic` table."""

    time: float
    object: Int32
    kind: Int8
    area: Int8
    braking: bool
    indicator: Int8
    x: Float32
    y: Float32
    speed: Float32
    believed_x: Float32
    believed_y: Float32
    believed_speed: Float32
    uncertainty: Float32


class Event(Record):
    episode: Int32
    kind: Int32
    tick: Int32


class Stretch(Record):
    """Where one trial's rows begin in the buffers, and how many of them are written."""

    first_step: int
    steps: int
    first_object: int
    objects: int
    neighbours: int


class Buffers(NamedTuple):
    """A buffer that no table needs is empty."""

    stretches: Array
    samples: Array
    truth: Array
    detections: Array
    detection_times: Array
    neighbours: Array
    estimates: Array


def recording_size(plan: Plan, steps: float, tables: Collection[str]) -> float:
    """The most bytes that recording so many steps takes: the buffers, and as much again for the tables."""
    others = plan.slots - 1
    sizes = {
        "samples": SAMPLES_PER_STEP * Sample.dtype.itemsize,
        "glances": SAMPLES_PER_STEP * Sample.dtype.itemsize * ("samples" not in tables),
        "truth": Truth.dtype.itemsize,
        "objects": others * (Detection.dtype.itemsize + np.dtype(float).itemsize),
        "traffic": others * Neighbour.dtype.itemsize,
    }
    return 2 * steps * sum(size for name, size in sizes.items() if name in tables)


def check_recording_memory(plan: Plan, steps: float, tables: Collection[str]) -> None:
    check_memory(
        f"Recording {steps * STEP / 3600:,.1f} hours with {plan.slots - 1} other vehicles at once",
        recording_size(plan, steps, tables),
        "Give a shorter duration or fewer vehicles, or leave objects and traffic out of --tables.",
    )


class Tape:
    def __init__(self, simulation: Simulation, tables: Collection[str]) -> None:
        """Begin after the first step, when each trial's longest duration is known."""
        self.world, self.tables, self.has_estimates = simulation.world, tables, False
        longest, others = self.world.episodes["last_step"], simulation.plan.slots - 1
        stretches, steps = Stretch.zeros(simulation.size), int(longest.sum())
        stretches["first_step"] = np.cumsum(longest) - longest
        stretches["first_object"] = stretches["first_step"] * others

        check_recording_memory(simulation.plan, steps, tables)

        def buffer(dtype: np.dtype, rows_per_step: int, *needed_by: str) -> Array:
            return np.empty(steps * rows_per_step * any(name in tables for name in needed_by), dtype)

        self.buffers = Buffers(
            stretches,
            buffer(Sample.dtype, SAMPLES_PER_STEP, "samples", "glances"),
            buffer(Truth.dtype, 1, "truth"),
            buffer(Detection.dtype, others, "objects"),
            buffer(np.dtype(float), others, "objects"),
            buffer(Neighbour.dtype, others, "traffic"),
            np.full(simulation.size, np.nan),
        )
        self.events, self.event_count = Event.zeros(2 * LOG_LENGTH * simulation.size), 0
        self._copy_step = bind(_copy_step, self.world, self.buffers, self.events, 0)

    def write(self, estimates: Array | None = None) -> bool:
        """Keep the step just taken. False once every trial has ended."""
        if estimates is not None:
            self.buffers.estimates[:], self.has_estimates = estimates, True
        if self.event_count + LOG_LENGTH * len(self.buffers.stretches) > len(self.events):
            self.events = np.resize(self.events, 2 * len(self.events)).view(Event.dtype)
        running, self.event_count = self._copy_step(self.world, self.buffers, self.events, self.event_count)
        return running > 0


@entry
def _copy_step(world: World, buffers: Buffers, events: Array, event_count: int) -> tuple[int, int]:
    return _copy_episodes(world, buffers, events, event_count)


@kernel
def _copy_episodes(world: World, buffers: Buffers, events: Row[Event], event_count: int) -> tuple[int, int]:
    running = 0
    for index in range(len(world.episodes)):
        episode, stretch = world.episodes[index], buffers.stretches[index]
        clock, row = episode.clock, stretch.first_step + stretch.steps
        if clock.steps == stretch.steps:
            continue
        running += world.seats[index].status == RUNNING
        stretch.steps += 1
        for entry_index in range(clock.count):
            event = events[event_count + entry_index]
            event.episode, event.kind, event.tick = index, clock.kinds[entry_index], clock.event_ticks[entry_index]
        event_count += clock.count
        if len(buffers.samples):
            for tick in range(SAMPLES_PER_STEP):
                buffers.samples[row * SAMPLES_PER_STEP + tick] = world.samples[index, tick]
        if len(buffers.truth):
            write_truth(buffers.truth[row], world, index)
            buffers.truth[row].estimate = buffers.estimates[index]
        for slot in range(1, world.cars.shape[1]):
            if len(buffers.detections) and world.detections[index, slot - 1].detected:
                buffers.detections[stretch.first_object + stretch.objects] = world.detections[index, slot - 1]
                buffers.detection_times[stretch.first_object + stretch.objects] = clock.time
                stretch.objects += 1
            if len(buffers.neighbours) and is_present(world.cars[index, slot]):
                neighbour = buffers.neighbours[stretch.first_object + stretch.neighbours]
                write_neighbour(neighbour, world.cars[index], world.beliefs[index], slot, clock.time)
                stretch.neighbours += 1
    return running, event_count


@kernel
def write_truth(row: Truth, world: World, index: int) -> None:
    episode: Episode = world.episodes[index]
    driver, cars, beliefs, time = episode.driver, world.cars[index], world.beliefs[index], episode.clock.time
    ego, lead, task = cars[EGO], episode.scene.lead, active_task(driver, time)
    row.time, row.side_task, row.load, row.stage = time, task, driver.load, driver.stage
    row.distracted = task == COGNITIVE or (task == PHONE and time - episode.outcome.task_seen_at < PHONE_IN_USE)
    row.awareness, row.habituation = awareness(beliefs, cars), driver.habituation
    row.area, row.gaze_yaw, row.gaze_pitch = driver.eyes.area, driver.eyes.yaw, driver.eyes.pitch
    row.behaviour, row.hazard = world.links[driver.gaze.cursor].behaviour, time < episode.outcome.hazard_until
    row.distance, row.lateral_position = ego.s, ego.y
    row.heading, row.curvature = math.degrees(episode.chassis.heading), episode.chassis.road_curvature
    row.lead_gap = math.nan if lead == NOBODY else cars[lead].gap
    row.believed_lead_gap = (
        math.nan if driver.lead == NOBODY else believed_gap(beliefs[driver.lead], cars[driver.lead], ego)
    )
    row.ttc = episode.scene.ttc if episode.scene.ttc < math.inf else math.nan


@kernel
def write_neighbour(row: Neighbour, cars: Row[Car], beliefs: Row[Belief], slot: int, time: float) -> None:
    ego, car, belief = cars[EGO], cars[slot], beliefs[slot]
    row.time, row.object, row.kind, row.area, row.braking = time, car.identity, car.kind, car.area, car.braking
    row.x, row.y, row.speed = car.s - ego.s, car.y - ego.y, car.speed
    row.indicator = int(car.lateral_speed > 0) - int(car.lateral_speed < 0)
    row.believed_x = row.believed_y = row.believed_speed = row.uncertainty = math.nan
    if knows(belief, car):
        row.believed_x, row.believed_y = belief.s - ego.s, belief.y - ego.y
        row.believed_speed, row.uncertainty = belief.speed, belief.position_sd
