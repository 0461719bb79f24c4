"""The latest steps of a running simulation as a playback."""

import math
from collections.abc import Sequence

import numpy as np

from gazeway.core.records import Array
from gazeway.engine.simulation import Simulation
from gazeway.engine.snapshot import Snapshot, take_snapshot
from gazeway.viewer.playback.assembly import make_playback
from gazeway.viewer.playback.channels import Columns
from gazeway.viewer.playback.frames import Playback
from gazeway.viewer.playback.road import Roadway


class LiveSource:
    """Makes playbacks of the episode at `index` of a simulation."""

    def __init__(self, simulation: Simulation, index: int) -> None:
        self.simulation = simulation
        self.index = index
        road = simulation.plan.scenario.road
        self.road = Roadway(road.lanes, road.lane_width, road.side)

    def snapshot(self) -> Snapshot:
        """A copy of the latest step."""
        return take_snapshot(self.simulation, self.index)

    def playback(self, steps: Sequence[Snapshot]) -> Playback:
        """A playback of `steps`, oldest first, with all their hidden state. The last is the latest step."""
        world = self.simulation.world
        trial_state = world.trial_states[self.index]
        outcome = world.episodes["outcome"][self.index]
        truth = columns_of(*(step.truth for step in steps))
        agent_is_monitor = not (world.setup["gaze_given"][0] or world.setup["controls_given"][0])
        return make_playback(
            samples=columns_of(*(step.samples for step in steps)),
            truth={**truth, "road_seen_at": np.array([step.road_seen_at for step in steps])},
            glances={},
            traffic=columns_of(*(step.traffic for step in steps)),
            road=self.road,
            crash_time=truth["time"][-1] if outcome["collided"] else math.inf,
            impact_speed=float(outcome["impact_speed"]),
            title=self.simulation.plan.scenario.name,
            subtitle=f"simulated driver {trial_state['driver']}, trial {trial_state['trial']}",
            monitor="agent" if agent_is_monitor else "",
        )


def columns_of(*records: Array) -> Columns:
    """Arrays of records, one after another, as columns."""
    rows = np.concatenate(records) if len(records) > 1 else records[0]
    return {name: rows[name] for name in rows.dtype.names or ()}


def role_playback(source: LiveSource, role: str) -> Playback:
    """One step as a role knows it: the sensors for `monitor`, beliefs for `gaze`, and what is in view for `driver`."""
    world = source.simulation.world
    index = source.index
    step = source.snapshot()
    samples, truth, traffic = map(columns_of, (step.samples, step.truth, step.traffic))
    known = {name: truth[name] for name in ("time", "distance")}
    if role == "monitor":
        detections = world.detections[index]
        detected = columns_of(detections[detections["detected"]])
        traffic = {name: detected[name] for name in ("object", "kind", "x", "y", "speed")}
    elif role == "gaze":
        believed = ~np.isnan(traffic["believed_x"])
        columns = {name: traffic[f"believed_{name}"] for name in ("x", "y", "speed")}
        traffic = {name: values[believed] for name, values in (columns | {"kind": traffic["kind"]}).items()}
        known |= {name: truth[name] for name in ("area", "gaze_yaw", "gaze_pitch", "side_task")}
    else:
        cars = world.cars[index, 1:]
        in_view = np.isin(traffic["object"], cars["identity"][~cars["hidden"]])
        traffic = {name: traffic[name][in_view] for name in ("kind", "x", "y", "speed", "braking", "indicator")}
        known |= {name: truth[name] for name in ("heading", "curvature")}
    traffic = {**traffic, "time": np.full(len(traffic["x"]), truth["time"][0])}
    title = source.simulation.plan.scenario.name
    return make_playback(samples, known, {}, traffic, source.road, title=title, monitor="agent" * (role == "monitor"))
