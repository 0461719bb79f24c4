"""Taking over from the automation: notice, look up, reach for the controls, assess, and drive."""

from gazeway.agents.gap_acceptance import best_side, escape_side
from gazeway.agents.gaze import look_at_road
from gazeway.agents.load import suspend_task
from gazeway.agents.parameters import Parameters
from gazeway.agents.pedals import aim_foot
from gazeway.agents.population import delay
from gazeway.agents.situation import Situation
from gazeway.agents.state import Driver, Foot, LaneChangePhase, SideTask, TakeoverStage
from gazeway.core.kernel import kernel, rare_kernel
from gazeway.core.maths import clip
from gazeway.core.time import STEP, TICK
from gazeway.data.areas import is_road
from gazeway.data.sensors import AutomationMode
from gazeway.sim.automation import Automation
from gazeway.sim.cars import EGO
from gazeway.sim.chassis import DRAG
from gazeway.sim.events import Clock, Event, log

AT_THE_LINE = 0.05  # m
OFF_CENTRE = 0.7  # m; further out, the driver does not hand back


@kernel
def takeover_pace(clear_road: float, looming: float, params: Parameters) -> float:
    """A factor on the speed of reaching: below 1 with many seconds of `clear_road` in sight, above 1 with a threat."""
    spare = max(min(clear_road, params.ample_headway) - params.pressing_headway, 0.0)
    return (1 + params.takeover_haste * clip(looming, 0.0, 1.0)) / (1 + params.lingering * spare)


@kernel
def inverse_time_to_line(offset: float, lateral_speed: float, room: float) -> float:
    """1/s, for a car `offset` metres from its lane's centre with `room` on each side; 0 on the way back."""
    return abs(lateral_speed) / max(room - abs(offset), AT_THE_LINE) if offset * lateral_speed > 0 else 0.0


@kernel
def is_reorienting(driver: Driver, params: Parameters, time: float) -> bool:
    """On the way to the controls, or only just there, and without having followed the conflict for long."""
    takeover = driver.takeover
    is_on_the_way = takeover.stage not in (TakeoverStage.DRIVING, TakeoverStage.SUPERVISING)
    return takeover.concerned_for + (0.0 if is_on_the_way else time - takeover.taken_at) < params.reorienting_time


@rare_kernel
def hear_request(driver: Driver, params: Parameters, noticed_at: float, time: float) -> None:
    look_at_road(driver.gaze, noticed_at, params.threat_look, time)
    if driver.takeover.stage == TakeoverStage.SUPERVISING:
        suspend_task(driver, noticed_at, params.request_suspension, time)
        _begin(driver, params)
        driver.takeover.stage = TakeoverStage.NOTICING
        driver.takeover.due = noticed_at


@kernel
def receive_request(driver: Driver, params: Parameters, time: float) -> None:
    """The automation asks the driver to take over."""
    hear_request(driver, params, time + delay(driver.alerts.stream, driver, params, params.notice_time), time)


@kernel
def _begin(driver: Driver, params: Parameters) -> None:
    """The same draws serve a request and an alarm, so a request never makes the answer to a threat slower."""
    takeover = driver.takeover
    takeover.reach = takeover.reach_left = delay(takeover.stream, driver, params, params.reach_time)
    _count_readiness(driver, params)
    takeover.phone_left = delay(takeover.stream, driver, params, params.phone_time) * (
        driver.side_task == SideTask.PHONE
    )
    takeover.alarmed = False


@kernel
def _count_readiness(driver: Driver, params: Parameters) -> None:
    """A driver who has been following the conflict has got ready, and has less far to reach."""
    takeover = driver.takeover
    takeover.concerned_for = driver.conflict.followed_for
    takeover.reach_left = min(takeover.reach_left, max(takeover.reach - takeover.concerned_for, params.foot_time))


@kernel
def supervise(situation: Situation) -> None:
    """A decision to brake, or a drift out of the lane, sends the driver for the controls, phone in hand or not."""
    driver = situation.driver
    takeover = driver.takeover
    if _sees_drift(situation) or driver.limbs.target_acceleration < -situation.params.falling_back:
        if takeover.stage == TakeoverStage.SUPERVISING:
            _begin(driver, situation.params)
        if not takeover.alarmed:
            _count_readiness(driver, situation.params)
        takeover.stage = TakeoverStage.REACHING
        takeover.alarmed = True
        takeover.phone_left = 0.0
    elif takeover.stage == TakeoverStage.SUPERVISING and _loses_patience(situation):
        hear_request(driver, situation.params, situation.clock.time, situation.clock.time)
    if takeover.stage in (TakeoverStage.LOOKING, TakeoverStage.REACHING):
        look_at_road(driver.gaze, situation.clock.time, situation.params.threat_look, situation.clock.time)


@kernel
def _loses_patience(situation: Situation) -> bool:
    """The automation changes no lanes, so it would wait for ever behind what stands in its own."""
    conflict = situation.driver.conflict
    return conflict.blocked and conflict.followed_for > situation.params.patience and best_side(situation) != 0


@kernel
def _sees_drift(situation: Situation) -> bool:
    """dE/dt = 1 / (time to the line) - leak, while the eyes are on the road."""
    driver = situation.driver
    takeover = driver.takeover
    road = situation.road
    ego = situation.cars[EGO]
    lateral_acceleration = (ego.lateral_speed - takeover.lateral_speed) / STEP
    takeover.lateral_speed = ego.lateral_speed
    if is_road(driver.eyes.area):
        coming_speed = ego.lateral_speed + situation.params.drift_anticipation * lateral_acceleration
        offset = ego.y - driver.steering.lane * road.lane_width
        urgency = inverse_time_to_line(offset, coming_speed, (road.lane_width - ego.width) / 2)
        takeover.drift_evidence = max(takeover.drift_evidence + (urgency - situation.params.drift_leak) * STEP, 0.0)
    return takeover.drift_evidence >= situation.params.drift_threshold


@rare_kernel
def continue_takeover(situation: Situation) -> None:
    """One tick of the stages between supervising and driving."""
    driver = situation.driver
    takeover = driver.takeover
    time = situation.clock.time
    if takeover.stage == TakeoverStage.NOTICING and time >= takeover.due:
        takeover.stage = TakeoverStage.LOOKING
    if takeover.stage == TakeoverStage.LOOKING and (
        is_road(driver.eyes.area) or time >= takeover.due + situation.params.request_suspension
    ):
        takeover.stage = TakeoverStage.REACHING
    elif takeover.stage == TakeoverStage.REACHING:
        progress = TICK * takeover_pace(_clear_road(situation), driver.perception.looming, situation.params)
        takeover.reach_left -= max(progress - takeover.phone_left, 0.0)
        takeover.phone_left = max(takeover.phone_left - progress, 0.0)
        if takeover.reach_left <= 0:
            _grasp_controls(situation)
    elif takeover.stage == TakeoverStage.ASSESSING and time >= takeover.due:
        takeover.stage = TakeoverStage.DRIVING


@kernel
def _clear_road(situation: Situation) -> float:
    """Seconds to where the lead is believed to be. An alarmed driver sees none to spare."""
    driver = situation.driver
    return 0.0 if driver.takeover.alarmed else driver.conflict.gap / max(situation.cars[EGO].speed, 1.0)


@kernel
def _grasp_controls(situation: Situation) -> None:
    driver = situation.driver
    clock = situation.clock
    take_control(driver, situation.params, situation.automation, clock)
    driver.steering.lane = min(max(situation.cars[EGO].lane, 0), situation.road.lanes - 1)
    # If the driver or the car was braking, the foot has gone straight to the brake, unless the mind is on swerving.
    braking = max(driver.braking.deceleration, -situation.cars[EGO].acceleration)
    if braking > DRAG and escape_side(situation) == 0:
        driver.braking.deceleration = max(braking, -driver.braking.desired)
        driver.limbs.target_acceleration = -driver.braking.deceleration
        driver.limbs.foot = Foot.CROSSING
        aim_foot(driver, situation.params, situation.cars[EGO].speed, clock.time)
        driver.limbs.foot_due = clock.time
        log(clock, Event.RELEASE)
    driver.takeover.stage = TakeoverStage.ASSESSING
    driver.takeover.due = clock.time + delay(
        driver.takeover.stream, driver, situation.params, situation.params.assess_time
    )


@rare_kernel
def take_control(driver: Driver, params: Parameters, automation: Automation, clock: Clock) -> None:
    """Switch the automation or the cruise control off."""
    if automation.mode == AutomationMode.AUTOMATED:
        driver.limbs.wheel = driver.limbs.wheel_goal = driver.steering.neutral = automation.wheel
        driver.takeover.taken_at = clock.time
        look_at_road(driver.gaze, clock.time, params.threat_look, clock.time)
    automation.mode = AutomationMode.MANUAL
    automation.requesting = False
    automation.relieved = True
    driver.takeover.stage = TakeoverStage.DRIVING
    driver.takeover.calm_since = clock.time
    log(clock, Event.TAKEOVER)


@kernel
def hand_over(driver: Driver, automation: Automation, mode: int) -> None:
    automation.mode = automation.offered = mode
    automation.requesting = automation.relieved = False
    driver.takeover.stage = TakeoverStage.SUPERVISING if mode == AutomationMode.AUTOMATED else TakeoverStage.DRIVING
    driver.takeover.drift_evidence = 0.0
    if mode != AutomationMode.MANUAL:
        driver.limbs.foot = Foot.ON_THROTTLE
        driver.limbs.throttle = driver.limbs.brake = driver.braking.deceleration = 0.0
        driver.lane_change.phase = LaneChangePhase.KEEPING
        driver.lane_change.side = 0
        driver.lane_change.forced = driver.lane_change.evading = False


@rare_kernel
def consider_resuming(situation: Situation) -> None:
    """While driving in the automation's place, the driver leaves the phone alone, and hands back after a calm."""
    driver = situation.driver
    automation = situation.automation
    clock = situation.clock
    ego = situation.cars[EGO]
    if driver.side_task == SideTask.PHONE:
        suspend_task(driver, clock.time, situation.params.threat_look, clock.time)
    is_off_centre = abs(ego.y - ego.lane * situation.road.lane_width) > OFF_CENTRE
    is_busy = driver.limbs.foot != Foot.ON_THROTTLE or driver.lane_change.phase != LaneChangePhase.KEEPING
    if is_busy or is_off_centre or driver.conflict.alarming or driver.conflict.blocked:
        driver.takeover.calm_since = clock.time
    is_calm = clock.time - driver.takeover.calm_since >= situation.params.resume_time
    if is_calm and automation.offered != AutomationMode.MANUAL:
        hand_over(driver, automation, automation.offered)
        driver.takeover.lateral_speed = ego.lateral_speed
        log(clock, Event.RESUME)
