"""From what a user names to an estimator."""

import copy
import importlib
import inspect
import os
import re
import sys
from pathlib import Path
from typing import Any

from sklearn.base import clone

from gazeway.core.errors import UserError, check_choice, unknown
from gazeway.estimators.base import Estimator
from gazeway.estimators.monitors.rules import RULES, Rule
from gazeway.estimators.storage import ESTIMATORS, estimator_class, load_estimator

_OBJECT_NAME = re.compile(r"([\w.]+):(\w+)")


def make_estimator(spec: Any, target: str | None = None, **settings: Any) -> Estimator:
    """An estimator from its name, a rule's name, a saved model's path, `module:object` or an object.

    A scikit-learn classifier learns from the features and labels of the estimator `target`, by default distraction.
    `settings` that are not None go to the estimator; a fitted one stays as it is, but for its `label`.
    """
    settings = {name: value for name, value in settings.items() if value is not None}
    found = resolve(spec, "estimator", [*ESTIMATORS, *RULES])
    if not isinstance(found, Estimator):
        if not (hasattr(found, "fit") and hasattr(found, "get_params")):
            raise UserError(f"{spec!r} is not a scikit-learn estimator: it needs fit, predict and get_params.")
        check_choice("target", target := target or "distraction", ESTIMATORS)
        found = estimator_class(target)(learner=found)
    elif target not in (None, found.name):
        raise UserError(f"--target is for a scikit-learn classifier of your own, not for {found.name}. Leave it out.")
    for name in settings:
        check_choice(f"setting of {found.name}", name, found.get_params(deep=False))
    if is_fitted(found):
        if changed := [name for name in settings.keys() - {"label", "seed"} if settings[name] != getattr(found, name)]:
            raise UserError(f"The {changed[0]} of a trained model cannot change. Train {found.name} again instead.")
        return copy.copy(found).set_params(label=settings.get("label", found.label))
    estimator = clone(found).set_params(**settings)
    check_choice(f"method of {estimator.name}", estimator.method, estimator.methods)
    return estimator


def named_files(spec: object) -> list[Path]:
    """The user's file that `spec` names: a saved model, or the source of a `module:object` that has been loaded."""
    if not isinstance(spec, str | os.PathLike) or spec in (*RULES, *ESTIMATORS):
        return []
    if not Path(spec).exists() and (match := _OBJECT_NAME.fullmatch(str(spec))):
        spec = getattr(sys.modules.get(match[1].removesuffix(".py")), "__file__", None) or spec
    return [Path(spec)] if Path(spec).is_file() else []


def is_fitted(estimator: Estimator) -> bool:
    return hasattr(estimator, "feature_names_")


def resolve(spec: Any, what: str, known: list[str]) -> Any:
    """The object that `spec` stands for. A class or a function is called to make it."""
    if isinstance(spec, str | os.PathLike):
        if spec in RULES:
            return Rule(str(spec))
        if spec in ESTIMATORS:
            return estimator_class(str(spec))()
        if Path(spec).exists():
            return load_estimator(Path(spec))
        if match := _OBJECT_NAME.fullmatch(str(spec)):
            spec = _import_object(*match.groups())
        elif Path(spec).suffix or len(Path(spec).parts) > 1:
            raise UserError(f"There is no saved model at {spec}. Check the path, or make one with gazeway train.")
        else:
            raise UserError(f"{unknown(what, spec, known)} A saved model's path or module:object also works.")
    return spec() if inspect.isclass(spec) or inspect.isfunction(spec) else spec


def _import_object(module: str, name: str) -> Any:
    if (here := str(Path.cwd())) not in sys.path:  # an installed command does not look in the current folder
        sys.path.append(here)
    try:
        return getattr(importlib.import_module(module.removesuffix(".py")), name)
    except (ImportError, AttributeError) as error:
        raise UserError(f"Cannot load {module}:{name}: {error}. Run this in the folder that holds it.") from error
