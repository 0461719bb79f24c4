"""The conditions that `stress` tries: faults, unseen people, and the stated ranges of its search. All are assumed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from gazeway.agents.parameters import POPULATIONS
from gazeway.analysis.sequences.gaze_model import GazeModel, chained_behaviour
from gazeway.core.errors import UserError
from gazeway.data.areas import GAZE_AREAS
from gazeway.engine.plan import make_plan
from gazeway.engine.recording import record
from gazeway.scenarios import Scenario, load_scenario

# The groups of conditions, by their titles.
SENSOR = "Sensor faults"
PEOPLE = "Unseen people"
SCENARIO = "The scenario's conditions"
SEARCH = "Search"

GAZE_RATE = 10.0  # Hz, of the unseen gaze models
CHECKED_DRIVERS = 4  # who try a setting before it is accepted
SWEEP_POINTS = 4
MARGIN = 0.25  # by which the constants of a user's own scenario vary

SENSOR_FAULTS = {
    "tracker.jitter": (1.0, 3.0, 8.0),  # degrees
    "tracker.bias": (5.0, 10.0, 20.0),  # degrees
    "tracker.loss_rate": (0.3, 1.0, 4.0),  # bursts per second
    "tracker.latency": (0.3, 1.0, 3.0),  # s
    "tracker.frame_rate": (1.0, 3.0, 10.0),  # Hz
}
BROKEN_TRACKERS: dict[str, dict[str, Any]] = {
    "vehicle": {"tracker": "vehicle"},
    "frozen": {"tracker.freeze_at": 2.0},
    "blind": {"tracker.blind_at": 2.0},
}
# Mean glances in seconds. None of the bundled gaze models has these habits.
UNSEEN_GAZE: dict[str, dict[str, float]] = {
    "quick peeks": {"front": 0.5, "task": 1.8},
    "long spells": {"front": 12.0, "task": 8.0},
    "sightseeing": {"front": 2.0, "left_window": 3.0, "other": 3.0},
    "drowsy": {"front": 4.0, "eyes_closed": 3.0},
}
COMMON_RANGES = {
    "tracker.jitter": (0.0, 1.5),
    "tracker.bias": (0.0, 6.0),
    "tracker.latency": (0.0, 0.4),
    "tracker.loss_rate": (0.0, 0.3),
    "tracker.loss_duration": (0.1, 1.5),
    "driver.phone_stay": (1.5, 8.0),
    "driver.slowness": (0.8, 1.3),
}
SCENARIO_RANGES = {
    "silent-failure": {"time_to_deer": (3.5, 6.0), "cruising_speed": (22.0, 34.0), "swerve_interval": (15.0, 240.0)},
    "takeover": {
        "time_to_collision": (5.0, 10.0),
        "ego.speed": (22.0, 36.0),
        "follower_gap": (10.0, 50.0),
        "follower_excess": (0.0, 9.0),
    },
    "lead-braking": {"deceleration": (2.0, 8.0), "ego.speed": (15.0, 30.0)},
    "everyday": {"cruising_speed": (12.0, 35.0)},
    "stopped-traffic": {"sight_distance": (120.0, 300.0), "cruising_speed": (20.0, 34.0)},
    "hard-braking": {"deceleration": (2.0, 9.0), "cruising_speed": (20.0, 34.0)},
    "cut-in": {"time_to_collision": (2.5, 6.0), "speed_difference": (3.0, 10.0), "lateral_speed": (0.5, 2.0)},
    "cut-out": {"lead_time_to_collision": (2.0, 4.5), "cruising_speed": (18.0, 32.0)},
    "lane-drift": {"time_to_line": (1.5, 9.0), "cruising_speed": (20.0, 34.0)},
    "lane-closure": {"sight_distance": (120.0, 300.0), "cruising_speed": (20.0, 34.0)},
    "road-debris": {"sight_distance": (90.0, 200.0), "cruising_speed": (20.0, 34.0)},
    "highway": {"traffic.spread": (0.05, 0.3), "ego.speed": (22.0, 36.0)},
}


@dataclass(frozen=True, eq=False)
class Condition:
    """A change from the scenario as given."""

    group: str
    axis: str
    value: float | str
    settings: Mapping[str, Any] = field(default_factory=dict)
    gaze: GazeModel | None = None

    @property
    def name(self) -> str:
        return f"{self.axis}={self.value}" if self.axis else str(self.value)


AS_GIVEN = Condition("", "", "as given")


class Range(NamedTuple):
    low: float
    high: float
    is_integer: bool = False

    def at(self, share: float) -> float:
        value = self.low + share * (self.high - self.low)
        return round(value) if self.is_integer else float(f"{value:.3g}")


def unseen_gaze(name: str) -> GazeModel:
    stays = UNSEEN_GAZE[name]
    away = {area: 1.0 for area in stays if area != "front"}
    following = {"front": away} | {area: {"front": 1.0} for area in away}
    behaviour = chained_behaviour(name, 1.0, stays, following, GAZE_AREAS, GAZE_RATE)
    return GazeModel(GAZE_AREAS, GAZE_RATE, (behaviour,), notes="Assumed.")


def own_ranges(scenario: Scenario, given: Mapping[str, Any]) -> dict[str, Range]:
    """The ranges of the scenario's own conditions: those `given`, and those of ours that it can take."""
    ours: Mapping[str, Any] = SCENARIO_RANGES.get(scenario.name) or {
        name: sorted(((1 - MARGIN) * value, (1 + MARGIN) * value))
        for name, value in (scenario.origin.parameters if scenario.origin else scenario.variables).items()
        if isinstance(value, float) and value not in (0, 1) and not name.startswith("_")
    }
    usable = {key: Range(*ends) for key, ends in ours.items() if all(_accepts(scenario, key, end) for end in ends)}
    return usable | {key: _checked_range(scenario, key, ends) for key, ends in given.items()}


def sweep_conditions(scenario: Scenario, ranges: Mapping[str, Range]) -> list[Condition]:
    found = [Condition(SENSOR, key, value, {key: value}) for key, values in SENSOR_FAULTS.items() for value in values]
    found += [Condition(SENSOR, "tracker", name, settings) for name, settings in BROKEN_TRACKERS.items()]
    others = [name for name in POPULATIONS if name != scenario.driver.population]
    found += [Condition(PEOPLE, "population", name, {"population": name}) for name in others]
    found += [Condition(PEOPLE, "gaze", name, gaze=unseen_gaze(name)) for name in UNSEEN_GAZE]
    for key, span in ranges.items():
        values = dict.fromkeys(span.at(share) for share in np.linspace(0, 1, SWEEP_POINTS))
        found += [Condition(SCENARIO, key, value, {key: value}) for value in values if key not in SENSOR_FAULTS]
    return found


def attentive(scenario: Scenario) -> Scenario:
    """The same scenario and people, with no side task, the bundled gaze, and a mirror check before each lane change."""
    content = scenario.model_dump()
    content["ego"]["side_task"] = "none"
    content["gaze"] = {}
    content["driver"] |= {"check_habit": 1.0, "check_habit_spread": 0.0}
    for trigger in content["triggers"].values():
        for action in trigger["actions"]:
            action["task"] = action["task"] and "none"
        trigger["actions"] = [action for action in trigger["actions"] if action["do"] != "glance"]
    return load_scenario(content)


def _checked_range(scenario: Scenario, key: str, ends: Any) -> Range:
    try:
        low, high = map(float, ends.split(":") if isinstance(ends, str) else ends)
    except (TypeError, ValueError):
        low = high = np.nan
    if not low < high:
        raise UserError(f"The range of {key} is {ends!r}. Give a low and a higher number, as in --range {key}=1:5.")
    for end in (low, high):
        load_scenario(scenario, settings={key: end})
    fraction = low + (high - low) / np.pi  # between the ends, and not a whole number
    return Range(low, high, is_integer=not _accepts(scenario, key, fraction))


def _accepts(scenario: Scenario, key: str, value: float) -> bool:
    """Some values are refused only in a trial, such as one that makes two vehicles overlap."""
    try:
        record(
            make_plan(load_scenario(scenario, settings={key: value})),
            [(driver, 0) for driver in range(CHECKED_DRIVERS)],
            0,
            (),
        )
    except UserError:
        return False
    return True
