"""Asking the processor for memory before it is needed. A large batch does not fit in a core's own cache."""

from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic, overload

from gazeway.core.kernel import WITHOUT_REFERENCE_COUNTS
from gazeway.core.records import Array

CACHE_LINE = 64  # bytes


def prefetch(array: Array, index: int) -> None:
    """Start loading `array[index]`. It is only a hint, so an index past the end does no harm."""


@overload(prefetch, jit_options={"forceinline": True, **WITHOUT_REFERENCE_COUNTS})
def _compiled_prefetch(array, index):  # type: ignore[no-untyped-def]  # Numba compares the two signatures
    def each_line(array, index):  # type: ignore[no-untyped-def]
        size = array.strides[0]
        for offset in range(0, size, CACHE_LINE):
            _prefetch_line(array.ctypes.data + numba.uintp(index * size + offset))

    return each_line


@intrinsic
def _prefetch_line(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = builder.inttoptr(values[0], ir.IntType(8).as_pointer())
        for_writing, keep_close, is_data = (ir.IntType(32)(flag) for flag in (0, 3, 1))
        arguments = [pointer, for_writing, keep_close, is_data]
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in arguments])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], kind), arguments)
        return context.get_dummy_value()

    return numba.void(address), generate
