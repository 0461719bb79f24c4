"""The "careful and competent" driver of UN R157 (Annex 4, Appendix 3), as a yardstick. It sees all, and only brakes."""

import math

from gazeway.agents.mechanisms import Mechanism
from gazeway.agents.situation import Situation
from gazeway.agents.state import Foot
from gazeway.agents.takeover import take_control
from gazeway.core.kernel import kernel
from gazeway.core.maths import clip
from gazeway.core.random import Stream
from gazeway.core.records import Record
from gazeway.core.settings import assumed, published
from gazeway.core.time import STEP
from gazeway.data.sensors import AutomationMode
from gazeway.sim.cars import EGO, Car
from gazeway.sim.chassis import DRAG, FULL_BRAKE, FULL_THROTTLE, RESPONSE_TIME
from gazeway.sim.events import Event, log

_R157 = "UN R157, Annex 4, Appendix 3"
GRAVITY = 9.81  # m/s²


class ReferenceParameters(Record):
    reaction_time: float = published(0.75, "s from perceiving a danger to braking", _R157)
    coasting: float = published(0.4, "m/s² meanwhile", _R157)
    jerk: float = published(12.65, "m/s³", _R157)
    max_braking: float = published(0.774 * GRAVITY, "m/s²", _R157, high=10)
    cut_in_distance: float = published(0.375 + 0.72, "m that a car moves sideways until it is seen to cut in", _R157)
    danger_ttc: float = published(2.0, "s to collision below which a car that cuts in is a danger", _R157)
    evaluation_time: float = published(0.4, "s to see the danger in a braking lead or a revealed object", _R157)
    lead_braking: float = assumed(1.0, "m/s² from which a lead's braking is a danger: its brake lights")
    lead_headway: float = assumed(4.0, "s ahead within which it is")
    danger_braking: float = assumed(2.0, "m/s² of required braking from which anything else in the lane is a danger")


class ReferenceState(Record):
    in_danger: bool
    brakes_at: float  # s
    deceleration: float  # m/s²


@kernel
def _delay_until_perceived(car: Car, situation: Situation, params: ReferenceParameters) -> float:
    """Seconds until this object is perceived as a danger; infinite if it is none."""
    ego = situation.cars[EGO]
    lane_width = situation.road.lane_width
    closing = ego.speed - car.speed
    aside = abs(car.y - situation.driver.steering.lane * lane_width)
    if car.hidden or car.s <= ego.s or aside > max(lane_width - params.cut_in_distance, (car.width + ego.width) / 2):
        return math.inf
    if (car.y - ego.y) * car.lateral_speed < 0 and abs(car.lateral_speed) > 0.1:
        return 0.0 if car.gap < params.danger_ttc * closing else math.inf
    if aside > (car.width + ego.width) / 2:
        return math.inf
    brakes = -car.acceleration > params.lead_braking and car.speed > 0 and car.gap < params.lead_headway * ego.speed
    if car.gap < params.danger_ttc * closing and car.identity == situation.driver.perception.watched:
        return 0.0
    if brakes or (closing > 0 and closing**2 > 2 * params.danger_braking * car.gap):
        return params.evaluation_time
    return math.inf


@kernel
def _is_closing(situation: Situation) -> bool:
    ego = situation.cars[EGO]
    for slot in range(1, len(situation.cars)):
        car = situation.cars[slot]
        is_ahead = car.s > ego.s and not car.hidden and abs(car.y - ego.y) < situation.road.lane_width - 0.5
        if is_ahead and (car.speed <= ego.speed or car.acceleration < 0):
            return True
    return False


@kernel
def drive(situation: Situation, params: ReferenceParameters, state: ReferenceState, stream: Stream) -> None:
    """Hold the speed until a danger is perceived, coast for the reaction time, then brake until nothing closes in."""
    limbs = situation.driver.limbs
    clock = situation.clock
    delay = math.inf
    for slot in range(1, len(situation.cars)):
        delay = min(delay, _delay_until_perceived(situation.cars[slot], situation, params))
    if delay < math.inf and not state.in_danger:
        state.in_danger = True
        state.brakes_at = clock.time + delay + params.reaction_time
        log(clock, Event.THREAT_NOTICED)
    elif state.in_danger and clock.time > state.brakes_at and not _is_closing(situation):
        state.in_danger = False

    before = state.deceleration
    middle = clock.time + STEP / 2  # of the step that this demand holds for
    if not state.in_danger or middle < state.brakes_at - params.reaction_time:
        state.deceleration = 0.0
    else:
        ramp = params.jerk * max(middle - state.brakes_at, 0.0)
        state.deceleration = min(params.coasting + ramp, params.max_braking)
    # The regulation gives the car's deceleration, so the pedal leads by the lag of the brakes.
    demand = state.deceleration + max(state.deceleration - before, 0.0) * RESPONSE_TIME / STEP
    is_braking = state.deceleration > params.coasting
    if is_braking and limbs.foot != Foot.ON_BRAKE:
        if situation.automation.mode != AutomationMode.MANUAL:
            take_control(situation.driver, situation.params, situation.automation, clock)
        log(clock, Event.BRAKE)
    limbs.foot = Foot.ON_BRAKE if is_braking else Foot.ON_THROTTLE
    limbs.brake = clip((demand - DRAG) / FULL_BRAKE, 0.0, 1.0) * is_braking
    limbs.throttle = clip((DRAG - state.deceleration) / FULL_THROTTLE, 0.0, 1.0)


R157 = Mechanism("r157", drive, ReferenceParameters, ReferenceState, ("lane_choice", "braking", "takeover", "pedals"))
