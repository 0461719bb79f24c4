"""The latest step of a running episode, as the rows that a recording would keep of it."""

import math
from typing import NamedTuple

from gazeway.core.kernel import bind, entry
from gazeway.core.records import Array
from gazeway.engine.recorder import TrafficRow, TruthRow, write_traffic, write_truth
from gazeway.engine.simulation import Simulation
from gazeway.engine.state import World
from gazeway.sim.cars import is_present


class Snapshot(NamedTuple):
    """Copies, which later steps leave as they are."""

    samples: Array  # of Sample
    truth: Array  # one TruthRow
    traffic: Array  # a TrafficRow for each road user
    road_seen_at: float  # s, when the eyes were last on the road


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
    count = bind(_write_rows, world, index, truth, traffic)(world, index, truth, traffic)
    truth["estimate"] = math.nan
    road_seen_at = max(float(world.episodes["outcome"]["road_seen_at"][index]), 0.0)
    return Snapshot(world.samples[index].copy(), truth, traffic[:count], road_seen_at)


@entry
def _write_rows(world: World, index: int, truth: Array, traffic: Array) -> int:
    write_truth(truth[0], world, index)
    count = 0
    for slot in range(1, world.cars.shape[1]):
        if is_present(world.cars[index, slot]):
            write_traffic(traffic[count], world.cars[index], world.beliefs[index], slot, truth[0].time)
            count += 1
    return count
