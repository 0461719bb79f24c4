"""What a trial came to: its safety, the driver's response times, and the count of a monitor's alerts."""

import math

from gazeway.core.kernel import kernel
from gazeway.core.records import Record, Row
from gazeway.core.time import SAMPLE_RATE, STEP, STEP_RATE
from gazeway.data.alerts import LANE_CHANGE_WARNING, NO_ALERT
from gazeway.data.areas import TASK, is_road
from gazeway.sim.cars import Car
from gazeway.sim.chassis import Chassis
from gazeway.sim.collisions import impact_speed, is_from_behind
from gazeway.sim.events import Clock, Event, log
from gazeway.sim.road import Road

CONFLICT_TTC = 3.0  # s; a shorter time to collision is a conflict, as is any hazard of the scenario
RECENT_LOOK = 2.0  # s
CONFLICT_WINDOW = 6 * STEP_RATE  # steps
ALERT_REPEAT = 5.0  # s after which a held alert sounds, and counts, anew
CRAWL = 3.0  # m/s; a trial that ends slower than this while a monitor detains the car is stranded
DETENTION = 5.0  # s for which an intervention that no traffic calls for counts as detaining it
SAFE_TTC = 1.5  # s
SAFE_LATERAL_ACCELERATION = 3.0  # m/s²


class Outcome(Record):
    """Fields that share a name with a column of `trials` are that column."""

    collided: bool
    impact_speed: float
    struck_from_behind: bool
    departed_lane: bool
    departed_road: bool
    start_automation: int
    start_side_task: int
    min_ttc: float
    hazard_time: float
    glance_response_time: float
    takeover_time: float
    release_time: float
    brake_response_time: float
    peak_deceleration: float
    peak_lateral_acceleration: float
    hazard_free_time: float
    task_time: float
    alerts: int
    needless_alerts: int
    hazard_alerts: int
    interventions: int
    needless_interventions: int
    stranded: bool
    distance_driven: float
    cyclists: int
    cyclists_detected: int
    hazard_until: float
    on_line: bool  # a wheel is on or over a lane line
    off_road: bool
    awaiting_glance: bool
    road_seen_at: float
    task_seen_at: float
    alert: int  # the monitor's action in this step
    alert_began: bool
    alert_began_at: float
    suspect_alerts: int  # a bit for each recent step whose alert is needless unless a conflict follows
    newly_needless: int  # those confirmed in this step
    intervening: bool  # in this step
    needless_intervention_began: bool
    detained_until: float
    speed_to_regain: float  # m/s, that before an intervention; 0 once the car is back at it


@kernel
def start_outcome(outcome: Outcome) -> None:
    outcome.min_ttc = math.inf
    outcome.impact_speed = outcome.hazard_time = math.nan
    outcome.road_seen_at = outcome.task_seen_at = -math.inf
    _clear_responses(outcome)


@kernel
def _clear_responses(outcome: Outcome) -> None:
    outcome.glance_response_time = outcome.takeover_time = math.nan
    outcome.release_time = outcome.brake_response_time = math.nan


@kernel
def begin_hazard(outcome: Outcome, duration: float, clock: Clock) -> None:
    outcome.hazard_time = clock.time
    outcome.hazard_until = clock.time + duration
    outcome.awaiting_glance = True
    _clear_responses(outcome)
    log(clock, Event.HAZARD)


@kernel
def in_conflict(outcome: Outcome, ttc: float, time: float) -> bool:
    return time < outcome.hazard_until or ttc < CONFLICT_TTC


@kernel
def count_alert(outcome: Outcome, alert: int, clock: Clock) -> None:
    """An alert begins when the action rises or turns from a lane-change warning, and again after being held."""
    changed = alert > outcome.alert or (outcome.alert == LANE_CHANGE_WARNING and alert != outcome.alert)
    outcome.alert_began = alert != NO_ALERT and (changed or clock.time > outcome.alert_began_at + ALERT_REPEAT - 1e-9)
    outcome.alert = alert
    if outcome.alert_began:
        outcome.alert_began_at = clock.time
        log(clock, Event.ALERT)
        if clock.time >= outcome.hazard_until:
            outcome.alerts += 1
            outcome.suspect_alerts |= int(clock.time - outcome.road_seen_at <= RECENT_LOOK)
        else:
            outcome.hazard_alerts += 1


@kernel
def count_intervention(outcome: Outcome, began: bool, has_cause: bool, speed: float) -> None:
    outcome.intervening = True
    outcome.needless_intervention_began = began and not has_cause
    outcome.interventions += began
    outcome.needless_interventions += outcome.needless_intervention_began
    outcome.speed_to_regain = max(outcome.speed_to_regain, speed)


@kernel
def note_gaze(outcome: Outcome, area: int, time: float) -> None:
    """`area` is where the eyes were during the tick that began at `time`."""
    if is_road(area):
        outcome.road_seen_at = time
        if outcome.awaiting_glance:
            outcome.glance_response_time = time - outcome.hazard_time
            outcome.awaiting_glance = False
    elif area == TASK:
        outcome.task_seen_at = time
        outcome.task_time += 1 / SAMPLE_RATE


@kernel
def note_collision(outcome: Outcome, cars: Row[Car], slot: int, clock: Clock) -> None:
    outcome.collided = True
    outcome.impact_speed = impact_speed(cars, slot)
    outcome.struck_from_behind = is_from_behind(cars, slot)
    log(clock, Event.COLLISION)


@kernel
def note_departure(outcome: Outcome, ego: Car, road: Road, steered_by_caller: bool, clock: Clock) -> None:
    """Crossing into another lane is intended if the driver indicates. A caller has no indicator, and is believed."""
    offset = ego.y - ego.lane * road.lane_width
    side = 1 if offset > 0 else -1
    on_line = abs(offset) > (road.lane_width - ego.width) / 2
    off_road = not 0 <= ego.lane < road.lanes
    if on_line and not outcome.on_line and not off_road and clock.steps > 1:
        intended = (steered_by_caller or ego.indicator == side) and 0 <= ego.lane + side < road.lanes
        if not intended:
            outcome.departed_lane = True
            log(clock, Event.DEPARTED_LANE)
    if off_road and not outcome.off_road:
        outcome.departed_lane = outcome.departed_road = True
        log(clock, Event.DEPARTED_ROAD)
    outcome.on_line = on_line
    outcome.off_road = off_road


@kernel
def score_step(outcome: Outcome, ego: Car, chassis: Chassis, ttc: float, clock: Clock, last: bool) -> None:
    outcome.min_ttc = 0.0 if outcome.collided else min(outcome.min_ttc, ttc)
    outcome.peak_deceleration = max(outcome.peak_deceleration, -ego.acceleration)
    outcome.peak_lateral_acceleration = max(outcome.peak_lateral_acceleration, abs(chassis.lateral_acceleration))
    outcome.hazard_free_time += STEP * (clock.time - STEP / 2 >= outcome.hazard_until)
    outcome.distance_driven = ego.s
    outcome.stranded = last and not outcome.collided and ego.speed < CRAWL and clock.time < outcome.detained_until
    if ego.speed >= outcome.speed_to_regain:
        outcome.speed_to_regain = 0.0
    for index in range(clock.count):
        kind = clock.kinds[index]
        since = clock.event_ticks[index] / SAMPLE_RATE - outcome.hazard_time
        outcome.cyclists_detected += kind == Event.CYCLIST_DETECTED
        if kind == Event.TAKEOVER and math.isnan(outcome.takeover_time):
            outcome.takeover_time = since
        elif kind == Event.RELEASE and math.isnan(outcome.release_time):
            outcome.release_time = since
        elif kind == Event.BRAKE and math.isnan(outcome.brake_response_time):
            outcome.brake_response_time = since
    _confirm_needless(outcome, in_conflict(outcome, ttc, clock.time) or outcome.collided, last)


@kernel
def _confirm_needless(outcome: Outcome, conflict: bool, last: bool) -> None:
    suspects = 0 if conflict else outcome.suspect_alerts << 1
    outcome.newly_needless = suspects >> CONFLICT_WINDOW
    outcome.suspect_alerts = suspects & ((1 << CONFLICT_WINDOW) - 1)
    while last and outcome.suspect_alerts:  # no conflict can follow the trial's end
        outcome.newly_needless += 1
        outcome.suspect_alerts &= outcome.suspect_alerts - 1
    outcome.needless_alerts += outcome.newly_needless
