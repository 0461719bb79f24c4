"""The default method's forecast: a Burr distribution of the wait, whose scale and shape follow the measures.

P(wait > t) = (1 + (t / scale)^shape / tail)^-tail. That is a Weibull wait whose pace is itself uncertain.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from gazeway.core.records import Array
from gazeway.estimators.attentiveness.waits import RESOLUTION
from gazeway.estimators.learning import standardised
from gazeway.estimators.models import Model, network_outputs

_RIDGE = 100.0  # strong, as the rows of one glance are nearly copies
_FURTHEST = 5.0  # SDs; a measure beyond them is not extrapolated
_MOST_ROWS = 50_000


def fit_survival(features: Array, waits: Array) -> Model:
    """Maximum likelihood, where a wait that was cut off counts as "at least this long"."""
    stride = -(-len(waits) // _MOST_ROWS)
    features, waits = features[::stride], waits[::stride]
    model = standardised(features, range(features.shape[1] - 1))
    terms = np.column_stack([np.ones(len(features)), _terms(model, features)])
    log_wait, ended = np.log(np.maximum(waits[:, 0], RESOLUTION)), waits[:, 0] < waits[:, 1]
    ridge = np.append(0.0, np.full(terms.shape[1] - 1, _RIDGE))[:, None]

    def loss(parameters: Array) -> tuple[float, Array]:
        weights, log_tail = parameters[:-1].reshape(-1, 2), parameters[-1]
        log_scale, log_shape = (terms @ weights).T
        shape, tail = np.exp(log_shape), np.exp(log_tail)
        power = shape * (log_wait - log_scale)
        softplus = np.logaddexp(0, power - log_tail)
        likelihood = ended * (log_shape + power - softplus) - tail * softplus
        pull = (ended + tail) * expit(power - log_tail)
        slopes = np.column_stack([-shape * (ended - pull), ended + power * (ended - pull)])
        gradient = np.append(ridge * weights - terms.T @ slopes, np.sum(tail * softplus - pull))
        return (np.sum(ridge * weights**2) / 2 - likelihood.sum()) / len(terms), gradient / len(terms)

    start = np.zeros(2 * terms.shape[1] + 1)
    start[0] = log_wait.mean()
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(-4, 4)] * len(start)).x
    weights = best[:-1].reshape(-1, 2)
    model.weights = {"layer": weights[1:].copy(), "bias": weights[0].copy(), "tail": float(np.exp(best[-1]))}
    return model


def survival(model: Model, features: Array, waits: Array) -> Array:
    """[rows, waits]: P(wait > t). It is 0 for a driver who looks at the road."""
    away, tail = features[:, 0] != 0, model.weights["tail"]
    outputs = network_outputs(_terms(model, features[away]), [model.weights["layer"]], [model.weights["bias"]])
    power = np.exp(outputs[:, 1:]) * (np.log(np.maximum(waits, 1e-9)) - outputs[:, :1])
    result = np.zeros((len(features), len(waits)))
    result[away] = np.exp(-tail * np.logaddexp(0, power - np.log(tail)))
    return result


def _terms(model: Model, features: Array) -> Array:
    """Each measure, and its product with the time away so far."""
    inputs = np.clip(model.inputs(features), -_FURTHEST, _FURTHEST)
    return np.hstack([inputs, inputs * inputs[:, :1]])
