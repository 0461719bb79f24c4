"""The file of a saved estimator: JSON with plain data and arrays. Nothing here imports or runs what a file names."""

import hashlib
import json
from dataclasses import fields
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from gazeway.core.errors import UserError
from gazeway.core.version import VERSION
from gazeway.estimators.models import Model

FORMAT = "gazeway-estimator"
FORMAT_VERSION = 1


class SavedEstimator(TypedDict):
    estimator: str  # a bundled estimator's name, or `module:Class` for a user's
    settings: dict[str, Any]  # the arguments of its class
    fitted: dict[str, Any]  # its attributes that end in an underscore


def encode(saved: SavedEstimator) -> str:
    """The text of the file."""
    content = _plain(saved, "estimator")
    stamp = {"format": FORMAT, "format_version": FORMAT_VERSION, "package_version": VERSION}
    return json.dumps(stamp | {"checksum": _checksum(content), "content": content}, separators=(",", ":")) + "\n"


def decode(text: str | bytes, source: str | Path) -> SavedEstimator:
    """The reverse of `encode`. Errors name the `source` of the text."""
    try:
        stored = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{source} is cut short or is not a saved estimator. Make one with gazeway train.") from error
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise UserError(f"{source} is not a saved estimator. Make one with gazeway train.")
    if (version := stored.get("format_version")) != FORMAT_VERSION:
        raise UserError(f"{source} has format version {version}; this Gazeway reads {FORMAT_VERSION}. Upgrade Gazeway.")
    if stored.get("checksum") != _checksum(stored.get("content")):  # compiled code trusts the arrays' indices
        raise UserError(f"{source} was changed after it was saved. Restore it from a copy, or train it again.")
    return json.loads(json.dumps(stored["content"]), object_hook=_restored)


def _checksum(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _plain(value: object, attribute: str) -> object:
    """`value` in JSON's types. What would not come back the same is refused, by the name of its `attribute`."""
    if isinstance(value, Model):
        if value.kind == "foreign":
            raise UserError(
                f"A {type(value.weights['learner']).__name__} cannot be saved as plain data. Store the estimator "
                "yourself, or use LogisticRegression, an RBF SVC, a ReLU MLPClassifier, or "
                "HistGradientBoostingClassifier without categories."
            )
        return {"model": {field.name: _plain(getattr(value, field.name), attribute) for field in fields(value)}}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return {"array": value.ravel().tolist(), "dtype": value.dtype.name, "shape": value.shape}
    if isinstance(value, np.generic):
        return _plain(value.item(), attribute)
    if type(value) is tuple:
        return {"tuple": _plain(list(value), attribute)}
    if isinstance(value, list):
        return [_plain(item, attribute) for item in value]
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        is_ours = attribute in ("estimator", "settings", "fitted")
        return {key: _plain(item, key if is_ours else attribute) for key, item in value.items()}
    if value is None or isinstance(value, str | int | float):
        return value
    raise UserError(
        f"{attribute} holds a {type(value).__name__} that cannot be saved as plain data. Use numbers, text, lists, "
        "tuples, dicts with text keys, arrays of numbers, or what fit_model returns."
    )


def _restored(value: dict[str, Any]) -> object:
    if value.keys() == {"array", "dtype", "shape"}:
        return np.array(value["array"], value["dtype"]).reshape(value["shape"])
    if value.keys() == {"tuple"} and isinstance(value["tuple"], list):
        return tuple(value["tuple"])
    if value.keys() == {"model"} and isinstance(value["model"], dict):
        return Model(**value["model"])
    return value
