"""Baselines that need the simulation: alerts at random, and alerts from the truth. No car would carry them."""

import numpy as np

from gazeway.agents.state import TakeoverStage
from gazeway.core.kernel import bind, entry, kernel
from gazeway.core.records import Array, Row
from gazeway.core.time import STEP
from gazeway.data.alerts import LANE_CHANGE_WARNING, NO_ALERT, REMINDER, URGENT
from gazeway.data.sensors import AutomationMode
from gazeway.engine.simulation import Simulation
from gazeway.engine.state import Episode
from gazeway.estimators.monitors.protocol import BaseMonitor
from gazeway.sim.cars import EGO, NOBODY, Car

HORIZON = 6.0  # s to a missed object at which the truth-reading monitor alerts
PATIENCE = 1.5  # s into a hazard after which it urges a driver who has not stirred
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
    """Reads the simulation: alerts at each hazard and missed object, and holds back each unsafe lane change."""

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
    lead = episode.scene.lead
    driver = episode.driver
    if driver.lane_change.side and _lane_is_taken(cars, ego.lane + driver.lane_change.side):
        return LANE_CHANGE_WARNING
    missed = False
    for slot in range(1, len(cars)):
        car = cars[slot]
        missed |= car.missed and car.lane == ego.lane and 0 < car.s - ego.s < HORIZON * (ego.speed - car.speed)
    hazard = episode.clock.time < episode.outcome.hazard_until and lead != NOBODY
    if not (missed or hazard) or driver.limbs.brake > 0:
        return NO_ALERT
    overdue = (
        hazard
        and episode.clock.time > episode.outcome.hazard_time + PATIENCE
        and driver.takeover.stage == TakeoverStage.SUPERVISING
    )
    return URGENT if overdue or episode.automation.mode != AutomationMode.AUTOMATED else REMINDER


@kernel
def _lane_is_taken(cars: Row[Car], lane: int) -> bool:
    ego = cars[EGO]
    taken = False
    for slot in range(1, len(cars)):
        car = cars[slot]
        closing = ego.speed - car.speed if car.s > ego.s else car.speed - ego.speed
        taken |= car.lane == lane and abs(car.s - ego.s) < ego.length + MERGING_GAP + MERGING_TTC * max(closing, 0.0)
    return taken
