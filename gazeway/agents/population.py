"""Drawing a person from the population, and the delays that are theirs."""

import math

from gazeway.agents.parameters import Parameters
from gazeway.agents.state import Driver, Traits
from gazeway.core.kernel import kernel
from gazeway.core.maths import varied, wander
from gazeway.core.random import Stream, noise, normal, uniform
from gazeway.sim.chassis import DRAG, FULL_BRAKE

MOST_SUSCEPTIBLE = 3.0
LOGISTIC_SD = math.pi / math.sqrt(3)
RAREST = 0.005  # added to both sides of a quantile, so that its odds are bounded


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
    slowest = params.looming_threshold * math.exp(params.looming_threshold_spread * params.slowest_braker)
    traits.looming_threshold = min(_trait(stream, params.looming_threshold, params.looming_threshold_spread), slowest)
    traits.max_braking = min(_trait(stream, params.max_braking, params.max_braking_spread), FULL_BRAKE + DRAG)
    traits.headway = _trait(stream, params.headway, params.headway_spread)
    traits.haste = _trait(stream, params.haste, params.haste_spread)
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
    _draw_control_traits(traits, params, stream)
    odds = (1 - traits.engagement + RAREST) / (traits.engagement + RAREST)
    traits.absorption = odds ** (params.absorption_variation / LOGISTIC_SD)  # so it ranks drivers as gaze models do
    traits.occlusion_time = _trait(stream, params.occlusion_time, params.occlusion_time_spread)
    traits.road_time = _trait(stream, params.road_time, params.road_time_spread)
    traits.clumsiness = _trait(stream, params.clumsiness, params.clumsiness_spread)


@kernel
def _related(stream: Stream, common: float, correlation: float) -> float:
    """A standard normal draw that has this `correlation` with `common`."""
    return correlation * common + math.sqrt(1 - correlation**2) * noise(stream)


@kernel
def _draw_control_traits(traits: Traits, params: Parameters, stream: Stream) -> None:
    """Who steers roughly also steers sharply, and tends to be loose with lane and speed."""
    roughness = noise(stream)
    lane = _related(stream, roughness, params.lane_correlation)
    speed = _related(stream, roughness, params.speed_correlation)
    traits.steering_noise = params.steering_noise * math.exp(params.steering_noise_spread * roughness)
    traits.steering_gain = params.steering_gain * math.exp(params.steering_gain_spread * roughness)
    traits.lane_wander = params.lane_wander * math.exp(params.lane_wander_spread * lane)
    traits.speed_wander = params.speed_wander * math.exp(params.speed_wander_spread * speed)


@kernel
def vary_form(driver: Driver, params: Parameters, elapsed: float) -> None:
    """Nobody drives equally well all the time."""
    logarithm = wander(driver.steering.stream, math.log(driver.form), params.form_variation, elapsed / params.form_time)
    driver.form = math.exp(logarithm)


@kernel
def delay(stream: Stream, driver: Driver, params: Parameters, median: float) -> float:
    """Seconds that this driver takes, this time, for what takes the population `median` seconds."""
    return varied(stream, median * driver.traits.slowness, params.delay_spread)
