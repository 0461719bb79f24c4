"""Input from outside the simulation: a monitor's alerts, and a caller's hands and feet in the driver's place."""

from gazeway.agents.state import Foot
from gazeway.agents.takeover import hand_over, take_control
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Row
from gazeway.core.time import STEP
from gazeway.data.alerts import EMERGENCY_BRAKING, LANE_CHANGE_WARNING, MINIMAL_RISK_STOP, NO_ALERT, REMINDER, URGENT
from gazeway.data.sensors import AutomationMode
from gazeway.engine.outcomes import CONFLICT_TTC, CRAWL, DETENTION, count_alert, count_intervention, in_conflict
from gazeway.engine.state import ActionColumn, Episode, Setup
from gazeway.sim.automation import EMERGENCY_DECELERATION, MINIMAL_RISK_BRAKING
from gazeway.sim.cars import EGO, NOBODY, Car, is_present
from gazeway.sim.chassis import wheel_for
from gazeway.sim.events import Event, log

FULL_STEER = 6.0  # m/s² sideways
OVERRIDE = 0.1  # of the wheel's or a pedal's travel takes over from the automation

# What gives an intervention cause. All are assumed, and generous, so that only plainly needless ones count as such.
UNRESPONSIVE = 6.0  # s since the last look at the road
NEAR_GAP = 20.0  # m to a vehicle in the lane that the driver indicates for
NEAR_TTC = 6.0  # s to it


@kernel
def deliver_alert(episode: Episode, cars: Row[Car], alert: int) -> None:
    """Count the monitor's action, carry it out, and let the driver hear it."""
    outcome = episode.outcome
    driver = episode.driver
    automation = episode.automation
    clock = episode.clock
    ego = cars[EGO]
    previous = outcome.alert
    count_alert(outcome, alert, clock)
    driver.alerts.action = alert
    driver.alerts.began = outcome.alert_began
    driver.alerts.has_cause = in_conflict(outcome, episode.scene.ttc, clock.time)
    automation.stopping = False
    automation.ordered_braking = 0.0
    outcome.intervening = outcome.needless_intervention_began = False
    if alert in (NO_ALERT, REMINDER, URGENT):
        return

    if alert == LANE_CHANGE_WARNING:
        driver.lane_change.held_until = clock.time + STEP / 2
        side = driver.lane_change.side
        has_cause = side != 0 and lane_is_taken(cars, ego.lane + side, NEAR_GAP, NEAR_TTC)
    elif alert == MINIMAL_RISK_STOP:
        automation.stopping = True
        automation.ordered_braking = MINIMAL_RISK_BRAKING
        has_cause = _has_cause_to_brake(episode, cars)
    elif alert == EMERGENCY_BRAKING:
        automation.ordered_braking = EMERGENCY_DECELERATION
        has_cause = _has_cause_to_brake(episode, cars)
    else:
        raise NotImplementedError("An Alert has no branch in engine/external_inputs.py.")
    is_unresponsive = automation.stopping and clock.time - max(outcome.road_seen_at, 0.0) >= UNRESPONSIVE
    count_intervention(outcome, outcome.alert_began or alert != previous, has_cause or is_unresponsive, ego.speed)
    if not has_cause:
        outcome.detained_until = clock.time + DETENTION


@kernel
def lane_is_taken(cars: Row[Car], lane: int, gap: float, ttc: float) -> bool:
    """Whether something in `lane` is within `gap` metres of the driver's car, or will be within `ttc` seconds."""
    ego = cars[EGO]
    taken = False
    for slot in range(1, len(cars)):
        car = cars[slot]
        closing = ego.speed - car.speed if car.s > ego.s else car.speed - ego.speed
        taken |= is_present(car) and car.lane == lane and car.gap < gap + ttc * max(closing, 0.0)
    return taken


@kernel
def _has_cause_to_brake(episode: Episode, cars: Row[Car]) -> bool:
    """A moving car in a hazard, or closing on its lead. A follower gives none, since braking brings that on."""
    ego = cars[EGO]
    lead = episode.scene.lead
    is_closing = lead != NOBODY and cars[lead].gap < CONFLICT_TTC * (ego.speed - cars[lead].speed)
    return is_closing or (ego.speed > CRAWL and episode.clock.time < episode.outcome.hazard_until)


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
