"""Input from outside the simulation: a monitor's alerts, and a caller's hands and feet in the driver's place."""

from gazeway.agents.alerts import hear_alert
from gazeway.agents.state import ON_BRAKE, ON_THROTTLE
from gazeway.agents.takeover import hand_over, take_control
from gazeway.core.kernel import kernel
from gazeway.core.records import Array
from gazeway.core.time import STEP
from gazeway.data.alerts import LANE_CHANGE_WARNING, MINIMAL_RISK_STOP
from gazeway.data.sensors import AUTOMATED, MANUAL
from gazeway.engine.outcomes import count_alert, in_conflict
from gazeway.engine.state import ENGAGE_ACTION, PEDAL_ACTION, STEER_ACTION, Episode, Setup
from gazeway.sim.chassis import wheel_for
from gazeway.sim.events import BRAKE, RESUME, log

FULL_STEER = 6.0  # m/s² sideways
OVERRIDE = 0.1  # of the wheel's or a pedal's travel takes over from the automation


@kernel
def deliver_alert(episode: Episode, setup: Setup, alert: int) -> None:
    outcome, driver, time = episode.outcome, episode.driver, episode.clock.time
    count_alert(outcome, alert, episode.clock)
    episode.automation.stopping = alert == MINIMAL_RISK_STOP
    if alert == LANE_CHANGE_WARNING:
        driver.lane_change.held_until = time + STEP / 2
    if outcome.alert_began:
        hear_alert(driver, setup.model, alert, in_conflict(outcome, episode.scene.ttc, time), time)


@kernel
def take_given_controls(episode: Episode, action: Array) -> None:
    driver, automation, clock = episode.driver, episode.automation, episode.clock
    steer, pedal, limbs = action[STEER_ACTION], action[PEDAL_ACTION], driver.limbs
    overriding = abs(pedal) > OVERRIDE or (automation.mode == AUTOMATED and abs(steer) > OVERRIDE)
    if automation.mode != MANUAL and overriding:
        take_control(driver, automation, clock)
    elif automation.mode == MANUAL and automation.offered != MANUAL and action[ENGAGE_ACTION] > 0:
        hand_over(driver, automation, automation.offered)
        log(clock, RESUME)
    if pedal < 0 and limbs.foot != ON_BRAKE:
        log(clock, BRAKE)
    limbs.foot = ON_BRAKE if pedal < 0 else ON_THROTTLE
    limbs.throttle, limbs.brake = max(pedal, 0.0), max(-pedal, 0.0)
    limbs.wheel_goal = wheel_for(steer * FULL_STEER / max(episode.chassis.speed, 6.0) ** 2, episode.chassis.speed)
