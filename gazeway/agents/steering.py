"""Two-point steering with intermittent, noisy corrections. Nothing is corrected while the eyes are off the road."""

from gazeway.agents.gaze import look_at_road
from gazeway.agents.parameters import Parameters
from gazeway.agents.state import Driver, Limbs
from gazeway.core.kernel import kernel
from gazeway.core.maths import clip, wander
from gazeway.core.random import noise
from gazeway.core.time import STEP, TICK
from gazeway.data.areas import is_road
from gazeway.sim.cars import Car
from gazeway.sim.chassis import Chassis, wheel_for
from gazeway.sim.road import Road

NEAR_POINT = 10.0  # m
CALM_PREVIEW = 3.0  # s to the far point; urgency brings it nearer
NEAR_GAIN = 0.1  # 1/s of yaw rate per radian to the near point
FAR_GAIN = 4.2  # the same for the far point, times its preview in seconds
CORRECTION_THRESHOLD = 0.06  # m/s: the accumulated error of lateral acceleration that prompts a correction
CORRECTION_TIME = 0.4  # s over which the last correction is let go once the eyes have left the road
WANDER_TIME = 12.0  # s
ARM_LAG = 0.12  # s
DRIFTING = 0.65  # m off the aim, reached or 0.5 s away, that peripheral vision or the lane markings betray


@kernel
def two_point_yaw_rate(offset: float, heading: float, speed: float, preview: float) -> float:
    """rad/s = k_near θ_near + k_far θ_far, for an aim `offset` metres to the left."""
    near_angle = offset / NEAR_POINT - heading
    far_angle = offset / (speed * preview) - heading
    return NEAR_GAIN * near_angle + FAR_GAIN / preview * far_angle


@kernel
def steer(driver: Driver, params: Parameters, ego: Car, chassis: Chassis, road: Road, time: float) -> None:
    steering = driver.steering
    limbs = driver.limbs
    tension = 1 + params.load_steering * driver.strain
    steering.wander = wander(driver.stream, steering.wander, driver.traits.lane_wander / tension, STEP / WANDER_TIME)
    stride = road.lane_width * STEP / (0.8 * steering.preview)
    steering.aim += clip(steering.lane * road.lane_width + steering.wander - steering.aim, -stride, stride)
    if not is_road(driver.eyes.area):
        limbs.wheel_goal += (steering.neutral - limbs.wheel_goal) * (STEP / CORRECTION_TIME)
        if abs(ego.y + 0.5 * ego.lateral_speed - steering.aim) > DRIFTING:
            look_at_road(driver.gaze, time + params.look_delay, 1.5, time)
        return
    speed = max(chassis.speed, 3.0)
    yaw_rate = two_point_yaw_rate(steering.aim - ego.y, chassis.heading, speed, steering.preview)
    wheel = wheel_for(chassis.road_curvature + yaw_rate / speed, speed)
    wheel_per_acceleration = wheel_for(1e-6, speed) / (1e-6 * speed**2)
    error = (wheel - limbs.wheel_goal) / wheel_per_acceleration
    steering.evidence += error * STEP * min(chassis.speed * 0.2, 1.0)
    if abs(steering.evidence) * tension > CORRECTION_THRESHOLD:
        steering.evidence = 0.0
        slip = (driver.traits.steering_noise * tension * min(speed * 0.05, 1.0) + 0.1 * abs(error)) * noise(
            driver.stream
        )
        limbs.wheel_goal = wheel + slip * wheel_per_acceleration
        steering.neutral = wheel_for(chassis.road_curvature, speed) + slip * wheel_per_acceleration


@kernel
def turn_wheel(limbs: Limbs) -> None:
    limbs.wheel += (limbs.wheel_goal - limbs.wheel) * (TICK / ARM_LAG)
