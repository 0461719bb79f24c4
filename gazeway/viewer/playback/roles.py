"""The latest step of a simulation as one role of an environment knows it.

An agent may be handed these pictures, so each role lists the columns that it gets, and no other comes through.
Nobody gets identities: they pick a vehicle's paint, which would mark out a scenario's actors.
"""

from collections.abc import Collection

import numpy as np

from gazeway.core.records import Array
from gazeway.data.areas import ROAD
from gazeway.data.sensors import AutomationMode
from gazeway.viewer.playback.assembly import make_playback
from gazeway.viewer.playback.channels import Columns
from gazeway.viewer.playback.frames import Playback, Viewpoint
from gazeway.viewer.playback.live import GAZE, HANDS, LiveSource, columns_of, curvature_of
from gazeway.viewer.playback.road import Roadway
from gazeway.viewer.playback.traffic import BELIEF_COLUMNS

_OWN_CAR = (
    *("time", "speed", "acceleration", "steering", "brake", "indicator", "lane", "lane_offset"),
    *("hands_on", "automation", "takeover_request"),
)
_SHAPE = ("kind", "length", "width")
_MOTION = ("x", "y", "speed", "lateral_speed")
_ODOMETER = ("time", "distance")
_SUBTITLES = {
    Viewpoint.MONITOR: "as the car senses it",
    Viewpoint.GAZE: "as the driver believes it",
    Viewpoint.DRIVER: "what is in view",
}


def role_playback(source: LiveSource, role: str) -> Playback:
    """The latest step, with only what a role can know.

    Parameters
    ----------
    source
        The episode.
    role
        `monitor` gets the sensors' records, `gaze` the driver's beliefs, and `driver` what is in view.

    Returns
    -------
    Playback
    """
    viewpoint = Viewpoint[role.upper()]
    step = source.snapshot()
    samples = columns_of(step.samples)
    truth = source.truth([step])
    traffic = source.traffic([step])
    if viewpoint == Viewpoint.MONITOR:
        detections = source.simulation.world.detections[source.index]
        truth = _only(truth, _ODOMETER)
        traffic = _only(columns_of(detections[detections["detected"]]), (*_SHAPE, *_MOTION))
    elif viewpoint == Viewpoint.GAZE:
        samples, traffic = _as_believed(samples, truth, traffic, source.road)
        truth = _only(truth, (*_ODOMETER, *GAZE, "side_task", *HANDS))
    else:
        samples = _only(samples, _OWN_CAR)
        truth = _only(truth, (*_ODOMETER, "heading"))
        traffic = _only(traffic, (*_SHAPE, *_MOTION, "braking", "indicator"), rows=~traffic["hidden"])
    return make_playback(
        samples,
        truth,
        glances={},
        traffic={**traffic, "time": np.full(len(traffic["x"]), truth["time"][0])},
        road=source.road,
        curvature=curvature_of(step) if viewpoint == Viewpoint.DRIVER else None,
        crash_time=source.crash_time(),
        title=source.simulation.plan.scenario.name,
        subtitle=_SUBTITLES[viewpoint],
        monitor="agent" if viewpoint == Viewpoint.MONITOR else "",
        viewpoint=viewpoint,
    )


def _only(table: Columns, names: Collection[str], rows: Array | slice = slice(None)) -> Columns:
    return {name: values[rows] for name, values in table.items() if name in names}


def _as_believed(samples: Columns, truth: Columns, traffic: Columns, road: Roadway) -> tuple[Columns, Columns]:
    """The car and the traffic. A driver who looks away takes it that the automation holds the middle of the lane."""
    samples = _only(samples, _OWN_CAR)
    believed = dict(_only(traffic, (*_SHAPE, *BELIEF_COLUMNS), rows=~np.isnan(traffic["believed_x"])))
    if samples["automation"][-1] == AutomationMode.AUTOMATED and truth["area"][0] not in ROAD:
        y = truth["lateral_position"][0]
        drifting_from = truth["drifting_from"][0]
        centre = road.lane_centre(y if np.isnan(drifting_from) else drifting_from)
        believed["believed_y"] = believed["believed_y"] + (y - centre)
        assumed = {"lane": round(centre / road.lane_width), "lane_offset": 0.0, "steering": 0.0}
        samples = {**samples, **{name: np.full(len(samples["time"]), value) for name, value in assumed.items()}}
    return samples, believed | {name: believed[f"believed_{name}"] for name in ("x", "y", "speed")}
