"""The state of a batch of episodes, as plain arrays."""

from enum import IntEnum
from typing import NamedTuple

from gazeway.agents.parameters import Parameters
from gazeway.agents.state import Driver
from gazeway.core.random import Stream
from gazeway.core.records import Array, Record
from gazeway.engine.outcomes import Outcome
from gazeway.sim.automation import Automation, AutomationModel
from gazeway.sim.chassis import CarModel, Chassis
from gazeway.sim.events import Clock
from gazeway.sim.road import Road, Winding
from gazeway.sim.scene import Scene
from gazeway.sim.sensors import SensorModel
from gazeway.sim.tracker import Tracker, TrackerModel
from gazeway.sim.traffic import Flow

OVERLAP = -1


class Status(IntEnum):
    IDLE = 0
    STARTING = 1
    RUNNING = 2
    TERMINATED = 3
    TRUNCATED = 4
    FAULTY = 5


class ActionColumn(IntEnum):
    """The columns of `World.actions`. Each but the alert counts only where `Setup` hands that part to the caller."""

    ALERT = 0
    AREA = 1
    STEER = 2
    PEDAL = 3
    ENGAGE = 4


class Setup(Record):
    """What all episodes of a batch share."""

    params: Parameters
    tracker: TrackerModel
    automation: AutomationModel
    sensors: SensorModel
    car: CarModel
    road: Road
    scenario: int  # its index in a mixture
    each_step: int  # where the script's triggers begin
    stack: int  # where the script's stack begins among an episode's values
    trials: int  # for each driver
    first_traffic_slot: int
    traffic_lanes: int
    traffic_spread: float
    traffic_reach: float
    overtakes: bool
    replaced: int  # a bit for each part of the driver that a mechanism of the user's takes
    replayed: bool
    bundled_gaze: bool  # so a side task steers the eyes
    recorded_people: int  # whose gaze is replayed; 0 with a model or a script
    split: int  # drivers on the other side of it are passed over
    interruptible: bool
    gaze_given: bool
    controls_given: bool
    autoreset: bool


class TrialState(Record):
    """A place in the batch: which trial it holds, and what outlasts that trial."""

    status: Status
    scenario: int  # in a mixture
    seed: int
    driver: int
    trial: int
    habituation: float  # carried into the next trial; NaN starts from the past rate of alerts


class Fault(Record):
    """A scenario's mistake that only showed in a trial: a value out of range, or two objects in one place."""

    message: int  # an index into the script's messages, or OVERLAP
    value: float
    slot: int
    other_slot: int


class Episode(Record):
    stream: Stream
    sensor_stream: Stream
    equipment_stream: Stream
    last_step: int
    glance_area: int  # where the scenario has sent the eyes
    glance_until: float
    chassis: Chassis
    winding: Winding
    automation: Automation
    scene: Scene
    flow: Flow
    tracker: Tracker
    driver: Driver
    outcome: Outcome
    clock: Clock
    fault: Fault


class World(NamedTuple):
    """Arrays with a first axis of episodes, then those that the episodes share."""

    trial_states: Array
    episodes: Array
    cars: Array  # [episode, slot]
    beliefs: Array  # [episode, slot]
    order: Array  # [episode, rank] of slots, from back to front
    shortlists: Array  # [episode, place]
    values: Array  # [episode, value], the script's variables and its stack
    delay_lines: Array  # [episode, tick]
    samples: Array  # [episode, 6], of the last step
    detections: Array  # [episode, slot - 1], after the last step
    detection_history: Array  # [episode, step, slot - 1], for sensors with a delay
    actions: Array  # [episode, column]
    mechanism_states: Array  # [episode, word]
    mechanisms: Array  # the user's own
    mechanism_parameters: Array
    setup: Array  # [1]
    blank: Array  # [1], an episode of zeros
    instructions: Array
    profiles: Array  # [slot, step] of recorded speeds
    links: Array
    options: Array
    gaze_starts: Array
    cabin: Array
    sight: Array  # [area looked at, area of the object]
