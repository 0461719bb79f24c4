"""The default's models: one on every measure, and fallbacks for recordings that lack some."""

import math
import warnings
from dataclasses import replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from gazeway.core.records import Array
from gazeway.estimators.distraction.features import NAMES
from gazeway.estimators.learning import fit_model, logistic
from gazeway.estimators.models import Model

MOST_ROWS = 60_000  # to learn from; rows a second apart say much the same
NETWORK_ROWS = 400_000  # shown to the network in all, unless that takes more than MOST_EPOCHS
MOST_EPOCHS = 40
LINEAR_COST = 100  # logistic regression's inverse penalty, times the number of rows
ABSENCE_COST = 3  # a model that lacks one input is as good as one with this many fewer

_AREAS = ("eyes_off_road", "task", "mirror", "glance")
_ANGLES = ("off_centre", "yaw", "pitch")
# The starts of the measures' names that a poorer recording still gives.
FALLBACKS = (
    (*_AREAS, *_ANGLES, "fixation", "blink"),  # an eye tracker alone
    (*_AREAS, *_ANGLES),  # a slow one
    (*_ANGLES, "fixation"),  # one without areas
    _AREAS,  # a glance log
)


def fit_default(features: Array, positive: Array, groups: Array | None, seed: int) -> list[Model]:
    """Logistic regression or a small network, whichever does better on held-out drivers, calibrated on those.

    The fallbacks follow it in the list, and share its kind and its calibration.
    """
    rows = np.random.default_rng(seed).permutation(len(positive))[:MOST_ROWS]
    rows = np.union1d(rows, [positive.argmax(), positive.argmin()])  # at least one of each class
    data = (features[rows], positive[rows], None if groups is None else groups[rows])
    epochs = min(math.ceil(NETWORK_ROWS / len(rows)), MOST_EPOCHS)
    network = MLPClassifier((16,), alpha=2.0, learning_rate_init=0.002, max_iter=epochs, random_state=seed)
    linear = logistic(LINEAR_COST / len(rows), solver="newton-cholesky")
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopping early is the intent
        first = fit_model([linear, network], *data, range(len(NAMES)), calibrate=True)
        models = [first]
        learner = network if len(first.weights["layers"]) > 1 else linear
        for starts in FALLBACKS:
            columns = [column for column in first.columns if NAMES[column].startswith(starts)]
            if columns and not any(np.array_equal(columns, model.columns) for model in models):
                models.append(replace(fit_model(learner, *data, columns), slope=first.slope, intercept=first.intercept))
    return models


def default_probability(models: list[Model], features: Array) -> Array:
    """Each row's probability, from the model that best fits the measures it has."""
    absent = np.isnan(features)
    fits = [len(model.columns) - (1 + ABSENCE_COST) * absent[:, model.columns].sum(axis=1) for model in models]
    chosen = np.argmax(fits, axis=0)
    probability = np.empty(len(features))
    for number in np.unique(chosen):
        probability[chosen == number] = models[number].probability(features[chosen == number])
    return probability
