"""Running trials to their end, with or without a monitor, and keeping what happened."""

from collections.abc import Collection
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from gazeway.core.errors import UserError, check_choice
from gazeway.core.records import Array
from gazeway.data.alerts import ALERTS
from gazeway.data.schemas import TABLES
from gazeway.engine.plan import Plan
from gazeway.engine.recorder import Recorder
from gazeway.engine.simulation import Simulation
from gazeway.engine.state import ActionColumn
from gazeway.engine.tables import build_tables


class Monitor(Protocol):
    def reset(self, mask: Array) -> None: ...

    def act(self, samples: Array, objects: Array) -> Array: ...


def record(
    plan: Plan, keys: Any, seed: int, tables: Collection[str] = TABLES, monitor: Monitor | None = None
) -> dict[str, pa.Table]:
    """The tables of the trials in `keys`, rows of (driver, trial), run as one batch.

    A monitor that has an `estimate` adds that column to `truth`. One that has `attach` is first handed the simulation,
    which only a bound that reads the truth should want.
    """
    for name in tables:
        check_choice("table", name, TABLES)
    keys = np.asarray(keys, np.int64).reshape(-1, 2)
    simulation = Simulation(plan, len(keys))
    world = simulation.world
    simulation.start(seed, keys[:, 0], keys[:, 1])
    recorder = Recorder(simulation, tables)
    if monitor is not None:
        getattr(monitor, "attach", lambda _: None)(simulation)
        monitor.reset(np.ones(len(keys), bool))
    while True:
        if monitor is not None:
            world.actions[:, ActionColumn.ALERT] = checked_alerts(
                monitor.act(world.samples, world.detections), len(keys)
            )
        if not recorder.write(getattr(monitor, "estimate", None)):
            return build_tables(simulation, recorder)
        simulation.step()


def checked_alerts(actions: Any, size: int) -> Array:
    actions = np.asarray(actions)
    if (
        actions.shape != (size,)
        or actions.dtype.kind not in "biu"
        or not 0 <= actions.min() <= actions.max() < len(ALERTS)
    ):
        raise UserError(
            f"A monitor's act must return {size} whole numbers from 0 to {len(ALERTS) - 1}, not {actions!r}."
        )
    return actions
