"""A recipe: all that decides the rows of a generated dataset, and the shards that they come in."""

import hashlib
import math
import pickle
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from gymnasium.vector.utils import CloudpickleWrapper

from gazeway.core.errors import UserError, check_choice
from gazeway.core.kernel import source_hash
from gazeway.core.time import SAMPLE_RATE, STEP_RATE
from gazeway.core.version import VERSION
from gazeway.data.people import REPLAYED, split_of
from gazeway.data.schemas import NEVER_MISSING, TABLES
from gazeway.engine.plan import Plan, make_plan
from gazeway.engine.recorder import check_recording_memory, recording_size
from gazeway.engine.recording import record
from gazeway.engine.simulation import Simulation
from gazeway.estimators.monitors.protocol import MonitorLike
from gazeway.scenarios import Scenario
from gazeway.workflows.arguments import GazeLike
from gazeway.workflows.generate.rewarded import WEIGHTS, RewardedMonitor

if TYPE_CHECKING:
    from gazeway.workflows.closed_loop.monitor_specs import MonitorSpec

MAX_TRIALS = 100_000_000
SHARD_STEPS = 36_000  # an hour with 8 other vehicles; more vehicles shorten it, to keep the memory of a shard the same
_USUAL_SLOTS = 12
_SAMPLED_TRIALS = 16  # from which a trial's length is estimated
_MOST_TRIALS_PER_SHARD = 1000


@dataclass(frozen=True)
class Recipe:
    plan: Plan
    description: dict[str, Any]  # the start of the manifest
    trials: int  # of all drivers together
    trials_per_shard: int
    shard_size: float  # bytes of memory, at most
    monitor: "MonitorSpec | None" = None

    @property
    def shards(self) -> int:
        return math.ceil(self.trials / self.trials_per_shard)

    def shard(self, number: int) -> dict[str, pa.Table]:
        if (self.description["package_version"], self.description["simulator"]) != (VERSION, simulator_hash()):
            raise UserError(f"A worker runs another Gazeway ({VERSION}). Install the same version on every machine.")
        first = number * self.trials_per_shard
        return self.simulate(first, min(first + self.trials_per_shard, self.trials))

    def simulate(self, first: int, stop: int) -> dict[str, pa.Table]:
        """The tables of these trials, counted through all drivers."""
        options = self.description["options"]
        keys = np.column_stack(np.divmod(np.arange(first, stop), self.plan.scenario.trials))
        monitor = RewardedMonitor(self.monitor.build()) if self.monitor else None
        tables = record(self.plan, keys, self.description["seed"], options["tables"], monitor)
        tables = monitor.with_columns(tables) if monitor else tables
        tables["trials"] = _with_split(tables["trials"], self.plan)
        for name in set(tables) & {"objects", "truth", "traffic"}:
            tables[name] = _thinned(tables[name], options["step_rate"], STEP_RATE)
        if "samples" in tables:
            tables["samples"] = _thinned(tables["samples"], options["sample_rate"], SAMPLE_RATE)
        return {name: rows if name == "trials" else _with_required(rows) for name, rows in tables.items()}


def make_recipe(
    scenario: Scenario,
    drivers: int,
    seed: int = 0,
    gaze: GazeLike = None,
    tables: Collection[str] = TABLES,
    sample_rate: float = SAMPLE_RATE,
    step_rate: float = STEP_RATE,
    monitor: MonitorLike = None,
) -> Recipe:
    most = MAX_TRIALS // scenario.trials
    if not isinstance(drivers, int | np.integer) or not 1 <= drivers <= most:
        raise UserError(f"drivers is {drivers!r}. Give a whole number from 1 to {most:,}.")
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**63:
        raise UserError(f"seed is {seed!r}. Give a whole number from 0 to 2**63 - 1.")
    for name in tables:
        check_choice("table", name, TABLES)
    plan = make_plan(scenario, gaze)
    description = {
        "package_version": VERSION,
        "synthetic": True,
        "simulator": simulator_hash(),
        "seed": int(seed),
        "drivers": int(drivers),
        "options": {
            "tables": [name for name in TABLES if name in tables or name == "trials"],
            "sample_rate": _checked_rate("sample_rate", sample_rate, SAMPLE_RATE),
            "step_rate": _checked_rate("step_rate", step_rate, STEP_RATE),
        },
        "gaze": {"source": str(gaze) if isinstance(gaze, str | Path) else None, "sha256": _digest(plan)},
        "settings": scenario.model_dump(mode="json"),
    }
    spec = None
    if monitor is not None:
        from gazeway.workflows.closed_loop.monitor_specs import monitor_spec  # only a monitor needs scikit-learn

        spec = monitor_spec(monitor)
        if step_rate != STEP_RATE and "truth" in tables:
            raise UserError(f"A step_rate under {STEP_RATE} Hz would drop the monitor's actions. Leave it out.")
        description |= {"monitor": spec.name, "monitor_sha256": _monitor_digest(monitor, spec), "reward": WEIGHTS}
    steps = _trial_steps(plan, seed)
    # This depends on neither the workers nor the machine, so that any run can finish what another began.
    per_shard = int(np.clip(SHARD_STEPS // (steps * max(plan.slots / _USUAL_SLOTS, 1)), 1, _MOST_TRIALS_PER_SHARD))
    check_recording_memory(plan, per_shard * steps, tables)
    size = recording_size(plan, per_shard * steps, tables)
    return Recipe(plan, description, int(drivers) * scenario.trials, per_shard, size, spec)


def simulator_hash() -> str:
    """It tells two simulators apart where the version does not, as between releases."""
    return source_hash(Simulation.__module__)


def _checked_rate(name: str, rate: float, full: int) -> float:
    if not (0 < rate <= full and math.isclose(full / rate, round(full / rate))):
        choices = ", ".join(str(part) for part in range(full, 0, -1) if full % part == 0)
        raise UserError(f"{name} is {rate:g} Hz, which does not divide {full} Hz. Choose from: {choices}.")
    return float(rate)


def _digest(plan: Plan) -> str:
    digest = hashlib.sha256(repr(plan.gaze.behaviours).encode())
    for array in (plan.gaze.links, plan.gaze.options, plan.gaze.starts):
        for column in [array[name] for name in array.dtype.names or ()] or [array]:
            digest.update(column.astype(np.float32).tobytes())  # rounded, as the last digits vary between machines
    return digest.hexdigest()


def _monitor_digest(monitor: MonitorLike, spec: "MonitorSpec") -> str:
    """So that one monitor never finishes a dataset that another of the same name began."""
    identity = (
        spec.name.encode() if isinstance(monitor, str | Path) else pickle.dumps(CloudpickleWrapper(lambda: monitor))
    )
    return hashlib.sha256(b"".join([identity, *(file.read_bytes() for file in spec.files)])).hexdigest()


def _trial_steps(plan: Plan, seed: int) -> float:
    """The mean of the most steps that a trial may take."""
    sample = Simulation(plan, _SAMPLED_TRIALS)
    sample.start(seed, *np.divmod(np.arange(_SAMPLED_TRIALS), plan.scenario.trials))
    return float(sample.world.episodes["last_step"].mean())


def _with_split(trials: pa.Table, plan: Plan) -> pa.Table:
    people = trials["driver"].to_pylist()
    if plan.recorded_people:
        ranks = {name: rank for rank, name in enumerate(plan.recorded_people)}
        people = [ranks[name] for name in trials[REPLAYED].to_pylist()]
    if "split" in trials.column_names:
        raise UserError("A dataset's trials have a column `split`. Give the scenario's variable another name.")
    return trials.add_column(2, "split", pa.array([split_of(person).name.lower() for person in people]))


def _with_required(rows: pa.Table) -> pa.Table:
    """Declare the columns that are never missing, which Parquet then writes a quarter faster."""
    fields = [
        field.with_nullable(
            not (pa.types.is_integer(field.type) or field.name in NEVER_MISSING) or field.name == "action"
        )
        for field in rows.schema
    ]
    return pa.table(rows.columns, schema=pa.schema(fields))


def _thinned(rows: pa.Table, rate: float, full: int) -> pa.Table:
    if rate == full:
        return rows
    return rows.filter(np.round(rows["time"].to_numpy() * full).astype(np.int64) % round(full / rate) == 0)
