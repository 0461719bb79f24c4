"""Running trials to their end, with or without a monitor, and keeping what happened."""

from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa

from gazeway.core.errors import check_choice
from gazeway.core.records import Array
from gazeway.data.schemas import TABLES
from gazeway.engine.plan import Plan
from gazeway.engine.recorder import Recorder
from gazeway.engine.simulation import Simulation
from gazeway.engine.state import ActionColumn
from gazeway.engine.tables import build_tables
from gazeway.estimators.monitors.protocol import BaseMonitor, MinimalMonitor, as_monitor, checked_alerts


def record(
    plan: Plan,
    keys: Array | Sequence[Sequence[object]],
    seed: int,
    tables: Collection[str] = TABLES,
    monitor: MinimalMonitor | None = None,
) -> dict[str, pa.Table]:
    """The tables of the trials in `keys`, rows of (driver, trial), run as one batch.

    The `estimate` of a `monitor` that has one becomes a column of `truth`.
    """
    for name in tables:
        check_choice("table", name, TABLES)
    keys = np.asarray(keys, np.int64).reshape(-1, 2)
    simulation = Simulation(plan, len(keys))
    simulation.start(seed, keys[:, 0], keys[:, 1])
    recorder = Recorder(simulation, tables)
    if monitor is None:
        while recorder.write():
            simulation.step()
    else:
        _run_with(as_monitor(monitor), simulation, recorder)
    return build_tables(simulation, recorder)


def _run_with(monitor: BaseMonitor, simulation: Simulation, recorder: Recorder) -> None:
    world = simulation.world
    monitor.attach(simulation)
    monitor.reset(np.ones(simulation.size, bool))
    while True:
        alerts = monitor.act(world.samples, world.detections)
        world.actions[:, ActionColumn.ALERT] = checked_alerts(alerts, simulation.size)
        if not recorder.write(monitor.estimate):
            return
        simulation.step()
