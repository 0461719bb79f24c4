"""Code of the user's own: objects that they name as `module:object`, and their kernels."""

import importlib
import inspect
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from gazeway.core.errors import UserError
from gazeway.core.kernel import is_ours, kernel

OBJECT_NAME = r"(?P<module>\w[\w.]*?)(?:\.py)?:(?P<name>\w+)"


def is_object_name(text: str) -> bool:
    return bool(re.fullmatch(OBJECT_NAME, text))


def import_object(name: str) -> object:
    module, _, attribute = name.partition(":")
    if (here := str(Path.cwd())) not in sys.path:  # an installed command does not look in the current folder
        sys.path.append(here)
    try:
        return getattr(importlib.import_module(module.removesuffix(".py")), attribute)
    except (ImportError, AttributeError) as error:
        raise UserError(f"Cannot load {name}: {error}. Run this in the folder that holds it.") from error


def mark_as_kernels(functions: Iterable[Callable[..., Any]]) -> None:
    """Functions from a script or a notebook reach a worker process without `@kernel`, as do those that they call."""
    waiting = list(functions)
    marked = set()
    while waiting:
        function = waiting.pop()
        if inspect.isfunction(function) and not is_ours(function) and function not in marked:
            marked.add(kernel(function))
            used = inspect.getclosurevars(function)
            called = filter(inspect.isfunction, [*used.globals.values(), *used.nonlocals.values()])
            waiting += [each for each in called if each.__module__ == function.__module__]
