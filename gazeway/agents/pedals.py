"""The right foot: it takes time to change pedal, and follows its target with a lag and a tremor."""

from gazeway.agents.parameters import Parameters
from gazeway.agents.population import delay
from gazeway.agents.state import Driver, Foot, Limbs
from gazeway.core.kernel import kernel
from gazeway.core.maths import clip, wander
from gazeway.core.time import STEP, TICK
from gazeway.sim.chassis import DRAG, FULL_BRAKE, FULL_THROTTLE
from gazeway.sim.events import Clock, Event, log

HARD_BRAKING = 3.0  # m/s², from which the event `hard_brake` is logged
LIFTING_SHARE = 1 / 3  # of the foot's time passes before it leaves the accelerator
TOUCH = 0.01  # of the brake's travel, with the foot resting on it
UNSTEADY_FROM = 10.0  # m/s; below it the foot's error shrinks, so that a standing car stands


@kernel
def aim_foot(driver: Driver, params: Parameters, speed: float, time: float) -> None:
    """Turn `target_acceleration` into a pedal and a position on it."""
    limbs = driver.limbs
    target = limbs.target_acceleration
    if target < -DRAG:
        limbs.brake_error = wander(limbs.stream, limbs.brake_error, params.brake_noise, STEP / params.brake_noise_time)
        limbs.brake_goal = clip(
            min((-target - DRAG) / FULL_BRAKE, 1 - params.brake_noise) * (1 + limbs.brake_error), TOUCH, 1.0
        )
        limbs.throttle_goal = 0.0
        if limbs.foot == Foot.ON_THROTTLE:
            limbs.foot = Foot.LIFTING
            limbs.foot_due = time + delay(limbs.stream, driver, params, params.foot_time * LIFTING_SHARE)
        return
    limbs.throttle_error = wander(
        limbs.stream, limbs.throttle_error, params.pedal_noise, STEP / params.pedal_noise_time
    )
    throttle = clip((target + DRAG + limbs.throttle_error * min(speed / UNSTEADY_FROM, 1.0)) / FULL_THROTTLE, 0.0, 1.0)
    if abs(throttle - limbs.throttle_goal) * FULL_THROTTLE > params.smallest_adjustment or target == -DRAG:
        limbs.throttle_goal = throttle
    limbs.brake_goal = TOUCH
    if limbs.foot == Foot.ON_BRAKE and target > -DRAG / 2:
        limbs.foot = Foot.ON_THROTTLE


@kernel
def work_pedals(driver: Driver, params: Parameters, resting: bool, clock: Clock) -> None:
    """One tick of the foot. Under cruise control it is `resting`, off the accelerator."""
    limbs = driver.limbs
    if limbs.foot == Foot.LIFTING and clock.time >= limbs.foot_due:
        limbs.foot = Foot.CROSSING
        limbs.foot_due = clock.time + delay(limbs.stream, driver, params, params.foot_time * (1 - LIFTING_SHARE))
        log(clock, Event.RELEASE)
    elif limbs.foot == Foot.CROSSING and clock.time >= limbs.foot_due:
        limbs.foot = Foot.ON_BRAKE
        log(clock, Event.BRAKE)
    if limbs.foot == Foot.ON_BRAKE:
        limbs.throttle = 0.0
        limbs.brake += (limbs.brake_goal - limbs.brake) * (TICK / params.brake_lag)
    elif resting or limbs.foot == Foot.CROSSING:
        limbs.throttle = limbs.brake = 0.0
    else:
        limbs.throttle += (limbs.throttle_goal - limbs.throttle) * (TICK / params.throttle_lag)
        limbs.brake = 0.0


@kernel
def note_hard_braking(limbs: Limbs, clock: Clock) -> None:
    was_hard = limbs.hard
    limbs.hard = limbs.brake * FULL_BRAKE + DRAG >= HARD_BRAKING
    if limbs.hard and not was_hard:
        log(clock, Event.HARD_BRAKE)
