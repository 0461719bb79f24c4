"""The distraction estimator."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral, Real

import numpy as np

from gazeway.core.errors import UserError, check_choice, check_count
from gazeway.core.records import Array
from gazeway.data.arrays import TrialArrays
from gazeway.data.dataset import Dataset
from gazeway.estimators.base import Estimator
from gazeway.estimators.distraction.default import (
    ABSENCE_COST,
    TASK_KINDS,
    TaskKind,
    default_probability,
    fit_default,
    reads_no_gaze,
)
from gazeway.estimators.distraction.features import default_features
from gazeway.estimators.distraction.first_release import (
    FIRST_RELEASE_ABSENCE_COST,
    FIRST_RELEASE_NAMES,
    first_release_features,
)
from gazeway.estimators.distraction.plain_means import PLAIN_MEAN_NAMES, plain_mean_features
from gazeway.estimators.distraction.published import (
    above_upper_quartile,
    anywhere_in_drive,
    balanced_rows,
    best_svm,
    release_times,
)
from gazeway.estimators.distraction.windows import FEATURE_SETS, window_features
from gazeway.estimators.examples import Examples, Labels
from gazeway.estimators.features import GAZE_LOST, ROUNDING, Features
from gazeway.estimators.learning import Classifier, fit_model, inner_folds, logistic, standardised
from gazeway.estimators.models import Model

DEFINITIONS = ("stage", "drive", "steer", "rt")
INSTANCES_PER_DRIVER = 200  # published
MOST_INSTANCES = 1600  # beyond which the search for an SVM gets slow


class Distraction(Estimator):
    """The probability that the driver is distracted.

    Parameters
    ----------
    method : {"default", "svm", "logistic"}
        The last two follow Liang, Reyes and Lee (2007). The settings from `feature_set` on are theirs.
    label, learner, seed
        As for `Estimator`.
    definition : {"stage", "drive", "steer", "rt"}
        What counts as distracted: the label at that moment; the label at any time in that trial; or the driver's own
        upper quartile of steering error, or of the time to release the accelerator.
    feature_set : {"eye-plus-driving", "eye", "eye-minus-spatial"}
        The measures that are summarised over each window.
    window : float
        Its length, in s.
    overlap : float
        The share of a window that lies in the one before.
    instances : int, optional
        The windows to learn from, half of each class; by default 200 for each driver.
    grid : int
        The number of values, from 2^-5 to 2^5, that are tried for each of the SVM's C and gamma.

    Examples
    --------
    >>> import gazeway
    >>> data = gazeway.generate("lead-braking", 6, workers=1)
    >>> probabilities = Distraction().fit(data).estimate(data.trial(0, 0))["probability"]
    """

    name = "distraction"
    methods = ("default", "svm", "logistic")
    predict_every = 5
    fallbacks_: Sequence[Model] = ()  # default: for recordings that lack some of the measures

    def __init__(
        self,
        method: str = "default",
        label: str | None = None,
        learner: Classifier | None = None,
        seed: int = 0,
        definition: str = "stage",
        feature_set: str = "eye-plus-driving",
        window: float = 10.0,
        overlap: float = 0.75,
        instances: int | None = None,
        grid: int = 6,
    ) -> None:
        super().__init__(method, label, learner, seed)
        self.definition = definition
        self.feature_set = feature_set
        self.window = window
        self.overlap = overlap
        self.instances = instances
        self.grid = grid

    def features(self) -> Features:
        self._check_settings()
        if self.method != "default":
            return window_features(FEATURE_SETS[self.feature_set], self.window)
        if self._was_trained_on(FIRST_RELEASE_NAMES):
            return first_release_features()
        return plain_mean_features() if self._was_trained_on(PLAIN_MEAN_NAMES) else default_features()

    def targets(self, trial: TrialArrays, labels: Labels) -> tuple[Array, Array]:
        """For "steer" and "rt" these are the measurements, which `examples` then splits at each driver's quartile.

        The default method's labels have a second column for the kind of task, which `examples` moves to `causes`.
        """
        key = (trial.driver, trial.trial)
        first = trial.samples["time"][0]
        last = trial.samples["time"][-1]
        if self.definition == "rt":
            events = labels.part.events
            return release_times(events[(events["driver"] == trial.driver) & (events["trial"] == trial.trial)])
        if self.method == "default":
            times = np.arange(first + 1, last)
        else:
            times = np.arange(first + self.window, last + ROUNDING, self.window * (1 - self.overlap))
        if self.definition == "steer":
            _, rows = window_features(("steering_error",), self.window).of_trial(trial, times)
            return times, rows[:, 0]
        values = labels.at(self.label or self.default_label, key, times)
        if self.method != "default" or self.definition != "stage":
            return times, values
        tasks = labels.at("side_task", key, times, TASK_KINDS) if labels.has("side_task") else np.zeros(len(times))
        return times, np.column_stack([values, np.nan_to_num(tasks, nan=TaskKind.UNSTATED)])

    def examples(self, data: Dataset) -> Examples:
        examples = super().examples(data)
        if examples.labels.ndim == 2:
            values, tasks = examples.labels.T
            return replace(examples, labels=values, causes=tasks)
        if self.definition in ("steer", "rt"):
            return replace(examples, labels=above_upper_quartile(examples.labels, examples.person))
        if self.definition == "drive":
            return replace(examples, labels=anywhere_in_drive(examples.labels, examples.drive))
        return examples

    def needs(self) -> str:
        if self.definition == "rt":
            return "samples, and the events 'lead_brakes' and 'release'"
        if self.definition == "steer":
            return f"steering at 4 Hz or more, in trials longer than {self.window:g} s"
        return super().needs() + (f" for a window of {self.window:g} s" if self.method != "default" else "")

    def fit_method(self, features: Array, labels: Array, groups: Array | None) -> None:
        positive = self.positive(labels)
        if self.method == "default":
            self.model_, *self.fallbacks_ = fit_default(features, positive, self._causes, groups, self.seed)
            return
        columns = range(features.shape[1])[:GAZE_LOST]  # the study makes no use of lost gaze
        drivers = 1 if groups is None else len(np.unique(groups))
        count = self.instances or min(INSTANCES_PER_DRIVER * drivers, MOST_INSTANCES)
        rows = balanced_rows(positive, count, np.random.default_rng(self.seed))
        features = features[rows]
        positive = positive[rows]
        if self.method == "svm":
            tests = inner_folds(positive, None if groups is None else groups[rows])
            learner = best_svm(standardised(features, columns).inputs(features), positive, tests, self.grid)
        else:
            learner = logistic(1e4, max_iter=1000)  # as good as unpenalised, yet finite when classes part
        self.model_ = fit_model(learner, features, positive, columns=columns)

    @property
    def has_model_without_gaze(self) -> bool:
        if self.method != "default" or self._was_trained_on(FIRST_RELEASE_NAMES):
            return False
        return any(map(reads_no_gaze, [self.model_, *self.fallbacks_]))

    def probability(self, features: Array) -> Array:
        if self.method == "default" and self.learner is None:
            cost = FIRST_RELEASE_ABSENCE_COST if self._was_trained_on(FIRST_RELEASE_NAMES) else ABSENCE_COST
            return default_probability([self.model_, *self.fallbacks_], features, cost)
        return super().probability(features)

    def _was_trained_on(self, names: Sequence[str]) -> bool:
        return getattr(self, "feature_names_", [])[:GAZE_LOST] == list(names)

    def _check_settings(self) -> None:
        check_choice("definition", self.definition, DEFINITIONS)
        check_choice("feature_set", self.feature_set, FEATURE_SETS)
        if not (isinstance(self.window, Real) and 1 <= self.window <= 3600):
            raise UserError(f"The window is {self.window!r}. Give it in seconds, from 1 to 3600.")
        if not (isinstance(self.overlap, Real) and 0 <= self.overlap <= 0.99):
            raise UserError(f"The overlap is {self.overlap!r}. Give it as a share, from 0 to 0.99.")
        if not all(isinstance(count, Integral) and count >= 2 for count in (self.grid, self.instances or 2)):
            raise UserError("The settings grid and instances are counts. Give whole numbers of at least 2.")
        check_count("grid", self.grid, 100)
        if self.definition == "steer" and (self.method == "default" or self.feature_set == "eye-plus-driving"):
            raise UserError(
                "The definition 'steer' would be predicted from the steering error itself. "
                "Use the method svm or logistic, and set feature_set=eye."
            )
