"""The whole driver: what happens in the mind at each step, and in the limbs at each tick."""

import math

from gazeway.agents.alerts import recover
from gazeway.agents.belief import FORGOTTEN, discover, update_beliefs
from gazeway.agents.braking import ease_off, notice, weigh_braking
from gazeway.agents.lane_change import change_lane
from gazeway.agents.load import task_load, update_load
from gazeway.agents.parameters import Parameters
from gazeway.agents.path import believed_lead, visible_threat
from gazeway.agents.pedals import choose_acceleration, work_pedals
from gazeway.agents.state import Belief, Driver, TakeoverStage
from gazeway.agents.steering import CALM_PREVIEW, steer, turn_wheel
from gazeway.agents.takeover import consider_resuming, continue_takeover, lunge_for_brake, take_control
from gazeway.core.kernel import kernel
from gazeway.core.random import exponential, noise, uniform
from gazeway.core.records import Array, Row
from gazeway.data.areas import FRONT
from gazeway.data.objects import ObjectKind
from gazeway.data.sensors import AutomationMode
from gazeway.sim.automation import Automation
from gazeway.sim.cars import EGO, NOBODY, Car
from gazeway.sim.chassis import DRAG, FULL_THROTTLE, Chassis
from gazeway.sim.events import Clock
from gazeway.sim.road import Road

KNOWN_AT_START = 150.0  # m


@kernel
def start_driver(driver: Driver, params: Parameters, beliefs: Row[Belief], cars: Row[Car], automated: bool) -> None:
    """Start a blank driver as one who has been driving for a while, and knows what lies in the lane ahead."""
    ego = cars[EGO]
    driver.eyes.progress = 1.0
    driver.eyes.goal = FRONT
    driver.steering.lane = ego.lane
    driver.steering.aim = ego.y
    driver.steering.preview = CALM_PREVIEW
    driver.steering.wander = driver.traits.lane_wander * noise(driver.stream)
    driver.limbs.throttle = 0.0 if automated else DRAG / FULL_THROTTLE
    driver.lane_change.due = 5 + exponential(driver.stream, params.overtaking_interval)
    driver.eyes.blink_from = driver.traits.blink_interval * uniform(driver.stream)
    driver.eyes.blink_until = driver.eyes.blink_from + 0.15
    driver.lead = NOBODY
    driver.alerted_at = -math.inf
    driver.load = task_load(driver.side_task, params)
    for slot in range(1, len(cars)):
        beliefs[slot].identity = FORGOTTEN
        if (
            cars[slot].lane == ego.lane
            and 0 < cars[slot].s - ego.s < KNOWN_AT_START
            and cars[slot].kind < ObjectKind.OBSTACLE
        ):
            discover(beliefs[slot], cars[slot], ego)
            beliefs[slot].speed = cars[slot].speed


@kernel
def perceive(
    driver: Driver, params: Parameters, beliefs: Row[Belief], cars: Row[Car], road: Road, weights: Array, clock: Clock
) -> None:
    update_load(driver, params, clock.time)
    recover(driver, params)
    update_beliefs(driver, params, beliefs, cars, weights, clock)
    driver.lead = believed_lead(driver, beliefs, cars, road)


@kernel
def watch_for_threats(
    driver: Driver,
    params: Parameters,
    beliefs: Row[Belief],
    cars: Row[Car],
    order: Array,
    road: Road,
    automation: Automation,
    weights: Array,
    clock: Clock,
) -> None:
    slot = visible_threat(driver, cars, order, road)
    ego = cars[EGO]
    braking = driver.braking
    if slot == NOBODY:
        braking.threat = NOBODY
        braking.noticed = False
        braking.urgency = 0.0
    else:
        notice(driver, params, beliefs[slot], cars[slot], ego, weights[cars[slot].area], clock)
    if not braking.noticed:
        braking.evidence *= 0.8
        ease_off(driver)
        return
    trusted = driver.traits.trust if driver.stage == TakeoverStage.SUPERVISING else 0.0
    fired = weigh_braking(driver, params, beliefs[slot], cars[slot], ego, weights[cars[slot].area], trusted, clock.time)
    if fired and automation.mode == AutomationMode.AUTOMATED:
        lunge_for_brake(driver, params, clock.time)


@kernel
def decide(
    driver: Driver,
    params: Parameters,
    beliefs: Row[Belief],
    cars: Row[Car],
    chassis: Chassis,
    road: Road,
    automation: Automation,
    clock: Clock,
) -> None:
    ego = cars[EGO]
    if automation.mode == AutomationMode.AUTOMATED:
        driver.steering.lane = min(max(ego.lane, 0), road.lanes - 1)
        driver.steering.aim = ego.y
        return
    if driver.stage != TakeoverStage.ASSESSING:
        change_lane(driver, params, beliefs, cars, road, automation.set_speed, clock)
    steer(driver, params, ego, chassis, road, clock.time)
    choose_acceleration(driver, params, beliefs, cars, automation.set_speed, clock.time)
    if automation.relieved:
        consider_resuming(driver, params, automation, ego, road, clock)


@kernel
def move_limbs(driver: Driver, params: Parameters, automation: Automation, clock: Clock) -> None:
    if driver.stage != TakeoverStage.DRIVING and driver.stage != TakeoverStage.SUPERVISING:
        continue_takeover(driver, params, automation, clock)
    if automation.mode != AutomationMode.AUTOMATED:
        turn_wheel(driver.limbs)
        work_pedals(driver, params, automation.mode == AutomationMode.CRUISE, clock)
        if automation.mode == AutomationMode.CRUISE and driver.limbs.brake > 0:
            take_control(driver, automation, clock)
