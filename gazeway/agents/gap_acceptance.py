"""Whether another lane is free, and whether it is better: both from beliefs alone."""

import math

from gazeway.agents.belief import believed_gap, knows
from gazeway.agents.conflict import heading_for
from gazeway.agents.parameters import Parameters
from gazeway.agents.situation import Situation
from gazeway.agents.state import Belief, Driver, Foot
from gazeway.core.kernel import kernel, rare_kernel
from gazeway.core.maths import clip
from gazeway.sim.cars import EGO, NOBODY, Car

# An obstruction in another lane counts unless it lies this far beyond the own lead.
FURTHER_ON = 14.0  # m
FURTHER_TIME = 1.0  # s more
BRAKES_SUFFICE = 1.2  # required braking has margins in it, so it may exceed the present braking by this factor
SLOWING_ON = 1.0  # s for which the own braking is taken to go on, in judging who comes from behind
NO_NEARER = 1.0  # m within which two distances seem the same


@kernel
def acceptable_gap(closing_speed: float, speed: float, ttc: float, patience: float, params: Parameters) -> float:
    """Metres = patience · (gap₀ + Δv · TTC) + headway · v + Δv² / 2b. The last term matters from a crawl."""
    closing = max(closing_speed, 0.0)
    braking_distance = closing**2 / (2 * (params.imposed_braking + params.acceleration))
    return patience * (params.standing_gap + closing * ttc) + params.accepted_headway * speed + braking_distance


@kernel
def _is_in_lane(situation: Situation, belief: Belief, car: Car, lane: int) -> bool:
    """In the way of a car in that lane, now or soon."""
    width = situation.road.lane_width
    coming_y = heading_for(belief, width, situation.params.cut_in_anticipation)
    distance = abs(clip(lane * width, min(belief.y, coming_y), max(belief.y, coming_y)) - lane * width)
    return knows(belief, car) and distance < (car.width + width) / 2 - situation.params.side_margin


@rare_kernel
def gap_share(situation: Situation, lane: int, wary: bool) -> float:
    """The tightest believed gap in `lane`, over an acceptable one, which shrinks as the driver waits.

    A `wary` driver doubts each speed. One who can stop for a blockage does not mind another that is no nearer,
    and one who swerves does not turn back for what is in the old lane too.
    """
    driver = situation.driver
    params = situation.params
    change = driver.lane_change
    ego = situation.cars[EGO]
    least = math.inf
    coming_speed = max(ego.speed + SLOWING_ON * min(ego.acceleration, 0.0), 0.0)
    patience = 1 / (1 + ego.indicating_for / params.impatience_time)
    can_stop = driver.conflict.blocked and driver.conflict.required_deceleration < driver.traits.swerve_threshold
    for slot in range(1, len(situation.cars)):
        belief = situation.beliefs[slot]
        car = situation.cars[slot]
        gap = believed_gap(belief, car, ego)
        if not _is_in_lane(situation, belief, car, lane):
            continue
        is_no_nearer = can_stop and gap > driver.conflict.gap - NO_NEARER
        is_in_both = change.evading and _is_in_lane(situation, belief, car, lane - change.side)
        if not (belief.s > ego.s and (is_no_nearer or is_in_both)):
            closing = ego.speed - belief.speed if belief.s > ego.s else belief.speed - coming_speed
            closing += wary * belief.speed_sd
            least = min(least, gap / acceptable_gap(closing, ego.speed, driver.traits.accepted_ttc, patience, params))
    return least


@rare_kernel
def is_better(situation: Situation, lane: int, than_speed: float) -> bool:
    """The lane exists, and nothing in it, up to a little beyond the own lead, is slower than `than_speed`."""
    if not 0 <= lane < situation.road.lanes:
        return False
    ego = situation.cars[EGO]
    farthest = situation.driver.conflict.gap + FURTHER_ON + FURTHER_TIME * ego.speed
    for slot in range(1, len(situation.cars)):
        belief = situation.beliefs[slot]
        car = situation.cars[slot]
        is_ahead = belief.s + car.length / 2 > ego.s and believed_gap(belief, car, ego) < farthest
        if is_ahead and belief.speed < than_speed and _is_in_lane(situation, belief, car, lane):
            return False
    return True


@kernel
def lead_speed(situation: Situation) -> float:
    lead = situation.driver.conflict.lead
    return math.inf if lead == NOBODY else situation.beliefs[lead].speed


@rare_kernel
def is_faster(situation: Situation, side: int) -> bool:
    """The lane on that side lets the driver get past the lead, or leads to the nearest one that does."""
    lane = situation.driver.steering.lane
    faster = lead_speed(situation) + situation.params.overtaking_gain
    for distance in range(1, situation.road.lanes):
        if is_better(situation, lane + side * distance, faster):
            return True
        if is_better(situation, lane - side * distance, faster):
            return False
    return False


@rare_kernel
def best_side(situation: Situation) -> int:
    """Of the lanes beside that are faster than the lead, the passing side if free, and else the freer; or 0."""
    lane = situation.driver.steering.lane
    best = 0
    most = -math.inf
    for side in (situation.road.passing_side, -situation.road.passing_side):
        if is_faster(situation, side):
            share = min(gap_share(situation, lane + side, False), 1.0)
            if share > most:
                best = side
                most = share
    return best


@kernel
def mirror_seen_at(driver: Driver, side: int) -> float:
    return driver.perception.left_seen_at if side > 0 else driver.perception.right_seen_at


@kernel
def escape_side(situation: Situation) -> int:
    """The side to swerve to if braking may not be enough and a lane is believed free, and else 0.

    It takes more to swerve once on the brake, or into a lane that has not lately been seen in the mirror.
    """
    driver = situation.driver
    params = situation.params
    required = driver.conflict.required_deceleration
    threshold = driver.traits.swerve_threshold
    if driver.limbs.foot == Foot.ON_BRAKE:
        threshold = max(threshold, driver.traits.max_braking, driver.braking.deceleration * BRAKES_SUFFICE)
    if required <= threshold or driver.conflict.lead == NOBODY or situation.cars[EGO].speed < params.crawling_speed:
        return 0
    side = best_side(situation)
    is_known = situation.clock.time < mirror_seen_at(driver, side) + params.lane_memory
    dares = is_known or required > params.blind_swerve * threshold
    return side if side != 0 and dares and gap_share(situation, driver.steering.lane + side, False) >= 1 else 0
