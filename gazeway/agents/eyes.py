"""Eye movements at 60 Hz: fixations, saccades, pursuit and blinks, and the head's share of them."""

import math

from gazeway.agents.parameters import Parameters
from gazeway.agents.state import Driver, Eyes
from gazeway.core.kernel import kernel
from gazeway.core.maths import clip
from gazeway.core.random import between, exponential, noise, uniform
from gazeway.core.records import Row
from gazeway.core.time import TICK
from gazeway.data.areas import EYES_CLOSED, FRONT, FRONT_LEFT, FRONT_RIGHT, LEFT_WINDOW, RIGHT_WINDOW, is_road
from gazeway.data.cabin import Region
from gazeway.sim.cars import EGO, Car

EDGE = 0.85  # fixations stay within this share of an area's box
PURSUIT_EDGE = 0.95  # and pursuit within this share
ROADSIDE = 14.0  # m to the scenery that the eyes follow beside the road
FASTEST_PURSUIT = 30.0  # degrees per second
BELOW_THE_EYES = 0.5  # m, of the point fixated on a vehicle
VEHICLE_SCATTER = (0.4, 0.3)  # degrees, the SD of fixations on it, across and upward
SHORTEST_BLINK_INTERVAL = 0.15  # of the mean
BLINK_VARIATION = 0.3  # a blink lasts within this share of the mean


@kernel
def saccade_duration(amplitude: float) -> float:
    """Seconds for a saccade of `amplitude` degrees: 21 ms + 2.2 ms per degree."""
    return 0.021 + 0.0022 * amplitude


@kernel
def saccade_peak_speed(amplitude: float) -> float:
    """Degrees per second, by the main sequence."""
    return 600 * (1 - math.exp(-amplitude / 6))


@kernel
def move_eyes(driver: Driver, params: Parameters, area: int, cars: Row[Car], cabin: Row[Region], time: float) -> None:
    """One tick of looking at `area`."""
    eyes = driver.eyes
    if eyes.progress >= 1 and (area != eyes.goal or time >= eyes.fixation_until):
        if area != eyes.goal or is_road(area):  # a glance into a mirror fails as a whole
            eyes.unseeing = uniform(eyes.stream) < params.failed_looks + params.load_failed_looks * driver.strain
        eyes.goal = area
        if area != EYES_CLOSED:
            _choose_point(driver, params, cars, cabin[area])
        _begin_saccade(eyes)
        eyes.fixation_until = time + driver.traits.fixation_time * (
            params.shortest_fixation + exponential(eyes.stream, (1 - params.shortest_fixation) / math.log(2))
        )
    if eyes.progress < 1:
        _continue_saccade(eyes)
    else:
        eyes.yaw += eyes.pursuit * TICK
        if eyes.pursuit != 0 and abs(eyes.yaw - cabin[eyes.area].yaw) > PURSUIT_EDGE * cabin[eyes.area].half_width:
            eyes.fixation_until = time
    following = TICK / params.head_lag
    eyes.head_yaw += (driver.traits.head_share * eyes.yaw - eyes.head_yaw) * following
    eyes.head_pitch += (driver.traits.head_share * eyes.pitch - eyes.head_pitch) * following
    if time >= eyes.blink_until:
        interval = driver.traits.blink_interval / (1 + params.load_blinking * driver.strain)
        eyes.blink_from = time + interval * (
            SHORTEST_BLINK_INTERVAL + exponential(eyes.stream, 1 - SHORTEST_BLINK_INTERVAL)
        )
        eyes.blink_until = eyes.blink_from + params.blink_time * between(
            eyes.stream, 1 - BLINK_VARIATION, 1 + BLINK_VARIATION
        )


@kernel
def _choose_point(driver: Driver, params: Parameters, cars: Row[Car], region: Region) -> None:
    """The next fixation: on a vehicle, which the eyes then follow, or scattered about the area's centre."""
    eyes = driver.eyes
    ego = cars[EGO]
    narrowing = 1 / (1 + params.load_narrowing * driver.strain)
    yaw = region.yaw
    pitch = region.pitch
    pursuit = 0.0
    across = params.area_scatter * region.half_width
    upward = params.area_scatter * region.half_height
    if eyes.goal == FRONT:
        across = driver.traits.scan_width * narrowing
        upward = driver.traits.scan_height * narrowing
    elif eyes.goal in (FRONT_LEFT, FRONT_RIGHT, LEFT_WINDOW, RIGHT_WINDOW):  # optic flow: v sin²θ / distance
        pursuit = math.copysign(
            min(math.degrees(ego.speed * math.sin(math.radians(yaw)) ** 2 / ROADSIDE), FASTEST_PURSUIT), yaw
        )
    if is_road(eyes.goal) and uniform(eyes.stream) < params.object_fixations:
        nearest = math.inf
        for slot in range(1, len(cars)):
            car = cars[slot]
            x, y = max(car.nearest_x, 1.0), car.y - ego.y
            bearing = math.degrees(y / x)
            is_in_view = (car.nearest_x > 0) & (not car.hidden) & (abs(bearing - region.yaw) < region.half_width)
            if is_in_view & (x < nearest):
                nearest = x
                yaw = bearing
                pitch = math.degrees(-BELOW_THE_EYES / x)
                across, upward = VEHICLE_SCATTER
                swing = (car.lateral_speed - ego.lateral_speed) * x - (car.speed - ego.speed) * y
                pursuit = clip(math.degrees(swing / (x * x + y * y)), -FASTEST_PURSUIT, FASTEST_PURSUIT)
    eyes.to_yaw = _within(yaw + across * noise(eyes.stream), region.yaw, region.half_width)
    eyes.to_pitch = _within(pitch + upward * noise(eyes.stream), region.pitch, region.half_height)
    eyes.pursuit = pursuit


@kernel
def _within(angle: float, centre: float, half_size: float) -> float:
    return clip(angle, centre - EDGE * half_size, centre + EDGE * half_size)


@kernel
def _begin_saccade(eyes: Eyes) -> None:
    if eyes.goal == EYES_CLOSED:
        eyes.to_yaw = eyes.yaw
        eyes.to_pitch = eyes.pitch
        eyes.pursuit = 0.0
    eyes.from_yaw = eyes.yaw
    eyes.from_pitch = eyes.pitch
    eyes.progress = 0.0
    amplitude = max(math.sqrt((eyes.to_yaw - eyes.yaw) ** 2 + (eyes.to_pitch - eyes.pitch) ** 2), 0.01)
    eyes.saccade_rate = 1 / saccade_duration(amplitude)
    eyes.peakedness = max(saccade_peak_speed(amplitude) * saccade_duration(amplitude) / amplitude, 1.0)


@kernel
def _continue_saccade(eyes: Eyes) -> None:
    """A sigmoid from start to end, whose slope at the middle is the main sequence's peak speed."""
    eyes.progress = min(eyes.progress + eyes.saccade_rate * TICK, 1.0)
    u = 2 * eyes.progress - 1
    peak = eyes.peakedness
    covered = 0.5 + 0.5 * peak * u / math.sqrt(1 + (peak**2 - 1) * u**2)
    eyes.yaw = eyes.from_yaw + (eyes.to_yaw - eyes.from_yaw) * covered
    eyes.pitch = eyes.from_pitch + (eyes.to_pitch - eyes.from_pitch) * covered
    if eyes.progress >= 1:
        eyes.area = eyes.goal
