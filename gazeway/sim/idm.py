"""The Intelligent Driver Model (Treiber, Hennecke and Helbing 2000), in its two terms."""

import math

from gazeway.core.kernel import kernel

STANDING_GAP = 2.0  # m
COMFORTABLE_BRAKING = 2.0  # m/s²
MOST_EASING = 0.7  # of its acceleration, with which a vehicle slows to its desired speed
LEAST_SPEED = 0.1  # m/s
LEAST_GAP = 0.1  # m


@kernel
def free_road(speed: float, desired_speed: float) -> float:
    """1 - (v / v0)⁴, the share of its acceleration that a vehicle uses with nothing ahead."""
    return max(1 - (speed / max(desired_speed, LEAST_SPEED)) ** 4, -MOST_EASING)


@kernel
def interaction_term(speed: float, gap: float, lead_speed: float, headway: float, max_acceleration: float) -> float:
    """(s* / s)², with the desired gap s* = s0 + v T + v Δv / (2 √(a b))."""
    approach = speed * (speed - lead_speed) / (2 * math.sqrt(max_acceleration * COMFORTABLE_BRAKING))
    return ((STANDING_GAP + max(speed * headway + approach, 0.0)) * (1 / max(gap, LEAST_GAP))) ** 2
