"""How the driver answers a monitor's alerts. The dulling by alerts without cause is assumed."""

from gazeway.agents.gaze import check, look_at_road
from gazeway.agents.load import suspend_task
from gazeway.agents.parameters import Parameters
from gazeway.agents.population import delay
from gazeway.agents.state import KEEPING, Driver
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
def settled_habituation(model: Parameters) -> float:
    """Where dh/dt = rate * gain * (1 - h) - h / τ comes to rest at the past rate of alerts."""
    pressure = model.past_alerts_per_hour / 3600 * model.habituation * model.habituation_time
    return pressure / (1 + pressure)


@kernel
def recover(driver: Driver, model: Parameters) -> None:
    driver.habituation *= 1 - STEP / model.habituation_time


@kernel
def hear_alert(driver: Driver, model: Parameters, alert: int, with_cause: bool, time: float) -> None:
    """A dulled driver ignores a share h of alerts, and is slower by a factor 1 + 2h with the rest."""
    dulled = driver.habituation
    if not with_cause:
        driver.habituation += model.habituation * (1 - dulled)
    if time >= driver.alerted_at + SAME_ALERT:
        driver.heed = uniform(driver.stream)
    driver.alerted_at = time
    if driver.heed < dulled:
        return
    noticed_at = time + delay(driver, model, model.notice_time) * (1 + 2 * dulled)
    if alert == LANE_CHANGE_WARNING:
        if driver.lane_change.phase != KEEPING:
            check(driver.gaze, LEFT_MIRROR if driver.lane_change.side > 0 else RIGHT_MIRROR, noticed_at, 0.8)
        return
    look_at_road(driver.gaze, noticed_at, REMINDED_LOOK, time)
    suspension = model.suspension_time * (1 if alert == REMINDER else 2) * (1 - dulled)
    suspend_task(driver, noticed_at, suspension, time)
    if alert != REMINDER:
        driver.braking.primed_until = noticed_at + PRIMED_TIME
        hear_request(driver, noticed_at, time)
