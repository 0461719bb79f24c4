"""The actions of a trigger. Each is a function that compiles it, and its keyword arguments are the action's keys."""

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Self

from pydantic import model_validator

from gazeway.agents.state import SIDE_TASKS
from gazeway.core.errors import UserError, check_choice
from gazeway.core.time import STEP
from gazeway.data.sensors import AUTOMATION_MODES
from gazeway.scenarios.expressions import Expression
from gazeway.scenarios.fields import MAX_DURATION, ControlName, Mode, Section, Task, Value
from gazeway.scenarios.instructions import Effect
from gazeway.sim.cars import CONTROLS, TOP_SPEED, USUAL_ACCELERATION, Control
from gazeway.sim.traffic import CHANGE_DURATION

if TYPE_CHECKING:
    from gazeway.scenarios.compiler import Compiler

MAX_RATE = 12.0  # m/s²
ACTIONS: dict[str, Callable[..., None]] = {}


class Action(Section):
    """The keys of all actions, with their types."""

    do: str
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

    @property
    def arguments(self) -> dict[str, Expression]:
        return {key: value for key, value in self if value is not None and key != "do"}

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
def set_speed(script: "Compiler", actor: str, speed: Expression, rate: Expression = USUAL_ACCELERATION) -> None:
    script.apply(Effect.SET_DESIRED_SPEED, script.number("speed", speed, 0, TOP_SPEED), actor=actor)
    script.apply(Effect.SET_CONTROL, Control.STEADY, actor=actor)
    script.apply(Effect.SET_MAX_ACCELERATION, script.number("rate", rate, 0.01, MAX_RATE), actor=actor)


@action
def control(script: "Compiler", actor: str, control: str, speed: Expression | None = None) -> None:
    if speed is not None:
        script.apply(Effect.SET_DESIRED_SPEED, script.number("speed", speed, 0, TOP_SPEED), actor=actor)
    script.apply(Effect.SET_CONTROL, CONTROLS.index(control), actor=actor)
    script.apply(Effect.SET_MAX_ACCELERATION, USUAL_ACCELERATION, actor=actor)


@action
def change_lane(script: "Compiler", actor: str, lane: Expression, duration: Expression = CHANGE_DURATION) -> None:
    script.apply(Effect.CHANGE_LANE, script.lane(lane), script.number("duration", duration, 0.5, 60), actor=actor)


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
    script.apply(Effect.SET_AUTOMATION, AUTOMATION_MODES.index(mode))


@action
def side_task(script: "Compiler", task: str) -> None:
    script.apply(Effect.SET_SIDE_TASK, SIDE_TASKS.index(task))


@action
def set_(script: "Compiler", variable: str, value: Expression) -> None:
    script.push(script.number("value", value))
    script.store(variable)


@action
def end(script: "Compiler") -> None:
    script.apply(Effect.END)
