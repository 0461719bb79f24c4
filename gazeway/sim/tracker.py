"""The eye tracker: noise, a wrong zero and scale, latency, and loss that depends on the person and where they look."""

import math
from enum import IntEnum

from gazeway.core.kernel import kernel
from gazeway.core.maths import varied, wander
from gazeway.core.random import Stream, exponential, noise, noise_pair, normal, uniform
from gazeway.core.records import Float32, Int8, Record, Row
from gazeway.core.settings import LARGEST, assumed, published
from gazeway.core.time import SAMPLE_RATE, STEP, TICK
from gazeway.data.areas import EYES_CLOSED, FRONT, UNKNOWN
from gazeway.data.cabin import Region, area_at
from gazeway.data.sensors import Sample

BIAS_TIME = 120.0  # s over which the bias changes


class EyeState(IntEnum):
    FIXATING = 0
    IN_SACCADE = 1
    BLINKING = 2
    CLOSED = 3
    LOST = 4


class TrackerModel(Record):
    """The defaults are the `lab` tracker. A spread is the SD of a logarithm between drivers."""

    jitter: float = assumed(0.15, "degrees, the SD of each sample's noise", high=90)
    jitter_spread: float = assumed(0.0, "between drivers", high=2)
    bias: float = published(1.6, "degrees, the SD of the slow error", "within 5 degrees in Liang et al. 2007", high=90)
    zero_error: float = assumed(0.0, "degrees, the SD between drivers of a constant error", high=90)
    scale_error: float = assumed(0.0, "the SD between drivers of the logarithm of a factor on all angles", high=1)
    latency: float = assumed(0.033, "s from the eye to the sample", high=10)
    loss_rate: float = assumed(0.02, "bursts of loss per second while looking ahead")
    loss_rate_spread: float = assumed(0.0, "between drivers", high=3)
    loss_angle: float = assumed(40.0, "degrees from the road at which loss is twice as frequent", low=1)
    loss_duration: float = assumed(0.25, "s, the mean length of a burst")
    untracked: float = assumed(0.0, "the share of drivers whose eyes it never finds", high=1)
    reach_down: float = assumed(180.0, "degrees below the road to which it follows the eyes", 1, 180)
    reach_down_spread: float = assumed(0.0, "between drivers", high=2)
    reach_across: float = assumed(180.0, "degrees to either side to which it follows them", 1, 180)
    reach_across_spread: float = assumed(0.0, "between drivers", high=2)
    recovery_time: float = assumed(0.0, "s that it needs to find them again once they are back within reach", high=60)
    frame_rate: float = assumed(60.0, "Hz; at a lower rate, samples repeat the last frame", low=0.1, high=60)
    frame_rate_spread: float = assumed(0.0, "between drivers, who never get more than 60 Hz", high=2)
    freeze_at: float = assumed(LARGEST, "s at which the signal freezes, as a fault")
    blind_at: float = assumed(LARGEST, "s at which the signal is lost for good, as a fault")


TRACKERS: dict[str, dict[str, float]] = {
    "ideal": {"jitter": 0, "bias": 0, "latency": 0, "loss_rate": 0},
    "lab": {},
    "vehicle": {"jitter": 0.6, "bias": 3, "latency": 0.1, "loss_rate": 0.08, "loss_angle": 30, "loss_duration": 0.6},
    # A bar above the dashboard. Its losses are fitted to those of Taamneh et al. 2017, and the rest is assumed.
    "remote": {
        "jitter": 0.4,
        "zero_error": 4,
        "loss_rate": 0.08,
        "loss_rate_spread": 2.5,
        "loss_duration": 0.7,
        "untracked": 0.2,
        "reach_down": 27,
        "reach_down_spread": 0.15,
        "recovery_time": 0.35,
    },
    # Each driver has another make, from better than `lab` to worse than `remote`.
    "mixed": {
        "jitter": 0.35,
        "jitter_spread": 0.8,
        "zero_error": 4,
        "scale_error": 0.25,
        "latency": 0.05,
        "loss_rate": 0.06,
        "loss_rate_spread": 1.4,
        "loss_duration": 0.7,
        "untracked": 0.12,
        "reach_down": 32,
        "reach_down_spread": 0.6,
        "reach_across": 55,
        "reach_across_spread": 0.5,
        "recovery_time": 0.25,
        "frame_rate": 40,
        "frame_rate_spread": 0.9,
    },
}


class CameraFrame(Record):
    """What the camera had before it at one tick."""

    yaw: Float32
    pitch: Float32
    head_yaw: Float32
    head_pitch: Float32
    state: Int8


class Tracker(Record):
    stream: Stream
    jitter: float  # this and the next seven are one driver's own; see `TrackerModel`
    zero_yaw: float
    zero_pitch: float
    scale: float
    loss_rate: float
    reach_down: float
    reach_across: float
    frame_time: float  # s
    bias_yaw: float
    bias_pitch: float
    hold: float  # how much more of the rate of loss, summed over time, it withstands
    lost_until: float  # s
    next_frame: float  # s
    cursor: int  # into the delay line
    yaw: float  # the latest reading, as in a sample
    pitch: float
    head_yaw: float
    head_pitch: float
    confidence: float
    blink: float
    area: int


def delay_length(latency: float) -> int:
    return round(latency * SAMPLE_RATE) + 1


@kernel
def start_tracker(tracker: Tracker, model: TrackerModel, delay_line: Row[CameraFrame], person: Stream) -> None:
    """`person` gives the same draws in all trials of one driver."""
    tracker.jitter = varied(person, model.jitter, model.jitter_spread)
    tracker.zero_yaw = model.zero_error * noise(person)
    tracker.zero_pitch = model.zero_error * noise(person)
    tracker.scale = varied(person, 1.0, model.scale_error)
    tracker.loss_rate = varied(person, model.loss_rate, model.loss_rate_spread)
    tracker.reach_down = varied(person, model.reach_down, model.reach_down_spread)
    tracker.reach_across = varied(person, model.reach_across, model.reach_across_spread)
    tracker.frame_time = 1 / min(varied(person, model.frame_rate, model.frame_rate_spread), SAMPLE_RATE)
    tracker.lost_until = math.inf if uniform(person) < model.untracked else 0.0
    tracker.bias_yaw = model.bias * normal(tracker.stream)
    tracker.bias_pitch = model.bias * normal(tracker.stream)
    tracker.yaw = tracker.pitch = tracker.head_yaw = tracker.head_pitch = math.nan
    tracker.area = FRONT
    tracker.hold = exponential(tracker.stream, 1.0)
    for index in range(len(delay_line)):
        frame = delay_line[index]
        frame.yaw = frame.pitch = frame.head_yaw = frame.head_pitch = 0.0
        frame.state = EyeState.FIXATING


@kernel
def disturb_tracker(tracker: Tracker, model: TrackerModel, yaw: float, pitch: float, time: float) -> None:
    """One step of the slow faults."""
    tracker.bias_yaw = wander(tracker.stream, tracker.bias_yaw, model.bias, STEP / BIAS_TIME)
    tracker.bias_pitch = wander(tracker.stream, tracker.bias_pitch, model.bias, STEP / BIAS_TIME)
    tracker.hold -= tracker.loss_rate * (1 + (yaw**2 + pitch**2) / model.loss_angle**2) * STEP
    if tracker.hold < 0:
        tracker.hold = exponential(tracker.stream, 1.0)
        tracker.lost_until = max(tracker.lost_until, time + exponential(tracker.stream, model.loss_duration))
    if time >= model.blind_at:
        tracker.lost_until = math.inf


@kernel
def track(
    tracker: Tracker, model: TrackerModel, delay_line: Row[CameraFrame], cabin: Row[Region], sample: Sample
) -> None:
    """Fill the sample's gaze from the oldest frame of the delay line, whose place the next frame takes."""
    tracker.cursor = tracker.cursor + 1 if tracker.cursor + 1 < len(delay_line) else 0
    if tracker.next_frame <= sample.time < model.freeze_at:
        tracker.next_frame += tracker.frame_time
        _measure(tracker, model, delay_line[tracker.cursor], cabin, sample.time)
    sample.gaze_yaw = tracker.yaw
    sample.gaze_pitch = tracker.pitch
    sample.gaze_confidence = tracker.confidence
    sample.head_yaw, sample.head_pitch = tracker.head_yaw, tracker.head_pitch
    sample.blink = tracker.blink
    sample.area = tracker.area


@kernel
def _measure(tracker: Tracker, model: TrackerModel, frame: CameraFrame, cabin: Row[Region], time: float) -> None:
    if frame.pitch < -tracker.reach_down or abs(frame.yaw) > tracker.reach_across:
        tracker.lost_until = max(tracker.lost_until, time + model.recovery_time + TICK / 2)
    state = EyeState.LOST.value if time < tracker.lost_until else frame.state
    tracker.head_yaw, tracker.head_pitch = frame.head_yaw, frame.head_pitch
    tracker.blink = 1.0 if state == EyeState.BLINKING else 0.0
    if state in (EyeState.FIXATING, EyeState.IN_SACCADE):
        across, upward = noise_pair(tracker.stream)
        tracker.yaw = tracker.scale * frame.yaw + tracker.zero_yaw + tracker.bias_yaw + tracker.jitter * across
        tracker.pitch = tracker.scale * frame.pitch + tracker.zero_pitch + tracker.bias_pitch + tracker.jitter * upward
        tracker.confidence = 1.0
        if state == EyeState.FIXATING:  # the areas that a saccade sweeps over are not glances
            tracker.area = area_at(cabin, tracker.yaw, tracker.pitch)
        return
    tracker.yaw = tracker.pitch = math.nan
    tracker.confidence = 0.0
    if state == EyeState.CLOSED:
        tracker.area = EYES_CLOSED
    elif state == EyeState.LOST:
        tracker.head_yaw = tracker.head_pitch = math.nan
        tracker.area = UNKNOWN
