"""Changing lane: a motive, a check, an accepted gap, and the move. An emergency skips the check."""

import math

from gazeway.agents.conflict import TURNING_DISTANCE, wanted_speed
from gazeway.agents.gap_acceptance import (
    best_side,
    escape_side,
    gap_share,
    is_better,
    is_faster,
    lead_speed,
    mirror_seen_at,
)
from gazeway.agents.gaze import check, look_at_road
from gazeway.agents.population import delay
from gazeway.agents.situation import Situation
from gazeway.agents.state import LaneChangePhase, SideTask, TakeoverStage
from gazeway.agents.takeover import is_reorienting
from gazeway.core.kernel import kernel, rare_kernel
from gazeway.core.maths import clip, varied
from gazeway.core.random import exponential, uniform
from gazeway.core.time import STEP
from gazeway.data.areas import LEFT_MIRROR, LEFT_WINDOW, REAR_MIRROR, RIGHT_MIRROR, RIGHT_WINDOW, UNKNOWN
from gazeway.sim.cars import EGO
from gazeway.sim.events import Event, log
from gazeway.sim.traffic import STANDING

SETTLING_TIME = 5.0  # s after one lane change before the driver thinks of another that is not forced
FREE_FLOW = 10.0  # m/s, below which only a blocked lane is left
PULLING_OUT = 5.0  # m/s that the driver expects to reach within the gap
CLOSING_SHARE = 1 / 3  # of the own speed, at which a lead that blocks the lane may soon close in
EVADING_SHARE = 0.4  # of the time left, the most that a swerve takes
COMMITTED = 0.6  # of a lane's width to go; with less the driver no longer turns back
ARRIVED = 0.5  # m from the new lane's centre


@kernel
def choose_lane(situation: Situation) -> None:
    """Set `steering.lane` and `steering.preview`."""
    driver = situation.driver
    change = driver.lane_change
    time = situation.clock.time
    if change.phase == LaneChangePhase.MOVING:
        _continue_move(situation)
        return
    if _evade(situation) or driver.takeover.stage == TakeoverStage.ASSESSING:
        return
    if change.phase == LaneChangePhase.KEEPING:
        if driver.conflict.blocked or (driver.overtakes and time >= change.due):
            _form_intention(situation)
    elif time >= change.give_up_at or change.forced != driver.conflict.blocked:
        _settle(situation)
    elif change.phase == LaneChangePhase.CHECKING:
        _continue_check(situation)
    elif time >= change.due:
        _begin_check(situation)


@kernel
def _evade(situation: Situation) -> bool:
    """In an emergency the driver brakes and swerves at once, and looks only afterwards, if there is time."""
    driver = situation.driver
    params = situation.params
    side = escape_side(situation)
    if side == 0 or situation.clock.time < driver.lane_change.held_until:
        return False
    driver.lane_change.side = side
    driver.lane_change.forced = driver.lane_change.evading = True
    _begin_move(situation)
    driver.steering.preview = min(
        driver.steering.preview, max(EVADING_SHARE * driver.conflict.time_to_collision, params.quickest_preview)
    )
    has_time = driver.conflict.time_to_collision > params.glance_within
    mirror = LEFT_MIRROR if side > 0 else RIGHT_MIRROR
    check(driver.gaze, mirror, situation.clock.time + params.look_delay, has_time * params.check_time)
    return True


@rare_kernel
def _form_intention(situation: Situation) -> None:
    """Go round what blocks the lane, pass a slow lead, or else go back towards the kerb."""
    driver = situation.driver
    params = situation.params
    change = driver.lane_change
    time = situation.clock.time
    change.forced = driver.conflict.blocked
    faster = lead_speed(situation) + params.overtaking_gain
    if change.forced:
        change.side = best_side(situation)
    else:
        is_hindered = faster < wanted_speed(situation)
        side = situation.road.passing_side if is_hindered else -situation.road.passing_side
        than_speed = min(faster, params.blocking_speed * wanted_speed(situation))
        is_open = situation.cars[EGO].speed > FREE_FLOW and is_better(
            situation, driver.steering.lane + side, than_speed
        )
        change.side = side * is_open
    if change.side == 0:
        _settle(situation)
        return
    change.phase = LaneChangePhase.WAITING
    change.due = time
    change.give_up_at = math.inf if change.forced else time + params.patience


@kernel
def _hurry(situation: Situation) -> float:
    """0 to 1. A driver who has just taken over, above all from a side task, may not check while still going fast."""
    driver = situation.driver
    params = situation.params
    pressure = clip(2 * (1 - driver.conflict.time_to_collision / params.hurried_within), 0.0, 1.0)
    speed_share = situation.cars[EGO].speed / max(wanted_speed(situation), 1.0)
    pressure *= clip((speed_share - params.unhurried_speed) / params.unhurried_speed, 0.0, 1.0)
    pressure *= min(driver.conflict.required_deceleration / driver.traits.comfortable_braking, 1.0)
    if driver.side_task == SideTask.NONE:
        pressure *= params.watchful_hurry
    relies_on_brakes = driver.braking.deceleration > params.committed_braking
    is_flustered = is_reorienting(driver, params, situation.clock.time) and not relies_on_brakes
    return max(pressure * is_flustered, params.calm_lapses)


@rare_kernel
def _begin_check(situation: Situation) -> None:
    """The side mirror, then over the shoulder. In a hurry the second look, or both, may be left out."""
    driver = situation.driver
    params = situation.params
    change = driver.lane_change
    if change.forced and not _choose_way_round(situation):
        change.due = situation.clock.time + params.check_interval
        return
    lapse = (1 - driver.traits.check_habit) * _hurry(situation)
    if uniform(change.stream) < lapse * _hurry(situation):
        _decide(situation, True)
        return
    mirror = LEFT_MIRROR if change.side > 0 else RIGHT_MIRROR
    first = mirror
    change.second_look = LEFT_WINDOW if change.side > 0 else RIGHT_WINDOW
    if uniform(change.stream) < lapse:
        change.second_look = UNKNOWN
        if uniform(change.stream) < params.rear_mirror_first:
            first = REAR_MIRROR
            change.second_look = mirror
    shortfall = clip(1 - situation.cars[EGO].speed / max(wanted_speed(situation), 1.0), 0.0, 1.0)
    length = params.check_time * (1 + (params.merging_check - 1) * shortfall)
    start = situation.clock.time + delay(change.stream, driver, params, params.look_delay)
    check(driver.gaze, first, start, varied(change.stream, length, params.check_time_variation))
    change.phase = LaneChangePhase.CHECKING


@kernel
def _choose_way_round(situation: Situation) -> bool:
    """Whether any lane is worth merging into. At a crawl the driver keeps to one side, so that traffic can yield."""
    change = situation.driver.lane_change
    side = best_side(situation)
    if side == 0:
        change.give_up_at = min(change.give_up_at, situation.clock.time + situation.params.patience)
        return False
    if situation.cars[EGO].speed > FREE_FLOW or not is_faster(situation, change.side):
        change.side = side
    change.give_up_at = math.inf
    return True


@rare_kernel
def _continue_check(situation: Situation) -> None:
    driver = situation.driver
    params = situation.params
    change = driver.lane_change
    time = situation.clock.time
    if driver.eyes.goal == driver.gaze.check_area != driver.eyes.area:  # a look counts from when the eyes arrive
        driver.gaze.check_until += STEP
    if time < driver.gaze.check_until:
        return
    if change.second_look != UNKNOWN and _is_free(situation):
        check(
            driver.gaze, change.second_look, time, varied(change.stream, params.check_time, params.check_time_variation)
        )
    else:
        _decide(situation, time < mirror_seen_at(driver, change.side) + params.mirror_memory)
    change.second_look = UNKNOWN


@kernel
def _is_free(situation: Situation) -> bool:
    change = situation.driver.lane_change
    lane = situation.driver.steering.lane + change.side
    has_room = situation.driver.conflict.gap > TURNING_DISTANCE
    return has_room and situation.clock.time >= change.held_until and gap_share(situation, lane, not change.forced) >= 1


@rare_kernel
def _decide(situation: Situation, feels_sure: bool) -> None:
    """A gap is taken only on a fresh look. Otherwise the driver looks ahead for a moment, and checks again."""
    change = situation.driver.lane_change
    time = situation.clock.time
    if feels_sure and _is_free(situation):
        _begin_move(situation)
    else:
        change.phase = LaneChangePhase.WAITING
        change.due = time + situation.params.check_interval
        look_at_road(situation.driver.gaze, time, situation.params.check_interval, time)


@rare_kernel
def _begin_move(situation: Situation) -> None:
    """The less time is left, the nearer the far point and the sharper the move."""
    driver = situation.driver
    params = situation.params
    steering = driver.steering
    time = situation.clock.time
    time_left = min(
        driver.conflict.time_to_collision,
        driver.conflict.gap / max(CLOSING_SHARE * situation.cars[EGO].speed, PULLING_OUT),
    )
    driver.lane_change.phase = LaneChangePhase.MOVING
    steering.lane += driver.lane_change.side
    steering.preview = params.calm_preview
    if driver.lane_change.forced:
        calm = 0.0 if driver.lane_change.evading else 1 - _hurry(situation)
        share = driver.traits.swerve_share * params.calm_swerve**calm
        steering.preview = clip(share * time_left, params.quickest_preview, params.calm_preview)
    if situation.cars[EGO].speed < PULLING_OUT:  # the wheel is turned before the car has gone far
        steering.aim = steering.lane * situation.road.lane_width
    look_at_road(driver.gaze, time, steering.preview, time)
    log(situation.clock, Event.LANE_CHANGE)


@rare_kernel
def _continue_move(situation: Situation) -> None:
    """Once under way, only a near certain conflict turns the driver back."""
    driver = situation.driver
    params = situation.params
    change = driver.lane_change
    steering = driver.steering
    ego = situation.cars[EGO]
    time = situation.clock.time
    remaining = change.side * (steering.lane * situation.road.lane_width + steering.wander - ego.y)
    stands_before_it = ego.speed < STANDING and driver.conflict.gap < params.merging_gap + params.standing_gap
    is_held_up = driver.conflict.blocked and not change.evading and (ego.lane == steering.lane or stands_before_it)
    if remaining < ARRIVED or is_held_up:  # a new lane that is blocked too calls for a new plan
        _settle(situation)
    elif remaining > COMMITTED * situation.road.lane_width and (
        time < change.held_until or gap_share(situation, steering.lane, False) < params.abort_share
    ):
        steering.lane -= change.side
        steering.aim = ego.y
        steering.preview = min(steering.preview, (params.calm_preview + params.quickest_preview) / 2)
        change.phase = LaneChangePhase.WAITING
        change.evading = False
        change.due = time + params.check_interval
        change.give_up_at = time + params.patience
    elif change.forced:
        look_at_road(driver.gaze, time, params.threat_look, time)


@rare_kernel
def _settle(situation: Situation) -> None:
    driver = situation.driver
    change = driver.lane_change
    change.phase = LaneChangePhase.KEEPING
    change.side = 0
    change.forced = change.evading = False
    change.due = situation.clock.time + SETTLING_TIME + exponential(change.stream, situation.params.overtaking_interval)
    driver.steering.preview = situation.params.calm_preview
