"""Rules modelled on published ones, behind the estimators' interface. They learn nothing."""

import math
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from sklearn.base import clone

from gazeway.core.errors import check_choice
from gazeway.core.records import Array, Record
from gazeway.core.time import STEP
from gazeway.data.alerts import MINIMAL_RISK_STOP, REMINDER, URGENT
from gazeway.estimators.base import Estimator, unless_lost
from gazeway.estimators.features import Features
from gazeway.estimators.monitors import rule_kernels as kernels
from gazeway.estimators.monitors.policy import AlertPolicy


class _Definition(NamedTuple):
    state: type[Record]
    update: Callable[..., None]
    escalation: tuple[tuple[float, int], ...] = ()
    urgent_factor: float = math.inf


# An urgent alert begins anew only after a lesser action, so one step of a reminder comes before r171's third stage.
_R171_STAGES = ((3.0, URGENT), (8.0 - STEP, REMINDER), (8.0, URGENT), (kernels.R171_STOP, MINIMAL_RISK_STOP))
_EURO_NCAP_STAGES = ((3.0, URGENT), (kernels.EURO_NCAP_STOP, MINIMAL_RISK_STOP))
_SLEEP_LEVEL = kernels.SLEEP / kernels.MICROSLEEP

RULES = {
    "attend": _Definition(kernels.Timer, kernels.attend),
    "euro-ncap": _Definition(kernels.WindowedTimer, kernels.euro_ncap, _EURO_NCAP_STAGES, _SLEEP_LEVEL),
    "addw": _Definition(kernels.Timer, kernels.addw),
    "r171": _Definition(kernels.WindowedTimer, kernels.r171, _R171_STAGES),
    "road-centre": _Definition(kernels.RoadCentreTimer, kernels.road_centre),
}


class Rule(Estimator):
    """One of `RULES`. Its risk reaches `threshold` at the rule's limits, which are the published ones at 0.5.

    Parameters
    ----------
    method : {"attend", "euro-ncap", "addw", "r171", "road-centre"}
        The rule.
    label : str, optional
        The label column that it is scored against.
    threshold : float
        A threshold t multiplies the limits by t / (1 - t).
    seed : int
        For thinning a large dataset's examples.
    """

    name = "rule"
    methods = tuple(RULES)

    def __init__(self, method: str = "attend", label: str | None = None, threshold: float = 0.5, seed: int = 0) -> None:
        super().__init__(method, label, seed=seed)
        self.threshold = threshold

    def features(self) -> Features:
        check_choice("rule", self.method, RULES)
        rule = RULES[self.method]
        self.policy()  # refuses a threshold that is no risk
        return Features(["level"], rule.state.zeros(1), rule.update, kernels.read_level, self._scale())

    def fit(self, X: object = None, y: object = None, groups: object = None) -> Self:
        """There is nothing to learn."""
        return self

    def probability(self, features: Array) -> Array:
        """A score that rises with the level. It is not calibrated."""
        odds = np.fmax(features[:, kernels.LEVEL], 0) * self._scale()
        return odds / (1 + odds)

    def risk(self, features: Array) -> Array:
        """The rules that time a look away already count lost gaze as one."""
        risk = self.probability(features)
        return unless_lost(risk, features) if self.method == "road-centre" else risk

    def policy(self) -> AlertPolicy:
        rule = RULES[self.method]
        return AlertPolicy(self.threshold, escalation=rule.escalation, urgent_factor=rule.urgent_factor)

    def at_threshold(self, threshold: float) -> "Rule":
        return clone(self).set_params(threshold=threshold)

    def _scale(self) -> float:
        return self.threshold / (1 - self.threshold)
