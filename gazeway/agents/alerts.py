"""How the driver answers a monitor's alerts. The dulling by alerts without cause is assumed."""

from gazeway.agents.gaze import check, look_at_road
from gazeway.agents.load import suspend_task
from gazeway.agents.parameters import Parameters
from gazeway.agents.population import delay
from gazeway.agents.state import Driver, LaneChangePhase
from gazeway.agents.takeover import hear_request
from gazeway.core.kernel import kernel
from gazeway.core.random import uniform
from gazeway.core.time import STEP
from gazeway.data.alerts import LANE_CHANGE_WARNING, REMINDER
from gazeway.data.areas import LEFT_MIRROR, RIGHT_MIRROR

REMINDED_LOOK = 1.5  # s on the road
SAME_ALERT = 2.0  # s: alerts closer than this are heeded or ignored together
PRIMED_TIME = 2.5  # s for which an urgent alert is a cue to brake


@kernel
def settled_habituation(params: Parameters) -> float:
    """Where dh/dt = rate * gain * (1 - h) - h / τ comes to rest at the past rate of alerts."""
    pressure = params.past_alerts_per_hour / 3600 * params.habituation * params.habituation_time
    return pressure / (1 + pressure)


@kernel
def recover(driver: Driver, params: Parameters) -> None:
    driver.habituation *= 1 - STEP / params.habituation_time


@kernel
def hear_alert(driver: Driver, params: Parameters, alert: int, with_cause: bool, time: float) -> None:
    """A habituation driver ignores a share h of alerts, and is slower by a factor 1 + 2h with the rest."""
    habituation = driver.habituation
    if not with_cause:
        driver.habituation += params.habituation * (1 - habituation)
    if time >= driver.alerted_at + SAME_ALERT:
        driver.heed = uniform(driver.stream)
    driver.alerted_at = time
    if driver.heed < habituation:
        return
    noticed_at = time + delay(driver, params, params.notice_time) * (1 + 2 * habituation)
    if alert == LANE_CHANGE_WARNING:
        if driver.lane_change.phase != LaneChangePhase.KEEPING:
            check(driver.gaze, LEFT_MIRROR if driver.lane_change.side > 0 else RIGHT_MIRROR, noticed_at, 0.8)
        return
    look_at_road(driver.gaze, noticed_at, REMINDED_LOOK, time)
    suspension = params.suspension_time * (1 if alert == REMINDER else 2) * (1 - habituation)
    suspend_task(driver, noticed_at, suspension, time)
    if alert != REMINDER:
        driver.braking.primed_until = noticed_at + PRIMED_TIME
        hear_request(driver, noticed_at, time)
