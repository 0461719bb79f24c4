"""The actions of a trigger. Each is a function that compiles it, and its keyword arguments are the action's keys."""

import inspect
import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import model_validator

from gazeway.agents.state import SCENARIO_TASKS
from gazeway.core.errors import UserError, check_choice
from gazeway.core.time import STEP
from gazeway.data.areas import GAZE_AREAS
from gazeway.scenarios.expressions import Argument, Expression
from gazeway.scenarios.fields import MAX_DURATION, ControlName, Section, Value, Word, one_of
from gazeway.scenarios.instructions import SIDES, Effect, Pace
from gazeway.sim.automation import SCENARIO_MODES
from gazeway.sim.cars import CONTROLS, TOP_SPEED, USUAL_ACCELERATION, Control
from gazeway.sim.sideways import CHANGE_DURATION, SHAPES

if TYPE_CHECKING:
    from gazeway.scenarios.compiler import Compiler

MAX_RATE = 12.0  # m/s²
MAX_SCRIPTED_RATE = 100.0  # m/s²
MAX_OFFSET = 40.0  # m
FARTHEST = 10_000.0  # m from the ego at which an actor may be placed
PACES = {  # the limits of each
    Pace.DURATION: (STEP / 2, 600),  # s
    Pace.DISTANCE: (0.1, FARTHEST),  # m
    Pace.LATERAL_SPEED: (0.01, 10),  # m/s
    Pace.LATERAL_ACCELERATION: (0.001, MAX_SCRIPTED_RATE),  # m/s²
}
ShapeName = Annotated[str, one_of("shape", SHAPES)]
ACTIONS: dict[str, Callable[..., None]] = {}


class Action(Section):
    """The keys of all actions, with their types."""

    do: str
    only_if: Value | None = None
    actor: str | None = None
    speed: Value | None = None
    rate: Value | None = None
    lane: Value | None = None
    duration: Value | None = None
    control: ControlName | None = None
    mode: Word | None = None
    task: Word | None = None
    area: Word | None = None
    side: Word | None = None
    offset: Value | None = None
    lateral_speed: Value | None = None
    lateral_acceleration: Value | None = None
    distance: Value | None = None
    along_path: Value | None = None
    x: Value | None = None
    shape: ShapeName | None = None
    indicates: Value | None = None
    time_to_line: Value | None = None
    variable: str | None = None
    value: Value | None = None

    @property
    def arguments(self) -> dict[str, Expression]:
        return {key: value for key, value in self if value is not None and key not in ("do", "only_if")}

    @model_validator(mode="after")
    def _check_arguments(self) -> Self:
        check_choice("action", self.do, ACTIONS)
        keys = _keys(ACTIONS[self.do])
        for key in self.arguments:
            check_choice(f"key for {self.do}", key, keys)
        if missing := [key for key, is_required in keys.items() if is_required and key not in self.arguments]:
            raise UserError(f"The action {self.do} needs {' and '.join(missing)}.")
        return self


def _keys(function: Callable[..., None]) -> dict[str, bool]:
    """Whether each key is required."""
    _, *parameters = inspect.signature(function).parameters.values()
    return {parameter.name: parameter.default is parameter.empty for parameter in parameters}


def action(function: Callable[..., None]) -> Callable[..., None]:
    """Add the action that `function` is named after."""
    if undeclared := set(_keys(function)) - set(Action.model_fields):
        raise TypeError(f"Declare the keys {sorted(undeclared)} of {function.__name__} in Action.")
    ACTIONS[function.__name__.removesuffix("_")] = function
    return function


@action
def place(script: "Compiler", actor: str) -> None:
    script.place(actor)


@action
def remove(script: "Compiler", actor: str) -> None:
    script.apply(Effect.REMOVE, actor=actor)


@action
def set_speed(
    script: "Compiler",
    actor: str,
    speed: Expression,
    rate: Expression | None = None,
    duration: Expression | None = None,
    shape: str = "linear",
) -> None:
    if rate is None and duration is None:
        rate = USUAL_ACCELERATION
    target = script.number("speed", speed, 0, TOP_SPEED)
    peak = math.nan if rate is None else script.number("rate", rate, 0, MAX_SCRIPTED_RATE)
    if actor != "ego" and duration is None and shape == "linear":
        script.apply(Effect.SET_DESIRED_SPEED, target, actor=actor)
        script.apply(Effect.SET_CONTROL, Control.STEADY, actor=actor)
        script.apply(Effect.SET_MAX_ACCELERATION, peak, actor=actor)
    else:
        seconds = script.number("duration", duration or 0.0, 0, MAX_DURATION)
        script.apply(Effect.CHANGE_SPEED, target, seconds, peak, SHAPES.index(shape), actor=actor)


@action
def control(script: "Compiler", actor: str, control: str, speed: Expression | None = None) -> None:
    if speed is not None:
        script.apply(Effect.SET_DESIRED_SPEED, script.number("speed", speed, 0, TOP_SPEED), actor=actor)
    script.apply(Effect.SET_CONTROL, CONTROLS.index(control), actor=actor)
    script.apply(Effect.SET_MAX_ACCELERATION, USUAL_ACCELERATION, actor=actor)


@action
def change_lane(
    script: "Compiler",
    actor: str,
    lane: Expression,
    offset: Expression = 0.0,
    duration: Expression | None = None,
    distance: Expression | None = None,
    lateral_speed: Expression | None = None,
    lateral_acceleration: Expression | None = None,
    shape: str = "cubic",
    along_path: Expression = 0.0,
    indicates: Expression = 1.0,
) -> None:
    motion = _motion(script, offset, (duration, distance, lateral_speed, lateral_acceleration), shape, along_path)
    indicating = script.number("indicates", indicates, 0, 1)
    script.apply(Effect.MOVE_SIDEWAYS, script.lane(lane), *motion, indicating, actor=actor)


@action
def set_offset(
    script: "Compiler",
    actor: str,
    offset: Expression,
    duration: Expression | None = None,
    distance: Expression | None = None,
    lateral_speed: Expression | None = None,
    lateral_acceleration: Expression | None = None,
    shape: str = "cubic",
    along_path: Expression = 0.0,
) -> None:
    motion = _motion(script, offset, (duration, distance, lateral_speed, lateral_acceleration), shape, along_path)
    script.apply(Effect.MOVE_SIDEWAYS, math.nan, *motion, False, actor=actor)


def _motion(
    script: "Compiler", offset: Expression, amounts: Sequence[Expression | None], shape: str, along_path: Expression
) -> list[Argument | float]:
    """`amounts` are in the order of `PACES`."""
    given = [(pace, amount) for pace, amount in zip(PACES, amounts, strict=True) if amount is not None]
    if len(given) > 1:
        raise UserError(f"{script.table}: Give either {' or '.join(pace.name.lower() for pace, _ in given)}.")
    pace, amount = given[0] if given else (Pace.DURATION, CHANGE_DURATION)
    if pace == Pace.LATERAL_ACCELERATION and shape == "linear":
        raise UserError(f"{script.table}: A linear motion has no lateral_acceleration. Give its lateral_speed.")
    return [
        script.number("offset", offset, -MAX_OFFSET, MAX_OFFSET),
        pace,
        script.number(pace.name.lower(), amount, *PACES[pace]),
        SHAPES.index(shape),
        script.number("along_path", along_path, 0, 1),
    ]


@action
def jump(
    script: "Compiler",
    actor: str,
    x: Expression | None = None,
    lane: Expression | None = None,
    offset: Expression | None = None,
) -> None:
    if lane is not None and offset is None:
        offset = 0.0
    if x is None and offset is None:
        raise UserError(f"{script.table}: Give x, lane or offset.")
    script.apply(
        Effect.JUMP,
        math.nan if x is None else script.number("x", x, -FARTHEST, FARTHEST),
        math.nan if lane is None else script.lane(lane),
        math.nan if offset is None else script.number("offset", offset, -MAX_OFFSET, MAX_OFFSET),
        actor=actor,
    )


@action
def traffic_speed(script: "Compiler", speed: Expression) -> None:
    script.apply(Effect.SET_FLOW_SPEED, script.number("speed", speed, 0, TOP_SPEED))


@action
def hazard(script: "Compiler", duration: Expression) -> None:
    script.apply(Effect.BEGIN_HAZARD, script.number("duration", duration, STEP, MAX_DURATION))


@action
def request_takeover(script: "Compiler") -> None:
    script.apply(Effect.REQUEST_TAKEOVER)


@action
def automation(script: "Compiler", mode: str) -> None:
    script.apply(Effect.SET_AUTOMATION, script.word("mode", mode, SCENARIO_MODES))


@action
def side_task(script: "Compiler", task: str) -> None:
    script.apply(Effect.SET_SIDE_TASK, script.word("task", task, SCENARIO_TASKS))


@action
def keep_offset(script: "Compiler", offset: Expression) -> None:
    quarter_lane = script.scenario.road.lane_width / 4
    script.apply(Effect.KEEP_OFFSET, script.number("offset", offset, -quarter_lane, quarter_lane))


@action
def drift(script: "Compiler", time_to_line: Expression, side: str = "choice(left, right)") -> None:
    script.apply(Effect.DRIFT, script.number("time_to_line", time_to_line, 0.5, 60), script.word("side", side, SIDES))


@action
def glance(script: "Compiler", area: str, duration: Expression) -> None:
    seconds = script.number("duration", duration, 0, MAX_DURATION)
    script.apply(Effect.GLANCE, script.word("area", area, GAZE_AREAS), seconds)


@action
def set_(script: "Compiler", variable: str, value: Expression) -> None:
    script.push(script.number("value", value))
    script.store(variable)


@action
def end(script: "Compiler") -> None:
    script.apply(Effect.END)
