"""The default monitor's trained networks, as plain data."""

import json
from dataclasses import dataclass
from functools import cache

import numpy as np

from gazeway.core.records import Array
from gazeway.estimators.models import network_outputs
from gazeway.estimators.monitors.default.inputs import COLUMN, FOLDER

FILE = FOLDER / "networks.json"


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
        return np.exp(np.minimum(network_outputs(inputs, self.layers, self.biases)[:, 0] - self.limit, 30))


@cache
def bundled_networks() -> dict[str, Network]:
    return {
        name: Network(
            **stored
            | {key: np.array(stored[key], float) for key in ("low", "high")}
            | {key: [np.array(values, float) for values in stored[key]] for key in ("layers", "biases")}
        )
        for name, stored in json.loads(FILE.read_bytes())["networks"].items()
    }
