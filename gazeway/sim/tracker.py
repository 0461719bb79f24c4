"""The eye tracker: jitter, a slow bias, latency, blinks, and bursts of loss that grow with the angle from the road."""

import math
from enum import IntEnum

from gazeway.core.kernel import kernel
from gazeway.core.maths import wander
from gazeway.core.random import Stream, exponential, noise, normal, uniform
from gazeway.core.records import Float32, Int8, Record, Row
from gazeway.core.settings import LARGEST, assumed, published
from gazeway.core.time import SAMPLE_RATE, STEP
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
    """The defaults are the `lab` tracker."""

    jitter: float = assumed(0.15, "degrees, the SD of each sample's noise", high=90)
    bias: float = published(1.6, "degrees, the SD of the slow error", "within 5 degrees in Liang et al. 2007", high=90)
    latency: float = assumed(0.033, "s from the eye to the sample", high=10)
    loss_rate: float = assumed(0.02, "bursts of loss per second while looking ahead")
    loss_angle: float = assumed(40.0, "degrees from the road at which loss is twice as frequent", low=1)
    loss_duration: float = assumed(0.25, "s, the mean length of a burst")
    frame_rate: float = assumed(60.0, "Hz; at a lower rate, samples repeat the last frame", low=0.1, high=60)
    freeze_at: float = assumed(LARGEST, "s at which the signal freezes, as a fault")
    blind_at: float = assumed(LARGEST, "s at which the signal is lost for good, as a fault")


TRACKERS: dict[str, dict[str, float]] = {
    "ideal": {"jitter": 0, "bias": 0, "latency": 0, "loss_rate": 0},
    "lab": {},
    "vehicle": {"jitter": 0.6, "bias": 3, "latency": 0.1, "loss_rate": 0.08, "loss_angle": 30, "loss_duration": 0.6},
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
    bias_yaw: float
    bias_pitch: float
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
def start_tracker(tracker: Tracker, model: TrackerModel, delay_line: Row[CameraFrame]) -> None:
    tracker.bias_yaw = model.bias * normal(tracker.stream)
    tracker.bias_pitch = model.bias * normal(tracker.stream)
    tracker.yaw = tracker.pitch = tracker.head_yaw = tracker.head_pitch = math.nan
    tracker.area = FRONT
    for index in range(len(delay_line)):
        frame = delay_line[index]
        frame.yaw = frame.pitch = frame.head_yaw = frame.head_pitch = 0.0
        frame.state = EyeState.FIXATING


@kernel
def disturb_tracker(tracker: Tracker, model: TrackerModel, yaw: float, pitch: float, time: float) -> None:
    """One step of the slow faults."""
    tracker.bias_yaw = wander(tracker.stream, tracker.bias_yaw, model.bias, STEP / BIAS_TIME)
    tracker.bias_pitch = wander(tracker.stream, tracker.bias_pitch, model.bias, STEP / BIAS_TIME)
    rate = model.loss_rate * (1 + (yaw**2 + pitch**2) / model.loss_angle**2)
    if uniform(tracker.stream) < rate * STEP:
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
        tracker.next_frame += 1 / model.frame_rate
        _measure(tracker, model, delay_line[tracker.cursor], cabin, sample.time)
    sample.gaze_yaw = tracker.yaw
    sample.gaze_pitch = tracker.pitch
    sample.gaze_confidence = tracker.confidence
    sample.head_yaw, sample.head_pitch = tracker.head_yaw, tracker.head_pitch
    sample.blink = tracker.blink
    sample.area = tracker.area


@kernel
def _measure(tracker: Tracker, model: TrackerModel, frame: CameraFrame, cabin: Row[Region], time: float) -> None:
    state = EyeState.LOST.value if time < tracker.lost_until else frame.state
    tracker.head_yaw, tracker.head_pitch = frame.head_yaw, frame.head_pitch
    tracker.blink = 1.0 if state == EyeState.BLINKING else 0.0
    if state in (EyeState.FIXATING, EyeState.IN_SACCADE):
        tracker.yaw = frame.yaw + tracker.bias_yaw + model.jitter * noise(tracker.stream)
        tracker.pitch = frame.pitch + tracker.bias_pitch + model.jitter * noise(tracker.stream)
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
