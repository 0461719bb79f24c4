"""A driver who believes that hard braking is needed brakes hard."""

from functools import partial

import numpy as np
import pandas as pd

from gazeway.core.records import Array
from gazeway.core.time import STEP
from gazeway.data.dataset import Dataset
from gazeway.data.objects import OBJECT_SIZES, ObjectKind
from gazeway.validation.laws import conditions
from gazeway.validation.laws.conditions import SPEEDS, balanced
from gazeway.validation.laws.law import Law, Level, Series, levels_of
from gazeway.validation.laws.verdicts import at_most
from gazeway.validation.scorecard.rows import Bench

NEEDED = 5.0  # m/s² that count as a need for hard braking
HARD = 4.5  # m/s² that count as an answer to it
ALLOWED = 1.5  # s allowed for the answer
AUTOMATED_WEIGHT = 0.5  # time before a takeover counts half
IN_PATH = 1.0  # m to either side
SWERVING = 0.4  # m/s sideways, which is an answer too
MOST_FAILING = 0.05


def _design(random: np.random.Generator) -> list[Series]:
    roads = (
        conditions.road(1, 0),
        conditions.road(1, 0),
        conditions.road(3, 1),
        conditions.road(2, 0, conditions.LIGHT),
    )
    times = [{"time_to_collision": seconds} for seconds in (3, 4.5, 12)]
    speeds = levels_of("speed", SPEEDS[1:])  # any slower, the impact comes before the time allowed is over
    driving = (conditions.BY_HAND, *conditions.DRIVING)
    objects = balanced(random, 12, roads, conditions.OBJECTS, driving, times)
    leads = balanced(random, 3, conditions.LEADS, conditions.DRIVING)
    return [
        *(Series("object-ahead", {**each, "onset": 1}, "speed, m/s", speeds) for each in objects),
        *(Series("lead-stops", {**each, "road.lanes": 1, "headway": 3}, "speed, m/s", speeds) for each in leads),
    ]


def longest_neglect(data: Dataset, automated: bool) -> Array:
    """For each driver, the longest time in which they believed in the need and neither braked hard nor swerved."""
    own = data.read("truth", ["time", "distance", "lateral_position"])
    rates = own.groupby("driver")[["distance", "lateral_position"]].diff() / STEP
    own["own_speed"] = rates["distance"]
    passive = (own["own_speed"].diff() / STEP > -HARD) & (rates["lateral_position"].abs() < SWERVING)

    objects = data.read("traffic", ["time", "length", "believed_x", "believed_y", "believed_speed"])
    objects = objects[(objects["believed_x"] > objects["length"] / 2) & (objects["believed_y"].abs() < IN_PATH)]
    steps = _steps(own).get_indexer(_steps(objects))
    gap = objects["believed_x"] - (objects["length"] + OBJECT_SIZES[ObjectKind.CAR][0]) / 2
    closing = np.maximum(own["own_speed"].to_numpy()[steps] - objects["believed_speed"], 0)
    needed = np.zeros(len(own), bool)
    needed[steps[(closing > 0) & (closing**2 >= 2 * NEEDED * gap)]] = True

    neglecting = passive & needed
    trials = data.trials.set_index("driver")
    takeover = (trials["hazard_time"] + trials["takeover_time"]).fillna(np.inf)
    supervising = automated & (own["time"] < own["driver"].map(takeover))
    counted = neglecting * np.where(supervising, AUTOMATED_WEIGHT * STEP, STEP)
    lasted = counted.groupby((~neglecting).cumsum()).cumsum()
    return lasted.groupby(own["driver"]).max().to_numpy()


def _steps(rows: pd.DataFrame) -> pd.Index:
    """A key for each driver's step."""
    return pd.Index(rows["driver"].to_numpy(np.int64) * 10**6 + np.rint(rows["time"].to_numpy() / STEP).astype(int))


def _too_late(bench: Bench, series: Series, level: Level, drivers: range) -> Array:
    data = series.run(bench, level, drivers, ["truth", "traffic"])
    return longest_neglect(data, series.settings["ego.automation"] == "automated") > ALLOWED - STEP / 4


LAW = Law(
    "hard_braking",
    f"at most 5% believe for {ALLOWED:g} s that {NEEDED:g} m/s² are needed, and neither brake hard nor swerve "
    "(time before a takeover counts half)",
    "do neither",
    _design,
    partial(at_most, limit=MOST_FAILING, failures=_too_late, screened=60),
)
