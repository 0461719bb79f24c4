"""All that a mechanism of the driver is handed."""

from typing import NamedTuple

from gazeway.agents.parameters import Parameters
from gazeway.agents.state import Belief, Driver
from gazeway.core.records import Array, Row
from gazeway.sim.automation import Automation
from gazeway.sim.cars import Car
from gazeway.sim.chassis import Chassis
from gazeway.sim.events import Clock
from gazeway.sim.road import Road


class Situation(NamedTuple):
    """One driver at one moment. `cars[0]` is their own car, and `beliefs[slot]` is what they know of `cars[slot]`.

    Only perception should read the other cars. Every other mechanism acts on beliefs.
    """

    driver: Driver
    params: Parameters
    beliefs: Row[Belief]
    cars: Row[Car]
    order: Array  # the slots, from back to front
    shortlist: Array  # room for a list of slots, which a mechanism may use as it likes
    road: Road
    chassis: Chassis
    automation: Automation
    clock: Clock
    sight: Array  # [area looked at, area of the object]: how well it is seen, 0 to 1
