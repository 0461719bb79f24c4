"""Run independent jobs on this machine's cores or on a Dask cluster, with results in order and few held at once."""

import gc
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import TypeVar

from loky import ProcessPoolExecutor, cpu_count
from loky.backend.context import LokyContext

from gazeway.core.errors import UserError, check_count
from gazeway.core.progress import say

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

_CONNECT_TIMEOUT = 15  # s
_QUEUED_PER_WORKER = 2  # jobs, so that no worker waits and few results are held
_PARENT_CHECK = 0.5  # s


def run_jobs(
    work: Callable[[Job], Outcome],
    jobs: Sequence[Job],
    workers: int | None = None,
    scheduler: str | None = None,
    threads: bool = False,
) -> Generator[Outcome, None, None]:
    """Yield `work(job)` for each job in turn.

    The jobs run on `workers` processes, by default one a core, or on the Dask cluster whose `scheduler` address is
    given. `threads` suits work that releases the GIL, and saves starting processes. Dask repeats a job whose worker is
    lost, so a job must give the same result each time.
    """
    if workers is not None:
        check_count("workers", workers)
    count = min(workers or cpu_count(), len(jobs))
    if count == 0 or (count == 1 and not scheduler):
        yield from map(work, jobs)
        return
    with _cluster(scheduler) if scheduler else _local(count, threads) as (executor, capacity):
        waiting: deque[Future[Outcome]] = deque()
        try:
            for job in jobs:
                waiting.append(executor.submit(work, job))
                if len(waiting) > _QUEUED_PER_WORKER * capacity():
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            for future in waiting:
                future.cancel()


@contextmanager
def _local(count: int, threads: bool) -> Iterator[tuple[Executor, Callable[[], int]]]:
    if threads:
        with ThreadPoolExecutor(count) as pool:
            yield pool, lambda: count
        return
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    # Unlike the standard pool, loky's takes functions from a script or notebook, and needs no `__main__` guard there.
    # Its context is given, since joblib registers its own copy of loky under the same name.
    processes = ProcessPoolExecutor(
        count, context=LokyContext(), initializer=_end_with, initargs=(os.getpid(),), env=one_thread
    )
    try:
        yield processes, lambda: count
    finally:
        processes.shutdown(kill_workers=True)


def _end_with(parent: int) -> None:
    """End this worker if its parent is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_PARENT_CHECK)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(scheduler: str) -> Iterator[tuple[Executor, Callable[[], int]]]:
    try:
        from distributed import Client
    except ImportError as error:
        raise UserError("--scheduler needs Dask. Install it with: pip install 'dask[distributed]'") from error
    client = None
    with suppress(OSError, ValueError):
        client = Client(scheduler, timeout=_CONNECT_TIMEOUT, set_as_default=False)
    if client is None:
        gc.collect()  # a client that failed to connect hangs if it is left to close as Python exits
        raise UserError(f"No Dask scheduler answers at {scheduler}. Start one with `dask scheduler`.")
    with client:
        if not client.nthreads():
            say(f"Waiting for a worker. Start one with `dask worker {scheduler}`.")
        yield client.get_executor(pure=False), lambda: max(sum(client.nthreads().values()), 1)
