"""The latest steps of a running simulation as a playback."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from gazeway.core.records import Array
from gazeway.engine.simulation import Simulation
from gazeway.engine.snapshot import CURVATURE_PLACES, Snapshot, take_snapshot
from gazeway.viewer.playback.assembly import make_playback
from gazeway.viewer.playback.channels import Columns
from gazeway.viewer.playback.frames import Playback, Viewpoint
from gazeway.viewer.playback.road import Curvature, Roadway
from gazeway.viewer.playback.traffic import BELIEF_COLUMNS

GAZE = ("area", "gaze_yaw", "gaze_pitch", "road_seen_at")
HANDS = ("hands_on_wheel", "holds_phone")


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
        episode = world.episodes[self.index]
        gaze_given = world.setup["gaze_given"][0]
        controls_given = world.setup["controls_given"][0]
        samples = columns_of(*(step.samples for step in steps))
        truth = self.truth(steps)
        traffic = self.traffic(steps)
        if controls_given:  # the engine goes on modelling a driver, who is not the one driving
            truth = without(truth, HANDS)
        if agent_drives := controls_given and not gaze_given:
            samples = without(samples, GAZE)
            truth = without(truth, (*GAZE, "side_task"))
            traffic = without(traffic, BELIEF_COLUMNS)
        who = "driver" if agent_drives else "simulated driver"
        return make_playback(
            samples,
            truth,
            glances={},
            traffic=traffic,
            road=self.road,
            curvature=curvature_of(steps[-1]),
            crash_time=self.crash_time(),
            impact_speed=float(episode["outcome"]["impact_speed"]),
            title=self.simulation.plan_of(self.index).scenario.name,
            subtitle=f"{who} {trial_state['driver']}, trial {trial_state['trial']}",
            monitor="" if gaze_given or controls_given else "agent",
            passive=bool(episode["automation"]["passive"]),
            viewpoint=Viewpoint.DRIVER if agent_drives else Viewpoint.ALL,
        )

    def truth(self, steps: Sequence[Snapshot]) -> Columns:
        """The steps' rows of `truth`, with the channels that a replay derives from a whole trial."""
        drifting_from = [
            math.nan if math.isnan(step.drift_start) else self.road.lane_centre(step.drift_start) for step in steps
        ]
        return {
            **columns_of(*(step.truth for step in steps)),
            "road_seen_at": np.array([step.road_seen_at for step in steps]),
            "drifting_from": np.array(drifting_from),
        }

    def traffic(self, steps: Sequence[Snapshot]) -> Columns:
        """The steps' rows of `traffic`, with their sightings."""
        return {**columns_of(*(step.traffic for step in steps)), **columns_of(*(step.sightings for step in steps))}

    def crash_time(self) -> float:
        """Now if the car has collided, and otherwise never."""
        episode = self.simulation.world.episodes[self.index]
        return float(episode["clock"]["time"]) if episode["outcome"]["collided"] else math.inf


def curvature_of(step: Snapshot) -> Curvature:
    """The road's curvature around the car."""
    return Curvature(step.truth["distance"][0] + CURVATURE_PLACES, step.curvature)


def without(table: Columns, names: Collection[str]) -> Columns:
    """The other columns."""
    return {name: values for name, values in table.items() if name not in names}


def columns_of(*records: Array) -> Columns:
    """Arrays of records, one after another, as columns."""
    rows = np.concatenate(records) if len(records) > 1 else records[0]
    return {name: rows[name] for name in rows.dtype.names or ()}
