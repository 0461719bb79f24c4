"""Fitted classifiers as plain arrays. They predict without scikit-learn, and a row's answer ignores its batch."""

import math
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Literal, TypeAlias

import numpy as np

from gazeway.core.kernel import entry
from gazeway.core.records import Array

# "network" includes logistic regression, which is one layer. "foreign" is any other classifier, kept as an object.
# "causes" is a logistic regression for each cause of the label, whose odds add up.
ModelKind: TypeAlias = Literal["network", "causes", "svm", "trees", "foreign"]


class NodeLink(IntEnum):
    """The columns of a tree node's `links`. Saved models hold them in this order."""

    FEATURE = 0
    LOW = 1
    HIGH = 2
    MISSING = 3


@dataclass
class Model:
    """P(label) = logistic(slope * decision + intercept), on the standardised `columns` of a feature matrix."""

    kind: ModelKind
    columns: Array
    centre: Array
    scale: Array
    weights: dict[str, Any] = field(default_factory=dict)
    slope: float = 1.0
    intercept: float = 0.0
    base_rate: float = 0.5  # of the label in training, where the probabilities are calibrated

    def inputs(self, features: Array) -> Array:
        """Standardised columns. A missing value becomes the training mean, except for trees, which branch on it."""
        inputs = np.ascontiguousarray((np.asarray(features)[:, self.columns] - self.centre) / self.scale)
        inputs[:, np.isinf(self.scale)] = 0.0  # it did not vary in training
        inputs[~np.isfinite(inputs)] = np.nan if self.kind == "trees" or self.weights.get("takes_missing") else 0.0
        return inputs

    def decision(self, features: Array) -> Array:
        """The classifier's output for each row, before calibration: positive for yes."""
        return _DECISIONS[self.kind](self.inputs(features), **self.weights)

    def probability(self, features: Array) -> Array:
        """The probability of yes for each row. The logistic function is written with tanh, which cannot overflow."""
        return 0.5 + 0.5 * np.tanh((self.slope * self.decision(features) + self.intercept) / 2)


def network_outputs(inputs: Array, layers: list[Array], biases: list[Array]) -> Array:
    """The last layer of a network with ReLU between its layers."""
    for depth, (layer, bias) in enumerate(zip(layers, biases, strict=True)):
        inputs = _affine(np.maximum(inputs, 0) if depth else inputs, layer, bias)
    return inputs


def _network(inputs: Array, layers: list[Array], biases: list[Array]) -> Array:
    return network_outputs(inputs, layers, biases)[:, 0]


def _causes(inputs: Array, layer: Array, bias: Array) -> Array:
    return np.logaddexp.reduce(_affine(inputs, layer, bias), axis=1)


def _foreign(inputs: Array, learner: Any, takes_missing: bool = False) -> Array:
    if hasattr(learner, "predict_proba"):
        probability = np.clip(learner.predict_proba(inputs)[:, 1], 1e-6, 1 - 1e-6)
        return np.log(probability / (1 - probability))
    if hasattr(learner, "decision_function"):
        return learner.decision_function(inputs)
    return 2.0 * learner.predict(inputs) - 1


@entry
def _affine(inputs: Array, layer: Array, bias: Array) -> Array:
    outputs = np.empty((len(inputs), len(bias)))
    for row in range(len(inputs)):
        for unit in range(len(bias)):
            outputs[row, unit] = bias[unit]
        for column in range(len(layer)):
            value = inputs[row, column]
            for unit in range(len(bias)):
                outputs[row, unit] += value * layer[column, unit]
    return outputs


@entry
def _svm(inputs: Array, vectors: Array, coefficients: Array, gamma: float, bias: float) -> Array:
    """bias + sum of a_i exp(-gamma |x_i - x|²), with one support vector x_i in each column of `vectors`."""
    decisions = np.full(len(inputs), bias)
    distances = np.empty(len(coefficients))
    for row in range(len(inputs)):
        distances[:] = 0.0
        for column in range(len(vectors)):
            value = inputs[row, column]
            for vector in range(len(distances)):
                distances[vector] += (vectors[column, vector] - value) ** 2
        for vector in range(len(distances)):
            decisions[row] += coefficients[vector] * math.exp(-gamma * distances[vector])
    return decisions


@entry
def _trees(inputs: Array, roots: Array, depths: Array, links: Array, values: Array, bias: float) -> Array:
    """A node's `links` are its column and its children for low, high and missing values.

    Its value is a threshold or, in a leaf, the output. A leaf links to itself, so that all rows descend in step.
    """
    decisions = np.full(len(inputs), bias)
    nodes = np.empty(len(inputs), np.uint32)
    for tree in range(len(roots)):
        nodes[:] = roots[tree]
        for _ in range(depths[tree]):
            for row in range(len(inputs)):
                node = nodes[row]
                value = inputs[row, links[node, NodeLink.FEATURE]]
                link = NodeLink.HIGH if value > values[node] else NodeLink.LOW
                nodes[row] = links[node, NodeLink.MISSING if math.isnan(value) else link]
        for row in range(len(inputs)):
            decisions[row] += values[nodes[row]]
    return decisions


_DECISIONS: dict[str, Any] = {"network": _network, "causes": _causes, "svm": _svm, "trees": _trees, "foreign": _foreign}
