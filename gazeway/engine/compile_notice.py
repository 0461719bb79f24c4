"""Say why the first step after an install waits."""

import multiprocessing
import sys
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout
from numba.core import event

NOTICE = "Compiling Gazeway's engine, which takes about half a minute. Later runs load it from a cache."


class _CompileNotice(event.Listener):
    def __init__(self, function: Any) -> None:
        self.function = function
        self.lock: BaseFileLock | None = None

    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"] is self.function and self._is_first():
            print(NOTICE, file=sys.stderr, flush=True)

    def on_end(self, compilation: Any) -> None:
        if compilation.data["dispatcher"] is self.function and self.lock:
            self.lock.release()

    def _is_first(self) -> bool:
        """Of the worker processes that compile at once, the one that gets a lock in the cache speaks for all."""
        cache = self.function.stats.cache_path
        if not (cache and multiprocessing.parent_process()):
            return True
        self.lock = FileLock(Path(cache, "compiling.lock"))
        try:
            self.lock.acquire(blocking=False)
        except Timeout:
            return False
        return True


def announce_compiling(function: Any) -> None:
    """Print `NOTICE` on standard error when Numba compiles `function`, and not when it loads it from its cache."""
    event.register("numba:compile", _CompileNotice(function))
