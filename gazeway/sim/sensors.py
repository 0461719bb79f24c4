"""The car's own sensors: its motion, and the list of objects that it detects."""

from gazeway.core.kernel import kernel
from gazeway.core.records import Row
from gazeway.data.sensors import Detection, Sample
from gazeway.sim.automation import Automation
from gazeway.sim.cars import EGO, Car
from gazeway.sim.chassis import Chassis
from gazeway.sim.road import Road, lane_at


@kernel
def sense_motion(sample: Sample, ego: Car, chassis: Chassis, automation: Automation, road: Road) -> None:
    lane = lane_at(road, ego.y)
    sample.lane, sample.lane_offset = lane, ego.y - lane * road.lane_width
    sample.speed, sample.acceleration = chassis.speed, ego.acceleration
    sample.steering, sample.lateral_acceleration = chassis.wheel, chassis.lateral_acceleration
    sample.automation, sample.takeover_request = automation.mode, automation.requesting


@kernel
def detect_objects(detections: Row[Detection], cars: Row[Car]) -> None:
    """List the detected objects first and blank the rest, so that not even a slot betrays a missed one."""
    ego, count = cars[EGO], 0
    for slot in range(1, len(cars)):
        car = cars[slot]
        if not (car.hidden or car.missed):
            found = detections[count]
            found.x, found.y, found.gap = car.s - ego.s, car.y - ego.y, car.gap
            found.speed, found.lateral_speed = car.speed, car.lateral_speed
            found.lane, found.kind, found.area = car.lane - ego.lane, car.kind, car.area
            found.object, found.detected = car.identity, True
            count += 1
    for index in range(count, len(detections)):
        detections[index].detected = False
