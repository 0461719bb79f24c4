"""From what a user names to an estimator. Code is imported only where the user writes `module:object`."""

import copy
import inspect
import os
import re
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, overload

from sklearn.base import clone

from gazeway.core.errors import UserError, check_choice, unknown
from gazeway.core.user_code import OBJECT_NAME, import_object
from gazeway.estimators import storage
from gazeway.estimators.attentiveness import Attentiveness
from gazeway.estimators.awareness import Awareness
from gazeway.estimators.base import Estimator
from gazeway.estimators.distraction import Distraction
from gazeway.estimators.learning import Classifier
from gazeway.estimators.monitors.rules import RULES, Rule

ESTIMATORS: Mapping[str, type[Estimator]] = {each.name: each for each in (Awareness, Distraction, Attentiveness)}
PRETRAINED = {"distraction-pretrained": Path(__file__).parent / "distraction" / "pretrained.json"}
_OWN_OBJECT = re.compile(OBJECT_NAME + "(?:=(?P<path>.+))?")

EstimatorLike: TypeAlias = "str | os.PathLike[str] | Estimator | Classifier | Callable[[], EstimatorLike]"
Own = TypeVar("Own", bound=Estimator)


def make_estimator(spec: EstimatorLike, target: str | None = None, **settings: object) -> Estimator:
    """Make an estimator from its name, or from an object.

    Parameters
    ----------
    spec : str, path, estimator, classifier, class or function
        A name is `awareness`, `distraction`, `attentiveness`, `distraction-pretrained`, a rule, a saved model's path,
        `module:object`, or `module:Class=PATH` for a saved estimator of your own. An object is an `Estimator`, a
        scikit-learn classifier, or a class or function that makes one.
    target : str, optional
        For a scikit-learn classifier, the estimator whose features and labels it learns from; else `distraction`.
    **settings
        Those that are not None go to the estimator. A trained one stays as it is, but for its `label`.

    Returns
    -------
    Estimator
        A copy, so `spec` is never changed.

    Examples
    --------
    >>> make_estimator("distraction", method="svm", window=20)
    Distraction(method='svm', window=20)
    """
    settings = {name: value for name, value in settings.items() if value is not None}
    found = resolve(spec, "estimator", [*ESTIMATORS, *PRETRAINED, *RULES])
    if isinstance(found, Estimator):
        if target not in (None, found.name):
            raise UserError(f"--target is for a scikit-learn classifier of your own, not {found.name}. Leave it out.")
        estimator = found
    elif isinstance(found, Classifier):
        target = target or "distraction"
        check_choice("target", target, ESTIMATORS)
        estimator = ESTIMATORS[target](learner=found)
    else:
        raise UserError(f"{spec!r} is not a scikit-learn estimator: it needs fit, predict and get_params.")
    return _with_settings(estimator, settings)


@overload
def load_estimator(path: str | Path, estimator_class: None = None) -> Estimator: ...
@overload
def load_estimator(path: str | Path, estimator_class: type[Own]) -> Own: ...
def load_estimator(path: str | Path, estimator_class: type[Estimator] | None = None) -> Estimator:
    """Open a file that `gazeway train` or `Estimator.save` wrote.

    Parameters
    ----------
    path : str or Path
        The JSON file.
    estimator_class : subclass of Estimator, optional
        Needed for an estimator of your own. A file holds only data, and Gazeway never imports the class that it names.

    Returns
    -------
    Estimator
        Trained, and predicting as it did when it was saved.

    Examples
    --------
    >>> model = load_estimator("awareness.json")  # doctest: +SKIP
    >>> own = load_estimator("gaze_down.json", GazeDown)  # doctest: +SKIP
    """
    if not Path(path).exists() or Path(path).is_dir():
        raise UserError(f"There is no saved model at {path}. Check the path, or make one with gazeway train.")
    saved = storage.decode(Path(path).read_bytes(), path)
    stated = saved["estimator"]
    if estimator_class is None:
        if stated not in ESTIMATORS:
            raise UserError(
                f"{path} needs the class {stated}, and a file alone imports no code. If you trust that class, write "
                f"{stated}={path} or, in Python, pass the class to load_estimator."
            )
        estimator_class = ESTIMATORS[stated]
    if not (inspect.isclass(estimator_class) and issubclass(estimator_class, Estimator)):
        raise UserError(f"{estimator_class!r} is not a subclass of Estimator. Name the class that {path} was made by.")
    return estimator_class.from_saved(saved, path)


def is_fitted(estimator: Estimator) -> bool:
    """Whether it has been trained. A rule never has."""
    return hasattr(estimator, "feature_names_")


def named_files(spec: object) -> list[Path]:
    """The user's files that `spec` names: a saved model, and the source of a `module:object` that has been loaded."""
    if not isinstance(spec, str | os.PathLike) or spec in (*RULES, *ESTIMATORS):
        return []
    paths = [spec]
    if not Path(spec).exists() and (own := _OWN_OBJECT.fullmatch(str(spec))):
        paths = [getattr(sys.modules.get(own["module"]), "__file__", ""), own["path"]]
    return [Path(path) for path in paths if path and Path(path).is_file()]


def resolve(spec: object, what: str, known: list[str]) -> object:
    """The object that `spec` stands for. An unknown name is reported as a `what`, with the nearest of `known`."""
    if not isinstance(spec, str | os.PathLike):
        return spec() if inspect.isclass(spec) or inspect.isfunction(spec) else spec
    if spec in RULES:
        return Rule(str(spec))
    if spec in ESTIMATORS:
        return ESTIMATORS[str(spec)]()
    path = PRETRAINED.get(str(spec), Path(spec))
    if not path.exists():
        if own := _OWN_OBJECT.fullmatch(str(spec)):
            return _own_object(own["module"], own["name"], own["path"])
        if not path.suffix and len(path.parts) <= 1:
            raise UserError(f"{unknown(what, spec, known)} A saved model's path or module:object also works.")
    return load_estimator(path)


def _own_object(module: str, name: str, saved_at: str | None) -> object:
    found = import_object(f"{module}:{name}")
    if inspect.isfunction(found) or (inspect.isclass(found) and saved_at is None):
        found = found()
    if saved_at is None:
        return found
    estimator_class: Any = found if inspect.isclass(found) else type(found)
    return load_estimator(saved_at, estimator_class)


def _with_settings(estimator: Estimator, settings: dict[str, object]) -> Estimator:
    current = estimator.get_params(deep=False)
    if "seed" not in current:  # every command passes its seed, and an estimator need not draw anything
        settings.pop("seed", None)
    for name in settings:
        check_choice(f"setting of {estimator.name}", name, current)
    if not is_fitted(estimator):
        estimator = clone(estimator).set_params(**settings)
        check_choice(f"method of {estimator.name}", estimator.method, estimator.methods)
        return estimator
    free = {name: value for name, value in settings.items() if name in estimator.scoring_settings}
    if changed := [name for name in settings if name not in (*free, "seed") and settings[name] != current[name]]:
        raise UserError(f"The {changed[0]} of a trained model cannot change. Train {estimator.name} again instead.")
    return copy.copy(estimator).set_params(**free)
