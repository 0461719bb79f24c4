"""What a scenario file may hold. docs/scenarios.md describes each key."""

from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, create_model, field_serializer, model_validator

from gazeway.agents.parameters import POPULATIONS, Parameters
from gazeway.core.errors import UserError, check_choice
from gazeway.core.settings import fields_of
from gazeway.data.objects import KINDS, OBJECT_KINDS, ObjectKind
from gazeway.scenarios.actions import Action
from gazeway.scenarios.fields import ControlName, Glances, Profile, Section, Value, Word, one_of
from gazeway.sim.automation import AutomationModel
from gazeway.sim.cars import USUAL_HEADWAY, USUAL_MAX_BRAKING, USUAL_REACTION_TIME
from gazeway.sim.chassis import CarModel
from gazeway.sim.road import MAX_BENDS, MAX_LANES
from gazeway.sim.scene import SIGHT
from gazeway.sim.sensors import SensorModel
from gazeway.sim.tracker import TRACKERS, TrackerModel

FORMAT_VERSION = 1
MAX_VEHICLES = 500
MAX_CURVATURE = 0.025  # 1/m
NARROWEST_LANE = 2.5  # m
WIDEST_LANE = 40.0  # m, as on a proving ground
MAX_NAMED = 500  # variables, actors or triggers


class Bend(Section):
    start: float = Field(ge=-1e6, le=1e7)  # m from where the ego starts
    length: float = Field(gt=0, le=1e7)
    curvature: float = Field(ge=-MAX_CURVATURE, le=MAX_CURVATURE)
    end_curvature: float | None = Field(default=None, ge=-MAX_CURVATURE, le=MAX_CURVATURE)
    transition: float = Field(default=50, ge=0)


class RoadSection(Section):
    lanes: int = Field(default=3, ge=1, le=MAX_LANES)
    lane_width: float = Field(default=3.6, ge=NARROWEST_LANE, le=WIDEST_LANE)
    side: Annotated[str, one_of("side", ("right", "left"))] = "right"
    curvature: float = Field(default=0.0005, ge=0, le=0.005)
    curvature_spread: float = Field(default=0, ge=0, le=2)
    reference_line: float | None = Field(default=None, ge=-200, le=200)
    bends: list[Bend] = Field(default=[], max_length=MAX_BENDS)

    @model_validator(mode="after")
    def _check_bends(self) -> Self:
        if any(later.start < earlier.start + earlier.length - 1e-6 for earlier, later in pairwise(self.bends)):
            raise UserError("Each of the bends must start after the one before it has ended.")
        return self


class TrafficSection(Section):
    vehicles: int = Field(default=0, ge=0, le=MAX_VEHICLES)
    speed: Value = "ego.speed"
    spread: float = Field(default=0.12, ge=0, le=0.5)
    use_lanes: list[Annotated[int, Field(ge=0, lt=MAX_LANES)]] | None = None


class EgoSection(Section):
    lane: Value = 0.0
    offset: Value = 0.0
    length: Value = KINDS[ObjectKind.CAR].length
    width: Value = KINDS[ObjectKind.CAR].width
    speed: Value = 28.0
    set_speed: Value = "ego.speed"
    automation: Word = "manual"
    side_task: Word = "none"
    overtakes: bool = False
    profile: Profile = Field(default=[])


class GazeSection(Section):
    interruptible: bool = True
    glances: Glances = Field(default=[])


class Actor(Section):
    kind: Annotated[str, one_of("kind", OBJECT_KINDS)] = "car"
    present: Value = 1.0
    may_overlap: bool = False
    length: Value | None = None
    width: Value | None = None
    lane: Value = "ego.lane"
    offset: Value = 0.0
    gap: Value | None = None
    x: Value | None = None
    speed: Value | None = None
    control: ControlName = "steady"
    headway: Value = USUAL_HEADWAY
    max_braking: Value = USUAL_MAX_BRAKING
    reaction_time: Value = USUAL_REACTION_TIME
    detectable: Value = 1.0
    visible_within: Value = SIGHT
    brake_lights: Value = 1.0
    profile: Profile = Field(default=[])

    @model_validator(mode="after")
    def _check_place(self) -> Self:
        if (self.gap is None) == (self.x is None):
            raise UserError("Give either gap (metres between bumpers) or x (between centres); negative is behind.")
        return self


class Trigger(Section):
    when: Value
    repeat: bool = False
    every_step: bool = False
    actions: list[Action] = Field(default=[], max_length=MAX_NAMED)


class Origin(Section):
    """The OpenSCENARIO file that a scenario was translated from. It is a record, and changes nothing."""

    file: str
    parameters: dict[str, bool | int | float | str]
    notes: list[str]  # what has no effect, or differs


# The sections whose defaults come from a named preset: the key that names it, and the presets.
PRESETS = {"driver": ("population", POPULATIONS), "tracker": ("kind", TRACKERS)}
DriverSection: Any = create_model(
    "DriverSection", __base__=Section, population=(str, "typical"), **fields_of(Parameters)
)
TrackerSection: Any = create_model("TrackerSection", __base__=Section, kind=(str, "lab"), **fields_of(TrackerModel))
AutomationSection: Any = create_model("AutomationSection", __base__=Section, **fields_of(AutomationModel))
CarSection: Any = create_model("CarSection", __base__=Section, **fields_of(CarModel))
SensorSection: Any = create_model("SensorSection", __base__=Section, **fields_of(SensorModel))


class Scenario(Section):
    """A checked scenario, as `load_scenario` returns it. docs/scenarios.md describes each key."""

    format: int = FORMAT_VERSION
    name: str = "scenario"
    description: str = ""
    duration: Value = 120.0
    drivers: int = Field(default=100, ge=1)
    trials: int = Field(default=1, ge=1, le=10_000)
    trigger_timing: Annotated[str, one_of("trigger_timing", ("after", "nearest"))] = "after"
    variables: dict[str, Value] = Field(default={}, max_length=MAX_NAMED)
    mechanisms: tuple[Any, ...] = ()
    limits: dict[str, tuple[float, float]] = Field(default={}, max_length=MAX_NAMED)
    road: RoadSection = RoadSection()
    traffic: TrafficSection = TrafficSection()
    ego: EgoSection = EgoSection()
    driver: DriverSection = DriverSection()
    gaze: GazeSection = GazeSection()
    tracker: TrackerSection = TrackerSection()
    automation: AutomationSection = AutomationSection()
    car: CarSection = CarSection()
    sensors: SensorSection = SensorSection()
    actors: dict[str, Actor] = Field(default={}, max_length=MAX_NAMED)
    triggers: dict[str, Trigger] = Field(default={}, max_length=MAX_NAMED)
    origin: Origin | None = None
    _translated_from: tuple[Path, dict[str, Any]] | None = None  # the file and the settings, to translate it anew

    @field_serializer("mechanisms", when_used="json")
    def _describe(self, mechanisms: tuple[Any, ...]) -> list[dict[str, Any]]:
        return [each.description() for each in mechanisms]

    @model_validator(mode="before")
    @classmethod
    def _apply_presets(cls, given: Any) -> Any:
        given = dict(given)
        for section, (key, presets) in PRESETS.items():
            if isinstance(chosen := given.get(section), Mapping) and key in chosen:
                check_choice(f"{section}.{key}", chosen[key], presets)
                given[section] = {**presets[chosen[key]], **chosen}
        return given
