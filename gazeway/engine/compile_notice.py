"""Say why the first step after an install waits."""

import sys
from collections.abc import Callable
from typing import Any

from numba.core import event

NOTICE = "Compiling Gazeway's engine, which takes about half a minute. Later runs load it from a cache."


class _CompileNotice(event.Listener):
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"] is self.function:
            print(NOTICE, file=sys.stderr, flush=True)

    def on_end(self, compilation: Any) -> None:
        pass


def announce_compiling(function: Callable[..., Any]) -> None:
    """Print `NOTICE` on standard error when Numba compiles `function`, and not when it loads it from its cache."""
    event.register("numba:compile", _CompileNotice(function))
