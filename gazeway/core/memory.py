"""Refusing a job that the machine cannot hold, before it starts."""

import psutil

from gazeway.core.errors import UserError

USABLE_SHARE = 0.5  # of the machine's memory, since an estimate counts only the largest arrays


def memory_limit() -> float:
    """The bytes that one job may plan to use."""
    return USABLE_SHARE * float(psutil.virtual_memory().total)


def check_memory(job: str, size: float, remedy: str) -> None:
    """Refuse a `job` that needs `size` bytes."""
    if size > memory_limit():
        raise UserError(
            f"{job} would take about {in_words(size)} of memory, and this machine can give {in_words(memory_limit())}. "
            f"{remedy}"
        )


def in_words(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"
