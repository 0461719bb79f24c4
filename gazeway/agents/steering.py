"""Two-point steering with intermittent, noisy corrections. Nothing is corrected while the eyes are off the road."""

import math

from gazeway.agents.gaze import look_at_road
from gazeway.agents.load import holds_phone
from gazeway.agents.parameters import Parameters
from gazeway.agents.situation import Situation
from gazeway.agents.state import LaneChangePhase, Limbs
from gazeway.core.kernel import kernel
from gazeway.core.maths import clip, wander
from gazeway.core.random import noise
from gazeway.core.time import STEP, TICK
from gazeway.data.areas import is_road
from gazeway.sim.cars import EGO
from gazeway.sim.chassis import MAX_WHEEL, wheel_for, wheel_per_curvature

WALKING_PACE = 2.0  # m/s; below it the driver steers as at this speed
NEAREST_FAR_POINT = 4.0  # m
WIDEST_ANGLE = 0.7  # rad to the far point, as when pulling out from a standstill
AIM_SHARE = 0.8  # of the preview, in which the aim crosses a lane
FELT_AHEAD = 0.5  # s of sideways motion that add to the offset felt with the eyes away
WIDEST_WANDER = 0.5  # m; a place further from the centre of the lane never feels good enough
LONGEST_HURRY = 2.0  # s; a longer look away hurries the driver no more
FULL_PACE = 20.0  # m/s, at which lane keeping is fitted


@kernel
def two_point_yaw_rate(offset: float, heading: float, speed: float, preview: float, params: Parameters) -> float:
    """rad/s = k_near θ_near + k_far θ_far, for an aim `offset` metres to the left (Salvucci and Gray 2004)."""
    near_angle = offset / params.near_point - heading
    far_angle = clip(offset / max(speed * preview, NEAREST_FAR_POINT), -WIDEST_ANGLE, WIDEST_ANGLE) - heading
    return params.near_gain * near_angle + params.far_gain / preview * far_angle


@kernel
def pace(speed: float) -> float:
    """0 to 1. A slow car needs more wheel by 1 / v², so errors and haste fade by v², and the wheel stays as calm."""
    return min(speed * (1 / FULL_PACE), 1.0) ** 2


@kernel
def expected_offset(situation: Situation) -> float:
    """Metres to the left of the aim at which the car will shortly be."""
    ego = situation.cars[EGO]
    return ego.y + FELT_AHEAD * ego.lateral_speed - situation.driver.steering.aim


@kernel
def steer(situation: Situation) -> None:
    """Move the aim towards the wanted place in the lane, and correct the wheel once the error has added up."""
    driver = situation.driver
    params = situation.params
    steering = driver.steering
    tension = 1 + params.load_steering * driver.strain
    _move_aim(situation)
    if is_road(driver.eyes.area):
        _correct(situation, tension)
        steering.hurry *= 1 - STEP / params.hurry_time
    else:
        _steer_blind(situation)
        if holds_phone(driver, situation.clock.time):  # what is amiss must be put right before the next glance
            steering.hurry = min(steering.hurry + STEP, LONGEST_HURRY)


@kernel
def _steer_blind(situation: Situation) -> None:
    """The last correction is let go. A drift that is felt draws the eyes back."""
    driver = situation.driver
    params = situation.params
    limbs = driver.limbs
    limbs.wheel_goal += (driver.steering.neutral - limbs.wheel_goal) * (STEP / params.correction_time)
    if abs(expected_offset(situation)) > params.felt_drift:
        time = situation.clock.time
        look_at_road(driver.gaze, time + params.look_delay, params.reminded_look, time)


@kernel
def _wanted_acceleration(situation: Situation, speed: float, tension: float) -> float:
    """m/s² sideways. In the lane, a slight heading is underrated, and load and the phone shorten the preview."""
    driver = situation.driver
    params = situation.params
    steering = driver.steering
    heading = situation.chassis.heading
    preview = steering.preview
    if driver.lane_change.phase != LaneChangePhase.MOVING:
        slight = params.slight_drift * pace(speed) / speed
        heading -= params.heading_neglect * clip(heading, -slight, slight)
        haste = params.catching_up * steering.hurry * driver.traits.clumsiness
        gain = driver.traits.steering_gain * tension * (1 + haste)
        gain = 1 + (gain - 1) * pace(speed)
        preview = max(preview / gain, min(preview, params.shortest_preview))
    yaw_rate = two_point_yaw_rate(steering.aim - situation.cars[EGO].y, heading, speed, preview, params)
    hardest = params.hardest_swerve
    if not driver.lane_change.evading:
        hardest = min(hardest, params.calm_yaw_rate * speed)
    return clip(yaw_rate * speed, -hardest, hardest)


@kernel
def _correct(situation: Situation, tension: float) -> None:
    """Each correction misses a little, and more with one hand. Only what the car then does betrays it."""
    driver = situation.driver
    params = situation.params
    chassis = situation.chassis
    steering = driver.steering
    limbs = driver.limbs
    speed = max(chassis.speed, WALKING_PACE)
    wheel_per_acceleration = wheel_per_curvature(speed, chassis.steering_ratio) / speed**2
    bend = wheel_for(chassis.road_curvature, speed, chassis.steering_ratio)
    wheel = clip(bend + _wanted_acceleration(situation, speed, tension) * wheel_per_acceleration, -MAX_WHEEL, MAX_WHEEL)
    error = (wheel + steering.slip - limbs.wheel_goal) / wheel_per_acceleration
    steering.evidence += error * STEP
    if abs(steering.evidence) * tension <= params.correction_threshold:
        return
    steering.evidence = 0.0
    handicap = params.load_roughness * driver.strain + params.one_hand_noise * holds_phone(driver, situation.clock.time)
    spread = driver.traits.steering_noise * driver.form * (1 + handicap * driver.traits.clumsiness)
    spread = min(spread, params.worst_steering_noise) * pace(speed)
    fresh = (spread + params.motor_noise * abs(error)) * noise(steering.stream) * wheel_per_acceleration
    steering.slip = params.slip_memory * steering.slip + math.sqrt(1 - params.slip_memory**2) * fresh
    limbs.wheel_goal = wheel + steering.slip
    steering.neutral = bend + params.slip_kept * steering.slip


@kernel
def _move_aim(situation: Situation) -> None:
    driver = situation.driver
    steering = driver.steering
    lane_width = situation.road.lane_width
    share = STEP / situation.params.wander_time * pace(situation.chassis.speed)
    leeway = driver.traits.lane_wander / (1 + situation.params.load_tightening * driver.strain)
    steering.wander = wander(steering.stream, steering.wander, leeway, share)
    offset = (
        driver.conflict.nudge if driver.conflict.gives_room else clip(steering.wander, -WIDEST_WANDER, WIDEST_WANDER)
    )
    stride = lane_width * STEP / (AIM_SHARE * steering.preview)
    steering.aim += clip(steering.lane * lane_width + offset - steering.aim, -stride, stride)


@kernel
def turn_wheel(limbs: Limbs, params: Parameters) -> None:
    limbs.wheel += (limbs.wheel_goal - limbs.wheel) * (TICK / params.arm_lag)
