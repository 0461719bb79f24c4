"""Changing lane: a motive, a check by the driver's own habit, a gap accepted from beliefs alone, and the move."""

import math

from gazeway.agents.belief import believed_gap, knows
from gazeway.agents.gaze import check, look_at_road
from gazeway.agents.parameters import Parameters
from gazeway.agents.population import delay
from gazeway.agents.state import Belief, Driver, LaneChangePhase
from gazeway.agents.steering import CALM_PREVIEW
from gazeway.core.kernel import kernel
from gazeway.core.maths import clip, varied
from gazeway.core.random import exponential, uniform
from gazeway.core.records import Row
from gazeway.data.areas import LEFT_MIRROR, LEFT_WINDOW, REAR_MIRROR, RIGHT_MIRROR, RIGHT_WINDOW, UNKNOWN
from gazeway.data.objects import ObjectKind
from gazeway.sim.cars import EGO, NOBODY, Car
from gazeway.sim.events import Clock, Event, log
from gazeway.sim.road import Road

REAR_MIRROR_FIRST = 0.3  # of the checks that do not go on over the shoulder
CHECK_TIME = 0.6  # s, the median look into a mirror or over the shoulder
NO_TIME_TO_CHECK = 2.5  # s to collision
PATIENCE = 6.0  # s spent waiting for a gap that is not needed
QUICKEST_PREVIEW = 1.0  # s


@kernel
def gap_is_acceptable(
    beliefs: Row[Belief], cars: Row[Car], road: Road, lane: int, accepted_ttc: float, wary: bool
) -> bool:
    """A `wary` driver, who is in no hurry, allows for the doubt about each speed."""
    ego = cars[EGO]
    acceptable = True
    for slot in range(1, len(cars)):
        belief = beliefs[slot]
        car = cars[slot]
        if (
            knows(belief, car)
            and abs(belief.y + belief.lateral_speed - lane * road.lane_width) < 0.75 * road.lane_width
        ):
            closing = ego.speed - belief.speed if belief.s > ego.s else belief.speed - ego.speed
            needed = accepted_ttc * (max(closing + wary * belief.speed_sd, 0.0) + 0.5 + 0.08 * ego.speed)
            acceptable &= believed_gap(belief, car, ego) > needed
    return acceptable


@kernel
def _time_to_obstacle(driver: Driver, beliefs: Row[Belief], cars: Row[Car]) -> float:
    if driver.lead == NOBODY or cars[driver.lead].kind < ObjectKind.OBSTACLE:
        return math.inf
    return believed_gap(beliefs[driver.lead], cars[driver.lead], cars[EGO]) / max(cars[EGO].speed, 1.0)


@kernel
def change_lane(
    driver: Driver, params: Parameters, beliefs: Row[Belief], cars: Row[Car], road: Road, set_speed: float, clock: Clock
) -> None:
    change = driver.lane_change
    steering = driver.steering
    time = clock.time
    time_left = _time_to_obstacle(driver, beliefs, cars)
    if change.phase == LaneChangePhase.KEEPING:
        if time_left < math.inf or (driver.overtakes and time >= change.due):
            _form_intention(driver, params, beliefs, cars, road, set_speed, time_left < math.inf, time)
        return
    moving = change.phase == LaneChangePhase.MOVING
    lane = steering.lane if moving else steering.lane + change.side
    # Once under way, only a near certain conflict turns the driver back.
    acceptable = gap_is_acceptable(
        beliefs, cars, road, lane, driver.traits.accepted_ttc * (0.3 if moving else 1.0), not (change.forced or moving)
    )
    acceptable &= time >= change.held_until
    if moving:
        _continue_move(driver, params, cars[EGO], road, acceptable, time)
    elif time >= change.give_up_at or (change.forced and driver.lead == NOBODY):
        _settle(driver, params, time)
    elif change.phase == LaneChangePhase.CHECKING:
        _continue_check(driver, acceptable, time)
    elif time >= change.due:
        _begin_check(driver, params, time_left, time)
    if change.phase == LaneChangePhase.WAITING and not acceptable:
        change.refused = True
    elif change.phase == LaneChangePhase.WAITING and time >= driver.gaze.check_until:
        change.phase = LaneChangePhase.MOVING
        change.refused = False
        steering.lane = lane
        steering.preview = clip(driver.traits.swerve_share * time_left, QUICKEST_PREVIEW, CALM_PREVIEW)
        look_at_road(driver.gaze, time, steering.preview, time)
        log(clock, Event.LANE_CHANGE)


@kernel
def _form_intention(
    driver: Driver,
    params: Parameters,
    beliefs: Row[Belief],
    cars: Row[Car],
    road: Road,
    set_speed: float,
    forced: bool,
    time: float,
) -> None:
    """Pass an obstacle or a slow lead; otherwise go back towards the kerb."""
    change = driver.lane_change
    lane = driver.steering.lane
    hindered = driver.lead != NOBODY and beliefs[driver.lead].speed < set_speed * driver.traits.haste - 2
    side = road.passing_side if forced or hindered else -road.passing_side
    if forced and 0 <= lane - side < road.lanes:
        open_side = 0 <= lane + side < road.lanes
        if not (open_side and gap_is_acceptable(beliefs, cars, road, lane + side, driver.traits.accepted_ttc, False)):
            side = -side
    if 0 <= lane + side < road.lanes and (forced or cars[EGO].speed > 10):
        change.phase = LaneChangePhase.WAITING
        change.side = side
        change.forced = forced
        change.due = time
        change.give_up_at = math.inf if forced else time + PATIENCE
    else:
        _settle(driver, params, time)


@kernel
def _begin_check(driver: Driver, params: Parameters, time_left: float, time: float) -> None:
    """Drivers skip the check under pressure, by their habit; at leisure they seldom do."""
    change = driver.lane_change
    skipping = (1 - driver.traits.check_habit) * (1.0 if change.forced else 0.03)
    change.due = time + varied(driver.stream, 2.0, 0.3)
    if time_left > NO_TIME_TO_CHECK and uniform(driver.stream) >= skipping:
        mirror, window = (LEFT_MIRROR, LEFT_WINDOW) if change.side > 0 else (RIGHT_MIRROR, RIGHT_WINDOW)
        over_shoulder = uniform(driver.stream) >= (0.7 if change.forced else 3 * skipping)
        first = mirror
        change.second_look = window if over_shoulder else UNKNOWN
        if not over_shoulder and uniform(driver.stream) < REAR_MIRROR_FIRST:
            first = REAR_MIRROR
            change.second_look = mirror
        check(
            driver.gaze, first, time + delay(driver, params, params.look_delay), varied(driver.stream, CHECK_TIME, 0.3)
        )
        change.phase = LaneChangePhase.CHECKING


@kernel
def _continue_check(driver: Driver, acceptable: bool, time: float) -> None:
    change = driver.lane_change
    if time < driver.gaze.check_until:
        return
    if change.second_look != UNKNOWN and acceptable:
        check(driver.gaze, change.second_look, time, varied(driver.stream, CHECK_TIME, 0.3))
    else:
        change.phase = LaneChangePhase.WAITING
    change.second_look = UNKNOWN


@kernel
def _continue_move(driver: Driver, params: Parameters, ego: Car, road: Road, acceptable: bool, time: float) -> None:
    change = driver.lane_change
    steering = driver.steering
    remaining = abs(steering.lane * road.lane_width + steering.wander - ego.y)
    if not acceptable and remaining > 0.6 * road.lane_width:
        steering.lane -= change.side
        steering.aim = ego.y
        steering.preview = min(steering.preview, 2.0)
        change.phase = LaneChangePhase.WAITING
        change.due = time + 1.0
    elif remaining < 0.5:
        _settle(driver, params, time)


@kernel
def _settle(driver: Driver, params: Parameters, time: float) -> None:
    driver.lane_change.phase = LaneChangePhase.KEEPING
    driver.lane_change.side = 0
    driver.lane_change.refused = False
    driver.lane_change.due = time + 5 + exponential(driver.stream, params.overtaking_interval)
    driver.steering.preview = CALM_PREVIEW
