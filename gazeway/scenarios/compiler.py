"""A scenario as instructions: those that set a trial up, and those that run its triggers at every step."""

import keyword
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import numpy as np

from gazeway.agents.state import SCENARIO_TASKS
from gazeway.core.errors import UserError, check_choice
from gazeway.core.time import STEP
from gazeway.data.objects import KINDS, OBJECT_KINDS, ObjectKind
from gazeway.data.schemas import COLUMNS
from gazeway.scenarios.actions import ACTIONS, FARTHEST, MAX_OFFSET, MAX_RATE, Action
from gazeway.scenarios.expressions import Argument, Assembler, Expression
from gazeway.scenarios.fields import MAX_DURATION
from gazeway.scenarios.instructions import BUILT_IN, Effect, Instruction, Opcode, Script
from gazeway.scenarios.schema import Scenario, Trigger
from gazeway.sim.automation import SCENARIO_MODES
from gazeway.sim.cars import CONTROLS, TOP_SPEED, Control
from gazeway.sim.events import EVENTS
from gazeway.sim.scene import SIGHT

LONGEST = 100_000.0  # m
WIDEST = 50.0  # m
RESERVED_NAMES = ("ego", "true", "false", "split", *BUILT_IN)


def compile_script(scenario: Scenario) -> Script:
    """Check a scenario's names and expressions, and turn it into instructions."""
    _check_names(scenario)
    compiler = Compiler(scenario)
    compiler.set_up()
    if scenario.trigger_timing == "after":  # otherwise the triggers are also tested at the start
        compiler.emit(Opcode.STOP)
    each_step = len(compiler.rows)
    for name, trigger in scenario.triggers.items():
        compiler.trigger(name, trigger)
    compiler.emit(Opcode.STOP)
    instructions = np.array([tuple(vars(row).values()) for row in compiler.rows], Instruction.dtype)
    depth = compiler.depth + int(instructions["arguments"].max()) + 1  # an effect's earlier arguments lie beneath
    events = (*EVENTS, *scenario.triggers)
    return Script(instructions, each_step, depth, tuple(compiler.values), tuple(compiler.messages), events)


def _check_names(scenario: Scenario) -> None:
    for name in (*scenario.variables, *scenario.actors, *scenario.triggers):
        if not name.isidentifier() or keyword.iskeyword(name) or name in RESERVED_NAMES:
            reserved = ", ".join(RESERVED_NAMES)
            raise UserError(f"{name!r} cannot be a name. Use letters, digits and _, and none of {reserved}.")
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


class Compiler(Assembler):
    """Compiles the tables of a scenario. The functions in `actions` call it."""

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(["ego", *scenario.actors], list(scenario.triggers))
        self.scenario = scenario
        self.table = ""

    @contextmanager
    def within(self, table: str) -> Iterator[None]:
        """Messages name the keys of the block as those of `table`."""
        outer = self.table
        self.table = table
        yield
        self.table = outer

    def number(self, key: str, value: Expression, low: float = -math.inf, high: float = math.inf) -> Argument:
        return Argument(f"{self.table}.{key}".lstrip("."), value, low, high)

    def word(self, key: str, value: str, words: tuple[str, ...]) -> Argument:
        return self.number(key, value, 0, len(words) - 1)._replace(words=words)

    def lane(self, lane: Expression, shoulders: bool = True) -> Argument:
        if isinstance(lane, float) and not lane.is_integer():
            raise UserError(
                f"{self.table}.lane = {lane:g} is not possible. Give a whole number; 0 is the lane by the kerb."
            )
        return self.number("lane", lane, -shoulders, self.scenario.road.lanes - 1 + shoulders)

    def apply(self, effect: Effect, *arguments: Argument | float, actor: str = "ego") -> None:
        for argument in arguments:
            if isinstance(argument, Argument):
                self.push(argument)
            else:
                self.constant(argument)
        self.emit(Opcode.APPLY, effect, self.slot(actor), len(arguments))

    def set_up(self) -> None:
        scenario = self.scenario
        for name in scenario.triggers:
            self.constant(math.nan)
            self.store(f"{name}.at")
        for name, value in scenario.variables.items():
            self.push(self.number(f"variables.{name}", value, *scenario.limits.get(name, ())))
            self.values.append(name)
            self.store(name)
        self.apply(Effect.SET_DURATION, self.number("duration", scenario.duration, 2 * STEP, MAX_DURATION))
        with self.within("ego"):
            self._place_ego()
        self.apply(Effect.SET_FLOW_SPEED, self.number("traffic.speed", scenario.traffic.speed, 0, TOP_SPEED))
        for name, actor in scenario.actors.items():
            self.push(self.number(f"actors.{name}.present", actor.present))
            with self.if_true():
                self.place(name)

    def _place_ego(self) -> None:
        ego = self.scenario.ego
        speed = self.number("speed", ego.profile[0][1] if ego.profile else ego.speed, 0, TOP_SPEED)
        size = (
            self.number("length", ego.length, 1, 30),
            self.number("width", ego.width, 0.4, self.scenario.road.lane_width),
        )
        half_lane = self.scenario.road.lane_width / 2
        across = self.lane(ego.lane, shoulders=False), self.number("offset", ego.offset, -half_lane, half_lane)
        self.apply(Effect.PLACE, ObjectKind.CAR, *size, 0, False, *across, speed, False)
        self.apply(Effect.SET_CONTROL, Control.PROFILE if ego.profile else Control.STEADY)
        self.apply(Effect.SET_AUTOMATION, self.word("automation", ego.automation, SCENARIO_MODES))
        self.apply(Effect.SET_CRUISE_SPEED, self.number("set_speed", ego.set_speed, 0, TOP_SPEED))
        self.apply(Effect.SET_SIDE_TASK, self.word("side_task", ego.side_task, SCENARIO_TASKS))

    def place(self, name: str) -> None:
        actor = self.scenario.actors[name]
        kind = ObjectKind(OBJECT_KINDS.index(actor.kind))
        usual = KINDS[kind]
        usual_speed = actor.profile[0][1] if actor.profile else "ego.speed" if usual.is_vehicle else 0.0
        distance = "x" if actor.gap is None else "gap"
        with self.within(f"actors.{name}"):
            self.apply(
                Effect.PLACE,
                kind,
                self.number("length", usual.length if actor.length is None else actor.length, 0.1, LONGEST),
                self.number("width", usual.width if actor.width is None else actor.width, 0.1, WIDEST),
                self.number(distance, getattr(actor, distance), -FARTHEST, FARTHEST),
                distance == "gap",
                self.lane(actor.lane),
                self.number("offset", actor.offset, -MAX_OFFSET, MAX_OFFSET),
                self.number("speed", usual_speed if actor.speed is None else actor.speed, 0, TOP_SPEED),
                actor.may_overlap,
                actor=name,
            )
            control = Control.PROFILE if actor.profile else CONTROLS.index(actor.control)
            self.apply(Effect.SET_CONTROL, control, actor=name)
            for effect, key, low, high in (
                (Effect.SET_HEADWAY, "headway", 0.1, 20),
                (Effect.SET_MAX_BRAKING, "max_braking", 0, MAX_RATE),
                (Effect.SET_REACTION_TIME, "reaction_time", 0, 20),
                (Effect.SET_DETECTABLE, "detectable", 0, 1),
                (Effect.SET_VISIBLE_WITHIN, "visible_within", 0, SIGHT),
                (Effect.SET_BRAKE_LIGHTS, "brake_lights", 0, 1),
            ):
                self.apply(effect, self.number(key, getattr(actor, key), low, high), actor=name)

    def trigger(self, name: str, trigger: Trigger) -> None:
        """`held` is true once it has fired, until a repeating trigger's condition is false again."""
        condition = Argument(f"triggers.{name}.when", trigger.when)
        ahead = STEP / 2 if self.scenario.trigger_timing == "nearest" else 0.0

        def fire() -> None:
            self.constant(not trigger.every_step)
            self.store(f"{name}.held")
            self.load("time")
            self.store(f"{name}.at")
            self.push(Argument(name, f"{name}.count + 1"))
            self.store(f"{name}.count")
            if not name.startswith("_"):
                self.apply(Effect.LOG_EVENT, len(EVENTS) + self.triggers.index(name))
            for number, action in enumerate(trigger.actions):
                self._action(f"triggers.{name}.actions.{number}", action)

        def if_due() -> None:
            self.push_condition(condition, ahead)
            with self.if_true():
                fire()

        def rearm() -> None:
            if trigger.repeat:
                self.push_condition(condition, ahead)
                self.store(f"{name}.held")

        self.load(f"{name}.held")
        self.either(rearm, if_due)

    def _action(self, table: str, action: Action) -> None:
        if action.actor is not None and (action.actor, action.do) != ("ego", "set_speed"):
            check_choice(f"actor in {table}:", action.actor, self.scenario.actors)
        if action.variable is not None:
            check_choice(f"variable in {table}:", action.variable, self.scenario.variables)
        with self.within(table):
            if action.only_if is not None:
                self.push(self.number("only_if", action.only_if))
            with nullcontext() if action.only_if is None else self.if_true():
                ACTIONS[action.do](self, **action.arguments)
