"""What a scenario file may hold. docs/scenarios.md describes each key."""

import math
from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainValidator, create_model, model_validator

from gazeway.agents.parameters import POPULATIONS, Parameters
from gazeway.agents.state import SIDE_TASKS
from gazeway.core.errors import UserError, check_choice
from gazeway.core.settings import fields_of
from gazeway.data.areas import GAZE_AREAS
from gazeway.data.objects import OBJECT_KINDS
from gazeway.data.sensors import AUTOMATION_MODES
from gazeway.sim.cars import CONTROLS, TOP_SPEED
from gazeway.sim.road import MAX_LANES
from gazeway.sim.tracker import TRACKERS, TrackerModel

FORMAT_VERSION = 1
MAX_VEHICLES = 500
MAX_DURATION = 6 * 3600.0  # s
MAX_NAMED = 500  # variables, actors or triggers
MAX_EXPRESSION = 1000  # characters

# The keys of each action; those after the slash may be left out.
ACTIONS = {
    "place": "actor",
    "remove": "actor",
    "set_speed": "actor speed / rate",
    "control": "actor control / speed",
    "change_lane": "actor lane / duration",
    "traffic_speed": "speed",
    "hazard": "duration",
    "request_takeover": "",
    "automation": "mode",
    "side_task": "task",
    "set": "variable value",
    "end": "",
}


def _value(value: Any) -> float | str:
    if isinstance(value, str) and len(value) <= MAX_EXPRESSION:
        return value
    if hasattr(value, "__float__") and abs(value) < 1e300 and math.isfinite(value):
        return float(value)
    raise UserError(f"Give a finite number, or an expression in quotes of at most {MAX_EXPRESSION} characters.")


def _one_of(what: str, known: Collection[str]) -> AfterValidator:
    def checked(name: str) -> str:
        check_choice(what, name, known)
        return name

    return AfterValidator(checked)


def _rising(rows: list[tuple[float, Any]]) -> list[tuple[float, Any]]:
    if any(later[0] <= earlier[0] for earlier, later in pairwise(rows)):
        raise UserError("The times must rise from row to row.")
    return rows


Value = Annotated[Any, PlainValidator(_value)]  # a number or an expression
Time = Annotated[float, Field(ge=0, le=MAX_DURATION)]
Profile = Annotated[list[tuple[Time, Annotated[float, Field(ge=0, le=TOP_SPEED)]]], AfterValidator(_rising)]
ControlName = Annotated[str, _one_of("control", [name for name in CONTROLS if name != "profile"])]
Mode = Annotated[str, _one_of("automation mode", AUTOMATION_MODES)]
Task = Annotated[str, _one_of("side task", SIDE_TASKS)]
Area = Annotated[str, _one_of("gaze area", (*GAZE_AREAS, "unknown"))]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, Mapping) else ():
            check_choice("key", key, cls.model_fields)
        return given


class RoadSection(Section):
    lanes: int = Field(default=3, ge=1, le=MAX_LANES)
    lane_width: float = Field(default=3.6, ge=2.7, le=6)
    side: Annotated[str, _one_of("side", ("right", "left"))] = "right"
    curvature: float = Field(default=0.0005, ge=0, le=0.005)


class TrafficSection(Section):
    vehicles: int = Field(default=0, ge=0, le=MAX_VEHICLES)
    speed: Value = "ego.speed"
    spread: float = Field(default=0.12, ge=0, le=0.5)
    use_lanes: list[Annotated[int, Field(ge=0, lt=MAX_LANES)]] | None = None


class EgoSection(Section):
    lane: Value = 0.0
    speed: Value = 28.0
    set_speed: Value = "ego.speed"
    automation: Mode = "manual"
    side_task: Task = "none"
    overtakes: bool = False
    profile: Profile = []


class GazeSection(Section):
    interruptible: bool = True
    glances: Annotated[list[tuple[Time, Area]], AfterValidator(_rising)] = []


class Actor(Section):
    kind: Annotated[str, _one_of("kind", OBJECT_KINDS)] = "car"
    present: Value = 1.0
    lane: Value = "ego.lane"
    gap: Value | None = None
    x: Value | None = None
    speed: Value | None = None
    control: ControlName = "steady"
    headway: Value = 1.5
    max_braking: Value = 9.0
    detectable: Value = 1.0
    brake_lights: Value = 1.0
    profile: Profile = []

    @model_validator(mode="after")
    def _check_place(self) -> Self:
        if (self.gap is None) == (self.x is None):
            raise UserError("Give either gap (metres between bumpers) or x (between centres); negative is behind.")
        return self


class Action(Section):
    do: Annotated[str, _one_of("action", ACTIONS)]
    actor: str | None = None
    speed: Value | None = None
    rate: Value | None = None
    lane: Value | None = None
    duration: Value | None = None
    control: ControlName | None = None
    mode: Mode | None = None
    task: Task | None = None
    variable: str | None = None
    value: Value | None = None

    @model_validator(mode="after")
    def _check_arguments(self) -> Self:
        required, _, optional = (part.split() for part in ACTIONS[self.do].partition("/"))
        given = [key for key, value in self if value is not None]
        for key in given:
            check_choice(f"key for {self.do}", key, ["do", *required, *optional])
        if missing := [key for key in required if key not in given]:
            raise UserError(f"The action {self.do} needs {' and '.join(missing)}.")
        return self


class Trigger(Section):
    when: Value
    repeat: bool = False
    actions: list[Action] = Field(default=[], max_length=MAX_NAMED)


# The sections whose defaults come from a named preset: the key that names it, and the presets.
PRESETS = {"driver": ("population", POPULATIONS), "tracker": ("kind", TRACKERS)}
DriverSection: Any = create_model(
    "DriverSection", __base__=Section, population=(str, "typical"), **fields_of(Parameters)
)
TrackerSection: Any = create_model("TrackerSection", __base__=Section, kind=(str, "lab"), **fields_of(TrackerModel))


class Scenario(Section):
    format: int = FORMAT_VERSION
    name: str = "scenario"
    description: str = ""
    duration: Value = 120.0
    drivers: int = Field(default=100, ge=1)
    trials: int = Field(default=1, ge=1, le=10_000)
    variables: dict[str, Value] = Field(default={}, max_length=MAX_NAMED)
    limits: dict[str, tuple[float, float]] = Field(default={}, max_length=MAX_NAMED)
    road: RoadSection = RoadSection()
    traffic: TrafficSection = TrafficSection()
    ego: EgoSection = EgoSection()
    driver: DriverSection = DriverSection()
    gaze: GazeSection = GazeSection()
    tracker: TrackerSection = TrackerSection()
    actors: dict[str, Actor] = Field(default={}, max_length=MAX_NAMED)
    triggers: dict[str, Trigger] = Field(default={}, max_length=MAX_NAMED)

    @model_validator(mode="before")
    @classmethod
    def _apply_presets(cls, given: Any) -> Any:
        given = dict(given)
        for section, (key, presets) in PRESETS.items():
            if isinstance(chosen := given.get(section), Mapping) and key in chosen:
                check_choice(f"{section}.{key}", chosen[key], presets)
                given[section] = {**presets[chosen[key]], **chosen}
        return given
