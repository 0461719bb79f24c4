"""One step of 0.1 s: the script and all decisions, six ticks of eyes, limbs, motion and sensors, then perception."""

from gazeway.agents.driver import attend, decide, move_limbs, start_driver, take_in
from gazeway.agents.eyes import move_eyes
from gazeway.agents.gaze import enter_source, follow_habit, gaze_context, interruption
from gazeway.agents.mechanism_calls import OwnMechanisms, is_replaced
from gazeway.agents.mechanisms import Part
from gazeway.agents.situation import Situation
from gazeway.agents.state import Driver, LaneChangePhase
from gazeway.agents.steering import turn_wheel
from gazeway.agents.time_sharing import habitual_area, share_time
from gazeway.core.kernel import engine_entry, kernel, part_of_entry
from gazeway.core.maths import wander
from gazeway.core.prefetch import prefetch
from gazeway.core.records import Array
from gazeway.core.time import SAMPLE_RATE, SAMPLES_PER_STEP, STEP, TICK
from gazeway.data.alerts import NO_ALERT
from gazeway.data.areas import EYES_CLOSED, UNKNOWN
from gazeway.data.sensors import AutomationMode, Sample
from gazeway.engine.external_inputs import deliver_alert, take_given_controls
from gazeway.engine.interpreter import run_script
from gazeway.engine.outcomes import note_collision, note_departure, note_gaze, score_step
from gazeway.engine.scenario_actions import DRIFT_AFTERMATH, follow_speed_change
from gazeway.engine.start import clear_episode
from gazeway.engine.state import ActionColumn, Episode, Setup, Status, TrialState, World
from gazeway.scenarios.instructions import BuiltIn
from gazeway.sim import tracker
from gazeway.sim.automation import automate
from gazeway.sim.cars import EGO, NOBODY, Control, claim_lanes, move_others, sort_along_road
from gazeway.sim.chassis import BEND_PREVIEW, CAMBER_TIME, DRAG, FULL_BRAKE, FULL_THROTTLE, move_ego
from gazeway.sim.collisions import touched
from gazeway.sim.merging import change_lanes, give_way
from gazeway.sim.road import curvature_at
from gazeway.sim.scene import survey
from gazeway.sim.sensors import delay_detections, detect_objects, sense_motion
from gazeway.sim.spawning import renew_traffic
from gazeway.sim.traffic import accelerate_others, allow_for_bends, profile_speed


@engine_entry
def advance(world: World, first: int, stop: int, only_starting: bool) -> int:
    """One step of the episodes from `first` up to `stop`. Returns the index of a faulty one, or -1.

    A starting episode is set up and takes its first step with no action, so that its first samples are real ones.
    """
    setup: Setup = world.setup[0]
    faulty = -1
    for index in range(first, stop):
        trial_state: TrialState = world.trial_states[index]
        if trial_state.scenario != setup.scenario:
            continue
        if setup.autoreset and not only_starting and trial_state.status in (Status.TERMINATED, Status.TRUNCATED):
            queue_next_trial(trial_state, setup.trials)
        if trial_state.status == Status.STARTING or (trial_state.status == Status.RUNNING and not only_starting):
            _step(world, index, trial_state, setup)
            faulty = index if trial_state.status == Status.FAULTY else faulty
    return faulty


@kernel
def _prefetch_part(world: World, index: int, tick: int) -> None:
    """The next episode is fetched a part in each tick: all at once would stall the processor."""
    if tick == 0:
        prefetch(world.episodes, index)
    elif tick == 2:
        prefetch(world.cars, index)
    elif tick == 4:
        prefetch(world.beliefs, index)
        prefetch(world.values, index)
        prefetch(world.delay_lines, index)
    elif tick == 5:
        prefetch(world.samples, index)
        prefetch(world.detections, index)


@kernel
def queue_next_trial(trial_state: TrialState, trials: int) -> None:
    trial_state.driver += (trial_state.trial + 1) // trials
    trial_state.trial = (trial_state.trial + 1) % trials
    trial_state.status = Status.STARTING


@part_of_entry
def _step(world: World, index: int, trial_state: TrialState, setup: Setup) -> None:
    starting = trial_state.status == Status.STARTING
    if starting:
        clear_episode(world, index, setup)
        trial_state.status = Status.RUNNING
    episode: Episode = world.episodes[index]
    cars = world.cars[index]
    clock = episode.clock
    values = world.values[index]
    clock.count = 0
    values[BuiltIn.TIME] = clock.time
    run_script(world.instructions, 0 if starting else setup.each_step, values, trial_state, episode, cars, setup)
    if trial_state.status == Status.FAULTY:
        return
    renew_traffic(episode.flow, cars, setup.road, clock.steps)
    situation = Situation(
        episode.driver,
        setup.params,
        world.beliefs[index],
        cars,
        world.order[index],
        world.shortlists[index],
        setup.road,
        episode.chassis,
        episode.automation,
        clock,
        world.sight,
    )
    own = OwnMechanisms(world.mechanisms, world.mechanism_parameters, world.mechanism_states[index], setup.replaced)
    if starting:
        episode.chassis.speed = cars[EGO].speed
        start_driver(situation)
    sort_along_road(cars, world.order[index])
    _decide(world, index, situation, own, starting)
    for tick in range(SAMPLES_PER_STEP):
        _prefetch_part(world, index + 1, tick)
        _look(world, index, own, starting)
        _move(episode, situation, own, setup, world.profiles)
        _sense(world, index, setup, world.samples[index, tick])
    if not episode.scene.crowded:  # nothing could be touched, so one stride does for six
        move_others(cars, situation.order, STEP)
    clock.steps += 1
    claim_lanes(cars[EGO], setup.road, cars[EGO].y + cars[EGO].lateral_speed)
    survey(episode.scene, cars, world.order[index])
    detect_objects(world.detections[index], cars, situation.shortlist, setup.sensors, episode.sensor_stream, clock.time)
    delay_detections(world.detections[index], world.detection_history[index], clock.steps - 1)
    steered_by_caller = setup.controls_given and episode.automation.mode != AutomationMode.AUTOMATED
    note_departure(episode.outcome, cars[EGO], setup.road, steered_by_caller, clock)
    take_in(situation, own)
    if episode.outcome.collided:
        trial_state.status = Status.TERMINATED
    elif trial_state.status == Status.RUNNING and clock.steps >= episode.last_step:
        trial_state.status = Status.TRUNCATED
    score_step(
        episode.outcome, cars[EGO], episode.chassis, episode.scene.ttc, clock, trial_state.status != Status.RUNNING
    )
    trial_state.habituation = episode.driver.alerts.habituation


@part_of_entry
def _decide(world: World, index: int, situation: Situation, own: OwnMechanisms, starting: bool) -> None:
    setup: Setup = world.setup[0]
    episode: Episode = world.episodes[index]
    cars = world.cars[index]
    road = setup.road
    driver = episode.driver
    chassis = episode.chassis
    automation = episode.automation
    clock = episode.clock
    chassis.road_curvature = curvature_at(road, episode.winding, cars[EGO].s)
    coming = curvature_at(road, episode.winding, cars[EGO].s + BEND_PREVIEW * chassis.speed) if road.bends else 0.0
    chassis.coming_curvature = max(abs(chassis.road_curvature), abs(coming))
    chassis.drift = wander(chassis.stream, chassis.drift, chassis.camber, STEP / CAMBER_TIME)
    tracker.disturb_tracker(episode.tracker, setup.tracker, driver.eyes.yaw, driver.eyes.pitch, clock.time)
    deliver_alert(episode, cars, NO_ALERT.value if starting else int(world.actions[index, ActionColumn.ALERT]))
    attend(situation, own)
    if setup.bundled_gaze:
        share_time(situation)

    source = (
        driver.gaze.person
        if setup.replayed
        else gaze_context(driver, automation.mode == AutomationMode.AUTOMATED, clock.time)
    )
    if starting or world.gaze_starts[source] != driver.gaze.context:
        enter_source(driver, world.options, world.gaze_starts[source], clock.time)
    if not setup.controls_given:
        decide(situation, own)
    elif not (starting or automation.passive):
        take_given_controls(episode, setup, world.actions[index])

    cars[EGO].indicator = driver.lane_change.side
    automate(automation, setup.automation, cars[EGO], chassis, world.detections[index], road)
    if cars[EGO].control == Control.CHANGING:
        follow_speed_change(automation, cars[EGO])
    if automation.drifting:
        episode.outcome.hazard_until = max(episode.outcome.hazard_until, clock.time + DRIFT_AFTERMATH)
    change_lanes(episode.flow, cars, road, clock.steps)
    accelerate_others(episode.flow, cars, world.order[index], road, world.profiles, clock.steps)
    give_way(episode.flow, cars, road)
    if road.has_reference_line:
        allow_for_bends(cars, road, episode.winding)


@kernel
def _look(world: World, index: int, own: OwnMechanisms, starting: bool) -> None:
    setup: Setup = world.setup[0]
    episode: Episode = world.episodes[index]
    driver = episode.driver
    time = episode.clock.time
    if setup.gaze_given:
        driver.gaze.habit = driver.gaze.habit if starting else int(world.actions[index, ActionColumn.AREA])
    elif not is_replaced(own, Part.GAZE):
        follow_habit(driver, setup.params, world.links, world.options, setup.replayed, time)
    taken_over = interruption(driver, time) if setup.interruptible else UNKNOWN
    if taken_over != UNKNOWN and not driver.gaze.interrupted:
        episode.glance_until = 0.0  # a new interruption ends the scenario's glance
    driver.gaze.interrupted = taken_over != UNKNOWN
    area = taken_over if driver.gaze.interrupted else habitual_area(driver)
    area = episode.glance_area if time < episode.glance_until else area
    move_eyes(driver, setup.params, area, world.cars[index], world.cabin, time)
    note_gaze(episode.outcome, driver.eyes.area, time)


@kernel
def _move(episode: Episode, situation: Situation, own: OwnMechanisms, setup: Setup, profiles: Array) -> None:
    cars = situation.cars
    driver = episode.driver
    chassis = episode.chassis
    automation = episode.automation
    clock = episode.clock
    ego = cars[EGO]
    limbs = driver.limbs
    clock.ticks += 1
    clock.time = clock.ticks / SAMPLE_RATE
    if episode.outcome.collided:
        return
    if setup.controls_given:
        turn_wheel(limbs, setup.params)
    elif not automation.passive:
        move_limbs(situation, own)
    pedals = limbs.throttle * FULL_THROTTLE - limbs.brake * FULL_BRAKE - DRAG
    demand = pedals if automation.mode == AutomationMode.MANUAL else automation.acceleration
    holds_lane = automation.stopping and driver.lane_change.phase != LaneChangePhase.MOVING
    chassis.wheel = automation.wheel if automation.mode == AutomationMode.AUTOMATED or holds_lane else limbs.wheel
    if automation.ordered_braking > 0:
        demand = min(demand, -automation.ordered_braking)
    if ego.control == Control.PROFILE and (limbs.hard or automation.ordered_braking > 0):
        ego.control = Control.STEADY  # from here on the recording no longer says what the car does
    if ego.control == Control.PROFILE:
        change = profile_speed(profiles, EGO, clock.steps) - profile_speed(profiles, EGO, clock.steps - 1)
        demand = ego.acceleration = change / STEP
    move_ego(ego, chassis, demand)
    if episode.scene.crowded:
        move_others(cars, situation.order, TICK)
    other = touched(cars, chassis.heading, setup.road, episode.scene.crowded)
    if other != NOBODY:
        note_collision(episode.outcome, cars, other, clock)


@kernel
def _sense(world: World, index: int, setup: Setup, sample: Sample) -> None:
    episode: Episode = world.episodes[index]
    driver = episode.driver
    delay_line = world.delay_lines[index]
    sample.time = episode.clock.time
    sample.alert = episode.outcome.alert
    sample.throttle = driver.limbs.throttle
    sample.brake = driver.limbs.brake
    sample.indicator = driver.lane_change.side
    sample.hands_on = episode.automation.mode != AutomationMode.AUTOMATED
    sense_motion(sample, world.cars[index, EGO], episode.chassis, episode.automation, setup.road)
    _show_face(delay_line[episode.tracker.cursor], driver, sample.time)
    tracker.track(episode.tracker, setup.tracker, delay_line, world.cabin, sample)


@kernel
def _show_face(frame: tracker.CameraFrame, driver: Driver, time: float) -> None:
    eyes = driver.eyes
    frame.yaw, frame.pitch, frame.head_yaw, frame.head_pitch = eyes.yaw, eyes.pitch, eyes.head_yaw, eyes.head_pitch
    if driver.gaze.lost and not driver.gaze.interrupted:
        frame.state = tracker.EyeState.LOST
    elif eyes.area == EYES_CLOSED:
        frame.state = tracker.EyeState.CLOSED
    elif time >= eyes.blink_from:
        frame.state = tracker.EyeState.BLINKING
    else:
        frame.state = tracker.EyeState.IN_SACCADE if eyes.progress < 1 else tracker.EyeState.FIXATING
