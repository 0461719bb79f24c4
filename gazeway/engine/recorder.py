"""The buffers into which a batch's steps are copied. Each trial has its own span of them."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from gazeway.agents.awareness import awareness
from gazeway.agents.belief import believed_gap, knows
from gazeway.agents.load import active_task, holds_phone
from gazeway.agents.state import Belief, SideTask
from gazeway.core.kernel import bind, entry, kernel
from gazeway.core.memory import check_memory
from gazeway.core.records import Array, Float32, Int8, Int32, Record, Row
from gazeway.core.time import SAMPLES_PER_STEP, STEP
from gazeway.data.sensors import AutomationMode, Detection, Sample
from gazeway.engine.plan import Plan
from gazeway.engine.simulation import Simulation
from gazeway.engine.state import Episode, Status, World
from gazeway.sim.cars import EGO, NOBODY, Car, is_present
from gazeway.sim.events import LOG_LENGTH

PHONE_IN_USE = 3.0  # s after a look at it, where the gaze is the user's own and so knows of no episodes


class TruthRow(Record):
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
    hands_on_wheel: Int8
    holds_phone: bool
    habituation: Float32
    distance: float
    lateral_position: Float32
    heading: Float32
    curvature: Float32
    lead_gap: Float32
    believed_lead_gap: Float32
    ttc: Float32
    estimate: Float32


class TrafficRow(Record):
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
    length: Float32
    width: Float32
    believed_x: Float32
    believed_y: Float32
    believed_speed: Float32
    uncertainty: Float32


class EventRow(Record):
    episode: Int32
    kind: Int32
    tick: Int32


class TrialSpan(Record):
    """Where one trial's rows begin in the buffers, and how many of them are written."""

    first_step: int
    steps: int
    first_object: int
    objects: int
    traffic: int


class Buffers(NamedTuple):
    """A buffer that no table needs is empty."""

    spans: Array
    samples: Array
    truth: Array
    detections: Array
    detection_times: Array
    traffic: Array
    estimates: Array


def recording_size(plan: Plan, steps: float, tables: Collection[str]) -> float:
    """The most bytes that recording so many steps takes: the buffers, and as much again for the tables."""
    others = plan.slots - 1
    sizes = {
        "samples": SAMPLES_PER_STEP * Sample.dtype.itemsize,
        "glances": SAMPLES_PER_STEP * Sample.dtype.itemsize * ("samples" not in tables),
        "truth": TruthRow.dtype.itemsize,
        "objects": others * (Detection.dtype.itemsize + np.dtype(float).itemsize),
        "traffic": others * TrafficRow.dtype.itemsize,
    }
    return 2 * steps * sum(size for name, size in sizes.items() if name in tables)


def check_recording_memory(plan: Plan, steps: float, tables: Collection[str]) -> None:
    check_memory(
        f"Recording {steps * STEP / 3600:,.1f} hours with {plan.slots - 1} other vehicles at once",
        recording_size(plan, steps, tables),
        "Give a shorter duration or fewer vehicles, or leave objects and traffic out of --tables.",
    )


class Recorder:
    """Copies each step of a simulation into buffers, from which `build_tables` makes the named tables."""

    def __init__(self, simulation: Simulation, tables: Collection[str]) -> None:
        """Begin after the first step, when each trial's longest duration is known."""
        self.world = simulation.world
        self.tables = tables
        self.has_estimates = False
        longest = self.world.episodes["last_step"]
        others = simulation.plan.slots - 1
        spans = TrialSpan.zeros(simulation.size)
        steps = int(longest.sum())
        spans["first_step"] = np.cumsum(longest) - longest
        spans["first_object"] = spans["first_step"] * others

        check_recording_memory(simulation.plan, steps, tables)

        def buffer(dtype: np.dtype, rows_per_step: int, *needed_by: str) -> Array:
            return np.empty(steps * rows_per_step * any(name in tables for name in needed_by), dtype)

        self.buffers = Buffers(
            spans,
            buffer(Sample.dtype, SAMPLES_PER_STEP, "samples", "glances"),
            buffer(TruthRow.dtype, 1, "truth"),
            buffer(Detection.dtype, others, "objects"),
            buffer(np.dtype(float), others, "objects"),
            buffer(TrafficRow.dtype, others, "traffic"),
            np.full(simulation.size, np.nan),
        )
        self.events = EventRow.zeros(2 * LOG_LENGTH * simulation.size)
        self.event_count = 0
        self._copy_step = bind(_copy_step, self.world, self.buffers, self.events, 0)

    def write(self, estimates: Array | None = None) -> bool:
        """Keep the step just taken. False once every trial has ended."""
        if estimates is not None:
            self.buffers.estimates[:] = estimates
            self.has_estimates = True
        if self.event_count + LOG_LENGTH * len(self.buffers.spans) > len(self.events):
            self.events = np.resize(self.events, 2 * len(self.events)).view(EventRow.dtype)
        running, self.event_count = self._copy_step(self.world, self.buffers, self.events, self.event_count)
        return running > 0


@entry
def _copy_step(world: World, buffers: Buffers, events: Array, event_count: int) -> tuple[int, int]:
    return _copy_episodes(world, buffers, events, event_count)


@kernel
def _copy_episodes(world: World, buffers: Buffers, events: Row[EventRow], event_count: int) -> tuple[int, int]:
    running = 0
    for index in range(len(world.episodes)):
        episode = world.episodes[index]
        span = buffers.spans[index]
        clock = episode.clock
        row = span.first_step + span.steps
        if clock.steps == span.steps:
            continue
        running += world.trial_states[index].status == Status.RUNNING
        span.steps += 1
        for entry_index in range(clock.count):
            event = events[event_count + entry_index]
            event.episode = index
            event.kind = clock.kinds[entry_index]
            event.tick = clock.event_ticks[entry_index]
        event_count += clock.count
        if len(buffers.samples):
            for tick in range(SAMPLES_PER_STEP):
                buffers.samples[row * SAMPLES_PER_STEP + tick] = world.samples[index, tick]
        if len(buffers.truth):
            write_truth(buffers.truth[row], world, index)
            buffers.truth[row].estimate = buffers.estimates[index]
        for slot in range(1, world.cars.shape[1]):
            if len(buffers.detections) and world.detections[index, slot - 1].detected:
                buffers.detections[span.first_object + span.objects] = world.detections[index, slot - 1]
                buffers.detection_times[span.first_object + span.objects] = clock.time
                span.objects += 1
            if len(buffers.traffic) and is_present(world.cars[index, slot]):
                row_of_traffic = buffers.traffic[span.first_object + span.traffic]
                write_traffic(row_of_traffic, world.cars[index], world.beliefs[index], slot, clock.time)
                span.traffic += 1
    return running, event_count


@kernel
def write_truth(row: TruthRow, world: World, index: int) -> None:
    episode: Episode = world.episodes[index]
    driver = episode.driver
    cars = world.cars[index]
    beliefs = world.beliefs[index]
    time = episode.clock.time
    ego = cars[EGO]
    lead = episode.scene.lead
    task = active_task(driver, time)
    row.time = time
    row.side_task = task
    row.load = driver.load
    row.stage = driver.takeover.stage
    is_in_use = world.setup[0].bundled_gaze or time - episode.outcome.task_seen_at < PHONE_IN_USE
    row.distracted = task == SideTask.COGNITIVE or (task == SideTask.PHONE and is_in_use)
    row.awareness = awareness(beliefs, cars)
    row.holds_phone = holds_phone(driver, time)
    row.hands_on_wheel = (2 - row.holds_phone) * (episode.automation.mode != AutomationMode.AUTOMATED)
    row.habituation = driver.alerts.habituation
    row.area = driver.eyes.area
    row.gaze_yaw = driver.eyes.yaw
    row.gaze_pitch = driver.eyes.pitch
    row.behaviour = world.links[driver.gaze.cursor].behaviour
    row.hazard = time < episode.outcome.hazard_until
    row.distance = ego.s
    row.lateral_position = ego.y
    row.heading = math.degrees(episode.chassis.heading)
    row.curvature = episode.chassis.road_curvature
    row.lead_gap = math.nan if lead == NOBODY else cars[lead].gap
    row.believed_lead_gap = (
        math.nan
        if driver.conflict.lead == NOBODY
        else believed_gap(beliefs[driver.conflict.lead], cars[driver.conflict.lead], ego)
    )
    row.ttc = episode.scene.ttc if episode.scene.ttc < math.inf else math.nan


@kernel
def write_traffic(row: TrafficRow, cars: Row[Car], beliefs: Row[Belief], slot: int, time: float) -> None:
    ego = cars[EGO]
    car = cars[slot]
    belief = beliefs[slot]
    row.time = time
    row.object = car.identity
    row.kind = car.kind
    row.area = car.area
    row.braking = car.braking
    row.x = car.s - ego.s
    row.y = car.y - ego.y
    row.speed = car.speed
    row.length, row.width = car.length, car.width
    row.indicator = car.indicator
    row.believed_x = row.believed_y = row.believed_speed = row.uncertainty = math.nan
    if knows(belief, car):
        row.believed_x, row.believed_y = belief.s - ego.s, belief.y - ego.y
        row.believed_speed = belief.speed
        row.uncertainty = belief.position_sd
