"""Saved estimators: one JSON file with the settings, the features' names, the rate and plain arrays."""

import hashlib
import json
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gazeway import estimators
from gazeway.core.errors import UserError
from gazeway.core.version import VERSION
from gazeway.estimators.models import Model

if TYPE_CHECKING:
    from gazeway.estimators.base import Estimator

FORMAT = "gazeway-estimator"
FORMAT_VERSION = 1
ESTIMATORS = ("awareness", "distraction", "attentiveness")


def estimator_class(name: str) -> "type[Estimator]":
    return getattr(estimators, name.capitalize())


def estimator_json(estimator: "Estimator") -> str:
    """The text of its file. It is read back and tried, so that a model which would predict otherwise is refused."""
    if estimator.name not in ESTIMATORS or not hasattr(estimator, "feature_names_"):
        raise UserError(f"Only a fitted estimator of {', '.join(ESTIMATORS)} can be saved. Train one first.")
    if type(estimator) is not estimator_class(estimator.name):
        raise UserError(f"A {type(estimator).__name__} would be loaded as {estimator.name}, so it cannot be saved.")
    content = {
        "estimator": estimator.name,
        "settings": estimator.get_params(deep=False) | {"learner": None},
        "fitted": {name: value for name, value in vars(estimator).items() if name.endswith("_")},
    }
    content = json.loads(json.dumps(content, default=_encode))
    stamp = {"format": FORMAT, "format_version": FORMAT_VERSION, "package_version": VERSION}
    text = json.dumps(stamp | {"checksum": _checksum(content), "content": content}, separators=(",", ":"))
    rows = estimator.training_sample
    if len(rows) and not np.allclose(_restored(content).risk(rows), estimator.risk(rows), atol=1e-9, equal_nan=True):
        raise UserError(f"This {estimator.name} model would predict otherwise once loaded. Store it yourself.")
    return text + "\n"


def load_estimator(path: str | Path) -> "Estimator":
    """Open a file that `gazeway train` or `Estimator.save` wrote."""
    try:
        stored = json.loads(Path(path).read_bytes())
    except (ValueError, RecursionError, IsADirectoryError) as error:
        raise UserError(f"{path} is cut short or is not a saved estimator. Make one with gazeway train.") from error
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise UserError(f"{path} is not a saved estimator. Make one with gazeway train.")
    if (version := stored.get("format_version")) != FORMAT_VERSION:
        raise UserError(f"{path} has format version {version}; this Gazeway reads {FORMAT_VERSION}. Upgrade Gazeway.")
    if stored.get("checksum") != _checksum(stored.get("content")):  # compiled code trusts the arrays' indices
        raise UserError(f"{path} was changed after it was saved. Restore it from a copy, or train it again.")
    estimator = _restored(stored["content"])
    if estimator.feature_names_ != estimator.features().names:
        raise UserError(f"{path} was trained on other features than this Gazeway computes. Train it again.")
    return estimator


def _restored(content: Any) -> "Estimator":
    content = json.loads(json.dumps(content), object_hook=_decode)
    estimator = estimator_class(content["estimator"])(**content["settings"])
    estimator.__dict__ |= content["fitted"]
    return estimator


def _checksum(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _encode(value: Any) -> Any:
    if isinstance(value, Model):
        return {"model": {field.name: getattr(value, field.name) for field in fields(value)}}
    if isinstance(value, np.ndarray):
        return {"array": value.ravel().tolist(), "dtype": value.dtype.name, "shape": value.shape}
    if isinstance(value, np.generic):
        return value.item()
    raise UserError(
        f"A {type(value).__name__} cannot be saved as plain data. Store the estimator yourself, or use "
        "LogisticRegression, an RBF SVC, a ReLU MLPClassifier, or HistGradientBoostingClassifier without categories."
    )


def _decode(value: dict[str, Any]) -> Any:
    if value.keys() == {"array", "dtype", "shape"}:
        return np.array(value["array"], value["dtype"]).reshape(value["shape"])
    return Model(**value["model"]) if value.keys() == {"model"} else value
