"""Cruise control, and automation that keeps lane and distance. It acts only on what its sensors detect."""

from gazeway.core.kernel import kernel
from gazeway.core.maths import clip
from gazeway.core.records import Record, Row
from gazeway.core.settings import assumed
from gazeway.data.sensors import AUTOMATION_MODES, AutomationMode, Detection
from gazeway.sim.cars import NOBODY, Car
from gazeway.sim.chassis import Chassis, wheel_for
from gazeway.sim.idm import STANDING_GAP, free_road, interaction_term
from gazeway.sim.road import Road

MINIMAL_RISK_BRAKING = 4.0  # m/s², the limit in UN R157
EMERGENCY_DECELERATION = 9.0  # m/s²; assumed, for a dry road
LANE_KEEPING_RATE = 1.0  # rad/s, critically damped
LEAST_STEERING_SPEED = 5.0  # m/s; below it the gains stop rising

# A scenario may also name `passive`, which the sensors report as automated.
SCENARIO_MODES = (*AUTOMATION_MODES, "passive")
PASSIVE = SCENARIO_MODES.index("passive")


class AutomationModel(Record):
    """A scenario's `[automation]` table."""

    headway: float = assumed(1.5, "s that it keeps to a lead", low=0.1, high=20)
    standing_gap: float = assumed(4.0, "m that it leaves to a standing lead", low=0.5, high=50)
    max_acceleration: float = assumed(1.2, "m/s²", low=0.1, high=3)
    max_braking: float = assumed(5.0, "m/s², the hardest that it brakes", high=10)
    path_margin: float = assumed(0.3, "m beside the car within which an object counts as its lead", low=-1, high=3)


class Drift(Record):
    """The path that a failed lane keeping follows: y = y0 + ψ0 d + κ d² / 2, after d metres."""

    s: float  # m, where it began
    y: float  # m
    heading: float  # rad
    curvature: float  # 1/m more than the road's


class Automation(Record):
    mode: int
    offered: int  # the mode that the driver may switch back to
    relieved: bool  # the driver has taken over from it
    set_speed: float  # m/s
    requesting: bool  # it has asked the driver to take over, and meanwhile only holds lane and speed
    stopping: bool  # a monitor has ordered a minimal-risk stop
    ordered_braking: float  # m/s² that a monitor has ordered, whatever the pedals say
    passive: bool  # it holds lane and speed whatever lies ahead, and nobody intervenes
    offset: float  # m to the left of the lane's centre that it holds
    drifting: bool
    drift: Drift
    acceleration: float  # m/s² that it demands
    wheel: float  # degrees that it demands


@kernel
def automate(
    automation: Automation, model: AutomationModel, ego: Car, chassis: Chassis, detections: Row[Detection], road: Road
) -> None:
    """Choose the wheel angle and the acceleration for the next step."""
    automation.stopping &= not automation.passive
    automation.ordered_braking *= not automation.passive
    automation.drifting &= automation.mode == AutomationMode.AUTOMATED
    if automation.drifting:
        automation.wheel = _drifting_wheel(automation.drift, ego, chassis)
    elif automation.mode == AutomationMode.AUTOMATED or automation.stopping:
        centre = clip(float(ego.lane), 0.0, road.lanes - 1.0) * road.lane_width
        automation.wheel = _tracking_wheel(centre + automation.offset - ego.y, -ego.lateral_speed, 0.0, chassis)
    if automation.mode == AutomationMode.MANUAL:
        return
    share = free_road(chassis.speed, automation.set_speed)
    if automation.requesting or automation.passive:
        share = 0.0
    elif automation.mode == AutomationMode.AUTOMATED:
        index = detected_lead(detections, ego, model.path_margin)
        if index != NOBODY:
            lead = detections[index]
            gap = lead.gap - max(model.standing_gap - STANDING_GAP - model.headway * ego.speed, 0.0)
            interaction = interaction_term(ego.speed, gap, lead.speed, model.headway, model.max_acceleration)
            share = min(share, 1 - interaction)
    automation.acceleration = max(model.max_acceleration * share, -model.max_braking)


@kernel
def detected_lead(detections: Row[Detection], ego: Car, margin: float) -> int:
    """The index of the nearest detection ahead in the car's path, or NOBODY."""
    lead = NOBODY
    for index in range(len(detections)):
        found = detections[index]
        if not found.detected:
            break
        in_path = found.x > 0 and abs(found.y) < (found.width + ego.width) / 2 + margin
        if in_path and (lead == NOBODY or found.gap < detections[lead].gap):
            lead = index
    return lead


@kernel
def begin_drift(automation: Automation, ego: Car, road: Road, side: int, time_to_line: float) -> None:
    """Steer off to `side`, so that at the present speed a wheel reaches the line in `time_to_line` seconds."""
    drift = automation.drift
    speed = max(ego.speed, 1.0)
    distance = speed * time_to_line
    at_line = ego.lane * road.lane_width + side * (road.lane_width - ego.width) / 2
    drift.s, drift.y = ego.s, ego.y
    drift.heading = side * clip(side * ego.lateral_speed / speed, -1.0, max(side * (at_line - ego.y), 0.0) / distance)
    drift.curvature = 2 * (at_line - ego.y - drift.heading * distance) / distance**2
    automation.drifting = True


@kernel
def _drifting_wheel(drift: Drift, ego: Car, chassis: Chassis) -> float:
    distance = ego.s - drift.s
    y = drift.y + drift.heading * distance + drift.curvature * distance**2 / 2
    lateral_speed = (drift.heading + drift.curvature * distance) * ego.speed
    return _tracking_wheel(y - ego.y, lateral_speed - ego.lateral_speed, drift.curvature, chassis)


@kernel
def _tracking_wheel(error: float, speed_error: float, curvature: float, chassis: Chassis) -> float:
    """The wheel angle for a path of `curvature` beyond the road's, which lies `error` metres to the left."""
    correction = LANE_KEEPING_RATE**2 * error + 2 * LANE_KEEPING_RATE * speed_error
    curvature += chassis.road_curvature + correction / max(chassis.speed, LEAST_STEERING_SPEED) ** 2
    return wheel_for(curvature, chassis.speed, chassis.steering_ratio)
