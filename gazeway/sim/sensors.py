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
    sample.lane = lane
    sample.lane_offset = ego.y - lane * road.lane_width
    sample.speed = chassis.speed
    sample.acceleration = ego.acceleration
    sample.steering = chassis.wheel
    sample.lateral_acceleration = chassis.lateral_acceleration
    sample.automation = automation.mode
    sample.takeover_request = automation.requesting


@kernel
def detect_objects(detections: Row[Detection], cars: Row[Car]) -> None:
    """List the detected objects first and blank the rest, so that not even a slot betrays a missed one."""
    ego = cars[EGO]
    count = 0
    for slot in range(1, len(cars)):
        car = cars[slot]
        if not (car.hidden or car.missed):
            found = detections[count]
            found.x = car.s - ego.s
            found.y = car.y - ego.y
            found.gap = car.gap
            found.speed = car.speed
            found.lateral_speed = car.lateral_speed
            found.lane = car.lane - ego.lane
            found.kind = car.kind
            found.area = car.area
            found.object = car.identity
            found.detected = True
            count += 1
    for index in range(count, len(detections)):
        detections[index].detected = False
