"""The published search for an SVM: a grid over C and gamma, and backward elimination by contribution rate.

It takes 197,000 fits of 47 trials each. A call into scikit-learn costs many times more than such a fit, so the search
solves them in compiled code on precomputed kernels, and scikit-learn fits the model that is kept.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.svm import SVC

from gazeway.core.kernel import entry, kernel
from gazeway.core.records import Array
from gazeway.estimators.learning import fit_model, standardised
from gazeway.estimators.models import Model

COSTS = 2.0 ** np.arange(-2, 9)
GAMMAS = 2.0 ** np.arange(-10, 1)
WHOLE_GRID_TRIALS = 100  # with more, most steps of the elimination try only the neighbours of the last best point
WHOLE_GRID_STEPS = 12  # and only every so many steps try it all
UNTRIED = -1.0  # in place of an accuracy
TOLERANCE = 1e-3  # as in LIBSVM
LEAST_CURVATURE = 1e-12  # as in LIBSVM
MOST_ITERATIONS = 100_000


@dataclass(frozen=True)
class Search:
    """Entry k of the arrays is for the k + 1 variables that contribute most."""

    columns: Array  # by falling contribution
    contributions: Array
    accuracies: Array
    costs: Array
    gammas: Array

    @property
    def kept(self) -> int:
        """The number of variables that gave the best accuracy."""
        return int(self.accuracies.argmax()) + 1

    def fit(self, features: Array, labels: Array) -> Model:
        learner = SVC(C=self.costs[self.kept - 1], gamma=self.gammas[self.kept - 1])
        return fit_model(learner, features, labels, columns=self.columns[: self.kept])


def search(features: Array, labels: Array, columns: Array, tests: list[Array], eliminate: bool = True) -> Search:
    """Choose variables and a grid point by their accuracy over the folds `tests`."""
    scaling = standardised(features, columns)
    inputs = scaling.inputs(features)
    classes = np.where(labels, 1.0, -1.0)
    folds = np.array(tests)
    squares = (inputs.T[:, :, None] - inputs.T[:, None, :]) ** 2
    distances = squares.sum(axis=0)
    whole = slice(None)
    best = [_best_point(distances, classes, folds, whole, whole)]
    _, cost, gamma = best[0]
    rates = contribution_rates(SVC(C=COSTS[cost], gamma=GAMMAS[gamma]).fit(inputs, classes))
    order = np.argsort(-rates, kind="stable")
    for dropped in order[:0:-1]:
        distances -= squares[dropped]
        _, cost, gamma = best[-1]
        everywhere = len(labels) <= WHOLE_GRID_TRIALS or len(best) % WHOLE_GRID_STEPS == 0
        near = [whole if everywhere else slice(max(at - 1, 0), at + 2) for at in (cost, gamma)]
        best.append(_best_point(distances, classes, folds, *near) if eliminate else (UNTRIED, cost, gamma))
    accuracies, costs, gammas = map(np.array, zip(*best[::-1], strict=True))
    return Search(scaling.columns[order], rates[order], accuracies, COSTS[costs], GAMMAS[gammas])


def contribution_rates(svm: SVC) -> Array:
    """CR_j = |w_j| / sum |w|, where w_j = sum of a_i x_ij over the support vectors."""
    weights = np.abs(svm.dual_coef_[0] @ svm.support_vectors_)
    return weights / (weights.sum() or 1.0)


def _best_point(distances: Array, classes: Array, tests: Array, costs: slice, gammas: slice) -> tuple[float, int, int]:
    """The best accuracy and its indices in the grid. Of equals, the smoothest model wins."""
    accuracy = np.full((len(COSTS), len(GAMMAS)), UNTRIED)
    for index in range(len(GAMMAS))[gammas]:
        decisions = held_out_decisions(np.exp(-GAMMAS[index] * distances), classes, tests, COSTS[costs])
        accuracy[costs, index] = (decisions * classes > 0)[:, tests.any(axis=0)].mean(axis=1)
    cost, gamma = np.unravel_index(accuracy.argmax(), accuracy.shape)
    return float(accuracy[cost, gamma]), int(cost), int(gamma)


@entry
def held_out_decisions(gram: Array, classes: Array, tests: Array, costs: Array) -> Array:
    """[cost, trial]: the decision of the C-SVC that was fitted without the trial's fold.

    `classes` are 1 and -1, and `costs` must rise.
    """
    decisions = np.zeros((len(costs), len(classes)))
    low = np.empty(len(classes))
    high = np.empty(len(classes))
    for test in tests:
        coefficients = np.zeros(len(classes))
        residuals = classes.copy()
        for index, cost in enumerate(costs):  # each solution is the start for the next
            for trial in range(len(classes)):
                bound = 0.0 if test[trial] else cost * classes[trial]
                low[trial] = min(bound, 0.0)
                high[trial] = max(bound, 0.0)
            bias = _solve(gram, low, high, coefficients, residuals)
            for trial in range(len(classes)):
                if test[trial]:
                    decisions[index, trial] = classes[trial] - residuals[trial] + bias
    return decisions


@kernel
def _solve(gram: Array, low: Array, high: Array, coefficients: Array, residuals: Array) -> float:
    """Sequential minimal optimisation with the second-order choice of pairs (Fan et al. 2005). Returns the bias.

    The coefficients are a_i = y_i alpha_i, and the residuals y - K a. Each step raises the coefficient `up` and
    lowers `down`, until the highest residual that may rise, `top`, meets the lowest that may fall, `bottom`.
    """
    top = 0.0
    bottom = 0.0
    for _ in range(MOST_ITERATIONS):
        up = 0
        top = -np.inf
        for trial in range(len(low)):
            if (coefficients[trial] < high[trial]) & (residuals[trial] > top):
                up = trial
                top = residuals[trial]
        down = 0
        gain = 0.0
        bottom = np.inf
        for trial in range(len(low)):
            residual = residuals[trial] if coefficients[trial] > low[trial] else np.inf
            bottom = min(bottom, residual)
            rise = max(top - residual, 0.0)
            curvature = max(2 - 2 * gram[up, trial], LEAST_CURVATURE)
            if rise**2 > gain * curvature:
                down = trial
                gain = rise**2 / curvature
        if top - bottom < TOLERANCE:
            break
        newton = (top - residuals[down]) / max(2 - 2 * gram[up, down], LEAST_CURVATURE)
        step = min(newton, high[up] - coefficients[up], coefficients[down] - low[down])
        coefficients[up] += step
        coefficients[down] -= step
        for trial in range(len(low)):
            residuals[trial] -= step * (gram[up, trial] - gram[down, trial])
    return (top + bottom) / 2
