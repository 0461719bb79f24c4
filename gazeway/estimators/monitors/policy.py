"""Alert policies: from a running risk to what the car does."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from gazeway.core.errors import UserError
from gazeway.core.records import Array
from gazeway.core.time import STEP_RATE
from gazeway.data.alerts import ALERTS, NO_ALERT, REMINDER, URGENT


@dataclass(frozen=True)
class AlertPolicy:
    """Alert once the risk has stayed at `threshold` or above for `hold` seconds, and for as long as it stays there."""

    threshold: float = 0.5
    hold: float = 0.0  # s
    alert: int = REMINDER
    escalation: tuple[tuple[float, int], ...] = ((3.0, URGENT),)  # s after the alert began, and the action from then
    urgent_factor: float = math.inf  # a reminder is urgent at once from this many times the threshold's odds

    def __post_init__(self) -> None:
        if not (isinstance(self.threshold, Real) and 0 < float(self.threshold) < 1):
            raise UserError(f"The threshold {self.threshold} is not a risk. Choose one above 0 and below 1.")
        delays = [0.0, *(delay for delay, _ in self.escalation)]
        if not self.hold >= 0 or delays != sorted(delays):
            raise UserError("The hold time must not be negative, and the times of an escalation must rise from 0.")
        if not {self.alert, *(action for _, action in self.escalation)} <= set(range(len(ALERTS))):
            raise UserError(f"An action is a number from 0 to {len(ALERTS) - 1}: {', '.join(ALERTS)}.")

    @property
    def urgent_risk(self) -> float:
        odds = self.urgent_factor * self.threshold / (1 - self.threshold)
        return odds / (1 + odds) if odds < math.inf else math.inf

    def schedule(self) -> Array:
        """The action after 0, 1, 2... steps in a row at the threshold. The last one holds from then on."""
        stages = [(0.0, self.alert), *self.escalation]
        starts = [1 + round((self.hold + delay) * STEP_RATE) for delay, _ in stages]
        actions = np.full(starts[-1] + 1, NO_ALERT)
        for start, (_, action) in zip(starts, stages, strict=True):
            actions[start:] = action
        return actions
