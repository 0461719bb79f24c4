"""How the driver answers a monitor's alerts. The habituation to alerts without cause is assumed."""

from gazeway.agents.gaze import check, look_at_road
from gazeway.agents.load import active_task, suspend_task
from gazeway.agents.parameters import Parameters
from gazeway.agents.population import delay
from gazeway.agents.situation import Situation
from gazeway.agents.state import LaneChangePhase, SideTask
from gazeway.agents.takeover import hear_request
from gazeway.core.kernel import kernel, rare_kernel
from gazeway.core.maths import varied
from gazeway.core.random import uniform
from gazeway.core.time import STEP
from gazeway.data.alerts import LANE_CHANGE_WARNING, REMINDER
from gazeway.data.areas import LEFT_MIRROR, RIGHT_MIRROR

URGENT_SUSPENSION = 2.0  # times that of a reminder


@kernel
def settled_habituation(params: Parameters) -> float:
    """Where dh/dt = rate · gain · (1 - h) - h / τ comes to rest at the past rate of alerts."""
    pressure = params.past_alerts_per_hour / 3600 * params.habituation * params.habituation_time
    return pressure / (1 + pressure)


@kernel
def answer_alerts(situation: Situation) -> None:
    """With habituation h, a learner answers sooner. Others ignore a share h of alerts, and are slower with the rest.

    Both return to the side task sooner.
    """
    alerts = situation.driver.alerts
    alerts.habituation *= 1 - STEP / situation.params.habituation_time
    if alerts.began:
        _answer_new_alert(situation)


@rare_kernel
def _answer_new_alert(situation: Situation) -> None:
    driver = situation.driver
    params = situation.params
    alerts = driver.alerts
    time = situation.clock.time
    habituation = alerts.habituation
    if not alerts.has_cause:
        alerts.habituation += params.habituation * (1 - habituation)
    if time >= alerts.heard_at + params.same_alert:
        alerts.heed = uniform(alerts.stream)
    alerts.heard_at = time
    if alerts.heed < habituation and not driver.traits.learns:
        return

    if active_task(driver, time) == SideTask.PHONE:  # some look up at once, and some finish the word
        reaction = varied(alerts.stream, params.look_up_time * driver.traits.slowness, params.look_up_variation)
    else:
        reaction = delay(alerts.stream, driver, params, params.notice_time)
    if driver.traits.learns:
        reaction /= 1 + params.learnt_haste * habituation
    else:
        reaction *= 1 + params.habituated_delay * habituation
    noticed_at = time + reaction
    if alerts.action == LANE_CHANGE_WARNING:
        if driver.lane_change.phase != LaneChangePhase.KEEPING:
            mirror = LEFT_MIRROR if driver.lane_change.side > 0 else RIGHT_MIRROR
            check(driver.gaze, mirror, noticed_at, params.check_time)
        return
    look_at_road(driver.gaze, noticed_at, params.reminded_look, time)
    suspension = params.suspension_time * (1.0 if alerts.action == REMINDER else URGENT_SUSPENSION) * (1 - habituation)
    suspend_task(driver, noticed_at, suspension, time)
    if alerts.action != REMINDER:
        driver.braking.primed_until = noticed_at + params.primed_time
        hear_request(driver, params, noticed_at, time)
