"""A person drives a scenario, and is recorded."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from gazeway.core.errors import UserError
from gazeway.core.folder import Folder
from gazeway.core.output import other_files
from gazeway.data.dataset import Dataset
from gazeway.data.schemas import TABLES
from gazeway.engine.plan import make_plan
from gazeway.engine.recorder import Recorder
from gazeway.engine.simulation import Simulation
from gazeway.engine.state import ActionColumn
from gazeway.engine.tables import build_tables
from gazeway.estimators.monitors.protocol import MonitorLike, checked_alerts
from gazeway.scenarios.loading import ScenarioLike, load_scenario
from gazeway.viewer.input.driving_window import DrivingWindow, Input
from gazeway.viewer.input.window import checked_size, require_display
from gazeway.viewer.playback.live import LiveSource
from gazeway.workflows.closed_loop.monitor_specs import monitor_spec

# The engine goes on modelling a driver's eyes and mind. None of that was measured of the person, so it is not kept.
_OF_THE_EYES = ("gaze_confidence", "head_yaw", "head_pitch", "blink")
_OF_THE_WORLD = {
    "truth": (
        "time",
        "hazard",
        "side_task",
        "distance",
        "lateral_position",
        "heading",
        "curvature",
        "lead_gap",
        "ttc",
        "estimate",
    ),
    "traffic": ("time", "object", "kind", "x", "y", "speed", "area", "length", "width", "braking", "indicator"),
}
_MODELLED_EVENTS = ("threat_noticed", "cyclist_detected")


def drive(
    scenario: ScenarioLike,
    out: str | Path | None = None,
    seed: int = 0,
    *,
    monitor: MonitorLike = None,
    driver: str = "person",
    settings: Mapping[str, Any] | None = None,
    size: Sequence[int] | str = (1280, 720),
) -> Dataset | None:
    """Open a window in which a person drives one trial, and save it as a dataset.

    Parameters
    ----------
    scenario
        A bundled name, a TOML file, or a scenario's content.
    out
        A new folder; by default one named for the time.
    seed
        Decides the traffic.
    monitor
        A monitor that takes the pointer for the gaze, and alerts.
    driver
        The name to save the drive under.
    settings
        Changes to the scenario, such as `{"road.lanes": 3}`.
    size
        The window's width and height in pixels.

    Returns
    -------
    Dataset or None
        None if the drive was never begun.

    Examples
    --------
    >>> gazeway.drive("takeover", "my-drive", monitor="attend")  # doctest: +SKIP
    """
    size = checked_size(size)
    folder = Path(out or f"drive-{datetime.now():%Y%m%d-%H%M%S}").expanduser()
    if other_files(Folder(folder)) or folder.is_file():
        raise UserError(f"{folder} is not empty. Choose a new folder for the drive.")
    require_display("A person needs one to drive. For simulated drivers, use generate.")
    trip = PersonsTrip(scenario, seed, monitor, settings)
    was_there = folder.is_dir()
    folder.mkdir(parents=True, exist_ok=True)  # a folder that cannot be made should not cost a drive
    try:
        with suppress(KeyboardInterrupt):
            DrivingWindow(trip, size).run()
    finally:
        saved = trip.dataset(driver).save(folder) if trip.begun else None
        if saved is None and not was_there:
            folder.rmdir()
    return saved


class PersonsTrip:
    """One trial with a person's hands, feet and pointer in the driver's place."""

    def __init__(
        self,
        scenario: ScenarioLike,
        seed: int = 0,
        monitor: MonitorLike = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        plan = make_plan(load_scenario(scenario, False, settings))
        self.simulation = Simulation(plan, 1, gaze_given=True, controls_given=True)
        self.simulation.start(seed, 0, 0)
        spec = monitor_spec(monitor)
        self.monitor = None if spec.is_silent else spec.build()
        self.monitor_name = "" if spec.is_silent else spec.name
        if self.monitor is not None and self.monitor.reads_simulation:
            raise UserError(f"{spec.name} reads a simulated driver's mind, not a person's. Choose another monitor.")
        if self.monitor is not None:
            self.monitor.reset(np.ones(1, bool))
        self.seed = seed
        self.begun = False
        self._recorder = Recorder(self.simulation, TABLES)
        self._source = LiveSource(self.simulation, 0)
        self._steps: list[Any] = []
        self._keep(Input(steer=0, pedal=0, engage=False, area=0, yaw=0, pitch=0))

    def step(self, inputs: Input) -> None:
        columns = [ActionColumn.AREA, ActionColumn.STEER, ActionColumn.PEDAL, ActionColumn.ENGAGE]
        self.simulation.world.actions[0, columns] = inputs.area, inputs.steer, inputs.pedal, inputs.engage
        self.simulation.step()
        self._keep(inputs)
        self.begun = True

    def _keep(self, inputs: Input) -> None:
        """Put the pointer in place of the modelled eyes, ask the monitor, and record the step."""
        world = self.simulation.world
        world.episodes["driver"]["suspended_until"] = -np.inf  # whether to put the phone down is the person's choice
        world.samples["area"] = inputs.area
        world.samples["gaze_yaw"] = inputs.yaw
        world.samples["gaze_pitch"] = inputs.pitch
        for name in _OF_THE_EYES:
            world.samples[name] = np.nan
        if self.monitor is not None:
            world.actions[:, ActionColumn.ALERT] = checked_alerts(self.monitor.act(world.samples, world.detections), 1)
        world.samples["blink"] = 0  # the table has no room for NaN here, and the column is dropped
        self.running = self._recorder.write(None if self.monitor is None else self.monitor.estimate)
        self._steps = [*self._steps[-1:], self._source.snapshot()]
        self.playback = self._source.playback(self._steps)
        self.playback.monitor = self.monitor_name

    def dataset(self, driver: str) -> Dataset:
        """What has been driven so far. The pointer's angles get their own names, which no eye measure reads."""
        recorded = Dataset(build_tables(self.simulation, self._recorder))
        tables = {name: recorded.read(name, _OF_THE_WORLD.get(name)) for name in TABLES}
        pointer = {"gaze_yaw": "pointer_yaw", "gaze_pitch": "pointer_pitch"}
        tables["samples"] = tables["samples"].drop(columns=list(_OF_THE_EYES)).rename(columns=pointer)
        tables["events"] = tables["events"][~tables["events"]["kind"].isin(_MODELLED_EVENTS)]
        tables["trials"] = tables["trials"].drop(columns="cyclists_detected")
        tables["trials"] = tables["trials"].assign(gaze_source="pointer", finished=not self.running)
        manifest = {
            "synthetic": False,
            "gaze_source": "pointer",
            "monitor": self.monitor_name or "none",
            "scenario_seed": self.seed,
            "settings": self.simulation.plan.scenario.model_dump(mode="json"),
        }
        return Dataset({name: rows.assign(driver=driver) for name, rows in tables.items()}, manifest)
