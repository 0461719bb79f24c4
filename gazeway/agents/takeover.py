"""Taking over from the automation: notice, look up, reach for the controls, assess, and drive."""

from gazeway.agents.gaze import look_at_road
from gazeway.agents.load import suspend_task
from gazeway.agents.parameters import Parameters
from gazeway.agents.population import delay
from gazeway.agents.state import Driver, Foot, LaneChangePhase, SideTask, TakeoverStage
from gazeway.core.kernel import kernel
from gazeway.core.maths import clip
from gazeway.data.areas import is_road
from gazeway.data.sensors import AutomationMode
from gazeway.sim.automation import Automation
from gazeway.sim.cars import Car
from gazeway.sim.events import Clock, Event, log
from gazeway.sim.road import Road

WATCHFUL_TIME = 1.0  # s for which a request, and then taking control, holds the eyes on the road
HANDS_FULL = 5.0  # s for which a request puts the side task aside
HASTE = 0.2  # the share by which 1/s of inverse tau quickens each stage


@kernel
def _stage_time(driver: Driver, params: Parameters, median: float) -> float:
    return delay(driver, params, median) / (1 + HASTE * clip(driver.braking.urgency, 0.0, 1.0))


@kernel
def hear_request(driver: Driver, noticed_at: float, time: float) -> None:
    look_at_road(driver.gaze, noticed_at, WATCHFUL_TIME, time)
    if driver.stage == TakeoverStage.SUPERVISING:
        suspend_task(driver, noticed_at, HANDS_FULL, time)
        driver.stage = TakeoverStage.NOTICING
        driver.stage_due = noticed_at


@kernel
def lunge_for_brake(driver: Driver, params: Parameters, time: float) -> None:
    """The evidence to brake has fired under automation: the driver reaches for the controls, phone in hand or not."""
    if driver.stage != TakeoverStage.REACHING:
        driver.stage, driver.stage_due = TakeoverStage.REACHING, time + _stage_time(driver, params, params.reach_time)


@kernel
def continue_takeover(driver: Driver, params: Parameters, automation: Automation, clock: Clock) -> None:
    """One tick of the stages between supervising and driving."""
    time = clock.time
    if time < driver.stage_due:
        return
    if driver.stage == TakeoverStage.NOTICING:
        driver.stage = TakeoverStage.LOOKING
    if driver.stage == TakeoverStage.LOOKING and is_road(driver.eyes.area):
        handheld = params.phone_time if driver.side_task == SideTask.PHONE else 0.0
        driver.stage, driver.stage_due = (
            TakeoverStage.REACHING,
            time + _stage_time(driver, params, params.reach_time + handheld),
        )
    elif driver.stage == TakeoverStage.REACHING:
        take_control(driver, automation, clock)
        if driver.braking.deceleration > 0:  # the foot has gone straight to the brake
            driver.limbs.foot = Foot.CROSSING
            driver.limbs.foot_due = time
            driver.limbs.target_acceleration = -driver.braking.deceleration
            log(clock, Event.RELEASE)
        driver.stage, driver.stage_due = TakeoverStage.ASSESSING, time + _stage_time(driver, params, params.assess_time)
    elif driver.stage == TakeoverStage.ASSESSING:
        driver.stage = TakeoverStage.DRIVING


@kernel
def take_control(driver: Driver, automation: Automation, clock: Clock) -> None:
    if automation.mode == AutomationMode.AUTOMATED:
        driver.limbs.wheel = driver.limbs.wheel_goal = driver.steering.neutral = automation.wheel
        look_at_road(driver.gaze, clock.time, WATCHFUL_TIME, clock.time)
    automation.mode = AutomationMode.MANUAL
    automation.requesting = False
    automation.relieved = True
    driver.stage = TakeoverStage.DRIVING
    driver.calm_since = clock.time
    log(clock, Event.TAKEOVER)


@kernel
def hand_over(driver: Driver, automation: Automation, mode: int) -> None:
    automation.mode = automation.offered = mode
    automation.requesting = automation.relieved = False
    driver.stage = TakeoverStage.SUPERVISING if mode == AutomationMode.AUTOMATED else TakeoverStage.DRIVING
    if mode != AutomationMode.MANUAL:
        driver.limbs.foot = Foot.ON_THROTTLE
        driver.limbs.throttle = 0.0
        driver.limbs.brake = 0.0
        driver.lane_change.phase = LaneChangePhase.KEEPING
        driver.lane_change.side = 0


@kernel
def consider_resuming(
    driver: Driver, params: Parameters, automation: Automation, ego: Car, road: Road, clock: Clock
) -> None:
    """While driving in the automation's place, the driver leaves the phone alone, and hands back after a calm."""
    if driver.side_task == SideTask.PHONE:
        suspend_task(driver, clock.time, 1.0, clock.time)
    off_centre = abs(ego.y - ego.lane * road.lane_width) > 0.7
    if driver.limbs.foot != Foot.ON_THROTTLE or driver.lane_change.phase != LaneChangePhase.KEEPING or off_centre:
        driver.calm_since = clock.time
    if automation.offered != AutomationMode.MANUAL and clock.time - driver.calm_since >= params.resume_time:
        hand_over(driver, automation, automation.offered)
        log(clock, Event.RESUME)
