"""A scenario as instructions: those that set a trial up, and those that run its triggers at every step."""

import keyword
import math
from collections import Counter

import numpy as np

from gazeway.agents.state import SIDE_TASKS
from gazeway.core.errors import UserError, check_choice
from gazeway.core.time import STEP
from gazeway.data.objects import OBJECT_KINDS, OBJECT_SIZES, ObjectKind
from gazeway.data.schemas import COLUMNS
from gazeway.data.sensors import AUTOMATION_MODES
from gazeway.scenarios import instructions as op
from gazeway.scenarios.expressions import Assembler
from gazeway.scenarios.schema import MAX_DURATION, Action, Scenario, Trigger
from gazeway.sim.cars import CONTROLS, EGO, TOP_SPEED, Control
from gazeway.sim.events import EVENTS

FARTHEST = 10_000.0  # m from the ego at which an actor may be placed
_TAKEN = ("ego", "true", "false", "split", *op.BUILT_IN)


def compile_script(scenario: Scenario) -> op.Script:
    _check_names(scenario)
    compiler = _Compiler(scenario)
    compiler.set_up()
    compiler.emit(op.STOP)
    each_step = len(compiler.rows)
    for name, trigger in scenario.triggers.items():
        compiler.trigger(name, trigger)
    compiler.emit(op.STOP)
    instructions = np.array([tuple(row) for row in compiler.rows], op.Instruction.dtype)
    events, depth = (*EVENTS, *scenario.triggers), compiler.depth + 4  # an action's earlier arguments lie beneath
    return op.Script(instructions, each_step, depth, tuple(compiler.values), tuple(compiler.messages), events)


def _check_names(scenario: Scenario) -> None:
    for name in (*scenario.variables, *scenario.actors, *scenario.triggers):
        if not name.isidentifier() or keyword.iskeyword(name) or name in _TAKEN:
            raise UserError(f"{name!r} cannot be a name. Use letters, digits and _, and none of {', '.join(_TAKEN)}.")
    for name, count in Counter([*scenario.actors, *scenario.triggers]).items():
        if count > 1:
            raise UserError(f"{name!r} names both an actor and a trigger. Rename one.")
    for section, taken, what in (("variables", COLUMNS["trials"], "a column"), ("triggers", EVENTS, "an event")):
        if clashes := [name for name in getattr(scenario, section) if name in taken]:
            raise UserError(f"{section}.{clashes[0]} has the name of {what} that Gazeway writes itself. Rename it.")
    for name in scenario.limits:
        check_choice("variable in limits:", name, scenario.variables)
    lanes = scenario.traffic.use_lanes
    if lanes is not None and not any(lane < scenario.road.lanes for lane in lanes) and scenario.traffic.vehicles:
        raise UserError(f"traffic.use_lanes = {lanes} names none of the road's {scenario.road.lanes} lanes, from 0.")


class _Compiler(Assembler):
    def __init__(self, scenario: Scenario) -> None:
        super().__init__(["ego", *scenario.actors], list(scenario.triggers))
        self.scenario = scenario

    def apply(self, effect: int, number: float, slot: int = EGO) -> None:
        self.constant(number)
        self.emit(op.APPLY, effect, slot)

    def apply_value(self, effect: int, key: str, value: float | str, low: float, high: float, slot: int = EGO) -> None:
        self.value(key, value, low, high)
        self.emit(op.APPLY, effect, slot)

    def lane(self, key: str, lane: float | str, shoulder: int) -> None:
        if isinstance(lane, float) and not lane.is_integer():
            raise UserError(f"{key} = {lane:g} is not possible. Give a whole number; 0 is the lane by the kerb.")
        self.value(key, lane, -shoulder, self.scenario.road.lanes - 1 + shoulder)

    def set_up(self) -> None:
        scenario = self.scenario
        ego = self.scenario.ego
        for name in scenario.triggers:
            self.constant(math.nan)
            self.store(f"{name}.at")
        for name, value in scenario.variables.items():
            self.value(f"variables.{name}", value, *scenario.limits.get(name, ()))
            self.values.append(name)
            self.store(name)
        self.apply_value(op.SET_DURATION, "duration", scenario.duration, 2 * STEP, MAX_DURATION)
        self.constant(0)
        self.lane("ego.lane", ego.lane, shoulder=0)
        self.value("ego.speed", ego.profile[0][1] if ego.profile else ego.speed, 0, TOP_SPEED)
        self.emit(op.PLACE, ObjectKind.CAR, EGO)
        self.apply(op.SET_CONTROL, Control.PROFILE if ego.profile else Control.STEADY)
        self.apply_value(op.SET_CRUISE_SPEED, "ego.set_speed", ego.set_speed, 0, TOP_SPEED)
        self.apply(op.SET_AUTOMATION, AUTOMATION_MODES.index(ego.automation))
        self.apply(op.SET_SIDE_TASK, SIDE_TASKS.index(ego.side_task))
        self.apply_value(op.SET_FLOW_SPEED, "traffic.speed", scenario.traffic.speed, 0, TOP_SPEED)
        for name, actor in scenario.actors.items():
            self.value(f"actors.{name}.present", actor.present)
            with self.skipping():
                self.place(name)

    def place(self, name: str) -> None:
        actor = self.scenario.actors[name]
        key = f"actors.{name}"
        slot = self.slot(name)
        kind = OBJECT_KINDS.index(actor.kind)
        if actor.x is not None:
            self.value(f"{key}.x", actor.x, -FARTHEST, FARTHEST)
        elif actor.gap is not None:
            self.value(f"{key}.gap", actor.gap, -FARTHEST, FARTHEST)
            self.emit(op.BEYOND, number=(OBJECT_SIZES[kind][0] + OBJECT_SIZES[ObjectKind.CAR][0]) / 2)
        self.lane(f"{key}.lane", actor.lane, shoulder=1)
        usual_speed = 0.0 if kind >= ObjectKind.OBSTACLE else "ego.speed"
        self.value(f"{key}.speed", usual_speed if actor.speed is None else actor.speed, 0, TOP_SPEED)
        self.emit(op.PLACE, kind, slot)
        self.apply(op.SET_CONTROL, Control.PROFILE if actor.profile else CONTROLS.index(actor.control), slot)
        self.apply_value(op.SET_HEADWAY, f"{key}.headway", actor.headway, 0.1, 20, slot)
        self.apply_value(op.SET_MAX_BRAKING, f"{key}.max_braking", actor.max_braking, 0, 12, slot)
        self.apply_value(op.SET_DETECTABLE, f"{key}.detectable", actor.detectable, 0, 1, slot)
        self.apply_value(op.SET_BRAKE_LIGHTS, f"{key}.brake_lights", actor.brake_lights, 0, 1, slot)

    def trigger(self, name: str, trigger: Trigger) -> None:
        """`held` is true once it has fired, until a repeating trigger's condition is false again."""

        def fire() -> None:
            self.constant(1)
            self.store(f"{name}.held")
            self.load("time")
            self.store(f"{name}.at")
            self.value(name, f"{name}.count + 1")
            self.store(f"{name}.count")
            if not name.startswith("_"):
                self.apply(op.LOG_EVENT, len(EVENTS) + self.triggers.index(name))
            for number, action in enumerate(trigger.actions):
                self.action(f"triggers.{name}.actions.{number}", action)

        def if_due() -> None:
            self.value(f"triggers.{name}.when", trigger.when)
            with self.skipping():
                fire()

        def rearm() -> None:
            if trigger.repeat:
                self.value(f"triggers.{name}.when", trigger.when)
                self.store(f"{name}.held")

        self.load(f"{name}.held")
        self.either(rearm, if_due)

    def action(self, key: str, action: Action) -> None:
        given = {name: value for name, value in action if value is not None}
        for name, known in (("actor", self.scenario.actors), ("variable", self.scenario.variables)):
            if name in given:
                check_choice(f"{name} in {key}:", given[name], known)
        slot = self.slot(given.get("actor", "ego"))
        if "speed" in given:
            effect = op.SET_FLOW_SPEED if action.do == "traffic_speed" else op.SET_DESIRED_SPEED
            self.apply_value(effect, f"{key}.speed", given["speed"], 0, TOP_SPEED, slot)
        match action.do:
            case "place":
                self.place(given["actor"])
            case "remove":
                self.apply(op.REMOVE, 0, slot)
            case "set_speed":
                self.apply(op.SET_CONTROL, Control.STEADY, slot)
                self.apply_value(op.SET_RATE, f"{key}.rate", given.get("rate", 1.5), 0.01, 12, slot)
            case "control":
                self.apply(op.SET_CONTROL, CONTROLS.index(given["control"]), slot)
                self.apply(op.SET_RATE, 1.5, slot)
            case "change_lane":
                self.lane(f"{key}.lane", given["lane"], shoulder=1)
                self.value(f"{key}.duration", given.get("duration", 4.0), 0.5, 60)
                self.emit(op.CHANGE_LANE, slot=slot)
            case "hazard":
                self.apply_value(op.BEGIN_HAZARD, f"{key}.duration", given["duration"], STEP, MAX_DURATION)
            case "request_takeover":
                self.apply(op.REQUEST_TAKEOVER, 0)
            case "automation":
                self.apply(op.SET_AUTOMATION, AUTOMATION_MODES.index(given["mode"]))
            case "side_task":
                self.apply(op.SET_SIDE_TASK, SIDE_TASKS.index(given["task"]))
            case "set":
                self.value(f"{key}.value", given["value"])
                self.store(given["variable"])
            case "end":
                self.apply(op.END, 0)
