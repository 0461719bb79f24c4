"""The awareness estimator: the published method, its two baselines, and the default."""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from gazeway.core.errors import UserError, check_choice
from gazeway.core.records import Array
from gazeway.data.alerts import LANE_CHANGE_WARNING
from gazeway.data.arrays import TrialArrays
from gazeway.estimators.awareness.phases import CROSSING, IDLE, PHASES, PREPARING, performed_well
from gazeway.estimators.awareness.search import search
from gazeway.estimators.awareness.tracking import GROUPS, MEASURES, watch_features
from gazeway.estimators.awareness.variables import PLACES, PUBLISHED, VARIABLES
from gazeway.estimators.base import Estimator, unless_lost
from gazeway.estimators.examples import Examples, Labels
from gazeway.estimators.features import Features
from gazeway.estimators.learning import fit_model, inner_folds, logistic
from gazeway.estimators.models import Model
from gazeway.estimators.monitors.policy import AlertPolicy

PHASE = -2  # its column in either feature matrix
GLANCE_TIMES = np.array([0, 1, 2, PLACES, PLACES + 1, PLACES + 2])  # front, rear mirror and side mirror, by phase
ALL_INPUTS = ",".join(GROUPS)
EARLY_STEPS = 5  # between the default's training examples in phases 1 and 2
SEARCH_TRIALS = 600  # the published search's memory grows with the square of this


class Awareness(Estimator):
    """The probability that a driver is aware enough: by default, that the takeover under way will be performed well.

    With the label `safe`, a takeover is scored once, at the end of its phase 2. With another `label`, such as the
    simulator's true `awareness`, the default method is `running`: trained and scored every second. `inputs` names the
    groups of features that the default may use.
    """

    name = "awareness"
    methods = ("default", "hayashi", "glance-svm", "standard-glance")
    default_label = "safe"
    reads_objects = True
    predict_every = 2
    early_model_: Model | None = None  # for the moments before phase 2 has ended

    def __init__(
        self,
        method: str = "default",
        label: str | None = None,
        learner: Any = None,
        seed: int = 0,
        running: bool | None = None,
        inputs: str = ALL_INPUTS,
    ) -> None:
        super().__init__(method, label, learner, seed)
        self.running = running
        self.inputs = inputs

    def features(self) -> Features:
        if self.running not in (None, True, False):
            raise UserError(f"The setting running is {self.running!r}. Give true or false.")
        if self.method == "default":
            return watch_features(self._is_running())
        if self.running or self.inputs != ALL_INPUTS:
            raise UserError(f"The settings running and inputs belong to the default method, not to {self.method}.")
        return PUBLISHED

    def targets(self, trial: TrialArrays, labels: Labels) -> tuple[Array, Array]:
        if self._is_running():
            return super().targets(trial, labels)
        times, rows = PHASES.of_trial(trial)
        phase, number, _, peak_lateral, min_ttc, _ = rows.T
        label = self.label or self.default_label
        moments = [np.zeros(0)]
        values = [np.zeros(0)]
        for takeover in np.unique(number[number > 0]):
            steps = np.flatnonzero(number == takeover)
            end = min(steps[0] + np.count_nonzero((phase[steps] > IDLE) & (phase[steps] <= PREPARING)), steps[-1])
            if label != self.default_label or labels.has(label):
                value = labels.at(label, (trial.driver, trial.trial), times[[end]])[0]
            elif np.isnan(trial.samples["lateral_acceleration"]).all():
                value = np.nan
            else:
                value = performed_well(peak_lateral[steps[-1]], min_ttc[steps[-1]])
            early = self.method == "default" and self.learner is None
            moments.append(times[[*range(steps[0], end, EARLY_STEPS), end] if early else [end]])
            values.append(np.full(len(moments[-1]), value, float))
        return np.concatenate(moments), np.concatenate(values)

    def scored(self, examples: Examples) -> Examples:
        """The end of each phase 2. The earlier moments only teach the running estimate."""
        if self._is_running():
            return examples
        return examples[(examples.features[:, PHASE] > PREPARING) | (np.diff(examples.drive, append=-1) != 0)]

    def kept_rows(self, count: int, share: float, random: np.random.Generator) -> Array:
        """Takeovers stay or go whole: one without its last moment would be scored on an earlier one."""
        if self._is_running():
            return super().kept_rows(count, share, random)
        return np.full(count, random.random() < share)

    def fit_method(self, features: Array, labels: Array, groups: Array | None) -> None:
        good = self.positive(labels)
        if self.method == "default":
            self._fit_default(features, good, groups)
        elif self.method == "standard-glance":
            times = _standard_glance_times(features[good])
            self.ranges_ = np.array([times.min(axis=0), times.max(axis=0)])
        else:
            some = np.sort(np.random.default_rng(self.seed).permutation(len(good))[:SEARCH_TRIALS])
            tests = inner_folds(good[some], None if groups is None else groups[some]) or [np.zeros(len(some), bool)]
            found = search(features[some], good[some], self.svm_columns(), tests, self.method == "hayashi")
            self.model_ = found.fit(features, good)

    def svm_columns(self) -> Array:
        return np.arange(len(VARIABLES)) if self.method == "hayashi" else GLANCE_TIMES

    def probability(self, features: Array) -> Array:
        if hasattr(self, "ranges_"):
            times = _standard_glance_times(features)
            return ((times >= self.ranges_[0]) & (times <= self.ranges_[1])).all(axis=1).astype(float)
        if self.early_model_ is None:
            return self.model_.probability(features)
        late = features[:, PHASE] > PREPARING
        probability = np.empty(len(features))
        probability[late] = self.model_.probability(features[late])
        probability[~late] = self.early_model_.probability(features[~late])
        return probability

    def risk(self, features: Array) -> Array:
        """The chance of poor awareness. A takeover's risk counts from the request until the lane line is crossed."""
        under_way = self._is_running() | ((features[:, PHASE] > IDLE) & (features[:, PHASE] <= CROSSING))
        risk = np.zeros(len(features))
        risk[under_way] = 1 - self.probability(features[under_way])
        return unless_lost(risk, features)

    def policy(self) -> AlertPolicy:
        return super().policy() if self._is_running() else AlertPolicy(alert=LANE_CHANGE_WARNING, escalation=())

    def needs(self) -> str:
        if self._is_running():
            return super().needs()
        return (
            "takeovers (samples with takeover_request or automation) and their outcome (the column safe, or "
            "lateral_acceleration). For awareness at any moment, pass --label awareness or a column of your own"
        )

    def _is_running(self) -> bool:
        by_label = self.label not in (None, self.default_label)
        return self.method == "default" and (by_label if self.running is None else bool(self.running))

    def _fit_default(self, features: Array, good: Array, groups: Array | None) -> None:
        """Logistic regression or shallow boosted trees, whichever does better on held-out training drivers."""
        names = [name.strip() for name in str(self.inputs).split(",")]
        for name in names:
            check_choice("group of inputs", name, GROUPS)
        columns = [MEASURES.index(measure) for name in names for measure in GROUPS[name]]

        def fit(rows: Array) -> Model:
            learners = [logistic(cost, max_iter=300) for cost in (0.03, 0.3, 3.0)]
            if rows.sum() >= 200:
                learners.append(
                    HistGradientBoostingClassifier(
                        max_iter=80, max_depth=3, l2_regularization=1.0, max_bins=63, early_stopping=False
                    )
                )
            own = None if groups is None else groups[rows]
            return fit_model(learners, features[rows], good[rows], own, columns, calibrate=True)

        late = features[:, PHASE] > PREPARING
        if self._is_running() or any(len(set(good[rows])) < 2 for rows in (late, ~late)):
            self.model_ = fit(np.ones(len(good), bool))
            self.early_model_ = None
        else:
            self.model_ = fit(late)
            self.early_model_ = fit(~late)


def _standard_glance_times(features: Array) -> Array:
    """s on the front, the rear mirror and the target side's mirror, over phases 1 and 2."""
    return features[:, GLANCE_TIMES[:3]] + features[:, GLANCE_TIMES[3:]]
