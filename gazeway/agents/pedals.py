"""The right foot: routine following of the believed lead, and whatever braking the accumulators call for."""

from gazeway.agents.belief import believed_gap
from gazeway.agents.parameters import Parameters
from gazeway.agents.population import delay
from gazeway.agents.state import Belief, Driver, Foot
from gazeway.core.kernel import kernel
from gazeway.core.maths import clip, wander
from gazeway.core.records import Row
from gazeway.core.time import STEP, TICK
from gazeway.sim.cars import EGO, NOBODY, Car, Control
from gazeway.sim.chassis import DRAG, FULL_BRAKE, FULL_THROTTLE
from gazeway.sim.events import Clock, Event, log
from gazeway.sim.idm import free_road, interaction_term

MAX_ACCELERATION = 1.3  # m/s²
ROUTINE_BRAKING = 2.5  # m/s²; anything harder comes from the accumulators
WAITING_BRAKING = 6.0  # m/s², except to keep room before an obstacle while waiting for a gap
HARD_BRAKING = 3.0  # m/s²
BRAKE_FROM = 0.9  # m/s² of wished slowing at which the foot changes pedal
SMALLEST_ADJUSTMENT = 0.12  # m/s²: the foot rests until its error is larger
UNSTEADY_TIME = 8.0  # s
THROTTLE_LAG = 0.35  # s
BRAKE_LAG = 0.18  # s


@kernel
def choose_acceleration(
    driver: Driver, params: Parameters, beliefs: Row[Belief], cars: Row[Car], set_speed: float, time: float
) -> None:
    ego = cars[EGO]
    limbs = driver.limbs
    share = max(free_road(ego.speed, set_speed * driver.traits.haste), -DRAG / MAX_ACCELERATION)
    if driver.lead != NOBODY:
        belief = beliefs[driver.lead]
        gap = believed_gap(belief, cars[driver.lead], ego)
        share = min(share, 1 - interaction_term(ego.speed, gap, belief.speed, driver.traits.headway, MAX_ACCELERATION))
    limbs.unsteadiness = wander(driver.stream, limbs.unsteadiness, params.pedal_noise, STEP / UNSTEADY_TIME)
    limit = WAITING_BRAKING if driver.lane_change.forced and driver.lane_change.refused else ROUTINE_BRAKING
    routine = max(MAX_ACCELERATION * share + limbs.unsteadiness * min(ego.speed * 0.1, 1.0), -limit)
    if abs(routine - limbs.target_acceleration) > SMALLEST_ADJUSTMENT:
        limbs.target_acceleration = routine
    if ego.control == Control.PROFILE:  # the recording is this driver's routine
        limbs.target_acceleration = max(ego.acceleration, 0.0)
    if driver.braking.deceleration > 0:
        limbs.target_acceleration = min(limbs.target_acceleration, -driver.braking.deceleration)
    if limbs.foot == Foot.ON_THROTTLE and limbs.target_acceleration < -BRAKE_FROM:
        limbs.foot = Foot.LIFTING
        limbs.foot_due = time + delay(driver, params, params.foot_time / 3)
    elif limbs.foot == Foot.ON_BRAKE and limbs.target_acceleration > -DRAG / 2:
        limbs.foot = Foot.ON_THROTTLE


@kernel
def work_pedals(driver: Driver, params: Parameters, resting: bool, clock: Clock) -> None:
    """One tick of the foot. Under cruise control it is `resting`, off the accelerator."""
    limbs = driver.limbs
    if limbs.foot == Foot.LIFTING and clock.time >= limbs.foot_due:
        limbs.foot = Foot.CROSSING
        limbs.foot_due = clock.time + delay(driver, params, params.foot_time * 2 / 3)
        log(clock, Event.RELEASE)
    elif limbs.foot == Foot.CROSSING and clock.time >= limbs.foot_due:
        limbs.foot = Foot.ON_BRAKE
        log(clock, Event.BRAKE)
    throttle = clip((limbs.target_acceleration + DRAG) * (1 / FULL_THROTTLE), 0.0, 1.0)
    brake = clip((-limbs.target_acceleration - DRAG) * (1 / FULL_BRAKE), 0.01, 1.0)
    on_throttle = limbs.foot in (Foot.ON_THROTTLE, Foot.LIFTING) and not resting
    limbs.throttle = limbs.throttle + (throttle - limbs.throttle) * (TICK / THROTTLE_LAG) if on_throttle else 0.0
    limbs.brake = limbs.brake + (brake - limbs.brake) * (TICK / BRAKE_LAG) if limbs.foot == Foot.ON_BRAKE else 0.0
    was_hard = limbs.hard
    limbs.hard = limbs.brake * FULL_BRAKE + DRAG >= HARD_BRAKING
    if limbs.hard and not was_hard:
        log(clock, Event.HARD_BRAKE)
