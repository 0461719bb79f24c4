"""Expressions of the scenario language, built with Python's operators. What is already known is worked out at once."""

import ast
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from gazeway.scenarios.openscenario.values import COMPARISONS

DECIMALS = 6

Number: TypeAlias = "float | Formula"
Condition: TypeAlias = bool | str

_FUNCTIONS: dict[str, Any] = {"abs": abs, "min": min, "max": max, "sqrt": math.sqrt}


@dataclass(frozen=True)
class Formula:
    """A number that only a trial can tell: a constant, plus terms with their factors, so that terms can cancel."""

    terms: Mapping[str, float]
    constant: float = 0.0

    def __add__(self, other: Number) -> Number:
        if not isinstance(other, Formula):
            return Formula(self.terms, self.constant + other)
        terms = {term: self.terms.get(term, 0) + other.terms.get(term, 0) for term in {**self.terms, **other.terms}}
        return _sum(terms, self.constant + other.constant)

    def __mul__(self, other: Number) -> Number:
        if isinstance(other, Formula):
            return observed(f"(({self}) * ({other}))")
        return _sum({term: factor * other for term, factor in self.terms.items()}, self.constant * other)

    def __truediv__(self, other: Number) -> Number:
        return observed(f"(({self}) / ({other}))") if isinstance(other, Formula) else self * (1 / other)

    def __rtruediv__(self, other: float) -> Number:
        return observed(f"({text(other)} / ({self}))")

    def __neg__(self) -> Number:
        return self * -1

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: float) -> Number:
        return -self + other

    __radd__ = __add__
    __rmul__ = __mul__

    def __str__(self) -> str:
        parts = [
            (factor, term if text(abs(factor)) == "1" else f"{abs(factor):.9g} * {term}")
            for term, factor in self.terms.items()
        ]
        parts += [(self.constant, text(abs(self.constant)))] * (round(self.constant, DECIMALS) != 0)
        parts.sort(key=lambda part: part[0] < 0)
        return " ".join(f"{'-' if factor < 0 else '+'} {part}" for factor, part in parts).removeprefix("+ ")


def _sum(terms: Mapping[str, float], constant: float) -> Number:
    left = {term: factor for term, factor in terms.items() if abs(factor) > 1e-9}
    return Formula(left, constant) if left else constant


def observed(term: str) -> Formula:
    """`term` is a name, a call, or in brackets."""
    return Formula({term: 1.0})


def text(value: "Number | Condition") -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value if isinstance(value, Formula | str) else written(value))


def written(value: "Number | Condition") -> float | bool | str:
    """As a value of a scenario file."""
    if isinstance(value, Formula | str):
        return ast.unparse(ast.parse(str(value), mode="eval"))  # without needless brackets
    if isinstance(value, bool) or not math.isfinite(value):
        return value
    rounded = round(float(value), DECIMALS)
    return int(rounded) if rounded.is_integer() else rounded


def call(function: str, *arguments: Number) -> Number:
    if not any(isinstance(each, Formula) for each in arguments):
        return _FUNCTIONS[function](*arguments)
    return observed(f"{function}({', '.join(map(text, arguments))})")


def clipped(value: Number, low: float, high: float) -> Number:
    return call("min", call("max", value, low), high)


def hypotenuse(one: Number, other: Number) -> Number:
    return call("sqrt", one * one + other * other)


def compare(left: Number, comparison: str, right: Number) -> Condition:
    difference = left - right
    if not isinstance(difference, Formula):
        return COMPARISONS[comparison](round(difference, DECIMALS), 0)
    if not isinstance(right, Formula):
        return f"({Formula(difference.terms)} {comparison} {text(-difference.constant)})"
    return f"({text(left)} {comparison} {text(right)})"


def choose(condition: Condition, if_true: Number, if_false: Number) -> Number:
    if isinstance(condition, bool) or if_true == if_false:
        return if_true if condition else if_false
    return observed(f"({text(if_true)} if {condition} else {text(if_false)})")


def all_of(conditions: Iterable[Condition]) -> Condition:
    return _joined("and", list(conditions), decisive=False)


def any_of(conditions: Iterable[Condition]) -> Condition:
    return _joined("or", list(conditions), decisive=True)


def negated(condition: Condition) -> Condition:
    return not condition if isinstance(condition, bool) else f"(not {condition})"


def _joined(word: str, conditions: list[Condition], decisive: bool) -> Condition:
    if decisive in conditions:
        return decisive
    open_ones = list(dict.fromkeys(each for each in conditions if isinstance(each, str)))
    if not open_ones:
        return not decisive
    joined = f" {word} ".join(open_ones)
    return joined if word == "and" and len(open_ones) == 1 else f"({joined})"
