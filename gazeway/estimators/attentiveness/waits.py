"""The target, the wait for the next look at the road, and the score of a forecast of it."""

from enum import IntEnum

import numpy as np

from gazeway.core.records import Array
from gazeway.data.areas import ROAD, UNKNOWN

HORIZON = 25.0  # s, as in Schwarz et al.
LATE = 2.0  # s; a longer wait is the yes or no that is also predicted
RESOLUTION = 0.05  # s
GRID = np.arange(RESOLUTION / 2, HORIZON, RESOLUTION)  # the waits at which a forecast is scored
BRIEF_LOSS = 0.3  # s; a blink or a dropped sample, too short to hide a glance
_SAME_TIME = 1e-6  # s


class Wait(IntEnum):
    """The columns of the labels that `observed_waits` gives, in s."""

    LENGTH = 0  # until the next look at the road, or until gaze can be followed no longer
    FOLLOWED = 1  # for which gaze can be followed


def on_road(area: Array) -> Array:
    return np.isin(area, ROAD)


def observed_waits(times: Array, area: Array, moments: Array) -> Array:
    """[moments, Wait]: the wait for the road from each of `moments`, censored where gaze is lost or the trial ends."""
    known = times[area != UNKNOWN]
    if len(known) < 2:
        return np.zeros((len(moments), len(Wait)))
    usual_step = np.median(np.diff(times))
    ends = np.diff(known, append=np.inf) > BRIEF_LOSS + usual_step  # the last samples before a loss
    latest = np.searchsorted(known, moments + _SAME_TIME) - 1
    run = np.cumsum(ends) - ends  # of unbroken tracking, that each known sample belongs to
    until = known[ends][run[latest]]
    followed = np.where(latest >= 0, np.clip(until - moments, 0, HORIZON), 0)
    looks = np.append(times[on_road(area)], np.inf)
    wait = looks[np.searchsorted(looks, moments - _SAME_TIME)] - moments
    return np.column_stack([np.clip(wait, 0, followed), followed])


def crps(survival: Array, waits: Array) -> Array:
    """The continuous ranked probability score, in s: the integral over t of (P(wait > t) - [wait > t])².

    It runs as long as gaze could be followed, whatever the wait was, so that cut-off waits favour no forecast.
    """
    errors = (survival - (waits[:, Wait.LENGTH, None] > GRID)) ** 2
    return RESOLUTION * np.sum(errors, axis=1, where=waits[:, Wait.FOLLOWED, None] > GRID)
