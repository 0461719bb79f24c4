"""The awareness estimator: the published method, its two baselines, and the default."""

from contextlib import suppress
from typing import TypeAlias

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from gazeway.core.errors import UserError, check_choice
from gazeway.core.records import Array
from gazeway.data.alerts import LANE_CHANGE_WARNING
from gazeway.data.arrays import TrialArrays
from gazeway.estimators.awareness.features import GROUPS, MEASURES, default_features
from gazeway.estimators.awareness.phases import (
    PHASES,
    Phase,
    PhaseColumn,
    is_past_phase_2,
    is_phase_1_or_2,
    performed_well,
)
from gazeway.estimators.awareness.search import search
from gazeway.estimators.awareness.variables import PUBLISHED, VARIABLES
from gazeway.estimators.base import Estimator, unless_lost
from gazeway.estimators.examples import Examples, Labels
from gazeway.estimators.features import GAZE_LOST, LOST_LIMIT, Features
from gazeway.estimators.learning import Classifier, NothingVariesError, fit_model, inner_folds, logistic
from gazeway.estimators.models import Model
from gazeway.estimators.monitors.policy import AlertPolicy

PHASE = -2  # its column in either feature matrix, before that of lost gaze
# [phase, area]: the columns of the published variables on which the two baselines rest.
GLANCE_TIMES = np.array(
    [[VARIABLES.index(f"{area}_time_{phase}") for area in ("front", "rear_mirror", "side_mirror")] for phase in (1, 2)]
)
SINCE_REQUEST = MEASURES.index("since_request")
RESPONSE_TIME = MEASURES.index("response_time")
JUST_TAKEN_OVER = 0.5  # s after the takeover, in which the driver has done nothing yet
ALL_INPUTS = ",".join(GROUPS)
GAZE_INPUTS = ("gaze", "seen")
MOMENTS = ("takeover", "lane-line")
EARLY_STEPS = 5  # between the default's training examples in phases 1 and 2
SEARCH_TRIALS = 600  # the published search's memory grows with the square of this
LOGISTIC_COSTS = (0.03, 0.3, 3.0)  # the inverse penalties that the default tries
REQUEST_COST = 0.003  # before the car moves the signs are so faint that held-out drivers would choose a model by chance
FEWEST_ROWS_FOR_TREES = 200

ModelsByPhase: TypeAlias = tuple[Model, Model | None, Model | None]  # late, early and request


class Awareness(Estimator):
    """The probability that a driver is aware enough: by default, that the takeover under way will be performed well.

    Parameters
    ----------
    method : {"default", "hayashi", "glance-svm", "standard-glance"}
        The last three are the method of Hayashi et al. (2021) and its two baselines.
    label : str, optional
        With the usual `safe`, a takeover is scored once, at its `moment`. Another is the simulator's true
        `awareness`.
    learner, seed
        As for `Estimator`.
    running : bool, optional
        Whether the default method is trained and scored every second. It is so for any label but `safe`.
    inputs : str
        The groups of features that the default method may use, with commas: gaze, seen, traffic and driving.
    moment : {"takeover", "lane-line"}, optional
        When a takeover is scored: as the driver takes over, while a warning can still help, or as a wheel reaches the
        lane line. The first is the default method's, and the second is the published methods'.

    Examples
    --------
    >>> import gazeway
    >>> data = gazeway.generate("takeover", 6, study=True, settings={"lead_in": 10}, workers=1)
    >>> risks = Awareness().fit(data).estimate(data.trial(0, 0))["risk"]
    """

    name = "awareness"
    methods = ("default", "hayashi", "glance-svm", "standard-glance")
    default_label = "safe"
    reads_objects = True
    predict_every = 2
    scoring_settings = ("label", "moment")
    ranges_: Array  # standard-glance: the shortest and the longest glance times of good takeovers
    early_model_: Model | None = None  # for the moments before phase 2 has ended
    request_model_: Model | None = None  # in its place, for those from the request up to the takeover
    gazeless_models_: ModelsByPhase | None = None  # the same three, on traffic and driving alone

    def __init__(
        self,
        method: str = "default",
        label: str | None = None,
        learner: Classifier | None = None,
        seed: int = 0,
        running: bool | None = None,
        inputs: str = ALL_INPUTS,
        moment: str | None = None,
    ) -> None:
        super().__init__(method, label, learner, seed)
        self.running = running
        self.inputs = inputs
        self.moment = moment

    def features(self) -> Features:
        if self.running not in (None, True, False):
            raise UserError(f"The setting running is {self.running!r}. Give true or false.")
        if self.moment is not None:
            check_choice("moment", self.moment, MOMENTS)
        if self.method == "default":
            return default_features(self._is_running())
        if self.running or self.inputs != ALL_INPUTS:
            raise UserError(f"The settings running and inputs belong to the default method, not to {self.method}.")
        if self.moment == "takeover":
            raise UserError(f"{self.method} reads phase 2, so it is scored at the lane line. Leave out moment.")
        return PUBLISHED

    def targets(self, trial: TrialArrays, labels: Labels) -> tuple[Array, Array]:
        if self._is_running():
            return super().targets(trial, labels)
        times, rows = PHASES.of_trial(trial)
        numbers = rows[:, PhaseColumn.TAKEOVER]
        moments = [np.zeros(0)]
        values = [np.zeros(0)]
        for number in np.unique(numbers[numbers > 0]):
            steps = np.flatnonzero(numbers == number)
            phase_2_end = min(steps[0] + np.count_nonzero(is_phase_1_or_2(rows[steps, PhaseColumn.PHASE])), steps[-1])
            phase_1_end = min(steps[0] + np.count_nonzero(rows[steps, PhaseColumn.PHASE] == Phase.REQUESTED), steps[-1])
            chosen = [phase_1_end if self._is_scored_at_takeover() else phase_2_end]
            if self._learns_throughout():
                chosen = sorted({*range(steps[0], phase_2_end, EARLY_STEPS), phase_1_end, phase_2_end})
            outcome = self._outcome(trial, labels, times[phase_2_end], rows[steps[-1]])
            moments.append(times[chosen])
            values.append(np.full(len(moments[-1]), outcome, float))
        return np.concatenate(moments), np.concatenate(values)

    def scored(self, examples: Examples) -> Examples:
        """Each takeover's `moment`, or its last if the recording ends first. The others teach the running estimate."""
        if self._is_running() or not self._learns_throughout():
            return examples
        phase = examples.features[:, PHASE]
        is_last = is_past_phase_2(phase) | (np.diff(examples.drive, append=-1) != 0)
        if not self._is_scored_at_takeover():
            return examples[is_last]
        has_taken_over = (phase != Phase.REQUESTED) | is_last
        had_taken_over = np.roll(has_taken_over & ~is_last, 1)
        return examples[has_taken_over & ~had_taken_over]

    def kept_rows(self, count: int, share: float, random: np.random.Generator) -> Array:
        """Takeovers stay or go whole: one without its last moment would be scored on an earlier one."""
        if self._is_running():
            return super().kept_rows(count, share, random)
        return np.full(count, random.random() < share)

    def fit_method(self, features: Array, labels: Array, groups: Array | None) -> None:
        good = self.positive(labels)
        if self.method == "default":
            with threadpool_limits(1):  # the trees are small, so on a busy machine threads only wait for each other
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
        """The variables from which a published method's search starts."""
        return np.arange(len(VARIABLES)) if self.method == "hayashi" else GLANCE_TIMES.ravel()

    def probability(self, features: Array) -> Array:
        if hasattr(self, "ranges_"):
            times = _standard_glance_times(features)
            shortest, longest = self.ranges_
            return ((times >= shortest) & (times <= longest)).all(axis=1).astype(float)
        probability = _by_phase(features, self.model_, self.early_model_, self.request_model_)
        lost = features[:, GAZE_LOST] >= LOST_LIMIT
        if self.gazeless_models_ is not None and lost.any():
            probability[lost] = _by_phase(features[lost], *self.gazeless_models_)
        return probability

    @property
    def has_model_without_gaze(self) -> bool:
        return self.gazeless_models_ is not None

    def risk(self, features: Array) -> Array:
        """The chance of poor awareness. A takeover's risk counts from the request until the lane line is crossed."""
        phase = features[:, PHASE]
        under_way = self._is_running() | is_phase_1_or_2(phase) | (phase == Phase.CROSSING)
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

    def _outcome(self, trial: TrialArrays, labels: Labels, time: float, last_row: Array) -> float:
        """A takeover's label at `time`. Without the column `safe`, the `last_row` of its phases shows how it went."""
        label = self.label or self.default_label
        if label != self.default_label or labels.has(label):
            return labels.at(label, (trial.driver, trial.trial), np.array([time]))[0]
        if np.isnan(trial.samples["lateral_acceleration"]).all():
            return np.nan
        return float(performed_well(last_row[PhaseColumn.PEAK_LATERAL_ACCELERATION], last_row[PhaseColumn.MIN_TTC]))

    def _is_running(self) -> bool:
        by_label = self.label not in (None, self.default_label)
        return self.method == "default" and (by_label if self.running is None else bool(self.running))

    def _is_scored_at_takeover(self) -> bool:
        return self.method == "default" and self.moment != "lane-line"

    def _learns_throughout(self) -> bool:
        return self.method == "default" and self.learner is None

    def _fit_default(self, features: Array, good: Array, groups: Array | None) -> None:
        names = [name.strip() for name in str(self.inputs).split(",")]
        for name in names:
            check_choice("group of inputs", name, GROUPS)
        late = is_past_phase_2(features[:, PHASE])
        requested = _is_up_to_takeover(features)
        has_two_models = not self._is_running() and all(len(set(good[rows])) == 2 for rows in (late, ~late))

        def fit(inputs: list[str]) -> ModelsByPhase:
            columns = [MEASURES.index(measure) for name in inputs for measure in GROUPS[name]]

            def best(rows: Array) -> Model:
                return _best_model(features[rows], good[rows], None if groups is None else groups[rows], columns)

            if not has_two_models:
                return _best_model(features, good, groups, columns), None, None
            request_model = None
            if len(set(good[requested])) == 2:
                with suppress(NothingVariesError):
                    request_model = fit_model(
                        logistic(REQUEST_COST), features[requested], good[requested], None, columns
                    )
            return best(late), best(~late), request_model

        models = fit(names)
        self.model_, self.early_model_, self.request_model_ = models
        gazeless = [name for name in names if name not in GAZE_INPUTS]
        with suppress(NothingVariesError):  # the data, or the choice of inputs, has nothing but gaze
            self.gazeless_models_ = models if gazeless == names else fit(gazeless)


def _best_model(features: Array, good: Array, groups: Array | None, columns: list[int]) -> Model:
    """Logistic regression or shallow boosted trees, whichever does better on held-out training drivers."""
    learners = [logistic(cost, max_iter=300) for cost in LOGISTIC_COSTS]
    if len(good) >= FEWEST_ROWS_FOR_TREES:
        learners.append(
            HistGradientBoostingClassifier(
                max_iter=80, max_depth=3, l2_regularization=1.0, max_bins=63, early_stopping=False
            )
        )
    return fit_model(learners, features, good, groups, columns, calibrate=True)


def _is_up_to_takeover(features: Array) -> Array:
    since_takeover = features[:, SINCE_REQUEST] - features[:, RESPONSE_TIME]
    return is_phase_1_or_2(features[:, PHASE]) & (since_takeover <= JUST_TAKEN_OVER)


def _by_phase(features: Array, model: Model, early_model: Model | None, request_model: Model | None = None) -> Array:
    if early_model is None:
        return model.probability(features)
    late = is_past_phase_2(features[:, PHASE])
    probability = np.empty(len(features))
    probability[late] = model.probability(features[late])
    probability[~late] = early_model.probability(features[~late])
    if request_model is not None:
        requested = _is_up_to_takeover(features)
        probability[requested] = request_model.probability(features[requested])
    return probability


def _standard_glance_times(features: Array) -> Array:
    """s on the front, the rear mirror and the target side's mirror, over phases 1 and 2."""
    phase_1, phase_2 = GLANCE_TIMES
    return features[:, phase_1] + features[:, phase_2]
