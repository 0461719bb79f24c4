"""The default monitor's trained networks, as plain data."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from gazeway.core.records import Array
from gazeway.estimators.models import network_outputs
from gazeway.estimators.monitors.default.inputs import COLUMN, FOLDER

FILE = FOLDER / "networks.json"
HIGHEST_LOG_ODDS = 30  # against overflow


@dataclass(frozen=True)
class Network:
    """Inputs are held within the range of the training data, so that it never extrapolates."""

    inputs: list[str]
    low: Array
    high: Array
    layers: list[Array]
    biases: list[Array]
    limit: float  # the output at which it calls for an alert

    def odds(self, rows: Array) -> Array:
        """The odds of trouble, over those at which it calls for an alert."""
        inputs = np.fmin(np.fmax(rows.take([COLUMN[name] for name in self.inputs], axis=1), self.low), self.high)
        return np.exp(
            np.minimum(network_outputs(inputs, self.layers, self.biases)[:, 0] - self.limit, HIGHEST_LOG_ODDS)
        )


@cache
def bundled_networks() -> dict[str, Network]:
    """By direction and variant, as in "ahead, both"."""
    return {name: _network(stored) for name, stored in json.loads(FILE.read_bytes())["networks"].items()}


def _network(stored: dict[str, Any]) -> Network:
    return Network(
        inputs=stored["inputs"],
        low=np.array(stored["low"], float),
        high=np.array(stored["high"], float),
        layers=[np.array(layer, float) for layer in stored["layers"]],
        biases=[np.array(bias, float) for bias in stored["biases"]],
        limit=stored["limit"],
    )
