"""A driver avoids what is in plain view, whatever it is called, and does not get stuck behind it."""

from functools import partial

import numpy as np

from gazeway.core.records import Array
from gazeway.data.objects import OBJECT_KINDS, OBJECT_SIZES, ObjectKind
from gazeway.validation.laws import conditions
from gazeway.validation.laws.conditions import DENSE, LIGHT, SPEEDS, balanced, road
from gazeway.validation.laws.law import Law, Level, Series, levels_of
from gazeway.validation.laws.verdicts import at_most, no_different
from gazeway.validation.scorecard.rows import Bench, LawCell, Settings

FAR_OFF: Settings = {"onset": 0.1, "time_to_collision": 15}
STOPPED_OR_SLOW = ({"object_speed_share": 0}, {"object_speed_share": 0}, {"object_speed_share": 0.3})
CONES: Settings = {"actors.object.kind": "barrier", "actors.object.length": 115, "actors.middle.present": False}
HARSH_BRAKING = 4.0  # m/s²
MOST_STUCK = 0.05


def _plain_view(roads: tuple[Settings, ...], top_speed: float, random: np.random.Generator) -> list[Series]:
    speeds = levels_of("speed", [speed for speed in SPEEDS if speed <= top_speed])
    combinations = balanced(random, 2 * len(OBJECT_KINDS), roads, conditions.OBJECTS, STOPPED_OR_SLOW)
    return [Series("object-ahead", {**each, **FAR_OFF}, "speed, m/s", speeds) for each in combinations]


def _names(random: np.random.Generator) -> list[Series]:
    """Each kind of object is given a car's size."""
    length, width = OBJECT_SIZES[ObjectKind.CAR]
    size = [{"actors.object.length": length, "actors.object.width": width}]
    times = [{"time_to_collision": seconds} for seconds in (2.5, 4, 7, 12)]
    factors = (conditions.AT_SPEEDS, conditions.ROADS, conditions.DRIVING, conditions.TASKS, times, size)
    return [
        Series("object-ahead", each, "called", levels_of("actors.object.kind", OBJECT_KINDS))
        for each in balanced(random, 6, *factors)
    ]


def _harsh_braking(bench: Bench, series: Series, level: Level, drivers: range) -> Array:
    return series.run(bench, level, drivers).arrow("trials")["peak_deceleration"].to_numpy() > HARSH_BRAKING


def _closures(random: np.random.Generator) -> list[Series]:
    roads = [
        road(lanes, lane, per_lane, range(lanes))
        for lanes, lane in ((2, 0), (2, 1), (3, 1), (4, 3))
        for per_lane in (LIGHT, DENSE)
    ]
    driving = (conditions.BY_HAND, *conditions.DRIVING)
    speeds = levels_of("speed", (10, 22, 36))
    return [
        Series("closed-lane", each, "speed, m/s", speeds) for each in balanced(random, 12, roads, driving, ({}, CONES))
    ]


def _stuck(bench: Bench, series: Series, level: Level, drivers: range) -> Array:
    return series.run(bench, level, drivers).arrow("trials")["passed"].to_numpy() == 0


def _few_stuck(bench: Bench, series: Series) -> list[LawCell]:
    return at_most(bench, series, MOST_STUCK, _stuck, screened=60)


LAWS = (
    Law(
        "plain_view_free_lane",
        "with a free lane beside, at most 1% hit a stopped or slow object seen from far off, up to 33 m/s",
        "crash",
        partial(_plain_view, conditions.WITH_FREE_LANE, 33),
        partial(at_most, limit=0.01),
    ),
    Law(
        "plain_view_no_free_lane",
        "with no free lane, at most 2% hit such an object, up to 28 m/s",
        "crash",
        partial(_plain_view, conditions.WITHOUT_FREE_LANE, 28),
        partial(at_most, limit=0.02),
    ),
    Law("name_of_object", "what an object is called does not change the crashes", "crash", _names, no_different),
    Law(
        "name_of_object_braking",
        "what an object is called does not change how many brake harshly",
        f"brake at over {HARSH_BRAKING:g} m/s²",
        _names,
        partial(no_different, failures=_harsh_braking),
    ),
    Law(
        "nobody_stuck",
        "95% are past a lane closure within a minute of reaching it",
        "are not past it",
        _closures,
        _few_stuck,
    ),
)
