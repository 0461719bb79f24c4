"""Drawing a person from the population, and the delays that are theirs."""

import math

from gazeway.agents.parameters import Parameters
from gazeway.agents.state import Driver, Traits
from gazeway.core.kernel import kernel
from gazeway.core.maths import varied
from gazeway.core.random import Stream, normal, uniform
from gazeway.sim.chassis import DRAG, FULL_BRAKE

MOST_SUSCEPTIBLE = 3.0


@kernel
def _trait(stream: Stream, median: float, spread: float) -> float:
    return median * math.exp(spread * normal(stream))


@kernel
def draw_traits(traits: Traits, params: Parameters, stream: Stream) -> None:
    traits.engagement = uniform(stream)
    traits.scan_width = _trait(stream, params.scan_width, params.scan_width_spread)
    traits.fixation_time = _trait(stream, params.fixation_time, params.fixation_time_spread)
    traits.blink_interval = _trait(stream, params.blink_interval, params.blink_interval_spread)
    traits.head_share = min(_trait(stream, params.head_share, params.head_share_spread), 1.0)
    traits.check_habit = min(_trait(stream, params.check_habit, params.check_habit_spread), 1.0)
    traits.looming_threshold = _trait(stream, params.looming_threshold, params.looming_threshold_spread)
    traits.max_braking = min(_trait(stream, params.max_braking, params.max_braking_spread), FULL_BRAKE + DRAG)
    traits.headway = _trait(stream, params.headway, params.headway_spread)
    traits.haste = _trait(stream, params.haste, params.haste_spread)
    traits.lane_wander = _trait(stream, params.lane_wander, params.lane_wander_spread)
    traits.steering_noise = _trait(stream, params.steering_noise, params.steering_noise_spread)
    traits.accepted_ttc = _trait(stream, params.accepted_ttc, params.accepted_ttc_spread)
    traits.swerve_share = _trait(stream, params.swerve_share, params.swerve_share_spread)
    traits.slowness = _trait(stream, params.slowness, params.slowness_spread)
    traits.susceptibility = min(_trait(stream, params.susceptibility, params.susceptibility_spread), MOST_SUSCEPTIBLE)
    traits.trust = _trait(stream, params.trust, params.trust_spread)
    traits.scan_height = _trait(stream, params.scan_height, params.scan_height_spread)
    traits.comfortable_braking = _trait(stream, params.comfortable_braking, params.comfortable_braking_spread)
    traits.anticipation = _trait(stream, params.anticipation, params.anticipation_spread)
    traits.tolerance = _trait(stream, params.tolerance, params.tolerance_spread)
    traits.swerve_threshold = _trait(stream, params.swerve_threshold, params.swerve_threshold_spread)
    traits.learns = uniform(stream) < params.learners


@kernel
def delay(stream: Stream, driver: Driver, params: Parameters, median: float) -> float:
    """Seconds that this driver takes, this time, for what takes the population `median` seconds."""
    return varied(stream, median * driver.traits.slowness, params.delay_spread)
