"""Calling a user's kernel from compiled code by its address, so that the caller is compiled once for all of them."""

import itertools
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic, overload

from gazeway.core.kernel import WITHOUT_REFERENCE_COUNTS
from gazeway.core.records import Array

_KEPT: dict[int, Any] = {}  # compiled code lives only as long as its Python object
_PLAIN_ADDRESSES = itertools.count(1)


def address_of(function: Callable[[Any], None], example: tuple[Any, ...]) -> int:
    """Compile the kernel `function` for one argument, a tuple like `example`. The address holds in this process."""
    if getattr(numba.config, "DISABLE_JIT", False):
        _KEPT[address := next(_PLAIN_ADDRESSES)] = function
        return address

    argument_type = numba.typeof(example)

    @intrinsic
    def load(typing_context: Any, pointer: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            argument = builder.load(builder.bitcast(values[0], context.get_value_type(argument_type).as_pointer()))
            context.nrt.incref(builder, argument_type, argument)  # it is borrowed, and will be released
            return argument

        return argument_type(pointer), generate

    def unpack(pointer: Any) -> None:
        function(load(pointer))  # type: ignore[call-arg]

    compiled = numba.cfunc(numba.void(numba.types.voidptr), error_model="numpy")(unpack)
    address = cast(int, compiled.address)
    _KEPT[address] = compiled
    return address


def call_at(address: int, argument: tuple[Any, ...]) -> None:
    """Call what `address_of` compiled. `argument` must have exactly the types of its example."""
    _KEPT[address](argument)


@overload(call_at, jit_options=WITHOUT_REFERENCE_COUNTS)
def _compiled_call_at(address, argument):  # type: ignore[no-untyped-def]  # Numba compares the two signatures
    return lambda address, argument: _call_with_pointer(address, argument)


@intrinsic
def _call_with_pointer(typing_context: Any, address: Any, argument: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        with builder.goto_entry_block():
            pointer = builder.alloca(values[1].type)
        builder.store(values[1], pointer)
        function = builder.inttoptr(values[0], ir.FunctionType(ir.VoidType(), [pointer.type]).as_pointer())
        builder.call(function, [pointer])
        return context.get_dummy_value()

    return numba.void(address, argument), generate


def record_at(words: Array, dtype: np.dtype[Any]) -> Any:
    """The record of this type that lies at the start of a plain array."""
    return words.view(np.uint8)[: dtype.itemsize].view(dtype)[0]


@overload(record_at, jit_options=WITHOUT_REFERENCE_COUNTS)
def _compiled_record_at(words, dtype):  # type: ignore[no-untyped-def]
    return lambda words, dtype: _as_record(words.ctypes.data, dtype)


@intrinsic
def _as_record(typing_context: Any, address: Any, dtype: Any) -> Any:
    """In compiled code a record is a pointer to its bytes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.inttoptr(values[0], context.get_value_type(dtype.dtype))

    return dtype.dtype(address, dtype), generate
