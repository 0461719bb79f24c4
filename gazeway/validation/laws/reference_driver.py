"""A driver who watches the road crashes about as seldom as the careful and competent driver of UN R157."""

import numpy as np

from gazeway.validation.laws.conditions import DENSE, SPEEDS, road
from gazeway.validation.laws.law import Law, Series, levels_of
from gazeway.validation.laws.verdicts import SCREENED, SETTLED, crashes
from gazeway.validation.scorecard.rows import Bench, LawCell, Settings

MARGIN = 0.05  # of the trials
REFERENCE: Settings = {"mechanisms": "r157"}
# Both drivers come to each conflict at its stated speed.
WATCHING: Settings = {"gaze.glances": [[0, "front"]], "haste_spread": 0}
UP_TO_ONE_G: Settings = {"headway": 2, "deceleration": "uniform(2, 9.81)"}


def _design(random: np.random.Generator) -> list[Series]:
    situations: list[tuple[str, Settings]] = [
        ("car-cuts-in", road(2, 0)),
        ("car-cuts-in", road(3, 0, DENSE, [2])),
        ("lead-cuts-out", road(2, 0)),
        ("lead-cuts-out", road(4, 0, DENSE, [2, 3])),
        ("lead-stops", {**road(1, 0), **UP_TO_ONE_G}),
        ("lead-stops", {**road(3, 1), **UP_TO_ONE_G}),
    ]
    speeds = levels_of("speed", SPEEDS)
    return [Series(name, {**settings, **WATCHING}, "speed, m/s", speeds) for name, settings in situations]


def _about_as_seldom(bench: Bench, series: Series) -> list[LawCell]:
    """Both meet the same conflicts. A cell within two standard errors of its limit is run on more of them."""
    cells = []
    for level in series.levels:
        with_reference = level._replace(settings={**level.settings, **REFERENCE})
        for drivers in (range(SCREENED), range(SETTLED)):
            ours = crashes(bench, series, level, drivers)
            theirs = crashes(bench, series, with_reference, drivers)
            excess = ours.astype(int) - theirs
            if abs(excess.mean() - MARGIN) > 2 * excess.std() / np.sqrt(len(excess)):
                break
        cells.append(series.cell(level, ours, theirs.mean() + MARGIN, excess.mean() <= MARGIN))
    return cells


LAW = Law(
    "reference_driver",
    "in cut-ins, cut-outs and lead braking, a driver who watches the road crashes in at most 5 more trials in 100 than "
    "R157's reference driver",
    "crash",
    _design,
    _about_as_seldom,
)
