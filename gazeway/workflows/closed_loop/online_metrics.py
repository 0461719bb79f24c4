"""Metrics that need both the truth and the monitor: how soon it catches a lapse, and how much side task it leaves."""

import numpy as np

from gazeway.agents.load import active_task
from gazeway.agents.state import SideTask
from gazeway.core.kernel import bind, entry, kernel
from gazeway.core.records import Array, Record
from gazeway.core.time import STEP
from gazeway.data.alerts import LANE_CHANGE_WARNING, REMINDER
from gazeway.data.areas import is_road
from gazeway.engine.simulation import Simulation
from gazeway.engine.state import Episode
from gazeway.estimators.monitors.protocol import BaseMonitor

COLUMNS = ("caught_lapses", "detection_delay", "urgent_alerts", "listening_time", "fallback_time")


class OnlineMetrics(Record):
    """A lapse lasts while the eyes are off the road or a cognitive task runs."""

    caught_lapses: int
    detection_delay: float  # s, summed over them
    urgent_alerts: int  # of those in hazard-free time: every alert for a lapse that is more than a reminder
    listening_time: float  # s of a cognitive task
    fallback_time: float  # s for which the monitor said that it had no usable gaze
    steps: int
    attentive_at: float  # s, the last moment without a lapse
    caught: bool  # whether the lapse under way has had an alert


class MeasuredMonitor(BaseMonitor):
    """A monitor, with `metrics` for each of its trials."""

    def __init__(self, monitor: BaseMonitor) -> None:
        self.monitor = monitor

    def attach(self, simulation: Simulation) -> None:
        self.monitor.attach(simulation)
        self._episodes = simulation.world.episodes
        self.metrics = OnlineMetrics.zeros(simulation.size)
        self._fallback = np.zeros(simulation.size, bool)
        self._count = bind(_count_step, self._episodes, self._fallback, self.metrics)

    def reset(self, mask: Array) -> None:
        self.monitor.reset(mask)

    def act(self, samples: Array, objects: Array) -> Array:
        actions = self.monitor.act(samples, objects)
        self._fallback[:] = self.monitor.fallback
        self._count(self._episodes, self._fallback, self.metrics)
        return actions


@entry
def _count_step(episodes: Array, fallback: Array, metrics: Array) -> None:
    for index in range(len(episodes)):
        if episodes[index].clock.steps > metrics[index].steps:
            _count(metrics[index], episodes[index], fallback[index])


@kernel
def _count(metric: OnlineMetrics, episode: Episode, fallback: bool) -> None:
    driver = episode.driver
    outcome = episode.outcome
    time = episode.clock.time
    listening = active_task(driver, time) == SideTask.COGNITIVE
    metric.steps += 1
    metric.listening_time += STEP * listening
    metric.fallback_time += STEP * fallback
    if outcome.alert_began and outcome.alert != LANE_CHANGE_WARNING and outcome.alert_began_at >= outcome.hazard_until:
        metric.urgent_alerts += outcome.alert != REMINDER
        if not metric.caught and outcome.alert_began_at > metric.attentive_at + STEP / 2:
            metric.caught = True
            metric.caught_lapses += 1
            metric.detection_delay += outcome.alert_began_at - metric.attentive_at
    if is_road(driver.eyes.area) and not listening:
        metric.attentive_at = time
        metric.caught = False
