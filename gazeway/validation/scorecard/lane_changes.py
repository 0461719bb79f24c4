"""Unforced lane changes on a motorway: how fast the car crosses the line, and how near it has come to its lead."""

import numpy as np
import pandas as pd

from gazeway.core.time import STEP
from gazeway.data.objects import OBJECT_SIZES, ObjectKind
from gazeway.validation.scorecard.rows import CHECK, Bench, Distribution, ScorecardRow, mean_row

UAH = "UAH-DriveSet"
LANE_WIDTH = 3.6  # m
BEFORE_LINE = 5  # steps before the car's centre crosses it
CAMERA_RANGE = 100.0  # m within which a lead counts
_SIDEWAYS_SPEED = {10: 0.47, 50: 0.72, 90: 1.02}  # m/s, by percentile


def lane_changes(bench: Bench) -> list[ScorecardRow]:
    data = bench.run("highway", 200, ["truth", "objects"], lane_width=LANE_WIDTH)
    own = data.read("truth", ["time", "distance", "lateral_position"])
    changes = own.groupby("driver")[["distance", "lateral_position"]].diff(BEFORE_LINE) / (BEFORE_LINE * STEP)
    lane = (own["lateral_position"] / LANE_WIDTH).round()
    own["own_speed"] = changes["distance"]
    own["to_centre"] = lane * LANE_WIDTH - own["lateral_position"]
    crossing = lane.groupby(own["driver"]).diff(-1).abs() == 1
    sideways = changes["lateral_position"][crossing].abs().dropna()
    bench.distributions.append(Distribution("Sideways speed at the line (m/s)", sideways.to_numpy()))
    rows = [
        mean_row(
            f"lane_change_speed_p{percent}",
            CHECK,
            sideways.quantile(percent / 100),
            human,
            f"m/s sideways just before the line, {percent}th percentile",
            UAH,
        )
        for percent, human in _SIDEWAYS_SPEED.items()
    ]
    headway = _headways(own[crossing], data.read("objects", ["time", "x", "y", "length"])).median()
    return [*rows, mean_row("lane_change_headway", CHECK, headway, 1.26, "s to the lead in the lane left, median", UAH)]


def _headways(crossings: pd.DataFrame, objects: pd.DataFrame) -> pd.Series:
    crossings, objects = (rows.assign(step=np.rint(rows["time"] / STEP)) for rows in (crossings, objects))
    near = crossings.merge(objects[objects["x"].between(0, CAMERA_RANGE)], on=["driver", "step"])
    leads = near[(near["y"] - near["to_centre"]).abs() < LANE_WIDTH / 2]
    headways = (leads["x"] - (leads["length"] + OBJECT_SIZES[ObjectKind.CAR][0]) / 2) / leads["own_speed"]
    return headways.groupby([leads["driver"], leads["step"]]).min()
