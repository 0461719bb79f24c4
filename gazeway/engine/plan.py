"""A scenario and a source of gaze, packed as the arrays that the engine reads."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from gazeway.agents.gaze_sources import GazeSource
from gazeway.agents.mechanisms import replaced_parts
from gazeway.agents.parameters import Parameters
from gazeway.core.records import Array
from gazeway.core.settings import pack
from gazeway.core.time import STEP
from gazeway.data.people import Split
from gazeway.engine.gaze_input import gaze_source
from gazeway.engine.state import Setup
from gazeway.scenarios import Scenario
from gazeway.scenarios.compiler import compile_script
from gazeway.scenarios.instructions import Script
from gazeway.scenarios.schema import RoadSection
from gazeway.sim.automation import AutomationModel
from gazeway.sim.chassis import CarModel
from gazeway.sim.road import Road
from gazeway.sim.sensors import SensorModel
from gazeway.sim.tracker import TrackerModel

TRAFFIC_SPACING = 75.0  # m of lane for each vehicle, once the least reach is full
LEAST_REACH = 160.0  # m
SUDDEN = 1e-9  # m, the transition of a bend that has none


@dataclass(frozen=True, eq=False)
class Plan:
    scenario: Scenario
    script: Script
    gaze: GazeSource
    setup: Array  # [1]
    profiles: Array  # [slot, step]

    @property
    def recorded_people(self) -> tuple[str, ...]:
        """Those whose gaze is replayed, by rank."""
        return self.gaze.behaviours[: self.setup["recorded_people"][0]]

    @property
    def slots(self) -> int:
        return 1 + len(self.scenario.actors) + self.scenario.traffic.vehicles


def make_plan(scenario: Scenario, gaze: Any = None, leave_out: Collection[str] = ()) -> Plan:
    """`gaze` is a gaze model or a recording, or the path of either; `leave_out` names people not to replay."""
    script = compile_script(scenario)
    source = gaze_source(scenario, gaze, leave_out)
    road = scenario.road
    traffic = scenario.traffic
    lanes = {lane for lane in traffic.use_lanes or range(road.lanes) if lane < road.lanes}
    setup = pack(
        Setup,
        {
            "params": pack(Parameters, dict(scenario.driver))[0],
            "tracker": pack(TrackerModel, dict(scenario.tracker))[0],
            "automation": pack(AutomationModel, dict(scenario.automation))[0],
            "sensors": pack(SensorModel, dict(scenario.sensors))[0],
            "car": pack(CarModel, dict(scenario.car))[0],
            "road": _road(road),
            "scenario": 0,
            "each_step": script.each_step,
            "stack": len(script.values),
            "trials": scenario.trials,
            "first_traffic_slot": 1 + len(scenario.actors),
            "traffic_lanes": sum(1 << (lane if road.side == "right" else road.lanes - 1 - lane) for lane in lanes),
            "traffic_spread": traffic.spread,
            "traffic_reach": max(LEAST_REACH, traffic.vehicles * TRAFFIC_SPACING / max(len(lanes), 1) / 2),
            "replaced": replaced_parts(scenario.mechanisms),
            "overtakes": scenario.ego.overtakes,
            "replayed": source.replayed,
            "bundled_gaze": source.bundled and not any("gaze" in each.replaces for each in scenario.mechanisms),
            "recorded_people": 0 if scenario.gaze.glances and gaze is None else source.replayed * len(source.starts),
            "split": Split.ALL,
            "interruptible": scenario.gaze.interruptible,
            **dict.fromkeys(("gaze_given", "controls_given", "autoreset"), False),
        },
    )
    return Plan(scenario, script, source, setup, _profiles(scenario))


def _road(section: RoadSection) -> Road:
    road: Road = Road.zeros(1)[0]
    road.lanes = section.lanes
    road.lane_width = section.lane_width
    road.curvature = section.curvature
    road.curvature_spread = section.curvature_spread
    road.passing_side = 1 if section.side == "right" else -1
    if section.reference_line is not None:
        road.has_reference_line = True
        kerb_lane = 0 if section.side == "right" else section.lanes - 1
        road.reference_line = kerb_lane * section.lane_width + road.passing_side * section.reference_line
    road.bends = len(section.bends)
    for index, bend in enumerate(section.bends):
        road.bend_starts[index] = bend.start
        road.bend_ends[index] = bend.start + bend.length
        road.bend_curvatures[index] = bend.curvature
        if bend.end_curvature is not None:
            road.bend_tightenings[index] = (bend.end_curvature - bend.curvature) / bend.length
        road.bend_transitions[index] = max(min(bend.transition, bend.length / 2), SUDDEN)
    return road


def _profiles(scenario: Scenario) -> Array:
    recorded = [scenario.ego.profile, *(actor.profile for actor in scenario.actors.values())]
    times = np.arange(2 + int(max(time for profile in recorded for time, _ in profile or [(0, 0)]) / STEP)) * STEP
    return np.array([np.interp(times, *np.transpose(profile or [(0, 0)])) for profile in recorded])
