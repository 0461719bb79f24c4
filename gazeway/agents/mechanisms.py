"""Mechanisms of the user's own, which replace parts of the driver or add to it. See docs/extending.md."""

import copy
import hashlib
import inspect
import uuid
from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from typing import Any

from pydantic import ValidationError, create_model

from gazeway.core.enums import names_of
from gazeway.core.errors import UserError, check_choice
from gazeway.core.records import Record
from gazeway.core.settings import fields_of


class Part(IntEnum):
    """The parts of the driver that a mechanism can replace, in the order in which they run."""

    ADDED = 0  # it replaces nothing, and runs first in each step
    ALERTS = 1
    GAZE = 2
    LANE_CHOICE = 3
    BRAKING = 4
    TAKEOVER = 5
    STEERING = 6
    PEDALS = 7
    PERCEPTION = 8


PARTS = tuple(name for name in names_of(Part) if name != "added")


class Nothing(Record):
    """For a mechanism without parameters, or without state."""

    unused: float = 0.0


class Mechanism:
    """A kernel that runs once in each 0.1 s step of each driver, at compiled speed.

    Parameters
    ----------
    name
        Settings reach its parameters as `name.parameter`, and a dataset's manifest lists it.
    step
        A `@kernel` function `step(situation, params, state, stream)`. `stream` is its own random stream.
    parameters
        A `Record` whose fields have defaults from `assumed`, `published` or `fitted`.
    state
        A `Record` that is all zeros at the start of each trial.
    replaces
        Names among `PARTS`. With none, the mechanism is added to the driver.
    start
        A `@kernel` function `start(params, state, stream)` that runs before each trial. Its `stream` gives the same
        draws in all trials of one driver, so it suits traits.
    values
        Parameters that differ from their defaults.
    """

    def __init__(
        self,
        name: str,
        step: Callable[..., None],
        parameters: type[Record] = Nothing,
        state: type[Record] = Nothing,
        replaces: str | Sequence[str] = (),
        start: Callable[..., None] | None = None,
        values: Mapping[str, float] | None = None,
    ) -> None:
        if not isinstance(name, str) or not name.isidentifier():
            raise UserError(f"{name!r} cannot name a mechanism. Use letters, digits and _.")
        self.name = name
        self.step = step
        self.parameters = parameters
        self.state = state
        self.replaces = (replaces,) if isinstance(replaces, str) else tuple(replaces)
        self.start = start
        for part in self.replaces:
            check_choice("part of the driver", part, PARTS)
        self.values = _checked_values(name, parameters, values or {})
        self.identity = uuid.uuid4()  # copies and pickles keep it, so each process compiles a mechanism once

    @property
    def parts(self) -> list[Part]:
        return [Part[name.upper()] for name in self.replaces] or [Part.ADDED]

    def with_values(self, **values: float) -> "Mechanism":
        """The same mechanism with some parameters changed."""
        changed = copy.copy(self)
        changed.values = _checked_values(self.name, self.parameters, self.values | values)
        return changed

    def description(self) -> dict[str, Any]:
        """What a manifest says of it. The checksum tells an edited file from the one that made a dataset."""
        try:
            source = inspect.getsource(inspect.getmodule(self.step) or self.step).encode()
        except (OSError, TypeError):  # typed at a prompt
            source = self.step.__code__.co_code + repr(self.step.__code__.co_consts).encode()
        return {
            "name": self.name,
            "replaces": list(self.replaces),
            "parameters": {} if self.parameters is Nothing else self.values,
            "sha256": hashlib.sha256(source).hexdigest(),
        }

    def __repr__(self) -> str:
        return f"Mechanism({self.name!r})"


def replaced_parts(mechanisms: Sequence[Mechanism]) -> int:
    """A bit for each part that is replaced, and for ADDED if any mechanism is."""
    names = [each.name for each in mechanisms]
    parts = [part for each in mechanisms for part in each.replaces]
    if twice := [name for name in (*names, *parts) if names.count(name) > 1 or parts.count(name) > 1]:
        raise UserError(f"Two mechanisms are called, or replace, {twice[0]!r}. Leave one out.")
    return sum({1 << part for each in mechanisms for part in each.parts})


def _checked_values(name: str, parameters: type[Record], values: Mapping[str, float]) -> dict[str, float]:
    for key in values:
        check_choice(f"parameter of {name}", key, parameters.__annotations__)
    if missing := [key for key in parameters.__annotations__ if not hasattr(parameters, key)]:
        raise UserError(
            f"The parameter {missing[0]} of {name} has no default. Write it as `= assumed(1.0, 'meaning')`."
        )
    try:
        return dict(create_model("Values", **fields_of(parameters))(**values))
    except ValidationError as error:
        problem = error.errors()[0]
        raise UserError(
            f"{name}.{problem['loc'][0]} = {problem['input']!r} is not possible. {problem['msg']}."
        ) from None
