"""The ranges over which the laws hold: speeds, roads, traffic, objects and ways of driving."""

from collections.abc import Sequence

import numpy as np

from gazeway.data.objects import OBJECT_KINDS
from gazeway.validation.scorecard.rows import Settings

SPEEDS = (10, 16, 22, 28, 33, 36)  # m/s
LIGHT = 2  # vehicles for each lane of traffic
DENSE = 5  # which is as dense as traffic gets: one in 75 m


def road(lanes: int, lane: int, per_lane: int = 0, use_lanes: Sequence[int] = ()) -> Settings:
    """The traffic keeps to `use_lanes`. By default these are all but the driver's, so that it hides nothing."""
    used = list(use_lanes) or [other for other in range(lanes) if other != lane]
    traffic = {"vehicles": per_lane * len(used), "use_lanes": used} if per_lane else {}
    return {"road.lanes": lanes, "ego.lane": lane, **traffic}


WITH_FREE_LANE = (road(2, 0), road(2, 1), road(3, 1), road(4, 3), road(3, 0, DENSE, [2]), road(4, 1, LIGHT, [2, 3]))
WITHOUT_FREE_LANE = (road(1, 0), road(2, 0, DENSE), road(1, 0), road(2, 1, LIGHT), road(3, 1, DENSE), road(4, 0, LIGHT))
ROADS = (road(1, 0), road(2, 0), road(2, 0, DENSE), road(3, 1, LIGHT), road(1, 0), road(4, 3), road(3, 2, DENSE))
IN_TRAFFIC = (road(2, 0, DENSE), road(2, 1, LIGHT), road(3, 0, DENSE))

AT_SPEEDS: Sequence[Settings] = [{"speed": speed} for speed in SPEEDS]
OBJECTS: Sequence[Settings] = [{"actors.object.kind": kind} for kind in OBJECT_KINDS]
LEADS: Sequence[Settings] = [{"actors.object.kind": kind} for kind in ("car", "truck", "motorcycle")]

BY_HAND: Settings = {"ego.automation": "manual"}
SILENT_FAILURE: Settings = {"ego.automation": "automated"}
ON_REQUEST: Settings = {"ego.automation": "automated", "request": True}
DRIVING = (BY_HAND, SILENT_FAILURE, ON_REQUEST)

NO_TASK: Settings = {"ego.side_task": "none"}
PHONE: Settings = {"ego.side_task": "phone"}
TASKS = (NO_TASK, PHONE)


def balanced(random: np.random.Generator, count: int, *factors: Sequence[Settings]) -> list[Settings]:
    """`count` combinations in which each factor takes all its values about equally often, as in a Latin hypercube."""
    combinations: list[dict[str, object]] = [{} for _ in range(count)]
    for values in factors:
        places = random.permutation(np.resize(random.permutation(len(values)), count))
        for combination, place in zip(combinations, places, strict=True):
            combination.update(values[place])
    return list(combinations)
