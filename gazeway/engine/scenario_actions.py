"""What a scenario's script can do to an episode."""

import math

from gazeway.agents.load import set_side_task
from gazeway.agents.takeover import hand_over, receive_request
from gazeway.core.kernel import kernel, rare_kernel
from gazeway.core.records import Array, Row
from gazeway.core.time import STEP_RATE, TICK
from gazeway.data.objects import ObjectKind, is_vehicle
from gazeway.data.sensors import AutomationMode
from gazeway.engine.outcomes import begin_hazard
from gazeway.engine.state import OVERLAP, Episode, Setup, Status, TrialState
from gazeway.scenarios.instructions import Effect, Jumping, Moving, Pace, Placing, Side, SpeedChange
from gazeway.sim.automation import PASSIVE, Automation, begin_drift
from gazeway.sim.cars import EGO, Car, Control, claim_lanes, gap_between, is_present, overlaps_sideways, put, remove
from gazeway.sim.events import Event, log
from gazeway.sim.merging import SAFE_BRAKING, imposed_braking
from gazeway.sim.road import Road, from_kerb, lane_offset
from gazeway.sim.sideways import begin_moving_sideways, duration_at, duration_at_acceleration
from gazeway.sim.spawning import give_identity, set_flow_speed
from gazeway.sim.speed_changes import begin_changing_speed, continue_changing_speed

DRIFT_AFTERMATH = 5.0  # s for which the hazard outlasts a drift
LEAST_FLOW_SPEED = 0.1  # m/s, so that each vehicle keeps its share of it


@kernel
def _place(arguments: Array, trial_state: TrialState, episode: Episode, cars: Row[Car], slot: int, road: Road) -> None:
    """Traffic makes way for the actor; another actor in its place is a fault."""
    car = cars[slot]
    ego = cars[EGO]
    kind = int(arguments[Placing.KIND])
    may_overlap = arguments[Placing.MAY_OVERLAP] != 0
    length, width = arguments[Placing.LENGTH], arguments[Placing.WIDTH]
    x = arguments[Placing.DISTANCE]
    if arguments[Placing.BETWEEN_BUMPERS]:
        x += math.copysign((length + ego.length) / 2, x)
    lane = from_kerb(road, round(arguments[Placing.LANE]))
    y = lane * road.lane_width + road.passing_side * arguments[Placing.OFFSET]
    put(car, road, kind, length, width, 0.0 if slot == EGO else ego.s + x, y, arguments[Placing.SPEED])
    car.target_lane = lane
    give_identity(episode.flow, car)
    episode.outcome.cyclists += kind == ObjectKind.CYCLIST
    episode.scene.crowded = True
    for index in range(len(cars)):
        other = cars[index]
        if index == slot or not is_present(other) or other.low_lane > car.high_lane or other.high_lane < car.low_lane:
            continue
        behind, ahead = (other, car) if other.s < car.s else (car, other)
        if index >= episode.flow.first_slot:
            if imposed_braking(behind, ahead) > SAFE_BRAKING:
                remove(other)
        elif gap_between(behind, ahead) < -1e-6 and overlaps_sideways(car, other, 0.0) and not may_overlap:
            trial_state.status = Status.FAULTY
            episode.fault.message = OVERLAP
            episode.fault.slot = slot
            episode.fault.other_slot = index


@kernel
def _move_sideways(arguments: Array, car: Car, road: Road) -> None:
    if not math.isnan(arguments[Moving.LANE]):
        car.target_lane = from_kerb(road, round(arguments[Moving.LANE]))
    y = car.target_lane * road.lane_width + road.passing_side * arguments[Moving.OFFSET]
    shape = int(arguments[Moving.SHAPE])
    pace = int(arguments[Moving.PACE])
    extent = arguments[Moving.AMOUNT]  # s, or m
    if pace == Pace.LATERAL_SPEED:
        extent = duration_at(shape, y - car.y, extent)
    elif pace == Pace.LATERAL_ACCELERATION:
        extent = duration_at_acceleration(shape, y - car.y, extent)
    indicates = arguments[Moving.INDICATES] != 0 and car.target_lane != car.lane and is_vehicle(car.kind)
    car.indicator = (1 if y > car.y else -1) if indicates else 0
    begin_moving_sideways(car, road, y, extent, shape)
    car.change_by_distance = pace == Pace.DISTANCE
    car.change_along_path = arguments[Moving.ALONG_PATH] != 0


@kernel
def _jump(arguments: Array, car: Car, ego: Car, road: Road) -> None:
    if not math.isnan(arguments[Jumping.X]):
        car.s = ego.s + arguments[Jumping.X]
    if not math.isnan(arguments[Jumping.LANE]):
        car.target_lane = from_kerb(road, round(arguments[Jumping.LANE]))
    if not math.isnan(arguments[Jumping.OFFSET]):
        car.y = car.target_lane * road.lane_width + road.passing_side * arguments[Jumping.OFFSET]
        car.change_progress = 1.0
        car.lateral_speed = 0.0
        car.indicator = 0
        claim_lanes(car, road, car.y)


@kernel
def _change_speed(arguments: Array, car: Car, is_ego: bool) -> None:
    """It takes its duration, or longer if its peak rate requires."""
    speed = arguments[SpeedChange.SPEED]
    shape = int(arguments[SpeedChange.SHAPE])
    duration = arguments[SpeedChange.DURATION]
    rate = arguments[SpeedChange.RATE]
    if not math.isnan(rate) and speed != car.speed:
        duration = max(duration, duration_at(shape, speed - car.speed, rate) if rate > 0 else math.inf)
    if duration == 0 and not is_ego:
        car.speed = speed
    begin_changing_speed(car, speed, duration, shape)


@kernel
def follow_speed_change(automation: Automation, ego: Car) -> None:
    """A passive car keeps to the scenario's change of speed. A driver only aims for its end."""
    acceleration = continue_changing_speed(ego)
    if automation.passive:
        automation.acceleration = ego.acceleration = acceleration
    elif ego.speed_progress == 1:
        ego.control = Control.STEADY


@kernel
def _set_automation(episode: Episode, ego: Car, road: Road, mode: int) -> None:
    automation = episode.automation
    automation.passive = mode == PASSIVE
    automation.offset = lane_offset(road, ego.y) if automation.passive else 0.0
    automation.drifting = False
    hand_over(episode.driver, automation, AutomationMode.AUTOMATED.value if automation.passive else mode)
    if episode.clock.steps == 0:
        episode.outcome.start_automation = mode


@rare_kernel
def apply(
    effect: int, arguments: Array, trial_state: TrialState, episode: Episode, cars: Row[Car], slot: int, setup: Setup
) -> None:
    value = arguments[0]
    driver = episode.driver
    automation = episode.automation
    clock = episode.clock
    if effect == Effect.PLACE:
        _place(arguments, trial_state, episode, cars, slot, setup.road)
    elif effect == Effect.SET_FLOW_SPEED:
        set_flow_speed(episode.flow, cars, max(value, LEAST_FLOW_SPEED))
    elif effect == Effect.SET_CRUISE_SPEED:
        automation.set_speed = value
    elif effect == Effect.SET_AUTOMATION:
        _set_automation(episode, cars[EGO], setup.road, round(value))
    elif effect == Effect.KEEP_OFFSET:
        automation.offset = setup.road.passing_side * value
    elif effect == Effect.SET_SIDE_TASK:
        set_side_task(driver, round(value))
        if clock.steps == 0:
            episode.outcome.start_side_task = round(value)
    elif effect == Effect.GLANCE:
        episode.glance_area = round(value)
        episode.glance_until = clock.time + arguments[1] - TICK / 2
    elif effect == Effect.DRIFT:
        if automation.mode == AutomationMode.AUTOMATED:
            begin_drift(automation, cars[EGO], setup.road, 1 if round(arguments[1]) == Side.LEFT else -1, value)
            if clock.time >= episode.outcome.hazard_until:
                begin_hazard(episode.outcome, DRIFT_AFTERMATH, clock)
    elif effect == Effect.SET_DURATION:
        episode.last_step = round(value * STEP_RATE)
    elif effect == Effect.BEGIN_HAZARD:
        begin_hazard(episode.outcome, value, clock)
    elif effect == Effect.REQUEST_TAKEOVER:
        automation.offered = AutomationMode.MANUAL
        automation.requesting = automation.mode == AutomationMode.AUTOMATED
        receive_request(driver, setup.params, clock.time)
        log(clock, Event.TAKEOVER_REQUEST)
    elif effect == Effect.LOG_EVENT:
        log(clock, int(value))
    elif effect == Effect.END:
        trial_state.status = Status.TERMINATED
    elif is_present(cars[slot]):
        _apply_to_actor(effect, arguments, episode, cars, slot, setup.road)


@kernel
def _apply_to_actor(effect: int, arguments: Array, episode: Episode, cars: Row[Car], slot: int, road: Road) -> None:
    car = cars[slot]
    value = arguments[0]
    if effect == Effect.SET_CONTROL:
        car.control = int(value)
    elif effect == Effect.SET_DESIRED_SPEED:
        car.desired_speed = value
    elif effect == Effect.SET_MAX_ACCELERATION:
        car.max_acceleration = value
    elif effect == Effect.SET_HEADWAY:
        car.headway = value
    elif effect == Effect.SET_MAX_BRAKING:
        car.max_braking = value
    elif effect == Effect.SET_DETECTABLE:
        car.missed = value == 0
    elif effect == Effect.SET_VISIBLE_WITHIN:
        car.visible_within = value
    elif effect == Effect.SET_BRAKE_LIGHTS:
        car.has_brake_lights = value != 0
    elif effect == Effect.SET_REACTION_TIME:
        car.reaction_time = value
    elif effect == Effect.MOVE_SIDEWAYS:
        _move_sideways(arguments, car, road)
    elif effect == Effect.CHANGE_SPEED:
        _change_speed(arguments, car, slot == EGO)
        if slot == EGO:
            episode.automation.set_speed = car.desired_speed
    elif effect == Effect.JUMP:
        _jump(arguments, car, cars[EGO], road)
        episode.scene.crowded = True
    elif effect == Effect.REMOVE:
        remove(car)
    else:
        raise NotImplementedError("An Effect has no branch in engine/scenario_actions.py.")
