"""What the default measures in each step. No measure depends on a channel's zero or sign.

Fixations and blinks need 17 Hz, and steering error and reversals 4 Hz. The others mean the same at any rate from 1 Hz.
"""

import math
from enum import IntEnum
from typing import Annotated

import numpy as np

from gazeway.analysis.metrics.accumulators import blink_visible
from gazeway.analysis.metrics.road_centre import RADIUS
from gazeway.analysis.metrics.steering import INTERVAL, Wheel, update_steering
from gazeway.analysis.movements.adaptive import Adaptive, update_adaptive
from gazeway.analysis.movements.gaze_trace import length
from gazeway.core.kernel import kernel
from gazeway.core.records import Array, Record
from gazeway.data.areas import TASK, UNKNOWN, is_mirror, is_road
from gazeway.data.sensors import AutomationMode, Sample


class Measure(IntEnum):
    """Saved models hold these names."""

    EYES_OFF_ROAD = 0  # share of the time
    TASK_SHARE = 1
    MIRROR_SHARE = 2
    NO_AREA_SHARE = 3
    OFF_CENTRE_SHARE = 4  # of gaze beyond RADIUS from the road centre
    OFF_LEVEL_SHARE = 5  # of gaze beyond LEVEL above or below it
    LEVEL_CHANGE_SHARE = 6  # of gaze that has moved as far up or down within LAG, wherever the centre lies
    YAW_SPREAD = 7  # squared degrees between a fixation ahead and the road centre
    PITCH_SPREAD = 8
    FIXATION_RATE = 9  # 1/s, while looking ahead
    LOST_SHARE = 10  # of the time without gaze angles
    BLINK_RATE = 11  # 1/s
    HEAD_TURN = 12  # degrees from the head's usual direction
    CORRECTION = 13  # the steering rate around looks away as a multiple of the usual one, and 0 at other times
    STEERING_SPREAD = 14  # degrees from the recent mean
    STEERING_RATE = 15  # degrees/s
    STEERING_ACCELERATION = 16  # degrees/s²
    STEERING_ERROR = 17  # degrees, of a second-order prediction at 5 Hz
    REVERSAL_RATE = 18  # 1/s, of the wheel's direction
    LANE_SPREAD = 19  # m from the recent mean
    LANE_RATE = 20  # m/s
    LANE_ACCELERATION = 21  # m/s²
    SPEED_SPREAD = 22  # m/s from the recent mean
    SPEED_RATE = 23  # m/s²
    SPEED_DRIFT = 24  # m/s from the mean of the last minutes


MEASURE_COUNT = len(Measure)

CENTRE_MEMORY = 180.0  # s over which the road centre follows a tracker's drift
PLACES = 4  # candidates for that centre
LONGEST_STAY = 10.0  # s
LEVEL = 15.0  # degrees; a phone or the instruments lie further down, and the mirrors do not
WIDEST_HEAD_TURN = 30.0  # degrees; a wider one counts as this wide
LONGEST_EYE_STEP = 0.06  # s between samples; a slower recording misses too many fixations and blinks
INTERVAL_GAIN = 0.1  # for each sample, with which a long step is forgotten
AHEAD = 12.0  # degrees from the road centre
WIDEST_SPREAD = 5.0  # degrees; a fixation further out is a look at something, and counts as this far
USUAL_FIXATION = 0.4  # s that each fixation counts for
RECOVERY = 2.0  # s after a look away in which steering counts as its correction
LARGEST_CORRECTION = 5.0  # times the usual steering rate
CLEAR_TURN = 0.5  # times the usual steering rate; a slower turn of the wheel has no direction
LARGEST_ERROR = 2.0  # s of turning at the usual steering rate

LAG = 1.0  # s over which rates are taken, since no recording is slower
LAG_TOLERANCE = 0.55  # s
HISTORY = 16  # steps, which cover the longest lag
STEERING_MEMORY = 5.0  # s; short, so that a bend soon counts as straight
LANE_MEMORY = 15.0  # s
SPEED_MEMORY = 15.0  # s
CRUISE_MEMORY = 120.0  # s, of the speed that the driver means to keep
SLOWEST = 5.0  # m/s, below which a car is manoeuvring
LANE_JUMP = 1.5  # m; a larger step of the offset is a change of lane
LANE_CHANGE = 5.0  # s after it, or after the indicator, in which steering is deliberate
DELIBERATE_ACCELERATION = 0.3  # m/s²; speed that is merely neglected drifts more slowly
SPEED_CHANGE = 5.0  # s after it in which speed is not measured
# Larger values come of traffic and manoeuvres, and count as this large.
LARGEST_LANE_SPREAD = 0.8  # m
LARGEST_SPEED_SPREAD = 1.5  # m/s
LARGEST_SPEED_DRIFT = 2.5  # m/s


class StepSums(Record):
    """For each measure, its integral over one step, and the seconds for which it was known."""

    totals: Annotated[Array, (np.float64, MEASURE_COUNT)]
    seconds: Annotated[Array, (np.float64, MEASURE_COUNT)]


class Centre(Record):
    """The places that a direction dwells on. The one with the most time is the centre.

    A second counts for more the longer the stay has lasted, since only the road is watched without a break.
    """

    yaw: Annotated[Array, (np.float64, PLACES)]  # degrees
    pitch: Annotated[Array, (np.float64, PLACES)]
    weights: Annotated[Array, (np.float64, PLACES)]  # fading over CENTRE_MEMORY
    main: int
    latest: int  # the place of the last sample
    stay: float  # s there, up to LONGEST_STAY


class Signal(Record):
    """A channel: its recent steps, and how it varies now."""

    times: Annotated[Array, (np.float64, HISTORY)]
    values: Annotated[Array, (np.float64, HISTORY)]
    rates: Annotated[Array, (np.float64, HISTORY)]
    count: int  # steps so far
    average: float  # the recent mean
    seconds: float  # that the mean rests on
    spread: float
    rate: float
    acceleration: float


class EyeTrack(Record):
    road_centre: Centre
    head_centre: Centre
    pitch: Signal
    movement: Adaptive
    interval: float  # s, the longer of the recent steps between samples
    has_areas: bool  # whether the recording has given any
    has_angles: bool
    blinking: bool
    recovering: float  # s, counting down from RECOVERY


class CarSignals(Record):
    steering: Signal
    lane: Signal
    speed: Signal
    cruise: Signal  # the speed again, with a longer memory
    lane_offset: float  # m, at the last step
    wheel: Wheel
    turning: float  # degrees, the wheel's last clear turn
    keeps_lane: bool
    changing_lane: float  # s, counting down from LANE_CHANGE
    changing_speed: float  # s, counting down from SPEED_CHANGE


@kernel
def measure_eyes(
    eyes: EyeTrack, sample: Sample, duration: float, is_hole: bool, needs_pitch: bool, identifier: Array, sums: StepSums
) -> None:
    """Take in one sample, which stands for `duration` seconds. A hole in the recording is not the tracker's loss."""
    is_away = False
    has_area = sample.area != UNKNOWN
    if has_area:
        eyes.has_areas = True
        is_away = not is_road(sample.area)
        _add(sums, Measure.EYES_OFF_ROAD, is_away, duration)
        _add(sums, Measure.TASK_SHARE, sample.area == TASK, duration)
        _add(sums, Measure.MIRROR_SHARE, is_mirror(sample.area), duration)

    yaw = math.nan
    pitch = math.nan
    has_angles = math.isfinite(sample.gaze_pitch) or (math.isfinite(sample.gaze_yaw) and not needs_pitch)
    if has_angles:
        eyes.has_angles = True
        yaw, pitch = _from_centre(eyes.road_centre, sample.gaze_yaw, sample.gaze_pitch, duration)
        is_away = length(yaw, pitch) > RADIUS
        _add(sums, Measure.OFF_CENTRE_SHARE, is_away, duration)
        _add(sums, Measure.OFF_LEVEL_SHARE, abs(pitch) > LEVEL, duration)

    if eyes.has_areas and not is_hole:
        _add(sums, Measure.NO_AREA_SHARE, not has_area, duration)
    if eyes.has_angles and not is_hole:
        _add(sums, Measure.LOST_SHARE, not has_angles, duration)
    is_away = is_away or not (has_area or has_angles or sample.blink > 0)
    eyes.recovering = RECOVERY if is_away else max(eyes.recovering - duration, 0.0)

    eyes.interval = max(duration, eyes.interval + INTERVAL_GAIN * (duration - eyes.interval))
    if duration > 0 and eyes.interval <= LONGEST_EYE_STEP:
        _measure_eye_movements(eyes, sample, yaw, pitch, duration, identifier, sums)
    if math.isfinite(sample.head_yaw) or math.isfinite(sample.head_pitch):
        yaw, pitch = _from_centre(eyes.head_centre, sample.head_yaw, sample.head_pitch, duration)
        _add(sums, Measure.HEAD_TURN, _at_most(length(yaw, pitch), WIDEST_HEAD_TURN), duration)


@kernel
def _measure_eye_movements(
    eyes: EyeTrack, sample: Sample, yaw: float, pitch: float, duration: float, identifier: Array, sums: StepSums
) -> None:
    """`yaw` and `pitch` are the degrees from the road centre."""
    was_in_saccade = eyes.movement.in_saccade
    update_adaptive(eyes.movement, sample, identifier[0].weights)
    if length(yaw, pitch) < AHEAD:
        lands = was_in_saccade and not eyes.movement.in_saccade
        _add(sums, Measure.FIXATION_RATE, lands / duration, duration)
        if lands:
            _add(sums, Measure.YAW_SPREAD, _at_most(abs(yaw), WIDEST_SPREAD) ** 2, USUAL_FIXATION)
            _add(sums, Measure.PITCH_SPREAD, _at_most(abs(pitch), WIDEST_SPREAD) ** 2, USUAL_FIXATION)
    if blink_visible(sample):
        _add(sums, Measure.BLINK_RATE, (sample.blink > 0 and not eyes.blinking) / duration, duration)
        eyes.blinking = sample.blink > 0


@kernel
def measure_level_change(eyes: EyeTrack, sample: Sample, duration: float, sums: StepSums) -> None:
    """Take in the last sample of a step. It shows time-sharing even in a driver whose gaze centres on the phone."""
    _follow(eyes.pitch, sample.time, sample.gaze_pitch, duration, CENTRE_MEMORY)
    if math.isfinite(eyes.pitch.rate):
        _add(sums, Measure.LEVEL_CHANGE_SHARE, eyes.pitch.rate * LAG > LEVEL, duration)


@kernel
def measure_driving(controls: CarSignals, sample: Sample, duration: float, sums: StepSums) -> None:
    """Take in the last sample of a step. What the automation does, or a manoeuvre demands, is not measured."""
    has_jumped = controls.lane.count > 0 and abs(sample.lane_offset - controls.lane_offset) > LANE_JUMP
    controls.lane_offset = sample.lane_offset
    controls.changing_lane = max(controls.changing_lane - duration, 0.0)
    if has_jumped or abs(sample.indicator) > 0:
        controls.changing_lane = LANE_CHANGE
    is_manoeuvring = sample.speed < SLOWEST
    keeps_lane = not (is_manoeuvring or controls.changing_lane > 0 or sample.automation == AutomationMode.AUTOMATED)
    keeps_speed = not (
        is_manoeuvring or sample.automation == AutomationMode.CRUISE or sample.automation == AutomationMode.AUTOMATED
    )

    controls.keeps_lane = keeps_lane

    steering = controls.steering
    _follow(steering, sample.time, sample.steering if keeps_lane else math.nan, duration, STEERING_MEMORY)
    _add(sums, Measure.STEERING_SPREAD, steering.spread, duration)
    _add(sums, Measure.STEERING_RATE, steering.rate, duration)
    _add(sums, Measure.STEERING_ACCELERATION, steering.acceleration, duration)

    lane = controls.lane
    _follow(lane, sample.time, sample.lane_offset if keeps_lane else math.nan, duration, LANE_MEMORY)
    _add(sums, Measure.LANE_SPREAD, _at_most(lane.spread, LARGEST_LANE_SPREAD), duration)
    _add(sums, Measure.LANE_RATE, lane.rate, duration)
    _add(sums, Measure.LANE_ACCELERATION, lane.acceleration, duration)

    speed = controls.speed
    cruise = controls.cruise
    _follow(speed, sample.time, sample.speed if keeps_speed else math.nan, duration, SPEED_MEMORY)
    _follow(cruise, sample.time, sample.speed if keeps_speed else math.nan, duration, CRUISE_MEMORY)
    controls.changing_speed = max(controls.changing_speed - duration, 0.0)
    if speed.rate > DELIBERATE_ACCELERATION:
        controls.changing_speed = SPEED_CHANGE
    if controls.changing_speed > 0:
        speed.seconds = 0.0  # the means start anew from the speed that is reached
        cruise.seconds = 0.0
    else:
        _add(sums, Measure.SPEED_SPREAD, _at_most(speed.spread, LARGEST_SPEED_SPREAD), duration)
        _add(sums, Measure.SPEED_RATE, speed.rate, duration)
        _add(sums, Measure.SPEED_DRIFT, _at_most(cruise.spread, LARGEST_SPEED_DRIFT), duration)


@kernel
def measure_fine_steering(controls: CarSignals, sample: Sample, usual_rate: float, sums: StepSums) -> None:
    """Take in one sample. `usual_rate` is the driver's own, in degrees/s, so that no limit is in degrees."""
    error = update_steering(controls.wheel, sample)
    if math.isfinite(error) and controls.keeps_lane and usual_rate > 0:
        turn = controls.wheel.first - controls.wheel.second
        is_clear = abs(turn) > CLEAR_TURN * usual_rate * INTERVAL
        _add(sums, Measure.STEERING_ERROR, _at_most(abs(error), LARGEST_ERROR * usual_rate), INTERVAL)
        _add(sums, Measure.REVERSAL_RATE, (is_clear and turn * controls.turning < 0) / INTERVAL, INTERVAL)
        controls.turning = turn if is_clear else controls.turning


@kernel
def measure_correction(eyes: EyeTrack, controls: CarSignals, usual_rate: float, sums: StepSums) -> None:
    """Lost gaze counts as a look away, since trackers lose a driver who looks down."""
    correction = _at_most(controls.steering.rate / usual_rate, LARGEST_CORRECTION)
    tracked = max(sums.seconds[Measure.LOST_SHARE], sums.seconds[Measure.NO_AREA_SHARE])
    _add(sums, Measure.CORRECTION, correction * (eyes.recovering > 0), tracked)


@kernel
def _add(sums: StepSums, measure: int, value: float, duration: float) -> None:
    if math.isfinite(value):
        sums.totals[measure] += value * duration
        sums.seconds[measure] += duration


@kernel
def _at_most(value: float, limit: float) -> float:
    """Unlike `min`, it keeps a missing value missing."""
    return limit if value > limit else value


@kernel
def _from_centre(centre: Centre, yaw: float, pitch: float, duration: float) -> tuple[float, float]:
    """Degrees from the centre, 0 for a missing angle. The sample first joins its place, or founds one."""
    yaw = yaw if math.isfinite(yaw) else centre.yaw[centre.main]
    pitch = pitch if math.isfinite(pitch) else centre.pitch[centre.main]
    kept = CENTRE_MEMORY / (CENTRE_MEMORY + duration)
    own = -1
    least = 0
    for place in range(PLACES):
        centre.weights[place] *= kept
        is_near = (yaw - centre.yaw[place]) ** 2 + (pitch - centre.pitch[place]) ** 2 <= RADIUS**2
        if is_near and centre.weights[place] > (centre.weights[own] if own >= 0 else 0.0):
            own = place
        if centre.weights[place] < centre.weights[least]:
            least = place
    if own < 0:
        own = least
        centre.weights[own] = 0.0
    centre.stay = min((centre.stay if own == centre.latest else 0.0) + duration, LONGEST_STAY)
    centre.latest = own
    weight = duration * centre.stay
    centre.weights[own] += weight
    share = weight / centre.weights[own] if weight > 0 else 0.0
    centre.yaw[own] += (yaw - centre.yaw[own]) * share
    centre.pitch[own] += (pitch - centre.pitch[own]) * share
    if centre.weights[own] > centre.weights[centre.main]:
        centre.main = own
    return yaw - centre.yaw[centre.main], pitch - centre.pitch[centre.main]


@kernel
def _follow(signal: Signal, time: float, value: float, duration: float, memory: float) -> None:
    """Find the sizes of the value's distance from its recent mean, and of its first two derivatives over LAG."""
    signal.spread = math.nan
    signal.rate = math.nan
    signal.acceleration = math.nan
    if not (math.isfinite(value) and duration > 0):
        return
    rate = math.nan
    earlier = _lagged(signal, time)
    if earlier >= 0:
        lag = time - signal.times[earlier]
        rate = (value - signal.values[earlier]) / lag
        signal.spread = abs(value - signal.average)
        signal.rate = abs(rate)
        signal.acceleration = abs(rate - signal.rates[earlier]) / lag
    signal.seconds = min(signal.seconds + duration, memory)
    signal.average += (value - signal.average) * min(duration / signal.seconds, 1.0)
    slot = signal.count % HISTORY
    signal.times[slot] = time
    signal.values[slot] = value
    signal.rates[slot] = rate
    signal.count += 1


@kernel
def _lagged(signal: Signal, time: float) -> int:
    """The slot of the step that lies nearest to LAG ago, or -1."""
    nearest = -1
    least_error = LAG_TOLERANCE
    for slot in range(min(signal.count, HISTORY)):
        error = abs(time - signal.times[slot] - LAG)
        if error < least_error:
            nearest = slot
            least_error = error
    return nearest
