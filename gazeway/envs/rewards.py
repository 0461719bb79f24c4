"""The reward is a weighted sum of terms. The weights are settings, and each weighted term appears in `info`."""

import math
from collections.abc import Mapping
from enum import IntEnum
from numbers import Real

from gazeway.core.enums import names_of
from gazeway.core.errors import UserError, check_choice
from gazeway.core.kernel import kernel
from gazeway.core.time import STEP
from gazeway.data.areas import TASK
from gazeway.data.sensors import Sample
from gazeway.engine.state import Episode
from gazeway.sim.events import Event


class RewardTerm(IntEnum):
    CRASH = 0
    ALERT = 1
    NEEDLESS_ALERT = 2
    INTERVENTION = 3
    TASK = 4
    PROGRESS = 5
    LANE_OFFSET = 6
    IMPACT = 7
    DEPARTURE = 8
    STRANDED = 9
    NEEDLESS_INTERVENTION = 10
    TIME_LOST = 11


TERMS = names_of(RewardTerm)
DEFAULT_WEIGHTS = {
    "monitor": {
        "crash": -20.0,
        "impact": -0.5,
        "stranded": -20.0,
        "departure": -0.5,
        "alert": -0.1,
        "needless_alert": -0.1,
        "intervention": -1.0,
        "needless_intervention": -2.0,
        "time_lost": -0.1,
        "task": 0.01,
    },
    "gaze": {"crash": -20.0, "task": 0.1},
    "driver": {"crash": -20.0, "progress": 0.1, "lane_offset": -0.05},
}
# Most crashes of the suite are prevented by intervening, which at the usual weight would cost more than it saves.
SUITE_WEIGHTS = {"monitor": {"intervention": -0.1}}


def reward_weights(role: str, changes: Mapping[str, float] | None, in_suite: bool = False) -> dict[str, float]:
    if not isinstance(changes, Mapping | None):
        raise UserError(f"reward must map terms to weights, such as {DEFAULT_WEIGHTS[role]}.")
    for term, weight in (changes or {}).items():
        check_choice("reward term", term, TERMS)
        if not isinstance(weight, Real) or not math.isfinite(weight):
            raise UserError(f"The weight of the reward term {term!r} must be a finite number, not {weight!r}.")
    return DEFAULT_WEIGHTS[role] | (SUITE_WEIGHTS.get(role, {}) if in_suite else {}) | dict(changes or {})


@kernel
def term_value(term: int, episode: Episode, last: Sample) -> float:
    """What one step earned of a term, before its weight: a count, seconds, or m/s of impact."""
    outcome = episode.outcome
    if term == RewardTerm.CRASH:
        return 1.0 * outcome.collided
    if term == RewardTerm.ALERT:
        return 1.0 * outcome.alert_began
    if term == RewardTerm.NEEDLESS_ALERT:
        return 1.0 * outcome.newly_needless
    if term == RewardTerm.INTERVENTION:
        return STEP * outcome.intervening
    if term == RewardTerm.TASK:
        return STEP * (episode.driver.eyes.area == TASK)
    if term == RewardTerm.PROGRESS:
        return STEP * min(last.speed / max(episode.automation.set_speed, 1.0), 1.0)
    if term == RewardTerm.LANE_OFFSET:
        return STEP * last.lane_offset**2
    if term == RewardTerm.IMPACT:
        return outcome.impact_speed if outcome.collided else 0.0
    if term == RewardTerm.DEPARTURE:
        return _departures(episode)
    if term == RewardTerm.STRANDED:
        return 1.0 * outcome.stranded
    if term == RewardTerm.NEEDLESS_INTERVENTION:
        return 1.0 * outcome.needless_intervention_began
    if term == RewardTerm.TIME_LOST:
        is_delayed = last.speed < outcome.speed_to_regain and episode.clock.time >= outcome.hazard_until
        return STEP * (1 - last.speed / outcome.speed_to_regain) if is_delayed else 0.0
    return math.nan  # a term with no rule here spoils every reward, so it cannot go unnoticed


@kernel
def _departures(episode: Episode) -> float:
    count = 0.0
    for index in range(episode.clock.count):
        kind = episode.clock.kinds[index]
        count += (kind == Event.DEPARTED_LANE) | (kind == Event.DEPARTED_ROAD)
    return count
