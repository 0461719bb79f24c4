"""Monitors in the car: each settles at its own alert rate, then meets the same drivers and traffic as the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from gazeway.agents.alerts import settled_habituation
from gazeway.core.errors import UserError
from gazeway.core.memory import check_memory
from gazeway.core.parallel import Job, Outcome, run_jobs
from gazeway.core.progress import track
from gazeway.core.records import Array
from gazeway.engine.plan import Plan
from gazeway.engine.recording import record
from gazeway.workflows.closed_loop import online_metrics
from gazeway.workflows.closed_loop.monitor_specs import MonitorSpec

MAX_TRIALS = 1_000_000
BATCH_TRIALS = 1024
WARM_UP_TRIALS = 200
MOST_WARM_UPS = 6
SETTLED = 0.015  # the change in habituation below which another warm-up is not needed
TRIAL_BYTES = 500  # of a row of `trials`, and its share of the copies that are made of it
WORTH_PROCESSES = 200_000  # trials; fewer run on threads, which start at once


class Run(NamedTuple):
    """One monitor under one set of conditions."""

    plan: Plan
    monitor_spec: MonitorSpec
    likely_alerts_per_hour: float = 0.0  # a good guess saves warm-ups


class RunResult(NamedTuple):
    plan: Plan  # with the habituation that the monitor settled at
    trials: pd.DataFrame

    @property
    def alerts_per_hour(self) -> float:
        return float(3600 * self.trials["alerts"].sum() / max(self.trials["hazard_free_time"].sum(), 1.0))


@dataclass(frozen=True)
class Runner:
    """The results depend on `trials` and `seed`, and never on `workers` or `scheduler`."""

    trials: int
    seed: int = 0
    workers: int | None = None
    scheduler: str | None = None
    first_driver: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.trials, int | np.integer) or not 1 <= self.trials <= MAX_TRIALS:
            raise UserError(f"trials is {self.trials!r}. Give a whole number from 1 to {MAX_TRIALS:,}.")
        if not isinstance(self.seed, int | np.integer) or not 0 <= self.seed < 2**63:
            raise UserError(f"seed is {self.seed!r}. Give a whole number from 0 to 2**63 - 1.")

    def run(self, runs: Sequence[Run], description: str) -> list[RunResult]:
        """The trials of each run. Those of a small run are its last warm-up's."""
        self.check_memory(len(runs))
        if self.trials <= WARM_UP_TRIALS:
            return self.map(self._warm_up, runs, description)
        plans = self.map(self._settled_plan, runs, f"{description}: warm-up")
        starts = range(0, self.trials, BATCH_TRIALS)
        jobs = [(run._replace(plan=plan), start) for run, plan in zip(runs, plans, strict=True) for start in starts]
        batches = iter(self.map(self._run_batch, jobs, description))
        return [RunResult(plan, pd.concat([next(batches) for _ in starts], ignore_index=True)) for plan in plans]

    def check_memory(self, runs: int) -> None:
        job = f"{runs:,} runs of {self.trials:,} trials"
        check_memory(job, runs * self.trials * TRIAL_BYTES, "Give fewer --trials.")

    def map(self, work: Callable[[Job], Outcome], jobs: Sequence[Job], description: str) -> list[Outcome]:
        threads = len(jobs) * min(self.trials, BATCH_TRIALS) < WORTH_PROCESSES
        return list(track(run_jobs(work, jobs, self.workers, self.scheduler, threads), description, len(jobs)))

    def _settled_plan(self, run: Run) -> Plan:
        is_known = run.monitor_spec.is_silent or run.plan.scenario.driver.past_alerts_per_hour > 0
        return run.plan if is_known else self._warm_up(run).plan

    def _warm_up(self, run: Run) -> RunResult:
        """Alerts habituate a driver, who then draws more alerts, so warm-up runs repeat until the two agree."""
        is_given = run.plan.scenario.driver.past_alerts_per_hour > 0
        plan = run.plan if is_given else _after_alerts(run.plan, run.likely_alerts_per_hour)
        for _ in range(MOST_WARM_UPS):
            warm_up = RunResult(plan, self._run_batch((run._replace(plan=plan), 0), WARM_UP_TRIALS))
            plan = _after_alerts(plan, warm_up.alerts_per_hour)
            if is_given or abs(habituation(plan) - habituation(warm_up.plan)) < SETTLED:
                break
        return warm_up

    def _run_batch(self, job: tuple[Run, int], size: int = BATCH_TRIALS) -> pd.DataFrame:
        run, start = job
        return run_batch(run, self._keys(run.plan, start, min(start + size, self.trials)), self.seed)

    def _keys(self, plan: Plan, first: int, stop: int) -> Array:
        drivers, trials = np.divmod(np.arange(first, stop), plan.scenario.trials)
        return np.column_stack([self.first_driver + drivers, trials])


def run_batch(run: Run, keys: Array, seed: int) -> pd.DataFrame:
    """The `trials` table of one batch, with the online metrics."""
    monitor = online_metrics.MeasuredMonitor(run.monitor_spec.build())
    trials = record(run.plan, keys, seed, ["trials"], monitor)["trials"].to_pandas()
    return trials.assign(**{name: monitor.metrics[name] for name in online_metrics.COLUMNS})


def habituation(plan: Plan) -> float:
    """The share of alerts that a driver ignores at the start of a trial."""
    return settled_habituation(plan.scenario.driver)


def _after_alerts(plan: Plan, per_hour: float) -> Plan:
    driver = plan.scenario.driver.model_copy(update={"past_alerts_per_hour": float(per_hour)})
    setup = plan.setup.copy()
    setup["params"]["past_alerts_per_hour"] = per_hour
    return replace(plan, scenario=plan.scenario.model_copy(update={"driver": driver}), setup=setup)
