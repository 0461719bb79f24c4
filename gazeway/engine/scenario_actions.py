"""What a scenario's script can do to an episode."""

from gazeway.agents.population import delay
from gazeway.agents.takeover import hand_over, hear_request
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Row
from gazeway.core.time import STEP_RATE
from gazeway.data.objects import ObjectKind
from gazeway.data.sensors import AutomationMode
from gazeway.engine.outcomes import begin_hazard
from gazeway.engine.state import Episode, Setup, Status, TrialState
from gazeway.scenarios.instructions import Effect
from gazeway.sim.cars import EGO, Car, begin_lane_change, gap_between, is_present, overlaps_sideways, put, remove
from gazeway.sim.events import Event, log
from gazeway.sim.road import Road, from_kerb
from gazeway.sim.spawning import give_identity, set_flow_speed
from gazeway.sim.traffic import SAFE_BRAKING, slowing


@kernel
def place(
    trial_state: TrialState,
    episode: Episode,
    cars: Row[Car],
    slot: int,
    road: Road,
    kind: int,
    x: float,
    lane: int,
    speed: float,
) -> None:
    """Put an actor `x` metres ahead of the ego. Traffic makes way for it; another actor in its place is a fault."""
    car = cars[slot]
    put(car, road, kind, 0.0 if slot == EGO else cars[EGO].s + x, lane, speed)
    give_identity(episode.flow, car)
    episode.outcome.cyclists += kind == ObjectKind.CYCLIST
    episode.scene.crowded = True
    for index in range(len(cars)):
        other = cars[index]
        if index == slot or not is_present(other) or not other.low_lane <= lane <= other.high_lane:
            continue
        behind, ahead = (other, car) if other.s < car.s else (car, other)
        if index >= episode.flow.first_slot:
            if slowing(behind, ahead) > SAFE_BRAKING:
                remove(other)
        elif gap_between(behind, ahead) < -1e-6 and overlaps_sideways(car, other, 0.0):
            trial_state.status = Status.FAULTY
            episode.fault.message = -1
            episode.fault.slot = slot
            episode.fault.other_slot = index


@kernel
def apply(
    effect: int, arguments: Array, trial_state: TrialState, episode: Episode, cars: Row[Car], slot: int, setup: Setup
) -> None:
    value = arguments[0]
    driver = episode.driver
    automation = episode.automation
    clock = episode.clock
    if effect == Effect.PLACE:
        lane = from_kerb(setup.road, round(arguments[2]))
        place(trial_state, episode, cars, slot, setup.road, int(value), arguments[1], lane, arguments[3])
    elif effect == Effect.SET_FLOW_SPEED:
        set_flow_speed(episode.flow, cars, max(value, 0.1))
    elif effect == Effect.SET_CRUISE_SPEED:
        automation.set_speed = value
    elif effect == Effect.SET_AUTOMATION:
        hand_over(driver, automation, int(value))
    elif effect == Effect.SET_SIDE_TASK:
        driver.side_task = int(value)
    elif effect == Effect.SET_DURATION:
        episode.last_step = round(value * STEP_RATE)
    elif effect == Effect.BEGIN_HAZARD:
        begin_hazard(episode.outcome, value, clock)
    elif effect == Effect.REQUEST_TAKEOVER:
        automation.offered = AutomationMode.MANUAL
        automation.requesting = automation.mode == AutomationMode.AUTOMATED
        hear_request(driver, clock.time + delay(driver, setup.params, setup.params.notice_time), clock.time)
        log(clock, Event.TAKEOVER_REQUEST)
    elif effect == Effect.LOG_EVENT:
        log(clock, int(value))
    elif effect == Effect.END:
        trial_state.status = Status.TERMINATED
    elif is_present(cars[slot]):
        _apply_to_actor(effect, arguments, cars[slot], setup.road)


@kernel
def _apply_to_actor(effect: int, arguments: Array, car: Car, road: Road) -> None:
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
    elif effect == Effect.SET_BRAKE_LIGHTS:
        car.has_brake_lights = value != 0
    elif effect == Effect.CHANGE_LANE:
        begin_lane_change(car, road, from_kerb(road, round(value)), arguments[1])
    elif effect == Effect.REMOVE:
        remove(car)
    else:
        raise NotImplementedError("An Effect has no branch in engine/scenario_actions.py.")
