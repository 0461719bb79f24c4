"""The default method's forecast: a Burr distribution of the wait, whose scale and shape follow the measures.

P(wait > t) = (1 + (t / scale)^shape / tail)^-tail. That is a Weibull wait whose scale is itself uncertain.
Times are taken relative to the driver's own usual glance, so a driver whose glances are twice as long gets forecasts
twice as long, even if nobody in training was like that.
"""

import math

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from gazeway.core.records import Array
from gazeway.estimators.attentiveness.features import MEASURES, HistoryMeasure
from gazeway.estimators.attentiveness.waits import RESOLUTION, Wait
from gazeway.estimators.learning import standardised
from gazeway.estimators.models import Model, network_outputs

_RIDGE = 300.0  # strong, as the rows of one glance are nearly copies
_FURTHEST = 2.5  # SDs; a measure beyond them is not extrapolated
_MOST_ROWS = 50_000
_LARGEST_PARAMETER = 4.0
_SHORTEST_WAIT = 1e-9  # s, so that its logarithm is finite


def fit_survival(features: Array, waits: Array) -> Model:
    """Maximum likelihood, where a wait that was cut off counts as "at least this long"."""
    stride = math.ceil(len(waits) / _MOST_ROWS)
    features = features[::stride]
    waits = waits[::stride]
    kind = (features[:, HistoryMeasure.TASK_STAY] > 0).astype(int)
    # The mean log glance of each kind, other and task. Without any finished glance, the time away so far stands in.
    totals = np.bincount(kind, features[:, HistoryMeasure.USUAL_STAY], minlength=2)
    weights = np.bincount(kind, features[:, HistoryMeasure.USUAL_WEIGHT], minlength=2)
    population = (totals + features[:, HistoryMeasure.TIME_AWAY].mean()) / (np.abs(weights) + 1)
    relative, own = _relative(features, population)
    model = standardised(relative, range(len(MEASURES)))
    terms = np.column_stack([np.ones(len(features)), _terms(model, relative)])
    log_wait = np.log(np.maximum(waits[:, Wait.LENGTH], RESOLUTION)) - own
    ended = waits[:, Wait.LENGTH] < waits[:, Wait.FOLLOWED]
    ridge = np.append(0.0, np.full(terms.shape[1] - 1, _RIDGE))[:, None]

    def loss(parameters: Array) -> tuple[float, Array]:
        """With its gradient. Each term has a weight on the log scale and one on the log shape; the log tail is last."""
        weights = parameters[:-1].reshape(-1, 2)
        log_tail = parameters[-1]
        log_scale, log_shape = (terms @ weights).T
        shape = np.exp(log_shape)
        tail = np.exp(log_tail)
        power = shape * (log_wait - log_scale)
        softplus = np.logaddexp(0, power - log_tail)
        likelihood = ended * (log_shape + power - softplus) - tail * softplus
        hazard_term = (ended + tail) * expit(power - log_tail)
        slopes = np.column_stack([-shape * (ended - hazard_term), ended + power * (ended - hazard_term)])
        gradient = np.append(ridge * weights - terms.T @ slopes, np.sum(tail * softplus - hazard_term))
        return (np.sum(ridge * weights**2) / 2 - likelihood.sum()) / len(terms), gradient / len(terms)

    start = np.zeros(2 * terms.shape[1] + 1)
    start[0] = log_wait.mean()
    best = minimize(
        loss, start, jac=True, method="L-BFGS-B", bounds=[(-_LARGEST_PARAMETER, _LARGEST_PARAMETER)] * len(start)
    ).x
    weights = best[:-1].reshape(-1, 2)
    model.weights = {"layer": weights[1:].copy(), "bias": weights[0].copy(), "tail": float(np.exp(best[-1]))}
    model.weights["population"] = population
    return model


def survival(model: Model, features: Array, waits: Array) -> Array:
    """[rows, waits]: P(wait > t). It is 0 for a driver who looks at the road."""
    away = features[:, HistoryMeasure.TIME_AWAY] != 0
    tail = model.weights["tail"]
    relative, own = _relative(features[away], model.weights["population"])
    outputs = network_outputs(_terms(model, relative), [model.weights["layer"]], [model.weights["bias"]])
    log_scale, log_shape = outputs[:, :1], outputs[:, 1:]
    power = np.exp(log_shape) * (np.log(np.maximum(waits, _SHORTEST_WAIT)) - log_scale - own[:, None])
    result = np.zeros((len(features), len(waits)))
    result[away] = np.exp(-tail * np.logaddexp(0, power - np.log(tail)))
    return result


def _relative(features: Array, population: Array) -> tuple[Array, Array]:
    """The measures relative to the driver's usual glance, and the log of that glance over the population's."""
    typical = population[(features[:, HistoryMeasure.TASK_STAY] > 0).astype(int)]
    own = features[:, HistoryMeasure.USUAL_STAY] - features[:, HistoryMeasure.USUAL_WEIGHT] * typical
    relative = features.copy()
    relative[:, HistoryMeasure.TIME_AWAY] -= own
    relative[:, HistoryMeasure.TIME_IN_AREA] -= own
    relative[:, HistoryMeasure.RECENT_STAY] -= features[:, HistoryMeasure.RECENT_WEIGHT] * (typical + own)
    relative[:, HistoryMeasure.USUAL_STAY] = 0  # as a regressor it would pull unusual drivers back to those in training
    return relative, own


def _terms(model: Model, features: Array) -> Array:
    """Each measure, and its product with the time away so far."""
    inputs = np.clip(model.inputs(features), -_FURTHEST, _FURTHEST)
    return np.hstack([inputs, inputs * inputs[:, :1]])
