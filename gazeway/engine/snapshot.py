"""The latest step of a running episode, as the rows that a recording would keep of it."""

import math
from typing import NamedTuple

import numpy as np

from gazeway.core.kernel import bind, entry
from gazeway.core.records import Array, Float32, Record
from gazeway.engine.recorder import TrafficRow, TruthRow, write_traffic, write_truth
from gazeway.engine.simulation import Simulation
from gazeway.engine.state import World
from gazeway.sim.cars import is_present
from gazeway.sim.road import curvature_at
from gazeway.sim.scene import SIGHT

CURVATURE_PLACES = np.arange(-SIGHT, 1.5 * SIGHT, 10.0)  # m ahead of the driver's car


class Sighting(Record):
    """What a recording's `traffic` table does not say of a road user."""

    lateral_speed: Float32  # m/s, left positive
    hidden: bool  # behind another, or out of sight


class Snapshot(NamedTuple):
    """Copies, which later steps leave as they are."""

    samples: Array  # of Sample
    truth: Array  # one TruthRow
    traffic: Array  # a TrafficRow for each road user
    sightings: Array  # and a Sighting
    curvature: Array  # 1/m at CURVATURE_PLACES
    road_seen_at: float  # s, when the eyes were last on the road
    drift_start: float  # m, the lateral position at which the automation began to drift; NaN unless it is drifting


def take_snapshot(simulation: Simulation, index: int) -> Snapshot:
    """Copy the latest step of one episode.

    Parameters
    ----------
    simulation
        A batch that has been started.
    index
        The episode's place in the batch.

    Returns
    -------
    Snapshot
    """
    world = simulation.world
    truth = TruthRow.zeros(1)
    traffic = TrafficRow.zeros(simulation.plan.slots)
    sightings = Sighting.zeros(simulation.plan.slots)
    curvature = np.empty(len(CURVATURE_PLACES))
    arguments = (world, index, truth, traffic, sightings, curvature)
    count = bind(_write_rows, *arguments)(*arguments)
    truth["estimate"] = math.nan
    episode = world.episodes[index]
    road_seen_at = max(float(episode["outcome"]["road_seen_at"]), 0.0)
    automation = episode["automation"]
    drift_start = float(automation["drift"]["y"]) if automation["drifting"] else math.nan
    samples = world.samples[index].copy()
    return Snapshot(samples, truth, traffic[:count], sightings[:count], curvature, road_seen_at, drift_start)


@entry
def _write_rows(world: World, index: int, truth: Array, traffic: Array, sightings: Array, curvature: Array) -> int:
    write_truth(truth[0], world, index)
    for place in range(len(curvature)):
        curvature[place] = curvature_at(
            world.setup[0].road, world.episodes[index].winding, truth[0].distance + CURVATURE_PLACES[place]
        )
    cars = world.cars[index]
    count = 0
    for slot in range(1, len(cars)):
        if is_present(cars[slot]):
            write_traffic(traffic[count], cars, world.beliefs[index], slot, truth[0].time)
            sightings[count].lateral_speed = cars[slot].lateral_speed
            sightings[count].hidden = cars[slot].hidden
            count += 1
    return count
