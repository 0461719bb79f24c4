"""The scenario language, its compiler to arrays, and the bundled scenarios."""

from gazeway.scenarios.loading import BUNDLED, HAZARDS, load_scenario
from gazeway.scenarios.schema import Scenario

__all__ = ["BUNDLED", "HAZARDS", "Scenario", "load_scenario"]
