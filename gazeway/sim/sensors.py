"""The car's own sensors: its motion, and the list of objects that it detects."""

from gazeway.core.kernel import kernel
from gazeway.core.random import Stream, exponential, noise, uniform
from gazeway.core.records import Array, Record, Row
from gazeway.core.settings import assumed
from gazeway.core.time import STEP
from gazeway.data.sensors import Detection, Sample
from gazeway.sim.automation import Automation
from gazeway.sim.cars import EGO, Car
from gazeway.sim.chassis import Chassis
from gazeway.sim.road import Road, lane_at
from gazeway.sim.scene import SIGHT


class SensorModel(Record):
    """A scenario's `[sensors]` table. By default the object list is exact."""

    range: float = assumed(SIGHT, "m between bumpers within which objects are detected", high=SIGHT)
    position_noise: float = assumed(0.0, "m, the SD of the error along the road", high=50)
    lateral_noise: float = assumed(0.0, "m, the SD of the error across it", high=10)
    speed_noise: float = assumed(0.0, "m/s, the SD of the error in speed", high=20)
    delay: float = assumed(0.0, "s by which the list is out of date, to the nearest step", high=5)
    miss_rate: float = assumed(0.0, "times per second that an object drops out", high=10)
    miss_duration: float = assumed(0.5, "s, the mean length of a dropout")


def history_length(delay: float) -> int:
    """How many object lists a delay needs to keep."""
    steps = round(delay / STEP)
    return steps + 1 if steps else 0


@kernel
def sense_motion(sample: Sample, ego: Car, chassis: Chassis, automation: Automation, road: Road) -> None:
    lane = lane_at(road, ego.y)
    sample.lane = lane
    sample.lane_offset = ego.y - lane * road.lane_width
    sample.speed = chassis.speed
    sample.acceleration = ego.acceleration
    sample.steering = chassis.wheel
    sample.lateral_acceleration = chassis.lateral_acceleration
    sample.automation = automation.mode
    sample.takeover_request = automation.requesting


@kernel
def detect_objects(
    detections: Row[Detection], cars: Row[Car], shortlist: Array, model: SensorModel, stream: Stream, time: float
) -> None:
    """List the detected objects first and blank the rest, so that not even a slot betrays a missed one."""
    ego = cars[EGO]
    count = 0
    for slot in range(1, len(cars)):
        car = cars[slot]
        if model.miss_rate > 0 and uniform(stream) < model.miss_rate * STEP:
            car.dropped_until = max(car.dropped_until, time + exponential(stream, model.miss_duration))
        shortlist[count] = slot
        count += not (car.hidden | car.missed | (car.gap > model.range) | (time < car.dropped_until))
        detections[slot - 1].detected = False
    for index in range(count):
        car = cars[shortlist[index]]
        found = detections[index]
        found.x = car.s - ego.s
        found.y = car.y - ego.y
        found.gap = car.gap
        found.speed = car.speed
        found.lateral_speed = car.lateral_speed
        found.length, found.width = car.length, car.width
        found.lane = car.lane - ego.lane
        found.kind = car.kind
        found.area = car.area
        found.object = car.identity
        found.detected = True
    if model.position_noise + model.lateral_noise + model.speed_noise > 0:
        for index in range(count):
            _add_noise(detections[index], ego, model, stream)


@kernel
def _add_noise(found: Detection, ego: Car, model: SensorModel, stream: Stream) -> None:
    found.x += model.position_noise * noise(stream)
    found.y += model.lateral_noise * noise(stream)
    found.speed += model.speed_noise * noise(stream)
    found.gap = max(abs(found.x) - (found.length + ego.length) / 2, 0.0)


@kernel
def delay_detections(detections: Array, history: Array, step: int) -> None:
    """Swap the object list for the oldest in `history`, a ring of lists [step, slot]. `step` counts from 0."""
    length = len(history)
    for index in range(len(detections) if length else 0):
        history[step % length, index] = detections[index]
        detections[index] = history[(step + 1) % length if step + 1 >= length else 0, index]
