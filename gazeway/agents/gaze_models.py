"""The bundled gaze models. The manual one is fitted to real drivers; the two for automation, to summary figures."""

import math
from functools import cache, lru_cache
from pathlib import Path
from statistics import NormalDist

from gazeway.analysis.sequences.gaze_model import GazeModel, chained_behaviour, steady_switching
from gazeway.data.areas import GAZE_AREAS

RATE = 10.0  # Hz
SHORTEST_STAY = 0.4  # s, the shortest mean glance


@cache
def manual_gaze() -> GazeModel:
    return GazeModel.load(Path(__file__).with_name("manual_gaze.json"))


@lru_cache(maxsize=8)
def supervising_gaze(scan_interval: float, spread: float) -> GazeModel:
    """Automation with free hands and eyes: the lane ahead, with glances to its sides and to the mirrors.

    The behaviours are the fifths of a log-normal distribution of the time between those glances.
    """
    glances = {"front_left": 5, "front_right": 5, "rear_mirror": 2, "left_mirror": 1, "instruments": 1}
    following = {"front": glances} | {area: {"front": 1} for area in glances}
    behaviours = []
    for fifth, name in enumerate(("restless", "scanning", "watching", "steady", "staring")):
        ahead = max(scan_interval * math.exp(spread * NormalDist().inv_cdf((fifth + 0.5) / 5)), SHORTEST_STAY)
        stays = {"front": ahead} | dict.fromkeys(glances, 0.7)
        behaviours.append(chained_behaviour(name, 0.2, stays, following, GAZE_AREAS, RATE))
    return GazeModel(GAZE_AREAS, RATE, tuple(behaviours), steady_switching([0.2] * 5, 0.88), notes="Assumed.")


@lru_cache(maxsize=8)
def phone_gaze(phone_stay: float) -> GazeModel:
    """Automation with a phone: the four behaviours of Schwarz et al. 2023, with the glances of the Waterloo trials."""
    checks = {"rear_mirror": 0.08, "left_mirror": 0.04, "left_window": 0.04, "instruments": 0.04}
    following = {"task": {"front": 0.97, "left_window": 0.03}, "front": {"task": 0.8} | checks}
    following |= {area: {"front": 0.5, "task": 0.5} for area in checks}
    shapes = (  # name, share, phone glance over the population's, seconds on the road
        ("disengaged", 0.25, 2.0, 0.7),
        ("mostly disengaged", 0.35, 0.75, 1.05),
        ("split", 0.22, 0.45, 1.8),
        ("engaged", 0.18, 0.2, 3.6),
    )
    behaviours = tuple(
        chained_behaviour(
            name,
            share,
            {"task": max(factor * phone_stay, SHORTEST_STAY), "front": on_road} | dict.fromkeys(checks, 0.7),
            following,
            GAZE_AREAS,
            RATE,
        )
        for name, share, factor, on_road in shapes
    )
    switching = steady_switching([each.share for each in behaviours], 0.98)
    return GazeModel(GAZE_AREAS, RATE, behaviours, switching, notes="Assumed in form.")
