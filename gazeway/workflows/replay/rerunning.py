"""A generated trial, run again with another monitor in the car."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gazeway.core.errors import UserError
from gazeway.data.dataset import Dataset
from gazeway.data.tables import Key
from gazeway.engine.plan import make_plan
from gazeway.engine.recording import record
from gazeway.estimators.monitors.protocol import MonitorLike
from gazeway.scenarios import load_scenario
from gazeway.scenarios.mechanisms import MechanismsLike
from gazeway.viewer.playback.frames import Playback
from gazeway.viewer.playback.recorded import playback_of
from gazeway.workflows.closed_loop.monitor_specs import monitor_spec
from gazeway.workflows.closed_loop.runs import WARM_UP_TRIALS, Run, Runner

_TOLERANCE = 1e-3  # stored values are rounded to single precision


class Rerunner:
    """Runs a dataset's trials with `monitor`, to whose alerts the drivers are habituated as in `compare`."""

    def __init__(self, manifest: Mapping[str, Any], monitor: MonitorLike, mechanisms: MechanismsLike = ()) -> None:
        if not manifest.get("synthetic") or not {"settings", "seed"} <= manifest.keys():
            raise UserError(
                "Only a generated trial can run again with a monitor. To watch a recording, use --estimator."
            )
        self.manifest = manifest
        self.spec = monitor_spec(monitor)
        scenario = load_scenario(manifest["settings"], settings={"mechanisms": mechanisms})
        if len(scenario.mechanisms) > len(manifest["settings"].get("mechanisms", ())):
            raise UserError("The dataset was made without that mechanism. Name only those that it was made with.")
        self.plan = make_plan(scenario, manifest.get("gaze", {}).get("source"))
        if not (self.spec.is_silent or self.plan.scenario.driver.past_alerts_per_hour):
            runner = Runner(WARM_UP_TRIALS, manifest["seed"], workers=1)
            self.plan = runner.run([Run(self.plan, self.spec)], "Finding the monitor's rate of alerts")[0].plan

    def side_by_side(self, recorded: Playback, key: Key) -> list[Playback]:
        """The recorded run and the new one, with the one that has no monitor first."""
        spec = self.spec
        tables = record(self.plan, [key], self.manifest["seed"], monitor=None if spec.is_silent else spec.build())
        rerun = playback_of(Dataset(tables, {**self.manifest, "monitor": spec.name}))
        if not _begin_alike(recorded, rerun):
            raise UserError(
                "This trial no longer runs as it was recorded: Gazeway or the gaze file has changed, or the gaze was "
                "not from a file. Generate the dataset again."
            )
        playbacks = [rerun, recorded] if spec.is_silent else [recorded, rerun]
        for playback in playbacks:
            watched = playback.monitor and not playback.watching
            playback.subtitle = f"{playback.title}, {playback.subtitle}"
            playback.title = f"With the {playback.monitor} monitor" if watched else "Without a monitor"
        return playbacks


def _begin_alike(recorded: Playback, rerun: Playback) -> bool:
    """Until a monitor first acts, the two are the same driver in the same traffic."""
    alerts = [playback.channels["alert"] for playback in (recorded, rerun) if "alert" in playback.channels]
    firsts = [alert.time[alert.values > 0].min(initial=np.inf) for alert in alerts]
    events = [time for playback in (recorded, rerun) for time, kind in playback.events if kind == "alert"]
    first_difference = min(recorded.end, rerun.end, *firsts, *events)
    for name in ("speed", "steering", "awareness"):
        if channel := recorded.channels.get(name):
            early = channel.time < first_difference
            if not np.allclose(channel.values[early], rerun.channels[name].over(channel.time[early]), atol=_TOLERANCE):
                return False
    return True
