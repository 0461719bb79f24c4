"""Expressions, in a small part of Python's syntax, compiled to instructions. Nothing in them is run by Python."""

import ast
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeAlias

from gazeway.core.errors import UserError, check_choice
from gazeway.core.time import STEP
from gazeway.data.areas import GAZE_AREAS
from gazeway.scenarios.instructions import (
    BUILT_IN,
    DELAY_BITS,
    EGO_ONLY,
    MAX_CHOICES,
    MAX_NESTING,
    Binary,
    Observable,
    Opcode,
    Unary,
)

Expression: TypeAlias = float | str

_ARITHMETIC = {
    ast.Add: Binary.ADD,
    ast.Sub: Binary.SUBTRACT,
    ast.Mult: Binary.MULTIPLY,
    ast.Div: Binary.DIVIDE,
    ast.Mod: Binary.MODULO,
}
_UNARY = {
    "exponential": Unary.EXPONENTIAL,
    "shuffled": Unary.SHUFFLED,
    "floor": Unary.FLOOR,
    "abs": Unary.ABS,
    "sqrt": Unary.SQRT,
}
_BINARY = {
    "uniform": Binary.UNIFORM,
    "normal": Binary.NORMAL,
    "lognormal": Binary.LOGNORMAL,
    "min": Binary.MIN,
    "max": Binary.MAX,
}
_OF_AN_ACTOR = {"room": Unary.ROOM, "collides_within": Unary.COLLIDES_WITHIN}
_ARGUMENTS = dict.fromkeys([*_UNARY, "chance", "looking"], 1) | dict.fromkeys([*_BINARY, *_OF_AN_ACTOR], 2)

# The functions that remember earlier steps, as what they store at each. `now` and `second` are their arguments.
_REMEMBERING = {
    "rises": {"result": "now > (last if started else second)", "last": "now", "started": "true"},
    "falls": {"result": "now < (last if started else second)", "last": "now", "started": "true"},
    "lasted": {"since": "since if last else time", "result": "now and time - since >= second", "last": "now"},
    "delayed": {},
}
MAX_DELAY = 3600.0  # s, of all delayed conditions together


@dataclass
class Draft:
    """An `Instruction` being assembled."""

    code: Opcode
    operand: int = 0
    slot: int = 0
    arguments: int = 0
    number: float = 0.0
    limit: float = 0.0


class Argument(NamedTuple):
    """A number or an expression from a file, with its key and its limits."""

    key: str
    value: Expression
    low: float = -math.inf
    high: float = math.inf
    words: tuple[str, ...] = ()  # names that stand for their places in this list


def _remembering_calls(node: ast.AST) -> dict[str, ast.Call]:
    """Each once, and those inside another before it."""
    calls: dict[str, ast.Call] = {}
    for child in ast.iter_child_nodes(node):
        calls |= _remembering_calls(child)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in _REMEMBERING:
        calls[ast.dump(node)] = node
    return calls


def _delay_steps(seconds: ast.expr) -> int:
    if not (isinstance(seconds, ast.Constant) and isinstance(seconds.value, int | float)):
        raise UserError("The seconds of delayed must be a plain number, as in delayed(lead.gap < 20, 1.5).")
    return round(seconds.value / STEP)


class Assembler:
    """Collects instructions, and knows the names that an expression may use."""

    def __init__(self, actors: list[str], triggers: list[str]) -> None:
        self.rows: list[Draft] = []
        self.values = [*BUILT_IN, *(f"{name}.{part}" for name in triggers for part in ("count", "at", "held"))]
        self.messages: list[str] = []
        self.actors = actors
        self.triggers = triggers
        self.depth = 0  # no expression pushes more values than it has instructions
        self._nesting = 0
        self._ahead = 0.0  # s by which times and positions are read ahead
        self._memories: dict[tuple[str, str], str] = {}  # the prefix of each remembering call's values
        self._condition = ""  # the key of the condition that is being compiled
        self._delays = 0.0  # s
        self._words: tuple[str, ...] = ()

    def emit(
        self, code: Opcode, operand: int = 0, slot: int = 0, arguments: int = 0, number: float = 0, limit: float = 0
    ) -> Draft:
        self.rows.append(Draft(code, operand, slot, arguments, number, limit))
        return self.rows[-1]

    def constant(self, number: float) -> None:
        self.emit(Opcode.CONSTANT, number=number)

    def load(self, name: str) -> None:
        self.emit(Opcode.LOAD, self.values.index(name))

    def store(self, name: str) -> None:
        self.emit(Opcode.STORE, self.values.index(name))

    def slot(self, actor: object) -> int:
        check_choice("actor", actor, self.actors)
        return self.actors.index(str(actor))

    @contextmanager
    def if_true(self) -> Iterator[None]:
        """The instructions of the block run only if the popped value is true."""
        jump = self.emit(Opcode.JUMP_UNLESS)
        yield
        jump.operand = len(self.rows)

    def either(self, if_true: Callable[[], None], if_false: Callable[[], None]) -> None:
        with self.if_true():
            if_true()
            past_else = self.emit(Opcode.JUMP)
        if_false()
        past_else.operand = len(self.rows)

    def push_condition(self, condition: Argument, ahead: float) -> None:
        """It is worked out once in every step, so it may remember earlier ones."""
        self._condition = condition.key
        self._ahead = ahead
        self.push(condition)
        self._condition = ""
        self._ahead = 0.0

    def push(self, argument: Argument) -> None:
        """Its limits are checked now, or when it is worked out in a trial."""
        key, value, low, high, self._words = argument
        limits = f"among {', '.join(self._words)}" if self._words else f"from {low:g} to {high:g}"
        if value in self._words:
            return self.constant(self._words.index(str(value)))
        if not isinstance(value, str):
            if not low <= value <= high:
                raise UserError(f"{key} = {value:g} is not possible. Give a value {limits}.")
            return self.constant(value)
        first = len(self.rows)
        try:
            tree = ast.parse(value.strip(), mode="eval").body
            for call in _remembering_calls(tree).values() if self._condition else ():
                self._remember(call)  # first, since `and` and `or` skip what they do not need
            self._node(tree)
        except UserError as error:
            raise UserError(f"{key}: {error}") from None
        except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
            raise UserError(f"{key}: {value!r} is not an expression. Write one such as 'uniform(20, 30)'.") from None
        self.depth = max(self.depth, len(self.rows) - first)
        if math.isfinite(low):
            self.emit(Opcode.CHECK, len(self.messages), number=low, limit=high)
            self.messages.append(f"{key} = {value!r} must lie {limits}.")

    def _node(self, node: ast.expr) -> None:
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            raise UserError(f"It nests deeper than {MAX_NESTING}. Move a part into a variable.")
        match node:
            case ast.Constant(value=int() | float() as number):
                self.constant(float(number))
            case ast.Name(id="true" | "false" as word):
                self.constant(word == "true")
            case ast.Name(id=word) | ast.Constant(value=str() as word) if word in self._words:
                self.constant(self._words.index(word))
            case ast.Name(id="time"):
                self._time()
            case ast.Name(id=name) if "." in name:  # only `_remember` can write such a name
                self.load(name)
            case ast.Name(id=name):
                variables = [each for each in self.values if "." not in each]
                check_choice("name" if self._words else "variable", name, [*self._words, *variables])
                self.load(name)
            case ast.Attribute(value=ast.Name(id=owner), attr=part):
                self._attribute(owner, part)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                self._binary(Binary.SUBTRACT, ast.Constant(0), operand)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                self._branch(operand, ast.Constant(0), ast.Constant(1))
            case ast.BinOp(left=left, op=operator, right=right) if type(operator) in _ARITHMETIC:
                self._binary(_ARITHMETIC[type(operator)], left, right)
            case ast.BoolOp(op=operator, values=operands):
                self._chain(isinstance(operator, ast.And), operands)
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                self._branch(test, body, otherwise)
            case ast.Compare(left=left, ops=[operator], comparators=[right]):
                self._compare(operator, left, right)
            case ast.Call(func=ast.Name(id=name)) if name in _REMEMBERING:
                if not self._condition:
                    raise UserError(f"{name} remembers earlier steps, so only a trigger's `when` can use it.")
                self.load(f"{self._memories[self._condition, ast.dump(node)]}.result")
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                self._call(name, arguments)
            case _:
                raise UserError(f"{ast.unparse(node)!r} is not part of the scenario language; see docs/scenarios.md.")
        self._nesting -= 1

    def _time(self) -> None:
        self.load("time")
        if self._ahead:
            self.constant(self._ahead)
            self.emit(Opcode.BINARY, Binary.ADD)

    def _chain(self, is_and: bool, operands: list[ast.expr]) -> None:
        first, *rest = operands
        if not rest:
            return self._node(first)
        self._node(first)
        others = partial(self._chain, is_and, rest)
        self.either(*((others, partial(self.constant, 0)) if is_and else (partial(self.constant, 1), others)))

    def _remember(self, call: ast.Call) -> None:
        """Bring a call's stored result up to date."""
        name = ast.unparse(call.func)
        if call.keywords or len(call.args) not in ((1, 2) if name in ("rises", "falls") else (2,)):
            raise UserError(f"{name} takes 2 argument(s), not {len(call.args)}.")
        now, second = [*call.args, ast.Constant(math.nan)][:2]
        steps = _delay_steps(second) if name == "delayed" else 0
        key = self._condition, ast.dump(call)
        if key not in self._memories:
            self._delays += steps * STEP
            if self._delays > MAX_DELAY:
                raise UserError(f"The delays of all conditions may add up to {MAX_DELAY:g} s.")
            prefix = self._memories[key] = f"memory {len(self._memories)}"
            words = map(str, range(math.ceil(steps / DELAY_BITS)))
            self.values += [f"{prefix}.{part}" for part in {"now": "", "second": "", "result": ""} | _REMEMBERING[name]]
            self.values += [f"{prefix}.{word}" for word in words]
        prefix = self._memories[key]
        self._node(now)
        if steps:
            self.emit(Opcode.DELAY, self.values.index(f"{prefix}.0"), arguments=steps)
        if name == "delayed":
            return self.store(f"{prefix}.result")
        self.store(f"{prefix}.now")
        self._node(second)
        self.store(f"{prefix}.second")
        for part, formula in _REMEMBERING[name].items():
            tree = ast.parse(formula, mode="eval").body
            for each in ast.walk(tree):
                if isinstance(each, ast.Name) and each.id not in ("time", "true"):
                    each.id = f"{prefix}.{each.id}"
            self._node(tree)
            self.store(f"{prefix}.{part}")

    def _binary(self, operation: Binary, left: ast.expr, right: ast.expr) -> None:
        self._node(left)
        self._node(right)
        self.emit(Opcode.BINARY, operation)

    def _branch(self, test: ast.expr, body: ast.expr, otherwise: ast.expr) -> None:
        self._node(test)
        self.either(partial(self._node, body), partial(self._node, otherwise))

    def _compare(self, operator: ast.cmpop, left: ast.expr, right: ast.expr) -> None:
        match operator:
            case ast.Lt() | ast.LtE():
                self._binary(Binary.LESS if isinstance(operator, ast.Lt) else Binary.LESS_OR_EQUAL, left, right)
            case ast.Gt() | ast.GtE():
                self._binary(Binary.LESS if isinstance(operator, ast.Gt) else Binary.LESS_OR_EQUAL, right, left)
            case ast.Eq():
                self._binary(Binary.EQUAL, left, right)
            case ast.NotEq():
                self._node(ast.UnaryOp(ast.Not(), ast.Compare(left, [ast.Eq()], [right])))
            case _:
                raise UserError("Compare with <, <=, >, >=, == or !=.")

    def _attribute(self, owner: str, part: str) -> None:
        check_choice("actor or trigger", owner, self.actors + self.triggers)
        if owner in self.actors:
            known = [each.name.lower() for each in Observable if owner == "ego" or each not in EGO_ONLY]
            check_choice(f"property of {owner}", part, known)
            self.emit(Opcode.OBSERVE, Observable[part.upper()], self.slot(owner), number=self._ahead)
            return None
        check_choice(f"property of {owner}", part, ("since", "count"))
        if part == "count":
            return self.load(f"{owner}.count")
        self._time()
        self.load(f"{owner}.at")
        self.emit(Opcode.BINARY, Binary.SUBTRACT)

    def _call(self, name: str, arguments: list[ast.expr]) -> None:
        check_choice("function", name, [*_ARGUMENTS, *_REMEMBERING, "choice"])
        count = _ARGUMENTS.get(name)
        if len(arguments) != count and not (count is None and 1 <= len(arguments) <= MAX_CHOICES):
            raise UserError(f"{name} takes {count or f'1 to {MAX_CHOICES}'} argument(s), not {len(arguments)}.")
        if name in _BINARY:
            self._binary(_BINARY[name], *arguments)
        elif name == "chance":
            lot = ast.Call(ast.Name("uniform"), [ast.Constant(0), ast.Constant(1)], [])
            self._binary(Binary.LESS, lot, arguments[0])
        elif name == "looking":
            area = ast.unparse(arguments[0]).strip("'")
            check_choice("gaze area", area, GAZE_AREAS)
            self.emit(Opcode.OBSERVE, Observable.GAZE_AREA)
            self.constant(GAZE_AREAS.index(area))
            self.emit(Opcode.BINARY, Binary.EQUAL)
        elif name in _OF_AN_ACTOR:
            self._node(arguments[1])
            self.emit(Opcode.UNARY, _OF_AN_ACTOR[name], self.slot(ast.unparse(arguments[0])))
        elif name == "choice":
            for argument in arguments:
                self._node(argument)
            self.emit(Opcode.CHOOSE, arguments=len(arguments))
        else:
            self._node(arguments[0])
            self.emit(Opcode.UNARY, _UNARY[name])
