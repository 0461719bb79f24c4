"""The start of a trial. Every random draw comes from a stream keyed by seed, driver, trial and purpose."""

import math
from enum import IntEnum

from gazeway.agents.alerts import settled_habituation
from gazeway.agents.driver import open_streams
from gazeway.agents.population import draw_traits
from gazeway.core.kernel import kernel, rare_kernel
from gazeway.core.random import open_stream, uniform
from gazeway.data.people import Split, split_of
from gazeway.engine.outcomes import start_outcome
from gazeway.engine.state import Episode, Setup, TrialState, World
from gazeway.scenarios.instructions import BuiltIn
from gazeway.sim.cars import NOBODY, remove
from gazeway.sim.chassis import start_chassis
from gazeway.sim.road import draw_winding
from gazeway.sim.tracker import start_tracker


class Purpose(IntEnum):
    """Of the random streams that are not the driver's own."""

    TRAITS = 0
    RECORDED_PEOPLE = 1
    SCRIPT = 2
    TRAFFIC = 3
    TRACKER = 4
    EQUIPMENT = 5
    CAMBER = 8
    OBJECT_SENSORS = 101


@rare_kernel
def clear_episode(world: World, index: int, setup: Setup) -> None:
    """All that comes before the script sets the trial up."""
    world.episodes[index] = world.blank[0]
    episode: Episode = world.episodes[index]
    trial_state = world.trial_states[index]
    driver = episode.driver
    flow = episode.flow
    _choose_person(episode, trial_state, setup)
    open_stream(episode.stream, trial_state.seed, trial_state.driver, 0, Purpose.TRAITS.value)
    draw_traits(driver.traits, setup.params, episode.stream)
    key = driver.key
    key.seed = trial_state.seed
    key.driver = trial_state.driver
    key.trial = trial_state.trial
    open_streams(driver)
    open_stream(episode.stream, key.seed, key.driver, key.trial, Purpose.SCRIPT.value)
    open_stream(flow.stream, key.seed, key.driver, key.trial, Purpose.TRAFFIC.value)
    open_stream(episode.tracker.stream, key.seed, key.driver, key.trial, Purpose.TRACKER.value)
    open_stream(episode.chassis.stream, key.seed, key.driver, key.trial, Purpose.CAMBER.value)
    for word in range(world.mechanism_states.shape[1]):
        world.mechanism_states[index, word] = 0
    for slot in range(world.cars.shape[1]):
        remove(world.cars[index, slot])
        world.order[index, slot] = slot
    for slot in range(world.detections.shape[1]):
        world.detections[index, slot].detected = False
    open_stream(
        episode.sensor_stream, trial_state.seed, trial_state.driver, trial_state.trial, Purpose.OBJECT_SENSORS.value
    )
    for value in range(setup.stack):
        world.values[index, value] = 0.0
    world.values[index, BuiltIn.DRIVER] = trial_state.driver
    world.values[index, BuiltIn.TRIAL] = trial_state.trial
    flow.first_slot = setup.first_traffic_slot
    flow.open_lanes = setup.traffic_lanes
    flow.speed = 1.0
    flow.spread = setup.traffic_spread
    flow.reach = setup.traffic_reach
    episode.scene.lead = NOBODY
    episode.scene.ttc = math.inf
    driver.overtakes = setup.overtakes
    driver.alerts.habituation = (
        settled_habituation(setup.params) if math.isnan(trial_state.habituation) else trial_state.habituation
    )
    start_outcome(episode.outcome)
    draw_winding(episode.winding, setup.road, episode.chassis.stream)
    open_stream(episode.equipment_stream, key.seed, key.driver, 0, Purpose.EQUIPMENT.value)
    start_chassis(episode.chassis, setup.car, episode.equipment_stream)
    start_tracker(episode.tracker, setup.tracker, world.delay_lines[index], episode.equipment_stream)


@kernel
def _choose_person(episode: Episode, trial_state: TrialState, setup: Setup) -> None:
    """Go on to a driver on the wanted side. Drivers take recorded people in turn, from one that the seed picks."""
    people = setup.recorded_people
    open_stream(episode.stream, trial_state.seed, 0, 0, Purpose.RECORDED_PEOPLE.value)
    first = int(uniform(episode.stream) * people)
    while True:
        person = (first + trial_state.driver) % people if people else trial_state.driver
        if setup.split == Split.ALL or setup.split == split_of(person):
            break
        trial_state.driver += 1
    episode.driver.gaze.person = person if people else 0
