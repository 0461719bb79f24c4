"""OpenSCENARIO's values: literals, `$parameters` and `${expressions}`. Nothing in them is run by Python."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from gazeway.core.errors import UserError, check_choice

Scalar: TypeAlias = float | bool | str

LARGEST = 1e15
MAX_LENGTH = 2000  # characters of an expression
RULES = {
    "equalTo": "==",
    "notEqualTo": "!=",
    "greaterThan": ">",
    "greaterOrEqual": ">=",
    "lessThan": "<",
    "lessOrEqual": "<=",
}
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
_WHOLE_TYPES = ("int", "integer", "unsignedInt", "unsignedShort")
TYPES = ("double", "boolean", "string", "dateTime", *_WHOLE_TYPES)
_DIGITS = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: math.fmod,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in "floor ceil sqrt pow sin cos tan asin acos atan".split()},  # noqa: SIM905
    "round": lambda number: math.copysign(math.floor(abs(number) + 0.5), number),
    "sign": lambda number: (number > 0) - (number < 0),
    "abs": abs,
    "min": min,
    "max": max,
}
_CONSTANTS: dict[str, Scalar] = {"pi": math.pi, "true": True, "false": False}


def resolve(text: str, parameters: Mapping[str, Scalar]) -> Scalar:
    """The value of an attribute."""
    if text.strip().startswith("${"):
        return _evaluate(text.strip(), parameters)
    return _parameter(text.strip()[1:], parameters) if text.strip().startswith("$") else text


def as_number(value: Scalar) -> float:
    if isinstance(value, bool) or (isinstance(value, str) and not re.fullmatch(f"[-+]?{_DIGITS}", value.strip())):
        raise UserError(f"{value!r:.60} is not a number.")
    if not abs(float(value)) <= LARGEST:
        raise UserError(f"{value!r:.60} is too large.")
    return float(value)


def as_whole(value: Scalar) -> int:
    number = as_number(value)
    if abs(number - round(number)) > 1e-9:
        raise UserError(f"{number:g} is not a whole number.")
    return round(number)


def as_flag(value: Scalar) -> bool:
    word = as_text(value).strip().lower()
    if word not in ("true", "false", "1", "0"):
        raise UserError(f"{value!r:.60} is neither true nor false.")
    return word in ("true", "1")


def as_text(value: Scalar) -> str:
    if isinstance(value, str):
        return value
    return str(value).lower() if isinstance(value, bool) else f"{value:.15g}"


def as_type(value: Scalar, declared: str) -> Scalar:
    """`declared` is one of `TYPES`."""
    if declared in _WHOLE_TYPES:
        if declared.startswith("unsigned") and as_whole(value) < 0:
            raise UserError(f"{as_text(value)} is negative.")
        return as_whole(value)
    if declared == "double":
        return as_number(value)
    return as_flag(value) if declared == "boolean" else as_text(value)


def obeys(value: Scalar, comparison: str, other: Scalar) -> bool:
    """`other` is read as the type of `value`. Numbers that differ only by rounding are equal."""
    if isinstance(value, bool):
        return COMPARISONS[comparison](value, as_flag(other))
    if isinstance(value, str) and comparison in ("==", "!="):
        return COMPARISONS[comparison](value, as_text(other))
    return COMPARISONS[comparison](round(as_number(value) - as_number(other), 9), 0)


def _parameter(name: str, parameters: Mapping[str, Scalar]) -> Scalar:
    check_choice("parameter", name, parameters)
    return parameters[name]


def _evaluate(text: str, parameters: Mapping[str, Scalar]) -> Scalar:
    operands: dict[str, Scalar] = {}

    def stand_in(match: re.Match[str]) -> str:
        name = f"operand{len(operands)}"
        operands[name] = _parameter(match[0][1:], parameters) if match[0][0] == "$" else float(match[0])
        return f" {name} "

    if len(text) > MAX_LENGTH:
        raise UserError(f"An expression may have {MAX_LENGTH:,} characters.")
    try:
        if not re.fullmatch(r"\$\{[\w\s$.,()*/%+-]*\}", text):
            raise SyntaxError
        source = re.sub(rf"\$\w+|(?<!\w){_DIGITS}", stand_in, text[2:-1])
        return _value(ast.parse(" ".join(source.split()), mode="eval").body, _CONSTANTS | operands)
    except UserError:
        raise
    except (SyntaxError, TypeError, KeyError, RecursionError, MemoryError):
        raise UserError("It is not an OpenSCENARIO expression.") from None
    except (ArithmeticError, ValueError) as error:
        raise UserError(f"It has no value ({error}).") from None


def _value(node: ast.expr, names: Mapping[str, Scalar]) -> Scalar:
    def numbers(*nodes: ast.expr) -> list[float]:
        return [as_number(_value(each, names)) for each in nodes]

    match node:
        case ast.Name(id=name):
            return names[name]
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return not as_flag(_value(operand, names))
        case ast.UnaryOp(op=sign, operand=operand):
            return _OPERATORS[type(sign)](*numbers(operand))
        case ast.BinOp(left=left, op=sign, right=right):
            return _OPERATORS[type(sign)](*numbers(left, right))
        case ast.BoolOp(op=word, values=operands):
            flags = [as_flag(_value(each, names)) for each in operands]
            return all(flags) if isinstance(word, ast.And) else any(flags)
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            check_choice("function", name, _FUNCTIONS)
            return float(_FUNCTIONS[name](*numbers(*arguments)))
    raise SyntaxError
