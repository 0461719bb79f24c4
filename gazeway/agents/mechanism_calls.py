"""Compiling a user's mechanisms, and calling them from the step by address, so that the engine compiles only once."""

import threading
import uuid
import zlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numba.core.errors import NumbaError

from gazeway.agents.mechanisms import Mechanism
from gazeway.agents.situation import Situation
from gazeway.core.errors import UserError
from gazeway.core.function_pointers import address_of, call_at, record_at
from gazeway.core.kernel import kernel, rare_kernel
from gazeway.core.random import Stream, open_stream
from gazeway.core.records import Array, Record, Row
from gazeway.core.settings import pack
from gazeway.core.user_code import mark_as_kernels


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
        table[row] = (_ADDRESSES[each.identity], min(each.parts), purpose, sum(map(len, parameters)), state_words)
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
    _run_installed(own, part, situation)
    return True


@rare_kernel
def _run_installed(own: OwnMechanisms, part: int, situation: Situation) -> None:
    for index in range(len(own.installed)):
        entry = own.installed[index]
        if entry.part == part:
            call_at(
                entry.address,
                (situation, entry.purpose, own.parameters[entry.parameters_at :], own.states[entry.state_at :]),
            )


_ADDRESSES: dict[uuid.UUID, int] = {}
_COMPILING = threading.Lock()


def _words(record: type[Record]) -> int:
    return -(-record.dtype.itemsize // 8)


def _compile(mechanism: Mechanism, example: Situation) -> int:
    start = mechanism.start or _no_start
    mark_as_kernels([mechanism.step, start])
    caller = _caller(mechanism.step, start, mechanism.parameters, mechanism.state)
    words = np.zeros(1, np.uint64)
    try:
        return address_of(caller, (example, 0, words, words))
    except KeyError as error:  # Numba's error for a field that a record lacks
        raise UserError(
            f"The mechanism {mechanism.name} uses the field {error}, which its record does not have. "
            "The reference lists the fields of Situation and of the records in it."
        ) from None
    except NumbaError as error:
        raise UserError(f"The mechanism {mechanism.name} does not compile:\n{error}") from None


@kernel
def _no_start(params: Any, state: Any, stream: Stream) -> None:
    pass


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
