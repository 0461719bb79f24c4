"""Mechanisms of the user's own, which replace parts of the driver or add to it. See docs/extending.md."""

import copy
import hashlib
import inspect
import threading
import uuid
import zlib
from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numba.core.errors import NumbaError
from pydantic import ValidationError, create_model

from gazeway.agents.situation import Situation
from gazeway.core.enums import names_of
from gazeway.core.errors import UserError, check_choice
from gazeway.core.function_pointers import address_of, call_at, record_at
from gazeway.core.kernel import is_ours, kernel
from gazeway.core.random import Stream, open_stream
from gazeway.core.records import Array, Record, Row
from gazeway.core.settings import fields_of, pack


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


class Installed(Record):
    """A mechanism as the engine calls it. Its parameters and its state are stretches of plain words."""

    address: int
    part: int  # where in the step it runs
    purpose: int  # of its random streams
    parameters_at: int
    state_at: int


class OwnMechanisms(NamedTuple):
    """Those of one driver."""

    installed: Row[Installed]
    parameters: Array
    states: Array
    replaced: int  # a bit for each `Part`


def replaced_parts(mechanisms: Sequence[Mechanism]) -> int:
    """A bit for each part that is replaced, and for ADDED if any mechanism is."""
    names = [each.name for each in mechanisms]
    parts = [part for each in mechanisms for part in each.replaces]
    if twice := [name for name in (*names, *parts) if names.count(name) > 1 or parts.count(name) > 1]:
        raise UserError(f"Two mechanisms are called, or replace, {twice[0]!r}. Leave one out.")
    return sum({1 << part for each in mechanisms for part in _parts(each)})


def install(mechanisms: Sequence[Mechanism], example: Situation) -> tuple[Array, Array, int]:
    """Compile them for situations like `example`. Returns their table, parameters, and words of state."""
    table = Installed.zeros(len(mechanisms))
    parameters = [np.zeros(0, np.uint64)]
    state_words = 0
    for row, each in enumerate(mechanisms):
        with _COMPILING:
            if each.identity not in _ADDRESSES:
                _ADDRESSES[each.identity] = _compile(each, example)
        purpose = zlib.crc32(each.name.encode()) << 1
        table[row] = (_ADDRESSES[each.identity], min(_parts(each)), purpose, sum(map(len, parameters)), state_words)
        packed = pack(each.parameters, each.values).tobytes()
        parameters.append(np.frombuffer(packed.ljust(8 * _words(each.parameters), b"\0"), np.uint64))
        state_words += _words(Stream) + _words(each.state)
    return table, np.concatenate(parameters), state_words


@kernel
def is_replaced(own: OwnMechanisms, part: int) -> bool:
    return own.replaced >> part & 1 == 1


@kernel
def run_own(own: OwnMechanisms, part: int, situation: Situation) -> bool:
    """Run the user's mechanism for `part`, if there is one. One with several parts runs in place of the first."""
    if not is_replaced(own, part):
        return False
    for index in range(len(own.installed)):
        entry = own.installed[index]
        if entry.part == part:
            call_at(
                entry.address,
                (situation, entry.purpose, own.parameters[entry.parameters_at :], own.states[entry.state_at :]),
            )
    return True


_ADDRESSES: dict[uuid.UUID, int] = {}
_COMPILING = threading.Lock()


def _parts(mechanism: Mechanism) -> list[Part]:
    return [Part[name.upper()] for name in mechanism.replaces] or [Part.ADDED]


def _words(record: type[Record]) -> int:
    return -(-record.dtype.itemsize // 8)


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


def _compile(mechanism: Mechanism, example: Situation) -> int:
    start = mechanism.start or _no_start
    _mark_kernels([mechanism.step, start])
    caller = _caller(mechanism.step, start, mechanism.parameters, mechanism.state)
    words = np.zeros(1, np.uint64)
    try:
        return address_of(caller, (example, 0, words, words))
    except NumbaError as error:
        raise UserError(f"The mechanism {mechanism.name} does not compile:\n{error}") from None


@kernel
def _no_start(params: Any, state: Any, stream: Stream) -> None:
    pass


def _mark_kernels(functions: list[Callable[..., Any]]) -> None:
    """A function from a script or a notebook reaches a worker by value, and is no longer a kernel there."""
    for function in functions:  # the list grows as their callees are found
        if not is_ours(function):
            kernel(function)
            used = (function.__globals__.get(name) for name in function.__code__.co_names)
            own = (each for each in used if inspect.isfunction(each) and each.__module__ == function.__module__)
            functions += [each for each in own if each not in functions]


def _caller(
    step: Callable[..., None], start: Callable[..., None], parameters: type[Record], state: type[Record]
) -> Callable[..., None]:
    """A kernel that gives the plain words their types, and calls the user's."""
    parameter_type = parameters.dtype
    state_type = state.dtype
    stream_type = Stream.dtype
    state_at = _words(Stream)

    @kernel
    def call(arguments: tuple[Situation, int, Array, Array]) -> None:
        situation, purpose, parameter_words, state_words = arguments
        params = record_at(parameter_words, parameter_type)
        stream = record_at(state_words, stream_type)
        own_state = record_at(state_words[state_at:], state_type)
        if stream.counter == 0:
            key = situation.driver.key
            open_stream(stream, key.seed, key.driver, 0, purpose + 1)
            start(params, own_state, stream)
            open_stream(stream, key.seed, key.driver, key.trial, purpose)
        step(situation, params, own_state, stream)

    return call
