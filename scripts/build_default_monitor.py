"""Rebuild the `default` monitor's fitted figures from the assessment suite, on drivers that `assess` does not meet.

    python scripts/build_default_monitor.py [--leave-one-out FOLDER]

1. Its interventions are chosen one figure at a time, by the crashes that they leave.
2. With its braking off, each trial that ends in a crash, or leaves the lane under automation, is driven again several
   times with one alert at a random moment. The weights are fitted to tell the moments at which that helped from others.
3. Each variant's odds are scaled, so that it fits the budget at the usual threshold.

With --leave-one-out, FOLDER also gets a monitor for each hazard that is fitted without that one.
"""

import argparse
import json
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, special

from gazeway.core.enums import names_of
from gazeway.core.parallel import run_jobs
from gazeway.core.records import Array
from gazeway.core.time import STEP
from gazeway.data.alerts import URGENT
from gazeway.data.sensors import AutomationMode
from gazeway.engine.simulation import Simulation
from gazeway.estimators.monitors.default.dangers import DANGERS, Danger
from gazeway.estimators.monitors.default.monitor import BOTH, FILE, GAZE_ONLY, TRAFFIC_ONLY, VARIANTS, DefaultMonitor
from gazeway.estimators.monitors.default.policy import GAZE_INPUTS, INPUTS, OddsInput
from gazeway.scenarios.suite import SUITE_HAZARDS, VERSION
from gazeway.workflows.assess.bench import SuiteBench
from gazeway.workflows.assess.drives import Contender, TrialSet, drive, drive_all, stratified
from gazeway.workflows.assess.results import Budget
from gazeway.workflows.assess.thresholds import fit_to_budget
from gazeway.workflows.closed_loop.measures import crashes_left
from gazeway.workflows.closed_loop.monitor_specs import MonitorSpec, monitor_spec
from gazeway.workflows.closed_loop.runs import Runner

SEED = 7_000_000
TRIALS = 30_000
ORDINARY_DRIVES = 3000
CHOICES = {
    "braking_from_unseen": (2.0, 3.0, 3.5),
    "braking_from": (4.0, 5.0, 6.0),
    "emergency_from": (4.5, 5.5, 7.0),
    "side_ttc": (1.5, 2.0, 2.5, 3.5),
    "side_gap": (0.0, 1.0, 3.0),
    "checked_for": (0.0, 3.0),
}
FIRST_POLICY = {
    "braking_from_unseen": 3.0,
    "braking_from": 4.0,
    "emergency_from": 5.5,
    "side_ttc": 2.5,
    "side_gap": 1.0,
    "checked_for": 3.0,
}
EFFORT = 0.04  # the share of uneventful trials that each policy drives
INTERVENTION_COST = 0.005  # crashes; assumed
NEEDLESS_COST = 0.1  # the same

LEAST_GAIN = 0.01  # of the crashes with no monitor; a smaller one may be chance

NO_BRAKING = {"braking_from": 1e9, "braking_from_unseen": 1e9}  # an alert should come in time to spare the brakes
DEPARTURE_HARM = 0.1  # crashes; assumed
PROBES = 16  # for each trial that came to harm
PROBE_WINDOW = 16.0  # s before a crash, or around the hazard of a lane departure
HAZARD_MOMENTS = (
    0.1  # drives with a hazard for each ordinary one; assumed, since an alert in a hazard is a small nuisance
)
MOMENT_STEPS = 5  # between the moments that are kept
POOLING = 2.0  # the penalty on a danger's weights, for differing from those of the other sensed dangers
RIDGE = 0.05
# A stronger danger, and a driver who has seen less, never lower the odds.
LIMITS: dict[OddsInput, tuple[float | None, float | None]] = {
    OddsInput.LOG_STRENGTH: (1.0, 6.0),
    OddsInput.BRAKING: (None, 0.0),
    **dict.fromkeys(GAZE_INPUTS, (0.0, None)),
}
LIMITS[OddsInput.UNSEEN] = (1.5, None)  # assumed: it keeps the monitor quieter for a driver who has seen the danger
SILENT = -50.0  # log odds
FIRST_LIMIT = 0.02  # the odds from which the search for the budget's limit starts


class Probe(DefaultMonitor):
    """Only intervenes, but for one urgent alert at each driver's time. It keeps its inputs then, or at every moment."""

    def __init__(self, policy: dict[str, float], times: pd.Series | None = None) -> None:
        silent = np.zeros((DANGERS, INPUTS))
        silent[:, OddsInput.CONSTANT] = SILENT
        super().__init__(fit=stored(policy, dict.fromkeys(VARIANTS, silent)))
        self.times = times
        self.kept: list[tuple[Array, Array]] = []

    def attach(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._drivers = simulation.world.trial_states["driver"]
        self._due = None if self.times is None else np.round(self.times[self._drivers].to_numpy() / STEP)
        self._step = 0

    def act(self, samples: Array, objects: Array) -> Array:
        actions = super().act(samples, objects)
        self._step += 1
        is_due = self._step % MOMENT_STEPS == 0 if self._due is None else self._due == self._step
        is_kept = is_due & self._simulation.running & (actions == 0)
        if is_kept.any():
            self.kept.append((self._drivers[is_kept], self.states["inputs"][is_kept]))
        return actions if self._due is None else np.where(is_kept, URGENT.value, actions)


def stored(policy: dict[str, float], weights: dict[str, Array]) -> dict[str, Any]:
    named = {
        variant: {
            danger: dict(zip(names_of(OddsInput), np.round(row, 3).tolist(), strict=True))
            for danger, row in zip(names_of(Danger), rows, strict=True)
        }
        for variant, rows in weights.items()
    }
    return {"suite": VERSION, "policy": policy, "weights": named}


def harm(trials: pd.DataFrame) -> Array:
    """Departures by hand are left out: they are so common that any alert shifts some by chance."""
    departed = trials["departed_lane"] & (trials["start_automation"] == AutomationMode.AUTOMATED)
    return np.maximum(trials["collided"], DEPARTURE_HARM * departed).to_numpy()


def in_parallel(trials: TrialSet, monitor: Any, chosen: pd.DataFrame | None = None) -> pd.DataFrame:
    contender = Contender(monitor_spec(monitor))
    return pd.concat(run_jobs(lambda batch: drive(batch, contender), trials.batches(chosen), threads=True)).sort_index()


def probed(trials: TrialSet, probe: Probe, chosen: pd.DataFrame) -> tuple[pd.DataFrame, Array]:
    """The trial of each moment that the probe kept, and its inputs."""
    outcomes = drive_all(trials, Contender(MonitorSpec("probe", probe, copied=False)), chosen)
    drivers, inputs = (np.concatenate(part) for part in zip(*probe.kept, strict=True))
    return outcomes.loc[drivers], inputs * inputs[:, :, [OddsInput.CONSTANT]]


class Builder:
    def __init__(self, trials: int) -> None:
        self.bench = SuiteBench(Runner(trials, SEED), {}, ordinary_drives=ORDINARY_DRIVES)
        self.unmonitored = in_parallel(self.bench.with_hazard, "none")
        self.chosen = stratified(self.unmonitored, EFFORT)
        self.ordinary = in_parallel(self.bench.for_fitting, "none")
        self.costs = cache(self._costs)

    def _costs(self, *figures: float) -> Array:
        """Of a policy in each hazard, in crashes."""
        policy = dict(zip(CHOICES, figures, strict=True))
        probe = Probe(policy)
        trials = in_parallel(self.bench.with_hazard, DefaultMonitor(fit=probe.fit), self.chosen)
        cost = INTERVENTION_COST * trials["interventions"] + NEEDLESS_COST * trials["needless_interventions"]
        costs = np.bincount(trials["scenario"], (cost + crashes_left(trials, self.chosen)) * self.chosen["weight"])
        print(policy, f"costs {costs.sum() / self.unmonitored['collided'].sum():.1%} of the crashes", flush=True)
        return costs

    def policy(self, hazards: Array) -> dict[str, float]:
        policy = {name: FIRST_POLICY[name] for name in CHOICES}
        least_gain = LEAST_GAIN * self.unmonitored["collided"].sum()
        for name, values in CHOICES.items():
            tried = [policy | {name: value} for value in values]
            costs = [self.costs(*each.values())[hazards].sum() - least_gain * (each == policy) for each in tried]
            policy = tried[int(np.argmin(costs))]
        return policy

    def experiment(self, policy: dict[str, float]) -> None:
        """Find the moments at which an alert helps, and a sample of all moments."""
        hazards = self.bench.with_hazard
        trials = in_parallel(hazards, DefaultMonitor(fit=Probe(policy).fit), self.unmonitored)
        harmed = trials[(harm(trials) > 0) & trials["hazard_time"].notna()]
        ends = harmed["duration"].where(harmed["collided"], harmed["hazard_time"] + PROBE_WINDOW / 2)
        phases = np.random.default_rng(SEED).random(len(harmed))

        def prevented(number: int) -> tuple[Array, Array, Array]:
            trials, inputs = probed(hazards, Probe(policy, ends - PROBE_WINDOW * (number + phases) / PROBES), harmed)
            gains = harm(harmed.loc[trials.index]) - harm(trials)
            return trials["scenario"].to_numpy()[gains > 0], gains[gains > 0], inputs[gains > 0]

        def moments(job: tuple[TrialSet, pd.DataFrame]) -> tuple[Array, Array]:
            trials, inputs = probed(job[0], Probe(policy), job[1])
            return trials["scenario"].to_numpy(), inputs

        found = run_jobs(prevented, range(PROBES), threads=True)
        self.helpful = [np.concatenate(part) for part in zip(*found, strict=True)]
        ordinary = self.ordinary
        with_hazard = self.unmonitored.iloc[: round(HAZARD_MOMENTS * len(ordinary))]
        found = run_jobs(moments, [(hazards, with_hazard), (self.bench.for_fitting, ordinary)], threads=True)
        self.moments = [np.concatenate(part) for part in zip(*found, strict=True)]
        # How many probes a moment stands for, had every trial been probed throughout.
        self.exposure = len(self.unmonitored) / len(ordinary) * MOMENT_STEPS * STEP / (PROBE_WINDOW / PROBES)
        print(
            f"In {len(harmed)} trials that came to harm, an alert helped at {len(self.helpful[0])} moments.", flush=True
        )

    def weights(self, variant: str, left_out: Collection[int]) -> Array:
        """By Poisson regression, with the sum of the dangers' odds as the rate of helpful moments."""
        gains, helpful = (part[~np.isin(self.helpful[0], list(left_out))] for part in self.helpful[1:])
        moments = self.moments[1][~np.isin(self.moments[0], list(left_out))]
        free = np.ones((DANGERS, INPUTS), bool)
        free[Danger.HIDDEN, OddsInput.UNSEEN] = False
        if variant == TRAFFIC_ONLY:
            free[:, GAZE_INPUTS] = False
        if variant == GAZE_ONLY:
            free[np.arange(DANGERS) != Danger.HIDDEN] = False
            helpful, moments = (each * (np.arange(DANGERS) == Danger.HIDDEN)[:, None] for each in (helpful, moments))
        gains, helpful = (part[helpful[:, :, OddsInput.CONSTANT].any(axis=1)] for part in (gains, helpful))
        present = [moments[moments[:, danger, OddsInput.CONSTANT] > 0, danger] for danger in Danger]
        sensed = np.arange(DANGERS) != Danger.HIDDEN

        def loss(flat: Array) -> tuple[float, Array]:
            weights = flat.reshape(DANGERS, INPUTS)
            log_odds = np.where(
                helpful[:, :, OddsInput.CONSTANT] > 0, np.einsum("mdi,di->md", helpful, weights), SILENT
            )
            rates = [self.exposure * np.exp(rows @ own) for rows, own in zip(present, weights, strict=True)]
            apart = (weights - weights[sensed].mean(axis=0)) * sensed[:, None]
            value = sum(map(np.sum, rates)) - gains @ special.logsumexp(log_odds, axis=1)
            slope = np.array([rate @ rows for rate, rows in zip(rates, present, strict=True)])
            slope -= np.einsum("md,mdi->di", gains[:, None] * special.softmax(log_odds, axis=1), helpful)
            value += POOLING * (apart**2).sum() + RIDGE * (weights**2).sum()
            return value / len(helpful), (slope + 2 * POOLING * apart + 2 * RIDGE * weights).ravel() / len(helpful)

        start = np.zeros((DANGERS, INPUTS))
        start[:, OddsInput.CONSTANT] = np.log(FIRST_LIMIT)
        bounds = [
            LIMITS.get(each, (None, None)) if free[danger, each] else (0, 0) for danger in Danger for each in OddsInput
        ]
        weights = optimize.minimize(loss, start.ravel(), jac=True, bounds=bounds).x.reshape(DANGERS, INPUTS)
        weights[:, OddsInput.CONSTANT] -= np.log(FIRST_LIMIT)
        return weights

    def fit(self, policy: dict[str, float], left_out: Collection[int] = ()) -> dict[str, Any]:
        """With a hazard left out, only `default` itself is fitted, and `assess` finds its threshold."""
        if left_out:
            return stored(policy, dict.fromkeys(VARIANTS, self.weights(BOTH, left_out)))
        weights = {variant: self.weights(variant, ()) for variant in VARIANTS}

        def threshold(variant: str) -> float | None:
            contender = Contender(monitor_spec(DefaultMonitor(variant, fit=stored(policy, weights))))
            return fit_to_budget(contender, self.bench.for_fitting, self.ordinary, Budget()).spec.threshold

        for variant, found in zip(VARIANTS, list(run_jobs(threshold, VARIANTS, threads=True)), strict=True):
            if found is None:
                raise SystemExit(f"{variant} fits the budget at no threshold.")
            print(f"{variant} alerts from odds of {FIRST_LIMIT * found / (1 - found):.3f}.")
            weights[variant][:, OddsInput.CONSTANT] -= special.logit(found)
        return stored(policy, weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=TRIALS)
    parser.add_argument("--leave-one-out", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    builder = Builder(options.trials)
    everywhere = np.arange(len(SUITE_HAZARDS))
    policy = builder.policy(everywhere)
    builder.experiment(policy | NO_BRAKING)
    FILE.write_text(json.dumps(builder.fit(policy), indent=1) + "\n")
    if options.leave_one_out:
        options.leave_one_out.mkdir(parents=True, exist_ok=True)
        for index, hazard in enumerate(SUITE_HAZARDS):
            fit = builder.fit(builder.policy(everywhere != index), [index])
            (options.leave_one_out / f"{hazard}.json").write_text(json.dumps(fit))


if __name__ == "__main__":
    main()
