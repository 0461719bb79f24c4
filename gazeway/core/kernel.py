"""Decorators that compile plain Python functions with Numba."""

import hashlib
import re
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.dispatcher import Dispatcher
from numba.extending import lower_cast, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba has no public switch for this. It refuses an option that it does not know, so a change would show at once.
WITHOUT_REFERENCE_COUNTS: Any = {"_nrt": False}

_KERNEL_OPTIONS: Any = {"error_model": "numpy", "no_cfunc_wrapper": True, **WITHOUT_REFERENCE_COUNTS}
_BOUND: dict[Any, Any] = {}
_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (gazeway[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@lower_cast(numba.types.IntEnumMember, numba.types.Float)
def _code_as_float(context: Any, builder: Any, code: Any, target: Any, value: Any) -> Any:
    """Numba lets a code meet an integer, but a sensor channel is a float so that it can be missing."""
    return context.cast(builder, value, code.dtype, target)


def kernel(function: Function) -> Function:
    """Inline `function` into the compiled code that calls it. Called from Python, it stays plain Python.

    A kernel allocates no arrays, so it runs without reference counts, which cost more than its arithmetic.
    """
    return cast(Function, register_jitable(forceinline=True, **_KERNEL_OPTIONS)(function))


def rare_kernel(function: Function) -> Function:
    """A long kernel that few steps reach. A copy at each call would only lengthen the compiling."""
    return cast(Function, register_jitable(**_KERNEL_OPTIONS)(function))


def part_of_entry(function: Function) -> Function:
    """Paste `function` into its one caller before compiling, so that all below it is not optimised a second time."""
    return cast(Function, numba.njit(inline="always")(function))


def entry(function: Function) -> Function:
    """Compile `function` as an entry point for Python: free of the GIL, and allowed to allocate.

    Only Gazeway's own are cached on disk. A user's may depend on any file or value, so it is compiled in each process.
    """
    return _compile_entry(function)


def engine_entry(function: Function) -> Function:
    """An entry point that allocates nothing, and may round a * b + c once, not twice. Estimators must not."""
    return _compile_entry(function, fastmath={"contract"}, **WITHOUT_REFERENCE_COUNTS)


def _compile_entry(function: Function, **options: Any) -> Function:
    if getattr(numba.config, "DISABLE_JIT", False):
        return np.errstate(all="ignore")(function)  # as compiled code does: hashes wrap, and x / 0 is infinite
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compile_ = numba.njit(**options)
    if not is_ours(function):
        return cast(Function, compile_(function))
    # Numba's cache misses edits to callees in other files, so the cache's name carries their hash.
    function.__qualname__ += "_" + source_hash(function.__module__)
    compiled = compile_(function)
    try:
        compiled.enable_caching()
    except RuntimeError:
        warnings.warn("Gazeway compiles on every start: set NUMBA_CACHE_DIR to a writable folder.", stacklevel=1)
    return cast(Function, compiled)


def is_ours(function: Callable[..., Any]) -> bool:
    return function.__module__.startswith("gazeway.")


@cache
def _source(module: str) -> str:
    path = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
    return path.read_text(encoding="utf-8") if path.is_file() else ""


@cache
def source_hash(module: str) -> str:
    """A hash of `module` and of all that it imports from this package."""
    found = set()
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in found:
            found.add(name)
            for parent, names in _IMPORT.findall(_source(name)):
                waiting += [parent] if _source(parent) else [f"{parent}.{each}" for each in re.findall(r"\w+", names)]
    return hashlib.sha256("".join(map(_source, sorted(found))).encode()).hexdigest()[:12]


def bind(function: Function, *examples: Any) -> Function:
    """An entry point compiled for arguments of exactly these types. Its calls skip the check of their types."""
    if not isinstance(function, Dispatcher):
        return function
    key = (function, _kinds(examples))
    if key not in _BOUND:  # Numba takes milliseconds to describe a large record
        _BOUND[key] = function.compile(tuple(map(numba.typeof, examples)))
    return cast(Function, _BOUND[key])


def _kinds(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.c_contiguous, value.flags.writeable
    return tuple(map(_kinds, value)) if isinstance(value, tuple) else type(value)
