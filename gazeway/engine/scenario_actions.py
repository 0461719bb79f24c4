"""What a scenario's script can see of an episode, and what it can do to it."""

import math

from gazeway.agents.population import delay
from gazeway.agents.state import LaneChangePhase
from gazeway.agents.takeover import hand_over, hear_request
from gazeway.core.kernel import kernel
from gazeway.core.records import Row
from gazeway.core.time import STEP_RATE
from gazeway.data.objects import ObjectKind
from gazeway.data.sensors import AutomationMode
from gazeway.engine.outcomes import begin_hazard
from gazeway.engine.state import Episode, Setup, Status, TrialState
from gazeway.scenarios import instructions as op
from gazeway.sim.cars import EGO, NOBODY, Car, gap_between, is_present, overlaps_sideways, put, remove
from gazeway.sim.events import Event, log
from gazeway.sim.road import Road, from_kerb
from gazeway.sim.spawning import give_identity, set_flow_speed
from gazeway.sim.traffic import SAFE_BRAKING, neighbours, slowing


@kernel
def observe(what: int, episode: Episode, cars: Row[Car], slot: int, road: Road) -> float:
    """Of an absent actor every property but `present` is NaN, which makes any comparison false."""
    car = cars[slot]
    ego = cars[EGO]
    if what == op.PRESENT:
        return 1.0 * is_present(car)
    if not is_present(car):
        return math.nan
    if what == op.SPEED:
        return car.speed
    if what == op.LANE:
        return float(from_kerb(road, car.lane))
    if what == op.X:
        return car.s - ego.s
    if what == op.VISIBLE:
        return 1.0 - car.hidden
    if what == op.BRAKED:
        return 1.0 * (episode.outcome.brake_response_time >= 0)
    if what == op.IS_AUTOMATED:
        return 1.0 * (episode.automation.mode != AutomationMode.MANUAL)
    if what == op.CHANGING_LANE:
        return 1.0 * (
            episode.driver.lane_change.phase == LaneChangePhase.MOVING if slot == EGO else car.change_progress < 1
        )
    gap = max(max(gap_between(ego, car), gap_between(car, ego)), 0.0)
    closing = ego.speed - car.speed if car.s > ego.s else car.speed - ego.speed
    if what == op.GAP:
        return gap
    return episode.scene.ttc if slot == EGO else gap / closing if closing > 0 else math.inf


@kernel
def room(cars: Row[Car], slot: int, lane: int) -> float:
    """Metres between bumpers to the nearest object in `lane`, ahead or behind."""
    behind, ahead = neighbours(cars, slot, lane)
    gap_behind = math.inf if behind == NOBODY else gap_between(cars[behind], cars[slot])
    return min(gap_behind, math.inf if ahead == NOBODY else gap_between(cars[slot], cars[ahead]))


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
    effect: int, value: float, trial_state: TrialState, episode: Episode, cars: Row[Car], slot: int, setup: Setup
) -> None:
    driver = episode.driver
    automation = episode.automation
    clock = episode.clock
    if effect <= op.REMOVE:
        if is_present(cars[slot]):
            _apply_to_actor(effect, value, cars[slot])
    elif effect == op.SET_FLOW_SPEED:
        set_flow_speed(episode.flow, cars, max(value, 0.1))
    elif effect == op.SET_CRUISE_SPEED:
        automation.set_speed = value
    elif effect == op.SET_AUTOMATION:
        hand_over(driver, automation, int(value))
    elif effect == op.SET_SIDE_TASK:
        driver.side_task = int(value)
    elif effect == op.SET_DURATION:
        episode.last_step = round(value * STEP_RATE)
    elif effect == op.BEGIN_HAZARD:
        begin_hazard(episode.outcome, value, clock)
    elif effect == op.REQUEST_TAKEOVER:
        automation.offered = AutomationMode.MANUAL
        automation.requesting = automation.mode == AutomationMode.AUTOMATED
        hear_request(driver, clock.time + delay(driver, setup.params, setup.params.notice_time), clock.time)
        log(clock, Event.TAKEOVER_REQUEST)
    elif effect == op.LOG_EVENT:
        log(clock, int(value))
    else:
        trial_state.status = Status.TERMINATED


@kernel
def _apply_to_actor(effect: int, value: float, car: Car) -> None:
    if effect == op.SET_CONTROL:
        car.control = int(value)
    elif effect == op.SET_DESIRED_SPEED:
        car.desired_speed = value
    elif effect == op.SET_RATE:
        car.max_acceleration = value
    elif effect == op.SET_HEADWAY:
        car.headway = value
    elif effect == op.SET_MAX_BRAKING:
        car.max_braking = value
    elif effect == op.SET_DETECTABLE:
        car.missed = value == 0
    elif effect == op.SET_BRAKE_LIGHTS:
        car.has_brake_lights = value != 0
    else:
        remove(car)
