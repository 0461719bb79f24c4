"""Cruise control, and automation that keeps lane and distance. It acts only on what its sensors detect."""

from gazeway.core.kernel import kernel
from gazeway.core.maths import clip
from gazeway.core.records import Record, Row
from gazeway.data.sensors import AutomationMode
from gazeway.sim.cars import EGO, NOBODY, Car
from gazeway.sim.chassis import Chassis, wheel_for
from gazeway.sim.idm import free_road, interaction_term
from gazeway.sim.road import Road
from gazeway.sim.scene import Scene

HEADWAY = 1.5  # s
MAX_ACCELERATION = 1.2  # m/s²
MAX_BRAKING = 5.0  # m/s²
MINIMAL_RISK_BRAKING = 4.0  # m/s², the limit in UN R157


class Automation(Record):
    mode: int
    offered: int  # the mode that the driver may switch back to
    relieved: bool  # the driver has taken over from it
    set_speed: float  # m/s
    requesting: bool  # it has asked the driver to take over, and meanwhile only holds lane and speed
    stopping: bool  # a monitor has ordered a minimal-risk stop
    acceleration: float  # m/s² that it demands
    wheel: float  # degrees that it demands


@kernel
def automate(automation: Automation, cars: Row[Car], chassis: Chassis, scene: Scene, road: Road) -> None:
    ego = cars[EGO]
    if automation.mode == AutomationMode.AUTOMATED or automation.stopping:
        automation.wheel = lane_keeping_wheel(ego, chassis, road)
    if automation.mode == AutomationMode.MANUAL:
        return
    share = free_road(chassis.speed, automation.set_speed)
    if automation.mode == AutomationMode.AUTOMATED:
        if automation.requesting:
            share = 0.0
        elif scene.sensed_lead != NOBODY:
            lead = cars[scene.sensed_lead]
            share = min(share, 1 - interaction_term(ego.speed, lead.gap, lead.speed, HEADWAY, MAX_ACCELERATION))
    automation.acceleration = max(MAX_ACCELERATION * share, -MAX_BRAKING)


@kernel
def lane_keeping_wheel(ego: Car, chassis: Chassis, road: Road) -> float:
    """Critically damped at 1 rad/s about the centre of the nearest lane."""
    offset = ego.y - clip(float(ego.lane), 0.0, road.lanes - 1.0) * road.lane_width
    correction = -offset - 2 * ego.lateral_speed
    return wheel_for(chassis.road_curvature + correction / max(chassis.speed, 5.0) ** 2, chassis.speed)
