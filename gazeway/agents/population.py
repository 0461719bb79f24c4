"""Drawing a person from the population, and the delays that are theirs."""

import math

from gazeway.agents.parameters import Parameters
from gazeway.agents.state import Driver, Traits
from gazeway.core.kernel import kernel
from gazeway.core.maths import varied
from gazeway.core.random import Stream, normal, uniform
from gazeway.sim.chassis import FULL_BRAKE

MOST_SUSCEPTIBLE = 3.0


@kernel
def _trait(stream: Stream, median: float, spread: float) -> float:
    return median * math.exp(spread * normal(stream))


@kernel
def draw_traits(traits: Traits, model: Parameters, stream: Stream) -> None:
    traits.engagement = uniform(stream)
    traits.scan_width = _trait(stream, model.scan_width, model.scan_width_spread)
    traits.fixation_time = _trait(stream, model.fixation_time, model.fixation_time_spread)
    traits.blink_interval = _trait(stream, model.blink_interval, model.blink_interval_spread)
    traits.head_share = min(_trait(stream, model.head_share, model.head_share_spread), 1.0)
    traits.check_habit = min(_trait(stream, model.check_habit, model.check_habit_spread), 1.0)
    traits.looming_threshold = _trait(stream, model.looming_threshold, model.looming_threshold_spread)
    traits.max_braking = min(_trait(stream, model.max_braking, model.max_braking_spread), FULL_BRAKE)
    traits.headway = _trait(stream, model.headway, model.headway_spread)
    traits.haste = _trait(stream, model.haste, model.haste_spread)
    traits.lane_wander = _trait(stream, model.lane_wander, model.lane_wander_spread)
    traits.steering_noise = _trait(stream, model.steering_noise, model.steering_noise_spread)
    traits.accepted_ttc = _trait(stream, model.accepted_ttc, model.accepted_ttc_spread)
    traits.swerve_share = _trait(stream, model.swerve_share, model.swerve_share_spread)
    traits.slowness = _trait(stream, model.slowness, model.slowness_spread)
    traits.susceptibility = min(_trait(stream, model.susceptibility, model.susceptibility_spread), MOST_SUSCEPTIBLE)
    traits.trust = _trait(stream, model.trust, model.trust_spread)
    traits.scan_height = _trait(stream, model.scan_height, model.scan_height_spread)


@kernel
def delay(driver: Driver, model: Parameters, median: float) -> float:
    """Seconds that this driver takes, this time, for what takes the population `median` seconds."""
    return varied(driver.stream, median * driver.traits.slowness, model.delay_spread)
