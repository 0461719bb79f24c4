"""Monitors in the car: each settles at its own alert rate, then meets the same drivers and traffic as the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from gazeway.agents.alerts import settled_habituation
from gazeway.core.errors import UserError, check_count
from gazeway.core.memory import check_memory
from gazeway.core.parallel import Job, Outcome, run_jobs
from gazeway.core.progress import track
from gazeway.core.records import Array
from gazeway.engine.plan import Plan
from gazeway.engine.recording import record
from gazeway.workflows.closed_loop import online_metrics
from gazeway.workflows.closed_loop.monitor_specs import MonitorSpec

MAX_TRIALS = 1_000_000
BATCH_TRIALS = 400  # more would not fit a core's cache
WARM_UP_TRIALS = 200
MOST_WARM_UPS = 6
SETTLED = 0.015  # the change in habituation below which another warm-up is not needed
TRIAL_BYTES = 500  # of a row of `trials`, and its share of the copies that are made of it
WORTH_PROCESSES = 200_000  # trials; fewer run on threads, which start at once

WORTH_THREADS = 50  # trials in a batch; with fewer a step is mostly Python, and threads only wait for each other


class Run(NamedTuple):
    """One monitor under one set of conditions."""

    plan: Plan
    monitor_spec: MonitorSpec
    likely_alerts_per_hour: float = 0.0  # a good guess saves warm-ups


class _RunPart(NamedTuple):
    """Some of a run's trials."""

    run: Run
    first: int
    stop: int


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
        if self.workers is not None:
            check_count("workers", self.workers)

    def run(self, runs: Sequence[Run], description: str) -> list[RunResult]:
        """The trials of each run. The first of them are its last warm-up's."""
        self.check_memory(len(runs))
        if self.trials <= WARM_UP_TRIALS:
            return self.map(self._warm_up, runs, description)
        unsettled = [index for index, run in enumerate(runs) if not _is_settled(run)]
        found = self.map(self._warm_up, [runs[index] for index in unsettled], f"{description}: warm-up")
        warm_ups = dict(zip(unsettled, found, strict=True))
        jobs = [
            self._batches(run._replace(plan=warm_ups[index].plan), WARM_UP_TRIALS)
            if index in warm_ups
            else self._batches(run, 0)
            for index, run in enumerate(runs)
        ]
        batches = iter(self.map(self._run_batch, [job for own in jobs for job in own], description))
        results = []
        for index, own in enumerate(jobs):
            first = [warm_ups[index].trials] if index in warm_ups else []
            trials = pd.concat([*first, *(next(batches) for _ in own)], ignore_index=True)
            results.append(RunResult(own[0].run.plan, trials))
        return results

    def check_memory(self, runs: int) -> None:
        job = f"{runs:,} runs of {self.trials:,} trials"
        check_memory(job, runs * self.trials * TRIAL_BYTES, "Give fewer --trials.")

    def map(self, work: Callable[[Job], Outcome], jobs: Sequence[Job], description: str) -> list[Outcome]:
        if not jobs:
            return []
        threads = len(jobs) * min(self.trials, BATCH_TRIALS) < WORTH_PROCESSES
        workers = 1 if threads and self.trials < WORTH_THREADS else self.workers
        return list(track(run_jobs(work, jobs, workers, self.scheduler, threads), description, len(jobs)))

    def _batches(self, run: Run, first: int) -> list[_RunPart]:
        starts = range(first, self.trials, BATCH_TRIALS)
        return [_RunPart(run, start, min(start + BATCH_TRIALS, self.trials)) for start in starts]

    def _warm_up(self, run: Run) -> RunResult:
        """Alerts habituate a driver, who then draws more alerts, so warm-up runs repeat until the two agree."""
        is_given = run.plan.scenario.driver.past_alerts_per_hour > 0
        plan = run.plan if is_given else _after_alerts(run.plan, run.likely_alerts_per_hour)
        for _ in range(MOST_WARM_UPS):
            batch = _RunPart(run._replace(plan=plan), 0, min(WARM_UP_TRIALS, self.trials))
            warm_up = RunResult(plan, self._run_batch(batch))
            plan = _after_alerts(plan, warm_up.alerts_per_hour)
            if is_given or abs(habituation(plan) - habituation(warm_up.plan)) < SETTLED or _is_as_expected(warm_up):
                break
        return warm_up

    def _run_batch(self, batch: _RunPart) -> pd.DataFrame:
        drivers, trials = np.divmod(np.arange(batch.first, batch.stop), batch.run.plan.scenario.trials)
        return run_batch(batch.run, np.column_stack([self.first_driver + drivers, trials]), self.seed)


def run_batch(run: Run, keys: Array, seed: int) -> pd.DataFrame:
    """The `trials` table of one batch, with the online metrics."""
    monitor = online_metrics.MeasuredMonitor(run.monitor_spec.build())
    trials = record(run.plan, keys, seed, ["trials"], monitor)["trials"].to_pandas()
    return trials.assign(**{name: monitor.metrics[name] for name in online_metrics.COLUMNS})


def habituation(plan: Plan) -> float:
    """The share of alerts that a driver ignores at the start of a trial."""
    return settled_habituation(plan.scenario.driver)


def _is_settled(run: Run) -> bool:
    return run.monitor_spec.is_silent or run.plan.scenario.driver.past_alerts_per_hour > 0


def _is_as_expected(warm_up: RunResult) -> bool:
    """Within a Poisson SD of the alerts that its drivers are used to. Another warm-up would only follow the noise."""
    expected = warm_up.plan.scenario.driver.past_alerts_per_hour * warm_up.trials["hazard_free_time"].sum() / 3600
    return bool(abs(warm_up.trials["alerts"].sum() - expected) <= np.sqrt(expected))


def _after_alerts(plan: Plan, per_hour: float) -> Plan:
    driver = plan.scenario.driver.model_copy(update={"past_alerts_per_hour": float(per_hour)})
    setup = plan.setup.copy()
    setup["params"]["past_alerts_per_hour"] = per_hour
    return replace(plan, scenario=plan.scenario.model_copy(update={"driver": driver}), setup=setup)
