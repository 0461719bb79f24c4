"""Progress on long work. It goes to standard error, and only while a command has switched it on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from rich.console import Console
from rich.progress import track as rich_track

Item = TypeVar("Item")

_console: ContextVar[Console | None] = ContextVar("console", default=None)


@contextmanager
def showing_progress(shown: bool = True) -> Iterator[None]:
    token = _console.set(Console(stderr=True, markup=False, highlight=False, soft_wrap=True) if shown else None)
    try:
        yield
    finally:
        _console.reset(token)


def say(message: str) -> None:
    if console := _console.get():
        console.print(message)


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    """Iterate over `items`, with a bar on a terminal and one line elsewhere."""
    console = _console.get()
    if console and console.is_terminal:
        return rich_track(items, description, total=total, console=console, transient=True)
    say(description)
    return items
