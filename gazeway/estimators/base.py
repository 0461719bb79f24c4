"""What all estimators share: from a dataset to examples, to a fitted model, to running estimates."""

import copy
import inspect
import sys
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from gazeway.core.errors import UserError, check_choice
from gazeway.core.output import Output
from gazeway.core.records import Array
from gazeway.data.arrays import TrialArrays, trial_arrays
from gazeway.data.dataset import Dataset
from gazeway.data.people import identities, people_of, person_name
from gazeway.estimators import storage
from gazeway.estimators.examples import Examples, FeatureMatrix, Labels, checked_labels, examples_of
from gazeway.estimators.features import GAZE_LOST, LOST_LIMIT, Features, measures_left_out
from gazeway.estimators.learning import Classifier, fit_model
from gazeway.estimators.models import Model
from gazeway.estimators.monitors.policy import AlertPolicy

CHECKED_ROWS = 200  # of the training data, on which a saved copy is tried
MOST_EXAMPLES = 200_000  # more are thinned at random, so that a dataset of any size fits in memory


class NotTrainedError(NotFittedError, UserError):
    """scikit-learn's `NotFittedError`, which the commands report as a user's mistake."""


class Estimator(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier of a driver's state. `X` is a dataset, or a matrix with the columns `features().names`.

    A subclass defines `features` and `fit_method`; `examples/own_estimator.py` shows one, and `check_estimator` tests
    it. As in scikit-learn, its settings are the arguments of `__init__`, kept under the same names.

    Parameters
    ----------
    method : str
        One of the class's `methods`: "default", or a published one.
    label : str, optional
        The label column, in place of `default_label`.
    learner : scikit-learn classifier, optional
        Learns from the features in place of the method.
    seed : int
        For every random choice in training.

    Attributes
    ----------
    feature_names_ : list of str
        The columns that it was trained on. `n_features_in_` is their number.
    trained_on_, n_people_ : list of str, int
        The people in the dataset that it was trained on, and their number.
    rate_ : float
        That dataset's sample rate, in Hz.
    left_out_ : list of str
        The measures that the dataset could not give.
    """

    name: ClassVar[str]  # by default the name of the class
    methods: ClassVar[tuple[str, ...]] = ("default",)
    default_label: ClassVar[str] = "distracted"
    reads_objects: ClassVar[bool] = False  # whether the features need the object list
    learns_features: ClassVar[bool] = False  # if so, `fit_features` runs first, anew in every fold
    predict_every: ClassVar[int] = 1  # steps between a monitor's predictions
    scoring_settings: ClassVar[tuple[str, ...]] = ("label",)  # those that may change once it is trained
    classes_ = np.array([False, True])
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    # For a subclass whose `__init__` leaves them out.
    method: str = "default"
    label: str | None = None
    learner: Classifier | None = None
    seed: int = 0

    model_: Model
    feature_names_: list[str]
    trained_on_: list[str]
    n_people_: int
    longest_drives_: dict[str, float]
    rate_: float
    left_out_: list[str]
    _checked_rows: Array = np.zeros((0, 0))
    _pairs_examples = False
    _causes: Array | None = None  # of the examples that `fit_method` is given

    def __init__(
        self, method: str = "default", label: str | None = None, learner: Classifier | None = None, seed: int = 0
    ) -> None:
        self.method = method
        self.label = label
        self.learner = learner
        self.seed = seed

    def __init_subclass__(cls, **keywords: object) -> None:
        super().__init_subclass__(**keywords)
        cls.name = getattr(cls, "name", cls.__name__)

    # What a subclass defines.

    def features(self) -> Features:
        """The measures that it predicts from."""
        raise UserError(f"{type(self).__name__} must define features(), as examples/own_estimator.py does.")

    def fit_method(self, features: Array, labels: Array, groups: Array | None) -> None:
        """Learn from the examples: set `model_`, usually with `learning.fit_model`, or whatever `probability` reads.

        Every attribute that ends in an underscore is saved, and may hold plain data, arrays and models.

        Parameters
        ----------
        features : float[row, column]
            The columns are `features().names`. A measure that could not be computed is NaN.
        labels : float[row]
            As `targets` gave them. `positive` turns them into yes and no.
        groups : int[row] or None
            A number for each person. Folds within the training must keep a person's rows together.
        """
        raise UserError(f"{type(self).__name__} must define fit_method(), as examples/own_estimator.py does.")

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
            label = self.label or self.default_label
            raise UserError(f"The label {label!r} has the value {odd[0]:g}. Write it as 0 for no and 1 for yes.")
        return labels >= 0.5

    def probability(self, features: Array) -> Array:
        """The probability of yes for each row of a feature matrix, from that row alone."""
        return self.model_.probability(features)

    def risk(self, features: Array) -> Array:
        """What a monitor acts on, 0 to 1: high when the driver needs an alert."""
        return unless_lost(self.probability(features), features)

    def losses(self, features: Array, labels: Array) -> dict[str, Array]:
        """Further scores, by name, with a value for each row. They are reported as means."""
        return {}

    def policy(self) -> AlertPolicy:
        """How a monitor turns the risk into alerts, unless it is given another policy."""
        return AlertPolicy(hold=0.5)

    def at_threshold(self, threshold: float) -> "Estimator":
        """This estimator for a monitor with another threshold. Only a rule changes with it."""
        return self

    @property
    def base_rate(self) -> float:
        """The probability above which "yes" gives the best balanced accuracy."""
        return self.model_.base_rate if hasattr(self, "model_") else 0.5

    @property
    def has_model_without_gaze(self) -> bool:
        """Whether training also fits a model for data without gaze, so that `evaluate` need not fit one."""
        return False

    # What users call.

    def fit(
        self, X: Dataset | Examples | ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Train it, forgetting any earlier training.

        Parameters
        ----------
        X : Dataset, Examples or float[row, column]
            A dataset, its `examples`, or a feature matrix.
        y : float[row], optional
            The labels of a matrix, 0 for no and 1 for yes.
        groups : array, optional
            The person in each row of a matrix. The matrix of `examples` knows its own.

        Returns
        -------
        Estimator
            Itself.
        """
        check_choice(f"method of {self.name}", self.method, self.methods)
        self._forget(keep_features=self.learns_features and not isinstance(X, Dataset))
        if isinstance(X, Dataset):
            self.fit_features(X)
            self.trained_on_ = sorted(set().union(*identities(X).values()))
            self.n_people_ = len(set(people_of(X).values()))
            self.longest_drives_ = longest_drives(X)
            X = self.examples(X)
        if isinstance(X, Examples):
            self.rate_ = X.rate
            self.left_out_ = X.left_out
            y = X.labels
            groups = X.person if len(set(X.person)) > 1 else X.drive
        elif groups is None and isinstance(X, FeatureMatrix):
            groups = X.person
        features = self._matrix(X)
        labels = checked_labels(y, len(features))
        positive = self.positive(labels)
        if positive.all() or not positive.any():
            raise UserError(
                f"All {len(labels)} training examples of {self.name} have the same label, so there is nothing to "
                "learn. Use more drivers, data with both outcomes, or another --label."
            )
        people = None if groups is None else pd.factorize(np.asarray(groups))[0]
        if people is not None and len(people) != len(features):
            raise UserError(f"X has {len(features)} rows and groups has {len(people)}. Give a person for each row.")
        if self.learner is None:
            self._causes = X.causes if isinstance(X, Examples) else None
            self.fit_method(features, labels, people)
            self._causes = None
        else:
            self.model_ = fit_model(self.learner, features, positive, people, every_column=True)
        self._checked_rows = features[:: 1 + len(features) // CHECKED_ROWS].copy()
        self.feature_names_ = self.features().names
        return self

    def predict_proba(self, X: Dataset | Examples | ArrayLike) -> Array:
        """The probabilities of no and yes.

        Parameters
        ----------
        X : Dataset, Examples or float[row, column]
            A dataset has a row for each step, as in `estimate`.

        Returns
        -------
        float[row, 2]
        """
        self.check_fitted()
        yes = self.estimate(X)["probability"] if isinstance(X, Dataset) else self.probability(self._matrix(X))
        return np.column_stack([1 - yes, yes])

    def predict(self, X: Dataset | Examples | ArrayLike) -> Array:
        """Whether yes is at least as likely as no.

        Parameters
        ----------
        X : Dataset, Examples or float[row, column]
            As for `predict_proba`.

        Returns
        -------
        bool[row]
        """
        return self.predict_proba(X)[:, 1] >= 0.5

    def estimate(self, data: Dataset) -> pd.DataFrame:
        """Run it over recorded trials, as it would run in the car: each estimate comes from the past alone.

        Parameters
        ----------
        data : Dataset
            With samples or glances. It needs no labels.

        Returns
        -------
        DataFrame
            `driver`, `trial`, `time`, `probability`, `risk` and `gaze_lost` (s), after each 0.1 s step. Its
            `attrs["left_out"]` names the measures that the data could not give, and `attrs["unmeasured"]` the driver
            and trial wherever it gave none.
        """
        self.check_fitted()
        features = self.features()
        frames = []
        unmeasured = []
        missing = np.ones(len(features.names), bool)
        for trial in trial_arrays(data, self.reads_objects):
            if not len(trial.samples):
                continue
            times, rows = features.of_trial(trial)
            missing &= np.isnan(rows).all(axis=0)
            if np.isnan(rows[:, :GAZE_LOST]).all():
                unmeasured.append((trial.driver, trial.trial))
            keys = {"driver": trial.driver, "trial": trial.trial, "time": times}
            estimates = {"probability": self.probability(rows), "risk": self.risk(rows)}
            frames.append(pd.DataFrame(keys | estimates | {"gaze_lost": rows[:, GAZE_LOST]}))
        if not frames:
            raise UserError("The data has neither samples nor glances, so there is nothing to estimate from.")
        frame = pd.concat(frames, ignore_index=True)
        frame.attrs["left_out"] = measures_left_out(features.names, missing)
        frame.attrs["unmeasured"] = unmeasured
        return frame

    def examples(self, data: Dataset) -> Examples:
        """The features and labels at the moments that this estimator is scored on.

        Parameters
        ----------
        data : Dataset
            With the label column. It is read one part at a time.

        Returns
        -------
        Examples
            Its `features`, `labels` and `person` are scikit-learn's `X`, `y` and `groups`.
        """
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
                        moments = (times[chosen], values[chosen])
                        pieces.append(
                            examples_of(trial, people[trial.driver], features, *moments, self._pairs_examples)
                        )
            while sum(map(len, pieces)) > MOST_EXAMPLES:
                halves = (piece[self.kept_rows(len(piece), 0.5, random)] for piece in pieces)
                pieces = [piece for piece in halves if len(piece)]
                kept = kept / 2
        if not any(map(len, pieces)):
            raise UserError(f"The data holds no example for {self.name}, which needs {self.needs()}.")
        return Examples.join([piece for piece in pieces if len(piece)])

    def paired_examples(self, data: Dataset) -> Examples:
        """As `examples`, with each row's features also computed without the eye tracker.

        Parameters
        ----------
        data : Dataset
            As for `examples`.

        Returns
        -------
        Examples
            Its `without_gaze()` has those features.
        """
        pairing = copy.copy(self)  # subclasses replace `examples`, so it cannot take a further argument
        pairing._pairs_examples = True
        return pairing.examples(data)

    def needs(self) -> str:
        """What the data must hold, for the message when it does not."""
        return (
            f"samples or glances, with the label {self.label or self.default_label!r}, in trials that are long enough"
        )

    def save(self, path: str | Path, overwrite: bool = False) -> Path:
        """Write the trained estimator as one JSON file, which `load_estimator` opens.

        A model that would predict otherwise once loaded is refused.

        Parameters
        ----------
        path : str or Path
            The file.
        overwrite : bool
            Whether to replace a file that exists.

        Returns
        -------
        Path
        """
        Output.files([path], overwrite).write({Path(path).name: self.to_json()})
        return Path(path)

    def to_json(self) -> str:
        """The text that `save` writes. It is read back and tried first."""
        self.check_fitted()
        if not hasattr(self, "feature_names_"):
            raise UserError(f"{self.name} has learnt nothing, so there is nothing to save. Use it as it is.")
        settings = self.get_params(deep=False)
        if "learner" in settings:
            settings["learner"] = None  # `model_` holds what it learnt
        fitted = {name: value for name, value in vars(self).items() if _is_learnt(name)}
        text = storage.encode({"estimator": self._saved_name(), "settings": settings, "fitted": fitted})
        refusal = f"This {self.name} model would predict otherwise once loaded"
        remedy = "Only its settings and the attributes that end in an underscore are saved."
        try:
            is_same = self._predicts_as(self.from_saved(storage.decode(text, "it"), "it"))
        except Exception as error:  # a subclass may fail in any way for want of what was not saved
            raise UserError(f"{refusal}: {error}. {remedy}") from error
        if not is_same:
            raise UserError(f"{refusal}. {remedy}")
        return text

    @classmethod
    def from_saved(cls, saved: storage.SavedEstimator, source: str | Path) -> Self:
        """The estimator that was read from `source`, if it is of this class."""
        # The module is not compared: a class that was saved from a script is later imported under the file's name.
        if saved["estimator"].rpartition(":")[1:] != cls._saved_name().rpartition(":")[1:]:
            raise UserError(f"{source} holds {saved['estimator']}, not {cls._saved_name()}. Name its own class.")
        try:
            estimator = cls(**saved["settings"])
        except TypeError as error:
            raise UserError(f"{source} has other settings than {cls.__name__}: {error}. Train it again.") from error
        estimator.__dict__.update(saved["fitted"])
        if estimator.feature_names_ != estimator.features().names:
            raise UserError(f"{source} was trained on other features than {cls.name} now computes. Train it again.")
        return estimator

    # scikit-learn's conventions.

    @property
    def learns(self) -> bool:
        """Whether it needs training. One with neither a `fit_method` nor a `learner`, such as a rule, does not."""
        return self.learner is not None or type(self).fit_method is not Estimator.fit_method

    @property
    def n_features_in_(self) -> int:
        """The number of columns of a feature matrix."""
        self.check_fitted()
        return len(self.features().names)

    def check_fitted(self) -> None:
        """Raise scikit-learn's `NotFittedError` if it cannot predict yet."""
        if not self.__sklearn_is_fitted__():
            raise NotTrainedError(
                f"{self.name} must be trained first: call fit, or gazeway train {self._saved_name()} DATA --out MODEL."
            )

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "feature_names_") or not self.learns

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = False
        return tags

    @classmethod
    def _saved_name(cls) -> str:
        """What a user writes for it: a bundled estimator's name, or `module:Class`."""
        module = cls.__module__
        if module.startswith("gazeway."):
            return cls.name
        if module == "__main__":
            module = inspect.getmodulename(getattr(sys.modules[module], "__file__", "")) or module
        return f"{module}:{cls.__name__}"

    def _forget(self, keep_features: bool) -> None:
        """Drop what was learnt. A matrix cannot teach the features anew, so those may have to stay."""
        stale = ["trained_on_", "feature_names_"] if keep_features else list(filter(_is_learnt, vars(self)))
        for name in stale:
            self.__dict__.pop(name, None)

    def _predicts_as(self, other: "Estimator") -> bool:
        if not self.features().is_like(other.features()):
            return False
        rows = self._checked_rows
        if not len(rows):
            return True
        answers = [[each.probability(rows), each.risk(rows)] for each in (self, other)]
        return np.allclose(answers[0], answers[1], atol=1e-9, equal_nan=True)

    def _matrix(self, X: Examples | ArrayLike) -> Array:
        matrix = np.asarray(X.features if isinstance(X, Examples) else X, float)
        if matrix.shape[1:] != (width := len(self.features().names),):
            raise UserError(f"X has the shape {matrix.shape}. Pass a dataset, or the {width} columns of its examples.")
        return matrix


def unless_lost(risk: Array, features: Array) -> Array:
    """Lost tracking is never read as attention."""
    return np.where(features[:, GAZE_LOST] >= LOST_LIMIT, 1.0, risk)


def longest_drives(data: Dataset) -> dict[str, float]:
    """Seconds, by each driver's name. With the name, it tells a simulated driver in a copy that has lost the seed."""
    trials = data.read("trials", ["duration"])
    longest = trials.groupby("driver")["duration"].max().dropna() if "duration" in trials else {}
    return {person_name(driver): round(float(seconds), 1) for driver, seconds in longest.items()}


def _is_learnt(attribute: str) -> bool:
    return attribute.endswith("_") and not attribute.startswith("__")
