"""The default method's forecast: a Burr distribution of the wait, whose scale and shape follow the measures.

P(wait > t) = (1 + (t / scale)^shape / tail)^-tail. That is a Weibull wait whose scale is itself uncertain.
Times are taken relative to the driver's own usual stay, so a driver whose glances are twice as long gets forecasts
twice as long, even if nobody in training was like that.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from gazeway.core.records import Array
from gazeway.estimators.attentiveness.habits import MEASURES
from gazeway.estimators.attentiveness.waits import RESOLUTION
from gazeway.estimators.learning import standardised
from gazeway.estimators.models import Model, network_outputs

_RIDGE = 300.0  # strong, as the rows of one glance are nearly copies
_FURTHEST = 2.5  # SDs; a measure beyond them is not extrapolated
_MOST_ROWS = 50_000
_AWAY, _IN_AREA, _TASK, _RECENT, _RECENT_WEIGHT, _USUAL, _USUAL_WEIGHT = map(
    MEASURES.index,
    ("time_away", "time_in_area", "task_stay", "recent_stay", "recent_weight", "usual_stay", "usual_weight"),
)


def fit_survival(features: Array, waits: Array) -> Model:
    """Maximum likelihood, where a wait that was cut off counts as "at least this long"."""
    stride = -(-len(waits) // _MOST_ROWS)
    features = features[::stride]
    waits = waits[::stride]
    kind = (features[:, _TASK] > 0).astype(int)
    # The mean log stay of each kind. Without any finished stay, the time away so far stands in.
    totals, weights = (np.bincount(kind, features[:, column], 2) for column in (_USUAL, _USUAL_WEIGHT))
    population = (totals + features[:, _AWAY].mean()) / (np.abs(weights) + 1)
    relative, own = _relative(features, population)
    model = standardised(relative, range(len(MEASURES)))
    terms = np.column_stack([np.ones(len(features)), _terms(model, relative)])
    log_wait = np.log(np.maximum(waits[:, 0], RESOLUTION)) - own
    ended = waits[:, 0] < waits[:, 1]
    ridge = np.append(0.0, np.full(terms.shape[1] - 1, _RIDGE))[:, None]

    def loss(parameters: Array) -> tuple[float, Array]:
        weights = parameters[:-1].reshape(-1, 2)
        log_tail = parameters[-1]
        log_scale, log_shape = (terms @ weights).T
        shape = np.exp(log_shape)
        tail = np.exp(log_tail)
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
    model.weights["population"] = population
    return model


def survival(model: Model, features: Array, waits: Array) -> Array:
    """[rows, waits]: P(wait > t). It is 0 for a driver who looks at the road."""
    away = features[:, _AWAY] != 0
    tail = model.weights["tail"]
    relative, own = _relative(features[away], model.weights["population"])
    outputs = network_outputs(_terms(model, relative), [model.weights["layer"]], [model.weights["bias"]])
    power = np.exp(outputs[:, 1:]) * (np.log(np.maximum(waits, 1e-9)) - outputs[:, :1] - own[:, None])
    result = np.zeros((len(features), len(waits)))
    result[away] = np.exp(-tail * np.logaddexp(0, power - np.log(tail)))
    return result


def _relative(features: Array, population: Array) -> tuple[Array, Array]:
    """The measures relative to the driver's usual stay, and the log of that stay over the population's."""
    typical = population[(features[:, _TASK] > 0).astype(int)]
    own = features[:, _USUAL] - features[:, _USUAL_WEIGHT] * typical
    relative = features.copy()
    relative[:, _AWAY] -= own
    relative[:, _IN_AREA] -= own
    relative[:, _RECENT] -= features[:, _RECENT_WEIGHT] * (typical + own)
    relative[:, _USUAL] = 0  # as a regressor it would pull unusual drivers back to those in training
    return relative, own


def _terms(model: Model, features: Array) -> Array:
    """Each measure, and its product with the time away so far."""
    inputs = np.clip(model.inputs(features), -_FURTHEST, _FURTHEST)
    return np.hstack([inputs, inputs * inputs[:, :1]])
