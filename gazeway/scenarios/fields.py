"""The kinds of value that a scenario file holds, and the base of its tables."""

import math
from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainValidator, model_validator

from gazeway.core.errors import UserError, check_choice
from gazeway.data.areas import GAZE_AREAS
from gazeway.sim.cars import CONTROLS, TOP_SPEED

MAX_DURATION = 6 * 3600.0  # s
MAX_EXPRESSION = 1000  # characters


def _value(value: Any) -> float | str:
    if isinstance(value, str) and len(value) <= MAX_EXPRESSION:
        return value
    if hasattr(value, "__float__") and abs(value) < 1e300 and math.isfinite(value):
        return float(value)
    raise UserError(f"Give a finite number, or an expression in quotes of at most {MAX_EXPRESSION} characters.")


def one_of(what: str, known: Collection[str]) -> AfterValidator:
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
ControlName = Annotated[str, one_of("control", [name for name in CONTROLS if name not in ("profile", "changing")])]
Word = Annotated[str, Field(max_length=MAX_EXPRESSION)]  # a name such as `phone`, or an expression of such names
Area = Annotated[str, one_of("gaze area", (*GAZE_AREAS, "unknown"))]
Glances = Annotated[list[tuple[Time, Area]], AfterValidator(_rising)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, Mapping) else ():
            check_choice("key", key, cls.model_fields)
        return given
