"""The whole driver: the order of the mechanisms in each step, and of the limbs in each tick."""

import math

from gazeway.agents.alerts import answer_alerts
from gazeway.agents.belief import FORGOTTEN, discover
from gazeway.agents.braking import weigh_braking
from gazeway.agents.conflict import appraise
from gazeway.agents.lane_change import SETTLING_TIME, choose_lane
from gazeway.agents.load import task_load, update_load
from gazeway.agents.mechanism_calls import OwnMechanisms, is_replaced, run_own
from gazeway.agents.mechanisms import Part
from gazeway.agents.pedals import aim_foot, note_hard_braking, work_pedals
from gazeway.agents.perception import perceive
from gazeway.agents.population import vary_form
from gazeway.agents.situation import Situation
from gazeway.agents.speed_keeping import judge_speed
from gazeway.agents.state import Driver, TakeoverStage
from gazeway.agents.steering import pace, steer, turn_wheel
from gazeway.agents.takeover import consider_resuming, continue_takeover, supervise, take_control
from gazeway.core.kernel import kernel, rare_kernel
from gazeway.core.maths import varied
from gazeway.core.random import exponential, noise, open_stream, uniform
from gazeway.core.time import STEP
from gazeway.data.areas import FRONT
from gazeway.data.sensors import AutomationMode
from gazeway.sim.cars import EGO, NOBODY
from gazeway.sim.chassis import DRAG, FULL_THROTTLE

KNOWN_AT_START = 150.0  # m
SLOW_STEPS = 10  # between updates of what changes over minutes
FIRST_PURPOSE = 1000  # of the driver's random streams; the world's lie below


@kernel
def open_streams(driver: Driver) -> None:
    """One for each mechanism. A new one goes at the end, so that it shifts no other."""
    streams = (
        driver.gaze.stream,
        driver.gaze.thinning_stream,
        driver.eyes.stream,
        driver.perception.stream,
        driver.braking.stream,
        driver.limbs.stream,
        driver.steering.stream,
        driver.lane_change.stream,
        driver.takeover.stream,
        driver.alerts.stream,
        driver.task.stream,
    )
    for number in range(len(streams)):
        open_stream(streams[number], driver.key.seed, driver.key.driver, driver.key.trial, FIRST_PURPOSE + number)


@rare_kernel
def start_driver(situation: Situation) -> None:
    """Start a blank driver as one who has been driving for a while, and knows what lies in the lane ahead."""
    driver = situation.driver
    params = situation.params
    ego = situation.cars[EGO]
    driver.eyes.progress = 1.0
    driver.eyes.goal = FRONT
    driver.eyes.blink_from = driver.traits.blink_interval * uniform(driver.eyes.stream)
    driver.eyes.blink_until = driver.eyes.blink_from + params.blink_time
    driver.steering.lane = ego.lane
    driver.steering.aim = ego.y
    driver.steering.preview = params.calm_preview
    driver.steering.wander = driver.traits.lane_wander * pace(ego.speed) * noise(driver.steering.stream)
    driver.form = varied(driver.steering.stream, 1.0, params.form_variation)
    is_manual = situation.automation.mode == AutomationMode.MANUAL
    driver.limbs.throttle = driver.limbs.throttle_goal = is_manual * DRAG / FULL_THROTTLE
    driver.lane_change.due = SETTLING_TIME + exponential(driver.lane_change.stream, params.overtaking_interval)
    driver.conflict.lead = NOBODY
    driver.conflict.gap = driver.conflict.time_to_collision = math.inf
    driver.alerts.heard_at = driver.takeover.taken_at = -math.inf
    driver.perception.left_seen_at = driver.perception.right_seen_at = -math.inf
    driver.load = task_load(driver.side_task, params)
    for slot in range(1, len(situation.cars)):
        car = situation.cars[slot]
        situation.beliefs[slot].identity = FORGOTTEN
        if 0 < car.s - ego.s < KNOWN_AT_START and car.lane == ego.lane:
            discover(situation.beliefs[slot], car, car.speed, params)


@kernel
def attend(situation: Situation, own: OwnMechanisms) -> None:
    """The start of a step: added mechanisms, alerts, and a gaze of the user's own."""
    run_own(own, Part.ADDED, situation)
    if not run_own(own, Part.ALERTS, situation):
        answer_alerts(situation)
    run_own(own, Part.GAZE, situation)


@kernel
def decide(situation: Situation, own: OwnMechanisms) -> None:
    """Choose the lane, the acceleration and the wheel's angle. Under automation, choose whether to take over."""
    driver = situation.driver
    automation = situation.automation
    ego = situation.cars[EGO]
    if automation.mode == AutomationMode.AUTOMATED:
        driver.steering.aim = ego.y
    if not run_own(own, Part.LANE_CHOICE, situation) and automation.mode != AutomationMode.AUTOMATED:
        choose_lane(situation)
    if not run_own(own, Part.BRAKING, situation):
        weigh_braking(situation)
    if not run_own(own, Part.TAKEOVER, situation):
        if automation.mode == AutomationMode.AUTOMATED:
            supervise(situation)
        elif automation.relieved:
            consider_resuming(situation)
    if not run_own(own, Part.STEERING, situation) and automation.mode != AutomationMode.AUTOMATED:
        steer(situation)
    if not run_own(own, Part.PEDALS, situation) and automation.mode != AutomationMode.AUTOMATED:
        aim_foot(driver, situation.params, ego.speed, situation.clock.time)


@kernel
def move_limbs(situation: Situation, own: OwnMechanisms) -> None:
    driver = situation.driver
    automation = situation.automation
    is_taking_over = driver.takeover.stage not in (TakeoverStage.DRIVING, TakeoverStage.SUPERVISING)
    if is_taking_over and not is_replaced(own, Part.TAKEOVER):
        continue_takeover(situation)
    if automation.mode == AutomationMode.AUTOMATED:
        return
    turn_wheel(driver.limbs, situation.params)
    if not is_replaced(own, Part.PEDALS):
        work_pedals(driver, situation.params, automation.mode == AutomationMode.CRUISE, situation.clock)
    if automation.mode == AutomationMode.CRUISE and driver.limbs.brake > 0:
        take_control(driver, situation.params, automation, situation.clock)
    note_hard_braking(driver.limbs, situation.clock)


@kernel
def take_in(situation: Situation, own: OwnMechanisms) -> None:
    """The end of a step: what the driver has seen in it, and what that implies."""
    update_load(situation.driver, situation.params, situation.clock.time)
    if situation.clock.steps % SLOW_STEPS == 1:
        elapsed = SLOW_STEPS * STEP
        vary_form(situation.driver, situation.params, elapsed)
        judge_speed(situation.driver, situation.params, situation.chassis.speed, situation.clock.time, elapsed)
    if not run_own(own, Part.PERCEPTION, situation):
        perceive(situation)
    appraise(situation)
