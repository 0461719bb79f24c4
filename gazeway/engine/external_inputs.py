"""Input from outside the simulation: a monitor's alerts, and a caller's hands and feet in the driver's place."""

from gazeway.agents.state import Foot
from gazeway.agents.takeover import hand_over, take_control
from gazeway.core.kernel import kernel
from gazeway.core.records import Array
from gazeway.core.time import STEP
from gazeway.data.alerts import LANE_CHANGE_WARNING, MINIMAL_RISK_STOP
from gazeway.data.sensors import AutomationMode
from gazeway.engine.outcomes import count_alert, in_conflict
from gazeway.engine.state import ActionColumn, Episode, Setup
from gazeway.sim.chassis import wheel_for
from gazeway.sim.events import Event, log

FULL_STEER = 6.0  # m/s² sideways
OVERRIDE = 0.1  # of the wheel's or a pedal's travel takes over from the automation


@kernel
def deliver_alert(episode: Episode, alert: int) -> None:
    outcome = episode.outcome
    driver = episode.driver
    time = episode.clock.time
    count_alert(outcome, alert, episode.clock)
    episode.automation.stopping = alert == MINIMAL_RISK_STOP
    if alert == LANE_CHANGE_WARNING:
        driver.lane_change.held_until = time + STEP / 2
    driver.alerts.action = alert
    driver.alerts.began = outcome.alert_began
    driver.alerts.has_cause = in_conflict(outcome, episode.scene.ttc, time)


@kernel
def take_given_controls(episode: Episode, setup: Setup, action: Array) -> None:
    driver = episode.driver
    automation = episode.automation
    clock = episode.clock
    steer = action[ActionColumn.STEER]
    pedal = action[ActionColumn.PEDAL]
    limbs = driver.limbs
    overriding = abs(pedal) > OVERRIDE or (automation.mode == AutomationMode.AUTOMATED and abs(steer) > OVERRIDE)
    if automation.mode != AutomationMode.MANUAL and overriding:
        take_control(driver, setup.params, automation, clock)
    elif (
        automation.mode == AutomationMode.MANUAL
        and automation.offered != AutomationMode.MANUAL
        and action[ActionColumn.ENGAGE] > 0
    ):
        hand_over(driver, automation, automation.offered)
        log(clock, Event.RESUME)
    if pedal < 0 and limbs.foot != Foot.ON_BRAKE:
        log(clock, Event.BRAKE)
    limbs.foot = Foot.ON_BRAKE if pedal < 0 else Foot.ON_THROTTLE
    limbs.throttle = max(pedal, 0.0)
    limbs.brake = max(-pedal, 0.0)
    chassis = episode.chassis
    limbs.wheel_goal = wheel_for(
        steer * FULL_STEER / max(chassis.speed, 6.0) ** 2, chassis.speed, chassis.steering_ratio
    )
