"""One account of conflicts: from beliefs alone, how hard the driver must brake to stay clear of everything."""

import math

from gazeway.agents.belief import believed_gap, knows
from gazeway.agents.gaze import look_at_road
from gazeway.agents.load import suspend_task
from gazeway.agents.parameters import Parameters
from gazeway.agents.situation import Situation
from gazeway.agents.state import Belief, LaneChangePhase
from gazeway.core.kernel import kernel, rare_kernel
from gazeway.core.maths import clip
from gazeway.core.time import STEP
from gazeway.data.sensors import AutomationMode
from gazeway.sim.cars import EGO, NOBODY, Car
from gazeway.sim.chassis import BEND_PREVIEW, DRAG
from gazeway.sim.events import Event, log

SMALLEST_ROOM = 0.05  # m
LEAST_SHARE_OF_GAP = 0.5  # a margin never takes more than the rest, so that a short gap alone is no emergency
STEERING_LAG = 0.5  # s from turning the wheel until the car moves aside
TURNING_DISTANCE = 2.6  # m that a car at full lock needs to get round another as wide as itself
TOUCHING = 0.6  # m of gap at which the driver stops, however slow
SIDEWAYS = 0.15  # m/s from which another's lateral motion is taken for intent
NUDGE_HORIZON = 5.0  # s
SQUEEZE_TIME = 3.0  # s; a tight passage that is nearer calls for no harder braking
DODGE = 0.6  # of a lane's width
OVERTAKING = 1.0  # m/s faster than what is alongside, from which it is quicker to drive on
CROSSING_SHARE = 0.15  # of its speed along the road; a lane change is flatter than that
CROSSING = 0.5  # m/s sideways, from which a slow object will be gone of itself


@kernel
def required_deceleration(gap: float, speed: float, lead_speed: float, lead_braking: float, lasting: float) -> float:
    """The constant m/s² that just avoid a lead which goes on braking for `lasting` seconds, or until it stands.

    If the speeds meet while it still brakes, that is b_lead + Δv² / 2g. Otherwise it is Δv_final² / (2g + b_lead T²).
    """
    lasting = min(lasting, lead_speed / max(lead_braking, 1e-9))
    closing = speed - lead_speed
    if closing * lasting > 2 * gap:
        return lead_braking + closing**2 / (2 * gap)
    return max(closing + lead_braking * lasting, 0.0) ** 2 / (2 * gap + lead_braking * lasting**2)


@kernel
def delaying_deceleration(gap: float, closing_speed: float, time: float) -> float:
    """The constant m/s² with which a gap lasts `time` seconds, g = Δv t - b t² / 2, or is never used up."""
    if closing_speed * time > 2 * gap:
        return closing_speed**2 / (2 * gap)
    return max(2 * (closing_speed * time - gap) / time**2, 0.0)


@kernel
def wanted_speed(situation: Situation) -> float:
    return situation.automation.set_speed * situation.driver.traits.haste


@kernel
def is_crossing(belief: Belief) -> bool:
    return abs(belief.lateral_speed) > max(CROSSING_SHARE * belief.speed, CROSSING)


@kernel
def heading_for(belief: Belief, lane_width: float, horizon: float) -> float:
    """Where another's sideways motion leads within `horizon` seconds: across the road, or to the next lane's centre."""
    if abs(belief.lateral_speed) < SIDEWAYS:
        return belief.y
    reached = belief.y + belief.lateral_speed * horizon
    if is_crossing(belief):
        return reached
    if belief.lateral_speed > 0:
        return min(reached, math.ceil(belief.y / lane_width) * lane_width)
    return max(reached, math.floor(belief.y / lane_width) * lane_width)


@kernel
def appraise(situation: Situation) -> None:
    """Fill `driver.conflict`. An alarming one draws and holds the eyes, and stops the side task."""
    driver = situation.driver
    params = situation.params
    conflict = driver.conflict
    conflict.lead = NOBODY
    aimed_offset = conflict.nudge
    conflict.nudge = 0.0
    conflict.required_deceleration = _braking_for_bend(situation)
    conflict.gap = conflict.time_to_collision = math.inf
    conflict.blocked = conflict.gives_room = False
    for place in range(_shortlist_near_path(situation)):
        _appraise_object(situation, situation.shortlist[place], aimed_offset)

    was_alarming = conflict.alarming
    is_demanding = conflict.required_deceleration > params.alarming_deceleration
    conflict.alarming = is_demanding or driver.perception.looming > params.alarming_looming
    needs_action = conflict.alarming or conflict.blocked or _gains_on_braking_lead(situation)
    conflict.followed_for = conflict.followed_for + STEP if needs_action else 0.0
    if conflict.alarming:
        time = situation.clock.time
        look_at_road(driver.gaze, time + params.look_delay * driver.traits.slowness, params.threat_look, time)
        suspend_task(driver, time, params.threat_look, time)
        if not was_alarming:
            log(situation.clock, Event.THREAT_NOTICED)


@kernel
def _shortlist_near_path(situation: Situation) -> int:
    """List the known objects that are not yet passed and may meet the car. Returns how many."""
    params = situation.params
    ego = situation.cars[EGO]
    reach = ego.width / 2 + params.side_margin + 2 * params.shy_distance
    is_changing_lane = ego.lane != situation.driver.steering.lane
    tail = ego.s - ego.length / 2
    count = 0
    for slot in range(1, len(situation.cars)):
        belief = situation.beliefs[slot]
        car = situation.cars[slot]
        is_near_path = abs(belief.y - ego.y) < car.width / 2 + reach
        may_meet = is_near_path | (abs(belief.lateral_speed) >= SIDEWAYS) | is_changing_lane
        situation.shortlist[count] = slot
        count += knows(belief, car) & may_meet & (belief.s + car.length / 2 > tail)
    return count


@kernel
def _gains_on_braking_lead(situation: Situation) -> bool:
    """It slows by more than lifting off would match, and keeping the distance is the driver's job."""
    conflict = situation.driver.conflict
    if conflict.lead == NOBODY or situation.automation.mode == AutomationMode.AUTOMATED:
        return False
    is_braking = situation.beliefs[conflict.lead].acceleration < -situation.params.evident_braking
    return is_braking and conflict.time_to_collision < situation.params.concern_within


@kernel
def _braking_for_bend(situation: Situation) -> float:
    """Down to v² = a / κ. The automation takes bends as they come."""
    speed = situation.cars[EGO].speed
    curvature = situation.chassis.coming_curvature
    if speed**2 * curvature <= situation.params.cornering or situation.automation.mode == AutomationMode.AUTOMATED:
        return 0.0
    return (speed**2 - situation.params.cornering / curvature) / (2 * BEND_PREVIEW * speed)


@kernel
def _appraise_object(situation: Situation, slot: int, aimed_offset: float) -> None:
    """An object blocks the lane steered for, is being steered round, or merely intrudes and is given room."""
    driver = situation.driver
    params = situation.params
    conflict = driver.conflict
    road = situation.road
    ego = situation.cars[EGO]
    car = situation.cars[slot]
    belief = situation.beliefs[slot]
    gap = believed_gap(belief, car, ego)
    closing = ego.speed - belief.speed
    time_to_pass = (belief.s - ego.s + (car.length + ego.length) / 2) / max(closing, 1e-9)
    coming_y = heading_for(belief, road.lane_width, min(params.cut_in_anticipation, time_to_pass))
    low, high = min(belief.y, coming_y), max(belief.y, coming_y)
    reach = (ego.width + car.width) / 2 + params.side_margin
    steers = situation.automation.mode != AutomationMode.AUTOMATED

    centre = driver.steering.lane * road.lane_width
    intrusion = reach - abs(clip(centre, low, high) - centre)
    room = steers * ((road.lane_width - ego.width) / 2 - params.side_margin)
    if intrusion > -params.shy_distance and gap < NUDGE_HORIZON * max(closing, 0.0) and (intrusion <= room or gap < 0):
        is_squeezed = steers and gap < 0 and intrusion > room  # then even the lane line does not hold the driver
        furthest = road.lane_width * DODGE if is_squeezed else room
        conflict.nudge += math.copysign(min(intrusion + params.shy_distance, furthest), centre - belief.y)
        conflict.gives_room = True
        clearance = abs(centre + aimed_offset - belief.y) - (ego.width + car.width) / 2
        if steers and closing > OVERTAKING:
            _thread_past(situation, gap, closing, clearance)
    if belief.s <= ego.s and gap < 0 and closing > OVERTAKING:
        return  # braking would not help

    required = 0.0
    if intrusion > room:
        required = _braking_for(situation, belief, gap, ego)
        if gap < conflict.gap:
            conflict.lead = slot
            conflict.gap = gap
            conflict.time_to_collision = max(gap, 0.0) / closing if closing > 0 else math.inf
            is_slow = belief.speed < params.blocking_speed * wanted_speed(situation)
            conflict.blocked = is_slow and not is_crossing(belief)
    elif gap > 0:
        front_y = ego.y + situation.chassis.heading * ego.length / 2
        overlap = (reach - abs(clip(front_y, low, high) - front_y)) / reach
        if overlap > 0 and driver.lane_change.phase == LaneChangePhase.CHECKING:  # nobody steers by the mirror
            required = _braking_for(situation, belief, gap, ego)
        elif overlap > 0:
            required = _braking_while_steering(situation, belief, gap, overlap)
    conflict.required_deceleration = max(conflict.required_deceleration, required)


@rare_kernel
def _thread_past(situation: Situation, gap: float, closing: float, clearance: float) -> None:
    """The tighter the passage, the slower the driver takes it, with the eyes on the road."""
    driver = situation.driver
    params = situation.params
    passing_speed = max(clearance, params.side_margin) / params.passing_clearance
    required = (closing**2 - passing_speed**2) / (2 * max(gap, closing * SQUEEZE_TIME))
    driver.conflict.required_deceleration = max(driver.conflict.required_deceleration, required)
    if gap < SQUEEZE_TIME * closing and clearance < params.side_margin + params.shy_distance:
        look_at_road(driver.gaze, situation.clock.time, params.threat_look, situation.clock.time)


@kernel
def _braking_for(situation: Situation, belief: Belief, gap: float, ego: Car) -> float:
    """To stay behind an object, with a margin."""
    driver = situation.driver
    params = situation.params
    is_waiting = driver.lane_change.forced and driver.lane_change.phase != LaneChangePhase.KEEPING
    margin = (params.merging_gap if is_waiting else params.standing_gap) + params.closest_headway * belief.speed
    closing = max(ego.speed - belief.speed, 0.0)
    if situation.automation.mode == AutomationMode.AUTOMATED and ego.acceleration > -DRAG:
        margin += closing * params.reach_time * driver.traits.slowness  # the car is doing nothing about it
    room = _room(gap, margin, closing, params)
    braking = max(-belief.acceleration, 0.0)
    required = required_deceleration(room, ego.speed, belief.speed, braking, driver.traits.anticipation)
    # The standing gap is given up only where comfortable braking cannot keep it.
    to_standing_gap = max(gap - params.standing_gap - params.pedal_lead * closing, SMALLEST_ROOM)
    keeping = closing**2 / (2 * to_standing_gap) if gap > TOUCHING else math.inf
    return max(required, min(keeping, driver.traits.comfortable_braking))


@rare_kernel
def _braking_while_steering(situation: Situation, belief: Belief, gap: float, overlap: float) -> float:
    """To reach an object no sooner than steering clears it. `overlap` is the share of the way that is left."""
    driver = situation.driver
    ego = situation.cars[EGO]
    closing = ego.speed - belief.speed
    braking = max(-belief.acceleration, 0.0)
    if driver.lane_change.evading or gap < TURNING_DISTANCE * overlap - TOUCHING:
        room = _room(gap, TOUCHING, closing, situation.params)
        required = required_deceleration(room, ego.speed, belief.speed, braking, driver.traits.anticipation)
        return max(required, driver.traits.comfortable_braking) if gap < TOUCHING else required
    time_to_clear = (STEERING_LAG + driver.steering.preview) * overlap
    return delaying_deceleration(gap, closing + min(braking * time_to_clear, belief.speed) / 2, time_to_clear)


@kernel
def _room(gap: float, margin: float, closing_speed: float, params: Parameters) -> float:
    """The part of a gap that braking may use."""
    wanted = gap - margin - params.pedal_lead * max(closing_speed, 0.0)
    return max(wanted, LEAST_SHARE_OF_GAP * gap, SMALLEST_ROOM)
