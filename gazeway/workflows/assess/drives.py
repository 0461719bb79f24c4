"""Driving trials of the suite, with a monitor that gets nothing but what a car senses."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from gazeway.core.kernel import bind, entry
from gazeway.core.random import Stream, open_stream, uniform
from gazeway.core.records import Array
from gazeway.data.alerts import LANE_CHANGE_WARNING, NO_ALERT, URGENT
from gazeway.data.sensors import CHANNELS, AutomationMode, Detection
from gazeway.engine.mixture import MixedSimulation, Mixture
from gazeway.engine.plan import Plan
from gazeway.engine.simulation import Simulation
from gazeway.engine.state import ActionColumn, Status
from gazeway.estimators.monitors.protocol import BaseMonitor, checked_alerts
from gazeway.workflows.closed_loop import online_metrics
from gazeway.workflows.closed_loop.monitor_specs import MonitorSpec

BATCH_TRIALS = 320  # more would not fit a core's cache
# Most crashes that a monitor causes come in trials that were close without it, so more of those are driven again.
CLOSE_CALLS = {1.0: 5.0, 2.5: 2.0, math.inf: 1.0}  # the least time to collision in s, and the multiple of the effort
OTHER_DRIVERS = 2**40 + 1  # added to a driver's number, it gives the one whose gaze they borrow
GAZE_CHANNELS = [name for name in CHANNELS if name.startswith(("gaze", "head", "eye", "area", "blink"))]
_OUTCOMES = (
    *(
        "collided",
        "impact_speed",
        "stranded",
        "departed_lane",
        "min_ttc",
        "hazard_time",
        "distance_driven",
        "task_time",
    ),
    *("start_automation", "hazard_free_time", "alerts", "hazard_alerts", "interventions", "needless_interventions"),
)
_IDENTITIES = 2**31 - 1


@dataclass(frozen=True, eq=False)
class Contender:
    """A monitor as it goes into the car."""

    spec: MonitorSpec
    alerts_per_hour: float = 0.0  # to which its drivers are habituated
    other_gaze: Plan | None = None  # the drive of those whose gaze it is fed, in place of its own drivers'


class TrialSet(NamedTuple):
    """One trial for each of `drivers`."""

    mixture: Mixture
    seed: int
    drivers: Array

    def batches(self, unmonitored: pd.DataFrame | None = None) -> list["TrialSet"]:
        """All the trials, or those of `unmonitored`.

        Trials of like length go together, so that few wait for others. So do those of one scenario, if there are
        enough. Within a batch they keep the drivers' order, which tells nothing.
        """
        drivers = self.drivers if unmonitored is None else unmonitored.index.to_numpy()
        lengths = np.zeros(len(drivers)) if unmonitored is None else unmonitored["duration"].to_numpy()
        is_plenty = unmonitored is None or len(drivers) > BATCH_TRIALS * len(self.mixture.plans)
        order = np.lexsort([lengths, self.mixture.scenario_of(self.seed, drivers) * is_plenty])
        parts = np.array_split(drivers[order], -(-len(drivers) // BATCH_TRIALS))
        return [self._replace(drivers=np.sort(part)) for part in parts]


def drive(trials: TrialSet, contender: Contender) -> pd.DataFrame:
    """What came of each trial, by driver, run as one batch."""
    size = len(trials.drivers)
    simulation = MixedSimulation(trials.mixture, size)
    _habituate(simulation.parts, contender.alerts_per_hour)
    simulation.start(trials.seed, trials.drivers, 0)
    monitor = contender.spec.build()
    if contender.other_gaze:
        monitor = _WithOtherGaze(monitor, contender.other_gaze, contender.alerts_per_hour)
    measured = online_metrics.MeasuredMonitor(monitor if contender.spec.is_silent else _WithSensorsOnly(monitor))
    measured.attach(simulation)
    measured.reset(np.ones(size, bool))
    world = simulation.world
    alerts = world.actions[:, ActionColumn.ALERT]
    while True:
        alerts[:] = checked_alerts(measured.act(world.samples, world.detections), size)
        if not simulation.advance_running():
            break

    is_replayed = len(trials.mixture.plans[0].recorded_people) > 1
    columns = {
        "scenario": world.trial_states["scenario"],
        "person": world.episodes["driver"]["gaze"]["person"] if is_replayed else trials.drivers,
        "duration": world.episodes["clock"]["time"],
        **{name: world.episodes["outcome"][name] for name in _OUTCOMES},
        **{name: measured.metrics[name] for name in ("urgent_alerts", "listening_time")},
    }
    return pd.DataFrame(columns, index=trials.drivers, copy=True)


def drive_all(trials: TrialSet, contender: Contender, unmonitored: pd.DataFrame | None = None) -> pd.DataFrame:
    """The same, batch after batch."""
    return pd.concat([drive(batch, contender) for batch in trials.batches(unmonitored)]).sort_index()


def stratified(unmonitored: pd.DataFrame, effort: float, crash_effort: float = 1.0) -> pd.DataFrame:
    """The trials that are driven again with a monitor, each with the `weight` of those that it stands for.

    They are the share `crash_effort` of those that crashed, `effort` of the uneventful ones, and more of close calls.
    """
    crashed = unmonitored["collided"]
    closeness = np.searchsorted(list(CLOSE_CALLS), unmonitored["min_ttc"])
    strata = [(~crashed & (closeness == index), effort * times) for index, times in enumerate(CLOSE_CALLS.values())]
    chosen = []
    for stratum, share in [(crashed, crash_effort), *strata]:
        rows = unmonitored[stratum]
        count = int(np.ceil(min(share, 1.0) * len(rows)))
        chosen.append(rows.iloc[:count].assign(weight=len(rows) / max(count, 1)))
    return pd.concat(chosen).sort_index()


def habituated(contender: Contender, trials: pd.DataFrame) -> Contender:
    """The contender, with drivers who are used to the rate of alerts in `trials`."""
    return replace(contender, alerts_per_hour=float(3600 * trials["alerts"].sum() / trials["hazard_free_time"].sum()))


def _habituate(simulations: Sequence[Simulation], alerts_per_hour: float) -> None:
    for simulation in simulations:
        if not simulation.plan.scenario.driver.past_alerts_per_hour:
            simulation.world.setup["params"]["past_alerts_per_hour"] = alerts_per_hour


class _WithSensorsOnly(BaseMonitor):
    """Gives objects random identities. The engine's count up, which would tell what else a scenario has staged."""

    def __init__(self, monitor: BaseMonitor) -> None:
        self.monitor = monitor

    def attach(self, simulation: Simulation) -> None:
        self.monitor.attach(simulation)
        world = simulation.world
        self._objects = Detection.zeros(*world.detections.shape)
        self._arguments = (world.detections, world.trial_states, Stream.zeros(1), self._objects)
        self._disguise = bind(_disguise, *self._arguments)

    def reset(self, mask: Array) -> None:
        self.monitor.reset(mask)

    def act(self, samples: Array, objects: Array) -> Array:
        self._disguise(*self._arguments)
        return self.monitor.act(samples, self._objects)


@entry
def _disguise(detections: Array, trial_states: Array, streams: Array, out: Array) -> None:
    for index in range(len(detections)):
        if trial_states[index].status != Status.RUNNING:
            continue
        for slot in range(detections.shape[1]):
            found = detections[index, slot]
            out[index, slot].detected = found.detected
            if found.detected:
                out[index, slot] = found
                open_stream(streams[0], trial_states[index].seed, trial_states[index].driver, found.object, 0)
                out[index, slot].object = int(uniform(streams[0]) * _IDENTITIES)


class _WithOtherGaze(BaseMonitor):
    """Feeds a monitor the gaze of another driver, who drives an empty road in the same mode.

    That driver hears its alerts too, so the gaze answers them as a real one would.
    """

    def __init__(self, monitor: BaseMonitor, plan: Plan, alerts_per_hour: float) -> None:
        self.monitor = monitor
        self.plan = plan
        self.alerts_per_hour = alerts_per_hour

    def attach(self, simulation: Simulation) -> None:
        world = simulation.world
        self._others = Simulation(self.plan, simulation.size)
        _habituate([self._others], self.alerts_per_hour)
        is_automated = world.episodes["automation"]["mode"] == AutomationMode.AUTOMATED
        self._others.start(world.trial_states["seed"], world.trial_states["driver"] + OTHER_DRIVERS, is_automated)
        self._samples = world.samples.copy()
        self._simulation = simulation

    def reset(self, mask: Array) -> None:
        self.monitor.reset(mask)

    def act(self, samples: Array, objects: Array) -> Array:
        others = self._others.world
        self._samples.view(np.uint8)[:] = samples.view(np.uint8)  # NumPy copies records field by field
        for name in GAZE_CHANNELS:
            self._samples[name] = others.samples[name]
        actions = checked_alerts(self.monitor.act(self._samples, objects), len(samples))
        heard = np.where(actions == LANE_CHANGE_WARNING.value, NO_ALERT.value, np.minimum(actions, URGENT.value))
        others.actions[:, ActionColumn.ALERT.value] = heard
        others.trial_states["status"][~self._simulation.running] = Status.IDLE.value
        self._others.step()
        return actions
