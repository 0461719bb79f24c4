"""Simulated people drive the design, trial after trial, and keep their habituation to alerts from one to the next."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from gazeway.analysis.metrics.glance_measures import OUR_AREAS
from gazeway.analysis.metrics.measures import measures
from gazeway.analysis.metrics.sample_measures import SAMPLE_MEASURES
from gazeway.core.errors import UserError, check_choice
from gazeway.core.records import Array
from gazeway.data.dataset import Dataset
from gazeway.data.schemas import KEYS
from gazeway.engine.recording import record
from gazeway.engine.simulation import Simulation
from gazeway.estimators.monitors.protocol import BaseMonitor
from gazeway.workflows.closed_loop.online_metrics import MeasuredMonitor
from gazeway.workflows.closed_loop.runs import Run, Runner, habituation
from gazeway.workflows.power.design import Design

BATCH_PEOPLE = 512
BATCH_PEOPLE_WITH_SAMPLES = 64
RESPONSE_TIMES = ["takeover_time", "release_time", "brake_response_time"]
GLANCE_MEASURES = (
    *("eyes_off_road", "away_glances", "away_mean", "away_time", "long_glance_share"),
    *(f"{area}_{measure}" for area in OUR_AREAS.names for measure in ("glances", "mean", "time")),
)
# Steering entropy needs a baseline drive, and a direction has no arithmetic mean.
EYE_AND_DRIVING_MEASURES = tuple(sorted(set(SAMPLE_MEASURES) - {"steering_entropy", "pursuit_direction"}))


class _Batch(NamedTuple):
    """Some people of one group, in one order."""

    runs: Sequence[Run]  # by position
    first: int
    stop: int


class _CarriedHabituation(MeasuredMonitor):
    """A monitor whose drivers begin with a given habituation."""

    def __init__(self, monitor: BaseMonitor, habituation: Array) -> None:
        super().__init__(monitor)
        self._at_start = habituation

    def attach(self, simulation: Simulation) -> None:
        super().attach(simulation)
        self.habituation = simulation.world.episodes["driver"]["alerts"]["habituation"]  # a view, that follows theirs
        self.habituation[:] = self._at_start


@dataclass(frozen=True)
class Pilot:
    """Every person drives every order of every group, as if each time were their only one.

    A trial's chance events depend on the person and on how many trials they have driven. So a person's conditions
    differ by chance, as a real participant's do, while over all the orders that chance cancels.
    """

    design: Design
    runs: Sequence[Sequence[Run]]  # [group][condition]
    runner: Runner  # its trials are the people
    measure: str
    repeats: int
    rest: float  # s between conditions

    def drive(self) -> pd.DataFrame:
        """A row for each trial, in order of group, order, person, position and repeat."""
        people = self.runner.trials
        size = BATCH_PEOPLE_WITH_SAMPLES if "samples" in self._tables else BATCH_PEOPLE
        places = list(product(range(len(self.runs)), range(len(self.design.orders)), range(0, people, size)))
        batches = [
            _Batch([self.runs[group][each] for each in self.design.orders[order]], first, min(first + size, people))
            for group, order, first in places
        ]
        driven = self.runner.map(self._drive_batch, batches, f"{people:,} simulated people are driving the design")
        for (group, order, _), trials in zip(places, driven, strict=True):
            trials.insert(0, "_group", group)
            trials.insert(1, "_order", order)
            trials.insert(2, "_condition", self.design.orders[order][trials["trial"] // self.repeats])
        return pd.concat(driven).sort_values(["_group", "_order", *KEYS], ignore_index=True)

    def outcomes(self, trials: pd.DataFrame) -> Array:
        """The measure as [group, order, person, condition, repeat]; NaN where a trial has none."""
        in_order = trials.sort_values(["_group", "_order", "driver", "_condition", "trial"])[self.measure]
        shape = (len(self.runs), len(self.design.orders), self.runner.trials, len(self.design.conditions), self.repeats)
        return in_order.to_numpy(float, na_value=np.nan).reshape(shape)

    @property
    def _tables(self) -> list[str]:
        if self.measure in EYE_AND_DRIVING_MEASURES:
            return ["trials", "samples"]
        return ["trials", "glances"] if self.measure in GLANCE_MEASURES else ["trials"]

    def _drive_batch(self, batch: _Batch) -> pd.DataFrame:
        drivers = self.runner.first_driver + np.arange(batch.first, batch.stop)
        carried = np.full(len(drivers), habituation(batch.runs[0].plan))
        driven: list[pd.DataFrame] = []
        for run in batch.runs:
            for _ in range(self.repeats):
                keys = np.column_stack([drivers, np.full(len(drivers), len(driven))])
                monitor = _CarriedHabituation(run.monitor_spec.build(), carried)
                trials = self._measured(Dataset(record(run.plan, keys, self.runner.seed, self._tables, monitor)))
                driven.append(trials.assign(start_habituation=carried))
                carried = monitor.habituation.copy()
            carried = carried * math.exp(-self.rest / run.plan.scenario.driver.habituation_time)
        return pd.concat(driven)

    def _measured(self, data: Dataset) -> pd.DataFrame:
        trials = data.trials.assign(response_time=data.trials[RESPONSE_TIMES].min(axis=1))
        if self._tables == ["trials"]:
            numbers = trials.drop(columns=list(KEYS)).select_dtypes(["number", "bool"])
            check_choice("measure", self.measure, [*numbers, *GLANCE_MEASURES, *EYE_AND_DRIVING_MEASURES])
            return trials
        if self.measure in trials:
            raise UserError(f"{self.measure} is both a measure and a variable of the scenario. Rename the variable.")
        table = measures(data)
        if self.measure not in table:  # nobody in this batch has it
            is_total = self.measure.endswith(("_glances", "_time")) and "eyes_off_road" in table
            table[self.measure] = 0.0 if is_total else np.nan
        return trials.merge(table[[*KEYS, self.measure]], how="left", on=list(KEYS))
