"""The label `truth.awareness`. Its constants define it, so they are no parameters of the driver."""

import math

from gazeway.agents.belief import knows
from gazeway.agents.state import Belief
from gazeway.core.kernel import kernel
from gazeway.core.records import Row
from gazeway.sim.cars import EGO, Car

RELEVANCE_HORIZON = 3.0  # s by which a closing gap is taken further on
RELEVANCE_RANGE = 30.0  # m over which an object's relevance falls by 1/e
FARTHEST = 150.0  # m
BESIDE_RELEVANCE = 0.5  # of an object that is not ahead in the own lane
PREDICTION_HORIZON = 2.0  # s
LATERAL_WEIGHT = 3.0  # an error across the road counts this many times one along it
ERROR_SCALE = 10.0  # m over which a match falls by 1/e
EMPTY_ROAD = 0.05  # the relevance of the road itself, which is always known


@kernel
def awareness(beliefs: Row[Belief], cars: Row[Car]) -> float:
    """Σ relevance · match / Σ relevance over the own and the next lanes: 0 to 1, and 1 on an empty road.

    relevance = exp(-gap / range), and match = exp(-error / scale) for the error of the predicted position.
    """
    ego = cars[EGO]
    matched = total = EMPTY_ROAD
    for slot in range(1, len(cars)):
        belief = beliefs[slot]
        car = cars[slot]
        closing = ego.speed - car.speed if car.s > ego.s else car.speed - ego.speed
        coming_gap = max(car.gap - RELEVANCE_HORIZON * max(closing, 0.0), 0.0)
        if abs(car.lane - ego.lane) <= 1 and coming_gap < FARTHEST:
            is_ahead = car.lane == ego.lane and car.s > ego.s
            relevance = math.exp(-coming_gap / RELEVANCE_RANGE) * (1.0 if is_ahead else BESIDE_RELEVANCE)
            total += relevance
            if knows(belief, car):
                along = abs(belief.s - car.s + PREDICTION_HORIZON * (belief.speed - car.speed))
                error = along + LATERAL_WEIGHT * abs(belief.y - car.y)
                matched += relevance * math.exp(-error / ERROR_SCALE)
    return matched / total
