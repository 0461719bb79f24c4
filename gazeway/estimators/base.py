"""What all estimators share: from a dataset to examples, to a fitted model, to running estimates."""

from itertools import compress
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

from gazeway.core.errors import UserError, check_choice
from gazeway.core.output import Output
from gazeway.core.records import Array
from gazeway.core.time import SAMPLE_RATE
from gazeway.data.arrays import TrialArrays, trial_arrays
from gazeway.data.dataset import Dataset
from gazeway.data.people import identities, people_of, person_name
from gazeway.estimators.examples import Examples, FeatureMatrix, Labels
from gazeway.estimators.features import Features
from gazeway.estimators.learning import fit_model
from gazeway.estimators.models import Model
from gazeway.estimators.monitors.policy import AlertPolicy
from gazeway.estimators.storage import estimator_json

LOST_LIMIT = 3.0  # s of lost gaze after which the risk is 1, whatever the model says
CHECKED_ROWS = 200
MOST_EXAMPLES = 200_000  # more are thinned at random, so that a dataset of any size fits in memory


class Estimator(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier whose `X` is a dataset, or a matrix with the columns `features().names`.

    `method` is "default" or a published one, `label` a label column in place of the usual one, and `learner` a
    scikit-learn classifier of your own in place of the method's. A subclass gives `features` and `fit_method`.
    """

    name: ClassVar[str]
    methods: ClassVar[tuple[str, ...]] = ("default",)
    default_label: ClassVar[str] = "distracted"
    reads_objects: ClassVar[bool] = False
    learns_features: ClassVar[bool] = False  # if so, `fit_features` runs first, anew in every fold
    predict_every: ClassVar[int] = 1  # steps between a monitor's predictions
    classes_ = np.array([False, True])

    model_: Model
    training_sample: Array = np.zeros((0, 0))  # a few rows of features, on which a saved copy is tried
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(self, method: str = "default", label: str | None = None, learner: Any = None, seed: int = 0) -> None:
        self.method = method
        self.label = label
        self.learner = learner
        self.seed = seed

    # What a subclass defines.

    def features(self) -> Features:
        raise NotImplementedError

    def fit_method(self, features: Array, labels: Array, groups: Array | None) -> None:
        """Set `model_`. Every attribute that ends in an underscore is saved: plain data, arrays and models."""
        raise NotImplementedError

    def fit_features(self, data: Dataset) -> None:
        """Learn what `features` depends on, where `learns_features` says so."""

    def targets(self, trial: TrialArrays, labels: Labels) -> tuple[Array, Array]:
        """The moments at which a trial is scored, and their labels; NaN drops one. By default, every second."""
        times = np.arange(trial.samples["time"][0] + 1, trial.samples["time"][-1])
        return times, labels.at(self.label or self.default_label, (trial.driver, trial.trial), times)

    def scored(self, examples: Examples) -> Examples:
        """Those of the examples that count in a score. The others are only learnt from."""
        return examples

    def kept_rows(self, count: int, share: float, random: np.random.Generator) -> Array:
        """Which of a trial's `count` examples stay when a large dataset is thinned to `share`."""
        return random.random(count) < share

    def positive(self, labels: Array) -> Array:
        """The yes or no that `probability` predicts."""
        if len(odd := labels[(labels < 0) | (labels > 1)]):
            raise UserError(f"The label {self.label!r} has the value {odd[0]:g}. Write it as 0 for no and 1 for yes.")
        return labels >= 0.5

    def probability(self, features: Array) -> Array:
        return self.model_.probability(features)

    def risk(self, features: Array) -> Array:
        """What a monitor acts on, 0 to 1: high when the driver needs an alert."""
        return unless_lost(self.probability(features), features)

    def losses(self, features: Array, labels: Array) -> dict[str, Array]:
        """Further scores, by name, with a value for each row. They are reported as means."""
        return {}

    def policy(self) -> AlertPolicy:
        return AlertPolicy(hold=0.5)

    def at_threshold(self, threshold: float) -> "Estimator":
        """This estimator for a monitor with another threshold. Only a rule changes with it."""
        return self

    @property
    def base_rate(self) -> float:
        """The probability above which "yes" gives the best balanced accuracy."""
        return self.model_.base_rate if hasattr(self, "model_") else 0.5

    # What users call.

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Fit to a dataset, to its `examples`, or to a feature matrix with labels `y` and drivers `groups`."""
        check_choice(f"method of {self.name}", self.method, self.methods)
        self.__dict__.pop("trained_on_", None)
        if isinstance(X, Dataset):
            self.fit_features(X)
            self.trained_on_ = sorted(set().union(*identities(X).values()))
            self.n_people_ = len(set(people_of(X).values()))
            self.longest_drives_ = longest_drives(X)
            X = self.examples(X)
        if isinstance(X, Examples):
            self.rate_ = X.rate
            self.left_out_ = X.left_out
            X, y, groups = X.features, X.labels, X.person if len(set(X.person)) > 1 else X.drive
        elif groups is None and isinstance(X, FeatureMatrix):
            groups = X.person
        features = self._matrix(X)
        labels = np.asarray(y, float)
        positive = self.positive(labels)
        if positive.all() or not positive.any():
            raise UserError(
                f"All {len(labels)} training examples of {self.name} have the same label, so there is nothing to "
                "learn. Use more drivers, data with both outcomes, or another --label."
            )
        groups = None if groups is None else pd.factorize(np.asarray(groups))[0]
        if self.learner is None:
            self.fit_method(features, labels, groups)
        else:
            self.model_ = fit_model(self.learner, features, positive, groups, every_column=True)
        self.training_sample = features[:: 1 + len(features) // CHECKED_ROWS].copy()
        self.feature_names_ = self.features().names
        return self

    def predict_proba(self, X: Any) -> Array:
        """P(no) and P(yes) for each row of a feature matrix, or for each step of a dataset as in `estimate`."""
        yes = self.estimate(X)["probability"] if isinstance(X, Dataset) else self.probability(self._matrix(X))
        return np.column_stack([1 - yes, yes])

    def predict(self, X: Any) -> Array:
        return self.predict_proba(X)[:, 1] >= 0.5

    def estimate(self, data: Dataset) -> pd.DataFrame:
        """The `probability` and `risk` after each 0.1 s step of each trial, from its past alone. Needs no labels.

        The frame's `attrs["left_out"]` names the measures that the data could not give.
        """
        features = self.features()
        frames = []
        missing = np.ones(len(features.names), bool)
        for trial in trial_arrays(data, self.reads_objects):
            if not len(trial.samples):
                continue
            times, rows = features.of_trial(trial)
            missing &= np.isnan(rows).all(axis=0)
            keys = {"driver": trial.driver, "trial": trial.trial, "time": times}
            estimates = {"probability": self.probability(rows), "risk": self.risk(rows), "gaze_lost": rows[:, -1]}
            frames.append(pd.DataFrame(keys | estimates))
        if not frames:
            raise UserError("The data has neither samples nor glances, so there is nothing to estimate from.")
        frame = pd.concat(frames, ignore_index=True)
        frame.attrs["left_out"] = list(compress(features.names, missing))
        return frame

    def examples(self, data: Dataset) -> Examples:
        """The features and labels at the moments that this estimator is scored on. Reads one part at a time."""
        features = self.features()
        random = np.random.default_rng(self.seed)
        pieces: list[Examples] = []
        kept = 1.0
        for part in data.parts(["samples", "glances", "events", "truth", *["objects"] * self.reads_objects]):
            labels = Labels(part)
            people = people_of(part)
            for trial in trial_arrays(part, self.reads_objects):
                if len(trial.samples) > 1:
                    times, values = self.targets(trial, labels)
                    chosen = ~np.isnan(values).any(axis=tuple(range(1, values.ndim)))
                    chosen &= self.kept_rows(len(times), kept, random)
                    if chosen.any():
                        pieces.append(
                            _examples_of(trial, people[trial.driver], features, times[chosen], values[chosen])
                        )
            while sum(map(len, pieces)) > MOST_EXAMPLES:
                halves = (piece[self.kept_rows(len(piece), 0.5, random)] for piece in pieces)
                pieces = [piece for piece in halves if len(piece)]
                kept = kept / 2
        if not any(map(len, pieces)):
            raise UserError(f"The data holds no example for {self.name}, which needs {self.needs()}.")
        return Examples.join([piece for piece in pieces if len(piece)])

    def needs(self) -> str:
        """What the data must hold, for the message when it does not."""
        return (
            f"samples or glances, with the label {self.label or self.default_label!r}, in trials that are long enough"
        )

    def check_fitted(self) -> None:
        if type(self).fit_method is not Estimator.fit_method and not hasattr(self, "feature_names_"):
            raise UserError(f"{self.name} must be trained first: gazeway train {self.name} DATA --out MODEL.")

    def save(self, path: str | Path, overwrite: bool = False) -> Path:
        """Write the fitted estimator as one JSON file."""
        Output.files([path], overwrite).write({Path(path).name: estimator_json(self)})
        return Path(path)

    def _matrix(self, X: Any) -> Array:
        matrix = np.asarray(X.features if isinstance(X, Examples) else X, float)
        if matrix.shape[1:] != (width := len(self.features().names),):
            raise UserError(f"X has the shape {matrix.shape}. Pass a dataset, or the {width} columns of its examples.")
        return matrix


def unless_lost(risk: Array, features: Array) -> Array:
    """Lost tracking is never read as attention."""
    return np.where(features[:, -1] >= LOST_LIMIT, 1.0, risk)


def longest_drives(data: Dataset) -> dict[str, float]:
    """Seconds, by each driver's name. With the name, it tells a simulated driver in a copy that has lost the seed."""
    trials = data.read("trials", ["duration"])
    longest = trials.groupby("driver")["duration"].max().dropna() if "duration" in trials else {}
    return {person_name(driver): round(float(seconds), 1) for driver, seconds in longest.items()}


def _examples_of(trial: TrialArrays, person: str, features: Features, times: Array, labels: Array) -> Examples:
    ends, rows = features.of_trial(trial, times)
    driver, number = (np.full(len(times), key) for key in (trial.driver, trial.trial))
    rate = 1 / (np.median(np.diff(trial.samples["time"][:100])) or 1 / SAMPLE_RATE)
    people = np.full(len(times), person)
    return Examples(rows, labels, driver, number, ends, features.names, round(rate, 1), people)[~np.isnan(ends)]
