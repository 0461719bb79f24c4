"""Tallies that need both the truth and the monitor: how soon it catches a lapse, and how much side task it leaves."""

from typing import Any

import numpy as np

from gazeway.agents.load import active_task
from gazeway.agents.state import COGNITIVE
from gazeway.core.kernel import bind, entry, kernel
from gazeway.core.records import Array, Record
from gazeway.core.time import STEP
from gazeway.data.alerts import LANE_CHANGE_WARNING, URGENT
from gazeway.data.areas import is_road
from gazeway.engine.simulation import Simulation
from gazeway.engine.state import Episode

COLUMNS = ("caught_lapses", "detection_delay", "urgent_alerts", "listening_time", "fallback_time")


class Tally(Record):
    """A lapse lasts while the eyes are off the road or a cognitive task runs."""

    caught_lapses: int
    detection_delay: float  # s, summed over them
    urgent_alerts: int  # of those in hazard-free time; a minimal-risk stop counts too
    listening_time: float  # s of a cognitive task
    fallback_time: float  # s for which the monitor said that it had no usable gaze
    steps: int
    attentive_at: float  # s
    caught: bool


class Watched:
    """A monitor, with a tally for each of its trials."""

    def __init__(self, monitor: Any) -> None:
        self.monitor = monitor

    def attach(self, simulation: Simulation) -> None:
        getattr(self.monitor, "attach", lambda _: None)(simulation)
        self._episodes, self.tallies = simulation.world.episodes, Tally.zeros(simulation.size)
        self._fallback = np.zeros(simulation.size, bool)
        self._count = bind(_count_step, self._episodes, self._fallback, self.tallies)

    def reset(self, mask: Array) -> None:
        self.monitor.reset(mask)

    def act(self, samples: Array, objects: Array) -> Array:
        actions = self.monitor.act(samples, objects)
        self._fallback[:] = getattr(self.monitor, "fallback", False)
        self._count(self._episodes, self._fallback, self.tallies)
        return actions


@entry
def _count_step(episodes: Array, fallback: Array, tallies: Array) -> None:
    for index in range(len(episodes)):
        if episodes[index].clock.steps > tallies[index].steps:
            _count(tallies[index], episodes[index], fallback[index])


@kernel
def _count(tally: Tally, episode: Episode, fallback: bool) -> None:
    driver, outcome, time = episode.driver, episode.outcome, episode.clock.time
    listening = active_task(driver, time) == COGNITIVE
    tally.steps += 1
    tally.listening_time += STEP * listening
    tally.fallback_time += STEP * fallback
    if outcome.alert_began and outcome.alert != LANE_CHANGE_WARNING and outcome.alert_began_at >= outcome.hazard_until:
        tally.urgent_alerts += outcome.alert >= URGENT
        if not tally.caught and outcome.alert_began_at > tally.attentive_at + STEP / 2:
            tally.caught, tally.caught_lapses = True, tally.caught_lapses + 1
            tally.detection_delay += outcome.alert_began_at - tally.attentive_at
    if is_road(driver.eyes.area) and not listening:
        tally.attentive_at, tally.caught = time, False
