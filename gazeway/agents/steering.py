"""Two-point steering with intermittent, noisy corrections. Nothing is corrected while the eyes are off the road."""

from gazeway.agents.gaze import look_at_road
from gazeway.agents.parameters import Parameters
from gazeway.agents.situation import Situation
from gazeway.agents.state import Limbs
from gazeway.core.kernel import kernel
from gazeway.core.maths import clip, wander
from gazeway.core.random import noise
from gazeway.core.time import STEP, TICK
from gazeway.data.areas import is_road
from gazeway.sim.cars import EGO
from gazeway.sim.chassis import wheel_for

WALKING_PACE = 2.0  # m/s; below it the driver steers as at this speed
NEAREST_FAR_POINT = 4.0  # m
WIDEST_ANGLE = 0.7  # rad to the far point, as when pulling out from a standstill
AIM_SHARE = 0.8  # of the preview, in which the aim crosses a lane
FELT_AHEAD = 0.5  # s of sideways motion that add to the offset felt with the eyes away
NOISY_FROM = 20.0  # m/s; below it the error of a correction shrinks with the speed


@kernel
def two_point_yaw_rate(offset: float, heading: float, speed: float, preview: float, params: Parameters) -> float:
    """rad/s = k_near θ_near + k_far θ_far, for an aim `offset` metres to the left (Salvucci and Gray 2004)."""
    near_angle = offset / params.near_point - heading
    far_angle = clip(offset / max(speed * preview, NEAREST_FAR_POINT), -WIDEST_ANGLE, WIDEST_ANGLE) - heading
    return params.near_gain * near_angle + params.far_gain / preview * far_angle


@kernel
def steer(situation: Situation) -> None:
    """Move the aim towards the wanted place in the lane, and correct the wheel once the error has added up."""
    driver = situation.driver
    params = situation.params
    chassis = situation.chassis
    steering = driver.steering
    limbs = driver.limbs
    ego = situation.cars[EGO]
    tension = 1 + params.load_steering * driver.strain
    _move_aim(situation, tension)
    if not is_road(driver.eyes.area):
        limbs.wheel_goal += (steering.neutral - limbs.wheel_goal) * (STEP / params.correction_time)
        if abs(ego.y + FELT_AHEAD * ego.lateral_speed - steering.aim) > params.felt_drift:
            time = situation.clock.time
            look_at_road(driver.gaze, time + params.look_delay, params.reminded_look, time)
        return

    speed = max(chassis.speed, WALKING_PACE)
    yaw_rate = two_point_yaw_rate(steering.aim - ego.y, chassis.heading, speed, steering.preview, params)
    hardest = (
        params.hardest_swerve
        if driver.lane_change.evading
        else min(params.hardest_swerve, params.calm_yaw_rate * speed)
    )
    lateral_acceleration = clip(yaw_rate * speed, -hardest, hardest)
    wheel = wheel_for(chassis.road_curvature + lateral_acceleration / speed**2, speed)
    wheel_per_acceleration = wheel_for(1e-6, speed) / (1e-6 * speed**2)
    error = (wheel - limbs.wheel_goal) / wheel_per_acceleration
    steering.evidence += error * STEP
    if abs(steering.evidence) * tension > params.correction_threshold:
        steering.evidence = 0.0
        spread = driver.traits.steering_noise * tension * min(speed / NOISY_FROM, 1.0) ** 2 + params.motor_noise * abs(
            error
        )
        slip = spread * noise(steering.stream) * wheel_per_acceleration
        limbs.wheel_goal = wheel + slip
        steering.neutral = wheel_for(chassis.road_curvature, speed) + slip


@kernel
def _move_aim(situation: Situation, tension: float) -> None:
    driver = situation.driver
    steering = driver.steering
    lane_width = situation.road.lane_width
    share = STEP / situation.params.wander_time * min(situation.chassis.speed / WALKING_PACE, 1.0)
    steering.wander = wander(steering.stream, steering.wander, driver.traits.lane_wander / tension, share)
    offset = driver.conflict.nudge if driver.conflict.nudge != 0 else steering.wander
    stride = lane_width * STEP / (AIM_SHARE * steering.preview)
    steering.aim += clip(steering.lane * lane_width + offset - steering.aim, -stride, stride)


@kernel
def turn_wheel(limbs: Limbs, params: Parameters) -> None:
    limbs.wheel += (limbs.wheel_goal - limbs.wheel) * (TICK / params.arm_lag)
