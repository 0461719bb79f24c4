"""Objects that the user names as `module:object`."""

import importlib
import re
import sys
from pathlib import Path

from gazeway.core.errors import UserError

_OBJECT_NAME = re.compile(r"([\w.]+):(\w+)")


def is_object_name(text: str) -> bool:
    return bool(_OBJECT_NAME.fullmatch(text))


def import_object(name: str) -> object:
    module, _, attribute = name.partition(":")
    if (here := str(Path.cwd())) not in sys.path:  # an installed command does not look in the current folder
        sys.path.append(here)
    try:
        return getattr(importlib.import_module(module.removesuffix(".py")), attribute)
    except (ImportError, AttributeError) as error:
        raise UserError(f"Cannot load {name}: {error}. Run this in the folder that holds it.") from error
