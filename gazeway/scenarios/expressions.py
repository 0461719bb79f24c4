"""Expressions, in a small part of Python's syntax, compiled to instructions. Nothing in them is run by Python."""

import ast
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from gazeway.core.errors import UserError, check_choice
from gazeway.scenarios import instructions as op

_ARITHMETIC = {ast.Add: op.ADD, ast.Sub: op.SUBTRACT, ast.Mult: op.MULTIPLY, ast.Div: op.DIVIDE, ast.Mod: op.MODULO}
_FUNCTIONS = {  # the instruction and its number of arguments; the last three are compiled in their own way
    "uniform": (op.UNIFORM, 2),
    "normal": (op.NORMAL, 2),
    "exponential": (op.EXPONENTIAL, 1),
    "shuffled": (op.SHUFFLED, 1),
    "min": (op.MIN, 2),
    "max": (op.MAX, 2),
    "floor": (op.FLOOR, 1),
    "abs": (op.ABS, 1),
    "chance": (op.LESS, 1),
    "choice": (op.CHOOSE, None),
    "room": (op.ROOM, 2),
}
_EGO_ONLY = ("braked", "automated")


class Assembler:
    """Collects instructions, and knows the names that an expression may use."""

    def __init__(self, actors: list[str], triggers: list[str]) -> None:
        self.rows: list[list[float]] = []
        self.values = [*op.BUILT_IN, *(f"{name}.{part}" for name in triggers for part in ("count", "at", "held"))]
        self.messages: list[str] = []
        self.actors = actors
        self.triggers = triggers
        self.depth = 0  # no expression pushes more values than it has instructions
        self._nesting = 0

    def emit(self, code: int, operand: int = 0, slot: int = 0, number: float = 0.0, limit: float = 0.0) -> None:
        self.rows.append([code, slot, operand, number, limit])

    def constant(self, number: float) -> None:
        self.emit(op.CONSTANT, number=number)

    def load(self, name: str) -> None:
        self.emit(op.LOAD, self.values.index(name))

    def store(self, name: str) -> None:
        self.emit(op.STORE, self.values.index(name))

    def slot(self, actor: object) -> int:
        check_choice("actor", actor, self.actors)
        return self.actors.index(str(actor))

    @contextmanager
    def skipping(self, jump: int = op.JUMP_UNLESS) -> Iterator[None]:
        """The instructions of the block are jumped over, by default unless the popped value is true."""
        self.emit(jump)
        row = self.rows[-1]
        yield
        row[2] = len(self.rows)

    def either(self, if_true: Callable[[], None], if_false: Callable[[], None]) -> None:
        with self.skipping():
            if_true()
            self.emit(op.JUMP)
            past_else = self.rows[-1]
        if_false()
        past_else[2] = len(self.rows)

    def value(self, key: str, value: float | str, low: float = -math.inf, high: float = math.inf) -> None:
        """Push a number or an expression. Its limits are checked now, or when it is worked out in a trial."""
        limits = f"from {low:g} to {high:g}"
        if not isinstance(value, str):
            if not low <= value <= high:
                raise UserError(f"{key} = {value:g} is not possible. Give a value {limits}.")
            return self.constant(value)
        first = len(self.rows)
        try:
            self._node(ast.parse(value.strip(), mode="eval").body)
        except UserError as error:
            raise UserError(f"{key}: {error}") from None
        except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
            raise UserError(f"{key}: {value!r} is not an expression. Write one such as 'uniform(20, 30)'.") from None
        self.depth = max(self.depth, len(self.rows) - first)
        if math.isfinite(low):
            self.emit(op.CHECK, len(self.messages), number=low, limit=high)
            self.messages.append(f"{key} = {value!r} must lie {limits}.")

    def _node(self, node: ast.expr) -> None:
        self._nesting += 1
        if self._nesting > op.MAX_NESTING:
            raise UserError(f"It nests deeper than {op.MAX_NESTING}. Move a part into a variable.")
        match node:
            case ast.Constant(value=int() | float() as number):
                self.constant(float(number))
            case ast.Name(id="true" | "false" as word):
                self.constant(word == "true")
            case ast.Name(id=name):
                check_choice("variable", name, [each for each in self.values if "." not in each])
                self.load(name)
            case ast.Attribute(value=ast.Name(id=owner), attr=part):
                self._attribute(owner, part)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                self._binary(op.SUBTRACT, ast.Constant(0), operand)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                self._branch(operand, ast.Constant(0), ast.Constant(1))
            case ast.BinOp(left=left, op=operator, right=right) if type(operator) in _ARITHMETIC:
                self._binary(_ARITHMETIC[type(operator)], left, right)
            case ast.BoolOp(op=operator, values=[first, *rest]):
                others = rest[0] if len(rest) == 1 else ast.BoolOp(operator, rest)
                outcomes = (others, ast.Constant(0)) if isinstance(operator, ast.And) else (ast.Constant(1), others)
                self._branch(first, *outcomes)
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                self._branch(test, body, otherwise)
            case ast.Compare(left=left, ops=[operator], comparators=[right]):
                self._compare(operator, left, right)
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                self._call(name, arguments)
            case _:
                raise UserError(f"{ast.unparse(node)!r} is not part of the scenario language; see docs/scenarios.md.")
        self._nesting -= 1

    def _binary(self, code: int, left: ast.expr, right: ast.expr) -> None:
        self._node(left)
        self._node(right)
        self.emit(code)

    def _branch(self, test: ast.expr, body: ast.expr, otherwise: ast.expr) -> None:
        self._node(test)
        self.either(partial(self._node, body), partial(self._node, otherwise))

    def _compare(self, operator: ast.cmpop, left: ast.expr, right: ast.expr) -> None:
        match operator:
            case ast.Lt() | ast.LtE():
                self._binary(op.LESS if isinstance(operator, ast.Lt) else op.LESS_OR_EQUAL, left, right)
            case ast.Gt() | ast.GtE():
                self._binary(op.LESS if isinstance(operator, ast.Gt) else op.LESS_OR_EQUAL, right, left)
            case ast.Eq():
                self._binary(op.EQUAL, left, right)
            case ast.NotEq():
                self._node(ast.UnaryOp(ast.Not(), ast.Compare(left, [ast.Eq()], [right])))
            case _:
                raise UserError("Compare with <, <=, >, >=, == or !=.")

    def _attribute(self, owner: str, part: str) -> None:
        check_choice("actor or trigger", owner, self.actors + self.triggers)
        if owner in self.actors:
            known = [each for each in op.OBSERVABLES if owner == "ego" or each not in _EGO_ONLY]
            check_choice(f"property of {owner}", part, known)
            return self.emit(op.OBSERVE, op.OBSERVABLES.index(part), self.slot(owner))
        check_choice(f"property of {owner}", part, ("since", "count"))
        if part == "count":
            return self.load(f"{owner}.count")
        self.load("time")
        self.load(f"{owner}.at")
        self.emit(op.SUBTRACT)

    def _call(self, name: str, arguments: list[ast.expr]) -> None:
        check_choice("function", name, _FUNCTIONS)
        code, count = _FUNCTIONS[name]
        if len(arguments) != count and not (count is None and 1 <= len(arguments) <= op.MAX_CHOICES):
            raise UserError(f"{name} takes {count or f'1 to {op.MAX_CHOICES}'} argument(s), not {len(arguments)}.")
        slot = 0
        if name == "room":
            slot = self.slot(ast.unparse(arguments[0]))
            arguments = arguments[1:]
        elif name == "chance":
            arguments = [ast.Call(ast.Name("uniform"), [ast.Constant(0), ast.Constant(1)], []), *arguments]
        for argument in arguments:
            self._node(argument)
        self.emit(code, len(arguments), slot)
