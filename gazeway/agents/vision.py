"""How well an object in one area is seen while the eyes are on another."""

import math

import numpy as np

from gazeway.agents.parameters import Parameters
from gazeway.agents.state import Driver
from gazeway.core.kernel import kernel
from gazeway.core.records import Array
from gazeway.data import areas

OVER_LEFT_SHOULDER = areas.LEFT_BLIND_SPOT
OVER_RIGHT_SHOULDER = areas.RIGHT_BLIND_SPOT


def sight_weights(cabin: Array, params: Parameters) -> Array:
    """[area looked at, area of the object]: 1 where they meet, exp(-eccentricity / periphery) through the glass.

    Mirrors show nothing unless looked at, and a blind spot only to a look over the shoulder.
    """
    weights = np.zeros((len(areas.AREAS), len(areas.AREAS)))
    glass = [*areas.ROAD, *areas.WINDOWS]
    for looked_at, gaze in enumerate(cabin):
        for area in glass:
            eccentricity = math.hypot(gaze.yaw - cabin[area].yaw, gaze.pitch - cabin[area].pitch)
            weights[looked_at, area] = math.exp(-eccentricity / params.periphery)
    weights[areas.FRONT, list(areas.WINDOWS)] = params.beside_weight  # a car alongside fills much of the view
    weights[areas.REAR_MIRROR, [areas.LEFT_MIRROR, areas.RIGHT_MIRROR]] = params.rear_mirror_weight
    weights[OVER_LEFT_SHOULDER, areas.LEFT_WINDOW] = weights[OVER_RIGHT_SHOULDER, areas.RIGHT_WINDOW] = 1
    np.fill_diagonal(weights, 1)
    return weights


@kernel
def viewpoint(driver: Driver, time: float) -> int:
    """The row of the sight weights that holds now: a deliberate look at a side window goes over the shoulder."""
    area = driver.eyes.area
    if time >= driver.eyes.blink_from:
        return areas.EYES_CLOSED
    if area == driver.gaze.check_area and time < driver.gaze.check_until:
        if area == areas.LEFT_WINDOW:
            return OVER_LEFT_SHOULDER
        if area == areas.RIGHT_WINDOW:
            return OVER_RIGHT_SHOULDER
    return area


@kernel
def peripheral_acuity(driver: Driver, params: Parameters) -> float:
    return 1 / (1 + params.load_periphery * driver.strain)
