"""What a scenario's script can see of an episode."""

import math

from gazeway.agents.state import LaneChangePhase
from gazeway.core.kernel import kernel
from gazeway.core.records import Row
from gazeway.core.time import TICK
from gazeway.data.areas import is_road
from gazeway.data.sensors import AutomationMode
from gazeway.engine.state import Episode
from gazeway.scenarios.instructions import Observable
from gazeway.sim.cars import EGO, NOBODY, Car, Control, gap_between, is_present
from gazeway.sim.merging import neighbours
from gazeway.sim.road import Road, from_kerb, lane_offset
from gazeway.sim.sideways import progress_rate
from gazeway.sim.speed_changes import is_changing_speed


@kernel
def observe(what: int, episode: Episode, cars: Row[Car], slot: int, road: Road, ahead: float) -> float:
    """Positions are those `ahead` seconds from now.

    Of an absent actor every property but `present` is NaN, which makes any comparison false.
    """
    car = cars[slot]
    ego = cars[EGO]
    if what == Observable.PRESENT:
        return 1.0 * is_present(car)
    if not is_present(car):
        return math.nan
    if what == Observable.SPEED:
        return car.speed
    if what == Observable.LANE:
        return float(from_kerb(road, car.lane))
    if what == Observable.X:
        return car.s - ego.s + ahead * (car.speed - ego.speed)
    if what == Observable.Y:
        return road.passing_side * (car.y - ego.y + ahead * (car.lateral_speed - ego.lateral_speed))
    if what == Observable.OFFSET:
        return road.passing_side * (lane_offset(road, car.y) + ahead * car.lateral_speed)
    if what == Observable.DISTANCE:
        return car.s + ahead * car.speed
    if what == Observable.ACCELERATION:
        return car.acceleration
    if what == Observable.LATERAL_SPEED:
        return road.passing_side * car.lateral_speed
    if what == Observable.SELF_STEERING:
        return 1.0 * (episode.automation.mode == AutomationMode.AUTOMATED)
    if what == Observable.GAZE_AREA:
        return float(episode.driver.eyes.area)
    if what == Observable.EYES_ON_ROAD:
        return 1.0 * is_road(episode.driver.eyes.area)
    if what == Observable.TIME_AWAY:
        away_since = max(episode.outcome.road_seen_at + TICK, 0.0)
        return 0.0 if is_road(episode.driver.eyes.area) else episode.clock.time - away_since
    if what == Observable.VISIBLE:
        return 1.0 - car.hidden
    if what == Observable.BRAKED:
        return 1.0 * (episode.outcome.brake_response_time >= 0)
    if what == Observable.AUTOMATED:
        return 1.0 * (episode.automation.mode != AutomationMode.MANUAL)
    if what == Observable.CHANGING_LANE:
        if slot == EGO:
            return 1.0 * (episode.driver.lane_change.phase == LaneChangePhase.MOVING)
        return 1.0 * (car.change_progress < 1 and car.change_progress + ahead * progress_rate(car) < 1)
    if what == Observable.CHANGING_SPEED:
        return 1.0 * (is_changing_speed(car, ahead) and (slot != EGO or car.control == Control.CHANGING))
    if what == Observable.IN_HAZARD:
        return 1.0 * (episode.clock.time < episode.outcome.hazard_until)
    closing = ego.speed - car.speed if car.s > ego.s else car.speed - ego.speed
    gap = max(max(gap_between(ego, car), gap_between(car, ego)) - ahead * closing, 0.0)
    if what == Observable.GAP:
        return gap
    if what == Observable.TTC:
        return episode.scene.ttc if slot == EGO else gap / closing if closing > 0 else math.inf
    raise NotImplementedError("An Observable has no branch in engine/observables.py.")


@kernel
def room(cars: Row[Car], slot: int, lane: int) -> float:
    """Metres between bumpers to the nearest object in `lane`, ahead or behind."""
    behind, ahead = neighbours(cars, slot, lane)
    gap_behind = math.inf if behind == NOBODY else gap_between(cars[behind], cars[slot])
    return min(gap_behind, math.inf if ahead == NOBODY else gap_between(cars[slot], cars[ahead]))
