"""Keeping a speed by feel. The feel drifts, and more so while the mind or the eyes are elsewhere."""

from gazeway.agents.load import is_suspended
from gazeway.agents.parameters import Parameters
from gazeway.agents.state import Driver, SideTask
from gazeway.core.kernel import kernel
from gazeway.core.maths import clip, wander

WORST_MISJUDGEMENT = 0.2  # of the speed; more would be plain from the traffic and the engine
PROPORTIONAL_UP_TO = 20.0  # m/s; above it the error stays the same in m/s


@kernel
def judge_speed(driver: Driver, params: Parameters, speed: float, time: float, elapsed: float) -> None:
    """Update the share by which the speed that the driver settles for exceeds the one that they want.

    A driver with the phone slows on purpose. One under load underrates the speed, and so goes faster.
    """
    limbs = driver.limbs
    has_phone = driver.side_task == SideTask.PHONE and not is_suspended(driver, time)
    neglect = 1 + params.load_neglect * driver.strain + params.phone_neglect * has_phone
    spread = driver.traits.speed_wander * neglect * driver.form
    limbs.speed_error = wander(limbs.stream, limbs.speed_error, spread, elapsed / params.speed_wander_time)
    bias = params.load_speeding * driver.strain - params.phone_slowing * has_phone
    limbs.speed_excess = clip(bias + limbs.speed_error, -WORST_MISJUDGEMENT, WORST_MISJUDGEMENT)
    limbs.speed_excess *= PROPORTIONAL_UP_TO / max(speed, PROPORTIONAL_UP_TO)
