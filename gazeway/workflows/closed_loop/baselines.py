"""Baselines that need the simulation: alerts at random, and alerts from the truth. No car would carry them."""

import numpy as np

from gazeway.agents.conflict import required_deceleration
from gazeway.core.kernel import bind, entry, kernel
from gazeway.core.records import Array, Row
from gazeway.core.time import STEP
from gazeway.data.alerts import EMERGENCY_BRAKING, LANE_CHANGE_WARNING, MINIMAL_RISK_STOP, NO_ALERT, REMINDER, URGENT
from gazeway.engine.external_inputs import lane_is_taken
from gazeway.engine.simulation import Simulation
from gazeway.engine.state import Episode
from gazeway.estimators.monitors.protocol import BaseMonitor
from gazeway.sim.automation import MINIMAL_RISK_BRAKING
from gazeway.sim.cars import EGO, Car, is_present, overlaps_sideways

# The policy of the monitor that reads the truth.
HORIZON = 9.0  # s to a slow object at which it alerts
WARNING_TIME = 3.0  # s into a hazard for which it alerts
MARGIN = 2.0  # m that its braking leaves
LEAD_BRAKES_FOR = 3.0  # s more, it reckons
STOP_FROM = 3.0  # m/s² of needed braking, from which it brakes as in a minimal-risk stop
STOP_UNTIL = 2.0  # m/s²
EMERGENCY_FROM = 5.0  # m/s²
MERGING_TTC = 3.5  # s
MERGING_GAP = 2.0  # m


class RandomMonitor(BaseMonitor):
    """Alerts at random moments, `per_hour` times, of which `urgent_share` are urgent."""

    def __init__(self, per_hour: float, urgent_share: float = 0.0) -> None:
        self.chance = per_hour / 3600 * STEP  # in each step
        self.urgent_share = urgent_share

    def attach(self, simulation: Simulation) -> None:
        self._random = np.random.default_rng(
            [simulation.world.trial_states[key][0] for key in ("seed", "driver", "trial")]
        )

    def act(self, samples: Array, objects: Array) -> Array:
        draws = self._random.random(len(samples))
        return np.select([draws < self.chance * self.urgent_share, draws < self.chance], [URGENT, REMINDER], NO_ALERT)


class TruthMonitor(BaseMonitor):
    """Reads the simulation, so it knows of each hazard, and of objects that are missed or not yet in sight.

    It alerts urgently for those, brakes as early and as gently as will do, and holds back each unsafe lane change.
    """

    name = "truth"

    def attach(self, simulation: Simulation) -> None:
        self._arguments = simulation.world.episodes, simulation.world.cars
        self._choose = bind(_choose_alerts, *self._arguments)

    def act(self, samples: Array, objects: Array) -> Array:
        return self._choose(*self._arguments)


@entry
def _choose_alerts(episodes: Array, cars: Array) -> Array:
    alerts = np.empty(len(episodes), np.int64)
    for index in range(len(episodes)):
        alerts[index] = _informed_alert(episodes[index], cars[index])
    return alerts


@kernel
def _informed_alert(episode: Episode, cars: Row[Car]) -> int:
    ego = cars[EGO]
    driver = episode.driver
    previous = episode.outcome.alert
    needed = 0.0
    is_coming = False
    for slot in range(1, len(cars)):
        car = cars[slot]
        is_in_path = overlaps_sideways(car, ego, 0.0) or car.target_lane == ego.lane
        if is_present(car) and car.s > ego.s and car.gap > 0 and is_in_path:
            gap = max(car.gap - MARGIN, car.gap / 2)
            braking = max(-car.acceleration, 0.0)
            needed = max(needed, required_deceleration(gap, ego.speed, car.speed, braking, LEAD_BRAKES_FOR))
            is_coming |= car.speed < ego.speed / 2 and car.gap < HORIZON * (ego.speed - car.speed)

    if needed > (MINIMAL_RISK_BRAKING if previous == EMERGENCY_BRAKING else EMERGENCY_FROM):
        return EMERGENCY_BRAKING
    side = driver.lane_change.side
    if side and lane_is_taken(cars, ego.lane + side, MERGING_GAP, MERGING_TTC):
        return LANE_CHANGE_WARNING
    if needed > (STOP_UNTIL if previous in (MINIMAL_RISK_STOP, EMERGENCY_BRAKING) else STOP_FROM):
        return MINIMAL_RISK_STOP
    has_begun = episode.clock.time < episode.outcome.hazard_time + WARNING_TIME
    return URGENT if is_coming or has_begun or episode.automation.drifting else NO_ALERT
