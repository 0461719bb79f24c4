"""Taking over from the automation: notice, look up, reach for the controls, assess, and drive."""

from gazeway.agents.gaze import look_at_road
from gazeway.agents.load import suspend_task
from gazeway.agents.parameters import Parameters
from gazeway.agents.population import delay
from gazeway.agents.state import (
    ASSESSING,
    CROSSING,
    DRIVING,
    KEEPING,
    LOOKING,
    NOTICING,
    ON_THROTTLE,
    PHONE,
    REACHING,
    SUPERVISING,
    Driver,
)
from gazeway.core.kernel import kernel
from gazeway.core.maths import clip
from gazeway.data.areas import is_road
from gazeway.data.sensors import AUTOMATED, MANUAL
from gazeway.sim.automation import Automation
from gazeway.sim.cars import Car
from gazeway.sim.events import RELEASE, RESUME, TAKEOVER, Clock, log
from gazeway.sim.road import Road

WATCHFUL_TIME = 1.0  # s for which a request, and then taking control, holds the eyes on the road
HANDS_FULL = 5.0  # s for which a request puts the side task aside
HASTE = 0.2  # the share by which 1/s of inverse tau quickens each stage


@kernel
def _stage_time(driver: Driver, model: Parameters, median: float) -> float:
    return delay(driver, model, median) / (1 + HASTE * clip(driver.braking.urgency, 0.0, 1.0))


@kernel
def hear_request(driver: Driver, noticed_at: float, time: float) -> None:
    look_at_road(driver.gaze, noticed_at, WATCHFUL_TIME, time)
    if driver.stage == SUPERVISING:
        suspend_task(driver, noticed_at, HANDS_FULL, time)
        driver.stage, driver.stage_due = NOTICING, noticed_at


@kernel
def lunge_for_brake(driver: Driver, model: Parameters, time: float) -> None:
    """The evidence to brake has fired under automation: the driver reaches for the controls, phone in hand or not."""
    if driver.stage != REACHING:
        driver.stage, driver.stage_due = REACHING, time + _stage_time(driver, model, model.reach_time)


@kernel
def continue_takeover(driver: Driver, model: Parameters, automation: Automation, clock: Clock) -> None:
    """One tick of the stages between supervising and driving."""
    time = clock.time
    if time < driver.stage_due:
        return
    if driver.stage == NOTICING:
        driver.stage = LOOKING
    if driver.stage == LOOKING and is_road(driver.eyes.area):
        handheld = model.phone_time if driver.side_task == PHONE else 0.0
        driver.stage, driver.stage_due = REACHING, time + _stage_time(driver, model, model.reach_time + handheld)
    elif driver.stage == REACHING:
        take_control(driver, automation, clock)
        if driver.braking.deceleration > 0:  # the foot has gone straight to the brake
            driver.limbs.foot, driver.limbs.foot_due, driver.limbs.wish = CROSSING, time, -driver.braking.deceleration
            log(clock, RELEASE)
        driver.stage, driver.stage_due = ASSESSING, time + _stage_time(driver, model, model.assess_time)
    elif driver.stage == ASSESSING:
        driver.stage = DRIVING


@kernel
def take_control(driver: Driver, automation: Automation, clock: Clock) -> None:
    if automation.mode == AUTOMATED:
        driver.limbs.wheel = driver.limbs.wheel_goal = driver.steering.neutral = automation.wheel
        look_at_road(driver.gaze, clock.time, WATCHFUL_TIME, clock.time)
    automation.mode, automation.requesting, automation.relieved = MANUAL, False, True
    driver.stage, driver.calm_since = DRIVING, clock.time
    log(clock, TAKEOVER)


@kernel
def hand_over(driver: Driver, automation: Automation, mode: int) -> None:
    automation.mode = automation.offered = mode
    automation.requesting = automation.relieved = False
    driver.stage = SUPERVISING if mode == AUTOMATED else DRIVING
    if mode != MANUAL:
        driver.limbs.foot, driver.limbs.throttle, driver.limbs.brake = ON_THROTTLE, 0.0, 0.0
        driver.lane_change.phase, driver.lane_change.side = KEEPING, 0


@kernel
def consider_resuming(
    driver: Driver, model: Parameters, automation: Automation, ego: Car, road: Road, clock: Clock
) -> None:
    """While driving in the automation's place, the driver leaves the phone alone, and hands back after a calm."""
    if driver.side_task == PHONE:
        suspend_task(driver, clock.time, 1.0, clock.time)
    off_centre = abs(ego.y - ego.lane * road.lane_width) > 0.7
    if driver.limbs.foot != ON_THROTTLE or driver.lane_change.phase != KEEPING or off_centre:
        driver.calm_since = clock.time
    if automation.offered != MANUAL and clock.time - driver.calm_since >= model.resume_time:
        hand_over(driver, automation, automation.offered)
        log(clock, RESUME)
